#include "base/text.hpp"
#include "io/formats/csv_writer.hpp"
#include "report/content/table.hpp"
#include "report/content/tables.hpp"
#include "report/content/words.hpp"

#include <foldspan/report.hpp>

#include <array>
#include <memory>
#include <ostream>

namespace foldspan::report {
namespace {

/// Writes one table, a row at a time.
class TableWriter {
public:
    virtual ~TableWriter() = default;
    /// Everything above the rows.
    virtual void begin() = 0;
    virtual void write(const Row& row) = 0;
    /// Everything below the rows.
    virtual void end() = 0;
};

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
    switch (letter) {
        case '\\':
            return "\\textbackslash{}";
        case '~':
            return "\\textasciitilde{}";
        case '^':
            return "\\textasciicircum{}";
        case '<':
            return "\\textless{}";
        case '>':
            return "\\textgreater{}";
        case '|':
            return "\\textbar{}";
        // Bare, these would join the \\ or the rule before them, or form a ligature.
        case '[':
        case ']':
        case '*':
        case '`':
            return {'{', letter, '}'};
        default:
            return std::string_view("&%$#_{}").find(letter) == std::string_view::npos ? std::string{letter}
                                                                                      : std::string{'\\', letter};
    }
}

std::string latex_text(std::string_view text) {
    std::string escaped;
    for (const char letter : printable(text)) {
        escaped += letter == '-' && escaped.ends_with('-') ? "{}-" : latex_letter(letter);
    }
    return escaped;
}

/// In math mode, for a true minus sign and powers of ten.
std::string latex_number(const std::string& number) {
    if (number == no_number || number.ends_with('%')) {
        return latex_text(number);
    }
    const std::size_t mark = number.find('e');
    return mark == std::string::npos ? "$" + number + "$"
                                     : "$" + number.substr(0, mark) + " \\times 10^{" + number.substr(mark + 1) + "}$";
}

/// What Markdown and LaTeX share: rounded cells between separators.
class TextWriter : public TableWriter {
public:
    struct Syntax {
        std::string (*text)(std::string_view);
        std::string (*number)(const std::string&);
        std::string_view start;
        std::string_view separator;
        std::string_view finish;
    };

    TextWriter(std::ostream& out, const Table& table, const Syntax& syntax)
        : out_(&out), table_(&table), syntax_(syntax) {}

    void write(const Row& row) final {
        const std::vector<std::string> cells = mapped(row.size(), [&](std::size_t i) {
            return table().columns[i].content == Content::text ? syntax_.text(row[i].text) : spelled(row[i].rounded());
        });
        write_line(cells);
    }

protected:
    [[nodiscard]] std::ostream& out() const { return *out_; }
    [[nodiscard]] const Table& table() const { return *table_; }

    void write_line(const std::vector<std::string>& cells) const {
        out() << syntax_.start << joined(cells, syntax_.separator) << syntax_.finish << '\n';
    }

    [[nodiscard]] std::vector<std::string> for_columns(const auto& text_of) const {
        return mapped(table().columns, [&](const TableColumn& column) { return std::string(text_of(column)); });
    }

    void write_titles() const {
        write_line(for_columns([&](const TableColumn& column) { return syntax_.text(column.title); }));
    }

private:
    [[nodiscard]] std::string spelled(const Rounded& value) const {
        const std::string estimate = syntax_.number(value.estimate);
        return value.low.empty()
                   ? estimate
                   : estimate + " [" + syntax_.number(value.low) + ", " + syntax_.number(value.high) + "]";
    }

    std::ostream* out_;
    const Table* table_;
    Syntax syntax_;
};

class MarkdownWriter : public TextWriter {
public:
    MarkdownWriter(std::ostream& out, const Table& table)
        : TextWriter(
              out, table,
              {markdown_text, [](const std::string& number) { return markdown_text(number); }, "| ", " | ", " |"}) {}

    void begin() override {
        out() << markdown_text(table().caption) << "\n\n";
        write_titles();
        write_line(
            for_columns([](const TableColumn& column) { return column.content == Content::text ? ":--" : "--:"; }));
    }

