#include "report/figures/figures.hpp"

namespace foldspan::report {
namespace {

RowChart tuning_bars(const TunedParameter& parameter) {
    constexpr std::size_t most_bars = 12;
    std::vector<Tally> bars = parameter.chosen;
    bars.resize(std::min(bars.size(), most_bars));
    if (std::ranges::all_of(bars, [](const Tally& bar) { return to_number(bar.text).has_value(); })) {
        std::ranges::sort(bars, {}, [](const Tally& bar) { return *to_number(bar.text); });
    }
    if (parameter.chosen.size() > most_bars) {
        bars.push_back({"others", sum_over(std::span(parameter.chosen).subspan(most_bars), &Tally::splits)});
    }
    RowChart chart{{"Splits", {0, 1}, 1}};
    for (const auto& [text, splits] : bars) {
        const auto y = static_cast<double>(chart.rows.size());
        chart.rows.push_back({{text}, std::to_string(splits)});
        chart.shapes.push_back(box({0, y - 0.3}, {static_cast<double>(splits), y + 0.3}, "bar"));
    }
    return chart;
}

/// Small whole numbers, such as components, stand along an axis, where a value that was never chosen leaves a gap.
Drawing tuning_chart(const TunedParameter& parameter) {
    constexpr double widest_span = 60;
    Chart chart{.x = {parameter.name, {}, 1}, .y = {"Splits", {0, 1}, 1}, .height = 170};
    for (const auto& [text, splits] : parameter.chosen) {
        const double value = to_number(text).value_or(undefined);
        chart.x.range.include(std::array{value - 0.6, value + 0.6});
        if (value != std::floor(value) || chart.x.range.high - chart.x.range.low > widest_span) {
            return tuning_bars(parameter);
        }
        chart.shapes.push_back(box({value - 0.4, 0}, {value + 0.4, static_cast<double>(splits)}, "bar"));
    }
    return chart;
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

Chart permutation_chart(const View& view, const PermutationTest& test) {
    const std::vector<double> scores = finite_sorted(test.scores);
    const Axis x{view.heading(test.metric), Scale(range_of(scores, test.observed), 0, 1).range()};
    const auto [start, step] = bins_for(scores, x.range);
    std::map<double, double> counts;
    for (const double score : scores) {
        ++counts[std::floor((score - start) / step)];
    }
    Chart chart{.x = x, .y = {"Permutations", {0, 1}, 1}, .height = 190};
    for (const auto& [bin, count] : counts) {
        chart.shapes.push_back(box({start + bin * step, 0}, {start + (bin + 1) * step, count}, "bar muted"));
    }
    chart.shapes.push_back(vertical(test.observed, "observed"));
    return chart;
}

}  // namespace

Figure tuning_figure(const View& view) {
    std::vector<Panel> panels;
    for (const ModelResult& model : view.result().models) {
        for (const TunedParameter& parameter : parameters_of(model)) {
            panels.push_back({view.model(model.name) + ": " + view.label(parameter.name), tuning_chart(parameter)});
        }
    }
    return side_by_side("The values that inner cross-validation chose, counted over the splits.", panels);
}

Figure permutation_figure(const View& view) {
    std::vector<Panel> panels;
    for (const ModelResult& model : view.result().models) {
        if (const auto& test = model.permutation) {
            panels.push_back({view.model(model.name) + ", " + p_statement(test->p), permutation_chart(view, *test)});
        }
    }
    return side_by_side("Scores with the target permuted (bars) and with the true target (line).", panels);
}

}  // namespace foldspan::report
