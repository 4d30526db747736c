#include "report/content/tables.hpp"

#include <fmt/core.h>

namespace foldspan::report {

Table tuning_curve_table(const View& view) {
    Table table{.caption = fmt::format("The {} on the inner folds, at each value that tuning tried",
                                       view.phrase(view.main_metric())),
                .columns = {column(view, "model"),
                            column(view, "parameter"),
                            column(view, "value", Content::number),
                            column(view, "mean", Content::number),
                            {"SE", "se", Content::number}},
                .label_columns = 2};
    const Digits digits = view.digits(view.main_metric());
    for (const ModelResult& model : view.result().models) {
        for (const TunedParameter& parameter : model.tuning) {
            const TuningCurve& curve = parameter.curve;
            table.columns[2].content = curve.labels.empty() ? table.columns[2].content : Content::text;
            for (std::size_t i = 0; i < curve.values.size(); ++i) {
                const Cell value{.text = curve.labels.empty() ? fmt::format("{}", curve.values[i]) : curve.labels[i],
                                 .is_count = curve.labels.empty()};
                table.rows.push_back({text_cell(view.model(model.name)), text_cell(parameter.name), value,
                                      value_cell({curve.mean[i]}, digits), value_cell({curve.se[i]}, digits)});
            }
        }
    }
    return table;
}

Table learning_curve_table(const View& view) {
    Table table{.caption = fmt::format("The {} with fewer training rows, with {} intervals",
                                       view.phrase(view.main_metric()), view.level()),
                .columns = {column(view, "model"),
                            column(view, "training rows", Content::number),
                            {view.heading(view.main_metric()), "estimate", Content::interval}},
                .label_columns = 2};
    const Digits digits = view.digits(view.main_metric());
    for (const ModelResult& model : view.result().models) {
        if (const auto& curve = model.learning_curve) {
            for (std::size_t i = 0; i < curve->rows.size(); ++i) {
                table.rows.push_back({text_cell(view.model(model.name)),
                                      {with_decimals(curve->rows[i], 0), {curve->rows[i]}},
                                      value_cell({curve->estimate[i], curve->low[i], curve->high[i]}, digits)});
            }
        }
    }
    return table;
}

}  // namespace foldspan::report
