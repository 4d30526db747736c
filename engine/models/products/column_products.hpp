#pragma once

#include "models/products/unit_sums.hpp"

namespace foldspan::models {

/// X'WX and Y'WX of one fit's training rows, centred and perhaps scaled on those rows.
struct CrossProducts {
    Dense features;                  ///< Its upper triangle.
    Dense targets;                   ///< A row for each target column.
    std::vector<double> means;       ///< About the shared centre, and scaled.
    std::vector<double> factors;     ///< Empty without scaling.
    std::vector<double> magnitudes;  ///< For each column, the sum of squares that its entries were computed from.

    std::size_t rows = 0;  ///< The distinct training rows.

    void scale(std::vector<double> by);
};

CrossProducts centred(const Algebra& algebra, RowSums sums, const Response& response, const SharedDesign& features);

/// The training rows of one fit. Borrowed.
struct WeightedRows {
    const Response* response = nullptr;
    const SplitDesign* design = nullptr;
    bool with_targets = true;
};

/// X'WX of any split of tall data. It holds the sums over all rows, from which those of a split follow without a copy
/// of the features.
class ColumnProducts {
public:
    /// With `single_use`, it sums nothing ahead.
    ColumnProducts(const Algebra& algebra, Features features, const Folding& folding, bool single_use);

    [[nodiscard]] const SharedDesign& design() const { return design_; }
    /// One pass over the features serves all the fits.
    [[nodiscard]] std::vector<CrossProducts> for_fits(const Algebra& algebra, std::span<const WeightedRows> fits) const;
    /// The features' sums over all rows but these.
    [[nodiscard]] RowSums without(const Algebra& algebra, std::span<const Index> rows) const;

    /// The number of parts in which threads sum the rows. Together they take an eighth of the features' size at most.
    static std::size_t parts(Features features) {
        return std::clamp<std::size_t>(features.rows / (8 * features.cols + 4096), 1, 16);
    }

private:
    SharedDesign design_;
    Dense total_;  ///< The upper triangle of X'X; without rows where no fit can subtract from it.
    UnitSums units_;
};

}  // namespace foldspan::models
