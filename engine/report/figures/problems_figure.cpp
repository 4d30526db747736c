#include "metrics/catalogue.hpp"
#include "report/figures/figures.hpp"

#include <array>

namespace foldspan::report {
namespace {

constexpr std::size_t most_points = 600;

/// What the figure shows of one model.
struct Plotted {
    const View& view;
    const Problems& problems;
    const Problems::Model& model;
    std::string metric;

    [[nodiscard]] Value score(std::size_t problem) const { return score_of(model, metric, problem); }
    [[nodiscard]] double place(std::size_t problem) const {
        return problems.positions.empty() ? static_cast<double>(problem + 1) : problems.positions[problem];
    }
    /// The problems with a finite score. No others are drawn along an axis.
    [[nodiscard]] std::vector<Index> scored() const {
        return indices_where(problems.names.size(), [&](Index own) { return std::isfinite(score(own).estimate); });
    }
    [[nodiscard]] bool passes(std::size_t problem) const {
        return !model.p.empty() && view.passes(model.p_adjusted[problem]);
    }
};

std::string named_rows(const Plotted& plotted, const Axis& axis) {
    const std::vector<ForestRow> rows = mapped(plotted.problems.names.size(), [&](std::size_t problem) {
        return ForestRow{{plotted.view.label(plotted.problems.names[problem])},
                         plotted.score(problem),
                         plotted.model.p.empty() || plotted.passes(problem)};
    });
    return forest_panel(rows, axis, plotted.view.digits(plotted.metric), undefined).svg;
}

/// Where problems outnumber the pixels, each `run` of neighbours is drawn as its best, within the band of them all.
std::string along_axis(const Plotted& plotted, const Axis& y, Better better, std::size_t run) {
    const Problems& problems = plotted.problems;
    std::vector<Index> order = plotted.scored();
    std::ranges::stable_sort(order, {}, [&](Index problem) { return plotted.place(problem); });
    Axis x{problems.positions.empty()
               ? (problems.kind == "targets" ? "Target" : "Window") + std::string(", in the order given")
               : "Middle of the window",
           {},
           problems.positions.empty() ? 1.0 : 0.0};
    std::ranges::for_each(order, [&](Index problem) { x.range.include(plotted.place(problem)); });
    Chart chart(page_width, 240, x, y);
    Path line;
    Path band;
    Path marks;
    std::vector<Point> back;
    for (std::size_t first = 0; first < order.size(); first += run) {
        const auto some = std::span(order).subspan(first, std::min(run, order.size() - first));
        const Index best = std::ranges::max(
            some, {}, [&](Index own) { return metrics::goodness(plotted.score(own).estimate, better); });
        Range ends;
        for (const Index problem : some) {
            const auto [estimate, low, high] = plotted.score(problem);
            ends.include(std::array{estimate, low, high});
        }
        const double place = plotted.place(best);
        const Point at = chart.at(place, plotted.score(best).estimate);
        line.line(at);
        band.line(chart.at(place, ends.high));
        back.push_back(chart.at(place, ends.low));
        if (std::ranges::any_of(some, [&](Index problem) { return plotted.passes(problem); })) {
            marks.dot(at);
        }
    }
    std::for_each(back.rbegin(), back.rend(), [&](Point point) { band.line(point); });
    chart.draw(band, "ribbon");
    chart.draw(line, "thin line0");
    chart.draw(marks, "dots training");
    return chart.markup();
}

}  // namespace

Figure problems_figure(const View& view) {
    constexpr std::size_t most_named = 30;
    const std::optional<Problems>& problems = view.result().problems;
    if (!problems) {
        return {};
    }
    const bool are_targets = problems->kind == "targets";
    // The errors of different targets have different units.
    const bool takes_r2 = are_targets && !view.is_chosen() && std::ranges::count(view.shown(), "r2") > 0;
    const std::string metric = takes_r2 ? "r2" : view.shown().empty() ? view.main_metric() : view.shown().front();
    const bool has_names = problems->names.size() <= most_named && problems->positions.empty();
    Axis axis{view.heading(metric)};
    Better better = Better::higher;
    std::size_t run = 1;  // The same in all panels, which share the caption.
    for (const Problems::Model& model : problems->models) {
        run = std::max(run, divided_up(Plotted{view, *problems, model, metric}.scored().size(), most_points));
        for (const Problems::Scores& scores : model.metrics) {
            if (scores.name == metric) {
                std::ranges::for_each(std::array{&scores.estimate, &scores.low, &scores.high},
                                      [&](const auto* own) { axis.range.include(*own); });
                better = scores.better;
            }
        }
    }
    Figure figure{fmt::format("The {} of each {}, with its {} interval.{}", view.phrase(metric),
                              are_targets ? "target" : "window", view.level(),
                              problems->permutations == 0
                                  ? ""
                                  : fmt::format(" A {} point beats chance once all {} are allowed for.",
                                                has_names ? "filled" : "red", problems->kind))};
    if (run > 1) {
        figure.caption +=
            fmt::format(" The line follows the best of every {} neighbours, and the band spans them all.", run);
    }
    for (const Problems::Model& model : problems->models) {
        const Plotted plotted{view, *problems, model, metric};
        figure.panels.push_back(
            {view.model(model.name), has_names ? named_rows(plotted, axis) : along_axis(plotted, axis, better, run)});
    }
    return figure;
}

}  // namespace foldspan::report
