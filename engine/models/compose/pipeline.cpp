#include "models/compose/pipeline.hpp"

#include "models/core/built_in_step.hpp"
#include "models/core/chain.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"
#include "models/core/wrapper.hpp"

namespace foldspan::models {
namespace {

bool same_step(const Step& a, const Step& b) { return a == b || a->identity() == b->identity(); }

struct FittedPipeline final : FittedData {
    FittedChain chain;
    std::unique_ptr<Fitted> model;

    void predict(Rows features, MutableRows out) const override { model->predict(chain.apply(features).view(), out); }

    [[nodiscard]] Operator save() const override {
        Operator saved{"pipeline"};
        for (const auto& step : chain.steps) {
            saved.children.push_back(models::save(*step));
        }
        saved.children.push_back(models::save(*model));
        return saved;
    }

    void explain(FeatureVectors& vectors) const override {
        models::explain(*model, vectors);
        chain.explain(vectors);
    }
};

std::unique_ptr<Fitted> load_pipeline(const Operator& saved, const Loading& loading) {
    saved.require(saved.children.size() > 1, "steps");
    auto fitted = std::make_unique<FittedPipeline>();
    Loading next = loading;
    for (const Operator& step : std::span(saved.children).first(saved.children.size() - 1)) {
        next.columns = fitted->chain.steps.emplace_back(next.step(step))->columns();
    }
    fitted->model = next.model(saved.children.back());
    return fitted;
}

class Pipeline final : public Wrapper {
public:
    Pipeline(std::vector<Step> steps, Model model) : steps_(std::move(steps)), model_(std::move(model)) {}

    [[nodiscard]] std::span<const Step> steps() const { return steps_; }
    [[nodiscard]] std::span<const Model> wrapped() const override { return {&model_, 1}; }

    [[nodiscard]] SpecTree spec_tree() const override {
        std::vector<SpecTree> trees;
        trees.reserve(steps_.size() + 1);
        for (const Step& step : steps_) {
            trees.push_back(traits_of(*step).tree);
        }
        trees.push_back(model_.spec_tree());
        return join(pipeline_joint, std::move(trees));
    }

    [[nodiscard]] Traits other_traits() const override {
        Traits traits = model_.traits();

        traits.uses_counts = true;
        const auto decisive = std::ranges::find_if(steps_, [](const Step& step) { return step->gaps() != Gaps::kept; });
        if (decisive != steps_.end()) {
            traits.accepts_gaps = (*decisive)->gaps() == Gaps::filled;
        }
        return traits;
    }

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const override {
        auto fitted = std::make_unique<FittedPipeline>();
        Transformed transformed;
        fitted->chain = fit_chain(steps_, training, context, transformed);
        fitted->model =
            fit_model(model_, {training, transformed.features.view(), training.counts, transformed.columns}, context);
        return fitted;
    }

    [[nodiscard]] std::optional<Model> decided(const Training& training, Context& context) const override {
        if (!has_inner_folds(model_)) {
            return std::nullopt;
        }
        Transformed transformed;
        fit_chain(steps_, training, context, transformed);
        const Training after{training, transformed.features.view(), training.counts, transformed.columns};
        return pipeline(steps_, decide_tuning(model_, after, context));
    }

    [[nodiscard]] bool shares_work_with(const Learner& other) const override {
        const auto* sibling = dynamic_cast<const Pipeline*>(&other);
        return sibling != nullptr && same_step(steps_.front(), sibling->steps_.front());
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        // No model folds such a step in, so it is better fitted once for all the pipelines that follow it.
        const bool follows_reduction = std::ranges::any_of(
            preparation.steps, [](const Step& step) { return traits_of(*step).effect == Effect::reduces_columns; });
        return follows_reduction ? nullptr : foldspan::prepare(peel(preparation).applied_to(preparation));
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        return footprint_of(peel(preparation).applied_to(preparation));
    }

