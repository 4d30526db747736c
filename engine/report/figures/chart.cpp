#include "report/figures/chart.hpp"

#include "base/lists.hpp"
#include "report/content/digits.hpp"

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

constexpr double top = 8;
constexpr double axis_height = 42;
constexpr double tick_length = 4;
constexpr double tick_font = 11;
constexpr double line_height = 16;
constexpr double gap = 12;

void draw_x_axis(Svg& svg, const Scale& scale, const Axis& axis, double bottom, double width) {
    Path grid;
    Path rule;
    rule.move({scale.from(), bottom}).line({scale.to(), bottom});
    for (const auto& [value, text] : scale.ticks(true, axis.least_step)) {
        const double x = scale(value);
        grid.move({x, top}).line({x, bottom});
        rule.move({x, bottom}).line({x, bottom + tick_length});
        svg.text({std::min(x, width - text_width(text, tick_font) / 2), bottom + 13}, text, "mid tick");
    }
    svg.draw(grid, "grid");
    svg.draw(rule, "axis");
    const std::string title = fitted(axis.title, width);
    const double half = text_width(title) / 2;
    svg.text({std::max(half, std::min((scale.from() + scale.to()) / 2, width - half)), bottom + 32}, title, "mid");
}

double widest_of(const std::vector<Tick>& ticks) {
    return most_of(ticks, [](const Tick& tick) { return text_width(tick.text, tick_font); });
}

double row_height_for(const std::vector<RowLabel>& rows, std::size_t lanes) {
    lanes = std::max(lanes, most_of(rows, [](const RowLabel& row) { return row.lines.size(); }));
    return 7 + line_height * static_cast<double>(lanes);
}

Scale scale_between_labels(double width, const std::vector<RowLabel>& rows, const Axis& axis) {
    const double left = most_of(rows, [](const RowLabel& row) {
        return most_of(row.lines, [](const std::string& line) { return text_width(line); });
    });
    const double right = most_of(rows, [](const RowLabel& row) { return text_width(row.value); });
    return {axis.range, std::min(left, 0.4 * width) + gap, width - std::min(right, 0.4 * width) - gap};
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
        const double room = std::max(least_room, side_by_side ? widest_of(ticks) + 12 : 0);
        if (span / step <= most_ticks && step / span * std::abs(to_ - from_) >= room) {
            break;
        }
    }
    return ticks;
}

Chart::Chart(double width, double height, const Axis& x, const Axis& y)
    : Svg(width, height, y.title + " against " + x.title),
      y_(y.range, height - axis_height, top),
      x_(x.range, line_height + gap + widest_of(y_.ticks(false, y.least_step)), width - top) {
    draw_x_axis(*this, x_, x, y_.from(), width);
    Path grid;
    Path rule;
    rule.move({x_.from(), y_.from()}).line({x_.from(), y_.to()});
    for (const auto& [value, label] : y_.ticks(false, y.least_step)) {
        grid.move({x_.from(), y_(value)}).line({x_.to(), y_(value)});
        rule.move({x_.from() - tick_length, y_(value)}).line({x_.from(), y_(value)});
        text({x_.from() - tick_length - 3, y_(value)}, label, "end tick");
    }
    draw(grid, "grid");
    draw(rule, "axis");
    upright_text({line_height / 2, (y_.from() + y_.to()) / 2}, fitted(y.title, y_.from() + top), "mid");
}

RowChart::RowChart(double width, const std::vector<RowLabel>& rows, const Axis& axis, std::size_t lanes)
    : Svg(width, top + row_height_for(rows, lanes) * static_cast<double>(rows.size()) + axis_height,
          axis.title + ", row by row"),
      row_height_(row_height_for(rows, lanes)),
      bottom_(top + row_height_ * static_cast<double>(rows.size())),
      x_(scale_between_labels(width, rows, axis)) {
    draw_x_axis(*this, x_, axis, bottom_, width);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const double middle = at(0, i).y;
        double y = middle - (line_height - 2) * (static_cast<double>(rows[i].lines.size()) - 1) / 2;
        for (const std::string& line : rows[i].lines) {
            text({x_.from() - gap + 2, y}, fitted(line, x_.from() - gap + 1), "end");
            y += line_height - 2;
        }
        if (!rows[i].value.empty()) {
            text({width - 1, middle}, fitted(rows[i].value, width - x_.to() - gap + 1), "end");
        }
    }
}

Point RowChart::at(double value, std::size_t row, double lowered) const {
    return {x_(value), top + row_height_ * (static_cast<double>(row) + 0.5) + lowered};
}

void RowChart::mark(double value, std::string_view style) { line({x_(value), top - 4}, {x_(value), bottom_}, style); }

}  // namespace foldspan::report
