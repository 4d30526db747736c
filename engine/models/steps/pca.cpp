#include "models/steps/pca.hpp"

#include "kernels/dense.hpp"
#include "models/core/built_in_step.hpp"

#include <Eigen/Eigenvalues>

#include <fmt/core.h>

namespace foldspan::models {
namespace {

using Loadings = std::vector<std::vector<double>>;

/// A cross-product matrix squares the condition number, so only eigenvalues within this share of its largest are
/// trusted. Smaller components come from the next round, on what the trusted ones leave over.
constexpr double trusted_share = 1e-6;

/// The centred training rows, weighted by their counts, less the components found so far.
class Residual {
public:
    Residual(const Training& training, const ColumnMoments& moments, const Context& context)
        : algebra_(context.cpu, context.stop), values_(training.features.rows, training.features.cols) {
        double squares = 0;
        double raw_squares = 0;
        for (std::size_t row = 0; row < values_.rows(); ++row) {
            const double weight = std::sqrt(static_cast<double>(training.counts[row]));
            for (std::size_t col = 0; col < values_.cols(); ++col) {
                const double raw = weight * training.features[row][col];
                const bool varies = !is_constant(moments.means[col], moments.variances[col]);
                values_[row][col] = varies ? weight * (training.features[row][col] - moments.means[col]) : 0;
                squares += values_[row][col] * values_[row][col];
                raw_squares += varies ? raw * raw : 0;
            }
        }
        // Rounding leaves this much: from taking components out, and from the last digit of the values.
        noise_ = 1e-24 * squares + 1e-30 * raw_squares;
    }

    /// Appends the loadings that can be trusted, until there are `wanted`. Appends none once only noise is left.
    void extract(Loadings& loadings, std::size_t wanted) const {
        const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(cross_products());
        if (solver.info() != Eigen::Success) {
            throw Error("pca did not converge. Check the features for huge values, or put scale before it");
        }
        const Eigen::VectorXd& values = solver.eigenvalues();
        const double least = std::max(noise_, trusted_share * values.maxCoeff());
        for (Eigen::Index k = values.size() - 1; k >= 0 && values[k] > least && loadings.size() < wanted; --k) {
            std::vector<double> loading = loading_from(solver.eigenvectors().col(k).data());
            for (const std::vector<double>& earlier : loadings) {
                take_out(earlier, loading.data());
            }
            normalise(loading);
            loadings.push_back(std::move(loading));
        }
    }

    void deflate(std::span<const std::vector<double>> loadings) {
        for (std::size_t row = 0; row < values_.rows(); ++row) {
            for (const std::vector<double>& loading : loadings) {
                take_out(loading, values_[row].data());
            }
        }
    }

private:
    [[nodiscard]] bool is_wide() const { return values_.cols() > values_.rows(); }

    /// The smaller of XX' and X'X, in its lower triangle.
    [[nodiscard]] Eigen::MatrixXd cross_products() const {
        const std::vector<double> no_shift(values_.cols());
        const kernels::Selection all = kernels::centred(values_.view(), no_shift.data());
        const std::size_t size = std::min(values_.rows(), values_.cols());
        const kernels::Dense upper(size, size);
        if (is_wide()) {
            algebra_.add_row_products(all, upper.block());
        } else {
            algebra_.add_column_products(all, upper.block());
        }
        const auto side = static_cast<Eigen::Index>(size);
        const Eigen::OuterStride<> stride(static_cast<Eigen::Index>(upper.block().stride));
        return Eigen::Map<const Eigen::MatrixXd, Eigen::Unaligned, Eigen::OuterStride<>>(upper[0], side, side, stride);
    }

    [[nodiscard]] std::vector<double> loading_from(const double* eigenvector) const {
        if (!is_wide()) {
            return {eigenvector, eigenvector + values_.cols()};
        }
        std::vector<double> loading(values_.cols());
        for (std::size_t row = 0; row < values_.rows(); ++row) {
            algebra_.add_scaled(loading.data(), eigenvector[row], values_[row].data(), loading.size());
        }
        return loading;
    }

    void take_out(const std::vector<double>& direction, double* vector) const {
        const double along = algebra_.dot(direction.data(), vector, direction.size());
        algebra_.add_scaled(vector, -along, direction.data(), direction.size());
    }

