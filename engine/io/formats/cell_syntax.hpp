#pragma once

#include "io/formats/delimited.hpp"

#include <foldspan/read.hpp>

#include <algorithm>

namespace foldspan::io {

enum class CellKind {
    gap,
    number,
    infinity,
    odd_number,  ///< Meant as a number, but with other marks than the file's, a currency sign, % or brackets.
    word,
};

struct CellValue {
    CellKind kind = CellKind::gap;
    double number = 0;  ///< NaN unless the kind is number or infinity.
};

struct NumberMarks {
    char decimal = '.';
    char thousands = '\0';  ///< Spaces and apostrophes group digits anyway, since they can mean nothing else.
};

/// The value of a number that is the whole of `text`, which may be infinite.
std::optional<double> parse_number(std::string_view text, NumberMarks marks);

/// A cell's text without outer blanks, doubled quotes or the apostrophe of guarded().
std::string cell_text(Cell cell);

/// Whether the text is one of the marks for a gap that need no FileFormat::missing.
bool is_usual_gap(std::string_view text);

/// With an apostrophe in front if a spreadsheet would take it for a formula, or a reader for a gap.
std::string guarded(std::string_view text);

/// How one file spells numbers and gaps.
class CellSyntax {
public:
    CellSyntax() = default;
    CellSyntax(NumberMarks marks, const FileFormat& format, bool has_usual_gaps = true);

    [[nodiscard]] NumberMarks marks() const { return marks_; }
    [[nodiscard]] CellValue value(Cell cell) const;
    [[nodiscard]] bool marks_gap(double number) const { return std::ranges::count(gap_numbers_, number) > 0; }
    [[nodiscard]] bool marks_gap(std::string_view text) const { return std::ranges::count(gap_texts_, text) > 0; }
    [[nodiscard]] bool was_given(const std::string& mark) const { return std::ranges::count(given_, mark) > 0; }
    [[nodiscard]] bool has_gap_numbers() const { return !gap_numbers_.empty(); }

    /// The cell's text; empty for a gap.
    [[nodiscard]] std::string text(Cell cell) const;
    /// As text(), with a decimal point, and whole numbers without one. Other digits stay: 007 and 1.10 may be names.
    [[nodiscard]] std::string label(Cell cell) const;

private:
    NumberMarks marks_;
    std::vector<std::string> gap_texts_;
    std::vector<double> gap_numbers_;
    std::vector<std::string> given_;  ///< FileFormat::missing.
};

}  // namespace foldspan::io
