#include "report/figures/chart.hpp"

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
    for (const auto& [value, text] : scale.ticks(true, axis.least_step)) {
        const double x = scale(value);
        svg.draw(line({{x, top}, {x, bottom}}, "grid"));
        svg.draw(line({{x, bottom}, {x, bottom + tick_length}}, "axis"));
        svg.text({std::min(x, width - text_width(text, tick_font) / 2), bottom + 13}, text, "mid tick");
    }
    svg.draw(line({{scale.from(), bottom}, {scale.to(), bottom}}, "axis"));
    const std::string title = fitted(axis.title, width);
    const double half = text_width(title) / 2;
    svg.text({std::max(half, std::min((scale.from() + scale.to()) / 2, width - half)), bottom + 32}, title, "mid");
}

double widest_of(const std::vector<Tick>& ticks) {
    return most_of(ticks, [](const Tick& tick) { return text_width(tick.text, tick_font); });
}

Range grown(Range range, const std::vector<Shape>& shapes, double Point::* coordinate) {
    for (const Shape& shape : shapes) {
        for (const Points& run : shape.runs) {
            range.include(mapped(run, coordinate));
        }
    }
    return range;
}

void draw_shapes(Svg& svg, const std::vector<Shape>& shapes, const Scale& x, const auto& y) {
    for (Shape shape : shapes) {
        for (Points& run : shape.runs) {
            run = mapped(run, [&](const Point& point) { return Point{x(point.x), y(point.y)}; });
        }
        svg.draw(shape);
    }
}

void draw_names(Svg& svg, const Chart& chart, const Scale& x, const Scale& y) {
    constexpr std::size_t most = 12;
    constexpr double space = 6;
    std::vector<std::pair<Point, double>> taken;  // The middle and the width of each.
    const auto shown = fitted_apart(mapped(chart.names, [](const auto& named) { return named.second; }), 120);
    for (const auto& [point, text] : chart.names) {
        const std::string& name = shown.at(text);
        const double width = text_width(name, tick_font);
        const double side = x(point.x) + space + width < x.to() ? 1 : -1;
        const Point middle{x(point.x) + side * (space + width / 2), std::min(y(point.y), y.from() - space)};
        const auto meets = [&](const auto& other) {
            return std::abs(middle.x - other.first.x) < (width + other.second) / 2 &&
                   std::abs(middle.y - other.first.y) < line_height - 1;
        };
        if (taken.size() < most && std::ranges::none_of(taken, meets)) {
            svg.text({x(point.x) + side * space, middle.y}, name, side > 0 ? "tick" : "end tick");
            taken.emplace_back(middle, width);
        }
    }
}

Svg drawn(const Chart& chart, double width) {
    const double height = std::min(chart.height, width);
    const Scale y(grown(chart.y.range, chart.shapes, &Point::y), height - axis_height, top);
    const std::vector<Tick> ticks = y.ticks(false, chart.y.least_step);
    const double left = line_height + gap + widest_of(ticks);
    const Scale x(grown(chart.x.range, chart.shapes, &Point::x), left, width - top);
    Svg svg(width, height, chart.y.title + " against " + chart.x.title);
    draw_x_axis(svg, x, chart.x, y.from(), width);
    for (const auto& [value, label] : ticks) {
        svg.draw(line({{left, y(value)}, {x.to(), y(value)}}, "grid"));
        svg.draw(line({{left - tick_length, y(value)}, {left, y(value)}}, "axis"));
        svg.text({left - tick_length - 3, y(value)}, label, "end tick");
    }
    svg.draw(line({{left, y.from()}, {left, y.to()}}, "axis"));
    svg.upright_text({line_height / 2, (y.from() + y.to()) / 2}, fitted(chart.y.title, y.from() + top), "mid");
    draw_shapes(svg, chart.shapes, x, y);
    draw_names(svg, chart, x, y);
    return svg;
}

Svg drawn(const RowChart& chart, double width) {
    const std::vector<RowLabel>& rows = chart.rows;
    const std::size_t lanes =
        std::max(chart.lanes, most_of(rows, [](const RowLabel& row) { return row.lines.size(); }));
    const double row_height = 7 + line_height * static_cast<double>(lanes);
    const double bottom = top + row_height * static_cast<double>(rows.size());
    const auto y = [&](double row) { return std::clamp(top + row_height * (row + 0.5), top, bottom); };
    const auto room_for = [&](const std::string& text) { return std::min(text_width(text), 0.4 * width); };
    std::vector<std::string> lines;
    std::ranges::for_each(rows, [&](const RowLabel& row) { append(lines, row.lines); });
    const double left = most_of(lines, room_for);
    const auto shown = fitted_apart(lines, left + 1);
    const double right = most_of(rows, [&](const RowLabel& row) { return room_for(row.value); });
    const Scale x(grown(chart.x.range, chart.shapes, &Point::x), left + gap, width - right - gap);
    Svg svg(width, bottom + axis_height, chart.x.title + ", row by row");
    draw_x_axis(svg, x, chart.x, bottom, width);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const double middle = y(static_cast<double>(i));
        double place = middle - (line_height - 2) * (static_cast<double>(rows[i].lines.size()) - 1) / 2;
        for (const std::string& text : rows[i].lines) {
            svg.text({left + 2, place}, shown.at(text), "end");
            place += line_height - 2;
        }
        if (!rows[i].value.empty()) {
            svg.text({width - 1, middle}, fitted(rows[i].value, right + 1), "end");
        }
    }
    draw_shapes(svg, chart.shapes, x, y);
    return svg;
}

Svg drawn(Svg svg, double /*width*/) { return svg; }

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

Shape horizontal(double y, std::string style) {
    return std::isfinite(y) ? Shape{std::move(style), {Points{{-HUGE_VAL, y}, {HUGE_VAL, y}}}} : Shape{};
}

Shape vertical(double x, std::string style) {
    return std::isfinite(x) ? Shape{std::move(style), {Points{{x, -HUGE_VAL}, {x, HUGE_VAL}}}} : Shape{};
}

RowChart forest_chart(const std::vector<ForestRow>& rows, Axis axis, double reference, std::optional<Digits> digits) {
    Digits own;
    std::ranges::for_each(rows, [&](const ForestRow& row) { own.include(row.value); });
    RowChart chart{.x = std::move(axis), .shapes = {vertical(reference)}};
    for (const auto& [label, value, is_filled] : rows) {
        const auto y = static_cast<double>(chart.rows.size());
        chart.rows.push_back({label, typeset(digits.value_or(own).round(value).text())});
        if (std::isfinite(value.estimate) && (std::isfinite(value.low) || std::isfinite(value.high))) {
            // A missing end has no bound, so its line runs to the edge.
            const Points ends{{std::fmax(value.low, -HUGE_VAL), y}, {std::fmin(value.high, HUGE_VAL), y}};
            chart.shapes.push_back({"interval", {ends}});
        }
        chart.shapes.push_back(marks({{value.estimate, y}}, is_filled ? "point" : "point open", disc));
    }
    return chart;
}

Chart curve_chart(Axis x, Axis y, Points points) {
    points = placed(std::move(points));
    std::ranges::stable_sort(points, {}, &Point::x);
    return {
        std::move(x), std::move(y), {ranges(points, "axis"), line(points, "curve line0"), marks(points, "dots")}, 230};
}

Svg svg_of(const Drawing& drawing, double width) {
    return std::visit([&](const auto& kind) { return drawn(kind, width); }, drawing);
}

}  // namespace foldspan::report