    /// To unit length, with the largest entry positive, as in scikit-learn.
    void normalise(std::vector<double>& loading) const {
        const double largest = std::ranges::max(loading, {}, [](double value) { return std::abs(value); });
        const double length = std::sqrt(algebra_.dot(loading.data(), loading.data(), loading.size()));
        for (double& value : loading) {
            value /= std::copysign(length, largest);
        }
    }

    kernels::Algebra algebra_;
    Matrix values_;
    double noise_ = 0;
};

Loadings leading_loadings(Residual residual, std::size_t wanted) {
    Loadings loadings;
    for (;;) {
        const std::size_t before = loadings.size();
        residual.extract(loadings, wanted);
        if (loadings.size() == before || loadings.size() == wanted) {
            return loadings;
        }
        residual.deflate(std::span(loadings).subspan(before));
    }
}

struct FittedPca final : FittedStepData {
    std::vector<double> means;
    Matrix loadings;  ///< A row for each component.
    CpuLevel cpu;

    FittedPca(std::vector<double> centre, Matrix rows, CpuLevel level)
        : means(std::move(centre)), loadings(std::move(rows)), cpu(level) {}
    [[nodiscard]] std::size_t columns() const override { return loadings.rows(); }
    [[nodiscard]] Operator save() const override {
        return {"pca", {{"means", means}, {"loadings", as_array(loadings)}}};
    }

    void apply(Rows features, MutableRows out) const override {
        const kernels::Algebra algebra(cpu);
        std::vector<double> deviations(means.size());
        for (std::size_t row = 0; row < features.rows; ++row) {
            std::ranges::transform(features[row], means, deviations.begin(), std::minus<>());
            for (std::size_t k = 0; k < loadings.rows(); ++k) {
                out[row][k] = algebra.dot(loadings[k].data(), deviations.data(), deviations.size());
            }
        }
    }

    void explain(FeatureVectors& vectors) const override {
        const kernels::Algebra algebra(cpu);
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
        for (std::vector<double>* values : vectors.unitless()) {
            values->clear();
        }
    }

    [[nodiscard]] std::shared_ptr<const FeatureColumns> columns_after(
        std::shared_ptr<const FeatureColumns> /*before*/) const override {
        const auto after = std::make_shared<FeatureColumns>();
        for (std::size_t k = 1; k <= loadings.rows(); ++k) {
            after->names.push_back(fmt::format("PC{}", k));
        }
        return after;
    }
};

std::unique_ptr<FittedStep> fit_pca(std::size_t components, const Training& training, const Context& context) {
    ColumnMoments moments = column_moments(training.features, training.counts);
    Matrix loadings = principal_loadings(components, training, moments, context);
    return std::make_unique<FittedPca>(std::move(moments.means), std::move(loadings), context.cpu);
}

std::unique_ptr<FittedStep> load_pca(const Operator& saved, const Loading& loading) {
    return std::make_unique<FittedPca>(saved.array("means", loading.columns), saved.matrix("loadings", loading.columns),
                                       loading.cpu);
}

}  // namespace

Matrix principal_loadings(std::size_t components, const Training& training, const ColumnMoments& moments,
                          const Context& context) {
    const std::size_t most = std::min({components, training.features.cols, training.features.rows - 1});
    const Loadings found = leading_loadings(Residual(training, moments, context), most);
    Matrix loadings(std::max<std::size_t>(found.size(), 1), training.features.cols);
    for (std::size_t k = 0; k < found.size(); ++k) {
        std::ranges::copy(found[k], loadings[k].begin());
    }
    return loadings;
}

Descriptor describe_pca() {
    return {.name = "pca",
            .meaning = "projection on the leading principal components",
            .parameters = {count_parameter("components", "")},
            .make_step = [](const Arguments& given) { return pca(given.count("components")); },
            .load_step = load_pca,
            .nested_in = "components"};
}

}  // namespace foldspan::models

namespace foldspan {

Step pca(std::size_t components) {
    if (components == 0) {
        throw Error("pca needs 1 or more components");
    }
    return models::make_step(
        {.tree = {"pca", {models::setting("components", components)}}, .effect = models::Effect::reduces_columns},
        [components](const Training& training, Context& context) {
            return models::fit_pca(components, training, context);
        });
}

}  // namespace foldspan
