#pragma once

#include <foldspan/result.hpp>

#include <filesystem>
#include <iosfwd>

namespace foldspan {

/// Writes all of a Result as UTF-8 JSON. `run` comes last, except that a study's `results` follow it. Undefined and
/// infinite numbers become null; the others read back exactly. A byte that is not UTF-8 is spelled out, as in "\xe9".
/// The caller checks the stream.
FOLDSPAN_API void write_json(std::ostream& out, const Result& result);
FOLDSPAN_API std::string to_json(const Result& result);

/// Reads what this or an earlier version wrote. A damaged or foreign text, or one of a newer format, throws Error.
FOLDSPAN_API Result from_json(std::string_view text);
/// As from_json(); messages name the file.
FOLDSPAN_API Result read_json(const std::filesystem::path& file);

}  // namespace foldspan
