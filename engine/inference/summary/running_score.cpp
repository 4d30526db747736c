#include "inference/summary/running_score.hpp"

#include "data/observations.hpp"
#include "inference/summary/summary.hpp"

namespace foldspan::inference {
namespace {

/// Whether repeats are averaged as squares, as in ReducedScores.
bool averages_working(const resample::PlanShape& plan) {
    return plan.summary.splits > plan.summary.repeats || plan.has_single_draws();
}

}  // namespace

RunningScore::RunningScore(const StudyInfo& study, const ModelDescription& model, const Measure& measure,
                           const Labels& labels)
    : study_(&study),
      measure_(&measure),
      labels_(labels),
      format_{labels.classes, labels.positive, model.output},
      weights_(data::relative_weights(labels.weights)),
      records_(2 * format_.width()) {
    labels_.weights = weights_;
    if (measure.pools()) {
        return;
    }
    const auto observations = std::make_shared<Observations>(
        Observations{{labels.targets.begin(), labels.targets.end()}, study.observations->classes, labels.positive});
    observations->relative_weights = weights_;
    kept_ = std::make_unique<Kept>(StudyInfo{
        {.rows = study.data.rows}, observations, study.plan, study.statistics, study.custom_metrics, study.cpu});
    kept_->outcomes.emplace(kept_->study, model);
}

bool RunningScore::add(std::span<const Index> rows, MutableRows outputs) {
    const bool counts_hits =
        !kept_ && weights_.empty() && format_.output == Output::scores && measure_->is(MetricId::accuracy);
    std::vector<double> predicted =
        counts_hits ? std::vector<double>() : metrics::take_decisions(outputs, format_.output);
    const std::span<const double> values(outputs.data, outputs.rows * outputs.cols);
    const bool is_usable = metrics::is_usable(outputs, format_.output);
    if (kept_) {
        metrics::SplitOutcome outcome;
        outcome.failure = rows.empty() ? "no predictions" : "";
        outcome.held_out = {{rows.begin(), rows.end()}, std::move(predicted), {values.begin(), values.end()}};
        if (!rows.empty()) {
            metrics::Scorer(labels_, format_.output, study_->custom_metrics, study_->cpu, measure_->name)
                .score(outcome);
        }
        kept_->outcomes->add(std::move(outcome));
        return is_usable;
    }
    const std::span<double> pooled = std::span(records_).first(format_.width());
    const std::vector<double> truth = gather(labels_.targets, rows);
    const std::vector<double> weights = gather(labels_.weights, rows);
    const Scored scored{truth, predicted, outputs, format_.output, format_.classes, format_.positive, rows, weights};
    if (counts_hits && is_usable) {
        // Accuracy takes only the sum of all classes' hits.
        pooled[metrics::field::rows] += static_cast<double>(rows.size());
        pooled[metrics::field::hits(0)] += metrics::weigh_hits(scored);
    } else if (!rows.empty() && is_usable) {
        const std::span<double> own = std::span(records_).last(format_.width());
        format_.fill(own, scored, study_->cpu, metrics::needs_costly_sums(*measure_->info));
        format_.pool(pooled, own);
    }
    if (++splits_ == study_->plan.repeat_starts[repeats_ + 1]) {
        ++repeats_;
        const double score = (averages_working(study_->plan) ? measure_->working() : *measure_).value(format_, pooled);
        scores_ = metrics::merged(scores_, {std::isnan(score) ? 0.0 : 1.0, score});
        std::ranges::fill(pooled, 0);
    }
    return is_usable;
}

double RunningScore::estimate() const {
    if (kept_) {
        return point_estimate(kept_->study, *kept_->outcomes);
    }
    const double mean = metrics::mean_of(scores_);
    return averages_working(study_->plan) && scores_.count > 0 ? measure_->from_working(mean) : mean;
}

}  // namespace foldspan::inference
