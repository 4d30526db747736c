#include "calibration/fits.hpp"

#include "base/lists.hpp"
#include "inference/plans/extra_splits.hpp"
#include "inference/summary/summary.hpp"
#include "metrics/scorer.hpp"
#include "models/core/training.hpp"

#include <cmath>
#include <numeric>

namespace foldspan::calibration {

Layout::Layout(const Observations& observations, std::size_t features, const Plan& plan, std::uint64_t seed,
               std::string_view interval)
    : study{{.rows = observations.targets.size(), .features = features},
            std::make_shared<Observations>(observations),
            {},
            {.seed = seed, .interval = std::string(interval)},
            {},
            default_cpu_level(),
            {}},
      splitter(*study.observations, plan, seed) {
    study.plan = splitter.shape();
    study.data.class_rows = mapped(observations.classes.size(), [&](std::size_t label) {
        return static_cast<std::size_t>(std::ranges::count(observations.targets, static_cast<double>(label)));
    });
    inference::resolve_statistics(study, {});
    for (resample::DrawnSplit& split : inference::added_splits(study, splitter, 0, study.plan.added_splits())) {
        added.push_back(std::move(split));
    }
    for (resample::DrawnSplit& split : splitter.splits(0, splitter.size())) {
        splits.push_back(std::move(split));
    }
    for (Split& split : inference::extra_splits(study, splitter, 0, inference::extra_split_count(study))) {
        splits.push_back(std::move(split));
    }
}

Fits::Fits(const Model& model, const Population& population, View view, const Sample& sample, std::uint64_t seed)
    : model_(model),
      moments_(static_cast<std::size_t>(view) < population.moments.size()
                   ? population.moments[static_cast<std::size_t>(view)]
                   : std::span<const Matrix>()),
      population_(population.views[static_cast<std::size_t>(view)]),
      all_(population.observations),
      sample_(sample),
      seed_(Random(seed, "view", static_cast<std::uint64_t>(view)).next()),
      features_(gather(population_.view(), sample.rows)) {}

metrics::RecordFormat Fits::format() const {
    return {all_.classes.size(), all_.positive, model_.output(all_.labels().task())};
}

std::vector<metrics::SplitOutcome> Fits::fit(const Layout& layout, std::span<const Split> splits,
                                             std::string_view stream) const {
    const metrics::RecordFormat form = format();
    if (!prepared_) {
        prepared_ = prepare({.features = features_.view(), .classes = form.classes, .candidates = {&model_, 1}});
    }
    const std::size_t width = output_width(form.output, form.classes);
    std::vector<metrics::SplitOutcome> outcomes(splits.size());
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
        metrics::HeldOut& held_out = outcomes[i].held_out;
        held_out.rows = splits[i].test;
        held_out.outputs.resize(held_out.rows.size() * width);
        jobs.push_back({.split = &splits[i],
                        .context = {.random = Random(seed_, stream, i)},
                        .out = {held_out.outputs.data(), held_out.rows.size(), width}});
    }
    prepared_->predict(layout.splitter.labels(), jobs);

    const metrics::Scorer scorer(layout.splitter.labels(), form.output, {}, layout.study.cpu);

    for (std::size_t i = 0; i < outcomes.size(); ++i) {
        metrics::SplitOutcome& outcome = outcomes[i];
        outcome.failure = jobs[i].failure;
        outcome.train_rows = static_cast<Index>(splits[i].train.size());
        if (outcome.failure.empty()) {
            outcome.held_out.predicted = metrics::predicted_from(jobs[i].out, form.output);
            scorer.score(outcome);
        }
    }
    return outcomes;
}

metrics::ModelOutcomes Fits::run(const Layout& layout) const {
    metrics::ModelOutcomes gathered(layout.study, {model_.name(), model_.traits().identity, format().output});
    for (metrics::SplitOutcome& outcome : fit(layout, layout.splits, "fit")) {
        if (gathered.records().size() < layout.splitter.size()) {
            gathered.add(std::move(outcome));
        } else {
            gathered.add_extra(std::move(outcome));
        }
    }
    std::vector<metrics::SplitOutcome>& added = added_[layout.study.plan.summary.added_folds];
    if (added.size() < layout.added.size()) {
        added = fit(layout, layout.added, "added fit");
    }
    std::ranges::for_each(std::span(added).first(layout.added.size()),
                          [&](const auto& outcome) { gathered.add_added(outcome); });
    return gathered;
}

double Fits::exact_score() const {
    return exact_score({first_indices(sample_.rows.size()), std::vector<Index>(sample_.rows.size(), 1)});
}

double Fits::exact_score(const Split& split) const {
    const Training all{sample_.observations.labels(), features_.view(), {}};
    Context context{.random = Random(seed_, "whole sample")};
    const auto fitted = models::fit_model(model_, models::TrainingRows(all, split.train, split.counts).view(), context);

    // The predictions at the origin and at each unit vector give the intercept and the slopes.
    const std::size_t cols = features_.cols();
    const bool has_classes = moments_.size() > 1;
    Matrix points(cols + 1, cols);
    for (std::size_t col = 0; col < cols; ++col) {
        points[col + 1][col] = 1;
    }
    Matrix out(cols + 1, moments_.size());
    fitted->predict(points.view(), out.mutable_view());
    const auto at = [&](std::size_t point) { return has_classes ? out[point][1] - out[point][0] : out[point][0]; };
    std::vector<double> weights =
        mapped(cols + 1, [&](std::size_t point) { return at(point) - (point > 0 ? at(0) : 0); });
    weights.push_back(has_classes ? 0 : -1);

    return sum_over(moments_.size(), [&](std::size_t label) {
        const Matrix& moments = moments_[label];
        const auto along = [&](std::size_t row) {
            return std::inner_product(weights.begin(), weights.end(), moments[row].begin(), 0.0);
        };
        const double square = sum_over(weights.size(), [&](std::size_t row) { return weights[row] * along(row); });
        const double share = moments[0][0];
        const double mean = along(0) / share;
        return has_classes
                   ? share * std::erfc((label == 1 ? -mean : mean) / std::sqrt(2 * (square / share - mean * mean))) / 2
                   : square;
    });
}

std::vector<double> Fits::true_record() const {
    const metrics::RecordFormat form = format();
    const std::vector<Index> once(sample_.rows.size(), 1);
    Context context{.random = Random(seed_, "whole sample")};
    const auto fitted = models::fit_model(model_, {sample_.observations.labels(), features_.view(), once}, context);

    metrics::SplitOutcome outcome;
    metrics::HeldOut& rest = outcome.held_out;
    rest.rows = sample_.rest;
    const std::size_t width = output_width(form.output, form.classes);
    rest.outputs.resize(rest.rows.size() * width);
    // Run by run, since copying the population's rows would take longer than predicting them.
    for (std::size_t first = 0, end = 1; first < rest.rows.size(); first = end++) {
        while (end < rest.rows.size() && rest.rows[end] == rest.rows[end - 1] + 1) {
            ++end;
        }
        fitted->predict({population_[rest.rows[first]].data(), end - first, population_.cols()},
                        {rest.outputs.data() + first * width, end - first, width});
    }
    rest.predicted = metrics::predicted_from({rest.outputs.data(), rest.rows.size(), width}, form.output);
    metrics::Scorer(all_.labels(), form.output, {}, default_cpu_level()).score(outcome);
    if (!outcome.failure.empty()) {
        throw Error(outcome.failure);
    }
    return outcome.record;
}

}  // namespace foldspan::calibration
