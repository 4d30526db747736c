#pragma once

#include "models/products/unit_sums.hpp"

namespace foldspan::models {

/// X'WX and Y'WX of one fit's training rows, centred and perhaps scaled on those rows.
struct CrossProducts {
    Dense features{};                  ///< Its upper triangle.
    Dense targets{};                   ///< A row for each target column.
    std::vector<double> means{};       ///< About the shared centre, and scaled.
    std::vector<double> factors{};     ///< Empty without scaling.
    std::vector<double> magnitudes{};  ///< For each column, the sum of squares that its entries were computed from.

    std::size_t rows = 0;  ///< The distinct training rows.

    [[nodiscard]] double trace() const {
        return sum_over(features.rows(), [&](std::size_t col) { return features[col][col]; });
    }
    [[nodiscard]] double magnitude() const { return sum_over(magnitudes, std::identity()); }
    void scale(std::vector<double> by);
};

CrossProducts centred(const Algebra& algebra, RowSums sums, const Response& response, const SharedDesign& features);

/// The training rows of one fit. Borrowed.
struct WeightedRows {
    const Response* response = nullptr;
    const SplitDesign* design = nullptr;
    bool with_targets = true;
    bool with_features = true;  ///< Without, CrossProducts::targets alone is made.
};

/// X'WX of any split of tall data. It holds the sums over all rows, from which those of a split follow without a copy
/// of the features.
class ColumnProducts {
public:
    /// With `single_use`, it sums nothing ahead. `units` and `weights` are as in Preparation.
    ColumnProducts(const Algebra& algebra, Features features, const Folding& folding, bool single_use,
                   std::span<const Index> units, std::span<const double> weights = {});

    [[nodiscard]] const SharedDesign& design() const { return design_; }
    /// X'WX of all rows. It has no rows where each split sums its own.
    [[nodiscard]] const Dense& total() const { return total_; }
    /// Null unless the units are large.
    [[nodiscard]] const UnitSums* units() const { return units_.get(); }
    /// One pass over the features serves all the fits.
    [[nodiscard]] std::vector<CrossProducts> for_fits(const Algebra& algebra, std::span<const WeightedRows> fits) const;
    /// The features' sums over all rows but these.
    [[nodiscard]] RowSums without(const Algebra& algebra, std::span<const Index> rows) const;

    /// The doubles that it keeps, and needs while it is made.
    static std::size_t doubles(Features features, std::span<const Index> units);

private:
    SharedDesign design_;
    double weight_;  ///< Of all rows.
    Dense total_;
    std::unique_ptr<UnitSums> units_;
};

}  // namespace foldspan::models
