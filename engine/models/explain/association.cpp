// A column's t and F both rise with its R2 on the target, so permutations compare that, and each is one matrix product.
// Covariates are taken out of both, and again out of each permuted target (Freedman and Lane, 1983).

#include "base/parallel.hpp"
#include "kernels/decompositions.hpp"
#include "models/core/training.hpp"
#include "models/explain/findings.hpp"
#include "models/products/moments.hpp"
#include "resample/draws.hpp"
#include "resample/random.hpp"

namespace foldspan::models {
namespace {

using Vectors = std::vector<std::vector<double>>;

Matrix covariates_of(const Training& training) {
    const std::vector<Index> all = first_indices(training.features.cols);
    return gather(training.features, first_indices(training.features.rows),
                  std::span(all).last(covariates_in(training.columns)));
}

/// Turns the targets into what the rows add to a weighted covariance: their weighted residuals, times their weights.
void weigh(const Algebra& algebra, const Training& training, Matrix& targets) {
    const Matrix covariates = covariates_of(training);
    const std::size_t count = covariates.cols() + 1;
    Dense all(count + targets.cols(), targets.rows());
    for (std::size_t row = 0; row < all.cols(); ++row) {
        for (std::size_t k = 0; k < all.rows(); ++k) {
            const double value = k == 0      ? 1
                                 : k < count ? covariates[row][k - 1] - covariates[0][k - 1]
                                             : targets[row][k - count];
            all[k][row] = std::sqrt(training.weights[row]) * value;
        }
    }
    take_out(algebra, all.block().rows_from(0, count), all.block().rows_from(count, targets.cols()));
    for (std::size_t cell = 0; cell < targets.rows() * targets.cols(); ++cell) {
        const std::size_t row = cell / targets.cols();
        targets.data()[cell] = std::sqrt(training.weights[row]) * all[count + cell % targets.cols()][row];
    }
}

/// What is tested: the units' means or, where the target varies within units, the rows less those means.
class PermutationUnits {
public:
    PermutationUnits(const Algebra& algebra, const Training& training)
        : units_(training, training.features.rows, false),
          is_paired_(resample::PermutationScheme(training, training.features.rows).within_units),
          blocks_(is_paired_ ? units_.size() : 1) {
        for (Index index = 0; index < size(); ++index) {
            blocks_[is_paired_ ? units_.unit_of()[index] : 0].push_back(index);
        }
        covariates_ =
            covariates_in(training.columns) > 0 ? basis_of(algebra, covariates_of(training).view()) : Vectors();
    }

    [[nodiscard]] std::size_t size() const { return is_paired_ ? units_.rows().size() : units_.size(); }
    [[nodiscard]] std::size_t freedom() const { return size() - blocks_.size() - covariates_.size(); }
    [[nodiscard]] const Vectors& covariates() const { return covariates_; }

    /// Orthonormal vectors that span the cases of these columns.
    [[nodiscard]] Vectors basis_of(const Algebra& algebra, Rows values) const {
        const Matrix cases = of(values);
        Vectors basis;
        for (std::size_t col = 0; col < cases.cols(); ++col) {
            kernels::extend_basis(algebra, basis, mapped(size(), [&](std::size_t index) { return cases[index][col]; }));
        }
        return basis;
    }

    /// The cases of these columns, centred and of length 1. A column that varies by rounding at most becomes zeros.
    [[nodiscard]] Matrix of(Rows values) const {
        Matrix cases(size(), values.cols);
        for (std::size_t row = 0; row < values.rows; ++row) {
            const Index unit = units_.unit_of()[row];
            add(cases[is_paired_ ? row : unit], values[row], is_paired_ ? 1 : 1.0 / units_.rows_in(unit));
        }
        const ColumnMoments before = column_moments(cases.view());
        for (const std::vector<Index>& block : blocks_) {
            std::vector<double> sums(values.cols);
            for (const Index index : block) {
                add(sums, cases[index], 1);
            }
            for (const Index index : block) {
                add(cases[index], sums, -1 / static_cast<double>(block.size()));
            }
        }
        for (const std::vector<double>& covariate : covariates_) {
            std::vector<double> slopes(values.cols);
            std::ranges::for_each(first_indices(size()), [&](Index i) { add(slopes, cases[i], covariate[i]); });
            std::ranges::for_each(first_indices(size()), [&](Index i) { add(cases[i], slopes, -covariate[i]); });
        }
        const ColumnMoments after = column_moments(cases.view());
        const std::vector<double> factors = mapped(values.cols, [&](std::size_t col) {
            const double magnitude = std::abs(before.means[col]) + std::sqrt(before.variances[col]);
            return scale_factor(magnitude, after.variances[col]) / std::sqrt(static_cast<double>(size()));
        });
        for (std::size_t index = 0; index < size(); ++index) {
            std::ranges::transform(cases[index], factors, cases[index].begin(), std::multiplies<>());
        }
        return cases;
    }

