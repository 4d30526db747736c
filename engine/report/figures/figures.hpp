#pragma once

#include "report/content/texts.hpp"
#include "report/figures/chart.hpp"

/// The figures of the page. One that the result has nothing for comes back without panels.
namespace foldspan::report {

/// The width of the page's text, in pixels.
inline constexpr double page_width = 760;

/// The width of a panel where `per_row` stand side by side.
constexpr double panel_width(std::size_t per_row) {
    constexpr double gap = 20;
    return (page_width + gap) / static_cast<double>(per_row) - gap;
}

/// Up to four panels stand in pairs, and more in threes.
constexpr std::size_t panels_per_row(std::size_t panels) { return panels == 3 || panels > 4 ? 3 : 2; }

/// The styles "line0" to "line6" differ in both colour and dashes.
inline constexpr std::size_t line_styles = 7;

struct LegendEntry {
    std::string style{};  ///< Of its line.
    std::string text{};
    std::string_view outline{};  ///< Of a mark, which then stands in place of the line.
};

struct Panel {
    std::string title{};
    Drawing drawing{};
    std::vector<LegendEntry> legend{};
};

struct Figure {
    std::string caption{};
    std::vector<Panel> panels{};
    std::size_t per_row = 1;
};

inline Figure side_by_side(std::string caption, std::vector<Panel> panels) {
    const std::size_t per_row = panels_per_row(panels.size());
    return {std::move(caption), std::move(panels), per_row};
}

/// The models' scores with their intervals, the best first.
Figure forest_figure(const View& view, const std::string& metric);
Figure differences_figure(const View& view, std::size_t most_pairs);
/// The leading model's score within each site and subgroup.
Figure subgroups_figure(const View& view);
Figure spread_figure(const View& view);
Figure tuning_figure(const View& view);
Figure tuning_curve_figure(const View& view);
Figure learning_curve_figure(const View& view);
Figure permutation_figure(const View& view);

/// The models that get plots of their own: all, or the best few where those plots are large.
Models plotted_models(const View& view);
/// " Only the best 4 of the 20 models are drawn.", or nothing.
std::string plotted_models_note(const View& view);

Figure confusion_figure(const View& view);
/// ROC and precision-recall curves.
std::vector<Figure> roc_figures(const View& view);

Figure reliability_figure(const View& view);
/// These two are for risk models.
Figure decision_figure(const View& view);
Figure stability_figure(const View& view);
/// Predicted against measured, and residuals.
std::vector<Figure> fit_figures(const View& view);
Figure prediction_interval_figure(const View& view);

/// As the user named it, or from the unit in the names of the columns.
std::string axis_title(const View& view);
/// These two are drawn along the axis of a spectrum.
Figure spectra_figure(const View& view, const Explanation& explanation);
Figure importance_figure(const View& view, const Explanation& explanation);
Figure top_features_figure(const View& view, const Explanation& explanation);
/// For features that are no spectrum.
Figure reliance_figure(const View& view, const Explanation& explanation);
/// The score plot, and Q against T2.
Figure samples_figure(const View& view, const Explanation& explanation);

/// The scores along the targets or the windows.
Figure problems_figure(const View& view);

Figure critical_difference_figure(const View& view);

}  // namespace foldspan::report
