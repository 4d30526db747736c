#include "report/figures/figures.hpp"

namespace foldspan::report {
namespace {

std::vector<const ModelResult*> models_with(const View& view, std::vector<double> Plots::* values) {
    std::vector<const ModelResult*> models = plotted_models(view);
    std::erase_if(models, [&](const ModelResult* model) { return (model->plots.*values).empty(); });
    return models;
}

std::string with_unit(const View& view, const std::string& title) {
    const std::string& unit = view.result().data.unit;
    return unit.empty() ? title : title + " (" + view.label(unit) + ")";
}

std::string about_rows(const View& view, const ModelResult& model) {
    const Result& result = view.result();
    const std::size_t drawn = model.plots.truth.size();
    const std::size_t all = result.plan.test_rows > 0 ? result.plan.test_rows : result.data.rows;
    return fmt::format(" Shown are {} rows{}.{}", drawn < all ? fmt::format("{} of the {}", drawn, all) : "all",
                       result.plan.splits > 1 ? ", each as it was first held out" : "", plotted_models_note(view));
}

std::string with_dots(Chart chart, const std::vector<double>& x, const std::vector<double>& y) {
    Path dots;
    for (std::size_t i = 0; i < x.size(); ++i) {
        if (std::isfinite(x[i]) && std::isfinite(y[i])) {
            dots.dot(chart.at(x[i], y[i]));
        }
    }
    chart.draw(dots, x.size() > 250 ? "dots fine" : "dots");
    return chart.markup();
}

Panel fit_panel(const View& view, const ModelResult& model, double width) {
    const Plots& plots = model.plots;
    const Range range = range_of(plots.truth, plots.predicted);
    Chart chart(width, std::min(width, 330.0), {with_unit(view, "Measured"), range},
                {with_unit(view, "Predicted"), range});
    chart.line(chart.at(-HUGE_VAL, -HUGE_VAL), chart.at(HUGE_VAL, HUGE_VAL), "guide");
    return {view.model(model.name), with_dots(chart, plots.truth, plots.predicted)};
}

Panel residual_panel(const View& view, const ModelResult& model, double width) {
    const Plots& plots = model.plots;
    std::vector<double> residuals(plots.truth.size());
    std::ranges::transform(plots.predicted, plots.truth, residuals.begin(), std::minus{});
    const Axis x{with_unit(view, "Predicted"), range_of(plots.predicted)};
    Axis y{with_unit(view, "Residual"), range_of(residuals)};
    y.range.include(std::array{-y.range.low, -y.range.high});
    Chart chart(width, std::min(width, 330.0), x, y);
    chart.line(chart.at(-HUGE_VAL, 0), chart.at(HUGE_VAL, 0), "guide");
    return {view.model(model.name), with_dots(chart, plots.predicted, residuals)};
}

Panel interval_panel(const View& view, const ModelResult& model, double width) {
    constexpr std::size_t cross = 3;
    const Plots& plots = model.plots;
    std::vector<Index> order = indices_where(plots.truth.size(), [&](Index row) {
        return std::isfinite(plots.predicted[row]) && std::isfinite(plots.truth[row]);
    });
    std::ranges::stable_sort(order, {}, [&](std::size_t row) { return plots.predicted[row]; });
    const Axis y{with_unit(view, "Measured"), range_of(plots.truth, plots.low, plots.high)};
    Chart chart(width, 260,
                {"Rows, in order of their predictions", {1, std::max(2.0, static_cast<double>(order.size()))}, 1}, y);
    Path intervals;
    Path covered;
    Path missed;
    double place = 0;
    for (const std::size_t row : order) {
        const double low = std::isfinite(plots.low[row]) ? plots.low[row] : -HUGE_VAL;
        const double high = std::isfinite(plots.high[row]) ? plots.high[row] : HUGE_VAL;
        const Point at = chart.at(++place, plots.truth[row]);
        intervals.move(chart.at(place, low)).line(chart.at(place, high));
        if (plots.truth[row] >= low && plots.truth[row] <= high) {
            covered.dot(at);
        } else {
            missed.mark(at, cross);
        }
    }
    chart.draw(intervals, "band");
    chart.draw(covered, "dots fine");
    chart.draw(missed, "missed");
    return {view.model(model.name) +
                (std::isfinite(model.prediction_level) ? ", aiming at " + percent(model.prediction_level) : ""),
            chart.markup()};
}

}  // namespace

std::vector<Figure> fit_figures(const View& view) {
    const std::vector<const ModelResult*> models = models_with(view, &Plots::truth);
    if (models.empty()) {
        return {};
    }
    const std::string fit = "Predicted against measured values, which agree on the dashed line.";
    const std::string residuals = "Residuals (predicted minus measured) against the predictions.";
    const std::string rows = about_rows(view, *models.front());
    const std::size_t per_row = panels_per_row(models.size());
    if (models.size() > 1) {
        return {figure_of(view, models, fit + rows, per_row, fit_panel),
                figure_of(view, models, residuals + rows, per_row, residual_panel)};
    }
    Figure both = figure_of(view, models, fit + " " + residuals + rows, per_row, fit_panel);
    both.panels.push_back(residual_panel(view, *models.front(), panel_width(per_row)));
    return {both};
}

Figure prediction_interval_figure(const View& view) {
    const std::vector<const ModelResult*> models = models_with(view, &Plots::low);
    if (models.empty()) {
        return {};
    }
    const std::string caption =
        "Prediction intervals (vertical lines), with the measured values inside them (dots) and outside (crosses).";
    return figure_of(view, models, caption + about_rows(view, *models.front()), models.size() == 1 ? 1 : 2,
                     interval_panel);
}

}  // namespace foldspan::report
