#include "models/compose/selection.hpp"

#include "metrics/catalogue.hpp"
#include "metrics/scorer.hpp"

#include <cmath>

namespace foldspan::models {
namespace {

/// Means closer than this share of their size tie. It is well above the rounding of a fast path.
constexpr double tie_tolerance = 1e-9;

/// The usual two aims, without the sums that other metrics need. Unset for any other.
std::optional<double> quick_score(const metrics::MetricInfo* aim, const Scored& scored) {
    const std::span<const double> truth = scored.truth;
    const Rows outputs = scored.outputs;
    const double total = scored.weights.empty() ? static_cast<double>(truth.size())
                                                : std::reduce(scored.weights.begin(), scored.weights.end());
    if (aim != nullptr && aim->id == metrics::MetricId::rmse && scored.output == Output::values) {
        std::array<double, 8> sums{};
        const auto add = [&](std::size_t first, std::size_t count) {
            for (std::size_t lane = 0; lane < count; ++lane) {
                const double error = outputs.data[first + lane] - truth[first + lane];
                sums[lane] += scored.weight(first + lane) * error * error;
            }
        };
        const std::size_t whole = truth.size() / sums.size() * sums.size();
        for (std::size_t first = 0; first < whole; first += sums.size()) {
            add(first, sums.size());
        }
        add(whole, truth.size() - whole);
        const double squares = sum_over(sums, std::identity());
        return std::isfinite(squares) ? std::optional(std::sqrt(squares / total)) : std::nullopt;
    }
    if (aim != nullptr && aim->id == metrics::MetricId::accuracy && metrics::has_scores(scored.output) &&
        !metrics::has_sets(scored.output) && metrics::is_usable(outputs, scored.output)) {
        return metrics::weigh_hits(scored) / total;
    }
    return std::nullopt;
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
            best = std::max(best, metrics::goodness(standing.mean(), better));
        }
    }
    const double good_enough = std::isfinite(best) ? best - tie_tolerance * std::abs(best) - slack : best;
    const auto first = std::ranges::find_if(standings, [&](const Standing& standing) {
        return standing.folds == most_folds && metrics::goodness(standing.mean(), better) >= good_enough;
    });
    return first == standings.end() ? std::nullopt : std::optional(static_cast<std::size_t>(first - standings.begin()));
}

Selector::Selector(Task task, Output output, std::size_t candidates, TuningRule rule, std::size_t repeats)
    : output_(output),
      candidates_(candidates),
      rule_(rule),
      repeats_(repeats),
      usual_(metric(metrics::default_metric(task))) {}

double Selector::score(const Metric& aim, const Labels& labels, std::span<const Index> test, Scored scored) const {
    scored.output = output_;
    const Rows outputs = scored.outputs;
    const std::optional<double> quick = quick_score(metrics::built_in_of(aim), scored);
    if (quick || !metrics::is_usable(outputs, output_)) {
        return quick.value_or(undefined);
    }
    std::vector<double> own(outputs.data, outputs.data + outputs.rows * outputs.cols);
    const MutableRows decided{own.data(), outputs.rows, outputs.cols};
    const std::vector<double> predicted = metrics::take_decisions(decided, output_);
    return aim.score({scored.truth, predicted, decided, output_, labels.classes, labels.positive,
                      data_rows(labels, test), scored.weights});
}

double Selector::merit(const Metric* aim, const Labels& labels, std::span<const Index> test, Rows outputs) const {
    const Metric& metric = aim != nullptr ? *aim : usual_;
    return metrics::goodness(
        score(metric, labels, test,
              {.truth = gather(labels.targets, test), .outputs = outputs, .weights = gather(labels.weights, test)}),
        metric.better);
}

void Selector::add_fold(const Metric* aim, const Labels& labels, std::span<const std::size_t> tried,
                        std::span<const Index> test, Rows out, std::vector<Standing>& standings) const {
    const std::vector<double> truth = gather(labels.targets, test);
    const std::vector<double> weights = gather(labels.weights, test);
    standings.resize(candidates_);
    for (std::size_t position = 0; position < tried.size(); ++position) {
        Standing& standing = standings[tried[position]];
        standing.is_tried = true;
        const Rows outputs{out.data + position * test.size() * out.cols, test.size(), out.cols};
        if (const double own = score(aim != nullptr ? *aim : usual_, labels, test,
                                     {.truth = truth, .outputs = outputs, .weights = weights});
            !std::isnan(own)) {
            ++standing.folds;
            standing.total += own;
            standing.squares += own * own;
        }
    }
}

std::optional<Pick> Selector::pick(const Metric* aim, std::vector<Standing> standings) const {
    const Better better = (aim != nullptr ? *aim : usual_).better;
    std::optional<std::size_t> best = best_of(standings, better);
    if (best && rule_ == TuningRule::one_se) {
        best = best_of(standings, better, std::fmax(standings[*best].standard_error(repeats_), 0));
    }
    return best ? std::optional(Pick{*best, std::move(standings), better}) : std::nullopt;
}

Pick Selector::pick(const Labels& labels, std::span<const InnerFold> folds, const Metric* aim, Notes& notes) const {
    const auto pick_by = [&](const Metric* own) {
        std::vector<Standing> standings(candidates_);
        for (const InnerFold& fold : folds) {
            add_fold(own, labels, fold.candidates, fold.split.test, fold.out.view(), standings);
        }
        return pick(own, std::move(standings));
    };
    std::optional<Pick> best = pick_by(aim);
    if (!best && aim != nullptr) {
        best = pick_by(&usual_);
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
