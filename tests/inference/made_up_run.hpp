#pragma once

#include "data/observations.hpp"
#include "inference/summary/summary.hpp"
#include "metrics/scorer.hpp"
#include "support/check.hpp"

#include <functional>

namespace foldspan::test {

/// A run whose splits and predictions a test supplies, so that no model stands between it and the statistics.
struct MadeUpRun {
    /// Gives a row's value or, for two classes, the score of the second. NaN fails the fit.
    using Predict = std::function<double(std::size_t split, Index row)>;

    MadeUpRun(std::vector<double> truth, bool classes, PlanKind kind, std::size_t repeats,
              std::vector<std::vector<Index>> test_rows)
        : tests(std::move(test_rows)) {
        *observations = data::observe_values(std::move(truth));
        study.observations = observations;
        if (classes) {
            observations->classes = {"no", "yes"};
            observations->positive = 1;
            output = Output::scores;
        }
        study.data = {.rows = study.observations->targets.size(), .features = 1};
        study.plan.summary = {
            .kind = kind, .splits = tests.size(), .repeats = repeats, .folds = tests.size() / repeats};
        study.plan.partitions = kind == PlanKind::kfold || kind == PlanKind::leave_one_out;
        for (std::size_t repeat = 0; repeat <= repeats; ++repeat) {
            study.plan.repeat_starts.push_back(repeat * study.plan.summary.folds);
        }
    }

    [[nodiscard]] metrics::SplitOutcome outcome(std::size_t split, const std::vector<Index>& rows,
                                                const Predict& predict) const {
        metrics::SplitOutcome made;
        made.train_rows = static_cast<Index>(study.data.rows - rows.size());
        made.held_out.rows = rows;
        std::vector<double>& outputs = made.held_out.outputs;
        for (const Index row : rows) {
            const double value = predict(split, row);
            if (output != Output::values) {
                outputs.push_back(output == Output::scores ? -value : 1 - value);
            }
            outputs.push_back(value);
        }
        made.held_out.predicted =
            metrics::predicted_from({outputs.data(), rows.size(), outputs.size() / rows.size()}, output);
        metrics::Scorer(study.observations->labels(), output, study.custom_metrics, study.cpu).score(made);
        return made;
    }

    /// Extra splits are numbered on from the plan's.
    [[nodiscard]] metrics::ModelOutcomes outcomes(const std::string& name, const Predict& predict) const {
        metrics::ModelOutcomes made(study, {name, name, output});
        for (std::size_t split = 0; split < tests.size(); ++split) {
            made.add(outcome(split, tests[split], predict));
        }
        for (std::size_t extra = 0; extra < extra_tests.size(); ++extra) {
            made.add_extra(outcome(tests.size() + extra, extra_tests[extra], predict));
        }
        return made;
    }

    /// The models are named a, b and so on.
    Result summarise(const std::vector<Predict>& models, Statistics statistics = {}) {
        study.statistics = std::move(statistics);
        study.statistics.resamples = 20;
        // No folds can be added here, but a test may bring the extra splits of a method that it names.
        study.can_refit = !extra_tests.empty() && !study.statistics.interval.empty();
        inference::resolve_statistics(study, std::vector<metrics::ModelDescription>(models.size(), {"a", "a", output}));
        std::vector<metrics::ModelOutcomes> all;
        all.reserve(models.size());
        for (const Predict& predict : models) {
            all.push_back(outcomes(std::string(1, static_cast<char>('a' + all.size())), predict));
        }
        return inference::summarise(study, std::move(all));
    }

    std::shared_ptr<Observations> observations = std::make_shared<Observations>();
    metrics::StudyInfo study;
    Output output = Output::values;
    std::vector<std::vector<Index>> tests;
    std::vector<std::vector<Index>> extra_tests;
};

inline std::vector<double> ends(const Estimate& found) { return {found.estimate, found.low, found.high}; }

inline std::vector<double> ends(const Comparison& found) { return {found.difference, found.low, found.high, found.p}; }

inline std::string all_warnings(const Result& result) {
    std::string text;
    for (const std::string& warning : result.warnings) {
        text += warning + "\n";
    }
    return text;
}

}  // namespace foldspan::test
