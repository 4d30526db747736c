#include "report/figures/figures.hpp"

namespace foldspan::report {
namespace {

Chart tuning_chart(const View& view, const std::string& aim, const TunedParameter& parameter) {
    constexpr double wide_range = 50;
    const TuningCurve& curve = parameter.curve;
    const auto [least, most] = std::ranges::minmax(curve.values);
    const bool is_logarithmic = curve.labels.empty() && least > 0 && most > wide_range * least;
    const Points points = mapped(curve.values.size(), [&](std::size_t i) {
        const double place = curve.labels.empty() ? curve.values[i] : static_cast<double>(i + 1);
        const double mean = curve.mean[i];
        return Point{is_logarithmic ? std::log10(place) : place, mean, mean - curve.se[i], mean + curve.se[i]};
    });
    const bool is_whole = std::ranges::all_of(points, [](const Point& at) { return at.x == std::floor(at.x); });
    const std::string title = (is_logarithmic ? "log10 of " : "") + view.label(parameter.name) +
                              (curve.labels.empty() ? "" : ", in the order given");
    return curve_chart({title, {}, is_whole ? 1.0 : 0.0}, {view.heading(aim)}, points);
}

Chart learning_chart(const View& view, const LearningCurve& curve) {
    Chart chart = curve_chart({"Training rows", {0, 1}, 1}, {view.heading(view.main_metric())},
                              points_of(curve.rows, curve.estimate, curve.low, curve.high));
    if (!curve.rows.empty()) {
        const Point end{2 * curve.rows.back(), curve.doubled};
        chart.shapes.push_back(line({{curve.rows.back(), curve.estimate.back()}, end}, "guide"));
        chart.shapes.push_back(marks({end}, "point open", ring));
    }
    return chart;
}

}  // namespace

Figure tuning_curve_figure(const View& view) {
    std::vector<Panel> panels;
    for (const ModelResult& model : view.result().models) {
        for (const TunedParameter& parameter : parameters_of(model)) {
            if (parameter.curve.values.size() > 1) {
                panels.push_back({view.model(model.name), tuning_chart(view, view.aim_of(model), parameter)});
            }
        }
    }
    return side_by_side(fmt::format("The {} on the inner folds at each value that tuning tried, with one standard "
                                    "error, averaged over the splits that tried it.",
                                    view.aims()),
                        panels);
}

Figure reliability_figure(const View& view) {
    std::vector<Panel> panels;
    for (const ModelResult* model : plotted_models(view)) {
        if (const auto& curve = model->plots.reliability) {
            const Range range = range_of(0.0, curve->x, curve->y);
            Chart chart =
                curve_chart({"Mean probability", range}, {"Observed share", range}, points_of(curve->x, curve->y));
            chart.shapes.push_back(line({{0, 0}, {range.high, range.high}}, "guide"));
            panels.push_back({fmt::format("{}: mean gap {:.3f}", view.model(model->name), curve->area), chart});
        }
    }
    const DataSummary& data = view.result().data;
    const std::string caption = fmt::format(
        "Reliability of the probabilities of {}, in bins of the rows as they were first held out. Honest ones lie on "
        "the dashed line.",
        data.classes.size() == 2 ? "the class " + view.class_label(data.positive) : "each row's likeliest class");
    return side_by_side(caption, panels);
}

Figure decision_figure(const View& view) {
    Chart chart{{"Risk from which to treat", {0, 1}}, {"Net benefit"}, {horizontal(0)}};
    std::vector<LegendEntry> legend;
    for (const ModelResult* model : view.best(line_styles)) {
        const Curve curve = model->plots.net_benefit.value_or(Curve());
        const auto add = [&](const std::vector<double>& benefits, const std::string& style, std::string name) {
            Points points = points_of(curve.x, benefits);
            // Far below treating nobody, a curve says nothing more.
            std::erase_if(points, [&](const Point& at) { return at.y < -0.2 * curve.area; });
            chart.shapes.push_back(line(std::move(points), style));
            legend.push_back({style, std::move(name)});
        };
        if (!curve.x.empty() && legend.empty()) {
            add(mapped(curve.x, [&](double risk) { return (curve.area - risk) / (1 - risk); }), "curve guide",
                "Treat all");
        }
        if (!curve.x.empty()) {
            add(curve.y, fmt::format("curve line{}", legend.size() - 1), view.model(model->name));
        }
    }
    return {fmt::format("Decision curves for the class {}: the share of rows that are treated rightly, less those "
                        "treated in vain at the odds of the threshold. The dashed line at 0 treats nobody.",
                        view.class_label(view.result().data.positive)),
            std::vector<Panel>(legend.empty() ? 0 : 1, {"", chart, legend})};
}

Figure stability_figure(const View& view) {
    std::vector<Panel> panels;
    for (const ModelResult* model : plotted_models(view)) {
        if (const Plots& plots = model->plots; plots.net_benefit && !plots.low.empty()) {
            const Points rows = points_of(plots.predicted, plots.predicted, plots.low, plots.high);
            panels.push_back({view.model(model->name), Chart{{"Median risk", {0, 1}},
                                                             {"Risk in a replicate", {0, 1}},
                                                             {ranges(rows, "band"), marks(rows, "dots fine")}}});
        }
    }
    return side_by_side(
        "How far a row's risk depends on the training sample: the middle 95% of its held-out risks over the "
        "replicates, for up to about 300 rows.",
        panels);
}

Figure learning_curve_figure(const View& view) {
    std::vector<Panel> panels;
    bool goes_on = false;
    for (const ModelResult& model : view.result().models) {
        if (const auto& curve = model.learning_curve) {
            panels.push_back({view.model(model.name), learning_chart(view, *curve)});
            goes_on = goes_on || std::isfinite(curve->doubled);
        }
    }
    const std::string caption =
        fmt::format("The {} when each split trains on only a part of its rows, with {} intervals.{}",
                    view.phrase(view.main_metric()), view.level(), goes_on ? " An open point is extrapolated." : "");
    return side_by_side(caption, panels);
}

}  // namespace foldspan::report
