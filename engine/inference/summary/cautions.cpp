#include "base/text.hpp"
#include "inference/methods.hpp"
#include "inference/plans/estimates.hpp"
#include "inference/plans/extra_splits.hpp"
#include "inference/summary/summary.hpp"
#include "inference/test_set/bootstrap.hpp"
#include "metrics/outputs.hpp"
#include "metrics/scorer.hpp"
#include "resample/draws.hpp"

#include <cmath>
#include <set>

namespace foldspan::inference {
namespace {

using Texts = std::vector<std::string>;

/// A class is nearly never predicted below this share of its rows.
constexpr double neglected_share = 0.2;

/// Whether the features number from `least` to 1.5 times the rows, where least squares is about to interpolate.
bool features_near_rows(const StudyInfo& study, double least) {
    const auto features = static_cast<double>(study.data.features);
    const auto rows = static_cast<double>(study.data.rows);
    return features >= least * rows && features <= 1.5 * rows;
}

void caution_percentiles(const StudyInfo& study, Texts& texts) {
    const auto splits = static_cast<double>(study.plan.summary.splits);
    if (const double needed = std::ceil(2 / (1 - study.statistics.level) - 1e-9); splits < needed) {
        texts.push_back(
            fmt::format("{} splits are too few for percentiles at this level, so the ranges are too narrow. "
                        "Use at least {}.",
                        splits, needed));
    }
    if (study.plan.summary.kind == PlanKind::bootstrap && features_near_rows(study, 0.3)) {
        texts.push_back(
            fmt::format("With {} features for {} rows, a weakly regularised model does far worse on a "
                        "bootstrap sample than on all rows, and the percentile range can miss its true "
                        "score. The default interval allows for that.",
                        study.data.features, study.data.rows));
    }
}

/// A p that counts resamples has a floor, which Holm's correction then multiplies.
void caution_least_p(const StudyInfo& study, std::size_t models, Texts& texts) {
    const std::size_t pairs = study.statistics.control.empty() ? models * (models - 1) / 2 : models - 1;
    const double needed = std::floor(2 * static_cast<double>(pairs) / (1 - study.statistics.level) + 1e-9);
    if (static_cast<double>(study.plan.summary.splits) < needed) {
        texts.push_back(fmt::format(
            "With {} and {} of models, no adjusted p can fall below {:.2g}, however large the "
            "difference. Use at least {} splits.",
            counted(study.plan.summary.splits, "split"), counted(pairs, "pair"), 1 - study.statistics.level, needed));
    }
}

void caution_failures(const StudyInfo& study, const ModelResult& result, Texts& texts) {
    if (result.failed_splits == 0) {
        return;
    }
    const std::size_t splits = study.plan.summary.splits;
    const std::string_view rest =
        result.failed_splits < splits ? "; it is scored on the rest, and ranked by how it compares there" : "";
    texts.push_back(fmt::format("{} failed on {} of {}{}. {}: {}", in_quotes(result.name), result.failed_splits,
                                counted(splits, "split"), rest, result.failures.size() > 1 ? "Most often" : "Cause",
                                printable(result.failures.front().text)));
}

/// Where no folds were added although the plan has too few: a method was named, or nothing could be fitted.
void caution_few_folds(const StudyInfo& study, std::size_t models, Texts& texts) {
    const PlanSummary& plan = study.plan.summary;
    const bool tests = models > 1 && method_of(study.statistics.compare) == Method::adaptive;
    const bool is_adaptive = tests || method_of(study.statistics.interval) == Method::adaptive;
    if (!study.without_added_folds.empty()) {
        texts.push_back(fmt::format(
            "No interval or test is given for {}. This plan cannot vouch for one, and the {} that it needs would more "
            "than double the fits. Use {} folds or more, with {} repeats or more.",
            listed(mapped(study.without_added_folds, in_quotes), 10), counted(study.plan.added_splits(), "added fold"),
            needed_folds, needed_repeats / 2));
    }
    if (plan.added_repeats > 0 || !is_adaptive || has_enough_folds(study) || has_many_samples(study)) {
        return;
    }
    const bool measures_covariance = plan.repeats > 1 && plan.splits < plan.repeats * study.observations->unit_count();
    texts.push_back(fmt::format(
        "The adaptive rule describes the plan's own fits here, and a fit on all rows may score better.{} {}",
        measures_covariance ? "" : " How much the fits vary is not measured, so the variance is doubled instead.",
        study.can_refit
            ? "Where no interval is named, the run adds the folds that it needs."
            : fmt::format("For that fit, give {} repeats of {} folds or more.", needed_repeats, needed_folds)));
}

/// A merge has the names of the caller's metrics, and their functions only if it is given them.
void caution_missing_functions(const StudyInfo& study, std::size_t models, Texts& texts) {
    for (const Metric& metric : study.custom_metrics) {
        const bool picks_winner = models > 1 && metric.name == study.statistics.metric;
        if (!metric.score && metrics::has_tiny_folds(study)) {
            texts.push_back(
                fmt::format("Without the function of the metric {}, it is averaged over folds that are too small for "
                            "most metrics. Give it in MergeOptions::metrics.",
                            in_quotes(metric.name)));
        } else if (!metric.score && (picks_winner || has_one_test_set(study))) {
            texts.push_back(fmt::format(
                "Without the function of the metric {}, {}. Give it in MergeOptions::metrics.", in_quotes(metric.name),
                has_one_test_set(study) ? "it has no intervals or tests"
                                        : "the leading model's score is not corrected for having been picked"));
        }
    }
}

/// Another tool's baseline, or a model that has learnt only the class shares.
void caution_tipped_majority(const StudyInfo& study, const ModelOutcomes& outcomes, const ModelResult& result,
                             Texts& texts) {
    const std::vector<std::size_t>& sizes = study.data.class_rows;
    if (sizes.empty() || has_one_test_set(study) || study.plan.has_blocks()) {
        return;
    }
    std::set<std::size_t> guesses;
    for (std::size_t split = 0; split < outcomes.records().size(); ++split) {
        const std::span<const double> record = outcomes.records()[split];
        for (std::size_t label = 0; label < sizes.size(); ++label) {
            if (const double rows = record[metrics::field::predicted(label)];
                rows == record[metrics::field::rows] && rows > 0) {
                guesses.insert(label);
            } else if (rows > 0) {
                return;
            }
        }
    }
    // One row is always given one class, so there only a score that is plainly too low shows anything.
    const Estimate& accuracy = result_of(result, "accuracy");
    const double score = outcomes.test_rows() > outcomes.records().size() ? accuracy.estimate : accuracy.high;
    if (guesses.size() > 1 &&
        score < static_cast<double>(std::ranges::max(sizes)) / static_cast<double>(study.data.rows)) {
        texts.push_back(
            fmt::format("{} scores below always guessing the largest class, and gives one answer in each split. It "
                        "seems to predict the commonest training class, and holding out a row makes that row's class "
                        "less common. Beating this model shows nothing.",
                        in_quotes(result.name)));
    }
}

void caution_neglected_classes(const StudyInfo& study, const ModelResult& result, Output output, Texts& texts) {
    Texts neglected;
    for (std::size_t label = 0; label < result.confusion.size(); ++label) {
        const auto actual = static_cast<double>(sum_over(result.confusion[label], std::identity()));
        const double predicted =
            sum_over(result.confusion, [&](const auto& counts) { return static_cast<double>(counts[label]); });
        if (predicted < neglected_share * actual) {
            neglected.push_back(in_quotes(study.observations->classes[label]));
        }
    }
    if (!neglected.empty()) {
        texts.push_back(fmt::format(
            "{} never or nearly never predicts the {} {}. Judge it by recall or "
            "balanced_accuracy rather than accuracy. {}",
            in_quotes(result.name), neglected.size() > 1 ? "classes" : "class", listed(neglected, 10),
            !metrics::has_probabilities(output) ? "Weighting the classes (balance=true) may help."
            : result.confusion.size() == 2
                ? "Its probabilities may be right all the same; a lower threshold would predict it more often."
                : "Its probabilities may be right all the same."));
    }
}

void caution_mixed_groups(const StudyInfo& study, Texts& texts) {
    const Observations& data = *study.observations;
    const resample::PermutationScheme scheme(data.labels(), study.data.rows);
    if (scheme.within_units || scheme.mixed_units.empty() || 2 * scheme.mixed_units.size() > data.groups.size()) {
        return;
    }
    const Texts names = mapped(scheme.mixed_units, [&](Index unit) { return in_quotes(data.groups[unit]); });
    texts.push_back(
        fmt::format("Most groups have one target, but {} {} several. Check for a wrong label. The permutation "
                    "test still swaps the targets of whole groups.",
                    listed(names, 8), names.size() > 1 ? "have" : "has"));
}

void caution_permutations(const StudyInfo& study, const ModelResult& result, Texts& texts) {
    caution_mixed_groups(study, texts);
    const std::vector<double>& scores = result.permutation->scores;
    if (const auto lost = std::ranges::count_if(scores, [](double score) { return std::isnan(score); }); lost > 0) {
        texts.push_back(fmt::format("{} has no score on {} of {}; its p counts the rest.", in_quotes(result.name), lost,
                                    counted(scores.size(), "permutation")));
    }
    const double least = 1 / static_cast<double>(scores.size() + 1);
    if (result.permutation->p == least && !is_significant(least, study.statistics.level)) {
        texts.push_back(fmt::format(
            "{} beat every permutation, but with only {} of them, p cannot fall below {:.2g}. Use more permutations.",
            in_quotes(result.name), scores.size(), least));
    }
}

}  // namespace

Texts method_cautions(const StudyInfo& study, std::size_t models) {
    Texts texts;
    caution_missing_functions(study, models, texts);
    if (has_one_test_set(study)) {
        return texts;
    }
    caution_few_folds(study, models, texts);
    const PlanSummary& plan = study.plan.summary;
    const Method interval = method_of(study.statistics.interval);
    const MethodInfo& test = method_info(study.statistics.compare);
    if (interval == Method::none && plan.kind == PlanKind::custom && !study.plan.partitions) {
        texts.emplace_back(
            "These splits do not partition the samples or groups into folds in each repeat, so no interval or test is "
            "known to suit them. If they are random holdouts, ask for the corrected-t interval; if they are bootstrap "
            "samples, for the percentile interval.");
    }
    if (study.observations->classes.empty() && features_near_rows(study, 0.5) &&
        (interval == Method::corrected_t || test.id == Method::corrected_t)) {
        texts.push_back(
            fmt::format("With {} features for {} rows, a weakly regularised model swings from fit to fit. The "
                        "corrected t is then far too narrow. The default interval and test measure that variation.",
                        study.data.features, study.data.rows));
    }
    if (plan.kind == PlanKind::hold_out_by && plan.splits < fewest_sites) {
        texts.push_back(
            fmt::format("An interval or a test for a new site needs at least {} sites, and there are {}. Each site has "
                        "an interval of its own.",
                        fewest_sites, plan.splits));
    }
    if (interval == Method::spread) {
        texts.emplace_back(
            "The spread shows how single splits' scores vary. It is not a confidence interval for the "
            "model's score.");
    }
    if (interval == Method::percentile) {
        caution_percentiles(study, texts);
    }
    if (test.id == Method::percentile) {
        caution_least_p(study, models, texts);
    }
    if (models > 1 && study.plan.partitions && test.id == Method::corrected_t) {
        texts.emplace_back(
            "On k-fold splits of unstable models, the corrected t test gives more false positives than its p says, "
            "above all near interpolation. Prefer the default test.");
    }
    if (models > 1 && !study.plan.has_blocks() && test.ignores_overlap) {
        texts.push_back(
            fmt::format("The {} test treats splits as independent, though they share their rows. On repeated "
                        "folds it gives false positives far more often than its p says. Prefer the default test.",
                        test.name));
    }
    return texts;
}

Texts model_cautions(const StudyInfo& study, const ModelOutcomes& outcomes, const ModelResult& result) {
    const std::string name = in_quotes(result.name);
    const std::size_t splits = study.plan.summary.splits;
    Texts texts;
    caution_failures(study, result, texts);
    for (const Tally& warning : outcomes.warnings()) {
        texts.push_back(fmt::format("{}, on {} of {}: {}", name, warning.splits, counted(splits, "split"),
                                    printable(warning.text)));
    }
    for (const TunedParameter& parameter : result.tuning) {
        if (2 * parameter.on_edge >= splits - result.failed_splits) {
            texts.push_back(
                fmt::format("{} chose {} at the edge of its grid on {} of {}. A value beyond those tried may do "
                            "better: give the model a wider list or range.",
                            name, printable(parameter.name), parameter.on_edge, counted(splits, "split")));
        }
    }
    // The baseline and the model of the covariates are only there to be beaten.
    if (!outcomes.model().ignores_features && result.name != "covariates") {
        caution_neglected_classes(study, result, outcomes.model().output, texts);
        caution_tipped_majority(study, outcomes, result, texts);
    }
    if (metrics::pools_rankings(study, outcomes)) {
        texts.emplace_back(
            "The folds are too small for AUC and average precision, so these are computed on the pooled predictions of "
            "all folds, which tends to make them too low. Use fewer folds.");
    }
    if (outcomes.whole_records().size() > 0 && interpolates(outcomes)) {
        texts.push_back(name +
                        " all but reproduces its training rows, where Harrell's correction is far too hopeful, so it "
                        "gets none. Use its out-of-bag score, or .632+.");
    }
    if (result.permutation) {
        caution_permutations(study, result, texts);
    }
    return texts;
}

}  // namespace foldspan::inference
