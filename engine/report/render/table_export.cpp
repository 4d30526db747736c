#include "io/formats/csv_writer.hpp"
#include "report/content/tables.hpp"

#include <array>
#include <ostream>

namespace foldspan::report {
namespace {

/// Calls its argument with each row of a table.
using RowSource = std::function<void(const std::function<void(const Row&)>&)>;

std::string markdown_text(std::string_view text) {
    constexpr std::string_view special = "\\`*_[]<>|&#~$";
    std::string escaped;
    for (const char letter : printable(text)) {
        escaped += special.find(letter) == std::string_view::npos ? "" : "\\";
        escaped += letter;
    }
    return escaped;
}

std::string latex_letter(char letter) {
    constexpr std::string_view named = "\\~^<>|";
    constexpr std::array names{"backslash", "asciitilde", "asciicircum", "less", "greater", "bar"};
    if (const std::size_t place = named.find(letter); place < names.size()) {
        return fmt::format("\\text{}{{}}", names.at(place));
    }
    const auto is_among = [&](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
    // Bare, these would join the \\ or the rule before them, or form a ligature.
    if (is_among("[]*`")) {
        return {'{', letter, '}'};
    }
    return is_among("&%$#_{}") ? std::string{'\\', letter} : std::string{letter};
}

std::string latex_text(std::string_view text) {
    std::string escaped;
    for (const char letter : printable(text)) {
        escaped += letter == '-' && escaped.ends_with('-') ? "{}-" : latex_letter(letter);
    }
    return escaped;
}

/// In math mode, for a true minus sign and powers of ten.
std::string latex_number(std::string_view number) {
    if (number == no_number || number.ends_with('%')) {
        return latex_text(number);
    }
    const std::size_t mark = number.find('e');
    return mark == std::string_view::npos
               ? fmt::format("${}$", number)
               : fmt::format("${} \\times 10^{{{}}}$", number.substr(0, mark), number.substr(mark + 1));
}

using Escape = std::string (*)(std::string_view);

std::vector<std::string> titles_of(const Table& table, Escape text) {
    return mapped(table.columns, [&](const TableColumn& column) { return text(column.title); });
}

std::vector<std::string> alignments_of(const Table& table, const std::string& left, const std::string& right) {
    return mapped(table.columns,
                  [&](const TableColumn& column) { return column.content == Content::text ? left : right; });
}

std::vector<std::string> cells_of(const Table& table, const Row& row, Escape text, Escape number) {
    return mapped(row.size(), [&](std::size_t i) {
        if (table.columns[i].content == Content::text) {
            return text(row[i].text);
        }
        const auto [estimate, low, high] = row[i].rounded();
        return number(estimate) + (low.empty() ? "" : fmt::format(" [{}, {}]", number(low), number(high)));
    });
}

void write_markdown(std::ostream& out, const Table& table, const RowSource& rows) {
    const auto write_line = [&](const std::vector<std::string>& cells) {
        out << "| " << joined(cells, " | ") << " |\n";
    };
    out << markdown_text(table.caption) << "\n\n";
    write_line(titles_of(table, markdown_text));
    write_line(alignments_of(table, ":--", "--:"));
    rows([&](const Row& row) { write_line(cells_of(table, row, markdown_text, markdown_text)); });
    for (const std::string& note : table.notes) {
        out << "\nNote: " << markdown_text(note) << '\n';
    }
}

/// A longtable takes any number of rows, and needs no float around it.
void write_latex(std::ostream& out, const Table& table, const RowSource& rows) {
    const auto write_line = [&](const std::vector<std::string>& cells) { out << joined(cells, " & ") << " \\\\\n"; };
    const std::string notes = table.notes.empty() ? "" : " " + joined(table.notes, " ");
    out << "% \\usepackage{booktabs,longtable}\n\\begin{longtable}{" << joined(alignments_of(table, "l", "r"), "")
        << "}\n\\caption{" << latex_text(table.caption + "." + notes) << "} \\\\\n";
    for (const std::string_view head : {"\\endfirsthead\n", "\\endhead\n"}) {
        out << "\\toprule\n";
        write_line(titles_of(table, latex_text));
        out << "\\midrule\n" << head;
    }
    rows([&](const Row& row) { write_line(cells_of(table, row, latex_text, latex_number)); });
    out << "\\bottomrule\n\\end{longtable}\n";
}

/// An interval takes three columns. There is no caption and no note.
void write_csv(std::ostream& out, const Table& table, const RowSource& rows) {
    io::CsvWriter csv(out);
    for (const TableColumn& column : table.columns) {
        csv.text(column.key);
        if (column.content == Content::interval) {
            const std::string prefix = column.key == "estimate" || column.key == "difference" ? "" : column.key + "_";
            csv.text(prefix + "low").text(prefix + "high");
        }
    }
    csv.end_row();
    rows([&](const Row& row) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            const Content content = table.columns[i].content;
            if (content == Content::text || row[i].is_count) {
                csv.text(row[i].text);
            } else if (content == Content::interval) {
                csv.number(row[i].value.estimate).number(row[i].value.low).number(row[i].value.high);
            } else {
                csv.number(row[i].value.estimate);
            }
        }
        csv.end_row();
    });
}

struct Export {
    std::string_view name;
    Table (*make)(const View&);
};

constexpr std::string_view splits = "splits";

constexpr auto exports = std::to_array<Export>({
    {"problems", [](const View& view) { return problems_table(view); }},
    {"summary", [](const View& view) { return summary_table(view, view.shown()); }},
    {"metrics",
     [](const View& view) {
         return metrics_table(view, view.is_chosen() ? view.shown() : metrics_present(view.result()));
     }},
    {"classes", [](const View& view) { return classes_table(view, view.best()); }},
    {"by", [](const View& view) { return subgroups_table(view, view.best()); }},
    {"confusion", [](const View& view) { return confusion_table(view, view.best()); }},
    {"bootstrap", bootstrap_table},
    {"tuning", tuning_table},
    {"tuning_curve", tuning_curve_table},
    {"learning_curve", learning_curve_table},
    {"ranks", ranks_table},
    {"comparisons", [](const View& view) { return comparisons_table(view); }},
    {"scores", scores_table},
    {"study", study_table},
    {"permutations", permutations_table},
    {"failures", failures_table},
    {"features", features_table},
    {"coefficients", coefficients_table},
    {"reliance", reliance_table},
    {"components", components_table},
    {"component_scores", component_scores_table},
    {"loadings", loadings_table},
    {"distances", distances_table},
    {"outliers", outliers_table},
    {"spectra", spectra_table},
    {splits, splits_table},
});

bool has_rows(const Result& result, const Export& kind) {
    return kind.name == splits ? has_split_scores(result) : !kind.make(View(result, {}, Medium::data)).rows.empty();
}

}  // namespace
}  // namespace foldspan::report

namespace foldspan {

std::vector<std::string> table_names(const Result& result) {
    const auto filled = items_where(report::exports, [&](const auto& kind) { return has_rows(result, kind); });
    return mapped(filled, [](const auto& kind) { return std::string(kind.name); });
}

void write_table(std::ostream& out, const Result& result, std::string_view name, TableFormat format,
                 const ReportOptions& options) {
    using namespace report;
    const auto* kind = std::ranges::find(exports, name, &Export::name);
    if (kind == exports.end()) {
        throw_unknown("table", name, table_names(result));
    }
    refuse_if(!has_rows(result, *kind), "this result has nothing for the table {}. It has {}.", in_quotes(name),
              listed(table_names(result)));
    const View view(result, options, format == TableFormat::csv ? Medium::data : Medium::document);
    const Table table = kind->make(view);
    const RowSource rows = [&](const auto& take) {
        if (name == splits) {
            for_each_split_row(view, take);
        } else {
            std::ranges::for_each(table.rows, take);
        }
    };
    if (format == TableFormat::markdown) {
        write_markdown(out, table, rows);
    } else if (format == TableFormat::latex) {
        write_latex(out, table, rows);
    } else {
        write_csv(out, table, rows);
    }
}

}  // namespace foldspan
