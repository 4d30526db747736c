#include "io/datasets/selection.hpp"
#include "io/formats/table.hpp"

#include <foldspan/compare.hpp>
#include <foldspan/error.hpp>

#include <algorithm>
#include <cmath>

namespace foldspan {

ScoreTable read_scores(const std::filesystem::path& path, const FileFormat& format,
                       const std::vector<std::string>& ignore) {
    FileFormat with_header = format;
    // Models may be named by a number, such as that of their components.
    with_header.header = format.header.value_or(true);
    const io::Table table = io::Table::read(path, with_header);
    const std::vector<bool> ignored = io::ColumnSelector(table.names(), table.file()).many(ignore);

    ScoreTable scores{.data_sets = table.texts(0)};
    const auto is_fraction = [](double value) { return std::isfinite(value) && value != std::floor(value); };
    if (format.row_names != true && table.is_numeric(0) &&
        std::ranges::any_of(table.numbers(0, io::Table::Infinities::allow), is_fraction)) {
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
    const Matrix values = table.numbers(columns);
    for (std::size_t row = 0; row < values.rows(); ++row) {
        for (std::size_t model = 0; model < columns.size(); ++model) {
            if (std::isnan(values[row][model])) {
                throw Error(table.place(row, columns[model]) +
                            ": the score is missing. Fill it in, remove the line, or leave the model out with "
                            "read_scores::ignore.");
            }
        }
        scores.scores.emplace_back(values[row].begin(), values[row].end());
    }
    return scores;
}

}  // namespace foldspan
