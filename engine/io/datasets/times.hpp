#pragma once

#include "io/formats/table.hpp"

namespace foldspan::io {

/// Whether the text is a date, a time of day, or both.
bool is_date_or_time(std::string_view text);

/// A column of numbers, or of dates as seconds since 1970. Throws Error for a gap, and where the dates do not settle
/// whether the day or the month comes first.
std::vector<double> read_times(const Table& table, std::span<const Index> rows, std::size_t column);

}  // namespace foldspan::io
