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

/// `y` and `half`, which is half its height, are in rows.
void add_box(RowChart& chart, double y, double half, const std::vector<double>& scores, bool is_training) {
    constexpr std::size_t most_dots = 100;
    const std::vector<double> sorted = finite_sorted(scores);
    if (sorted.empty()) {
        return;
    }
    const auto at = [&](double p, double side) {
        return Point{inference::sorted_quantile(sorted, p), y + side * half};
    };
    const std::size_t count = is_training ? 0 : std::min(most_dots, sorted.size());
    const Points dots = mapped(count, [&](std::size_t i) {
        const double jitter = 2 * std::fmod(static_cast<double>(i) * std::numbers::phi, 1) - 1;
        return Point{sorted[i * (sorted.size() - 1) / std::max<std::size_t>(count - 1, 1)], y + jitter * half};
    });
    chart.shapes.push_back(line({at(0, 0), at(1, 0)}, "axis"));
    chart.shapes.push_back(box(at(0.25, -1), at(0.75, 1), is_training ? "box open" : "box"));
    chart.shapes.push_back(marks(dots, "dots fine"));
    chart.shapes.push_back(line({at(0.5, -1.2), at(0.5, 1.2)}, is_training ? "median training" : "median"));
}

}  // namespace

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
            {{.drawing = forest_chart(rows, {view.heading(metric)}, reference, view.digits(metric))}}};
}

Figure subgroups_figure(const View& view) {
    if (view.ranking().empty() || view.ranking().front()->by.empty()) {
        return {};
    }
    const ModelResult& leader = *view.ranking().front();
    const std::string& metric = view.main_metric();
    std::vector<ForestRow> rows = mapped(leader.by, [&](const SubgroupResult& own) {
        return ForestRow{{fmt::format("{} ({})", view.label(own.column + " = " + own.name), counted(own.rows, "row"))},
                         score_of(own, metric)};
    });
    rows.push_back({{"All"}, score_of(leader, metric), false});
    return {
        fmt::format("{} of {} within each site or subgroup, with {} intervals. The dashed line is its score on all.",
                    metric_title(metric), view.model(leader.name), view.level()),
        {{.drawing = forest_chart(rows, {view.heading(metric)}, rows.back().value.estimate, view.digits(metric))}}};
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
            {{.drawing = forest_chart(rows, {"Difference in " + view.phrase(metric)}, 0, view.digits(metric))}}};
}

Figure top_features_figure(const View& view, const Explanation& explanation) {
    const Weight weight = main_weight(view, explanation);
    const std::vector<std::size_t> features = top_features(view, explanation, most_rows);
    if (weight.values == nullptr || features.size() < 2) {
        return {};
    }
    const std::vector<ForestRow> rows = mapped(features, [&](std::size_t feature) {
        return ForestRow{{view.label(explanation.features[feature])},
                         value_at(*weight.values, feature),
                         is_related(view, explanation, feature)};
    });
    return {fmt::format("The {} {} {}, with {} jackknife intervals. A point is filled where the feature by "
                        "itself is related to the target, by its family-wise p.",
                        features.size(), explanation.spectra.empty() ? "features" : "peaks",
                        weight.is_signed ? "whose coefficients are steadiest" : "that weigh most in the model",
                        view.level()),
            {{.drawing = forest_chart(rows, {weight.title}, weight.is_signed ? 0 : undefined)}}};
}

Figure reliance_figure(const View& view, const Explanation& explanation) {
    const std::vector<ForestRow> rows = mapped(top_bands(explanation, most_rows), [&](const Explanation::Band* one) {
        return ForestRow{{band_label(view, *one)}, value_of(*one), is_relied_on(view, explanation, *one)};
    });
    if (rows.size() < 2 || !explanation.spectra.empty()) {
        return {};
    }
    return {fmt::format("What the model relies on most: the rise in the held-out {} when features are shuffled between "
                        "samples, with {} intervals. A point is filled where the rise is above 0 even after a "
                        "correction for all {} shuffles.",
                        loss_phrase(explanation), view.level(), explanation.reliance.size()),
            {{.drawing = forest_chart(rows, {"Rise in the " + loss_phrase(explanation)}, 0)}}};
}

Figure spread_figure(const View& view) {
    const std::string& metric = view.main_metric();
    const Digits digits = view.digits(metric);
    const bool has_training = std::ranges::any_of(
        view.ranking(), [&](const ModelResult* model) { return !result_of(*model, metric).train_per_split.empty(); });
    RowChart chart{.x = {view.heading(metric) + " in single splits"}, .lanes = has_training ? 2U : 1U};
    for (const ModelResult* model : view.ranking()) {
        const MetricResult& own = result_of(*model, metric);
        const auto y = static_cast<double>(chart.rows.size());
        chart.rows.push_back(
            {{view.model(model->name)}, typeset(digits.round(own.fold_mean) + " ± " + digits.round(own.fold_sd))});
        add_box(chart, has_training ? y - 0.15 : y, has_training ? 0.18 : 0.3, own.per_split, false);
        add_box(chart, y + 0.23, 0.1, own.train_per_split, true);
    }
    if (spread_table(view).rows.empty() || chart.shapes.empty()) {
        return {};
    }
    return {fmt::format(
                "The spread of {} over {}: range, quartiles and median, with up to 100 splits as dots and the mean ± "
                "standard deviation on the right.{} This spread is not the uncertainty of the estimate.",
                view.phrase(metric), counted(view.result().plan.splits, "split"),
                has_training ? " The thin, open box below each is for the training rows." : ""),
            {{.drawing = chart}}};
}

}  // namespace foldspan::report
