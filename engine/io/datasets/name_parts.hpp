#pragma once

#include "io/datasets/selection.hpp"
#include "io/formats/table.hpp"

namespace foldspan::io {

/// Some parts of a name such as Cab_03_2, counted from 1.
struct NamePart {
    std::size_t first = 0;  ///< 0 for the whole text.
    std::size_t last = 0;
    std::string separator{};

    bool operator==(const NamePart&) const = default;
    /// As it is typed after the column's name: ":1", ":1..2" or nothing.
    [[nodiscard]] std::string suffix() const;
};

/// A column, or a part of its text.
struct Field {
    std::size_t column = 0;
    NamePart part{};
};

/// The selector without any suffix that names a part.
std::string without_part(const std::string& selector);

/// As ColumnSelector::one(), but the selector may end in a part.
Field find_field(const ColumnSelector& columns, const std::string& selector, const FileFormat& format);

/// A table, and the column of it that holds the field. Throws Error if a name has too few parts.
std::pair<Table, std::size_t> table_of(const Table& table, const Field& field);

}  // namespace foldspan::io
