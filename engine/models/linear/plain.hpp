#pragma once

#include "models/core/built_in_learner.hpp"
#include "models/linear/coefficients.hpp"
#include "models/linear/recipe.hpp"

namespace foldspan::models::linear {

/// Fits one model for each setting from the training rows alone.
Coefficients fit_plain(const Algebra& algebra, const Recipe& recipe, std::span<const double> settings,
                       Features features, const Response& response, Divisor divisor = Divisor::none);

/// The training rows of a plain fit: centred, perhaps scaled, and times the roots of their weights.
class Design {
public:
    Design(const Algebra& algebra, Features features, const Response& response, Divisor divisor = Divisor::none);

    [[nodiscard]] const Algebra& algebra() const { return algebra_; }
    [[nodiscard]] const Response& response() const { return response_; }
    [[nodiscard]] std::size_t rows() const { return response_.rows().size(); }
    [[nodiscard]] std::size_t cols() const { return features_.cols; }
    /// Each column's sum of squares.
    [[nodiscard]] const std::vector<double>& squares() const { return squares_; }
    /// What centring took from that sum.
    [[nodiscard]] double offset_squares(std::size_t col) const {
        const double offset = centre_[col] * (factors_.empty() ? 1 : factors_[col]);
        return response_.total() * offset * offset;
    }

    /// Fills `out` with the rows from `first` on, as its rows or as its columns.
    void copy(std::size_t first, const Block& out) const;
    void copy_transposed(std::size_t first, const Block& out) const;

    [[nodiscard]] Coefficients coefficients(const Dense& slopes, Importance importance = {}) const;

    /// The rows, but for what rounding left of their means.
    [[nodiscard]] Selection selection() const;
    /// See RidgeSystem::add_gradients.
    void add_gradients(const Block& slopes, const Block& out) const;
    /// The upper triangle of X'X, and Y'X with a row for each target column.
    [[nodiscard]] std::pair<Dense, Dense> products() const;

private:
    const Algebra& algebra_;
    Features features_;
    const Response& response_;
    std::vector<double> roots_;
    std::vector<double> centre_;
    std::vector<double> factors_;  ///< Empty unless scaled.
    std::vector<double> means_;    ///< What rounding left of the means. Under a large offset it would pass for signal.
    std::vector<double> squares_;
};

/// The features less what the covariates explain of them. By the theorem of Frisch and Waugh, a fit to these has the
/// slopes of one beside covariates that are not penalised.
struct Residuals {
    Residuals(const Design& all, Features features, std::size_t covariates);

    /// Writes slopes over all columns that give the same scores as `own` does over these.
    void extend(const double* own, double* out) const;

    Matrix values;
    Dense slopes;  ///< On the covariates: a row for each column, and then for each target column.
};

/// How many rows of tall data the QR takes at a time.
inline std::size_t qr_tile_rows(std::size_t cols) { return std::max<std::size_t>(4 * cols, 2048); }

/// Ridge by the normal equations where they can be trusted, and else by QR.
Coefficients fit_ridge(const Design& design, const Recipe& recipe, std::span<const double> settings);

Coefficients fit_pls(const Design& design, std::span<const double> settings);
Components pls_components(const Design& design, double setting);

}  // namespace foldspan::models::linear
