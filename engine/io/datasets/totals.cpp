#include "io/datasets/draft.hpp"
#include "io/formats/names.hpp"

#include <cmath>

namespace foldspan::io {
namespace {

constexpr std::size_t longest_block = 10'000;
constexpr std::size_t most_last_rows = 5;

/// A few numbers of each row: some features, and a target that is an amount.
Matrix numbers_of(const Draft& draft, std::span<const Index> rows) {
    const std::vector<std::size_t> slots = slots_of(draft.coding);
    const std::vector<Index> numeric = numeric_places(draft.coding);
    // Neighbours share their cache lines, which counts in a tall table.
    const std::size_t count = std::min<std::size_t>(numeric.size(), 5);
    const bool has_values = draft.outcomes.task == Task::regression;
    const std::vector<Index> chosen = mapped(count + (has_values ? 1 : 0), [&](std::size_t col) {
        return static_cast<Index>(count > 0 ? slots[numeric[(numeric.size() - count) / 2 + col % count]] : 0);
    });
    Matrix numbers = gather(draft.features.values, rows, chosen);
    for (std::size_t row = 0; has_values && row < numbers.rows(); ++row) {
        numbers[row][count] = draft.outcomes.targets[rows[row]];
    }
    return numbers;
}

/// The sums of each column over some rows.
class Sums {
public:
    explicit Sums(std::size_t columns) : columns_(columns) {}

    [[nodiscard]] std::size_t rows() const { return rows_; }

    void add(std::span<const double> row) {
        ++rows_;
        for (std::size_t col = 0; col < row.size(); ++col) {
            if (Column& sums = columns_[col]; !std::isnan(row[col])) {
                sums = {sums.count + 1, sums.total + row[col], sums.sizes + std::abs(row[col]),
                        sums.squares + row[col] * row[col], std::max(sums.largest, std::abs(row[col]))};
            }
        }
    }

    /// To within the rounding of the cells, and in most columns, since ids and shares are not added up.
    [[nodiscard]] bool are_in(std::span<const double> row) const {
        std::size_t matches = 0;
        bool stands_out = false;
        for (std::size_t col = 0; rows_ > 1 && col < row.size(); ++col) {
            const Column& sums = columns_[col];
            const double miss = row[col] - sums.total;
            if (row[col] != 0 && miss * miss * sums.count <= 1e-4 * sums.sizes * sums.sizes) {
                ++matches;
                stands_out = stands_out || std::abs(row[col]) > sums.largest;
            }
        }
        return stands_out && matches >= 2 && 3 * matches >= 2 * row.size();
    }

    [[nodiscard]] bool is_outdone_by(std::span<const double> row) const {
        return !std::ranges::equal(
            row, columns_, [](double value, const Column& sums) { return !(std::abs(value) > 2 * sums.largest); });
    }

    /// The number of columns that vary, if the row has the mean of each; else 0.
    [[nodiscard]] std::size_t means_in(std::span<const double> row) const {
        std::size_t matches = 0;
        for (std::size_t col = 0; col < row.size(); ++col) {
            const double mean = columns_[col].total / columns_[col].count;
            const double variance = columns_[col].squares / columns_[col].count - mean * mean;
            if (!(std::pow(row[col] - mean, 2) <= 1e-4 * std::max(variance, 0.0))) {
                return 0;
            }
            matches += variance > 0 ? 1 : 0;
        }
        return matches;
    }

private:
    struct Column {
        double count = 0;
        double total = 0;
        double sizes = 0;
        double squares = 0;
        double largest = 0;
    };

