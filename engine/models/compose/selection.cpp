#include "models/compose/selection.hpp"

#include "metrics/catalogue.hpp"
#include "metrics/scorer.hpp"
#include "models/core/jobs.hpp"
#include "models/core/training.hpp"

#include <fmt/core.h>

#include <cmath>

namespace foldspan::models {
namespace {

/// Means closer than this share of their size tie. It is well above the rounding of a fast path.
constexpr double tie_tolerance = 1e-9;

double merit(const Standing& standing, Better better) { return metrics::goodness(standing.mean(), better); }

/// The ends of an interval may be infinite; nothing else may.
bool is_usable(Rows outputs, Output output) {
    const std::size_t bad = sum_over(std::span(outputs.data, outputs.rows * outputs.cols), [&](double value) {
        return static_cast<std::size_t>(output == Output::quantiles ? std::isnan(value) : !std::isfinite(value));
    });
    return bad == 0;
}

}  // namespace

double Standing::standard_error(std::size_t repeats) const {
    const auto count = static_cast<double>(folds);
    const double variance = std::max(squares - total * mean(), 0.0) / (count - 1);
    return folds > 1 ? std::sqrt(variance * static_cast<double>(repeats) / count) : undefined;
}

std::optional<std::size_t> best_of(std::span<const Standing> standings, Better better, double slack) {
    const std::size_t most_folds = std::ranges::max(standings, {}, &Standing::folds).folds;
    if (most_folds == 0) {
        return std::nullopt;
    }
    double best = -HUGE_VAL;
    for (const Standing& standing : standings) {
        if (standing.folds == most_folds) {
            best = std::max(best, merit(standing, better));
        }
    }
    const double good_enough = std::isfinite(best) ? best - tie_tolerance * std::abs(best) - slack : best;
    const auto first = std::ranges::find_if(standings, [&](const Standing& standing) {
        return standing.folds == most_folds && merit(standing, better) >= good_enough;
    });
    return first == standings.end() ? std::nullopt : std::optional(static_cast<std::size_t>(first - standings.begin()));
}

Selector::Selector(Task task, Output output, std::size_t candidates, TuningRule rule, std::size_t repeats)
    : output_(output),
      candidates_(candidates),
      rule_(rule),
      repeats_(repeats),
      usual_(metric(metrics::default_metric(task))) {}

std::optional<Pick> Selector::pick_by(const Metric& aim, const Labels& labels, std::span<const std::size_t> tried,
                                      std::span<const InnerFold> folds) const {
    std::vector<Standing> standings(candidates_);
    for (const InnerFold& fold : folds) {
        const std::vector<double> truth = gather(labels.targets, fold.split.test);
        const std::vector<Index> rows = data_rows(labels, fold.split.test);
        Matrix all = fold.out;
        const std::vector<double> predicted = metrics::take_decisions(all.mutable_view(), output_);
        for (std::size_t position = 0; position < tried.size(); ++position) {
            const std::size_t candidate = tried[position];
            standings[candidate].is_tried = true;
            const Rows outputs{all.data() + position * truth.size() * all.cols(), truth.size(), all.cols()};
            if (!is_usable(outputs, output_)) {
                continue;
            }
            const double score = aim.score({truth, std::span(predicted).subspan(position * truth.size(), truth.size()),
                                            outputs, output_, labels.classes, labels.positive, rows});
            if (!std::isnan(score)) {
                ++standings[candidate].folds;
                standings[candidate].total += score;
                standings[candidate].squares += score * score;
            }
        }
    }
    std::optional<std::size_t> best = best_of(standings, aim.better);
    if (best && rule_ == TuningRule::one_se) {
        best = best_of(standings, aim.better, std::fmax(standings[*best].standard_error(repeats_), 0));
    }
    return best ? std::optional(Pick{*best, std::move(standings), aim.better}) : std::nullopt;
}

Pick Selector::pick(const Labels& labels, std::span<const std::size_t> tried, std::span<const InnerFold> folds,
                    const Metric* aim, Notes& notes) const {
    std::optional<Pick> best = pick_by(aim != nullptr ? *aim : usual_, labels, tried, folds);
    if (!best && aim != nullptr) {
        best = pick_by(usual_, labels, tried, folds);
        if (best) {
            best->standings.clear();
            warn(notes,
                 fmt::format("tuning went by {}, because {} is undefined in every inner fold", usual_.name, aim->name));
        }
    }
    const auto failed = std::ranges::find_if(folds, [](const InnerFold& fold) { return !fold.failure.empty(); });
    if (!best) {
        throw Error(failed != folds.end() ? failed->failure : "no candidate made finite predictions in an inner fold");
    }
    if (failed != folds.end()) {
        warn(notes, "tuning passed over inner fits that failed: " + failed->failure);
    }
    return std::move(*best);
}

}  // namespace foldspan::models
