#include "metrics/ranking.hpp"

#include <foldspan/result.hpp>

#include <algorithm>
#include <functional>
#include <vector>

namespace foldspan {
namespace {

/// Up to here, comparing every positive with every score is faster than sorting.
constexpr std::size_t most_positives_to_count = 128;

Areas areas_by_sorting(std::span<double> positives, std::span<double> negatives) {
    std::ranges::sort(positives, std::greater());
    std::ranges::sort(negatives, std::greater());
    std::size_t true_hits = 0;
    std::size_t false_hits = 0;
    std::size_t above = 0;
    std::size_t lost_halves = 0;
    double precision = 0;
    for (const double threshold : positives) {
        while (true_hits < positives.size() && positives[true_hits] >= threshold) {
            ++true_hits;
        }
        while (false_hits < negatives.size() && negatives[false_hits] >= threshold) {
            ++false_hits;
        }
        while (above < false_hits && negatives[above] > threshold) {
            ++above;
        }
        lost_halves += false_hits + above;
        precision += static_cast<double>(true_hits) / static_cast<double>(true_hits + false_hits);
    }
    const std::size_t halves = 2 * positives.size() * negatives.size();
    return {static_cast<double>(halves - lost_halves) / static_cast<double>(halves),
            precision / static_cast<double>(positives.size())};
}

}  // namespace

Areas ranking_areas(const Scored& scored, CpuLevel cpu) {
    if (scored.output != Output::scores && scored.output != Output::probabilities) {
        return {undefined, undefined};
    }
    const std::size_t rows = scored.truth.size();
    std::vector<double> sides(2 * rows);
    const std::span<double> positives(sides.data(), rows);
    const std::span<double> negatives(sides.data() + rows, rows);
    Areas sum;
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
        const Areas areas =
            found <= most_positives_to_count
                ? reducers_kernels(cpu).areas_by_counting(positives.data(), found, negatives.data(), rows - found)
                : areas_by_sorting(positives.first(found), negatives.first(rows - found));
        sum.roc += areas.roc;
        sum.precision += areas.precision;
        ++defined;
    }
    return defined > 0 ? Areas{sum.roc / defined, sum.precision / defined} : Areas{undefined, undefined};
}

}  // namespace foldspan
