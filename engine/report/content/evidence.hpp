#pragma once

#include "report/content/view.hpp"

// What a result supports is decided here alone. The verdict, the tables and the figures put it into words and marks.
namespace foldspan::report {

enum class Finding {
    a_better,
    b_better,
    differ,
    within_margin,
    no_evidence,
    /// The pair's own interval excludes 0, but its p does not pass, as after Holm's correction. It is no evidence.
    borderline,
    untested
};

/// What a comparison shows at the result's level, after Holm's correction.
Finding finding_of(const View& view, const Comparison& pair);

/// The finding as if `leader` were a.
Finding finding_against(const View& view, const std::string& leader, const std::string& rival);

constexpr bool sets_apart(Finding finding) {
    return finding == Finding::a_better || finding == Finding::b_better || finding == Finding::differ;
}

/// Null if the two were not compared.
const Comparison* pair_of(const View& view, const std::string& one, const std::string& other);

/// The p that a finding rests on.
double decisive_p(const Comparison& pair);

/// Whether the test could not have set any pair apart, with so few data sets or replicates.
bool cannot_find_differences(const View& view);

/// The permutation test of the leading model.
struct AgainstChance {
    /// Each permutation counts with the best score that any model had on it, since the leader too was picked as best.
    double p = undefined;
    std::size_t permutations = 0;
    bool is_better = false;
    bool too_few = false;  ///< No score could have passed.
};

AgainstChance leader_against_chance(const View& view);

/// The simplest of the leader and the models that tie with it. Null without a tie, or where that cannot be told.
const ModelResult* simplest_of_ties(const View& view);

/// Whether the leader is a constant, or is known to do worse than the mean of the rows that it was tested on.
bool loses_to_baseline(const View& view);

/// The name of the best model; empty if none has a score.
std::string leader_of(const View& view);

/// The models' indices from the best mean rank to the worst.
std::vector<std::size_t> rank_order(const Across& across);

/// Whether the leader's interval holds the mean score of its permutations.
bool interval_holds_chance(const View& view);

}  // namespace foldspan::report
