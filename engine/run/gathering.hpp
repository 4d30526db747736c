#pragma once

#include "inference/summary/problems.hpp"
#include "run/task_kind.hpp"

#include <foldspan/evaluate.hpp>

#include <optional>
#include <vector>

namespace foldspan::run {

/// The outcomes of a run, taken in the order of their tasks, and the Result that they make.
class Gathering {
public:
    using OnPredictions = std::function<void(const SplitPredictions&)>;

    /// Borrows `spec`.
    explicit Gathering(const RunSpec& spec);

    /// `on_predictions` may be empty.
    void add(std::size_t model, TaskKind kind, std::size_t index, metrics::SplitOutcome outcome,
             const OnPredictions& on_predictions);
    /// For a model that is complete: the part of the summary that needs no other. Safe beside work on other models.
    void summarise(std::size_t model);
    [[nodiscard]] Result take_result();

private:
    void report(std::size_t model, std::size_t split, const metrics::SplitOutcome& outcome,
                const OnPredictions& on_predictions) const;

    const RunSpec* spec_;
    std::vector<Output> outputs_;
    std::vector<std::string> classes_;  ///< Those of all parts.
    std::vector<metrics::ModelOutcomes> outcomes_;
    std::vector<std::optional<inference::ModelSummary>> summaries_;
    std::vector<Gathering> parts_;
    std::optional<inference::ProblemTable> table_;
};

}  // namespace foldspan::run
