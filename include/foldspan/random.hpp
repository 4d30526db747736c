#pragma once

#include <foldspan/export.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace foldspan {

/// A stream that is a pure function of (seed, purpose, index), the same on every platform.
/// Philox4x32-10 turns those three into the state of a xoshiro256++ generator.
class FOLDSPAN_API Random {
public:
    explicit Random(std::uint64_t seed = 0, std::string_view purpose = {}, std::uint64_t index = 0);

    /// An independent stream for a part of the work, such as one tree. Earlier draws do not affect it.
    [[nodiscard]] Random fork(std::uint64_t index) const { return Random(fork_seed_, {}, index); }

    /// 64 random bits.
    std::uint64_t next() {
        const std::uint64_t result = std::rotl(state_[0] + state_[3], 23) + state_[0];
        const std::uint64_t shifted = state_[1] << 17U;
        state_[2] ^= state_[0];
        state_[3] ^= state_[1];
        state_[1] ^= state_[2];
        state_[0] ^= state_[3];
        state_[2] ^= shifted;
        state_[3] = std::rotl(state_[3], 45);
        return result;
    }

    /// A whole number in [0, bound), without bias. `bound` must be positive.
    std::uint32_t below(std::uint32_t bound) {
        for (;;) {
            const std::uint64_t product = (next() >> 32U) * bound;
            const auto fraction = static_cast<std::uint32_t>(product);
            if (fraction >= bound || fraction >= (0U - bound) % bound) {
                return static_cast<std::uint32_t>(product >> 32U);
            }
        }
    }

    /// A number in [0, 1).
    double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

private:
    std::array<std::uint64_t, 4> state_{};
    std::uint64_t fork_seed_ = 0;
};

}  // namespace foldspan
