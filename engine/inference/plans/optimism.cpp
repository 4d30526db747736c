#include "inference/plans/estimates.hpp"
#include "inference/test_set/tested_rows.hpp"
#include "metrics/scorer.hpp"
#include "spec/identity.hpp"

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
double out_of_bag_loss(const RowLosses& losses, const Scored& all) {
    const std::vector<Index> tested =
        indices_where(losses.sums.size(), [&](Index row) { return losses.tests[row] > 0; });
    const std::vector<double> means = mapped(tested, [&](Index row) { return losses.sums[row] / losses.tests[row]; });
    return metrics::mean_of(metrics::weighted_moments(means, gather(all.weights, tested)));
}

double all_pairs_of_classes(Scored fit, std::span<const double> record, metrics::RowTerm loss) {
    return sum_over(fit.classes, [&](std::size_t label) {
        const std::vector<double> truth(fit.rows.size(), static_cast<double>(label));
        fit.truth = truth;
        return record[metrics::field::actual(label)] *
               sum_over(truth.size(), [&](std::size_t row) { return fit.weight(row) * loss(fit, row); });
    });
}

/// By one sort and running sums, since there are too many pairs to visit.
double all_pairs_of_values(const Scored& fit, MetricId id) {
    const Moments all = metrics::weighted_moments(fit.predicted, fit.weights);
    std::vector<Index> order = first_indices(fit.rows.size());
    const auto predicted = [&](Index row) { return fit.predicted[row] - all.mean; };
    std::ranges::stable_sort(order, {}, predicted);
    std::vector<double> weights{0};
    std::vector<double> sums{0};
    for (const Index row : order) {
        weights.push_back(weights.back() + fit.weight(row));
        sums.push_back(sums.back() + fit.weight(row) * predicted(row));
    }
    return sum_over(order.size(), [&](std::size_t row) {
        const double offset = fit.truth[row] - all.mean;
        const auto below =
            static_cast<std::size_t>(std::ranges::lower_bound(order, offset, {}, predicted) - order.begin());
        const double distances = offset * (2 * weights[below] - all.count) + sums.back() - 2 * sums[below];
        return fit.weight(row) * (id == mse ? all.squares + all.count * offset * offset
                                            : distances / (id == mape ? std::abs(fit.truth[row]) : 1));
    });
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
    const HeldOut& fit = outcomes.first_extra();
    if (measure.info == nullptr || metrics::row_loss(loss_behind(measure)) == nullptr || fit.rows.empty() ||
        study.plan.summary.kind != PlanKind::bootstrap) {
        return {};
    }
    const MetricId id = loss_behind(measure);
    const RecordFormat& format = outcomes.format();
    const metrics::ScoredRows scored(metrics::scoring_labels(*study.observations), fit, format.output);
    const std::span<const double> record = outcomes.extra_records()[0];
    const double all_pairs = format.classes > 0 ? all_pairs_of_classes(scored, record, metrics::row_loss(id))
                                                : all_pairs_of_values(scored, id);
    const Point632 losses =
        point632(format.value(id, record), out_of_bag_loss(row_losses(*study.observations, outcomes, id), scored),
                 all_pairs / std::pow(record[metrics::field::rows], 2));
    if (measure.better == Better::higher) {
        return {1 - losses.plain, 1 - losses.plus};
    }
    return {measure.from_working(losses.plain), measure.from_working(losses.plus)};
}

bool interpolates(const ModelOutcomes& outcomes) {
    const RecordFormat& format = outcomes.format();
    const MetricId loss = format.classes == 0 ? mse : metrics::has_probabilities(format.output) ? brier : error_rate;
    const auto mean_loss = [&](const metrics::RecordList& records) {
        return metrics::mean_of(metrics::measure_of(loss).values(format, records));
    };
    // A forest of whole trees has a fifteenth of its held-out loss on its own draw.
    constexpr double least_share = 0.15;
    const spec::ModelFacts facts = spec::facts_of(spec::read_identity(outcomes.model().identity));
    return std::ranges::any_of(facts.parts, &models::Descriptor::interpolates) ||
           mean_loss(outcomes.train_records()) < least_share * mean_loss(outcomes.records());
}

double optimism(const ModelOutcomes& outcomes, const Measure& measure) {
    return metrics::mean_of(mapped(outcomes.whole_records().size(), [&](std::size_t split) {
        return measure.value(outcomes.format(), outcomes.train_records()[split]) -
               measure.value(outcomes.format(), outcomes.whole_records()[split]);
    }));
}

}  // namespace foldspan::inference
