#include "io/formats/layout.hpp"

#include "base/text.hpp"

#include <cmath>
#include <map>
#include <set>

namespace foldspan::io {
namespace {

std::size_t count_numbers(const SampleRow& row) {
    return static_cast<std::size_t>(std::ranges::count_if(row.cells, [](const Cell& cell) {
        return parse_number(trimmed(cell.raw), {'.'}) || parse_number(trimmed(cell.raw), {','});
    }));
}

/// What the rows of the table itself look like.
class Body {
public:
    explicit Body(const Sample& sample) : width_(usual_width(sample)) {
        std::vector<std::size_t> filled;
        for (const SampleRow& row : sample) {
            if (row.cells.size() == width_) {
                filled.push_back(row.filled);
                extent_ = std::max(extent_, row.extent);
            }
        }
        std::ranges::sort(filled);
        filled_ = filled[filled.size() / 2];
    }

    /// Titles are narrower than the table, or padded with empty cells.
    [[nodiscard]] bool admits(const SampleRow& row) const {
        const bool lacks_only_corner = row.extent == extent_ && row.filled + 1 == extent_ && row.cell(0).raw.empty();
        return lacks_only_corner || (row.cells.size() + 1 >= extent_ && 2 * row.filled > filled_);
    }

    /// A row that holds numbers only, or ends near the table's edge, is data however many gaps it has.
    [[nodiscard]] bool could_hold(const SampleRow& row) const {
        const std::size_t numbers = count_numbers(row);
        return numbers == row.filled || (numbers > 0 && row.cells.size() == width_ && row.extent == extent_);
    }

private:
    std::size_t width_;
    std::size_t extent_ = 0;
    std::size_t filled_ = 0;
};

/// Whether the rows from `first` up to a row with an expected name are titles, though they are as wide as the table.
/// They are not where that name is merely a label in the data, or heads a row of a transposed table.
bool are_titles(const Sample& sample, std::size_t first, std::size_t named, std::size_t column) {
    const SampleRow& header = sample[named];
    const auto between = std::span(sample).subspan(first, named - first);
    if (std::ranges::all_of(between, [&](const SampleRow& row) {
            return row.extent != header.extent || is_comment(row.record.text());
        })) {
        return true;
    }
    std::vector<std::string_view> distinct = mapped(header.cells, &Cell::raw);
    sort_distinct(distinct);
    return (column > 0 || distinct.size() >= header.filled) && count_numbers(header) == 0 &&
           named + 1 < sample.size() && count_numbers(sample[named + 1]) > 0;
}

std::vector<double> numbers_in(const SampleRow& row, const CellSyntax& syntax) {
    std::vector<double> numbers;
    for (const Cell& cell : row.cells) {
        if (const auto [kind, number] = syntax.value(cell); kind == CellKind::number) {
            numbers.push_back(number);
        }
    }
    return numbers;
}

/// Whether a row's numbers step evenly one way, as wavenumbers and pandas' 0, 1, 2 do.
bool is_axis(const SampleRow& row, const CellSyntax& syntax) {
    std::vector<double> steps = numbers_in(row, syntax);
    std::adjacent_difference(steps.begin(), steps.end(), steps.begin());
    const auto uneven = [](double a, double b) { return !(std::abs(a - b) < 0.2 * std::abs(a)); };
    return steps.size() > 3 && std::adjacent_find(steps.begin() + 1, steps.end(), uneven) == steps.end();
}

/// Whether there are more numbers in strict order than chance would give.
bool runs_one_way(const std::vector<double>& numbers) {
    constexpr std::size_t fewest = 8;
    return numbers.size() >= fewest && (std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end() ||
                                        std::ranges::adjacent_find(numbers, std::less_equal()) == numbers.end());
}

/// The signs that the first of some rows holds an uneven axis.
struct AxisSigns {
    bool alone_in_order = false;
    bool in_order_and_apart = false;  ///< Hardly any number below lies in its range.
};

AxisSigns axis_signs(std::span<const SampleRow> rows, const CellSyntax& syntax) {
    const std::vector<double> top = numbers_in(rows.front(), syntax);
    if (rows.size() < 3 || !runs_one_way(top)) {
        return {};
    }
    const auto range = std::ranges::minmax(top);
    bool alone = true;
    std::ptrdiff_t within = 0;
    std::ptrdiff_t all = 0;
    for (const SampleRow& row : rows.subspan(1)) {
        const std::vector<double> numbers = numbers_in(row, syntax);
        alone = alone && !runs_one_way(numbers);
        within +=
            std::ranges::count_if(numbers, [&](double number) { return number >= range.min && number <= range.max; });
        all += std::ssize(numbers);
    }
    return {alone, 10 * within < all};
}

/// How the first row compares with those below it, in numbers of columns.
struct Contrast {
    std::size_t numeric = 0;        ///< Columns with numbers below.
    std::size_t named_numeric = 0;  ///< Those with a word on top.
    std::size_t recurring = 0;      ///< Text columns whose first word comes again.
    std::size_t alone = 0;          ///< Text columns where every word but the first does.
};

void contrast_column(std::span<const SampleRow> rows, std::size_t column, const CellSyntax& syntax,
                     Contrast& contrast) {
    std::map<std::string_view, std::size_t> words;
    std::size_t word_count = 0;
    std::size_t numbers = 0;
    for (const SampleRow& row : rows.subspan(1)) {
        const CellKind kind = syntax.value(row.cell(column)).kind;
        if (kind == CellKind::word) {
            ++words[trimmed(row.cell(column).raw)];
            ++word_count;
        } else if (kind != CellKind::gap) {
            ++numbers;
        }
    }
    const Cell top = rows.front().cell(column);
    const bool word_on_top = syntax.value(top).kind == CellKind::word;
    if (numbers > word_count) {
        ++contrast.numeric;
        contrast.named_numeric += word_on_top ? 1U : 0U;
    } else if (word_on_top && words.contains(trimmed(top.raw))) {
        ++contrast.recurring;
    } else if (word_on_top && !words.empty() &&
               std::ranges::all_of(words, [](const auto& word) { return word.second > 1; })) {
        ++contrast.alone;
    }
}

}  // namespace

bool is_comment(std::string_view record) {
    return record.starts_with('#') && !is_usual_gap(record.substr(0, record.find_first_of(",;| \t")));
}

std::size_t find_table_start(const Sample& sample, const ExpectedNames& expected) {
    const Body body(sample);
    const auto fits = [&](const SampleRow& row) { return body.admits(row) || body.could_hold(row); };
    auto first = static_cast<std::size_t>(std::ranges::find_if(sample, fits) - sample.begin());
    // The last comment may be the header, as NumPy writes it, unless a row of names follows.
    while (first + 1 < sample.size() && is_comment(sample[first].record.text()) &&
           (sample[first].extent != sample[first + 1].extent || count_numbers(sample[first + 1]) == 0)) {
        ++first;
    }
    std::optional<std::size_t> misfit;
    for (std::size_t row = 0; row < sample.size(); ++row) {
        const auto column = expected.find_in(sample[row]);
        if (!column) {
            continue;
        }
        if (row >= first && body.admits(sample[row])) {
            return are_titles(sample, first, row, *column) ? row : first;
        }
        if (row < first) {
            misfit = row;
        }
    }
    // A header of the wrong width is better reported as that than skipped.
    return misfit.value_or(first);
}

bool guess_header(std::span<const SampleRow> rows, const Grid& grid, const ExpectedNames& expected) {
    const CellSyntax& syntax = grid.syntax;
    const SampleRow& top = rows.front();
    const bool has_word =
        std::ranges::any_of(top.cells, [&](const Cell& cell) { return syntax.value(cell).kind == CellKind::word; });
    if (expected.find_in(top) || rows.size() == 1) {
        return has_word;
    }
    const auto below = rows.subspan(1);
    if (lacks_corner(rows, syntax) ||
        (is_axis(top, syntax) && std::ranges::none_of(below, [&](const auto& row) { return is_axis(row, syntax); }))) {
        return true;
    }
    Contrast contrast;
    for (std::size_t column = top.cell(0).raw.empty() ? 1 : 0; column < top.extent; ++column) {
        contrast_column(rows, column, syntax, contrast);
    }
    if (2 * contrast.named_numeric > contrast.numeric) {
        return true;
    }
    const bool may_be_names = contrast.named_numeric > 0 || (has_word && contrast.recurring == 0);
    if (may_be_names && (!expected.empty() || contrast.numeric == 0)) {
        return true;
    }
    const AxisSigns signs = axis_signs(rows, syntax);
    const bool may_be_axis = signs.alone_in_order || signs.in_order_and_apart;
    refuse_if(may_be_axis || (may_be_names && contrast.named_numeric + contrast.alone > 0),
              "{}: this row may be the header or data. Give FileFormat::header = true or FileFormat::header = false.",
              grid.place(top.record));
    return false;
}

void refuse_second_axis(std::span<const SampleRow> rows, const Grid& grid) {
    const AxisSigns signs = rows.size() > 1 ? axis_signs(rows.subspan(1), grid.syntax) : AxisSigns();
    if (signs.alone_in_order && signs.in_order_and_apart) {
        throw_error(
            "{}: these numbers run one way, far from all the others, so they are an axis and no sample. Leave them out "
            "with FileFormat::{} = {}.",
            grid.place(rows[1].record), grid.option_to_drop(), rows[1].record.line);
    }
}

bool lacks_corner(std::span<const SampleRow> rows, const CellSyntax& syntax) {
    const SampleRow& top = rows.front();
    std::set<std::string_view> row_names;
    bool reaches_further = false;
    for (const SampleRow& row : rows.subspan(1)) {
        if (row.cells.size() == top.cells.size()) {
            return false;
        }
        const auto [kind, number] = syntax.value(row.cells.front());
        const bool is_name = kind == CellKind::word || (kind == CellKind::number && number == std::floor(number));
        if (row.cells.size() == top.cells.size() + 1 && !(is_name && row_names.insert(row.cells.front().raw).second)) {
            return false;
        }
        reaches_further = reaches_further || row.extent == top.extent + 1;
    }
    return reaches_further && !row_names.empty();
}

}  // namespace foldspan::io
