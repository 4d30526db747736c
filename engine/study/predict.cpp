#include "base/parallel.hpp"
#include "base/text.hpp"
#include "data/inspection.hpp"
#include "metrics/catalogue.hpp"
#include "models/compose/interval_recipe.hpp"
#include "models/compose/pipeline.hpp"
#include "models/core/jobs.hpp"
#include "run/adapt.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace foldspan::study {
namespace {

std::vector<Index> rows_from(std::size_t first, std::size_t count) {
    std::vector<Index> rows(count);
    std::iota(rows.begin(), rows.end(), static_cast<Index>(first));
    return rows;
}

/// `all`, followed by `more`. An error or warning about the latter names them as `what`.
Dataset with_rows(const Dataset& all, const Model& model, std::string_view what, const std::function<Dataset()>& more) {
    try {
        const Dataset rows = more();
        if (rows.features().cols != all.features().cols) {
            throw Error(fmt::format("they have {}, but the data has {}. Give both the same columns",
                                    counted(rows.features().cols, "feature"), all.features().cols));
        }
        models::check_leading_steps(model, rows.with_columns(*all.columns()));
        return data::join_test_set(all, rows, what);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", what, error.what()));
    }
}

void check_request(const Dataset& data, const PredictOptions& options) {
    if (data.task() != Task::regression) {
        throw Error(
            "prediction intervals are for numbers, but the target holds classes. If it is a quantity, pass "
            "ReadOptions::task = Task::regression");
    }
    const IntervalMethod method = options.intervals.method;
    if (options.calibration && method != IntervalMethod::split && method != IntervalMethod::cqr) {
        throw Error(fmt::format("method '{}' takes no calibration set; split and cqr do", to_string(method)));
    }
    run::check_computable(options.cpu_level);
}

Metric tuning_metric(const std::string& name) {
    Metric aim = metric(name.empty() ? "rmse" : name);
    if (metrics::find_metric(aim.name)->needs != metrics::Needs::values) {
        throw Error("a regression model cannot be tuned for " + in_quotes(name) + ". Choose a metric such as mae");
    }
    return aim;
}

void check_memory(Footprint footprint, std::size_t limit) {
    constexpr std::size_t mebibyte = std::size_t{1} << 20U;
    if (const std::size_t bytes = footprint.shared + footprint.per_call; limit > 0 && bytes > limit) {
        throw Error(fmt::format(
            "this needs about {} MiB, and the limit is {} MiB. Predict fewer rows at a time, or allow more memory",
            bytes / mebibyte + 1, limit / mebibyte));
    }
}

}  // namespace
}  // namespace foldspan::study

namespace foldspan {

PredictedRows predict(const Dataset& data, const Model& model, const MatrixView& new_rows,
                      const PredictOptions& options) {
    study::check_request(data, options);
    models::check_leading_steps(model, data);
    const Metric aim = study::tuning_metric(options.metric);
    const Dataset known = options.calibration ? study::with_rows(data, model, "the calibration rows",
                                                                 [&] { return *options.calibration; })
                                              : data;
    const Dataset all = study::with_rows(known, model, "the new rows", [&] {
        return Dataset::regression(new_rows, std::vector<double>(new_rows.rows));
    });
    const models::IntervalRecipe recipe(run::adapt_to_data(all, model), options.intervals);

    const std::size_t trained = data.features().rows;
    const std::size_t labelled = known.features().rows;
    Labels labels = all.observations().labels();
    std::vector<double> times = data.observations().times;
    if (!times.empty()) {
        times.resize(labels.targets.size(), HUGE_VAL);
        labels.times = times;
    }
    const Split split{study::rows_from(0, trained), std::vector<Index>(trained, 1),
                      study::rows_from(labelled, new_rows.rows)};
    Matrix out(new_rows.rows, 3);
    Job job = models::new_job(split, {Random(options.seed, "predict"), options.stop, options.cpu_level, &aim},
                              out.mutable_view());
    const models::IntervalFits fits =
        options.calibration
            ? models::IntervalFits({split.train, split.counts, study::rows_from(trained, labelled - trained)})
            : models::IntervalFits(options.intervals, labels, split, job.context.random);
    const Preparation preparation{.features = all.features(),
                                  .candidates = recipe.parts(),
                                  .single_use = fits.size() == 1,
                                  .cpu = options.cpu_level,
                                  .stop = options.stop,
                                  .columns = all.columns()};
    study::check_memory(recipe.footprint(preparation, new_rows.rows), options.memory);
    with_threads(options.threads, [&] { recipe.serve(*prepare(preparation), labels, fits, job); });

    PredictedRows predicted{.choices = std::move(job.context.notes.choices), .warnings = data::data_warnings(known)};
    for (std::size_t row = 0; row < out.rows(); ++row) {
        predicted.prediction.push_back(out[row][0]);
        predicted.low.push_back(out[row][1]);
        predicted.high.push_back(out[row][2]);
    }
    const auto& warnings = job.context.notes.warnings;
    predicted.warnings.insert(predicted.warnings.end(), warnings.begin(), warnings.end());
    return predicted;
}

}  // namespace foldspan
