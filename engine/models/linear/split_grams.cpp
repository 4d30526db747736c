#include "models/linear/split_grams.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foldspan::models::linear {
namespace {

Dense row_products(const Algebra& algebra, const Matrix& rows) {
    const std::vector<double> origin(rows.cols());
    Dense gram(rows.rows(), rows.rows());
    algebra.add_row_products(kernels::centred(rows.view(), origin.data()), gram.block());
    kernels::mirror_upper(gram.block());
    return gram;
}

double trace_of(const Block& gram) {
    double trace = 0;
    for (std::size_t row = 0; row < gram.rows; ++row) {
        trace += gram[row][row];
    }
    return trace;
}

/// `msc` divides each row, less its own mean, by its slope against the mean training row. Those rows are held as a
/// length along their overall mean and a rest at right angles to it, so that what they have in common costs no digits.
class AfterMsc final : public SplitGrams {
public:
    AfterMsc(const Algebra& algebra, Rows features) : lengths_(features.rows), raw_squares_(features.rows) {
        const std::size_t cols = features.cols;
        Matrix rests(features.rows, cols);
        std::vector<double> direction(cols);
        for (std::size_t row = 0; row < features.rows; ++row) {
            const std::span<const double> values = features[row];
            const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(cols);
            std::ranges::transform(values, rests[row].begin(), [mean](double value) { return value - mean; });
            algebra.add_scaled(direction.data(), 1, rests[row].data(), cols);
            raw_squares_[row] = algebra.dot(values.data(), values.data(), cols);
        }
        const double length = std::sqrt(algebra.dot(direction.data(), direction.data(), cols));
        std::ranges::transform(direction, direction.begin(),
                               [length](double value) { return length > 0 ? value / length : 0; });
        for (std::size_t row = 0; row < features.rows; ++row) {
            lengths_[row] = algebra.dot(direction.data(), rests[row].data(), cols);
            algebra.add_scaled(rests[row].data(), -lengths_[row], direction.data(), cols);
        }
        rests_ = row_products(algebra, rests);
    }

    [[nodiscard]] std::optional<double> fill(const Algebra& algebra, std::span<const double> counts,
                                             const Block& gram) const override {
        const std::size_t rows = counts.size();
        const double total = std::reduce(counts.begin(), counts.end());
        const double mean_length = algebra.dot(counts.data(), lengths_.data(), rows) / total;
        std::vector<double> products(rows);  // With the reference.
        for (std::size_t row = 0; row < rows; ++row) {
            products[row] = lengths_[row] * mean_length + algebra.dot(rests_[row], counts.data(), rows) / total;
        }
        const double reference_squares = algebra.dot(counts.data(), products.data(), rows) / total;
        std::vector<double> gains(rows);
        std::vector<double> along(rows);
        for (std::size_t row = 0; row < rows; ++row) {
            // A row that has hardly any of the reference in it would be blown up, or left as it is.
            if (!(reference_squares > 0) ||
                !is_trusted(products[row] * products[row] / reference_squares, raw_squares_[row])) {
                return std::nullopt;
            }
            gains[row] = reference_squares / products[row];
            along[row] = lengths_[row] * gains[row] - mean_length;
        }
        for (std::size_t row = 0; row < rows; ++row) {
            const double* rest = rests_[row];
            double* out = gram[row];
            for (std::size_t other = 0; other < rows; ++other) {
                out[other] = rest[other] * (gains[row] * gains[other]) + along[row] * along[other];
            }
        }
        return trace_of(gram);
    }

private:
    std::vector<double> lengths_;
    std::vector<double> raw_squares_;
    Dense rests_;
};

/// The shared matrix has each missing value at its column's overall mean. A split moves those cells to its training
/// mean: a column x becomes x + d, which adds d (x + d/2)' and its transpose.
class AfterImputation final : public SplitGrams {
public:
    AfterImputation(const Algebra& algebra, Rows features) {
        const std::vector<Index> once(features.rows, 1);
        const std::vector<double> means = column_moments(features, once).means;
        Matrix centred(features.rows, features.cols);
        std::vector<std::vector<Index>> missing(features.cols);
        for (Index row = 0; row < features.rows; ++row) {
            for (std::size_t col = 0; col < features.cols; ++col) {
                if (!std::isnan(features[row][col])) {
                    centred[row][col] = features[row][col] - means[col];
                    continue;
                }
                if (moved_rows_.empty() || moved_rows_.back() != row) {
                    moved_rows_.push_back(row);
                }
                missing[col].push_back(static_cast<Index>(moved_rows_.size() - 1));
            }
        }
        for (std::size_t col = 0; col < features.cols; ++col) {
            if (!missing[col].empty()) {
                Column& column = columns_.emplace_back(
                    Column{means[col], std::move(missing[col]), std::vector<double>(features.rows)});
                for (std::size_t row = 0; row < features.rows; ++row) {
                    column.values[row] = centred[row][col];
                }
            }
        }
        gram_ = row_products(algebra, centred);
    }

