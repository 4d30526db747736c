#include "resample/random.hpp"
#include "support/check.hpp"

#include <foldspan/random.hpp>

#include <set>

using namespace foldspan;

TEST_CASE("Philox4x32-10 gives the known answers published with Random123") {
    using Block = std::array<std::uint32_t, 4>;
    CHECK(resample::philox({0, 0, 0, 0}, {0, 0}) == Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
    CHECK(resample::philox({~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}) == Block{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
    CHECK(resample::philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}) ==
          Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("seed, purpose, index and fork each give another stream") {
    std::set<std::uint64_t> first_draws;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        for (std::uint64_t index = 0; index < 10; ++index) {
            first_draws.insert({Random(seed, "a", index).next(), Random(seed, "b", index).next(),
                                Random(seed, "a").fork(index).next()});
        }
    }
    CHECK(first_draws.size() == 300);
}

TEST_CASE("a fork does not depend on earlier draws") {
    Random used(3, "a");
    used.next();
    CHECK(used.fork(1).next() == Random(3, "a").fork(1).next());
}

TEST_CASE("bounded draws have no modulo bias") {
    // Without rejection, multiples of 3 would take half the draws below this bound.
    Random random(1);
    int multiples = 0;
    for (int draw = 0; draw < 30000; ++draw) {
        multiples += random.below(0xC0000000) % 3 == 0 ? 1 : 0;
    }
    CHECK(std::abs(multiples - 10000) < 400);
}
