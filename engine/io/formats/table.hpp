#pragma once

#include "base/matrix.hpp"
#include "io/formats/frame.hpp"

#include <foldspan/read.hpp>

namespace foldspan::io {

struct Grid;

/// Named columns of cells, from a file of any format or from a frame. All coding and all checks of data come after
/// this. A file's cells are parsed when asked for: each call is a pass over the file, so ask for many numeric columns
/// at once. Cheap to copy.
class Table {
public:
    enum class Infinities { refuse, allow };

    explicit Table(Grid grid);
    /// Of `format`, only its own marks for missing values count. Throws Error if two columns have one name.
    Table(Frame frame, const FileFormat& format);

    /// "-" is standard input. `expected` names columns that the caller will look for, which helps to find the header.
    static Table read(const std::filesystem::path& path, const FileFormat& format = {},
                      const std::vector<std::string>& expected = {});
    /// As read(), from a file's bytes.
    static Table parse(std::string bytes, const std::string& file, const FileFormat& format = {},
                       const std::vector<std::string>& expected = {});

    /// The file's name, ready for a message.
    [[nodiscard]] const std::string& file() const;
    /// A column without a name is called "column 1", "column 2" and so on.
    [[nodiscard]] const std::vector<std::string>& names() const;
    /// The number of data rows; at least 1.
    [[nodiscard]] std::size_t rows() const;
    /// Whether column 0 holds row names, as R and pandas write them.
    [[nodiscard]] bool has_row_names() const;
    /// What was guessed or skipped.
    [[nodiscard]] const std::vector<std::string>& notices() const;

    /// The column of this name, whatever its case and spaces. Throws Error if there are two.
    [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
    /// As find(), but throws Error with the nearest name if there is none.
    [[nodiscard]] std::size_t column(std::string_view name) const;

    /// One cell as it is written, a mark for a gap too.
    [[nodiscard]] std::string text(std::size_t row, std::size_t column) const;
    /// A column's cells without outer spaces; a gap is empty.
    [[nodiscard]] std::vector<std::string> texts(std::size_t column) const;
    /// As texts(), but a column of numbers is spelled one way: 1, 1.0 and 1,0 all become "1".
    [[nodiscard]] std::vector<std::string> labels(std::size_t column) const;
    /// A gap is NaN. Any other cell that is no number throws Error with its place.
    [[nodiscard]] std::vector<double> numbers(std::size_t column, Infinities infinities = Infinities::refuse) const;
    /// Whole numbers from 0. Anything else, a gap too, throws Error with its place.
    [[nodiscard]] std::vector<Index> indices(std::size_t column) const;
    /// Whether every cell is a number or a gap.
    [[nodiscard]] bool is_numeric(std::size_t column) const;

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

}  // namespace foldspan::io
