#include "base/text.hpp"
#include "kernels/decompositions.hpp"
#include "kernels/symmetric.hpp"

#include <foldspan/random.hpp>

#include <Eigen/Eigenvalues>

#include <cmath>
#include <limits>

namespace foldspan::kernels {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// Eigen finds all of them, which is the quickest way for a small matrix, and the surest.
Eigenpairs by_full_solution(const Block& matrix, std::size_t count) {
    const auto size = static_cast<Eigen::Index>(matrix.rows);
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>>(
        matrix.data, size, size, Eigen::OuterStride<>(static_cast<Eigen::Index>(matrix.stride))));
    refuse_if(solver.info() != Eigen::Success || !solver.eigenvalues().allFinite(),
              "the features are too large to multiply; give them larger units");
    Eigenpairs pairs{std::vector<double>(count), Dense(count, matrix.rows)};
    for (std::size_t k = 0; k < count; ++k) {
        const Eigen::Index place = size - 1 - static_cast<Eigen::Index>(k);
        pairs.values[k] = solver.eigenvalues()[place];
        std::copy_n(solver.eigenvectors().col(place).data(), matrix.rows, pairs.vectors[k]);
    }
    return pairs;
}

void fill_at_random(double* vector, std::size_t size, Random& random) {
    std::generate_n(vector, size, [&] { return random.uniform() - 0.5; });
}

/// Takes the orthonormal rows of `basis` out of `vector`, scales it to length 1, and returns the length that it had.
double orthonormalise(const Algebra& algebra, const Block& basis, double* vector) {
    // The second pass removes what rounding left of the first.
    algebra.take_out(vector, basis, basis);
    algebra.take_out(vector, basis, basis);
    const double length = std::sqrt(algebra.dot(vector, vector, basis.cols));
    scale_by(vector, 1 / length, basis.cols);
    return length;
}

/// Bisection for all of them at once. T - x I has as many negative pivots as T has eigenvalues under x.
std::vector<double> largest_values(const Tridiagonal& matrix, double norm, std::size_t count) {
    const std::size_t size = matrix.diagonal().size();
    std::vector<double> values(count);
    std::vector<double> pivots(count);
    std::vector<double> above(count);
    for (int bit = 1; bit <= std::numeric_limits<double>::digits; ++bit) {
        const double step = std::ldexp(1.0, -bit);
        std::ranges::fill(pivots, 1);
        std::ranges::fill(above, 0);
        for (std::size_t i = 0; i < size; ++i) {
            const double diagonal = matrix.diagonal()[i] / norm;
            const double off = i > 0 ? matrix.off_diagonal()[i - 1] / norm : 0;
            const double square = off * off + std::numeric_limits<double>::min();
            for (std::size_t k = 0; k < count; ++k) {
                pivots[k] = diagonal - values[k] - square / pivots[k];
                above[k] += pivots[k] >= 0 ? 1.0 : 0.0;
            }
        }
        for (std::size_t k = 0; k < count; ++k) {
            values[k] += above[k] > static_cast<double>(k) ? step : -step;
        }
    }
    std::ranges::transform(values, values.begin(), [&](double value) { return value * norm; });
    return values;
}

/// The length of (T - value I) vector, as a share of `norm`.
double residual_of(const Tridiagonal& matrix, double value, const double* vector, double norm) {
    std::vector<double> image(matrix.diagonal().size());
    matrix.multiply(vector, image.data());
    const double squares =
        sum_over(image.size(), [&](std::size_t i) { return std::pow((image[i] - value * vector[i]) / norm, 2); });
    return std::sqrt(squares);
}

/// Bisection and inverse iteration on the tridiagonal form. Nothing unless every pair passes its check.
std::optional<Eigenpairs> by_inverse_iteration(const Algebra& algebra, const Block& upper, std::size_t count) {
    const Tridiagonal matrix(algebra, upper);
    double norm = 0;
    for (std::size_t i = 0; i < upper.rows; ++i) {
        norm = std::max({norm, 3 * std::abs(matrix.diagonal()[i]), 3 * std::abs(matrix.off_diagonal()[i])});
    }
    Eigenpairs pairs{largest_values(matrix, norm, count), Dense(count, upper.rows)};
    Random random(0, "eigenvectors");
    for (std::size_t k = 0; k < count; ++k) {
        double* vector = pairs.vectors[k];
        fill_at_random(vector, upper.rows, random);
        for (int round = 0; round < 3; ++round) {
            scale_by(vector, norm, upper.rows);
            matrix.solve(-pairs.values[k] - 4 * epsilon * norm, pairs.vectors.block().rows_from(k, 1));
            orthonormalise(algebra, pairs.vectors.block().rows_from(0, k), vector);
        }
        if (!(residual_of(matrix, pairs.values[k], vector, norm) < 32 * epsilon)) {
            return std::nullopt;
        }
    }
    matrix.rotate_back(pairs.vectors.block());
    return pairs;
}

Eigenpairs directly(const Algebra& algebra, const Block& matrix, std::size_t count) {
    constexpr std::size_t small = 10;
    auto pairs = matrix.rows > small ? by_inverse_iteration(algebra, matrix, count) : std::nullopt;
    return pairs ? std::move(*pairs) : by_full_solution(matrix, count);
}

