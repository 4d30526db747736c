#include "report/content/tables.hpp"
#include "report/figures/figures.hpp"

#include <utility>

namespace foldspan::report {
namespace {

/// The curves are named as in the legend. Of more than there are styles, those with the least areas are singled out.
Panel curve_panel(std::string title, std::vector<Curve> curves, bool is_roc) {
    constexpr std::size_t singled_out = 3;
    Chart chart = is_roc ? Chart{{"False positive rate"}, {"True positive rate"}, {line({{0, 0}, {1, 1}}, "guide")}}
                         : Chart{{"Recall", {0, 1}}, {"Precision", {0, 1}}};
    const std::size_t named = curves.size() > line_styles ? singled_out : curves.size();
    if (named < curves.size()) {
        std::ranges::stable_sort(curves, {},
                                 [](const Curve& curve) { return std::isfinite(curve.area) ? curve.area : 0; });
    }
    const auto style = [&](std::size_t i) { return i < named ? fmt::format("curve line{}", i) : "curve other"; };
    for (std::size_t i = curves.size(); i-- > 0;) {
        chart.shapes.push_back(line(points_of(curves[i].x, curves[i].y), style(i)));
    }
    const auto area = [&](std::size_t i) { return Digits::for_shares().round(curves[i].area); };
    const std::string_view kind = is_roc ? "AUC" : "AP";
    std::vector<LegendEntry> legend = mapped(named, [&](std::size_t i) {
        return LegendEntry{style(i), fmt::format("{}, {} {}", curves[i].name, kind, area(i))};
    });
    if (named < curves.size()) {
        legend.push_back({style(named), fmt::format("{} others, {} {} to {}", curves.size() - named, kind, area(named),
                                                    area(curves.size() - 1))});
    }
    return {std::move(title), chart, legend};
}

/// With two classes and few models, one panel holds them all. Otherwise each model has a panel, with a line a class.
std::vector<Panel> curve_panels(const View& view, bool is_roc) {
    const Models models = plotted_models(view);
    const bool overlays = view.result().data.classes.size() == 2 && models.size() <= line_styles;
    std::vector<Panel> panels;
    std::vector<Curve> curves;
    for (const ModelResult* model : models) {
        for (const Curve& curve : is_roc ? model->plots.roc : model->plots.precision_recall) {
            curves.emplace_back(curve).name = overlays ? view.model(model->name) : view.class_label(curve.name);
        }
        if (!curves.empty() && (!overlays || model == models.back())) {
            panels.push_back(curve_panel(overlays ? "" : view.model(model->name), std::exchange(curves, {}), is_roc));
        }
    }
    return panels;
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

MapLayout map_layout(const View& view, const Models& models) {
    const auto names = mapped(view.result().data.classes, [&](const auto& name) { return view.class_label(name); });
    const auto shown = fitted_apart(names, 170);
    MapLayout layout{mapped(names, [&](const std::string& name) { return shown.at(name); })};
    layout.label_width = most_of(layout.labels, [](const std::string& label) { return text_width(label); });
    const std::uint64_t most_in_cell = most_of(models, [](const ModelResult* model) {
        return most_of(model->confusion, [](const auto& row) { return std::ranges::max(row); });
    });
    const double count_width = text_width(confusion_cell(view, most_in_cell).text, 11) + 4;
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

void draw_cell(Svg& svg, Point middle, const MapLayout& layout, const std::string& count, double share) {
    const int shade = std::min(static_cast<int>(std::ceil(8 * share)), 8);
    if (const double half = layout.cell / 2; share > 0) {
        svg.draw(
            box({middle.x - half, middle.y - half}, {middle.x + half, middle.y + half}, fmt::format("shade{}", shade)));
    }
    const std::string style = shade > 5 ? "mid light " : "mid ";
    if (layout.text == CellText::counts && (share > 0 || layout.labels.size() <= 12)) {
        svg.text(middle, count, style + "tick");
    } else if (layout.text == CellText::percentages && share >= 0.005) {
        svg.text({middle.x, middle.y - 1}, with_decimals(100 * share, 0), style + "tiny");
    }
}

Svg heat_map(const View& view, const ModelResult& model, const MapLayout& layout) {
    const double side = layout.cell * static_cast<double>(layout.labels.size());
    const double left = title_room + layout.label_width + label_gap;
    const double margin = 4;
    const double below = label_gap + (layout.has_upright_labels() ? layout.label_width : 14);
    Svg svg(left + side + 2, margin + side + below + title_room, "Confusion matrix of " + model.name);
    for (std::size_t i = 0; i < layout.labels.size(); ++i) {
        const auto& row = model.confusion[i];
        const double total = static_cast<double>(std::reduce(row.begin(), row.end()));
        const double middle = layout.cell * (static_cast<double>(i) + 0.5);
        for (std::size_t j = 0; j < row.size(); ++j) {
            draw_cell(svg, {left + layout.cell * (static_cast<double>(j) + 0.5), margin + middle}, layout,
                      confusion_cell(view, row[j]).text, static_cast<double>(row[j]) / std::max(total, 1.0));
        }
        const std::string size = layout.cell < 15 ? " tick" : "";
        svg.text({left - label_gap, margin + middle}, layout.labels[i], "end" + size);
        if (layout.has_upright_labels()) {
            svg.upright_text({left + middle, margin + side + label_gap}, layout.labels[i], "end" + size);
        } else {
            svg.text({left + middle, margin + side + label_gap + 7}, layout.labels[i], "mid");
        }
    }
    svg.draw(box({left, margin}, {left + side, margin + side}, "axis"));
    svg.upright_text({8, margin + side / 2}, "True", "mid quiet");
    svg.text({left + side / 2, margin + side + below + 12}, "Predicted", "mid quiet");
    return svg;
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
    const std::vector<Panel> roc = curve_panels(view, true);
    const std::vector<Panel> precision_recall = curve_panels(view, false);
    const std::string first = "ROC curves with their areas (AUC)";
    const std::string second = "precision-recall curves with their average precision (AP)";
    if (roc.size() == 1 && precision_recall.size() == 1) {
        return {side_by_side(first + " and " + second + about, {roc.front(), precision_recall.front()})};
    }
    return {side_by_side(first + about, roc), side_by_side(capitalised(second) + about, precision_recall)};
}

Models plotted_models(const View& view) {
    const std::size_t classes = view.result().data.classes.size();
    return view.best(classes > 12 ? 2 : classes > 4 ? 6 : 24);
}

std::string plotted_models_note(const View& view) {
    const std::size_t plotted = plotted_models(view).size();
    const std::size_t all = view.result().models.size();
    return plotted == all ? "" : fmt::format(" Only the best {} of the {} models are drawn.", plotted, all);
}

Figure confusion_figure(const View& view) {
    Models models = plotted_models(view);
    std::erase_if(models, [&](const ModelResult* model) {
        return model->confusion.empty() || model->failed_splits >= view.result().plan.splits;
    });
    if (models.empty() || view.result().data.classes.size() > most_mapped_classes) {
        return {};
    }
    const MapLayout layout = map_layout(view, models);
    const auto panel_of = [&](const ModelResult* model) {
        return Panel{view.model(model->name), heat_map(view, *model, layout)};
    };
    return {fmt::format("Confusion matrices{}. The darker a cell, the larger its share of the true class{}.{}",
                        confusion_basis(view),
                        layout.text == CellText::percentages ? "; the numbers give that share in percent" : "",
                        plotted_models_note(view)),
            mapped(models, panel_of), layout.per_row};
}

}  // namespace foldspan::report
