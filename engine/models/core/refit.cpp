#include "models/core/prepare.hpp"

#include "models/core/cell_error.hpp"
#include "models/core/chain.hpp"
#include "models/core/jobs.hpp"
#include "models/core/training.hpp"

#include <numeric>
#include <utility>

namespace foldspan::models {
namespace {

/// The features of a split after the steps, which saw its training rows alone.
struct SplitFeatures {
    Matrix train;
    Matrix test;
};

SplitFeatures features_of(Rows features, std::span<const Step> steps, const Labels& train_labels, Job& job) {
    const Split& split = *job.split;
    SplitFeatures raw{gather(features, split.train), gather(features, split.test)};
    if (steps.empty()) {
        return raw;
    }
    SplitFeatures transformed;
    const Training training{train_labels, raw.train.view(), split.counts};
    const FittedChain chain =
        on_rows(split.train, [&] { return FittedChain(steps, training, job.context, transformed.train); });
    transformed.test = on_rows(split.test, [&] { return chain.apply(raw.test.view()); });
    return transformed;
}

/// Serves each job from its own rows, with nothing kept between jobs.
class Refit : public Prepared {
public:
    explicit Refit(const Preparation& preparation)
        : features_(preparation.features),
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
                PickedLabels train_labels(labels, job.split->train);
                SplitFeatures features = features_of(features_, steps_, train_labels.view(), job);
                serve(wanted, std::move(features), std::move(train_labels), job);
            });
        }
    }

private:
    virtual void serve(std::span<const Model> wanted, SplitFeatures features, PickedLabels labels, Job& job) const = 0;

    Rows features_;
    std::vector<Model> candidates_;
    std::vector<Step> steps_;
};

class Plain final : public Refit {
public:
    using Refit::Refit;

private:
    void serve(std::span<const Model> wanted, SplitFeatures features, PickedLabels labels, Job& job) const override {
        const Training training{labels.view(), features.train.view(), job.split->counts};
        for (std::size_t position = 0; position < wanted.size(); ++position) {
            fit_and_predict(wanted[position], training, features.test.view(), job, position);
        }
    }
};

/// The training rows, then the test rows.
Matrix stacked(const SplitFeatures& features) {
    const Rows train = features.train.view();
    const Rows test = features.test.view();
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
    void serve(std::span<const Model> wanted, SplitFeatures features, PickedLabels labels, Job& job) const override {
        Split split = whole_split({{}, features.train.view(), job.split->counts});
        const std::vector<Index> held_out = place_test_rows(*job.split, features.test, split.test);
        const Matrix rows = stacked(std::exchange(features, {}));
        labels.pad_to(rows.rows());

        std::vector<Index> origins = job.split->train;
        origins.insert(origins.end(), held_out.begin(), held_out.end());
        const auto prepared = on_rows(origins, [&] {
            return prepare({.features = rows.view(),
                            .classes = labels.view().classes,
                            .candidates = wanted,
                            .single_use = true,
                            .cpu = job.context.cpu,
                            .stop = job.context.stop});
        });
        Job inner = child_of(job);
        inner.split = &split;
        prepared->predict(labels.view(), {&inner, 1});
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
