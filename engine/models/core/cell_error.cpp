#include "models/core/cell_error.hpp"

#include "base/text.hpp"

namespace foldspan::models {
namespace {

std::string place(std::size_t row, std::size_t column, const Source& source) {
    const std::size_t number = row < source.row_numbers.size() ? source.row_numbers[row] : row;
    if (column == CellError::no_column) {
        return fmt::format("a value in row {} (counted from 0)", number);
    }
    if (column < source.features.size()) {
        return fmt::format("row {} (counted from 0), column {}", number, in_quotes(source.features[column]));
    }
    return fmt::format("row {}, feature {} (both counted from 0)", number, column);
}

}  // namespace

CellError::CellError(std::size_t row, std::size_t column, const std::string& problem, const Source& source)
    : Error(place(row, column, source) + " " + problem), row_(row), column_(column), problem_(problem) {}

}  // namespace foldspan::models
