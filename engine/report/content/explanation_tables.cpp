#include "report/content/tables.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace foldspan::report {
namespace {

/// Rounded by itself, since the numbers of one column may differ in their units.
Cell own_cell(const Value& value) {
    Digits digits;
    digits.include(value);
    return value_cell(value, digits);
}

double number_at(const std::vector<double>& values, std::size_t index) {
    return values.empty() ? undefined : values[index];
}

/// Takes out the columns that hold nothing, because no model has their measure.
Table without_empty_columns(Table table) {
    for (std::size_t index = table.columns.size(); index-- > table.label_columns;) {
        const auto is_empty = [&](const Row& row) {
            return table.columns[index].content == Content::text
                       ? row[index].text.empty()
                       : !row[index].is_count && std::isnan(row[index].value.estimate);
        };
        if (std::ranges::all_of(table.rows, is_empty)) {
            table.columns.erase(table.columns.begin() + static_cast<std::ptrdiff_t>(index));
            for (Row& row : table.rows) {
                row.erase(row.begin() + static_cast<std::ptrdiff_t>(index));
            }
        }
    }
    return table;
}

using Add = std::function<void(Row)>;

/// The rows that `fill` adds for each explained model, after a column that names it.
Table over_models(const View& view, std::string caption, std::vector<Column> columns,
                  const std::function<void(const Explanation&, const Add&)>& fill) {
    columns.insert(columns.begin(), column(view, "model"));
    Table table{.caption = std::move(caption), .columns = std::move(columns), .label_columns = 2};
    for (const Explained& explained : explained_models(view)) {
        fill(explained.explanation, [&](Row row) {
            row.insert(row.begin(), text_cell(view.model(explained.model.name)));
            table.rows.push_back(std::move(row));
        });
    }
    return table;
}

std::vector<Column> feature_columns(const View& view, const std::string& test) {
    return {column(view, "feature"),
            {"VIP", "vip", Content::interval},
            column(view, "selectivity ratio", Content::interval),
            column(view, "impurity gain", Content::interval),
            column(view, "kept", Content::number),
            {test, "statistic", Content::number},
            {"p (family-wise)", "p_adjusted", Content::number},
            {"q", "q", Content::number}};
}

Row feature_row(const View& view, const Explanation& explanation, std::size_t feature) {
    const Explanation::Association& association = explanation.association;
    return {text_cell(view.label(explanation.features[feature])),
            own_cell(value_at(explanation.vip, feature)),
            own_cell(value_at(explanation.selectivity_ratio, feature)),
            own_cell(value_at(explanation.impurity_gain, feature)),
            value_cell({number_at(explanation.kept, feature)}, Digits::for_shares()),
            own_cell({number_at(association.statistic, feature)}),
            p_cell(number_at(association.p_adjusted, feature)),
            p_cell(number_at(association.q, feature))};
}

void for_each_component(const Explanation& explanation,
                        const std::function<void(const Explanation::Component&)>& visit) {
    std::ranges::for_each(explanation.components, visit);
    std::ranges::for_each(explanation.rotated, visit);
}

std::vector<Column> sample_columns(const View& view, std::initializer_list<Column> more) {
    std::vector columns{column(view, "row", Content::number), column(view, "name"),
                        column(view, "target", view.result().data.classes.empty() ? Content::number : Content::text)};
    columns.insert(columns.end(), more);
    return columns;
}

Row sample_row(const View& view, const Explanation::Samples& samples, std::size_t sample,
               std::initializer_list<Cell> more) {
    const std::vector<std::string>& classes = view.result().data.classes;
    const double target = samples.targets[sample];
    Row row{count_cell(samples.rows[sample]), text_cell(samples.names.empty() ? "" : samples.names[sample]),
            classes.empty() ? own_cell({target}) : text_cell(classes[static_cast<std::size_t>(target)])};
    row.insert(row.end(), more);
    return row;
}

std::vector<Column> outlier_columns(const View& view) {
    return {column(view, "row"), column(view, "name"), column(view, "reason")};
}

Row outlier_row(const View& view, const Explanation::Outlier& outlier) {
    return {count_cell(outlier.row), text_cell(view.label(outlier.name)), text_cell(outlier.reason)};
}

}  // namespace

Table features_table(const View& view) {
    Table table = over_models(view, "Each feature's weight in the model, and its own test against the target",
                              feature_columns(view, "t or F"), [&](const Explanation& explanation, const Add& add) {
                                  for (std::size_t feature = 0; feature < explanation.features.size(); ++feature) {
                                      add(feature_row(view, explanation, feature));
                                  }
                              });
    // A program that reads the file finds the same columns for every model.
    return view.medium() == Medium::data ? table : without_empty_columns(std::move(table));
}

Table top_features_table(const View& view, const Explained& explained, std::size_t most) {
    const Explanation& explanation = explained.explanation;
    const Explanation::Coefficients* coefficients = main_coefficients(view, explanation);
    Table table{.caption = fmt::format("The leading features of {}, with {} intervals",
                                       view.model(explained.model.name), view.level()),
                .columns = feature_columns(view, explanation.association.test)};
    // The coefficient takes the place of the selectivity ratio, for which a line has no room.
    constexpr std::size_t place = 2;
    table.columns[place] = column(view, "coefficient", Content::interval);
    for (const std::size_t feature : top_features(view, explanation, most)) {
        table.rows.emplace_back(feature_row(view, explanation, feature))[place] =
            own_cell(coefficients != nullptr ? value_at(*coefficients, feature) : Value{});
    }
    if (!explanation.vip.estimate.empty()) {
        table.notes.emplace_back(
            "VIP is relative, and a third of pure noise features pass 1. Evidence comes from p and q.");
    }
    if (coefficients != nullptr && explanation.coefficients.size() > 1) {
        table.notes.push_back(
            fmt::format("The coefficients are those of the score for {}.", view.class_label(coefficients->name)));
    }
    if (coefficients != nullptr && !explanation.in_input_units) {
        table.notes.emplace_back(
            "The coefficients multiply the features as the last step that is not linear leaves them.");
    }
    return without_empty_columns(std::move(table));
}

