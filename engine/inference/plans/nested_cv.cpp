#include "inference/plans/nested_cv.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::inference {
namespace {

Split without_fold(const Split& outer, const std::vector<Index>& inner_test) {
    Split inner{.test = inner_test};
    std::vector<Index> left_out = inner_test;
    std::ranges::sort(left_out);
    std::ranges::set_difference(outer.train, left_out, std::back_inserter(inner.train));
    inner.counts.assign(inner.train.size(), 1);
    return inner;
}

}  // namespace

std::size_t nested_split_count(const PlanSummary& plan) { return plan.splits * (plan.folds - 1); }

std::vector<Split> nested_splits(const resample::Splitter& splitter, std::size_t first, std::size_t count) {
    const std::size_t folds = splitter.shape().summary.folds;
    const std::size_t per_repeat = folds * (folds - 1);
    std::vector<resample::DrawnSplit> repeat;
    std::vector<Split> splits;
    for (std::size_t index = first; index < first + count; ++index) {
        if (repeat.empty() || index % per_repeat == 0) {
            repeat = splitter.splits(index / per_repeat * folds, folds);
        }
        const std::size_t outer = index % per_repeat / (folds - 1);
        const std::size_t other = index % (folds - 1);
        splits.push_back(without_fold(repeat[outer], repeat[other < outer ? other : other + 1].test));
    }
    return splits;
}

NestedEstimate nested_estimate(const StudyInfo& study, const ModelOutcomes& outcomes, MetricId id,
                               const Influence& influence) {
    const PlanSummary& plan = study.plan.summary;
    const metrics::RecordFormat& format = outcomes.format();
    const metrics::RecordList& inner_records = outcomes.extra_records();
    if (inner_records.size() != nested_split_count(plan) || outcomes.failed_splits() > 0) {
        return {};
    }
    std::vector<double> all_outer(format.width());
    std::vector<double> all_inner(format.width());
    std::vector<double> inner(format.width());
    double misses = 0;  // How far inner cross-validation misses the outer fold.
    double noise = 0;   // How far that fold's own units would make it miss.
    for (std::size_t split = 0; split < plan.splits; ++split) {
        std::ranges::fill(inner, 0);
        for (std::size_t index = split * (plan.folds - 1); index < (split + 1) * (plan.folds - 1); ++index) {
            if (inner_records.failed(index)) {
                return {};
            }
            format.pool(inner, inner_records[index]);
        }
        const std::span<const double> outer = outcomes.records()[split];
        const double miss = format.value(id, inner) - format.value(id, outer);
        misses += miss * miss;
        noise += format.row_variance(id, outer) / outer[metrics::field::rows];
        format.pool(all_outer, outer);
        format.pool(all_inner, inner);
    }
    const auto splits = static_cast<double>(plan.splits);
    const auto rows = static_cast<double>(study.observations.targets.size());
    double naive = format.row_variance(id, all_inner) / rows;
    if (!study.observations.groups.empty()) {
        // Records sum over rows, and the rows of a group are not independent.
        const UnitLosses losses = influence.losses(metrics::measure_of(id));
        const double by_rows = format.row_variance(id, all_outer) / rows;
        noise = splits * mean_fold_noise(losses);
        naive *= by_rows > 0 ? measure_variance(losses, study.cpu).one_repeat / by_rows : 1;
    }
    const double excess = misses - noise;
    if (std::isnan(excess)) {
        return {};
    }
    const auto folds = static_cast<double>(plan.folds);
    const double squared_error = std::max(excess, 0.0) / splits * (folds - 1) / folds;

    const double nested = format.value(id, all_inner);
    const double bias = (1 + (folds - 2) / folds) * (nested - format.value(id, all_outer));
    return {nested - bias, std::sqrt(std::clamp(squared_error, naive, folds * naive))};
}

}  // namespace foldspan::inference
