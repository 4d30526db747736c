#pragma once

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

}  // namespace foldspan::report
