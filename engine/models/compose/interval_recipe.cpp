#include "models/compose/interval_recipe.hpp"

#include "base/parallel.hpp"
#include "metrics/catalogue.hpp"
#include "models/compose/inner_folds.hpp"
#include "resample/draws.hpp"
#include "resample/splitter.hpp"

#include <cmath>

namespace foldspan::models {
namespace {

/// Far above the streams that a model forks for its trees or its inner folds.
constexpr std::uint64_t own_streams = std::uint64_t{1} << 62U;

Split calibration_split(double share, const Labels& labels, const resample::Units& units, const Random& random) {
    if (labels.times.empty()) {
        const std::size_t held_out = resample::held_out_units({.test_share = share}, units.size());
        return resample::draw_holdout(units, std::min(held_out, units.size() - 1), random);
    }
    const auto parts = std::clamp<std::size_t>(static_cast<std::size_t>(std::round(1 / share)), 2, units.size());
    Split latest = resample::forward_split(units, labels, parts - 1, parts - 2);
    refuse_if(latest.train.empty(),
              "no rows come before the latest ones, which calibrate the intervals. Use a smaller gap");
    return latest;
}

void require_fraction(double value, std::string_view what, double example) {
    refuse_if(std::isnan(value) || value <= 0 || value >= 1, "{} is {}. Give a fraction between 0 and 1, such as {}",
              what, value, example);
}

bool needs_quantiles(IntervalMethod method) {
    return method == IntervalMethod::quantile || method == IntervalMethod::cqr;
}

}  // namespace

IntervalFits::IntervalFits(const IntervalOptions& options, const Labels& labels, const Split& outer,
                           const Random& random) {
    const Split whole{outer.train, outer.counts, {}};
    if (options.method == IntervalMethod::quantile || options.method == IntervalMethod::none) {
        splits_ = {whole};
        return;
    }
    resample::Units units(labels, outer, labels.classes > 0);
    refuse_if(units.size() < 2, "prediction intervals need at least 2 training rows or groups. Use more data");
    const Random dealer = random.fork(own_streams);
    if (options.method == IntervalMethod::cv_plus) {
        splits_ = inner_splits(labels, outer, options.folds, dealer);
        predict_by(whole);
    } else if (options.method == IntervalMethod::jackknife_plus) {
        splits_ = {whole};
        left_out_ = first_indices(units.size());
        units_ = std::move(units);
    } else {
        splits_ = {calibration_split(options.calibration_share, labels, units, dealer)};
    }
}

Split IntervalFits::split(std::size_t fit) const {
    Split split = fit < splits_.size() ? splits_[fit] : units_->split(left_out_, left_out_[fit - splits_.size()]);
    // Bootstrap copies of a row say nothing new about the errors.
    sort_distinct(split.test);
    return split;
}

Context IntervalFits::context(std::size_t fit, const Context& outer) {
    Context context = without_notes(outer);
    if (fit > 0) {
        context.random = outer.random.fork(own_streams + fit);
    }
    // The wrapped model gives no intervals, so it cannot be tuned for them.
    const metrics::MetricInfo* aim = context.metric == nullptr ? nullptr : metrics::find_metric(context.metric->name);
    if (aim != nullptr && (aim->needs == metrics::Needs::quantiles || aim->needs == metrics::Needs::sets)) {
        context.metric = nullptr;
    }
    return context;
}

bool has_intervals(const Model& model) {
    const Traits& traits = model.traits();
    return traits.regression == Output::quantiles || metrics::has_sets(traits.classification.value_or(Output::scores));
}

IntervalRecipe::IntervalRecipe(const Model& model, const IntervalOptions& options) : options_(options), parts_{model} {
    require_fraction(options.level, "the level of the prediction intervals", 0.9);
    require_fraction(options.calibration_share, "the calibration share", 0.25);
    placing_errors("CV+", [&] { checked_inner_folds(options.folds); });
    refuse_if(has_intervals(model), "model {} has prediction intervals of its own. Use it as it is",
              in_quotes(model.name()));
    if (!needs_quantiles(options.method)) {
        return;
    }
    for (const double quantile : {(1 - options.level) / 2, (1 + options.level) / 2}) {
        auto aimed = model.learner().for_quantile(quantile);
        refuse_if(!aimed,
                  "method '{}' needs a model that can predict quantiles, such as boost, and {} cannot. Choose such a "
                  "model, or one of the methods cv+, jackknife+ and split",
                  to_string(options.method), in_quotes(model.name()));
        parts_.emplace_back(std::move(aimed));
    }
}

void IntervalRecipe::check_task(Task task) const {
    refuse_if(task == Task::classification && needs_quantiles(options_.method),
              "method '{}' is for numbers, but the target holds classes. Choose cv+, jackknife+ or split",
              to_string(options_.method));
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
    footprint.per_call += (most_fits(rows - test_rows) * test_rows + rows) * parts_.size() *
                          std::max<std::size_t>(preparation.classes, 1) * sizeof(double);
    return footprint;
}

Calibration IntervalRecipe::calibrate(const IntervalFits& fits, const Labels& labels, std::span<const Index> new_rows,
                                      Context& context, std::size_t width, const FitBlock& fit_block) const {
    const std::size_t columns = std::max<std::size_t>(labels.classes, 1);
    Calibration calibration{IntervalScores(columns, std::vector<ConformityScores>(fits.size())),
                            std::vector<Matrix>(fits.size())};
    std::vector<Notes> notes(fits.size());
    const auto calibrate_block = [&](std::size_t first, std::size_t end) {
        std::vector<Split> splits(end - first);
        std::vector<Job> jobs;
        for (std::size_t i = 0; i < splits.size(); ++i) {
            splits[i] = fits.split(first + i);
            append(splits[i].test, new_rows);
            Matrix& out = calibration.predictions[first + i] = Matrix(parts_.size(), splits[i].test.size() * columns);
            jobs.push_back(new_job(splits[i], IntervalFits::context(first + i, context),
                                   {out.data(), out.rows() * splits[i].test.size(), columns}));
        }
        fit_block(first, jobs);
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            refuse_if(!jobs[i].failure.empty(), "{}", jobs[i].failure);
            const auto held_out = std::span(splits[i].test).first(splits[i].test.size() - new_rows.size());
            auto scores = score_held_out(labels, held_out, calibration.predictions[first + i].view());
            for (std::size_t list = 0; list < columns; ++list) {
                calibration.scores[list][first + i] = std::move(scores[list]);
            }
            notes[first + i] = std::move(jobs[i].context.notes);
        }
    };
    if (parts_.front().traits().thread_safe) {
        for_each_chunk(fits.size(), width, calibrate_block);
    } else {
        for (std::size_t first = 0; first < fits.size(); first += width) {
            calibrate_block(first, std::min(first + width, fits.size()));
        }
    }
    for (std::size_t fit = 0; fit < fits.size(); ++fit) {
        // Only the first fit gives the prediction, so only its choices count.
        notes[fit].choices.resize(fit == 0 ? notes[fit].choices.size() : 0);
        merge_notes(context.notes, notes[fit]);
    }
    if (!labels.weights.empty()) {
        std::ranges::for_each(calibration.scores, scale_weights);
    }
    if (options_.method != IntervalMethod::quantile) {
        warn_if_unbounded(options_.level, calibration.scores, context.notes);
    }
    return calibration;
}

Calibration IntervalRecipe::calibrate(const Prepared& prepared, const Labels& labels, const Split& outer,
                                      Context& context, FeatureVectors* vectors) const {
    const auto fit_block = [&](std::size_t first, std::span<Job> jobs) {
        jobs.front().vectors = first == 0 ? vectors : nullptr;
        prepared.predict(labels, jobs);
    };
    return calibrate({options_, labels, outer, context.random}, labels, outer.test, context,
                     std::max<std::size_t>(prepared.block_width(), 1), fit_block);
}

}  // namespace foldspan::models
