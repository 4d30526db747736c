#include "base/checksum.hpp"

#include <fmt/core.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

namespace foldspan::inline base {

std::uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void Checksum::add(const void* bytes, std::size_t size) { value_ = XXH3_64bits_withSeed(bytes, size, value_); }

void Checksum::add_widened(Features features) {
    XXH3_state_t state{};
    XXH3_64bits_reset_withSeed(&state, value_);
    features.for_each_block([&](std::size_t /*first*/, Rows block) {
        XXH3_64bits_update(&state, block.data, block.rows * block.cols * sizeof(double));
    });
    value_ = XXH3_64bits_digest(&state);
}

std::string Checksum::text() const { return fmt::format("{:016x}", value_); }

}  // namespace foldspan::inline base
