#include "kernels/decompositions.hpp"
#include "kernels/symmetric.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"

#include <cmath>

namespace foldspan::test {
namespace {

std::vector<kernels::Algebra> every_level() {
    std::vector<kernels::Algebra> levels;
    for (const CpuLevel level : {CpuLevel::baseline, CpuLevel::avx2, CpuLevel::avx512}) {
        if (cpu_supports(level)) {
            levels.push_back(kernels::Algebra::narrow(level));
        }
    }
    return levels;
}

kernels::Dense filled(std::size_t rows, std::size_t cols,
                      const std::function<double(std::size_t, std::size_t)>& entry) {
    kernels::Dense matrix(rows, cols);
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t col = 0; col < cols; ++col) {
            matrix[row][col] = entry(row, col);
        }
    }
    return matrix;
}

kernels::Dense random_dense(std::size_t rows, std::size_t cols, Random& random) {
    return filled(rows, cols, [&](std::size_t, std::size_t) { return random.uniform() - 0.5; });
}

kernels::Dense copy_of(const kernels::Dense& matrix) { return matrix; }

kernels::Dense transposed(const kernels::Dense& matrix) {
    return filled(matrix.cols(), matrix.rows(), [&](std::size_t i, std::size_t j) { return matrix[j][i]; });
}

/// A B', by the definition.
kernels::Dense naive_product(const kernels::Dense& a, const kernels::Dense& b) {
    const std::size_t depth = a.cols();
    return filled(a.rows(), b.rows(), [&](std::size_t i, std::size_t j) {
        const double* left = a[i];
        const double* right = b[j];
        double sum = 0;
        for (std::size_t k = 0; k < depth; ++k) {
            sum += left[k] * right[k];
        }
        return sum;
    });
}

double distance(const kernels::Dense& a, const kernels::Dense& b, kernels::Region region = kernels::Region::all) {
    double worst = 0;
    for (std::size_t row = 0; row < a.rows(); ++row) {
        const std::size_t first = region == kernels::Region::upper ? row : 0;
        worst =
            std::max(worst, max_difference({a[row] + first, a[row] + a.cols()}, {b[row] + first, b[row] + b.cols()}));
    }
    return worst;
}

kernels::Dense shifted(const kernels::Dense& matrix, double shift) {
    return filled(matrix.rows(), matrix.cols(),
                  [&](std::size_t i, std::size_t j) { return matrix[i][j] + (i == j ? shift : 0); });
}

kernels::Dense random_gram(std::size_t size, Random& random) {
    const kernels::Dense factor = random_dense(size, 5, random);
    return naive_product(factor, factor);
}

TEST_CASE("dense products follow the definition at every level, in every layout") {
    Random random(1);
    for (const auto& [rows, cols, depth] :
         std::vector<std::array<std::size_t, 3>>{{1, 1, 1}, {5, 9, 0}, {7, 17, 3}, {11, 8, 300}, {100, 13, 9}}) {
        const kernels::Dense a = random_dense(rows, depth, random);
        const kernels::Dense b = random_dense(cols, depth, random);
        const kernels::Dense expected = naive_product(a, b);
        for (const kernels::Algebra& algebra : every_level()) {
            const kernels::Dense out = random_dense(rows, cols, random);
            algebra.multiply(a.block().by_rows(), algebra.pack_rows(b.block()).factor(), out.block());
            CHECK(distance(out, expected) < 1e-13);
            algebra.multiply(transposed(a).block().by_columns(), transposed(b).block().by_columns(), out.block(),
                             kernels::Update::subtract);
            CHECK(distance(out, kernels::Dense(rows, cols)) < 1e-13);
            algebra.multiply(algebra.pack_rows(a.block()).factor(), algebra.pack_rows(b.block()).factor(), out.block(),
                             kernels::Update::add);
            CHECK(distance(out, expected) < 1e-13);
        }
    }
}

TEST_CASE("a row of a dense product has the same bits alone and among others") {
    Random random(2);
    const kernels::Dense a = random_dense(17, 300, random);
    const kernels::Dense b = random_dense(300, 21, random);
    for (const kernels::Algebra& algebra : every_level()) {
        const kernels::Dense together(17, 21);
        const kernels::Dense alone(17, 21);
        algebra.multiply(a.block().by_rows(), b.block().by_columns(), together.block());
        for (std::size_t row = 0; row < a.rows(); ++row) {
            algebra.multiply(a.block().rows_from(row, 1).by_rows(), b.block().by_columns(),
                             alone.block().rows_from(row, 1));
        }
        CHECK(distance(together, alone) == 0);
    }
}

