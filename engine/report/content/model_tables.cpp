#include "base/text.hpp"
#include "report/content/tables.hpp"
#include "report/content/words.hpp"
#include "report/figures/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foldspan::report {
namespace {

/// Where a table is about one model of a page or a screen, its name moves from a column into the caption.
Table about(const View& view, const Models& models, Table table) {
    const bool is_export = view.medium() == Medium::document || view.medium() == Medium::data;
    const std::size_t all = view.result().models.size();
    if (is_export || models.size() != 1) {
        table.caption += models.size() < all ? fmt::format(" (the best {} of {} models)", models.size(), all) : "";
        return table;
    }
    table.caption += fmt::format(": {}{}", view.model(models.front()->name), all > 1 ? ", the leading model" : "");
    table.columns.erase(table.columns.begin());
    --table.label_columns;
    for (Row& row : table.rows) {
        row.erase(row.begin());
    }
    return table;
}

/// A class's notes, each with the scores that it is about unless it is about all.
std::vector<std::string> notes_of(const ClassResult& one) {
    std::map<std::string, std::vector<std::string>> scores_by_note;
    scores_by_note[one.precision.note].emplace_back("precision");
    scores_by_note[one.recall.note].emplace_back("recall");
    scores_by_note[one.f1.note].emplace_back("F1");
    std::vector<std::string> notes;
    for (const auto& [note, scores] : scores_by_note) {
        if (!note.empty()) {
            notes.push_back(scores_by_note.size() == 1 ? note : fmt::format("{} ({})", note, listed(scores)));
        }
    }
    return notes;
}

std::vector<std::string> class_notes(const View& view, const Models& models) {
    std::vector<std::string> notes;
    for (const ModelResult* model : models) {
        std::map<std::string, std::vector<std::string>> classes_by_note;
        for (const ClassResult& one : model->per_class) {
            if (const std::vector<std::string> own = notes_of(one); !own.empty()) {
                classes_by_note[joined(own, "; ")].push_back(view.class_label(one.name));
            }
        }
        for (const auto& [note, classes] : classes_by_note) {
            notes.push_back(fmt::format("{} {}{}: {}.", classes.size() == 1 ? "Class" : "Classes", listed(classes, 6),
                                        models.size() == 1 ? "" : " in " + view.model(model->name), note));
        }
    }
    return notes;
}

std::size_t total_of(const std::vector<Tally>& tallies) {
    return std::accumulate(tallies.begin(), tallies.end(), std::size_t{0},
                           [](std::size_t sum, const Tally& tally) { return sum + tally.splits; });
}

bool averages_counts(const View& view) { return view.medium() != Medium::data && view.result().plan.repeats > 1; }

}  // namespace

Cell confusion_cell(const View& view, std::uint64_t count) {
    if (!averages_counts(view)) {
        return count_cell(count);
    }
    const double mean = static_cast<double>(count) / static_cast<double>(view.result().plan.repeats);
    return {.text = count > 0 && mean < 0.05 ? "<0.1" : with_decimals(mean, 1), .value = {mean}};
}

std::string confusion_basis(const View& view) {
    const PlanSummary& plan = view.result().plan;
    if (averages_counts(view)) {
        return fmt::format(", averaged over the {} {}", plan.repeats,
                           plan.splits > plan.repeats ? "repeats" : "splits");
    }
    return plan.splits > 1 ? ", summed over splits" : "";
}

Table classes_table(const View& view, const Models& models) {
    Table table{.caption = fmt::format("Each class, with {} intervals", view.level()),
                .columns = {column(view, "model"), column(view, "class"), column(view, "support", Content::number),
                            column(view, "precision", Content::interval), column(view, "recall", Content::interval),
                            column(view, "F1", Content::interval)},
                .label_columns = 2,
                .notes = class_notes(view, models)};
    const Digits shares = Digits::for_shares();
    for (const ModelResult* model : models) {
        for (const ClassResult& one : model->per_class) {
            table.rows.push_back({text_cell(view.model(model->name)), text_cell(view.class_label(one.name)),
                                  count_cell(one.support), value_cell(value_of(one.precision), shares),
                                  value_cell(value_of(one.recall), shares), value_cell(value_of(one.f1), shares)});
        }
    }
    return about(view, models, std::move(table));
}

Table confusion_table(const View& view, const Models& models) {
    Table table{.caption = "Confusion of true classes (rows) and predicted ones" + confusion_basis(view),
                .columns = {column(view, "model"), column(view, "true class")},
                .label_columns = 2};
    std::vector<std::string> labels;
    for (const std::string& name : view.result().data.classes) {
        labels.push_back(view.class_label(name));
    }
    const bool is_numbered = view.medium() == Medium::terminal && columns_of(joined(labels, "  ")) > 56;
    for (std::size_t i = 0; i < labels.size(); ++i) {
        const std::string title = is_numbered ? fmt::format("({})", i + 1) : labels[i];
        table.columns.push_back({title, "predicted_" + title, Content::number});
        labels[i] = is_numbered ? title + " " + labels[i] : title;
    }
    for (const ModelResult* model : models) {
        for (std::size_t i = 0; i < model->confusion.size(); ++i) {
            Row row{text_cell(view.model(model->name)), text_cell(labels[i])};
            for (const std::uint64_t count : model->confusion[i]) {
                row.push_back(confusion_cell(view, count));
            }
            table.rows.push_back(std::move(row));
        }
    }
    return about(view, models, std::move(table));
}

