#include "report/figures/svg.hpp"

#include "base/text.hpp"
#include "report/content/digits.hpp"
#include "report/content/words.hpp"

#include <array>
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

Path& Path::move(Point to) {
    data_ += fmt::format("M{} {}", pixels(to.x), pixels(to.y));
    return *this;
}

Path& Path::line(Point to) {
    data_ += fmt::format("{}{} {}", data_.empty() ? 'M' : 'L', pixels(to.x), pixels(to.y));
    return *this;
}

Path& Path::through(std::span<const Point> points) {
    for (std::size_t i = 0; i < points.size(); ++i) {
        i == 0 ? move(points[i]) : line(points[i]);
    }
    return *this;
}

Path& Path::dot(Point at) {
    move(at).data_ += "h0";
    return *this;
}

Path& Path::mark(Point at, std::size_t shape) {
    // A circle, a square, a triangle, a cross, a diamond, a triangle on its tip, and a plus.
    constexpr auto outlines = std::to_array<std::string_view>(
        {"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-2.7-2.7h5.4v5.4h-5.4z", "m0-3.7l3.4 6h-6.8z", "m-3-3l6 6m0-6l-6 6",
         "m0-3.8l3.8 3.8l-3.8 3.8l-3.8-3.8z", "m0 3.7l3.4-6h-6.8z", "m-4 0h8m-4-4v8"});
    move(at).data_ += outlines.at(shape);
    return *this;
}

Svg::Svg(double width, double height, std::string_view description)
    : markup_(fmt::format(R"(<svg viewBox="0 0 {0} {1}" width="{0}" height="{1}" role="img" aria-label="{2}">)",
                          pixels(std::ceil(width)), pixels(std::ceil(height)), escaped(description))) {}

void Svg::draw(const Path& path, std::string_view style) {
    if (!path.data().empty()) {
        markup_ += fmt::format(R"(<path{} d="{}"/>)", class_attribute(style), path.data());
    }
}

void Svg::line(Point from, Point to, std::string_view style) {
    if (!std::isnan(from.x + from.y + to.x + to.y)) {
        draw(Path().move(from).line(to), style);
    }
}

void Svg::box(Point corner, Point opposite, std::string_view style) {
    markup_ += fmt::format(R"(<rect{} x="{}" y="{}" width="{}" height="{}"/>)", class_attribute(style),
                           pixels(std::min(corner.x, opposite.x)), pixels(std::min(corner.y, opposite.y)),
                           pixels(std::abs(opposite.x - corner.x)), pixels(std::abs(opposite.y - corner.y)));
}

void Svg::circle(Point centre, double radius, std::string_view style) {
    markup_ += fmt::format(R"(<circle{} cx="{}" cy="{}" r="{}"/>)", class_attribute(style), pixels(centre.x),
                           pixels(centre.y), pixels(radius));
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
