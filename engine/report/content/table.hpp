#pragma once

#include "report/content/digits.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace foldspan::report {

enum class Content { text, number, interval };

struct TableColumn {
    std::string title{};
    std::string key{};  ///< Its name in CSV.
    Content content = Content::text;
};

/// Keeps a number in full until it is known whether it is for reading or for CSV.
struct TableCell {
    std::string text{};  ///< In a column of numbers, it replaces the rounded value.
    Value value{};
    Digits digits{};
    bool is_count = false;  ///< `text` is exact, and CSV takes it as it is.

    [[nodiscard]] Rounded rounded() const { return text.empty() ? digits.round(value) : Rounded{text}; }
};

inline TableCell text_cell(std::string text) { return {.text = std::move(text)}; }
inline TableCell value_cell(const Value& value, const Digits& digits) { return {.value = value, .digits = digits}; }
inline TableCell count_cell(std::uint64_t count) { return {.text = std::to_string(count), .is_count = true}; }
inline TableCell decimal_cell(double value, int decimals) {
    return {std::isfinite(value) ? with_decimals(value, decimals) : "", {value}};
}
inline TableCell p_cell(double p) { return {p_value(p), {p}}; }

using Row = std::vector<TableCell>;

/// A table in no particular format. Its texts may hold anything: whoever writes it escapes them.
struct Table {
    std::string caption{};
    std::vector<TableColumn> columns{};
    std::size_t label_columns = 1;  ///< The first columns, which say what a row is about.
    std::vector<Row> rows{};
    std::vector<std::string> notes{};

    /// Whether a row's first label is that of the row above, and so need not be shown again.
    [[nodiscard]] bool continues_group(std::size_t row) const {
        return label_columns > 1 && row > 0 && rows[row][0].text == rows[row - 1][0].text;
    }

    void erase_column(std::ptrdiff_t index) {
        columns.erase(columns.begin() + index);
        std::ranges::for_each(rows, [&](Row& row) { row.erase(row.begin() + index); });
    }
};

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
