#include "run/stages.hpp"

#include "base/text.hpp"
#include "inference/summary/problems.hpp"
#include "run/context.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace foldspan::run {
namespace {

constexpr auto repeat_counts = std::to_array<std::size_t>({3, 5, 10, 20, 30, 50, 100, 200});
constexpr auto draw_counts = std::to_array<std::size_t>({20, 50, 100, 200, 500, 1000, 2000, 5000, 10'000});
constexpr auto permutation_counts = std::to_array<std::size_t>({19, 39, 59, 99, 199, 499, 999, 9999, 99'999});

/// Null for a plan that has none.
std::size_t* repeats_of(Plan& plan) {
    if (auto* kfold = std::get_if<KFold>(&plan)) {
        return &kfold->repeats;
    }
    if (auto* holdout = std::get_if<Holdout>(&plan)) {
        return &holdout->repeats;
    }
    if (auto* bootstrap = std::get_if<Bootstrap>(&plan)) {
        return &bootstrap->replicates;
    }
    auto* test = std::get_if<TestSet>(&plan);
    return test != nullptr ? &test->bootstrap : nullptr;
}

bool has_automatic_repeats(Plan plan) {
    const std::size_t* repeats = repeats_of(plan);
    return repeats != nullptr && *repeats == automatic;
}

}  // namespace

Plan Stage::of(Plan plan) const {
    if (has_automatic_repeats(plan)) {
        *repeats_of(plan) = repeats;
    }
    return plan;
}

Options Stage::of(Options options) const {
    options.permutations = permutations;
    options.explain = options.explain && is_whole;
    options.learning_curve = options.learning_curve && is_whole;
    // Its presence alone makes the run store every prediction, for the last stage to report.
    if (options.on_predictions && !is_whole) {
        options.on_predictions = [](const SplitPredictions& /*split*/) {};
    }
    return options;
}

bool is_automatic(const Plan& plan, const Options& options) {
    return has_automatic_repeats(plan) || options.permutations == automatic;
}

Stage usual_stage(const Plan& plan, const Options& options) {
    const bool draws = std::holds_alternative<Bootstrap>(plan) || std::holds_alternative<TestSet>(plan);
    return {draws ? Bootstrap().replicates : KFold().repeats,
            options.permutations == automatic ? 999 : options.permutations};
}

Result run_stages(const Dataset& data, const Plan& plan, const Options& options, const FixedRun& run) {
    Stage stage{.permutations = options.permutations};
    if (!is_automatic(plan, options)) {
        return run(stage, plan, options, nullptr);
    }
    refuse_if(
        has_automatic_repeats(plan) && options.statistics.interval == "none",
        "auto stops by the width of the interval, so it cannot go with Statistics::interval = none. Give a number.");
    refuse_if(count_problems(data, options) > inference::most_whole_results,
              "auto is for at most {} targets or windows, since one of many always needs more. Give a number.",
              inference::most_whole_results);
    std::string scratch;
    Result result;
    std::size_t computed = 0;
    double seconds = 0;
    const auto step = [&] {
        result = run(stage, stage.of(plan), stage.of(options), &scratch);
        computed += result.run.splits_computed;
        seconds += result.run.seconds;
    };
    const auto lengthen = [&](std::size_t& length, std::span<const std::size_t> counts,
                              bool (*is_enough)(const Result&)) {
        return std::ranges::any_of(counts, [&](std::size_t count) {
            length = count;
            step();
            return is_enough(result);
        });
    };

    stage = {.is_whole = false};
    const auto counts = std::holds_alternative<KFold>(plan) ? std::span<const std::size_t>(repeat_counts) : draw_counts;
    const bool is_steady =
        !has_automatic_repeats(plan) || lengthen(stage.repeats, counts, inference::has_enough_repeats);
    if (options.permutations == automatic) {
        lengthen(stage.permutations, permutation_counts, inference::has_enough_permutations);
    }
    const bool adds_permutations = options.permutations != automatic && options.permutations > 0;
    if (adds_permutations || options.explain || options.learning_curve || options.on_predictions) {
        stage = {stage.repeats, adds_permutations ? options.permutations : stage.permutations};
        step();
    }

    RunFacts& facts = result.run;
    facts.splits_reused -= std::min(facts.splits_reused, computed - facts.splits_computed);
    facts.splits_computed = computed;
    facts.seconds = seconds;
    if (!is_steady) {
        facts.warnings.push_back(fmt::format(
            "auto stopped at its limit of {}, where more would still steady a score or a difference.", stage.repeats));
    }
    return result;
}

void refuse_automatic_shard(const Plan& plan, const Options& options, std::string_view cause) {
    refuse_if(is_automatic(plan, options),
              "auto cannot go with {}: no shard sees the scores of the others, so none can tell when to stop. Give a "
              "number, and extend the run if its monte_carlo_error is too large.",
              cause);
}

}  // namespace foldspan::run
