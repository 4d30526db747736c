#include "inference/split_intervals.hpp"

#include "inference/conservative_z.hpp"
#include "inference/distributions.hpp"
#include "inference/methods.hpp"
#include "inference/nested_cv.hpp"
#include "inference/variances.hpp"

#include <fmt/core.h>

namespace foldspan {
namespace {

Interval from_working(const Measure& measure, Interval interval) {
    return {measure.from_working(interval.low), measure.from_working(interval.high)};
}

}  // namespace

SplitIntervals::SplitIntervals(const Subject& subject, const Evidence& evidence)
    : subject_(subject), evidence_(evidence), units_(subject, evidence) {}

Interval SplitIntervals::adaptive(const Measure& measure, const ReducedScores& scores) const {
    const Uncertainty uncertainty = adaptive_uncertainty(subject_, measure, scores, false);
    return from_working(measure, Scale::of(measure, units_)
                                     .around(scores.centre(), uncertainty.variance,
                                             uncertainty.quantile(subject_.statistics.level), uncertainty.inflation));
}

Interval SplitIntervals::nested(const Measure& measure, Estimate& estimate) const {
    const MetricInfo* info = measure.working().info;
    if (info == nullptr || !info->row_mean) {
        return {};
    }
    const NestedEstimate found = nested_estimate(subject_, evidence_, info->id);
    if (std::isnan(found.centre)) {
        add_note(estimate.note, "nested-cv needs every fit to succeed, and two rows in each fold");
        return {};
    }
    const Scale scale = Scale::of(measure, units_);
    const double reach = normal_quantile(upper_end(subject_.statistics.level)) * found.standard_error;
    estimate.estimate = measure.from_working(scale.clipped({found.centre, found.centre}).low);
    return from_working(measure, scale.clipped({found.centre - reach, found.centre + reach}));
}

Interval SplitIntervals::blocks(const Measure& measure, const ReducedScores& scores) const {
    // For a mean over equal blocks, the jackknife's variance is that of the blocks' scores over their number.
    const Uncertainty uncertainty{scores.jackknife_variance, scores.folds - 1};
    const double quantile = uncertainty.quantile(subject_.statistics.level);
    const Scale scale = Scale::of(measure, units_);
    if (scale.is_share()) {
        const double reach = quantile * std::sqrt(uncertainty.variance);
        return scale.clipped({scores.centre() - reach, scores.centre() + reach});
    }
    return from_working(measure, scale.around(scores.centre(), uncertainty.variance, quantile, 1));
}

Interval SplitIntervals::around_split_mean(const Measure& measure, const ReducedScores& scores,
                                           Estimate& estimate) const {
    const double level = subject_.statistics.level;
    const bool single_rows = evidence_.test_rows() + evidence_.failed_splits() == subject_.plan.summary.splits;
    if (subject_.plan.partitions && single_rows && measure.info != nullptr && !measure.info->row_mean) {
        return {};  // One row's RMSE is its MAE, so the mean of the splits would be another metric.
    }
    double reach = undefined;
    if (estimate.method == method::corrected_t) {
        const Uncertainty uncertainty = corrected_uncertainty(subject_, evidence_, scores.splits);
        reach = uncertainty.quantile(level) * std::sqrt(uncertainty.variance);
    } else {
        const bool spread = estimate.method == method::spread;
        reach = normal_quantile(upper_end(level)) *
                std::sqrt(spread ? variance_of(scores.splits) : halved_variance(evidence_, measure));
    }
    const double mean = mean_of(scores.splits);
    if (reach > 0 && std::abs(mean - estimate.estimate) > reach / 4) {
        add_note(estimate.note, fmt::format("the interval is centred on the mean of the folds, {:.3g}", mean));
    }
    return Scale::of(measure, units_).clipped({mean - reach, mean + reach});
}

void SplitIntervals::add(const Measure& measure, const ReducedScores& scores, Estimate& estimate) const {
    const double level = subject_.statistics.level;
    const std::string& chosen = subject_.statistics.interval;
    estimate.method = chosen;
    if (chosen == method::none) {
        return;
    }
    Interval interval;
    if (chosen == method::percentile) {
        interval = scores.splits.count > 1 ? percentile_interval(scores.per_split, level) : Interval{};
    } else if (chosen == method::block_t) {
        interval = blocks(measure, scores);
    } else if (chosen == method::nested_cv) {
        interval = nested(measure, estimate);
    } else if (chosen != method::adaptive) {
        interval = around_split_mean(measure, scores, estimate);
    }
    if (std::isnan(interval.low) && subject_.plan.partitions) {
        estimate.method = method::adaptive;
        interval = adaptive(measure, scores);
    }
    const Scale scale = Scale::of(measure, units_);
    if (interval.low == interval.high && scale.is_share() && chosen != method::spread) {
        interval = scale.around(estimate.estimate, 0, normal_quantile(upper_end(level)), 1);
        add_note(estimate.note, "the splits' scores do not vary, so the interval is Wilson's on the units");
    }
    if (std::isnan(interval.low)) {
        add_note(estimate.note, "too few splits have a score for an interval");
    }
    estimate.low = interval.low;
    estimate.high = interval.high;
}

}  // namespace foldspan
