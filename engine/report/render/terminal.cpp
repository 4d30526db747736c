#include "report/content/tables.hpp"

namespace foldspan::report {
namespace {

constexpr std::size_t prose_columns = 100;
/// A little wider, since splitting a table costs the reader more than breaking a line.
constexpr std::size_t table_columns = 104;
constexpr std::size_t gutter = 2;

std::string spaces(std::size_t count) { return std::string(count, ' '); }

/// `lead` starts the first line, and the others are indented as far.
void write_prose(std::string& out, std::string_view text, std::string lead = {}) {
    for (const std::string& line : wrapped(printable(text), prose_columns - lead.size())) {
        out += lead + line + '\n';
        lead = spaces(lead.size());
    }
}

/// The title stands in a rule across the screen. A body begins with a line break, unless it is empty.
void add_section(std::string& out, std::string_view title, std::string_view body) {
    if (!body.empty()) {
        out += fmt::format("\n{:=<{}}{}", fmt::format("== {} ", title), prose_columns, body);
    }
}

void write_facts(std::string& out, const std::vector<Fact>& facts) {
    for (auto [heading, text] : facts) {
        heading.resize(8, ' ');
        write_prose(out, text, heading);
    }
}

/// A column's title, the rule under it and its cells, all of one width.
using Strip = std::vector<std::string>;

void align(Strip& strip, bool to_right) {
    const std::size_t width = most_of(strip, [](const std::string& text) { return columns_of(text); });
    for (std::string& text : strip) {
        text.insert(to_right ? 0 : text.size(), width - columns_of(text), ' ');
    }
}

Strip strip_of(const Table& table, std::size_t index) {
    const TableColumn& column = table.columns[index];
    Strip strip;
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
        const TableCell& cell = table.rows[i][index];
        const bool repeats = index == 0 && table.continues_group(i);
        strip.push_back(column.content == Content::text ? printable(repeats ? "" : cell.text)
                                                        : cell.rounded().estimate);
    }
    if (column.content == Content::interval) {
        align(strip, true);
        for (std::size_t i = 0; i < strip.size(); ++i) {
            const std::string range = table.rows[i][index].rounded().range();
            strip[i] += range.empty() ? "" : " " + range;
        }
    }
    strip.insert(strip.begin(), printable(column.title));
    align(strip, column.content == Content::number);
    strip.insert(strip.begin() + 1, std::string(columns_of(strip.front()), '-'));
    return strip;
}

std::string grid_of(const Table& table) {
    const std::vector<Strip> strips = mapped(table.columns.size(), [&](std::size_t i) { return strip_of(table, i); });
    const auto widths =
        mapped(strips, [](const Strip& strip) { return static_cast<double>(columns_of(strip[0]) + gutter); });
    std::string out;
    for (const std::vector<std::size_t>& columns : break_table(widths, table.label_columns, table_columns + gutter)) {
        out += out.empty() ? "" : "\n";
        for (std::size_t i = 0; i < strips.front().size(); ++i) {
            const std::string line =
                joined(mapped(columns, [&](std::size_t column) { return strips[column][i]; }), spaces(gutter));
            out += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
        }
    }
    return out;
}

void add_table(std::string& out, const Table& table, bool may_turn = false) {
    if (table.rows.empty()) {
        return;
    }
    out += '\n';
    write_prose(out, table.caption);
    std::string grid = grid_of(table);
    if (may_turn && grid.find("\n\n") != std::string::npos) {
        const std::string turned = grid_of(transposed(table));
        const bool is_whole = turned.find("\n\n") == std::string::npos;
        grid = is_whole || std::ranges::count(turned, '\n') < std::ranges::count(grid, '\n') ? turned : grid;
    }
    out += grid;
    for (const std::string& note : table.notes) {
        write_prose(out, note, "  ");
    }
}

/// Of the best model, or with every metric shown of all.
void write_explanations(std::string& out, const View& view) {
    constexpr std::size_t most_features = 10;
    constexpr std::size_t most_outliers = 5;
    for (const Explained& explained : explained_models(view, view.shows_all() ? std::string::npos : 1)) {
        std::vector<std::string> sentences = findings_of(view, explained);
        append(sentences, explained.explanation.notes);
        out += '\n';
        write_prose(out, "Inside " + view.model(explained.model.name) + ". " + joined(sentences, " "));
        add_table(out, top_features_table(view, explained, most_features));
        const std::span outliers = explained.explanation.outliers;
        if (!outliers.empty()) {
            out += '\n';
            write_prose(out, top_outliers_table(view, explained, most_outliers).caption);
        }
        for (const Explanation::Outlier& outlier : outliers.first(std::min(most_outliers, outliers.size()))) {
            write_prose(out, row_label(view, outlier.row, outlier.name) + ": " + outlier.reason, "  ");
        }
    }
}

void write_learning_curves(std::string& out, const View& view) {
    Table table = learning_curve_table(view);
    for (const ModelResult& model : view.result().models) {
        if (const auto& curve = model.learning_curve) {
            table.notes.push_back(view.model(model.name) + ": " + learning_finding(view, *curve));
        }
    }
    add_table(out, table);
}

/// Reasons are sentences, which no column would hold.
void write_failures(std::string& out, const View& view) {
    const Table table = failures_table(view);
    if (!table.rows.empty()) {
        out += '\n' + table.caption + '\n';
    }
    for (const Row& row : table.rows) {
        write_prose(out, row[0].text + " on " + row[1].text + ": " + row[2].text, "  ");
    }
}

std::string details_of(const View& view) {
    constexpr std::size_t most_pairs = 10;
    constexpr std::size_t most_classes = 12;
    std::string out;

    add_table(out, bootstrap_table(view));
    add_table(out, subgroups_table(view, view.best(view.shows_all() ? std::string::npos : 1)));

    add_table(out, training_table(view), true);
    add_table(out, tuning_overview(view));
    add_table(out, ranks_table(view));
    add_table(out, comparisons_table(view, view.shows_all() ? std::string::npos : most_pairs));
    add_table(out, permutations_table(view));
    write_explanations(out, view);
    write_learning_curves(out, view);
    write_failures(out, view);
    if (view.shows_all()) {
        add_table(out, spread_table(view));
        add_table(out, classes_table(view, view.best()));
        add_table(out, view.result().data.classes.size() <= most_classes ? confusion_table(view, view.best())
                                                                         : mistakes_table(view, view.best()));
    } else if (!view.result().data.classes.empty()) {
        out += "\nReportOptions::show = all adds every metric, each class and the confusion matrix.\n";
    }
    return out;
}

}  // namespace
}  // namespace foldspan::report

namespace foldspan {

std::string text_report(const Result& result, const ReportOptions& options) {
    using namespace report;
    const View view(result, options, Medium::terminal);
    std::string scores;
    add_table(scores, summary_table(view, view.shown()), true);
    add_table(scores, study_table(view));
    add_table(scores, problems_table(view, view.shows_all() ? std::string::npos : 20));

    const Verdict verdict = verdict_of(view);
    std::string conclusion = "\n";
    write_prose(conclusion, verdict.headline);
    write_prose(conclusion, joined(verdict.sentences, " "));

    std::string out;
    write_facts(out, facts_of(view));
    write_facts(out, view.aliases());

    add_section(out, "Scores", scores);
    add_section(out, "Verdict", conclusion);
    add_section(out, "Details", details_of(view));
    return out;
}

}  // namespace foldspan