Table coefficients_table(const View& view) {
    return over_models(
        view, "Coefficients. The row without a feature is the intercept",
        {column(view, "output"), column(view, "feature"), column(view, "coefficient", Content::interval)},
        [&](const Explanation& explanation, const Add& add) {
            for (const Explanation::Coefficients& output : explanation.coefficients) {
                add({text_cell(output.name), {}, own_cell({output.intercept})});
                for (std::size_t feature = 0; feature < explanation.features.size(); ++feature) {
                    add({text_cell(output.name), text_cell(explanation.features[feature]),
                         own_cell(value_at(output, feature))});
                }
            }
        });
}

Table reliance_table(const View& view) {
    return over_models(
        view, "The rise in the held-out loss when features are shuffled between samples",
        {column(view, "from"), column(view, "to"), column(view, "loss"), column(view, "rise", Content::interval)},
        [&](const Explanation& explanation, const Add& add) {
            for (const Explanation::Band& band : explanation.reliance) {
                add({text_cell(band.from), text_cell(band.to), text_cell(explanation.reliance_loss),
                     own_cell({band.estimate, band.low, band.high})});
            }
        });
}

Table components_table(const View& view) {
    return over_models(view, "Each component's share of the features' variance",
                       {column(view, "component"), {"R2X", "r2x", Content::number}},
                       [&](const Explanation& explanation, const Add& add) {
                           for_each_component(explanation, [&](const Explanation::Component& component) {
                               add({text_cell(component.name), value_cell({component.r2x}, Digits::for_shares())});
                           });
                       });
}

Table component_scores_table(const View& view) {
    return over_models(view, "The rows' scores on the components",
                       sample_columns(view, {column(view, "component"), column(view, "score", Content::number)}),
                       [&](const Explanation& explanation, const Add& add) {
                           for_each_component(explanation, [&](const Explanation::Component& component) {
                               for (std::size_t sample = 0; sample < component.scores.size(); ++sample) {
                                   add(sample_row(view, explanation.samples, sample,
                                                  {text_cell(component.name), own_cell({component.scores[sample]})}));
                               }
                           });
                       });
}

Table loadings_table(const View& view) {
    return over_models(view, "The features' loadings on the components",
                       {column(view, "component"), column(view, "feature"), column(view, "loading", Content::number)},
                       [&](const Explanation& explanation, const Add& add) {
                           for_each_component(explanation, [&](const Explanation::Component& component) {
                               for (std::size_t feature = 0; feature < component.loadings.size(); ++feature) {
                                   add({text_cell(component.name), text_cell(explanation.features[feature]),
                                        own_cell({component.loadings[feature]})});
                               }
                           });
                       });
}

Table distances_table(const View& view) {
    return over_models(view, "Held-out distances to the plane of the components (Q) and within it (T2)",
                       sample_columns(view, {{"Q", "q", Content::number},
                                             {"Q limit", "q_limit", Content::number},
                                             {"T2", "t2", Content::number},
                                             {"T2 limit", "t2_limit", Content::number}}),
                       [&](const Explanation& explanation, const Add& add) {
                           const Explanation::Samples& samples = explanation.samples;
                           for (std::size_t sample = 0; sample < samples.q.size(); ++sample) {
                               add(sample_row(view, samples, sample,
                                              {own_cell({samples.q[sample]}), own_cell({samples.q_limit}),
                                               own_cell({samples.t2[sample]}), own_cell({samples.t2_limit})}));
                           }
                       });
}

Table outliers_table(const View& view) {
    return over_models(view, "Rows that are unusual or hard to predict", outlier_columns(view),
                       [&](const Explanation& explanation, const Add& add) {
                           for (const Explanation::Outlier& outlier : explanation.outliers) {
                               add(outlier_row(view, outlier));
                           }
                       });
}

Table top_outliers_table(const View& view, const Explained& explained, std::size_t most) {
    const std::span all = explained.explanation.outliers;
    Table table{
        .caption = fmt::format("Rows that are unusual, or hard for {} to predict{}", view.model(explained.model.name),
                               all.size() > most ? fmt::format(" ({} of {})", most, all.size()) : ""),
        .columns = outlier_columns(view),
        .notes = {"Rows count from 0. Check such rows, but do not drop them just to raise a score."}};
    for (const Explanation::Outlier& outlier : all.first(std::min(most, all.size()))) {
        table.rows.push_back(outlier_row(view, outlier));
    }
    return without_empty_columns(std::move(table));
}

Table spectra_table(const View& view) {
    return over_models(view, "Mean spectra",
                       {column(view, "rows"),
                        column(view, "feature"),
                        column(view, "mean", Content::number),
                        {"SD", "sd", Content::number}},
                       [&](const Explanation& explanation, const Add& add) {
                           for (const Explanation::Spectrum& spectrum : explanation.spectra) {
                               for (std::size_t feature = 0; feature < spectrum.mean.size(); ++feature) {
                                   add({text_cell(spectrum.name), text_cell(explanation.features[feature]),
                                        own_cell({spectrum.mean[feature]}), own_cell({spectrum.sd[feature]})});
                               }
                           }
                       });
}

}  // namespace foldspan::report
