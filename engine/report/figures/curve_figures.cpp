#include "report/figures/figures.hpp"

namespace foldspan::report {
namespace {

constexpr double height = 230;

struct CurvePoint {
    double x = 0;
    Value value;
};

/// Points joined by a line, each with a bar for its interval. The axes grow to hold them.
Chart curve_chart(std::vector<CurvePoint> points, double width, Axis x, Axis y) {
    std::erase_if(points, [](const CurvePoint& point) {
        return !std::isfinite(point.x) || !std::isfinite(point.value.estimate);
    });
    std::ranges::stable_sort(points, {}, &CurvePoint::x);
    for (const auto& [place, value] : points) {
        x.range.include(place);
        y.range.include(std::array{value.estimate, value.low, value.high});
    }
    Chart chart(width, height, x, y);
    Path line;
    Path bars;
    Path dots;
    for (const auto& [place, value] : points) {
        const Point at = chart.at(place, value.estimate);
        line.line(at);
        dots.dot(at);
        if (std::isfinite(value.low) && std::isfinite(value.high)) {
            bars.move(chart.at(place, value.low)).line(chart.at(place, value.high));
        }
    }
    chart.draw(bars, "axis");
    chart.draw(line, "curve line0");
    chart.draw(dots, "dots");
    return chart;
}

std::string tuning_svg(const View& view, const std::string& aim, const TunedParameter& parameter, double width) {
    constexpr double wide_range = 50;
    const TuningCurve& curve = parameter.curve;
    const auto [least, most] = std::ranges::minmax(curve.values);
    const bool is_logarithmic = curve.labels.empty() && least > 0 && most > wide_range * least;
    std::vector<CurvePoint> points;
    for (std::size_t i = 0; i < curve.values.size(); ++i) {
        const double place = curve.labels.empty() ? curve.values[i] : static_cast<double>(i + 1);
        points.push_back({is_logarithmic ? std::log10(place) : place,
                          {curve.mean[i], curve.mean[i] - curve.se[i], curve.mean[i] + curve.se[i]}});
    }
    const std::string name = view.label(parameter.name);
    const bool is_whole =
        std::ranges::all_of(points, [](const CurvePoint& point) { return point.x == std::floor(point.x); });
    const std::string title = curve.labels.empty() ? name : name + ", in the order given";
    return curve_chart(std::move(points), width,
                       {is_logarithmic ? "log10 of " + name : title, {}, is_whole ? 1.0 : 0.0}, {view.heading(aim)})
        .markup();
}

Panel learning_panel(const View& view, const ModelResult& model, double width) {
    const LearningCurve& curve = model.learning_curve.value();
    const std::vector<CurvePoint> points = mapped(curve.rows.size(), [&](std::size_t i) {
        return CurvePoint{curve.rows[i], {curve.estimate[i], curve.low[i], curve.high[i]}};
    });
    const bool goes_on = !points.empty() && std::isfinite(curve.doubled);
    Axis x{"Training rows", {0, goes_on ? 2 * curve.rows.back() : 1}, 1};
    const Axis y{view.heading(view.main_metric()), range_of(curve.doubled)};
    Chart chart = curve_chart(points, width, x, y);
    if (goes_on) {
        const Point end = chart.at(2 * curve.rows.back(), curve.doubled);
        chart.line(chart.at(curve.rows.back(), curve.estimate.back()), end, "guide");
        chart.circle(end, 3, "point open");
    }
    return {view.model(model.name), chart.markup()};
}

Panel reliability_panel(const View& view, const ModelResult& model, double width) {
    const Curve& curve = model.plots.reliability.value();
    const auto points =
        mapped(curve.x.size(), [&](std::size_t bin) { return CurvePoint{curve.x[bin], {curve.y[bin]}}; });
    const Range range = range_of(0.0, curve.x, curve.y);
    Chart chart = curve_chart(points, width, {"Mean probability", range}, {"Observed share", range});
    chart.line(chart.at(0, 0), chart.at(range.high, range.high), "guide");
    return {fmt::format("{}: mean gap {:.3f}", view.model(model.name), curve.area), chart.markup()};
}

}  // namespace

Figure tuning_curve_figure(const View& view) {
    std::vector<std::pair<const ModelResult*, const TunedParameter*>> curves;
    for (const ModelResult& model : view.result().models) {
        for (const TunedParameter& parameter : parameters_of(model)) {
            if (parameter.curve.values.size() > 1) {
                curves.emplace_back(&model, &parameter);
            }
        }
    }
    Figure figure{.caption = fmt::format("The {} on the inner folds at each value that tuning tried, with one standard "
                                         "error, averaged over the splits that tried it.",
                                         view.aims()),
                  .per_row = panels_per_row(curves.size())};
    for (const auto& [model, parameter] : curves) {
        figure.panels.push_back(
            {view.model(model->name), tuning_svg(view, view.aim_of(*model), *parameter, panel_width(figure.per_row))});
    }
    return figure;
}

Figure reliability_figure(const View& view) {
    std::vector<const ModelResult*> models = plotted_models(view);
    std::erase_if(models, [](const ModelResult* model) { return !model->plots.reliability; });
    const DataSummary& data = view.result().data;
    const std::string caption = fmt::format(
        "Reliability of the probabilities of {}, in bins of the rows as they were first held out. Honest ones lie on "
        "the dashed line.",
        data.classes.size() == 2 ? "the class " + view.class_label(data.positive) : "each row's likeliest class");
    return figure_of(view, models, caption, panels_per_row(models.size()), reliability_panel);
}

Figure learning_curve_figure(const View& view) {
    std::vector<const ModelResult*> models = view.best(view.ranking().size());
    std::erase_if(models, [](const ModelResult* model) { return !model->learning_curve; });
    const bool goes_on =
        std::ranges::any_of(models, [](const auto* model) { return std::isfinite(model->learning_curve->doubled); });
    const std::string caption =
        fmt::format("The {} when each split trains on only a part of its rows, with {} intervals.{}",
                    view.phrase(view.main_metric()), view.level(), goes_on ? " An open point is extrapolated." : "");
    return figure_of(view, models, caption, panels_per_row(models.size()), learning_panel);
}

}  // namespace foldspan::report
