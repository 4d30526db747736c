#pragma once

#include "models/products/design.hpp"

namespace foldspan::models {

/// The upper triangle of XX' of a fit's training rows, about any centre.
struct TrainingGram {
    Dense upper;
    double magnitude = 0;   ///< Its trace, or that of the larger matrix from which it was taken.
    Dense tested;           ///< Their products with any test rows, a column for each.
    double strictness = 1;  ///< See RidgeSystem.

    /// Turns it into that of the rows less their weighted mean, times the roots of their weights. Returns its trace.
    ///
    /// Centring leaves a zero eigenvalue, in a direction that the centred targets lack. To `lift` it to the mean one
    /// changes no solution, and keeps a small penalty from looking like ill conditioning.
    double centre(const Algebra& algebra, const RowWeights& weights, bool lift);
};

/// From the rows themselves, of which the first `trained` train and the others are tested.
TrainingGram gram_of(const Algebra& algebra, const Selection& rows, std::size_t trained, double magnitude);

/// A column for each row of `vectors`: its product with X D D X', where D holds its own `factors`. A tile of X is
/// widened at a time, once for all.
Dense scaled_products(const Algebra& algebra, const Selection& all, std::span<const double* const> factors,
                      const Block& vectors);

/// The entries of `matrix` in these rows and columns.
Dense part_of(const Dense& matrix, std::span<const Index> rows, std::span<const Index> columns);

/// K = XX' of all rows in any split, after the folded steps.
///
/// Where those steps change K by little, one matrix serves all splits: theirs is G K G + a a' + C + C', where C is zero
/// but in the rows that have missing cells. Scaling changes all of K, so it is then taken from the features each time.
class RowProducts {
public:
    enum class Use {
        dense,    ///< For matrix() and training_gram().
        applied,  ///< For multiply().
        once,     ///< For training_gram() of a single split, which is not worth a shared matrix.
    };

    /// One split's part.
    struct Own {
        SplitDesign design{};
        Dense changes{};  ///< The rows of C that are not zero.
    };

    RowProducts(const Algebra& algebra, Features features, const Folding& folding = {}, Use use = Use::dense,
                std::span<const double> weights = {});

    /// Whether K is taken from the features each time. Many missing cells, too, change all of an applied K.
    static bool uses_features(const Folding& folding, Use use, std::size_t cols) {
        return folding.scales() || use == Use::once || (use == Use::applied && folding.gaps > cols / 2);
    }

    /// Whether an applied K then keeps two packed copies of them, which for large features would cost too much memory.
    static bool packs(Features features, const Folding& folding) {
        return folding.moves_rows() || features.rows * features.cols <= std::size_t{1} << 23U;
    }

    [[nodiscard]] const SharedDesign& design() const { return design_; }
    /// K before any correction. It has no rows where K is taken from the features.
    [[nodiscard]] Block shared() const { return gram_.block(); }

    /// Nothing for a fit whose steps must be fitted plainly.
    [[nodiscard]] std::vector<std::optional<Own>> for_splits(const Algebra& algebra,
                                                             std::span<const RowWeights* const> fits) const;
    [[nodiscard]] std::optional<Own> for_split(const Algebra& algebra, const RowWeights& weights) const {
        return std::move(for_splits(algebra, std::array{&weights}).front());
    }
    /// The split's K, which is shared() itself unless a step moves rows. Then it is written to `scratch`.
    [[nodiscard]] Block matrix(const Algebra& algebra, const Own& own, Dense& scratch) const;
    /// The part for these rows: from the split's `matrix` if that has rows, else from the features.
    [[nodiscard]] TrainingGram training_gram(const Algebra& algebra, const Own& own, const Block& matrix,
                                             std::span<const Index> rows, std::span<const Index> test = {}) const;

    /// Room for multiply(), for at most so many vectors.
    struct Workspace {
        Dense vectors;
        Dense slopes;
        Dense products;
    };
    [[nodiscard]] Workspace workspace(std::size_t vectors) const {
        const Selection all = design_.all();
        return {Dense(vectors, all.count), Dense(has_matrix() ? 0 : vectors, all.cols), Dense(vectors, all.count)};
    }
    /// Each row of `vectors` times the K of its own split, all in one matrix product.
    Block multiply(const Algebra& algebra, const Block& vectors, std::span<const Own* const> owns,
                   const Workspace& room) const;

private:
    /// One that has missing values.
    struct GappedColumn {
        Index col = 0;
        std::vector<Index> missing;  ///< Places among the moved rows.
        std::vector<double> values;  ///< Less the mean, and 0 where missing.
    };

    [[nodiscard]] bool has_matrix() const { return !diagonal_.empty(); }
    void list_gapped_columns();
    [[nodiscard]] std::optional<Own> from_matrix(const Algebra& algebra, const RowWeights& weights) const;
    void shift_missing_cells(const Algebra& algebra, std::span<const double> counts, double total, Own& own) const;

    SharedDesign design_;
    Use use_;
    Dense gram_;
    std::vector<double> diagonal_;
    Panels by_rows_;     ///< Of K, or without one of X.
    Panels by_columns_;  ///< Of X.
    std::vector<Index> moved_rows_;
    std::vector<GappedColumn> gapped_;
};

}  // namespace foldspan::models
