#pragma once

#include "base/file.hpp"
#include "data/checks.hpp"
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
    std::vector<Request::Path> inputs{};  ///< The files that were read for it.
    std::vector<ColumnSet> scan{};        ///< Holds unless the request has one.
};

using data::Refusal;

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

/// For data that has been read already: with what the request accepts.
FOLDSPAN_API Dataset accepting(const Request& request, const Dataset& rows);

/// The names of the checks that may change or refuse data.
FOLDSPAN_API std::vector<std::string> checks_of_data();

/// Throws Refusal if a check of the data or the plan would stop the run.
FOLDSPAN_API void check(const Evaluation& run);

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

/// That of the run, and of any final fit that the request asks for.
FOLDSPAN_API Forecast forecast_of(const Request& request, const Evaluation& run, double reading_seconds = 0);
/// Of all models together.
FOLDSPAN_API ModelForecast total_of(const Forecast& forecast);
/// What a dry run reports to a program.
FOLDSPAN_API std::string forecast_json(const Forecast& forecast, std::size_t memory_limit);

/// Reads the request's files. Among several, one without a column of models is named after the file.
FOLDSPAN_API PredictionTable read_predictions(const Request& request);
PredictionFileOptions prediction_options(const Request& request);
FOLDSPAN_API Result score_predictions(const Request& request, const PredictionTable& table);

/// Of a table of scores, or of results.
FOLDSPAN_API Result compare_scores(const Request& request, ScoreTable table);
FOLDSPAN_API Result compare_scores(const Request& request, std::vector<Result> results);

/// Every file that the request reads, with those in a folder or a list of spectra.
std::vector<Request::Path> inputs_of(const Request& request);

/// Throws Refusal if an output of any of the requests would replace an input, another output, a journal or a data file.
FOLDSPAN_API void check_paths(std::span<const Request> requests, std::span<const Request::Path> read_before = {});

/// Says so if the model's file holds rows of the training data; else empty.
FOLDSPAN_API std::string note_on_saving(const FittedModel& model);

/// The files that a request writes. Open them before the long work, so that a bad path is found early. Nothing on disk
/// is replaced until it is committed.
class FOLDSPAN_API Outputs {
public:
    /// Throws as check_paths() does.
    explicit Outputs(const Request& request, std::span<const Request::Path> read_before = {});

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
