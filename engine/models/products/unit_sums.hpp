#pragma once

#include "models/products/design.hpp"
#include "models/products/response.hpp"

#include <mutex>

namespace foldspan::models {

/// Weighted sums over a fit's training rows, about the shared centre.
struct RowSums {
    Dense products;  ///< The upper triangle.
    std::vector<double> values;
    Dense by_group;  ///< For each group of the response, the rows times their amounts.
};

/// The RowSums of each unit, where units are large. Those of any fold or draw of whole units are a weighted sum of
/// them, which reads no held-out unit. They are made for the first fit that brings the units. Safe from many threads.
class UnitSums {
public:
    /// With fewer rows a unit for each column, the sums would take more than a sixteenth of the room of floats.
    static constexpr std::size_t least_rows_a_column = 32;

    /// Nothing unless the units are large, and the fit weighs all rows of a unit alike.
    [[nodiscard]] std::optional<RowSums> of(const Algebra& algebra, const Selection& all, const Response& response,
                                            bool with_targets) const;

private:
    struct Unit {
        std::vector<Index> rows;
        RowSums sums;
    };
    /// What was made last, and a checksum of what it was made from.
    template <class Item>
    using Kept = std::pair<std::uint64_t, std::shared_ptr<const std::vector<Item>>>;

    [[nodiscard]] std::shared_ptr<const std::vector<Unit>> units_of(const Algebra& algebra, const Selection& all,
                                                                    std::span<const Index> units) const;
    /// Values are measured from each unit's first.
    [[nodiscard]] std::shared_ptr<const std::vector<Dense>> targets_of(const Algebra& algebra, const Selection& all,
                                                                       std::span<const Unit> units,
                                                                       const Labels& labels) const;

    mutable std::mutex mutex_;
    mutable Kept<Unit> units_;
    mutable Kept<Dense> targets_;
};

}  // namespace foldspan::models
