#include "report/figures/figures.hpp"

#include <array>

namespace foldspan::report {
namespace {

/// For small whole numbers, such as components, where a value that was never chosen should leave a gap.
std::optional<std::string> tuning_columns(const TunedParameter& parameter, double width) {
    constexpr double widest_span = 60;
    Axis x{parameter.name, {}, 1};
    Axis y{"Splits", {0, 1}, 1};
    for (const auto& [text, splits] : parameter.chosen) {
        const double value = to_number(text).value_or(undefined);
        if (value != std::floor(value)) {
            return std::nullopt;
        }
        x.range.include(std::array{value - 0.6, value + 0.6});
        y.range.include(static_cast<double>(splits));
    }
    if (x.range.high - x.range.low > widest_span) {
        return std::nullopt;
    }
    Chart chart(width, 170, x, y);
    for (const auto& [text, splits] : parameter.chosen) {
        const double value = *to_number(text);
        chart.box(chart.at(value - 0.4, 0), chart.at(value + 0.4, static_cast<double>(splits)), "bar");
    }
    return chart.markup();
}

std::string tuning_bars(const TunedParameter& parameter, double width) {
    constexpr std::size_t most_bars = 12;
    std::vector<Tally> bars = parameter.chosen;
    bars.resize(std::min(bars.size(), most_bars));
    if (std::ranges::all_of(bars, [](const Tally& bar) { return to_number(bar.text).has_value(); })) {
        std::ranges::sort(bars, {}, [](const Tally& bar) { return *to_number(bar.text); });
    }
    if (parameter.chosen.size() > most_bars) {
        bars.push_back({"others", sum_over(std::span(parameter.chosen).subspan(most_bars), &Tally::splits)});
    }
    Axis axis{"Splits", {0, 1}, 1};
    std::vector<RowLabel> labels;
    for (const Tally& bar : bars) {
        axis.range.include(static_cast<double>(bar.splits));
        labels.push_back({{bar.text}, std::to_string(bar.splits)});
    }
    RowChart chart(width, labels, axis);
    for (std::size_t i = 0; i < bars.size(); ++i) {
        chart.box(chart.at(0, i, -7), chart.at(static_cast<double>(bars[i].splits), i, 7), "bar");
    }
    return chart.markup();
}

/// Scores such as accuracy take only a few evenly spaced values. Bins that cut across those would look ragged.
/// Gives the start of the first bin, and the width of each.
std::pair<double, double> bins_for(const std::vector<double>& sorted, const Range& range) {
    constexpr double count = 30;
    const double wanted = (range.high - range.low) / count;
    double spacing = HUGE_VAL;
    for (std::size_t i = 1; i < sorted.size(); ++i) {
        if (const double step = sorted[i] - sorted[i - 1]; step > 1e-9 * wanted) {
            spacing = std::min(spacing, step);
        }
    }
    spacing = spacing < 3 * wanted ? spacing : wanted;
    return {(sorted.empty() ? 0 : sorted.front()) - spacing / 2, spacing * std::ceil(wanted / spacing)};
}

Panel permutation_panel(const View& view, const ModelResult& model, double width) {
    const PermutationTest& test = *model.permutation;
    const std::vector<double> scores = finite_sorted(test.scores);
    const Axis x{view.heading(test.metric), Scale(range_of(scores, test.observed), 0, 1).range()};
    const auto [start, step] = bins_for(scores, x.range);
    std::map<double, double> counts;
    Axis y{"Permutations", {0, 1}, 1};
    for (const double score : scores) {
        y.range.include(++counts[std::floor((score - start) / step)]);
    }
    Chart chart(width, 190, x, y);
    for (const auto& [bin, count] : counts) {
        const double left = start + bin * step;
        chart.box(chart.at(left, 0), chart.at(left + step, count), "bar muted");
    }
    chart.line(chart.at(test.observed, 0), chart.at(test.observed, HUGE_VAL), "observed");
    return {view.model(model.name) + ", " + p_statement(test.p), chart.markup()};
}

}  // namespace

Figure tuning_figure(const View& view) {
    const std::size_t count =
        sum_over(view.result().models, [&](const ModelResult& model) { return model.tuning.size(); });
    Figure figure{.caption = "The values that inner cross-validation chose, counted over the splits.",
                  .per_row = panels_per_row(count)};
    for (const ModelResult& model : view.result().models) {
        for (const TunedParameter& parameter : parameters_of(model)) {
            const double width = panel_width(figure.per_row);
            figure.panels.push_back({view.model(model.name) + ": " + view.label(parameter.name),
                                     tuning_columns(parameter, width).value_or(tuning_bars(parameter, width))});
        }
    }
    return figure;
}

Figure permutation_figure(const View& view) {
    std::vector<const ModelResult*> models = view.best(view.ranking().size());
    std::erase_if(models, [](const ModelResult* model) { return !model->permutation; });
    return figure_of(view, models, "Scores with the target permuted (bars) and with the true target (line).",
                     panels_per_row(models.size()), permutation_panel);
}

}  // namespace foldspan::report
