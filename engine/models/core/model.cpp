#include "base/text.hpp"
#include "metrics/outputs.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/jobs.hpp"

namespace foldspan::models {
namespace {

Traits checked_traits(const Learner* learner) {
    refuse_if(learner == nullptr, "a Model needs a learner, but was given a null pointer");
    Traits traits = learner->traits();
    refuse_if(traits.identity.empty(),
              "a model has no identity. Set Traits::identity to its name and settings, such as \"knn(k=5)\"");

    refuse_if((!traits.classification && !traits.regression) ||
                  (traits.classification && !metrics::has_scores(*traits.classification)) ||
                  (traits.regression && metrics::has_scores(*traits.regression)),
              "model {} declares no usable output. Set Traits::classification to scores or probabilities, "
              "Traits::regression to values or quantiles, or both",
              in_quotes(traits.identity));
    return traits;
}

}  // namespace
}  // namespace foldspan::models

namespace foldspan {

std::unique_ptr<Prepared> Learner::prepare(const Preparation& /*preparation*/) const { return nullptr; }

bool Learner::shares_work_with(const Learner& /*other*/) const { return false; }

Footprint Learner::footprint(const Preparation& preparation) const {
    return {.shared = 0, .per_call = 2 * models::bytes_of(preparation.features)};
}

std::shared_ptr<const Learner> Learner::for_quantile(double /*quantile*/) const { return nullptr; }

Model::Model(std::shared_ptr<const Learner> learner)
    : learner_(std::move(learner)), traits_(models::checked_traits(learner_.get())), name_(traits_.identity) {
    const models::BuiltInLearner* built_in = models::as_built_in(*learner_);
    tree_ = std::make_shared<SpecTree>(built_in != nullptr ? built_in->spec_tree() : SpecTree{traits_.identity});
}

Model Model::named(std::string name) const {
    Model renamed = *this;
    renamed.name_ = std::move(name);
    return renamed;
}

Model Model::with_identity(std::string identity) const { return with_spec_tree({std::move(identity)}); }

Model Model::with_spec_tree(SpecTree tree) const {
    Model changed = *this;
    changed.traits_.identity = models::identity_of(tree);
    changed.tree_ = std::make_shared<SpecTree>(std::move(tree));
    return changed;
}

Output Model::output(Task task) const {
    refuse_if(task == Task::classification && !traits_.classification,
              "model {} predicts numbers, but the target holds classes. Choose a classifier such as plsda, ridge or "
              "forest, or pass ReadOptions::task = Task::regression if the target is a quantity",
              in_quotes(name_));
    if (task == Task::regression && !traits_.regression) {
        refuse_if(!traits_.classes_only.empty(),
                  "model {}: {} is for classes, but the target holds numbers. Leave it out, or pass ReadOptions::task "
                  "= Task::classification if the numbers are class labels",
                  in_quotes(name_), printable(traits_.classes_only));
        throw_error(
            "model {} predicts classes, but the target holds numbers. Choose a regression model such as pls, ridge or "
            "forest, or pass ReadOptions::task = Task::classification if the numbers are class labels",
            in_quotes(name_));
    }
    return task == Task::classification ? *traits_.classification : *traits_.regression;
}

}  // namespace foldspan
