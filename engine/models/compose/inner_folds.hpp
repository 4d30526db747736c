#pragma once

#include "base/text.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"

namespace foldspan::models {

/// The forks of a job's stream that deal inner folds. They lie far from the small numbers that models fork by.
enum class InnerStream : std::uint64_t { tuning = 1ULL << 40U, probabilities = 2ULL << 40U, threshold = 3ULL << 40U };

/// The held-out predictions of one inner fold.
struct InnerFold {
    Split split;
    std::vector<std::size_t> candidates;  ///< Those that it predicts.
    Matrix out;                           ///< As Job::out. The rows of a candidate that failed are NaN.
    std::string failure;                  ///< Why the first of those failed.

    [[nodiscard]] Rows rows_of(std::size_t position) const {
        return {out[position * split.test.size()].data(), split.test.size(), out.cols()};
    }
};

/// Cross-validation of some candidates inside the training rows of jobs: what models that wrap models build on.
class InnerValidation {
public:
    using Visit = std::function<void(std::size_t job, std::span<const InnerFold> folds)>;

    /// Takes a job's latest fold, and gives the candidates for its next.
    using Thin = std::function<std::vector<std::size_t>(std::size_t job, const InnerFold& fold)>;

    /// Prepares the candidates of `preparation`.
    InnerValidation(Preparation preparation, std::size_t folds, InnerStream stream, std::size_t repeats = 1);

    /// The memory that it needs, from the shape of the features alone.
    static Footprint footprint(Preparation preparation, std::size_t folds);

    [[nodiscard]] std::size_t block_width() const { return prepared_->block_width(); }

    /// Hands each job's inner folds to `visit`, in order; an exception there fails that job. The folds of several
    /// jobs are fitted together, so that a blocked fast path gets full blocks. With `thin`, a job's folds are fitted in
    /// turn, and end once one candidate is left.
    void validate(const Labels& labels, std::span<Job> jobs, const Visit& visit, const Thin& thin = {}) const;

    /// For jobs whose targets share their inner folds: hands `visit` each job's fit of one fold after another. A job
    /// fails with any of its fits.
    void validate(const Targets& targets, std::span<Job> jobs,
                  const std::function<void(std::size_t job, const Job& inner)>& visit) const;

    [[nodiscard]] const Prepared& prepared() const { return *prepared_; }

    /// Serves the jobs themselves, but for those that have failed.
    void finish(const Labels& labels, std::span<Job> jobs) const;

private:
    struct Pending;

    [[nodiscard]] Pending start(const Labels& labels, Job& job, std::size_t index) const;
    void predict_next_blocks(const Labels& labels, std::span<Job> jobs, std::vector<Pending>& queue) const;
    void predict_one_by_one(const Labels& labels, const Job& inner) const;

    std::unique_ptr<Prepared> prepared_;
    std::size_t candidates_;
    std::size_t folds_;
    std::size_t repeats_;
    InnerStream stream_;
    bool thread_safe_;
    std::size_t batch_ = 1;
    std::function<void(std::size_t)> on_fits_;
};

/// Throws Error if there are fewer than two.
std::size_t checked_inner_folds(std::size_t folds);

/// For shared work on the rows of one fit. It names no candidates yet.
inline Preparation preparation_of(const Training& training, const Context& context) {
    return {.features = training.features,
            .classes = training.classes,
            .cpu = context.cpu,
            .stop = context.stop,
            .columns = training.columns,
            .units = training.units,
            .weights = training.weights};
}

/// What `work` makes of a job that trains on all rows, with nothing to predict: how a plain fit() uses InnerValidation.
/// The job's notes go to `context`, and its failure is thrown.
auto with_training_job(const Training& training, Context& context, std::size_t output_columns, const auto& work) {
    const Split split = whole_split(training);
    Job job = new_job(split, context, {nullptr, 0, output_columns});
    auto outcome = work(std::span(&job, 1));
    refuse_if(!job.failure.empty(), "{}", job.failure);
    merge_notes(context.notes, job.context.notes);
    return outcome;
}

}  // namespace foldspan::models
