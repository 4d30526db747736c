#include "base/archive.hpp"
#include "base/checksum.hpp"
#include "base/text.hpp"
#include "data/profile.hpp"
#include "resample/draws.hpp"
#include "resample/splitter.hpp"

#include <cmath>

namespace foldspan::resample {
namespace {

constexpr std::size_t most_splits = 20'000'000;

struct PlanInspector {
    const Observations& observations;
    const Labels& labels;
    const Units& units;

    PlanInfo operator()(const KFold& plan) const {
        refuse_if(plan.folds < 2, "cross-validation needs at least 2 folds, not {}.", plan.folds);
        require_two_units("cross-validation");
        refuse_if(plan.folds > units.size(),
                  "{} folds need at least as many {}s, but there are {}. Use at most {} folds, or leave-one-out.",
                  plan.folds, unit_word(), units.size(), units.size());
        return described(even_shape(PlanKind::kfold, plan.repeats, plan.folds),
                         fmt::format("kfold(folds={},stratified={})", plan.folds, stratified()));
    }

    PlanInfo operator()(const LeaveOneOut& /*plan*/) const {
        require_two_units("leave-one-out");
        return described(even_shape(PlanKind::leave_one_out, 1, units.size()), "leave-one-out");
    }

    PlanInfo operator()(const Holdout& plan) const {
        const bool is_share = plan.test_share > 0 && plan.test_share < 1;
        refuse_if(!is_share || held_out_units(plan, units.size()) >= units.size(),
                  "holding out {} of {} leaves nothing to {} on. Give a test share between 0 and 1 that leaves some on "
                  "both sides, such as 0.2.",
                  plan.test_share, counted(units.size(), unit_word()), plan.test_share > 0 ? "train" : "test");
        PlanShape shape = even_shape(PlanKind::holdout, plan.repeats, 1);
        shape.summary.test_share = plan.test_share;
        return described(std::move(shape),
                         fmt::format("holdout(share={},stratified={})", plan.test_share, stratified()));
    }

    PlanInfo operator()(const Forward& plan) const {
        refuse_if(plan.blocks == 0 || plan.blocks >= units.size(),
                  "{} cannot give {} forward blocks. Ask for at least 1, and fewer than the {}s.",
                  counted(units.size(), unit_word()), plan.blocks, unit_word());
        refuse_if(!(plan.time_gap >= 0) || std::isinf(plan.time_gap), "Forward::time_gap must be 0 or more, not {}.",
                  plan.time_gap);
        // Later blocks have at least the rows to train on that the first one has.
        refuse_if(forward_split(units, labels, plan.blocks, 0).train.empty(),
                  "the first of {} forward blocks has nothing to train on: after a gap of {}, no {} ends before the "
                  "block begins. Use fewer blocks or a smaller gap, and check that the times differ.{}",
                  plan.blocks, plan.time_gap > 0 ? fmt::format("{} in time", plan.time_gap) : std::to_string(plan.gap),
                  unit_word(),
                  observations.groups.empty()
                      ? ""
                      : " To follow the same groups through time, give ReadOptions::group = none.");
        const std::string more = plan.window > 0 || plan.time_gap > 0
                                     ? fmt::format(",window={},time_gap={}", plan.window, plan.time_gap)
                                     : "";
        PlanShape shape = even_shape(PlanKind::forward, 1, plan.blocks);
        shape.summary.gap = plan.gap;
        shape.summary.window = plan.window;
        shape.summary.time_gap = plan.time_gap;
        return described(std::move(shape), fmt::format("forward(blocks={},gap={}{})", plan.blocks, plan.gap, more));
    }

    PlanInfo operator()(const Bootstrap& plan) const {
        require_two_units("the bootstrap");
        return described(even_shape(PlanKind::bootstrap, plan.replicates, 1), "bootstrap");
    }

    PlanInfo operator()(const TestSet& plan) const {
        const std::size_t test_rows = plan.data.matrix().rows;
        PlanInfo info{even_shape(PlanKind::test, std::max<std::size_t>(1, plan.bootstrap), 1),
                      fmt::format("test(rows={},bootstrap={})", test_rows, plan.bootstrap > 0)};
        info.shape.summary.test_rows = test_rows;
        info.shape.summary.bootstrap = plan.bootstrap;
        return info;
    }

    PlanInfo operator()(const CustomSplits& plan) const { return inspect_custom_splits(plan, observations); }

