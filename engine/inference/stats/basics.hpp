#pragma once

#include "base/lists.hpp"

#include <foldspan/result.hpp>

#include <cmath>
#include <span>

namespace foldspan::inference {

struct Interval {
    double low = undefined;
    double high = undefined;
};

inline Interval hull(Interval a, Interval b) { return {std::fmin(a.low, b.low), std::fmax(a.high, b.high)}; }

/// For an Estimate, a Comparison or any other result with a `low` and a `high`.
void set_ends(auto& result, Interval interval) {
    result.low = interval.low;
    result.high = interval.high;
}

/// Wilson's interval for a share seen in `trials`, which need not be whole. `quantile` is 1.96 for the usual 95%.
/// `extra` is a further variance, which does not depend on the share.
Interval wilson_interval(double share, double trials, double quantile, double extra = 0);

/// Throws Error unless the level lies between 0 and 1.
void check_level(double level);

/// 1 - 0.95 is a little above 0.05 in doubles, and p = 0.05 must not pass.
inline bool is_significant(double p, double level) { return p < 1 - level - 1e-12; }

/// Sets `p_adjusted` by Holm's method, over the comparisons that have a p.
void adjust_by_holm(std::span<Comparison> comparisons);

/// The quantile of sorted values, interpolated linearly as NumPy and R do by default. NaN if there are none.
double sorted_quantile(std::span<const double> sorted, double p);

/// Without those that are NaN.
std::vector<double> sorted_numbers(std::vector<double> values);

/// The middle `level` of the values that are not NaN.
Interval percentile_interval(std::vector<double> values, double level);

/// (1 + the permuted scores that are as good as the observed one) / (1 + those that are not NaN); NaN if none is.
double permutation_p(double observed, std::span<const double> permuted, Better better);

/// Where the model lacks the metric, a result with no numbers and a note that says so.
const MetricResult& result_of(const ModelResult& model, std::string_view metric);

/// Any score beats an undefined one.
bool beats(double score, double other, Better better);

/// Names under their keys, which keep the order in which they first came.
template <class Key>
using Groups = std::vector<std::pair<Key, std::vector<std::string>>>;

/// A new key gets an empty group.
template <class Key>
std::vector<std::string>& group_of(Groups<Key>& groups, const Key& key) {
    const auto found = std::ranges::find(groups, key, &Groups<Key>::value_type::first);
    return found != groups.end() ? found->second : groups.emplace_back(key, std::vector<std::string>()).second;
}

/// Appends a phrase to a note.
void add_note(std::string& note, std::string_view phrase);

/// The two-sided p of a difference, from the share of its replicates on the rarer side of 0. Those within `slack` of 0
/// count for both sides, and NaN for neither. NaN if none is defined.
double percentile_p(std::span<const double> differences, double slack = 0);

/// Throws Error for more than can be compared.
void check_model_count(std::size_t models);

/// Throws Error unless `control` is empty, or one of the `models`.
void check_control(const std::string& control, const std::vector<std::string>& models);
/// Keeps the pairs that hold `control`, or all if it is empty.
void keep_control_pairs(std::vector<Comparison>& comparisons, const std::string& control);

/// How far rounding may have moved a score of this size.
inline double rounding_slack(double score) { return 1e-13 * std::abs(score); }

/// Ranks from 1, with ties sharing their mean. Two values tie if they are within the slack of either.
inline std::vector<double> midranks(std::span<const double> values, std::span<const double> slacks) {
    std::vector<std::size_t> order = first_indices<std::size_t>(values.size());
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return values[a] < values[b]; });
    const auto tied = [&](std::size_t a, std::size_t b) {
        return values[b] - values[a] <= std::max(slacks[a], slacks[b]);
    };
    std::vector<double> ranks(values.size());
    for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
        end = first + 1;
        while (end < order.size() && tied(order[first], order[end])) {
            ++end;
        }
        for (std::size_t i = first; i < end; ++i) {
            ranks[order[i]] = static_cast<double>(first + end + 1) / 2;
        }
    }
    return ranks;
}

}  // namespace foldspan::inference
