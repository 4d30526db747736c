#include "inference/methods.hpp"
#include "inference/summary/problems.hpp"
#include "report/content/texts.hpp"
#include "spec/identity.hpp"

#include <set>

namespace foldspan::report {
namespace {

using inference::Method;
using Sentences = std::vector<std::string>;

std::string meaning_of(const Result& result, std::string_view inference::MethodInfo::* role, const std::string& name) {
    const std::string_view meaning = inference::method_info(name, result.methods_revision).*role;
    return meaning.empty() ? "the " + name + " method" : std::string(meaning);
}

bool any_model(const Result& result, const auto& holds) { return std::ranges::any_of(result.models, holds); }

std::string data_sentence(const DataSummary& data) {
    std::string text = fmt::format("The data{} comprised {}", data.name.empty() ? "" : " (" + data.name + ")",
                                   counted(data.rows, "row"));
    const std::vector<std::string>& names = data.columns.names;
    text += data.selection.empty() ? "" : " (those " + data.selection + ")";
    text += data.features == 0 ? "" : " of " + counted(data.features, "feature");
    if (!names.empty()) {
        constexpr std::size_t most_listed = 6;
        text += " (" + (names.size() > most_listed ? names.front() + " to " + names.back() : series(names)) + ")";
    }
    text += data.groups == 0
                ? ""
                : " in " + counted(data.groups, "group") + (data.group.empty() ? "" : " (" + data.group + ")");
    const std::string target = data.target.empty() ? "the target" : "the target, " + data.target + ",";
    if (data.task == Task::regression) {
        return fmt::format("{}; {} was continuous{}.", text, target, data.unit.empty() ? "" : " (" + data.unit + ")");
    }
    const auto classes = mapped(data.class_rows.size() <= 10 ? data.class_rows.size() : 0, [&](std::size_t i) {
        return fmt::format("{}: {}", data.classes[i], data.class_rows[i]);
    });
    if (data.classes.empty()) {
        return fmt::format("{}; {} held classes.", text, target);
    }
    return fmt::format("{}; {} had {}{}{}.", text, target, counted(data.classes.size(), "class", "classes"),
                       classes.empty() ? "" : " (" + joined(classes, ", ") + ")",
                       data.positive.empty() ? "" : ", with " + data.positive + " as the positive one");
}

void add_handling(const Result& result, Sentences& out) {
    const DataSummary& data = result.data;
    if (!data.weights.empty()) {
        out.push_back(fmt::format("Rows had sampling weights ({}) in fits, scores and intervals.", data.weights));
    }
    if (data.columns.covariates > 0) {
        out.push_back(
            fmt::format("The covariates {} passed by all preprocessing but imputation and scaling, and linear models "
                        "did not penalise them.",
                        describe_covariates(data)));
    }
    if (data.missing_values > 0) {
        const std::size_t values =
            (data.rows + (result.plan.kind == PlanKind::test ? result.plan.test_rows : 0)) * data.features;
        out.push_back(fmt::format("Of the features' values, {} ({}) {} missing.", data.missing_values,
                                  percent_of(data.missing_values, values), data.missing_values == 1 ? "was" : "were"));
    }
}

void add_models(const View& view, Sentences& out) {
    const Result& result = view.result();
    std::set<std::string> cited;
    for (const ModelResult& model : result.models) {
        const std::string label = view.model(model.name);
        const std::string subject = label == model.name ? "The model " + label : capitalised(label);
        const std::string words =
            model.identity.empty() ? "supplied by the user" : spec::in_words(view.facts(model), cited);
        out.push_back(fmt::format("{} was {}.", subject,
                                  model.identity.empty() && result.data.features == 0 ? "fitted elsewhere" : words));
    }
    const auto has_level = [](const ModelResult& model) { return std::isfinite(model.prediction_level); };
    if (result.data.task == Task::classification && std::ranges::any_of(result.models, has_level)) {
        out.emplace_back(
            "The prediction intervals were sets of classes, calibrated within each class, and always held the "
            "predicted class.");
    }
}

void add_fitting(const View& view, Sentences& out) {
    const Result& result = view.result();
    if (any_model(result, [&](const ModelResult& model) { return view.facts(model).has_steps; })) {
        out.emplace_back("Preprocessing was fitted to each split's training rows only.");
    }
    std::set<std::pair<std::size_t, TuningRule>> tunings;
    bool is_raced = false;
    for (const ModelResult& model : result.models) {
        if (!model.tuning.empty()) {
            const TuningOptions tuning = view.facts(model).tuning;
            tunings.emplace(tuning.folds, tuning.rule);
            is_raced = is_raced || !model.tuning.front().curve.folds.empty();
        }
    }
    if (!tunings.empty()) {
        const auto [folds, rule] = *tunings.begin();
        out.push_back(
            fmt::format("Where several values are given, one was chosen for its {} by {}inner cross-validation on each "
                        "split's training rows{}.",
                        view.aims(), tunings.size() > 1 ? "" : fmt::format("{}-fold ", folds),
                        tunings.size() == 1 && rule == TuningRule::one_se
                            ? ", as the simplest within one standard error of the best"
                            : ""));
    }
    if (is_raced) {
        out.emplace_back(
            "After each inner fold, candidates that a one-sided paired test found worse than the best were dropped.");
    }
    for (const ModelResult& model : result.models) {
        if (!view.facts(model).aim.empty() && view.aims() != view.phrase(view.aim_of(model))) {
            out.push_back(
                fmt::format("For {}, that was its {}.", view.model(model.name), view.phrase(view.aim_of(model))));
        }
        for (const TunedParameter& parameter : model.tuning) {
            if (const auto& tried = parameter.curve.values;
                spec::went_past_grid(view.facts(model), parameter.name, tried.size())) {
                out.push_back(fmt::format(
                    "Where the best {} of {} lay at an end of its grid, the grid was extended, to values from {} to {} "
                    "in all.",
                    parameter.name, view.model(model.name), std::ranges::min(tried), std::ranges::max(tried)));
            }
        }
        if (model.failed_splits > 0) {
            out.push_back(fmt::format("The fits of {} failed on {} of {}, which its scores and comparisons leave out.",
                                      view.model(model.name), model.failed_splits,
                                      counted(result.plan.splits, "split")));
        }
    }
}

void add_plan(const Result& result, Sentences& out) {
    const PlanKind kind = result.plan.kind;
    const bool is_own_split = has_own_splits(result);
    const char* lead = kind == PlanKind::test ? "Performance was measured on" : "Performance was estimated by";
    lead = is_imported(result) ? "Predictions made elsewhere were scored; they came from" : lead;
    out.push_back(
        fmt::format("{} {}{}.", lead, describe_plan(result),
                    result.models.size() > 1 && is_own_split ? ", with the same splits for every model" : ""));
    if (result.data.groups > 0) {
        out.emplace_back(
            is_own_split ? "The rows of a group stayed together in every split, and groups were the units of inference."
                         : "Groups were the units of inference.");
    }
    if (inference::method_of(result.statistics.interval) == Method::adaptive &&
        result.plan.splits > result.plan.repeats) {
        out.emplace_back("Held-out predictions were pooled and scored within each repeat, and the repeats averaged.");
        if (result.data.task == Task::classification) {
            out.emplace_back(
                "AUC and average precision were averaged over the folds instead, unless these were too small.");
        }
    }
    const auto has = [&](double MetricResult::* part) {
        return any_model(result, [&](const ModelResult& model) {
            return std::ranges::any_of(model.metrics, [&](const auto& own) { return std::isfinite(own.*part); });
        });
    };
    if (kind == PlanKind::bootstrap && has(&MetricResult::point632)) {
        out.emplace_back("The .632 and .632+ estimates were also computed (Efron and Tibshirani, 1997).");
    }
    if (has(&MetricResult::optimism_corrected)) {
        out.emplace_back(
            "Apparent scores were corrected for their optimism over the replicates (Harrell et al., 1996).");
    }
    if (any_model(result, [](const ModelResult& model) { return !model.by.empty(); })) {
        out.push_back(fmt::format(
            "Held-out predictions were also scored by {}, and subgroups of 30 or more rows compared by Cochran's Q.",
            result.models.front().by.empty() ? "a column" : result.models.front().by.back().column));
    }
}

void add_inference(const View& view, Sentences& out) {
    const Result& result = view.result();
    if (const std::string added = describe_added_folds(result.plan); !added.empty()) {
        out.push_back(fmt::format(
            "For the adaptive rule, {} were added{}; its intervals were stretched to hold the estimates.", added,
            result.plan.folds == result.plan.added_folds ? " to those repeats" : " in place of those splits"));
    }
    std::vector<std::string> methods;
    bool is_adaptive = false;
    for (const auto& [method, users] : interval_methods(view, metrics_present(result))) {
        methods.push_back(meaning_of(result, &inference::MethodInfo::as_interval, method));
        is_adaptive = is_adaptive || inference::method_of(method) == Method::adaptive;
    }
    if (!methods.empty()) {
        out.push_back(fmt::format("{} {} intervals came from {}.",
                                  methods.size() > 1 ? "Depending on the metric, the" : "The", view.level(),
                                  series(methods)));
    }
    if (!result.comparisons.empty() && inference::method_of(result.comparisons.front().test) != Method::none) {
        const Comparison& first = result.comparisons.front();
        is_adaptive = is_adaptive || inference::method_of(first.test) == Method::adaptive;
        const bool is_adjusted = result.comparisons.size() > 1 && std::isfinite(first.p_adjusted);
        out.push_back(fmt::format(
            "Models were compared {} on {} by {}{}{}.",
            result.statistics.control.empty() ? "in pairs" : "with " + view.model(result.statistics.control),
            view.phrase(first.metric), meaning_of(result, &inference::MethodInfo::as_test, first.test),
            inference::method_of(first.test) == Method::bayes
                ? fmt::format(", counting differences within {} as none", result.statistics.equivalence)
                : "",
            is_adjusted
                ? fmt::format(", and the {} p-values were adjusted together (Holm, 1979)", result.comparisons.size())
                : ""));
    }
    if (inference::compares_with_best(result)) {
        out.emplace_back(
            "Those of the leading model's pairs were instead adjusted for comparison with the best (Hsu, 1984).");
    }
    if (is_adaptive) {
        out.push_back(fmt::format(
            "The adaptive rule is foldspan's own rather than a published method{}; its coverage is measured in the "
            "calibration study that comes with the software (docs/calibration.md).",
            result.methods_revision == 0 ? ", and its constants are empirical" : ""));
    }
    if (result.winner && std::isfinite(result.winner->estimate)) {
        out.emplace_back(
            "The leading model's score was corrected for its selection by bootstrap bias-corrected cross-validation "
            "(Tsamardinos et al., 2018).");
    }
    const auto is_tested = [](const ModelResult& model) { return model.permutation.has_value(); };
    if (const auto tested = std::ranges::find_if(result.models, is_tested); tested != result.models.end()) {
        const PermutationTest& test = *tested->permutation;
        out.push_back(fmt::format(
            "Performance was tested against chance by repeating the whole procedure on {} of the target{} "
            "(Ojala and Garriga, 2010){}.",
            counted(test.scores.size(), "permutation"), test.scheme.empty() ? "" : " " + test.scheme,
            test.fixed_folds ? ", with folds that ignore the classes for the true target and all of them" : ""));
    }
}

void add_explaining(const View& view, Sentences& out) {
    const std::vector<Explained> explained = explained_models(view);
    const auto any = [&](const auto& holds) {
        return std::ranges::any_of(explained, [&](const Explained& one) { return holds(one.explanation); });
    };
    const bool has_jackknife = any([&](const Explanation& one) {
        const Weight weight = main_weight(view, one);
        return weight.values != nullptr && !weight.values->low.empty();
    });
    if (!explained.empty()) {
        out.push_back(fmt::format("To be interpreted, a model was tuned and fitted on all rows{}.",
                                  has_jackknife ? ", and the weights of its features were given intervals by the "
                                                  "jackknife over cross-validation folds (Martens and Martens, 2000)"
                                                : ""));
    }
    if (any([](const Explanation& one) { return !one.association.statistic.empty(); })) {
        out.push_back(fmt::format(
            "Each preprocessed feature was tested against the target{} on {}, with step-down family-wise "
            "p-values (Westfall and Young, 1993) and false discovery rates (Benjamini and Hochberg, 1995).",
            view.result().data.columns.covariates > 0 ? ", beside the covariates (Freedman and Lane, 1983)," : "",
            counted(view.result().statistics.resamples, "permutation")));
    }
    if (any([](const Explanation& one) { return !one.reliance.empty(); })) {
        out.emplace_back(
            "Reliance on a feature, or on a band of neighbouring ones, was the rise in the held-out loss when it was "
            "shuffled between samples.");
    }
    if (any_model(view.result(), [](const ModelResult& model) { return model.learning_curve.has_value(); })) {
        out.emplace_back(
            "For the learning curve, every split was fitted again on five random parts of its training rows, from 20% "
            "to 80%.");
    }
}

std::string problems_sentences(const Result& result, const Problems& problems) {
    std::string text =
        fmt::format(" This was done for each of {} {}.", problems.names.size(),
                    problems.kind == "targets" ? "targets, on the rows that had it" : "windows of the features");
    if (problems.permutations > 0) {
        text += fmt::format(
            " The same {}, on fixed folds, gave each a p-value. These were adjusted by the step-down maximum of the "
            "standardised scores (Westfall and Young, 1993), and turned into q-values (Benjamini and Hochberg, 1995).",
            counted(problems.permutations, "permutation"));
    }
    return text + (result.winner
                       ? " The best window's score was corrected for its selection by bootstrap bias-corrected "
                         "cross-validation (Tsamardinos et al., 2018)."
                       : "");
}

std::string across_sentence(const View& view) {
    const Across& across = *view.result().across;
    return fmt::format(
        "The {} ({}) were ranked by {} on each of {}. Their mean ranks were compared by Friedman's test (Friedman, "
        "1937) with a correction for ties{}, and are "
        "shown with Nemenyi's critical difference at the {} level (Demšar, 2006).",
        counted(across.models.size(), "model"), series(across.models), view.phrase(view.main_metric()),
        counted(across.data_sets.size(), "data set"),
        across.friedman_method.empty() ? "" : " and its " + across.friedman_method + " p-value", percent(view.risk()));
}

}  // namespace

std::string methods_paragraph(const View& view) {
    const Result& result = view.result();
    if (const auto& problems = result.problems; problems && !problems->names.empty()) {
        // Each problem is a run of its own, so the first stands for all.
        Result first = inference::scores_of_problem(result, 0);
        first.data = result.data;
        for (ModelResult& model : first.models) {
            model = {.name = model.name, .identity = model.identity, .metrics = model.metrics, .tuning = model.tuning};
        }
        first.winner.reset();
        first.run = result.run;
        first.methods_revision = result.methods_revision;
        return methods_paragraph(View(first, {}, view.medium())) + problems_sentences(result, *problems);
    }
    Sentences out;
    if (result.across) {
        out.push_back(across_sentence(view));
    } else {
        out.push_back(data_sentence(result.data));
        add_handling(result, out);
        add_models(view, out);
        add_plan(result, out);
        add_fitting(view, out);
    }
    add_inference(view, out);
    add_explaining(view, out);
    out.push_back(fmt::format("The analysis used foldspan{}{}.",
                              result.run.version.empty() ? "" : " " + result.run.version,
                              result.across ? "" : fmt::format(" with seed {}", result.statistics.seed)));
    return joined(out, " ");
}

std::string results_paragraph(const View& view) {
    const Verdict verdict = verdict_of(view);
    Sentences out{verdict.headline};
    append(out, verdict.sentences);
    if (view.ranking().empty()) {
        return joined(out, " ");
    }
    const ModelResult& leader = *view.ranking().front();
    std::vector<std::string> scores;
    for (const std::string& metric : view.shown()) {
        if (const Value score = score_of(leader, metric);
            metric != view.main_metric() && std::isfinite(score.estimate)) {
            scores.push_back(view.phrase(metric) + " = " + view.digits(metric).round(score).text());
        }
    }
    if (!scores.empty()) {
        out.push_back(fmt::format("The other scores of {} are {}.", view.model(leader.name), series(scores)));
    }
    if (const auto& explanation = leader.explanation) {
        append(out, findings_of(view, {leader, *explanation}));
    }
    if (const auto& curve = leader.learning_curve) {
        out.push_back(learning_finding(view, *curve));
    }
    return joined(out, " ");
}

}  // namespace foldspan::report

namespace foldspan {

std::string methods_text(const Result& result) {
    const report::View view(result, {}, report::Medium::paper);
    const std::string paragraph = report::methods_paragraph(view);
    const std::vector<std::string> references = report::references_in(paragraph);
    return printable(paragraph) + "\n\n" + printable(report::results_paragraph(view)) + "\n" +
           (references.empty() ? "" : fmt::format("\n{}\n", joined(references, "\n")));
}

}  // namespace foldspan
