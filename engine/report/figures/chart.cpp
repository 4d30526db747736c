#include "report/figures/chart.hpp"

#include <algorithm>

namespace foldspan::report {
namespace {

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

double left_margin(const Scale& y, const Axis& axis) {
    double widest = 0;
    for (const Tick& tick : y.ticks(false, axis.least_step)) {
        widest = std::max(widest, text_width(tick.text, tick_font));
    }
    return line_height + gap + widest;
}

double row_height_for(const std::vector<RowLabel>& rows, std::size_t lanes) {
    for (const RowLabel& row : rows) {
        lanes = std::max(lanes, row.lines.size());
    }
    return 7 + line_height * static_cast<double>(lanes);
}

Scale scale_between_labels(double width, const std::vector<RowLabel>& rows, const Axis& axis) {
    double left = 0;
    double right = 0;
    for (const RowLabel& row : rows) {
        for (const std::string& line : row.lines) {
            left = std::max(left, text_width(line));
        }
        right = std::max(right, text_width(row.value));
    }
    return {axis.range, std::min(left, 0.4 * width) + gap, width - std::min(right, 0.4 * width) - gap};
}

}  // namespace

Chart::Chart(double width, double height, const Axis& x, const Axis& y)
    : y_(y.range, height - axis_height, top),
      x_(x.range, left_margin(y_, y), width - top),
      svg_(width, height, y.title + " against " + x.title) {
    draw_x_axis(svg_, x_, x, y_.from(), width);
    Path grid;
    Path rule;
    rule.move({x_.from(), y_.from()}).line({x_.from(), y_.to()});
    for (const auto& [value, text] : y_.ticks(false, y.least_step)) {
        grid.move({x_.from(), y_(value)}).line({x_.to(), y_(value)});
        rule.move({x_.from() - tick_length, y_(value)}).line({x_.from(), y_(value)});
        svg_.text({x_.from() - tick_length - 3, y_(value)}, text, "end tick");
    }
    svg_.draw(grid, "grid");
    svg_.draw(rule, "axis");
    svg_.upright_text({line_height / 2, (y_.from() + y_.to()) / 2}, fitted(y.title, y_.from() + top), "mid");
}

RowChart::RowChart(double width, const std::vector<RowLabel>& rows, const Axis& axis, std::size_t lanes)
    : row_height_(row_height_for(rows, lanes)),
      bottom_(top + row_height_ * static_cast<double>(rows.size())),
      x_(scale_between_labels(width, rows, axis)),
      svg_(width, bottom_ + axis_height, axis.title + ", row by row") {
    draw_x_axis(svg_, x_, axis, bottom_, width);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const double middle = at(0, i).y;
        double y = middle - (line_height - 2) * (static_cast<double>(rows[i].lines.size()) - 1) / 2;
        for (const std::string& line : rows[i].lines) {
            svg_.text({x_.from() - gap + 2, y}, fitted(line, x_.from() - gap + 1), "end");
            y += line_height - 2;
        }
        if (!rows[i].value.empty()) {
            svg_.text({width - 1, middle}, fitted(rows[i].value, width - x_.to() - gap + 1), "end");
        }
    }
}

Point RowChart::at(double value, std::size_t row, double lowered) const {
    return {x_(value), top + row_height_ * (static_cast<double>(row) + 0.5) + lowered};
}

void RowChart::mark(double value, std::string_view style) {
    svg_.line({x_(value), top - 4}, {x_(value), bottom_}, style);
}

}  // namespace foldspan::report
