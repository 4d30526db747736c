#include "metrics/score_cube.hpp"

#include "kernels/arrays.hpp"
#include "metrics/scorer.hpp"

namespace foldspan::metrics {
namespace {

constexpr std::size_t cells_per_cube = 1U << 15U;
constexpr std::size_t scores_per_pass = 1U << 22U;
/// Ranking anew without each of thousands of folds would take too long, so they are left out in this many bunches.
constexpr std::size_t most_bunches = 100;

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

/// Where one repeat's scores of one measure go. Cells that get no score are left as they are.
struct RepeatScores {
    std::span<double> folds;     ///< Each fold by itself.
    std::span<double> left_out;  ///< The repeat without each fold. This and `whole` are in the working measure.
    double* whole = nullptr;
};

/// Slopes of fits that shrink their risks would rule a mean, so draws are pooled as folds are, where enough are kept.
std::size_t draws_pooled(const StudyInfo& study, const Measure& measure) {
    const bool is_wanted = study.plan.has_single_draws() && measure.is(MetricId::calibration_slope);
    return is_wanted && keeps_predictions(study, std::min<std::size_t>(study.plan.summary.splits, 100) - 1) ? 10 : 0;
}

/// Whether a repeat's predictions are scored together: for calibration, or where folds are too small for the measure.
bool pools_rows(const StudyInfo& study, const Measure& measure, bool pool_rankings) {
    if (measure.info == nullptr) {
        return study.custom_metrics[measure.custom].score && has_tiny_folds(study);
    }
    const bool has_folds = study.plan.summary.splits > study.plan.summary.repeats;
    return measure.needs(Needs::risks) ? has_folds : pool_rankings && measure.needs(Needs::scores);
}

/// For a score that is averaged over folds, the mean of the others.
void score_by_mean(const RepeatScores& out, CpuLevel cpu) {
    const kernels::Moments all = moments_of(out.folds, cpu);
    *out.whole = mean_of(all);
    for (std::size_t fold = 0; all.count > 1 && fold < out.folds.size(); ++fold) {
        out.left_out[fold] = all.mean + (all.mean - out.folds[fold]) / (all.count - 1);
    }
}

/// Scores one model, a repeat at a time.
class RepeatScorer {
public:
    /// Borrows all. Splits on which `partner` failed count as failed too.
    RepeatScorer(const StudyInfo& study, const ModelOutcomes& outcomes, const ModelOutcomes& partner,
                 bool pool_rankings)
        : study_(study), outcomes_(outcomes), partner_(partner), pool_rankings_(pool_rankings) {}

    /// The next call overwrites the cube.
    ScoreCube& cube_of(const RepeatRange& range, std::span<const Measure> measures) {
        cube_.folds.resize({measures.size(), range.count, range.most_folds});
        cube_.left_out.resize(cube_.folds.shape());
        cube_.whole.resize({measures.size(), range.count});
        cube_.folds.fill(undefined);
        cube_.left_out.fill(undefined);
        cube_.whole.fill(undefined);
        for (std::size_t repeat = 0; repeat < range.count; ++repeat) {
            start(range.first + repeat);
            for (std::size_t m = 0; m < measures.size(); ++m) {
                score(measures[m], {{&cube_.folds(m, repeat, 0), range.most_folds},
                                    {&cube_.left_out(m, repeat, 0), range.most_folds},
                                    &cube_.whole(m, repeat)});
            }
        }
        return cube_;
    }

private:
    [[nodiscard]] bool usable(std::size_t fold) const {
        return !outcomes_.records().failed(first_ + fold) && !partner_.records().failed(first_ + fold);
    }
    [[nodiscard]] std::span<const double> record(std::size_t fold) const { return outcomes_.records()[first_ + fold]; }
    std::span<double> without(std::size_t fold) { return {without_.data() + fold * whole_.size(), whole_.size()}; }

    void start(std::size_t repeat) {
        const RecordFormat& format = outcomes_.format();
        const std::size_t width = format.width();
        first_ = study_.plan.repeat_starts[repeat];
        folds_ = folds_in(study_.plan, repeat);
        whole_.assign(width, 0);
        later_.assign(width, 0);
        without_.resize(folds_ * width);
        // The folds before, then those after: subtracting a fold from the whole would lose the rest beside an outlier.
        for (std::size_t fold = 0; fold < folds_; ++fold) {
            std::ranges::copy(whole_, without(fold).begin());
            if (usable(fold)) {
                format.pool(whole_, record(fold));
            }
        }
        for (std::size_t fold = folds_; fold-- > 0;) {
            format.pool(without(fold), later_);
            if (usable(fold)) {
                format.pool(later_, record(fold));
            }
        }
    }

