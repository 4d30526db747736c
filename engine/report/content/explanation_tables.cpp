#include "report/content/tables.hpp"

namespace foldspan::report {
namespace {

/// Rounded by itself, since the numbers of one column may differ in their units.
TableCell own_cell(const Value& value) { return value_cell(value, Digits(value)); }

/// Takes out the columns that hold nothing, because no model has their measure.
Table without_empty_columns(Table table) {
    for (std::size_t index = table.columns.size(); index-- > table.label_columns;) {
        const auto is_empty = [&](const Row& row) {
            return table.columns[index].content == Content::text
                       ? row[index].text.empty()
                       : !row[index].is_count && std::isnan(row[index].value.estimate);
        };
        if (std::ranges::all_of(table.rows, is_empty)) {
            table.erase_column(static_cast<std::ptrdiff_t>(index));
        }
    }
    return table;
}

/// A `coefficient` takes the place of the selectivity ratio, for which a line then has no room.
void add_feature(TableBuilder& row, const View& view, const Explanation& explanation, std::size_t feature,
                 std::string_view test, const std::optional<Value>& coefficient = {}) {
    const Explanation::Association& association = explanation.association;
    row.text("feature", view.label(explanation.features[feature]))
        .interval("VIP", own_cell(value_at(explanation.vip, feature)))
        .interval(coefficient ? "coefficient" : "selectivity ratio",
                  own_cell(coefficient ? *coefficient : value_at(explanation.selectivity_ratio, feature)))
        .interval("impurity gain", own_cell(value_at(explanation.impurity_gain, feature)))
        .number("kept", number_at(explanation.kept, feature), Digits::for_shares())
        .number({test, "statistic"}, own_cell({number_at(association.statistic, feature)}))
        .number({"p (family-wise)", "p_adjusted"}, p_cell(number_at(association.p_adjusted, feature)))
        .number({"q", "q"}, p_cell(number_at(association.q, feature)));
}

std::vector<Explanation::Component> components_of(const Explanation& explanation) {
    std::vector<Explanation::Component> all = explanation.components;
    append(all, explanation.rotated);
    return all;
}

TableBuilder& add_sample(TableBuilder& row, const View& view, const Explanation::Samples& samples, std::size_t sample) {
    const std::vector<std::string>& classes = view.result().data.classes;
    const double target = samples.targets[sample];
    row.count("row", samples.rows[sample]).text("name", samples.names.empty() ? "" : samples.names[sample]);
    return classes.empty() ? row.number("target", own_cell({target}))
                           : row.text("target", classes[static_cast<std::size_t>(target)]);
}

void add_outlier(TableBuilder& row, const View& view, const Explanation::Outlier& outlier) {
    row.cell("row", Content::text, count_cell(outlier.row))
        .text("name", view.label(outlier.name))
        .text("reason", outlier.reason);
}

}  // namespace

Table features_table(const View& view) {
    TableBuilder table(view, "Each feature's weight in the model, and its own test against the target", 2);
    for (const auto& [model, explanation] : explained_models(view)) {
        for (std::size_t feature = 0; feature < explanation.features.size(); ++feature) {
            add_feature(table.row(model), view, explanation, feature, "t or F");
        }
    }
    // A program that reads the file finds the same columns for every model.
    return view.medium() == Medium::data ? table.take() : without_empty_columns(table.take());
}

Table top_features_table(const View& view, const Explained& explained, std::size_t most) {
    const Explanation& explanation = explained.explanation;
    const Explanation::Coefficients* coefficients = main_coefficients(view, explanation);
    TableBuilder table(view,
                       fmt::format("The leading features of {}{}, with {} intervals", view.model(explained.model.name),
                                   explanation.spectra.empty() ? "" : ", one for each peak", view.level()));
    for (const std::size_t feature : top_features(view, explanation, most)) {
        add_feature(table.row(), view, explanation, feature, explanation.association.test,
                    coefficients != nullptr ? value_at(*coefficients, feature) : Value{});
    }
    if (!explanation.vip.estimate.empty()) {
        table.notes.emplace_back(
            "VIP is relative, and many features of pure noise pass 1. Evidence comes from p and q.");
    }
    if (coefficients != nullptr && explanation.coefficients.size() > 1) {
        table.notes.push_back(
            fmt::format("The coefficients are those of the score for {}.", view.class_label(coefficients->name)));
    }
    if (coefficients != nullptr && !explanation.in_input_units) {
        table.notes.emplace_back(
            "The coefficients multiply the features as the last step that is not linear leaves them.");
    }
    return without_empty_columns(table.take());
}

Table coefficients_table(const View& view) {
    TableBuilder table(view, "Coefficients. The row without a feature is the intercept", 2);
    for (const auto& [model, explanation] : explained_models(view)) {
        for (const Explanation::Coefficients& output : explanation.coefficients) {
            for (std::size_t line = 0; line <= explanation.features.size(); ++line) {
                table.row(model)
                    .text("output", output.name)
                    .text("feature", line > 0 ? explanation.features[line - 1] : "");
                table.interval("coefficient",
                               own_cell(line > 0 ? value_at(output, line - 1) : Value{output.intercept}));
            }
        }
    }
    return table.take();
}

Table reliance_table(const View& view) {
    TableBuilder table(view, "The rise in the held-out loss when features are shuffled between samples", 2);
    for (const auto& [model, explanation] : explained_models(view)) {
        for (const Explanation::Band& band : explanation.reliance) {
            table.row(model).text("from", band.from).text("to", band.to).text("loss", explanation.reliance_loss);
            table.interval("rise", own_cell(value_of(band)));
        }
    }
    return table.take();
}

Table components_table(const View& view) {
    TableBuilder table(view, "Each component's share of the features' variance", 2);
    for (const auto& [model, explanation] : explained_models(view)) {
        for (const Explanation::Component& component : components_of(explanation)) {
            table.row(model).text("component", component.name).number("R2X", component.r2x, Digits::for_shares());
        }
    }
    return table.take();
}

Table component_scores_table(const View& view) {
    TableBuilder table(view, "The rows' scores on the components", 2);
    for (const auto& [model, explanation] : explained_models(view)) {
        for (const Explanation::Component& component : components_of(explanation)) {
            for (std::size_t sample = 0; sample < component.scores.size(); ++sample) {
                add_sample(table.row(model), view, explanation.samples, sample);
                table.text("component", component.name).number("score", own_cell({component.scores[sample]}));
            }
        }
    }
    return table.take();
}

Table loadings_table(const View& view) {
    TableBuilder table(view, "The features' loadings on the components", 2);
    for (const auto& [model, explanation] : explained_models(view)) {
        for (const Explanation::Component& component : components_of(explanation)) {
            for (std::size_t feature = 0; feature < component.loadings.size(); ++feature) {
                table.row(model).text("component", component.name).text("feature", explanation.features[feature]);
                table.number("loading", own_cell({component.loadings[feature]}));
            }
        }
    }
    return table.take();
}

Table distances_table(const View& view) {
    TableBuilder table(view, "Held-out distances to the plane of the components (Q) and within it (T2)", 2);
    for (const auto& [model, explanation] : explained_models(view)) {
        const Explanation::Samples& samples = explanation.samples;
        for (std::size_t sample = 0; sample < samples.q.size(); ++sample) {
            add_sample(table.row(model), view, samples, sample);
            table.number("Q", own_cell({samples.q[sample]})).number("Q limit", own_cell({samples.q_limit}));
            table.number("T2", own_cell({samples.t2[sample]})).number("T2 limit", own_cell({samples.t2_limit}));
        }
    }
    return table.take();
}

Table outliers_table(const View& view) {
    TableBuilder table(view, "Rows that are unusual or hard to predict", 2);
    for (const auto& [model, explanation] : explained_models(view)) {
        for (const Explanation::Outlier& outlier : explanation.outliers) {
            add_outlier(table.row(model), view, outlier);
        }
    }
    return table.take();
}

Table top_outliers_table(const View& view, const Explained& explained, std::size_t most) {
    const std::span all = explained.explanation.outliers;
    TableBuilder table(
        view, fmt::format("Rows that are unusual, or hard for {} to predict{}", view.model(explained.model.name),
                          all.size() > most ? fmt::format(" ({} of {})", most, all.size()) : ""));
    table.notes = {"Rows count from 0. Check such rows, but do not drop them just to raise a score."};
    for (const Explanation::Outlier& outlier : all.first(std::min(most, all.size()))) {
        add_outlier(table.row(), view, outlier);
    }
    return without_empty_columns(table.take());
}

Table spectra_table(const View& view) {
    TableBuilder table(view, "Mean spectra", 2);
    for (const auto& [model, explanation] : explained_models(view)) {
        for (const Explanation::Spectrum& spectrum : explanation.spectra) {
            for (std::size_t feature = 0; feature < spectrum.mean.size(); ++feature) {
                table.row(model).text("rows", spectrum.name).text("feature", explanation.features[feature]);
                table.number("mean", own_cell({spectrum.mean[feature]})).number("SD", own_cell({spectrum.sd[feature]}));
            }
        }
    }
    return table.take();
}

}  // namespace foldspan::report
