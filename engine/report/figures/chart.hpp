#pragma once

#include "report/figures/axis.hpp"
#include "report/figures/svg.hpp"

namespace foldspan::report {

struct Axis {
    std::string title{};
    Range range{};
    double least_step = 0;
};

/// A plot of y against x, with its axes drawn.
class Chart {
public:
    Chart(double width, double height, const Axis& x, const Axis& y);

    [[nodiscard]] Point at(double x, double y) const { return {x_(x), y_(y)}; }
    [[nodiscard]] const Scale& x() const { return x_; }
    [[nodiscard]] const Scale& y() const { return y_; }
    [[nodiscard]] Svg& svg() { return svg_; }

private:
    Scale y_;
    Scale x_;
    Svg svg_;
};

struct RowLabel {
    std::vector<std::string> lines{};  ///< On the left.
    std::string value{};               ///< On the right.
};

/// Labelled rows above one horizontal axis.
class RowChart {
public:
    /// `lanes` is the number of marks that a row has room for, one above the other.
    RowChart(double width, const std::vector<RowLabel>& rows, const Axis& axis, std::size_t lanes = 1);

    [[nodiscard]] Point at(double value, std::size_t row, double lowered = 0) const;
    /// A vertical line through all rows.
    void mark(double value, std::string_view style);
    [[nodiscard]] Svg& svg() { return svg_; }

private:
    double row_height_;
    double bottom_;
    Scale x_;
    Svg svg_;
};

}  // namespace foldspan::report
