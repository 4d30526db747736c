#pragma once

#include "models/core/fitted.hpp"
#include "models/core/training.hpp"
#include "models/trees/tree.hpp"

namespace foldspan::models::trees {

inline constexpr std::size_t most_bins = kernels::bin_count - 1;

/// How a fit sorts the values of each variable into bins. Bin 0 holds missing values.
struct Binning {
    std::vector<Variable> variables{};
    /// For numbers, the rising edges between the bins. For a category, the bin of each level, from level 0 on.
    std::vector<std::vector<double>> tables{};

    [[nodiscard]] std::uint16_t bin_of(std::size_t variable, std::span<const double> row) const;

    void save(Operator& saved) const;
    static Binning load(const Operator& saved, std::size_t columns);
};

/// How the levels of a category get their bins.
enum class Levels {
    apart,    ///< The commonest first, for trees that may send any set of bins to one side.
    ordered,  ///< By their targets, for trees that cut bins as they cut numbers (Wright and König, 2019).
};

/// A problem in which bins stand for the values. Only its training rows shape them, and no other target is read.
class BinnedProblem {
public:
    BinnedProblem(const TreeProblem& problem, std::size_t bins, Levels levels);

    /// Its rows are the training rows in their order, and then the queries.
    [[nodiscard]] TreeProblem view() const { return {{}, &bins_, labels_.view(), &split_, context_, split_.test}; }

    Binning binning;

private:
    Ranks bins_;
    PickedLabels labels_;
    Split split_;
    Context* context_;
};

}  // namespace foldspan::models::trees
