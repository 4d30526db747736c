#include "inference/adaptive/rule.hpp"

namespace foldspan::inference {
namespace {

/// Where the covariance was not measured, it is taken to be as large as the independent part. Repeats that agree can
/// show that it is smaller, unless the folds are so small that every repeat makes the same fits.
double assumed_covariance(const Spread& spread) {
    const bool folds_vary = spread.losses.units >= 2 * spread.folds;
    return std::fmin(spread.losses.independent, folds_vary ? (spread.folds - 1) * spread.between_repeats : undefined);
}

/// With a measured covariance counted `weight` times.
Uncertainty weighted(const Spread& spread, double weight) {
    const double measured = spread.losses.covariance;
    const double covariance = std::isnan(measured) ? assumed_covariance(spread) : weight * std::max(measured, 0.0);
    return {spread.losses.independent + covariance + spread.draw_noise, spread.freedom, covariance};
}

}  // namespace

Spread spread_of(const UnitLosses& losses, const ReducedScores& scores, double freedom, CpuLevel cpu) {
    Spread spread{.folds = scores.folds, .freedom = freedom, .between_repeats = metrics::variance_of(scores.repeats)};
    if (losses.folds.empty()) {
        spread.losses = {.units = freedom + 1, .independent = scores.jackknife_variance};
        spread.freedom = combined_freedom(freedom, scores.repeats.count * (scores.folds - 1));
        return spread;
    }
    spread.losses = measure_variance(losses, cpu);
    if (scores.folds == 0 && scores.splits.count == scores.repeats.count && scores.repeats.count > 1) {
        spread.folds = KFold().folds;
        spread.freedom = std::clamp(spread.losses.units - 1, 1.0, freedom);
        spread.draw_noise = spread.between_repeats / scores.repeats.count;
    } else if (!scores.pooled && scores.repeats.count > 1) {
        spread.fold_noise = spread.between_repeats / scores.repeats.count;
    }
    return spread;
}

Uncertainty score_uncertainty(const Spread& spread) { return weighted(spread, 1); }

Interval adaptive_interval(const Scale& scale, const Spread& spread, double estimate, AveragedScore averaged,
                           double level) {
    const Uncertainty uncertainty = score_uncertainty(spread);
    const double quantile = uncertainty.quantile(level);
    const auto around = [&](double centre) {
        return scale.around(centre, uncertainty.variance, quantile, uncertainty.covariance);
    };
    Interval interval = around(estimate);
    if (averaged.better == Better::higher && averaged.score > estimate) {
        interval.high = std::max(interval.high, around(averaged.score).high);
    } else if (averaged.better == Better::lower && averaged.score < estimate) {
        interval.low = std::min(interval.low, around(averaged.score).low);
    }
    // The skew is that of the units' own losses, and not of their covariance. One gross error would send the
    // logarithm's end far beyond any loss that was seen.
    if (const WorseEnd& worse = spread.worse_end; worse.quantile > quantile) {
        const double added = spread.losses.independent * (std::pow(worse.quantile / quantile, 2) - 1);
        const Interval skewed = scale.around(estimate, uncertainty.variance + added, quantile);
        if (averaged.better == Better::lower) {
            interval.high = std::max(interval.high, std::min(skewed.high, estimate + worse.reach));
        } else {
            interval.low = std::min(interval.low, std::max(skewed.low, estimate - worse.reach));
        }
    }
    return interval;
}

double unit_worth(double share, const LossVariance& losses, double rows) {
    const double trials = share * (1 - share) / losses.one_repeat;
    return trials > 0 ? std::min(trials, rows) / losses.units : 1;
}

Uncertainty difference_uncertainty(const Spread& spread, Task task) {
    // A test asks about the methods, and for values about half of the covariance belongs to the two fits alone. Fewer
    // folds train on fewer rows, so their fits vary more between data sets.
    const double weight = (task == Task::regression ? 0.5 : 1) * spread.folds / std::max(spread.folds - 1, 1.0);
    Uncertainty found = weighted(spread, weight);
    if (!std::isnan(found.variance)) {
        found.variance = std::fmax(found.variance, spread.losses.one_repeat) + spread.fold_noise;
    }
    return found;
}

}  // namespace foldspan::inference
