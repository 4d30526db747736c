#include "models/products/moments.hpp"

#include "kernels/decompositions.hpp"

namespace foldspan::models {
namespace {

/// Adds a row that has no gaps, in loops that vectorise. False, and nothing added, if it has any.
bool add_whole_row(std::span<const double> values, double count, std::span<const double> means, double* __restrict sums,
                   double* __restrict squares) {
    double gaps = 0;
    for (std::size_t col = 0; col < values.size(); ++col) {
        gaps = std::isnan(values[col] - means[col]) ? 1 : gaps;
    }
    for (std::size_t col = 0; gaps == 0 && col < values.size(); ++col) {
        const double deviation = values[col] - means[col];
        sums[col] += count * deviation;
        squares[col] += count * deviation * deviation;
    }
    return gaps == 0;
}

ColumnMoments weighted_moments(const Algebra& algebra, Selection rows, double total) {
    // Measured from one of the rows, a variance keeps all but log10(rows) of its digits.
    const std::vector<double> origin = kernels::first_row(rows);
    rows.centre = origin.data();
    auto [means, variances] = column_sums(algebra, rows);
    for (std::size_t col = 0; col < rows.cols; ++col) {
        const double shift = means[col] / total;
        means[col] = origin[col] + shift;
        variances[col] = std::max(variances[col] / total - shift * shift, 0.0);
    }
    return {std::move(means), std::move(variances)};
}

}  // namespace

ColumnMoments column_moments(Features features, std::span<const Index> counts) {
    const std::size_t cols = features.cols;
    ColumnMoments moments{std::vector<double>(cols), std::vector<double>(cols)};
    Matrix copy;
    // The second pass measures from the first one's mean, and corrects it.
    for (int pass = 0; pass < 2; ++pass) {
        double whole_rows = 0;
        std::vector<double> weights(cols);
        std::vector<double> sums(cols);
        std::vector<double> squares(cols);
        for (std::size_t row = 0; row < features.rows; ++row) {
            const double count = counts.empty() ? 1 : counts[row];
            const std::span<const double> values = features.row(row, copy);
            if (add_whole_row(values, count, moments.means, sums.data(), squares.data())) {
                whole_rows += count;
                continue;
            }
            for (std::size_t col = 0; col < cols; ++col) {
                const double difference = values[col] - moments.means[col];
                const bool gap = std::isnan(difference);
                const double deviation = gap ? 0 : difference;
                weights[col] += gap ? 0 : count;
                sums[col] += count * deviation;
                squares[col] += count * deviation * deviation;
            }
        }
        for (std::size_t col = 0; col < cols; ++col) {
            const double weight = std::max(whole_rows + weights[col], 1.0);
            const double shift = sums[col] / weight;
            moments.means[col] += shift;
            moments.variances[col] = std::max(squares[col] / weight - shift * shift, 0.0);
        }
    }
    return moments;
}

std::vector<double> present_values(Rows features, std::span<const Index> counts, std::size_t col) {
    std::vector<double> values;
    values.reserve(features.rows);
    for (std::size_t row = 0; row < features.rows; ++row) {
        values.insert(values.end(), std::isnan(features[row][col]) ? 0 : counts[row], features[row][col]);
    }
    return values;
}

Dense take_out(const Algebra& algebra, const Block& columns, const Block& vectors) {
    const std::size_t count = columns.rows;
    const std::vector<double> units = mapped(
        count, [&](std::size_t k) { return scale_factor(0, algebra.dot(columns[k], columns[k], columns.cols)); });
    Dense products(count + vectors.rows, count);
    for (std::size_t row = 0; row < products.rows(); ++row) {
        for (std::size_t k = 0; k < count; ++k) {
            products[row][k] = units[k] * (row < count ? units[row] : 1) *
                               algebra.dot(row < count ? columns[row] : vectors[row - count], columns[k], columns.cols);
        }
    }
    Dense slopes(vectors.rows, count);
    kernels::solve_symmetric(products.block().rows_from(0, count), 0, products.block().rows_from(count, vectors.rows),
                             slopes.block());
    for (std::size_t row = 0; row < vectors.rows; ++row) {
        for (std::size_t k = 0; k < count; ++k) {
            algebra.add_scaled(vectors[row], -(slopes[row][k] *= units[k]), columns[k], columns.cols);
        }
    }
    return slopes;
}

ColumnSums column_sums(const Algebra& algebra, const Selection& rows) {
    constexpr std::size_t rows_between_stops = 4096;
    ColumnSums sums{std::vector<double>(rows.cols), std::vector<double>(rows.cols)};
    for (std::size_t first = 0; first < rows.count; first += rows_between_stops) {
        algebra.throw_if_stopped();
        algebra.add_rows(rows.rows_from(first, rows_between_stops), sums.values.data(), sums.squares.data());
    }
    return sums;
}

std::vector<double> column_means(const Algebra& algebra, Selection rows, double total_weight) {
    return weighted_moments(algebra, rows, total_weight).means;
}

ColumnMoments column_moments(const Algebra& algebra, Selection rows, std::span<const Index> counts) {
    const std::vector<double> weights(counts.begin(), counts.end());
    rows.weights = weights.data();
    return weighted_moments(algebra, rows, std::reduce(weights.begin(), weights.end()));
}

ColumnMoments column_moments(const Training& training, const Context& context) {
    if (training.features.rows > 0) {
        ColumnMoments moments =
            column_moments(Algebra(context.cpu), kernels::centred(training.features, nullptr), training.counts);
        if (std::ranges::none_of(moments.means, [](double mean) { return std::isnan(mean); })) {
            return moments;
        }
    }
    return column_moments(training.features, training.counts);
}

std::vector<Index> other_rows(std::span<const Index> rows, std::size_t count) {
    // One spare place lets the loop write without a branch.
    std::vector<Index> others(count - rows.size() + 1);
    std::vector<std::uint8_t> absent(count, 1);
    for (const Index row : rows) {
        absent[row] = 0;
    }
    std::size_t found = 0;
    for (std::size_t row = 0; row < count; ++row) {
        others.at(found) = static_cast<Index>(row);
        found += absent[row];
    }
    others.resize(found);
    return others;
}

}  // namespace foldspan::models
