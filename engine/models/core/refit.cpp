#include "models/core/prepare.hpp"

#include "models/core/cell_error.hpp"
#include "models/core/chain.hpp"
#include "models/core/jobs.hpp"
#include "models/core/training.hpp"

#include <numeric>
#include <utility>

namespace foldspan::models {
namespace {

/// The rows of a split after the steps, which saw its training rows alone.
struct SplitRows {
    PickedLabels labels;  ///< Of the training rows.
    Transformed train;
    Matrix test;
};

FittedChain transform(SplitRows& rows, std::span<const Step> steps, Job& job) {
    if (steps.empty()) {
        return {};
    }
    const Transformed raw = std::exchange(rows.train, {});
    const Training training{rows.labels.view(), raw.features.view(), job.split->counts, raw.columns};
    FittedChain chain = on_rows(job.split->train, [&] { return fit_chain(steps, training, job.context, rows.train); });
    rows.test = on_rows(job.split->test, [&] { return chain.apply(rows.test.view()); });
    return chain;
}

/// Serves each job from its own rows, with nothing kept between jobs.
class Refit : public Prepared {
public:
    explicit Refit(const Preparation& preparation)
        : features_(preparation.features),
          columns_(preparation.columns),
          candidates_(preparation.candidates.begin(), preparation.candidates.end()),
          steps_(preparation.steps.begin(), preparation.steps.end()) {}

    void predict(const Labels& labels, std::span<Job> jobs) const final {
        for (Job& job : jobs) {
            job.context.throw_if_stopped();
            attempt(job, [&] {
                std::vector<Model> wanted;
                for (const std::size_t candidate : wanted_candidates(job, candidates_.size())) {
                    wanted.push_back(candidates_[candidate]);
                }
                const Split& split = *job.split;
                SplitRows rows{
                    {labels, split.train}, {gather(features_, split.train), columns_}, gather(features_, split.test)};
                const FittedChain chain = transform(rows, steps_, job);
                serve(wanted, labels, rows, job);
                if (job.vectors != nullptr) {
                    chain.explain(*job.vectors);
                }
            });
        }
    }

private:
    virtual void serve(std::span<const Model> wanted, const Labels& labels, SplitRows& rows, Job& job) const = 0;

    Rows features_;
    std::shared_ptr<const FeatureColumns> columns_;
    std::vector<Model> candidates_;
    std::vector<Step> steps_;
};

class Plain final : public Refit {
public:
    using Refit::Refit;

private:
    void serve(std::span<const Model> wanted, const Labels& /*labels*/, SplitRows& rows, Job& job) const override {
        const Training training{rows.labels.view(), rows.train.features.view(), job.split->counts, rows.train.columns};
        for (std::size_t position = 0; position < wanted.size(); ++position) {
            fit_and_predict(wanted[position], training, rows.test.view(), job, position);
        }
    }
};

Matrix stacked(Rows train, Rows test) {
    Matrix all(train.rows + test.rows, train.cols);
    std::copy_n(test.data, test.rows * test.cols, std::copy_n(train.data, train.rows * train.cols, all.data()));
    return all;
}

/// Finds the `places` of a split's test rows in a matrix of its training rows followed by `features`, and returns the
/// rows that stay in `features`. Training rows that are tested beside held-out ones are not repeated, since the
/// matrix's shape picks the fast path, and train scores must not move a held-out prediction.
std::vector<Index> place_test_rows(const Split& split, Matrix& features, std::vector<Index>& places) {
    const auto is_trained = [&](Index row) { return std::ranges::binary_search(split.train, row); };
    const bool has_held_out = !std::ranges::all_of(split.test, is_trained);
    std::vector<Index> kept;
    for (Index i = 0; i < split.test.size(); ++i) {
        if (has_held_out && is_trained(split.test[i])) {
            places.push_back(
                static_cast<Index>(std::ranges::lower_bound(split.train, split.test[i]) - split.train.begin()));
        } else {
            places.push_back(static_cast<Index>(split.train.size() + kept.size()));
            kept.push_back(i);
        }
    }
    if (kept.size() < split.test.size()) {
        features = gather(features.view(), kept);
    }
    return gather<Index>(split.test, kept);
}

class PerSplit final : public Refit {
public:
    using Refit::Refit;

private:
    void serve(std::span<const Model> wanted, const Labels& labels, SplitRows& rows, Job& job) const override {
        Split split = whole_split({{}, rows.train.features.view(), job.split->counts});
        const std::vector<Index> held_out = place_test_rows(*job.split, rows.test, split.test);
        const Matrix features =
            stacked(std::exchange(rows.train.features, {}).view(), std::exchange(rows.test, {}).view());
        rows.labels.pad(data_rows(labels, held_out));

        std::vector<Index> origins = job.split->train;
        origins.insert(origins.end(), held_out.begin(), held_out.end());
        const auto prepared = on_rows(origins, [&] {
            return prepare({.features = features.view(),
                            .classes = labels.classes,
                            .candidates = wanted,
                            .single_use = true,
                            .cpu = job.context.cpu,
                            .stop = job.context.stop,
                            .columns = rows.train.columns});
        });
        Job inner = child_of(job);
        inner.split = &split;
        prepared->predict(rows.labels.view(), {&inner, 1});
        absorb(job, inner);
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

std::unique_ptr<Prepared> prepare_per_split(const Preparation& preparation) {
    return std::make_unique<PerSplit>(preparation);
}

}  // namespace foldspan::models

namespace foldspan {

std::unique_ptr<Prepared> prepare_plain(const Preparation& preparation) {
    return std::make_unique<models::Plain>(preparation);
}

}  // namespace foldspan
