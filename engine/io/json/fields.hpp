#pragma once

#include "base/lists.hpp"

#include <foldspan/predict.hpp>
#include <foldspan/result.hpp>

#include <concepts>

/// The keys of the JSON format, each stated once for the writer and the reader. An `io` offers:
///
/// - field(key, value): always there.
/// - extra(key, value): left out where it is empty or undefined. Keys added to a released format must be of this kind,
///   or older files would no longer open.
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
inline Names names_of(PlanKind /*tag*/) { return names_up_to(PlanKind::custom); }
inline Names names_of(IntervalMethod /*tag*/) { return names_up_to(IntervalMethod::none); }
inline Names names_of(CpuLevel /*tag*/) { return names_up_to(CpuLevel::avx512); }
inline Names names_of(Output /*tag*/) {
    return {"values", "quantiles", "scores", "probabilities", "scores_and_sets", "probabilities_and_sets"};
}

void describe(auto& io, Is<FeatureColumns> auto& columns) {
    io.extra("names", columns.names);
    io.extra("positions", columns.positions);
    io.extra("stretches", columns.stretches);
    io.extra("levels", columns.levels);
}

void describe(auto& io, Is<DataSummary> auto& data) {
    io.field("name", data.name);
    io.field("rows", data.rows);
    io.field("features", data.features);
    io.nullable("groups", data.groups);
    io.field("task", data.task);
    io.extra("classes", data.classes);
    io.extra("class_rows", data.class_rows);
    io.extra("positive", data.positive);
    io.field("target", data.target);
    io.extra("unit", data.unit);
    io.extra("group", data.group);
    io.field("checksum", data.checksum);
    io.field("notices", data.notices);
    io.extra("columns", data.columns);
    io.extra("missing_values", data.missing_values);
    io.extra("selection", data.selection);
}

/// A result keeps its seed here too.
void describe(auto& io, Is<PlanSummary> auto& plan, auto&... seed) {
    io.field("kind", plan.kind);
    io.field("splits", plan.splits);
    (io.field("seed", seed), ...);
    io.field("repeats", plan.repeats);
    io.nullable("folds", plan.folds);
    io.field("stratified", plan.stratified);
    io.extra("test_share", plan.test_share);
    io.extra("gap", plan.gap);
    io.extra("test_rows", plan.test_rows);
    io.extra("bootstrap", plan.bootstrap);
    io.extra("redrawn", plan.redrawn);
    io.extra("window", plan.window);
    io.nonzero("time_gap", plan.time_gap);
    io.extra("runs_forward", plan.runs_forward);
    io.nonzero("unlike_share", plan.unlike_share);
    io.extra("added_folds", plan.added_folds);
    io.extra("added_repeats", plan.added_repeats);
}

void describe(auto& io, Is<Statistics> auto& statistics) {
    io.field("seed", statistics.seed);
    io.field("level", statistics.level);
    io.field("interval", statistics.interval);
    io.field("compare", statistics.compare);
    io.field("metric", statistics.metric);
    io.field("resamples", statistics.resamples);
    io.field("equivalence", statistics.equivalence);
    io.extra("specificity", statistics.specificity);
    io.extra("control", statistics.control);
    io.extra("only", statistics.only);
}

void describe_estimates(auto& io, auto& estimates) {
    io.field("estimate", estimates.estimate);
    io.field("low", estimates.low);
    io.field("high", estimates.high);
}

void describe_estimate(auto& io, auto& estimate) {
    describe_estimates(io, estimate);
    io.field("method", estimate.method);
    io.extra("note", estimate.note);
    io.extra("monte_carlo_error", estimate.monte_carlo_error);
}

void describe(auto& io, Is<Estimate> auto& estimate) { describe_estimate(io, estimate); }

void describe(auto& io, Is<MetricResult> auto& metric) {
    describe_estimate(io, metric);
    io.field("better", metric.better);
    io.field("fold_mean", metric.fold_mean);
    io.field("fold_sd", metric.fold_sd);
    io.extra("point632", metric.point632);
    io.extra("point632_plus", metric.point632_plus);
    io.extra("train_mean", metric.train_mean);
    io.field("per_split", metric.per_split);
    io.extra("train_per_split", metric.train_per_split);
}

