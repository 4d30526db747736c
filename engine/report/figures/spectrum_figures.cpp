#include "data/columns.hpp"
#include "report/figures/figures.hpp"

namespace foldspan::report {
namespace {

/// After a crop, the features are only some of the data's columns.
FeatureColumns explained_columns(const DataSummary& data, const Explanation& explanation) {
    std::vector<Index> kept;
    for (Index col = 0; col < data.columns.names.size() && kept.size() < explanation.features.size(); ++col) {
        if (data.columns.names[col] == explanation.features[kept.size()]) {
            kept.push_back(col);
        }
    }
    return kept.size() == explanation.features.size() ? data::subset(data.columns, kept) : data.columns;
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
        axis_ = {has_axis ? "Position on the spectral axis" : "Feature", range_of(places_)};
    }

    [[nodiscard]] double place(std::size_t feature) const { return places_[feature]; }

    /// Widens `y` to those values of the series that lie on the axis.
    [[nodiscard]] Chart chart(Axis y, const std::vector<std::vector<double>>& series = {}) const {
        constexpr double height = 175;
        for (const std::vector<double>& values : series) {
            for (std::size_t feature = 0; feature < values.size(); ++feature) {
                y.range.include(std::isfinite(places_[feature]) ? values[feature] : undefined);
            }
        }
        return {page_width, height, axis_, y};
    }

    void draw_line(Chart& chart, std::span<const double> values, std::string_view style) const {
        Path path;
        for (const std::vector<Index>& stretch : stretches_) {
            path.through(points_of(chart, stretch, values));
        }
        chart.draw(path, style);
    }

    void draw_ribbon(Chart& chart, std::span<const double> low, std::span<const double> high,
                     std::string_view style) const {
        Path path;
        for (const std::vector<Index>& stretch : stretches_) {
            std::vector<Point> outline = points_of(chart, stretch, high);
            const std::vector<Point> back = points_of(chart, stretch, low);
            outline.insert(outline.end(), back.rbegin(), back.rend());
            path.through(outline);
        }
        chart.draw(path, style);
    }

private:
    /// Of more features than there are pixels, each few keep their lowest and highest, so that no peak is lost.
    [[nodiscard]] std::vector<Point> points_of(const Chart& chart, std::vector<Index> features,
                                               std::span<const double> values) const {
        std::erase_if(features, [&](Index feature) { return values.empty() || !std::isfinite(values[feature]); });
        const std::size_t step = 1 + places_.size() / static_cast<std::size_t>(page_width);
        std::vector<Index> kept;
        for (std::size_t first = 0; first < features.size(); first += step) {
            const auto few = std::span(features).subspan(first, std::min(step, features.size() - first));
            const auto [lowest, highest] =
                std::ranges::minmax_element(few, {}, [&](Index feature) { return values[feature]; });
            kept.push_back(*std::min(lowest, highest));
            if (lowest != highest) {
                kept.push_back(*std::max(lowest, highest));
            }
        }
        return mapped(kept, [&](Index feature) { return chart.at(places_[feature], values[feature]); });
    }

