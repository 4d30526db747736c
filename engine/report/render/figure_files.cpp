#include "base/file.hpp"
#include "report/render/document.hpp"
#include "report/render/style.hpp"

namespace foldspan::report {
namespace {

constexpr double margin = 8;

/// Writes the text in lines that fit the `width`, from `at` downwards.
void add_lines(Svg& sheet, Point at, const std::string& text, double width, std::string_view style) {
    const double share = std::min(0.85 * width / std::max(text_width(text), 1.0), 1.0);
    for (const std::string& words :
         wrapped(printable(text), static_cast<std::size_t>(share * static_cast<double>(columns_of(printable(text)))))) {
        Svg row(0, 16, {});
        row.text({0, 7}, words, style);
        sheet.place(at, row);
        at.y += row.size().y;
    }
}

/// The drawing with its title above it, and its legend below.
Svg with_texts(const Panel& panel, double width) {
    constexpr double indent = 30;
    const Svg drawing = svg_of(panel.drawing, width);
    Svg sheet(width, 0, {});
    add_lines(sheet, {width / 2, 0}, panel.title, width, "mid bold");
    sheet.place({(width - drawing.size().x) / 2, sheet.size().y}, drawing);
    for (const LegendEntry& entry : panel.legend) {
        const double top = sheet.size().y;
        sheet.place({indent, top + 3}, sample_of(entry));
        add_lines(sheet, {indent + 36, top}, entry.text, width - indent - 36, "tick");
    }
    return sheet;
}

std::string file_of(const Figure& figure) {
    Svg sheet(0, 0, figure.caption);
    Point corner;
    for (std::size_t i = 0; i < figure.panels.size(); ++i) {
        corner = i % figure.per_row == 0 ? Point{margin, sheet.size().y + margin} : corner;
        sheet.place(corner, with_texts(figure.panels[i], panel_width(figure.per_row)));
        corner.x += panel_width(figure.per_row) + 2 * margin;
    }
    sheet.place(sheet.size(), Svg(margin, margin, {}));
    return sheet.markup(drawing_styles);
}

}  // namespace
}  // namespace foldspan::report

namespace foldspan {

std::vector<std::filesystem::path> write_figures(const std::filesystem::path& folder, const Result& result,
                                                 const ReportOptions& options) {
    const report::Document page = report::page_of(result, options);
    if (std::error_code error; !std::filesystem::create_directories(folder, error) && error) {
        throw_error("cannot make the folder {}: {}. Give another.", in_quotes(folder.string()), error.message());
    }
    const auto path_of = [&](std::size_t index) { return folder / fmt::format("figure-{:02}.svg", index + 1); };
    std::vector<std::filesystem::path> paths;
    for (const report::Figure& figure : page.figures()) {
        OutputFile file(paths.emplace_back(path_of(paths.size())));
        file.stream() << report::file_of(figure);
        file.commit();
    }
    // The rest of an earlier export would pass for figures of this report.
    std::error_code absent;
    for (std::size_t index = paths.size(); std::filesystem::remove(path_of(index), absent); ++index) {
    }
    return paths;
}

}  // namespace foldspan
