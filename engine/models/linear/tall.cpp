#include "models/linear/tall.hpp"

#include "models/linear/plain.hpp"

namespace foldspan::models::linear {
namespace {

Solutions tall_ridge(const Problem& problem, const Fit& fit, const CrossProducts& products, bool may_refine) {
    const Recipe& recipe = problem.recipe;
    const double trace = products.trace();
    RidgeSystem system{products.features.block(), products.targets.block(), products.magnitudes, products.magnitude()};
    std::optional<Design> design;
    if (may_refine) {
        system.add_gradients = [&](const Block& slopes, const Block& out) {
            (design ? *design
                    : design.emplace(fit.algebra(), problem.features, fit.response(), problem.folding.divisor))
                .add_gradients(slopes, out);
        };
    }
    Solutions solutions = solve_ridge(fit.algebra(), system, recipe.penalties(fit.settings(), trace));
    if (recipe.relative && !is_trusted(trace, system.magnitude)) {
        solutions.trusted.assign(solutions.trusted.size(), false);
    }
    return solutions;
}

std::size_t tall_block_width(const Problem& problem) {
    // A wide block reads the features less often. But its splits and their predictions take a few numbers a row each,
    // and must stay small, either outright or beside the features.
    constexpr std::size_t most_rows = 2'000'000;
    const Features features = problem.features;
    return block_width_for(static_cast<double>(features.rows) * std::pow(features.cols, 2) / 2,
                           std::clamp<std::size_t>(std::max(most_rows / features.rows, features.cols / 10), 1, 10));
}

class Tall final : public FastPath, public OffersUnlisted {
public:
    explicit Tall(const Problem& problem)
        : FastPath(problem, tall_block_width(problem)),
          shared_(problem.algebra(), problem.features, problem.folding, problem.single_use, problem.units,
                  problem.weights),
          inverse_(tall_preconditioner(problem, shared_)) {}

    [[nodiscard]] std::unique_ptr<Prepared> unlisted(const Labels& labels, bool by_units) const override {
        const bool suits = !problem().folding.moves_rows() && !problem().recipe.balance && !problem().single_use &&
                           shared_.design().has_weights_of(labels) &&
                           (!by_units || (shared_.units() != nullptr && shared_.units()->serves(labels)));
        return suits ? prepare_unlisted(problem(), shared_, labels, by_units, *this) : nullptr;
    }

private:
    void serve(std::span<Fit> fits) const override {
        const Algebra& algebra = fits.front().algebra();
        const SharedDesign& design = shared_.design();
        const std::vector<std::optional<SplitDesign>> designs = design.for_splits(algebra, weights_of(fits));
        serve_by_gradients(problem(), shared_, inverse_, fits, designs);
        std::vector<Fit*> served;
        std::vector<WeightedRows> rows;
        for (std::size_t i = 0; i < fits.size(); ++i) {
            if (designs[i] && fits[i].drop_served()) {
                rows.push_back({&served.emplace_back(&fits[i])->response(), &*designs[i]});
            }
        }
        const std::vector<CrossProducts> products = shared_.for_fits(algebra, rows);
        algebra.for_each(served.size(), [&](std::size_t i) {
            const bool moves = design.folding().moves_rows();
            const Matrix tested =
                moves ? design.rows_after(algebra, *rows[i].design, served[i]->job().split->test) : Matrix();
            const auto [coefficients, trusted] =
                solve_products(problem(), products[i], design.all(), *served[i], !moves);
            served[i]->serve(coefficients, trusted, moves ? &tested : nullptr);
        });
    }

    [[nodiscard]] bool gains_from(std::size_t /*targets*/) const override { return true; }

    void serve_targets(const Split& split, const Response& response, std::size_t in_run,
                       std::span<TargetBlock> blocks) const override {
        const Algebra& algebra = blocks.front().algebra();
        const SharedDesign& design = shared_.design();
        const auto own = design.for_split(algebra, response);
        if (!own) {
            return;
        }
        std::vector<Index> places = split.train;
        append(places, split.test);
        Matrix room;
        const Selection rows = design.select(algebra, *own, places, room);
        const std::vector<double> weights = response.weights();
        SplitSystem system;
        if (split.train.size() <= rows.cols) {
            system = dual_system(algebra, problem().recipe.method, response,
                                 gram_of(algebra, rows, split.train.size(), own->magnitude));
        } else {
            const WeightedRows training{.response = &response, .design = &*own, .with_targets = false};
            system =
                primal_system(algebra, std::move(shared_.for_fits(algebra, {&training, 1}).front()), rows, weights);
        }
        if (problem().recipe.method == Method::ridge) {
            std::ranges::for_each(blocks,
                                  [&](TargetBlock& block) { serve_ridge(system, problem().recipe, in_run, block); });
        } else if (system.training) {
            std::ranges::for_each(blocks, [&](TargetBlock& block) { serve_primal_pls(system, block); });
        } else {
            serve_dual_pls(system, rows.cols, in_run, blocks);
        }
    }

    ColumnProducts shared_;
    Dense inverse_;
};

}  // namespace

Solved solve_products(const Problem& problem, const CrossProducts& products, Selection features, const Fit& fit,
                      bool may_refine) {
    std::optional<PlsImportance> sums;
    if (problem.recipe.method == Method::pls && fit.wants_vectors()) {
        sums.emplace(fit.wanted().front().setting, products.targets.rows(),
                     mapped(features.cols, [&](std::size_t col) { return products.features[col][col]; }));
    }
    Solutions slopes = problem.recipe.method == Method::ridge ? tall_ridge(problem, fit, products, may_refine)
                                                              : tall_pls(fit.algebra(), products, fit.settings(), sums);
    features.factors = problem.folding.scales() ? products.factors.data() : nullptr;
    return {{fit.algebra(), features, products.means.data(), slopes.rows.block(), fit.response().decoder(),
             sums ? sums->take(fit.algebra()) : Importance()},
            std::move(slopes.trusted)};
}

const Path tall_path{
    .prepare = [](const Problem& problem) -> std::unique_ptr<Prepared> { return std::make_unique<Tall>(problem); },
    .doubles =
        [](const Problem& problem) {
            const std::size_t cols = Dense::stride_for(problem.features.cols);
            const std::size_t square = (cols + kernels::tile_depth) * cols;
            const bool lists_rows = UnitSums::count_in(problem.features, problem.units) == 0;
            const std::size_t each = square + (lists_rows ? 2 * problem.features.rows : 0) + 2 * problem.width * cols;
            return Footprint{.shared = ColumnProducts::doubles(problem.features, problem.units) + square,
                             .per_call = tall_block_width(problem) * each + 3 * square +
                                         2 * problem.settings.size() * problem.width * cols};
        }};

}  // namespace foldspan::models::linear
