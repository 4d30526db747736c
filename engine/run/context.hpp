#pragma once

#include "run/journal/format.hpp"
#include "run/shared_steps.hpp"

#include <foldspan/prepared.hpp>

namespace foldspan::run {

/// A run that has passed every check: all that is needed to compute any of its blocks.
struct RunContext {
    Dataset data;  ///< A test set's rows follow the data's.
    resample::Splitter splitter;
    std::vector<Model> models;
    RunSpec spec;
    Metric main_metric;
    bool train_scores = false;
    SharedSteps shared_steps{models};

    /// It is never single_use: that would let the number of splits choose the numerical path.
    [[nodiscard]] Preparation preparation(std::size_t model, std::stop_token stop = {}) const {
        return {.features = data.features(),
                .classes = data.observations().classes.size(),
                .candidates = {&models[model], 1},
                .cpu = spec.study.cpu,
                .stop = std::move(stop),
                .columns = data.columns()};
    }
};

}  // namespace foldspan::run
