#include "data/checksum.hpp"
#include "inference/summary.hpp"
#include "metrics/scorer.hpp"
#include "schedule/threads.hpp"
#include "study/admission.hpp"
#include "study/execution.hpp"
#include "study/listed_plan.hpp"
#include "study/prediction_checks.hpp"

#include <tbb/parallel_for.h>

namespace foldspan {
namespace {

DataSummary summarise_rows(const Source& source, const Observations& observations) {
    DataSummary summary{.name = source.name,
                        .target = source.target,
                        .unit = source.unit,
                        .group = source.group,
                        .rows = observations.targets.size(),
                        .groups = observations.groups.size(),
                        .task = observations.labels().task(),
                        .classes = observations.classes,
                        .class_rows = std::vector<std::size_t>(observations.classes.size()),
                        .positive = observations.classes.size() == 2 ? observations.classes[observations.positive] : "",
                        .notices = source.notices};
    for (std::size_t row = 0; !summary.classes.empty() && row < summary.rows; ++row) {
        ++summary.class_rows[static_cast<std::size_t>(observations.targets[row])];
    }
    Checksum checksum;
    checksum.add(observations.targets);
    checksum.add(observations.units);
    summary.checksum = checksum.text();
    return summary;
}

SplitOutcome outcome_of(const PredictionTable& table, const ListedSplit& split, std::size_t model, Output output) {
    SplitOutcome outcome;
    if (split.lines[model].empty()) {
        outcome.failure = "no predictions were given";
        return outcome;
    }
    outcome.train_rows = *split.train_rows;
    outcome.held_out.rows = split.rows;
    for (const Index line : split.lines[model]) {
        outcome.held_out.predicted.push_back(table.prediction[line]);
        append_outputs(table, line, output, outcome.held_out.outputs);
    }
    return outcome;
}

Evidence gather_evidence(const Subject& subject, const PredictionTable& table, const Arrangement& arrangement,
                         std::size_t model, const ModelDescription& description) {
    const Labels labels = subject.observations.labels();
    const Scorer scorer(labels, description.output, subject.custom_metrics, subject.cpu);
    std::vector<SplitOutcome> outcomes(arrangement.splits.size());
    tbb::parallel_for(std::size_t{0}, outcomes.size(), [&](std::size_t split) {
        outcomes[split] = outcome_of(table, arrangement.splits[split], model, description.output);
        if (outcomes[split].failure.empty()) {
            scorer.score(outcomes[split]);
        }
        if (!keeps_predictions(subject, split)) {
            outcomes[split].held_out = {};
        }
    });
    Evidence evidence(subject, description);
    for (SplitOutcome& outcome : outcomes) {
        evidence.add(std::move(outcome));
    }
    return evidence;
}

Result score_here(const PredictionTable& table, const ScoreOptions& options) {
    Arrangement arrangement = arrange(table);
    ListedPlan plan = settle_plan(arrangement, table.plan);
    Subject subject{.data = summarise_rows(table.source, arrangement.observations),
                    .observations = std::move(arrangement.observations),
                    .plan = std::move(plan.shape),
                    .statistics = options.statistics,
                    .custom_metrics = options.metrics,
                    .cpu = options.cpu_level,
                    .warnings = table.source.warnings};
    subject.data.notices.insert(subject.data.notices.end(), plan.notices.begin(), plan.notices.end());
    subject.warnings.insert(subject.warnings.end(), plan.warnings.begin(), plan.warnings.end());

    std::vector<ModelDescription> models;
    models.reserve(arrangement.models.size());
    for (std::size_t model = 0; model < arrangement.models.size(); ++model) {
        models.push_back({arrangement.models[model], {}, arrangement.outputs[model]});
    }
    resolve_statistics(subject, models);
    std::vector<Evidence> evidence;
    evidence.reserve(models.size());
    for (std::size_t model = 0; model < models.size(); ++model) {
        evidence.push_back(gather_evidence(subject, table, arrangement, model, models[model]));
    }
    Result result = summarise(subject, std::move(evidence));
    if (!arrangement.rows_known) {
        result.winner.reset();
    }
    return result;
}

}  // namespace

Result score(const PredictionTable& table, const ScoreOptions& options) {
    const Stopwatch stopwatch;
    check_computable(options.cpu_level, options.metrics);
    Result result;
    with_threads(options.threads, [&] {
        result = score_here(table, options);
        result.run = complete_facts({}, options.cpu_level, stopwatch);
    });
    return result;
}

}  // namespace foldspan
