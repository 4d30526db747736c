#include "models/linear/folded/split_grams.hpp"

#include "models/linear/gram.hpp"

namespace foldspan::models::linear {

void GramCorrection::fill(const Algebra& algebra, const Block& shared, const Block& gram) const {
    for (std::size_t row = 0; row < gram.rows; ++row) {
        const double* source = shared[row];
        double* out = gram[row];
        if (gains.empty()) {
            std::copy_n(source, gram.cols, out);
        } else {
            const double gain = gains[row];
            const double length = along[row];
            for (std::size_t other = 0; other < gram.cols; ++other) {
                out[other] = source[other] * (gain * gains[other]) + length * along[other];
            }
        }
        for (std::size_t moved = 0; moved < moved_rows.size(); ++moved) {
            out[moved_rows[moved]] += changes[moved][row];
        }
    }
    for (std::size_t moved = 0; moved < moved_rows.size(); ++moved) {
        algebra.add_scaled(gram[moved_rows[moved]], 1, changes[moved], gram.cols);
    }
}

void GramCorrection::apply_gains(double* vector) const {
    std::transform(gains.begin(), gains.end(), vector, vector, std::multiplies<>());
}

void GramCorrection::finish(const Algebra& algebra, const double* vector, double* product) const {
    apply_gains(product);
    algebra.add_scaled(product, algebra.dot(along.data(), vector, along.size()), along.data(), along.size());
    for (std::size_t moved = 0; moved < moved_rows.size(); ++moved) {
        product[moved_rows[moved]] += algebra.dot(changes[moved], vector, changes.cols());
        algebra.add_scaled(product, vector[moved_rows[moved]], changes[moved], changes.cols());
    }
}

SplitGrams::SplitGrams(const Problem& problem)
    : msc_(problem.msc), gram_(problem.features.rows, problem.features.rows) {
    fill_gram(problem.algebra(), problem.centred().all(), gram_.block());
    if (problem.missing) {
        list_columns(*problem.missing);
    }
}

void SplitGrams::list_columns(const MissingCells& missing) {
    const Rows features = missing.filled();
    std::vector<std::vector<Index>> places(features.cols);
    for (const auto [row, col] : missing.cells()) {
        if (moved_rows_.empty() || moved_rows_.back() != row) {
            moved_rows_.push_back(row);
        }
        places[col].push_back(static_cast<Index>(moved_rows_.size() - 1));
    }
    for (std::size_t col = 0; col < features.cols; ++col) {
        if (!places[col].empty()) {
            Column& column = columns_.emplace_back(Column{std::move(places[col]), std::vector<double>(features.rows)});
            for (std::size_t row = 0; row < features.rows; ++row) {
                column.values[row] = features[row][col] - missing.means()[col];
            }
        }
    }
}

/// Imputation turns a column x into x + d, which adds d (x + d/2)' and its transpose to K.
Dense SplitGrams::changes_for(const Algebra& algebra, std::span<const double> counts, double total) const {
    Dense changes(moved_rows_.size(), counts.size());
    for (const Column& column : columns_) {
        double present = total;
        for (const Index moved : column.missing) {
            present -= counts[moved_rows_[moved]];
        }
        const double shift = algebra.dot(counts.data(), column.values.data(), counts.size()) / std::max(present, 1.0);
        for (const Index moved : column.missing) {
            algebra.add_scaled(changes[moved], shift, column.values.data(), counts.size());
            for (const Index other : column.missing) {
                changes[moved][moved_rows_[other]] += shift * shift / 2;
            }
        }
    }
    return changes;
}

std::optional<GramCorrection> SplitGrams::correction(const Algebra& algebra, const Response& response) const {
    const std::size_t rows = gram_.rows();
    std::vector<double> counts(rows);
    for (std::size_t position = 0; position < response.rows().size(); ++position) {
        counts[response.rows()[position]] = response.counts()[position];
    }
    GramCorrection found{.moved_rows = moved_rows_, .changes = changes_for(algebra, counts, response.total())};
    for (std::size_t row = 0; row < rows; ++row) {
        found.magnitudes.push_back(gram_[row][row]);
    }
    for (std::size_t moved = 0; moved < moved_rows_.size(); ++moved) {
        found.magnitudes[moved_rows_[moved]] += 2 * found.changes[moved][moved_rows_[moved]];
    }
    if (!msc_) {
        return found;
    }
    std::vector<double> products(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        products[row] = algebra.dot(gram_[row], counts.data(), rows) / response.total();
    }
    std::optional<MscRows::Gains> gains = msc_->gains_for(response, std::move(products));
    if (!gains) {
        return std::nullopt;
    }
    found.gains = std::move(gains->gains);
    found.along = std::move(gains->along);
    for (std::size_t row = 0; row < rows; ++row) {
        found.magnitudes[row] =
            found.magnitudes[row] * found.gains[row] * found.gains[row] + found.along[row] * found.along[row];
    }
    return found;
}

}  // namespace foldspan::models::linear
