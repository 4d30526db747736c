#include "inference/stats/basics.hpp"
#include "metrics/catalogue.hpp"
#include "report/content/evidence.hpp"
#include "report/content/tables.hpp"
#include "report/figures/figures.hpp"

#include <numbers>

namespace foldspan::report {
namespace {

/// Of features or bands.
constexpr std::size_t most_rows = 15;

void draw_box(RowChart& chart, std::size_t row, double lowered, const std::vector<double>& sorted, bool is_training) {
    constexpr std::size_t most_dots = 100;
    constexpr double half = 7;
    if (sorted.empty()) {
        return;
    }
    const auto at = [&](double p, double offset) {
        return chart.at(inference::sorted_quantile(sorted, p), row, lowered + offset);
    };
    const double height = is_training ? half - 3 : half;
    chart.line(at(0, 0), at(1, 0), "axis");
    chart.box(at(0.25, -height), at(0.75, height), is_training ? "box open" : "box");
    Path dots;
    const std::size_t count = is_training ? 0 : std::min(most_dots, sorted.size());
    for (std::size_t i = 0; i < count; ++i) {
        const double jitter = std::fmod(static_cast<double>(i) * std::numbers::phi, 1) - 0.5;
        dots.dot(chart.at(sorted[i * (sorted.size() - 1) / std::max<std::size_t>(count - 1, 1)], row,
                          lowered + 2 * half * jitter));
    }
    chart.draw(dots, "dots fine");
    chart.line(at(0.5, -height - 1), at(0.5, height + 1), is_training ? "median training" : "median");
}

}  // namespace

Panel forest_panel(const std::vector<ForestRow>& rows, Axis axis, const Digits& digits, double reference) {
    axis.range.include(reference);
    std::vector<RowLabel> labels;
    for (const auto& [label, value, is_filled] : rows) {
        axis.range.include(std::array{value.estimate, value.low, value.high});
        labels.push_back({label, typeset(digits.round(value).text())});
    }
    RowChart chart(page_width, labels, axis);
    chart.mark(reference, "guide");
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const Value& value = rows[i].value;
        if (!std::isfinite(value.estimate)) {
            continue;
        }
        if (std::isfinite(value.low) || std::isfinite(value.high)) {
            // A missing end has no bound, so its line runs to the edge.
            chart.line(chart.at(std::isfinite(value.low) ? value.low : -HUGE_VAL, i),
                       chart.at(std::isfinite(value.high) ? value.high : HUGE_VAL, i), "interval");
        }
        chart.circle(chart.at(value.estimate, i), 4, rows[i].is_filled ? "point" : "point open");
    }
    return {.svg = chart.markup()};
}

Figure forest_figure(const View& view, const std::string& metric) {
    std::vector<ForestRow> rows;
    const metrics::MetricInfo* info = metrics::find_metric(metric);
    const bool is_coverage =
        info != nullptr && (info->id == metrics::MetricId::pi_coverage || info->id == metrics::MetricId::set_coverage);
    std::string_view direction;
    double reference = undefined;
    for (const ModelResult* model : view.ranking()) {
        rows.push_back({{view.model(model->name)}, score_of(*model, metric)});
        if (const MetricResult& own = result_of(*model, metric); std::isfinite(own.estimate)) {
            direction = better_phrase(own.better);
            reference = is_coverage ? model->prediction_level : metrics::ideal_of(own.better);
        }
    }
    // One dot says less than its row of a table.
    if (direction.empty() || rows.size() < 2) {
        return {};
    }
    const std::string intervals = describe_intervals(view, {metric});
    return {fmt::format("{} of each model{}. {}", metric_title(metric), intervals.empty() ? "" : ", with " + intervals,
                        is_coverage ? "The dashed line is the coverage aimed at." : sentence(direction)),
            {forest_panel(rows, {view.heading(metric)}, view.digits(metric), reference)}};
}

