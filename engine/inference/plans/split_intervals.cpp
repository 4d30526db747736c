#include "data/observations.hpp"
#include "inference/methods.hpp"
#include "inference/plans/estimates.hpp"
#include "inference/plans/extra_splits.hpp"
#include "inference/plans/variances.hpp"
#include "inference/stats/distributions.hpp"
#include "spec/identity.hpp"

#include <fmt/core.h>

namespace foldspan::inference {
namespace {

Interval from_working(const Measure& measure, Interval interval) {
    return {measure.from_working(interval.low), measure.from_working(interval.high)};
}

bool is_linear(const ModelDescription& model) {
    const auto complexity = spec::complexity_of(spec::facts_of(spec::read_identity(model.identity)));
    return complexity && complexity->flexibility <= 1;
}

/// Whether no split gives its rows different outputs.
bool is_constant(const ModelOutcomes& outcomes) {
    const auto has_equal_rows = [](const HeldOut& split) {
        const std::span all(split.outputs);
        return split.rows.empty() || std::ranges::equal(all.subspan(all.size() / split.rows.size()),
                                                        all.first(all.size() - all.size() / split.rows.size()));
    };
    return std::ranges::all_of(outcomes.kept(), has_equal_rows) &&
           (outcomes.model().ignores_features || outcomes.test_rows() > 2 * outcomes.records().size());
}

}  // namespace

SplitIntervals::SplitIntervals(const StudyInfo& study, const ModelOutcomes& outcomes)
    : study_(study),
      outcomes_(outcomes),
      units_(study, outcomes),
      freedom_(unit_freedom(data::weight_by_unit(*study.observations))) {
    const Method method = method_of(study.statistics.interval);
    if (method == Method::none || (!study.plan.partitions && method != Method::adaptive && method != Method::block_t)) {
        return;
    }
    if (study.plan.added_splits() > 0 && outcomes.added() != nullptr) {
        added_ =
            std::make_unique<SplitIntervals>(added_study_.emplace(metrics::of_added_folds(study)), *outcomes.added());
    }
    if (study.plan.added_splits() > 0 && study.plan.summary.kind != PlanKind::custom) {
        return;
    }
    influence_.emplace(study, outcomes);
    if (method == Method::block_t) {
        freedom_ =
            unit_freedom(gather<double>(data::weight_by_unit(*study.observations), influence_->units_with_loss()));
    }
    const bool has_classes = outcomes.format().classes > 0;
    if (!study.observations->groups.empty() && (has_classes || outcomes.model().output == Output::quantiles)) {
        const Measure share = metrics::measure_of(has_classes ? MetricId::accuracy : MetricId::pi_coverage);
        unit_worth_ =
            unit_worth(influence_->pooled_score(share), measure_variance(influence_->losses(share), study.cpu),
                       static_cast<double>(study.observations->targets.size()));
    }
}

Spread SplitIntervals::measured_spread(const Measure& measure, const ReducedScores& scores) const {
    const UnitLosses losses = influence_->losses(measure);
    Spread spread = spread_of(losses, scores, freedom_, study_.cpu);
    if (!losses.folds.empty() && spread.losses.independent > 0 && Scale::of(measure, units_).is_loss()) {
        std::call_once(drawn_, [&] {
            resamples_.emplace(influence_->units_with_loss().size(), study_.statistics.seed, study_.cpu);
        });
        spread.worse_end = resamples_->worse_end(losses, measure.better, study_.statistics.level);
    }
    return spread;
}

/// The best that the fit on all rows may score, where the plan's fits score `centre`.
double SplitIntervals::hoped_score(const Measure& measure, const Scale& scale, double centre) const {
    // A learning curve asks about fits on a part of the rows, and an average of many such has seen them all.
    if (outcomes_.is_smaller()) {
        return undefined;
    }
    const auto better_of = [&](double a, double b) {
        return measure.better == Better::lower ? std::fmin(a, b) : std::fmax(a, b);
    };
    const PlanSummary& plan = study_.plan.summary;
    const auto fits = static_cast<double>(plan.splits - outcomes_.failed_splits());
    const double share = 1 - static_cast<double>(outcomes_.test_rows()) / fits /
                                 static_cast<double>(study_.observations->targets.size());
    double hoped = influence_->averaged_score(measure);
    if (!study_.plan.partitions && measure.pools()) {
        hoped += centre - influence_->pooled_score(measure.working());
    }
    // Averaging also takes out a model's own noise. No classifier's error falls faster than its rows grow.
    if (const double most = scale.improved(centre, share, measure.better);
        outcomes_.format().classes > 0 && !std::isnan(hoped)) {
        hoped = better_of(hoped, most) == hoped ? most : hoped;
    }
    if (has_many_samples(study_) && (plan.repeats == 1 || plan.kind == PlanKind::holdout)) {
        // With nothing to average, the usual rates serve: the features over the rows, or else the root of the rows.
        const double excess = static_cast<double>(study_.data.features) / units_.all * (1 / share - 1);
        hoped = better_of(
            hoped,
            scale.improved(centre, is_linear(outcomes_.model()) ? 1 / (1 + excess) : std::sqrt(share), measure.better));
    }
    return hoped;
}

Interval SplitIntervals::adaptive(const Measure& measure, const ReducedScores& scores) const {
    Spread spread = measured_spread(measure, scores);
    if (has_many_samples(study_) && study_.plan.summary.repeats == 1) {
        spread.losses.covariance = 0;
    }
    const Scale scale = Scale::of(measure, units_).with_unit_worth(unit_worth_);
    const double level = study_.statistics.level;
    Interval interval = adaptive_interval(scale, spread, scores.centre(),
                                          {hoped_score(measure, scale, scores.centre()), measure.better}, level);
    // Average precision runs high on small folds, but not on a whole repeat.
    if (measure.is(MetricId::average_precision) && spread.losses.mean < scores.centre()) {
        interval.low = std::min(interval.low, adaptive_interval(scale, spread, spread.losses.mean, {}, level).low);
    }
    if (measure.is(MetricId::calibration_slope)) {
        // Held-out risks shrink by p / chi-square, and those of new rows only by (p - 2) / chi-square (Copas, 1983).
        const double variance = score_uncertainty(spread).variance;
        interval.high += 2 * variance / std::max(scores.centre(), std::sqrt(variance));
    }
    return from_working(measure, interval);
}

Interval SplitIntervals::on_added_folds(const Measure& measure, const ReducedScores& scores, Estimate& estimate) const {
    if (const std::size_t failed = added_->outcomes_.failed_splits(); failed > outcomes_.failed_splits()) {
        add_note(estimate.note, fmt::format("{} of the folds behind the interval failed", failed));
    }
    const Interval found =
        added_->adaptive(measure, metrics::reduce_scores(*added_study_, added_->outcomes_, {&measure, 1}).front());
    const double own = estimate.estimate;
    if (std::isnan(found.low) || (found.low <= own && own <= found.high)) {
        return found;
    }
    // Given splits may hold out something harder than random folds do, such as whole sites.
    return hull(found, influence_ ? adaptive(measure, scores) : Interval{own, own});
}

Interval SplitIntervals::nested(const Measure& measure, Estimate& estimate) const {
    const metrics::MetricInfo* info = measure.working().info;
    if (info == nullptr || !info->row_mean) {
        return {};
    }
    const NestedEstimate found = nested_estimate(study_, outcomes_, info->id, *influence_);
    if (std::isnan(found.centre)) {
        add_note(estimate.note, "nested-cv needs every fit to succeed, and two samples or groups in each fold");
        return {};
    }
    const Scale scale = Scale::of(measure, units_);
    estimate.estimate = measure.from_working(scale.clipped({found.centre, found.centre}).low);
    return from_working(measure,
                        scale.clipped(normal_interval(found.centre, found.standard_error, study_.statistics.level)));
}

Interval SplitIntervals::blocks(const Measure& measure, const ReducedScores& scores) const {
    // For a mean over equal blocks, the jackknife's variance is that of the blocks' scores over their number.
    const Uncertainty uncertainty{scores.jackknife_variance, scores.folds - 1};
    const double quantile = uncertainty.quantile(study_.statistics.level);
    const Scale scale = Scale::of(measure, units_);
    const double reach = quantile * std::sqrt(uncertainty.variance);
    const Interval between = scale.is_share() ? scale.clipped({scores.centre() - reach, scores.centre() + reach})
                                              : scale.around(scores.centre(), uncertainty.variance, quantile);
    if (std::isnan(between.low) || measure.info == nullptr) {
        return from_working(measure, between);
    }
    // A few blocks may agree by luck.
    Spread of_rows = measured_spread(measure, scores);
    of_rows.losses.covariance = 0;
    return from_working(measure,
                        hull(between, adaptive_interval(scale, of_rows, scores.centre(), {undefined, measure.better},
                                                        study_.statistics.level)));
}

Interval SplitIntervals::around_split_mean(const Measure& measure, const ReducedScores& scores,
                                           Estimate& estimate) const {
    const double level = study_.statistics.level;
    const bool single_rows = outcomes_.test_rows() + outcomes_.failed_splits() == study_.plan.summary.splits;
    if (study_.plan.partitions && single_rows && measure.info != nullptr && !measure.info->row_mean) {
        return {};  // One row's RMSE is its MAE, so the mean of the splits would be another metric.
    }
    double reach = undefined;
    if (method_of(estimate.method) == Method::corrected_t) {
        const Uncertainty uncertainty = corrected_uncertainty(study_, outcomes_, scores.splits);
        reach = uncertainty.quantile(level) * std::sqrt(uncertainty.variance);
    } else {
        const bool spread = method_of(estimate.method) == Method::spread;
        reach = normal_quantile(upper_end(level)) *
                std::sqrt(spread ? metrics::variance_of(scores.splits) : halved_variance(outcomes_, measure));
    }
    const double mean = study_.plan.has_single_draws() ? estimate.estimate : metrics::mean_of(scores.splits);
    if (reach > 0 && std::abs(mean - estimate.estimate) > reach / 4) {
        add_note(estimate.note, fmt::format("the interval is centred on the mean of the folds, {:.3g}", mean));
    }
    return Scale::of(measure, units_).clipped({mean - reach, mean + reach});
}

Interval SplitIntervals::by_method(const Measure& measure, const ReducedScores& scores, Estimate& estimate) const {
    switch (method_of(estimate.method)) {
        case Method::adaptive:
            return added_ ? on_added_folds(measure, scores, estimate) : adaptive(measure, scores);
        case Method::percentile:
            return scores.splits.count > 1 ? percentile_interval(scores.per_split, study_.statistics.level)
                                           : Interval{};
        case Method::block_t:
            return blocks(measure, scores);
        case Method::nested_cv:
            return nested(measure, estimate);
        default:
            return around_split_mean(measure, scores, estimate);
    }
}

void SplitIntervals::add(const Measure& measure, const ReducedScores& scores, Estimate& estimate) const {
    const double level = study_.statistics.level;
    const Method chosen = method_of(study_.statistics.interval);
    estimate.method = study_.statistics.interval;
    if (chosen == Method::none) {
        return;
    }
    if (study_.plan.added_splits() > 0 && !added_) {
        estimate.method = name_of(Method::none);
        add_note(estimate.note, lacks_added_folds_note);
        return;
    }
    if (measure.is(MetricId::auc) && estimate.estimate == 0.5 && is_constant(outcomes_)) {
        estimate.low = estimate.high = 0.5;
        return;
    }
    Interval interval = by_method(measure, scores, estimate);
    constexpr std::size_t few_test_rows = 20;
    if (study_.plan.has_single_draws() &&
        (measure.is(MetricId::r2) || measure.is(MetricId::q2) || measure.is(MetricId::rpd)) &&
        outcomes_.test_rows() < few_test_rows * study_.plan.summary.splits) {
        add_note(estimate.note, "a mean over test sets that are too small for it; prefer k-fold");
    }
    const Method other = study_.plan.partitions ? Method::adaptive : method_for_scores(study_.plan.summary.kind);
    if (std::isnan(interval.low) && !added_ && (study_.plan.partitions || chosen == Method::adaptive)) {
        estimate.method = name_of(other);
        interval = by_method(measure, scores, estimate);
    }
    const Scale scale = Scale::of(measure, units_);
    if (interval.low == interval.high && scale.is_share() && chosen != Method::spread) {
        interval = scale.around(estimate.estimate, 0, normal_quantile(upper_end(level)));
        add_note(estimate.note,
                 "the splits' scores do not vary, so the interval is Wilson's, from the number of samples or groups");
    }
    if (std::isnan(interval.low)) {
        add_note(estimate.note, "too few splits have a score for an interval");
    }
    set_ends(estimate, interval);
}

}  // namespace foldspan::inference
