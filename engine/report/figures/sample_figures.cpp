#include "report/figures/figures.hpp"

namespace foldspan::report {
namespace {

constexpr double height = 330;

/// The samples' marks: by class, or by third of the target's values.
class Marks {
public:
    Marks(const View& view, std::span<const double> targets) {
        const std::vector<std::string>& classes = view.result().data.classes;
        const std::vector<double> sorted = finite_sorted({targets.begin(), targets.end()});
        if (classes.size() > Path::shapes || sorted.empty()) {
            shapes_.resize(targets.size());
            return;
        }
        const std::array cuts{sorted[(sorted.size() - 1) / 3], sorted[2 * (sorted.size() - 1) / 3]};
        const std::vector<std::string> thirds{fmt::format("up to {:.4g}", cuts[0]),
                                              fmt::format("up to {:.4g}", cuts[1]),
                                              fmt::format("above {:.4g}", cuts[1])};
        for (const std::string& name : classes.empty() ? thirds : classes) {
            legend_.push_back({style_of(legend_.size()), view.class_label(name), legend_.size()});
        }
        for (const double target : targets) {
            shapes_.push_back(classes.empty()
                                  ? static_cast<std::size_t>(std::ranges::lower_bound(cuts, target) - cuts.begin())
                                  : static_cast<std::size_t>(target));
        }
    }

    [[nodiscard]] const std::vector<LegendEntry>& legend() const { return legend_; }

    void draw(Chart& chart, std::span<const double> x, std::span<const double> y) const {
        std::array<Path, Path::shapes> paths;
        for (std::size_t i = 0; i < x.size(); ++i) {
            if (std::isfinite(x[i]) && std::isfinite(y[i])) {
                paths.at(shapes_[i]).mark(chart.at(x[i], y[i]), shapes_[i]);
            }
        }
        for (std::size_t shape = 0; shape < paths.size(); ++shape) {
            chart.draw(paths.at(shape), style_of(shape));
        }
    }

private:
    static std::string style_of(std::size_t shape) { return fmt::format("line{} mark", shape); }

    std::vector<std::size_t> shapes_;
    std::vector<LegendEntry> legend_;
};

Axis axis_of(const Explanation::Component& component) {
    return {fmt::format("{} ({:.1f}%)", component.name, 100 * component.r2x), range_of(component.scores)};
}

Panel score_panel(const Explanation& explanation, const Marks& marks) {
    const auto& components = explanation.rotated.empty() ? explanation.components : explanation.rotated;
    const std::vector<double> rows(explanation.samples.rows.begin(), explanation.samples.rows.end());
    const bool has_two = components.size() > 1;
    Chart chart(panel_width(2), height, axis_of(components[0]),
                has_two ? axis_of(components[1]) : Axis{"Row", range_of(rows)});
    marks.draw(chart, components[0].scores, has_two ? components[1].scores : rows);
    return {"Scores", chart.markup(), marks.legend()};
}

/// Names the samples beyond a limit, the farthest first, so long as no two names meet.
void name_outliers(const View& view, const Explanation::Samples& samples, Chart& chart) {
    constexpr std::size_t most = 12;
    constexpr double gap = 6;
    constexpr double line = 15;
    const auto excess = [&](std::size_t i) {
        return std::fmax(std::fmax(samples.q[i] / samples.q_limit, samples.t2[i] / samples.t2_limit), 0);
    };
    const std::vector<std::size_t> order = top_indices(samples.q.size(), samples.q.size(), excess);
    struct Place {
        double left;
        double right;
        double y;
    };
    std::vector<Place> taken;
    for (std::size_t rank = 0; rank < order.size() && taken.size() < most && excess(order[rank]) > 1; ++rank) {
        const std::size_t i = order[rank];
        const std::string name =
            fitted(row_label(view, samples.rows[i], samples.names.empty() ? "" : samples.names[i]), 120);
        const Point at = chart.at(samples.t2[i], samples.q[i]);
        const double width = text_width(name, 11);
        const double left = at.x + gap + width < chart.x().to() ? at.x + gap : at.x - gap - width;
        const Place place{left, left + width, std::min(at.y, chart.y().from() - gap)};
        if (std::ranges::none_of(taken, [&](const Place& other) {
                return place.left < other.right && other.left < place.right && std::abs(place.y - other.y) < line;
            })) {
            chart.text({left > at.x ? place.left : place.right, place.y}, name, left > at.x ? "tick" : "end tick");
            taken.push_back(place);
        }
    }
}

Panel distance_panel(const View& view, const Explanation::Samples& samples, const Marks& marks) {
    const Axis x{"T², within the plane", range_of(samples.t2, 0.0, samples.t2_limit)};
    const Axis y{"Q, off the plane", range_of(samples.q, 0.0, samples.q_limit)};
    Chart chart(panel_width(2), height, x, y);
    chart.line(chart.at(samples.t2_limit, -HUGE_VAL), chart.at(samples.t2_limit, HUGE_VAL), "guide");
    chart.line(chart.at(-HUGE_VAL, samples.q_limit), chart.at(HUGE_VAL, samples.q_limit), "guide");
    marks.draw(chart, samples.t2, samples.q);
    name_outliers(view, samples, chart);
    return {"Distances", chart.markup()};
}

}  // namespace

Figure samples_figure(const View& view, const Explanation& explanation) {
    const Explanation::Samples& samples = explanation.samples;
    const Marks marks(view, samples.targets);
    const std::size_t all = view.result().data.rows;
    Figure figure{.caption = samples.rows.size() < all ? fmt::format("{} of the {} rows.", samples.rows.size(), all)
                                                       : "The rows.",
                  .per_row = 2};
    if (!explanation.components.empty()) {
        figure.panels.push_back(score_panel(explanation, marks));
        figure.caption +=
            " Scores come from the fit to all rows, and each axis gives its share of the features' variance.";
        figure.caption +=
            std::isfinite(explanation.r2y) ? " PLS sets even noise apart in such a plot, so it is no evidence." : "";
    }
    if (!samples.q.empty()) {
        figure.panels.push_back(distance_panel(view, samples, marks));
        figure.caption +=
            " Distances come from fits that held the row out, and rows beyond the dashed limits are named.";
    }
    return figure;
}

}  // namespace foldspan::report
