#pragma once

#include "base/matrix.hpp"

#include <foldspan/prepared.hpp>

namespace foldspan::test {

/// What a model gave for some splits, one after another.
struct Trial {
    std::vector<double> outputs;
    std::vector<Choice> choices;
    std::vector<std::string> warnings;
    std::vector<std::string> failures;

    /// "parameter=value" for each choice.
    [[nodiscard]] std::vector<std::string> chosen() const {
        std::vector<std::string> texts;
        texts.reserve(choices.size());
        for (const Choice& choice : choices) {
            texts.push_back(choice.parameter + "=" + choice.value);
        }
        return texts;
    }
};

struct TrialOptions {
    bool plain = false;  ///< By fit() and predict() alone.
    const Metric* metric = nullptr;
    std::size_t first_stream = 0;  ///< Each split gets the next.
    std::shared_ptr<const FeatureColumns> columns{};
};

/// Serves all splits in one call.
inline Trial try_out(const Model& model, Rows features, const Labels& labels, std::span<const Split> splits,
                     const TrialOptions& how = {}) {
    const Preparation preparation{.features = features,
                                  .classes = labels.classes,
                                  .candidates = {&model, 1},
                                  .columns = how.columns,
                                  .weights = labels.weights};
    const std::size_t width = output_width(model.output(labels.task()), labels.classes);
    std::vector<Matrix> outs(splits.size());
    std::vector<Job> jobs(splits.size());
    for (std::size_t i = 0; i < splits.size(); ++i) {
        outs[i] = Matrix(splits[i].test.size(), width);
        jobs[i] = {.split = &splits[i],
                   .context = {.random = Random(1, "test", how.first_stream + i), .metric = how.metric},
                   .out = outs[i].mutable_view()};
    }
    (how.plain ? prepare_plain(preparation) : prepare(preparation))->predict(labels, jobs);
    Trial trial;
    for (const Job& job : jobs) {
        const Notes& notes = job.context.notes;
        trial.outputs.insert(trial.outputs.end(), job.out.data, job.out.data + job.out.rows * job.out.cols);
        trial.choices.insert(trial.choices.end(), notes.choices.begin(), notes.choices.end());
        trial.warnings.insert(trial.warnings.end(), notes.warnings.begin(), notes.warnings.end());
        if (!job.failure.empty()) {
            trial.failures.push_back(job.failure);
        }
    }
    return trial;
}

inline Trial try_out(const Model& model, const Dataset& data, std::span<const Split> splits,
                     const TrialOptions& how = {}) {
    return try_out(model, data.features(), data.observations().labels(), splits, how);
}

inline std::vector<Split> splits_of(const Dataset& data, const Plan& plan, std::uint64_t seed = 0) {
    std::vector<Split> splits;
    for_each_split(data, plan, seed, [&](std::size_t, std::size_t, const Split& split) { splits.push_back(split); });
    return splits;
}

}  // namespace foldspan::test
