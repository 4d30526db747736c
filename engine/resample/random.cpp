#include "resample/random.hpp"

namespace foldspan {
namespace {

std::uint32_t fnv1a(std::string_view text) {
    std::uint32_t hash = 2166136261U;
    for (const char letter : text) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
    }
    return hash;
}

std::uint32_t low_half(std::uint64_t word) { return static_cast<std::uint32_t>(word); }
std::uint32_t high_half(std::uint64_t word) { return static_cast<std::uint32_t>(word >> 32U); }
std::uint64_t joined(std::uint32_t low, std::uint32_t high) { return (std::uint64_t{high} << 32U) | low; }

}  // namespace

Random::Random(std::uint64_t seed, std::string_view purpose, std::uint64_t index) {
    const std::uint32_t tag = fnv1a(purpose);
    const auto words = [&](std::uint32_t block) {
        const auto halves =
            resample::philox({low_half(index), high_half(index), tag, block}, {low_half(seed), high_half(seed)});
        return std::pair(joined(halves[0], halves[1]), joined(halves[2], halves[3]));
    };
    const std::array blocks{words(0), words(1)};
    state_ = {blocks[0].first, blocks[0].second, blocks[1].first, blocks[1].second};
    fork_seed_ = words(2).first;
}

}  // namespace foldspan
