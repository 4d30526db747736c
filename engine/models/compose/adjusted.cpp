#include "models/compose/adjusted.hpp"

#include "models/core/built_in_learner.hpp"

namespace foldspan::models {
namespace {

/// One for each of the `wanted` candidates, fitted to its scores in all folds together.
std::vector<Adjustment> fit_adjustments(const Adjuster& adjuster, const Labels& labels,
                                        std::span<const InnerFold> folds, std::size_t wanted, Context& context) {
    std::vector<Index> tested;
    for (const InnerFold& fold : folds) {
        refuse_if(!fold.failure.empty(), "{}", fold.failure);
        append(tested, fold.split.test);
    }
    const std::vector<double> truth = gather(labels.targets, tested);
    const std::vector<double> weights = gather(labels.weights, tested);
    const std::vector<Index> rows = data_rows(labels, tested);
    std::vector<Adjustment> adjustments;
    Matrix scores(truth.size(), labels.classes);
    for (std::size_t position = 0; position < wanted; ++position) {
        double* next = scores.data();
        for (const InnerFold& fold : folds) {
            const Rows own = fold.rows_of(position);
            next = std::copy_n(own.data, own.rows * own.cols, next);
        }
        adjustments.push_back(adjuster.fit(
            {truth, {}, scores.view(), Output::scores, labels.classes, labels.positive, rows, weights}, context));
    }
    return adjustments;
}

class PreparedAdjusted final : public Prepared {
public:
    /// The candidates of `preparation` are the wrapped models.
    PreparedAdjusted(const Preparation& preparation, Adjuster adjuster)
        : adjuster_(std::move(adjuster)),
          validation_(preparation, std::max<std::size_t>(adjuster_.folds, 2), adjuster_.stream),
          candidates_(preparation.candidates.size()) {}

    [[nodiscard]] std::size_t block_width() const override { return validation_.block_width(); }

    /// For each job that has not failed by then, one for each candidate that it wants.
    std::vector<std::vector<Adjustment>> learn(const Labels& labels, std::span<Job> jobs) const {
        std::vector<std::vector<Adjustment>> adjustments(jobs.size());
        const auto visit = [&](std::size_t job, std::span<const InnerFold> folds) {
            adjustments[job] = fit_adjustments(adjuster_, labels, folds,
                                               wanted_candidates(jobs[job], candidates_).size(), jobs[job].context);
        };
        if (adjuster_.folds > 0) {
            validation_.validate(labels, jobs, visit);
        }
        for (std::size_t job = 0; adjuster_.folds == 0 && job < jobs.size(); ++job) {
            attempt(jobs[job], [&] { visit(job, {}); });
        }
        return adjustments;
    }

    void predict(const Labels& labels, std::span<Job> jobs) const override {
        const auto adjustments = learn(labels, jobs);
        validation_.finish(labels, jobs);
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            for (std::size_t position = 0; position < adjustments[job].size(); ++position) {
                adjustments[job][position].apply(candidate_rows(jobs[job], position));
            }
        }
    }

private:
    Adjuster adjuster_;
    InnerValidation validation_;
    std::size_t candidates_;
};

struct FittedAdjusted final : FittedData {
    std::unique_ptr<Fitted> model;
    Adjustment adjustment;

    FittedAdjusted(std::unique_ptr<Fitted> scorer, Adjustment change)
        : model(std::move(scorer)), adjustment(std::move(change)) {}

    void explain(FeatureVectors& vectors) const override {
        models::explain(*model, vectors);
        if (vectors.coefficients.rows() > 0) {
            adjustment.explain(vectors);
        }
    }

    void predict(Rows features, MutableRows out) const override {
        model->predict(features, out);
        adjustment.apply(out);
    }

    [[nodiscard]] Operator save() const override {
        Operator saved = adjustment.saved;
        saved.children = {models::save(*model)};
        return saved;
    }
};

Traits adjusted_traits(Traits traits, const Adjuster& adjuster) {
    traits.classification = adjuster.output;
    traits.regression.reset();
    traits.uses_counts = true;
    traits.quantile_level = 0;
    traits.classes_only = traits.classes_only.empty() ? adjuster.classes_only : traits.classes_only;
    return traits;
}

class Adjusted final : public BuiltInLearner {
public:
    Adjusted(const Model& model, const Adjuster& adjuster)
        : BuiltInLearner({adjuster.node.name, adjuster.node.parameters, {model.spec_tree()}},
                         adjusted_traits(model.traits(), adjuster), identity_of(adjuster.node), {.models = {model}}),
          adjuster_(adjuster) {}

    [[nodiscard]] std::shared_ptr<const Learner> around(const std::vector<Model>& models) const override {
        return std::make_shared<Adjusted>(models.front(), adjuster_);
    }

    void check_classes(std::size_t classes) const override {
        refuse_if(adjuster_.needs_two_classes && classes != 2, "a {} needs two classes, and there are {}. Leave it out",
                  adjuster_.node.name, classes);
    }

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const override {
        check_classes(training.classes);
        auto adjustments = with_training_job(training, context, training.classes, [&](std::span<Job> job) {
            const Preparation preparation = with_candidates(preparation_of(training, context), parts().models);
            return PreparedAdjusted(preparation, adjuster_).learn(training, job);
        });
        return std::make_unique<FittedAdjusted>(fit_model(wrapped(), training, context),
                                                std::move(adjustments.front().front()));
    }

    [[nodiscard]] std::optional<Model> decided(const Training& training, Context& context) const override {
        return adjusted(decide_tuning(wrapped(), training, context), adjuster_);
    }

    /// Steps in front are fitted once for each outer split, which no shared work can mimic.
    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        check_classes(preparation.classes);
        if (!preparation.steps.empty()) {
            return nullptr;
        }
        return std::make_unique<PreparedAdjusted>(with_candidates(preparation, unwrap(preparation)), adjuster_);
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        return InnerValidation::footprint(with_candidates(preparation, unwrap(preparation)),
                                          std::max<std::size_t>(adjuster_.folds, 2));
    }

private:
    [[nodiscard]] std::vector<Model> unwrap(const Preparation& preparation) const {
        return mapped(kin_of(this, preparation), [&](const Adjusted* kin) { return kin->wrapped(); });
    }

    Adjuster adjuster_;
};

}  // namespace

Model adjusted(const Model& model, const Adjuster& adjuster) {
    refuse_if(!model.traits().classification, "model {} does not predict classes. Leave out {}",
              in_quotes(model.name()), adjuster.classes_only);
    return Model(std::make_shared<Adjusted>(model, adjuster));
}

std::unique_ptr<Fitted> load_adjusted(const Operator& saved, const Loading& loading, Adjustment adjustment) {
    saved.require(saved.children.size() == 1, "model");
    return std::make_unique<FittedAdjusted>(loading.model(saved.children.front()), std::move(adjustment));
}

}  // namespace foldspan::models
