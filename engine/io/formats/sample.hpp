#pragma once

#include "io/formats/cell_syntax.hpp"

namespace foldspan::io {

struct SampleRow {
    Record record{};
    std::vector<Cell> cells{};
    std::size_t filled = 0;  ///< The number of cells that are not empty.
    std::size_t extent = 0;  ///< The number of cells up to the last of those.

    /// Past the row's end, cells are empty.
    [[nodiscard]] Cell cell(std::size_t column) const { return column < cells.size() ? cells[column] : Cell{}; }
};

/// The first records of a text, from which its form is guessed.
using Sample = std::vector<SampleRow>;

/// Ends early at a record that cannot be read; only if that is the first does it throw Error.
Sample take_sample(RecordScanner scanner, char delimiter);

/// The number of cells in the table's rows, as opposed to those of titles and comments.
std::size_t usual_width(const Sample& sample);

/// The names that a caller will look for in a header. Numbers are left out, since data holds those too.
class ExpectedNames {
public:
    explicit ExpectedNames(const std::vector<std::string>& names);

    [[nodiscard]] bool empty() const { return keys_.empty(); }
    /// The first cell of the row that holds one of the names.
    [[nodiscard]] std::optional<std::size_t> find_in(const SampleRow& row) const;

private:
    std::vector<std::string> keys_;
};

}  // namespace foldspan::io
