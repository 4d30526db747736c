#include "kernels/symmetric.hpp"
#include "models/linear/fast_path.hpp"
#include "models/linear/ridge_system.hpp"

#include <cmath>

namespace foldspan::models::linear {
namespace {

/// Whether to keep an inverse for each alpha. It serves only rows that come once, and a penalty that all splits share.
bool keeps_inverses(const Problem& problem) {
    constexpr std::size_t most_doubles = std::size_t{1} << 26U;
    const std::size_t count = problem.settings.size();
    const std::size_t rows = problem.features.rows;
    // After scaling, each target column and alpha takes some 16 passes over the features, and a new XX' rows / 2.
    const bool pays = !problem.folding.scales() || 40 * count * problem.width <= rows;
    return pays && !contains(problem.weights, 0.0) && !problem.recipe.relative && !problem.folding.moves_rows() &&
           !problem.single_use && (count == 1 || count * rows * rows <= most_doubles);
}

/// The inverse G of XX' + alpha / W, corrected for the intercept: Gy is the dual solution on all rows.
/// It has no rows if the guard rejects it.
Dense corrected_inverse(const Algebra& algebra, const Block& gram, double alpha, std::span<const double> weights,
                        double trace) {
    Dense weighted(weights.size(), weights.size());
    for (std::size_t row = 0; row < weights.size(); ++row) {
        std::copy_n(gram[row], gram.cols, weighted[row]);
        weighted[row][row] += alpha / weights[row];
    }
    // A constant added to every entry goes into the intercept. This one lifts the eigenvalue that centring zeroed.
    Dense inverse = kernels::shifted_inverse(algebra, weights.empty() ? gram : weighted.block(),
                                             weights.empty() ? alpha : 0, trace / std::pow(gram.rows, 2));
    const std::size_t size = inverse.rows();
    const std::vector<double> ones(size, 1);
    std::vector<double> sums(size);
    for (std::size_t row = 0; row < size; ++row) {
        if (!is_trusted(1 / inverse[row][row], trace)) {
            return {};
        }
        sums[row] = algebra.dot(inverse[row], ones.data(), size);
    }
    const double total = algebra.dot(sums.data(), ones.data(), size);
    for (std::size_t row = 0; row < size; ++row) {
        algebra.add_scaled(inverse[row], -sums[row] / total, sums.data(), size);
    }
    return inverse;
}

/// The models whose slopes are these mixes of the `training` rows.
Coefficients mixed_coefficients(const Algebra& algebra, const Response& response, const Selection& training,
                                const Block& mixes) {
    // One more mix of the rows gives their means.
    Dense all(mixes.rows + 1, training.count);
    for (std::size_t row = 0; row < mixes.rows; ++row) {
        std::copy_n(mixes[row], training.count, all[row]);
    }
    std::ranges::copy(response.shares(), all[mixes.rows]);
    const Dense slopes(all.rows(), training.cols);
    algebra.mix_rows(all.block(), training, slopes.block());
    return {algebra, training, slopes[mixes.rows], slopes.block().rows_from(0, mixes.rows), response.decoder()};
}

/// `mixes` are the dual solution of the fit's first candidate.
void explain_dual(const Fit& fit, const Selection& all, const Block& mixes) {
    const Selection training = select_rows(all, fit.response().rows());
    fit.explain(mixed_coefficients(fit.algebra(), fit.response(), training, mixes));
}

/// These `rows` of the inverse's product with each of the `vectors`.
Dense times_inverse(const Algebra& algebra, const Dense& inverse, std::span<const Index> rows, const Dense& vectors) {
    Dense products(vectors.rows(), rows.size());
    for (std::size_t column = 0; column < vectors.rows(); ++column) {
        std::ranges::transform(rows, products[column],
                               [&](Index row) { return algebra.dot(inverse[row], vectors[column], vectors.cols()); });
    }
    return products;
}

/// A fit whose rows come once.
struct LeftOutRows {
    Fit& fit;
    std::vector<Index> others;
    Dense targets;  ///< Centred, and zero in the rows left out.
};

/// Ridge without some rows equals ridge on all rows, with those rows' targets replaced by their own predictions. Their
/// dual coefficients are then zero, which gives a system of their number: G_oo z = -G_ot y. It reads no other target.
void serve_left_out(const LeftOutRows& own, std::size_t candidate, const Dense& inverse, const Selection& all) {
    Fit& fit = own.fit;
    const auto wanted = std::ranges::find(fit.wanted(), candidate, &Fit::Wanted::candidate);
    if (wanted == fit.wanted().end()) {
        return;
    }
    const Algebra& algebra = fit.algebra();
    algebra.throw_if_stopped();
    const Dense sides = times_inverse(algebra, inverse, own.others, own.targets);
    const Solutions solutions =
        solve_ridge(algebra, {part_of(inverse, own.others, own.others).block(), sides.block()}, std::array{0.0});
    if (!solutions.trusted.front()) {
        return;
    }
    Dense predictions = own.targets;
    for (std::size_t column = 0; column < predictions.rows(); ++column) {
        for (std::size_t i = 0; i < own.others.size(); ++i) {
            predictions[column][own.others[i]] = -solutions.rows[column][i];
        }
    }
    // While the training rows still hold their targets, the product with the inverse is the dual solution.
    if (fit.wants_vectors() && wanted == fit.wanted().begin()) {
        explain_dual(fit, all, times_inverse(algebra, inverse, fit.response().rows(), predictions).block());
    }
    std::vector<Index> trained;
    std::ranges::copy_if(fit.job().split->test, std::back_inserter(trained),
                         [&](Index row) { return !std::ranges::binary_search(own.others, row); });
    // A training row's residual is alpha times its dual coefficient, over its weight.
    const Dense dual = times_inverse(algebra, inverse, trained, predictions);
    for (std::size_t column = 0; column < predictions.rows(); ++column) {
        for (std::size_t i = 0; i < dual.cols(); ++i) {
            predictions[column][trained[i]] =
                own.targets[column][trained[i]] -
                wanted->setting * dual[column][i] / fit.response().labels().weight(trained[i]);
        }
    }
    fit.serve(static_cast<std::size_t>(wanted - fit.wanted().begin()), predictions.block());
}

/// Serves many targets as serve_left_out() serves one, by the test rows' part of the map -G_oo^-1 G_ot.
void serve_by_inverse(const Dense& inverse, const Split& split, TargetBlock& block, std::size_t position) {
    if (inverse.rows() == 0) {
        return;
    }
    const Algebra& algebra = block.algebra();
    const std::vector<Index> others = other_rows(split.train, inverse.rows());
    Dense tested(others.size(), split.test.size());
    for (std::size_t i = 0; i < split.test.size(); ++i) {
        tested[static_cast<std::size_t>(std::ranges::lower_bound(others, split.test[i]) - others.begin())][i] = -1;
    }
    if (const auto solved = solve_columns(algebra, {part_of(inverse, others, others).block()}, 0, tested.block())) {
        const Dense map(split.train.size(), split.test.size());
        algebra.multiply(part_of(inverse, split.train, others).block().by_rows(), solved->factor(), map.block());
        block.serve_all(position, block.targets(), algebra.pack_columns(map.block()).factor());
    }
}

bool uses_features(const Problem& problem) { return problem.folding.scales() || problem.single_use; }

std::size_t block_width_of(const Problem& problem) {
    const double cube = std::pow(problem.features.rows, 3);
    if (uses_features(problem)) {
        return keeps_inverses(problem) ? divided_up(24, problem.width) : 1;
    }
    return problem.folding.moves_rows() ? block_width_for(cube, 10) : block_width_for(cube / 6, 20);
}

class WideRidge final : public FastPath {
public:
    explicit WideRidge(const Problem& problem)
        : FastPath(problem, block_width_of(problem)),
          products_(problem.algebra(), problem.features, problem.folding,
                    problem.single_use ? RowProducts::Use::once : RowProducts::Use::dense, problem.weights) {
        if (!keeps_inverses(problem)) {
            return;
        }
        const Algebra algebra = problem.algebra();
        const Split all = whole_split(problem.features.rows);
        const RowWeights weights({}, all);
        const RowProducts::Own own = products_.for_split(algebra, weights).value();
        const Dense scaled =
            problem.folding.scales() ? products_.training_gram(algebra, own, {}, all.train).upper : Dense();
        const Block gram = problem.folding.scales() ? scaled.block() : products_.shared();
        inverses_.resize(problem.settings.size());
        algebra.for_each(inverses_.size(), [&](std::size_t i) {
            inverses_[i] = corrected_inverse(algebra, gram, problem.settings[i], problem.weights, own.design.magnitude);
        });
    }

private:
    void serve(std::span<Fit> fits) const override {
        serve_by_inverses(fits);
        Dense scratch;
        for (Fit& fit : fits) {
            if (!fit.drop_served()) {
                continue;
            }
            if (const auto own = products_.for_split(fit.algebra(), fit.response())) {
                solve(fit, *own, products_.matrix(fit.algebra(), *own, scratch));
            }
        }
    }

