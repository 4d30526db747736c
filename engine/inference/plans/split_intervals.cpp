#include "data/observations.hpp"
#include "inference/adaptive/rule.hpp"
#include "inference/methods.hpp"
#include "inference/plans/estimates.hpp"
#include "inference/plans/extra_splits.hpp"
#include "inference/plans/variances.hpp"
#include "inference/stats/distributions.hpp"

#include <fmt/core.h>

namespace foldspan::inference {
namespace {

Interval from_working(const Measure& measure, Interval interval) {
    return {measure.from_working(interval.low), measure.from_working(interval.high)};
}

}  // namespace

SplitIntervals::SplitIntervals(const StudyInfo& study, const ModelOutcomes& outcomes)
    : study_(study),
      outcomes_(outcomes),
      units_(study, outcomes),
      freedom_(unit_freedom(data::rows_by_unit(*study.observations))) {
    if (!study.plan.partitions || method_of(study.statistics.interval) == Method::none) {
        return;
    }
    influence_.emplace(study, outcomes);
    const bool has_classes = outcomes.format().classes > 0;
    if (!study.observations->groups.empty() && (has_classes || outcomes.model().output == Output::quantiles)) {
        const Measure share = metrics::measure_of(has_classes ? MetricId::accuracy : MetricId::pi_coverage);
        unit_worth_ =
            unit_worth(influence_->pooled_score(share), measure_variance(influence_->losses(share), study.cpu),
                       static_cast<double>(study.observations->targets.size()));
    }
}

Interval SplitIntervals::adaptive(const Measure& measure, const metrics::ReducedScores& scores) const {
    const Spread spread = spread_of(influence_->losses(measure), scores, freedom_, study_.cpu);
    const Scale scale = Scale::of(measure, units_).with_unit_worth(unit_worth_);
    const double level = study_.statistics.level;
    // A learning curve asks about fits on a part of the rows, and an average of many such has seen them all.
    const double averaged = outcomes_.is_smaller() ? undefined : influence_->averaged_score(measure);
    Interval interval = adaptive_interval(scale, spread, scores.centre(), {averaged, measure.better}, level);
    // Average precision runs high on small folds, but not on a whole repeat.
    if (measure.is(MetricId::average_precision) && spread.losses.mean < scores.centre()) {
        interval.low = std::min(interval.low, adaptive_interval(scale, spread, spread.losses.mean, {}, level).low);
    }
    return from_working(measure, interval);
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
    const double reach = normal_quantile(upper_end(study_.statistics.level)) * found.standard_error;
    estimate.estimate = measure.from_working(scale.clipped({found.centre, found.centre}).low);
    return from_working(measure, scale.clipped({found.centre - reach, found.centre + reach}));
}

Interval SplitIntervals::blocks(const Measure& measure, const metrics::ReducedScores& scores) const {
    // For a mean over equal blocks, the jackknife's variance is that of the blocks' scores over their number.
    const Uncertainty uncertainty{scores.jackknife_variance, scores.folds - 1};
    const double quantile = uncertainty.quantile(study_.statistics.level);
    const Scale scale = Scale::of(measure, units_);
    if (scale.is_share()) {
        const double reach = quantile * std::sqrt(uncertainty.variance);
        return scale.clipped({scores.centre() - reach, scores.centre() + reach});
    }
    return from_working(measure, scale.around(scores.centre(), uncertainty.variance, quantile));
}

Interval SplitIntervals::around_split_mean(const Measure& measure, const metrics::ReducedScores& scores,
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

void SplitIntervals::add(const Measure& measure, const metrics::ReducedScores& scores, Estimate& estimate) const {
    const double level = study_.statistics.level;
    const Method chosen = method_of(study_.statistics.interval);
    estimate.method = study_.statistics.interval;
    if (chosen == Method::none) {
        return;
    }
    Interval interval;
    if (chosen == Method::percentile) {
        interval = scores.splits.count > 1 ? percentile_interval(scores.per_split, level) : Interval{};
    } else if (chosen == Method::block_t) {
        interval = blocks(measure, scores);
    } else if (chosen == Method::nested_cv) {
        interval = nested(measure, estimate);
    } else if (chosen != Method::adaptive) {
        interval = around_split_mean(measure, scores, estimate);
    }
    constexpr std::size_t few_test_rows = 20;
    if (study_.plan.has_single_draws() &&
        (measure.is(MetricId::r2) || measure.is(MetricId::q2) || measure.is(MetricId::rpd)) &&
        outcomes_.test_rows() < few_test_rows * study_.plan.summary.splits) {
        add_note(estimate.note, "a mean over test sets that are too small for it; prefer k-fold");
    }
    if (std::isnan(interval.low) && study_.plan.partitions) {
        estimate.method = name_of(Method::adaptive);
        interval = adaptive(measure, scores);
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
    estimate.low = interval.low;
    estimate.high = interval.high;
}

}  // namespace foldspan::inference
