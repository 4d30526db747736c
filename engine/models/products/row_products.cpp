#include "models/products/row_products.hpp"

namespace foldspan::models {

Dense scaled_products(const Algebra& algebra, const Selection& all, std::span<const double* const> factors,
                      const Block& vectors) {
    constexpr std::size_t tile_cols = 48;
    const Panels packed = algebra.pack_rows(vectors);
    const Dense tile(all.count, tile_cols);
    Dense slopes(tile_cols, vectors.rows);
    Dense products(all.count, vectors.rows);
    for (std::size_t first = 0; first < all.cols; first += tile_cols) {
        const Selection part = all.columns_from(first, tile_cols);
        const Block values = tile.block().part(0, 0, all.count, part.cols);
        algebra.copy(part, values);
        algebra.multiply(values.by_columns(), packed.factor(), slopes.block().rows_from(0, part.cols));
        for (std::size_t vector = 0; vector < vectors.rows; ++vector) {
            for (std::size_t col = 0; col < part.cols; ++col) {
                slopes[col][vector] *= factors[vector][first + col] * factors[vector][first + col];
            }
        }
        algebra.multiply(values.by_rows(), slopes.block().rows_from(0, part.cols).by_columns(), products.block(),
                         Update::add);
    }
    return products;
}

Dense part_of(const Dense& matrix, std::span<const Index> rows, std::span<const Index> columns) {
    Dense part(rows.size(), columns.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        std::ranges::transform(columns, part[i], [source = matrix[rows[i]]](Index column) { return source[column]; });
    }
    return part;
}

TrainingGram gram_of(const Algebra& algebra, const Selection& rows, std::size_t trained, double magnitude) {
    Dense all(rows.count, rows.count);
    algebra.add_row_products(rows, all.block());
    if (trained == rows.count) {
        return {std::move(all), magnitude, Dense(trained, 0)};
    }
    const std::vector<Index> places = first_indices(rows.count);
    const std::span<const Index> train = std::span(places).first(trained);
    return {part_of(all, train, train), magnitude, part_of(all, train, std::span(places).subspan(trained))};
}

double TrainingGram::centre(const Algebra& algebra, const RowWeights& weights, bool lift) {
    const std::size_t size = upper.rows();
    const std::vector<double> roots = weights.root_weights();
    const std::vector<double> shares = weights.shares();
    std::vector<double> means(size);
    std::vector<double> tested_means(tested.cols());
    for (std::size_t row = 0; row < size; ++row) {
        means[row] += algebra.dot(upper[row] + row, shares.data() + row, size - row);
        algebra.add_scaled(means.data() + row + 1, shares[row], upper[row] + row + 1, size - row - 1);
        algebra.add_scaled(tested_means.data(), shares[row], tested[row], tested.cols());
    }
    const double grand_mean = algebra.dot(means.data(), shares.data(), size);
    const double mean_square = sum_over(size, [&](std::size_t row) { return shares[row] * upper[row][row]; });
    const double variance = mean_square - grand_mean;
    magnitude = std::max(magnitude * (weights.total() / weights.copies()), mean_square * weights.total());

    const double lifted_mean = grand_mean + (lift ? variance / static_cast<double>(size) : 0);
    for (std::size_t row = 0; row < size; ++row) {
        double* values = upper[row];
        const double shift = lifted_mean - means[row];
        const double root = roots[row];
        for (std::size_t col = row; col < size; ++col) {
            values[col] = (values[col] - means[col] + shift) * (root * roots[col]);
        }
        for (std::size_t col = 0; col < tested.cols(); ++col) {
            tested[row][col] = (tested[row][col] - tested_means[col] + (grand_mean - means[row])) * root;
        }
    }
    return variance * weights.total();
}

RowProducts::RowProducts(const Algebra& algebra, Features features, const Folding& folding, Use use,
                         std::span<const double> weights)
    : design_(algebra, features, folding, weights), use_(use) {
    const Selection all = design_.all();
    if (uses_features(folding, use, all.cols)) {
        if (use == Use::applied && packs(features, folding)) {
            by_columns_ = algebra.pack_columns(all);
            by_rows_ = algebra.pack_rows(all);
        }
        return;
    }
    gram_ = Dense(all.count, all.count);
    algebra.add_row_products(all, gram_.block());
    kernels::mirror_upper(gram_.block());
    diagonal_ = mapped(all.count, [&](std::size_t row) { return gram_[row][row]; });
    list_gapped_columns();
    if (use == Use::applied) {
        by_rows_ = algebra.pack_rows(gram_.block());
    }
}

void RowProducts::list_gapped_columns() {
    const Selection all = design_.all();
    std::vector<std::vector<Index>> places(design_.gaps().empty() ? 0 : all.cols);
    for (const auto [row, col] : design_.gaps()) {
        if (moved_rows_.empty() || moved_rows_.back() != row) {
            moved_rows_.push_back(row);
        }
        places[col].push_back(static_cast<Index>(moved_rows_.size() - 1));
    }
    for (Index col = 0; col < places.size(); ++col) {
        if (!places[col].empty()) {
            const auto value_in = [&](std::size_t row) { return design_.moved()[row][col] - all.centre[col]; };
            gapped_.push_back({col, std::move(places[col]), mapped(all.count, value_in)});
        }
    }
}

/// Imputation turns a column x into x + d, which adds d (x + d/2)' and its transpose to K.
void RowProducts::shift_missing_cells(const Algebra& algebra, std::span<const double> counts, double total,
                                      Own& own) const {
    own.changes = Dense(moved_rows_.size(), counts.size());
    own.design.shifts.resize(design_.all().cols);
    for (const GappedColumn& column : gapped_) {
        double present = total;
        for (const Index moved : column.missing) {
            present -= counts[moved_rows_[moved]];
        }
        const double shift = algebra.dot(counts.data(), column.values.data(), counts.size()) / std::max(present, 1.0);
        own.design.shifts[column.col] = shift;
        for (const Index moved : column.missing) {
            algebra.add_scaled(own.changes[moved], shift, column.values.data(), counts.size());
            for (const Index other : column.missing) {
                own.changes[moved][moved_rows_[other]] += shift * shift / 2;
            }
        }
    }
}

std::optional<RowProducts::Own> RowProducts::from_matrix(const Algebra& algebra, const RowWeights& weights) const {
    const std::size_t rows = diagonal_.size();
    std::vector<double> counts(design_.folding().moves_rows() ? rows : 0);
    for (std::size_t position = 0; !counts.empty() && position < weights.rows().size(); ++position) {
        counts[weights.rows()[position]] = weights.counts()[position];
    }
    Own own;
    std::vector<double> squares = diagonal_;
    if (design_.folding().fills_gaps) {
        shift_missing_cells(algebra, counts, weights.copies(), own);
        for (std::size_t moved = 0; moved < moved_rows_.size(); ++moved) {
            squares[moved_rows_[moved]] += 2 * own.changes[moved][moved_rows_[moved]];
        }
    } else if (design_.folding().rescales_rows) {
        std::vector<double> overlaps = mapped(
            rows, [&](std::size_t row) { return algebra.dot(gram_[row], counts.data(), rows) / weights.copies(); });
        std::optional<SplitDesign> design = design_.rescaled(weights, std::move(overlaps));
        if (!design) {
            return std::nullopt;
        }
        own.design = std::move(*design);
        for (std::size_t row = 0; row < rows; ++row) {
            const double gain = own.design.gains[row];
            squares[row] = squares[row] * gain * gain + own.design.along[row] * own.design.along[row];
        }
    }
    own.design.magnitude = std::reduce(squares.begin(), squares.end());
    // TrainingGram::centre() allows for heavy weights itself.
    if (use_ == Use::applied) {
        own.design.magnitude = std::max(own.design.magnitude * (weights.total() / weights.copies()),
                                        algebra.dot(weights.over_all(rows).data(), squares.data(), rows));
    }
    return own;
}

std::vector<std::optional<RowProducts::Own>> RowProducts::for_splits(const Algebra& algebra,
                                                                     std::span<const RowWeights* const> fits) const {
    if (has_matrix()) {
        return mapped(fits, [&](const RowWeights* fit) { return from_matrix(algebra, *fit); });
    }
    return mapped(design_.for_splits(algebra, fits), [](std::optional<SplitDesign>& design) {
        return design ? std::optional(Own{std::move(*design)}) : std::nullopt;
    });
}

Block RowProducts::matrix(const Algebra& algebra, const Own& own, Dense& scratch) const {
    if (!design_.folding().moves_rows() || !has_matrix()) {
        return shared();
    }
    const std::size_t rows = gram_.rows();
    if (scratch.rows() != rows) {
        scratch = Dense(rows, rows);
    }
    const std::vector<double>& gains = own.design.gains;
    const std::vector<double>& along = own.design.along;
    for (std::size_t row = 0; row < rows; ++row) {
        const double* source = gram_[row];
        double* out = scratch[row];
        if (gains.empty()) {
            std::copy_n(source, rows, out);
        } else {
            const double gain = gains[row];
            const double length = along[row];
            for (std::size_t other = 0; other < rows; ++other) {
                out[other] = source[other] * (gain * gains[other]) + length * along[other];
            }
        }
        for (std::size_t moved = 0; moved < moved_rows_.size(); ++moved) {
            out[moved_rows_[moved]] += own.changes[moved][row];
        }
    }
    for (std::size_t moved = 0; moved < moved_rows_.size(); ++moved) {
        algebra.add_scaled(scratch[moved_rows_[moved]], 1, own.changes[moved], rows);
    }
    return scratch.block();
}

TrainingGram RowProducts::training_gram(const Algebra& algebra, const Own& own, const Block& matrix,
                                        std::span<const Index> rows, std::span<const Index> test) const {
    if (matrix.rows == 0) {
        std::vector<Index> both(rows.begin(), rows.end());
        append(both, test);
        Matrix room;
        return gram_of(algebra, design_.select(algebra, own.design, both, room), rows.size(), own.design.magnitude);
    }
    TrainingGram gram{Dense(rows.size(), rows.size()), own.design.magnitude, Dense(rows.size(), test.size())};
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto product_with = [source = matrix[rows[i]]](Index row) { return source[row]; };
        std::ranges::transform(rows.subspan(i), gram.upper[i] + i, product_with);
        std::ranges::transform(test, gram.tested[i], product_with);
    }
    return gram;
}

