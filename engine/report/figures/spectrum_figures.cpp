#include "data/columns.hpp"
#include "io/datasets/selection.hpp"
#include "report/figures/figures.hpp"

#include <set>

namespace foldspan::report {
namespace {

/// Each `step` points give their lowest and highest, within the band of them all, so that no peak is lost.
Points thinned(std::span<const Point> points, std::size_t step) {
    Points kept;
    for (std::size_t first = 0; first < points.size(); first += step) {
        const auto few = points.subspan(first, std::min(step, points.size() - first));
        const auto [lowest, highest] = std::ranges::minmax_element(few, {}, &Point::y);
        const double low = range_of(mapped(few, &Point::low)).low;
        const double high = range_of(mapped(few, &Point::high)).high;
        for (const auto& extreme : std::set{lowest, highest}) {
            kept.push_back({extreme->x, extreme->y, low, high});
        }
    }
    return kept;
}

/// Draws values over the features that lie on the axis.
class SpectralAxis {
public:
    SpectralAxis(const View& view, const Explanation& explanation) {
        const FeatureColumns columns = explained_columns(view.result().data, explanation);
        const std::size_t count = explanation.features.size();
        const bool has_axis = columns.positions.size() == count;
        stretches_ = data::stretches_of(has_axis ? &columns : nullptr, count);
        places_ =
            has_axis ? columns.positions : mapped(count, [](std::size_t i) { return static_cast<double>(i + 1); });
        axis_ = {axis_title(view), range_of(places_)};
    }

    [[nodiscard]] double place(std::size_t feature) const { return places_[feature]; }
    [[nodiscard]] Chart chart(Axis y) const { return {.x = axis_, .y = std::move(y), .height = 175}; }

