// Each split takes its products of columns, or of rows, from those of all rows.

#include "kernels/decompositions.hpp"
#include "models/core/jobs.hpp"
#include "models/products/column_products.hpp"
#include "models/products/row_products.hpp"
#include "models/steps/pca.hpp"

namespace foldspan::models {
namespace {

/// An eigenvector is as uncertain as its value is near another, so one more than the components is found.
std::optional<Dense> trusted_vectors(const Algebra& algebra, const Block& matrix, double magnitude,
                                     std::size_t components) {
    if (components >= matrix.rows || !std::isfinite(magnitude)) {
        return std::nullopt;
    }
    kernels::Eigenpairs pairs = kernels::leading_eigenpairs(algebra, matrix, components + 1);
    for (std::size_t k = 0; k < components; ++k) {
        if (!is_trusted(pairs.values[k] - pairs.values[k + 1], magnitude)) {
            return std::nullopt;
        }
    }
    return std::move(pairs.vectors);
}

std::vector<double> means_about(const Selection& all, const double* shifts) {
    return mapped(all.cols, [&](std::size_t col) { return all.centre[col] + shifts[col]; });
}

SharedStep::Applied applied(std::unique_ptr<FittedStep> step, Features features, std::span<const Index> rows) {
    Matrix scores(features.rows, step->columns());
    features.for_each_block(
        [&](std::size_t first, Rows block) { step->apply(block, {scores[first].data(), block.rows, scores.cols()}); });
    return {std::move(step), gather(scores.view(), rows)};
}

class TallPca final : public SharedStep {
public:
    TallPca(const Algebra& algebra, Features features, const Folding& folding, std::size_t components,
            std::span<const Index> units)
        : features_(features), components_(components), products_(algebra, features, folding, false, units) {}

    [[nodiscard]] Applied fit(const Labels& labels, const Split& split, std::span<const Index> rows,
                              Context& context) const override {
        const Algebra algebra(context.cpu, context.stop);
        const Response weights(labels, split, false, Coding::zero_one);
        const SharedDesign& shared = products_.design();
        const std::optional<SplitDesign> design = shared.for_split(algebra, weights);
        if (!design) {
            return {};
        }
        const WeightedRows training{.response = &weights, .design = &*design, .with_targets = false};
        const CrossProducts own = std::move(products_.for_fits(algebra, {&training, 1}).front());
        const std::optional<Dense> vectors =
            trusted_vectors(algebra, own.features.block(), own.magnitude(), components_);
        if (!vectors) {
            return {};
        }
        Matrix loadings(components_, features_.cols);
        for (std::size_t k = 0; k < components_; ++k) {
            algebra.add_scaled(loadings[k].data(), loading_factor(algebra, {(*vectors)[k], features_.cols}),
                               (*vectors)[k], features_.cols);
        }
        auto step = fitted_pca(means_about(shared.all(), own.means.data()), std::move(loadings), context.cpu);
        if (!shared.folding().moves_rows()) {
            return applied(std::move(step), features_, rows);
        }
        return applied(std::move(step), shared.rows_after(algebra, *design, rows).view(), first_indices(rows.size()));
    }

private:
    Features features_;
    std::size_t components_;
    ColumnProducts products_;
};

class WidePca final : public SharedStep {
public:
    WidePca(const Algebra& algebra, Features features, const Folding& folding, std::size_t components)
        : components_(components),
          products_(algebra, features, folding),
          by_columns_(algebra.pack_columns(products_.design().all())) {}

