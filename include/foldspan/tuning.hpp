#pragma once

#include <foldspan/model.hpp>

namespace foldspan {

/// One point of a grid.
struct Candidate {
    Model model;
    std::vector<Choice> choices{};  ///< What to report when it is picked; by default, its name.
};

enum class TuningRule {
    best,
    one_se,  ///< The first candidate within one standard error of the best.
};

struct TuningOptions {
    std::size_t folds = 5;
    TuningRule rule = TuningRule::best;
    bool race = false;  ///< After each inner fold, drops the candidates that a paired test finds worse than the best.
};

/// Within each fit, picks a candidate by its mean score over inner folds, following `options.rule`, and fits it to
/// all training rows.
///
/// The score is Context::metric. Ties go to the earlier candidate, so list the simplest first. Steps belong inside
/// the candidates, where the inner folds refit them too.
FOLDSPAN_API Model tuned(std::vector<Candidate> candidates, const TuningOptions& options = {});

struct ProbabilityOptions {
    std::size_t folds = 5;
    bool balance = false;  ///< Weights the classes equally, as for a model that does so.
};

/// The classifier with probabilities: a softmax of its scores, fitted to the held-out scores of inner folds.
FOLDSPAN_API Model with_probabilities(const Model& model, const ProbabilityOptions& options = {});

}  // namespace foldspan