    void end() override {
        for (const std::string& note : table().notes) {
            out() << "\nNote: " << markdown_text(note) << '\n';
        }
    }
};

/// A longtable takes any number of rows, and needs no float around it.
class LatexWriter : public TextWriter {
public:
    LatexWriter(std::ostream& out, const Table& table)
        : TextWriter(out, table, {latex_text, latex_number, "", " & ", " \\\\"}) {}

    void begin() override {
        std::string caption = table().caption + ".";
        for (const std::string& note : table().notes) {
            caption += " " + note;
        }
        out() << "% \\usepackage{booktabs,longtable}\n\\begin{longtable}{"
              << joined(
                     for_columns([](const TableColumn& column) { return column.content == Content::text ? "l" : "r"; }),
                     "")
              << "}\n\\caption{" << latex_text(caption) << "} \\\\\n";
        for (const std::string_view head : {"\\endfirsthead\n", "\\endhead\n"}) {
            out() << "\\toprule\n";
            write_titles();
            out() << "\\midrule\n" << head;
        }
    }

    void end() override { out() << "\\bottomrule\n\\end{longtable}\n"; }
};

/// An interval takes three columns. There is no caption and no note.
class DataWriter : public TableWriter {
public:
    DataWriter(std::ostream& out, const Table& table) : csv_(out), table_(&table) {}

    void begin() override {
        for (const TableColumn& column : table_->columns) {
            csv_.text(column.key);
            if (column.content == Content::interval) {
                const std::string prefix =
                    column.key == "estimate" || column.key == "difference" ? "" : column.key + "_";
                csv_.text(prefix + "low").text(prefix + "high");
            }
        }
        csv_.end_row();
    }

    void write(const Row& row) override {
        for (std::size_t i = 0; i < row.size(); ++i) {
            const Content content = table_->columns[i].content;
            if (content == Content::text || row[i].is_count) {
                csv_.text(row[i].text);
                continue;
            }
            csv_.number(row[i].value.estimate);
            if (content == Content::interval) {
                csv_.number(row[i].value.low).number(row[i].value.high);
            }
        }
        csv_.end_row();
    }

    void end() override {}

private:
    io::CsvWriter csv_;
    const Table* table_;
};

/// Borrows `out` and `table`, whose own rows are not written unless they are passed to write().
std::unique_ptr<TableWriter> table_writer(std::ostream& out, const Table& table, TableFormat format) {
    if (format == TableFormat::markdown) {
        return std::make_unique<MarkdownWriter>(out, table);
    }
    if (format == TableFormat::latex) {
        return std::make_unique<LatexWriter>(out, table);
    }
    return std::make_unique<DataWriter>(out, table);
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
    {"classes", [](const View& view) { return classes_table(view, view.best(view.ranking().size())); }},
    {"confusion", [](const View& view) { return confusion_table(view, view.best(view.ranking().size())); }},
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

void check_table(const Result& result, std::string_view name) {
    const auto* kind = std::ranges::find(exports, name, &Export::name);
    if (kind == exports.end()) {
        throw_unknown("table", name, table_names(result));
    }
    if (!has_rows(result, *kind)) {
        throw Error("this result has nothing for the table " + in_quotes(name) + ". It has " +
                    listed(table_names(result)) + ".");
    }
}

}  // namespace

}  // namespace foldspan::report

namespace foldspan {

std::vector<std::string> table_names(const Result& result) {
    std::vector<std::string> names;
    for (const auto& kind : report::exports) {
        if (has_rows(result, kind)) {
            names.emplace_back(kind.name);
        }
    }
    return names;
}

void write_table(std::ostream& out, const Result& result, std::string_view name, TableFormat format,
                 const ReportOptions& options) {
    using namespace report;
    check_table(result, name);
    const View view(result, options, format == TableFormat::csv ? Medium::data : Medium::document);
    const Table table = std::ranges::find(exports, name, &Export::name)->make(view);
    const std::unique_ptr<TableWriter> writer = table_writer(out, table, format);
    const auto write = [&](const Row& row) { writer->write(row); };
    writer->begin();
    if (name == splits) {
        for_each_split_row(view, write);
    } else {
        std::ranges::for_each(table.rows, write);
    }
    writer->end();
}

}  // namespace foldspan
