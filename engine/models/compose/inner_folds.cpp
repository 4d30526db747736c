#include "models/compose/inner_folds.hpp"

#include "base/parallel.hpp"

#include <utility>

namespace foldspan::models {
namespace {

/// About what one inner fold holds: its split and every candidate's predictions.
std::size_t fold_bytes(const Preparation& preparation, std::size_t folds) {
    const std::size_t rows = preparation.features.rows;
    const std::size_t outputs = preparation.candidates.size() * std::max<std::size_t>(preparation.classes, 1);
    return 2 * rows * sizeof(Index) + (rows / folds + 1) * outputs * sizeof(double);
}

/// The most inner folds to predict in one call. It bounds memory where rows or candidates are many.
std::size_t widest_batch(const Preparation& preparation, std::size_t folds) {
    constexpr std::size_t budget = std::size_t{64} << 20U;
    return std::clamp<std::size_t>(budget / fold_bytes(preparation, folds), 1, 24);
}

}  // namespace

/// The inner folds of one job, of which the first `done` are predicted.
struct InnerValidation::Pending {
    std::size_t job = 0;
    Random random;
    std::vector<InnerFold> folds{};
    std::size_t done = 0;
    std::size_t allowed = SIZE_MAX;  ///< In a race, the folds whose candidates are known.

    [[nodiscard]] std::size_t left() const { return std::min(folds.size(), allowed) - done; }

    void race_on(const Thin& thin) {
        if (done == allowed && done < folds.size()) {
            folds[done].candidates = thin(job, folds[done - 1]);
            folds.resize(folds[done].candidates.size() > 1 ? folds.size() : done);
            ++allowed;
        }
    }
};

InnerValidation::InnerValidation(Preparation preparation, std::size_t folds, InnerStream stream, std::size_t repeats)
    : candidates_(preparation.candidates.size()),
      folds_(folds),
      repeats_(repeats),
      stream_(stream),
      thread_safe_(
          std::ranges::all_of(preparation.candidates, [](const Model& model) { return model.traits().thread_safe; })),
      on_fits_(preparation.on_inner_fits ? preparation.on_inner_fits : [](std::size_t /*fits*/) {}) {
    preparation.single_use = false;
    prepared_ = prepare(preparation);
    batch_ = std::clamp<std::size_t>(block_width(), 1, widest_batch(preparation, folds));
}

Footprint InnerValidation::footprint(Preparation preparation, std::size_t folds) {
    preparation.single_use = false;
    Footprint total = footprint_of(preparation);
    // A batch is held together with the other folds of its first and its last job.
    total.per_call += (widest_batch(preparation, folds) + 2 * folds) * fold_bytes(preparation, folds);
    return total;
}

InnerValidation::Pending InnerValidation::start(const Labels& labels, Job& job, std::size_t index) const {
    Pending pending{index, job.context.random.fork(static_cast<std::uint64_t>(stream_))};
    const std::vector<std::size_t> wanted = wanted_candidates(job, candidates_);
    attempt(job, [&] {
        for (std::size_t repeat = 0; repeat < repeats_; ++repeat) {
            // The small forks are the streams of the fits.
            const Random dealer = repeat == 0 ? pending.random : pending.random.fork(~std::uint64_t{repeat});
            for (Split& split : inner_splits(labels, *job.split, folds_, dealer)) {
                Matrix out(wanted.size() * split.test.size(), job.out.cols);
                pending.folds.push_back({std::move(split), wanted, std::move(out), {}});
            }
        }
    });
    return pending;
}

void InnerValidation::validate(const Labels& labels, std::span<Job> jobs, const Visit& visit, const Thin& thin) const {
    std::vector<Pending> queue;
    std::size_t next = 0;
    while (next < jobs.size() || !queue.empty()) {
        std::size_t waiting = sum_over(queue, &Pending::left);
        for (; next < jobs.size() && waiting < batch_; ++next) {
            queue.push_back(start(labels, jobs[next], next));
            queue.back().allowed = thin ? 1 : SIZE_MAX;
            waiting += queue.back().left();
        }
        predict_next_blocks(labels, jobs, queue);
        for (Pending& pending : queue) {
            attempt(jobs[pending.job], [&] { pending.race_on(thin); });
        }
        const auto unfinished = std::ranges::find_if(queue, [](const Pending& pending) { return pending.left() > 0; });
        for (const Pending& finished : std::span(queue.begin(), unfinished)) {
            if (jobs[finished.job].failure.empty()) {
                attempt(jobs[finished.job], [&] { visit(finished.job, finished.folds); });
            }
        }
        queue.erase(queue.begin(), unfinished);
    }
}

void InnerValidation::validate(const Targets& targets, std::span<Job> jobs,
                               const std::function<void(std::size_t, const Job&)>& visit) const {
    const Random random = jobs.front().context.random.fork(static_cast<std::uint64_t>(stream_));
    const std::vector<Split> splits = inner_splits(targets.labels.front(), *jobs.front().split, folds_, random);
    const auto wanted = [&](const Job& job) { return job.candidates.empty() ? candidates_ : job.candidates.size(); };
    Matrix out(sum_over(jobs, wanted) * most_of(splits, [](const Split& split) { return split.test.size(); }),
               jobs.front().out.cols);
    for (std::size_t fold = 0; fold < splits.size(); ++fold) {
        Context context = without_notes(jobs.front().context);
        context.random = random.fork(fold);
        std::vector<Job> inner = mapped(jobs, [&, next = std::size_t{0}](const Job& job) mutable {
            const std::size_t rows = wanted(job) * splits[fold].test.size();
            return new_job(splits[fold], context, {out[std::exchange(next, next + rows)].data(), rows, out.cols()},
                           job.candidates);
        });
        predict_targets(*prepared_, targets, inner);
        on_fits_(inner.size());
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            jobs[i].context.notes.fallbacks += inner[i].context.notes.fallbacks;
            jobs[i].failure = jobs[i].failure.empty() ? inner[i].failure : jobs[i].failure;
            attempt(jobs[i], [&] { visit(i, inner[i]); });
        }
    }
}