    void score(const Measure& measure, const RepeatScores& out) {
        const RecordFormat& format = outcomes_.format();
        const Measure working = measure.working();
        for (std::size_t fold = 0; fold < folds_; ++fold) {
            if (usable(fold)) {
                out.folds[fold] = measure.value(format, record(fold));
                out.left_out[fold] = measure.pools() && folds_ > 1 ? working.value(format, without(fold)) : undefined;
            }
        }
        if (measure.pools()) {
            *out.whole = working.value(format, whole_);
        } else if (pools_rows(study_, measure, pool_rankings_)) {
            score_pooled_rows(measure, out, folds_);
        } else if (const std::size_t draws = draws_pooled(study_, measure); draws > 0) {
            const std::size_t left = std::max(outcomes_.kept().size(), first_) - first_;
            score_pooled_rows(measure, out, first_ % draws == 0 ? std::min(draws, left) : 0);
        } else {
            score_by_mean(out, study_.cpu);
        }
    }

    void score_pooled_rows(const Measure& measure, const RepeatScores& out, std::size_t splits) const {
        // The baseline's risks differ only between folds, which says nothing of a slope.
        if (splits == 0 || first_ + splits > outcomes_.kept().size() ||
            (measure.needs(Needs::risks) && !outcomes_.format().has_risks()) ||
            (measure.is(MetricId::calibration_slope) && outcomes_.model().ignores_features)) {
            return;
        }
        const std::size_t bunches = std::min(folds_, most_bunches);
        const auto score_without = [&](std::size_t bunch) {
            HeldOut pooled;
            for (std::size_t fold = 0; fold < splits; ++fold) {
                if (const HeldOut& held_out = outcomes_.kept()[first_ + fold];
                    fold % bunches != bunch && usable(fold)) {
                    append(pooled.rows, held_out.rows);
                    append(pooled.predicted, held_out.predicted);
                    append(pooled.outputs, held_out.outputs);
                }
            }
            const ScoredRows scored(scoring_labels(*study_.observations), pooled, outcomes_.format().output);
            return measure.info != nullptr ? score_together(measure.info->id, scored, study_.cpu)
                                           : score_or_undefined(study_.custom_metrics[measure.custom], scored);
        };
        *out.whole = score_without(bunches);
        // Of random folds, a calibration metric's interval takes the number alone, and the rows' influence for the
        // rest.
        const bool is_read = bunches > 1 && (!measure.needs(Needs::risks) || !study_.plan.partitions);
        for (std::size_t bunch = 0; bunch < bunches; ++bunch) {
            out.left_out[bunch] = is_read ? score_without(bunch) : *out.whole;
        }
    }

    const StudyInfo& study_;
    const ModelOutcomes& outcomes_;
    const ModelOutcomes& partner_;
    bool pool_rankings_;
    ScoreCube cube_;
    std::size_t first_ = 0;
    std::size_t folds_ = 0;
    std::vector<double> whole_;
    std::vector<double> later_;
    std::vector<double> without_;  ///< A record for each fold.
};

/// Takes in one measure's slice of each cube in turn.
class Reducer {
public:
    Reducer(const StudyInfo& study, const Measure& measure, bool pool_rankings)
        : plan_(&study.plan),
          kernels_(&kernels::reducers_kernels(study.cpu)),
          pools_draws_(draws_pooled(study, measure) > 0) {
        const bool has_folds = plan_->summary.splits > plan_->summary.repeats;
        scores_.pooled = has_folds ? measure.pools() || pools_rows(study, measure, pool_rankings)
                                   : pools_draws_ || (plan_->has_single_draws() && measure.is(MetricId::rmse));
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
        if (pools_draws_) {  // The spread stays that of single draws.
            scores_.repeats = {scores_.splits.count, mean_of(scores_.repeats), scores_.splits.squares};
        }
        return std::move(scores_);
    }

private:
    const resample::PlanShape* plan_;
    const kernels::ReducerKernels* kernels_;
    bool pools_draws_;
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
    for (const RepeatRange& range : repeat_ranges(study.plan)) {
        const ScoreCube& cube = scorer.cube_of(range, measures);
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
    for (const RepeatRange& range : repeat_ranges(study.plan)) {
        ScoreCube& cube_a = scorer_a.cube_of(range, {&measure, 1});
        const ScoreCube& cube_b = scorer_b.cube_of(range, {&measure, 1});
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