    std::vector<Column> columns_;
    std::size_t rows_ = 0;
};

/// A name such as Total or Mean in the row; empty if it has none. A grade such as "average" recurs, and is none.
std::string summary_name(const Draft& draft, std::size_t place) {
    const Table& table = draft.inputs.table();
    const Index row = draft.outcomes.rows[place];
    const std::vector<std::size_t> columns =
        first_indices<std::size_t>(std::min<std::size_t>(table.names().size(), 64));
    const std::vector<Census> census = take_census(table, {&row, 1}, columns);
    for (const std::size_t column : columns) {
        if (std::string text = census[column].words > 0 ? table.text(row, column) : "";
            is_summary_name(text) && std::ranges::count(table.labels(column), text) == 1) {
            return text;
        }
    }
    return {};
}

/// The first row or the last few, where they sum up all others.
std::vector<Index> outer_totals(const Draft& draft, const Matrix& numbers) {
    const std::size_t rows = numbers.rows();
    const auto sums_up = [&](const Sums& others, Index row) {
        // The centre of a designed experiment has the means of the features too.
        const std::size_t means = others.means_in(numbers[row]);
        return others.are_in(numbers[row]) || (means >= 4 && draft.outcomes.task == Task::regression) ||
               (means > 0 && !summary_name(draft, row).empty());
    };
    Sums inner(numbers.cols());
    const std::size_t last_rows = std::min(most_last_rows, rows / 3);
    for (std::size_t row = 1; row + last_rows < rows; ++row) {
        inner.add(numbers[row]);
    }
    for (auto end = static_cast<Index>(rows - last_rows); end < rows; inner.add(numbers[end++])) {
        Sums others = inner;
        others.add(numbers[0]);
        const std::vector<Index> tail = indices_where(rows, [&](Index row) { return row >= end; });
        if (std::ranges::any_of(tail, [&](Index row) { return sums_up(others, row); }) &&
            std::ranges::all_of(tail,
                                [&](Index row) { return sums_up(others, row) || !summary_name(draft, row).empty(); })) {
            return tail;
        }
    }
    return sums_up(inner, 0) ? std::vector<Index>{0} : std::vector<Index>();
}

/// As in a pivot table: each block of rows ends in its sums, and the sums of all may follow.
std::vector<Index> subtotals(const Matrix& numbers) {
    Sums block(numbers.cols());
    Sums all(numbers.cols());
    std::vector<Index> totals;
    for (Index row = 0; row < numbers.rows() && block.rows() < longest_block; ++row) {
        if (block.are_in(numbers[row]) || (block.rows() == 0 && all.are_in(numbers[row]))) {
            totals.push_back(row);
            block = Sums(numbers.cols());
        } else {
            block.add(numbers[row]);
            all.add(numbers[row]);
        }
    }
    return block.rows() == 0 && totals.size() > 1 ? totals : std::vector<Index>();
}

/// Clears a tall table by its ends alone. A row of means may pass, and does no harm among so many.
bool may_hold_totals(const Draft& draft) {
    const std::size_t rows = draft.outcomes.rows.size();
    if (rows < 2 * longest_block) {
        return rows >= 5;
    }
    const Matrix ends = numbers_of(
        draft, indices_where(rows, [&](Index row) { return row < longest_block || row + most_last_rows >= rows; }));
    Sums all(ends.cols());
    Sums inner(ends.cols());
    for (std::size_t row = 0; row < ends.rows(); all.add(ends[row++])) {
        if (all.are_in(ends[row]) || (row >= longest_block && inner.is_outdone_by(ends[row]))) {
            return true;
        }
        inner.add(ends[std::clamp<std::size_t>(row, 1, longest_block - 1)]);
    }
    return inner.is_outdone_by(ends[0]);
}

}  // namespace

std::vector<Index> find_totals(Draft& draft) {
    const Table& table = draft.inputs.table();
    const std::size_t rows = draft.outcomes.rows.size();
    if (!draft.remarks.acts_on(Check::totals)) {
        return {};
    }
    std::vector<Index> places;
    if (may_hold_totals(draft)) {
        const Matrix numbers = numbers_of(draft, first_indices(rows));
        places = subtotals(numbers);
        places = places.empty() ? outer_totals(draft, numbers) : places;
    }
    std::vector<Index> totals = gather<Index>(draft.outcomes.rows, places);
    if (!totals.empty() && table.frame() != nullptr) {
        draft.remarks.report(Check::summary,
                             table.place(totals.front()) + ": this row holds the sums or means of others. Remove it.");
        return {};
    }
    if (const std::string name = totals.empty() ? summary_name(draft, rows - 1) : ""; !name.empty()) {
        const std::string other_way =
            table.frame() != nullptr ? ""
                                     : fmt::format(", or give it to FileFormat::{}", table.grid().option_to_drop());
        draft.remarks.report(Check::summary,
                             fmt::format("{}: the last row is called {}. If it is no sample, remove it{}.",
                                         table.place(draft.outcomes.rows.back()), in_quotes(name), other_way));
    }
    return totals;
}

}  // namespace foldspan::io
