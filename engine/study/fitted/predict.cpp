#include "base/parallel.hpp"
#include "metrics/outputs.hpp"
#include "models/compose/interval_recipe.hpp"
#include "models/core/jobs.hpp"
#include "run/adapt.hpp"
#include "study/fitted/state.hpp"

#include <cmath>
#include <numeric>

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
    Labels labels = observations.labels();
    labels.times = observations.times;
    Split split{std::vector<Index>(known.rows), std::vector<Index>(known.rows, 1), std::vector<Index>(fresh.rows)};
    std::iota(split.train.begin(), split.train.end(), Index{0});
    std::iota(split.test.begin(), split.test.end(), static_cast<Index>(known.rows));

    const Metric aim = tuning_metric(data, options.metric);
    Context context{Random(options.seed, "predict"), options.stop, options.cpu_level, &aim};
    const Preparation preparation{.features = all.view(),
                                  .classes = labels.classes,
                                  .candidates = recipe.parts(),
                                  .cpu = options.cpu_level,
                                  .stop = options.stop,
                                  .columns = data.columns()};
    check_memory(recipe.footprint(preparation, fresh.rows), options.memory);
    const auto prepared = prepare(preparation);

    models::Calibration calibration =
        recipe.calibrate({options.intervals, labels, split, context.random}, labels, split.test, context,
                         std::max<std::size_t>(prepared->block_width(), 1),
                         [&](std::size_t /*first*/, std::span<Job> jobs) { prepared->predict(labels, jobs); });
    first.predict(fresh, {calibration.predictions.front().data(), fresh.rows, calibration.scores.size()});
    models::write_intervals(options.intervals, calibration.scores, calibration.predictions, out);
    models::merge_notes(notes, {.warnings = context.notes.warnings});
}

PredictedRows predict_with_jackknife(const Dataset& data, const Model& model, const MatrixView& rows,
                                     const PredictOptions& options, Notes& notes) {
    const models::IntervalRecipe recipe(run::adapt_to_data(data, model), options.intervals);
    PredictOptions alone = options;
    alone.intervals.method = IntervalMethod::none;
    FittedState state = fit_state(data, model, alone);
    state.output = metrics::with_intervals(state.output);
    notes.warnings = state.summary.warnings;
    return predict_rows(state, rows, [&](Rows fresh, MutableRows out) {
        write_jackknife(data, recipe, options, *state.predictor, fresh, out, notes);
    });
}

}  // namespace
}  // namespace foldspan::study

namespace foldspan {

PredictedRows predict(const Dataset& data, const Model& model, const MatrixView& new_rows,
                      const PredictOptions& options) {
    study::check_new_rows({.features = data.features().cols}, new_rows, {});
    PredictedRows predicted;
    Notes notes;
    with_threads(options.threads, [&] {
        if (options.intervals.method == IntervalMethod::jackknife_plus && !options.calibration &&
            !models::has_intervals(model)) {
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

}  // namespace foldspan
