#include "base/text.hpp"
#include "io/datasets/selection.hpp"
#include "io/formats/names.hpp"
#include "io/formats/passes.hpp"
#include "io/formats/table.hpp"
#include "io/predictions/readers.hpp"

#include <foldspan/compare.hpp>

#include <cmath>

namespace foldspan::io {
namespace {

/// Leaves out a last column that holds the mean of the others. Its name alone would not do: a model may be called Mean.
void drop_mean_column(ScoreTable& table) {
    const auto ends_in_mean = [](const std::vector<double>& row) {
        const std::span others = std::span(row).first(row.size() - 1);
        const double mean = std::accumulate(others.begin(), others.end(), 0.0) / static_cast<double>(others.size());
        constexpr double rounding = 0.01;
        return std::abs(row.back() - mean) <= rounding * std::abs(mean);
    };
    if (table.models.size() > 2 && is_summary_name(table.models.back()) &&
        std::ranges::all_of(table.scores, ends_in_mean)) {
        table.warnings.push_back(
            fmt::format("The column {} is left out: it holds the mean of the others.", in_quotes(table.models.back())));
        table.models.pop_back();
        for (std::vector<double>& row : table.scores) {
            row.pop_back();
        }
    }
}

}  // namespace

ScoreTable scores_in(const Table& table, const FileFormat& format, const std::vector<std::string>& ignore) {
    const std::vector<bool> ignored = ColumnSelector(table.names(), table.file()).many(ignore);

    ScoreTable scores;
    const auto is_fraction = [](double value) { return std::isfinite(value) && value != std::floor(value); };
    if (format.row_names != true && table.is_numeric(0) &&
        std::ranges::any_of(table.numbers(0, Table::Infinities::allow), is_fraction)) {
        throw Error(table.file() +
                    ": the first column holds scores. Put a column of data set names in front, or give "
                    "FileFormat::row_names = true if these are the names.");
    }
    std::vector<std::size_t> columns;
    for (std::size_t column = 1; column < ignored.size(); ++column) {
        if (!ignored[column]) {
            columns.push_back(column);
            scores.models.push_back(table.names()[column]);
        }
    }
    const std::vector<std::string> names = table.texts(0);
    std::vector<Index> rows;
    for (Index row = 0; row < names.size(); ++row) {
        if (is_summary_name(names[row])) {
            scores.warnings.push_back(fmt::format(
                "{}: the row {} is left out, since it seems to sum up the others. If it is a data set, rename it.",
                table.place(row), in_quotes(names[row])));
        } else {
            rows.push_back(row);
            scores.data_sets.push_back(names[row]);
        }
    }
    std::vector<Placement> placements =
        mapped(columns.size(), [&](std::size_t model) { return Placement{columns[model], model}; });
    Matrix values(rows.size(), columns.size());
    read_numbers(table, rows, std::move(placements), values.mutable_view());
    for (std::size_t row = 0; row < values.rows(); ++row) {
        for (std::size_t model = 0; model < columns.size(); ++model) {
            if (std::isnan(values[row][model])) {
                throw Error(table.place(rows[row], columns[model]) +
                            ": the score is missing. Fill it in, remove the line, or leave the model out with "
                            "read_scores::ignore.");
            }
        }
        scores.scores.emplace_back(values[row].begin(), values[row].end());
    }
    drop_mean_column(scores);
    return scores;
}

}  // namespace foldspan::io

namespace foldspan {

ScoreTable read_scores(const std::filesystem::path& path, const FileFormat& format,
                       const std::vector<std::string>& ignore) {
    FileFormat with_header = format;
    // Models may be named by a number, such as that of their components.
    with_header.header = format.header.value_or(true);
    return io::scores_in(io::Table::read(path, with_header), format, ignore);
}

}  // namespace foldspan
