#pragma once

#include <foldspan/plan.hpp>

namespace foldspan::test {

/// Holds out every fifth row, from row `fold` on.
inline Split fold_of(const Dataset& data, Index fold) {
    Split split;
    for (Index row = 0; row < data.matrix().rows; ++row) {
        (row % 5 == fold ? split.test : split.train).push_back(row);
    }
    split.counts.assign(split.train.size(), 1);
    return split;
}

}  // namespace foldspan::test
