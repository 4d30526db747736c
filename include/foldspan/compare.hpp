#pragma once

#include <foldspan/read.hpp>
#include <foldspan/result.hpp>

namespace foldspan {

/// One score for each model on each of several independent data sets. Folds of one data set are not independent.
struct ScoreTable {
    std::vector<std::string> data_sets{};
    std::vector<std::string> models{};
    std::vector<std::vector<double>> scores{};  ///< [data set][model]
    std::string metric = "score";
    Better better = Better::higher;
    std::vector<std::string> warnings{};  ///< They are handed on to the result.
    std::string control{};                ///< As in Statistics.
};

/// Friedman's test with ties and Nemenyi's critical difference in `across`, and in `comparisons` Wilcoxon's test for
/// each pair with Holm's correction. With a control, only the pairs that include it are tested. Throws Error for
/// fewer than two models or data sets, and for a missing score.
FOLDSPAN_API Result compare(const ScoreTable& table, double level = 0.95);

/// The estimates of one metric, by default the results' own main one. Results with the same data and data set name
/// make one row. A model without an estimate on every data set is left out, with a warning; if that leaves fewer than
/// two models, it throws Error.
FOLDSPAN_API ScoreTable scores_of(const std::vector<Result>& results, const std::string& metric = {});

/// The result of a study: compare() of the results' main metrics, with the results themselves in Result::results. It
/// takes the level and the control of the first. Where the main metrics differ, the models' ranks are compared. With
/// fewer than two models or data sets, the ranks are undefined and a warning says so.
FOLDSPAN_API Result compare_results(std::vector<Result> results);

/// Reads a table with a header of model names after a first column of data set names. `ignore` names columns to
/// leave out, as in ReadOptions. The path "-" is standard input.
FOLDSPAN_API ScoreTable read_scores(const std::filesystem::path& path, const FileFormat& format = {},
                                    const std::vector<std::string>& ignore = {});

}  // namespace foldspan
