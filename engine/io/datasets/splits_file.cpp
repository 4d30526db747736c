#include "base/text.hpp"
#include "io/formats/csv_writer.hpp"
#include "io/formats/limits.hpp"
#include "io/formats/table.hpp"
#include "resample/splitter.hpp"

#include <foldspan/csv.hpp>

#include <cmath>
#include <utility>

namespace foldspan {
namespace {

using io::Table;
using SplitKey = std::pair<Index, Index>;  // The file's repeat and fold.

/// A column of whole numbers from 0.
std::vector<Index> read_indices(const Table& table, std::string_view name) {
    const std::size_t column = table.column(name);
    const std::vector<double> values = table.numbers(column);
    return mapped(values.size(), [&](std::size_t row) {
        const double value = values[row];
        if (value != std::floor(value) || value < 0 || value >= std::numeric_limits<Index>::max()) {
            throw_error("{}: expected a whole number from 0 to {}, not {}.", table.place(row, column),
                        std::numeric_limits<Index>::max() - 1, in_quotes(table.text(row, column)));
        }
        return static_cast<Index>(value);
    });
}

/// Whether each line is for a test row.
std::vector<bool> read_roles(const Table& table) {
    const std::size_t column = table.column("role");
    const io::Factor factor = table.factor(column);
    return mapped(table.rows(), [&](std::size_t line) {
        const std::string role =
            factor.codes[line] == io::Factor::gap ? "" : lower_case(factor.levels[factor.codes[line]]);
        if (role != "train" && role != "test") {
            throw_error("{}: the role is {}. Write train or test.", table.place(line, column), in_quotes(role));
        }
        return role == "test";
    });
}

/// Rows that were left out of the data may lie beyond its last, and are left out of the splits too.
void check_row_numbers(const Table& table, const std::vector<Index>& rows, const Dataset& data) {
    const std::vector<Index>& known = data.observations().row_numbers;
    const auto highest = std::ranges::max_element(rows);
    const bool counts_from_one = *highest == known.back() + 1 && known.front() == 0 && std::ranges::min(rows) > 0;
    refuse_if(*highest > known.back() && (data.source().row_numbers.empty() || counts_from_one),
              "{}: the data has no row {}. Rows count from 0, so its last is {}.",
              table.place(static_cast<std::size_t>(highest - rows.begin())), *highest, known.back());
}

std::map<SplitKey, Split> collect_splits(const Table& table, const Dataset& data) {
    const std::vector<Index> repeats = read_indices(table, "repeat");
    const std::vector<Index> folds = read_indices(table, "fold");
    const std::vector<Index> rows = read_indices(table, "row");
    const std::vector<bool> is_test = read_roles(table);
    check_row_numbers(table, rows, data);

    const std::vector<Index>& known = data.observations().row_numbers;
    std::map<SplitKey, Split> splits;
    for (std::size_t line = 0; line < rows.size(); ++line) {
        Split& split = splits[{repeats[line], folds[line]}];
        if (splits.size() > io::read_limits::splits) {
            throw_error("{}: the file has more than the limit of {} splits. Use fewer.", table.place(line),
                        io::read_limits::splits);
        }
        if (const auto found = std::ranges::lower_bound(known, rows[line]);
            found != known.end() && *found == rows[line]) {
            (is_test[line] ? split.test : split.train).push_back(static_cast<Index>(found - known.begin()));
        }
    }
    for (auto& [key, split] : splits) {
        split = resample::in_order(std::move(split));
        if (const std::string problem = resample::problem_with(split, data.observations()); !problem.empty()) {
            throw_error("{}, repeat {}, fold {}: the split {}", table.file(), key.first, key.second, problem);
        }
    }
    return splits;
}

}  // namespace

CustomSplits read_splits(const std::filesystem::path& path, const Dataset& data) {
    const auto read = [&] { return collect_splits(Table::read(path, {}, {"repeat", "fold", "row", "role"}), data); };
    const auto repeats = std::make_shared<std::vector<std::vector<Split>>>();
    std::optional<Index> last_repeat;
    for (auto& [key, split] : io::reading_file(path, read)) {
        if (std::exchange(last_repeat, key.first) != key.first) {
            repeats->emplace_back();
        }
        repeats->back().push_back(std::move(split));
    }
    CustomSplits plan{.make = [repeats](std::size_t repeat, std::size_t fold) { return repeats->at(repeat).at(fold); }};
    plan.folds = mapped(*repeats, [](const std::vector<Split>& folds) { return folds.size(); });
    return plan;
}

void write_splits(std::ostream& out, const Dataset& data, const Plan& plan, std::uint64_t seed) {
    std::vector<Index> row_numbers = data.observations().row_numbers;
    if (const auto* test = std::get_if<TestSet>(&plan)) {
        append(row_numbers, test->data.observations().row_numbers);
    }

    io::CsvWriter csv(out);
    const auto write = [&](std::size_t repeat, std::size_t fold, const Split& split) {
        // Not sooner, so that a refused plan prints nothing.
        if (repeat == 0 && fold == 0) {
            csv.row({"repeat", "fold", "row", "role"});
        }
        for (std::size_t i = 0; i < split.train.size(); ++i) {
            for (Index copy = 0; copy < split.counts[i]; ++copy) {
                csv.count(repeat).count(fold).count(row_numbers[split.train[i]]).text("train").end_row();
            }
        }
        for (const Index row : split.test) {
            csv.count(repeat).count(fold).count(row_numbers[row]).text("test").end_row();
        }
    };
    for_each_split(data, plan, seed, write);
}

}  // namespace foldspan
