#include "kernels/decompositions.hpp"
#include "models/linear/plain.hpp"
#include "models/linear/ridge_system.hpp"

#include <limits>

namespace foldspan::models::linear {
namespace {

/// Solves a triangular system for each penalty, into the first columns of the slopes.
Dense solve_all(const Design& design, const Dense& system, std::span<const double> penalties) {
    const std::size_t width = system.cols() - system.rows();
    Dense slopes(penalties.size() * width, design.cols());
    const double tolerance =
        8 * std::numeric_limits<double>::epsilon() * static_cast<double>(std::max(design.rows(), design.cols()));
    for (std::size_t i = 0; i < penalties.size(); ++i) {
        kernels::solve_penalised(design.algebra(), system.block(), penalties[i], tolerance,
                                 slopes.block().part(i * width, 0, width, system.rows()));
    }
    return slopes;
}

/// [X Y] = Q [R Q'Y], built up a tile of rows at a time, so that X is never copied whole.
Dense tall_slopes(const Design& design, const Dense& targets, std::span<const double> penalties) {
    const std::size_t cols = design.cols();
    const std::size_t tile_rows = std::min(design.rows(), qr_tile_rows(cols));
    Dense columns(cols + targets.rows(), kernels::whole_panels(cols) + tile_rows);
    for (std::size_t first = 0; first < design.rows(); first += tile_rows) {
        const std::size_t kept = first > 0 ? kernels::whole_panels(cols) : 0;
        const std::size_t rows = std::min(tile_rows, design.rows() - first);
        for (std::size_t col = 0; first > 0 && col < columns.rows(); ++col) {
            std::fill(columns[col] + std::min(col + 1, cols), columns[col] + kept, 0.0);
        }
        design.copy_transposed(first, columns.block().part(0, kept, cols, rows));
        for (std::size_t target = 0; target < targets.rows(); ++target) {
            std::copy_n(targets[target] + first, rows, columns[cols + target] + kept);
        }
        kernels::householder_qr(design.algebra(), columns.block().part(0, 0, columns.rows(), kept + rows), cols);
    }
    Dense system(cols, columns.rows());
    for (std::size_t row = 0; row < cols; ++row) {
        for (std::size_t col = row; col < system.cols(); ++col) {
            system[row][col] = columns[col][row];
        }
    }
    return solve_all(design, system, penalties);
}

/// X' = QR, so the slopes are Qv, where v solves the same problem with R' for X. Read backwards, R' is upper
/// triangular.
Dense wide_slopes(const Design& design, const Dense& targets, std::span<const double> penalties) {
    const std::size_t rows = design.rows();
    const Dense factored(rows, design.cols());
    design.copy(0, factored.block());
    const std::vector<double> reflections = kernels::householder_qr(design.algebra(), factored.block(), rows);

    Dense system(rows, rows + targets.rows());
    for (std::size_t row = 0; row < rows; ++row) {
        const std::size_t source = rows - 1 - row;
        std::reverse_copy(factored[source], factored[source] + source + 1, system[row] + row);
        for (std::size_t target = 0; target < targets.rows(); ++target) {
            system[row][rows + target] = targets[target][source];
        }
    }
    Dense slopes = solve_all(design, system, penalties);
    for (std::size_t row = 0; row < slopes.rows(); ++row) {
        std::reverse(slopes[row], slopes[row] + rows);
    }
    kernels::multiply_by_q(factored.block(), reflections, slopes.block());
    return slopes;
}

/// The plain fit is what fast paths are measured against, so it keeps two more digits than they do.
constexpr double strictness = 100;

Solutions primal_solutions(const Design& design, std::span<const double> penalties, double trace) {
    const auto [products, sides] = design.products();
    return solve_ridge(design.algebra(),
                       {products.block(), sides.block(), design.squares(), trace, strictness,
                        [&](const Block& slopes, const Block& out) { design.add_gradients(slopes, out); }},
                       penalties);
}

Solutions dual_solutions(const Design& design, const Recipe& recipe, std::span<const double> settings) {
    Selection training = design.selection();
    training.weights = nullptr;
    TrainingGram gram = gram_of(design.algebra(), training, training.count, 0);
    gram.strictness = strictness;
    Solutions solutions = solve_dual(design.algebra(), recipe, settings, design.response(), std::move(gram));
    Dense slopes(solutions.rows.rows(), design.cols());
    design.algebra().mix_rows(solutions.rows.block(), training, slopes.block());
    return {std::move(slopes), std::move(solutions.trusted)};
}

}  // namespace

Coefficients fit_ridge(const Design& design, const Recipe& recipe, std::span<const double> settings) {
    const bool is_wide = design.cols() > design.rows();
    const double trace = std::accumulate(design.squares().begin(), design.squares().end(), 0.0);
    const std::vector<double> penalties = recipe.penalties(settings, trace);
    Solutions slopes = is_wide ? dual_solutions(design, recipe, settings) : primal_solutions(design, penalties, trace);
    // Without a penalty, the rank decides, and squares cannot tell it.
    const std::vector<Index> rejected =
        indices_where(penalties.size(), [&](Index place) { return !slopes.trusted[place] || penalties[place] == 0; });
    if (!rejected.empty()) {
        const Dense targets = design.response().root_weighted();
        const Dense rest = (is_wide ? wide_slopes : tall_slopes)(design, targets, gather<double>(penalties, rejected));
        for (std::size_t row = 0; row < rest.rows(); ++row) {
            std::copy_n(rest[row], rest.cols(),
                        slopes.rows[rejected[row / targets.rows()] * targets.rows() + row % targets.rows()]);
        }
    }
    return design.coefficients(slopes.rows);
}

}  // namespace foldspan::models::linear
