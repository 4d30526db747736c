#include "report/figures/chart.hpp"
#include "report/figures/figures.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace foldspan::report {
namespace {

/// The styles "line0" to "line6" differ in both colour and dashes.
constexpr std::size_t line_styles = 7;

struct Line {
    std::string label;
    const Curve* curve;
};

/// The curves of one panel.
struct Bundle {
    std::string title;
    std::vector<Line> lines;
};

using Curves = std::vector<Curve> Plots::*;

/// With two classes and few models, one panel holds them all. Otherwise each model has a panel, with a line a class.
std::vector<Bundle> bundles_of(const View& view, Curves curves) {
    const std::vector<const ModelResult*> models = plotted_models(view);
    const bool overlays = view.result().data.classes.size() == 2 && models.size() <= line_styles;
    std::vector<Bundle> bundles;
    for (const ModelResult* model : models) {
        if ((model->plots.*curves).empty()) {
            continue;
        }
        if (!overlays || bundles.empty()) {
            bundles.push_back({overlays ? "" : view.model(model->name), {}});
        }
        for (const Curve& curve : model->plots.*curves) {
            bundles.back().lines.push_back({overlays ? view.model(model->name) : view.class_label(curve.name), &curve});
        }
    }
    return bundles;
}

Path outline_of(const Chart& chart, const Curve& curve) {
    Path path;
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
        const Point point = chart.at(curve.x[i], curve.y[i]);
        i == 0 ? path.move(point) : path.line(point);
    }
    return path;
}

Panel curve_panel(Bundle bundle, bool is_roc, double width) {
    constexpr std::size_t singled_out = 3;
    Chart chart(width, std::min(width, 330.0), {is_roc ? "False positive rate" : "Recall", {0, 1}},
                {is_roc ? "True positive rate" : "Precision", {0, 1}});
    if (is_roc) {
        chart.svg().line(chart.at(0, 0), chart.at(1, 1), "guide");
    }
    Panel panel{bundle.title};
    auto& lines = bundle.lines;
    const std::size_t named = lines.size() > line_styles ? singled_out : lines.size();
    if (named < lines.size()) {
        std::ranges::stable_sort(
            lines, {}, [](const Line& line) { return std::isfinite(line.curve->area) ? line.curve->area : 0; });
    }
    for (std::size_t i = lines.size(); i-- > 0;) {
        chart.svg().draw(outline_of(chart, *lines[i].curve),
                         i < named ? fmt::format("curve line{}", i) : "curve other");
    }
    const Digits digits = Digits::for_shares();
    const std::string_view area = is_roc ? "AUC" : "AP";
    for (std::size_t i = 0; i < named; ++i) {
        panel.legend.push_back({fmt::format("curve line{}", i),
                                fmt::format("{}, {} {}", lines[i].label, area, digits.round(lines[i].curve->area))});
    }
    if (named < lines.size()) {
        panel.legend.push_back({"curve other", fmt::format("{} others, {} {} to {}", lines.size() - named, area,
                                                           digits.round(lines[named].curve->area),
                                                           digits.round(lines.back().curve->area))});
    }
    panel.svg = chart.svg().markup();
    return panel;
}

}  // namespace

std::vector<Figure> roc_figures(const View& view) {
    const DataSummary& data = view.result().data;
    const std::string about =
        fmt::format("{}{}{}",
                    data.classes.size() == 2 ? " for the class " + view.class_label(data.positive) + "."
                                             : ", each class against the rest.",
                    view.result().plan.splits > 1 ? " They pool each row's first held-out prediction, so the areas can "
                                                    "differ from the tables', which use every split."
                                                  : "",
                    plotted_models_note(view));
    const std::vector<Bundle> roc = bundles_of(view, &Plots::roc);
    const std::vector<Bundle> precision_recall = bundles_of(view, &Plots::precision_recall);
    if (roc.size() == 1 && precision_recall.size() == 1) {
        return {
            {"ROC curves with their areas (AUC) and precision-recall curves with their average precision (AP)" + about,
             {curve_panel(roc.front(), true, panel_width(2)),
              curve_panel(precision_recall.front(), false, panel_width(2))},
             2}};
    }
    const auto figure_of = [&](const std::string& caption, const std::vector<Bundle>& bundles, bool is_roc) {
        Figure figure{.caption = caption + about, .per_row = panels_per_row(bundles.size())};
        for (const Bundle& bundle : bundles) {
            figure.panels.push_back(curve_panel(bundle, is_roc, panel_width(figure.per_row)));
        }
        return figure;
    };
    return {figure_of("ROC curves with their areas (AUC)", roc, true),
            figure_of("Precision-recall curves with their average precision (AP)", precision_recall, false)};
}

}  // namespace foldspan::report
