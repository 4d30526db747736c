#include "base/text.hpp"
#include "inference/adaptive/rule.hpp"
#include "inference/methods.hpp"

#include <foldspan/intervals.hpp>

#include <set>

namespace foldspan::study {
namespace {

using inference::Method;
using metrics::moments_of;

void check(const SplitScores& given) {
    refuse_if(given.plan == PlanKind::test || given.plan >= PlanKind::custom,
              "no interval is known for the scores of the plan '{}'. Give its predictions to score().",
              to_string(given.plan));
    refuse_if(given.units < 2,
              "SplitScores::units is under 2. Give the number of groups in the data, or of rows without groups.");
    refuse_if(given.plan == PlanKind::kfold &&
                  (given.folds < 2 || given.folds > given.units || given.scores.size() % given.folds != 0),
              "{} scores on {} units are not whole repeats of {} folds. Set SplitScores::folds, and give NaN for a fit "
              "that failed.",
              given.scores.size(), given.units, given.folds);
    refuse_if(given.plan == PlanKind::holdout &&
                  (std::isnan(given.test_share) || given.test_share <= 0 || given.test_share >= 1),
              "a holdout needs SplitScores::test_share, such as 0.2.");
    const auto is_wrong = [&](double score) {
        return std::isinf(score) || (given.are_shares && (score < 0 || score > 1));
    };
    if (const auto wrong = std::ranges::find_if(given.scores, is_wrong); wrong != given.scores.end()) {
        throw_error("score {} (from 0) is {}. Give {}, or NaN for a fit that failed.", wrong - given.scores.begin(),
                    *wrong, given.are_shares ? "a share from 0 to 1" : "a finite number");
    }
    refuse_if(moments_of(given.scores).count < 2,
              "an interval needs the scores of at least 2 splits. For one test set, give its predictions to score().");
}

inference::Uncertainty uncertainty_of(const SplitScores& given) {
    if (given.plan == PlanKind::holdout) {
        return inference::corrected_uncertainty(moments_of(given.scores), given.test_share / (1 - given.test_share));
    }
    if (inference::method_for_scores(given.plan) != Method::adaptive) {
        return inference::independent_uncertainty(moments_of(given.scores));
    }
    const std::size_t folds = given.plan == PlanKind::kfold ? given.folds : given.scores.size();
    std::vector<double> means;
    std::vector<double> variances;
    for (std::size_t first = 0; first < given.scores.size(); first += folds) {
        const kernels::Moments repeat = moments_of(std::span(given.scores).subspan(first, folds));
        means.push_back(metrics::mean_of(repeat));
        variances.push_back(inference::independent_uncertainty(repeat).variance);
    }
    const metrics::ReducedScores scores{.per_split = {},
                                        .splits = {},
                                        .repeats = moments_of(means),
                                        .jackknife_variance = metrics::mean_of(moments_of(variances)),
                                        .folds = static_cast<double>(folds)};
    return inference::score_uncertainty(
        inference::spread_of({}, scores, static_cast<double>(given.units - 1), CpuLevel::baseline));
}

std::string note_on(const SplitScores& given) {
    std::string note;
    if (const auto scored = static_cast<std::size_t>(moments_of(given.scores).count); scored < given.scores.size()) {
        note = fmt::format("from {} of {} splits", scored, given.scores.size());
    }
    if (given.plan == PlanKind::leave_one_out ||
        (given.plan == PlanKind::kfold && given.folds == given.scores.size())) {
        inference::add_note(note, inference::assumed_covariance_note);
    }
    return note;
}

void check(const HeldOutLosses& given) {
    const std::size_t size = given.losses.size();
    refuse_if(size == 0 || given.units.size() != size || given.folds.size() != size ||
                  (!given.repeats.empty() && given.repeats.size() != size),
              "there are {} losses, {} units, {} folds and {} repeats. Give one of each for every prediction.", size,
              given.units.size(), given.folds.size(), given.repeats.size());
    const auto wrong = std::ranges::find_if(given.losses, [](double loss) { return !std::isfinite(loss); });
    if (wrong != given.losses.end()) {
        throw_error("loss {} (from 0) is {}. Give a finite one, or leave out the fold that failed.",
                    wrong - given.losses.begin(), *wrong);
    }
}

/// Each number's place among the distinct ones.
std::vector<Index> renumbered(const std::vector<Index>& numbers) {
    std::vector<Index> sorted = numbers;
    sort_distinct(sorted);
    return mapped(
        numbers, [&](Index own) { return static_cast<Index>(std::ranges::lower_bound(sorted, own) - sorted.begin()); });
}

bool are_errors(std::span<const double> losses) {
    return std::ranges::all_of(losses, [](double loss) { return loss == 0 || loss == 1; });
}

struct MeanLoss {
    double mean = 0;
    inference::Spread spread{};
    double rows = 0;  ///< In a repeat.
    inference::UnitLosses losses{};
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
    refuse_if(fits.size() < 2 * repeat_count || repeat_count * unit_count > 2 * size,
              "these losses are not from k-fold cross-validation, in which each repeat has 2 folds or more and tests "
              "every unit. Keep a unit's number the same in all repeats. For other plans, use SplitScores.");

