#include "inference/stats/basics.hpp"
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
    double weight = 1;
};

struct Point {
    double x = 0;
    double y = 0;
};

/// In the order of the rows, so that all models show the same sample.
std::vector<Prediction> first_predictions(const Observations& observations, std::size_t width,
                                          std::span<const HeldOut> kept) {
    const Labels labels = metrics::scoring_labels(observations);
    std::vector<Prediction> predictions(observations.targets.size());
    for (const HeldOut& split : kept) {
        if (split.outputs.size() != split.rows.size() * width) {
            continue;
        }
        for (std::size_t i = 0; i < split.rows.size(); ++i) {
            const Index row = split.rows[i];
            if (predictions[row].outputs == nullptr) {
                predictions[row] = {observations.targets[row], &split.outputs[i * width], labels.weight(row)};
            }
        }
    }
    std::erase_if(predictions,
                  [](const Prediction& prediction) { return prediction.outputs == nullptr || prediction.weight == 0; });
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

/// From the rows of one class, and about `outside_share` of all rows from the other classes, which stand for all those.
std::vector<metrics::Tie> rank_class(const std::vector<Prediction>& predictions, std::size_t label,
                                     double outside_share) {
    const auto is_outside = [&](const Prediction& row) { return row.truth != static_cast<double>(label); };
    const auto outside_rows = static_cast<double>(std::ranges::count_if(predictions, is_outside));
    const double share = std::min(outside_share * static_cast<double>(predictions.size()) / outside_rows, 1.0);
    std::vector<double> sides;
    std::vector<double> scores;
    std::vector<double> weights;
    for (std::size_t i = 0; const Prediction& row : predictions) {
        if (scattered(i++) < share || !is_outside(row)) {
            sides.push_back(is_outside(row) ? 1 : 0);
            scores.push_back(row.outputs[label]);
            weights.push_back(row.weight / (is_outside(row) ? share : 1));
        }
    }
    return metrics::ties_of({.truth = sides, .outputs = {scores.data(), scores.size(), 1}, .weights = weights}, 0).ties;
}

void add_curves(std::span<const metrics::Tie> ties, const std::string& name, std::size_t most_points, Plots& plots) {
    const auto [outside, inside] = ties.back().so_far;

    std::vector<Point> roc{Point{0, 0}};
    std::vector<Point> precision_recall;
    double roc_area = 0;
    double average_precision = 0;
    Point last;
    for (const metrics::Tie& tie : ties) {
        if (tie.rows[0] + tie.rows[1] == 0) {
            continue;
        }
        const auto [false_alarms, hits] = tie.so_far;
        const Point point{false_alarms / outside, hits / inside};
        const double precision = hits / (hits + false_alarms);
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
        if (const std::vector<metrics::Tie> ties = rank_class(predictions, label, share); !ties.empty()) {
            add_curves(ties, observations.classes[label], most_points, plots);
        }
    }
}

/// The bins hold equally many rows, but equal probabilities stay in one.
Curve reliability_of(const std::vector<Prediction>& predictions, const Observations& observations) {
    constexpr std::size_t most_bins = 10;
    constexpr std::size_t least_rows = 15;
    const std::size_t classes = observations.classes.size();
    std::vector<std::pair<Point, double>> rows = mapped(predictions, [&](const Prediction& row) {
        const std::size_t label = classes == 2 ? observations.positive : metrics::winner_of({row.outputs, classes});
        return std::pair(Point{row.outputs[label], row.truth == static_cast<double>(label) ? 1.0 : 0.0}, row.weight);
    });
    const auto risk = [](const auto& row) { return row.first.x; };
    std::ranges::stable_sort(rows, {}, risk);
    const std::size_t bins = std::clamp<std::size_t>(rows.size() / least_rows, 2, most_bins);
    const double total = sum_over(predictions, &Prediction::weight);
    Curve curve{.name = classes == 2 ? observations.classes[observations.positive] : "", .area = 0};
    Point sum;
    double size = 0;
    for (std::size_t first = 0, end = 1; end <= rows.size(); ++end) {
        const auto [point, weight] = rows[end - 1];
        sum = {sum.x + weight * point.x, sum.y + weight * point.y};
        size += weight;
        if (end == rows.size() ||
            (end * bins / rows.size() > first * bins / rows.size() && risk(rows[end]) > point.x)) {
            curve.x.push_back(sum.x / size);
            curve.y.push_back(sum.y / size);
            curve.area += std::abs(sum.x - sum.y) / total;
            sum = {};
            size = 0;
            first = end;
        }
    }
    return curve;
}

/// Vickers and Elkin's decision curve, at each hundredth of the risk.
Curve net_benefit_of(const std::vector<Prediction>& predictions, const Observations& observations) {
    constexpr std::size_t steps = 100;
    const double total = sum_over(predictions, &Prediction::weight);
    std::array<Point, steps + 1> treated{};  // The shares of all rows that are treated in vain, and rightly.
    for (const auto& [truth, outputs, weight] : predictions) {
        Point& bin =
            treated.at(static_cast<std::size_t>(std::clamp(outputs[observations.positive], 0.0, 1.0) * steps + 1e-9));
        (truth == static_cast<double>(observations.positive) ? bin.y : bin.x) += weight / total;
    }
    std::partial_sum(treated.rbegin(), treated.rend(), treated.rbegin(),
                     [](Point a, Point b) { return Point{a.x + b.x, a.y + b.y}; });
    Curve curve{.name = observations.classes[observations.positive], .area = treated[0].y};
    for (std::size_t step = 1; step < steps; ++step) {
        const double threshold = curve.x.emplace_back(static_cast<double>(step) / steps);
        curve.y.push_back(treated.at(step).y - treated.at(step).x * threshold / (1 - threshold));
    }
    return curve;
}

/// How far the risks of a sample of the rows vary over the replicates that tested them.
void add_stability(const Observations& observations, std::span<const HeldOut> kept, Plots& plots) {
    constexpr std::size_t most_rows = 300;
    constexpr std::size_t fewest_risks = 10;
    const double share = static_cast<double>(most_rows) / static_cast<double>(observations.targets.size());
    std::map<Index, std::vector<double>> risks;
    for (const auto& [rows, predicted, outputs] : kept) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (scattered(rows[i]) < share) {
                risks[rows[i]].push_back(outputs[i * (outputs.size() / rows.size()) + observations.positive]);
            }
        }
    }
    for (auto& [row, own] : risks) {
        if (std::ranges::sort(own); own.size() >= fewest_risks) {
            plots.predicted.push_back(sorted_quantile(own, 0.5));
            plots.low.push_back(sorted_quantile(own, 0.025));
            plots.high.push_back(sorted_quantile(own, 0.975));
        }
    }
}

}  // namespace

Plots plot_data(const StudyInfo& study, Output output, std::span<const HeldOut> kept) {
    const Observations& observations = *study.observations;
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
    if (metrics::has_probabilities(output) && classes == 2) {
        plots.net_benefit = net_benefit_of(predictions, observations);
        if (study.plan.summary.kind == PlanKind::bootstrap || study.plan.summary.bootstrap > 0) {
            add_stability(observations, kept, plots);
        }
    }
    return plots;
}

}  // namespace foldspan::inference
