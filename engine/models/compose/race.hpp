#pragma once

#include "models/compose/inner_folds.hpp"

#include <map>

namespace foldspan::models {

/// For each candidate, the first that comes from the same fit. Such a team stays in a race while any of it does.
std::vector<std::size_t> teams_of(std::span<const Model> candidates);

/// One fit's race: a one-sided paired test of each candidate against the best, on the inner folds so far.
class Race {
public:
    /// A score of some rows, turned so that higher is better.
    using Merit = std::function<double(std::span<const Index> rows, Rows outputs)>;

    /// The candidates of this next fold that stay in the race.
    std::vector<std::size_t> after(const InnerFold& fold, const Labels& labels, const Merit& merit,
                                   std::span<const std::size_t> teams);

private:
    struct Record {
        double total = 0;
        std::vector<double> parts{};  ///< What each batch of units adds to the total.
    };

    std::map<std::size_t, Record> records_;
    std::size_t folds_ = 0;
};

}  // namespace foldspan::models