/// An orthonormal basis of a Krylov space, and the matrix as it acts within that space.
class Lanczos {
public:
    Lanczos(const Algebra& algebra, std::size_t size, std::size_t block, std::size_t most)
        : algebra_(algebra), basis_(most, size), projected_(most, most), rest_(block, size) {}

    [[nodiscard]] std::size_t vectors() const { return used_; }

    void extend(const SymmetricProduct& product) {
        const std::size_t block = rest_.rows();
        const Block fresh = basis_.block().rows_from(used_, block);
        for (std::size_t k = 0; k < block; ++k) {
            std::copy_n(rest_[k], fresh.cols, fresh[k]);
            // Where most of a vector cancels, its rounding is no longer orthogonal to the earlier blocks.
            const double before = std::sqrt(algebra_.dot(fresh[k], fresh[k], fresh.cols));
            const double after = orthonormalise(algebra_, fresh.rows_from(0, k), fresh[k]);
            if (!(after > epsilon * largest_)) {
                fill_at_random(fresh[k], fresh.cols, random_);
            }
            if (!(after > std::max(1e-8 * largest_, before / 64))) {
                orthonormalise(algebra_, basis_.block().rows_from(0, used_ + k), fresh[k]);
            }
        }
        rest_ = Dense(block, fresh.cols);
        product(fresh, rest_.block());
        const Block basis = basis_.block().rows_from(0, used_ + block);
        const Block products = projected_.block().part(0, used_, basis.rows, block);
        take_out(basis, products);
        take_out(basis, Dense(basis.rows, block).block());
        for (std::size_t k = 0; k < block; ++k) {
            largest_ = std::max(largest_, products[used_ + k][k]);
        }
        used_ += block;
    }

    /// The best pairs within the space, if they are the matrix's own to rounding.
    [[nodiscard]] std::optional<Eigenpairs> converged(std::size_t count) const {
        Eigenpairs pairs = directly(algebra_, projected_.block().part(0, 0, used_, used_), count);
        Dense vectors(count, rest_.cols());
        const Block last = pairs.vectors.block().part(0, used_ - rest_.rows(), count, rest_.rows());
        algebra_.multiply(last.by_rows(), rest_.block().by_columns(), vectors.block());
        for (std::size_t k = 0; k < count; ++k) {
            if (!(std::sqrt(algebra_.dot(vectors[k], vectors[k], vectors.cols())) <= 64 * epsilon * pairs.values[0])) {
                return std::nullopt;
            }
        }
        algebra_.multiply(pairs.vectors.block().by_rows(), basis_.block().rows_from(0, used_).by_columns(),
                          vectors.block());
        return Eigenpairs{std::move(pairs.values), std::move(vectors)};
    }

private:
    void take_out(const Block& basis, const Block& products) const {
        algebra_.multiply(basis.by_rows(), algebra_.pack_rows(rest_.block()).factor(), products);
        algebra_.multiply(products.by_columns(), basis.by_columns(), rest_.block(), Update::subtract);
    }

    const Algebra& algebra_;
    Random random_{0, "Lanczos"};
    Dense basis_;
    Dense projected_;  ///< Its upper triangle.
    Dense rest_;       ///< What the last block's products have beyond the basis.
    std::size_t used_ = 0;
    double largest_ = 0;
};

}  // namespace

std::optional<Eigenpairs> leading_eigenpairs(const Algebra& algebra, const SymmetricProduct& product, std::size_t size,
                                             std::size_t count, std::size_t most_vectors) {
    constexpr std::size_t block = panel_width;
    Lanczos lanczos(algebra, size, block, most_vectors);
    std::size_t next_check = 3 * count + 4 * block;
    while (lanczos.vectors() + block <= most_vectors) {
        lanczos.extend(product);
        if (lanczos.vectors() >= next_check) {
            if (auto pairs = lanczos.converged(count)) {
                for (std::size_t k = 0; k + block < count; ++k) {
                    if (pairs->values[k] - pairs->values[k + block - 1] < 1e-10 * pairs->values[0]) {
                        return std::nullopt;
                    }
                }
                return pairs;
            }
            next_check = lanczos.vectors() + lanczos.vectors() / 8;
        }
    }
    return std::nullopt;
}

Eigenpairs leading_eigenpairs(const Algebra& algebra, const Block& matrix, std::size_t count) {
    // A smaller matrix is tridiagonalised in the time of the products that Lanczos' method usually needs.
    if (matrix.rows >= 200 + 10 * count) {
        mirror_upper(matrix);
        const SymmetricProduct product = [&](const Block& vectors, const Block& out) {
            // The matrix is read along its rows, which is the order of memory.
            const Dense images(matrix.rows, vectors.rows);
            algebra.multiply(matrix.by_rows(), algebra.pack_rows(vectors).factor(), images.block());
            algebra.copy_transposed(images.block(), out);
        };
        if (auto pairs = leading_eigenpairs(algebra, product, matrix.rows, count, matrix.rows / 3)) {
            return std::move(*pairs);
        }
    }
    return directly(algebra, matrix, count);
}

}  // namespace foldspan::kernels
