#include "resample/draws.hpp"

#include <foldspan/error.hpp>

#include <algorithm>

namespace foldspan {

std::vector<Split> inner_splits(const Labels& labels, const Split& outer, std::size_t folds, Random random) {
    if (folds < 2) {
        throw Error("inner cross-validation needs at least 2 folds.");
    }
    const bool forward = !labels.times.empty();
    const resample::Units units(labels, outer, !forward);
    if (units.size() < 2) {
        throw Error(
            "inner cross-validation needs at least 2 training rows or groups. Use more data, or a model with "
            "fixed parameters.");
    }
    folds = std::min(folds, units.size() - (forward ? 1 : 0));
    const auto fold_of = forward ? std::vector<Index>() : resample::deal_folds(units, folds, random);
    std::vector<Split> splits;
    for (Index fold = 0; fold < folds; ++fold) {
        Split split = forward ? resample::forward_split(units, labels, folds, fold) : units.split(fold_of, fold);
        if (!split.train.empty()) {
            splits.push_back(std::move(split));
        }
    }
    if (splits.empty()) {
        throw Error(
            "no inner forward split has earlier rows to train on. Use a smaller gap or fewer blocks, or a "
            "model with fixed parameters.");
    }
    return splits;
}

}  // namespace foldspan
