#include "base/text.hpp"
#include "report/content/tables.hpp"
#include "report/render/table_formats.hpp"

#include <foldspan/error.hpp>

#include <algorithm>
#include <array>

namespace foldspan::report {
namespace {

struct Export {
    std::string_view name;
    Table (*make)(const View&);
};

constexpr std::string_view splits = "splits";

constexpr auto exports = std::to_array<Export>({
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
