#pragma once

#include "base/matrix.hpp"
#include "io/formats/grid.hpp"

#include <limits>
#include <map>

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

/// How many of a column's cells are of each kind. An infinity is none of these, since Inf may be a label.
struct Census {
    std::size_t gaps = 0;
    std::size_t numbers = 0;  ///< Odd ones too.
    std::size_t words = 0;
};

/// Named columns of cells, from a file of any format or from a frame. All coding and all checks of data come after
/// this. A file's cells are parsed when asked for: each call is a pass over the file, so ask for many numeric columns
/// at once. Cheap to copy.
class Table {
public:
    enum class Infinities { refuse, allow };

    explicit Table(Grid grid) : grid_(std::make_shared<const Grid>(std::move(grid))) {}
    /// Of `format`, only its own marks for missing values count. Throws Error if two columns have one name.
    Table(Frame frame, const FileFormat& format);

    /// "-" is standard input. `expected` names columns that the caller will look for, which helps to find the header.
    static Table read(const std::filesystem::path& path, const FileFormat& format = {},
                      const std::vector<std::string>& expected = {});
    /// As read(), from a file's bytes.
    static Table parse(std::string bytes, const std::string& file, const FileFormat& format = {},
                       const std::vector<std::string>& expected = {});

    /// The file's name, ready for a message.
    [[nodiscard]] const std::string& file() const { return grid_->file; }
    /// A column without a name is called "column 1", "column 2" and so on.
    [[nodiscard]] const std::vector<std::string>& names() const { return grid_->names; }
    /// The number of data rows; at least 1.
    [[nodiscard]] std::size_t rows() const { return frame_ ? frame_->numbers.rows : grid_->records.size(); }
    /// Whether column 0 holds row names, as R and pandas write them.
    [[nodiscard]] bool has_row_names() const { return grid_->row_names; }
    /// What was guessed or skipped.
    [[nodiscard]] const std::vector<std::string>& notices() const { return grid_->notices; }

    /// The column of this name, whatever its case and spaces. Throws Error if there are two.
    [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
    /// As find(), but throws Error with the nearest name if there is none.
    [[nodiscard]] std::size_t column(std::string_view name) const;

    /// One cell as it is written, a mark for a gap too.
    [[nodiscard]] std::string text(std::size_t row, std::size_t column) const;
    /// A column's cells without outer spaces; a gap is empty.
    [[nodiscard]] std::vector<std::string> texts(std::size_t column) const;
    /// As texts(), but a column of numbers is spelled one way: 1, 1.0 and 1,0 all become "1".
    [[nodiscard]] std::vector<std::string> labels(std::size_t column) const { return factor(column).labels(); }
    [[nodiscard]] Factor factor(std::size_t column) const;
    /// A gap is NaN. Any other cell that is no number throws Error with its place.
    [[nodiscard]] std::vector<double> numbers(std::size_t column, Infinities infinities = Infinities::refuse) const;
    [[nodiscard]] Census census(std::size_t column) const;
    /// Whether every cell is a number or a gap.
    [[nodiscard]] bool is_numeric(std::size_t column) const { return census(column).words == 0; }

    /// "data.csv, line 7" and "data.csv, line 7, column 3 ('fat')", to start a message. `row` counts data rows from 0.
    [[nodiscard]] std::string place(std::size_t row) const;
    [[nodiscard]] std::string place(std::size_t row, std::size_t column) const;

    /// For a frame, it has all but the bytes and the records.
    [[nodiscard]] const Grid& grid() const { return *grid_; }
    /// Null for text.
    [[nodiscard]] const Frame* frame() const { return frame_.get(); }
    /// Where a frame's column lies among its numbers; nothing for one of text.
    [[nodiscard]] std::optional<std::size_t> number_column(std::size_t column) const;

private:
    std::shared_ptr<const Grid> grid_;
    std::shared_ptr<const Frame> frame_;
};

/// NaN is a gap.
Factor factor_of(const std::vector<double>& values);

// Passes over chosen cells of a table. Rows are rising, and columns distinct.

std::vector<Factor> read_factors(const Table& table, std::span<const Index> rows, std::span<const std::size_t> columns);
Factor read_factor(const Table& table, std::span<const Index> rows, std::size_t column);
/// As read_factor(), but the first gap throws Error with its place and the `complaint`.
Factor read_filled(const Table& table, std::span<const Index> rows, std::size_t column, std::string_view complaint);

std::vector<Census> take_census(const Table& table, std::span<const Index> rows, std::span<const std::size_t> columns);

/// Where a column of the table goes in a matrix.
struct Placement {
    std::size_t column = 0;
    std::size_t slot = 0;
};

/// Parses in parallel. A gap is NaN. The first cell that is no number throws Error, with `remedy` at its end.
void read_numbers(const Table& table, std::span<const Index> rows, std::vector<Placement> placements, MutableRows out,
                  Table::Infinities infinities = Table::Infinities::refuse, std::string_view remedy = {});
std::vector<double> read_numbers(const Table& table, std::span<const Index> rows, std::size_t column,
                                 Table::Infinities infinities = Table::Infinities::refuse);

}  // namespace foldspan::io
