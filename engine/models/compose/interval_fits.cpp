#include "models/compose/interval_fits.hpp"

#include "base/indices.hpp"
#include "metrics/catalogue.hpp"
#include "models/core/jobs.hpp"
#include "resample/draws.hpp"
#include "resample/plan_info.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::models {
namespace {

/// Far above the streams that a model forks for its trees or its inner folds.
constexpr std::uint64_t own_streams = std::uint64_t{1} << 62U;

Split calibration_split(double share, const Labels& labels, const resample::Units& units, const Random& random) {
    if (labels.times.empty()) {
        const std::size_t held_out = resample::held_out_units({.test_share = share}, units.size());
        return resample::draw_holdout(units, std::min(held_out, units.size() - 1), random);
    }
    const auto parts = std::clamp<std::size_t>(static_cast<std::size_t>(std::round(1 / share)), 2, units.size());
    Split latest = resample::forward_split(units, labels, parts - 1, parts - 2);
    if (latest.train.empty()) {
        throw Error("no rows come before the latest ones, which calibrate the intervals. Use a smaller gap");
    }
    return latest;
}

}  // namespace

IntervalFits::IntervalFits(const IntervalOptions& options, const Labels& labels, const Split& outer,
                           const Random& random) {
    const Split whole{outer.train, outer.counts, {}};
    if (options.method == IntervalMethod::quantile || options.method == IntervalMethod::none) {
        splits_ = {whole};
        return;
    }
    resample::Units units(labels, outer, labels.classes > 0);
    if (units.size() < 2) {
        throw Error("prediction intervals need at least 2 training rows or groups. Use more data");
    }
    const Random dealer = random.fork(own_streams);
    if (options.method == IntervalMethod::cv_plus) {
        splits_ = inner_splits(labels, outer, options.folds, dealer);
        splits_.insert(splits_.begin(), whole);
    } else if (options.method == IntervalMethod::jackknife_plus) {
        splits_ = {whole};
        left_out_ = first_indices(units.size());
        units_ = std::move(units);
    } else {
        splits_ = {calibration_split(options.calibration_share, labels, units, dealer)};
    }
}

Split IntervalFits::split(std::size_t fit) const {
    Split split = fit < splits_.size() ? splits_[fit] : units_->split(left_out_, left_out_[fit - splits_.size()]);
    // Bootstrap copies of a row say nothing new about the errors.
    std::ranges::sort(split.test);
    split.test.erase(std::unique(split.test.begin(), split.test.end()), split.test.end());
    return split;
}

Context IntervalFits::context(std::size_t fit, const Context& outer) {
    Context context = without_notes(outer);
    if (fit > 0) {
        context.random = outer.random.fork(own_streams + fit);
    }
    // The wrapped model gives no intervals, so it cannot be tuned for them.
    const metrics::MetricInfo* aim = context.metric == nullptr ? nullptr : metrics::find_metric(context.metric->name);
    if (aim != nullptr && (aim->needs == metrics::Needs::quantiles || aim->needs == metrics::Needs::sets)) {
        context.metric = nullptr;
    }
    return context;
}

}  // namespace foldspan::models
