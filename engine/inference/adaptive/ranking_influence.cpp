#include "inference/adaptive/ranking_influence.hpp"

#include "metrics/ranking.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace foldspan::inference {
namespace {

/// The rows that share a positive row's score, or those between two such scores. Each array has the negative rows
/// first, then the positive ones.
struct Tie {
    std::array<double, 2> rows{};
    std::array<double, 2> so_far{};  ///< With this score or a higher one.
    std::array<double, 2> influence{};
};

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
    const auto passed = [](const Tie& tie) { return std::max(tie.so_far[0] + tie.so_far[1], 1.0); };
    double area = 0;
    for (const Tie& tie : ties) {
        area += tie.rows[1] * tie.so_far[1] / passed(tie);
    }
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

/// Adds the influences for one class against the rest. Returns its area, or NaN if either side has no rows.
double add_class(const Scored& scored, std::size_t label, metrics::MetricId id, std::span<double> influences) {
    const auto side = [&](Index row) { return scored.truth[row] == static_cast<double>(label) ? 1U : 0U; };
    std::vector<double> scores(scored.truth.size());
    std::vector<double> levels;
    for (Index row = 0; row < scores.size(); ++row) {
        scores[row] = scored.outputs[row][label];
        if (side(row) == 1) {
            levels.push_back(scores[row]);
        }
    }
    if (levels.empty() || levels.size() == scores.size()) {
        return undefined;
    }
    std::ranges::sort(levels);
    levels.erase(std::unique(levels.begin(), levels.end()), levels.end());

    // From the highest score down: above the top level, at it, between it and the next, and so on.
    std::vector<Tie> ties(2 * levels.size() + 1);
    std::vector<Index> tie_of = metrics::counts_up_to(levels, scores);
    for (Index row = 0; row < scores.size(); ++row) {
        const Index reached = tie_of[row];
        const bool is_level = levels[std::max<Index>(reached, 1) - 1] == scores[row];
        tie_of[row] = 2 * (static_cast<Index>(levels.size()) - reached) + (is_level ? 1 : 0);
        ++ties[tie_of[row]].rows[side(row)];
    }
    std::array<double, 2> so_far{};
    for (Tie& tie : ties) {
        so_far = tie.so_far = {so_far[0] + tie.rows[0], so_far[1] + tie.rows[1]};
    }
    const double area = id == metrics::MetricId::auc ? fill_roc(ties) : fill_precision(ties);
    for (Index row = 0; row < tie_of.size(); ++row) {
        influences[row] += ties[tie_of[row]].influence[side(row)];
    }
    return area;
}

}  // namespace

RankingInfluence ranking_influence(const Scored& scored, metrics::MetricId id) {
    RankingInfluence found{0, std::vector<double>(scored.truth.size())};
    double defined = 0;
    for (std::size_t label = 0; label < scored.classes; ++label) {
        if (scored.classes == 2 && label != scored.positive) {
            continue;
        }
        if (const double area = add_class(scored, label, id, found.rows); !std::isnan(area)) {
            found.area += area;
            ++defined;
        }
    }
    found.area /= defined;
    for (double& influence : found.rows) {
        influence /= defined;
    }
    return found;
}

}  // namespace foldspan::inference
