#include "models/steps/pca.hpp"

#include "models/steps/principal_components.hpp"
#include "models/steps/quick_moments.hpp"

#include <fmt/core.h>

namespace foldspan::models {
namespace {

struct FittedPca final : FittedStepData {
    std::vector<double> means;
    Matrix loadings;  ///< A row for each component.
    kernels::Algebra algebra;
    kernels::Panels packed;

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
        const kernels::Dense tile(tile_rows, features.cols);
        const kernels::Dense scores(tile_rows, out.cols);
        for (std::size_t first = 0; first < features.rows; first += tile_rows) {
            const kernels::Selection part = kernels::centred(features, means.data()).rows_from(first, tile_rows);
            const kernels::Block rows = tile.block().rows_from(0, part.count);
            algebra.copy(part, rows);
            algebra.multiply(rows.by_rows(), packed.factor(), scores.block().rows_from(0, part.count));
            for (std::size_t row = 0; row < part.count; ++row) {
                std::copy_n(scores[row], out.cols, out[first + row].begin());
            }
        }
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
    ColumnMoments moments = training_moments(training, context);
    Matrix loadings = principal_loadings(components, training, moments, context);
    return std::make_unique<FittedPca>(std::move(moments.means), std::move(loadings), context.cpu);
}

std::unique_ptr<FittedStep> load_pca(const Operator& saved, const Loading& loading) {
    return std::make_unique<FittedPca>(saved.array("means", loading.columns), saved.matrix("loadings", loading.columns),
                                       loading.cpu);
}

}  // namespace

std::unique_ptr<FittedStep> fitted_pca(std::vector<double> means, Matrix loadings, CpuLevel cpu) {
    return std::make_unique<FittedPca>(std::move(means), std::move(loadings), cpu);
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
        {.tree = {"pca", {models::setting("components", components)}},
         .effect = models::Effect::reduces_columns,
         .share = [components](const Preparation& all) { return models::share_pca(all, components); }},
        [components](const Training& training, Context& context) {
            return models::fit_pca(components, training, context);
        });
}

}  // namespace foldspan
