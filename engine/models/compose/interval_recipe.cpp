#include "models/compose/interval_recipe.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace foldspan::models {
namespace {

void require_fraction(double value, std::string_view what, double example) {
    if (std::isnan(value) || value <= 0 || value >= 1) {
        throw Error(fmt::format("{} is {}. Give a fraction between 0 and 1, such as {}", what, value, example));
    }
}

void require_finite(Rows predictions) {
    const std::span values(predictions.data, predictions.rows * predictions.cols);
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
        throw Error("a prediction is not a finite number");
    }
}

/// What a fit says about one row before calibration: a point, or two quantiles, put in order if they cross.
std::pair<double, double> raw_ends(Rows predictions, std::size_t column) {
    if (predictions.rows == 1) {
        return {predictions[0][column], predictions[0][column]};
    }
    return std::minmax(predictions[1][column], predictions[2][column]);
}

/// From one fit's predictions, whose first columns are those of `rows`.
ConformityScores conformity(const Labels& labels, std::span<const Index> rows, Rows predictions) {
    require_finite(predictions);
    std::vector<double> sizes(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto [low, high] = raw_ends(predictions, i);
        sizes[i] = std::max(low - labels.targets[rows[i]], labels.targets[rows[i]] - high);
    }
    return labels.units.empty() ? conformity_scores(sizes, rows) : conformity_scores(sizes, gather(labels.units, rows));
}

}  // namespace

IntervalRecipe::IntervalRecipe(const Model& model, const IntervalOptions& options) : options_(options), parts_{model} {
    require_fraction(options.level, "the level of the prediction intervals", 0.9);
    require_fraction(options.calibration_share, "the calibration share", 0.25);
    if (options.folds < 2) {
        throw Error(fmt::format("CV+ needs at least 2 folds, not {}", options.folds));
    }
    if (model.output(Task::regression) == Output::quantiles) {
        throw Error("model " + in_quotes(model.name()) + " has prediction intervals of its own. Use it as it is");
    }
    if (options.method != IntervalMethod::quantile && options.method != IntervalMethod::cqr) {
        return;
    }
    for (const double quantile : {(1 - options.level) / 2, (1 + options.level) / 2}) {
        auto aimed = model.learner().for_quantile(quantile);
        if (!aimed) {
            throw Error(fmt::format(
                "method '{}' needs a model that can predict quantiles, such as boost, and {} cannot. Choose such a "
                "model, or one of the methods cv+, jackknife+ and split",
                to_string(options.method), in_quotes(model.name())));
        }
        parts_.emplace_back(std::move(aimed));
    }
}

std::size_t IntervalRecipe::most_fits(std::size_t units) const {
    if (options_.method == IntervalMethod::cv_plus) {
        return 1 + std::min(options_.folds, units);
    }
    return options_.method == IntervalMethod::jackknife_plus ? 1 + units : 1;
}

Footprint IntervalRecipe::footprint(const Preparation& preparation, std::size_t test_rows) const {
    const std::size_t rows = preparation.features.rows;
    Footprint footprint = footprint_of(with_candidates(preparation, parts_));
    footprint.per_call += (most_fits(rows - test_rows) * test_rows + rows) * parts_.size() * sizeof(double);
    return footprint;
}

void IntervalRecipe::warn_if_unbounded(std::span<const ConformityScores> scores, Notes& notes) const {
    std::size_t units = 0;
    for (const ConformityScores& fit : scores) {
        units += fit.units;
    }
    if (options_.method != IntervalMethod::quantile && units < units_needed(options_.level)) {
        warn(notes, fmt::format("The prediction intervals have no bound: too few independent rows or groups "
                                "calibrate them. At a level of {}, {} are needed. Lower the level, or add data.",
                                options_.level, units_needed(options_.level)));
    }
}

void write_intervals(const IntervalOptions& options, std::span<const ConformityScores> scores,
                     std::span<const Matrix> predictions, MutableRows out) {
    for (const Matrix& fit : predictions) {
        require_finite(fit.view());
    }
    std::vector<double> negated_lows(predictions.size());
    std::vector<double> highs(predictions.size());
    for (std::size_t row = 0; row < out.rows; ++row) {
        for (std::size_t fit = 0; fit < predictions.size(); ++fit) {
            const auto [low, high] = raw_ends(predictions[fit].view(), predictions[fit].cols() - out.rows + row);
            negated_lows[fit] = -low;
            highs[fit] = high;
        }
        const bool calibrated = options.method != IntervalMethod::quantile;
        double low = -(calibrated ? conformal_bound(scores, negated_lows, options.level) : negated_lows[0]);
        double high = calibrated ? conformal_bound(scores, highs, options.level) : highs[0];
        // Calibration may shrink an interval to nothing; its middle covers no less.
        if (low > high) {
            low = high = (low + high) / 2;
        }
        out[row][0] = predictions[0][0][predictions[0].cols() - out.rows + row];
        out[row][1] = low;
        out[row][2] = high;
    }
}

Calibration IntervalRecipe::calibrate(const IntervalFits& fits, const Labels& labels, std::span<const Index> new_rows,
                                      Context& context, std::size_t width, const FitBlock& fit_block) const {
    Calibration calibration{std::vector<ConformityScores>(fits.size()), std::vector<Matrix>(fits.size())};
    std::vector<Notes> notes(fits.size());
    const auto calibrate_block = [&](std::size_t block) {
        const std::size_t first = block * width;
        std::vector<Split> splits(std::min(width, fits.size() - first));
        std::vector<Job> jobs;
        for (std::size_t i = 0; i < splits.size(); ++i) {
            splits[i] = fits.split(first + i);
            splits[i].test.insert(splits[i].test.end(), new_rows.begin(), new_rows.end());
            Matrix& out = calibration.predictions[first + i] = Matrix(parts_.size(), splits[i].test.size());
            jobs.push_back(new_job(splits[i], IntervalFits::context(first + i, context),
                                   {out.data(), out.rows() * out.cols(), 1}));
        }
        fit_block(first, jobs);
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            if (!jobs[i].failure.empty()) {
                throw Error(jobs[i].failure);
            }
            const auto held_out = std::span(splits[i].test).first(splits[i].test.size() - new_rows.size());
            calibration.scores[first + i] = conformity(labels, held_out, calibration.predictions[first + i].view());
            notes[first + i] = std::move(jobs[i].context.notes);
        }
    };
    const std::size_t blocks = (fits.size() + width - 1) / width;
    if (parts_.front().traits().thread_safe) {
        for_each_index(blocks, calibrate_block);
    } else {
        for (std::size_t block = 0; block < blocks; ++block) {
            calibrate_block(block);
        }
    }
    for (std::size_t fit = 0; fit < fits.size(); ++fit) {
        // Only the first fit gives the prediction, so only its choices count.
        notes[fit].choices.resize(fit == 0 ? notes[fit].choices.size() : 0);
        merge_notes(context.notes, notes[fit]);
    }
    warn_if_unbounded(calibration.scores, context.notes);
    return calibration;
}

void IntervalRecipe::serve(const Prepared& prepared, const Labels& labels, const IntervalFits& fits, Job& job) const {
    const Calibration calibration =
        calibrate(fits, labels, job.split->test, job.context, std::max<std::size_t>(prepared.block_width(), 1),
                  [&](std::size_t first, std::span<Job> jobs) {
                      jobs.front().vectors = first == 0 ? job.vectors : nullptr;
                      prepared.predict(labels, jobs);
                  });
    write_intervals(options_, calibration.scores, calibration.predictions, job.out);
}

}  // namespace foldspan::models
