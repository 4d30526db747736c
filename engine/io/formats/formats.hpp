#pragma once

#include "io/formats/table.hpp"

namespace foldspan::io {

/// Tells the format from the content, whatever the file is called.
Grid parse_any_format(const Bytes& stored, const std::string& file, const FileFormat& format,
                      const std::vector<std::string>& expected);

Grid parse_workbook(const Bytes& bytes, const std::string& file, FileFormat format,
                    const std::vector<std::string>& expected);

bool is_arff(std::string_view text);
/// `grid` has its bytes (UTF-8) and its file.
Grid parse_arff(Grid grid, const FileFormat& format);

/// For text that was rewritten from another format, with tabs and decimal points, and with samples in rows.
Grid parse_rewritten(Grid grid, FileFormat format, bool has_header);

bool is_npy(std::string_view bytes);

// These take an array of one or two dimensions; one dimension is one column. They throw Error for a damaged file, and
// for objects, records and complex numbers.

/// A matrix of numbers, in its own type where MatrixData has that. `memory` is as in ReadOptions.
std::optional<Table> npy_numbers(const Bytes& bytes, const std::string& file, const FileFormat& format,
                                 std::size_t memory = 0);

/// Numbers or text, as a table without a header.
Grid parse_npy(const Bytes& bytes, const std::string& file, const FileFormat& format);

}  // namespace foldspan::io
