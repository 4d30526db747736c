#include "base/checksum.hpp"
#include "base/parallel.hpp"
#include "data/inspection.hpp"
#include "inference/summary/summary.hpp"
#include "metrics/scorer.hpp"
#include "run/adapt.hpp"
#include "run/execution.hpp"
#include "study/score/inferred_plan.hpp"
#include "study/score/prediction_checks.hpp"

namespace foldspan::study {
namespace {

DataSummary summarise_predicted(const Source& source, const Observations& observations) {
    DataSummary summary = data::summarise_rows(source, observations);
    Checksum checksum;
    checksum.add(observations.targets);
    checksum.add(observations.units);
    summary.checksum = checksum.text();
    return summary;
}

metrics::SplitOutcome outcome_of(const PredictionTable& table, const ListedSplit& split, std::size_t model,
                                 Output output) {
    metrics::SplitOutcome outcome;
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

metrics::ModelOutcomes gather_outcomes(const metrics::StudyInfo& study, const PredictionTable& table,
                                       const GroupedPredictions& grouped, std::size_t model,
                                       const metrics::ModelDescription& description) {
    const Labels labels = study.observations.labels();
    const metrics::Scorer scorer(labels, description.output, study.custom_metrics, study.cpu);
    std::vector<metrics::SplitOutcome> splits(grouped.splits.size());
    for_each_index(splits.size(), [&](std::size_t split) {
        splits[split] = outcome_of(table, grouped.splits[split], model, description.output);
        if (splits[split].failure.empty()) {
            scorer.score(splits[split]);
        }
        if (!metrics::keeps_predictions(study, split)) {
            splits[split].held_out = {};
        }
    });
    metrics::ModelOutcomes outcomes(study, description);
    for (metrics::SplitOutcome& outcome : splits) {
        outcomes.add(std::move(outcome));
    }
    return outcomes;
}

Result score_here(const PredictionTable& table, const ScoreOptions& options) {
    GroupedPredictions grouped = group_predictions(table);
    InferredPlan plan = infer_plan(grouped, table.plan);
    metrics::StudyInfo study{.data = summarise_predicted(table.source, grouped.observations),
                             .observations = std::move(grouped.observations),
                             .plan = std::move(plan.shape),
                             .statistics = options.statistics,
                             .custom_metrics = options.metrics,
                             .cpu = options.cpu_level,
                             .warnings = table.source.warnings};
    study.data.notices.insert(study.data.notices.end(), plan.notices.begin(), plan.notices.end());
    study.warnings.insert(study.warnings.end(), plan.warnings.begin(), plan.warnings.end());

    std::ranges::move(contradiction_warnings(table), std::back_inserter(study.warnings));

    std::vector<metrics::ModelDescription> models;
    models.reserve(grouped.models.size());
    for (std::size_t model = 0; model < grouped.models.size(); ++model) {
        models.push_back({grouped.models[model], {}, grouped.outputs[model]});
    }
    inference::resolve_statistics(study, models);
    std::vector<metrics::ModelOutcomes> outcomes;
    outcomes.reserve(models.size());
    for (std::size_t model = 0; model < models.size(); ++model) {
        outcomes.push_back(gather_outcomes(study, table, grouped, model, models[model]));
    }
    Result result = inference::summarise(study, std::move(outcomes));
    if (!grouped.rows_known) {
        result.winner.reset();
    }
    return result;
}

}  // namespace
}  // namespace foldspan::study

namespace foldspan {

Result score(const PredictionTable& table, const ScoreOptions& options) {
    const Stopwatch stopwatch;
    run::check_computable(options.cpu_level, options.metrics);
    Result result;
    with_threads(options.threads, [&] {
        result = study::score_here(table, options);
        result.run = run::complete_facts({}, options.cpu_level, stopwatch);
    });
    return result;
}

}  // namespace foldspan
