#pragma once

#include "base/matrix.hpp"
#include "inference/stats/basics.hpp"
#include "inference/test_set/resample_scorer.hpp"
#include "inference/vocabulary.hpp"

namespace foldspan::inference {

/// The splits on which no model failed. Empty unless the predictions of one of them are kept.
std::vector<std::size_t> usable_splits(std::initializer_list<const ModelOutcomes*> models);

/// Resamples of the units of one test set, scored for one model. Models of one StudyInfo get the same resamples.
///
/// With refits, each batch of resamples scores the next refit, until every refit has had one. A refit whose predictions
/// were not kept adds to its own score the change that the resample makes to a kept one's.
class TestSetBootstrap {
public:
    /// Borrows the first two. `splits` come from usable_splits(), and are not empty. For `only`, see ResampleScorer.
    TestSetBootstrap(const StudyInfo& study, const ModelOutcomes& outcomes, std::vector<std::size_t> splits,
                     std::string_view only = {});

    /// Scores the first split with each unit left out in turn. Among many units, random parts of them are left out
    /// instead: that keeps the cost linear, and the skewness of a sum is the same from parts as from units.
    void run_jackknife();

    /// NaN where the measure is undefined.
    [[nodiscard]] std::vector<double> replicates(const Measure& measure) const;
    [[nodiscard]] std::vector<double> jackknife(const Measure& measure) const;
    /// Of the first split.
    [[nodiscard]] const TestedRows& rows() const { return scorers_.front()->rows(); }
    [[nodiscard]] Scale scale(const Measure& measure) const { return Scale::of(measure, units_); }

private:
    const StudyInfo* study_;
    const ModelOutcomes* outcomes_;
    std::vector<std::size_t> splits_;
    std::vector<std::optional<ResampleScorer>> scorers_;  ///< For the first of `splits_`.
    EffectiveUnits units_;
    std::size_t resamples_;
    Matrix records_;
    std::size_t parts_ = 0;
    Matrix left_out_;
};

// Replicates that are NaN are skipped. For the percentile interval, see basics.hpp.

/// The percentile interval, mirrored about the estimate.
Interval basic_interval(double estimate, std::vector<double> replicates, double level);

/// Efron's acceleration, from the skewness of leave-out scores; 0 where they do not vary.
double acceleration(std::vector<double> jackknife);

/// The level whose normal quantile is Student's at `level`, with Satterthwaite's degrees of freedom.
double student_level(std::vector<double> jackknife, double level);

/// Efron's bias-corrected and accelerated interval. A replicate that equals the estimate counts half on each side.
/// Undefined where all replicates lie on one side of the estimate.
Interval bca_interval(double estimate, std::vector<double> replicates, double acceleration, double level);

/// Whether all scores come from one set of rows: a test file, with or without refits, or any plan of one split.
bool has_one_test_set(const StudyInfo& study);

/// The names of the intervals that suit this test set and these models, the default first.
std::vector<std::string> test_set_intervals(const StudyInfo& study, std::span<const ModelDescription> models);

/// The names of the tests that suit them, the default first. The main metric must be filled in.
std::vector<std::string> test_set_tests(const StudyInfo& study, std::span<const ModelDescription> models);

struct Slot {
    Estimate* estimate;
    Measure measure;
};

/// Fills `low`, `high`, `method` and `note` of estimates that have their values. A metric that the chosen interval does
/// not serve gets the default one. Uses the current TBB arena.
void add_test_set_intervals(const StudyInfo& study, const ModelOutcomes& outcomes, std::vector<Slot> slots);

/// Compares each model with each later one, on the main metric. Fills all but `p_adjusted`.
std::vector<Comparison> compare_all_on_test_set(const StudyInfo& study, std::span<const ModelOutcomes> models);

}  // namespace foldspan::inference