    /// For each case, the one whose target it gets.
    [[nodiscard]] std::vector<Index> permuted(Random random) const {
        std::vector<Index> sources(size());
        for (const std::vector<Index>& block : blocks_) {
            std::vector<Index> moved = block;
            resample::shuffle(std::span(moved), random);
            for (std::size_t i = 0; i < block.size(); ++i) {
                sources[block[i]] = moved[i];
            }
        }
        return sources;
    }

private:
    static void add(std::span<double> sums, std::span<const double> values, double factor) {
        std::ranges::transform(sums, values, sums.begin(),
                               [&](double sum, double value) { return sum + factor * value; });
    }

    resample::Units units_;
    bool is_paired_;
    std::vector<std::vector<Index>> blocks_;  ///< The cases that may be exchanged.
    Vectors covariates_;
};

/// Orthonormal rows that span the target, or the classes' indicators. The first rises with the positive class.
Vectors contrasts_of(const Training& labels, const PermutationUnits& cases, const Algebra& algebra) {
    Matrix targets(labels.targets.size(), std::max<std::size_t>(labels.classes, 1));
    for (std::size_t row = 0; row < targets.rows(); ++row) {
        if (labels.classes == 0) {
            targets[row][0] = labels.targets[row];
        } else {
            targets[row][(static_cast<std::size_t>(labels.targets[row]) + labels.classes - labels.positive) %
                         labels.classes] = 1;
        }
    }
    if (!labels.weights.empty()) {
        weigh(algebra, labels, targets);
    }
    return cases.basis_of(algebra, targets.view());
}

/// Counts how often permutations reach each column's R2.
class NullCounts {
public:
    /// `scale` turns an R2 into a number whose mean is about 1 under the null hypothesis.
    NullCounts(std::size_t columns, double scale) : maxima_(columns), pooled_(bins), scale_(scale * bins_per_unit) {}

    /// `order` lists the columns from the least `observed` R2 up.
    void add(std::span<const double> permuted, std::span<const double> observed, std::span<const Index> order) {
        constexpr double tie = 1 + 1e-9;
        double largest = 0;
        for (const Index col : order) {
            largest = std::max(largest, permuted[col]);
            maxima_[col] += tie * largest >= observed[col] ? 1 : 0;
            ++pooled_[bin_of(tie * permuted[col])];
        }
    }

    void add(const NullCounts& other) {
        std::ranges::transform(maxima_, other.maxima_, maxima_.begin(), std::plus<>());
        std::ranges::transform(pooled_, other.pooled_, pooled_.begin(), std::plus<>());
    }

    /// Westfall and Young's step-down p-values, and Benjamini and Hochberg's q-values. One column's own permutations
    /// could give no p small enough for those, so they use all columns'.
    void write(std::span<const double> observed, const std::vector<Index>& order, Explanation::Association& out) {
        const auto permutations = static_cast<double>(out.permutations);
        const auto tests = static_cast<double>(order.size());
        std::partial_sum(pooled_.rbegin(), pooled_.rend(), pooled_.rbegin());
        for (const Index col : order) {
            out.p_adjusted[col] = static_cast<double>(maxima_[col] + 1) / (permutations + 1);
            out.q[col] = static_cast<double>(pooled_[bin_of(observed[col])] + 1) / (permutations * tests + 1);
        }
        finish_corrections(order, out.p_adjusted, out.q);
    }

private:
    static constexpr std::size_t bins_per_unit = 512;
    static constexpr std::size_t bins = 64 * bins_per_unit;

    [[nodiscard]] std::size_t bin_of(double r2) const {
        return static_cast<std::size_t>(std::min(r2 * scale_, bins - 1.0));
    }

