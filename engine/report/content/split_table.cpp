#include "report/content/tables.hpp"

#include <algorithm>

namespace foldspan::report {
namespace {

using Scores = std::vector<double> MetricResult::*;

struct Series {
    std::string metric;
    Scores scores;
};

const std::vector<double>& scores_of(const ModelResult& model, const Series& series) {
    static const std::vector<double> none;
    const MetricResult* found = find_result(model, series.metric);
    return found == nullptr ? none : found->*series.scores;
}

std::vector<Series> series_shown(const View& view) {
    std::vector<Series> shown;
    for (const std::string& metric : view.shown()) {
        const Series training{metric, &MetricResult::train_per_split};
        if (std::ranges::any_of(view.result().models,
                                [&](const auto& model) { return !scores_of(model, training).empty(); })) {
            shown.push_back(training);
        }
        shown.push_back({metric, &MetricResult::per_split});
    }
    return shown;
}

}  // namespace

bool has_split_scores(const Result& result) {
    return std::ranges::any_of(result.models, [](const ModelResult& model) {
        return std::ranges::any_of(model.metrics, [](const MetricResult& metric) { return !metric.per_split.empty(); });
    });
}

Table splits_table(const View& view) {
    Table table{.caption = "Scores of each split",
                .columns = {column(view, "model"), column(view, "split", Content::number)}};
    if (view.result().plan.folds > 0) {
        table.columns.push_back(column(view, "repeat", Content::number));
        table.columns.push_back(column(view, "fold", Content::number));
    }
    for (const auto& [metric, scores] : series_shown(view)) {
        const std::string role = scores == &MetricResult::per_split ? "test" : "train";
        table.columns.push_back({view.heading(metric).append(", ").append(role),
                                 std::string(role).append("_").append(metric), Content::number});
    }
    return table;
}

void for_each_split_row(const View& view, const std::function<void(const Row&)>& take) {
    const std::vector<Series> series = series_shown(view);
    const std::size_t folds = view.result().plan.folds;
    const std::size_t first_score = folds > 0 ? 4 : 2;
    for (const ModelResult& model : view.result().models) {
        Row row(first_score, text_cell(view.model(model.name)));
        std::vector<const std::vector<double>*> columns;
        std::size_t splits = 0;
        for (const Series& one : series) {
            row.push_back(value_cell({}, view.digits(one.metric)));
            columns.push_back(&scores_of(model, one));
            splits = std::max(splits, columns.back()->size());
        }
        for (std::size_t split = 0; split < splits; ++split) {
            row[1] = count_cell(split);
            if (folds > 0) {
                row[2] = count_cell(split / folds);
                row[3] = count_cell(split % folds);
            }
            for (std::size_t i = 0; i < columns.size(); ++i) {
                row[first_score + i].value.estimate = split < columns[i]->size() ? (*columns[i])[split] : undefined;
            }
            take(row);
        }
    }
}

}  // namespace foldspan::report