    void solve(Fit& fit, const RowProducts::Own& own, const Block& gram) const {
        const Algebra& algebra = fit.algebra();
        const Response& response = fit.response();
        const std::span<const Index> rows = response.rows();
        const Solutions solutions = solve_dual(algebra, problem().recipe, fit.settings(), response,
                                               products_.training_gram(algebra, own, gram, rows));
        if (gram.rows == 0) {
            Matrix room;
            const Selection training = products_.design().select(algebra, own.design, rows, room);
            fit.serve(mixed_coefficients(algebra, response, training, solutions.rows.block()), solutions.trusted);
            return;
        }
        if (fit.wants_vectors() && solutions.trusted.front()) {
            explain_dual(fit, products_.design().all(), solutions.rows.block().rows_from(0, response.width()));
        }
        Dense mixes(solutions.rows.rows(), gram.rows);
        for (std::size_t i = 0; i < mixes.rows(); ++i) {
            for (std::size_t position = 0; position < rows.size(); ++position) {
                mixes[i][rows[position]] = solutions.rows[i][position];
            }
        }
        Dense predictions(mixes.rows(), gram.rows);
        algebra.multiply(mixes.block().by_rows(), gram.by_columns(), predictions.block());
        const std::vector<double> weights = response.over_all(gram.rows);
        for (std::size_t i = 0; i < predictions.rows(); ++i) {
            centre_on(algebra, weights, response.total(), predictions[i]);
        }
        for (std::size_t position = 0; position < solutions.trusted.size(); ++position) {
            if (solutions.trusted[position]) {
                fit.serve(position, predictions.block().rows_from(position * response.width(), response.width()));
            }
        }
    }

