#pragma once

#include "inference/vocabulary.hpp"
#include "metrics/scorer.hpp"

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace foldspan::inference {

/// The point_estimate() of one shuffle of the targets, from its predictions of one split after another.
class RunningScore {
public:
    /// Borrows its arguments. `measure` is the main one of `study`.
    RunningScore(const StudyInfo& study, const ModelDescription& model, const Measure& measure, const Labels& labels);

    /// Takes the next split of the plan. A fit that failed has no rows. False if a prediction is no finite number.
    bool add(std::span<const Index> rows, MutableRows outputs);
    [[nodiscard]] double estimate() const;

private:
    /// For a metric that does not pool: all that a run keeps.
    struct Kept {
        StudyInfo study;
        std::optional<ModelOutcomes> outcomes{};
    };

    const StudyInfo* study_;
    const Measure* measure_;
    Labels labels_;
    RecordFormat format_;
    std::unique_ptr<Kept> kept_;
    std::vector<double> weights_;
    std::vector<double> records_;  ///< That of the repeat so far, and then room for one split's.
    std::size_t splits_ = 0;
    std::size_t repeats_ = 0;
    Moments scores_;  ///< Of the repeats.
};

}  // namespace foldspan::inference
