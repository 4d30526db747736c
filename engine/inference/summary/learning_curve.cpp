#include "inference/summary/summary.hpp"
#include "metrics/catalogue.hpp"

#include <cmath>

namespace foldspan::inference {
namespace {

/// The place of the size that is half of the last.
constexpr std::size_t half = 2;
static_assert(metrics::learning_shares[half] == 0.5);

/// The score at `size`, by the power law a + b n^-c that fits these points best.
double power_law_at(std::span<const double> sizes, std::span<const double> scores, double size) {
    constexpr int steps = 40;
    constexpr double steepest = 2;
    const double mean_score = metrics::mean_of(scores);
    double best = undefined;
    double most_explained = -1;
    for (int step = 1; step <= steps; ++step) {
        const auto terms = mapped(sizes, [&](double rows) { return std::pow(rows / size, -steepest * step / steps); });
        const Moments term = metrics::moments_of(terms);
        const double products =
            sum_over(terms.size(), [&](std::size_t i) { return (terms[i] - term.mean) * scores[i]; });
        if (products * products / term.squares > most_explained) {
            most_explained = products * products / term.squares;
            best = mean_score + products / term.squares * (1 - term.mean);
        }
    }
    return best;
}

/// Only if each size beats the last, and the first half of the curve foretells the gain of the second.
double doubled_score(const LearningCurve& curve, Better better) {
    constexpr double tolerance = 0.5;
    const std::span<const double> scores = curve.estimate;
    const auto is_no_gain = [&](double before, double after) {
        return !(goodness(after, better) > goodness(before, better));
    };
    if (!std::isnan(metrics::ideal_of(better)) || std::ranges::adjacent_find(scores, is_no_gain) != scores.end()) {
        return undefined;
    }
    const double last = scores.back();
    const double foretold =
        power_law_at(std::span(curve.rows).first(half + 1), scores.first(half + 1), curve.rows.back());
    if (!(std::abs(foretold - last) <= tolerance * std::abs(last - scores[half]))) {
        return undefined;
    }
    // The law gives the step, so that the curve goes on from its last point. It must stay within the metric's range.
    const double doubled = last + power_law_at(curve.rows, scores, 2 * curve.rows.back()) -
                           power_law_at(curve.rows, scores, curve.rows.back());
    const double bound = better == Better::lower ? 0 : 1;
    return (last - bound) * (doubled - bound) > 0 ? doubled : undefined;
}

}  // namespace

LearningCurve learning_curve_of(const StudyInfo& study, const ModelOutcomes& outcomes) {
    // Other methods need splits of their own, which the smaller sizes lack.
    StudyInfo plain = study;
    plain.statistics.interval.clear();
    plain.statistics.compare.clear();
    plain.statistics.control.clear();
    plain.statistics.specificity = undefined;
    resolve_statistics(plain, {&outcomes.model(), 1});
    plain.plan.summary.added_folds = plain.plan.summary.added_repeats = 0;

    LearningCurve curve;
    const Better better = main_measure(plain).better;
    const auto add_size = [&](const ModelOutcomes& size) {
        const MetricResult score = summarise_model(plain, size).metric(plain.statistics.metric);
        curve.rows.push_back(static_cast<double>(size.train_rows()) /
                             static_cast<double>(size.records().size() - size.failed_splits()));
        curve.estimate.push_back(score.estimate);
        curve.low.push_back(score.low);
        curve.high.push_back(score.high);
    };
    std::ranges::for_each(outcomes.smaller(), add_size);
    add_size(outcomes);

    const bool falls = better == Better::lower || curve.estimate.back() > metrics::ideal_of(better);
    const ModelOutcomes& halved = outcomes.smaller()[half];
    const Comparison gain = compare_all_pairs(plain, {falls ? halved : outcomes, falls ? outcomes : halved}).front();
    curve.gain = {gain.difference, gain.low, gain.high, gain.test, gain.note};
    curve.doubled = doubled_score(curve, better);
    return curve;
}

}  // namespace foldspan::inference