    PlanInfo operator()(const HoldOutBy& /*plan*/) const {
        const auto& [column, names, sites] = observations.sites;
        refuse_if(
            names.size() < 2,
            "holding out sites needs at least 2, and the data has {}. Name their column with ReadOptions::hold_out_by.",
            names.size());
        PlanInfo info = described(even_shape(PlanKind::hold_out_by, 1, names.size()),
                                  fmt::format("hold-out-by({:016x})", hash_bytes(encoded(sites))));
        for (const auto& [row, first] : data::repeats_in(observations.units, observations.unit_count())) {
            if (sites[row] != sites[first] && info.overlap.empty()) {
                info.overlap = fmt::format(
                    "The group {} has rows in both {} and {} of {}, so the scores of a held-out site would be too "
                    "good. Keep each group in one site.",
                    in_quotes(observations.groups[observations.units[row]]), in_quotes(names[sites[first]]),
                    in_quotes(names[sites[row]]), in_quotes(column));
            }
        }
        return info;
    }

    [[nodiscard]] std::string_view unit_word() const { return observations.groups.empty() ? "row" : "group"; }
    [[nodiscard]] bool stratified() const { return !units.class_units().empty(); }

    void require_two_units(std::string_view plan) const {
        refuse_if(units.size() < 2, "{} needs at least 2 {}s, but there is {}. Check the data and its grouping.", plan,
                  unit_word(), units.size());
    }

    /// Adds what follows from the kind of plan, and tells of the classes that are too rare for it.
    [[nodiscard]] PlanInfo described(PlanShape shape, std::string identity) const {
        const std::size_t folds = shape.summary.kind == PlanKind::kfold ? shape.summary.folds : 0;
        shape.partitions = folds > 0 || shape.summary.kind == PlanKind::leave_one_out;
        shape.summary.stratified = stratified();
        PlanInfo info{std::move(shape), std::move(identity)};
        const auto sizes =
            stratified() ? units.class_units() : Units(labels, labels.targets.size(), true).class_units();
        std::vector<std::string> single;
        std::vector<std::string> scarce;
        for (std::size_t label = 0; label < sizes.size(); ++label) {
            if (sizes[label] == 1) {
                single.push_back(observations.classes[label]);
            } else if (sizes[label] < folds) {
                scarce.push_back(fmt::format("{} ({})", observations.classes[label], sizes[label]));
            }
        }
        if (!single.empty()) {
            info.warnings.push_back(
                fmt::format("A class with a single {} is missing from training whenever it is tested, so it is never "
                            "predicted rightly: {}.",
                            unit_word(), listed(single, 10)));
        }
        if (!scarce.empty()) {
            info.notices.push_back(
                fmt::format("A class with fewer {}s than the {} folds is absent from some test folds: {}. Scores "
                            "pooled within a repeat still cover it.",
                            unit_word(), folds, listed(scarce, 10)));
        }
        return info;
    }
};

}  // namespace

PlanShape even_shape(PlanKind kind, std::size_t repeats, std::size_t folds) {
    refuse_if(repeats == automatic,
              "with auto, the number of splits depends on the models' scores, so they cannot be listed ahead. Give a "
              "number.");
    refuse_if(repeats == 0 || repeats > most_splits / folds,
              "the plan has {} x {} splits. Ask for at least 1 repeat or replicate; the limit is {} splits.", repeats,
              folds, most_splits);
    return {.summary = {.kind = kind, .splits = repeats * folds, .repeats = repeats, .folds = folds},
            .repeat_starts = mapped(repeats + 1, [&](std::size_t repeat) { return repeat * folds; })};
}

PlanShape shape_of_folds(PlanKind kind, std::span<const std::size_t> folds) {
    std::vector<std::size_t> starts(folds.size() + 1);
    std::partial_sum(folds.begin(), folds.end(), starts.begin() + 1);
    const auto [fewest, most] = std::ranges::minmax(folds);
    return {{.kind = kind, .splits = starts.back(), .repeats = folds.size(), .folds = fewest == most ? most : 0},
            std::move(starts)};
}

PlanInfo inspect_plan(const Plan& plan, const Observations& observations, const Labels& labels, const Units& units) {
    return std::visit(PlanInspector{observations, labels, units}, plan);
}

std::size_t held_out_units(const Holdout& plan, std::size_t units) {
    // 0.07 x 100 is a hair above 7 in doubles.
    return static_cast<std::size_t>(std::ceil(plan.test_share * static_cast<double>(units) * (1 - 1e-14)));
}

}  // namespace foldspan::resample

namespace foldspan {

std::string_view to_string(PlanKind kind) {
    constexpr std::array<std::string_view, 8> names{"kfold",   "bootstrap", "leave-one-out", "holdout",
                                                    "forward", "test",      "custom",        "hold-out-by"};
    return names.at(static_cast<std::size_t>(kind));
}

}  // namespace foldspan
