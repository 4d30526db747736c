#pragma once

#include "models/products/design.hpp"
#include "models/products/response.hpp"

#include <mutex>

namespace foldspan::models {

/// Weighted sums over a fit's training rows, about the shared centre.
struct RowSums {
    Dense products;  ///< The upper triangle.
    std::vector<double> values;
    Dense by_group;     ///< For each group of the response, the rows times their amounts; or as add_by_target() sums.
    double origin = 0;  ///< What add_by_target() was given.
    double weight = 0;
    ColumnSums unweighted{};  ///< With `copies`: what steps go by.
    std::size_t copies = 0;

    /// What scaling multiplies each column by. Nothing if a variance has too few digits left.
    [[nodiscard]] std::optional<std::vector<double>> factors(const SharedDesign& design, Divisor divisor) const;
};

/// Adds each of `rows`, weighted, to its class's row of `sums`, or times its target less `origin` to the only one. A
/// further column sums the weights, or those amounts.
void add_by_target(const Algebra& algebra, const Selection& all, const Labels& labels, std::span<const Index> rows,
                   double origin, Dense& sums);

/// The sums of each unit, where units are large. Those of any fold or draw of whole units are a weighted sum of them,
/// which reads no held-out unit. Safe from many threads.
class UnitSums {
public:
    /// Each unit's sums by target, from its first target as the origin.
    using Targets = std::vector<Dense>;

    /// The number of units, or 0 if their sums would take more than a sixteenth of the room of floats.
    static std::size_t count_in(Features features, std::span<const Index> units);
    /// Borrows `design` and `units`.
    UnitSums(const Algebra& algebra, const SharedDesign& design, std::span<const Index> units, std::size_t count);

    [[nodiscard]] bool serves(const Labels& labels) const {
        return labels.classes <= all_.cols && design_.has_weights_of(labels);
    }
    /// How often a fit draws each unit. Empty unless it draws whole units, and does not balance classes.
    [[nodiscard]] std::vector<Index> copies_in(const RowWeights& weights) const;
    /// Those that were made last are kept.
    [[nodiscard]] std::shared_ptr<const Targets> targets_of(const Algebra& algebra, const Labels& labels) const;
    /// `targets` may be null.
    [[nodiscard]] RowSums of(const Algebra& algebra, std::span<const Index> copies, const Labels& labels,
                             const Targets* targets) const;
    [[nodiscard]] std::span<const Index> rows_of(std::size_t unit) const { return units_[unit].rows; }

private:
    struct Unit {
        std::vector<Index> rows;
        RowSums sums;
    };

    const SharedDesign& design_;
    Selection all_;
    std::span<const Index> unit_of_;
    std::vector<Unit> units_;
    mutable std::mutex mutex_;
    mutable std::pair<std::uint64_t, std::shared_ptr<const Targets>> kept_;  ///< After a checksum of the targets.
};

}  // namespace foldspan::models
