#include "models/linear/fast_path.hpp"
#include "models/products/row_products.hpp"

// PLS needs the features only in products of K = XX' with vectors over the rows. The fits of a block advance in step,
// so that theirs make one matrix product.

namespace foldspan::models::linear {
namespace {

/// A fit's first candidate as vectors over the rows, which is all that the kernel path has of it.
struct Explained {
    const Fit* fit = nullptr;
    const DualPls* pls = nullptr;
    const double* factors = nullptr;  ///< Of the columns, if they are scaled.

    [[nodiscard]] std::size_t components() const {
        return std::min(pls->components(), static_cast<std::size_t>(fit->wanted().front().setting));
    }
    [[nodiscard]] std::size_t mixes() const { return components() + (fit->response().width() == 1 ? 1 : components()); }
};

/// Over all rows: the mix of them that is each component's weight, and then each one's weighted scores.
/// With one target, the weights are its residuals, and the last residual stands in for all the scores.
void write_mixes(const Explained& model, const Block& out) {
    const Algebra& algebra = model.fit->algebra();
    const Block scores = model.pls->weighted_scores();
    Dense residuals = model.fit->response().centred_over_all(out.cols, true);
    const bool is_single = residuals.rows() == 1;
    for (std::size_t index = 0; index < model.components(); ++index) {
        // The weight of a component mixes the targets as its loadings on them do.
        const double* loadings = model.pls->target_loadings(index);
        for (std::size_t column = 0; column < residuals.rows(); ++column) {
            algebra.add_scaled(out[index], is_single ? 1 : loadings[column], residuals[column], out.cols);
            algebra.add_scaled(residuals[column], -loadings[column], scores[index], out.cols);
        }
    }
    for (std::size_t row = model.components(); row < out.rows; ++row) {
        std::copy_n(is_single ? residuals[0] : scores[row - model.components()], out.cols, out[row]);
    }
}

/// `mixed` holds the model's mixes of the features as they are, and is used up.
Coefficients coefficients_of(const Explained& model, const SharedDesign& centred, const Block& mixed) {
    Selection features = centred.all();
    const Algebra& algebra = model.fit->algebra();
    const Response& response = model.fit->response();
    const std::size_t cols = features.cols;
    const std::vector<double> weights = response.weights();
    auto [means, squares] = response.unweighted()
                                ? centred.counted_sums(algebra, response)
                                : column_sums(algebra, select_rows(features, response.rows(), weights.data()));
    for (std::size_t col = 0; col < cols; ++col) {
        const double factor = model.factors != nullptr ? model.factors[col] : 1;
        means[col] *= factor / response.total();
        squares[col] = squares[col] * factor * factor - response.total() * means[col] * means[col];
    }
    for (std::size_t row = 0; model.factors != nullptr && row < mixed.rows; ++row) {
        std::transform(mixed[row], mixed[row] + cols, model.factors, mixed[row], std::multiplies<>());
    }

    const std::size_t count = model.components();
    const auto setting = static_cast<double>(count);
    Dense slopes(response.width(), cols);
    PlsImportance importance(setting, response.width(), std::move(squares));
    Dense loadings(count, cols);
    for (std::size_t index = 0; index < count; ++index) {
        double* rotation = mixed[index];
        double* loading = loadings[index];
        const double* target_loadings = model.pls->target_loadings(index);
        if (response.width() == 1) {
            // A component takes its scores, times its loading on the target, out of the residual.
            algebra.add_scaled(loading, 1 / target_loadings[0], mixed[index], cols);
            algebra.add_scaled(loading, -1 / target_loadings[0], mixed[index + 1], cols);
        } else {
            std::copy_n(mixed[count + index], cols, loading);
        }
        importance.add(algebra, rotation, loading, target_loadings, 1);
        // The weight turns into the rotation, whose product with its own loading is 1 and with earlier ones 0.
        algebra.take_out(rotation, mixed.rows_from(0, index), loadings.block());
        kernels::scale_by(rotation, 1 / algebra.dot(loading, rotation, cols), cols);
        add_component(algebra, index, rotation, target_loadings, {&setting, 1}, slopes);
    }
    features.factors = model.factors;
    return {algebra, features, means.data(), slopes.block(), response.decoder(), importance.take(algebra)};
}

/// Takes each model back to the columns, all in one pass over the features, and explains its fit.
void explain_together(std::span<const Explained> models, const SharedDesign& features) {
    const Selection all = features.all();
    const std::size_t count = sum_over(models, &Explained::mixes);
    const Dense mixes(count, all.count);
    std::size_t next = 0;
    for (const Explained& model : models) {
        write_mixes(model, mixes.block().rows_from(next, model.mixes()));
        next += model.mixes();
    }
    const Dense mixed(count, all.cols);
    if (count > 0) {
        models.front().fit->algebra().mix_rows(mixes.block(), all, mixed.block());
    }
    next = 0;
    for (const Explained& model : models) {
        model.fit->explain(coefficients_of(model, features, mixed.block().rows_from(next, model.mixes())));
        next += model.mixes();
    }
}

/// Its vectors are over all rows, of which those held out have no weight.
DualPls start_pls(Fit& fit, Features features, double magnitude) {
    const Response& response = fit.response();
    const std::size_t rows = features.rows;
    DualPls pls(fit.algebra(), {rows, rows, 0, magnitude, response.over_all(rows), response.total()}, response.width(),
                fit.settings(), most_components(fit.settings(), response.rows().size(), features.cols));
    pls.start(response.centred_over_all(rows, true).block(),
              [&fit](std::size_t position, const Block& predictions) { fit.serve(position, predictions); });
    return pls;
}

std::size_t components_of(const Problem& problem) {
    return most_components(problem.settings, problem.features.rows, problem.features.cols);
}

std::size_t kernel_block_width(const Problem& problem) {
    const Features features = problem.features;
    const bool uses_features = RowProducts::uses_features(problem.folding, RowProducts::Use::applied, features.cols);
    const std::size_t product_work = features.rows * (uses_features ? 2 * features.cols : features.rows);
    return block_width_for(static_cast<double>(product_work * (components_of(problem) + problem.width)), 12);
}

class KernelPls final : public FastPath {
public:
    explicit KernelPls(const Problem& problem)
        : FastPath(problem, kernel_block_width(problem)),
          products_(problem.algebra(), problem.features, problem.folding, RowProducts::Use::applied) {}

private:
    void serve(std::span<Fit> fits) const override {
        const Algebra& algebra = fits.front().algebra();
        const auto owns = products_.for_splits(algebra, weights_of(fits));
        const std::vector<Index> folded = indices_where(fits.size(), [&](Index i) { return owns[i].has_value(); });
        std::vector<DualPls> members =
            mapped(folded, [&](Index i) { return start_pls(fits[i], problem().features, owns[i]->design.magnitude); });
        const RowProducts::Workspace room =
            products_.workspace(sum_over(folded, [&](Index i) { return fits[i].response().width(); }));
        DualPls::run(members, [&](const Block& vectors, std::span<const Index> owners) {
            return products_.multiply(algebra, vectors, mapped(owners, [&](Index i) { return &*owns[folded[i]]; }),
                                      room);
        });
        std::vector<Explained> models;
        for (std::size_t i = 0; i < members.size(); ++i) {
            const Fit& fit = fits[folded[i]];
            const std::vector<double>& factors = owns[folded[i]]->design.factors;
            if (fit.wants_vectors() && fit.wanted().front().served) {
                models.push_back({&fit, &members[i], factors.empty() ? nullptr : factors.data()});
            }
        }
        explain_together(models, products_.design());
    }

