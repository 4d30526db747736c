#include "models/core/built_in_learner.hpp"

#include "models/core/checked_shapes.hpp"

namespace foldspan::models {

std::unique_ptr<Fitted> BuiltInLearner::fit(const Training& training, Context& context) const {
    const Traits own = other_traits();
    const std::optional<Output> output = training.classes > 0 ? own.classification : own.regression;
    if (!output) {
        throw Error(identity_of(spec_tree()) + " cannot predict this kind of target; see its Traits");
    }
    return with_checked_shapes(train(training, context), training.features.cols,
                               output_width(*output, training.classes));
}

Traits BuiltInLearner::traits() const {
    Traits traits = other_traits();
    traits.identity = identity_of(spec_tree());
    return traits;
}

ComponentFinder finder_of(const Model& model) {
    const auto* built_in = dynamic_cast<const BuiltInLearner*>(&model.learner());
    return built_in != nullptr ? built_in->component_finder() : nullptr;
}

}  // namespace foldspan::models
