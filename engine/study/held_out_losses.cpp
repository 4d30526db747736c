#include "inference/adaptive/rule.hpp"
#include "inference/methods.hpp"
#include "inference/metric_scale.hpp"

#include <foldspan/error.hpp>
#include <foldspan/intervals.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace foldspan::study {
namespace {

void check(const HeldOutLosses& given) {
    const std::size_t size = given.losses.size();
    if (size == 0 || given.units.size() != size || given.folds.size() != size ||
        (!given.repeats.empty() && given.repeats.size() != size)) {
        throw Error(fmt::format(
            "there are {} losses, {} units, {} folds and {} repeats. Give one of each for every prediction.", size,
            given.units.size(), given.folds.size(), given.repeats.size()));
    }
    const auto wrong = std::ranges::find_if(given.losses, [](double loss) { return !std::isfinite(loss); });
    if (wrong != given.losses.end()) {
        throw Error(fmt::format("loss {} (from 0) is {}. Give a finite one, or leave out the fold that failed.",
                                wrong - given.losses.begin(), *wrong));
    }
}

/// Each number's place among the distinct ones.
std::vector<Index> renumbered(std::vector<Index> numbers) {
    const std::set distinct(numbers.begin(), numbers.end());
    const std::vector sorted(distinct.begin(), distinct.end());
    for (Index& number : numbers) {
        number = static_cast<Index>(std::ranges::lower_bound(sorted, number) - sorted.begin());
    }
    return numbers;
}

bool are_errors(std::span<const double> losses) {
    return std::ranges::all_of(losses, [](double loss) { return loss == 0 || loss == 1; });
}

struct MeanLoss {
    double mean = 0;
    inference::Spread spread{};
    double rows = 0;  ///< In a repeat.
};

MeanLoss mean_loss(const HeldOutLosses& given) {
    const std::size_t size = given.losses.size();
    const std::vector<Index> units = renumbered(given.units);
    const std::vector<Index> folds = renumbered(given.folds);
    const std::vector<Index> repeats = given.repeats.empty() ? std::vector<Index>(size) : renumbered(given.repeats);
    const std::size_t unit_count = std::size_t{1} + std::ranges::max(units);
    const std::size_t repeat_count = std::size_t{1} + std::ranges::max(repeats);
    std::set<std::pair<Index, Index>> fits;
    for (std::size_t i = 0; i < size; ++i) {
        fits.emplace(repeats[i], folds[i]);
    }
    // Failed folds may be missing, but most units must be tested in each repeat.
    if (fits.size() < 2 * repeat_count || repeat_count * unit_count > 2 * size) {
        throw Error(
            "these losses are not from k-fold cross-validation, in which each repeat has 2 folds or more and tests "
            "every unit. Keep a unit's number the same in all repeats. For other plans, use SplitScores.");
    }

    const double mean = std::accumulate(given.losses.begin(), given.losses.end(), 0.0) / static_cast<double>(size);
    inference::UnitLosses losses(repeat_count, unit_count);
    std::vector<double> unit_rows(unit_count);
    const double units_per_row = static_cast<double>(repeat_count * unit_count) / static_cast<double>(size);
    for (std::size_t i = 0; i < size; ++i) {
        double& value = losses.values[repeats[i]][units[i]];
        Index& fold = losses.folds[repeats[i] * unit_count + units[i]];
        if (!std::isnan(value) && fold != folds[i]) {
            throw Error(
                fmt::format("loss {} (from 0) puts unit {} in a second fold of one repeat. Keep each unit whole, and "
                            "number the repeats.",
                            i, given.units[i]));
        }
        value = (std::isnan(value) ? 0 : value) + (given.losses[i] - mean) * units_per_row;
        fold = folds[i];
        ++unit_rows[units[i]];
    }
    const double fold_count = static_cast<double>(fits.size()) / static_cast<double>(repeat_count);
    return {mean,
            {inference::measure_variance(losses, CpuLevel::baseline), fold_count, inference::unit_freedom(unit_rows)},
            static_cast<double>(size) / static_cast<double>(repeat_count)};
}

std::string note_on(const inference::Spread& spread) {
    return std::string(std::isnan(spread.losses.covariance) ? inference::assumed_covariance_note : "");
}

}  // namespace
}  // namespace foldspan::study

namespace foldspan {

Estimate loss_interval(const HeldOutLosses& losses, double level) {
    using namespace inference;
    check_level(level);
    study::check(losses);
    const auto [mean, spread, rows] = study::mean_loss(losses);
    Scale scale = std::ranges::min(losses.losses) >= 0 ? Scale::of_loss() : Scale::unbounded();
    if (study::are_errors(losses.losses)) {
        scale = Scale::of_share(spread.losses.units).with_unit_worth(unit_worth(mean, spread.losses, rows));
    }
    const Interval ends = adaptive_interval(scale, spread, mean, {losses.averaged_loss, Better::lower}, level);
    return {mean, ends.low, ends.high, name_of(Method::adaptive), study::note_on(spread)};
}

Comparison loss_difference(const HeldOutLosses& a, const HeldOutLosses& b, Task task, double level) {
    using namespace inference;
    check_level(level);
    study::check(a);
    study::check(b);
    if (a.units != b.units || a.folds != b.folds || a.repeats != b.repeats) {
        throw Error(
            "the two models' losses differ in their units, folds or repeats. List the same predictions in the same "
            "order.");
    }
    HeldOutLosses gaps = a;
    std::ranges::transform(a.losses, b.losses, gaps.losses.begin(), std::minus());
    const auto [mean, spread, rows] = study::mean_loss(gaps);
    Uncertainty uncertainty = difference_uncertainty(spread, task);
    if (study::are_errors(a.losses) && study::are_errors(b.losses)) {
        const double trials = uncertainty.variance == 0 ? spread.losses.units : rows;
        uncertainty.variance = std::max(uncertainty.variance, unseen_variance(uncertainty, trials, level));
    }
    Comparison comparison{.a = "a",
                          .b = "b",
                          .metric = "loss",
                          .test = name_of(Method::adaptive),
                          .difference = mean,
                          .note = study::note_on(spread)};
    test_by_student(comparison, uncertainty, level);
    comparison.p_adjusted = comparison.p;
    return comparison;
}

}  // namespace foldspan
