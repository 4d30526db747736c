#pragma once

#include "models/linear/fast_path.hpp"
#include "models/linear/moments.hpp"

namespace foldspan::models::linear {

/// X'WX and Y'WX of one fit's training rows, centred and perhaps scaled on those rows.
struct CrossProducts {
    Dense features;                  ///< Its upper triangle.
    Dense targets;                   ///< A row for each target column.
    std::vector<double> means;       ///< About the shared centre, and scaled.
    std::vector<double> factors;     ///< Empty without scaling.
    std::vector<double> magnitudes;  ///< For each column, the sum of squares that its entries were computed from.
    std::vector<double> shifts{};    ///< See Scaling.
    std::size_t rows = 0;            ///< The distinct training rows.

    void scale(std::vector<double> by);
};

/// Weighted sums over a fit's training rows, about the shared centre.
struct RowSums {
    Dense products;  ///< The upper triangle.
    std::vector<double> values;
    Dense by_group;  ///< For each group of the response, the rows times their amounts.

    [[nodiscard]] CrossProducts centred(const Algebra& algebra, const Response& response,
                                        const CentredFeatures& features) &&;
};

/// The training rows of one fit. Borrowed.
struct WeightedRows {
    const Response* response = nullptr;
    std::span<const double> gains{};  ///< If there are any, each row of the data is first multiplied by its own.
    bool with_targets = true;
};

/// The sums over all rows, from which those of a split follow without a copy of the features.
class SharedProducts {
public:
    explicit SharedProducts(const Problem& problem);

    [[nodiscard]] const CentredFeatures& features() const { return features_; }
    /// One pass over the features serves all the fits.
    [[nodiscard]] std::vector<CrossProducts> for_fits(const Algebra& algebra, std::span<const WeightedRows> fits) const;
    /// The features' sums over all rows but these.
    [[nodiscard]] RowSums without(const Algebra& algebra, std::span<const Index> rows) const;

    /// The number of parts in which threads sum the rows. Together they take an eighth of the features' size at most.
    static std::size_t parts(Rows features) {
        return std::clamp<std::size_t>(features.rows / (8 * features.cols + 4096), 1, 16);
    }

private:
    CentredFeatures features_;
    Divisor divisor_;
    Dense total_;  ///< The upper triangle of X'X; without rows where no fit can subtract from it.
};

}  // namespace foldspan::models::linear
