#pragma once

#include "models/core/built_in_learner.hpp"
#include "models/trees/fitted_ensemble.hpp"
#include "models/trees/grower.hpp"

#include <foldspan/prepared.hpp>

namespace foldspan::models::trees {

/// Receives the trees in order. `rounds` counts the rounds that are complete with this tree, and is 0 in mid-round.
using TreeSink = std::function<void(const Tree& tree, std::size_t rounds)>;

/// What forests and boosting share: a prediction is a function of the sum of the row's leaves.
///
/// A plain fit keeps the trees. The fast path ranks the columns once, sends the test rows down each tree as it grows,
/// keeps no tree, and serves in one pass all candidates that differ only in their number of rounds.
class Ensemble : public BuiltInLearner {
public:
    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const final;
    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const final;
    [[nodiscard]] bool shares_work_with(const Learner& other) const final;
    [[nodiscard]] Footprint footprint(const Preparation& preparation) const final;

    [[nodiscard]] virtual std::size_t rounds() const = 0;
    /// Equal for ensembles of which the shorter is the start of the longer. The tree's first parameter must be the
    /// rounds.
    [[nodiscard]] std::string family() const;
    [[nodiscard]] virtual Link link(Task task) const = 0;
    /// With queries, the trees need serve no other rows.
    virtual void grow(const TreeProblem& problem, const TreeSink& sink) const = 0;
};

inline Parameter trees_parameter() { return count_parameter("trees", "100", 1'000'000); }
inline Parameter min_leaf_parameter() {
    return {"min_leaf", Parameter::Kind::count, "1", 1, unbounded, Parameter::Simpler::higher};
}
inline Parameter max_depth_parameter(std::string default_value) {
    return {"max_depth",
            Parameter::Kind::count,
            std::move(default_value),
            0,
            unbounded,
            Parameter::Simpler::lower_except_zero};
}

/// Throws Error unless the setting is at least 1.
void require_positive(std::string_view model, std::string_view setting, std::size_t value);

/// The weighted mean of the samples' targets.
double mean_target(std::span<const TreeSample> samples);

}  // namespace foldspan::models::trees