TEST_CASE("products of selected rows apply their centre, factors and weights") {
    Random random(3);
    for (const auto& [count, cols] : std::vector<std::array<std::size_t, 2>>{{3, 2}, {140, 11}, {13, 141}}) {
        const Matrix source = normal_matrix(20, cols, random);
        const kernels::Dense columns = random_dense(2, cols, random);
        const kernels::Dense weights = random_dense(1, count, random);
        std::vector<Index> rows(count);
        std::ranges::generate(rows, [&] { return random.below(20); });
        kernels::Selection selection =
            kernels::select_rows(kernels::centred(source.view(), columns[0]), rows, weights[0]);
        selection.factors = columns[1];
        const kernels::Dense bare =
            filled(count, cols, [&](std::size_t i, std::size_t j) { return source[rows[i]][j] - columns[0][j]; });
        const kernels::Dense read = filled(
            count, cols, [&](std::size_t i, std::size_t j) { return bare[i][j] * columns[1][j] * weights[0][i]; });
        const kernels::Dense squared =
            filled(cols, count, [&](std::size_t j, std::size_t i) { return bare[i][j] * bare[i][j]; });

        for (const kernels::Algebra& algebra : every_level()) {
            const kernels::Dense by_columns(cols, cols);
            algebra.add_column_products(selection, by_columns.block());
            CHECK(distance(by_columns, naive_product(transposed(read), transposed(read)), kernels::Region::upper) <
                  1e-12);
            const kernels::Dense by_rows(count, count);
            algebra.add_row_products(selection, by_rows.block());
            CHECK(distance(by_rows, naive_product(read, read), kernels::Region::upper) < 1e-12);
            const kernels::Dense mixed(1, cols);
            algebra.mix_rows(weights.block(), selection, mixed.block());
            CHECK(distance(mixed, naive_product(weights, transposed(read))) < 1e-12);

            kernels::Dense sums(1, cols);
            kernels::Dense squares(1, cols);
            algebra.add_rows(selection, sums[0], squares[0]);
            CHECK(distance(sums, naive_product(weights, transposed(bare))) < 1e-12);
            CHECK(distance(squares, naive_product(weights, squared)) < 1e-12);
            kernels::Dense sums_alone(1, cols);
            algebra.add_rows(selection, sums_alone[0]);
            CHECK(distance(sums_alone, sums) < 1e-12);
        }
    }
}

TEST_CASE("Cholesky's method, the inverse and the tridiagonal form solve their systems") {
    Random random(4);
    for (const std::size_t size : {1, 2, 9, 31, 131}) {
        CAPTURE(size);
        const kernels::Dense gram = random_gram(size, random);
        const kernels::Dense matrix = shifted(gram, 0.5);
        const kernels::Dense sides = random_dense(3, size, random);
        for (const kernels::Algebra& algebra : every_level()) {
            const kernels::Dense system = filled(size, size + 3, [&](std::size_t i, std::size_t j) {
                return j < size ? matrix[i][j] : sides[j - size][i];
            });
            REQUIRE(kernels::cholesky(algebra, system.block()));
            const kernels::Dense solutions(3, size);
            kernels::back_substitute(algebra, system.block(), solutions.block());
            CHECK(distance(naive_product(solutions, matrix), sides) < 1e-12);

            CHECK(distance(naive_product(sides, kernels::shifted_inverse(algebra, gram.block(), 0.5)), solutions) <
                  1e-12);

            const kernels::Tridiagonal tridiagonal(algebra, gram.block());
            const kernels::Dense rotated = copy_of(sides);
            tridiagonal.rotate(rotated.block());
            tridiagonal.solve(0.5, rotated.block());
            tridiagonal.rotate_back(rotated.block());
            CHECK(distance(rotated, solutions) < 1e-12);
        }
    }
}

/// What the width-neutral kernels make of a random matrix.
std::vector<kernels::Dense> width_neutral_results(const kernels::Algebra& algebra, std::size_t rows, std::size_t cols) {
    Random random(6);
    const Matrix source = normal_matrix(rows, cols, random);
    const kernels::Dense columns = random_dense(2, cols, random);
    const kernels::Dense weights = random_dense(1, rows, random);
    kernels::Selection selection = kernels::centred(source.view(), columns[0]);
    selection.factors = columns[1];
    selection.weights = weights[0];

    std::vector<kernels::Dense> results{kernels::Dense(cols, cols), kernels::Dense(rows, rows), kernels::Dense(1, cols),
                                        kernels::Dense(1, cols)};
    algebra.add_column_products(selection, results[0].block());
    algebra.add_row_products(selection, results[1].block());
    algebra.mix_rows(weights.block(), selection, results[2].block());
    algebra.add_rows(selection, results[3][0]);
    results.push_back(kernels::shifted_inverse(algebra, results[1].block(), 0.5));
    return results;
}

