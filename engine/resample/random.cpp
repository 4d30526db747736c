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
    const auto block = [&](std::uint32_t number) {
        return resample::philox({low_half(index), high_half(index), tag, number}, {low_half(seed), high_half(seed)});
    };
    const auto first = block(0);
    const auto second = block(1);
    const auto third = block(2);
    state_ = {joined(first[0], first[1]), joined(first[2], first[3]), joined(second[0], second[1]),
              joined(second[2], second[3])};
    fork_seed_ = joined(third[0], third[1]);
}

}  // namespace foldspan