    /// A line on top of the chart, and beneath all else the band of any intervals. Both break at gaps in the axis.
    void add(Chart& chart, const Explanation::Estimates& values, const std::string& style,
             const std::string& band_style = {}) const {
        for (const std::vector<Index>& stretch : stretches_) {
            const Points all = mapped(stretch, [&](Index feature) {
                const auto [estimate, low, high] = value_at(values, feature);
                return Point{places_[feature], estimate, low, high};
            });
            const Points points = thinned(placed(all), 1 + places_.size() / static_cast<std::size_t>(page_width));
            chart.shapes.insert(chart.shapes.begin(), band(points, band_style));
            chart.shapes.push_back(line(points, style));
        }
    }

private:
    data::Stretches stretches_;
    std::vector<double> places_;
    Axis axis_;
};

Panel weight_panel(const SpectralAxis& axis, const Weight& weight) {
    Chart chart = axis.chart({weight.title});
    axis.add(chart, *weight.values, "thin line0", "ribbon");
    return {"How the model weighs each feature", chart};
}

/// Of more than two classes, each has a line, and none its band.
Panel coefficient_panel(const View& view, const SpectralAxis& axis, const Explanation& explanation) {
    Chart chart = axis.chart({"Coefficient"});
    chart.shapes = {horizontal(0)};
    std::vector<LegendEntry> legend;
    if (const auto* main = main_coefficients(view, explanation)) {
        axis.add(chart, *main, "thin line0", "ribbon");
        return {"The coefficients for " + view.class_label(main->name), chart};
    }
    for (const Explanation::Coefficients& output : explanation.coefficients) {
        legend.push_back({fmt::format("thin line{}", legend.size()), view.class_label(output.name)});
        axis.add(chart, {output.estimate}, legend.back().style);
    }
    return {"The coefficients for each class", chart, legend};
}

Panel association_panel(const View& view, const SpectralAxis& axis, const Explanation& explanation) {
    const std::vector<double>& statistic = explanation.association.statistic;
    Chart chart = axis.chart({explanation.association.test, {0, 0}});
    const double pixel = (chart.x.range.high - chart.x.range.low) / page_width;
    Points related;
    for (std::size_t feature = 0; feature < statistic.size(); ++feature) {
        if (const double x = axis.place(feature); is_related(view, explanation, feature) && std::isfinite(x) &&
                                                  (related.empty() || std::abs(x - related.back().x) >= pixel)) {
            related.push_back({x, statistic[feature]});
        }
    }
    axis.add(chart, {statistic}, "axis");
    chart.shapes.push_back(marks(related, "dots fine training"));
    return {"How each feature by itself is related to the target", chart};
}

Panel reliance_panel(const View& view, const SpectralAxis& axis, const Explanation& explanation) {
    Chart chart = axis.chart({"Rise in loss", {0, 0}});
    const std::vector<std::string>& names = explanation.features;
    auto first = names.begin();
    Points middles;
    for (const Explanation::Band& one : explanation.reliance) {
        const auto last = std::find(first, names.end(), one.to);
        if (last == names.end()) {
            break;
        }
        const double from = axis.place(static_cast<std::size_t>(first - names.begin()));
        const double to = axis.place(static_cast<std::size_t>(last - names.begin()));
        first = last + 1;
        chart.shapes.push_back(
            box({from, 0}, {to, one.estimate}, is_relied_on(view, explanation, one) ? "box shade5" : "box open"));
        middles.push_back({(from + to) / 2, one.estimate, one.low, one.high});
    }
    chart.shapes.push_back(ranges(middles, "axis"));
    return {"What the model relies on", chart};
}

}  // namespace

std::string axis_title(const View& view) {
    if (!view.options().axis.empty()) {
        return view.options().axis;
    }
    const FeatureColumns& columns = view.result().data.columns;
    const auto on_axis = indices_where(std::min(columns.positions.size(), columns.names.size()),
                                       [&](Index column) { return !std::isnan(columns.positions[column]); });
    if (on_axis.empty()) {
        return "Column";
    }
    const std::string& first = columns.names[on_axis.front()];
    const std::string title = io::unit_of_axis(first);
    return !title.empty()
               ? title
               : fmt::format("Columns {} to {}", view.label(first), view.label(columns.names[on_axis.back()]));
}

Figure spectra_figure(const View& view, const Explanation& explanation) {
    const std::vector<Explanation::Spectrum>& spectra = explanation.spectra;
    if (spectra.empty()) {
        return {};
    }
    const std::vector<double> overall = mapped(spectra.front().mean.size(), [&](std::size_t feature) {
        return sum_over(spectra,
                        [&](const auto& one) { return one.mean[feature] / static_cast<double>(spectra.size()); });
    });
    const SpectralAxis axis(view, explanation);
    Chart means = axis.chart({view.options().signal.empty() ? "Mean spectrum" : view.options().signal});
    // Spectra often differ by too little to be seen beside their peaks.
    Chart differences = axis.chart({"Less their mean"});
    std::vector<LegendEntry> legend;
    for (const Explanation::Spectrum& spectrum : spectra) {
        const auto mean_plus = [&](double sign, const std::vector<double>& other) {
            return mapped(other.size(), [&](std::size_t i) { return spectrum.mean[i] + sign * other[i]; });
        };
        std::string style = "other";
        Explanation::Estimates values{spectrum.mean};
        if (spectra.size() <= line_styles) {
            style = fmt::format("thin line{}", legend.size());
            values = {spectrum.mean, mean_plus(-1, spectrum.sd), mean_plus(1, spectrum.sd)};
            legend.push_back({style, view.class_label(spectrum.name)});
        }
        axis.add(means, values, style, "ribbon faint");
        axis.add(differences, {mean_plus(-1, overall)}, style);
    }
    return {
        fmt::format("The mean spectrum of each {}{}, after any row-wise steps that the model begins with. Below are "
                    "their differences.",
                    view.result().data.classes.empty() ? "third of the target's values" : "class",
                    legend.empty() ? "" : ", with one standard deviation in grey"),
        {{.drawing = means}, {.drawing = differences, .legend = legend}}};
}

Figure importance_figure(const View& view, const Explanation& explanation) {
    if (explanation.spectra.empty()) {
        return {};
    }
    const SpectralAxis axis(view, explanation);
    Figure figure{"Importance along the axis."};
    const Weight weight = main_weight(view, explanation);
    if (!explanation.coefficients.empty() && explanation.coefficients.size() <= line_styles) {
        figure.panels.push_back(coefficient_panel(view, axis, explanation));
    }
    if (!weight.is_signed) {
        figure.panels.push_back(weight_panel(axis, weight));
    }
    if (weight.values != nullptr && !weight.values->low.empty()) {
        figure.caption += fmt::format(" A band is the {} jackknife interval.", view.level());
    }
    if (!explanation.association.statistic.empty()) {
        figure.panels.push_back(association_panel(view, axis, explanation));
        figure.caption += fmt::format(" Dots mark the features whose family-wise p is below {:.3g}.", view.risk());
    }
    if (!explanation.reliance.empty()) {
        figure.panels.push_back(reliance_panel(view, axis, explanation));
        figure.caption += fmt::format(
            " Bars show the rise in the held-out {} when a band is shuffled between samples. They are filled where it "
            "is above 0 even after a correction for all bands.",
            loss_phrase(explanation));
    }
    return figure;
}

}  // namespace foldspan::report
