#pragma once

#include <cstddef>

/// What no real file reaches. docs/files.md states these.
namespace foldspan::io::read_limits {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

constexpr std::size_t cell_bytes = mebibyte;
constexpr std::size_t line_bytes = 256 * mebibyte;
constexpr std::size_t columns = 2'000'000;
constexpr std::size_t lines = 1'000'000'000;
constexpr std::size_t classes = 1000;
constexpr std::size_t levels = 10'000;  ///< Of one text feature.
constexpr std::size_t splits = 1'000'000;
constexpr std::size_t piped_bytes = 16'384 * mebibyte;

/// The most that `stored` bytes may grow to, by decompression or by filling in a sparse table.
constexpr std::size_t expanded_bytes(std::size_t stored) {
    constexpr std::size_t always_allowed = 256 * mebibyte;
    constexpr std::size_t ratio = 200;
    return stored > always_allowed / ratio ? stored * ratio : always_allowed;
}

}  // namespace foldspan::io::read_limits
