#pragma once

#include "models/core/chain.hpp"
#include "run/journal/format.hpp"

#include <foldspan/evaluate.hpp>

#include <mutex>

namespace foldspan::run {

/// The row-wise steps that several models of a run begin with. They are applied once, when the first model needs them.
class SharedSteps {
public:
    explicit SharedSteps(const std::vector<Model>& models);

    /// Applies the steps that a model shares, unless that is done. A failure is left for prepare() to report.
    void apply(std::size_t model, const Preparation& whole) const;
    /// Prepares one of the models. `whole` is its preparation on the data as it is.
    [[nodiscard]] std::unique_ptr<Prepared> prepare(std::size_t model, const Preparation& whole) const;

    /// The number of copies of the features that it comes to hold.
    [[nodiscard]] std::size_t copies() const { return copies_; }

private:
    struct Start {
        std::vector<Step> steps;
        std::mutex mutex;
        std::optional<models::LeadingSteps> applied;

        const models::LeadingSteps& applied_to(const Preparation& whole);
    };
    struct Sharer {
        std::shared_ptr<Start> start;
        Model rest;
    };

    std::map<std::size_t, Sharer> sharers_;
    std::size_t copies_ = 0;
};

class ProblemSource;

/// A run that has passed every check: all that is needed to compute any of its blocks.
struct RunContext {
    Dataset data;  ///< A test set's rows follow the data's.
    resample::Splitter splitter;
    std::vector<Model> models;
    RunSpec spec;
    Metric main_metric;
    bool train_scores = false;
    bool optimism = false;
    SharedSteps shared_steps{models};

    /// Null for a run of one problem.
    std::shared_ptr<const ProblemSource> problems{};
    /// Those of RunSpec::parts. Without such, one problem that stands for all.
    std::vector<RunContext> parts{};
    /// For one of several problems: those of one family have the same rows and features, and so can share work.
    Index family = 0;
    std::size_t family_size = 1;
    std::vector<double> row_numbers{};  ///< RunSpec::places, as the features of a model that takes row numbers.

    /// It is never single_use: that would let the number of splits choose the numerical path.
    [[nodiscard]] Preparation preparation(std::size_t model, std::stop_token stop = {}) const {
        const bool by_number = models[model].traits().takes_row_numbers;
        const Features features =
            by_number ? Features(row_numbers.empty() ? nullptr : row_numbers.data(), data.matrix().rows, 1)
                      : Features(data.matrix());
        return {.features = {features.doubles(), features.rows, features.cols},
                .classes = data.observations().classes.size(),
                .candidates = {&models[model], 1},
                .cpu = spec.study.cpu,
                .stop = std::move(stop),
                .columns = by_number ? nullptr : data.columns(),
                .compact = features.data,
                .units = data.observations().groups.empty() ? std::span<const Index>() : data.observations().units,
                .weights = data.observations().weights};
    }
};

/// The problems of a run of several: its targets, or the windows of its scan. Each is planned as a run of its own.
class ProblemSource {
public:
    /// The data must have passed the checks of the plan.
    ProblemSource(const Dataset& data, std::vector<Model> models, Plan plan, Options options);

    /// See RunContext::family.
    [[nodiscard]] const std::vector<Index>& families() const { return families_; }
    /// Throws Error, which names the problem.
    [[nodiscard]] RunContext plan(std::size_t problem) const;
    /// Without a pass over the features, from the context of `kin` of the same family. It serves only to make a line.
    [[nodiscard]] RunContext plan_beside(const RunContext& kin, std::size_t problem) const;

private:
    [[nodiscard]] Dataset part_of(const Dataset& whole, std::size_t problem) const;

    Dataset data_;
    std::vector<Model> models_;
    Plan plan_;
    Options options_;
    std::vector<Index> families_;
    std::vector<std::size_t> sizes_;  ///< Of each family.
};

/// The number of targets or windows; 0 for a run of one problem.
inline std::size_t count_problems(const Dataset& data, const Options& options) {
    return std::max(data.targets().size(), options.scan.size());
}

/// Checks everything that can be checked before the long work, and throws Error for what is wrong.
RunContext plan_run(const Dataset& data, const std::vector<Model>& given, const Plan& plan, const Options& options);

/// Plans the run of one target and all features, whose rows have these `places` in the caller's data.
RunContext plan_problem(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options,
                        std::vector<Index> places = {});

/// Settles all that depends on the targets, once the context has its observations and their splitter.
void settle_study(RunContext& context, const std::vector<Model>& given, const Statistics& statistics);

}  // namespace foldspan::run
