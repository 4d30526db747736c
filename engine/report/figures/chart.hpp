#pragma once

#include "report/figures/svg.hpp"

#include <cmath>
#include <span>
#include <string>
#include <vector>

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
    Range range{};
    double least_step = 0;
};

/// A plot of y against x, with its axes drawn.
class Chart : public Svg {
public:
    Chart(double width, double height, const Axis& x, const Axis& y);

    [[nodiscard]] Point at(double x, double y) const { return {x_(x), y_(y)}; }
    [[nodiscard]] const Scale& x() const { return x_; }
    [[nodiscard]] const Scale& y() const { return y_; }

private:
    Scale y_;
    Scale x_;
};

struct RowLabel {
    std::vector<std::string> lines{};  ///< On the left.
    std::string value{};               ///< On the right.
};

/// Labelled rows above one horizontal axis.
class RowChart : public Svg {
public:
    /// `lanes` is the number of marks that a row has room for, one above the other.
    RowChart(double width, const std::vector<RowLabel>& rows, const Axis& axis, std::size_t lanes = 1);

    [[nodiscard]] Point at(double value, std::size_t row, double lowered = 0) const;
    /// A vertical line through all rows.
    void mark(double value, std::string_view style);

private:
    double row_height_;
    double bottom_;
    Scale x_;
};

}  // namespace foldspan::report
