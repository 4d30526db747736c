#include "report/figures/axis.hpp"

#include "report/content/digits.hpp"
#include "report/figures/svg.hpp"

#include <algorithm>
#include <utility>

namespace foldspan::report {
namespace {

/// Keeps every difference and product below finite.
constexpr double largest = 1e300;
constexpr double smallest_span = 1e-290;

Range padded(Range range) {
    if (range.low > range.high) {
        range = {0, 1};
    }
    const double size = std::max(std::abs(range.low), std::abs(range.high));
    const double span = range.high - range.low;
    if (span < smallest_span || span < 1e-10 * size) {
        const double half = size < smallest_span ? 1 : size / 10;
        return {range.low - half, range.high + half};
    }
    return {range.low - span / 30, range.high + span / 30};
}

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-9)); }

std::vector<Tick> ticks_every(double step, const Range& range) {
    const double size = std::max(std::abs(range.low), std::abs(range.high));
    const bool needs_exponent = size >= 1e6 || size < 1e-3;
    std::vector<Tick> ticks;
    const auto last = static_cast<std::int64_t>(std::floor(range.high / step));
    for (auto multiple = static_cast<std::int64_t>(std::ceil(range.low / step)); multiple <= last; ++multiple) {
        const double value = static_cast<double>(multiple) * step;
        const std::string text = needs_exponent && multiple != 0
                                     ? with_exponent(value, exponent_of(std::abs(value)) - exponent_of(step))
                                     : with_decimals(value, needs_exponent ? 0 : -exponent_of(step));
        ticks.push_back({value, typeset(text)});
    }
    return ticks;
}

}  // namespace

std::vector<double> finite_sorted(std::vector<double> values) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    std::ranges::sort(values);
    return values;
}

void Range::include(double value) {
    if (std::isfinite(value)) {
        low = std::min(low, std::clamp(value, -largest, largest));
        high = std::max(high, std::clamp(value, -largest, largest));
    }
}

void Range::include(std::span<const double> values) {
    for (const double value : values) {
        include(value);
    }
}

Scale::Scale(Range range, double from, double to) : range_(padded(range)), from_(from), to_(to) {}

double Scale::operator()(double value) const {
    const double share = (std::clamp(value, range_.low, range_.high) - range_.low) / (range_.high - range_.low);
    return from_ + share * (to_ - from_);
}

std::vector<Tick> Scale::ticks(bool side_by_side, double least_step) const {
    constexpr double most_ticks = 9;
    constexpr double least_room = 30;
    const double span = range_.high - range_.low;
    const double power = std::pow(10.0, exponent_of(std::max(span / most_ticks, least_step)));
    std::vector<Tick> ticks;
    for (const double factor : {1, 2, 5, 10, 20, 50, 100}) {
        const double step = factor * power;
        std::vector<Tick> finer = std::exchange(ticks, ticks_every(step, range_));
        // One tick gives no sense of scale.
        if (ticks.size() < 2 && finer.size() >= 2) {
            return {finer.front(), finer.back()};
        }
        double room = least_room;
        for (const Tick& tick : ticks) {
            room = std::max(room, side_by_side ? text_width(tick.text, 11) + 12 : 0);
        }
        if (span / step <= most_ticks && step / span * std::abs(to_ - from_) >= room) {
            break;
        }
    }
    return ticks;
}

}  // namespace foldspan::report
