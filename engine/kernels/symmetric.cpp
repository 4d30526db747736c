#include "kernels/symmetric.hpp"

#include "kernels/decompositions.hpp"

#include <cmath>

namespace foldspan::kernels {
namespace {

constexpr std::size_t inverse_strip = 48;

/// Replaces Cholesky's U by the lower triangular V = U'^-1, a strip of rows at a time.
void invert_factor(const Algebra& algebra, const Block& all) {
    for (std::size_t first = 0; first < all.rows; first += inverse_strip) {
        const std::size_t count = std::min(inverse_strip, all.rows - first);
        const std::size_t end = first + count;
        const Panels above = algebra.pack_columns(all.part(0, first, end, count));
        const Factor upper = above.factor();
        for (std::size_t row = first; row < end; ++row) {
            std::fill_n(all[row], end, 0.0);
        }
        algebra.for_each(first / inverse_strip, [&](std::size_t part) {
            const std::size_t col = part * inverse_strip;
            algebra.multiply(upper.depth_from(col, first - col),
                             all.part(col, col, first - col, inverse_strip).by_columns(),
                             all.part(first, col, count, inverse_strip), Update::subtract);
        });
        for (std::size_t row = first; row < end; ++row) {
            const double* column = upper.lane(row - first);
            all[row][row] = 1;
            for (std::size_t earlier = first; earlier < row; ++earlier) {
                algebra.add_scaled(all[row], -column[earlier * upper.depth_step], all[earlier], earlier + 1);
            }
            scale_by(all[row], 1 / column[row * upper.depth_step], row + 1);
        }
    }
}

}  // namespace

bool cholesky(const Algebra& algebra, const Block& matrix) {
    constexpr std::size_t strip_rows = 120;
    const SymmetricKernels& kernels = symmetric_kernels(algebra.wide_level());
    for (std::size_t first = 0; first < matrix.rows; first += strip_rows) {
        const std::size_t next = std::min(first + strip_rows, matrix.rows);
        if (!kernels.factor_strip(matrix.part(first, first, next - first, matrix.cols - first))) {
            return false;
        }
        if (next < matrix.rows) {
            const Factor done = matrix.part(first, next, next - first, matrix.cols - next).by_columns();
            algebra.multiply(done, done, matrix.part(next, next, matrix.rows - next, matrix.cols - next),
                             Update::subtract, Region::upper);
        }
    }
    return true;
}

void back_substitute(const Algebra& algebra, const Block& factored, const Block& solutions) {
    const std::size_t size = factored.rows;
    for (std::size_t row = size; row-- > 0;) {
        const double* factor = factored[row];
        const double inverse = 1 / factor[row];
        for (std::size_t side = 0; side < solutions.rows; ++side) {
            double* solution = solutions[side];
            const double known = algebra.dot(factor + row + 1, solution + row + 1, size - row - 1);
            solution[row] = (factor[size + side] - known) * inverse;
        }
    }
}

void back_substitute_columns(const Algebra& algebra, const Block& factored, std::size_t first) {
    constexpr std::size_t strip_rows = 48;
    const Block sides = factored.part(0, first, factored.rows, factored.cols - first);
    for (std::size_t end = factored.rows; end > 0;) {
        const std::size_t start = (end - 1) / strip_rows * strip_rows;
        for (std::size_t row = end; row-- > start;) {
            for (std::size_t later = row + 1; later < end; ++later) {
                algebra.add_scaled(sides[row], -factored[row][later], sides[later], sides.cols);
            }
            scale_by(sides[row], 1 / factored[row][row], sides.cols);
        }
        algebra.multiply(factored.part(0, start, start, end - start).by_rows(),
                         sides.rows_from(start, end - start).by_columns(), sides.rows_from(0, start), Update::subtract);
        end = start;
    }
}

Dense shifted_inverse(const Algebra& algebra, const Block& matrix, double shift, double lift) {
    const std::size_t size = matrix.rows;
    Dense inverse(size, size);
    for (std::size_t row = 0; row < size; ++row) {
        std::transform(matrix[row] + row, matrix[row] + size, inverse[row] + row,
                       [lift](double value) { return value + lift; });
        inverse[row][row] += shift;
    }
    const Block all = inverse.block();
    if (!cholesky(algebra, all)) {
        return {};
    }
    invert_factor(algebra, all);
    // The inverse is V'V. A strip of its columns needs only the rows of V from there on, and replaces those above.
    for (std::size_t first = 0; first < size; first += inverse_strip) {
        const std::size_t count = std::min(inverse_strip, size - first);
        const Panels strip = algebra.pack_columns(all.part(first, first, size - first, count));
        algebra.multiply(all.part(first, 0, size - first, first).by_columns(), strip.factor(),
                         all.part(0, first, first, count));
        algebra.multiply(strip.factor(), strip.factor(), all.part(first, first, count, count));
    }
    mirror_upper(all);
    return inverse;
}

Tridiagonal::Tridiagonal(const Algebra& algebra, const Block& matrix)
    : algebra_(algebra),
      size_(matrix.rows),
      reflectors_(whole_panels(size_), size_),
      diagonal_(size_),
      off_diagonal_(size_) {
    for (std::size_t row = 0; row < size_; ++row) {
        std::copy(matrix[row] + row, matrix[row] + size_, reflectors_[row] + row);
        for (std::size_t col = row / panel_width * panel_width; col < row; ++col) {
            reflectors_[row][col] = matrix[col][row];
        }
    }
    // Each pass over the matrix applies one reflection and multiplies by the next reflector. For that, the row which
    // gives the next reflector is updated ahead of the others.
    Dense vectors(4, size_);
    double* reflector = vectors[0];
    double* correction = vectors[1];
    double* next = vectors[2];
    double* product = vectors[3];
    for (std::size_t row = 0; row < size_; ++row) {
        algebra.throw_if_stopped();
        double* values = reflectors_[row] + row;
        algebra.add_scaled(values, -reflector[row], correction + row, size_ - row);
        algebra.add_scaled(values, -correction[row], reflector + row, size_ - row);
        reflector[row] = 0;
        correction[row] = 0;
        std::fill_n(next, size_, 0.0);
        std::fill_n(product, size_, 0.0);
        make_reflector(row, next);

        symmetric_kernels(algebra.level())
            .reflect(reflectors_.block().rows_from(0, size_), row + 1, {reflector, correction, next, product});
        std::fill_n(product, row + 1, 0.0);
        algebra.add_scaled(product, -algebra.dot(next, product, size_) / 2, next, size_);
        std::swap(reflector, next);
        std::swap(correction, product);
    }
}

void Tridiagonal::make_reflector(std::size_t row, double* reflector) {
    diagonal_[row] = reflectors_[row][row];
    double* values = reflectors_[row] + row + 1;
    const std::size_t count = size_ - row - 1;
    const double norm = std::sqrt(algebra_.dot(values, values, count));
    if (norm == 0) {
        return;
    }
    off_diagonal_[row] = -std::copysign(norm, values[0]);
    values[0] -= off_diagonal_[row];
    scale_by(values, 1 / std::sqrt(norm * std::abs(values[0])), count);
    std::copy_n(values, count, reflector + row + 1);
}

void Tridiagonal::reflect(std::size_t row, const Block& vectors) const {
    const double* reflector = reflectors_[row] + row + 1;
    const std::size_t count = size_ - row - 1;
    for (std::size_t i = 0; i < vectors.rows; ++i) {
        double* values = vectors[i] + row + 1;
        algebra_.add_scaled(values, -algebra_.dot(reflector, values, count), reflector, count);
    }
}

void Tridiagonal::rotate(const Block& vectors) const {
    for (std::size_t row = 0; row < size_; ++row) {
        reflect(row, vectors);
    }
}

void Tridiagonal::rotate_back(const Block& vectors) const {
    for (std::size_t row = size_; row-- > 0;) {
        reflect(row, vectors);
    }
}

void Tridiagonal::multiply(const double* vector, double* out) const {
    const std::size_t last = size_ - 1;
    out[0] = diagonal_[0] * vector[0] + (last > 0 ? off_diagonal_[0] * vector[1] : 0);
    for (std::size_t i = 1; i < last; ++i) {
        out[i] = diagonal_[i] * vector[i] + off_diagonal_[i] * vector[i + 1] + off_diagonal_[i - 1] * vector[i - 1];
    }
    if (last > 0) {
        out[last] = diagonal_[last] * vector[last] + off_diagonal_[last - 1] * vector[last - 1];
    }
}

std::vector<double> Tridiagonal::pivots(double shift) const {
    std::vector<double> values(size_);
    for (std::size_t i = 0; i < size_; ++i) {
        values[i] = diagonal_[i] + shift - (i > 0 ? off_diagonal_[i - 1] / values[i - 1] * off_diagonal_[i - 1] : 0);
    }
    return values;
}

void Tridiagonal::solve(double shift, const Block& vectors) const {
    const std::vector<double> pivot = pivots(shift);
    std::vector<double> ratios(size_);
    std::ranges::transform(off_diagonal_, pivot, ratios.begin(), std::divides());
    for (std::size_t i = 0; i < vectors.rows; ++i) {
        double* values = vectors[i];
        for (std::size_t k = 1; k < size_; ++k) {
            values[k] -= ratios[k - 1] * values[k - 1];
        }
        double later = 0;
        for (std::size_t k = size_; k-- > 0;) {
            later = values[k] / pivot[k] - ratios[k] * later;
            values[k] = later;
        }
    }
}

BlockRotation::BlockRotation(const Tridiagonal& tridiagonal) : algebra_(tridiagonal.algebra_) {
    const std::size_t size = tridiagonal.size_;
    const std::size_t strip_rows = size < 400 ? 24 : 64;
    for (std::size_t first = 0; first < size; first += strip_rows) {
        Dense own(std::min(strip_rows, size - first), size - first);
        Dense mixed(own.rows(), own.cols());
        for (std::size_t row = 0; row < own.rows(); ++row) {
            const double* source = tridiagonal.reflectors_[first + row] + first;
            std::copy(source + row + 1, source + own.cols(), own[row] + row + 1);
            std::copy_n(own[row], own.cols(), mixed[row]);
            for (std::size_t earlier = 0; earlier < row; ++earlier) {
                algebra_.add_scaled(mixed[row], -algebra_.dot(own[row], own[earlier], own.cols()), mixed[earlier],
                                    own.cols());
            }
        }
        strips_.push_back({first, algebra_.pack_rows(mixed.block()), algebra_.pack_columns(own.block())});
    }
}

void BlockRotation::rotate(const Block& vectors) const {
    constexpr std::size_t together = 48;
    const Dense shares(std::min(together, vectors.rows), strips_.front().mixed.factor().lanes);
    for (std::size_t row = 0; row < vectors.rows; row += together) {
        for (const auto& [first, mixed, reflectors] : strips_) {
            const Block some = vectors.part(row, first, std::min(together, vectors.rows - row), vectors.cols - first);
            const Block own = shares.block().part(0, 0, some.rows, mixed.factor().lanes);
            algebra_.multiply(some.by_rows(), mixed.factor(), own);
            algebra_.multiply(own.by_rows(), reflectors.factor(), some, Update::subtract);
        }
    }
}

double dot(const Algebra& algebra, const Dense& a, const Dense& b, std::size_t cols) {
    return sum_over(a.rows(), [&](std::size_t row) { return algebra.dot(a[row], b[row], std::min(cols, a.cols())); });
}

void add(const Algebra& algebra, Dense& out, double factor, const Dense& values, std::size_t cols) {
    for (std::size_t row = 0; row < out.rows(); ++row) {
        algebra.add_scaled(out[row], factor, values[row], std::min(cols, values.cols()));
    }
}

Descent descend(const Algebra& algebra, const LinearMap& hessian, const LinearMap& preconditioner, Dense gradient,
                double accuracy, std::size_t most_iterations) {
    Descent found{Dense(gradient.rows(), gradient.cols())};
    Dense search = preconditioner(gradient);
    double size = dot(algebra, gradient, search);
    const double enough = accuracy * size;
    for (; size > enough && found.iterations < most_iterations; ++found.iterations) {
        const Dense image = hessian(search);
        const double curvature = dot(algebra, search, image);
        if (!(curvature > 0)) {
            break;
        }
        add(algebra, found.step, -size / curvature, search);
        add(algebra, gradient, -size / curvature, image);
        Dense next = preconditioner(gradient);
        const double next_size = dot(algebra, gradient, next);
        add(algebra, next, next_size / size, search);
        search = std::move(next);
        size = next_size;
    }
    found.has_converged = std::abs(size) <= enough;
    return found;
}

}  // namespace foldspan::kernels
