#include "base/text.hpp"
#include "inference/stats/basics.hpp"
#include "io/datasets/selection.hpp"
#include "io/formats/names.hpp"
#include "io/predictions/readers.hpp"
#include "metrics/catalogue.hpp"
#include "study/score_table.hpp"

#include <cmath>
#include <utility>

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

/// A table with a line for each model on each data set: the columns of the data set, the model and the score.
std::optional<std::array<std::size_t, 3>> long_form(const Table& table, const std::vector<std::size_t>& columns) {
    const auto names_models = [&](std::size_t column) {
        return mentions(table.names()[column], {"model", "classifier", "regressor", "method", "algorithm", "learner",
                                                "estimator", "pipeline"});
    };
    const auto texts = items_where(columns, [&](std::size_t column) { return !table.is_numeric(column); });
    const auto model = std::ranges::find_if(texts, names_models);
    const bool has_model = model != texts.end();
    if (!has_model && (texts.size() < 2 || columns.size() != 3)) {
        return std::nullopt;
    }
    if (texts.size() == 1 && table.factor(*model).levels.size() == table.rows()) {
        return std::nullopt;
    }
    refuse_if(!has_model || columns.size() != 3 || texts.size() == 3,
              "{} seems to have a line for each model on each data set. Such a table needs the columns 'data set' and "
              "'model', and one of scores; it has {}. Leave out any others with read_scores::ignore.",
              table.file(), listed(table.names(), 12));
    std::vector<std::size_t> others = columns;
    std::erase(others, *model);
    const bool ends_in_scores = table.is_numeric(others[1]);
    return std::array{others[ends_in_scores ? 0 : 1], *model, others[ends_in_scores ? 1 : 0]};
}

ScoreTable read_long(const Table& table, const std::array<std::size_t, 3>& columns) {
    const Factor data_sets = table.factor(columns[0]);
    const Factor models = table.factor(columns[1]);
    ScoreTable scores{data_sets.levels, models.levels};
    inference::check_model_count(scores.models.size());
    if (const std::string name = metrics::usual_name(table.names()[columns[2]]);
        const auto* known = metrics::find_metric(lower_case(name))) {
        scores.metric = known->name;
        scores.better = known->better;
    }
    refuse_if(scores.data_sets.size() * scores.models.size() > 2 * table.rows(),
              "{}: most models lack a score on most data sets. Give each model a line on each.", table.file());
    scores.scores.assign(scores.data_sets.size(), std::vector(scores.models.size(), undefined));
    const std::vector<double> values = table.numbers(columns[2]);
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (data_sets.codes[row] == Factor::gap || models.codes[row] == Factor::gap ||
            !std::isnan(std::exchange(scores.scores[data_sets.codes[row]][models.codes[row]], values[row]))) {
            throw Error(table.place(row) +
                        ": this line needs a data set and a model that no earlier line has together. "
                        "For the scores of folds, give their mean.");
        }
    }
    return scores;
}

ScoreTable read_wide(const Table& table, const FileFormat& format, std::size_t first,
                     const std::vector<std::size_t>& columns) {
    refuse_if(format.row_names != true && holds_fractions(table, first),
              "{}: the first column holds scores. Put a column of data set names in front, or give "
              "FileFormat::row_names = true if these are the names.",
              table.file());
    ScoreTable scores{.models = mapped(columns, [&](std::size_t column) { return table.names()[column]; })};
    const std::vector<std::string> names = table.texts(first);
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
    const auto placement = [&](std::size_t model) { return Placement{columns[model], model}; };
    Matrix values(rows.size(), columns.size());
    read_numbers(table, rows, mapped(columns.size(), placement), values.mutable_view());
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

}  // namespace

ScoreTable scores_in(const Table& table, const FileFormat& format, const std::vector<std::string>& ignore) {
    const std::vector<bool> ignored = ColumnSelector(table.names(), table.file()).many(ignore);
    // pandas writes its index in front of the names.
    const bool has_index =
        table.names().size() > 3 && table.is_numeric(0) && !table.is_numeric(1) &&
        (table.has_row_names() || table.frame() != nullptr || mentions(table.names()[0], {"unnamed", "index"}));
    const std::size_t first = has_index ? 1 : 0;
    const auto columns = indices_where<std::size_t>(
        ignored.size(), [&](std::size_t column) { return column == first || (column > first && !ignored[column]); });
    inference::check_model_count(columns.size() - 1);
    const auto keys = long_form(table, columns);
    const ScoreTable scores =
        keys ? read_long(table, *keys) : read_wide(table, format, first, {columns.begin() + 1, columns.end()});
    const std::string& heading = table.names()[keys ? keys->front() : first];
    if (study::names_fold(heading) ||
        (!scores.data_sets.empty() && std::ranges::all_of(scores.data_sets, study::names_fold))) {
        data::Remarks remarks(format.accept);
        remarks.report(data::Check::folds, table.file() + ": " + std::string(study::on_folds));
        remarks.stop_if_unclear();
    }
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
