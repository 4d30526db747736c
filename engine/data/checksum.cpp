#include "data/checksum.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace foldspan {

void Checksum::add(const void* bytes, std::size_t size) { value_ = XXH3_64bits_withSeed(bytes, size, value_); }

std::string Checksum::text() const { return fmt::format("{:016x}", value_); }

}  // namespace foldspan