    /// Compares a factorisation for each alpha of the rows left out with those of the training rows.
    [[nodiscard]] bool inverses_pay(const Fit& fit) const {
        const std::size_t kept = fit.response().rows().size();
        const std::size_t count = fit.wanted().size();
        return !inverses_.empty() && products_.design().only_leaves_out(fit.response()) &&
               static_cast<double>(count) * std::pow(problem().features.rows - kept, 3) <=
                   static_cast<double>(std::min(count, many_penalties)) * std::pow(kept, 3);
    }

    /// Alpha by alpha, so that each inverse comes from memory once.
    void serve_by_inverses(std::span<Fit> fits) const {
        const std::size_t rows = problem().features.rows;
        std::vector<LeftOutRows> left_out;
        for (Fit& fit : fits) {
            if (!problem().folding.scales() && inverses_pay(fit)) {
                left_out.push_back(
                    {fit, other_rows(fit.response().rows(), rows), fit.response().centred_over_all(rows, false)});
            }
        }
        for (std::size_t candidate = 0; candidate < inverses_.size(); ++candidate) {
            if (problem().folding.scales() && inverses_[candidate].rows() > 0) {
                serve_by_gradients(products_.design(), inverses_[candidate], candidate, fits);
            }
            for (std::size_t i = 0; inverses_[candidate].rows() > 0 && i < left_out.size(); ++i) {
                serve_left_out(left_out[i], candidate, inverses_[candidate], products_.design().all());
            }
        }
    }

    /// With inverses, a few targets cost less one by one.
    [[nodiscard]] bool gains_from(std::size_t targets) const override {
        return inverses_.empty() || targets > (problem().folding.scales() ? 5 : 20);
    }

    void serve_targets(const Split& split, const Response& response, std::size_t in_run,
                       std::span<TargetBlock> blocks) const override {
        const auto is_trained = [&](Index row) { return std::ranges::binary_search(split.train, row); };
        const bool uses_inverses =
            !inverses_.empty() && !problem().folding.scales() && products_.design().only_leaves_out(response) &&
            2 * split.train.size() > problem().features.rows && std::ranges::none_of(split.test, is_trained);
        const auto system = uses_inverses
                                ? std::nullopt
                                : dual_system(blocks.front().algebra(), Method::ridge, response, products_, split.test);
        for (TargetBlock& block : blocks) {
            if (system) {
                serve_ridge(*system, problem().recipe, in_run, block);
            }
            for (std::size_t position = 0; uses_inverses && position < block.settings().size(); ++position) {
                const auto found = std::ranges::find(problem().settings, block.settings()[position]);
                serve_by_inverse(inverses_[static_cast<std::size_t>(found - problem().settings.begin())], split, block,
                                 position);
            }
        }
    }

    RowProducts products_;
    std::vector<Dense> inverses_;
};

Footprint doubles_of(const Problem& problem) {
    const std::size_t rows = Dense::stride_for(problem.features.rows);
    const std::size_t cols = problem.features.cols;
    const std::size_t solutions = problem.settings.size() * problem.width;
    const std::size_t inverses = keeps_inverses(problem) ? problem.settings.size() : 0;
    const bool moves = problem.folding.moves_rows();
    // A split's matrix and its factor. Beside inverses, only a bootstrap needs them, for two thirds of the rows.
    const std::size_t squares = (inverses > 0 ? 1 : 2 + (moves ? 2 : 0)) * rows + kernels::tile_depth;
    if (uses_features(problem)) {
        const std::size_t vectors = solutions + kernels::panel_width + block_width_of(problem);
        return {.shared = inverses * rows * rows + 3 * cols, .per_call = squares * rows + 2 * vectors * (rows + cols)};
    }
    return {.shared = ((1 + inverses) * rows + kernels::tile_depth + (moves ? cols : 0)) * rows + 3 * cols,
            .per_call = (squares + 3 * solutions) * rows};
}

}  // namespace

const Path wide_ridge_path{
    .prepare = [](const Problem& problem) -> std::unique_ptr<Prepared> { return std::make_unique<WideRidge>(problem); },
    .doubles = doubles_of};

}  // namespace foldspan::models::linear
