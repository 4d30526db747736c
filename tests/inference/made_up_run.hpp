#pragma once

#include "data/observations.hpp"
#include "inference/summary.hpp"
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
        subject.observations = observe_values(std::move(truth));
        if (classes) {
            subject.observations.classes = {"no", "yes"};
            subject.observations.positive = 1;
            output = Output::scores;
        }
        subject.data = {.rows = subject.observations.targets.size(), .features = 1};
        subject.plan.summary = {
            .kind = kind, .splits = tests.size(), .repeats = repeats, .folds = tests.size() / repeats};
        subject.plan.partitions = kind == PlanKind::kfold || kind == PlanKind::leave_one_out;
        for (std::size_t repeat = 0; repeat <= repeats; ++repeat) {
            subject.plan.repeat_starts.push_back(repeat * subject.plan.summary.folds);
        }
    }

    [[nodiscard]] SplitOutcome outcome(std::size_t split, const std::vector<Index>& rows,
                                       const Predict& predict) const {
        SplitOutcome made;
        made.train_rows = static_cast<Index>(subject.data.rows - rows.size());
        made.held_out.rows = rows;
        std::vector<double>& outputs = made.held_out.outputs;
        for (const Index row : rows) {
            const double value = predict(split, row);
            if (output != Output::values) {
                outputs.push_back(output == Output::scores ? -value : 1 - value);
            }
            outputs.push_back(value);
        }
        made.held_out.predicted = predicted_from({outputs.data(), rows.size(), outputs.size() / rows.size()}, output);
        Scorer(subject.observations.labels(), output, subject.custom_metrics, subject.cpu).score(made);
        return made;
    }

    /// Extra splits are numbered on from the plan's.
    [[nodiscard]] Evidence evidence(const std::string& name, const Predict& predict) const {
        Evidence made(subject, {name, name, output});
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
        subject.statistics = std::move(statistics);
        subject.statistics.resamples = 20;
        resolve_statistics(subject, std::vector<ModelDescription>(models.size(), {"a", "a", output}));
        std::vector<Evidence> all;
        all.reserve(models.size());
        for (const Predict& predict : models) {
            all.push_back(evidence(std::string(1, static_cast<char>('a' + all.size())), predict));
        }
        return foldspan::summarise(subject, std::move(all));
    }

    Subject subject;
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
