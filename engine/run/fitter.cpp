#include "run/fitter.hpp"

#include "base/clocks.hpp"
#include "base/parallel.hpp"
#include "inference/summary/summary.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "resample/draws.hpp"

#include <utility>

namespace foldspan::run {
namespace {

/// Makes a split test on its training rows too, copies included, after its own test rows.
void test_on_training_rows(Split& split) {
    for (std::size_t i = 0; i < split.train.size(); ++i) {
        split.test.insert(split.test.end(), split.counts[i], split.train[i]);
    }
}

std::unique_ptr<Prepared> leaving_out(const Prepared* prepared, const resample::Splitter& splitter) {
    return splitter.leaves_one_out() ? models::leaving_out(prepared, splitter.labels()) : nullptr;
}

/// Moves the predictions after the first `count` rows into an outcome of their own.
metrics::SplitOutcome cut_off(metrics::HeldOut& held_out, std::size_t count, std::size_t columns) {
    const auto rest = [count](auto& values, std::size_t width) {
        const std::span tail = std::span(values).subspan(count * width);
        std::remove_reference_t<decltype(values)> taken(tail.begin(), tail.end());
        values.resize(count * width);
        values.shrink_to_fit();
        return taken;
    };
    metrics::SplitOutcome outcome;
    outcome.held_out = {rest(held_out.rows, 1), rest(held_out.predicted, 1), rest(held_out.outputs, columns)};
    return outcome;
}

}  // namespace

Fitter::Fitter(const RunContext& context, std::size_t model, std::size_t splits_at_once, std::stop_token stop)
    : context_(&context),
      model_(&context.spec.models[model]),
      stop_(std::move(stop)),
      thread_safe_(context.models[model].traits().thread_safe) {
    failure_ = models::failure_of([&] {
        prepared_ = context.shared_steps.prepare(model, context.preparation(model, stop_));
        leaving_out_ = leaving_out(prepared_.get(), context.splitter);
        width_ = std::clamp<std::size_t>(prepared_->block_width(), 1, splits_at_once);
    });
    if (info_of(TaskKind::explanation).count(context.spec, model) > 0) {
        explainer_failure_ = models::failure_of([&] { prepare_explainer(model); });
    }
    // Folds that are drawn together share their repeat's shuffle, but each lists all rows.
    const std::size_t drawn_together = std::min<std::size_t>(32, 800'000 / context.data.matrix().rows);
    batch_ = width_ * std::max<std::size_t>(std::min(drawn_together, splits_at_once) / width_, 1);
}

void Fitter::prepare_explainer(std::size_t model) {
    const metrics::StudyInfo& study = context_->spec.study;
    Training all{context_->splitter.labels(), context_->data.features(), {}, context_->data.columns()};
    // A test set stays out.
    all.features.rows = study.data.rows;
    all.targets = all.targets.first(study.data.rows);
    all.units = all.units.first(study.data.rows);
    // The stream of fit(), so that the model explained is the one that is saved.
    const Context context{Random(study.statistics.seed, "predict"), stop_, study.cpu, &context_->main_metric};
    explainer_ = std::make_unique<models::Explainer>(context_->models[model], all, study, context);
}

void Fitter::explain(std::span<SplitWork> fits) const {
    std::vector<models::Explainer::Refit> refits;
    for (SplitWork& fit : fits) {
        if (!explainer_) {
            fit.outcome.failure = explainer_failure_;
        } else if (fit.split.test.empty()) {
            fit.outcome.failure = models::failure_of([&] { fit.outcome.explanation = {explainer_->describe()}; });
        } else {
            refits.push_back({&fit.split, fit.random, &fit.outcome});
        }
    }
    if (!refits.empty()) {
        explainer_->refit(refits);
    }
    // A model may answer a stop request with any error.
    Context{.stop = stop_}.throw_if_stopped();
}

void Fitter::fill(Block& block) const {
    const Stopwatch stopwatch;
    const CpuClock clock;
    const std::span<Entry> entries = block.entries;
    if (info_of(block.kind).draw == nullptr) {
        for (Entry& entry : entries) {
            entry.outcome = permute(entry.index);
        }
    } else {
        for (std::size_t first = 0; first < entries.size(); first += batch_) {
            fill_splits(block.kind, entries.subspan(first, std::min(batch_, entries.size() - first)));
        }
    }
    block.seconds = stopwatch.seconds();
    const double seconds = clock.seconds() / static_cast<double>(entries.size());
    for (Entry& entry : entries) {
        entry.seconds = seconds;
    }
}

void Fitter::try_split(const Split& split, const std::stop_token& stop) const {
    const Labels& labels = context_->splitter.labels();
    Matrix out(split.test.size(), output_width(model_->output, labels.classes));
    Job job =
        models::new_job(split, {Random(), stop, context_->spec.study.cpu, &context_->main_metric}, out.mutable_view());
    if (prepared_) {
        models::attempt(job, [&] { prepared_->predict(labels, {&job, 1}); });
    }
    job.context.throw_if_stopped();
}

Fitter::Pass Fitter::plan_pass(const resample::Splitter& splitter, const Prepared* leaving_out,
                               bool train_scores) const {
    return {splitter, leaving_out != nullptr ? leaving_out : prepared_.get(), train_scores,
            leaving_out == nullptr || train_scores};
}

void Fitter::fill_splits(TaskKind kind, std::span<Entry> entries) const {
    const metrics::StudyInfo& study = context_->spec.study;
    const resample::Splitter& splitter = context_->splitter;
    const Pass pass = kind == TaskKind::plan ? plan_pass(splitter, leaving_out_.get(), context_->train_scores)
                                             : Pass{splitter, prepared_.get()};
    std::vector<SplitWork> fits;
    fits.reserve(entries.size());
    while (fits.size() < entries.size()) {
        const std::span<const Entry> rest = entries.subspan(fits.size());
        std::size_t consecutive = 1;
        while (consecutive < rest.size() && rest[consecutive].index == rest[0].index + consecutive) {
            ++consecutive;
        }
        draw(kind, pass, rest[0].index, consecutive, fits);
    }
    if (kind == TaskKind::explanation) {
        explain(fits);
    } else {
        const metrics::Scorer scorer(splitter.labels(), model_->output, study.custom_metrics, study.cpu);
        fit_and_score(pass, scorer, fits);
    }
    for (std::size_t i = 0; i < fits.size(); ++i) {
        if (!entries[i].has_predictions || !fits[i].outcome.failure.empty()) {
            fits[i].outcome.held_out = {};
        }
        entries[i].outcome = std::move(fits[i].outcome);
    }
}

/// The record of a permutation is its one point estimate, from the fits that did not fail.
metrics::SplitOutcome Fitter::permute(std::size_t permutation) const {
    metrics::StudyInfo study = context_->spec.study;
    const auto permuted = std::make_shared<Observations>(*study.observations);
    permuted->targets = resample::permuted_targets(permuted->labels(), study.data.rows,
                                                   Random(study.statistics.seed, "permutation", permutation));
    study.observations = permuted;
    const resample::Splitter splitter = context_->splitter.with_targets(study.observations->targets);
    const metrics::Scorer scorer(splitter.labels(), model_->output, study.custom_metrics, study.cpu,
                                 study.statistics.metric);
    const std::unique_ptr<Prepared> own = leaving_out(prepared_.get(), splitter);
    Pass pass = plan_pass(splitter, own.get(), false);
    // With permutations enough for every thread, dividing them would only cost time.
    pass.spreads = thread_safe_ && context_->spec.permutations - permutation < 2 * current_threads();
    metrics::ModelOutcomes outcomes(study, *model_);
    metrics::SplitOutcome outcome;
    std::vector<SplitWork> fits;
    for (std::size_t first = 0; first < splitter.size(); first += batch_) {
        fits.clear();
        draw(TaskKind::plan, pass, first, std::min(batch_, splitter.size() - first), fits);
        fit_and_score(pass, scorer, fits);
        for (SplitWork& fit : fits) {
            outcome.notes.fallbacks += fit.outcome.notes.fallbacks;
            outcome.failure = outcome.failure.empty() ? fit.outcome.failure : outcome.failure;
            outcomes.add(std::move(fit.outcome));
        }
    }
    outcome.record = {inference::point_estimate(study, outcomes)};
    return outcome;
}

void Fitter::draw(TaskKind kind, const Pass& pass, std::size_t first, std::size_t count,
                  std::vector<SplitWork>& fits) const {
    const metrics::StudyInfo& study = context_->spec.study;
    const TaskKindInfo& info = info_of(kind);
    std::vector<resample::DrawnSplit> splits(count);
    if (pass.lists_training_rows) {
        splits = info.draw(study, pass.splitter, first, count);
    }
    for (resample::DrawnSplit& split : splits) {
        if (!pass.lists_training_rows) {
            split.test = pass.splitter.left_out(first);
        }
        fits.push_back({std::move(split), Random(study.statistics.seed, info.stream, first++)});
    }
}

void Fitter::fit_and_score(const Pass& pass, const metrics::Scorer& scorer, std::span<SplitWork> fits) const {
    const auto make_call = [&](std::size_t call) {
        const std::span<SplitWork> together =
            fits.subspan(call * width_, std::min(width_, fits.size() - call * width_));
        for (SplitWork& fit : together) {
            fit.test_rows = fit.split.test.size();
            if (pass.train_scores) {
                test_on_training_rows(fit.split);
            }
        }
        predict(pass, together);
        for (SplitWork& fit : together) {
            score(pass, scorer, fit);
        }
    };
    const std::size_t calls = divided_up(fits.size(), width_);
    if (pass.spreads) {
        for_each_index(calls, make_call);
    }
    for (std::size_t call = 0; !pass.spreads && call < calls; ++call) {
        make_call(call);
    }
}

void Fitter::score(const Pass& pass, const metrics::Scorer& scorer, SplitWork& fit) const {
    const Labels& labels = pass.splitter.labels();
    metrics::SplitOutcome& outcome = fit.outcome;
    std::string train_failure;
    if (!outcome.failure.empty() && fit.split.test.size() > fit.test_rows) {
        // A model that cannot predict its training rows keeps its held-out score.
        train_failure = std::exchange(outcome, {}).failure;
        fit.split.test.resize(fit.test_rows);
        predict(pass, {&fit, 1});
    }
    outcome.redraws = fit.split.redraws;
    outcome.train_rows = pass.lists_training_rows
                             ? std::accumulate(fit.split.counts.begin(), fit.split.counts.end(), Index{0})
                             : static_cast<Index>(labels.targets.size() - fit.test_rows);
    if (!outcome.failure.empty()) {
        return;
    }
    const std::size_t columns = output_width(model_->output, labels.classes);
    metrics::HeldOut& held_out = outcome.held_out;
    held_out.rows = std::move(fit.split.test);
    held_out.predicted =
        metrics::take_decisions({held_out.outputs.data(), held_out.rows.size(), columns}, model_->output);
    if (held_out.rows.size() > fit.test_rows) {
        metrics::SplitOutcome trained = cut_off(held_out, fit.test_rows, columns);
        scorer.score(trained);
        outcome.train_record = std::move(trained.record);
        train_failure = std::move(trained.failure);
    }
    scorer.score(outcome);
    if (!train_failure.empty()) {
        models::warn(outcome.notes, "no train score: " + train_failure);
    }
}

void Fitter::predict(const Pass& pass, std::span<SplitWork> fits) const {
    const Labels& labels = pass.splitter.labels();
    const std::size_t columns = output_width(model_->output, labels.classes);
    std::vector<Job> jobs;
    jobs.reserve(fits.size());
    for (auto& [split, random, test_rows, outcome] : fits) {
        // A model that leaves a cell unwritten then fails the split, and is not scored as having said 0.
        outcome.held_out.outputs.assign(split.test.size() * columns, undefined);
        jobs.push_back(models::new_job(split, {random, stop_, context_->spec.study.cpu, &context_->main_metric},
                                       {outcome.held_out.outputs.data(), split.test.size(), columns}));
    }
    const std::string failure =
        pass.prepared != nullptr ? models::failure_of([&] { pass.prepared->predict(labels, jobs); }) : failure_;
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
            predict(pass, fits.subspan(i, 1));
        }
    }
}

}  // namespace foldspan::run
