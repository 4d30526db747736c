#pragma once

#include <foldspan/dataset.hpp>
#include <foldspan/random.hpp>

#include <functional>
#include <variant>
#include <vector>

namespace foldspan {

/// For a number of repeats, replicates or permutations: evaluate() stops when more would change nothing that it
/// reports.
inline constexpr std::size_t automatic = ~std::size_t{0};

/// The rows of one fit.
struct Split {
    std::vector<Index> train{};   ///< Distinct rows, rising.
    std::vector<Index> counts{};  ///< How often each row of `train` was drawn: 1 or more.
    std::vector<Index> test{};    ///< The rows to predict.
};

/// Every repeat deals the units into folds anew. Classes are spread evenly unless `stratify` is off.
struct KFold {
    std::size_t folds = 10;
    std::size_t repeats = 10;
    bool stratify = true;
};

/// Holds out one unit at a time: a row, or a group.
struct LeaveOneOut {};

/// Holds out a random share of the units, rounded up.
struct Holdout {
    double test_share = 0.2;
    std::size_t repeats = 10;
    bool stratify = true;
};

/// Tests on `blocks` consecutive stretches of time, each time training on what came before, less `gap` units.
struct Forward {
    std::size_t blocks = 5;
    std::size_t gap = 0;
    std::size_t window = 0;  ///< Trains on only the latest so many units; 0 means all.
    double time_gap = 0;     ///< Training rows end at least this long before the stretch, in the units of the times.
};

/// Draws units with replacement and tests on those not drawn.
struct Bootstrap {
    std::size_t replicates = 1000;
};

/// Trains on all rows and tests on other data with the same columns. With `bootstrap`, refits on that many
/// bootstrap samples of the training units.
struct TestSet {
    Dataset data;
    std::size_t bootstrap = 0;
};

/// Tests on one of the sites of Dataset::with_sites() at a time, and trains on the others.
struct HoldOutBy {};

/// The caller's own splits. `make` is called from many threads and must give the same split every time.
struct CustomSplits {
    std::vector<std::size_t> folds{};  ///< The number of folds in each repeat.
    std::function<Split(std::size_t repeat, std::size_t fold)> make{};
};

using Plan = std::variant<KFold, LeaveOneOut, Holdout, Forward, Bootstrap, TestSet, CustomSplits, HoldOutBy>;

/// Calls `visit` with each split that evaluate() would use, in order. The rows of a TestSet follow those of `data`.
FOLDSPAN_API void for_each_split(const Dataset& data, const Plan& plan, std::uint64_t seed,
                                 const std::function<void(std::size_t repeat, std::size_t fold, const Split&)>& visit);

/// Cross-validation inside the training rows of `outer`, for models that wrap models.
///
/// Units and bootstrap copies stay together, classes are spread evenly, and with times the splits run forward.
/// A test row appears once for each of its copies. Fewer than `folds` come back where units are few; under two
/// units throws Error. The labels of rows outside `outer.train` are not read.
FOLDSPAN_API std::vector<Split> inner_splits(const Labels& labels, const Split& outer, std::size_t folds,
                                             Random random);

}  // namespace foldspan
