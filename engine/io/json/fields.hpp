#pragma once

#include "base/lists.hpp"

#include <foldspan/predict.hpp>
#include <foldspan/result.hpp>

#include <cmath>
#include <concepts>

/// The keys of the JSON format, each stated once for the writer and the reader. An `io` offers:
///
/// - field(key, value, ...): always there. As with extra(), more keys may follow, each with its value.
/// - extra(key, value, ...): left out where it is empty or undefined. Keys added to a released format must be of this
///   kind, or older files would no longer open.
/// - nonzero(key, number): likewise, left out where it is 0.
/// - nullable(key, count): null stands for 0.
/// - keyed(key, list): an object with one member for each element, under the element's `name`.
/// - object(key, describe): members that are nested in JSON and flat in C++.
/// - object_if(key, is_there, describe): likewise, but it may be left out.
namespace foldspan::io::json {

inline constexpr std::uint64_t format_version = 1;

/// The writer describes const structs, and the reader mutable ones.
template <class T, class Struct>
concept Is = std::same_as<std::remove_const_t<T>, Struct>;

using Names = std::vector<std::string>;

template <class Enum>
Names names_up_to(Enum last) {
    return mapped(static_cast<std::size_t>(last) + 1,
                  [](std::size_t value) { return std::string(to_string(static_cast<Enum>(value))); });
}

// The names of each enumeration's values, in their order.
inline Names names_of(Task /*tag*/) { return {"classification", "regression"}; }
inline Names names_of(Better /*tag*/) { return {"higher", "lower", "nearer_zero", "nearer_one"}; }
inline Names names_of(PlanKind /*tag*/) { return names_up_to(PlanKind::hold_out_by); }
inline Names names_of(IntervalMethod /*tag*/) { return names_up_to(IntervalMethod::none); }
inline Names names_of(CpuLevel /*tag*/) { return names_up_to(CpuLevel::avx512); }
inline Names names_of(Output /*tag*/) {
    return {"values", "quantiles", "scores", "probabilities", "scores_and_sets", "probabilities_and_sets"};
}

void describe(auto& io, Is<FeatureColumns> auto& columns) {
    io.extra("names", columns.names, "positions", columns.positions);
    io.extra("stretches", columns.stretches, "levels", columns.levels, "covariates", columns.covariates);
}

void describe(auto& io, Is<DataSummary> auto& data) {
    io.field("name", data.name, "rows", data.rows, "features", data.features);
    io.nullable("groups", data.groups);
    io.field("task", data.task);
    io.extra("classes", data.classes, "class_rows", data.class_rows, "positive", data.positive);
    io.field("target", data.target);
    io.extra("unit", data.unit, "group", data.group);
    io.field("checksum", data.checksum, "notices", data.notices);
    io.extra("columns", data.columns, "missing_values", data.missing_values, "selection", data.selection);
    io.extra("weights", data.weights);
}

/// A result keeps its seed here too.
void describe(auto& io, Is<PlanSummary> auto& plan, auto&... seed) {
    io.field("kind", plan.kind, "splits", plan.splits);
    (io.field("seed", seed), ...);
    io.field("repeats", plan.repeats);
    io.nullable("folds", plan.folds);
    io.field("stratified", plan.stratified);
    io.extra("test_share", plan.test_share, "gap", plan.gap, "test_rows", plan.test_rows);
    io.extra("bootstrap", plan.bootstrap, "redrawn", plan.redrawn, "window", plan.window);
    io.nonzero("time_gap", plan.time_gap);
    io.extra("runs_forward", plan.runs_forward);
    io.nonzero("unlike_share", plan.unlike_share);
    io.extra("added_folds", plan.added_folds, "added_repeats", plan.added_repeats);
}

void describe(auto& io, Is<Statistics> auto& statistics) {
    io.field("seed", statistics.seed, "level", statistics.level, "interval", statistics.interval);
    io.field("compare", statistics.compare, "metric", statistics.metric);
    io.field("resamples", statistics.resamples, "equivalence", statistics.equivalence);
    io.extra("specificity", statistics.specificity, "control", statistics.control, "only", statistics.only);
}

void describe_estimates(auto& io, auto& estimates) {
    io.field("estimate", estimates.estimate, "low", estimates.low, "high", estimates.high);
}

void describe_estimate(auto& io, auto& estimate) {
    describe_estimates(io, estimate);
    io.field("method", estimate.method);
    io.extra("note", estimate.note, "monte_carlo_error", estimate.monte_carlo_error);
}

void describe(auto& io, Is<Estimate> auto& estimate) { describe_estimate(io, estimate); }

void describe(auto& io, Is<MetricResult> auto& metric) {
    describe_estimate(io, metric);
    io.field("better", metric.better, "fold_mean", metric.fold_mean, "fold_sd", metric.fold_sd);
    io.extra("point632", metric.point632, "point632_plus", metric.point632_plus, "train_mean", metric.train_mean);
    io.extra("apparent", metric.apparent, "optimism_corrected", metric.optimism_corrected);
    io.field("per_split", metric.per_split);
    io.extra("train_per_split", metric.train_per_split);
}

void describe(auto& io, Is<ClassResult> auto& result) {
    io.field("precision", result.precision, "recall", result.recall, "f1", result.f1, "support", result.support);
    io.object_if("specificity",
                 !result.specificity.method.empty() || !result.specificity.note.empty() ||
                     !std::isnan(result.specificity.estimate),
                 [&](auto& own) { describe_estimate(own, result.specificity); });
}

void describe(auto& io, Is<SubgroupResult> auto& subgroup) {
    io.field("name", subgroup.name, "rows", subgroup.rows, "column", subgroup.column, "p", subgroup.p);
    io.keyed("metrics", subgroup.metrics);
}

void describe(auto& io, Is<Tally> auto& tally) { io.field("text", tally.text, "splits", tally.splits); }

void describe(auto& io, Is<TuningCurve> auto& curve) {
    io.field("values", curve.values);
    io.extra("labels", curve.labels);
    io.field("mean", curve.mean, "se", curve.se);
    io.extra("folds", curve.folds);
}

void describe(auto& io, Is<TunedParameter> auto& parameter) {
    io.field("name", parameter.name, "chosen", parameter.chosen, "on_edge", parameter.on_edge);
    io.extra("curve", parameter.curve);
}

void describe(auto& io, Is<PermutationTest> auto& test) {
    io.field("p", test.p, "metric", test.metric, "observed", test.observed);
    io.extra("scheme", test.scheme, "fixed_folds", test.fixed_folds);
    io.field("scores", test.scores);
}

void describe(auto& io, Is<Curve> auto& curve) {
    io.field("name", curve.name, "area", curve.area, "x", curve.x, "y", curve.y);
}

void describe(auto& io, Is<Plots> auto& plots) {
    io.extra("roc", plots.roc, "precision_recall", plots.precision_recall, "truth", plots.truth);
    io.extra("predicted", plots.predicted, "low", plots.low, "high", plots.high, "reliability", plots.reliability);
    io.extra("net_benefit", plots.net_benefit);
}

void describe(auto& io, Is<Explanation::Estimates> auto& estimates) { describe_estimates(io, estimates); }

void describe(auto& io, Is<Explanation::Coefficients> auto& output) {
    io.field("name", output.name, "intercept", output.intercept);
    describe_estimates(io, output);
}

void describe(auto& io, Is<Explanation::Association> auto& association) {
    io.field("test", association.test, "permutations", association.permutations);
    io.field("statistic", association.statistic, "p_adjusted", association.p_adjusted, "q", association.q);
}

void describe(auto& io, Is<Explanation::Band> auto& band) {
    io.field("from", band.from, "to", band.to);
    describe_estimates(io, band);
}

void describe(auto& io, Is<Explanation::Samples> auto& samples) {
    io.field("rows", samples.rows);
    io.extra("names", samples.names);
    io.field("targets", samples.targets);
    io.extra("q", samples.q, "t2", samples.t2, "q_limit", samples.q_limit, "t2_limit", samples.t2_limit);
}

void describe(auto& io, Is<Explanation::Component> auto& component) {
    io.field("name", component.name, "r2x", component.r2x, "scores", component.scores);
    io.extra("loadings", component.loadings);
}

void describe(auto& io, Is<Explanation::Outlier> auto& outlier) {
    io.field("row", outlier.row);
    io.extra("name", outlier.name);
    io.field("reason", outlier.reason);
}

void describe(auto& io, Is<Explanation::Spectrum> auto& spectrum) {
    io.field("name", spectrum.name, "mean", spectrum.mean, "sd", spectrum.sd);
}

void describe(auto& io, Is<Explanation> auto& explanation) {
    io.field("features", explanation.features);
    io.extra("settings", explanation.settings, "coefficients", explanation.coefficients);
    io.field("in_input_units", explanation.in_input_units);
    io.extra("vip", explanation.vip, "selectivity_ratio", explanation.selectivity_ratio);
    io.extra("impurity_gain", explanation.impurity_gain, "kept", explanation.kept);
    io.extra("association", explanation.association, "reliance_loss", explanation.reliance_loss);
    io.field("reliance", explanation.reliance, "samples", explanation.samples);
    io.extra("components", explanation.components, "rotated", explanation.rotated);
    io.extra("r2x", explanation.r2x, "r2y", explanation.r2y);
    io.field("outliers", explanation.outliers);
    io.extra("spectra", explanation.spectra, "notes", explanation.notes);
}

void describe(auto& io, Is<LearningCurve> auto& curve) {
    io.field("rows", curve.rows);
    describe_estimates(io, curve);
    io.field("gain", curve.gain);
    io.extra("doubled", curve.doubled);
}

void describe(auto& io, Is<ModelResult> auto& model) {
    io.field("name", model.name, "identity", model.identity, "failed_splits", model.failed_splits);
    io.extra("failures", model.failures);
    io.keyed("metrics", model.metrics);
    io.keyed("per_class", model.per_class);
    io.extra("confusion", model.confusion, "tuning", model.tuning);
    io.extra("permutation", model.permutation, "prediction_level", model.prediction_level);
    io.field("plots", model.plots);
    io.extra("explanation", model.explanation, "learning_curve", model.learning_curve, "by", model.by);
}

void describe(auto& io, Is<Comparison> auto& comparison) {
    io.field("a", comparison.a, "b", comparison.b, "metric", comparison.metric);
    io.field("test", comparison.test, "difference", comparison.difference, "low", comparison.low);
    io.field("high", comparison.high, "p", comparison.p, "p_adjusted", comparison.p_adjusted);
    io.extra("a_better", comparison.a_better, "equivalent", comparison.equivalent, "b_better", comparison.b_better);
    io.extra("note", comparison.note, "monte_carlo_error", comparison.monte_carlo_error);
}

void describe(auto& io, Is<Winner> auto& winner) {
    io.field("model", winner.model, "metric", winner.metric);
    describe_estimate(io, winner);
}

void describe(auto& io, Is<Across> auto& across) {
    io.field("data_sets", across.data_sets, "models", across.models, "better", across.better);
    io.field("scores", across.scores, "mean_ranks", across.mean_ranks);
    io.object("friedman", [&](auto& friedman) {
        friedman.field("statistic", across.friedman_statistic, "p", across.friedman_p);
        friedman.extra("method", across.friedman_method);
    });
    io.field("critical_difference", across.critical_difference);
}

void describe(auto& io, Is<Problems::Scores> auto& scores) {
    describe_estimates(io, scores);
    io.field("method", scores.method, "better", scores.better);
}

void describe(auto& io, Is<Problems::Model> auto& model) {
    io.field("name", model.name, "identity", model.identity);
    io.keyed("metrics", model.metrics);
    io.field("failed_splits", model.failed_splits);
    io.extra("choices", model.choices);
    io.object_if("permutation", !model.p.empty(),
                 [&](auto& test) { test.field("p", model.p, "p_adjusted", model.p_adjusted, "q", model.q); });
}

void describe(auto& io, Is<Problems> auto& problems) {
    io.field("kind", problems.kind, "names", problems.names);
    io.extra("positions", problems.positions, "permutations", problems.permutations);
    io.object_if("best", !problems.best.name.empty(),
                 [&](auto& best) { best.field("name", problems.best.name, "columns", problems.best.columns); });
    io.field("models", problems.models);
}

void describe(auto& io, Is<RunFacts> auto& run) {
    io.field("version", run.version, "cpu_level", run.cpu_level, "threads", run.threads, "ranks", run.ranks);
    io.field("seconds", run.seconds, "model_seconds", run.model_seconds, "splits_computed", run.splits_computed);
    io.field("splits_reused", run.splits_reused, "fallbacks", run.fallbacks, "warnings", run.warnings);
}

/// All but `format`. A comparison across data sets has no one data set or plan.
template <bool IsNested = false>
void describe_result(auto& io, auto& result, bool has_data) {
    if (has_data) {
        io.field("data", result.data);
        io.object("plan", [&](auto& plan) { describe(plan, result.plan, result.statistics.seed); });
    }
    io.field("statistics", result.statistics);
    io.extra("methods_revision", result.methods_revision);
    io.field("models", result.models, "comparisons", result.comparisons);
    io.extra("winner", result.winner, "across", result.across, "problems", result.problems);
    io.field("warnings", result.warnings, "run", result.run);
    if constexpr (!IsNested) {
        io.extra("results", result.results);
    }
}

/// One of a study's results, which is a whole document.
void describe(auto& io, Is<Result> auto& result) {
    std::uint64_t format = format_version;
    io.field("format", format);
    describe_result<true>(io, result, true);
}

}  // namespace foldspan::io::json