Table mistakes_table(const View& view, const Models& models) {
    constexpr std::size_t most = 10;
    Table table{.caption = "The most frequent mistakes" + confusion_basis(view),
                .columns = {column(view, "model"), column(view, "true class"), column(view, "predicted"),
                            column(view, "times", Content::number), column(view, "of the class", Content::number)},
                .label_columns = 2};
    const auto& classes = view.result().data.classes;
    for (const ModelResult* model : models) {
        const auto& confusion = model->confusion;
        std::vector<std::pair<std::size_t, std::size_t>> cells;
        for (std::size_t truth = 0; truth < confusion.size(); ++truth) {
            for (std::size_t predicted = 0; predicted < confusion.size(); ++predicted) {
                if (truth != predicted && confusion[truth][predicted] > 0) {
                    cells.emplace_back(truth, predicted);
                }
            }
        }
        std::ranges::stable_sort(cells, std::greater{},
                                 [&](const auto& cell) { return confusion[cell.first][cell.second]; });
        cells.resize(std::min(most, cells.size()));
        for (const auto& [truth, predicted] : cells) {
            const auto& counts = confusion[truth];
            table.rows.push_back({text_cell(view.model(model->name)), text_cell(view.class_label(classes[truth])),
                                  text_cell(view.class_label(classes[predicted])),
                                  confusion_cell(view, counts[predicted]),
                                  text_cell(percent_of(counts[predicted], std::reduce(counts.begin(), counts.end())))});
        }
    }
    return about(view, models, std::move(table));
}

Table tuning_table(const View& view) {
    Table table{.caption = "What tuning chose, and in how many splits",
                .columns = {column(view, "model"), column(view, "parameter"), column(view, "value"),
                            column(view, "splits", Content::number)},
                .label_columns = 2};
    for (const ModelResult& model : view.result().models) {
        for (const TunedParameter& parameter : model.tuning) {
            for (const Tally& value : parameter.chosen) {
                table.rows.push_back({text_cell(view.model(model.name)), text_cell(parameter.name),
                                      text_cell(value.text), count_cell(value.splits)});
            }
        }
    }
    return table;
}

Table tuning_overview(const View& view) {
    constexpr std::size_t most = 3;
    Table table{.caption = "What tuning chose, by share of the splits",
                .columns = {column(view, "model"), column(view, "parameter"), column(view, "most often"),
                            column(view, "at grid's end", Content::number)},
                .label_columns = 2};
    for (const ModelResult& model : view.result().models) {
        for (const TunedParameter& parameter : model.tuning) {
            const std::size_t total = total_of(parameter.chosen);
            std::vector<std::string> values;
            for (std::size_t i = 0; i < std::min(most, parameter.chosen.size()); ++i) {
                values.push_back(fmt::format("{} ({})", view.label(parameter.chosen[i].text),
                                             percent_of(parameter.chosen[i].splits, total)));
            }
            table.rows.push_back({text_cell(view.model(model.name)), text_cell(view.label(parameter.name)),
                                  text_cell(joined(values, ", ")), text_cell(percent_of(parameter.on_edge, total))});
        }
    }
    return table;
}

Table permutations_table(const View& view) {
    Table table{.caption = fmt::format("Permutation test of {}", view.phrase(view.main_metric())),
                .columns = {column(view, "model"),
                            column(view, "observed", Content::number),
                            column(view, "permuted mean", Content::number),
                            column(view, "permutations", Content::number),
                            {"p", "p", Content::number}}};
    for (const ModelResult& model : view.result().models) {
        if (const auto& test = model.permutation) {
            const std::vector<double> scores = finite_sorted(test->scores);
            const double mean = std::accumulate(scores.begin(), scores.end(), 0.0) / static_cast<double>(scores.size());
            const Digits digits = view.digits(test->metric);
            table.rows.push_back({text_cell(view.model(model.name)), value_cell({test->observed}, digits),
                                  value_cell({mean}, digits), count_cell(test->scores.size()), p_cell(test->p)});
        }
    }
    return table;
}

Table failures_table(const View& view) {
    Table table{.caption = fmt::format("Failed fits, of {}", counted(view.result().plan.splits, "split")),
                .columns = {column(view, "model"), column(view, "splits", Content::number), column(view, "reason")}};
    for (const ModelResult& model : view.result().models) {
        for (const Tally& failure : model.failures) {
            table.rows.push_back(
                {text_cell(view.model(model.name)), count_cell(failure.splits), text_cell(failure.text)});
        }
        if (const std::size_t named = total_of(model.failures); named < model.failed_splits) {
            table.rows.push_back({text_cell(view.model(model.name)), count_cell(model.failed_splits - named),
                                  text_cell("other reasons")});
        }
    }
    return table;
}

}  // namespace foldspan::report
