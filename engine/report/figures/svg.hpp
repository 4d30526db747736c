#pragma once

#include <span>
#include <string>
#include <string_view>

namespace foldspan::report {

/// Any text, made safe for HTML content and quoted attributes.
std::string escaped(std::string_view text);

/// ` class="..."`, or nothing for no style.
std::string class_attribute(std::string_view style);

/// In pixels. It errs on the wide side, since the reader's fonts are unknown.
double text_width(std::string_view text, double font_size = 12);

/// The text, ending in an ellipsis where it would be wider than `width`.
std::string fitted(std::string_view text, double width);

struct Point {
    double x = 0;
    double y = 0;
};

/// The outline of an SVG path.
class Path {
public:
    Path& move(Point to);
    /// On an empty path, this is a move.
    Path& line(Point to);
    /// A new line, which joins the points in their order.
    Path& through(std::span<const Point> points);
    /// A line of no length, which a round cap turns into a dot.
    Path& dot(Point at);
    /// A small outline, of another shape for each number below `shapes`.
    Path& mark(Point at, std::size_t shape);
    static constexpr std::size_t shapes = 7;

    [[nodiscard]] const std::string& data() const { return data_; }

private:
    std::string data_;
};

/// An inline drawing. A `style` is a list of the page's CSS classes, never a user's text.
class Svg {
public:
    /// `description` is for readers who cannot see it.
    Svg(double width, double height, std::string_view description);

    void draw(const Path& path, std::string_view style);
    /// Draws nothing where an end is undefined.
    void line(Point from, Point to, std::string_view style);
    void box(Point corner, Point opposite, std::string_view style);
    void circle(Point centre, double radius, std::string_view style);
    /// Centred on `at.y`; the styles "mid" and "end" say where `at.x` lies.
    void text(Point at, std::string_view words, std::string_view style = {});
    /// Reading upwards.
    void upright_text(Point at, std::string_view words, std::string_view style = {});

    [[nodiscard]] std::string markup() const { return markup_ + "</svg>"; }

private:
    std::string markup_;
};

}  // namespace foldspan::report
