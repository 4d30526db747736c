#include "base/lists.hpp"
#include "support/runs.hpp"

#include <foldspan/spec.hpp>

using namespace foldspan;
using namespace foldspan::test;

TEST_CASE("progress counts the inner fits of tuning") {
    const auto inner_fits = [](const char* spec) {
        std::vector<std::size_t> counts;
        Options options;
        options.on_progress = [&](const Progress& progress) { counts.push_back(progress.inner_fits); };
        evaluate(random_values(40, 3, 1), {parse_model(spec)}, KFold{2, 1}, options);
        CHECK(std::ranges::is_sorted(counts));
        return counts.back();
    };
    CHECK(inner_fits("knn(k=3)") == 0);
    CHECK(inner_fits("knn(k=[1,3])") > 0);
}
