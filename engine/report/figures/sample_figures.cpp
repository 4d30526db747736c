#include "report/figures/figures.hpp"

namespace foldspan::report {
namespace {

/// A circle, a square, a triangle, a cross, a diamond, a triangle on its tip, and a plus.
constexpr std::array<std::string_view, line_styles> outlines{ring,
                                                             "m-2.7-2.7h5.4v5.4h-5.4z",
                                                             "m0-3.7l3.4 6h-6.8z",
                                                             cross,
                                                             "m0-3.8l3.8 3.8l-3.8 3.8l-3.8-3.8z",
                                                             "m0 3.7l3.4-6h-6.8z",
                                                             "m-4 0h8m-4-4v8"};

/// Adds the samples to a chart, marked by class or by third of the target's values.
Panel scatter_panel(const View& view, std::string title, Chart chart, const Points& points,
                    const std::vector<double>& targets) {
    std::vector<std::string> names = view.result().data.classes;
    const std::vector<double> sorted = finite_sorted(targets);
    if (names.size() > outlines.size() || sorted.empty()) {
        chart.shapes.push_back(marks(points, "line0 mark", ring));
        return {std::move(title), std::move(chart)};
    }
    std::vector<double> cuts =
        first_indices<double>(std::max<std::size_t>(names.size(), 1) - 1);  // The top of each group but the last.
    if (names.empty()) {
        cuts = {sorted[(sorted.size() - 1) / 3], sorted[2 * (sorted.size() - 1) / 3]};
        names = {fmt::format("up to {:.4g}", cuts[0]), fmt::format("up to {:.4g}", cuts[1]),
                 fmt::format("above {:.4g}", cuts[1])};
    }
    std::vector<Points> groups(names.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
        groups[static_cast<std::size_t>(std::ranges::lower_bound(cuts, targets[i]) - cuts.begin())].push_back(
            points[i]);
    }
    std::vector<LegendEntry> legend;
    for (std::size_t i = 0; i < groups.size(); ++i) {
        legend.push_back({fmt::format("line{} mark", i), view.class_label(names[i]), outlines.at(i)});
        chart.shapes.push_back(marks(groups[i], legend[i].style, legend[i].outline));
    }
    return {std::move(title), std::move(chart), legend};
}

Panel score_panel(const View& view, const Explanation& explanation) {
    const auto& components = explanation.rotated.empty() ? explanation.components : explanation.rotated;
    const std::vector<double> rows(explanation.samples.rows.begin(), explanation.samples.rows.end());
    const auto axis = [&](std::size_t i) {
        return Axis{i < components.size() ? fmt::format("{} ({:.1f}%)", components[i].name, 100 * components[i].r2x)
                                          : "Row"};
    };
    const Points points = points_of(components[0].scores, components.size() > 1 ? components[1].scores : rows);
    return scatter_panel(view, "Scores", {axis(0), axis(1)}, points, explanation.samples.targets);
}

/// Names the samples beyond a limit, the farthest first.
Panel distance_panel(const View& view, const Explanation::Samples& samples) {
    const Points points = points_of(samples.t2, samples.q);
    Chart chart{{"T², within the plane", {0, 0}},
                {"Q, off the plane", {0, 0}},
                {vertical(samples.t2_limit), horizontal(samples.q_limit)}};
    const auto excess = [&](std::size_t i) {
        const double ratio = std::fmax(samples.q[i] / samples.q_limit, samples.t2[i] / samples.t2_limit);
        return ratio > 1 ? ratio : undefined;
    };
    for (const std::size_t i : top_indices(points.size(), points.size(), excess)) {
        chart.names.emplace_back(points[i],
                                 row_label(view, samples.rows[i], samples.names.empty() ? "" : samples.names[i]));
    }
    Panel panel = scatter_panel(view, "Distances", std::move(chart), points, samples.targets);
    panel.legend.clear();  // That of the scores serves for both.
    return panel;
}

}  // namespace

Figure samples_figure(const View& view, const Explanation& explanation) {
    const Explanation::Samples& samples = explanation.samples;
    const std::size_t all = view.result().data.rows;
    Figure figure{.caption = samples.rows.size() < all ? fmt::format("{} of the {} rows.", samples.rows.size(), all)
                                                       : "The rows.",
                  .per_row = 2};
    if (!explanation.components.empty()) {
        figure.panels.push_back(score_panel(view, explanation));
        figure.caption +=
            " Scores come from the fit to all rows, and each axis gives its share of the features' variance.";
        figure.caption +=
            std::isfinite(explanation.r2y) ? " PLS sets even noise apart in such a plot, so it is no evidence." : "";
    }
    if (!samples.q.empty()) {
        figure.panels.push_back(distance_panel(view, samples));
        figure.caption +=
            " Distances come from fits that held the row out, and rows beyond the dashed limits are named.";
    }
    return figure;
}

}  // namespace foldspan::report
