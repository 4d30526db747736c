#include "models/linear/dual_pls.hpp"

#include "models/linear/components.hpp"

namespace foldspan::models::linear {
namespace {

/// `mixed` holds the model's mixes of the features as they are, and is used up.
Coefficients coefficients_of(const DualPls& model, const CentredFeatures& centred, const Block& mixed) {
    Selection features = centred.all();
    const Algebra& algebra = model.fit->algebra();
    const Response& response = model.fit->response();
    const std::size_t cols = features.cols;
    const std::vector<double> weights = response.weights();
    auto [means, squares] = response.unweighted()
                                ? centred.counted_sums(algebra, response)
                                : column_sums(algebra, kernels::select_rows(features, response.rows(), weights.data()));
    for (std::size_t col = 0; col < cols; ++col) {
        const double factor = model.factors != nullptr ? model.factors[col] : 1;
        means[col] *= factor / response.total();
        squares[col] = squares[col] * factor * factor - response.total() * means[col] * means[col];
    }
    for (std::size_t row = 0; model.factors != nullptr && row < mixed.rows; ++row) {
        std::transform(mixed[row], mixed[row] + cols, model.factors, mixed[row], std::multiplies<>());
    }

    const std::size_t count = model.target_loadings.size();
    const auto setting = static_cast<double>(count);
    SlopeSum slopes({&setting, 1}, response.width(), cols);
    PlsImportance importance(setting, response.width(), std::move(squares));
    Dense loadings(count, cols);
    for (std::size_t index = 0; index < count; ++index) {
        double* rotation = mixed[index];
        double* loading = loadings[index];
        if (response.width() == 1) {
            // A component takes its scores, times its loading on the target, out of the residual.
            algebra.add_scaled(loading, 1 / model.target_loadings[index][0], mixed[index], cols);
            algebra.add_scaled(loading, -1 / model.target_loadings[index][0], mixed[index + 1], cols);
        } else {
            std::copy_n(mixed[count + index], cols, loading);
        }
        importance.add(algebra, rotation, loading, model.target_loadings[index].data(), 1);
        // The weight turns into the rotation, whose product with its own loading is 1 and with earlier ones 0.
        for (std::size_t earlier = 0; earlier < index; ++earlier) {
            algebra.add_scaled(rotation, -algebra.dot(loadings[earlier], rotation, cols), mixed[earlier], cols);
        }
        const double factor = 1 / algebra.dot(loading, rotation, cols);
        std::transform(rotation, rotation + cols, rotation, [&](double value) { return factor * value; });
        slopes.add(algebra, index, rotation, model.target_loadings[index].data());
    }
    features.factors = model.factors;
    return {algebra, features, means.data(), slopes.take().block(), response.decoder(), importance.take(algebra)};
}

}  // namespace

void explain_together(std::span<const DualPls> models, const CentredFeatures& features) {
    const Selection all = features.all();
    std::size_t count = 0;
    for (const DualPls& model : models) {
        count += model.mixes();
    }
    Dense mixes(count, all.count);
    std::size_t next = 0;
    for (const DualPls& model : models) {
        for (const auto* vectors : {&model.weights, &model.scores}) {
            for (const std::vector<double>& mix : *vectors) {
                std::ranges::copy(mix, mixes[next++]);
            }
        }
    }
    const Dense mixed(count, all.cols);
    if (count > 0) {
        models.front().fit->algebra().mix_rows(mixes.block(), all, mixed.block());
    }
    next = 0;
    for (const DualPls& model : models) {
        model.fit->explain(coefficients_of(model, features, mixed.block().rows_from(next, model.mixes())));
        next += model.mixes();
    }
}

}  // namespace foldspan::models::linear
