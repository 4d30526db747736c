#pragma once

#include <foldspan/predict.hpp>
#include <foldspan/read.hpp>
#include <foldspan/result.hpp>
#include <foldspan/spec.hpp>

#include <iosfwd>

namespace foldspan {

using FitOptions = PredictOptions;

/// How a model scored on held-out rows, before it was fitted to all of them.
struct Validation {
    std::string metric{};
    Estimate score{};
    std::optional<Estimate> corrected{};  ///< With the optimism of having picked the leader taken out.
    double level = undefined;             ///< Of those two intervals.
    std::size_t models = 0;               ///< How many were compared.
    PlanSummary plan{};
};

/// What is known about a fitted model.
struct FitSummary {
    std::string name{};
    std::string identity{};         ///< Steps and model, with every setting and grid.
    std::vector<Choice> choices{};  ///< What tuning picked.
    std::uint64_t seed = 0;
    DataSummary data{};
    IntervalMethod method = IntervalMethod::none;
    double level = undefined;  ///< The coverage that intervals or sets aim at.
    std::optional<Validation> validation{};
    std::vector<std::string> warnings{};
};

/// How to read a file of rows to predict.
struct NewRowOptions {
    std::string id{};     ///< The column that names the rows; by default, one that seems to.
    FileFormat format{};  ///< The marks for missing values that the training file was read with count too.
};

struct FittedState;

/// A model that has been fitted to all rows. It is immutable, cheap to copy and safe from many threads, and borrows
/// nothing.
class FOLDSPAN_API FittedModel {
public:
    // These two are for the library's own use.
    explicit FittedModel(std::shared_ptr<const FittedState> state) : state_(std::move(state)) {}
    [[nodiscard]] const FittedState& state() const { return *state_; }

    /// Reads what save() wrote, in this or an earlier release. A damaged, foreign or newer file throws Error. The
    /// registry needs the loaders of any models that are not built in.
    static FittedModel load(const std::filesystem::path& file, const Registry& registry = {});
    /// Writes JSON that holds only data. Throws Error where check_savable() would. The caller checks the stream.
    void save(std::ostream& out) const;
    /// The file appears whole or not at all. Throws Error if it would replace a data file.
    void save(const std::filesystem::path& file) const;

    /// With several targets, it is the first one's.
    [[nodiscard]] const FitSummary& summary() const;
    /// The model of each of several targets; empty for one.
    [[nodiscard]] std::vector<FittedModel> targets() const;

    /// The rows need the training data's columns, in their order, with NaN for a missing value. Throws Error for
    /// another number of columns, for an infinity, and where `columns` differs from the training data's: in a position
    /// on the axis or, for a column that has none, in its name. It runs in the caller's TBB arena.
    [[nodiscard]] PredictedRows predict(const MatrixView& rows, const FeatureColumns& columns = {}) const;

    /// Reads a file, and finds the training data's columns in it by name, else by their place on the axis. A file
    /// without names must have its columns in the same order.
    [[nodiscard]] NewRows read_new(const std::filesystem::path& file, const NewRowOptions& options = {}) const;

    /// Writes a linear model's intercepts and coefficients as CSV, and throws Error for any other model. They are in
    /// the units of the training data's columns, unless this returns false: they then apply after the last step that
    /// is not linear, such as snv.
    bool write_coefficients(std::ostream& out) const;

private:
    std::shared_ptr<const FittedState> state_;
};

/// Fits a model to all rows, with its intervals or sets, and with the guard that flags new rows unlike the training
/// rows. A model from with_prediction_intervals() keeps its own interval options. Tuning repeats its inner folds, but
/// makes one pass for over 3000 rows or groups, and for data with times, whose inner folds run forward. A fit that
/// fails throws Error; a guard that fails only adds a warning.
FOLDSPAN_API FittedModel fit(const Dataset& data, const Model& model, const FitOptions& options = {});

/// Fits the one of `models` that leads in `result`, and keeps its score with it. The result must come from evaluate()
/// on this data. Unless the options name a metric, tuning aims at the result's main one; if that is the caller's own
/// or scores intervals or sets, at accuracy or RMSE. Throws Error if no model has a score. Each of several targets
/// gets its own leader, and the leader of a scan takes only the columns of Problems::best.
FOLDSPAN_API FittedModel fit_leader(const Dataset& data, const std::vector<Model>& models, const Result& result,
                                    const FitOptions& options = {});

/// Throws Error if a fit of this model could not be saved, so that this is known before the work.
FOLDSPAN_API void check_savable(const Model& model);

}  // namespace foldspan
