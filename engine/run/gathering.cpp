#include "base/matrix.hpp"
#include "base/parallel.hpp"
#include "data/observations.hpp"
#include "metrics/scorer.hpp"
#include "run/task_range.hpp"

namespace foldspan::run {

Gathering::Gathering(const RunSpec& spec)
    : spec_(&spec),
      outputs_(mapped(spec.models, &metrics::ModelDescription::output)),
      summaries_(spec.models.size()),
      parts_(spec.parts.begin(), spec.parts.end()) {
    if (spec.problems.names.empty()) {
        outcomes_ = mapped(spec.models, [&](const auto& model) { return metrics::ModelOutcomes(spec.study, model); });
        return;
    }
    table_.emplace(spec.study, spec.problems, spec.models, spec.scan);
    for (const RunSpec& part : spec.parts) {
        append(classes_, part.study.data.classes);
    }
    classes_ = data::sorted_classes(classes_);
}

void Gathering::add(std::size_t model, TaskKind kind, std::size_t index, metrics::SplitOutcome outcome,
                    const OnPredictions& on_predictions) {
    if (!table_) {
        if (on_predictions && kind == TaskKind::plan && outcome.failure.empty()) {
            report(model, index, outcome, on_predictions);
        }
        info_of(kind).gather(outcomes_[model], std::move(outcome));
    } else if (parts_.empty()) {
        table_->add(model, std::move(outcome.line.front()));
    } else {
        for (std::size_t part = 0; part < parts_.size(); ++part) {
            const auto report_part = [&](SplitPredictions split) {
                split.problem = spec_->problems.names[part];
                split.classes = classes_;
                on_predictions(split);
            };
            if (index < count_of(spec_->parts[part], model, kind)) {
                parts_[part].add(model, kind, index, std::move(outcome.parts[part]),
                                 on_predictions ? report_part : OnPredictions());
            }
        }
    }
}

void Gathering::report(std::size_t model, std::size_t split, const metrics::SplitOutcome& outcome,
                       const OnPredictions& on_predictions) const {
    const metrics::StudyInfo& study = spec_->study;

    const metrics::HeldOut& held_out = outcome.held_out;
    metrics::ScoredRows scored(study.observations->labels(), held_out, outputs_[model]);
    const std::vector<Index> places =
        spec_->places.empty() ? held_out.rows : gather<Index>(spec_->places, held_out.rows);
    scored.rows = places;
    on_predictions({.model = spec_->models[model].name,
                    .plan = study.plan.summary.kind,
                    .repeat = study.plan.repeat_of(split),
                    .fold = study.plan.fold_of(split),
                    .train_rows = outcome.train_rows,
                    .rows = held_out.rows,
                    .observations = study.observations.get(),
                    .scored = scored,
                    .outputs = outputs_,
                    .classes = study.observations->classes});
}

void Gathering::summarise(std::size_t model) {
    for_each_index(parts_.size(), [&](std::size_t part) { parts_[part].summarise(model); });
    if (!table_ && !summaries_[model]) {
        summaries_[model] = inference::summarise_alone(spec_->study, outcomes_[model]);
    }
}

Result Gathering::take_result() {
    if (!table_) {
        return inference::summarise(spec_->study, std::move(outcomes_), std::move(summaries_));
    }
    for (std::size_t model = 0; model < outputs_.size(); ++model) {
        summarise(model);
        for (const Gathering& part : parts_) {
            table_->add(model, inference::line_of(part.spec_->study, part.outcomes_[model],
                                                  part.summaries_[model].value().result, !spec_->scan.empty()));
        }
    }
    std::vector<Result> results(parts_.size());
    for_each_index(parts_.size(), [&](std::size_t part) { results[part] = parts_[part].take_result(); });
    return std::move(*table_).finish(std::move(results));
}

}  // namespace foldspan::run
