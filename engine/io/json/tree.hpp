#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace foldspan::io::json {

/// A parsed value. Unlike nlohmann's trees, it keeps members in order and an array's numbers in 8 bytes each.
struct Node {
    /// The checksums of model files hash these numbers.
    enum class Kind { null, boolean, number, text, array, object };

    Kind kind = Kind::null;
    std::string key{};  ///< Where it is a member of an object.
    bool boolean = false;
    double number = 0;
    std::optional<std::uint64_t> count{};  ///< The same number exactly, if it is a whole one from 0.
    std::string text{};
    std::vector<double> numbers{};  ///< An array's numbers, with NaN for null.
    std::vector<Node> children{};   ///< An object's members, or an array's other elements.
};

/// Throws Error, with the line and column, unless the stream holds one JSON value of modest depth.
Node parse(std::istream& in);
Node parse(std::string_view text);

}  // namespace foldspan::io::json
