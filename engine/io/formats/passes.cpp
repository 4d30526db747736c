#include "base/parallel.hpp"
#include "base/text.hpp"
#include "io/formats/limits.hpp"
#include "io/formats/table.hpp"

#include <fast_float/fast_float.h>

#include <cmath>
#include <unordered_map>

namespace foldspan::io {
namespace {

/// Calls `visit` with each place in `rows`, in runs of about a mebibyte of text. Each run's pages are given back once
/// it has been read, so a mapped file is never in memory as a whole.
void for_each_row(const Grid& grid, std::span<const Index> rows, bool in_parallel, const auto& visit) {
    const std::size_t length = std::max<std::size_t>(1, read_limits::mebibyte * rows.size() / grid.bytes.view().size());
    const auto read_run = [&](std::size_t run) {
        const std::size_t first = run * length;
        const std::size_t end = std::min(first + length, rows.size());
        for (std::size_t i = first; i < end; ++i) {
            visit(i);
        }
        // The system maps pages on both sides of one that is touched, so reach back into the run before.
        const Record& last = grid.records[rows[end - 1]];
        grid.bytes.release({grid.records[rows[first - std::min(first, length)]].begin, last.begin + last.length});
    };
    if (in_parallel) {
        for_each_index(divided_up(rows.size(), length), read_run);
    } else {
        std::ranges::for_each(first_indices(divided_up(rows.size(), length)), read_run);
    }
}

/// Calls `visit(place in columns, cell)`, row by row.
void for_each_cell(const Grid& grid, std::span<const Index> rows, std::span<const std::size_t> columns,
                   const auto& visit) {
    std::vector<Index> order = first_indices(columns.size());
    std::ranges::sort(order, {}, [&](Index k) { return columns[k]; });
    for_each_row(grid, rows.first(columns.empty() ? 0 : rows.size()), false, [&](std::size_t i) {
        CellCursor cursor = grid.cursor(rows[i]);
        std::size_t column = 0;
        for (const Index k : order) {
            for (; column < columns[k]; ++column) {
                cursor.next();
            }
            visit(k, cursor.next());
            ++column;
        }
    });
}

/// A label's code, where `known` has those of the factor's levels. A new label joins them.
template <class Label>
Index code_of(const Label& label, std::unordered_map<Label, Index>& known, Factor& factor) {
    const auto [entry, is_new] = known.try_emplace(label, static_cast<Index>(factor.levels.size()));
    if (is_new) {
        factor.levels.push_back(fmt::format("{}", label));
    }
    return entry->second;
}

bool holds_only_words(const Table& table, Index row) {
    const std::vector<Census> cells = take_census(table, {&row, 1}, first_indices<std::size_t>(table.names().size()));
    return sum_over(cells, &Census::numbers) == 0 && sum_over(cells, &Census::words) > 2;
}

std::string complaint(const Table& table, CellKind kind, const std::string& text, Index row, std::size_t column,
                      std::string_view remedy) {
    if (kind == CellKind::infinity) {
        return fmt::format("is infinite. Correct it, or read it as a missing value with FileFormat::missing = {}.",
                           in_quotes(text));
    }
    if (text == table.names()[column]) {
        return "repeats the header. Remove that row.";
    }
    if (kind == CellKind::word && row == 0 && holds_only_words(table, row)) {
        return "is not a number, nor is any other cell of its row. If that row gives units or names, remove it, or "
               "give it to FileFormat::drop_lines.";
    }
    if (kind == CellKind::word) {
        return fmt::format(
            "is not a number. Correct it, or read it as a missing value with FileFormat::missing = {}.{}",
            in_quotes(text), remedy);
    }
    if (text.find_first_not_of("0123456789+-.,eE") != std::string::npos || text.ends_with('-')) {
        return fmt::format("is a number formatted for display. Save the column as plain numbers.{}", remedy);
    }
    return fmt::format(
        "does not fit the decimal {} that this file is read with. Correct it, or give FileFormat::decimal or "
        "FileFormat::thousands.{}",
        table.grid().syntax.marks().decimal == ',' ? "comma" : "point", remedy);
}

double read_unusual(const Table& table, Cell cell, Index row, std::size_t column, Table::Infinities infinities,
                    std::string_view remedy) {
    const auto [kind, number] = table.grid().syntax.value(cell);
    if (kind == CellKind::gap || kind == CellKind::number ||
        (kind == CellKind::infinity && infinities == Table::Infinities::allow)) {
        return number;
    }
    const std::string text = cell_text(cell);
    throw_error("{}: {} {}", table.place(row, column), in_quotes(text),
                complaint(table, kind, text, row, column, remedy));
}

void read_text_row(const Table& table, Index row, std::span<const Placement> placements, std::span<double> out,
                   Table::Infinities infinities, std::string_view remedy) {
    const Grid& grid = table.grid();
    const char decimal = grid.syntax.marks().decimal;
    // Where commas also separate cells, decimal commas stand in quotes, and only whole numbers are bare.
    const fast_float::parse_options options(fast_float::chars_format::general,
                                            decimal == grid.delimiter ? '\n' : decimal);
    CellCursor cursor = grid.cursor(row);
    std::size_t column = 0;
    for (const Placement& placement : placements) {
        for (; column < placement.column; ++column) {
            cursor.next();
        }
        const std::string_view rest = cursor.rest();
        double value = 0;
        const auto [stop, error] =
            fast_float::from_chars_advanced(rest.data(), rest.data() + rest.size(), value, options);
        const bool plain =
            error == std::errc() && std::isfinite(value) && !grid.syntax.marks_gap(value) && cursor.finish_at(stop);
        out[placement.slot] = plain ? value : read_unusual(table, cursor.next(), row, column, infinities, remedy);
        ++column;
    }
}

/// NaN for a gap.
double frame_number(const Table& table, std::size_t row, std::size_t place) {
    const MatrixView& numbers = table.frame()->numbers;
    const std::ptrdiff_t offset =
        static_cast<std::ptrdiff_t>(row) * numbers.row_stride + static_cast<std::ptrdiff_t>(place) * numbers.col_stride;
    const double value = std::visit([&](const auto* data) { return static_cast<double>(data[offset]); }, numbers.data);
    return table.grid().syntax.marks_gap(value) ? std::nan("") : value;
}

Factor frame_factor(const Table& table, std::span<const Index> rows, std::size_t column) {
    if (const std::optional<std::size_t> place = table.number_column(column)) {
        // Adding 0 turns -0 into 0.
        return factor_of(mapped(rows, [&](Index row) { return frame_number(table, row, *place) + 0.0; }));
    }
    const Factor& whole = table.frame()->texts.at(column);
    Factor factor;
    std::unordered_map<std::string_view, Index> known;
    factor.codes = mapped(rows, [&](Index row) {
        const Index code = whole.codes[row];
        const bool is_gap = code == Factor::gap || table.grid().syntax.marks_gap(whole.levels[code]);
        return is_gap ? Factor::gap : code_of<std::string_view>(whole.levels[code], known, factor);
    });
    return factor;
}

/// Text is a word, even where it spells a number.
Census frame_census(const Table& table, std::span<const Index> rows, std::size_t column) {
    const std::optional<std::size_t> place = table.number_column(column);
    const auto gaps = static_cast<std::size_t>(
        place ? std::ranges::count_if(rows, [&](Index row) { return std::isnan(frame_number(table, row, *place)); })
              : std::ranges::count(frame_factor(table, rows, column).codes, Factor::gap));
    const std::size_t filled = rows.size() - gaps;
    return place ? Census{.gaps = gaps, .numbers = filled} : Census{.gaps = gaps, .words = filled};
}

void read_frame_row(const Table& table, Index row, std::span<const Placement> placements, std::span<double> out,
                    Table::Infinities infinities, std::string_view remedy) {
    for (const auto [column, slot] : placements) {
        const std::optional<std::size_t> place = table.number_column(column);
        const std::string text = place ? "" : table.text(row, column);
        if (!text.empty() && !to_number(text)) {
            throw_error("{}: {} is not a number. Correct it.{}", table.place(row, column), in_quotes(text), remedy);
        }
        out[slot] = place ? frame_number(table, row, *place) : to_number(text).value_or(std::nan(""));
        if (std::isinf(out[slot]) && infinities == Table::Infinities::refuse) {
            throw Error(table.place(row, column) +
                        ": the value is infinite. Correct it, or read it as a missing value with FileFormat::missing = "
                        "inf and FileFormat::missing = -inf.");
        }
    }
}

}  // namespace

std::vector<std::string> Factor::labels() const {
    return mapped(codes, [&](Index code) { return code == gap ? std::string() : levels[code]; });
}

Factor factor_of(const std::vector<double>& values) {
    Factor factor;
    std::unordered_map<double, Index> known;
    factor.codes =
        mapped(values, [&](double value) { return std::isnan(value) ? Factor::gap : code_of(value, known, factor); });
    return factor;
}

std::vector<Factor> read_factors(const Table& table, std::span<const Index> rows,
                                 std::span<const std::size_t> columns) {
    if (table.frame() != nullptr) {
        return mapped(columns, [&](std::size_t column) { return frame_factor(table, rows, column); });
    }
    const CellSyntax& syntax = table.grid().syntax;
    std::vector<Factor> factors(columns.size());
    std::vector<std::unordered_map<std::string_view, Index>> by_spelling(columns.size());
    std::vector<std::unordered_map<std::string, Index>> by_label(columns.size());
    for_each_cell(table.grid(), rows, columns, [&](std::size_t k, Cell cell) {
        const auto [known, is_new] = by_spelling[k].try_emplace(cell.raw);
        if (is_new) {
            const std::string label = syntax.label(cell);
            if (factors[k].respaced.empty() && by_label[k].contains(label) &&
                syntax.value(cell).kind == CellKind::word) {
                factors[k].respaced = label;
            }
            known->second = label.empty() ? Factor::gap : code_of(label, by_label[k], factors[k]);
        }
        factors[k].codes.push_back(known->second);
    });
    return factors;
}

Factor read_factor(const Table& table, std::span<const Index> rows, std::size_t column) {
    return std::move(read_factors(table, rows, {&column, 1}).front());
}

Factor read_filled(const Table& table, std::span<const Index> rows, std::size_t column, std::string_view complaint) {
    Factor factor = read_factor(table, rows, column);
    if (const std::size_t gap = position_of(factor.codes, Factor::gap); gap < rows.size()) {
        throw_error("{}: {}", table.place(rows[gap], column), complaint);
    }
    return factor;
}

std::vector<Census> take_census(const Table& table, std::span<const Index> rows, std::span<const std::size_t> columns) {
    if (table.frame() != nullptr) {
        return mapped(columns, [&](std::size_t column) { return frame_census(table, rows, column); });
    }
    std::vector<Census> census(columns.size());
    for_each_cell(table.grid(), rows, columns, [&](std::size_t k, Cell cell) {
        const CellKind kind = table.grid().syntax.value(cell).kind;
        census[k].gaps += kind == CellKind::gap ? 1U : 0U;
        census[k].numbers += kind == CellKind::number || kind == CellKind::odd_number ? 1U : 0U;
        census[k].words += kind == CellKind::word ? 1U : 0U;
    });
    return census;
}

void read_numbers(const Table& table, std::span<const Index> rows, std::vector<Placement> placements, MutableRows out,
                  Table::Infinities infinities, std::string_view remedy) {
    std::ranges::sort(placements, {}, &Placement::column);
    if (table.frame() != nullptr) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            read_frame_row(table, rows[i], placements, out[i], infinities, remedy);
        }
        return;
    }
    for_each_row(table.grid(), rows, true,
                 [&](std::size_t i) { read_text_row(table, rows[i], placements, out[i], infinities, remedy); });
}

std::vector<double> read_numbers(const Table& table, std::span<const Index> rows, std::size_t column,
                                 Table::Infinities infinities) {
    std::vector<double> values(rows.size());
    read_numbers(table, rows, {{column, 0}}, {values.data(), rows.size(), 1}, infinities);
    return values;
}

}  // namespace foldspan::io
