#pragma once

#include "io/formats/sample.hpp"

namespace foldspan::io {

/// The delimiter that cuts the text into the most regular table with the most numbers. Throws Error if two tie.
char guess_delimiter(std::string_view text, std::size_t skip, const ExpectedNames& expected, const std::string& file);

/// "semicolons", "blanks" and so on.
std::string delimiter_name(char delimiter);

/// The marks that `format` gives, else those that the rows' numbers prove. Throws Error where 1,234 could be either.
NumberMarks guess_number_marks(std::span<const SampleRow> rows, char delimiter, const FileFormat& format,
                               const std::string& file, std::vector<std::string>& notices);

}  // namespace foldspan::io