    /// Fewer targets make products that are too narrow, and do not repay an XX' of their own.
    [[nodiscard]] bool gains_from(std::size_t targets) const override {
        return products_.shared().rows > 0 ? targets >= 6
                                           : 4 * targets * components_of(problem()) >= problem().features.rows;
    }

    void serve_targets(const Split& split, const Response& response, std::size_t in_run,
                       std::span<TargetBlock> blocks) const override {
        if (const auto system = dual_system(blocks.front().algebra(), Method::pls, response, products_, split.test)) {
            serve_dual_pls(*system, problem().features.cols, in_run, blocks);
        }
    }

    RowProducts products_;
};

}  // namespace

const Path kernel_pls_path{
    .prepare = [](const Problem& problem) -> std::unique_ptr<Prepared> { return std::make_unique<KernelPls>(problem); },
    .doubles =
        [](const Problem& problem) {
            const std::size_t rows = Dense::stride_for(problem.features.rows);
            const std::size_t cols = Dense::stride_for(problem.features.cols);
            const std::size_t vectors = (6 * problem.width + 2 * components_of(problem) + 1) * rows;
            const Folding& folding = problem.folding;
            const std::size_t packed = RowProducts::packs(problem.features, folding) ? cols : 0;
            return Footprint{
                .shared = 2 * rows * (folding.scales() || folding.moves_rows() ? packed : rows + kernels::tile_depth) +
                          3 * cols,
                .per_call = kernel_block_width(problem) *
                            (vectors + (problem.folding.moves_rows() ? rows * rows : 0) + (problem.width + 1) * cols)};
        }};

}  // namespace foldspan::models::linear
