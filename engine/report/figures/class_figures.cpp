#include "report/content/tables.hpp"
#include "report/figures/figures.hpp"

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

Panel curve_panel(Bundle bundle, bool is_roc, double width) {
    constexpr std::size_t singled_out = 3;
    Chart chart(width, std::min(width, 330.0), {is_roc ? "False positive rate" : "Recall", {0, 1}},
                {is_roc ? "True positive rate" : "Precision", {0, 1}});
    if (is_roc) {
        chart.line(chart.at(0, 0), chart.at(1, 1), "guide");
    }
    Panel panel{bundle.title};
    auto& lines = bundle.lines;
    const std::size_t named = lines.size() > line_styles ? singled_out : lines.size();
    if (named < lines.size()) {
        std::ranges::stable_sort(
            lines, {}, [](const Line& line) { return std::isfinite(line.curve->area) ? line.curve->area : 0; });
    }
    for (std::size_t i = lines.size(); i-- > 0;) {
        const Curve& curve = *lines[i].curve;
        const auto point_at = [&](std::size_t point) { return chart.at(curve.x[point], curve.y[point]); };
        chart.draw(Path().through(mapped(curve.x.size(), point_at)),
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
    panel.svg = chart.markup();
    return panel;
}

constexpr std::size_t most_mapped_classes = 40;
constexpr double title_room = 22;
constexpr double label_gap = 6;

enum class CellText { counts, percentages, none };

struct MapLayout {
    std::vector<std::string> labels;
    double label_width = 0;
    double cell = 0;
    std::size_t per_row = 1;
    CellText text = CellText::counts;

    [[nodiscard]] bool has_upright_labels() const { return label_width > cell - 2; }
};

MapLayout map_layout(const View& view, const std::vector<const ModelResult*>& models) {
    MapLayout layout;
    for (const std::string& name : view.result().data.classes) {
        layout.labels.push_back(fitted(view.class_label(name), 170));
        layout.label_width = std::max(layout.label_width, text_width(layout.labels.back()));
    }
    const std::uint64_t largest = most_of(models, [](const ModelResult* model) {
        return most_of(model->confusion, [](const auto& row) { return std::ranges::max(row); });
    });
    const double count_width = text_width(confusion_cell(view, largest).text, 11) + 4;
    const auto classes = static_cast<double>(layout.labels.size());
    for (layout.per_row = panels_per_row(models.size());; --layout.per_row) {
        layout.cell = std::min(
            classes > 4 ? std::max(count_width, 40.0) : 64.0,
            std::floor((panel_width(layout.per_row) - title_room - layout.label_width - label_gap - 2) / classes));
        if (layout.cell >= std::max(count_width, 26.0) || layout.per_row == 1) {
            break;
        }
    }
    if (layout.cell < count_width) {
        layout.text = layout.cell >= 17 ? CellText::percentages : CellText::none;
    }
    return layout;
}

void draw_cell(Svg& svg, Point corner, const MapLayout& layout, const std::string& count, double share) {
    const int shade = static_cast<int>(std::ceil(8 * share));
    const double size = layout.cell;
    if (share > 0) {
        svg.box(corner, {corner.x + size, corner.y + size}, fmt::format("shade{}", std::clamp(shade, 1, 8)));
    }
    const std::string style = shade > 5 ? "mid light " : "mid ";
    if (layout.text == CellText::counts && (share > 0 || layout.labels.size() <= 12)) {
        svg.text({corner.x + size / 2, corner.y + size / 2}, count, style + "tick");
    } else if (layout.text == CellText::percentages && share >= 0.005) {
        svg.text({corner.x + size / 2, corner.y + size / 2 - 1}, with_decimals(100 * share, 0), style + "tiny");
    }
}

std::string heat_map(const View& view, const ModelResult& model, const MapLayout& layout) {
    const double side = layout.cell * static_cast<double>(layout.labels.size());
    const double left = title_room + layout.label_width + label_gap;
    const double top = 4;
    const double below = label_gap + (layout.has_upright_labels() ? layout.label_width : 14);
    Svg svg(left + side + 2, top + side + below + title_room, "Confusion matrix of " + model.name);
    for (std::size_t i = 0; i < layout.labels.size(); ++i) {
        const auto& row = model.confusion[i];
        const double total = static_cast<double>(std::reduce(row.begin(), row.end()));
        const double offset = layout.cell * static_cast<double>(i);
        for (std::size_t j = 0; j < row.size(); ++j) {
            draw_cell(svg, {left + layout.cell * static_cast<double>(j), top + offset}, layout,
                      confusion_cell(view, row[j]).text, static_cast<double>(row[j]) / std::max(total, 1.0));
        }
        const double middle = offset + layout.cell / 2;
        const std::string size = layout.cell < 15 ? " tick" : "";
        svg.text({left - label_gap, top + middle}, layout.labels[i], "end" + size);
        if (layout.has_upright_labels()) {
            svg.upright_text({left + middle, top + side + label_gap}, layout.labels[i], "end" + size);
        } else {
            svg.text({left + middle, top + side + label_gap + 7}, layout.labels[i], "mid");
        }
    }
    svg.box({left, top}, {left + side, top + side}, "axis");
    svg.upright_text({8, top + side / 2}, "True", "mid quiet");
    svg.text({left + side / 2, top + side + below + 12}, "Predicted", "mid quiet");
    return svg.markup();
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
        const std::size_t per_row = panels_per_row(bundles.size());
        const auto panel_of = [&](const Bundle& bundle) { return curve_panel(bundle, is_roc, panel_width(per_row)); };
        return Figure{caption + about, mapped(bundles, panel_of), per_row};
    };
    return {figure_of("ROC curves with their areas (AUC)", roc, true),
            figure_of("Precision-recall curves with their average precision (AP)", precision_recall, false)};
}

std::vector<const ModelResult*> plotted_models(const View& view) {
    const std::size_t classes = view.result().data.classes.size();
    return view.best(classes > 12 ? 2 : classes > 4 ? 6 : 24);
}

std::string plotted_models_note(const View& view) {
    const std::size_t plotted = plotted_models(view).size();
    const std::size_t all = view.result().models.size();
    return plotted == all ? "" : fmt::format(" Only the best {} of the {} models are drawn.", plotted, all);
}

Figure confusion_figure(const View& view) {
    std::vector<const ModelResult*> models = plotted_models(view);
    std::erase_if(models, [&](const ModelResult* model) {
        return model->confusion.empty() || model->failed_splits >= view.result().plan.splits;
    });
    if (models.empty() || view.result().data.classes.size() > most_mapped_classes) {
        return {};
    }
    const MapLayout layout = map_layout(view, models);
    Figure figure{
        .caption = fmt::format("Confusion matrices{}. The darker a cell, the larger its share of the true class{}.{}",
                               confusion_basis(view),
                               layout.text == CellText::percentages ? "; the numbers give that share in percent" : "",
                               plotted_models_note(view)),
        .per_row = layout.per_row};
    for (const ModelResult* model : models) {
        figure.panels.push_back({view.model(model->name), heat_map(view, *model, layout)});
    }
    return figure;
}

}  // namespace foldspan::report
