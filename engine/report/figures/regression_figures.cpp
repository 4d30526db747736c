#include "report/figures/figures.hpp"

namespace foldspan::report {
namespace {

Models models_with(const View& view, std::vector<double> Plots::* values) {
    return items_where(plotted_models(view), [&](const ModelResult* model) {
        return !model->plots.truth.empty() && !(model->plots.*values).empty();
    });
}

std::string with_unit(const View& view, const std::string& title) {
    const std::string& unit = view.result().data.unit;
    return unit.empty() ? title : title + " (" + view.label(unit) + ")";
}

std::string about_rows(const View& view, const ModelResult& model) {
    const Result& result = view.result();
    const std::size_t drawn = model.plots.truth.size();
    const std::size_t all = tested_rows(result);
    return fmt::format(" Shown are {} rows{}.{}", drawn < all ? fmt::format("{} of the {}", drawn, all) : "all",
                       result.plan.splits > 1 ? ", each as it was first held out" : "", plotted_models_note(view));
}

Shape dots_of(const std::vector<double>& x, const std::vector<double>& y) {
    return marks(points_of(x, y), x.size() > 250 ? "dots fine" : "dots");
}

Panel fit_panel(const View& view, const ModelResult& model) {
    const Plots& plots = model.plots;
    const Range range = range_of(plots.truth, plots.predicted);
    const Shape diagonal{"guide", {Points{{-HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, HUGE_VAL}}}};
    return {view.model(model.name), Chart{{with_unit(view, "Measured"), range},
                                          {with_unit(view, "Predicted"), range},
                                          {diagonal, dots_of(plots.truth, plots.predicted)}}};
}

Panel residual_panel(const View& view, const ModelResult& model) {
    const Plots& plots = model.plots;
    const auto residuals =
        mapped(plots.truth.size(), [&](std::size_t i) { return plots.predicted[i] - plots.truth[i]; });
    const Axis y{with_unit(view, "Residual"), range_of(mapped(residuals, std::negate()))};  // So 0 is in the middle.
    const Axis x{with_unit(view, "Predicted")};
    return {view.model(model.name), Chart{x, y, {horizontal(0), dots_of(plots.predicted, residuals)}}};
}

Panel interval_panel(const View& view, const ModelResult& model) {
    const Plots& plots = model.plots;
    Points rows = placed(points_of(plots.predicted, plots.truth, plots.low, plots.high));
    std::ranges::stable_sort(rows, {}, &Point::x);
    Shape intervals{"band"};
    Points covered;
    Points missed;
    for (const Point& row : rows) {
        const auto place = static_cast<double>(intervals.runs.size() + 1);
        const double low = std::isfinite(row.low) ? row.low : -HUGE_VAL;
        const double high = std::isfinite(row.high) ? row.high : HUGE_VAL;
        intervals.runs.push_back({{place, low}, {place, high}});
        (row.y >= low && row.y <= high ? covered : missed).push_back({place, row.y});
    }
    const std::string aim =
        std::isfinite(model.prediction_level) ? ", aiming at " + percent(model.prediction_level) : "";
    return {view.model(model.name) + aim,
            Chart{{"Rows, in order of their predictions", {1, 2}, 1},
                  {with_unit(view, "Measured")},
                  {intervals, marks(covered, "dots fine"), marks(missed, "missed", cross)},
                  260}};
}

}  // namespace

std::vector<Figure> fit_figures(const View& view) {
    const Models models = models_with(view, &Plots::truth);
    if (models.empty()) {
        return {};
    }
    const std::string fit = "Predicted against measured values, which agree on the dashed line.";
    const std::string residuals = "Residuals (predicted minus measured) against the predictions.";
    const std::string rows = about_rows(view, *models.front());
    const auto fits = mapped(models, [&](const ModelResult* model) { return fit_panel(view, *model); });
    const auto errors = mapped(models, [&](const ModelResult* model) { return residual_panel(view, *model); });
    if (models.size() == 1) {
        return {side_by_side(fit + " " + residuals + rows, {fits.front(), errors.front()})};
    }
    return {side_by_side(fit + rows, fits), side_by_side(residuals + rows, errors)};
}

Figure prediction_interval_figure(const View& view) {
    const Models models = models_with(view, &Plots::low);
    if (models.empty()) {
        return {};
    }
    const std::string caption =
        "Prediction intervals (vertical lines), with the measured values inside them (dots) and outside (crosses).";
    return {caption + about_rows(view, *models.front()),
            mapped(models, [&](const ModelResult* model) { return interval_panel(view, *model); }),
            models.size() == 1 ? 1U : 2U};
}

}  // namespace foldspan::report
