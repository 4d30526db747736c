#include "inference/plans/conservative_z.hpp"

#include "metrics/score_cube.hpp"
#include "resample/draws.hpp"
#include "resample/plan_info.hpp"

#include <fmt/core.h>

#include <array>

namespace foldspan::inference {
namespace {

constexpr std::size_t halvings = 10;
constexpr std::size_t halves = 2 * halvings;

std::size_t tested_units(const StudyInfo& study) {
    return resample::held_out_units({.test_share = study.plan.summary.test_share}, study.observations.unit_count());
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

}  // namespace

std::size_t halved_split_count(const StudyInfo& study) {
    const std::size_t half = study.observations.unit_count() / 2;
    if (tested_units(study) + 2 > half) {
        throw Error(fmt::format(
            "conservative-z repeats the holdout within halves of the data, but {} samples or groups cannot hold "
            "{} to test on and 2 to train on. Hold out a smaller share, or use corrected-t.",
            half, tested_units(study)));
    }
    return halves * study.plan.summary.splits;
}

std::vector<Split> halved_splits(const StudyInfo& study, const resample::Splitter& splitter, std::size_t first,
                                 std::size_t count) {
    const Labels& labels = splitter.labels();
    const bool stratify = study.plan.summary.stratified;
    const std::uint64_t seed = study.statistics.seed;
    const resample::Units units(labels, labels.targets.size(), stratify);
    std::vector<Split> splits;
    for (std::size_t index = first; index < first + count; ++index) {
        const resample::Units half(labels, half_of(units, index % halves, seed), stratify);
        splits.push_back(
            resample::draw_holdout(half, tested_units(study), Random(seed, "holdout within halves", index)));
    }
    return splits;
}

double halved_variance(const ModelOutcomes& outcomes, const Measure& measure) {
    std::array<kernels::Moments, halves> scores{};
    for (std::size_t index = 0; index < outcomes.extra_records().size(); ++index) {
        if (const double score = measure.value(outcomes.format(), outcomes.extra_records()[index]);
            !std::isnan(score)) {
            scores[index % halves] = metrics::merged(scores[index % halves], {1, score, 0});
        }
    }
    kernels::Moments variances;
    for (std::size_t half = 0; half < halves; half += 2) {
        if (const double gap = metrics::mean_of(scores[half]) - metrics::mean_of(scores[half + 1]); !std::isnan(gap)) {
            variances = metrics::merged(variances, {1, gap * gap / 2, 0});
        }
    }
    return metrics::mean_of(variances);
}

}  // namespace foldspan::inference