    [[nodiscard]] std::shared_ptr<const Learner> for_quantile(double quantile) const override {
        auto aimed = model_.learner().for_quantile(quantile);
        return aimed ? std::make_shared<Pipeline>(steps_, Model(std::move(aimed))) : nullptr;
    }

private:
    /// The steps that all candidates begin with, and what is left of each candidate.
    struct Peeled {
        std::vector<Step> steps;
        std::vector<Model> tails;

        [[nodiscard]] Preparation applied_to(const Preparation& preparation) const {
            Preparation rest = with_candidates(preparation, tails);
            rest.steps = steps;
            return rest;
        }
    };

    [[nodiscard]] Peeled peel(const Preparation& preparation) const {
        std::vector<const Pipeline*> siblings{this};
        for (std::size_t i = 1; i < preparation.candidates.size(); ++i) {
            siblings.push_back(&dynamic_cast<const Pipeline&>(preparation.candidates[i].learner()));
        }
        auto common = std::ssize(steps_);
        for (const Pipeline* sibling : siblings) {
            common = std::min(common, std::ranges::mismatch(steps_, sibling->steps_, same_step).in1 - steps_.begin());
        }
        Peeled peeled{{preparation.steps.begin(), preparation.steps.end()}, {}};
        peeled.steps.insert(peeled.steps.end(), steps_.begin(), steps_.begin() + common);
        for (const Pipeline* sibling : siblings) {
            peeled.tails.push_back(
                pipeline({sibling->steps_.begin() + common, sibling->steps_.end()}, sibling->model_));
        }
        return peeled;
    }

    std::vector<Step> steps_;
    Model model_;
};

}  // namespace

std::span<const Step> own_steps(const Model& model) {
    const auto* line = dynamic_cast<const Pipeline*>(&model.learner());
    return line != nullptr ? line->steps() : std::span<const Step>();
}

Model with_edited_steps(const Model& model, const StepsEdit& edit) {
    std::vector<Step> steps;
    Model last = model;
    if (const auto* line = dynamic_cast<const Pipeline*>(&model.learner())) {
        steps.assign(line->steps().begin(), line->steps().end());
        last = line->wrapped().front();
    } else if (const auto* wrapper = dynamic_cast<const Wrapper*>(&model.learner())) {
        return Model(wrapper->with_each([&](const Model& inner) { return with_edited_steps(inner, edit); }))
            .named(model.name());
    }
    edit(steps, last);
    return pipeline(std::move(steps), last).named(model.name());
}

bool has_inner_folds(const Model& model) {
    const auto* line = dynamic_cast<const Pipeline*>(&model.learner());
    return line != nullptr ? has_inner_folds(line->wrapped().front())
                           : dynamic_cast<const Wrapper*>(&model.learner()) != nullptr;
}

std::vector<Step> steps_within(const Model& model) {
    const std::span<const Step> own = own_steps(model);
    std::vector<Step> steps(own.begin(), own.end());
    if (const auto* wrapper = dynamic_cast<const Wrapper*>(&model.learner())) {
        for (const Model& inner : wrapper->wrapped()) {
            std::ranges::move(steps_within(inner), std::back_inserter(steps));
        }
    }
    return steps;
}

std::vector<Model> models_within(const Model& model) {
    const auto* wrapper = dynamic_cast<const Wrapper*>(&model.learner());
    if (wrapper == nullptr) {
        const auto* built_in = dynamic_cast<const BuiltInLearner*>(&model.learner());
        return {built_in != nullptr ? built_in->explained_as().value_or(model) : model};
    }
    std::vector<Model> models;
    for (const Model& inner : wrapper->wrapped()) {
        std::ranges::move(models_within(inner), std::back_inserter(models));
    }
    return models;
}

Descriptor describe_pipeline() { return {.name = "pipeline", .load_model = load_pipeline}; }

}  // namespace foldspan::models

namespace foldspan {

Model pipeline(std::vector<Step> steps, const Model& model) {
    if (std::ranges::find(steps, nullptr) != steps.end()) {
        throw Error("a step of the pipeline is a null pointer");
    }
    return steps.empty() ? model : Model(std::make_shared<models::Pipeline>(std::move(steps), model));
}

}  // namespace foldspan
