#include "models/core/refit.hpp"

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
        const Split& split = *job.split;
        const Training training{labels.view(), features.train.view(), split.counts};
        for (std::size_t position = 0; position < wanted.size(); ++position) {
            job.context.throw_if_stopped();
            Context context = without_notes(job.context);
            const auto fitted = on_rows(split.train, [&] { return fit_model(wanted[position], training, context); });
            on_rows(split.test, [&] { fitted->predict(features.test.view(), candidate_rows(job, position)); });
            merge_notes(job.context.notes, context.notes);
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

class PerSplit final : public Refit {
public:
    using Refit::Refit;

private:
    void serve(std::span<const Model> wanted, SplitFeatures features, PickedLabels labels, Job& job) const override {
        Split split = whole_split({{}, features.train.view(), job.split->counts});
        split.test.resize(features.test.rows());
        std::iota(split.test.begin(), split.test.end(), static_cast<Index>(split.train.size()));
        const Matrix rows = stacked(std::exchange(features, {}));
        labels.pad_to(rows.rows());

        std::vector<Index> origins = job.split->train;
        origins.insert(origins.end(), job.split->test.begin(), job.split->test.end());
        const auto prepared = on_rows(origins, [&] {
            return prepare({.features = rows.view(),
                            .classes = labels.view().classes,
                            .candidates = wanted,
                            .single_use = true,
                            .cpu = job.context.cpu,
                            .stop = job.context.stop});
        });
        Job inner{.split = &split, .context = without_notes(job.context), .out = job.out};
        prepared->predict(labels.view(), {&inner, 1});
        merge_notes(job.context.notes, inner.context.notes);
        job.failure = std::move(inner.failure);
    }
};

}  // namespace

std::unique_ptr<Prepared> prepare_per_split(const Preparation& preparation) {
    return std::make_unique<PerSplit>(preparation);
}

}  // namespace foldspan::models

namespace foldspan {

std::unique_ptr<Prepared> prepare_plain(const Preparation& preparation) {
    return std::make_unique<models::Plain>(preparation);
}

}  // namespace foldspan
