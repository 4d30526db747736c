#include "metrics/ranking.hpp"

#include "base/matrix.hpp"

namespace foldspan::metrics {
namespace {

/// Up to here, comparing every positive with every score is faster than sorting.
constexpr std::size_t most_positives_to_count = 64;

kernels::Areas areas_by_sorting(std::span<double> positives, std::span<double> negatives) {
    kernels::sort(positives);
    kernels::sort(negatives);
    // The negatives that each positive beats, by a merge without a branch that cannot be predicted.
    std::vector<Index> beaten(positives.size(), static_cast<Index>(negatives.size()));
    for (std::size_t at = 0, below = 0; at < positives.size() && below < negatives.size();) {
        const auto is_below = static_cast<std::size_t>(negatives[below] < positives[at]);
        below += is_below;
        beaten[at] = static_cast<Index>(below);
        at += 1 - is_below;
    }
    std::size_t won_halves = 0;
    double precision = 0;
    for (std::size_t end = positives.size(); end > 0;) {
        std::size_t first = end - 1;
        while (first > 0 && positives[first - 1] == positives[first]) {
            --first;
        }
        std::size_t reached = beaten[first];
        while (reached < negatives.size() && negatives[reached] == positives[first]) {
            ++reached;
        }
        const std::size_t true_hits = positives.size() - first;
        const double share =
            static_cast<double>(true_hits) / static_cast<double>(true_hits + negatives.size() - beaten[first]);
        for (; end > first; --end) {
            won_halves += beaten[first] + reached;
            precision += share;
        }
    }
    return {static_cast<double>(won_halves) / static_cast<double>(2 * positives.size() * negatives.size()),
            precision / static_cast<double>(positives.size())};
}

/// A row's influence is its placement among the other class, less the area, over its own class's size.
double fill_roc(std::span<Tie> ties) {
    const auto [negatives, positives] = ties.back().so_far;
    double area = 0;
    for (Tie& tie : ties) {
        tie.influence = {(tie.so_far[1] - tie.rows[1] / 2) / positives,
                         1 - (tie.so_far[0] - tie.rows[0] / 2) / negatives};
        area += tie.rows[1] * tie.influence[1];
    }
    area /= positives;
    for (Tie& tie : ties) {
        tie.influence = {(tie.influence[0] - area) / negatives, (tie.influence[1] - area) / positives};
    }
    return area;
}

/// A row moves the precision at each positive row that scores no higher; a positive one also adds its own.
double fill_precision(std::span<Tie> ties) {
    const double positives = ties.back().so_far[1];
    const auto passed = [](const Tie& tie) { return std::max(tie.so_far[0] + tie.so_far[1], 1e-300); };
    double area = sum_over(ties, [&](const Tie& tie) { return tie.rows[1] * tie.so_far[1] / passed(tie); });
    area /= positives;
    double lowered = 0;
    double raised = 0;
    for (std::size_t i = ties.size(); i-- > 0;) {
        Tie& tie = ties[i];
        const double precision = tie.so_far[1] / passed(tie);
        lowered += tie.rows[1] * precision / passed(tie);
        raised += tie.rows[1] * (1 - precision) / passed(tie);
        tie.influence = {-lowered / positives, (raised + precision - area) / positives};
    }
    return area;
}

/// For each score, how many of `rising`, which is not empty, are no greater. The searches halve their ranges in step,
/// without a branch, so that none waits for another.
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

}  // namespace

kernels::Areas ranking_areas(const Scored& scored, CpuLevel cpu) {
    if (!has_scores(scored.output)) {
        return {undefined, undefined};
    }
    if (!scored.weights.empty()) {
        return {ranking_influence(MetricId::auc, scored).value,
                ranking_influence(MetricId::average_precision, scored).value};
    }
    const std::size_t rows = scored.truth.size();
    std::vector<double> sides(2 * rows);
    const std::span<double> positives(sides.data(), rows);
    const std::span<double> negatives(sides.data() + rows, rows);
    kernels::Areas sum;
    double defined = 0;
    for (const std::size_t label : ranked_classes(scored.classes, scored.positive)) {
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

Ties ties_of(const Scored& scored, std::size_t label) {
    const std::vector<double> scores =
        mapped(scored.truth.size(), [&](std::size_t row) { return scored.outputs[row][label]; });
    const auto side = [&](Index row) { return scored.truth[row] == static_cast<double>(label) ? 1U : 0U; };
    std::vector<double> levels = gather<double>(scores, indices_where(scores.size(), side));
    if (levels.empty() || levels.size() == scores.size()) {
        return {};
    }
    kernels::sort(levels);
    sort_distinct(levels);
    std::vector<Tie> ties(2 * levels.size() + 1);
    std::vector<Index> places = counts_up_to(levels, scores);
    for (Index row = 0; row < scores.size(); ++row) {
        const Index reached = places[row];
        const bool is_level = levels[std::max<Index>(reached, 1) - 1] == scores[row];
        const Index tie = 2 * (static_cast<Index>(levels.size()) - reached) + (is_level ? 1 : 0);
        ties[tie].rows[side(row)] += scored.weight(row);
        places[row] = 2 * tie + side(row);
    }
    std::array<double, 2> so_far{};
    for (Tie& tie : ties) {
        so_far = tie.so_far = {so_far[0] + tie.rows[0], so_far[1] + tie.rows[1]};
    }
    return std::ranges::min(so_far) > 0 ? Ties{std::move(ties), std::move(places)} : Ties();
}

RowInfluence ranking_influence(MetricId id, const Scored& scored) {
    RowInfluence found{0, std::vector<double>(scored.truth.size())};
    double defined = 0;
    for (const std::size_t label : ranked_classes(scored.classes, scored.positive)) {
        auto [ties, places] = ties_of(scored, label);
        if (ties.empty()) {
            continue;
        }
        found.value += id == MetricId::auc ? fill_roc(ties) : fill_precision(ties);
        for (std::size_t row = 0; row < places.size(); ++row) {
            found.rows[row] += scored.weight(row) * ties[places[row] / 2].influence[places[row] % 2];
        }
        ++defined;
    }
    found.value /= defined;
    std::ranges::transform(found.rows, found.rows.begin(), [defined](double sum) { return sum / defined; });
    return found;
}

}  // namespace foldspan::metrics
