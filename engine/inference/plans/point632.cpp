#include "inference/plans/estimates.hpp"

#include <cmath>

namespace foldspan::inference {
namespace {

using enum MetricId;

/// The loss of one prediction, against any truth.
struct RowLoss {
    MetricId id;
    metrics::RecordFormat format;

    double operator()(double truth, const metrics::HeldOut& predictions, std::size_t at) const {
        const double error = predictions.predicted[at] - truth;
        const auto probabilities = [&] {
            return std::span(predictions.outputs)
                .subspan(at * output_width(format.output, format.classes), format.classes);
        };
        switch (id) {
            case error_rate:
                return static_cast<double>(error != 0);
            case log_loss:
                return metrics::row_log_loss(probabilities(), static_cast<std::size_t>(truth));
            case brier:
                return metrics::row_brier(probabilities(), static_cast<std::size_t>(truth), format.positive);
            case mse:
                return error * error;
            case mape:
                return std::abs(error / truth);
            default:
                return std::abs(error);
        }
    }
};

std::optional<MetricId> loss_behind(const Measure& measure) {
    if (measure.is(accuracy) || measure.is(relative_accuracy)) {
        return measure.is(accuracy) ? error_rate : mape;
    }
    for (const MetricId id : {error_rate, log_loss, brier, mse, mae, mape}) {
        if (measure.working().is(id)) {
            return id;
        }
    }
    return {};
}

/// The mean over rows of each row's mean loss over the replicates that left it out.
double out_of_bag_loss(std::span<const double> targets, const std::vector<metrics::HeldOut>& replicates,
                       const RowLoss& loss) {
    std::vector<double> sums(targets.size());
    std::vector<double> counts(targets.size());
    for (const metrics::HeldOut& replicate : replicates) {
        for (std::size_t at = 0; at < replicate.rows.size(); ++at) {
            sums[replicate.rows[at]] += loss(targets[replicate.rows[at]], replicate, at);
            ++counts[replicate.rows[at]];
        }
    }
    const std::vector<Index> left_out = indices_where(targets.size(), [&](Index row) { return counts[row] > 0; });
    return sum_over(left_out, [&](Index row) { return sums[row] / counts[row]; }) /
           static_cast<double>(left_out.size());
}

double all_pairs_of_classes(std::span<const double> targets, std::size_t classes, const metrics::HeldOut& fit,
                            const RowLoss& loss) {
    std::vector<double> class_rows(classes);
    for (const double target : targets) {
        ++class_rows[static_cast<std::size_t>(target)];
    }
    double sum = 0;
    for (std::size_t at = 0; at < fit.rows.size(); ++at) {
        for (std::size_t label = 0; label < classes; ++label) {
            sum += class_rows[label] * loss(static_cast<double>(label), fit, at);
        }
    }
    return sum;
}

/// By one sort and running sums, since there are too many pairs to visit.
double all_pairs_of_values(std::span<const double> targets, std::vector<double> predicted, MetricId id) {
    const auto count = static_cast<double>(predicted.size());
    const double centre = std::accumulate(predicted.begin(), predicted.end(), 0.0) / count;
    std::ranges::sort(predicted);
    std::vector<double> running{0};
    double squares = 0;
    for (const double value : predicted) {
        running.push_back(running.back() + (value - centre));
        squares += (value - centre) * (value - centre);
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
    const std::optional<MetricId> id = loss_behind(measure);
    const metrics::HeldOut& fit = outcomes.first_extra();
    if (!id || fit.rows.empty() || study.plan.summary.kind != PlanKind::bootstrap) {
        return {};
    }
    const std::vector<double>& targets = study.observations->targets;
    const metrics::RecordFormat& format = outcomes.format();
    const RowLoss loss{*id, format};
    const double all_pairs = format.classes > 0 ? all_pairs_of_classes(targets, format.classes, fit, loss)
                                                : all_pairs_of_values(targets, fit.predicted, *id);
    const Point632 losses =
        point632(format.value(*id, outcomes.extra_records()[0]), out_of_bag_loss(targets, outcomes.kept(), loss),
                 all_pairs / static_cast<double>(targets.size() * fit.rows.size()));
    if (measure.better == Better::higher) {
        return {1 - losses.plain, 1 - losses.plus};
    }
    return {measure.from_working(losses.plain), measure.from_working(losses.plus)};
}

}  // namespace foldspan::inference
