#include "metrics/catalogue.hpp"
#include "report/content/tables.hpp"
#include "report/render/document.hpp"
#include "report/render/style.hpp"

namespace foldspan::report {
namespace {

/// Longer lists of warnings or names would push the results off the first page.
constexpr std::size_t most_in_opening = 8;

std::string title_of(const Result& result) {
    constexpr std::size_t longest = 60;
    if (result.across) {
        return "Models compared across data sets";
    }
    const std::string name = shortened(result.data.name, longest);
    if (result.data.target.empty()) {
        return name.empty() ? "Validation of predictive models" : name;
    }
    return (name.empty() ? "Predicting " : name + ": predicting ") + shortened(result.data.target, longest);
}

std::string list_markup(const std::vector<std::string>& items, std::string_view style = {}) {
    std::string markup = "<ul" + class_attribute(style) + ">";
    for (const std::string& item : items) {
        markup += element("li", item) + "\n";
    }
    return markup + "</ul>\n";
}

std::string facts_markup(const std::vector<Fact>& facts) {
    std::string markup = "<dl>";
    for (const auto& [heading, text] : facts) {
        markup += element("dt", heading) + element("dd", text) + "\n";
    }
    return markup + "</dl>\n";
}

std::vector<std::string> warnings_of(const Result& result) {
    std::vector<std::string> warnings = result.warnings;
    append(warnings, result.run.warnings);
    return warnings;
}

void add_opening(Document& page, const View& view) {
    const Result& result = view.result();
    page.add_markup(element("p", "Validation report", "kicker") + element("h1", title_of(result)) + "\n");

    const Verdict verdict = verdict_of(view);
    page.add_markup(fmt::format("<section class=\"verdict\">{}{}</section>\n",
                                element("p", verdict.headline, "headline"),
                                verdict.sentences.empty() ? "" : element("p", joined(verdict.sentences, " "))));

    std::vector<std::string> warnings = warnings_of(result);
    if (const std::size_t all = warnings.size(); all > most_in_opening) {
        warnings.resize(most_in_opening);
        warnings.back() =
            fmt::format("{} more are listed under \"All warnings\", after the methods.", all - most_in_opening + 1);
    }
    if (!warnings.empty()) {
        page.add_markup(
            fmt::format("<section class=\"warnings\"><h2>Warnings</h2>{}</section>\n", list_markup(warnings)));
    }

    std::vector<Fact> facts = facts_of(view);
    if (view.aliases().size() > most_in_opening) {
        facts.push_back({"Names", "Those that begin with a tag, such as " + view.aliases().front().heading +
                                      ", are given in full under \"Names\", after the methods."});
    } else {
        append(facts, view.aliases());
    }
    page.add_markup(facts_markup(facts));
}

void add_scores(Document& page, const View& view) {
    page.section("Scores", forest_figure(view, view.main_metric()), summary_table(view, view.shown()),
                 problems_figure(view), problems_table(view, 200));
    for (const std::string& metric : view.shown()) {
        if (view.is_chosen() && !view.shows_all() && metric != view.main_metric()) {
            page.add(forest_figure(view, metric));
        }
    }
    page.add(bootstrap_table(view));
    page.add(training_table(view));
    page.add(failures_table(view));
}

void add_predictions(Document& page, const View& view) {
    constexpr std::size_t most_without_mistakes = 12;
    const Models models = plotted_models(view);
    const bool lists_mistakes = view.result().data.classes.size() > most_without_mistakes;
    page.section("Sites and subgroups", subgroups_figure(view), subgroups_table(view, models));
    page.section("Classes", confusion_figure(view), lists_mistakes ? mistakes_table(view, models) : Table{});
    page.folded("Each class, and curves of the scores", classes_table(view, models), roc_figures(view));
    // Where the calibration slope is shown, the study is one of risks.
    page.begin("Probabilities", !contains(view.shown(), "calibration_slope"), reliability_figure(view),
               decision_figure(view), stability_figure(view));
    page.section("Predictions", fit_figures(view));
    page.section("Prediction intervals (PI)", prediction_interval_figure(view));
    page.folded("Coverage and size of the intervals or sets", forest_figure(view, "pi_coverage"),
                forest_figure(view, "pi_width"), forest_figure(view, "set_coverage"), forest_figure(view, "set_size"));
}

void add_explanations(Document& page, const View& view) {
    constexpr std::size_t most_models = 4;
    constexpr std::size_t most_rows = 15;
    const std::vector<Explanation::Spectrum>* drawn = nullptr;
    for (const Explained& explained : explained_models(view, most_models)) {
        const Explanation& explanation = explained.explanation;
        const std::string name = view.model(explained.model.name);
        const bool is_leader = drawn == nullptr;
        page.begin("Inside " + name, !is_leader);
        page.add_markup(element("p", joined(findings_of(view, explained), " ")) + "\n");
        page.add(importance_figure(view, explanation));
        page.add(top_features_table(view, explained, most_rows));
        page.add(reliance_figure(view, explanation));
        if (is_leader) {
            page.folded("More on " + name + ": features and samples");
        }
        if (is_leader || !std::ranges::equal(*drawn, explanation.spectra, {}, &Explanation::Spectrum::mean,
                                             &Explanation::Spectrum::mean)) {
            page.add(spectra_figure(view, explanation));
            drawn = &explanation.spectra;
        }
        page.add(std::vector{top_features_figure(view, explanation), samples_figure(view, explanation)});
        page.add(top_outliers_table(view, explained, most_rows));
        for (const std::string& note : explanation.notes) {
            page.add_markup(element("p", note, "notes"));
        }
    }
    if (const std::size_t all = explained_models(view).size(); all > most_models) {
        const std::string shown =
            fmt::format("Only the best {} of the {} explained models are shown.", most_models, all);
        page.section({});
        page.add_markup(element("p", shown + " The result's tables hold them all.", "notes"));
    }
}

void add_learning_curves(Document& page, const View& view) {
    page.section("Would more samples help?");
    for (const ModelResult* model : view.ranking()) {
        if (const auto& curve = model->learning_curve) {
            page.add_markup(element("p", view.model(model->name) + ": " + learning_finding(view, *curve)) + "\n");
        }
    }
    page.add(learning_curve_figure(view));
}

void add_methods(Document& page, const Result& result) {
    const View view(result, {}, Medium::paper);
    const std::string paragraph = methods_paragraph(view);
    page.section("Methods");
    page.add_markup(element("p", paragraph) + "\n" + element("p", results_paragraph(view)) + "\n" +
                    list_markup(references_in(paragraph), "references"));
}

/// Long tables that few will read go last.
void add_appendix(Document& page, const View& view, bool with_all_pairs) {
    if (const std::vector<std::string> warnings = warnings_of(view.result()); warnings.size() > most_in_opening) {
        page.folded("All warnings");
        page.add_markup(list_markup(warnings));
    }
    if (view.aliases().size() > most_in_opening) {
        page.folded("Names");
        page.add_markup(facts_markup(view.aliases()));
    }
    const std::vector<std::string> metrics = metrics_present(view.result());
    page.folded("Every metric");
    if (view.result().models.size() == 1) {
        page.add(metrics_table(view, metrics));
    } else if (!view.result().models.empty() && !metrics.empty()) {
        Table table = transposed(summary_table(view, metrics));
        table.columns.front().title = "Metric";
        page.add(table);
    }
    if (with_all_pairs) {
        page.folded("Every pair", comparisons_table(view));
    }
}

void add_report(Document& page, const View& view) {
    constexpr std::size_t most_pairs = 21;
    const Result& result = view.result();
    add_opening(page, view);
    add_scores(page, view);
    page.section("Ranks", critical_difference_figure(view), ranks_table(view), scores_table(view), study_table(view));
    page.section("Differences between models", differences_figure(view, most_pairs),
                 comparisons_table(view, most_pairs));
    add_predictions(page, view);

    page.section("Better than chance?", permutation_figure(view), permutations_table(view));
    add_explanations(page, view);
    add_learning_curves(page, view);
    page.folded("Tuning", tuning_curve_figure(view), tuning_figure(view), tuning_overview(view));
    page.folded("Spread over the splits", spread_figure(view));
    add_methods(page, result);
    add_appendix(page, view, result.comparisons.size() > most_pairs);
    page.section({});
    page.add_markup(element(
        "footer",
        fmt::format("Made by foldspan{}.{}", result.run.version.empty() ? "" : " " + result.run.version,
                    result.data.checksum.empty() ? "" : " Checksum of the data: " + result.data.checksum + ".")));
}

/// Without the metrics that belong to other data sets' tasks.
ReportOptions options_within(const Result& result, ReportOptions options) {
    const std::vector<std::string> present = metrics_present(result);
    std::erase_if(options.show, [&](const std::string& name) {
        return name != "all" && !contains(present, metrics::usual_name(name));
    });
    return options;
}

}  // namespace

Document page_of(const Result& result, const ReportOptions& options) {
    Document page;
    add_report(page, View(result, result.across && !result.results.empty() ? ReportOptions() : options, Medium::page));
    for (std::size_t i = 0; i < result.results.size(); ++i) {
        // Of a scan, only the best window is worth a report.
        if (const auto& scan = result.problems; scan && scan->kind != "targets" && scan->names[i] != scan->best.name) {
            continue;
        }
        const Result& own = result.results[i];
        add_report(page, View(own, options_within(own, options), Medium::page));
    }
    return page;
}

}  // namespace foldspan::report

namespace foldspan {

std::string html_report(const Result& result, const ReportOptions& options) {
    using namespace report;
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
{}
<style>{}{}</style>
</head>
<body>
{}
</body>
</html>
)",
                       element("title", title_of(result)), page_styles, drawing_styles,
                       page_of(result, options).markup());
}

}  // namespace foldspan
