#include "base/checksum.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace foldspan::inline base {

std::uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void Checksum::add(const void* bytes, std::size_t size) { value_ = XXH3_64bits_withSeed(bytes, size, value_); }

std::string Checksum::text() const { return fmt::format("{:016x}", value_); }

}  // namespace foldspan::inline base