void InnerValidation::predict_next_blocks(const Labels& labels, std::span<Job> jobs,
                                          std::vector<Pending>& queue) const {
    std::vector<Job> block;
    std::vector<std::pair<Job*, InnerFold*>> origins;
    // All the full blocks there are, so that idle threads can take some.
    const std::size_t calls = thread_safe_ ? std::max<std::size_t>(sum_over(queue, &Pending::left) / batch_, 1) : 1;
    for (Pending& pending : queue) {
        Job& outer = jobs[pending.job];
        outer.context.throw_if_stopped();
        for (; pending.left() > 0 && block.size() < calls * batch_; ++pending.done) {
            InnerFold& fold = pending.folds[pending.done];
            const MutableRows out{fold.out.data(), fold.candidates.size() * fold.split.test.size(), fold.out.cols()};
            block.push_back(new_job(fold.split, outer.context, out, fold.candidates));
            block.back().context.random = pending.random.fork(pending.done);
            origins.emplace_back(&outer, &fold);
        }
    }
    if (block.empty()) {
        return;
    }
    std::vector<Job> served = block;  // A fit draws from its stream, and a second attempt needs it fresh.
    for_each_chunk(served.size(), batch_, [&](std::size_t first, std::size_t end) {
        const auto own = std::span(served).subspan(first, end - first);
        prepared_->predict(labels, own);
        on_fits_(own.size());
    });
    for (std::size_t i = 0; i < block.size(); ++i) {
        const auto [outer, fold] = origins[i];
        outer->context.notes.fallbacks += served[i].context.notes.fallbacks;
        if (!served[i].failure.empty()) {
            fold->failure = served[i].failure;
            predict_one_by_one(labels, block[i]);
        }
    }
}

void InnerValidation::predict_one_by_one(const Labels& labels, const Job& inner) const {
    const std::vector<std::size_t> wanted = wanted_candidates(inner, candidates_);
    for (std::size_t position = 0; position < wanted.size(); ++position) {
        Job alone = new_job(*inner.split, inner.context, candidate_rows(inner, position), {&wanted[position], 1});
        prepared_->predict(labels, {&alone, 1});
        if (!alone.failure.empty()) {
            std::fill_n(alone.out.data, alone.out.rows * alone.out.cols, undefined);
        }
    }
}

void InnerValidation::finish(const Labels& labels, std::span<Job> jobs) const {
    const auto is_sound = [](const Job& job) { return job.failure.empty(); };
    for (auto first = std::ranges::find_if(jobs, is_sound); first != jobs.end();) {
        const auto last = std::find_if_not(first, jobs.end(), is_sound);
        prepared_->predict(labels, std::span(first, last));
        first = std::find_if(last, jobs.end(), is_sound);
    }
}

std::size_t checked_inner_folds(std::size_t folds) {
    refuse_if(folds < 2, "inner cross-validation needs at least 2 folds, not {}", folds);
    return folds;
}

}  // namespace foldspan::models
