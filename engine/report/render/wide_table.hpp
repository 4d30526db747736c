#pragma once

#include <numeric>
#include <span>
#include <vector>

namespace foldspan::report {

/// Breaks a table that is wider than `room` into parts, and gives the columns of each. Every part repeats the first
/// `label_columns`, and has at least one more.
inline std::vector<std::vector<std::size_t>> break_table(std::span<const double> widths, std::size_t label_columns,
                                                         double room) {
    std::vector<std::vector<std::size_t>> parts;
    for (std::size_t next = label_columns; next < widths.size();) {
        std::vector<std::size_t>& columns = parts.emplace_back(label_columns);
        std::iota(columns.begin(), columns.end(), 0);
        double used = std::accumulate(widths.data(), widths.data() + label_columns, 0.0);
        do {
            used += widths[next];
            columns.push_back(next++);
        } while (next < widths.size() && used + widths[next] <= room);
    }
    return parts;
}

}  // namespace foldspan::report