void describe(auto& io, Is<ClassResult> auto& result) {
    io.field("precision", result.precision);
    io.field("recall", result.recall);
    io.field("f1", result.f1);
    io.field("support", result.support);
}

void describe(auto& io, Is<Tally> auto& tally) {
    io.field("text", tally.text);
    io.field("splits", tally.splits);
}

void describe(auto& io, Is<TuningCurve> auto& curve) {
    io.field("values", curve.values);
    io.extra("labels", curve.labels);
    io.field("mean", curve.mean);
    io.field("se", curve.se);
}

void describe(auto& io, Is<TunedParameter> auto& parameter) {
    io.field("name", parameter.name);
    io.field("chosen", parameter.chosen);
    io.field("on_edge", parameter.on_edge);
    io.extra("curve", parameter.curve);
}

void describe(auto& io, Is<PermutationTest> auto& test) {
    io.field("p", test.p);
    io.field("metric", test.metric);
    io.field("observed", test.observed);
    io.extra("scheme", test.scheme);
    io.extra("fixed_folds", test.fixed_folds);
    io.field("scores", test.scores);
}

void describe(auto& io, Is<Curve> auto& curve) {
    io.field("name", curve.name);
    io.field("area", curve.area);
    io.field("x", curve.x);
    io.field("y", curve.y);
}

void describe(auto& io, Is<Plots> auto& plots) {
    io.extra("roc", plots.roc);
    io.extra("precision_recall", plots.precision_recall);
    io.extra("truth", plots.truth);
    io.extra("predicted", plots.predicted);
    io.extra("low", plots.low);
    io.extra("high", plots.high);
    io.extra("reliability", plots.reliability);
}

void describe(auto& io, Is<Explanation::Estimates> auto& estimates) { describe_estimates(io, estimates); }

void describe(auto& io, Is<Explanation::Coefficients> auto& output) {
    io.field("name", output.name);
    io.field("intercept", output.intercept);
    describe_estimates(io, output);
}

void describe(auto& io, Is<Explanation::Association> auto& association) {
    io.field("test", association.test);
    io.field("permutations", association.permutations);
    io.field("statistic", association.statistic);
    io.field("p_adjusted", association.p_adjusted);
    io.field("q", association.q);
}

void describe(auto& io, Is<Explanation::Band> auto& band) {
    io.field("from", band.from);
    io.field("to", band.to);
    describe_estimates(io, band);
}

void describe(auto& io, Is<Explanation::Samples> auto& samples) {
    io.field("rows", samples.rows);
    io.extra("names", samples.names);
    io.field("targets", samples.targets);
    io.extra("q", samples.q);
    io.extra("t2", samples.t2);
    io.extra("q_limit", samples.q_limit);
    io.extra("t2_limit", samples.t2_limit);
}

void describe(auto& io, Is<Explanation::Component> auto& component) {
    io.field("name", component.name);
    io.field("r2x", component.r2x);
    io.field("scores", component.scores);
    io.extra("loadings", component.loadings);
}

void describe(auto& io, Is<Explanation::Outlier> auto& outlier) {
    io.field("row", outlier.row);
    io.extra("name", outlier.name);
    io.field("reason", outlier.reason);
}

void describe(auto& io, Is<Explanation::Spectrum> auto& spectrum) {
    io.field("name", spectrum.name);
    io.field("mean", spectrum.mean);
    io.field("sd", spectrum.sd);
}

void describe(auto& io, Is<Explanation> auto& explanation) {
    io.field("features", explanation.features);
    io.extra("settings", explanation.settings);
    io.extra("coefficients", explanation.coefficients);
    io.field("in_input_units", explanation.in_input_units);
    io.extra("vip", explanation.vip);
    io.extra("selectivity_ratio", explanation.selectivity_ratio);
    io.extra("impurity_gain", explanation.impurity_gain);
    io.extra("kept", explanation.kept);
    io.extra("association", explanation.association);
    io.extra("reliance_loss", explanation.reliance_loss);
    io.field("reliance", explanation.reliance);
    io.field("samples", explanation.samples);
    io.extra("components", explanation.components);
    io.extra("rotated", explanation.rotated);
    io.extra("r2x", explanation.r2x);
    io.extra("r2y", explanation.r2y);
    io.field("outliers", explanation.outliers);
    io.extra("spectra", explanation.spectra);
    io.extra("notes", explanation.notes);
}

