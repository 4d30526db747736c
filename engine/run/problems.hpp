#pragma once

#include "run/context.hpp"

#include <foldspan/evaluate.hpp>

#include <vector>

namespace foldspan::run {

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
    [[nodiscard]] RunContext plan_unnamed(std::size_t problem) const;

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

}  // namespace foldspan::run
