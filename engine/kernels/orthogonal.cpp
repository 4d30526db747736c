#include "kernels/decompositions.hpp"
#include "kernels/symmetric.hpp"

#include <Eigen/QR>

#include <cmath>

namespace foldspan::kernels {
namespace {

using Columns = Eigen::Ref<Eigen::MatrixXd>;

Eigen::Index signed_size(std::size_t size) { return static_cast<Eigen::Index>(size); }

/// The rows of a block, as the columns of a matrix.
Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>> transposed(const Block& block) {
    return {block.data, signed_size(block.cols), signed_size(block.rows),
            Eigen::OuterStride<>(signed_size(block.stride))};
}

void solve_shortest(const Block& system, double tolerance, const Block& solutions) {
    const Eigen::Index size = signed_size(system.rows);
    const Eigen::MatrixXd whole = transposed(system).transpose();
    const Eigen::MatrixXd sides = whole.rightCols(signed_size(solutions.rows));
    Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> decomposition;
    decomposition.setThreshold(tolerance);
    decomposition.compute(whole.leftCols(size));
    transposed(solutions) = Eigen::MatrixXd(decomposition.solve(sides));
}

}  // namespace

std::vector<double> householder_qr(const Algebra& algebra, const Block& columns, std::size_t count) {
    // Factoring a strip at a time lets a stop request in. Eigen blocks its reflections from this width up.
    constexpr Eigen::Index strip = 48;
    auto matrix = transposed(columns);
    const Eigen::Index steps = signed_size(std::min(count, columns.cols));
    std::vector<double> coefficients;
    for (Eigen::Index first = 0; first < steps; first += strip) {
        algebra.throw_if_stopped();
        const Eigen::Index width = std::min(strip, steps - first);
        Columns head = matrix.block(first, first, matrix.rows() - first, width);
        Columns rest = matrix.bottomRightCorner(matrix.rows() - first, matrix.cols() - first - width);
        const Eigen::HouseholderQR<Columns> qr(head);
        if (rest.cols() > 0) {
            rest.applyOnTheLeft(qr.householderQ().adjoint());
        }
        append(coefficients, qr.hCoeffs());
    }
    return coefficients;
}

void multiply_by_q(const Block& columns, const std::vector<double>& coefficients, const Block& vectors) {
    const Eigen::Index steps = signed_size(coefficients.size());
    const Columns reflectors = transposed(columns).leftCols(steps);
    const Eigen::VectorXd factors = Eigen::Map<const Eigen::VectorXd>(coefficients.data(), steps);
    Columns target = transposed(vectors);
    target.applyOnTheLeft(Eigen::householderSequence(reflectors, factors));
}

void solve_penalised(const Algebra& algebra, const Block& system, double penalty, double tolerance,
                     const Block& solutions) {
    if (penalty == 0) {
        solve_shortest(system, tolerance, solutions);
        return;
    }
    // QR of R stacked on sqrt(penalty) I. Reflection k meets only row k of R and the first k + 1 rows under R.
    const std::size_t size = system.rows;
    Dense factored(size, system.cols);
    Dense below(size, system.cols);
    std::vector<double> projection(system.cols);
    for (std::size_t k = 0; k < size; ++k) {
        algebra.throw_if_stopped();
        below[k][k] = std::sqrt(penalty);
        const std::size_t rest = system.cols - k - 1;
        double squares = 0;
        std::fill(projection.begin(), projection.end(), 0.0);
        for (std::size_t row = 0; row <= k; ++row) {
            squares += below[row][k] * below[row][k];
            algebra.add_scaled(projection.data(), below[row][k], below[row] + k + 1, rest);
        }
        const double entry = system[k][k];
        const double diagonal = -std::copysign(std::sqrt(entry * entry + squares), entry);
        const double head = entry - diagonal;
        const double factor = 1 / (diagonal * head);
        algebra.add_scaled(projection.data(), head, system[k] + k + 1, rest);
        for (std::size_t row = 0; row <= k; ++row) {
            algebra.add_scaled(below[row] + k + 1, factor * below[row][k], projection.data(), rest);
        }
        factored[k][k] = diagonal;
        std::copy_n(system[k] + k + 1, rest, factored[k] + k + 1);
        algebra.add_scaled(factored[k] + k + 1, factor * head, projection.data(), rest);
    }
    back_substitute(algebra, factored.block(), solutions);
}

bool extend_basis(const Algebra& algebra, std::vector<std::vector<double>>& basis, std::vector<double> vector) {
    constexpr double rounding_share = 1e-10;
    const auto length = [&] { return std::sqrt(algebra.dot(vector.data(), vector.data(), vector.size())); };
    const double before = length();
    // The second pass removes what rounding left of the first.
    for (int pass = 0; pass < 2; ++pass) {
        for (const std::vector<double>& earlier : basis) {
            algebra.add_scaled(vector.data(), -algebra.dot(earlier.data(), vector.data(), vector.size()),
                               earlier.data(), vector.size());
        }
    }
    const double after = length();
    if (after > rounding_share * before) {
        std::ranges::transform(vector, vector.begin(), [&](double value) { return value / after; });
        basis.push_back(std::move(vector));
    }
    return after > rounding_share * before;
}

void solve_symmetric(const Block& matrix, double shift, const Block& sides, const Block& solutions) {
    const std::size_t size = matrix.rows;
    Dense system(size, size + sides.rows);
    for (std::size_t row = 0; row < size; ++row) {
        for (std::size_t col = 0; col < system.cols(); ++col) {
            system[row][col] = col < size ? matrix[std::min(row, col)][std::max(row, col)] : sides[col - size][row];
        }
        system[row][row] += shift;
    }
    solve_shortest(system.block(), static_cast<double>(size) * std::numeric_limits<double>::epsilon(), solutions);
}

}  // namespace foldspan::kernels
