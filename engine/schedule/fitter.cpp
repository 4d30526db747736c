#include "schedule/fitter.hpp"

#include "inference/extra_splits.hpp"
#include "inference/summary.hpp"
#include "models/jobs.hpp"
#include "resample/permutation.hpp"
#include "schedule/stopwatch.hpp"

namespace foldspan {
namespace {

/// The split that tests on its own training rows, copies included.
DrawnSplit on_training_rows(const Split& split) {
    DrawnSplit training{{split.train, split.counts, {}}};
    for (std::size_t i = 0; i < split.train.size(); ++i) {
        training.test.insert(training.test.end(), split.counts[i], split.train[i]);
    }
    return training;
}

/// The message of what `work` throws, if anything.
std::string failure_of(const std::function<void()>& work) {
    Job witness;
    attempt(witness, work);
    return std::move(witness.failure);
}

}  // namespace

Fitter::Fitter(const Workload& workload, std::size_t model, std::size_t splits_at_once, std::stop_token stop)
    : workload_(&workload), model_(&workload.request.models[model]), stop_(std::move(stop)) {
    failure_ = failure_of([&] {
        prepared_ = prepare(workload.preparation(model, stop_));
        width_ = std::clamp<std::size_t>(prepared_->block_width(), 1, splits_at_once);
    });
    // Folds that are drawn together share their repeat's shuffle.
    constexpr std::size_t drawn_together = 32;
    batch_ = width_ * std::max<std::size_t>(std::min(drawn_together, splits_at_once) / width_, 1);
}

void Fitter::fill(Block& block) const {
    const Stopwatch stopwatch;
    const std::span<Entry> entries = block.entries;
    if (block.part == Part::permutations) {
        for (Entry& entry : entries) {
            entry.outcome = permute(entry.index);
        }
    } else {
        for (std::size_t first = 0; first < entries.size(); first += batch_) {
            fill_splits(block.part, entries.subspan(first, std::min(batch_, entries.size() - first)));
        }
    }
    const double seconds = stopwatch.seconds() / static_cast<double>(entries.size());
    for (Entry& entry : entries) {
        entry.seconds = seconds;
    }
}

void Fitter::fill_splits(Part part, std::span<Entry> entries) const {
    const Subject& subject = workload_->request.subject;
    const Splitter& splitter = workload_->splitter;
    std::vector<Fit> fits;
    fits.reserve(entries.size());
    while (fits.size() < entries.size()) {
        const std::span<const Entry> rest = entries.subspan(fits.size());
        std::size_t consecutive = 1;
        while (consecutive < rest.size() && rest[consecutive].index == rest[0].index + consecutive) {
            ++consecutive;
        }
        draw(part, splitter, rest[0].index, consecutive, fits);
    }
    const Scorer scorer(splitter.labels(), model_->output, subject.custom_metrics, subject.cpu);
    fit_and_score(splitter.labels(), scorer, fits);
    if (part == Part::plan && workload_->train_scores) {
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
SplitOutcome Fitter::permute(std::size_t permutation) const {
    Subject subject = workload_->request.subject;
    subject.observations.targets = permuted_targets(subject.observations.labels(), subject.data.rows,
                                                    Random(subject.statistics.seed, "permutation", permutation));
    const Splitter splitter = workload_->splitter.with_targets(subject.observations.targets);
    const Scorer scorer(splitter.labels(), model_->output, subject.custom_metrics, subject.cpu,
                        subject.statistics.metric);
    Evidence evidence(subject, *model_);
    SplitOutcome outcome;
    std::vector<Fit> fits;
    for (std::size_t first = 0; first < splitter.size(); first += batch_) {
        fits.clear();
        draw(Part::plan, splitter, first, std::min(batch_, splitter.size() - first), fits);
        fit_and_score(splitter.labels(), scorer, fits);
        for (Fit& fit : fits) {
            outcome.notes.fallbacks += fit.outcome.notes.fallbacks;
            evidence.add(std::move(fit.outcome));
        }
    }
    outcome.record = {point_estimate(subject, evidence)};
    return outcome;
}

void Fitter::draw(Part part, const Splitter& splitter, std::size_t first, std::size_t count,
                  std::vector<Fit>& fits) const {
    const Subject& subject = workload_->request.subject;
    const std::uint64_t seed = subject.statistics.seed;
    std::size_t index = first;
    if (part == Part::extra) {
        for (Split& split : extra_splits(subject, splitter, first, count)) {
            fits.push_back({{std::move(split)}, Random(seed, "model on an extra split", index++)});
        }
    } else {
        for (DrawnSplit& split : splitter.splits(first, count)) {
            fits.push_back({std::move(split), Random(seed, "model", index++)});
        }
    }
}

void Fitter::fit_and_score(const Labels& labels, const Scorer& scorer, std::span<Fit> fits) const {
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
                HeldOut& held_out = outcome.held_out;
                held_out.predicted =
                    predicted_from({held_out.outputs.data(), split.test.size(), columns}, model_->output);
                held_out.rows = std::move(split.test);
                scorer.score(outcome);
            }
        }
    }
}

void Fitter::add_train_records(const Scorer& scorer, std::span<Fit> fits) const {
    std::vector<Fit> again;
    for (const Fit& fit : fits) {
        if (fit.outcome.failure.empty()) {
            again.push_back({on_training_rows(fit.split), fit.random});
        }
    }
    fit_and_score(workload_->splitter.labels(), scorer, again);
    auto trained = again.begin();
    for (Fit& fit : fits) {
        if (fit.outcome.failure.empty()) {
            fit.outcome.train_record = std::move(trained->outcome.record);
            if (!trained->outcome.failure.empty()) {
                warn(fit.outcome.notes, "no train score: " + trained->outcome.failure);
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
                        .context = {random, stop_, workload_->request.subject.cpu, &workload_->main_metric},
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

}  // namespace foldspan