    std::vector<std::uint64_t> maxima_;  ///< Permutations in which this column or a weaker one reached its R2.
    std::vector<std::uint64_t> pooled_;  ///< A histogram over all columns and permutations.
    double scale_;
};

/// Packs the cases of the features, and lists the columns that are `varying`.
Panels packed_cases(const Algebra& algebra, const PermutationUnits& units, const Training& training,
                    std::vector<Index>& varying) {
    const Matrix cases = units.of(training.features);
    const ColumnMoments moments = column_moments(cases.view());
    varying = indices_where(cases.cols() - covariates_in(training.columns),
                            [&](Index col) { return moments.variances[col] > 0; });
    return algebra.pack_columns(kernels::centred(cases.view(), moments.means.data()));
}

/// Of each column with each contrast, for one permutation after another.
Dense correlate(const Algebra& algebra, const Panels& columns, const Vectors& contrasts, const Vectors& covariates,
                const std::vector<std::vector<Index>>& permutations) {
    Dense moved(permutations.size() * contrasts.size(), contrasts.front().size());
    std::size_t row = 0;
    for (const std::vector<Index>& sources : permutations) {
        Vectors basis = covariates;
        for (const std::vector<double>& contrast : contrasts) {
            const std::vector<double> own = gather<double>(contrast, sources);
            const bool is_adjusted = !covariates.empty() && kernels::extend_basis(algebra, basis, own);
            std::ranges::copy(is_adjusted ? basis.back() : own, moved[row++]);
        }
    }
    Dense correlations(moved.rows(), columns.factor().lanes);
    algebra.multiply(moved.block().by_rows(), columns.factor(), correlations.block());
    return correlations;
}

void sum_squares(const Block& correlations, std::vector<double>& sums) {
    std::ranges::fill(sums, 0);
    for (std::size_t row = 0; row < correlations.rows; ++row) {
        std::transform(sums.begin(), sums.end(), correlations[row], sums.begin(),
                       [](double sum, double r) { return sum + r * r; });
    }
}

}  // namespace

void finish_corrections(std::vector<Index> order, std::span<double> p_adjusted, std::span<double> q) {
    for (std::size_t rank = order.size(); rank-- > 1;) {
        p_adjusted[order[rank - 1]] = std::max(p_adjusted[order[rank]], p_adjusted[order[rank - 1]]);
    }
    std::ranges::stable_sort(order, {}, [&](Index test) { return q[test]; });
    double most = 1;
    for (std::size_t rank = order.size(); rank > 0; --rank) {
        most = std::min(most, q[order[rank - 1]] * static_cast<double>(order.size()) / static_cast<double>(rank));
        q[order[rank - 1]] = most;
    }
}

Explanation::Association test_columns(const Training& training, std::size_t permutations, const Context& context) {
    const Algebra algebra(context.cpu, context.stop);
    const PermutationUnits cases(algebra, training);
    const Vectors contrasts = contrasts_of(training, cases, algebra);
    const std::size_t width = contrasts.size();
    const std::size_t cols = training.features.cols;
    if (width == 0 || cases.freedom() <= width) {
        return {};
    }
    std::vector<Index> order;
    const Panels packed = packed_cases(algebra, cases, training, order);
    const Dense correlations = correlate(algebra, packed, contrasts, cases.covariates(), {first_indices(cases.size())});
    std::vector<double> observed(cols);
    sum_squares(correlations.block(), observed);
    std::ranges::stable_sort(order, {}, [&](Index col) { return observed[col]; });

    const std::vector<double> none(cols, undefined);
    Explanation::Association found{width == 1 ? "t" : "F", permutations, none, none, none};
    const auto tested = static_cast<double>(width);
    const auto freedom = static_cast<double>(cases.freedom());
    for (const Index col : order) {
        const double rest = std::max(1 - observed[col], std::numeric_limits<double>::epsilon());
        const double f = observed[col] / tested / rest * (freedom - tested);
        found.statistic[col] = width > 1 ? f : std::copysign(std::sqrt(f), correlations[0][col]);
    }

    constexpr std::size_t together = 48;
    const std::size_t step = std::max<std::size_t>(together / width, 1);
    const std::size_t parts = std::min(current_threads(), permutations / step + 1);
    std::vector counts(parts, NullCounts(cols, freedom / tested));
    for_each_index(parts, [&](std::size_t part) {
        std::vector<double> permuted(cols);
        for (std::size_t first = part * step; first < permutations; first += parts * step) {
            algebra.throw_if_stopped();
            const auto drawn = mapped(std::min(step, permutations - first),
                                      [&](std::size_t i) { return cases.permuted(context.random.fork(first + i)); });
            const Dense by_chance = correlate(algebra, packed, contrasts, cases.covariates(), drawn);
            for (std::size_t i = 0; i < drawn.size(); ++i) {
                sum_squares(by_chance.block().rows_from(i * width, width), permuted);
                counts[part].add(permuted, observed, order);
            }
        }
    });
    std::for_each(counts.begin() + 1, counts.end(), [&](const NullCounts& more) { counts.front().add(more); });
    counts.front().write(observed, order, found);
    return found;
}

}  // namespace foldspan::models
