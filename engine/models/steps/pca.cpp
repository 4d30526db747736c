#include "models/steps/pca.hpp"

#include "kernels/decompositions.hpp"

namespace foldspan::models {
namespace {

/// A cross-product matrix squares the condition number, so only eigenvalues within this share of its largest are
/// trusted. Smaller components come from the next round, on what the trusted ones leave over.
constexpr double least_eigenvalue_share = 1e-6;

/// Eigenvalues of X'X, with vectors over the columns, of any length.
kernels::Eigenpairs leading_directions(const Algebra& algebra, const Selection& all, std::size_t count) {
    const std::size_t size = std::min(all.count, all.cols);
    // Forming the matrix would take longer than the products that Lanczos' method usually needs.
    if (size > 400 + 20 * count) {
        const auto product = [&](const Block& vectors, const Block& out) {
            algebra.add_gradients(all, vectors, {}, out);
        };
        if (auto pairs = kernels::leading_eigenpairs(algebra, product, all.cols, count, size / 3)) {
            return std::move(*pairs);
        }
    }
    const Dense upper(size, size);
    if (all.cols == size) {
        algebra.add_column_products(all, upper.block());
        return kernels::leading_eigenpairs(algebra, upper.block(), count);
    }
    algebra.add_row_products(all, upper.block());
    kernels::Eigenpairs pairs = kernels::leading_eigenpairs(algebra, upper.block(), count);
    Dense directions(count, all.cols);
    algebra.mix_rows(pairs.vectors.block(), all, directions.block());
    return {std::move(pairs.values), std::move(directions)};
}

/// Fills the rows of `loadings` with the components of `rest`, which is centred and weighted, until only `noise` is
/// left. Returns their number.
std::size_t extract(const Algebra& algebra, Selection rest, double noise, const Block& loadings) {
    const std::vector<double> no_shift(rest.cols);
    Dense copy;  // Made only once components are taken out.
    std::size_t count = 0;
    while (count < loadings.rows) {
        const std::size_t before = count;
        const kernels::Eigenpairs pairs = leading_directions(algebra, rest, loadings.rows - count);
        const double least = std::max(noise, least_eigenvalue_share * pairs.values.front());
        for (std::size_t k = 0; k < pairs.values.size() && pairs.values[k] > least; ++k, ++count) {
            double* loading = loadings[count];
            std::copy_n(pairs.vectors[k], loadings.cols, loading);
            algebra.take_out(loading, loadings.rows_from(0, count), loadings);
            kernels::scale_by(loading, loading_factor(algebra, {loading, loadings.cols}), loadings.cols);
        }
        if (count == before || count == loadings.rows) {
            break;
        }
        if (before == 0) {
            copy = Dense(rest.count, rest.cols);
            algebra.copy(rest, copy.block());
            rest = kernels::centred(copy.block(), no_shift.data());
        }
        const Block found = loadings.rows_from(before, count - before);
        for (std::size_t row = 0; row < copy.rows(); ++row) {
            algebra.take_out(copy[row], found, found);
        }
    }
    return count;
}

struct FittedPca final : FittedStepData {
    std::vector<double> means;
    Matrix loadings;  ///< A row for each component.
    Algebra algebra;
    Panels packed;

    FittedPca(std::vector<double> centre, Matrix rows, CpuLevel level)
        : means(std::move(centre)),
          loadings(std::move(rows)),
          algebra(level),
          packed(algebra.pack_rows(kernels::centred(loadings.view(), std::vector<double>(means.size()).data()))) {}
    [[nodiscard]] std::size_t columns() const override { return loadings.rows(); }
    [[nodiscard]] Operator save() const override {
        return {"pca", {{"means", means}, {"loadings", as_array(loadings)}}};
    }

    void apply(Rows features, MutableRows out) const override {
        const std::size_t tile_rows = std::min<std::size_t>(features.rows, 12);
        const Dense scores(tile_rows, out.cols);
        const Selection centred = kernels::centred(features, means.data());
        algebra.for_each_tile(centred, tile_rows, [&](std::size_t first, const Block& tile) {
            algebra.multiply(tile.by_rows(), packed.factor(), scores.block().rows_from(0, tile.rows));
            for (std::size_t row = 0; row < tile.rows; ++row) {
                std::copy_n(scores[row], out.cols, out[first + row].begin());
            }
        });
    }

