#pragma once

#include <foldspan/dataset.hpp>
#include <foldspan/error.hpp>

#include <limits>

namespace foldspan::models {

/// A value that a step cannot take. The step knows only the rows it was handed, so callers say which those were.
class CellError : public Error {
public:
    /// `problem` continues "row 3, feature 5 ", and gives the remedy. Columns are named where `source` has names.
    CellError(std::size_t row, std::size_t column, const std::string& problem, const Source& source = {});

    [[nodiscard]] CellError among(std::span<const Index> rows) const { return {rows[row_], column_, problem_.what()}; }
    [[nodiscard]] CellError after(std::size_t rows) const { return {rows + row_, column_, problem_.what()}; }
    [[nodiscard]] CellError in(const Source& source) const { return {row_, column_, problem_.what(), source}; }

    /// For a column that a step has made or moved, which no name or number of the data's would find.
    [[nodiscard]] CellError without_column() const { return {row_, no_column, problem_.what()}; }

    static constexpr std::size_t no_column = std::numeric_limits<std::size_t>::max();

private:
    std::size_t row_;
    std::size_t column_;
    std::runtime_error problem_;  // Unlike a string, it can be copied without throwing.
};

/// Runs `work` on a copy of `rows`; a CellError then names the row that was copied.
template <class Work>
auto on_rows(std::span<const Index> rows, const Work& work) {
    try {
        return work();
    } catch (const CellError& error) {
        throw error.among(rows);
    }
}

}  // namespace foldspan::models
