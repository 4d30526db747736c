#include "inference/adaptive/unit_losses.hpp"

#include "kernels/arrays.hpp"

namespace foldspan::inference {
namespace {

using kernels::adapt;

struct FoldSums {
    double count = 0;
    double sum = 0;
    double squares = 0;
};

/// Of one repeat's values that are not NaN.
std::vector<FoldSums> sums_by_fold(const UnitLosses& losses, std::size_t repeat, std::span<const double> values) {
    const auto folds = std::span(losses.folds).subspan(repeat * values.size(), values.size());
    std::vector<FoldSums> sums(std::size_t{1} + std::ranges::max(folds));
    for (std::size_t unit = 0; unit < values.size(); ++unit) {
        if (const double value = values[unit]; !std::isnan(value)) {
            FoldSums& fold = sums[folds[unit]];
            fold = {fold.count + 1, fold.sum + value, fold.squares + value * value};
        }
    }
    return sums;
}

}  // namespace

UnitLosses::UnitLosses(std::size_t repeats, std::size_t units) : values(repeats, units), folds(repeats * units) {
    std::fill_n(values.data(), folds.size(), undefined);
}

UnitLosses operator-(UnitLosses a, const UnitLosses& b) {
    auto left = adapt(std::span(a.values.data(), a.folds.size()));
    xt::noalias(left) -= adapt(std::span(b.values.data(), b.folds.size()));
    return a;
}

UnitMeans unit_means(const UnitLosses& losses) {
    UnitMeans found{std::vector<double>(losses.values.cols()), std::vector<double>(losses.values.cols())};
    auto counts = adapt(std::span(found.counts));
    auto means = adapt(std::span(found.means));
    for (std::size_t repeat = 0; repeat < losses.values.rows(); ++repeat) {
        const auto row = adapt(losses.values[repeat]);
        xt::noalias(counts) += xt::where(xt::equal(row, row), 1.0, 0.0);
        xt::noalias(means) += xt::where(xt::equal(row, row), row, 0.0);
    }
    xt::noalias(means) /= counts;
    return found;
}

LossVariance measure_variance(const UnitLosses& losses, CpuLevel cpu) {
    const auto moments_of = kernels::reducers_kernels(cpu).moments;
    const Moments all = moments_of(losses.values.data(), losses.folds.size());
    const auto variance = [&](const Moments& between, double covariance) {
        return LossVariance{.mean = metrics::mean_of(between),
                            .units = between.count,
                            .independent = metrics::variance_of_mean(between),
                            .one_repeat = all.squares / all.count / between.count,
                            .covariance = covariance};
    };
    if (losses.values.rows() == 1) {
        return variance(all, undefined);
    }
    const std::size_t units = losses.values.cols();
    const UnitMeans found = unit_means(losses);
    const auto counts = adapt(std::span(found.counts));
    const auto means = adapt(std::span(found.means));
    std::vector<double> work(units);
    auto deviations = adapt(std::span(work));

    double products = 0;
    double pairs = 0;
    for (std::size_t repeat = 0; repeat < losses.values.rows(); ++repeat) {
        // The loss less the mean of the other repeats. A unit with one loss gets 0 / 0.
        xt::noalias(deviations) = (adapt(losses.values[repeat]) - means) * counts / (counts - 1.0);
        for (const FoldSums& fold : sums_by_fold(losses, repeat, work)) {
            products += fold.sum * fold.sum - fold.squares;
            pairs += fold.count * (fold.count - 1);
        }
    }
    return variance(moments_of(found.means.data(), units), pairs > 0 ? products / pairs : undefined);
}

double mean_fold_noise(const UnitLosses& losses) {
    double noise = 0;
    double folds = 0;
    for (std::size_t repeat = 0; repeat < losses.values.rows(); ++repeat) {
        for (const FoldSums& fold : sums_by_fold(losses, repeat, losses.values[repeat])) {
            noise += (fold.squares - fold.sum * fold.sum / fold.count) / (fold.count - 1) / fold.count;
            ++folds;
        }
    }
    return noise / folds;
}

}  // namespace foldspan::inference
