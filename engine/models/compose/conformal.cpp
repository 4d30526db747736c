#include "models/compose/conformal.hpp"

#include "base/text.hpp"
#include "models/core/jobs.hpp"

#include <fmt/core.h>

#include <cmath>
#include <unordered_map>

namespace foldspan::models {
namespace {

/// 0.7 x 10 must count as 7, and three thirds as 1, whichever way doubles round them.
constexpr double rounding = 1e-11;

double total_weight(std::span<const ConformityScores> fits) {
    return sum_over(fits, [](const ConformityScores& fit) { return fit.weights.back(); });
}

/// The sizes of one fit that may still be the bound.
struct Window {
    const ConformityScores* fit;
    double offset;
    std::size_t first;
    std::size_t end;
    std::size_t below = 0;  ///< With `up_to`: where the current guess would go.
    std::size_t up_to = 0;

    [[nodiscard]] std::size_t size() const { return end - first; }

    void place(double guess) {
        const double* sizes = fit->sizes.data();
        const auto point = [&](auto before) {
            return static_cast<std::size_t>(std::partition_point(sizes + first, sizes + end, before) - sizes);
        };
        below = point([&](double size) { return offset + size < guess; });
        up_to = point([&](double size) { return offset + size <= guess; });
    }
    [[nodiscard]] double weight_to(std::size_t place) const { return fit->weights[place] - fit->weights[first]; }
};

/// The middle of the widest window. Among equals it takes one from the middle, as quickselect would.
double guess_from(std::span<const Window> windows) {
    const Window* widest = &windows[windows.size() / 2];
    for (const Window& window : windows) {
        widest = window.size() > widest->size() ? &window : widest;
    }
    return widest->offset + widest->fit->sizes[widest->first + widest->size() / 2];
}

void require_finite(Rows predictions) {
    const std::span values(predictions.data, predictions.rows * predictions.cols);
    refuse_if(!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
              "a prediction is not a finite number");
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

ConformityScores conformity_scores(std::span<const double> sizes, std::span<const Index> units,
                                   std::span<const double> weights) {
    const Labels labels{.weights = weights};
    std::unordered_map<Index, std::pair<double, double>> by_unit;  // Its rows, and their weight.
    for (std::size_t row = 0; row < units.size(); ++row) {
        ++by_unit[units[row]].first;
        by_unit[units[row]].second += labels.weight(row);
    }
    ConformityScores scores{.units = by_unit.size()};
    scores.squares = sum_over(
        units, [&](Index unit) { return std::pow(by_unit[unit].second, 2) / std::pow(by_unit[unit].first, 3); });
    std::vector<std::size_t> order = first_indices<std::size_t>(sizes.size());
    std::ranges::stable_sort(order, {}, [&](std::size_t row) { return sizes[row]; });
    for (const std::size_t row : order) {
        scores.sizes.push_back(sizes[row]);
        scores.weights.push_back(scores.weights.back() + labels.weight(row) / by_unit[units[row]].first);
    }
    return scores;
}

void scale_weights(std::span<ConformityScores> fits) {
    const double total = total_weight(fits);
    const double with_new = total + sum_over(fits, &ConformityScores::squares) / total;
    const double factor = total > 0 ? static_cast<double>(sum_over(fits, &ConformityScores::units) + 1) / with_new : 0;
    for (ConformityScores& fit : fits) {
        std::ranges::transform(fit.weights, fit.weights.begin(), [factor](double weight) { return weight * factor; });
    }
}

std::size_t units_needed(double level) {
    const double share = level * (1 - rounding);
    return static_cast<std::size_t>(std::ceil(share / (1 - share)));
}

double conformal_bound(std::span<const ConformityScores> fits, std::span<const double> offsets, double level) {
    std::vector<Window> windows;
    windows.reserve(fits.size());
    std::size_t units = 0;
    for (std::size_t fit = 0; fit < fits.size(); ++fit) {
        units += fits[fit].units;
        if (fits[fit].units > 0) {
            windows.push_back({&fits[fit], offsets[fit], 0, fits[fit].sizes.size()});
        }
    }
    double wanted = level * (1 - rounding) * static_cast<double>(units + 1);
    double bound = HUGE_VAL;
    while (!windows.empty()) {
        const double guess = guess_from(windows);
        double weight = 0;
        for (Window& window : windows) {
            window.place(guess);
            weight += window.weight_to(window.up_to);
        }
        const bool enough = weight >= wanted;
        if (enough) {
            bound = guess;
        } else {
            wanted -= weight;
        }
        for (Window& window : windows) {
            (enough ? window.end : window.first) = enough ? window.below : window.up_to;
        }
        std::erase_if(windows, [](const Window& window) { return window.size() == 0; });
    }
    return bound;
}

void keep_only_bound(std::span<ConformityScores> fits, double level) {
    ConformityScores& last = fits.back();
    const double bound = conformal_bound({&last, 1}, std::array{0.0}, level);
    if (last.units == sum_over(fits, &ConformityScores::units) && std::isfinite(bound)) {
        last = {{bound}, {0, static_cast<double>(last.units)}, last.units};
    }
}

std::vector<ConformityScores> score_held_out(const Labels& labels, std::span<const Index> rows, Rows predictions) {
    require_finite(predictions);
    const std::size_t classes = labels.classes;
    std::vector<std::vector<double>> sizes(std::max<std::size_t>(classes, 1));
    std::vector<std::vector<Index>> members(sizes.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const double target = labels.targets[rows[i]];
        const std::size_t list = classes > 0 ? static_cast<std::size_t>(target) : 0;
        if (classes > 0) {
            sizes[list].push_back(shortfall(predictions[0].subspan(i * classes, classes), list));
        } else {
            const auto [low, high] = raw_ends(predictions, i);
            sizes[list].push_back(std::max(low - target, target - high));
        }
        members[list].push_back(rows[i]);
    }
    return mapped(sizes.size(), [&](std::size_t list) {
        const std::vector<Index>& own = members[list];
        return conformity_scores(sizes[list], labels.units.empty() ? own : gather(labels.units, own),
                                 gather(labels.weights, own));
    });
}

void write_intervals(const IntervalOptions& options, const IntervalScores& scores, std::span<const Matrix> predictions,
                     MutableRows out) {
    std::ranges::for_each(predictions, require_finite, &Matrix::view);
    if (scores.size() > 1) {
        write_sets(options.level, scores, predictions, out);
    } else {
        write_ends(options, scores.front(), predictions, out);
    }
}

void warn_if_unbounded(double level, const IntervalScores& scores, Notes& notes) {
    const auto is_short = [&](const auto& fits) {
        return total_weight(fits) <
               level * (1 - rounding) * static_cast<double>(sum_over(fits, &ConformityScores::units) + 1);
    };
    if (std::ranges::any_of(scores, is_short)) {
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
