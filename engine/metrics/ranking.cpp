#include "metrics/ranking.hpp"
#include "metrics/outputs.hpp"

#include <foldspan/result.hpp>

#include <algorithm>
#include <vector>

namespace foldspan::metrics {
namespace {

/// Up to here, comparing every positive with every score is faster than sorting.
constexpr std::size_t most_positives_to_count = 64;

/// Sorts only the positives, and finds each negative's place among them.
kernels::Areas areas_by_sorting(std::span<double> positives, std::span<const double> negatives) {
    std::ranges::sort(positives);
    std::vector<Index> first_equal(positives.size());
    for (Index at = 1; at < positives.size(); ++at) {
        first_equal[at] = positives[at] == positives[at - 1] ? first_equal[at - 1] : at;
    }
    std::vector<Index> negatives_at(positives.size() + 1);
    std::size_t lost_halves = 0;
    const std::vector<Index> places = counts_up_to(positives, negatives);
    for (std::size_t i = 0; i < negatives.size(); ++i) {
        const std::size_t reached = places[i];
        const std::size_t last = std::max<std::size_t>(reached, 1) - 1;
        lost_halves += reached + (positives[last] == negatives[i] ? first_equal[last] : reached);
        ++negatives_at[reached];
    }
    std::size_t false_hits = 0;
    double precision = 0;
    for (std::size_t at = positives.size(); at-- > 0;) {
        const std::size_t true_hits = positives.size() - first_equal[at];
        false_hits += negatives_at[at + 1];
        precision += static_cast<double>(true_hits) / static_cast<double>(true_hits + false_hits);
    }
    const std::size_t halves = 2 * positives.size() * negatives.size();
    return {static_cast<double>(halves - lost_halves) / static_cast<double>(halves),
            precision / static_cast<double>(positives.size())};
}

}  // namespace

// The searches halve their ranges in step, without a branch, so that none waits for another.
std::vector<Index> counts_up_to(std::span<const double> rising, std::span<const double> scores) {
    std::vector<Index> counts(scores.size());
    const auto advance = [&](Index step) {
        for (std::size_t i = 0; i < scores.size(); ++i) {
            counts[i] += static_cast<Index>(rising[counts[i] + step - 1] <= scores[i]) * step;
        }
    };
    for (auto size = static_cast<Index>(rising.size()); size > 1; size -= size / 2) {
        advance(size / 2);
    }
    advance(1);
    return counts;
}

kernels::Areas ranking_areas(const Scored& scored, CpuLevel cpu) {
    if (!has_scores(scored.output)) {
        return {undefined, undefined};
    }
    const std::size_t rows = scored.truth.size();
    std::vector<double> sides(2 * rows);
    const std::span<double> positives(sides.data(), rows);
    const std::span<double> negatives(sides.data() + rows, rows);
    kernels::Areas sum;
    double defined = 0;
    for (std::size_t label = 0; label < scored.classes; ++label) {
        if (scored.classes == 2 && label != scored.positive) {
            continue;
        }
        // Writing to both sides spares a branch that cannot be predicted.
        std::size_t found = 0;
        for (std::size_t row = 0; row < rows; ++row) {
            positives[found] = negatives[row - found] = scored.outputs[row][label];
            found += static_cast<std::size_t>(static_cast<Index>(scored.truth[row]) == label);
        }
        if (found == 0 || found == rows) {
            continue;
        }
        const kernels::Areas areas = found <= most_positives_to_count
                                         ? kernels::reducers_kernels(cpu).areas_by_counting(
                                               positives.data(), found, negatives.data(), rows - found)
                                         : areas_by_sorting(positives.first(found), negatives.first(rows - found));
        sum.roc += areas.roc;
        sum.precision += areas.precision;
        ++defined;
    }
    return defined > 0 ? kernels::Areas{sum.roc / defined, sum.precision / defined}
                       : kernels::Areas{undefined, undefined};
}

}  // namespace foldspan::metrics
