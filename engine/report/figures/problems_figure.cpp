#include "metrics/catalogue.hpp"
#include "report/figures/figures.hpp"

namespace foldspan::report {
namespace {

constexpr std::size_t most_points = 600;
constexpr std::size_t most_named = 30;

struct Scored {
    Point point;
    bool passes = false;
};

/// The problems with a finite score, along the axis.
std::vector<Scored> scored_by(const View& view, const Problems::Model& model, const std::string& metric) {
    const Problems& problems = view.result().problems.value();
    std::vector<Scored> scored;
    for (std::size_t i = 0; i < problems.names.size(); ++i) {
        if (const auto [estimate, low, high] = score_of(model, metric, i); std::isfinite(estimate)) {
            const double place = problems.positions.empty() ? static_cast<double>(i + 1) : problems.positions[i];
            scored.push_back({{place, estimate, low, high}, !model.p.empty() && view.passes(model.p_adjusted[i])});
        }
    }
    std::ranges::stable_sort(scored, {}, [](const Scored& one) { return one.point.x; });
    return scored;
}

/// Where problems outnumber the pixels, each `run` of neighbours is drawn as its best, within the band of them all.
std::vector<Shape> shapes_of(std::span<const Scored> scored, Better better, std::size_t run) {
    Points points;
    Points passing;
    for (std::size_t first = 0; first < scored.size(); first += run) {
        const auto some = scored.subspan(first, std::min(run, scored.size() - first));
        const Point best =
            std::ranges::max(some, {}, [&](const Scored& one) { return metrics::goodness(one.point.y, better); }).point;
        Range ends;
        for (const Scored& one : some) {
            ends.include(std::array{one.point.y, one.point.low, one.point.high});
        }
        points.push_back({best.x, best.y, ends.low, ends.high});
        if (std::ranges::any_of(some, &Scored::passes)) {
            passing.push_back(best);
        }
    }
    return {band(points, "ribbon"), line(points, "thin line0"), marks(passing, "dots training")};
}

RowChart named_rows(const View& view, const Problems::Model& model, const std::string& metric, const Axis& axis) {
    const std::vector<std::string>& names = view.result().problems.value().names;
    const std::vector<ForestRow> rows = mapped(names.size(), [&](std::size_t i) {
        return ForestRow{
            {view.label(names[i])}, score_of(model, metric, i), model.p.empty() || view.passes(model.p_adjusted[i])};
    });
    return forest_chart(rows, axis, undefined, view.digits(metric));
}

}  // namespace

Figure problems_figure(const View& view) {
    const std::optional<Problems>& problems = view.result().problems;
    if (!problems) {
        return {};
    }
    const bool are_targets = problems->kind == "targets";
    const std::string noun = noun_of(*problems);
    // The errors of different targets have different units.
    const bool takes_r2 = are_targets && !view.is_chosen() && contains(view.shown(), "r2");
    const std::string first_shown = view.shown().empty() ? view.main_metric() : view.shown().front();
    const std::string metric = takes_r2 ? "r2" : first_shown;
    const bool has_names = problems->names.size() <= most_named && problems->positions.empty();
    const Axis places = problems->positions.empty() ? Axis{capitalised(noun) + ", in the order given", {}, 1}
                                                    : Axis{axis_title(view) + ", at the middle of the window"};
    Axis axis{view.heading(metric)};
    Better better = Better::higher;
    std::size_t run = 1;  // The same in all panels, which share the caption.
    for (const Problems::Model& model : problems->models) {
        run = std::max(run, divided_up(scored_by(view, model, metric).size(), most_points));
        if (const auto own = std::ranges::find(model.metrics, metric, &Problems::Scores::name);
            own != model.metrics.end()) {
            axis.range = range_of(axis.range.low, axis.range.high, own->estimate, own->low, own->high);
            better = own->better;
        }
    }
    Figure figure{fmt::format("The {} of each {}, with its {} interval.", view.phrase(metric), noun, view.level())};
    if (problems->permutations > 0) {
        figure.caption += fmt::format(" A {} point beats chance once all {} are allowed for.",
                                      has_names ? "filled" : "red", problems->kind);
    }
    if (run > 1) {
        figure.caption +=
            fmt::format(" The line follows the best of every {} neighbours, and the band spans them all.", run);
    }
    for (const Problems::Model& model : problems->models) {
        figure.panels.push_back(
            {view.model(model.name),
             has_names ? Drawing(named_rows(view, model, metric, axis))
                       : Chart{places, axis, shapes_of(scored_by(view, model, metric), better, run), 240}});
    }
    return figure;
}

}  // namespace foldspan::report
