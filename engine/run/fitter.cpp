#include "run/fitter.hpp"

#include "base/stopwatch.hpp"
#include "inference/plans/extra_splits.hpp"
#include "inference/summary/summary.hpp"
#include "models/core/jobs.hpp"
#include "resample/permutation.hpp"

namespace foldspan::run {
namespace {

/// The split that tests on its own training rows, copies included.
resample::DrawnSplit on_training_rows(const Split& split) {
    resample::DrawnSplit training{{split.train, split.counts, {}}};
    for (std::size_t i = 0; i < split.train.size(); ++i) {
        training.test.insert(training.test.end(), split.counts[i], split.train[i]);
    }
    return training;
}

/// The message of what `work` throws, if anything.
std::string failure_of(const std::function<void()>& work) {
    Job witness;
    models::attempt(witness, work);
    return std::move(witness.failure);
}

}  // namespace

Fitter::Fitter(const RunContext& context, std::size_t model, std::size_t splits_at_once, std::stop_token stop)
    : context_(&context), model_(&context.spec.models[model]), stop_(std::move(stop)) {
    failure_ = failure_of([&] {
        prepared_ = prepare(context.preparation(model, stop_));
        width_ = std::clamp<std::size_t>(prepared_->block_width(), 1, splits_at_once);
    });
    // Folds that are drawn together share their repeat's shuffle.
    constexpr std::size_t drawn_together = 32;
    batch_ = width_ * std::max<std::size_t>(std::min(drawn_together, splits_at_once) / width_, 1);
}

void Fitter::fill(Block& block) const {
    const Stopwatch stopwatch;
    const std::span<Entry> entries = block.entries;
    if (block.kind == TaskKind::permutations) {
        for (Entry& entry : entries) {
            entry.outcome = permute(entry.index);
        }
    } else {
        for (std::size_t first = 0; first < entries.size(); first += batch_) {
            fill_splits(block.kind, entries.subspan(first, std::min(batch_, entries.size() - first)));
        }
    }
    const double seconds = stopwatch.seconds() / static_cast<double>(entries.size());
    for (Entry& entry : entries) {
        entry.seconds = seconds;
    }
}

void Fitter::fill_splits(TaskKind kind, std::span<Entry> entries) const {
    const metrics::StudyInfo& study = context_->spec.study;
    const resample::Splitter& splitter = context_->splitter;
    std::vector<Fit> fits;
    fits.reserve(entries.size());
    while (fits.size() < entries.size()) {
        const std::span<const Entry> rest = entries.subspan(fits.size());
        std::size_t consecutive = 1;
        while (consecutive < rest.size() && rest[consecutive].index == rest[0].index + consecutive) {
            ++consecutive;
        }
        draw(kind, splitter, rest[0].index, consecutive, fits);
    }
    const metrics::Scorer scorer(splitter.labels(), model_->output, study.custom_metrics, study.cpu);
    fit_and_score(splitter.labels(), scorer, fits);
    if (kind == TaskKind::plan && context_->train_scores) {
        add_train_records(scorer, fits);
    }
    for (std::size_t i = 0; i < fits.size(); ++i) {
        if (!entries[i].has_predictions || !fits[i].outcome.failure.empty()) {
            fits[i].outcome.held_out = {};
        }
        entries[i].outcome = std::move(fits[i].outcome);
    }
}

/// The record of a permutation is its one point estimate.
metrics::SplitOutcome Fitter::permute(std::size_t permutation) const {
    metrics::StudyInfo study = context_->spec.study;
    study.observations.targets = resample::permuted_targets(study.observations.labels(), study.data.rows,
                                                            Random(study.statistics.seed, "permutation", permutation));
    const resample::Splitter splitter = context_->splitter.with_targets(study.observations.targets);
    const metrics::Scorer scorer(splitter.labels(), model_->output, study.custom_metrics, study.cpu,
                                 study.statistics.metric);
    metrics::ModelOutcomes outcomes(study, *model_);
    metrics::SplitOutcome outcome;
    std::vector<Fit> fits;
    for (std::size_t first = 0; first < splitter.size(); first += batch_) {
        fits.clear();
        draw(TaskKind::plan, splitter, first, std::min(batch_, splitter.size() - first), fits);
        fit_and_score(splitter.labels(), scorer, fits);
        for (Fit& fit : fits) {
            outcome.notes.fallbacks += fit.outcome.notes.fallbacks;
            outcomes.add(std::move(fit.outcome));
        }
    }
    outcome.record = {inference::point_estimate(study, outcomes)};
    return outcome;
}

void Fitter::draw(TaskKind kind, const resample::Splitter& splitter, std::size_t first, std::size_t count,
                  std::vector<Fit>& fits) const {
    const metrics::StudyInfo& study = context_->spec.study;
    const std::uint64_t seed = study.statistics.seed;
    std::size_t index = first;
    if (kind == TaskKind::extra) {
        for (Split& split : inference::extra_splits(study, splitter, first, count)) {
            fits.push_back({{std::move(split)}, Random(seed, "model on an extra split", index++)});
        }
    } else {
        for (resample::DrawnSplit& split : splitter.splits(first, count)) {
            fits.push_back({std::move(split), Random(seed, "model", index++)});
        }
    }
}

void Fitter::fit_and_score(const Labels& labels, const metrics::Scorer& scorer, std::span<Fit> fits) const {
    const std::size_t columns = output_width(model_->output, labels.classes);
    for (std::size_t first = 0; first < fits.size(); first += width_) {
        const std::span<Fit> together = fits.subspan(first, std::min(width_, fits.size() - first));
        predict(labels, together);
        for (auto& [split, random, outcome] : together) {
            outcome.redraws = split.redraws;
            for (const Index copies : split.counts) {
                outcome.train_rows += copies;
            }
            if (outcome.failure.empty()) {
                metrics::HeldOut& held_out = outcome.held_out;
                held_out.predicted =
                    metrics::predicted_from({held_out.outputs.data(), split.test.size(), columns}, model_->output);
                held_out.rows = std::move(split.test);
                scorer.score(outcome);
            }
        }
    }
}

void Fitter::add_train_records(const metrics::Scorer& scorer, std::span<Fit> fits) const {
    std::vector<Fit> again;
    for (const Fit& fit : fits) {
        if (fit.outcome.failure.empty()) {
            again.push_back({on_training_rows(fit.split), fit.random});
        }
    }
    fit_and_score(context_->splitter.labels(), scorer, again);
    auto trained = again.begin();
    for (Fit& fit : fits) {
        if (fit.outcome.failure.empty()) {
            fit.outcome.train_record = std::move(trained->outcome.record);
            if (!trained->outcome.failure.empty()) {
                models::warn(fit.outcome.notes, "no train score: " + trained->outcome.failure);
            }
            ++trained;
        }
    }
}

void Fitter::predict(const Labels& labels, std::span<Fit> fits) const {
    const std::size_t columns = output_width(model_->output, labels.classes);
    std::vector<Job> jobs;
    jobs.reserve(fits.size());
    for (auto& [split, random, outcome] : fits) {
        // A model that leaves a cell unwritten then fails the split, and is not scored as having said 0.
        outcome.held_out.outputs.assign(split.test.size() * columns, undefined);
        jobs.push_back({.split = &split,
                        .context = {random, stop_, context_->spec.study.cpu, &context_->main_metric},
                        .out = {outcome.held_out.outputs.data(), split.test.size(), columns}});
    }
    const std::string failure = prepared_ ? failure_of([&] { prepared_->predict(labels, jobs); }) : failure_;
    // A model may answer a stop request with any error, or with half a fit.
    jobs.front().context.throw_if_stopped();
    for (std::size_t i = 0; i < fits.size(); ++i) {
        if (failure.empty()) {
            fits[i].outcome.failure = std::move(jobs[i].failure);
            fits[i].outcome.notes = std::move(jobs[i].context.notes);
        } else if (fits.size() == 1) {
            fits[i].outcome.failure = failure;
        } else {
            // Otherwise one bad split would fail whichever others happened to share its call.
            predict(labels, fits.subspan(i, 1));
        }
    }
}

}  // namespace foldspan::run
