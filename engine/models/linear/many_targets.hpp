#pragma once

#include "kernels/symmetric.hpp"
#include "models/core/prepare.hpp"
#include "models/linear/recipe.hpp"
#include "models/products/column_products.hpp"
#include "models/products/row_products.hpp"

#include <optional>
#include <span>
#include <vector>

namespace foldspan::models::linear {

// One split, fitted to many targets at once. The split's matrices are made once, and each target is a few rows of one
// matrix product.

/// The jobs of a call that want the same candidates, with their centred training targets.
///
/// A target of k classes has k - 1 rows: the indicators of all classes but the first, mixed so that their products are
/// those of all k.
class TargetBlock {
public:
    /// Borrows its arguments. `members` are places among the jobs.
    TargetBlock(const Algebra& algebra, const RowWeights& weights, Coding coding, std::span<const Labels> labels,
                std::span<Job> jobs, std::vector<Index> members, std::vector<double> settings);

    [[nodiscard]] const Algebra& algebra() const { return *algebra_; }
    [[nodiscard]] const std::vector<Index>& members() const { return members_; }
    /// Of the wanted candidates.
    [[nodiscard]] const std::vector<double>& settings() const { return settings_; }
    /// The rows of each target.
    [[nodiscard]] std::size_t width() const { return width_; }
    /// A column for each training row.
    [[nodiscard]] Block targets() const { return targets_.block(); }
    [[nodiscard]] bool is_served(std::size_t member, std::size_t position) const {
        return served_[member * settings_.size() + position];
    }

    /// Serves one wanted candidate from width() rows of centred predictions, with a column for each test row.
    void serve(std::size_t member, std::size_t position, const Block& predictions);
    /// Serves it for all members, whose predictions are their rows of `vectors` times `map`.
    void serve_all(std::size_t position, const Block& vectors, const kernels::Factor& map);

private:
    void centre_classes(const Block& rows, std::span<const double> counts, double total, std::span<double> means) const;

    const Algebra* algebra_;
    std::span<Job> jobs_;
    std::vector<Index> members_;
    std::vector<double> settings_;
    std::size_t classes_;
    std::size_t width_;
    Coding coding_;
    Dense targets_;
    Matrix means_;                ///< For each member, its mean or each class's share.
    std::vector<double> others_;  ///< Room for the sum of one member's predictions.
    std::vector<bool> served_;
};

/// A split's equations without their targets: ridge predicts `tested`' (matrix + penalty I)^-1 side.
struct SplitSystem {
    /// The matrix is X'WX, or in the dual the whole of the centred XX' between the roots of the weights.
    CrossProducts products;
    double trace = 0;
    double magnitude = 0;
    Dense tested{};                       ///< A column for each test row.
    std::optional<Selection> training{};  ///< WX; unset in the dual.
    std::vector<double> roots{};          ///< Of the weights, in the dual; empty if all are 1.

    [[nodiscard]] std::size_t size() const { return tested.rows(); }
    /// A row for each row of `targets`. `room` holds them, unless they are the targets themselves.
    [[nodiscard]] Block sides(const Algebra& algebra, const Block& targets, Dense& room) const;
};

/// `rows` are the training rows, which have these `weights`, followed by the test rows. It borrows both.
SplitSystem primal_system(const Algebra& algebra, CrossProducts products, const Selection& rows,
                          std::span<const double> weights);
SplitSystem dual_system(const Algebra& algebra, Method method, const RowWeights& weights, TrainingGram gram);
/// Nothing if the split's steps must be fitted plainly.
std::optional<SplitSystem> dual_system(const Algebra& algebra, Method method, const RowWeights& weights,
                                       const RowProducts& products, std::span<const Index> test);

/// A SplitSystem in the basis where its matrix is tridiagonal.
struct RotatedSystem {
    RotatedSystem(const Algebra& algebra, const SplitSystem& system);

    kernels::Tridiagonal tridiagonal;
    kernels::BlockRotation rotation;
    Dense tested;  ///< A row for each test row.
};

// These serve the candidates that their guards pass. For `in_run`, see Targets.
void serve_ridge(const SplitSystem& system, const Recipe& recipe, std::size_t in_run, TargetBlock& block);
void serve_primal_pls(SplitSystem& system, TargetBlock& block);
void serve_dual_pls(const SplitSystem& system, std::size_t features, std::size_t in_run, std::span<TargetBlock> blocks);

}  // namespace foldspan::models::linear
