#pragma once

#include "io/formats/grid.hpp"

namespace foldspan::io {

/// Tells the format from the content, whatever the file is called.
Grid parse_any_format(const Bytes& stored, const std::string& file, const FileFormat& format,
                      const std::vector<std::string>& expected);

Grid parse_workbook(const Bytes& bytes, const std::string& file, const FileFormat& format,
                    const std::vector<std::string>& expected);

bool is_arff(std::string_view text);
/// `grid` has its bytes (UTF-8) and its file.
Grid parse_arff(Grid grid, const FileFormat& format);

/// For text that was rewritten from another format, with tabs and decimal points: what still applies of `format`.
FileFormat rewritten_format(const FileFormat& format);

}  // namespace foldspan::io