    const double mean = std::accumulate(given.losses.begin(), given.losses.end(), 0.0) / static_cast<double>(size);
    inference::UnitLosses losses(repeat_count, unit_count);
    std::vector<double> unit_rows(unit_count);
    const double units_per_row = static_cast<double>(repeat_count * unit_count) / static_cast<double>(size);
    for (std::size_t i = 0; i < size; ++i) {
        double& value = losses.values[repeats[i]][units[i]];
        Index& fold = losses.folds[repeats[i] * unit_count + units[i]];
        refuse_if(!std::isnan(value) && fold != folds[i],
                  "loss {} (from 0) puts unit {} in a second fold of one repeat. Keep each unit whole, and number the "
                  "repeats.",
                  i, given.units[i]);
        value = (std::isnan(value) ? 0 : value) + (given.losses[i] - mean) * units_per_row;
        fold = folds[i];
        ++unit_rows[units[i]];
    }
    const double fold_count = static_cast<double>(fits.size()) / static_cast<double>(repeat_count);
    return {mean,
            {inference::measure_variance(losses, CpuLevel::baseline), fold_count, inference::unit_freedom(unit_rows)},
            static_cast<double>(size) / static_cast<double>(repeat_count),
            losses};
}

std::string note_on(const inference::Spread& spread) {
    return std::string(std::isnan(spread.losses.covariance) ? inference::assumed_covariance_note : "");
}

Comparison untested(const char* metric, Method method, double gap, const std::string& note) {
    return {.a = "a", .b = "b", .metric = metric, .test = name_of(method), .difference = gap, .note = note};
}

}  // namespace
}  // namespace foldspan::study

namespace foldspan {

Estimate score_interval(const SplitScores& scores, double level) {
    using namespace inference;
    check_level(level);
    study::check(scores);
    const double mean = metrics::moments_of(scores.scores).mean;
    const Method method = inference::method_for_scores(scores.plan);
    const Uncertainty uncertainty = study::uncertainty_of(scores);
    const Scale scale = scores.are_shares ? Scale::of_share(static_cast<double>(scores.units)) : Scale::unbounded();
    const Scale form = method == Method::adaptive || uncertainty.variance == 0 ? scale : Scale::unbounded();
    const Interval ends = method == Method::percentile && uncertainty.variance > 0
                              ? percentile_interval(scores.scores, level)
                              : scale.clipped(form.around(mean, uncertainty.variance, uncertainty.quantile(level),
                                                          uncertainty.covariance));
    return {mean, ends.low, ends.high, name_of(method), study::note_on(scores)};
}

Comparison score_difference(const SplitScores& a, const SplitScores& b, double level) {
    using namespace inference;
    check_level(level);
    study::check(a);
    study::check(b);
    refuse_if(a.scores.size() != b.scores.size() || a.plan != b.plan || a.folds != b.folds || a.units != b.units,
              "the two models' scores differ in their number, plan, folds or units. Score both on the same splits.");
    SplitScores gaps = a;
    std::ranges::transform(a.scores, b.scores, gaps.scores.begin(), std::minus());
    const Method method = inference::method_for_scores(a.plan);
    Comparison comparison = study::untested("score", method, metrics::mean_of(gaps.scores), study::note_on(gaps));
    Uncertainty uncertainty = study::uncertainty_of(gaps);
    if (method == Method::percentile && uncertainty.variance > 0) {
        test_by_percentiles(comparison, gaps.scores, level);
    } else {
        if (a.are_shares && uncertainty.variance == 0) {
            uncertainty.variance = unseen_variance(uncertainty, static_cast<double>(a.units), level);
        }
        test_by_student(comparison, uncertainty, level);
    }
    comparison.p_adjusted = comparison.p;
    return comparison;
}

Estimate loss_interval(const HeldOutLosses& losses, double level) {
    using namespace inference;
    check_level(level);
    study::check(losses);
    auto [mean, spread, rows, by_unit] = study::mean_loss(losses);
    Scale scale = std::ranges::min(losses.losses) >= 0 ? Scale::of_loss() : Scale::unbounded();
    if (study::are_errors(losses.losses)) {
        scale = Scale::of_share(spread.losses.units).with_unit_worth(unit_worth(mean, spread.losses, rows));
    }
    if (scale.is_loss()) {
        spread.worse_end =
            LossResamples(by_unit.values.cols(), 0, CpuLevel::baseline).worse_end(by_unit, Better::lower, level);
    }
    const Interval ends = adaptive_interval(scale, spread, mean, {losses.averaged_loss, Better::lower}, level);
    return {mean, ends.low, ends.high, name_of(Method::adaptive), study::note_on(spread)};
}

Comparison loss_difference(const HeldOutLosses& a, const HeldOutLosses& b, Task task, double level) {
    using namespace inference;
    check_level(level);
    study::check(a);
    study::check(b);
    refuse_if(
        a.units != b.units || a.folds != b.folds || a.repeats != b.repeats,
        "the two models' losses differ in their units, folds or repeats. List the same predictions in the same order.");
    HeldOutLosses gaps = a;
    std::ranges::transform(a.losses, b.losses, gaps.losses.begin(), std::minus());
    const auto [mean, spread, rows, by_unit] = study::mean_loss(gaps);
    Uncertainty uncertainty = difference_uncertainty(spread, task);
    if (study::are_errors(a.losses) && study::are_errors(b.losses)) {
        const double trials = uncertainty.variance == 0 ? spread.losses.units : rows;
        uncertainty.variance = std::max(uncertainty.variance, unseen_variance(uncertainty, trials, level));
    }
    Comparison comparison = study::untested("loss", Method::adaptive, mean, study::note_on(spread));
    test_by_student(comparison, uncertainty, level);
    comparison.p_adjusted = comparison.p;
    return comparison;
}

}  // namespace foldspan
