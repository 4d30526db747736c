#pragma once

#include "base/matrix.hpp"

#include <foldspan/dataset.hpp>

#include <stop_token>

namespace foldspan::models::trees {

/// The columns from `first` on that trees cut as one: a column of numbers, or all one-hot columns of a category.
struct Variable {
    std::size_t first = 0;
    std::size_t width = 1;

    [[nodiscard]] bool is_category() const { return width > 1; }
    /// A category's level in this row, from 1, or 0 if it has none. Scaling the columns does not change it.
    [[nodiscard]] Index level_in(const auto* row) const {
        std::size_t best = 0;
        for (std::size_t level = 0; level < width; ++level) {
            if (row[first + level] > 0 && (best == 0 || row[first + level] > row[first + best - 1])) {
                best = level + 1;
            }
        }
        return static_cast<Index>(best);
    }
};

/// Without `columns`, each of the `count` is a variable.
std::vector<Variable> variables_of(const FeatureColumns* columns, std::size_t count);

/// Each value's place among the distinct values of its variable, or its level: from 1, and 0 where it is missing.
///
/// Trees only compare ranks. Further rows, such as held-out ones, therefore change no tree.
struct Ranks {
    Ranks() = default;
    Ranks(Features features, const FeatureColumns* columns, const std::stop_token& stop);

    static std::size_t bytes(Features features);

    /// Calls `use` with a pointer to the ranks of one variable.
    decltype(auto) with_variable(std::size_t variable, const auto& use) const {
        return wide.empty() ? use(narrow.data() + variable * rows) : use(wide.data() + variable * rows);
    }

    /// For ranks that are bins: a copy row after row, with a byte for each variable in this order, in whole words.
    [[nodiscard]] AlignedVector<std::uint8_t> by_rows(std::span<const Index> order) const;
    [[nodiscard]] std::size_t row_bytes() const { return divided_up(variables.size(), 8) * 8; }

    std::size_t rows = 0;
    std::vector<Variable> variables;
    AlignedVector<std::uint16_t> narrow;  ///< Variable after variable. One of the two is empty.
    AlignedVector<std::uint32_t> wide;
};

}  // namespace foldspan::models::trees
