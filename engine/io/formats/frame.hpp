#pragma once

#include <foldspan/matrix.hpp>

#include <limits>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace foldspan::io {

/// A column's distinct labels, in order of first appearance, and which of them each row has.
struct Factor {
    static constexpr Index gap = std::numeric_limits<Index>::max();

    std::vector<std::string> levels{};
    std::vector<Index> codes{};
    std::string respaced{};  ///< A label that is written with different outer spaces, if there is one.

    /// One a row; a gap is empty.
    [[nodiscard]] std::vector<std::string> labels() const;
};

/// Cells whose types are known: those of a .npy matrix, or of a caller's array or data frame.
struct Frame {
    std::string name{};                     ///< For messages.
    std::vector<std::string> names{};       ///< Of the columns; empty if they have none.
    std::map<std::size_t, Factor> texts{};  ///< By column.
    std::vector<std::size_t> categories{};  ///< Those of the texts that are declared to be categories.
    MatrixView numbers{};                   ///< All rows of the other columns, in their order.
    std::shared_ptr<const void> owner{};    ///< Keeps the numbers alive.
    std::size_t counts_from = 0;            ///< The number that messages give the first row and column.
    std::string mapped{};                   ///< The path of the file whose own pages the numbers are, if any.
};

}  // namespace foldspan::io
