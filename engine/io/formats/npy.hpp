#pragma once

#include "io/formats/grid.hpp"

namespace foldspan::io {

bool is_npy(std::string_view bytes);

/// A NumPy array of one or two dimensions, read in place. One dimension is one column.
class NpyArray {
public:
    /// Throws Error for a damaged file, and for objects, records and complex numbers.
    NpyArray(Bytes bytes, std::string file, bool transpose);

    [[nodiscard]] const std::string& file() const { return file_; }
    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t cols() const { return cols_; }
    [[nodiscard]] bool holds_text() const { return kind_ == 'U' || kind_ == 'S'; }
    [[nodiscard]] double number(std::size_t row, std::size_t col) const;

    /// The items, if they are row-major doubles as this machine stores them. `owner` is set to what keeps them alive.
    /// They stay as they are whatever becomes of the file.
    [[nodiscard]] std::optional<Rows> as_rows(std::shared_ptr<const void>& owner) const;

    /// `format` with each number that marks a gap also as this array would store it.
    [[nodiscard]] FileFormat with_stored_marks(FileFormat format) const;

    /// The array as a table without a header.
    [[nodiscard]] Grid to_grid(const FileFormat& format) const;

private:
    void read_type(std::string_view descriptor);
    [[nodiscard]] std::string_view item(std::size_t row, std::size_t col) const;
    [[nodiscard]] std::uint64_t bits(std::string_view item) const;
    [[nodiscard]] std::int64_t signed_value(std::string_view item) const;
    [[nodiscard]] std::string text(std::size_t row, std::size_t col) const;

    Bytes bytes_;  ///< From the first item on.
    std::string file_;
    std::size_t rows_ = 0;
    std::size_t cols_ = 0;
    bool column_major_ = false;
    bool big_endian_ = false;
    char kind_ = 'f';
    std::size_t item_bytes_ = 0;
};

}  // namespace foldspan::io
