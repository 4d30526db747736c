#include "inference/stats/distributions.hpp"
#include "inference/summary/summary.hpp"
#include "inference/test_set/tested_rows.hpp"

#include <fmt/core.h>

#include <cmath>

namespace foldspan::inference {
namespace {

struct RankedRow {
    double score = 0;
    Index unit = 0;
    bool is_positive = false;
    double weight = 1;
};

/// The held-out rows of one repeat, by falling score. Among equals the negative ones come first.
using Ranking = std::vector<RankedRow>;

/// A fold has too few negatives to set a threshold by, so each repeat is ranked as a whole.
std::vector<Ranking> rankings_of(const StudyInfo& study, const ModelOutcomes& outcomes) {
    constexpr std::size_t enough_rows = 100'000;
    const Observations& data = *study.observations;
    const std::span<const HeldOut> kept = outcomes.kept();
    const std::vector<std::size_t>& starts = study.plan.repeat_starts;
    std::vector<Ranking> rankings;
    for (std::size_t repeat = 0, rows = 0; repeat < study.plan.repeat_of(kept.size()) && rows < enough_rows; ++repeat) {
        const TestedRows tested(data, outcomes.model().output,
                                kept.subspan(starts[repeat], starts[repeat + 1] - starts[repeat]));
        const Rows outputs = tested.scored().outputs;
        Ranking& ranking = rankings.emplace_back();
        for (std::size_t i = 0; i < tested.size(); ++i) {
            ranking.push_back({outputs[i][data.positive], data.units[tested.data_rows[i]],
                               tested.truth[i] == static_cast<double>(data.positive), tested.scored().weight(i)});
        }
        std::ranges::sort(ranking, {}, [](const RankedRow& row) { return std::pair(-row.score, row.is_positive); });
        rows += tested.size();
    }
    return rankings;
}

/// At the lowest threshold that keeps the specificity. Each row counts as often as its unit.
double sensitivity_of(const Ranking& ranking, std::span<const double> counts, double specificity) {
    double positives = 0;
    double negatives = 0;
    for (const RankedRow& row : ranking) {
        (row.is_positive ? positives : negatives) += row.weight * counts[row.unit];
    }
    const double allowed = (1 - specificity) * negatives + 1e-9;
    double hits = 0;
    double false_alarms = 0;
    for (std::size_t i = 0; i < ranking.size() && false_alarms <= allowed; ++i) {
        (ranking[i].is_positive ? hits : false_alarms) += ranking[i].weight * counts[ranking[i].unit];
    }
    return positives > 0 && negatives > 0 ? hits / positives : undefined;
}

double mean_sensitivity(std::span<const Ranking> rankings, std::span<const double> counts, double specificity) {
    return metrics::mean_of(
        mapped(rankings, [&](const Ranking& ranking) { return sensitivity_of(ranking, counts, specificity); }));
}

/// The distinct units of the rows that pass `keep`.
std::vector<Index> units_of(std::span<const Ranking> rankings, const auto& keep) {
    std::vector<Index> units;
    for (const Ranking& ranking : rankings) {
        for (const RankedRow& row : ranking) {
            if (keep(row)) {
                units.push_back(row.unit);
            }
        }
    }
    sort_distinct(units);
    return units;
}

Interval bootstrap_interval(const StudyInfo& study, std::span<const Ranking> rankings) {
    const Statistics& statistics = study.statistics;
    const std::vector<Index> units = units_of(rankings, [](const RankedRow& /*row*/) { return true; });
    std::vector<double> replicates = mapped(statistics.resamples, [&](std::size_t resample) {
        Random random(statistics.seed, "sensitivity", resample);
        std::vector<double> counts(study.observations->unit_count());
        for (std::size_t draw = 0; draw < units.size(); ++draw) {
            ++counts[units[random.below(static_cast<Index>(units.size()))]];
        }
        return mean_sensitivity(rankings, counts, statistics.specificity);
    });
    return percentile_interval(std::move(replicates), statistics.level);
}

}  // namespace

MetricResult sensitivity_at_specificity(const StudyInfo& study, const ModelOutcomes& outcomes) {
    const Statistics& statistics = study.statistics;
    MetricResult result;
    result.name = fmt::format("{}{}", metrics::sensitivity_prefix, statistics.specificity);
    result.note = metrics::why_unavailable(metrics::metric_info(MetricId::auc), outcomes.model().output);
    if (!result.note.empty()) {
        return result;
    }
    const std::vector<Ranking> rankings = rankings_of(study, outcomes);
    result.estimate =
        mean_sensitivity(rankings, std::vector(study.observations->unit_count(), 1.0), statistics.specificity);
    if (std::isnan(result.estimate)) {
        result.note = "no repeat has scored rows of both classes";
        return result;
    }
    // Near 0 and 1 the resamples hardly vary, and Wilson's interval is the wider.
    const auto positives = static_cast<double>(units_of(rankings, std::mem_fn(&RankedRow::is_positive)).size());
    const Interval wilson = wilson_interval(result.estimate, positives, normal_quantile(upper_end(statistics.level)));
    set_ends(result, hull(wilson, bootstrap_interval(study, rankings)));
    result.method = "percentile";
    const auto negatives = static_cast<double>(units_of(rankings, std::not_fn(&RankedRow::is_positive)).size());
    if (negatives * (1 - statistics.specificity) < 3) {
        result.note = "too few negatives for this specificity, so it runs high";
    }
    return result;
}

}  // namespace foldspan::inference
