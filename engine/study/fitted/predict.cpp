#include "base/parallel.hpp"
#include "base/text.hpp"
#include "data/inspection.hpp"
#include "metrics/outputs.hpp"
#include "models/compose/interval_recipe.hpp"
#include "models/core/cell_error.hpp"
#include "models/core/jobs.hpp"
#include "run/adapt.hpp"
#include "study/fitted/state.hpp"

#include <cmath>

namespace foldspan::study {
namespace {

/// Where the rows are known, the many fits of jackknife+ can run on shared work, and none has to be kept. `first` is
/// the fit on all rows.
void write_jackknife(const Dataset& data, const models::IntervalRecipe& recipe, const PredictOptions& options,
                     const Fitted& first, Rows fresh, MutableRows out, Notes& notes) {
    const Rows known = data.features();
    Matrix all(known.rows + fresh.rows, known.cols);
    std::copy_n(fresh.data, fresh.rows * fresh.cols, std::copy_n(known.data, known.rows * known.cols, all.data()));
    Observations observations = data.observations();
    observations.targets.resize(all.rows());
    observations.units.resize(all.rows(), static_cast<Index>(known.rows));
    observations.times.resize(observations.times.empty() ? 0 : all.rows(), HUGE_VAL);
    observations.weights.resize(observations.weights.empty() ? 0 : all.rows());
    Labels labels = observations.labels();
    labels.times = observations.times;
    Split split{first_indices(known.rows), std::vector<Index>(known.rows, 1), std::vector<Index>(fresh.rows)};
    std::iota(split.test.begin(), split.test.end(), static_cast<Index>(known.rows));

    const Metric aim = tuning_metric(data, options.metric);
    Context context{Random(options.seed, "predict"), options.stop, options.cpu_level, &aim};
    const Preparation preparation{.features = all.view(),
                                  .classes = labels.classes,
                                  .candidates = recipe.parts(),
                                  .cpu = options.cpu_level,
                                  .stop = options.stop,
                                  .columns = data.columns(),
                                  .weights = labels.weights};
    check_memory(recipe.footprint(preparation, fresh.rows), options.memory);

    models::Calibration calibration = recipe.calibrate(*prepare(preparation), labels, split, context);
    first.predict(fresh, {calibration.predictions.front().data(), fresh.rows, calibration.scores.size()});
    models::write_intervals(options.intervals, calibration.scores, calibration.predictions, out);
    models::merge_notes(notes, {.warnings = context.notes.warnings});
}

PredictedRows predict_with_jackknife(const Dataset& given, const Model& model, const MatrixView& rows,
                                     const PredictOptions& options, Notes& notes) {
    const Dataset data = checked_for_fit(given);
    data::Remarks remarks(data.source());
    const models::IntervalRecipe recipe(
        run::adapt_to_data(data, run::suited_to(data, model, options.metric, remarks), remarks), options.intervals);
    PredictOptions alone = options;
    alone.intervals.method = IntervalMethod::none;
    FittedState state = fit_state(data, model, alone);
    state.output = metrics::with_intervals(state.output);
    notes.warnings = state.summary.warnings;
    return predict_rows(state, rows, [&](Rows fresh, MutableRows out) {
        write_jackknife(data, recipe, options, *state.predictor, fresh, out, notes);
    });
}

/// Bounds the copies that steps make, and is what one thread takes.
constexpr std::size_t block_rows = 256;

bool is_gap(double value) { return std::isnan(value); }

/// A spectrum without any value is empty, whatever stands beside it.
bool is_empty(std::span<const double> row, std::span<const double> positions) {
    const bool has_axis = !std::ranges::all_of(positions, is_gap);
    for (std::size_t column = 0; column < row.size(); ++column) {
        if (!is_gap(row[column]) && (!has_axis || !is_gap(positions[column]))) {
            return false;
        }
    }
    return true;
}

/// Fills a row's gaps: from their neighbours in the `stretches` of its spectrum, and else with the columns' means.
void fill_gaps(std::span<double> row, const data::Stretches& stretches, std::span<const double> means) {
    for (const std::vector<Index>& stretch : stretches) {
        std::vector<double> values = gather<double>(row, stretch);
        data::interpolate(values);
        for (std::size_t i = 0; i < stretch.size(); ++i) {
            row[stretch[i]] = values[i];
        }
    }
    std::ranges::transform(row, means, row.begin(),
                           [](double value, double mean) { return is_gap(value) ? mean : value; });
}

/// Fills `out`, and gives each row's distance if there is a guard. The rows have these `places` among the new ones.
std::vector<double> predict_in_blocks(const FittedState& state, Rows usable, std::span<const Index> places,
                                      MutableRows out, bool predicts, const std::stop_token& stop) {
    std::vector<double> distances(out.rows, undefined);
    const auto run_block = [&](std::size_t first, std::size_t end) {
        Context{.stop = stop}.throw_if_stopped();
        const Rows features{usable[first].data(), end - first, usable.cols};
        models::on_rows(places.subspan(first), [&] {
            if (predicts) {
                const auto lock = state.thread_safe ? std::unique_lock<std::mutex>() : std::unique_lock(*state.turn);
                state.predictor->predict(features, {out[first].data(), features.rows, out.cols});
            }
            if (state.guard) {
                std::ranges::copy(state.guard->measure(features), &distances[first]);
            }
        });
    };
    try {
        for_each_chunk(out.rows, block_rows, run_block);
    } catch (const models::CellError& error) {
        throw_error("the new rows: {}", error.in({.features = state.summary.data.columns.names}).what());
    }
    return distances;
}

/// Whether a category of the row has none of the values that the model was trained on.
bool has_new_level(const FittedState& state, std::span<const double> row) {
    const std::vector<std::string>& levels = state.summary.data.columns.levels;
    for (std::size_t end = 0; state.layout && end < levels.size();) {
        const std::size_t first = end;
        while (end < levels.size() && state.layout->features[end] == state.layout->features[first]) {
            ++end;
        }
        if (end > first + 1 &&
            std::ranges::all_of(row.subspan(first, end - first), [](double value) { return value == 0; })) {
            return true;
        }
    }
    return false;
}

/// Entries without a prediction.
PredictedRows blank_entries(const FittedState& state, std::size_t count) {
    const std::vector<std::string>& classes = state.summary.data.classes;
    return {.prediction = std::vector(count, undefined),
            .low = std::vector(count, undefined),
            .high = std::vector(count, undefined),
            .choices = state.summary.choices,
            .flags = std::vector(count, RowFlag::missing_values),
            .rows = first_indices(count),
            .classes = classes,
            .scores = std::vector(count * classes.size(), undefined),
            .has_probabilities = metrics::has_probabilities(state.output),
            .sets = std::vector<std::vector<Index>>(classes.empty() ? 0 : count),
            .distances = std::vector(count, undefined),
            .target = state.summary.data.target};
}

void enter(Output output, std::span<const double> written, std::size_t row, PredictedRows& predicted) {
    const std::size_t classes = predicted.classes.size();
    const auto scores = written.first(std::max<std::size_t>(classes, 1));
    if (!std::ranges::all_of(scores, [](double value) { return std::isfinite(value); })) {
        throw_error("the new rows: the prediction for row {} (counted from 0) is not a finite number. Check its values",
                    row);
    }
    if (classes == 0) {
        predicted.prediction[row] = written[0];
        if (output == Output::quantiles) {
            predicted.low[row] = written[1];
            predicted.high[row] = written[2];
        }
        return;
    }
    std::ranges::copy(scores, &predicted.scores[row * classes]);
    predicted.prediction[row] = metrics::winner_of(scores);
    if (metrics::has_sets(output)) {
        predicted.sets[row] = indices_where(classes, [&](Index label) { return written[classes + label] != 0; });
    }
}

void warn_of_flags(const FittedState& state, PredictedRows& predicted) {
    const auto warn = [&](RowFlag flag, bool has_prediction, std::string_view what, std::string_view consequence) {
        const auto is_meant = [&](Index row) {
            return predicted.flags[row] == flag && is_gap(predicted.prediction[row]) != has_prediction;
        };
        const auto rows = mapped(items_where(predicted.rows, is_meant), [](Index row) { return std::to_string(row); });
        if (!rows.empty()) {
            predicted.warnings.push_back(fmt::format("{} of {} flagged {}: {} {} (counted from 0). {}", rows.size(),
                                                     counted(predicted.rows.size(), "row"), what,
                                                     rows.size() == 1 ? "row" : "rows", listed(rows, 8), consequence));
        }
    };
    warn(RowFlag::unlike_training, true, "as unlike the training rows",
         "Do not rely on those predictions." +
             (state.guard
                  ? fmt::format(" About {:.2g}% of ordinary rows are flagged too.", 100 * state.guard->false_alarm_rate)
                  : ""));
    warn(RowFlag::missing_values, true, "for missing values", "Those predictions rest on the other values alone.");
    warn(RowFlag::missing_values, false, "for having no values", "Such rows get no prediction.");
}

}  // namespace

void check_new_rows(const DataSummary& data, const MatrixView& rows, const FeatureColumns& columns) {
    data::require_shape(rows);
    refuse_if(rows.cols != data.features,
              "the new rows: they have {}, but the training data has {}. Give both the same columns",
              counted(rows.cols, "feature"), data.features);
    columns.check(rows.cols);
    const auto refuse = [](std::size_t column, const auto& theirs, const auto& ours) {
        throw_error(
            "the new rows: column {} (counted from 0) is {}, but {} in the training data. Give both the same columns, "
            "in the same order",
            column, theirs, ours);
    };
    const FeatureColumns& known = data.columns;
    const bool by_name = !columns.names.empty() && !known.names.empty();
    const bool by_place = !columns.positions.empty() && !known.positions.empty();
    for (std::size_t column = 0; (by_name || by_place) && column < rows.cols; ++column) {
        if (by_place && !(is_gap(columns.positions[column]) && is_gap(known.positions[column]))) {
            if (columns.positions[column] != known.positions[column]) {
                refuse(column, fmt::format("at {} on the axis", columns.positions[column]),
                       fmt::format("at {}", known.positions[column]));
            }
        } else if (by_name && columns.names[column] != known.names[column]) {
            refuse(column, in_quotes(columns.names[column]), in_quotes(known.names[column]));
        }
    }
}

PredictedRows predict_rows(const FittedState& state, const MatrixView& rows, const Predictor& compute,
                           const std::stop_token& stop) {
    if (!state.targets.empty()) {
        return joined_predictions(
            mapped(state.targets, [&](const auto& own) { return predict_rows(*own, rows, {}, stop); }));
    }
    Matrix dense;
    std::shared_ptr<const void> owner;
    const Rows features = data::dense_features(rows, owner).widened(dense);
    const bool has_gaps = data::count_gaps(features) > 0;
    const FeatureColumns& columns = state.summary.data.columns;
    const std::vector<Index> places = indices_where(
        features.rows, [&](Index row) { return !has_gaps || !is_empty(features[row], columns.positions); });
    Matrix filled = has_gaps ? gather(features, places) : Matrix();
    const auto stretches =
        has_gaps && state.interpolates ? data::stretches_of(&columns, features.cols) : data::Stretches();
    for (std::size_t row = 0; !state.accepts_gaps && row < filled.rows(); ++row) {
        fill_gaps(filled[row], stretches, state.means);
    }
    const Rows usable = has_gaps ? filled.view() : features;
    Matrix out(usable.rows, state.outputs());
    const std::vector<double> distances = predict_in_blocks(state, usable, places, out.mutable_view(), !compute, stop);
    if (compute && out.rows() > 0) {
        compute(usable, out.mutable_view());
    }

    PredictedRows predicted = blank_entries(state, features.rows);
    for (std::size_t i = 0; i < out.rows(); ++i) {
        const Index row = places[i];
        enter(state.output, out[i], row, predicted);
        const bool is_new = has_new_level(state, features[row]);
        predicted.distances[row] = is_new ? HUGE_VAL : distances[i];
        // Columns' means alone can make a row odd, unless the guard has learnt from such rows.
        const bool is_imputed = has_gaps && std::ranges::any_of(features[row], is_gap);
        const bool is_judged = !is_imputed || is_new || state.trained_on_gaps || state.interpolates;
        const RowFlag usual = is_imputed ? RowFlag::missing_values : RowFlag::none;
        predicted.flags[row] = is_judged && predicted.distances[row] > 1 ? RowFlag::unlike_training : usual;
    }
    warn_of_flags(state, predicted);
    return predicted;
}

}  // namespace foldspan::study

namespace foldspan {

PredictedRows predict(const Dataset& data, const Model& model, const MatrixView& new_rows,
                      const PredictOptions& options) {
    study::check_new_rows({.features = data.matrix().cols}, new_rows, {});
    PredictedRows predicted;
    Notes notes;
    with_threads(options.threads, [&] {
        if (options.intervals.method == IntervalMethod::jackknife_plus && !options.calibration &&
            data.targets().empty() && !models::has_intervals(model)) {
            predicted = study::predict_with_jackknife(data, model, new_rows, options, notes);
        } else {
            const FittedModel fitted = fit(data, model, options);
            notes.warnings = fitted.summary().warnings;
            predicted = fitted.predict(new_rows);
        }
    });
    predicted.warnings.insert(predicted.warnings.begin(), notes.warnings.begin(), notes.warnings.end());
    return predicted;
}

PredictedRows FittedModel::predict(const MatrixView& rows, const FeatureColumns& columns) const {
    study::check_new_rows(state_->summary.data, rows, columns);
    return study::predict_rows(*state_, rows);
}

}  // namespace foldspan
