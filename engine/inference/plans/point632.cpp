#include "inference/plans/estimates.hpp"
#include "inference/test_set/tested_rows.hpp"
#include "metrics/scorer.hpp"

#include <cmath>

namespace foldspan::inference {
namespace {

using enum MetricId;

MetricId loss_behind(const Measure& measure) {
    if (measure.is(accuracy) || measure.is(relative_accuracy)) {
        return measure.is(accuracy) ? error_rate : mape;
    }
    return measure.working().info->id;
}

/// The mean over rows of each row's mean loss over the replicates that left it out.
double out_of_bag_loss(const RowLosses& losses) {
    return metrics::mean_of(
        mapped(losses.sums.size(), [&](std::size_t row) { return losses.sums[row] / losses.tests[row]; }));
}

double all_pairs_of_classes(std::span<const double> targets, const metrics::RecordFormat& format,
                            const metrics::HeldOut& fit, metrics::RowTerm loss) {
    return sum_over(format.classes, [&](std::size_t label) {
        const std::vector<double> truth(fit.rows.size(), static_cast<double>(label));
        const Scored scored = metrics::scored_of(fit, truth, format);
        const auto rows = static_cast<double>(std::ranges::count(targets, truth.front()));
        return rows * sum_over(truth.size(), [&](std::size_t row) { return loss(scored, row); });
    });
}

/// By one sort and running sums, since there are too many pairs to visit.
double all_pairs_of_values(std::span<const double> targets, std::vector<double> predicted, MetricId id) {
    const auto [count, centre, squares] = metrics::moments_of(predicted);
    std::ranges::sort(predicted);
    std::vector<double> running{0};
    for (const double value : predicted) {
        running.push_back(running.back() + (value - centre));
    }
    double sum = 0;
    for (const double target : targets) {
        const double offset = target - centre;
        const auto below = static_cast<std::size_t>(std::ranges::lower_bound(predicted, target) - predicted.begin());
        const double distances =
            offset * (2 * static_cast<double>(below) - count) + running.back() - 2 * running[below];
        if (id == mse) {
            sum += squares + count * offset * offset;
        } else {
            sum += id == mape ? distances / std::abs(target) : distances;
        }
    }
    return sum;
}

}  // namespace

Point632 point632(double apparent, double out_of_bag, double no_information) {
    constexpr double in_bag = 0.632;
    constexpr double left_out = 0.368;
    const double plain = left_out * apparent + in_bag * out_of_bag;
    const double excess = std::min(out_of_bag, no_information) - apparent;
    const double overfitting = excess > 0 ? excess / (no_information - apparent) : 0;
    return {plain, plain + excess * left_out * in_bag * overfitting / (1 - left_out * overfitting)};
}

Point632 point632(const StudyInfo& study, const ModelOutcomes& outcomes, const Measure& measure) {
    const metrics::HeldOut& fit = outcomes.first_extra();
    if (measure.info == nullptr || metrics::row_loss(loss_behind(measure)) == nullptr || fit.rows.empty() ||
        study.plan.summary.kind != PlanKind::bootstrap) {
        return {};
    }
    const MetricId id = loss_behind(measure);
    const std::vector<double>& targets = study.observations->targets;
    const metrics::RecordFormat& format = outcomes.format();
    const double all_pairs = format.classes > 0 ? all_pairs_of_classes(targets, format, fit, metrics::row_loss(id))
                                                : all_pairs_of_values(targets, fit.predicted, id);
    const Point632 losses =
        point632(format.value(id, outcomes.extra_records()[0]), out_of_bag_loss(row_losses(targets, outcomes, id)),
                 all_pairs / static_cast<double>(targets.size() * fit.rows.size()));
    if (measure.better == Better::higher) {
        return {1 - losses.plain, 1 - losses.plus};
    }
    return {measure.from_working(losses.plain), measure.from_working(losses.plus)};
}

}  // namespace foldspan::inference
