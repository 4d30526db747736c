#pragma once

#include "models/linear/fast_path.hpp"

namespace foldspan::models::linear {

/// What turns the shared K = XX' into that of one split after its folded step: G K G + a a' + C + C', where G holds
/// the gains, a is `along`, and C has the `changes` in its `moved_rows`. Parts that are not needed are empty.
struct GramCorrection {
    std::vector<double> gains{};
    std::vector<double> along{};
    std::span<const Index> moved_rows{};
    Dense changes{};
    /// For each row, the sum of squares that its rounding is relative to.
    std::vector<double> magnitudes{};

    void fill(const Algebra& algebra, const Block& shared, const Block& gram) const;
    /// A product with the corrected matrix is: apply_gains() to a copy of `vector`, multiply by K, then finish().
    void apply_gains(double* vector) const;
    void finish(const Algebra& algebra, const double* vector, double* product) const;
};

/// XX' of all rows, and each split's correction of it.
class SplitGrams {
public:
    explicit SplitGrams(const Problem& problem);

    [[nodiscard]] Block shared() const { return gram_.block(); }
    /// Nothing if the step must be fitted plainly.
    [[nodiscard]] std::optional<GramCorrection> correction(const Algebra& algebra, const Response& response) const;

private:
    /// One that has missing values.
    struct Column {
        std::vector<Index> missing;  ///< Places among the moved rows.
        std::vector<double> values;  ///< Less the mean, and 0 where missing.
    };

    void list_columns(const MissingCells& missing);
    [[nodiscard]] Dense changes_for(const Algebra& algebra, std::span<const double> counts, double total) const;

    std::shared_ptr<const MscRows> msc_;
    Dense gram_;
    std::vector<Index> moved_rows_;
    std::vector<Column> columns_;
};

}  // namespace foldspan::models::linear
