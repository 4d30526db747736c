#include "metrics/score_cube.hpp"

#include "kernels/arrays.hpp"
#include "metrics/scorer.hpp"

namespace foldspan::metrics {
namespace {

constexpr std::size_t cells_per_cube = 1U << 15U;
constexpr std::size_t scores_per_pass = 1U << 22U;

/// A run of repeats of one model. NaN marks what is undefined, failed, or beyond a short repeat's folds.
struct ScoreCube {
    xt::xtensor<double, 3> folds;     ///< [measure][repeat][fold]
    xt::xtensor<double, 3> left_out;  ///< [measure][repeat][fold]
    xt::xtensor<double, 2> whole;     ///< [measure][repeat]
};

struct RepeatRange {
    std::size_t first = 0;
    std::size_t count = 0;
    std::size_t most_folds = 0;
};

std::size_t folds_in(const resample::PlanShape& plan, std::size_t repeat) {
    return plan.repeat_starts[repeat + 1] - plan.repeat_starts[repeat];
}

/// The runs of repeats whose cubes fit in the cache. They depend on the plan alone, and so does every sum's order.
std::vector<RepeatRange> repeat_ranges(const resample::PlanShape& plan) {
    constexpr std::size_t usual_measures = 32;
    std::vector<RepeatRange> ranges;
    for (std::size_t repeat = 0; repeat + 1 < plan.repeat_starts.size(); ++repeat) {
        const std::size_t folds = folds_in(plan, repeat);
        if (ranges.empty() ||
            (ranges.back().count + 1) * std::max(ranges.back().most_folds, folds) * usual_measures > cells_per_cube) {
            ranges.push_back({repeat, 0, 0});
        }
        ++ranges.back().count;
        ranges.back().most_folds = std::max(ranges.back().most_folds, folds);
    }
    return ranges;
}

void fill(ScoreCube& cube, const RepeatRange& range, RepeatScorer& scorer, std::span<const Measure> measures) {
    cube.folds.resize({measures.size(), range.count, range.most_folds});
    cube.left_out.resize(cube.folds.shape());
    cube.whole.resize({measures.size(), range.count});
    cube.folds.fill(undefined);
    cube.left_out.fill(undefined);
    cube.whole.fill(undefined);
    for (std::size_t repeat = 0; repeat < range.count; ++repeat) {
        scorer.start(range.first + repeat);
        for (std::size_t m = 0; m < measures.size(); ++m) {
            scorer.score(measures[m], {{&cube.folds(m, repeat, 0), range.most_folds},
                                       {&cube.left_out(m, repeat, 0), range.most_folds},
                                       &cube.whole(m, repeat)});
        }
    }
}

/// Takes in one measure's slice of each cube in turn.
class Reducer {
public:
    Reducer(const StudyInfo& study, const Measure& measure, bool pool_rankings)
        : plan_(&study.plan), kernels_(&kernels::reducers_kernels(study.cpu)) {
        const bool has_folds = plan_->summary.splits > plan_->summary.repeats;
        scores_.pooled = has_folds ? measure.pools() || (pool_rankings && measure.needs(Needs::scores)) ||
                                         pools_own_metric(study, measure)
                                   : plan_->has_single_draws() && measure.is(MetricId::rmse);
        scores_.per_split.reserve(plan_->summary.splits);
    }

    void add(const ScoreCube& cube, std::size_t m, const RepeatRange& range) {
        scores_.splits =
            merged(scores_.splits, kernels_->moments(&cube.folds(m, 0, 0), range.count * range.most_folds));
        scores_.repeats = merged(scores_.repeats, kernels_->moments(&cube.whole(m, 0), range.count));
        for (std::size_t repeat = 0; repeat < range.count; ++repeat) {
            const double* folds = &cube.folds(m, repeat, 0);
            scores_.per_split.insert(scores_.per_split.end(), folds, folds + folds_in(*plan_, range.first + repeat));
            const kernels::Moments left_out = kernels_->moments(&cube.left_out(m, repeat, 0), range.most_folds);
            if (left_out.count > 1) {
                variances_ += left_out.squares * (left_out.count - 1) / left_out.count;
                folds_ += left_out.count;
                ++jackknives_;
            }
        }
    }

    ReducedScores finish() {
        if (jackknives_ > 0) {
            scores_.jackknife_variance = variances_ / jackknives_;
            scores_.folds = folds_ / jackknives_;
        }
        return std::move(scores_);
    }

private:
    const resample::PlanShape* plan_;
    const kernels::ReducerKernels* kernels_;
    ReducedScores scores_;
    double variances_ = 0;
    double folds_ = 0;
    double jackknives_ = 0;
};

}  // namespace

std::size_t measures_per_pass(const resample::PlanShape& plan) {
    return std::max<std::size_t>(scores_per_pass / plan.summary.splits, 1);
}

std::vector<ReducedScores> reduce_scores(const StudyInfo& study, const ModelOutcomes& outcomes,
                                         std::span<const Measure> measures) {
    const bool ranks = std::ranges::any_of(measures, [](const Measure& each) { return each.needs(Needs::scores); });
    const bool pool_rankings = ranks && pools_rankings(study, outcomes);
    RepeatScorer scorer(study, outcomes, outcomes, pool_rankings);
    std::vector<Reducer> reducers =
        mapped(measures, [&](const Measure& measure) { return Reducer(study, measure, pool_rankings); });
    ScoreCube cube;
    for (const RepeatRange& range : repeat_ranges(study.plan)) {
        fill(cube, range, scorer, measures);
        for (std::size_t m = 0; m < measures.size(); ++m) {
            reducers[m].add(cube, m, range);
        }
    }
    return mapped(reducers, &Reducer::finish);
}

PairedScores reduce_pair(const StudyInfo& study, const ModelOutcomes& a, const ModelOutcomes& b,
                         const Measure& measure) {
    const bool pool_rankings = measure.needs(Needs::scores) && (pools_rankings(study, a) || pools_rankings(study, b));
    RepeatScorer scorer_a(study, a, b, pool_rankings);
    RepeatScorer scorer_b(study, b, a, pool_rankings);
    Reducer of_a(study, measure, pool_rankings);
    Reducer of_b(study, measure, pool_rankings);
    Reducer of_difference(study, measure, pool_rankings);
    ScoreCube cube_a;
    ScoreCube cube_b;
    for (const RepeatRange& range : repeat_ranges(study.plan)) {
        fill(cube_a, range, scorer_a, {&measure, 1});
        fill(cube_b, range, scorer_b, {&measure, 1});
        of_a.add(cube_a, 0, range);
        of_b.add(cube_b, 0, range);
        xt::noalias(cube_a.folds) -= cube_b.folds;
        xt::noalias(cube_a.left_out) -= cube_b.left_out;
        xt::noalias(cube_a.whole) -= cube_b.whole;
        of_difference.add(cube_a, 0, range);
    }
    return {of_a.finish(), of_b.finish(), of_difference.finish()};
}

}  // namespace foldspan::metrics
