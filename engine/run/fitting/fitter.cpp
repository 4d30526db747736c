#include "run/fitting/fitter.hpp"

#include "models/core/jobs.hpp"
#include "run/adapt.hpp"

#include <utility>

namespace foldspan::run {
namespace {

/// The copies of a row stand side by side.
metrics::SplitOutcome without_copies(const metrics::HeldOut& all, std::size_t columns) {
    const std::vector<Index> firsts =
        indices_where(all.rows.size(), [&](Index i) { return i == 0 || all.rows[i] != all.rows[i - 1]; });
    metrics::SplitOutcome outcome;
    outcome.held_out = {gather<Index>(all.rows, firsts), gather<double>(all.predicted, firsts),
                        models::as_array(gather(Rows{all.outputs.data(), all.rows.size(), columns}, firsts))};
    return outcome;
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

Fitter::Fitter(const RunContext& context, std::size_t model, Allowance allowance, std::stop_token stop,
               const Fitter* kin)
    : context_(&context),
      model_(&context.spec.models[model]),
      allowance_(std::move(allowance)),
      stop_(std::move(stop)) {
    const std::size_t splits_at_once = allowance_.splits_at_once;
    // A baseline may hold the shares of its own problem's classes.
    const bool borrows = kin != nullptr && kin->prepared_ && !model_->ignores_features;
    failure_ = models::failure_of([&] {
        Preparation preparation = context.preparation(model, stop_);
        preparation.spare_memory = allowance_.spare_memory;
        preparation.on_inner_fits = allowance_.on_inner_fits;
        prepared_ = borrows ? kin->prepared_ : context.shared_steps.prepare(model, preparation);
        unlisted_ = shares_splits(TaskKind::plan) ? nullptr : unlisted_for(context.splitter);
        const bool by_units = unlisted_ && context.splitter.draws_large_units();
        width_ = std::clamp<std::size_t>(by_units ? 1 : prepared_->block_width(), 1, splits_at_once);
        if (by_units && !context.train_scores && metrics::Scorer(context.spec.study, model_->output).only_counts()) {
            counter_ = dynamic_cast<const models::CountsDecisions*>(unlisted_.get());
        }
    });
    if (context.spec.permutations > 0) {
        const Labels& labels = fixed_.emplace(context.splitter.with_fixed_folds()).labels();
        shuffler_.emplace(labels, context.spec.study.data.rows);
        // Weights move with their targets, so such permutations share no products.
        shuffles_at_once_ = labels.weights.empty() ? targets_at_once(labels, usual_permutations) : 0;
    }
    if (info_of(TaskKind::explanation).count(context.spec, model) > 0) {
        const metrics::StudyInfo& study = context.spec.study;
        explainer_failure_ = models::failure_of([&] {
            const Training all{context.splitter.labels(), context.data.features(), {}, context.data.columns()};
            // The stream of fit(), so that the model explained is the one that is saved.
            const Context own{Random(study.statistics.seed, "predict"), stop_, study.cpu, &context.main_metric};
            explainer_ = std::make_unique<models::Explainer>(context.models[model], first_rows(all, study.data.rows),
                                                             study, own);
        });
    }
    // Folds that are drawn together share their repeat's shuffle, but each lists all rows.
    const std::size_t drawn_together = std::min<std::size_t>(32, 800'000 / context.data.matrix().rows);
    batch_ = width_ * std::max<std::size_t>(std::min(drawn_together, splits_at_once) / width_, 1);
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

std::size_t Fitter::targets_at_once(const Labels& labels, std::size_t in_run) const {
    // Among very many rows, leaving one out of the sums costs less than a pass over the others.
    const MatrixView& matrix = context_->data.matrix();
    const bool sums_are_cheaper = context_->splitter.leaves_one_out() && matrix.rows > matrix.cols * matrix.cols + 1000;
    return prepared_ && !sums_are_cheaper
               ? std::min(models::targets_at_once(*prepared_, {{&labels, 1}, in_run}), allowance_.targets_at_once)
               : 0;
}

bool Fitter::shares_splits(TaskKind kind) const {
    const Labels& labels = context_->splitter.labels();
    const bool is_blind = labels.classes == 0
                              ? kind != TaskKind::explanation
                              : kind == TaskKind::plan && !context_->splitter.shape().summary.stratified;
    return is_blind && targets_at_once(labels, context_->family_size) > 0;
}

Widths Fitter::widths() const {
    return {width_, std::max<std::size_t>(shuffles_at_once_, 1),
            shares_splits(TaskKind::plan) ? targets_at_once(context_->splitter.labels(), context_->family_size) : 1,
            counter_ != nullptr ? std::size_t{128} : 1};
}

void Fitter::count_decisions(std::span<Entry> entries) const {
    const Labels& labels = context_->splitter.labels();
    const metrics::StudyInfo& study = context_->spec.study;
    const std::vector<Index> places =
        indices_where(entries.size(), [&](Index i) { return !entries[i].has_predictions; });
    const auto splits =
        mapped(places, [&](Index i) { return context_->splitter.splits(entries[i].index, 1, true).front(); });
    const auto tables = counter_->count(labels, mapped(splits, [](const Split& split) { return &split; }),
                                        {.stop = stop_, .cpu = study.cpu});
    for (const Index i : indices_where(tables.size(), [&](Index own) { return !tables[own].empty(); })) {
        metrics::SplitOutcome& outcome = entries[places[i]].outcome;
        metrics::Scorer(study, model_->output).score(outcome);
        outcome.confusion = metrics::cells_of(tables[i], labels.classes);
        for (const auto [truth, predicted, count] : outcome.confusion) {
            metrics::add_cell(outcome.record, truth, predicted, count);
        }
        outcome.train_rows = splits[i].unlisted_rows;
        outcome.redraws = splits[i].redraws;
        ++*allowance_.fits_done;
    }
    for (Entry& entry : entries) {
        fill_splits(TaskKind::plan, {&entry, entry.outcome.record.empty() ? 1U : 0U});
    }
}

void Fitter::fill(TaskKind kind, std::span<Entry> entries) const {
    if (kind == TaskKind::plan && counter_ != nullptr) {
        count_decisions(entries);
    } else {
        for_each_part(entries, batch_, [&](std::span<Entry> some) { fill_splits(kind, some); });
    }
}

std::vector<Job> Fitter::predict_targets(const models::Targets& targets, const Split& split, const Random& random,
                                         std::span<const MutableRows> outs) const {
    const Context context{random, stop_, context_->spec.study.cpu, &context_->main_metric};
    std::vector<Job> jobs = mapped(outs, [&](MutableRows out) {
        std::fill_n(out.data, out.rows * out.cols, undefined);
        return models::new_job(split, context, out);
    });
    const std::string failure = models::failure_of([&] { models::predict_targets(*prepared_, targets, jobs); });
    context.throw_if_stopped();
    for (std::size_t i = 0; !failure.empty() && i < jobs.size(); ++i) {
        jobs[i].failure = failure;
    }
    *allowance_.fits_done += jobs.size();
    return jobs;
}

void Fitter::fill_together(TaskKind kind, std::span<const Task> tasks) {
    const Fitter& first = *tasks.front().fitter;
    const RunContext& context = *first.context_;
    const Pass pass{context.splitter, first.prepared_.get(), kind == TaskKind::plan && context.train_scores};
    std::vector<SplitWork> drawn;
    first.draw(kind, pass, tasks.front().entry->index, 1, drawn);
    SplitWork& shared = drawn.front();
    start(pass, shared);
    const std::size_t columns = output_width(first.model_->output, context.splitter.labels().classes);
    // Scoring needs no training rows.
    SplitWork blank = shared;
    blank.split.train.clear();
    blank.split.counts.clear();
    std::vector<SplitWork> fits(tasks.size(), blank);
    const std::vector<MutableRows> outs = mapped(fits, [&](SplitWork& fit) {
        fit.outcome.held_out.outputs.resize(fit.split.test.size() * columns);
        return MutableRows{fit.outcome.held_out.outputs.data(), fit.split.test.size(), columns};
    });
    const std::vector<Labels> labels =
        mapped(tasks, [](const Task& task) { return task.fitter->context_->splitter.labels(); });
    std::vector<Job> jobs = first.predict_targets({labels, context.family_size}, shared.split, shared.random, outs);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        if (!jobs[i].failure.empty()) {
            tasks[i].fitter->fill_splits(kind, {tasks[i].entry, 1});
            continue;
        }
        fits[i].outcome.notes = std::move(jobs[i].context.notes);
        tasks[i].fitter->score(fits[i]);
        finish(fits[i], *tasks[i].entry);
    }
}

std::unique_ptr<Prepared> Fitter::unlisted_for(const resample::Splitter& splitter) const {
    return splitter.leaves_one_out() || splitter.draws_large_units()
               ? models::unlisted(prepared_.get(), splitter.labels(), splitter.draws_large_units())
               : nullptr;
}

Fitter::Pass Fitter::plan_pass(const resample::Splitter& splitter, const Prepared* unlisted, bool train_scores) const {
    return {splitter, unlisted != nullptr ? unlisted : prepared_.get(), train_scores,
            unlisted == nullptr || train_scores};
}

void Fitter::fill_splits(TaskKind kind, std::span<Entry> entries) const {
    const resample::Splitter& splitter = context_->splitter;
    const Pass pass = kind == TaskKind::plan ? plan_pass(splitter, unlisted_.get(), context_->train_scores)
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
        for_each_part(std::span(fits), width_, [&](std::span<SplitWork> together) { fit_and_score(pass, together); });
    }
    for (std::size_t i = 0; i < fits.size(); ++i) {
        finish(fits[i], entries[i]);
    }
}

void Fitter::finish(SplitWork& fit, Entry& entry) {
    if (!entry.has_predictions || !fit.outcome.failure.empty()) {
        fit.outcome.held_out = {};
    }
    entry.outcome = std::move(fit.outcome);
}

void Fitter::draw(TaskKind kind, const Pass& pass, std::size_t first, std::size_t count,
                  std::vector<SplitWork>& fits) const {
    const metrics::StudyInfo& study = context_->spec.study;
    const TaskKindInfo& info = info_of(kind);
    for (resample::DrawnSplit& split : pass.lists_training_rows ? info.draw(study, pass.splitter, first, count)
                                                                : pass.splitter.splits(first, count, true)) {
        if (!pass.lists_training_rows) {
            pass.splitter.list_test_rows(split);
        }
        fits.push_back({std::move(split), Random(study.statistics.seed, info.stream, first++)});
    }
}

void Fitter::start(const Pass& pass, SplitWork& fit) {
    fit.test_rows = fit.split.test.size();
    fit.outcome.redraws = fit.split.redraws;
    fit.outcome.train_rows = pass.lists_training_rows
                                 ? std::accumulate(fit.split.counts.begin(), fit.split.counts.end(), Index{0})
                                 : fit.split.unlisted_rows;
    // With train scores it tests on its training rows too, copies included.
    for (std::size_t i = 0; pass.train_scores && i < fit.split.train.size(); ++i) {
        fit.split.test.insert(fit.split.test.end(), fit.split.counts[i], fit.split.train[i]);
    }
}

void Fitter::fit_and_score(const Pass& pass, std::span<SplitWork> fits) const {
    std::ranges::for_each(fits, [&](SplitWork& fit) { start(pass, fit); });
    predict(pass, fits);
    for (SplitWork& fit : fits) {
        if (!fit.outcome.failure.empty() && fit.split.test.size() > fit.test_rows) {
            // A model that cannot predict its training rows keeps its held-out score.
            const std::string train_failure = std::exchange(fit.outcome.failure, {});
            fit.split.test.resize(fit.test_rows);
            predict(pass, {&fit, 1});
            models::warn(fit.outcome.notes, "no train score: " + train_failure);
        }
        score(fit);
    }
}

void Fitter::score(SplitWork& fit) const {
    metrics::SplitOutcome& outcome = fit.outcome;
    if (!outcome.failure.empty()) {
        return;
    }
    const metrics::StudyInfo& study = context_->spec.study;
    const Labels& labels = context_->splitter.labels();
    const metrics::Scorer scorer(study, model_->output);
    const std::size_t columns = output_width(model_->output, labels.classes);
    metrics::HeldOut& held_out = outcome.held_out;
    held_out.rows = std::move(fit.split.test);
    held_out.predicted =
        metrics::take_decisions({held_out.outputs.data(), held_out.rows.size(), columns}, model_->output);
    if (held_out.rows.size() > fit.test_rows) {
        if (context_->optimism) {
            metrics::SplitOutcome whole = without_copies(held_out, columns);
            scorer.score(whole);
            outcome.whole_record = std::move(whole.record);
        }
        metrics::SplitOutcome trained = cut_off(held_out, fit.test_rows, columns);
        scorer.score(trained);
        outcome.train_record = std::move(trained.record);
        if (!trained.failure.empty()) {
            models::warn(outcome.notes, "no train score: " + trained.failure);
        }
    }
    scorer.score(outcome);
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
    *allowance_.fits_done += jobs.size();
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
