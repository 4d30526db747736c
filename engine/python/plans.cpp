#include "python/bindings.hpp"

namespace foldspan::python {
namespace {

using Rowset = std::vector<Index>;

/// The package has checked that the keywords name one plan.
AnyPlan plan_of(const nb::dict& keywords) {
    if (keywords.contains("leave_one_out")) {
        return {LeaveOneOut{}};
    }
    if (keywords.contains("holdout")) {
        Holdout plan;
        take(keywords, "holdout", plan.test_share);
        take(keywords, "repeats", plan.repeats);
        return {plan};
    }
    if (keywords.contains("forward")) {
        Forward plan;
        take(keywords, "forward", plan.blocks);
        take(keywords, "gap", plan.gap);
        take(keywords, "window", plan.window);
        take(keywords, "time_gap", plan.time_gap);
        return {plan};
    }
    std::optional<std::size_t> replicates;
    take(keywords, "bootstrap", replicates);
    if (keywords.contains("test")) {
        return {TestSet{nb::cast<Dataset>(keywords["test"]), replicates.value_or(0)}};
    }
    if (replicates) {
        return {Bootstrap{*replicates}};
    }
    KFold plan;
    take(keywords, "folds", plan.folds);
    take(keywords, "repeats", plan.repeats);
    return {plan};
}

/// Each repeat lists its folds' training rows, copies included, and test rows.
AnyPlan given_splits(const std::vector<std::vector<std::pair<Rowset, Rowset>>>& repeats) {
    const auto splits = std::make_shared<std::vector<std::vector<Split>>>();
    CustomSplits plan{.make = [splits](std::size_t repeat, std::size_t fold) { return splits->at(repeat).at(fold); }};
    for (const auto& folds : repeats) {
        plan.folds.push_back(folds.size());
        splits->emplace_back();
        for (const auto& [drawn, test] : folds) {
            splits->back().push_back({.train = drawn, .test = test});
        }
    }
    return {plan};
}

/// The training rows, their counts and the test rows of each split.
nb::list list_splits(const Dataset& data, const AnyPlan& plan, std::uint64_t seed) {
    nb::list splits;
    for_each_split(data, plan.plan, seed, [&](std::size_t /*repeat*/, std::size_t /*fold*/, const Split& split) {
        splits.append(
            nb::make_tuple(array_of<Index>(split.train), array_of<Index>(split.counts), array_of<Index>(split.test)));
    });
    return splits;
}

}  // namespace

void bind_plans(nb::module_& module) {
    nb::class_<AnyPlan>(module, "Plan")
        .def_static("of", plan_of)
        .def_static("given", given_splits)
        .def_static("read", [](const std::filesystem::path& path, const Dataset& data) {
            return AnyPlan{read_splits(path, data)};
        });
    module.def("list_splits", list_splits);
}

}  // namespace foldspan::python
