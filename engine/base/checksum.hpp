#pragma once

#include "base/matrix.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace foldspan::inline base {

/// XXH3, 64 bits.
std::uint64_t hash_bytes(std::string_view bytes);

/// A 64-bit XXH3 hash over a series of arrays. It detects accidents; it does not withstand forgery.
class Checksum {
public:
    void add(const void* bytes, std::size_t size);

    /// As one array of doubles, whatever their type.
    void add_widened(Features features);

    template <class Contiguous>
    void add(const Contiguous& values) {
        add(values.data(), values.size() * sizeof(*values.data()));
    }

    [[nodiscard]] std::uint64_t value() const { return value_; }
    /// 16 hexadecimal digits.
    [[nodiscard]] std::string text() const;

private:
    std::uint64_t value_ = 0;
};

}  // namespace foldspan::inline base
