#include "models/linear/ridge_system.hpp"

#include "kernels/symmetric.hpp"

namespace foldspan::models::linear {
namespace {

/// Fills the first columns of `work` with the penalised matrix, and factors it. False if the guard rejects that.
bool factor(const Algebra& algebra, const RidgeSystem& system, double penalty, const Block& work) {
    for (std::size_t row = 0; row < work.rows; ++row) {
        std::copy(system.matrix[row] + row, system.matrix[row] + work.rows, work[row] + row);
        work[row][row] += penalty;
    }
    const std::size_t guarded = system.magnitudes.size();
    return kernels::cholesky(algebra, work) && std::ranges::all_of(item_range(guarded), [&](std::size_t row) {
               return is_trusted(work[row][row] * work[row][row], system.strictness * system.magnitudes[row]);
           });
}

bool solve_by_cholesky(const Algebra& algebra, const RidgeSystem& system, double penalty, const Block& solutions) {
    const std::size_t size = system.matrix.rows;
    Dense work(size, size + system.sides.rows);
    for (std::size_t row = 0; row < size; ++row) {
        for (std::size_t side = 0; side < system.sides.rows; ++side) {
            work[row][size + side] = system.sides[side][row];
        }
    }
    if (!factor(algebra, system, penalty, work.block())) {
        return false;
    }
    kernels::back_substitute(algebra, work.block(), solutions);
    return true;
}

/// Each round of refinement multiplies the relative error by this, at most.
double error_rate(const RidgeSystem& system, double penalty) {
    return std::numeric_limits<double>::epsilon() * system.magnitude / penalty;
}

bool can_refine(const RidgeSystem& system, double penalty) {
    return system.add_gradients && error_rate(system, penalty) < 1e-3;
}

/// Iterative refinement, of the solutions for the penalties at `places`. It is as accurate as QR.
void refine(const Algebra& algebra, const RidgeSystem& system, const kernels::Tridiagonal& tridiagonal,
            std::span<const double> penalties, std::vector<std::size_t> places, Dense& solutions) {
    constexpr double enough = 1e-9;
    const std::size_t sides = system.sides.rows;
    const std::size_t size = system.matrix.rows;
    for (int round = 2; !places.empty(); ++round) {
        const auto place_of = [&](std::size_t row) { return places[row / sides] * sides + row % sides; };
        Dense current(places.size() * sides, size);
        Dense errors(current.rows(), size);
        for (std::size_t row = 0; row < current.rows(); ++row) {
            std::copy_n(solutions[place_of(row)], size, current[row]);
            algebra.add_scaled(errors[row], penalties[places[row / sides]], current[row], size);
        }
        system.add_gradients(current.block(), errors.block());
        tridiagonal.rotate(errors.block());
        for (std::size_t i = 0; i < places.size(); ++i) {
            tridiagonal.solve(penalties[places[i]], errors.block().rows_from(i * sides, sides));
        }
        tridiagonal.rotate_back(errors.block());
        for (std::size_t row = 0; row < current.rows(); ++row) {
            algebra.add_scaled(solutions[place_of(row)], -1, errors[row], size);
        }
        std::erase_if(
            places, [&](std::size_t place) { return std::pow(error_rate(system, penalties[place]), round) < enough; });
    }
}

/// Solves for the penalties that are not trusted yet. Rotation spreads the largest column's errors over all, so its
/// guard is the stricter: on the least eigenvalue.
void solve_by_rotation(const Algebra& algebra, const RidgeSystem& system, std::span<const double> penalties,
                       Solutions& solutions) {
    const std::size_t sides = system.sides.rows;
    const std::size_t size = system.matrix.rows;
    const kernels::Tridiagonal tridiagonal(algebra, system.matrix);
    Dense rotated(sides, size);
    for (std::size_t side = 0; side < sides; ++side) {
        std::copy_n(system.sides[side], size, rotated[side]);
    }
    tridiagonal.rotate(rotated.block());
    std::vector<std::size_t> doubtful;
    for (std::size_t i = 0; i < penalties.size(); ++i) {
        const bool is_sure =
            tridiagonal.is_definite(penalties[i] - system.strictness * trusted_share * system.magnitude);
        if (solutions.trusted[i] || !(is_sure || can_refine(system, penalties[i]))) {
            continue;
        }
        const Block own = solutions.rows.block().rows_from(i * sides, sides);
        std::copy_n(rotated[0], sides * own.stride, own.data);
        tridiagonal.solve(penalties[i], own);
        tridiagonal.rotate_back(own);
        solutions.trusted[i] = true;
        if (!is_sure) {
            doubtful.push_back(i);
        }
    }
    refine(algebra, system, tridiagonal, penalties, std::move(doubtful), solutions.rows);
}

}  // namespace

Solutions solve_ridge(const Algebra& algebra, const RidgeSystem& system, std::span<const double> penalties) {
    const std::size_t sides = system.sides.rows;
    Solutions solutions{Dense(penalties.size() * sides, system.matrix.rows), std::vector<bool>(penalties.size())};
    if (penalties.size() > many_penalties) {
        solve_by_rotation(algebra, system, penalties, solutions);
    }
    bool needs_refinement = false;
    for (std::size_t i = 0; i < penalties.size(); ++i) {
        if (!solutions.trusted[i]) {
            solutions.trusted[i] =
                solve_by_cholesky(algebra, system, penalties[i], solutions.rows.block().rows_from(i * sides, sides));
            needs_refinement = needs_refinement || (!solutions.trusted[i] && can_refine(system, penalties[i]));
        }
    }
    if (needs_refinement) {
        solve_by_rotation(algebra, system, penalties, solutions);
    }
    return solutions;
}

std::optional<Panels> solve_columns(const Algebra& algebra, const RidgeSystem& system, double penalty,
                                    const Block& columns) {
    const std::size_t first = kernels::whole_panels(columns.rows);
    Dense work(columns.rows, first + columns.cols);
    for (std::size_t row = 0; row < columns.rows; ++row) {
        std::copy_n(columns[row], columns.cols, work[row] + first);
    }
    if (!factor(algebra, system, penalty, work.block())) {
        return std::nullopt;
    }
    kernels::back_substitute_columns(algebra, work.block(), first);
    return algebra.pack_columns(work.block().part(0, first, columns.rows, columns.cols));
}

Solutions solve_dual(const Algebra& algebra, const Recipe& recipe, std::span<const double> settings,
                     const Response& response, TrainingGram gram) {
    const std::size_t size = gram.upper.rows();
    const double trace = gram.centre(algebra, response, true);
    if (recipe.relative && !is_trusted(trace, gram.magnitude)) {
        return {Dense(settings.size() * response.width(), size), std::vector<bool>(settings.size())};
    }
    const Dense sides = response.root_weighted();
    const std::vector<double> magnitudes(size, gram.magnitude);
    Solutions solutions =
        solve_ridge(algebra, {gram.upper.block(), sides.block(), magnitudes, gram.magnitude, gram.strictness},
                    recipe.penalties(settings, trace));

    const std::vector<double> roots = response.root_weights();
    const std::vector<double> shares = response.shares();
    // A mix that sums to zero is the same for rows about any centre.
    for (std::size_t i = 0; i < solutions.rows.rows(); ++i) {
        double* mix = solutions.rows[i];
        std::transform(mix, mix + size, roots.begin(), mix, std::multiplies<>());
        algebra.add_scaled(mix, -std::accumulate(mix, mix + size, 0.0), shares.data(), size);
    }
    return solutions;
}

}  // namespace foldspan::models::linear
