#include "kernels/eigenpairs.hpp"
#include "models/linear/cross_products.hpp"
#include "models/linear/dual.hpp"
#include "models/linear/gram.hpp"
#include "models/steps/pca.hpp"
#include "models/steps/principal_components.hpp"

namespace foldspan::models {
namespace {

/// Each split takes its products of rows, or of columns, from those of all rows.
class SharedPca final : public SharedStep {
public:
    SharedPca(const Preparation& preparation, std::size_t components) : components_(components) {
        const linear::Problem problem{
            .features = preparation.features, .cpu = preparation.cpu, .stop = preparation.stop};
        if (!problem.is_wide()) {
            products_.emplace(problem);
            return;
        }
        const kernels::Selection all = wide_.emplace(problem.centred()).all();
        gram_ = kernels::Dense(all.count, all.count);
        trace_ = linear::fill_gram(problem.algebra(), all, gram_.block());
        by_columns_ = problem.algebra().pack_columns(all);
    }

    [[nodiscard]] std::unique_ptr<FittedStep> fit(const Labels& labels, const Split& split,
                                                  Context& context) const override {
        const kernels::Algebra algebra(context.cpu, context.stop);
        const linear::Response weights(labels, split.train, split.counts, false, linear::Coding::zero_one);
        if (components_ >= split.train.size()) {
            return nullptr;
        }
        const std::optional<kernels::Dense> found =
            wide_ ? from_rows(algebra, weights) : from_columns(algebra, weights);
        if (!found) {
            return nullptr;
        }
        const kernels::Selection all = wide_ ? wide_->all() : products_->features().all();
        Matrix loadings(components_, all.cols);
        for (std::size_t k = 0; k < components_; ++k) {
            std::copy_n((*found)[k], all.cols, loadings[k].begin());
            normalise_loading(algebra, loadings[k]);
        }
        std::vector<double> means(all.centre, all.centre + all.cols);
        algebra.add_scaled(means.data(), 1, (*found)[components_], all.cols);
        return fitted_pca(std::move(means), std::move(loadings), context.cpu);
    }

private:
    /// An eigenvector is as uncertain as its value is near another, so one more than the components is needed.
    [[nodiscard]] std::optional<kernels::Dense> trusted_vectors(const kernels::Algebra& algebra,
                                                                const kernels::Block& matrix, double magnitude) const {
        if (!std::isfinite(magnitude)) {
            return std::nullopt;
        }
        kernels::Eigenpairs pairs = kernels::leading_eigenpairs(algebra, matrix, components_ + 1);
        for (std::size_t k = 0; k < components_; ++k) {
            if (!linear::is_trusted(pairs.values[k] - pairs.values[k + 1], magnitude)) {
                return std::nullopt;
            }
        }
        return std::move(pairs.vectors);
    }

    /// These two give a direction for each component, and then the training mean about the shared centre.
    [[nodiscard]] std::optional<kernels::Dense> from_columns(const kernels::Algebra& algebra,
                                                             const linear::Response& weights) const {
        const linear::WeightedRows rows{&weights};
        const linear::CrossProducts own = std::move(products_->for_fits(algebra, {&rows, 1}).front());
        std::optional<kernels::Dense> vectors =
            trusted_vectors(algebra, own.features.block(), std::reduce(own.magnitudes.begin(), own.magnitudes.end()));
        if (vectors) {
            std::ranges::copy(own.means, (*vectors)[components_]);
        }
        return vectors;
    }

    [[nodiscard]] std::optional<kernels::Dense> from_rows(const kernels::Algebra& algebra,
                                                          const linear::Response& weights) const {
        const std::span<const Index> rows = weights.rows();
        linear::TrainingGram own = linear::TrainingGram::within(gram_.block(), trace_, rows);
        own.centre(algebra, weights, false);
        const std::optional<kernels::Dense> vectors = trusted_vectors(algebra, own.upper.block(), own.magnitude);
        if (!vectors) {
            return std::nullopt;
        }
        const std::vector<double> roots = weights.root_weights();
        kernels::Dense mixes(components_ + 1, gram_.rows());
        for (std::size_t position = 0; position < rows.size(); ++position) {
            mixes[components_][rows[position]] = weights.weight(position) / weights.total();
        }
        for (std::size_t k = 0; k < components_; ++k) {
            for (std::size_t position = 0; position < rows.size(); ++position) {
                mixes[k][rows[position]] = roots[position] * (*vectors)[k][position];
            }
            // A mix that sums to zero is the same for rows about any centre.
            algebra.add_scaled(mixes[k], -std::reduce(mixes[k], mixes[k] + mixes.cols()), mixes[components_],
                               mixes.cols());
        }
        kernels::Dense found(mixes.rows(), wide_->all().cols);
        algebra.multiply(mixes.block().by_rows(), by_columns_.factor(), found.block());
        return found;
    }

    std::size_t components_;
    std::optional<linear::SharedProducts> products_;  ///< For tall data; all below are for wide.
    std::optional<linear::CentredFeatures> wide_;
    kernels::Dense gram_;
    double trace_ = 0;
    kernels::Panels by_columns_;
};

}  // namespace

std::unique_ptr<SharedStep> share_pca(const Preparation& preparation, std::size_t components) {
    const Rows features = preparation.features;
    return components < std::min(features.rows, features.cols) ? std::make_unique<SharedPca>(preparation, components)
                                                               : nullptr;
}

}  // namespace foldspan::models