void describe(auto& io, Is<LearningCurve> auto& curve) {
    io.field("rows", curve.rows);
    describe_estimates(io, curve);
    io.field("gain", curve.gain);
    io.extra("doubled", curve.doubled);
}

void describe(auto& io, Is<ModelResult> auto& model) {
    io.field("name", model.name);
    io.field("identity", model.identity);
    io.field("failed_splits", model.failed_splits);
    io.extra("failures", model.failures);
    io.keyed("metrics", model.metrics);
    io.keyed("per_class", model.per_class);
    io.extra("confusion", model.confusion);
    io.extra("tuning", model.tuning);
    io.extra("permutation", model.permutation);
    io.extra("prediction_level", model.prediction_level);
    io.field("plots", model.plots);
    io.extra("explanation", model.explanation);
    io.extra("learning_curve", model.learning_curve);
}

void describe(auto& io, Is<Comparison> auto& comparison) {
    io.field("a", comparison.a);
    io.field("b", comparison.b);
    io.field("metric", comparison.metric);
    io.field("test", comparison.test);
    io.field("difference", comparison.difference);
    io.field("low", comparison.low);
    io.field("high", comparison.high);
    io.field("p", comparison.p);
    io.field("p_adjusted", comparison.p_adjusted);
    io.extra("a_better", comparison.a_better);
    io.extra("equivalent", comparison.equivalent);
    io.extra("b_better", comparison.b_better);
    io.extra("note", comparison.note);
    io.extra("monte_carlo_error", comparison.monte_carlo_error);
}

void describe(auto& io, Is<Winner> auto& winner) {
    io.field("model", winner.model);
    io.field("metric", winner.metric);
    describe_estimate(io, winner);
}

void describe(auto& io, Is<Across> auto& across) {
    io.field("data_sets", across.data_sets);
    io.field("models", across.models);
    io.field("better", across.better);
    io.field("scores", across.scores);
    io.field("mean_ranks", across.mean_ranks);
    io.object("friedman", [&](auto& friedman) {
        friedman.field("statistic", across.friedman_statistic);
        friedman.field("p", across.friedman_p);
        friedman.extra("method", across.friedman_method);
    });
    io.field("critical_difference", across.critical_difference);
}

void describe(auto& io, Is<Problems::Scores> auto& scores) {
    describe_estimates(io, scores);
    io.field("method", scores.method);
    io.field("better", scores.better);
}

void describe(auto& io, Is<Problems::Model> auto& model) {
    io.field("name", model.name);
    io.field("identity", model.identity);
    io.keyed("metrics", model.metrics);
    io.field("failed_splits", model.failed_splits);
    io.extra("choices", model.choices);
    io.object_if("permutation", !model.p.empty(), [&](auto& test) {
        test.field("p", model.p);
        test.field("p_adjusted", model.p_adjusted);
        test.field("q", model.q);
    });
}

void describe(auto& io, Is<Problems> auto& problems) {
    io.field("kind", problems.kind);
    io.field("names", problems.names);
    io.extra("positions", problems.positions);
    io.extra("permutations", problems.permutations);
    io.object_if("best", !problems.best.name.empty(), [&](auto& best) {
        best.field("name", problems.best.name);
        best.field("columns", problems.best.columns);
    });
    io.field("models", problems.models);
}

void describe(auto& io, Is<RunFacts> auto& run) {
    io.field("version", run.version);
    io.field("cpu_level", run.cpu_level);
    io.field("threads", run.threads);
    io.field("ranks", run.ranks);
    io.field("seconds", run.seconds);
    io.field("model_seconds", run.model_seconds);
    io.field("splits_computed", run.splits_computed);
    io.field("splits_reused", run.splits_reused);
    io.field("fallbacks", run.fallbacks);
    io.field("warnings", run.warnings);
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
    io.field("models", result.models);
    io.field("comparisons", result.comparisons);
    io.extra("winner", result.winner);
    io.extra("across", result.across);
    io.extra("problems", result.problems);
    io.field("warnings", result.warnings);
    io.field("run", result.run);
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
