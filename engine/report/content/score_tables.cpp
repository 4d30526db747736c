#include "base/text.hpp"
#include "report/content/design.hpp"
#include "report/content/tables.hpp"
#include "report/content/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace foldspan::report {
namespace {

using Member = double MetricResult::*;

double number_of(const ModelResult& model, const std::string& metric, Member member) {
    const MetricResult* found = find_result(model, metric);
    return found == nullptr ? undefined : found->*member;
}

bool any_has(const View& view, const std::vector<std::string>& metrics, Member member) {
    return std::ranges::any_of(view.result().models, [&](const ModelResult& model) {
        return std::ranges::any_of(metrics,
                                   [&](const auto& name) { return std::isfinite(number_of(model, name, member)); });
    });
}

bool any_failed(const View& view) {
    return std::ranges::any_of(view.result().models, [](const ModelResult& model) { return model.failed_splits > 0; });
}

struct Remark {
    std::string note;
    std::vector<std::string> models;
    std::vector<std::string> metrics;
};

std::vector<Remark> remarks_on(const View& view, const std::string& metric) {
    std::vector<Remark> remarks;
    for (const ModelResult& model : view.result().models) {
        const MetricResult* found = find_result(model, metric);
        const std::string note = found == nullptr ? "does not apply" : found->note;
        if (note.empty()) {
            continue;
        }
        auto same = std::ranges::find(remarks, note, &Remark::note);
        if (same == remarks.end()) {
            same = remarks.insert(same, {note, {}, {view.phrase(metric)}});
        }
        same->models.push_back(view.model(model.name));
    }
    return remarks;
}

/// Each reason once, with the metrics and models that it concerns.
std::vector<std::string> notes_on(const View& view, const std::vector<std::string>& metrics) {
    std::vector<Remark> remarks;
    for (const std::string& metric : metrics) {
        for (Remark& remark : remarks_on(view, metric)) {
            const auto same = std::ranges::find_if(remarks, [&](const Remark& other) {
                return other.note == remark.note && other.models == remark.models;
            });
            if (same == remarks.end()) {
                remarks.push_back(std::move(remark));
            } else {
                same->metrics.push_back(remark.metrics.front());
            }
        }
    }
    std::vector<std::string> notes;
    for (const auto& [note, models, names] : remarks) {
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
    std::string title;
    Member member;
};

/// A row for each model and metric, and a column for each of the parts that some model has.
Table long_table(const View& view, const std::vector<std::string>& metrics, std::vector<Part> parts) {
    std::erase_if(parts, [&](const Part& part) { return !any_has(view, metrics, part.member); });
    Table table{.columns = {column(view, "model"), column(view, "metric"), column(view, "estimate", Content::interval)},
                .label_columns = 2};
    for (const Part& part : parts) {
        table.columns.push_back(column(view, part.title, Content::number));
    }
    for (const ModelResult& model : view.result().models) {
        for (const std::string& metric : metrics) {
            const Digits digits = view.digits(metric);
            Row row{text_cell(view.model(model.name)), text_cell(view.heading(metric)),
                    value_cell(score_of(model, metric), digits)};
            for (const Part& part : parts) {
                row.push_back(value_cell({number_of(model, metric, part.member)}, digits));
            }
            table.rows.push_back(std::move(row));
        }
    }
    return table;
}

/// CSV has no room for a caption or notes, so each row gets their content.
void add_provenance(const View& view, const std::vector<std::string>& metrics, Table& table) {
    table.columns.insert(table.columns.end(), {column(view, "method"), column(view, "failed splits", Content::number),
                                               column(view, "note")});
    auto row = table.rows.begin();
    for (const ModelResult& model : view.result().models) {
        for (const std::string& metric : metrics) {
            const MetricResult* found = find_result(model, metric);
            row->insert(row->end(), {text_cell(found == nullptr ? "" : found->method), count_cell(model.failed_splits),
                                     text_cell(found == nullptr ? "does not apply" : found->note)});
            ++row;
        }
    }
}

}  // namespace

Column column(const View& view, const std::string& title, Content content) {
    std::string key = lower_case(title);
    std::ranges::replace(key, ' ', '_');
    return {view.medium() == Medium::terminal ? title : capitalised(title), key, content};
}

Table summary_table(const View& view, const std::vector<std::string>& metrics) {
    Table table{
        .caption = scores_caption(view, metrics), .columns = {column(view, "model")}, .notes = notes_on(view, metrics)};
    for (const ModelResult& model : view.result().models) {
        table.rows.push_back({text_cell(view.model(model.name))});
    }
    for (const std::string& metric : metrics) {
        table.columns.push_back({view.heading(metric), metric, Content::interval});
        const Digits digits = view.digits(metric);
        for (std::size_t i = 0; i < table.rows.size(); ++i) {
            table.rows[i].push_back(value_cell(score_of(view.result().models[i], metric), digits));
        }
    }
    if (any_failed(view) && view.medium() == Medium::data) {
        table.columns.push_back(column(view, "failed splits", Content::number));
        for (std::size_t i = 0; i < table.rows.size(); ++i) {
            table.rows[i].push_back(count_cell(view.result().models[i].failed_splits));
        }
    }
    return table;
}

Table metrics_table(const View& view, const std::vector<std::string>& metrics) {
    Table table = long_table(view, metrics,
                             {{"fold mean", &MetricResult::fold_mean},
                              {"fold SD", &MetricResult::fold_sd},
                              {"training mean", &MetricResult::train_mean}});
    table.caption = scores_caption(view, metrics);
    table.notes = notes_on(view, metrics);
    if (view.medium() == Medium::data) {
        add_provenance(view, metrics, table);
    }
    return table;
}

Table spread_table(const View& view) {
    const std::string& metric = view.main_metric();
    Table table{
        .caption = fmt::format("Spread of {} over single splits (not an interval)", view.phrase(metric)),
        .columns = {column(view, "model"), column(view, "mean", Content::number), column(view, "SD", Content::number)}};
    const bool has_single_rows = view.result().plan.kind == PlanKind::leave_one_out && view.result().data.groups == 0;
    if (has_single_rows || !any_has(view, {metric}, &MetricResult::fold_sd)) {
        return table;
    }
    const Digits digits = view.digits(metric);
    for (const ModelResult& model : view.result().models) {
        table.rows.push_back({text_cell(view.model(model.name)),
                              value_cell({number_of(model, metric, &MetricResult::fold_mean)}, digits),
                              value_cell({number_of(model, metric, &MetricResult::fold_sd)}, digits)});
    }
    return table;
}

Table training_table(const View& view) {
    Table table{.caption = "Mean scores on the training rows", .columns = {column(view, "model")}};
    if (!any_has(view, view.shown(), &MetricResult::train_mean)) {
        return table;
    }
    for (const std::string& metric : view.shown()) {
        table.columns.push_back({view.heading(metric), metric, Content::number});
    }
    for (const ModelResult& model : view.result().models) {
        Row& row = table.rows.emplace_back(1, text_cell(view.model(model.name)));
        for (const std::string& metric : view.shown()) {
            row.push_back(value_cell({number_of(model, metric, &MetricResult::train_mean)}, view.digits(metric)));
        }
    }
    return table;
}

Table bootstrap_table(const View& view) {
    std::vector<std::string> metrics = view.shown();
    std::erase_if(metrics,
                  [&](const std::string& metric) { return !any_has(view, {metric}, &MetricResult::point632); });
    Table table =
        long_table(view, metrics, {{".632", &MetricResult::point632}, {".632+", &MetricResult::point632_plus}});
    table.caption = "Out-of-bag estimates, and the .632 and .632+ estimates that blend in the training error";
    return table;
}

Table transposed(const Table& table) {
    Table turned{.caption = table.caption, .columns = {Column{}}, .notes = table.notes};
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

}  // namespace foldspan::report
