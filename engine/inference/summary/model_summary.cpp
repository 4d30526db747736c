#include "base/parallel.hpp"
#include "inference/plans/estimates.hpp"
#include "inference/summary/summary.hpp"
#include "inference/test_set/bootstrap.hpp"
#include "metrics/catalogue.hpp"
#include "resample/draws.hpp"

#include <fmt/core.h>

namespace foldspan::inference {
namespace {

std::string_view why_undefined(const Measure& measure, const ModelOutcomes& outcomes) {
    if (outcomes.failed_splits() == outcomes.records().size()) {
        return "every fit failed";
    }
    if (measure.label && (measure.is(MetricId::recall) || measure.is(MetricId::specificity))) {
        return measure.is(MetricId::recall) ? "no scored row is of this class" : "every scored row is of this class";
    }
    return measure.info != nullptr ? measure.info->why_undefined : "the metric gave no number";
}

bool has_zero_probability(const ModelOutcomes& outcomes) {
    const RecordFormat& format = outcomes.format();
    const std::size_t width = output_width(format.output, format.classes);
    return std::ranges::any_of(outcomes.kept(), [&](const HeldOut& split) {
        const auto is_zero = [&](std::size_t cell) {
            return split.outputs[cell] == 0 && cell % width < format.classes;
        };
        return std::ranges::any_of(std::views::iota(std::size_t{0}, split.outputs.size()), is_zero);
    });
}

/// Adds the metrics and the classes, without their numbers. Returns the measure of each estimate in them.
std::vector<Measure> lay_out(const StudyInfo& study, const ModelOutcomes& outcomes, ModelResult& result) {
    const Output output = outcomes.model().output;
    std::vector<Measure> measures = metrics::measures_of(study, output);
    for (const Measure& measure : measures) {
        MetricResult& metric = result.metrics.emplace_back();
        metric.name = measure.name;
        metric.better = measure.better;
        metric.note = measure.info != nullptr ? metrics::why_unavailable(*measure.info, output) : "";
    }
    const Observations& data = *study.observations;
    if (data.classes.empty() || !study.statistics.only.empty()) {
        return measures;
    }
    for (std::size_t label = 0; label < data.classes.size(); ++label) {
        result.per_class.push_back({.name = data.classes[label]});
        for (const MetricId id : {MetricId::precision, MetricId::recall, MetricId::f1, MetricId::specificity}) {
            measures.push_back(metrics::measure_of(id, label));
        }
    }
    for (const Index row : supporting_rows(study, outcomes)) {
        ++result.per_class[static_cast<std::size_t>(data.targets[row])].support;
    }
    return measures;
}

MetricResult& metric_in(ModelResult& result, const Measure& measure) {
    return *std::ranges::find(result.metrics, measure.name, &MetricResult::name);
}

Estimate& estimate_in(ModelResult& result, const Measure& measure) {
    if (!measure.label) {
        return metric_in(result, measure);
    }
    ClassResult& own = result.per_class[*measure.label];
    if (measure.is(MetricId::precision) || measure.is(MetricId::recall)) {
        return measure.is(MetricId::recall) ? own.recall : own.precision;
    }
    return measure.is(MetricId::f1) ? own.f1 : own.specificity;
}

void note_skipped(const StudyInfo& study, const ModelOutcomes& outcomes, const Measure& measure,
                  const ReducedScores& scores, Estimate& result) {
    const PlanSummary& plan = study.plan.summary;
    const auto defined = static_cast<std::size_t>(scores.pooled ? scores.repeats.count : scores.splits.count);
    if (scores.pooled && !measure.pools() && !measure.needs(metrics::Needs::risks)) {
        add_note(result.note, "pooled over folds too small to rank");
    }
    if (scores.pooled && defined < plan.repeats) {
        add_note(result.note, fmt::format("from {} of {} repeats", defined, plan.repeats));
    } else if (!scores.pooled && defined < plan.splits) {
        const std::string_view word = plan.splits > plan.repeats ? "folds" : "splits";
        add_note(result.note, fmt::format("from {} of {} {}", defined, plan.splits, word));
    } else if (outcomes.failed_splits() > 0) {
        add_note(result.note, fmt::format("from {} of {} folds", plan.splits - outcomes.failed_splits(), plan.splits));
    }
}

void fill_estimate(const StudyInfo& study, const ModelOutcomes& outcomes, const Measure& measure,
                   const ReducedScores& scores, Estimate& result) {
    result.estimate = scores.estimate(measure);
    if (!std::isfinite(result.estimate)) {
        result.estimate = undefined;
        result.note = why_undefined(measure, outcomes);
        return;
    }
    note_skipped(study, outcomes, measure, scores, result);
    // An error in a mean square is twice its root's error times that root.
    const bool is_root = scores.pooled && measure.is(MetricId::rmse) && result.estimate > 0;
    result.monte_carlo_error = scores.monte_carlo_error() / (is_root ? 2 * result.estimate : 1);
}

/// What a metric has beyond its estimate.
void fill_metric(const StudyInfo& study, const ModelOutcomes& outcomes, const Measure& measure, ReducedScores& scores,
                 MetricResult& result) {
    if (measure.is(MetricId::log_loss) && has_zero_probability(outcomes)) {
        add_note(result.note, "probabilities of 0 allow rare huge losses, which the interval may miss");
    }
    result.fold_mean = metrics::mean_of(scores.splits);
    result.fold_sd = std::sqrt(metrics::variance_of(scores.splits));
    result.per_split = std::move(scores.per_split);
    if (const metrics::RecordList& train = outcomes.train_records(); train.size() > 0) {
        result.train_per_split = measure.values(outcomes.format(), train);
        result.train_mean = metrics::mean_of(metrics::moments_of(result.train_per_split, study.cpu));
    }
    const Point632 blended = point632(study, outcomes, measure);
    result.point632 = blended.plain;
    result.point632_plus = blended.plus;
    if (outcomes.whole_records().size() > 0 && outcomes.extra_records().size() > 0) {
        result.apparent = measure.value(outcomes.format(), outcomes.extra_records()[0]);
        result.optimism_corrected = interpolates(outcomes) ? undefined : result.apparent - optimism(outcomes, measure);
    }
}

/// With their intervals, unless there is one test set.
void fill_estimates(const StudyInfo& study, const ModelOutcomes& outcomes, std::vector<Measure> measures,
                    ModelResult& result) {
    // So far, a note says that the model cannot have the metric.
    std::erase_if(measures, [&](const Measure& measure) { return !estimate_in(result, measure).note.empty(); });
    std::optional<SplitIntervals> intervals;
    if (!has_one_test_set(study)) {
        intervals.emplace(study, outcomes);
    }
    const auto fill = [&](const Measure& measure, ReducedScores& scores) {
        Estimate& estimate = estimate_in(result, measure);
        fill_estimate(study, outcomes, measure, scores, estimate);
        if (intervals && std::isfinite(estimate.estimate)) {
            intervals->add(measure, scores, estimate);
        }
        if (!measure.label) {
            fill_metric(study, outcomes, measure, scores, metric_in(result, measure));
        }
    };
    const std::size_t per_pass = metrics::measures_per_pass(study.plan);
    for (std::size_t first = 0; first < measures.size(); first += per_pass) {
        const auto some = std::span(measures).subspan(first, std::min(per_pass, measures.size() - first));
        std::vector<ReducedScores> reduced = metrics::reduce_scores(study, outcomes, some);
        // With few rows, handing a measure to another thread costs more than its interval. With very many, each
        // thread's losses would raise the run's peak of memory.
        const std::size_t parts = outcomes.test_rows() < 10'000 || study.data.rows > 400'000 ? 1 : some.size();
        for_each_index(parts, [&](std::size_t part) {
            for (std::size_t i = part; i < some.size(); i += parts) {
                fill(some[i], reduced[i]);
            }
        });
    }
}

PermutationTest permutation_test(const StudyInfo& study, const ModelOutcomes& outcomes) {
    const Measure measure = main_measure(study);
    PermutationTest test{std::string(measure.name), point_estimate(study, outcomes), undefined, outcomes.permuted()};
    if (study.fixed_folds) {
        test.fixed_folds = true;
        test.observed = test.scores.front();
        test.scores.erase(test.scores.begin());
    }
    const bool within = resample::PermutationScheme(study.observations->labels(), study.data.rows).within_units;
    test.scheme = study.observations->groups.empty() ? "between rows" : within ? "within groups" : "between groups";
    test.p = permutation_p(test.observed, test.scores, measure.better);
    return test;
}

}  // namespace

std::vector<Index> supporting_rows(const StudyInfo& study, const ModelOutcomes& outcomes) {
    const PlanKind kind = study.plan.summary.kind;
    const bool drawn = kind == PlanKind::bootstrap || kind == PlanKind::holdout;
    const bool all_known = outcomes.kept().size() == study.plan.summary.splits;
    const bool any_row = !has_one_test_set(study) && (study.plan.partitions || drawn || !all_known);
    std::vector<char> tested(study.observations->targets.size(), any_row ? 1 : 0);
    for (std::size_t split = 0; !any_row && split < outcomes.kept().size(); ++split) {
        std::ranges::for_each(outcomes.kept()[split].rows, [&](Index row) { tested[row] = 1; });
    }
    return indices_where(tested.size(), [&](Index row) { return tested[row] != 0; });
}

double point_estimate(const StudyInfo& study, const ModelOutcomes& outcomes) {
    const Measure measure = main_measure(study);
    return metrics::reduce_scores(study, outcomes, {&measure, 1}).front().estimate(measure);
}

ModelResult summarise_model(const StudyInfo& study, const ModelOutcomes& outcomes) {
    const ModelDescription& model = outcomes.model();
    ModelResult result{.name = model.name,
                       .identity = model.identity,
                       .confusion = outcomes.confusion(),
                       .failed_splits = outcomes.failed_splits(),
                       .failures = outcomes.failures(),
                       .tuning = outcomes.tuning()};
    const std::vector<Measure> measures = lay_out(study, outcomes, result);
    fill_estimates(study, outcomes, measures, result);
    if (has_one_test_set(study)) {
        const auto slot_of = [&](const Measure& measure) { return Slot{&estimate_in(result, measure), measure}; };
        add_test_set_intervals(study, outcomes, mapped(measures, slot_of));
    }
    if (!std::isnan(study.statistics.specificity)) {
        result.metrics.push_back(sensitivity_at_specificity(study, outcomes));
    }
    if (!outcomes.permuted().empty()) {
        result.permutation = permutation_test(study, outcomes);
    }
    if ((model.output == Output::quantiles || metrics::has_sets(model.output)) && model.quantile_level > 0) {
        result.prediction_level = model.quantile_level;
    }
    return result;
}

}  // namespace foldspan::inference
