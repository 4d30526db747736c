#include "models/compose/interval_scores.hpp"

#include "models/core/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace foldspan::models {
namespace {

void require_finite(Rows predictions) {
    const std::span values(predictions.data, predictions.rows * predictions.cols);
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
        throw Error("a prediction is not a finite number");
    }
}

/// What a fit says about one row before calibration: a point, or two quantiles, put in order if they cross.
std::pair<double, double> raw_ends(Rows predictions, std::size_t column) {
    if (predictions.rows == 1) {
        return {predictions[0][column], predictions[0][column]};
    }
    return std::minmax(predictions[1][column], predictions[2][column]);
}

/// How far the score of a class lies below the best of the others.
double shortfall(std::span<const double> scores, std::size_t label) {
    double best = -HUGE_VAL;
    for (std::size_t other = 0; other < scores.size(); ++other) {
        best = other != label ? std::max(best, scores[other]) : best;
    }
    return best - scores[label];
}

void write_ends(const IntervalOptions& options, std::span<const ConformityScores> scores,
                std::span<const Matrix> predictions, MutableRows out) {
    std::vector<double> negated_lows(predictions.size());
    std::vector<double> highs(predictions.size());
    for (std::size_t row = 0; row < out.rows; ++row) {
        for (std::size_t fit = 0; fit < predictions.size(); ++fit) {
            const auto [low, high] = raw_ends(predictions[fit].view(), predictions[fit].cols() - out.rows + row);
            negated_lows[fit] = -low;
            highs[fit] = high;
        }
        const bool calibrated = options.method != IntervalMethod::quantile;
        double low = -(calibrated ? conformal_bound(scores, negated_lows, options.level) : negated_lows[0]);
        double high = calibrated ? conformal_bound(scores, highs, options.level) : highs[0];
        // Calibration may shrink an interval to nothing; its middle covers no less.
        if (low > high) {
            low = high = (low + high) / 2;
        }
        out[row][0] = predictions[0][0][predictions[0].cols() - out.rows + row];
        out[row][1] = low;
        out[row][2] = high;
    }
}

/// A class is in the set unless the row falls further short of it than nearly all of its held-out rows did.
void write_sets(double level, const IntervalScores& scores, std::span<const Matrix> predictions, MutableRows out) {
    const std::size_t classes = scores.size();
    std::vector<double> offsets(predictions.size());
    for (std::size_t row = 0; row < out.rows; ++row) {
        const auto scores_of = [&](std::size_t fit) {
            return predictions[fit][0].last((out.rows - row) * classes).first(classes);
        };
        const std::span<const double> own = scores_of(0);
        std::ranges::copy(own, out[row].begin());
        const auto predicted = static_cast<std::size_t>(std::ranges::max_element(own) - own.begin());
        for (std::size_t label = 0; label < classes; ++label) {
            for (std::size_t fit = 0; fit < predictions.size(); ++fit) {
                offsets[fit] = -shortfall(scores_of(fit), label);
            }
            out[row][classes + label] =
                label == predicted || conformal_bound(scores[label], offsets, level) >= 0 ? 1 : 0;
        }
    }
}

}  // namespace

std::vector<ConformityScores> score_held_out(const Labels& labels, std::span<const Index> rows, Rows predictions) {
    require_finite(predictions);
    const std::size_t classes = labels.classes;
    std::vector<std::vector<double>> sizes(std::max<std::size_t>(classes, 1));
    std::vector<std::vector<Index>> units(sizes.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const double target = labels.targets[rows[i]];
        const std::size_t list = classes > 0 ? static_cast<std::size_t>(target) : 0;
        if (classes > 0) {
            sizes[list].push_back(shortfall(predictions[0].subspan(i * classes, classes), list));
        } else {
            const auto [low, high] = raw_ends(predictions, i);
            sizes[list].push_back(std::max(low - target, target - high));
        }
        units[list].push_back(labels.units.empty() ? rows[i] : labels.units[rows[i]]);
    }
    std::vector<ConformityScores> scores(sizes.size());
    std::ranges::transform(sizes, units, scores.begin(), conformity_scores);
    return scores;
}

void write_intervals(const IntervalOptions& options, const IntervalScores& scores, std::span<const Matrix> predictions,
                     MutableRows out) {
    for (const Matrix& fit : predictions) {
        require_finite(fit.view());
    }
    if (scores.size() > 1) {
        write_sets(options.level, scores, predictions, out);
    } else {
        write_ends(options, scores.front(), predictions, out);
    }
}

void warn_if_unbounded(double level, const IntervalScores& scores, Notes& notes) {
    const auto has_too_few = [&](const std::vector<ConformityScores>& fits) {
        std::size_t units = 0;
        for (const ConformityScores& fit : fits) {
            units += fit.units;
        }
        return units < units_needed(level);
    };
    if (std::ranges::any_of(scores, has_too_few)) {
        warn(notes, fmt::format("{}. At a level of {}, at least {} are needed{}. Add data, or lower the level of the "
                                "predictions: n of them allow n / (n + 1).",
                                scores.size() > 1 ? "Some classes are in every prediction set: they have too few "
                                                    "held-out samples or groups to be ruled out"
                                                  : "The prediction intervals have no bound: there are too few "
                                                    "held-out samples or groups to set their width",
                                level, units_needed(level), scores.size() > 1 ? " in each class" : ""));
    }
}

}  // namespace foldspan::models
