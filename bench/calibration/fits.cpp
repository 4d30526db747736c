#include "calibration/fits.hpp"

#include "inference/plans/extra_splits.hpp"
#include "inference/summary/summary.hpp"
#include "metrics/scorer.hpp"
#include "models/core/training.hpp"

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
    inference::resolve_statistics(study, {});
    for (resample::DrawnSplit& split : splitter.splits(0, splitter.size())) {
        splits.push_back(std::move(split));
    }
    for (Split& split : inference::extra_splits(study, splitter, 0, inference::extra_split_count(study))) {
        splits.push_back(std::move(split));
    }
}

Fits::Fits(const Model& model, const Population& population, View view, const Sample& sample, std::uint64_t seed)
    : model_(model),
      population_(population.views[static_cast<std::size_t>(view)]),
      all_(population.observations),
      sample_(sample),
      seed_(Random(seed, "view", static_cast<std::uint64_t>(view)).next()),
      features_(gather(population_.view(), sample.rows)) {}

metrics::RecordFormat Fits::format() const {
    return {all_.classes.size(), all_.positive, model_.output(all_.labels().task())};
}

metrics::ModelOutcomes Fits::run(const Layout& layout) const {
    const metrics::RecordFormat form = format();
    if (!prepared_) {
        prepared_ = prepare({.features = features_.view(), .classes = form.classes, .candidates = {&model_, 1}});
    }
    const std::size_t width = output_width(form.output, form.classes);
    std::vector<metrics::SplitOutcome> outcomes(layout.splits.size());
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
        metrics::HeldOut& held_out = outcomes[i].held_out;
        held_out.rows = layout.splits[i].test;
        held_out.outputs.resize(held_out.rows.size() * width);
        jobs.push_back({.split = &layout.splits[i],
                        .context = {.random = Random(seed_, "fit", i)},
                        .out = {held_out.outputs.data(), held_out.rows.size(), width}});
    }
    prepared_->predict(layout.splitter.labels(), jobs);

    const metrics::Scorer scorer(layout.splitter.labels(), form.output, {}, layout.study.cpu);
    metrics::ModelOutcomes gathered(layout.study, {model_.name(), model_.traits().identity, form.output});
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
        metrics::SplitOutcome& outcome = outcomes[i];
        outcome.failure = jobs[i].failure;
        outcome.train_rows = static_cast<Index>(layout.splits[i].train.size());
        if (outcome.failure.empty()) {
            outcome.held_out.predicted = metrics::predicted_from(jobs[i].out, form.output);
            scorer.score(outcome);
        }
        if (i < layout.splitter.size()) {
            gathered.add(std::move(outcome));
        } else {
            gathered.add_extra(std::move(outcome));
        }
    }
    return gathered;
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
