#include "report/content/tables.hpp"

namespace foldspan::report {
namespace {

using Member = double MetricResult::*;

bool any_has(const View& view, const std::vector<std::string>& metrics, Member member) {
    return std::ranges::any_of(view.result().models, [&](const ModelResult& model) {
        return std::ranges::any_of(metrics,
                                   [&](const auto& name) { return std::isfinite(result_of(model, name).*member); });
    });
}

bool any_failed(const View& view) {
    return std::ranges::any_of(view.result().models, [](const ModelResult& model) { return model.failed_splits > 0; });
}

/// Each reason once, with the metrics and models that it concerns.
std::vector<std::string> notes_on(const View& view, const std::vector<std::string>& metrics) {
    using Remarks = inference::Groups<std::string>;
    inference::Groups<Remarks::value_type> metrics_by_remark;
    for (const std::string& metric : metrics) {
        Remarks models_by_note;
        for (const ModelResult& model : view.result().models) {
            if (const std::string& note = result_of(model, metric).note; !note.empty()) {
                inference::group_of(models_by_note, note).push_back(view.model(model.name));
            }
        }
        for (const auto& remark : models_by_note) {
            inference::group_of(metrics_by_remark, remark).push_back(view.phrase(metric));
        }
    }
    std::vector<std::string> notes;
    for (const auto& [remark, names] : metrics_by_remark) {
        const auto& [note, models] = remark;
        const bool of_all = models.size() == view.result().models.size();
        notes.push_back(fmt::format("{}{}: {}.",
                                    names.size() == metrics.size() && names.size() > 1 ? "All metrics" : listed(names),
                                    of_all ? "" : " of " + listed(models), note));
    }
    if (view.medium() != Medium::terminal) {
        std::ranges::transform(notes, notes.begin(), capitalised);
    }
    if (any_failed(view)) {
        notes.emplace_back("* Some of its fits failed; its scores come from the other splits.");
    }
    return notes;
}

std::string scores_caption(const View& view, const std::vector<std::string>& metrics) {
    const std::string intervals = describe_intervals(view, metrics);
    return fmt::format("Scores on {}, {}", view.result().plan.kind == PlanKind::test ? "the test set" : "held-out rows",
                       intervals.empty() ? "without intervals" : "with " + intervals);
}

struct Part {
    const char* title;
    Member member;
};

/// A row for each model and metric, and a column for each of the parts that some model has. With `has_provenance`, each
/// row also gets what a CSV file has no caption or notes for.
Table long_table(const View& view, std::string caption, const std::vector<std::string>& metrics,
                 std::vector<Part> parts, bool has_provenance) {
    std::erase_if(parts, [&](const Part& part) { return !any_has(view, metrics, part.member); });
    TableBuilder table(view, std::move(caption), 2);
    for (const ModelResult& model : view.result().models) {
        for (const std::string& metric : metrics) {
            const Digits digits = view.digits(metric);
            const MetricResult& own = result_of(model, metric);
            table.row(model)
                .text("metric", view.heading(metric))
                .interval("estimate", value_cell(value_of(own), digits));
            for (const Part& part : parts) {
                table.number(part.title, own.*part.member, digits);
            }
            if (has_provenance) {
                table.text("method", own.method).count("failed splits", model.failed_splits).text("note", own.note);
            }
        }
    }
    return table.take();
}

struct Series {
    std::string metric;
    std::vector<double> MetricResult::* scores;
};

std::vector<Series> series_shown(const View& view) {
    std::vector<Series> shown;
    for (const std::string& metric : view.shown()) {
        if (std::ranges::any_of(view.result().models,
                                [&](const auto& model) { return !result_of(model, metric).train_per_split.empty(); })) {
            shown.push_back({metric, &MetricResult::train_per_split});
        }
        shown.push_back({metric, &MetricResult::per_split});
    }
    return shown;
}

/// A column whose title is capitalised outside the terminal, and whose key has underscores for spaces.
TableColumn column(const View& view, const std::string& title, Content content = Content::text) {
    std::string key = lower_case(title);
    std::ranges::replace(key, ' ', '_');
    return {view.medium() == Medium::terminal ? title : capitalised(title), key, content};
}

}  // namespace

TableBuilder& TableBuilder::row() {
    rows.emplace_back().reserve(columns.size());
    return *this;
}

TableBuilder& TableBuilder::cell(const Heading& heading, Content content, TableCell value) {
    if (rows.size() == 1) {
        const std::string title(heading.title);
        columns.push_back(heading.key ? TableColumn{title, std::string(*heading.key), content}
                                      : column(view_, title, content));
    }
    // One cell of text makes its column one of text.
    Content& kind = columns.at(rows.back().size()).content;
    kind = content == Content::text ? content : kind;
    rows.back().push_back(std::move(value));
    return *this;
}

Table summary_table(const View& view, const std::vector<std::string>& metrics) {
    TableBuilder table(view, scores_caption(view, metrics));
    table.notes = notes_on(view, metrics);
    const bool counts_failures = any_failed(view) && view.medium() == Medium::data;
    const std::vector<Digits> digits = mapped(metrics, [&](const std::string& metric) { return view.digits(metric); });
    for (const ModelResult& model : view.result().models) {
        table.row(model);
        for (std::size_t i = 0; i < metrics.size(); ++i) {
            table.interval({view.heading(metrics[i]), metrics[i]}, value_cell(score_of(model, metrics[i]), digits[i]));
        }
        if (counts_failures) {
            table.count("failed splits", model.failed_splits);
        }
    }
    return table.take();
}

Table metrics_table(const View& view, const std::vector<std::string>& metrics) {
    const std::vector<Part> parts{{"fold mean", &MetricResult::fold_mean},
                                  {"fold SD", &MetricResult::fold_sd},
                                  {"training mean", &MetricResult::train_mean}};
    Table table = long_table(view, scores_caption(view, metrics), metrics, parts, view.medium() == Medium::data);
    table.notes = notes_on(view, metrics);
    return table;
}

Table spread_table(const View& view) {
    const std::string& metric = view.main_metric();
    const bool has_single_rows = view.result().plan.kind == PlanKind::leave_one_out && view.result().data.groups == 0;
    if (has_single_rows || !any_has(view, {metric}, &MetricResult::fold_sd)) {
        return {};
    }
    TableBuilder table(view, fmt::format("Spread of {} over single splits (not an interval)", view.phrase(metric)));
    const Digits digits = view.digits(metric);
    for (const ModelResult& model : view.result().models) {
        const MetricResult& own = result_of(model, metric);
        table.row(model).number("mean", own.fold_mean, digits).number("SD", own.fold_sd, digits);
    }
    return table.take();
}

Table training_table(const View& view) {
    if (!any_has(view, view.shown(), &MetricResult::train_mean)) {
        return {};
    }
    TableBuilder table(view, "Mean scores on the training rows");
    for (const ModelResult& model : view.result().models) {
        table.row(model);
        for (const std::string& metric : view.shown()) {
            table.number({view.heading(metric), metric}, result_of(model, metric).train_mean, view.digits(metric));
        }
    }
    return table.take();
}

Table bootstrap_table(const View& view) {
    std::vector<std::string> metrics = view.shown();
    const bool has_optimism = any_has(view, metrics, &MetricResult::apparent);
    std::erase_if(metrics, [&](const std::string& metric) {
        return !has_optimism && !any_has(view, {metric}, &MetricResult::point632);
    });
    return long_table(
        view,
        fmt::format("Out-of-bag estimates, {}and the .632 and .632+ estimates that blend in the training error",
                    has_optimism ? "apparent scores before and after the correction for optimism, " : ""),
        metrics,
        {{".632", &MetricResult::point632},
         {".632+", &MetricResult::point632_plus},
         {"apparent", &MetricResult::apparent},
         {"corrected", &MetricResult::optimism_corrected}},
        false);
}

Table transposed(const Table& table) {
    Table turned{.caption = table.caption, .columns = {TableColumn{}}, .notes = table.notes};
    for (const Row& row : table.rows) {
        turned.columns.push_back({row.front().text, row.front().text, table.columns.back().content});
    }
    for (std::size_t i = 1; i < table.columns.size(); ++i) {
        Row& line = turned.rows.emplace_back(1, text_cell(table.columns[i].title));
        for (const Row& row : table.rows) {
            line.push_back(row[i]);
        }
    }
    return turned;
}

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
            columns.push_back(&(result_of(model, one.metric).*one.scores));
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
