#include "models/core/built_in_learner.hpp"

#include "base/text.hpp"
#include "models/core/fitted.hpp"

namespace foldspan::models {

BuiltInLearner::BuiltInLearner(SpecTree tree, Traits traits, std::string family, Parts parts)
    : tree_(std::move(tree)), traits_(std::move(traits)), family_(std::move(family)), parts_(std::move(parts)) {
    traits_.identity = identity_of(tree_);
    traits_.uses_weights =
        std::ranges::all_of(parts_.models, [](const Model& part) { return part.traits().uses_weights; });
}

bool BuiltInLearner::shares_work_with(const Learner& other) const {
    const BuiltInLearner* kin = family_.empty() ? nullptr : as_built_in(other);
    return kin != nullptr && kin->family_ == family_;
}

Output BuiltInLearner::output_for(Task task) const {
    const std::optional<Output> output = task == Task::classification ? traits_.classification : traits_.regression;
    refuse_if(!output, "{} cannot predict this kind of target; see its Traits", traits_.identity);
    return *output;
}

std::unique_ptr<Fitted> BuiltInLearner::fit(const Training& training, Context& context) const {
    const std::size_t outputs = output_width(output_for(training.task()), training.classes);
    return with_checked_shapes(train(training, context), training.features.cols, outputs);
}

const BuiltInLearner* as_built_in(const Learner& learner) { return dynamic_cast<const BuiltInLearner*>(&learner); }

const Parts& parts_of(const Model& model) {
    static const Parts none;
    const BuiltInLearner* built_in = as_built_in(model.learner());
    return built_in != nullptr ? built_in->parts() : none;
}

ComponentFinder finder_of(const Model& model) {
    const BuiltInLearner* built_in = as_built_in(model.learner());
    return built_in != nullptr ? built_in->component_finder() : nullptr;
}

Model decide_tuning(const Model& model, const Training& training, Context& context) {
    const BuiltInLearner* built_in = as_built_in(model.learner());
    return built_in != nullptr ? built_in->decided(training, context).value_or(model) : model;
}

}  // namespace foldspan::models
