#include "report/figures/svg.hpp"

#include "report/content/digits.hpp"

#include <cmath>

namespace foldspan::report {
namespace {

/// From a line's middle to its baseline, at the usual font size.
constexpr double baseline_shift = 4;

/// In ems, after DejaVu Sans, the widest of the common fonts.
double letter_width(char32_t code) {
    const auto is_among = [&](std::u32string_view letters) { return letters.find(code) != std::u32string_view::npos; };
    if (code > 0x17F) {
        return columns_of(code) == 2 ? 1.3 : 0.9 * static_cast<double>(columns_of(code));
    }
    if (is_among(U" ijlI.,:;|'/\\")) {
        return 0.33;
    }
    if (is_among(U"frt()[]!-")) {
        return 0.42;
    }
    if (is_among(U"mwMW@%ÆæŒœ")) {
        return 1;
    }
    if (is_among(U"=+<>#&^~")) {
        return 0.84;
    }
    return (code >= 'A' && code <= 'Z') || (code >= 0x7F && code < 0xE0) ? 0.78 : 0.64;
}

std::string pixels(double value) {
    std::string text = with_decimals(std::isfinite(value) ? value : 0, 1);
    text.resize(text.size() - (text.ends_with(".0") ? 2 : 0));
    return text;
}

}  // namespace

std::string escaped(std::string_view text) {
    constexpr std::string_view special = "&<>\"";
    constexpr std::array<std::string_view, 4> entities{"&amp;", "&lt;", "&gt;", "&quot;"};
    std::string safe;
    for (const char letter : printable(text)) {
        const std::size_t place = special.find(letter);
        safe += place < entities.size() ? entities.at(place) : std::string_view(&letter, 1);
    }
    return safe;
}

std::string class_attribute(std::string_view style) { return style.empty() ? "" : fmt::format(" class=\"{}\"", style); }

double text_width(std::string_view text, double font_size) {
    const std::string shown = printable(text);
    double ems = 0;
    for (std::string_view rest = shown; !rest.empty();) {
        const Character next = first_character(rest);
        ems += letter_width(next.code);
        rest.remove_prefix(next.bytes);
    }
    return ems * font_size;
}

std::string fitted(std::string_view text, double width) {
    constexpr std::size_t most_columns = 200;
    std::string shown = shortened(text, most_columns);
    for (std::size_t columns = columns_of(shown); columns > 4 && text_width(shown) > width; --columns) {
        shown = shortened(shown, columns - 1);
    }
    return shown;
}

std::map<std::string, std::string> fitted_apart(const std::vector<std::string>& names, double width) {
    return cut_apart(names, [&](const std::string& name) { return fitted(name, width); });
}

Points points_of(std::span<const double> x, std::span<const double> y, std::span<const double> low,
                 std::span<const double> high) {
    return mapped(std::min(x.size(), y.size()), [&](std::size_t i) {
        return Point{x[i], y[i], low.empty() ? undefined : low[i], high.empty() ? undefined : high[i]};
    });
}

Points placed(Points points) {
    std::erase_if(points, [](const Point& point) { return !std::isfinite(point.x) || !std::isfinite(point.y); });
    return points;
}

Shape line(Points points, std::string style) { return {std::move(style), {placed(std::move(points))}}; }

Shape marks(Points points, std::string style, std::string_view outline) {
    return {std::move(style), mapped(placed(std::move(points)), [](Point point) { return Points{point}; }), outline};
}

Shape band(const Points& points, std::string style) {
    Points outline = mapped(points, [](const Point& point) { return Point{point.x, point.high}; });
    std::for_each(points.rbegin(), points.rend(), [&](const Point& point) { outline.push_back({point.x, point.low}); });
    return line(std::move(outline), std::move(style));
}

Shape ranges(const Points& points, std::string style) {
    const auto ends = [](const Point& point) { return placed({{point.x, point.low}, {point.x, point.high}}); };
    return {std::move(style), mapped(points, ends)};
}

Shape box(Point corner, Point opposite, std::string style) {
    const Points corners = placed({corner, {opposite.x, corner.y}, opposite, {corner.x, opposite.y}});
    return corners.size() == 4 ? Shape{std::move(style), {corners}, "z"} : Shape{};
}

std::string Svg::markup(std::string_view style_sheet) const {
    const std::string start =
        fmt::format(R"(<svg viewBox="0 0 {0} {1}" width="{0}" height="{1}" role="img" aria-label="{2}")",
                    pixels(std::ceil(size_.x)), pixels(std::ceil(size_.y)), escaped(description_));
    if (style_sheet.empty()) {
        return start + ">" + markup_ + "</svg>";
    }
    return fmt::format(
        R"({} xmlns="http://www.w3.org/2000/svg" font-family="Helvetica,Arial,sans-serif">{}<style>{}</style>)"
        R"(<rect width="100%" height="100%" fill="#fff"/>{}</svg>)"
        "\n",
        start, "<desc>" + escaped(description_) + "</desc>", style_sheet, markup_);
}

void Svg::place(Point corner, const Svg& part) {
    markup_ += fmt::format(R"svg(<g transform="translate({} {})">{}</g>)svg", pixels(corner.x), pixels(corner.y),
                           part.markup_);
    size_ = {std::max(size_.x, corner.x + part.size_.x), std::max(size_.y, corner.y + part.size_.y)};
}

void Svg::draw(const Shape& shape) {
    std::string data;
    for (const Points& run : shape.runs) {
        if (run.size() > 1 || !shape.ending.empty()) {
            for (std::size_t i = 0; i < run.size(); ++i) {
                data += fmt::format("{}{} {}", i == 0 ? 'M' : 'L', pixels(run[i].x), pixels(run[i].y));
            }
            data += shape.ending;
        }
    }
    if (!data.empty()) {
        markup_ += fmt::format(R"(<path{} d="{}"/>)", class_attribute(shape.style), data);
    }
}

void Svg::text(Point at, std::string_view words, std::string_view style) {
    markup_ += fmt::format(R"(<text{} x="{}" y="{}">{}</text>)", class_attribute(style), pixels(at.x),
                           pixels(at.y + baseline_shift), escaped(words));
}

void Svg::upright_text(Point at, std::string_view words, std::string_view style) {
    markup_ += fmt::format(R"svg(<text{} transform="translate({} {}) rotate(-90)">{}</text>)svg",
                           class_attribute(style), pixels(at.x + baseline_shift), pixels(at.y), escaped(words));
}

}  // namespace foldspan::report