    data::Stretches stretches_;
    std::vector<double> places_;
    Axis axis_;
};

Panel weight_panel(const SpectralAxis& axis, const std::string& title, const Explanation::Estimates& weights,
                   double guide) {
    Chart chart = axis.chart({title}, {weights.estimate, weights.low, weights.high});
    axis.draw_ribbon(chart, weights.low, weights.high, "ribbon");
    chart.line(chart.at(-HUGE_VAL, guide), chart.at(HUGE_VAL, guide), "guide");
    axis.draw_line(chart, weights.estimate, "thin line0");
    return {"How the model weighs each feature", chart.markup()};
}

Panel association_panel(const View& view, const SpectralAxis& axis, const Explanation& explanation) {
    const std::vector<double>& statistic = explanation.association.statistic;
    Chart chart = axis.chart({explanation.association.test, {0, 0}}, {statistic});
    Path related;
    double last = -HUGE_VAL;
    for (std::size_t feature = 0; feature < statistic.size(); ++feature) {
        const Point at = chart.at(axis.place(feature), statistic[feature]);
        if (is_related(view, explanation, feature) && std::isfinite(axis.place(feature)) &&
            std::abs(at.x - last) >= 1) {
            related.dot(at);
            last = at.x;
        }
    }
    axis.draw_line(chart, statistic, "axis");
    chart.draw(related, "dots fine training");
    return {"How each feature by itself is related to the target", chart.markup()};
}

Panel reliance_panel(const View& view, const SpectralAxis& axis, const Explanation& explanation) {
    Axis y{"Rise in loss", {0, 0}};
    for (const Explanation::Band& band : explanation.reliance) {
        y.range.include(std::array{band.estimate, band.low, band.high});
    }
    Chart chart = axis.chart(y);
    const std::vector<std::string>& names = explanation.features;
    auto first = names.begin();
    Path intervals;
    for (const Explanation::Band& band : explanation.reliance) {
        const auto last = std::find(first, names.end(), band.to);
        if (last == names.end()) {
            break;
        }
        const double from = axis.place(static_cast<std::size_t>(first - names.begin()));
        const double to = axis.place(static_cast<std::size_t>(last - names.begin()));
        first = last + 1;
        if (std::isfinite(from + to + band.estimate)) {
            chart.box(chart.at(from, 0), chart.at(to, band.estimate),
                      is_relied_on(view, explanation, band) ? "box shade5" : "box open");
        }
        if (std::isfinite(from + to + band.low + band.high)) {
            intervals.move(chart.at((from + to) / 2, band.low)).line(chart.at((from + to) / 2, band.high));
        }
    }
    chart.draw(intervals, "axis");
    return {"What the model relies on", chart.markup()};
}

/// Spectra often differ by too little to be seen beside their peaks.
std::string differences_svg(const SpectralAxis& axis, std::vector<Explanation::Spectrum> spectra,
                            const std::vector<std::string>& styles) {
    for (std::size_t feature = 0; feature < spectra.front().mean.size(); ++feature) {
        const double mean = sum_over(spectra, [&](const Explanation::Spectrum& spectrum) {
            return spectrum.mean[feature] / static_cast<double>(spectra.size());
        });
        for (Explanation::Spectrum& spectrum : spectra) {
            spectrum.mean[feature] -= mean;
        }
    }
    Chart chart = axis.chart({"Less their mean"}, mapped(spectra, &Explanation::Spectrum::mean));
    for (std::size_t i = 0; i < spectra.size(); ++i) {
        axis.draw_line(chart, spectra[i].mean, styles[i]);
    }
    return chart.markup();
}

}  // namespace

Figure spectra_figure(const View& view, const Explanation& explanation) {
    if (explanation.spectra.empty()) {
        return {};
    }
    const SpectralAxis axis(view, explanation);
    std::vector<std::vector<double>> ends;  // The low and the high one of each spectrum.
    for (const Explanation::Spectrum& spectrum : explanation.spectra) {
        std::ranges::transform(spectrum.mean, spectrum.sd, std::back_inserter(ends.emplace_back()), std::minus<>());
        std::ranges::transform(spectrum.mean, spectrum.sd, std::back_inserter(ends.emplace_back()), std::plus<>());
    }
    Chart chart = axis.chart({"Value"}, ends);
    std::vector<LegendEntry> legend;
    std::vector<std::string> styles(explanation.spectra.size(), "other");
    for (std::size_t i = 0; styles.size() <= Path::shapes && i < styles.size(); ++i) {
        axis.draw_ribbon(chart, ends[2 * i], ends[2 * i + 1], "ribbon faint");
        styles[i] = fmt::format("thin line{}", i);
        legend.push_back({styles[i], view.class_label(explanation.spectra[i].name)});
    }
    for (std::size_t i = 0; i < styles.size(); ++i) {
        axis.draw_line(chart, explanation.spectra[i].mean, styles[i]);
    }
    return {
        fmt::format("The mean spectrum of each {}{}, after any row-wise steps that the model begins with. Below are "
                    "their differences.",
                    view.result().data.classes.empty() ? "third of the target's values" : "class",
                    legend.empty() ? "" : ", with one standard deviation in grey"),
        {{.svg = chart.markup()}, {.svg = differences_svg(axis, explanation.spectra, styles), .legend = legend}}};
}

Figure importance_figure(const View& view, const Explanation& explanation) {
    if (explanation.spectra.empty()) {
        return {};
    }
    const SpectralAxis axis(view, explanation);
    Figure figure{"Importance along the axis."};
    if (const Weight weight = main_weight(view, explanation); weight.values != nullptr) {
        figure.panels.push_back(weight_panel(axis, weight.title, *weight.values, weight.is_signed ? 0 : undefined));
        figure.caption +=
            weight.values->low.empty() ? "" : fmt::format(" The band is the {} jackknife interval.", view.level());
    }
    if (!explanation.association.statistic.empty()) {
        figure.panels.push_back(association_panel(view, axis, explanation));
        figure.caption += fmt::format(" Dots mark the features whose family-wise p is below {:.3g}.",
                                      1 - view.result().statistics.level);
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
