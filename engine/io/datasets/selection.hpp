#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foldspan::io {

/// Each column's wavenumber, or NaN: names that are numbers; else numbers within names, such as "NIR.900 nm", if they
/// are large or have the unit of an axis, and so do not merely count, as in M1, M2.
std::vector<double> axis_of(const std::vector<std::string>& names);

/// What is left of a name without its number: the same for all columns of one spectrum.
std::string stem_of(const std::string& name);

/// What a name's unit measures, as in "Wavelength (nm)"; empty if it has none.
std::string unit_of_axis(const std::string& name);

/// Finds the columns that a user names. A name wins over a position or a range that is spelled the same.
class ColumnSelector {
public:
    /// `names` must outlive this.
    ColumnSelector(const std::vector<std::string>& names, std::string file);

    /// By name, or by position from 1; -1 is the last.
    [[nodiscard]] std::optional<std::size_t> find(std::string_view selector) const;
    /// As find(), but throws Error with the nearest name.
    [[nodiscard]] std::size_t one(std::string_view selector) const;
    /// For each column, whether a selector covers it: singly, in a range of columns, or in a span of wavenumbers.
    [[nodiscard]] std::vector<bool> many(const std::vector<std::string>& selectors) const;
    /// The columns that many() marks, rising.
    [[nodiscard]] std::vector<std::size_t> columns(const std::vector<std::string>& selectors) const;

private:
    [[nodiscard]] bool on_axis(double number) const;
    bool mark_range(std::string_view first, std::string_view last, std::vector<bool>& marks) const;

    const std::vector<std::string>* names_;
    std::string file_;
    std::vector<double> axis_;  ///< Each column's wavenumber, or NaN.
};

}  // namespace foldspan::io
