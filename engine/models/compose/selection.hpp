#pragma once

#include "models/compose/inner_folds.hpp"

namespace foldspan::models {

/// How one candidate did over the inner folds.
struct Standing {
    std::size_t folds = 0;  ///< Those where its score is defined.
    double total = 0;       ///< The sum of its scores there.
};

/// The candidate with the best mean among those scored most often; the first of those that tie to rounding.
/// Unset if none was scored at all.
std::optional<std::size_t> best_of(std::span<const Standing> standings, Better better);

/// Picks among candidates by their held-out predictions.
class Selector {
public:
    Selector(Task task, Output output, std::size_t candidates);

    /// By `aim`, or where that is null or nowhere defined by accuracy or RMSE. Throws Error if every fit failed.
    [[nodiscard]] std::size_t pick(const Labels& labels, std::span<const InnerFold> folds, const Metric* aim,
                                   Notes& notes) const;

private:
    [[nodiscard]] std::optional<std::size_t> best_by(const Metric& aim, const Labels& labels,
                                                     std::span<const InnerFold> folds) const;

    Output output_;
    std::size_t candidates_;
    Metric usual_;
};

}  // namespace foldspan::models
