#include "models/core/built_in_learner.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/cell_error.hpp"
#include "models/core/chain.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"

#include <utility>

namespace foldspan::models {
namespace {

/// The rows of a split after the steps, which saw its training rows alone.
struct SplitRows {
    std::vector<Index> origins;  ///< The training rows, and then others.
    PickedLabels labels;         ///< Of the training rows.
    Transformed transformed{};   ///< A row for each of the origins.

    [[nodiscard]] Training training(const Split& split) const {
        const Rows train{transformed.features.data(), split.train.size(), transformed.features.cols()};
        return {labels.view(), train, split.counts, transformed.columns};
    }
};

/// Serves each job from its own rows.
class FitPerJob : public JobByJob {
public:
    /// `shared` may be null, and else stands for the first `shared_steps`.
    FitPerJob(const Preparation& preparation, std::unique_ptr<SharedStep> shared, std::size_t shared_steps)
        : features_(features_of(preparation)),
          columns_(preparation.columns),
          candidates_(preparation.candidates.begin(), preparation.candidates.end()),
          steps_(preparation.steps.begin(), preparation.steps.end()),
          shared_(std::move(shared)),
          shared_steps_(shared_steps) {}

protected:
    [[nodiscard]] const std::vector<Model>& candidates() const { return candidates_; }
    [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

    /// Adds the test rows to the origins, which are the training rows so far. Returns the steps that it fitted.
    virtual FittedChain fit(std::span<const Model> wanted, const Labels& labels, SplitRows& rows, Job& job) const = 0;

    FittedChain transform(const Labels& labels, SplitRows& rows, Job& job) const {
        const Split& split = *job.split;
        // Vectors over the columns need each step itself.
        const bool shares = shared_ && (shared_steps_ == 1 || job.vectors == nullptr);
        auto [first, after] =
            shares ? shared_->fit(without_weights(labels), split, rows.origins, job.context) : SharedStep::Applied();
        job.context.notes.fallbacks += shares && !first ? 1U : 0U;
        rows.transformed = first ? Transformed{std::move(after), columns_after(*first, features_.cols, columns_)}
                                 : Transformed{rows_of(features_, rows.origins), columns_};
        const Training training = rows.training(split);
        FittedChain chain;
        try {
            chain = fit_chain(std::span(steps_).subspan(first ? shared_steps_ : 0), training, job.context,
                              rows.transformed, rows.origins.size() - split.train.size());
        } catch (const CellError& error) {
            throw(training.features.cols == features_.cols ? error : error.without_column()).among(rows.origins);
        }
        if (first) {
            chain.steps.insert(chain.steps.begin(), std::move(first));
        }
        return chain;
    }

private:
    void serve(const Labels& labels, Job& job) const final {
        job.context.throw_if_stopped();
        SplitRows rows{{}, {labels, job.split->train}};
        rows.origins.reserve(job.split->train.size() + job.split->test.size());
        rows.origins = job.split->train;
        const FittedChain chain = fit(wanted_of(job, candidates_), labels, rows, job);
        if (job.vectors != nullptr) {
            chain.explain(*job.vectors);
        }
    }

    Features features_;
    KnownColumns columns_;
    std::vector<Model> candidates_;
    std::vector<Step> steps_;
    std::unique_ptr<SharedStep> shared_;
    std::size_t shared_steps_;
};

class Plain final : public FitPerJob {
public:
    using FitPerJob::FitPerJob;

private:
    FittedChain fit(std::span<const Model> wanted, const Labels& labels, SplitRows& rows, Job& job) const override {
        append(rows.origins, job.split->test);
        FittedChain chain = transform(labels, rows, job);
        const Training training = rows.training(*job.split);
        const Rows train = training.features;
        const Rows test{train.data + train.rows * train.cols, job.split->test.size(), train.cols};
        for (std::size_t position = 0; position < wanted.size(); ++position) {
            fit_and_predict(wanted[position], training, test, job, position);
        }
        return chain;
    }
};

class PerSplit final : public FitPerJob, public SharesSplits {
public:
    using FitPerJob::FitPerJob;

    [[nodiscard]] std::size_t targets_at_once(const Targets& /*targets*/) const override {
        const auto may_read = [](const Step& step) { return !is_built_in(*step) || traits_of(*step).reads_targets; };
        const BuiltInLearner* model = as_built_in(candidates().front().learner());
        if (model == nullptr || std::ranges::any_of(steps(), may_read)) {
            return 0;
        }
        // Other models share only the steps, which is not worth a long call.
        return model->shares_splits() ? 512 : 4;
    }

