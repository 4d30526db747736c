#include "io/predictions/prediction_columns.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <set>

namespace foldspan::io {
namespace {

/// How another tool names the columns of its predictions.
struct Dialect {
    std::string tool;
    std::vector<std::string> marks;  ///< A file with one of these columns comes from the tool.
    /// Our name, then theirs. The first entry that fits a column wins.
    std::vector<std::pair<std::string, std::string>> names;
    std::string class_prefix;  ///< With a class, it names that class's probability.
};

const std::vector<Dialect>& dialects() {
    static const std::vector<Dialect> known{
        {"caret",
         {"rowIndex", "Resample"},
         {{"truth", "obs"}, {"prediction", "pred"}, {"row", "rowIndex"}, {"fold", "Resample"}},
         ""},
        {"tidymodels",
         {".pred", ".pred_class", ".row"},
         {{"prediction", ".pred_class"},
          {"prediction", ".pred"},
          {"row", ".row"},
          {"fold", "id2"},
          {"fold", "id"},
          {"repeat", "id"},
          {"model", "wflow_id"},
          {"model", ".config"},
          {"low", ".pred_lower"},
          {"high", ".pred_upper"}},
         ".pred_"},
        {"mlr3",
         {"row_ids", "row_id"},
         {{"prediction", "response"},
          {"row", "row_ids"},
          {"row", "row_id"},
          {"fold", "iteration"},
          {"model", "learner_id"}},
         "prob."}};
    return known;
}

class Namer {
public:
    Namer(const Table& table, PredictionFileOptions options) : table_(table), options_(std::move(options)) {
        for (const std::string& name : options_.ignore) {
            take(name);
        }
        for (const auto& [ours, theirs] : options_.columns) {
            take(theirs);
        }
        for (const std::string& name : {options_.truth, options_.prediction, options_.group}) {
            take(name);
        }
    }

    /// Whether it named any column.
    bool apply(const Dialect& dialect) {
        const std::size_t before = taken_.size();
        for (const auto& [ours, theirs] : dialect.names) {
            name(ours, theirs);
        }
        if (!table_.find(options_.truth) && options_.truth == "truth") {
            guess_truth(dialect);
        }
        if (const auto truth = table_.find(options_.truth);
            truth && (!table_.is_numeric(*truth) || !dialect.class_prefix.empty())) {
            const std::vector<std::string> labels = table_.labels(*truth);
            for (const std::string& label : std::set(labels.begin(), labels.end())) {
                name("prob_" + label, dialect.class_prefix + label);
            }
        }
        return taken_.size() > before;
    }

    [[nodiscard]] const PredictionFileOptions& options() const { return options_; }

private:
    /// Whether the column exists, and had no part yet.
    bool take(const std::string& name) {
        const auto column = name.empty() ? std::nullopt : table_.find(name);
        return column && taken_.insert(*column).second;
    }

    void name(const std::string& ours, const std::string& theirs) {
        std::string* required = ours == "truth"        ? &options_.truth
                                : ours == "prediction" ? &options_.prediction
                                                       : nullptr;
        const bool is_named = required != nullptr ? *required != ours : options_.columns.contains(ours);
        // Beside wflow_id, tidymodels' column `model` holds only the kind of model.
        if (!is_named && (!table_.find(ours) || theirs == "wflow_id") && take(theirs)) {
            (required != nullptr ? *required : options_.columns[ours]) = theirs;
        }
    }

    /// tidymodels calls the truth as the data did, and begins nearly all of its own names with a point.
    void guess_truth(const Dialect& dialect) {
        std::vector<std::string> left;
        for (std::size_t column = table_.has_row_names() ? 1 : 0; column < table_.names().size(); ++column) {
            const std::string& name = table_.names()[column];
            if (!taken_.contains(column) && !name.starts_with('.') && name != "model" && name != "preproc") {
                left.push_back(name);
            }
        }
        if (dialect.class_prefix.starts_with('.') && left.size() == 1) {
            name("truth", left.front());
        }
    }

    const Table& table_;
    PredictionFileOptions options_;
    std::set<std::size_t> taken_;
};

}  // namespace

std::vector<std::string> header_hints(const PredictionFileOptions& options) {
    std::vector<std::string> hints{options.truth, options.prediction};
    for (const Dialect& dialect : dialects()) {
        hints.insert(hints.end(), dialect.marks.begin(), dialect.marks.end());
    }
    return hints;
}

PredictionFileOptions with_known_names(const Table& table, PredictionFileOptions options,
                                       std::vector<std::string>& notices) {
    Namer namer(table, std::move(options));
    for (const Dialect& dialect : dialects()) {
        const auto is_there = [&](const std::string& name) { return table.find(name).has_value(); };
        if (std::ranges::any_of(dialect.marks, is_there) && namer.apply(dialect)) {
            notices.push_back("The columns are read as " + dialect.tool + " names them.");
        }
    }
    return namer.options();
}

}  // namespace foldspan::io
