#include "report/render/document.hpp"

namespace foldspan::report {
namespace {

constexpr double cell_padding = 12;
constexpr double table_font = 12.5;
constexpr double range_font = 11.5;
/// Longer text is broken into lines.
constexpr double widest_text = 170;

double title_width(const std::string& title) {
    constexpr double bold = 1.14;
    return most_of(to_list(title, ' '), [](const std::string& word) { return text_width(word, bold * table_font); });
}

/// The least width of each column, with intervals beside their estimates or stacked under them.
std::vector<double> column_widths(const Table& table, bool stacked) {
    std::vector<double> widths;
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        double width = title_width(table.columns[i].title);
        for (const Row& row : table.rows) {
            if (table.columns[i].content == Content::text) {
                width = std::max(width, std::min(widest_text, text_width(row[i].text, table_font)));
                continue;
            }
            const Rounded value = row[i].rounded();
            const double estimate = text_width(typeset(value.estimate), table_font);
            const double range = text_width(typeset(value.range()), range_font);
            width = std::max(width, stacked ? std::max(estimate, range) : estimate + cell_padding / 2 + range);
        }
        widths.push_back(width + cell_padding);
    }
    return widths;
}

std::string text_markup(std::string_view tag, const std::string& text) {
    return element(tag, text, text_width(text, table_font) > widest_text ? "long" : "");
}

/// An interval that is not stacked has a cell of its own, so that the estimates line up.
std::string cell_markup(const TableColumn& column, const TableCell& cell, bool stacked) {
    if (column.content == Content::text) {
        return text_markup("td", cell.text);
    }
    const Rounded value = cell.rounded();
    const std::string estimate = typeset(value.estimate);
    if (column.content == Content::number) {
        return element("td", estimate, "n");
    }
    const std::string range = typeset(value.range());
    return stacked ? R"(<td class="n">)" + escaped(estimate) + " " + element("span", range, "range") + "</td>"
                   : element("td", estimate, "n") + element("td", range, "range");
}

std::string title_markup(const TableColumn& column, bool stacked) {
    if (column.content == Content::interval && !stacked) {
        return R"(<th class="n" colspan="2">)" + escaped(column.title) + "</th>";
    }
    return element("th", column.title, column.content == Content::text ? "" : "n");
}

std::string grid_markup(const Table& table, const std::vector<std::size_t>& columns, bool stacked, bool is_narrow) {
    std::string markup =
        fmt::format(R"(<div class="scroll"><table{}><thead><tr>)", class_attribute(is_narrow ? "narrow" : ""));
    for (const std::size_t i : columns) {
        markup += title_markup(table.columns[i], stacked);
    }
    markup += "</tr></thead><tbody>\n";
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        const bool continues_group = table.continues_group(row);
        markup += table.label_columns > 1 && row > 0 && !continues_group ? R"(<tr class="first">)" : "<tr>";
        for (const std::size_t i : columns) {
            const TableCell& cell = table.rows[row][i];
            markup += i < table.label_columns ? text_markup("th", i == 0 && continues_group ? "" : cell.text)
                                              : cell_markup(table.columns[i], cell, stacked);
        }
        markup += "</tr>\n";
    }
    return markup + "</tbody></table></div>\n";
}

std::string grids_markup(const Table& table) {
    const bool stacked = sum_over(column_widths(table, false), std::identity()) > page_width;
    const std::vector<double> widths = column_widths(table, stacked);
    std::string markup;
    for (const std::vector<std::size_t>& columns : break_table(widths, table.label_columns, page_width)) {
        const double used = sum_over(columns, [&](std::size_t i) { return widths[i]; });
        markup += grid_markup(table, columns, stacked, used < page_width / 3);
    }
    return markup;
}

std::string panel_markup(const Panel& panel, double width) {
    std::string markup = R"(<div class="panel">)" + (panel.title.empty() ? "" : element("p", panel.title, "title")) +
                         svg_of(panel.drawing, width).markup();
    if (!panel.legend.empty()) {
        markup += R"(<ul class="legend">)";
        for (const LegendEntry& entry : panel.legend) {
            markup += "<li>" + sample_of(entry).markup() + escaped(entry.text) + "</li>";
        }
        markup += "</ul>";
    }
    return markup + "</div>\n";
}

}  // namespace

std::string element(std::string_view tag, std::string_view text, std::string_view style) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag, class_attribute(style), escaped(text));
}

Svg sample_of(const LegendEntry& entry) {
    Svg sample(30, 9, "Sample");
    sample.draw(entry.outline.empty() ? line({{0, 4}, {30, 4}}, entry.style)
                                      : marks({{22, 4.5}}, entry.style, entry.outline));
    return sample;
}

void Document::add_markup(std::string_view markup) {
    if (!heading_.empty()) {
        const std::string heading = element("h2", std::exchange(heading_, {}));
        markup_ += is_folded_ ? "<details><summary>" + heading + "</summary>\n" : heading + "\n";
        ending_ = is_folded_ ? "</details>\n" : "";
    }
    markup_ += markup;
}

void Document::add(const Table& table) {
    constexpr std::size_t rows_on_one_page = 24;
    if (table.rows.empty()) {
        return;
    }
    add_markup(fmt::format(R"(<div class="table{}"><p class="caption"><b>Table {}.</b> {}</p>)",
                           table.rows.size() <= rows_on_one_page ? " short" : "", ++tables_,
                           escaped(sentence(table.caption))));
    markup_ += grids_markup(table);
    for (const std::string& note : table.notes) {
        markup_ += element("p", note, "notes");
    }
    markup_ += "</div>\n";
}

void Document::add(const Figure& figure) {
    if (figure.panels.empty()) {
        return;
    }
    add_markup(fmt::format(R"(<figure><div class="panels of{}">)", figure.per_row));
    for (const Panel& panel : figure.panels) {
        markup_ += panel_markup(panel, panel_width(figure.per_row));
    }
    figures_.push_back(figure);
    markup_ += fmt::format("</div><figcaption><b>Figure {}.</b> {}</figcaption></figure>\n", figures_.size(),
                           escaped(figure.caption));
}

}  // namespace foldspan::report
