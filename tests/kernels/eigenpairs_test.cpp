#include "kernels/decompositions.hpp"
#include "support/check.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace foldspan::test {
namespace {

using kernels::Algebra;
using kernels::Block;
using kernels::Dense;
using kernels::Eigenpairs;

/// The matrix with these eigenvalues, and the cosines of the discrete transform as its eigenvectors.
Dense with_spectrum(const std::vector<double>& values) {
    const std::size_t size = values.size();
    const Algebra algebra(default_cpu_level());
    Dense matrix(size, size);
    std::vector<double> wave(size);
    for (std::size_t k = 0; k < size; ++k) {
        for (std::size_t i = 0; i < size; ++i) {
            wave[i] = std::cos(std::numbers::pi * static_cast<double>((2 * i + 1) * k % (4 * size)) /
                               static_cast<double>(2 * size));
        }
        const double weight = values[k] / algebra.dot(wave.data(), wave.data(), size);
        for (std::size_t row = 0; row < size; ++row) {
            algebra.add_scaled(matrix[row], weight * wave[row], wave.data(), size);
        }
    }
    return matrix;
}

void check_pairs(const Eigenpairs& pairs, const Dense& matrix, std::vector<double> values) {
    const Algebra algebra(default_cpu_level());
    std::ranges::sort(values, std::greater());
    double worst_value = 0;
    double worst_residual = 0;
    double worst_angle = 0;
    for (std::size_t k = 0; k < pairs.values.size(); ++k) {
        worst_value = std::max(worst_value, std::abs(pairs.values[k] - values[k]));
        for (std::size_t row = 0; row < matrix.rows(); ++row) {
            const double image = algebra.dot(matrix[row], pairs.vectors[k], matrix.cols());
            worst_residual = std::max(worst_residual, std::abs(image - values[k] * pairs.vectors[k][row]));
        }
        CHECK(algebra.dot(pairs.vectors[k], pairs.vectors[k], matrix.cols()) == doctest::Approx(1).epsilon(1e-12));
        for (std::size_t other = 0; other < k; ++other) {
            worst_angle =
                std::max(worst_angle, std::abs(algebra.dot(pairs.vectors[k], pairs.vectors[other], matrix.cols())));
        }
    }
    CHECK(worst_value <= 1e-12 * values.front());
    CHECK(worst_residual <= 1e-12 * values.front());
    CHECK(worst_angle < 1e-12);
}

/// Falling fast or slowly, in repeats of three, of low rank, or all equal.
std::vector<double> spectrum(std::size_t size, std::size_t kind, double unit) {
    std::vector<double> values(size);
    for (std::size_t i = 0; i < size; ++i) {
        const auto place = static_cast<double>(i);
        const std::array forms{std::pow(0.7, place), 1 / (1 + place / 50), std::pow(0.5, std::floor(place / 3)),
                               i < 2 ? 1 + place : 0, 1.0};
        values[i * 7 % size] = unit * forms.at(kind);
    }
    return values;
}

TEST_CASE("the leading eigenpairs are those that the matrix was built from") {
    const Algebra algebra(default_cpu_level());
    for (const std::size_t size : {6U, 40U, 300U}) {
        for (std::size_t kind = 0; kind < 5; ++kind) {
            for (const double unit : {0.0, 1e-60, 1e60}) {
                CAPTURE(size);
                CAPTURE(kind);
                CAPTURE(unit);
                const std::vector<double> values = spectrum(size, kind, unit);
                const Dense matrix = with_spectrum(values);
                check_pairs(kernels::leading_eigenpairs(algebra, Dense(matrix).block(), 5), matrix, values);
            }
        }
    }
}

TEST_CASE("Lanczos' method finds repeated eigenvalues, and says when its vectors were too few") {
    const Algebra algebra(default_cpu_level());
    for (const std::size_t kind : {0U, 2U, 3U, 4U}) {
        CAPTURE(kind);
        const std::vector<double> values = spectrum(200, kind, 3);
        const Dense matrix = with_spectrum(values);
        const auto product = [&](const Block& vectors, const Block& out) {
            algebra.multiply(vectors.by_rows(), matrix.block().by_columns(), out);
        };
        const std::optional<Eigenpairs> pairs = kernels::leading_eigenpairs(algebra, product, 200, 7, 120);
        REQUIRE(pairs);
        check_pairs(pairs.value_or(Eigenpairs()), matrix, values);
        CHECK_FALSE(kernels::leading_eigenpairs(algebra, product, 200, 7, 16));
    }
}

}  // namespace
}  // namespace foldspan::test
