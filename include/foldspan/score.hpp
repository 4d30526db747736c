#pragma once

#include <foldspan/cpu.hpp>
#include <foldspan/read.hpp>
#include <foldspan/result.hpp>
#include <map>

namespace foldspan {

/// Held-out predictions of any tool, as columns with one entry a line. Only `truth` and `prediction` are needed;
/// with no more, the lines are one model's predictions for one test set. A column that is not known stays empty.
struct PredictionTable {
    std::vector<double> truth{};         ///< Values, or indices into `classes`.
    std::vector<double> prediction{};    ///< Likewise.
    std::vector<std::string> classes{};  ///< Empty for regression.
    std::string positive{};              ///< By default, as for a Dataset.

    /// Row-major, one column a class. A model without them has NaN on all its lines; probabilities win over scores.
    std::vector<double> scores{};
    std::vector<double> probabilities{};
    std::vector<double> low{};  ///< With `high`: prediction intervals, or NaN as above.
    std::vector<double> high{};

    std::vector<std::string> model{};
    std::vector<Index> repeat{};
    std::vector<Index> fold{};
    std::vector<Index> train_rows{};  ///< How many rows the line's fit was trained on.
    std::vector<Index> row{};         ///< Which row of the data. Without it, models must list their rows in one order.
    std::vector<std::string> group{};
    std::optional<PlanKind> plan{};  ///< By default, it is worked out from the splits.

    Source source{};  ///< Its `features` and `row_numbers` are not read.
    /// Names a line in messages; by default, by its index.
    std::function<std::string(std::size_t line)> place{};
    std::vector<double> weights{};
    Subgroups by{};  ///< With an entry for each line.
};

struct ScoreOptions {
    Statistics statistics{};
    std::vector<Metric> metrics{};  ///< Added to the built-in ones.
    std::size_t threads = 0;        ///< 0 runs in the caller's TBB arena.
    CpuLevel cpu_level = default_cpu_level();
};

/// The metrics, intervals and comparisons that evaluate() gives for the same predictions and statistics, but for
/// those that need more fits, and `set_coverage` and `set_size`, since a table holds no prediction sets. A model that
/// lacks a split has failed on it. Lines that contradict each other throw Error.
FOLDSPAN_API Result score(const PredictionTable& table, const ScoreOptions& options = {});

/// The lines of all tables, with the source of the first. A table without models is one model, named by its source.
/// Throws Error if they differ in their classes, positive class or plan, or in which of the columns repeat, fold,
/// row and group they have.
FOLDSPAN_API PredictionTable join_predictions(const std::vector<PredictionTable>& tables);

/// Columns are given as in ReadOptions.
struct PredictionFileOptions {
    std::string truth = "truth";
    std::string prediction = "prediction";
    std::string group{};  ///< By default, the column `group` if there is one.
    std::vector<std::string> ignore{};
    std::vector<RowFilter> where{};
    std::optional<Task> task{};
    std::string positive{};
    std::string name{};  ///< By default, the file's stem.
    std::string unit{};
    FileFormat format{};
    /// Other columns that have unusual names, by their usual ones: {"fold", "cv"}, or {"prob_good", "p1"}.
    std::map<std::string, std::string> columns{};
    std::string weights{};  ///< By default, the column `sample_weight` if there is one.
    std::string by{};
};

/// Reads the columns truth and prediction, and those of model, plan, repeat, fold, n_train, row, group, score_<class>,
/// prob_<class>, low, high and positive that the file has. It also knows the names that caret, tidymodels
/// and mlr3 give them. The path "-" is standard input.
FOLDSPAN_API PredictionTable read_predictions(const std::filesystem::path& path,
                                              const PredictionFileOptions& options = {});

}  // namespace foldspan
