#include "metrics/scorer.hpp"

#include "base/text.hpp"

namespace foldspan::metrics {

ScoredRows::ScoredRows(const Labels& labels, const HeldOut& held_out, Output written)
    : Scored{{},
             held_out.predicted,
             {held_out.outputs.data(), held_out.rows.size(), output_width(written, labels.classes)},
             written,
             labels.classes,
             labels.positive,
             held_out.rows},
      truth_(gather(labels.targets, held_out.rows)),
      weights_(gather(labels.weights, held_out.rows)) {
    truth = truth_;
    weights = weights_;
}

double score_together(MetricId id, const Scored& scored, CpuLevel cpu) {
    if (metric_info(id).needs == Needs::risks) {
        return calibration_of({&id, 1}, scored, cpu)[0].value;
    }
    const kernels::Areas areas = ranking_areas(scored, cpu);
    return id == MetricId::auc ? areas.roc : areas.precision;
}

RowInfluence influence_together(MetricId id, const Scored& scored, CpuLevel cpu) {
    return metric_info(id).needs == Needs::risks ? calibration_of({&id, 1}, scored, cpu, true)[0]
                                                 : ranking_influence(id, scored);
}

std::vector<Metric> on_places(std::vector<Metric> metrics, const std::vector<Index>& places) {
    for (Metric& metric : metrics) {
        if (metric.score && !places.empty()) {
            metric.score = [score = metric.score, all = std::make_shared<std::vector<Index>>(places)](Scored scored) {
                const std::vector<Index> rows = gather<Index>(*all, scored.rows);
                scored.rows = rows;
                return score(scored);
            };
        }
    }
    return metrics;
}

double score_or_undefined(const Metric& metric, const Scored& scored) {
    try {
        return metric.score(scored);
    } catch (const std::exception&) {
        return undefined;
    }
}

std::vector<double> predicted_from(Rows outputs, Output output) {
    const bool picks_class = has_scores(output);
    std::vector<double> predicted(outputs.rows);
    for (std::size_t row = 0; row < outputs.rows; ++row) {
        const std::span<const double> columns = outputs[row].first(has_sets(output) ? outputs.cols / 2 : outputs.cols);
        predicted[row] = picks_class ? winner_of(columns) : columns[0];
    }
    return predicted;
}

std::vector<double> take_decisions(MutableRows outputs, Output output) {
    std::vector<double> predicted = predicted_from({outputs.data, outputs.rows, outputs.cols}, output);
    for (std::size_t row = 0; output == Output::probabilities && row < outputs.rows; ++row) {
        const std::span<double> shares = outputs[row];
        if (std::ranges::count_if(shares, [](double share) { return std::signbit(share); }) + 1 == std::ssize(shares)) {
            std::ranges::transform(shares, shares.begin(), [](double share) { return std::abs(share); });
        }
    }
    return predicted;
}

void upgrade_records(SplitOutcome& outcome, const StudyInfo& study, const RecordFormat& format) {
    for (std::vector<double>* record : {&outcome.record, &outcome.train_record}) {
        const std::size_t known = record->size() - study.custom_metrics.size();
        if (record->empty() || known < format.last_sum().field || known >= format.width()) {
            continue;
        }
        SplitOutcome anew;
        if (record == &outcome.record && !outcome.held_out.rows.empty()) {
            anew.held_out = outcome.held_out;
            Scorer(scoring_labels(*study.observations), format.output, {}, study.cpu).score(anew);
        }
        anew.record.resize(format.width(), undefined);
        const auto place = static_cast<std::ptrdiff_t>(known);
        record->insert(record->begin() + place, anew.record.begin() + place, anew.record.end());
    }
}

Scorer::Scorer(const Labels& labels, Output output, std::span<const Metric> custom, CpuLevel cpu, std::string_view only)
    : labels_(labels), format_{labels.classes, labels.positive, output}, custom_(custom), cpu_(cpu), only_(only) {
    if (!only.empty()) {
        const MetricInfo* info = find_metric(only);
        ranks_ = info != nullptr && needs_all_rows(*info);
        sums_all_ = info != nullptr && needs_costly_sums(*info);
    }
}

Scorer::Scorer(const StudyInfo& study, Output output)
    : Scorer(scoring_labels(*study.observations), output, study.custom_metrics, study.cpu) {
    ranks_ = wants_rankings(study.statistics);
    sums_all_ = labels_.classes == 0 || wants_costly_sums(study.statistics);
}

void Scorer::score(SplitOutcome& outcome) const {
    const HeldOut& held_out = outcome.held_out;
    const ScoredRows scored(labels_, held_out, format_.output);
    if (!is_usable(scored.outputs, format_.output) ||
        !is_usable({held_out.predicted.data(), held_out.predicted.size(), 1}, Output::values)) {
        outcome.failure = "a prediction is not a finite number";
        outcome.record.clear();
        outcome.held_out = {};
        return;
    }
    outcome.weighted_rows = static_cast<Index>(scored.weights.size());

    outcome.record.assign(format_.width() + custom_.size(), undefined);
    outcome.confusion = format_.fill(outcome.record, scored, cpu_, sums_all_);
    if (format_.classes > 0 && ranks_) {
        const kernels::Areas areas = ranking_areas(scored, cpu_);
        outcome.record[field::auc] = areas.roc;
        outcome.record[field::average_precision] = areas.precision;
    }
    if (format_.has_risks() && ranks_ && sums_all_) {
        std::ranges::transform(calibration_of(calibration_metrics, scored, cpu_),
                               &outcome.record[format_.calibration_field(calibration_metrics[0])],
                               &RowInfluence::value);
    }
    for (std::size_t i = 0; i < custom_.size(); ++i) {
        if (!only_.empty() && only_ != custom_[i].name) {
            continue;
        }
        try {
            outcome.record[format_.width() + i] = custom_[i].score(scored);
        } catch (const std::exception& error) {
            outcome.notes.warnings.push_back("the metric " + in_quotes(custom_[i].name) + " failed: " + error.what());
        }
    }
}

bool pools_rankings(const StudyInfo& study, const ModelOutcomes& outcomes) {
    if (!study.plan.partitions || outcomes.format().classes == 0 || outcomes.model().output == Output::values) {
        return false;
    }
    // Judged by the classes in each fold, so that it holds too where the areas were not computed.
    const RecordList& records = outcomes.records();
    double rows = 0;
    std::size_t ranked = 0;
    for (std::size_t split = 0; split < records.size(); ++split) {
        rows += records[split][field::rows];
        ranked += std::isnan(outcomes.format().value(MetricId::mcc, records[split])) ? 0 : 1;
    }
    const std::size_t scored = records.size() - outcomes.failed_splits();
    const bool tiny = study.plan.summary.kind == PlanKind::leave_one_out ||
                      rows < static_cast<double>(fewest_rows_to_rank * scored) ||
                      ranked < 2 * study.plan.summary.repeats;
    return 2 * ranked < scored && tiny;
}

bool has_tiny_folds(const StudyInfo& study) {
    const PlanSummary& plan = study.plan.summary;
    return study.plan.partitions && study.data.rows * plan.repeats < fewest_rows_to_rank * plan.splits;
}

}  // namespace foldspan::metrics
