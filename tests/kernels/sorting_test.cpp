#include "base/lists.hpp"
#include "kernels/reducers.hpp"
#include "support/check.hpp"

#include <foldspan/random.hpp>

#include <cmath>

using namespace foldspan;

TEST_CASE("the vectorised sort agrees with the standard one, at any length and with ties and infinities") {
    Random random(1);
    for (std::size_t size = 0; size < 9000; size += 1 + size / 9) {
        for (const double levels : {3.0, 1e15}) {
            std::vector<double> values = mapped(size, [&](std::size_t place) {
                const double value = std::floor(levels * (random.uniform() - 0.5));
                return place % 50 == 9 ? std::copysign(HUGE_VAL, value) : value;
            });
            std::vector<double> expected = values;
            std::ranges::sort(expected);
            kernels::sort(values);
            CHECK_MESSAGE((values == expected), size);
        }
    }
}
