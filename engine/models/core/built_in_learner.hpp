#pragma once

#include "base/matrix.hpp"
#include "models/core/spec_tree.hpp"

#include <foldspan/prepared.hpp>

namespace foldspan::models {

/// Directions among the features, a row for each. A centred row's scores are its products with the rotations, and the
/// loadings times those scores are the part of it that lies in their plane.
struct Components {
    Matrix rotations;
    Matrix loadings;
};

/// Finds the components of a model's fit to some rows.
using ComponentFinder = std::function<Components(const Training&, Context&)>;

/// The traits of a model that takes counts and serves both tasks, unless it balances classes.
inline Traits serving_both(Output for_classes, bool balance) {
    return {.classification = for_classes,
            .regression = balance ? std::nullopt : std::optional(Output::values),
            .uses_counts = true,
            .classes_only = balance ? "balance=true" : ""};
}

/// The traits of a model that takes counts, and only classifies.
inline Traits serving_classes(Output output) { return {.classification = output, .uses_counts = true}; }

/// What a model is made of. A pipeline has steps and one model. A wrapper with inner folds has models alone.
struct Parts {
    std::vector<Step> steps{};
    std::vector<Model> models{};
};

/// A built-in learner. What others need to know of it is fixed when it is made.
class BuiltInLearner : public Learner {
public:
    /// The identity of `traits` is written from `tree`. Learners of one `family`, unless it is empty, share work, and
    /// must be of one class.
    BuiltInLearner(SpecTree tree, Traits traits, std::string family = {}, Parts parts = {});

    [[nodiscard]] const SpecTree& spec_tree() const { return tree_; }
    [[nodiscard]] const Parts& parts() const { return parts_; }
    [[nodiscard]] Traits traits() const final { return traits_; }
    [[nodiscard]] bool shares_work_with(const Learner& other) const final;
    /// What train() gives, with a check of the shapes that it is given.
    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const final;
    [[nodiscard]] virtual std::unique_ptr<Fitted> train(const Training& training, Context& context) const = 0;

    /// Empty unless the model works through components.
    [[nodiscard]] virtual ComponentFinder component_finder() const { return {}; }
    /// Whether its shared work may be a SharesSplits, so that a further target costs little.
    [[nodiscard]] virtual bool shares_splits() const { return false; }

    /// Equal for candidates that come from one fit, so that dropping some of them saves nothing.
    [[nodiscard]] virtual std::string one_fit() const { return shares_splits() ? family_ : traits_.identity; }
    /// About what a fit to so many rows keeps, where that may be far more than its rows.
    [[nodiscard]] virtual std::size_t kept_bytes(std::size_t /*rows*/) const { return 0; }

    /// Whether its shared work takes these steps in whatever the values are, so that no split copies the features.
    [[nodiscard]] virtual bool folds_steps(const Preparation& /*preparation*/) const { return false; }
    /// Where a fit to features of this shape costs far more at each step along its built-in grid: its step. Else 0.
    [[nodiscard]] virtual double path_depth(Rows /*shape*/) const { return 0; }
    /// For a model that only reads another's fit by a rule of its own: that one, which is explained in its place.
    [[nodiscard]] virtual std::optional<Model> explained_as() const { return std::nullopt; }
    /// For a wrapper with inner folds: the same around these models, which replace those of parts().
    [[nodiscard]] virtual std::shared_ptr<const Learner> around(const std::vector<Model>& /*models*/) const {
        return nullptr;
    }
    /// Throws Error if it cannot serve this many classes, which its traits have no way to say.
    virtual void check_classes(std::size_t /*classes*/) const {}
    /// See decide_tuning(). Unset where there is nothing to decide.
    [[nodiscard]] virtual std::optional<Model> decided(const Training& /*training*/, Context& /*context*/) const {
        return std::nullopt;
    }

protected:
    [[nodiscard]] const Model& wrapped() const { return parts_.models.front(); }

    /// The learners of a preparation that `first` was asked for.
    template <class Kin>
    static std::vector<const Kin*> kin_of(const Kin* first, const Preparation& preparation) {
        std::vector<const Kin*> kin{first};
        for (std::size_t i = 1; i < preparation.candidates.size(); ++i) {
            kin.push_back(&dynamic_cast<const Kin&>(preparation.candidates[i].learner()));
        }
        return kin;
    }
    /// Throws Error if it cannot predict such targets.
    [[nodiscard]] Output output_for(Task task) const;

private:
    SpecTree tree_;
    Traits traits_;
    std::string family_;
    Parts parts_;
};

/// Null for a caller's own.
const BuiltInLearner* as_built_in(const Learner& learner);

/// The one way to look into a model. A caller's own has no parts.
const Parts& parts_of(const Model& model);

/// Empty unless the model is built in and works through components.
ComponentFinder finder_of(const Model& model);

/// `model` with the candidates that tuning picks for these rows in place of its grids; the notes name them. The inner
/// folds are repeated, so that the choice hardly depends on how they were dealt.
Model decide_tuning(const Model& model, const Training& training, Context& context);

/// A baseline that predicts these class shares, whatever it is trained on.
Model fixed_baseline(std::vector<double> shares);

}  // namespace foldspan::models