Figure differences_figure(const View& view, std::size_t most_pairs) {
    const std::vector<const Comparison*> pairs = pairs_shown(view, most_pairs);
    if (std::ranges::none_of(pairs, [](const Comparison* pair) { return std::isfinite(pair->low); })) {
        return {};
    }
    const bool needs_two_lines = std::ranges::any_of(pairs, [&](const Comparison* pair) {
        return text_width(view.model(pair->a) + " − " + view.model(pair->b)) > 0.39 * page_width;
    });
    std::vector<ForestRow> rows;
    for (const Comparison* pair : pairs) {
        const std::vector<std::string> lines{view.model(pair->a), "− " + view.model(pair->b)};

        rows.push_back({needs_two_lines ? lines : std::vector{joined(lines, " ")}, value_of(*pair),
                        sets_apart(finding_of(view, *pair))});
    }
    const std::string& metric = pairs.front()->metric;
    const bool is_adjusted = view.result().comparisons.size() > 1 && std::isfinite(pairs.front()->p_adjusted);
    return {fmt::format(
                "Paired differences in {}{}, with {} intervals. A point is filled where the test finds a difference{}.",
                view.phrase(metric),
                pairs.size() < view.result().comparisons.size() ? " that involve the leading model" : "", view.level(),
                is_adjusted ? " after adjusting p; the intervals are not adjusted" : ""),
            {forest_panel(rows, {"Difference in " + view.phrase(metric)}, view.digits(metric), 0)}};
}

Figure top_features_figure(const View& view, const Explanation& explanation) {
    const Weight weight = main_weight(view, explanation);
    const std::vector<std::size_t> features = top_features(view, explanation, most_rows);
    if (weight.values == nullptr || features.size() < 2) {
        return {};
    }
    std::vector<ForestRow> rows;
    Digits digits;
    for (const std::size_t feature : features) {
        rows.push_back({{view.label(explanation.features[feature])},
                        value_at(*weight.values, feature),
                        is_related(view, explanation, feature)});
        digits.include(rows.back().value);
    }
    return {fmt::format("The {} features {}, with {} jackknife intervals. A point is filled where the feature by "
                        "itself is related to the target, by its family-wise p.",
                        features.size(),
                        weight.is_signed ? "whose coefficients are steadiest" : "that weigh most in the model",
                        view.level()),
            {forest_panel(rows, {weight.title}, digits, weight.is_signed ? 0 : undefined)}};
}

Figure reliance_figure(const View& view, const Explanation& explanation) {
    std::vector<ForestRow> rows;
    Digits digits;
    for (const Explanation::Band* band : top_bands(explanation, most_rows)) {
        rows.push_back({{band_label(view, *band)}, value_of(*band), is_relied_on(view, explanation, *band)});
        digits.include(rows.back().value);
    }
    if (rows.size() < 2 || !explanation.spectra.empty()) {
        return {};
    }
    return {fmt::format("What the model relies on most: the rise in the held-out {} when features are shuffled between "
                        "samples, with {} intervals. A point is filled where the rise is above 0 even after a "
                        "correction for all {} shuffles.",
                        loss_phrase(explanation), view.level(), explanation.reliance.size()),
            {forest_panel(rows, {"Rise in the " + loss_phrase(explanation)}, digits, 0)}};
}

Figure spread_figure(const View& view) {
    std::vector<RowLabel> labels;
    Axis axis{view.heading(view.main_metric()) + " in single splits"};
    const Digits digits = view.digits(view.main_metric());
    bool has_training = false;
    for (const ModelResult* model : view.ranking()) {
        const MetricResult& metric = result_of(*model, view.main_metric());
        labels.push_back({{view.model(model->name)},
                          typeset(digits.round(metric.fold_mean) + " ± " + digits.round(metric.fold_sd))});
        axis.range.include(metric.per_split);
        axis.range.include(metric.train_per_split);
        has_training = has_training || !metric.train_per_split.empty();
    }
    if (spread_table(view).rows.empty() || axis.range.low > axis.range.high) {
        return {};
    }
    RowChart chart(page_width, labels, axis, has_training ? 2 : 1);
    for (std::size_t i = 0; i < labels.size(); ++i) {
        const MetricResult& metric = result_of(*view.ranking()[i], view.main_metric());
        draw_box(chart, i, has_training ? -6 : 0, finite_sorted(metric.per_split), false);
        draw_box(chart, i, 9, finite_sorted(metric.train_per_split), true);
    }
    return {fmt::format(
                "The spread of {} over {}: range, quartiles and median, with up to 100 splits as dots and the mean ± "
                "standard deviation on the right.{} This spread is not the uncertainty of the estimate.",
                view.phrase(view.main_metric()), counted(view.result().plan.splits, "split"),
                has_training ? " The thin, open box below each is for the training rows." : ""),
            {{.svg = chart.markup()}}};
}

}  // namespace foldspan::report
