#include "inference/plans/extra_splits.hpp"

#include "base/text.hpp"
#include "inference/methods.hpp"
#include "inference/test_set/bootstrap.hpp"
#include "resample/draws.hpp"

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

constexpr std::size_t halvings = 10;
constexpr std::size_t halves = 2 * halvings;

std::size_t tested_units(const StudyInfo& study) {
    return resample::held_out_units({.test_share = study.plan.summary.test_share}, study.observations->unit_count());
}

/// The half's rows are the split's training rows. An odd unit belongs to neither half.
Split half_of(const resample::Units& units, std::size_t half, std::uint64_t seed) {
    Random random(seed, "halves", half / 2);
    std::vector<Index> order = units.shuffled(random);
    if (order.size() % 2 == 1) {
        order.erase(order.begin() + random.below(static_cast<Index>(order.size())));
    }
    std::vector<Index> marks(units.size(), resample::Units::unused);
    for (std::size_t place = 0; place < order.size(); ++place) {
        marks[order[place]] = static_cast<Index>(place % 2);
    }
    return units.split(marks, static_cast<Index>(half % 2));
}

std::size_t nested_split_count(const PlanSummary& plan) { return plan.splits * (plan.folds - 1); }

/// Each trains without an outer and an inner fold, and tests on the inner one.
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

std::vector<Split> halved_splits(const StudyInfo& study, const resample::Splitter& splitter, std::size_t first,
                                 std::size_t count) {
    const Labels& labels = splitter.labels();
    const bool stratify = study.plan.summary.stratified;
    const std::uint64_t seed = study.statistics.seed;
    const resample::Units units(labels, labels.targets.size(), stratify);
    return mapped(count, [&](std::size_t i) {
        const std::size_t index = first + i;
        const resample::Units half(labels, half_of(units, index % halves, seed), stratify);
        return resample::draw_holdout(half, tested_units(study), Random(seed, "holdout within halves", index));
    });
}

}  // namespace

NestedEstimate nested_estimate(const StudyInfo& study, const ModelOutcomes& outcomes, MetricId id,
                               const Influence& influence) {
    const PlanSummary& plan = study.plan.summary;
    const RecordFormat& format = outcomes.format();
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
    const auto rows = static_cast<double>(study.observations->targets.size());
    double naive = format.row_variance(id, all_inner) / rows;
    if (!study.observations->groups.empty() || !study.observations->relative_weights.empty()) {
        // Records take rows as independent trials, which those of a group and weighted ones are not.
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

double halved_variance(const ModelOutcomes& outcomes, const Measure& measure) {
    const metrics::RecordList& records = outcomes.extra_records();
    std::array<std::vector<double>, halves> scores;
    for (std::size_t index = 0; index < records.size(); ++index) {
        scores[index % halves].push_back(measure.value(outcomes.format(), records[index]));
    }
    return metrics::mean_of(mapped(halvings, [&](std::size_t halving) {
        const double gap = metrics::mean_of(scores[2 * halving]) - metrics::mean_of(scores[2 * halving + 1]);
        return gap * gap / 2;
    }));
}

bool keeps_extra_predictions(const StudyInfo& study) { return study.plan.summary.kind == PlanKind::bootstrap; }

std::size_t extra_split_count(const StudyInfo& study) {
    if (method_of(study.statistics.interval) == Method::nested_cv) {
        return nested_split_count(study.plan.summary);
    }
    if (method_of(study.statistics.interval) == Method::conservative_z) {
        const std::size_t half = study.observations->unit_count() / 2;
        refuse_if(tested_units(study) + 2 > half,
                  "conservative-z repeats the holdout within halves of the data, but {} samples or groups cannot hold "
                  "{} to test on and 2 to train on. Hold out a smaller share, or use corrected-t.",
                  half, tested_units(study));
        return halves * study.plan.summary.splits;
    }
    return study.plan.summary.kind == PlanKind::bootstrap ? 1 : 0;
}

std::vector<Split> extra_splits(const StudyInfo& study, const resample::Splitter& splitter, std::size_t first,
                                std::size_t count) {
    if (method_of(study.statistics.interval) == Method::nested_cv) {
        return nested_splits(splitter, first, count);
    }
    if (method_of(study.statistics.interval) == Method::conservative_z) {
        return halved_splits(study, splitter, first, count);
    }
    const std::vector<Index> rows = first_indices(study.observations->targets.size());
    return std::vector<Split>(count, {rows, std::vector<Index>(rows.size(), 1), rows});
}

std::string extra_splits_identity(const StudyInfo& study) {
    const std::string& interval = study.statistics.interval;
    if (method_of(interval) == Method::nested_cv || method_of(interval) == Method::conservative_z) {
        return interval;
    }
    return study.plan.summary.kind == PlanKind::bootstrap ? "all rows" : "";
}

bool has_enough_folds(const StudyInfo& study) {
    const PlanSummary& plan = study.plan.summary;
    return study.plan.partitions && plan.repeats >= needed_repeats && plan.splits >= needed_folds * plan.repeats &&
           plan.splits < plan.repeats * study.observations->unit_count();
}

bool has_many_samples(const StudyInfo& study) {
    constexpr std::size_t fewest = 1000;
    constexpr std::size_t for_each_feature = 50;
    const std::size_t units = study.observations->unit_count();
    const std::vector<std::size_t>& sizes = study.data.class_rows;
    // A rare class limits what a fit can learn.
    const std::size_t telling =
        sizes.empty() ? units : std::min(units, 10 * std::ranges::min(sizes) * units / study.data.rows);
    // Without features, the models keep data of their own, which may be of any width.
    return study.can_refit && study.data.features > 0 &&
           telling >= std::max(fewest, for_each_feature * study.data.features);
}

void choose_added_folds(StudyInfo& study) {
    PlanSummary& plan = study.plan.summary;
    const std::size_t units = study.observations->unit_count();
    const bool is_random = study.plan.partitions || plan.kind == PlanKind::bootstrap || plan.kind == PlanKind::holdout;
    if (!study.can_refit || !is_random || has_one_test_set(study) || units < 4 || has_enough_folds(study) ||
        has_many_samples(study)) {
        return;
    }
    constexpr std::size_t usual_folds = KFold().folds;
    const bool joins = study.plan.partitions && plan.folds >= needed_folds && plan.folds < units &&
                       plan.folds * (needed_repeats - plan.repeats) <= usual_folds * needed_repeats;
    plan.added_folds = joins ? plan.folds : std::min(usual_folds, units / 2);
    plan.added_repeats = needed_repeats - std::min(study.plan.joined_repeats(), needed_repeats);
    plan.added_folds = plan.added_repeats > 0 ? plan.added_folds : 0;
}

std::vector<resample::DrawnSplit> added_splits(const StudyInfo& study, const resample::Splitter& splitter,
                                               std::size_t first, std::size_t count) {
    const Labels& labels = splitter.labels();
    const std::size_t folds = study.plan.summary.added_folds;
    const resample::Units units(labels, labels.targets.size(), labels.classes > 0);
    std::vector<Index> fold_of;
    std::vector<resample::DrawnSplit> splits;
    for (std::size_t index = first; index < first + count; ++index) {
        if (fold_of.empty() || index % folds == 0) {
            fold_of = resample::deal_folds(units, folds, Random(study.statistics.seed, "added folds", index / folds));
        }
        splits.push_back({units.split(fold_of, static_cast<Index>(index % folds))});
    }
    return splits;
}

}  // namespace foldspan::inference
