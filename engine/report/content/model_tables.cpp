#include "metrics/score_cube.hpp"
#include "report/content/tables.hpp"
#include "report/figures/chart.hpp"

namespace foldspan::report {
namespace {

/// Where a table is about one model of a page or a screen, its name moves from a column into the caption.
Table about(const View& view, const Models& models, Table table) {
    const bool is_export = view.medium() == Medium::document || view.medium() == Medium::data;
    const std::size_t all = view.result().models.size();
    if (is_export || models.size() != 1 || table.rows.empty()) {
        table.caption += models.size() < all ? fmt::format(" (the best {} of {} models)", models.size(), all) : "";
        return table;
    }
    table.caption += fmt::format(": {}{}", view.model(models.front()->name), all > 1 ? ", the leading model" : "");
    table.erase_column(0);
    --table.label_columns;
    return table;
}

/// A class's notes, each with the scores that it is about unless it is about all.
std::string notes_of(const ClassResult& one) {
    std::map<std::string, std::vector<std::string>> scores_by_note;
    scores_by_note[one.precision.note].emplace_back("precision");
    scores_by_note[one.recall.note].emplace_back("recall");
    scores_by_note[one.f1.note].emplace_back("F1");
    if (std::isfinite(one.specificity.estimate) || !one.specificity.note.empty()) {
        scores_by_note[one.specificity.note].emplace_back("specificity");
    }
    if (scores_by_note.size() == 1) {
        return one.f1.note;
    }
    scores_by_note.erase("");
    return joined(mapped(scores_by_note, [](const auto& own) { return own.first + " (" + listed(own.second) + ")"; }),
                  "; ");
}

std::vector<std::string> class_notes(const View& view, const Models& models) {
    std::vector<std::string> notes;
    for (const ModelResult* model : models) {
        std::map<std::string, std::vector<std::string>> classes_by_note;
        for (const ClassResult& one : model->per_class) {
            classes_by_note[notes_of(one)].push_back(view.class_label(one.name));
        }
        classes_by_note.erase("");
        for (const auto& [note, classes] : classes_by_note) {
            notes.push_back(fmt::format("{} {}{}: {}.", classes.size() == 1 ? "Class" : "Classes", listed(classes, 6),
                                        models.size() == 1 ? "" : " in " + view.model(model->name), note));
        }
    }
    return notes;
}

bool averages_counts(const View& view) { return view.medium() != Medium::data && view.result().plan.repeats > 1; }

}  // namespace

TableCell confusion_cell(const View& view, std::uint64_t count) {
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
    TableBuilder table(view, fmt::format("Each class, with {} intervals", view.level()), 2);
    table.notes = class_notes(view, models);
    // Of two classes, it is the other one's recall.
    const bool has_specificity = std::ranges::any_of(models, [](const ModelResult* model) {
        return model->per_class.size() > 2 && std::isfinite(model->per_class.front().specificity.estimate);
    });
    const auto share = [](const auto& score) { return value_cell(value_of(score), Digits::for_shares()); };
    for (const ModelResult* model : models) {
        for (const ClassResult& one : model->per_class) {
            table.row(*model).text("class", view.class_label(one.name)).count("support", one.support);
            table.interval("precision", share(one.precision))
                .interval("recall", share(one.recall))
                .interval("F1", share(one.f1));
            if (has_specificity) {
                table.interval("specificity", share(one.specificity));
            }
        }
    }
    return about(view, models, table.take());
}

Table subgroups_table(const View& view, const Models& models) {
    const std::vector<std::string> metrics =
        view.medium() == Medium::data && !view.is_chosen() ? metrics_present(view.result()) : view.shown();
    TableBuilder table(view, fmt::format("Scores within each site or subgroup, with {} intervals", view.level()), 2);
    for (const ModelResult* model : models) {
        for (const SubgroupResult& subgroup : model->by) {
            table.row(*model)
                .text("subgroup", view.label(subgroup.column + " = " + subgroup.name))
                .count("rows", subgroup.rows);
            for (const std::string& metric : metrics) {
                table.interval({view.heading(metric), metric},
                               value_cell(score_of(subgroup, metric), view.digits(metric)));
            }
        }
    }
    return about(view, models, table.take());
}

Table confusion_table(const View& view, const Models& models) {
    TableBuilder table(view, "Confusion of true classes (rows) and predicted ones" + confusion_basis(view), 2);
    const std::vector<std::string> labels =
        mapped(view.result().data.classes, [&](const std::string& name) { return view.class_label(name); });
    const bool is_numbered = view.medium() == Medium::terminal && columns_of(joined(labels, "  ")) > 56;
    const auto title = [&](std::size_t i) { return is_numbered ? fmt::format("({})", i + 1) : labels[i]; };
    for (const ModelResult* model : models) {
        for (std::size_t i = 0; i < model->confusion.size(); ++i) {
            table.row(*model).text("true class", is_numbered ? title(i) + " " + labels[i] : labels[i]);
            for (std::size_t j = 0; j < labels.size(); ++j) {
                table.number({title(j), "predicted_" + title(j)}, confusion_cell(view, model->confusion[i][j]));
            }
        }
    }
    return about(view, models, table.take());
}

Table mistakes_table(const View& view, const Models& models) {
    constexpr std::size_t most = 10;
    TableBuilder table(view, "The most frequent mistakes" + confusion_basis(view), 2);
    const auto& classes = view.result().data.classes;
    for (const ModelResult* model : models) {
        const auto& confusion = model->confusion;
        const std::size_t size = confusion.size();
        const auto mistakes_in = [&](std::size_t cell) {
            const std::uint64_t times = confusion[cell / size][cell % size];
            return cell / size != cell % size && times > 0 ? static_cast<double>(times) : undefined;
        };
        for (const std::size_t cell : top_indices(size * size, most, mistakes_in)) {
            const std::size_t truth = cell / size;
            const std::size_t predicted = cell % size;
            const auto& counts = confusion[truth];
            table.row(*model)
                .text("true class", view.class_label(classes[truth]))
                .text("predicted", view.class_label(classes[predicted]));
            table.number("times", confusion_cell(view, counts[predicted]));
            table.number("of the class",
                         text_cell(percent_of(counts[predicted], std::reduce(counts.begin(), counts.end()))));
        }
    }
    return about(view, models, table.take());
}

Table tuning_table(const View& view) {
    TableBuilder table(view, "What tuning chose, and in how many splits", 2);
    for (const ModelResult& model : view.result().models) {
        for (const TunedParameter& parameter : model.tuning) {
            for (const Tally& value : parameter.chosen) {
                table.row(model)
                    .text("parameter", parameter.name)
                    .text("value", value.text)
                    .count("splits", value.splits);
            }
        }
    }
    return table.take();
}

Table tuning_overview(const View& view) {
    constexpr std::size_t most = 3;
    TableBuilder table(view, "What tuning chose, by share of the splits", 2);
    for (const ModelResult& model : view.result().models) {
        for (const TunedParameter& parameter : parameters_of(model)) {
            const std::size_t total = sum_over(parameter.chosen, &Tally::splits);
            const std::vector<std::string> values = mapped(
                std::span(parameter.chosen).first(std::min(most, parameter.chosen.size())), [&](const Tally& value) {
                    return fmt::format("{} ({})", view.label(value.text), percent_of(value.splits, total));
                });
            table.row(model).text("parameter", view.label(parameter.name)).text("most often", joined(values, ", "));
            table.number("at grid's end", text_cell(percent_of(parameter.on_edge, total)));
        }
    }
    return table.take();
}

Table tuning_curve_table(const View& view) {
    TableBuilder table(view, fmt::format("The {} on the inner folds, at each value that tuning tried", view.aims()), 2);
    for (const ModelResult& model : view.result().models) {
        const Digits digits = view.digits(view.aim_of(model));
        for (const TunedParameter& parameter : model.tuning) {
            const TuningCurve& curve = parameter.curve;
            const auto was_tried = [&](Index i) { return curve.folds.empty() || curve.folds[i] > 0; };
            for (const Index i : indices_where(curve.values.size(), was_tried)) {
                table.row(model).text("parameter", parameter.name);
                curve.labels.empty()
                    ? table.number("value", {.text = fmt::format("{}", curve.values[i]), .is_count = true})
                    : table.text("value", curve.labels[i]);
                table.number("mean", curve.mean[i], digits).number("SE", curve.se[i], digits);
                if (!curve.folds.empty()) {
                    table.number("folds raced", decimal_cell(curve.folds[i], 1));
                }
            }
        }
    }
    return table.take();
}

Table learning_curve_table(const View& view) {
    const std::string& metric = view.main_metric();
    TableBuilder table(
        view, fmt::format("The {} with fewer training rows, with {} intervals", view.phrase(metric), view.level()), 2);
    const Digits digits = view.digits(metric);
    for (const ModelResult& model : view.result().models) {
        const auto& curve = model.learning_curve;
        for (std::size_t i = 0; curve && i < curve->rows.size(); ++i) {
            table.row(model).number("training rows", decimal_cell(curve->rows[i], 0));
            table.interval({view.heading(metric), "estimate"},
                           value_cell({curve->estimate[i], curve->low[i], curve->high[i]}, digits));
        }
    }
    return table.take();
}

Table permutations_table(const View& view) {
    TableBuilder table(view, fmt::format("Permutation test of {}", view.phrase(view.main_metric())));
    for (const ModelResult& model : view.result().models) {
        if (const auto& test = model.permutation) {
            const double mean = metrics::mean_of(finite_sorted(test->scores));
            const Digits digits = view.digits(test->metric);
            table.row(model).number("observed", test->observed, digits).number("permuted mean", mean, digits);
            table.count("permutations", test->scores.size()).number({"p", "p"}, p_cell(test->p));
        }
    }
    return table.take();
}

Table failures_table(const View& view) {
    TableBuilder table(view, fmt::format("Failed fits, of {}", counted(view.result().plan.splits, "split")));
    for (const ModelResult& model : view.result().models) {
        for (const Tally& failure : model.failures) {
            table.row(model).count("splits", failure.splits).text("reason", failure.text);
        }
        if (const std::size_t named = sum_over(model.failures, &Tally::splits); named < model.failed_splits) {
            table.row(model).count("splits", model.failed_splits - named).text("reason", "other reasons");
        }
    }
    return table.take();
}

}  // namespace foldspan::report
