#pragma once

#include "metrics/measure.hpp"

namespace foldspan::metrics {

inline constexpr std::size_t fewest_rows_to_rank = 5;

/// Whether the folds are too small for AUC and average precision, so that a repeat's predictions are ranked together.
bool pools_rankings(const StudyInfo& study, const ModelOutcomes& outcomes);

/// Where one repeat's scores of one measure go. Cells that get no score are left as they are.
struct RepeatScores {
    std::span<double> folds;     ///< Each fold by itself.
    std::span<double> left_out;  ///< The repeat without each fold. This and `whole` are in the working measure.
    double* whole = nullptr;
};

/// Scores one repeat of one model at a time.
class RepeatScorer {
public:
    /// Borrows all. Splits on which `partner` failed count as failed too.
    RepeatScorer(const StudyInfo& study, const ModelOutcomes& outcomes, const ModelOutcomes& partner,
                 bool pool_rankings);

    void start(std::size_t repeat);
    void score(const Measure& measure, const RepeatScores& out) const;

private:
    [[nodiscard]] bool usable(std::size_t fold) const;
    [[nodiscard]] std::span<const double> record(std::size_t fold) const { return outcomes_.records()[first_ + fold]; }
    [[nodiscard]] std::span<const double> without(std::size_t fold) const;
    void score_pooled_ranking(const Measure& measure, const RepeatScores& out) const;

    const StudyInfo& study_;
    const ModelOutcomes& outcomes_;
    const ModelOutcomes& partner_;
    bool pool_rankings_;
    std::size_t first_ = 0;
    std::size_t folds_ = 0;
    std::vector<double> whole_;
    std::vector<double> later_;
    std::vector<double> without_;  ///< A record for each fold.
};

}  // namespace foldspan::metrics