    void predict_targets(const Targets& targets, std::span<Job> jobs) const override {
        const Labels& first = targets.labels.front();
        Job lead = child_of(jobs.front());
        SplitRows rows{lead.split->train, {first, lead.split->train}};
        const Split split = place_test_rows(*lead.split, rows.origins);
        transform(first, rows, lead);
        const std::vector<Index> others = data_rows(first, std::span(rows.origins).subspan(split.train.size()));
        const std::vector<PickedLabels> picked = mapped(targets.labels, [&](const Labels& labels) {
            PickedLabels own(labels, lead.split->train);
            own.pad(others);
            return own;
        });
        std::vector<Job> inner =
            mapped(jobs, [&](const Job& job) { return new_job(split, lead.context, job.out, job.candidates); });
        models::predict_targets(*prepare_on(rows, candidates(), lead.context, false),
                                {mapped(picked, &PickedLabels::view), targets.in_run}, inner);
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            merge_notes(jobs[i].context.notes, lead.context.notes);
            absorb(jobs[i], inner[i]);
        }
    }

private:
    /// Appends test rows to `origins`, and returns the split among those. Training rows that are tested beside held-out
    /// ones are not repeated, since the matrix's shape picks the fast path, and train scores must not move a held-out
    /// prediction.
    static Split place_test_rows(const Split& split, std::vector<Index>& origins) {
        const auto is_trained = [&](Index row) { return std::ranges::binary_search(split.train, row); };
        const bool has_held_out = !std::ranges::all_of(split.test, is_trained);
        std::vector<Index> places;
        for (const Index row : split.test) {
            if (has_held_out && is_trained(row)) {
                places.push_back(static_cast<Index>(std::ranges::lower_bound(split.train, row) - split.train.begin()));
            } else {
                places.push_back(static_cast<Index>(origins.size()));
                origins.push_back(row);
            }
        }
        return {first_indices(split.train.size()), split.counts, std::move(places)};
    }

    FittedChain fit(std::span<const Model> wanted, const Labels& labels, SplitRows& rows, Job& job) const override {
        const Split split = place_test_rows(*job.split, rows.origins);
        FittedChain chain = transform(labels, rows, job);
        rows.labels.pad(data_rows(labels, std::span(rows.origins).subspan(split.train.size())));
        Job inner = child_of(job);
        inner.split = &split;
        prepare_on(rows, wanted, job.context, true)->predict(rows.labels.view(), {&inner, 1});
        absorb(job, inner);
        return chain;
    }

    static std::unique_ptr<Prepared> prepare_on(const SplitRows& rows, std::span<const Model> wanted,
                                                const Context& context, bool single_use) {
        return on_rows(rows.origins, [&] {
            return prepare({.features = rows.transformed.features.view(),
                            .classes = rows.labels.view().classes,
                            .candidates = wanted,
                            .single_use = single_use,
                            .cpu = context.cpu,
                            .stop = context.stop,
                            .columns = rows.transformed.columns,
                            .weights = rows.labels.view().weights});
        });
    }
};

}  // namespace

std::unique_ptr<Fitted> fit_and_predict(const Model& model, const Training& training, Rows test, Job& job,
                                        std::size_t position) {
    job.context.throw_if_stopped();
    Context context = without_notes(job.context);
    auto fitted = on_rows(job.split->train, [&] { return fit_model(model, training, context); });
    if (test.rows > 0) {
        on_rows(job.split->test, [&] { fitted->predict(test, candidate_rows(job, position)); });
    }
    if (job.vectors != nullptr && position == 0) {
        explain(*fitted, *job.vectors);
    }
    merge_notes(job.context.notes, context.notes);
    return fitted;
}

std::size_t first_sharing(std::span<const Step> steps) {
    const auto shares = [](const Step& step) { return traits_of(*step).share != nullptr; };
    return static_cast<std::size_t>(std::ranges::find_if(steps, shares) - steps.begin());
}

std::unique_ptr<Prepared> prepare_per_split(const Preparation& preparation) {
    const std::size_t place = preparation.single_use || covariates_in(preparation.columns) > 0
                                  ? preparation.steps.size()
                                  : first_sharing(preparation.steps);
    Preparation before = preparation;
    before.steps = before.steps.first(place);
    return std::make_unique<PerSplit>(
        preparation, place < preparation.steps.size() ? traits_of(*preparation.steps[place]).share(before) : nullptr,
        place + 1);
}

}  // namespace foldspan::models

namespace foldspan {

std::unique_ptr<Prepared> prepare_plain(const Preparation& preparation) {
    return std::make_unique<models::Plain>(preparation, nullptr, 0);
}

}  // namespace foldspan
