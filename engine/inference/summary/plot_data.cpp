#include "inference/stats/rank_tests.hpp"
#include "inference/summary/summary.hpp"
#include "metrics/outputs.hpp"
#include "metrics/scorer.hpp"

#include <cmath>

namespace foldspan::inference {
namespace {

constexpr std::size_t most_scatter_rows = 500;
/// Beyond this many scores, over all curves, the rows outside a curve's class are sampled and weighted.
constexpr std::size_t most_sorted_scores = 1'000'000;

struct Prediction {
    double truth = 0;
    const double* outputs = nullptr;
};

struct Point {
    double x = 0;
    double y = 0;
};

/// In the order of the rows, so that all models show the same sample.
std::vector<Prediction> first_predictions(const Observations& observations, std::size_t width,
                                          std::span<const metrics::HeldOut> kept) {
    std::vector<Prediction> predictions(observations.targets.size());
    for (const metrics::HeldOut& split : kept) {
        if (split.outputs.size() != split.rows.size() * width) {
            continue;
        }
        for (std::size_t i = 0; i < split.rows.size(); ++i) {
            const Index row = split.rows[i];
            if (predictions[row].outputs == nullptr) {
                predictions[row] = {observations.targets[row], &split.outputs[i * width]};
            }
        }
    }
    std::erase_if(predictions, [](const Prediction& prediction) { return prediction.outputs == nullptr; });
    return predictions;
}

/// Spreads positions evenly over [0, 1). Unlike a stride, the golden ratio falls in with no pattern in the rows.
double scattered(std::size_t position) {
    return static_cast<double>(std::uint64_t{position} * 0x9e3779b97f4a7c15U >> 11U) * 0x1p-53;
}

void add_scatter(const std::vector<Prediction>& predictions, Output output, Plots& plots) {
    const double share = static_cast<double>(most_scatter_rows) / static_cast<double>(predictions.size());
    for (std::size_t i = 0; i < predictions.size() && plots.truth.size() < most_scatter_rows; ++i) {
        if (scattered(i) >= share) {
            continue;
        }
        plots.truth.push_back(predictions[i].truth);
        plots.predicted.push_back(predictions[i].outputs[0]);
        if (output == Output::quantiles) {
            plots.low.push_back(predictions[i].outputs[1]);
            plots.high.push_back(predictions[i].outputs[2]);
        }
    }
}

/// Adds a point to a curve, which keeps none inside a horizontal or vertical run.
void extend(std::vector<Point>& points, Point point) {
    if (const std::size_t size = points.size(); size >= 2) {
        const Point before = points[size - 2];
        const Point last = points[size - 1];
        if ((before.x == last.x && last.x == point.x) || (before.y == last.y && last.y == point.y)) {
            points.pop_back();
        }
    }
    points.push_back(point);
}

/// At most `most` points, evenly spaced along the curve, with both its ends.
Curve thinned(std::span<const Point> points, const std::string& name, double area, std::size_t most) {
    std::vector<double> walked(points.size());
    for (std::size_t i = 1; i < points.size(); ++i) {
        walked[i] = walked[i - 1] + std::abs(points[i].x - points[i - 1].x) + std::abs(points[i].y - points[i - 1].y);
    }
    const double step = points.size() <= most ? 0 : walked.back() / static_cast<double>(most - 2);
    Curve curve{.name = name, .area = area};
    double next = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (walked[i] >= next || i + 1 == points.size()) {
            curve.x.push_back(std::round(points[i].x * 1e4) / 1e4);
            curve.y.push_back(std::round(points[i].y * 1e4) / 1e4);
            next = walked[i] + step;
        }
    }
    return curve;
}

/// The rows of one class, and about `outside_share` of all rows from the other classes.
std::vector<Tie> rank_class(const std::vector<Prediction>& predictions, std::size_t label, double outside_share) {
    const auto is_outside = [&](const Prediction& row) { return row.truth != static_cast<double>(label); };
    const auto outside_rows = static_cast<double>(std::ranges::count_if(predictions, is_outside));
    const double share = outside_share * static_cast<double>(predictions.size()) / std::max(outside_rows, 1.0);
    std::vector<double> truth;
    std::vector<double> scores;
    for (std::size_t i = 0; i < predictions.size(); ++i) {
        if (!is_outside(predictions[i]) || scattered(i) < share) {
            truth.push_back(predictions[i].truth);
            scores.push_back(predictions[i].outputs[label]);
        }
    }
    return ties_of(truth, label, scores).ties;
}

/// The ties stand for `rows` rows.
void add_curves(std::span<const Tie> ties, std::size_t rows, const std::string& name, std::size_t most_points,
                Plots& plots) {
    const auto [outside, inside] = ties.back().so_far;
    const double outside_weight = (static_cast<double>(rows) - inside) / outside;
    std::vector<Point> roc{Point{0, 0}};
    std::vector<Point> precision_recall;
    double roc_area = 0;
    double average_precision = 0;
    Point last;
    for (const Tie& tie : ties) {
        if (tie.rows[0] + tie.rows[1] == 0) {
            continue;
        }
        const auto [false_alarms, hits] = tie.so_far;
        const Point point{false_alarms / outside, hits / inside};
        const double precision = hits / (hits + false_alarms * outside_weight);
        extend(roc, point);
        // Steps, so that the area under the curve is the average precision.
        extend(precision_recall, {last.y, precision});
        extend(precision_recall, {point.y, precision});
        roc_area += (point.x - last.x) * (point.y + last.y) / 2;
        average_precision += (point.y - last.y) * precision;
        last = point;
    }
    plots.roc.push_back(thinned(roc, name, roc_area, most_points));
    plots.precision_recall.push_back(thinned(precision_recall, name, average_precision, most_points));
}

void add_class_curves(const std::vector<Prediction>& predictions, const Observations& observations, Plots& plots) {
    const std::size_t classes = observations.classes.size();
    const std::size_t curves = classes == 2 ? 1 : classes;
    const std::size_t most_points = std::clamp<std::size_t>(1500 / curves, 40, 200);
    const double share = static_cast<double>(most_sorted_scores) / static_cast<double>(curves * predictions.size());
    for (const std::size_t label : metrics::ranked_classes(classes, observations.positive)) {
        if (const std::vector<Tie> ties = rank_class(predictions, label, share); !ties.empty()) {
            add_curves(ties, predictions.size(), observations.classes[label], most_points, plots);
        }
    }
}

/// The bins hold equally many rows, but equal probabilities stay in one.
Curve reliability_of(const std::vector<Prediction>& predictions, const Observations& observations) {
    constexpr std::size_t most_bins = 10;
    constexpr std::size_t least_rows = 15;
    const std::size_t classes = observations.classes.size();
    std::vector<Point> rows;
    for (const auto& [truth, outputs] : predictions) {
        const auto likeliest = static_cast<std::size_t>(std::max_element(outputs, outputs + classes) - outputs);
        const std::size_t label = classes == 2 ? observations.positive : likeliest;
        rows.push_back({outputs[label], truth == static_cast<double>(label) ? 1.0 : 0.0});
    }
    std::ranges::stable_sort(rows, {}, &Point::x);
    const std::size_t bins = std::clamp<std::size_t>(rows.size() / least_rows, 2, most_bins);
    Curve curve{.name = classes == 2 ? observations.classes[observations.positive] : "", .area = 0};
    Point sum;
    for (std::size_t first = 0, end = 1; end <= rows.size(); ++end) {
        sum = {sum.x + rows[end - 1].x, sum.y + rows[end - 1].y};
        if (end == rows.size() ||
            (end * bins / rows.size() > first * bins / rows.size() && rows[end].x > rows[end - 1].x)) {
            curve.x.push_back(sum.x / static_cast<double>(end - first));
            curve.y.push_back(sum.y / static_cast<double>(end - first));
            curve.area += std::abs(sum.x - sum.y) / static_cast<double>(rows.size());
            sum = {};
            first = end;
        }
    }
    return curve;
}

}  // namespace

Plots plot_data(const Observations& observations, Output output, std::span<const metrics::HeldOut> kept) {
    const std::size_t classes = observations.classes.size();
    const std::vector<Prediction> predictions = first_predictions(observations, output_width(output, classes), kept);
    Plots plots;
    if (predictions.empty()) {
        return plots;
    }
    if (classes == 0) {
        add_scatter(predictions, output, plots);
    } else if (output != Output::values) {
        add_class_curves(predictions, observations, plots);
    }
    if (metrics::has_probabilities(output)) {
        plots.reliability = reliability_of(predictions, observations);
    }
    return plots;
}

}  // namespace foldspan::inference