    [[nodiscard]] std::optional<double> fill(const Algebra& algebra, std::span<const double> counts,
                                             const Block& gram) const override {
        const std::size_t rows = counts.size();
        const Dense changes = changes_for(algebra, counts);
        for (std::size_t row = 0; row < rows; ++row) {
            std::copy_n(gram_[row], rows, gram[row]);
            for (std::size_t moved = 0; moved < moved_rows_.size(); ++moved) {
                gram[row][moved_rows_[moved]] += changes[moved][row];
            }
        }
        for (std::size_t moved = 0; moved < moved_rows_.size(); ++moved) {
            algebra.add_scaled(gram[moved_rows_[moved]], 1, changes[moved], rows);
        }
        return std::max(trace_of(gram), trace_of(gram_.block()));
    }

private:
    struct Column {
        double mean = 0;
        std::vector<Index> missing;  ///< Places among the moved rows.
        std::vector<double> values;  ///< Less the mean, and 0 where missing.
    };

    /// The rows of d (x + d/2)' that are not zero, summed over the columns.
    [[nodiscard]] Dense changes_for(const Algebra& algebra, std::span<const double> counts) const {
        const double total = std::reduce(counts.begin(), counts.end());
        Dense changes(moved_rows_.size(), counts.size());
        for (const Column& column : columns_) {
            double present = total;
            for (const Index moved : column.missing) {
                present -= counts[moved_rows_[moved]];
            }
            // Without any training value, the step fills in 0.
            const double shift =
                present > 0 ? algebra.dot(counts.data(), column.values.data(), counts.size()) / present : -column.mean;
            for (const Index moved : column.missing) {
                algebra.add_scaled(changes[moved], shift, column.values.data(), counts.size());
                for (const Index other : column.missing) {
                    changes[moved][moved_rows_[other]] += shift * shift / 2;
                }
            }
        }
        return changes;
    }

    std::vector<Index> moved_rows_;  ///< Those with a missing value.
    std::vector<Column> columns_;    ///< Likewise.
    Dense gram_;
};

}  // namespace

std::unique_ptr<SplitGrams> grams_after_msc(const Algebra& algebra, Rows features) {
    return std::make_unique<AfterMsc>(algebra, features);
}

std::unique_ptr<SplitGrams> grams_after_imputation(const Algebra& algebra, Rows features) {
    // Past this, the corrections cost as much as a new XX'.
    constexpr std::size_t cells_a_missing_one = 16;
    const std::span<const double> cells(features.data, features.rows * features.cols);
    const auto missing =
        static_cast<std::size_t>(std::ranges::count_if(cells, [](double value) { return std::isnan(value); }));
    return missing * cells_a_missing_one <= cells.size() ? std::make_unique<AfterImputation>(algebra, features)
                                                         : nullptr;
}

}  // namespace foldspan::models::linear
