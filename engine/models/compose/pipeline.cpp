#include "models/compose/pipeline.hpp"

#include "base/text.hpp"
#include "data/inspection.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/cell_error.hpp"
#include "models/core/chain.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"

#include <set>

namespace foldspan::models {
namespace {

bool same_step(const Step& a, const Step& b) { return a == b || a->identity() == b->identity(); }

struct FittedPipeline final : FittedData {
    FittedChain chain;
    std::unique_ptr<Fitted> model;

    void predict(Rows features, MutableRows out) const override { model->predict(chain.apply(features).view(), out); }

    [[nodiscard]] Operator save() const override {
        Operator saved{"pipeline", {}, mapped(chain.steps, [](const auto& step) { return models::save(*step); })};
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

SpecTree tree_of(std::span<const Step> steps, const Model& model) {
    std::vector<SpecTree> trees = mapped(steps, [&](const Step& step) { return traits_of(*step).tree; });
    trees.push_back(model.spec_tree());
    return join(pipeline_joint, std::move(trees));
}

Traits traits_after(std::span<const Step> steps, const Model& model) {
    Traits traits = model.traits();
    refuse_if(traits.takes_row_numbers,
              "model {} takes row numbers, so no step can come before it. Leave the steps out",
              in_quotes(model.name()));
    traits.uses_counts = true;
    const auto decisive = std::ranges::find_if(steps, [](const Step& step) { return step->gaps() != Gaps::kept; });
    if (decisive != steps.end()) {
        traits.accepts_gaps = (*decisive)->gaps() == Gaps::filled;
    }
    return traits;
}

class Pipeline final : public BuiltInLearner {
public:
    explicit Pipeline(const Parts& own)
        : BuiltInLearner(tree_of(own.steps, own.models[0]), traits_after(own.steps, own.models[0]),
                         "after " + own.steps.front()->identity(), own) {}

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const override {
        auto fitted = std::make_unique<FittedPipeline>();
        Transformed transformed;
        fitted->chain = fit_chain(steps(), training, context, transformed);
        fitted->model = fit_model(
            wrapped(), {training, transformed.features.view(), training.counts, transformed.columns}, context);
        return fitted;
    }

    [[nodiscard]] std::optional<Model> decided(const Training& training, Context& context) const override {
        if (!has_inner_folds(wrapped())) {
            return std::nullopt;
        }
        Transformed transformed;
        fit_chain(steps(), training, context, transformed);
        const Training after{training, transformed.features.view(), training.counts, transformed.columns};
        return pipeline(steps(), decide_tuning(wrapped(), after, context));
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        // No model folds such a step in, so it is better fitted once for all the pipelines that follow it.
        const bool follows_reduction = std::ranges::any_of(
            preparation.steps, [](const Step& step) { return traits_of(*step).effect == Effect::reduces_columns; });
        return follows_reduction ? nullptr : with_peeled(preparation, foldspan::prepare);
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        return with_peeled(preparation, footprint_of);
    }

    [[nodiscard]] std::shared_ptr<const Learner> for_quantile(double quantile) const override {
        auto aimed = wrapped().learner().for_quantile(quantile);
        return aimed ? std::make_shared<Pipeline>(Parts{steps(), {Model(std::move(aimed))}}) : nullptr;
    }

private:
    /// Hands on a Preparation with the steps that all candidates begin with, and what is left of each candidate.
    template <class Outcome>
    Outcome with_peeled(const Preparation& preparation, Outcome (*use)(const Preparation&)) const {
        const std::vector<const Pipeline*> siblings = kin_of(this, preparation);
        auto common = std::ssize(steps());
        for (const Pipeline* sibling : siblings) {
            common =
                std::min(common, std::ranges::mismatch(steps(), sibling->steps(), same_step).in1 - steps().begin());
        }
        std::vector<Step> leading(preparation.steps.begin(), preparation.steps.end());
        leading.insert(leading.end(), steps().begin(), steps().begin() + common);
        const std::vector<Model> tails = mapped(siblings, [&](const Pipeline* sibling) {
            return pipeline({sibling->steps().begin() + common, sibling->steps().end()}, sibling->wrapped());
        });
        Preparation rest = with_candidates(preparation, tails);
        rest.steps = leading;
        return use(rest);
    }

    [[nodiscard]] const std::vector<Step>& steps() const { return parts().steps; }
};

void check_steps(std::span<const Step> steps, const Dataset& data) {
    const auto apply = [&](std::span<const Step> some, Rows rows) {
        return LeadingSteps(some, {.features = rows, .columns = data.columns()});
    };
    apply({steps.begin(), std::ranges::find_if(steps, [](const Step& step) { return !is_built_in(*step); })},
          {nullptr, 0, data.matrix().cols});
    // That has checked the columns. The rows need to go only as far as a step that may refuse one.
    while (!steps.empty() && !traits_of(*steps.back()).refuses_values) {
        steps = steps.first(steps.size() - 1);
    }
    if (steps.empty()) {
        return;
    }
    data::features_of(data).for_each_block([&](std::size_t first, Rows block) {
        try {
            apply(steps, block);
        } catch (const CellError& error) {
            throw error.after(first).in(data.source());
        }
    });
}

void check_heads(const Model& model, const Dataset& data, std::set<std::vector<std::string>>& checked) {
    if (const std::span<const Step> steps = parts_of(model).steps; !steps.empty()) {
        const auto head = steps.first(leading_row_wise(steps));
        std::vector<std::string> identities = mapped(head, [](const Step& step) { return step->identity(); });
        if (!head.empty() && checked.insert(std::move(identities)).second) {
            check_steps(head, data);
        }
    } else if (const BuiltInLearner* wrapper = as_built_in(model.learner())) {
        wrapper->check_classes(data.observations().classes.size());
        for (const Model& inner : wrapper->parts().models) {
            check_heads(inner, data, checked);
        }
    }
}

}  // namespace

Model with_edited_steps(const Model& model, const StepsEdit& edit) {
    auto [steps, models] = parts_of(model);
    if (steps.empty() && !models.empty()) {
        models = mapped(models, [&](const Model& inner) { return with_edited_steps(inner, edit); });
        return Model(as_built_in(model.learner())->around(models)).named(model.name());
    }
    Model last = models.empty() ? model : models.front();
    edit(steps, last);
    return pipeline(steps, last).named(model.name());
}

bool has_inner_folds(const Model& model) {
    const Parts& parts = parts_of(model);
    return parts.steps.empty() ? !parts.models.empty() : has_inner_folds(parts.models.front());
}

bool is_all_built_in(const Model& model) {
    const Parts& parts = parts_of(model);
    return as_built_in(model.learner()) != nullptr && std::ranges::all_of(parts.models, is_all_built_in) &&
           std::ranges::all_of(parts.steps, [](const Step& step) { return is_built_in(*step); });
}

std::vector<Step> steps_within(const Model& model) {
    std::vector<Step> steps = parts_of(model).steps;
    for (const Model& inner : parts_of(model).models) {
        append(steps, steps_within(inner));
    }
    return steps;
}

std::vector<Model> models_within(const Model& model) {
    std::vector<Model> models;
    for (const Model& inner : parts_of(model).models) {
        append(models, models_within(inner));
    }
    if (const BuiltInLearner* built_in = as_built_in(model.learner()); models.empty()) {
        models.push_back(built_in != nullptr ? built_in->explained_as().value_or(model) : model);
    }
    return models;
}

Descriptor describe_pipeline() { return {.name = "pipeline", .load_model = load_pipeline}; }

void check_leading_steps(const Model& model, const Dataset& data) {
    std::set<std::vector<std::string>> checked;
    placing_errors("model " + in_quotes(model.name()), [&] { check_heads(model, data, checked); });
}

}  // namespace foldspan::models

namespace foldspan {

Model pipeline(std::vector<Step> steps, const Model& model) {
    refuse_if(contains(steps, nullptr), "a step of the pipeline is a null pointer");
    return steps.empty() ? model : Model(std::make_shared<models::Pipeline>(models::Parts{std::move(steps), {model}}));
}

}  // namespace foldspan
