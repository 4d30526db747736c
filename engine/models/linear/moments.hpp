#pragma once

#include "models/linear/folded/missing_cells.hpp"
#include "models/linear/response.hpp"
#include "models/steps/moments.hpp"

namespace foldspan::models::linear {

/// The weighted sums of the columns of a selection, and of their squares.
struct ColumnSums {
    std::vector<double> values;
    std::vector<double> squares;
};

/// Ignores the selection's factors.
ColumnSums column_sums(const Algebra& algebra, const Selection& rows);

/// The weighted mean of each column, whatever the selection's centre. It is exact for a constant column.
std::vector<double> column_means(const Algebra& algebra, Selection rows, double total_weight);

/// What `scale` multiplies each column by, computed from these rows and nothing else.
std::vector<double> scale_factors(const Algebra& algebra, Selection rows, std::span<const Index> counts,
                                  Divisor divisor);

/// The rows below `count` that are not among the rising `rows`.
std::vector<Index> other_rows(std::span<const Index> rows, std::size_t count);

/// How `impute` and `scale` treat the columns in one fit.
struct Scaling {
    std::vector<double> factors;
    std::vector<double> shifts{};  ///< Of the missing cells; empty if there are none.
    double magnitude = 0;          ///< The scaled sum of squares of all rows, or of the drawn ones if that is larger.
};

/// A variance that is a smaller share of the sums it came from has too few digits left to scale by.
inline constexpr double least_variance_share = 1e-6;

/// The features, centred once on the means of all rows. That keeps sums of products small, and since every fit
/// centres again on its own rows, it tells a fit nothing.
class CentredFeatures {
public:
    /// These borrow their second argument. An empty `centre` stands for the means.
    CentredFeatures(const Algebra& algebra, Rows features, std::vector<double> centre = {});
    CentredFeatures(const Algebra& algebra, const MissingCells& missing);

    [[nodiscard]] Selection all() const { return kernels::centred(features_, centre_.data()); }
    [[nodiscard]] const ColumnSums& sums() const { return sums_; }
    [[nodiscard]] const MissingCells* missing() const { return missing_; }

    [[nodiscard]] Scaling scaling(const Algebra& algebra, const Response& response, Divisor divisor) const;
    /// Of a fit's rows, each as often as it was drawn.
    [[nodiscard]] ColumnSums counted_sums(const Algebra& algebra, const Response& response) const;

private:
    [[nodiscard]] ColumnMoments afresh(const Response& response, std::size_t col) const;

    Rows features_;
    std::vector<double> centre_;
    ColumnSums sums_;
    const MissingCells* missing_ = nullptr;
};

}  // namespace foldspan::models::linear
