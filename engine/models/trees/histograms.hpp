#pragma once

#include "models/trees/grower.hpp"

namespace foldspan::models::trees {

using kernels::BinSums;

/// What the histograms need of some rows, copied together, since fetching a row costs more than adding it up.
struct GatheredRows {
    std::vector<std::vector<std::uint64_t>> bins{};  ///< For each group of variables, a byte for each.
    std::vector<BinSums> sums{};
    std::size_t size = 0;
};

/// What a search knows of a leaf.
struct LeafSums {
    struct Cut {
        double gain = 0;
        std::size_t place = 0;  ///< Of its variable, among the histograms' lanes.
        std::size_t last = 0;   ///< On the left, in the order of the scan.
        bool missing_right = false;
    };

    BinSums total{};
    std::vector<kernels::Histogram> histograms{};  ///< Of each group, while it may yet be cut.
    Cut cut{};
};

/// Finds the best cuts of a binned problem's leaves, from histograms of their rows' slopes and curvatures.
class HistogramSearch {
public:
    /// It borrows the problem.
    HistogramSearch(const TreeProblem& problem, std::size_t min_leaf, double l2);

    /// Draws a share of the variables, and takes the finest units in which sums up to these sizes cannot overflow.
    void start_tree(double share, std::uint64_t seed, double all_slopes, double all_curvature);
    /// Sets a training row's terms from those of one of its copies, and returns them in those units.
    BinSums set(Index row, double slope, double curvature, std::int64_t copies) {
        const auto whole = static_cast<std::int64_t>(curvature * per_curvature_) + 1;
        return sums_[row] = BinSums{copies * static_cast<std::int64_t>(slope * per_slope_),
                                    copies * (whole << scan_.count_bits | 1)};
    }
    void gather(std::span<const Index> rows, GatheredRows& out, bool with_bins = true) const;

    /// Adds up the `rows` of a leaf, and finds its best cut. So it does for a `sibling` that holds their parent's
    /// histograms.
    void examine(std::span<const GatheredRows> rows, LeafSums& leaf, LeafSums* sibling);
    /// Takes back its histograms.
    void release(LeafSums& leaf);

    [[nodiscard]] Index variable_of(const LeafSums& leaf) const { return order_[leaf.cut.place]; }
    [[nodiscard]] double gain_of(const LeafSums& leaf) const {
        return leaf.cut.gain / per_slope_ / per_slope_ * per_curvature_;
    }
    /// The bins on the right of a leaf's cut, and their sums. Missing values that it never met go to the larger side.
    [[nodiscard]] std::pair<std::bitset<kernels::bin_count>, BinSums> right_of(const LeafSums& leaf) const;
    [[nodiscard]] std::int64_t count_in(BinSums sums) const { return sums[1] & ((1LL << scan_.count_bits) - 1); }
    [[nodiscard]] double newton_step(BinSums sums, double l2) const {
        return static_cast<double>(sums[0]) / per_slope_ /
               (static_cast<double>(sums[1] >> scan_.count_bits) / per_curvature_ + l2);
    }

private:
    [[nodiscard]] bool is_category(std::size_t place) const {
        return problem_.ranks->variables[order_[place]].is_category();
    }
    [[nodiscard]] std::vector<Index> scan_order(const LeafSums& leaf, std::size_t place) const;
    [[nodiscard]] LeafSums::Cut best_cut(const LeafSums& leaf, std::size_t group) const;

    const TreeProblem& problem_;
    double l2_;
    std::vector<Index> order_;        ///< The variables, of which neighbours share a histogram.
    std::vector<std::size_t> sizes_;  ///< The most bins in each such group.
    AlignedVector<std::uint8_t> bins_;
    AlignedVector<BinSums> sums_;
    std::vector<std::bitset<kernels::histogram_width>> is_drawn_;
    std::vector<std::vector<kernels::Histogram>> idle_;
    kernels::BinScan scan_;
    double per_slope_ = 1;
    double per_curvature_ = 1;
};

}  // namespace foldspan::models::trees