Block RowProducts::multiply(const Algebra& algebra, const Block& vectors, std::span<const Own* const> owns,
                            const Workspace& room) const {
    const Block gained = room.vectors.block().rows_from(0, vectors.rows);
    for (std::size_t i = 0; i < vectors.rows; ++i) {
        std::copy_n(vectors[i], gained.cols, gained[i]);
        owns[i]->design.apply_gains(gained[i]);
    }
    const Block products = room.products.block().rows_from(0, vectors.rows);
    if (has_matrix()) {
        algebra.multiply(gained.by_rows(), by_rows_.factor(), products);
        for (std::size_t i = 0; i < vectors.rows; ++i) {
            const auto& [design, changes] = *owns[i];
            const std::vector<double>& along = design.along;
            design.apply_gains(products[i]);
            algebra.add_scaled(products[i], algebra.dot(along.data(), vectors[i], along.size()), along.data(),
                               along.size());
            for (std::size_t moved = 0; moved < moved_rows_.size(); ++moved) {
                products[i][moved_rows_[moved]] += algebra.dot(changes[moved], vectors[i], changes.cols());
                algebra.add_scaled(products[i], vectors[i][moved_rows_[moved]], changes[moved], changes.cols());
            }
        }
        return products;
    }
    if (by_columns_.factor().lanes == 0) {
        const auto factors = mapped(owns, [](const Own* own) { return own->design.factors.data(); });
        algebra.copy_transposed(scaled_products(algebra, design_.all(), factors, gained).block(), products);
        return products;
    }
    const Block slopes = room.slopes.block().rows_from(0, vectors.rows);
    algebra.multiply(gained.by_rows(), by_columns_.factor(), slopes);
    for (std::size_t i = 0; i < vectors.rows; ++i) {
        const SplitDesign& design = owns[i]->design;
        design_.finish_mix(algebra, design, vectors[i], slopes[i]);
        std::transform(design.factors.begin(), design.factors.end(), slopes[i], slopes[i],
                       [](double factor, double value) { return value * factor * factor; });
    }
    algebra.multiply(slopes.by_rows(), by_rows_.factor(), products);
    for (std::size_t i = 0; i < vectors.rows; ++i) {
        design_.finish_product(algebra, owns[i]->design, slopes[i], products[i]);
    }
    return products;
}

}  // namespace foldspan::models