TEST_CASE("level avx2 gives the same bits with and without AVX-512" * doctest::skip(!cpu_supports(CpuLevel::avx512))) {
    const kernels::Algebra wide(CpuLevel::avx2);
    REQUIRE(wide.wide_level() == CpuLevel::avx512);
    for (const auto& [rows, cols] : std::vector<std::array<std::size_t, 2>>{{1, 1}, {7, 5}, {13, 270}, {261, 23}}) {
        const std::vector<kernels::Dense> expected =
            width_neutral_results(kernels::Algebra::narrow(CpuLevel::avx2), rows, cols);
        const std::vector<kernels::Dense> found = width_neutral_results(wide, rows, cols);
        for (std::size_t i = 0; i < expected.size(); ++i) {
            CAPTURE(i);
            REQUIRE(found[i].rows() > 0);
            CHECK(distance(found[i], expected[i], kernels::Region::upper) == 0);
        }
    }
}

TEST_CASE("symmetric factorisations find where a matrix stops being positive definite") {
    // The eigenvalues are 2 and, nine times, 1.
    const kernels::Dense matrix = filled(10, 10, [](std::size_t i, std::size_t j) { return i == j ? 1.1 : 0.1; });
    for (const kernels::Algebra& algebra : every_level()) {
        CHECK(kernels::cholesky(algebra, shifted(matrix, -0.999).block()));
        CHECK_FALSE(kernels::cholesky(algebra, shifted(matrix, -1.001).block()));
        CHECK(kernels::shifted_inverse(algebra, matrix.block(), -1.001).rows() == 0);
        const kernels::Tridiagonal tridiagonal(algebra, matrix.block());
        CHECK(tridiagonal.is_definite(-0.999));
        CHECK_FALSE(tridiagonal.is_definite(-1.001));
    }
}

TEST_CASE("Q times R gives back the matrix, and the penalised solution meets its normal equations") {
    Random random(5);
    const kernels::Dense columns = random_dense(53, 60, random);
    for (const kernels::Algebra& algebra : every_level()) {
        kernels::Dense factored = columns;
        const std::vector<double> reflections = kernels::householder_qr(algebra, factored.block(), 53);
        const kernels::Dense triangle =
            filled(53, 60, [&](std::size_t j, std::size_t i) { return i <= j ? factored[j][i] : 0; });
        const kernels::Dense product = copy_of(triangle);
        kernels::multiply_by_q(factored.block(), reflections, product.block());
        CHECK(distance(product, columns) < 1e-13);

        const kernels::Dense side = random_dense(1, 60, random);
        const kernels::Dense system =
            filled(53, 54, [&](std::size_t i, std::size_t j) { return j < 53 ? triangle[j][i] : side[0][i]; });
        for (const double penalty : {0.0, 0.3}) {
            const kernels::Dense solution(1, 53);
            kernels::solve_penalised(algebra, system.block(), penalty, 1e-14, solution.block());
            CHECK(distance(naive_product(solution, shifted(naive_product(triangle, triangle), penalty)),
                           naive_product(side, triangle)) < 1e-11);
        }
    }
}

TEST_CASE("a matrix starts as zeros on a cache line, on either side of the size that takes huge pages") {
    for (const std::size_t cols : {3, 131'072, 524'287, 524'288, 700'000}) {
        const Matrix matrix(1, cols);
        CHECK(reinterpret_cast<std::uintptr_t>(matrix.data()) % 64 == 0);
        CHECK(std::ranges::count(matrix[0], 0.0) == cols);
    }
}

TEST_CASE("dense work ends when asked to stop") {
    std::stop_source source;
    source.request_stop();
    const kernels::Algebra algebra(default_cpu_level(), source.get_token());
    const kernels::Dense matrix(9, 9);
    CHECK_THROWS_AS(
        algebra.multiply(matrix.block().by_rows(), matrix.block().by_columns(), kernels::Dense(9, 9).block()), Stopped);
    CHECK_THROWS_AS(algebra.for_each(3, [](std::size_t) {}), Stopped);
    CHECK_THROWS_AS(kernels::Tridiagonal(algebra, matrix.block()), Stopped);
    CHECK_THROWS_AS(kernels::householder_qr(algebra, matrix.block(), 9), Stopped);
}

}  // namespace
}  // namespace foldspan::test