    void explain(FeatureVectors& vectors) const override {
        Matrix coefficients(vectors.in_input_units ? vectors.intercepts.size() : 0, means.size());
        vectors.intercepts.resize(coefficients.rows());
        for (std::size_t output = 0; output < coefficients.rows(); ++output) {
            for (std::size_t k = 0; k < loadings.rows(); ++k) {
                algebra.add_scaled(coefficients[output].data(), vectors.coefficients[output][k], loadings[k].data(),
                                   means.size());
            }
            vectors.intercepts[output] -= algebra.dot(coefficients[output].data(), means.data(), means.size());
        }
        vectors.coefficients = std::move(coefficients);
        std::ranges::for_each(vectors.unitless(), &std::vector<double>::clear);
    }

    [[nodiscard]] KnownColumns columns_after(KnownColumns /*before*/) const override {
        const auto after = std::make_shared<FeatureColumns>();
        after->names = mapped(loadings.rows(), [](std::size_t k) { return fmt::format("PC{}", k + 1); });
        return after;
    }
};

std::unique_ptr<FittedStep> load_pca(const Operator& saved, const Loading& loading) {
    return fitted_pca(saved.array("means", loading.columns), saved.matrix("loadings", loading.columns), loading.cpu);
}

Declaration components_parameter(Declaration::Field field = {}) {
    return count_parameter("components", "", "* components").worded("1", "1 component").in(field);
}

}  // namespace

double loading_factor(const Algebra& algebra, std::span<const double> direction) {
    const auto size_of = [](double value) { return std::abs(value); };
    const double nearly_largest = (1 - 1e-6) * std::abs(std::ranges::max(direction, {}, size_of));
    const auto lead = std::ranges::find_if(direction, [&](double value) { return !(size_of(value) < nearly_largest); });
    return std::copysign(1 / std::sqrt(algebra.dot(direction.data(), direction.data(), direction.size())), *lead);
}

Matrix principal_loadings(std::size_t components, const Training& training, const ColumnMoments& moments,
                          const Context& context) {
    return principal_loadings(components, Algebra(context.cpu, context.stop),
                              kernels::centred(training.features, nullptr), training.counts, moments);
}

Matrix principal_loadings(std::size_t components, const Algebra& algebra, Selection rows, std::span<const Index> counts,
                          const ColumnMoments& moments) {
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    const std::vector<double> roots = mapped(counts, [](Index count) { return std::sqrt(count); });
    std::vector<double> varies(rows.cols);
    double squares = 0;
    double raw_squares = 0;
    for (std::size_t col = 0; col < rows.cols; ++col) {
        varies[col] = is_constant(moments.means[col], moments.variances[col]) ? 0 : 1;
        squares += varies[col] * total * moments.variances[col];
        raw_squares += varies[col] * total * (moments.variances[col] + moments.means[col] * moments.means[col]);
    }
    rows.centre = moments.means.data();
    rows.factors = varies.data();
    rows.weights = roots.data();
    // Rounding leaves this much: from taking components out, and from the last digit of the values.
    const double noise = 1e-24 * squares + 1e-30 * raw_squares;
    const Dense found(std::min({components, rows.cols, rows.count - 1}), rows.cols);
    const std::size_t count = extract(algebra, rows, noise, found.block());
    Matrix loadings(std::max<std::size_t>(count, 1), rows.cols);
    for (std::size_t k = 0; k < count; ++k) {
        std::copy_n(found[k], rows.cols, loadings[k].begin());
    }
    return loadings;
}

std::unique_ptr<FittedStep> fitted_pca(std::vector<double> means, Matrix loadings, CpuLevel cpu) {
    return std::make_unique<FittedPca>(std::move(means), std::move(loadings), cpu);
}

Descriptor describe_pca() {
    return {.name = "pca",
            .meaning = "projection on the leading principal components",
            .parameters = {components_parameter()},
            .make_step = [](const Arguments& given) { return pca(given.count("components")); },
            .load_step = load_pca,
            .nested_in = "components"};
}

}  // namespace foldspan::models

namespace foldspan {

Step pca(std::size_t components) {
    return models::make_step(
        {.tree = models::checked_tree("pca", {models::components_parameter(&components)}),
         .effect = models::Effect::reduces_columns,
         .share = [components](const Preparation& all) { return models::share_pca(all, components); }},
        [components](const Training& training, Context& context) {
            models::ColumnMoments moments = models::column_moments(training, context);
            Matrix loadings = models::principal_loadings(components, training, moments, context);
            return models::fitted_pca(std::move(moments.means), std::move(loadings), context.cpu);
        });
}

}  // namespace foldspan
