// Each split takes its products of columns, or of rows, from those of all rows.

#include "kernels/eigenpairs.hpp"
#include "models/linear/cross_products.hpp"
#include "models/linear/dual.hpp"
#include "models/linear/gram.hpp"
#include "models/steps/pca.hpp"
#include "models/steps/principal_components.hpp"
#include "models/steps/quick_moments.hpp"

#include <numeric>

namespace foldspan::models {
namespace {

using kernels::Algebra;
using kernels::Dense;

/// Only its weights are used.
linear::Response weights_of(const Labels& labels, const Split& split) {
    return {labels, split.train, split.counts, false, linear::Coding::zero_one};
}

/// An eigenvector is as uncertain as its value is near another, so one more than the components is found.
std::optional<Dense> trusted_vectors(const Algebra& algebra, const kernels::Block& matrix, double magnitude,
                                     std::size_t components) {
    if (components >= matrix.rows || !std::isfinite(magnitude)) {
        return std::nullopt;
    }
    kernels::Eigenpairs pairs = kernels::leading_eigenpairs(algebra, matrix, components + 1);
    for (std::size_t k = 0; k < components; ++k) {
        if (!linear::is_trusted(pairs.values[k] - pairs.values[k + 1], magnitude)) {
            return std::nullopt;
        }
    }
    return std::move(pairs.vectors);
}

std::vector<double> means_about(const kernels::Selection& all, const double* shifts) {
    std::vector<double> means(all.cols);
    std::transform(all.centre, all.centre + all.cols, shifts, means.begin(), std::plus<>());
    return means;
}

SharedStep::Fit applied(std::unique_ptr<FittedStep> step, Rows features, std::span<const Index> rows) {
    Matrix scores(features.rows, step->columns());
    step->apply(features, scores.mutable_view());
    return {std::move(step), gather(scores.view(), rows)};
}

class TallPca final : public SharedStep {
public:
    TallPca(const linear::Problem& problem, std::size_t components)
        : features_(problem.features), components_(components), products_(problem) {}

    [[nodiscard]] Fit fit(const Labels& labels, const Split& split, std::span<const Index> rows,
                          Context& context) const override {
        const Algebra algebra(context.cpu, context.stop);
        const linear::Response weights = weights_of(labels, split);
        const linear::WeightedRows training{.response = &weights, .with_targets = false};
        const linear::CrossProducts own = std::move(products_.for_fits(algebra, {&training, 1}).front());
        const std::optional<Dense> vectors = trusted_vectors(
            algebra, own.features.block(), std::reduce(own.magnitudes.begin(), own.magnitudes.end()), components_);
        if (!vectors) {
            return {};
        }
        Matrix loadings(components_, features_.cols);
        for (std::size_t k = 0; k < components_; ++k) {
            algebra.add_scaled(loadings[k].data(), loading_factor(algebra, {(*vectors)[k], features_.cols}),
                               (*vectors)[k], features_.cols);
        }
        return applied(
            fitted_pca(means_about(products_.features().all(), own.means.data()), std::move(loadings), context.cpu),
            features_, rows);
    }

private:
    Rows features_;
    std::size_t components_;
    linear::SharedProducts products_;
};

class WidePca final : public SharedStep {
public:
    WidePca(const linear::Problem& problem, std::size_t components)
        : components_(components),
          features_(problem.centred()),
          gram_(problem.features.rows, problem.features.rows),
          trace_(linear::fill_gram(problem.algebra(), features_.all(), gram_.block())),
          by_columns_(problem.algebra().pack_columns(features_.all())) {}

    [[nodiscard]] Fit fit(const Labels& labels, const Split& split, std::span<const Index> rows,
                          Context& context) const override {
        const Algebra algebra(context.cpu, context.stop);
        const linear::Response weights = weights_of(labels, split);
        linear::TrainingGram own = linear::TrainingGram::within(gram_.block(), trace_, split.train);
        own.centre(algebra, weights, false);
        const std::optional<Dense> vectors = trusted_vectors(algebra, own.upper.block(), own.magnitude, components_);
        if (!vectors) {
            return {};
        }
        const kernels::Selection all = features_.all();
        const Dense mixes = mixes_of(algebra, weights, *vectors);
        const Dense mixed(mixes.rows(), all.cols);
        algebra.multiply(mixes.block().by_rows(), by_columns_.factor(), mixed.block());
        const Dense products(components_, all.count);
        algebra.multiply(mixes.block().rows_from(0, components_).by_rows(), gram_.block().by_columns(),
                         products.block());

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
    /// Over all rows: the mix that gives each component's direction, and then that for the training mean.
    [[nodiscard]] Dense mixes_of(const Algebra& algebra, const linear::Response& weights, const Dense& vectors) const {
        const std::span<const Index> rows = weights.rows();
        const std::vector<double> roots = weights.root_weights();
        Dense mixes(components_ + 1, gram_.rows());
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
    linear::CentredFeatures features_;
    Dense gram_;
    double trace_;
    kernels::Panels by_columns_;
};

/// The plain fit, on the rows where they lie.
class PcaInPlace final : public SharedStep {
public:
    PcaInPlace(Rows features, std::size_t components) : features_(features), components_(components) {}

    [[nodiscard]] Fit fit(const Labels& /*labels*/, const Split& split, std::span<const Index> rows,
                          Context& context) const override {
        const Algebra algebra(context.cpu, context.stop);
        const kernels::Selection training = kernels::select_rows(kernels::centred(features_, nullptr), split.train);
        ColumnMoments moments = moments_of_rows(algebra, training, split.counts);
        Matrix loadings = principal_loadings(components_, algebra, training, split.counts, moments);
        return applied(fitted_pca(std::move(moments.means), std::move(loadings), context.cpu), features_, rows);
    }

private:
    Rows features_;
    std::size_t components_;
};

}  // namespace

std::unique_ptr<SharedStep> share_pca(const Preparation& preparation, std::size_t components) {
    const linear::Problem problem{.features = preparation.features, .cpu = preparation.cpu, .stop = preparation.stop};
    const std::size_t size = std::min(problem.features.rows, problem.features.cols);
    // Products with so large a matrix cost nearly as much as those with the rows themselves.
    constexpr std::size_t largest_shared = 2000;
    if (components >= size || size > largest_shared) {
        return std::make_unique<PcaInPlace>(problem.features, components);
    }
    if (problem.is_wide()) {
        return std::make_unique<WidePca>(problem, components);
    }
    return std::make_unique<TallPca>(problem, components);
}

}  // namespace foldspan::models
