#pragma once

#include "report/content/digits.hpp"
#include "report/figures/svg.hpp"

#include <cmath>
#include <variant>

namespace foldspan::report {

std::vector<double> finite_sorted(std::vector<double> values);

/// The finite values seen so far.
struct Range {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;

    void include(double value);
    void include(std::span<const double> values);
};

/// Of any numbers and lists of numbers.
Range range_of(const auto&... values) {
    Range range;
    (range.include(values), ...);
    return range;
}

struct Tick {
    double value = 0;
    std::string text{};
};

/// Places values between two pixel positions, with a little room at both ends.
class Scale {
public:
    /// `range` may be empty or a single value.
    Scale(Range range, double from, double to);

    /// A value beyond the range lands on its end.
    [[nodiscard]] double operator()(double value) const;
    [[nodiscard]] double from() const { return from_; }
    [[nodiscard]] double to() const { return to_; }
    [[nodiscard]] const Range& range() const { return range_; }

    /// Round values, as many as fit with their labels side by side or above each other. `least_step` is 1 for counts.
    [[nodiscard]] std::vector<Tick> ticks(bool side_by_side, double least_step = 0) const;

private:
    Range range_;
    double from_;
    double to_;
};

struct Axis {
    std::string title{};
    Range range{};  ///< The least that it spans. It grows to hold the chart's shapes.
    double least_step = 0;
};

// Lines across a whole chart, or nothing if the value is not finite. On a chart, ±HUGE_VAL stands for an edge.
Shape horizontal(double y, std::string style = "guide");
Shape vertical(double x, std::string style = "guide");

/// A plot of y against x. Its width is left to the page.
struct Chart {
    Axis x{};
    Axis y{};
    std::vector<Shape> shapes{};  ///< The last lies on top.
    double height = 330;          ///< Or the width, if that is less.
    /// The first few are written beside their points, so long as no two meet.
    std::vector<std::pair<Point, std::string>> names{};
};

struct RowLabel {
    std::vector<std::string> lines{};  ///< On the left.
    std::string value{};               ///< On the right.
};

/// Labelled rows above one horizontal axis. The y of a point is the number of its row, from 0 at the top.
struct RowChart {
    Axis x{};
    std::vector<RowLabel> rows{};
    std::vector<Shape> shapes{};
    std::size_t lanes = 1;  ///< The marks that a row has room for, one above the other.
};

struct ForestRow {
    std::vector<std::string> label;
    Value value;
    bool is_filled = true;
};

/// A point with its interval in each row, and a guide at a finite `reference`. Without `digits`, the rows decide them.
RowChart forest_chart(const std::vector<ForestRow>& rows, Axis axis, double reference,
                      std::optional<Digits> digits = {});

/// Points joined from left to right, each with a bar for its interval.
Chart curve_chart(Axis x, Axis y, Points points);

using Drawing = std::variant<Chart, RowChart, Svg>;

/// An Svg keeps the width that it has.
Svg svg_of(const Drawing& drawing, double width);

}  // namespace foldspan::report
