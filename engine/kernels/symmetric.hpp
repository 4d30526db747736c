#pragma once

#include "kernels/dense.hpp"

namespace foldspan::kernels {

/// Factors the symmetric matrix in the first `matrix.rows` columns as U'U, in its upper triangle, and solves U'z = b
/// in each further column. False at a pivot that is not positive.
[[nodiscard]] bool cholesky(const Algebra& algebra, const Block& matrix);

/// After cholesky(), finishes the solution of each further column, and writes it as a row of `solutions`.
void back_substitute(const Algebra& algebra, const Block& factored, const Block& solutions);

/// After cholesky(), solves many columns at once and in place: those from `first` on, which starts a panel.
void back_substitute_columns(const Algebra& algebra, const Block& factored, std::size_t first);

/// The whole inverse of a positive definite matrix plus `shift` times the identity, given its upper triangle.
/// `lift` is added to every entry first. It has no rows if a pivot was not positive.
Dense shifted_inverse(const Algebra& algebra, const Block& matrix, double shift, double lift = 0);

/// A symmetric matrix as Q T Q' with T tridiagonal, after which a system with any shift takes linear time.
class Tridiagonal {
public:
    /// Reads the upper triangle.
    Tridiagonal(const Algebra& algebra, const Block& matrix);

    /// Multiply each row of `vectors` by Q' and by Q.
    void rotate(const Block& vectors) const;
    void rotate_back(const Block& vectors) const;

    /// Writes T times `vector`.
    void multiply(const double* vector, double* out) const;

    /// Whether T + shift I is positive definite.
    [[nodiscard]] bool is_definite(double shift) const {
        return std::ranges::all_of(pivots(shift), [](double pivot) { return pivot > 0; });
    }
    /// Solves (T + shift I) x = row in each row of `vectors`. It is stable if that matrix is positive definite.
    void solve(double shift, const Block& vectors) const;

    [[nodiscard]] const std::vector<double>& diagonal() const { return diagonal_; }
    /// Its last entry is 0.
    [[nodiscard]] const std::vector<double>& off_diagonal() const { return off_diagonal_; }

private:
    friend class BlockRotation;

    void make_reflector(std::size_t row, double* reflector);
    void reflect(std::size_t row, const Block& vectors) const;
    [[nodiscard]] std::vector<double> pivots(double shift) const;

    Algebra algebra_;
    std::size_t size_;
    Dense reflectors_;  ///< Row k holds v from column k + 1 on, and reflects by I - v v'.
    std::vector<double> diagonal_;
    std::vector<double> off_diagonal_;
};

/// Tridiagonal::rotate() for many vectors, by matrix products. Each vector's bits depend on it alone.
class BlockRotation {
public:
    explicit BlockRotation(const Tridiagonal& tridiagonal);

    void rotate(const Block& vectors) const;

private:
    /// Some reflections in turn take (x U') V from x, where V holds their reflectors. Both begin at column `first`.
    struct Strip {
        std::size_t first;
        Panels mixed;  ///< U
        Panels reflectors;
    };

    Algebra algebra_;
    std::vector<Strip> strips_;
};

}  // namespace foldspan::kernels
