#pragma once

#include "base/file.hpp"
#include "request/request.hpp"

#include <ostream>

// The one place that decides what the options of a Request mean together.

namespace foldspan::request {

/// The data of a request. Where a front end has rows or splits in memory, they stand in for the options that name
/// files.
struct Data {
    Dataset rows;
    std::optional<DataFile> file{};  ///< If the rows came from one.
    std::optional<Dataset> test{};
    std::optional<Dataset> calibration{};
    std::optional<CustomSplits> splits{};
};

/// The arguments of evaluate(), in one piece.
struct Evaluation {
    Dataset data;
    std::vector<Model> models;
    Plan plan;
    Options options;
};

/// Throws Error for options that do not go together, so far as that can be told without the data.
FOLDSPAN_API void check(const Request& request);

/// Reads the request's file; call it once, since that may be standard input.
FOLDSPAN_API Data read_data(const Request& request);

/// With the threads and the memory that the job was given, where the request names none.
FOLDSPAN_API Options run_options(const Request& request);

/// The built-in names, and those of the plug-ins.
FOLDSPAN_API Registry registry_of(const Request& request);

/// Reads any test set or splits. Without an option that names a plan, it is the one that the interval needs, or k-fold.
FOLDSPAN_API Plan plan_of(const Request& request, const Data& data);

/// Without `models`, those of the request's specs; without those, the built-in families for the task and the baseline.
FOLDSPAN_API Evaluation evaluation_of(const Request& request, const Data& data, std::vector<Model> models = {});

/// For a fit to all rows: of one model, or of a run's leader. Reads any calibration rows.
FOLDSPAN_API FitOptions fit_options(const Request& request, const Data& data);

/// Reads the request's files. Among several, one without a column of models is named after the file.
FOLDSPAN_API PredictionTable read_predictions(const Request& request);
PredictionFileOptions prediction_options(const Request& request);
FOLDSPAN_API Result score_predictions(const Request& request, const PredictionTable& table);

/// Of a table of scores, or of results.
FOLDSPAN_API Result compare_scores(const Request& request, ScoreTable table);
FOLDSPAN_API Result compare_scores(const Request& request, std::vector<Result> results);

/// The files that a request writes. Open them before the long work, so that a bad path is found early. Nothing on disk
/// is replaced until it is committed.
class FOLDSPAN_API Outputs {
public:
    /// Throws Error if one would replace another, or an input of the request or of the `others`.
    explicit Outputs(const Request& request, std::span<const Request> others = {});

    /// Null unless the option was given.
    [[nodiscard]] OutputFile* find(const std::string& option);
    /// What takes the held-out predictions, if they are wanted.
    [[nodiscard]] std::function<void(const SplitPredictions&)> predictions();
    [[nodiscard]] bool takes_standard_output() const { return !on_standard_output_.empty(); }

private:
    std::map<std::string, OutputFile> files_;
    std::string on_standard_output_;
};

}  // namespace foldspan::request
