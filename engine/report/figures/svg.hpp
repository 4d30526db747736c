#pragma once

#include <foldspan/result.hpp>

#include <map>
#include <span>

namespace foldspan::report {

/// Any text, made safe for HTML content and quoted attributes.
std::string escaped(std::string_view text);

/// ` class="..."`, or nothing for no style.
std::string class_attribute(std::string_view style);

/// In pixels. It errs on the wide side, since the reader's fonts are unknown.
double text_width(std::string_view text, double font_size = 12);

/// The text, ending in an ellipsis where it would be wider than `width`.
std::string fitted(std::string_view text, double width);

/// Each of the names fitted, and no two alike.
std::map<std::string, std::string> fitted_apart(const std::vector<std::string>& names, double width);

struct Point {
    double x = 0;
    double y = 0;
    double low = undefined;  ///< Of an interval around y, for band() and ranges().
    double high = undefined;
};

using Points = std::vector<Point>;

/// `low` and `high` may be empty.
Points points_of(std::span<const double> x, std::span<const double> y, std::span<const double> low = {},
                 std::span<const double> high = {});

/// Those that have a place.
Points placed(Points points);

/// All that is drawn, other than text: in pixels on an Svg, and in the units of the axes on a chart.
struct Shape {
    std::string style{};         ///< A list of the page's CSS classes, never a user's text.
    std::vector<Points> runs{};  ///< The points of a run are joined.
    std::string_view ending{};   ///< Path data that follows each run.
};

/// A line of no length, which the round cap of the style "dots" makes visible.
inline constexpr std::string_view dot = "h0";
inline constexpr std::string_view disc = "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0";
inline constexpr std::string_view ring = "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0";
inline constexpr std::string_view cross = "m-3-3l6 6m0-6l-6 6";

// These leave out what is not finite.

Shape line(Points points, std::string style);
Shape marks(Points points, std::string style, std::string_view outline = dot);
/// The area between the points' low and high ends.
Shape band(const Points& points, std::string style);
/// A vertical line from each point's low end to its high one.
Shape ranges(const Points& points, std::string style);
Shape box(Point corner, Point opposite, std::string style);

/// A drawing, for a page or for a file of its own.
class Svg {
public:
    /// `description` is for readers who cannot see it.
    Svg(double width, double height, std::string description)
        : size_{width, height}, description_(std::move(description)) {}

    [[nodiscard]] Point size() const { return size_; }
    /// Adds another drawing with its top left corner there, and grows to hold it.
    void place(Point corner, const Svg& part);
    void draw(const Shape& shape);
    /// Centred on `at.y`; the styles "mid" and "end" say where `at.x` lies.
    void text(Point at, std::string_view words, std::string_view style = {});
    /// Reading upwards.
    void upright_text(Point at, std::string_view words, std::string_view style = {});

    /// With a style sheet, it is a whole file.
    [[nodiscard]] std::string markup(std::string_view style_sheet = {}) const;

private:
    Point size_;
    std::string description_;
    std::string markup_;
};

}  // namespace foldspan::report
