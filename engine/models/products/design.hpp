#pragma once

#include "models/core/training.hpp"
#include "models/products/moments.hpp"

#include <foldspan/prepared.hpp>

#include <array>
#include <optional>

namespace foldspan::models {

/// The steps that fold into products: `impute` by means or `msc`, and then `scale` or `pareto`.
struct Folding {
    bool fills_gaps = false;
    bool rescales_rows = false;
    Divisor divisor = Divisor::none;
    std::size_t gaps = 0;  ///< The cells to fill, once for_values() has counted them.

    [[nodiscard]] bool moves_rows() const { return fills_gaps || rescales_rows; }
    [[nodiscard]] bool scales() const { return divisor != Divisor::none; }

    /// From the effects that the steps declare, and the shape of the features. Nothing if a step does not fold.
    static std::optional<Folding> of(const Preparation& preparation);
    /// Without the filling if there are no gaps. Nothing if there are so many that new products cost less.
    [[nodiscard]] std::optional<Folding> for_values(Features features) const;
};

/// What the folded steps make of the shared rows X in one split. But for a constant row, that is (G (X + S) + a d') D:
/// G holds the gains, S the shifts in the missing cells, a is `along`, d the shared direction, and D holds the factors.
/// A part that the steps leave alone is empty.
struct SplitDesign {
    std::vector<double> gains{};    ///< For each row.
    std::vector<double> along{};    ///< For each row.
    std::vector<double> shifts{};   ///< For each column.
    std::vector<double> factors{};  ///< For each column.
    /// But for a constant, `along` is minus the product of this vector with each row times its gain.
    std::vector<double> tilt{};
    double magnitude = 0;  ///< The sum of squares that the rounding of its products is relative to.

    void apply_gains(double* vector) const {
        std::transform(gains.begin(), gains.end(), vector, vector, std::multiplies<>());
    }
};

/// All rows, in the form from which every split's design follows. They are centred once on the means of all rows. That
/// keeps sums of products small, and since every fit centres again on its own rows, it tells a fit nothing.
///
/// A missing cell holds its column's mean over all rows, which one shift turns into the training mean. `msc` divides
/// each row, less its own mean, by its slope against the mean training row. Such rows are held as a length along their
/// overall mean and a rest at right angles to it, so that what they have in common costs no digits.
class SharedDesign {
public:
    struct Gap {
        Index row = 0;
        Index col = 0;
    };

    /// Borrows the features, and copies them only for a step that moves rows. `weights` are as in Preparation.
    SharedDesign(const Algebra& algebra, Features features, const Folding& folding = {},
                 std::span<const double> weights = {});

    [[nodiscard]] const Folding& folding() const { return folding_; }
    /// X.
    [[nodiscard]] Selection all() const {
        return kernels::centred(folding_.moves_rows() ? Features(copy_.view()) : raw_, centre_.data());
    }
    /// Steps go by the first, and fits by the second.
    [[nodiscard]] const ColumnSums& sums() const { return sums_; }
    [[nodiscard]] const ColumnSums& weighted_sums() const { return weights_.empty() ? sums_ : weighted_sums_; }
    /// Of all rows; empty where all are 1.
    [[nodiscard]] std::span<const double> weights() const { return weights_; }
    [[nodiscard]] bool has_weights_of(const Labels& labels) const {
        return std::ranges::equal(labels.weights, weights_);
    }
    /// Whether a fit differs from that of all rows only by those that it leaves out.
    [[nodiscard]] bool only_leaves_out(const RowWeights& fit) const {
        return fit.is_once() && has_weights_of(fit.labels());
    }
    /// Adds these rows to the upper triangle of X'WX and to the weighted sums of X, or subtracts them.
    void add_weighted(const Algebra& algebra, std::span<const Index> rows, Update sign, Dense& products,
                      std::vector<double>& values) const;
    /// Of length 1; empty unless rows are rescaled.
    [[nodiscard]] const std::vector<double>& direction() const { return direction_; }
    /// Row by row.
    [[nodiscard]] std::span<const Gap> gaps() const { return gaps_; }
    [[nodiscard]] std::span<const Gap> gaps_in(Index row) const {
        return gaps().subspan(starts_[row], starts_[row + 1] - starts_[row]);
    }
    /// The rows that all() reads, before their centre is taken off. Only where a step moves rows.
    [[nodiscard]] Rows moved() const { return copy_.view(); }

    /// Of a fit's rows of X, each as often as it was drawn.
    [[nodiscard]] ColumnSums counted_sums(const Algebra& algebra, const RowWeights& weights) const;
    /// Nothing for a fit whose steps must be fitted plainly. One pass over the rows serves the gains of all.
    [[nodiscard]] std::vector<std::optional<SplitDesign>> for_splits(const Algebra& algebra,
                                                                     std::span<const RowWeights* const> fits) const;
    [[nodiscard]] std::optional<SplitDesign> for_split(const Algebra& algebra, const RowWeights& weights) const {
        return std::move(for_splits(algebra, std::array{&weights}).front());
    }
    /// The gains and `along` alone, from the product of each row of X with the mean training row of X.
    [[nodiscard]] std::optional<SplitDesign> rescaled(const RowWeights& weights, std::vector<double> overlaps) const;

    /// A copy of some rows after a step that moves them, and before the factors.
    [[nodiscard]] Matrix rows_after(const Algebra& algebra, const SplitDesign& design,
                                    std::span<const Index> rows) const;
    /// Some rows after all the steps. Where one moves them, `room` holds the copy.
    [[nodiscard]] Selection select(const Algebra& algebra, const SplitDesign& design, std::span<const Index> rows,
                                   Matrix& room) const;
    /// Turns `mixed`, which is X' G `mix`, into that mix of the split's rows before the factors.
    void finish_mix(const Algebra& algebra, const SplitDesign& design, const double* mix, double* mixed) const;
    /// Turns `product`, which is X `slope`, into the product of the split's rows before the factors with `slope`.
    void finish_product(const Algebra& algebra, const SplitDesign& design, const double* slope, double* product) const;

private:
    void fill_gaps();
    void split_off_mean_row(const Algebra& algebra);
    void fit_columns(const Algebra& algebra, const RowWeights& weights, SplitDesign& design) const;
    [[nodiscard]] bool scale_rescaled(const Algebra& algebra, const RowWeights& weights, SplitDesign& design) const;

    Features raw_;
    Folding folding_;
    Matrix copy_;
    std::vector<double> centre_;
    ColumnSums sums_;
    std::vector<double> weights_;
    ColumnSums weighted_sums_;

    std::vector<Gap> gaps_;
    std::vector<std::size_t> starts_{0};
    std::vector<Gap> diagonal_gaps_;  ///< For wide rows: along diagonals, so that no addition waits for the last.

    std::vector<double> direction_;
    std::vector<double> lengths_;
    std::vector<double> raw_squares_;
};

}  // namespace foldspan::models
