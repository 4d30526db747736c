#include "base/text.hpp"
#include "models/compose/inner_folds.hpp"
#include "models/compose/softmax.hpp"
#include "models/core/descriptor.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"
#include "models/core/wrapper.hpp"

#include <foldspan/tuning.hpp>
#include "metrics/outputs.hpp"
#include "models/compose/pipeline.hpp"

namespace foldspan::models {
namespace {

/// One softmax for each of the `wanted` candidates, fitted to its scores in all folds together.
std::vector<Softmax> fit_softmaxes(const Labels& labels, std::span<const InnerFold> folds, std::size_t wanted,
                                   bool balance) {
    std::vector<double> truth;
    for (const InnerFold& fold : folds) {
        if (!fold.failure.empty()) {
            throw Error(fold.failure);
        }
        for (const Index row : fold.split.test) {
            truth.push_back(labels.targets[row]);
        }
    }
    std::vector<Softmax> softmaxes;
    Matrix scores(truth.size(), labels.classes);
    for (std::size_t position = 0; position < wanted; ++position) {
        double* next = scores.data();
        for (const InnerFold& fold : folds) {
            const Rows rows = fold.rows_of(position);
            next = std::copy_n(rows.data, rows.rows * rows.cols, next);
        }
        softmaxes.push_back(fit_softmax(scores.view(), truth, balance));
    }
    return softmaxes;
}

class PreparedProbabilities final : public Prepared {
public:
    /// The candidates of `preparation` are the wrapped models.
    PreparedProbabilities(const Preparation& preparation, const ProbabilityOptions& options)
        : validation_(preparation, options.folds, InnerStream::probabilities),
          candidates_(preparation.candidates.size()),
          balance_(options.balance) {}

    [[nodiscard]] std::size_t block_width() const override { return validation_.block_width(); }

    /// For each job that has not failed by then, one softmax for each candidate that it wants.
    std::vector<std::vector<Softmax>> calibrate(const Labels& labels, std::span<Job> jobs) const {
        std::vector<std::vector<Softmax>> softmaxes(jobs.size());
        validation_.validate(labels, jobs, [&](std::size_t job, std::span<const InnerFold> folds) {
            softmaxes[job] = fit_softmaxes(labels, folds, wanted_candidates(jobs[job], candidates_).size(), balance_);
        });
        return softmaxes;
    }

    void predict(const Labels& labels, std::span<Job> jobs) const override {
        const auto softmaxes = calibrate(labels, jobs);
        validation_.finish(labels, jobs);
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            for (std::size_t position = 0; position < softmaxes[job].size(); ++position) {
                softmaxes[job][position].apply(candidate_rows(jobs[job], position));
            }
        }
    }

private:
    InnerValidation validation_;
    std::size_t candidates_;
    bool balance_;
};

struct FittedProbabilities final : FittedData {
    std::unique_ptr<Fitted> model;
    Softmax softmax;

    FittedProbabilities(std::unique_ptr<Fitted> scorer, Softmax calibration)
        : model(std::move(scorer)), softmax(std::move(calibration)) {}
    /// The coefficients are those of the scores.
    void explain(FeatureVectors& vectors) const override { models::explain(*model, vectors); }

    void predict(Rows features, MutableRows out) const override {
        model->predict(features, out);
        softmax.apply(out);
    }

    [[nodiscard]] Operator save() const override {
        return {"softmax",
                {{"means", softmax.means}, {"slope", {softmax.slope}}, {"offsets", softmax.offsets}},
                {models::save(*model)}};
    }
};

std::unique_ptr<Fitted> load_softmax(const Operator& saved, const Loading& loading) {
    saved.require(saved.children.size() == 1, "model");
    return std::make_unique<FittedProbabilities>(
        loading.model(saved.children.front()),
        Softmax{saved.array("means", loading.outputs), saved.number("slope"), saved.array("offsets", loading.outputs)});
}

class WithProbabilities final : public Wrapper {
public:
    WithProbabilities(Model model, const ProbabilityOptions& options) : model_(std::move(model)), options_(options) {}

    [[nodiscard]] std::span<const Model> wrapped() const override { return {&model_, 1}; }

    [[nodiscard]] std::shared_ptr<const Learner> with_step_inside(const Step& step) const override {
        return std::make_shared<WithProbabilities>(with_leading_step(step, model_), options_);
    }

    [[nodiscard]] SpecTree spec_tree() const override {
        return {
            "softmax", {setting("folds", options_.folds), setting("balance", options_.balance)}, {model_.spec_tree()}};
    }

    [[nodiscard]] Traits other_traits() const override {
        const Traits& inner = model_.traits();
        return {.classification = Output::probabilities,
                .thread_safe = inner.thread_safe,
                .uses_counts = true,
                .accepts_gaps = inner.accepts_gaps,
                .classes_only = inner.classes_only.empty() ? "probability=true" : inner.classes_only};
    }

    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const override {
        const Split split = whole_split(training);
        Job job = training_job(split, context, training.classes);
        auto softmaxes = PreparedProbabilities(with_candidates(preparation_of(training, context), wrapped()), options_)
                             .calibrate(training, {&job, 1});
        conclude(job, context);
        return std::make_unique<FittedProbabilities>(fit_model(model_, training, context),
                                                     std::move(softmaxes.front().front()));
    }

    [[nodiscard]] std::optional<Model> decided(const Training& training, Context& context) const override {
        return with_probabilities(decide_tuning(model_, training, context), options_);
    }

    [[nodiscard]] bool shares_work_with(const Learner& other) const override {
        const auto* sibling = dynamic_cast<const WithProbabilities*>(&other);
        return sibling != nullptr && sibling->options_.folds == options_.folds &&
               sibling->options_.balance == options_.balance;
    }

    /// Steps in front are fitted once for each outer split, which no shared work can mimic.
    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        if (!preparation.steps.empty()) {
            return nullptr;
        }
        return std::make_unique<PreparedProbabilities>(with_candidates(preparation, unwrap(preparation)), options_);
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        return InnerValidation::footprint(with_candidates(preparation, unwrap(preparation)), options_.folds);
    }

private:
    [[nodiscard]] std::vector<Model> unwrap(const Preparation& preparation) const {
        std::vector<Model> models{model_};
        for (std::size_t i = 1; i < preparation.candidates.size(); ++i) {
            models.push_back(dynamic_cast<const WithProbabilities&>(preparation.candidates[i].learner()).model_);
        }
        return models;
    }

    Model model_;
    ProbabilityOptions options_;
};

}  // namespace

Descriptor describe_softmax() { return {.name = "softmax", .load_model = load_softmax}; }

}  // namespace foldspan::models

namespace foldspan {

Model with_probabilities(const Model& model, const ProbabilityOptions& options) {
    models::checked_inner_folds(options.folds);
    if (!model.traits().classification) {
        throw Error("model " + in_quotes(model.name()) + " does not predict classes, so it cannot have probabilities");
    }
    if (metrics::has_sets(*model.traits().classification)) {
        throw Error("model " + in_quotes(model.name()) + " has prediction sets. Add the probabilities before the sets");
    }
    return Model(std::make_shared<models::WithProbabilities>(model, options));
}

}  // namespace foldspan