    [[nodiscard]] Applied fit(const Labels& labels, const Split& split, std::span<const Index> rows,
                              Context& context) const override {
        const Algebra algebra(context.cpu, context.stop);
        const RowWeights weights(labels, split);
        const auto own = products_.for_split(algebra, weights);
        if (!own) {
            return {};
        }
        Dense scratch;
        const Block gram = products_.matrix(algebra, *own, scratch);
        TrainingGram training = products_.training_gram(algebra, *own, gram, split.train);
        training.centre(algebra, weights, false);
        const std::optional<Dense> vectors =
            trusted_vectors(algebra, training.upper.block(), training.magnitude, components_);
        if (!vectors) {
            return {};
        }
        const Selection all = products_.design().all();
        const Dense mixes = mixes_of(algebra, weights, *vectors);
        const Dense mixed = mixed_rows(algebra, own->design, mixes);
        const Dense products(components_, all.count);
        algebra.multiply(mixes.block().rows_from(0, components_).by_rows(), gram.by_columns(), products.block());

        Matrix loadings(components_, all.cols);
        Matrix scores(rows.size(), components_);
        for (std::size_t k = 0; k < components_; ++k) {
            const double factor = loading_factor(algebra, {mixed[k], all.cols});
            algebra.add_scaled(loadings[k].data(), factor, mixed[k], all.cols);
            const double mean = algebra.dot(products[k], mixes[components_], all.count);
            for (std::size_t i = 0; i < rows.size(); ++i) {
                scores[i][k] = factor * (products[k][rows[i]] - mean);
            }
        }
        return {fitted_pca(means_about(all, mixed[components_]), std::move(loadings), context.cpu), std::move(scores)};
    }

private:
    [[nodiscard]] Dense mixed_rows(const Algebra& algebra, const SplitDesign& design, const Dense& mixes) const {
        Dense gained = mixes;
        for (std::size_t row = 0; row < mixes.rows(); ++row) {
            design.apply_gains(gained[row]);
        }
        Dense mixed(mixes.rows(), products_.design().all().cols);
        algebra.multiply(gained.block().by_rows(), by_columns_.factor(), mixed.block());
        for (std::size_t row = 0; row < mixes.rows(); ++row) {
            products_.design().finish_mix(algebra, design, mixes[row], mixed[row]);
        }
        return mixed;
    }

    /// Over all rows: the mix that gives each component's direction, and then that for the training mean.
    [[nodiscard]] Dense mixes_of(const Algebra& algebra, const RowWeights& weights, const Dense& vectors) const {
        const std::span<const Index> rows = weights.rows();
        const std::vector<double> roots = weights.root_weights();
        Dense mixes(components_ + 1, products_.shared().rows);
        for (std::size_t position = 0; position < rows.size(); ++position) {
            mixes[components_][rows[position]] = weights.weight(position) / weights.total();
        }
        for (std::size_t k = 0; k < components_; ++k) {
            for (std::size_t position = 0; position < rows.size(); ++position) {
                mixes[k][rows[position]] = roots[position] * vectors[k][position];
            }
            // A mix that sums to zero is the same for rows about any centre.
            algebra.add_scaled(mixes[k], -std::reduce(mixes[k], mixes[k] + mixes.cols()), mixes[components_],
                               mixes.cols());
        }
        return mixes;
    }

    std::size_t components_;
    RowProducts products_;
    Panels by_columns_;
};

/// The plain fit, on the rows where they lie.
class PcaInPlace final : public SharedStep {
public:
    PcaInPlace(Features features, std::size_t components) : features_(features), components_(components) {}

    [[nodiscard]] Applied fit(const Labels& /*labels*/, const Split& split, std::span<const Index> rows,
                              Context& context) const override {
        const Algebra algebra(context.cpu, context.stop);
        const Selection training = select_rows(kernels::centred(features_, nullptr), split.train);
        ColumnMoments moments = column_moments(algebra, training, split.counts);
        Matrix loadings = principal_loadings(components_, algebra, training, split.counts, moments);
        return applied(fitted_pca(std::move(moments.means), std::move(loadings), context.cpu), features_, rows);
    }

private:
    Features features_;
    std::size_t components_;
};

}  // namespace

std::unique_ptr<SharedStep> share_pca(const Preparation& preparation, std::size_t components) {
    const Features features = features_of(preparation);
    const std::size_t size = std::min(features.rows, features.cols);
    // Products with so large a matrix cost nearly as much as those with the rows themselves.
    constexpr std::size_t largest_shared = 2000;
    if (components >= size || size > largest_shared) {
        return preparation.steps.empty() ? std::make_unique<PcaInPlace>(features, components) : nullptr;
    }
    std::optional<Folding> folding = Folding::of(preparation);
    folding = folding && !folding->scales() ? folding->for_values(features) : std::nullopt;
    if (!folding) {
        return nullptr;
    }
    const Algebra algebra(preparation.cpu, preparation.stop);
    if (features.cols > features.rows) {
        return std::make_unique<WidePca>(algebra, features, *folding, components);
    }
    return std::make_unique<TallPca>(algebra, features, *folding, components, preparation.units);
}

}  // namespace foldspan::models
