#include "data/observations.hpp"
#include "inference/methods.hpp"
#include "inference/plans/estimates.hpp"
#include "inference/plans/extra_splits.hpp"
#include "inference/plans/variances.hpp"
#include "inference/stats/distributions.hpp"

#include <fmt/core.h>

namespace foldspan::inference {
namespace {

/// Differences below this share of the scores are rounding.
constexpr double rounding = 1e-12;

class Comparer {
public:
    Comparer(const StudyInfo& study, const Contestant& a, const Contestant& b, Method test)
        : study_(study),
          a_(a.outcomes),
          b_(b.outcomes),
          losses_(a.losses - b.losses),
          test_(test),
          measure_(main_measure(study)),
          scores_(metrics::reduce_pair(study, a_, b_, measure_)),
          scale_(Scale::of(measure_, EffectiveUnits(study, a_))),
          negligible_(rounding * (std::abs(scores_.a.estimate(measure_)) + std::abs(scores_.b.estimate(measure_)))),
          result_{.a = a_.model().name,
                  .b = b_.model().name,
                  .metric = std::string(measure_.name),
                  .test = test == method_of(study.statistics.compare) ? study.statistics.compare : name_of(test)} {}

    Comparison run() {
        note_shared_splits();
        result_.difference =
            is_by_repeat() ? scores_.difference.centre() / working_slope() : metrics::mean_of(differences());
        if (std::isnan(result_.difference)) {
            add_note(result_.note, "no split gives both models a score");
            return result_;
        }
        result_.monte_carlo_error = scores_.difference.monte_carlo_error() / working_slope();
        if (std::abs(result_.difference) <= negligible_) {
            result_.difference = 0;
        }

        if (test_ == Method::wilcoxon) {
            result_.p = signed_rank_p(scores_.a.per_split, scores_.b.per_split);
        } else if (test_ == Method::percentile && std::sqrt(metrics::variance_of(differences())) > negligible_) {
            test_by_percentiles(result_, scores_.difference.per_split, study_.statistics.level, negligible_);
        } else if (test_ != Method::none) {
            by_student(uncertainty());
        }
        const bool scores_agree = differences().mean == 0 && differences().squares == 0;
        if (result_.difference == 0 && scores_agree && predict_alike(a_, b_, false)) {
            add_note(result_.note, "identical predictions");
        }
        return result_;
    }

private:
    [[nodiscard]] const Moments& differences() const { return scores_.difference.splits; }

    /// Whether the difference is that of the estimates, in the working measure, and not the mean of the splits'.
    [[nodiscard]] bool is_by_repeat() const {
        return test_ == Method::adaptive || test_ == Method::block_t || test_ == Method::none ||
               study_.plan.has_single_draws();
    }

    /// A difference of MSEs is the difference of the RMSEs times their sum.
    [[nodiscard]] double working_slope() const {
        const double sum = scores_.a.estimate(measure_) + scores_.b.estimate(measure_);
        return measure_.is(MetricId::rmse) && scores_.difference.pooled && sum > 0 ? sum : 1;
    }

    [[nodiscard]] Uncertainty uncertainty() const {
        const ReducedScores& scores = scores_.difference;
        const Moments& splits = is_by_repeat() && scores.pooled ? scores.repeats : scores.splits;
        Uncertainty found = independent_uncertainty(splits);
        if (test_ == Method::corrected_t || test_ == Method::bayes) {
            found = corrected_uncertainty(study_, a_, splits);
        } else if (test_ == Method::block_t) {
            found = {scores.jackknife_variance, scores.folds - 1};
        } else if (test_ == Method::adaptive) {
            found = difference_uncertainty(
                spread_of(losses_, scores, unit_freedom(data::weight_by_unit(*study_.observations)), study_.cpu),
                study_.observations->labels().task());
        }
        found.variance /= is_by_repeat() ? working_slope() * working_slope() : 1;
        return found;
    }

    [[nodiscard]] double least_variance(const Uncertainty& uncertainty) const {
        const bool is_flat = std::sqrt(uncertainty.variance) <= negligible_;
        const bool has_floor = is_flat || (test_ == Method::adaptive && measure_.of_labels());
        if (!scale_.is_share() || !has_floor) {
            return 0;
        }
        const Observations& data = *study_.observations;
        const double rows_per_unit = static_cast<double>(data.targets.size()) / static_cast<double>(data.unit_count());
        return unseen_variance(uncertainty, scale_.trials() * (is_flat ? 1 : rows_per_unit), study_.statistics.level);
    }

    void by_student(Uncertainty uncertainty) {
        const double least = least_variance(uncertainty);
        if (uncertainty.variance <= std::max(least, negligible_ * negligible_)) {
            uncertainty.variance = least;
        }
        test_by_student(result_, uncertainty, study_.statistics.level);
        if (test_ != Method::bayes || std::isnan(result_.low)) {
            return;
        }
        result_.p = undefined;
        const auto chance_below = [&](double bound) {
            const double distance = bound - result_.difference;
            return student_cdf(distance == 0 ? 0 : distance / std::sqrt(uncertainty.variance), uncertainty.freedom);
        };
        const double below = chance_below(-study_.statistics.equivalence);
        const double above = 1 - chance_below(study_.statistics.equivalence);
        const double ideal = metrics::ideal_of(measure_.better);
        const bool higher_is_better =
            std::isnan(ideal) ? measure_.better == Better::higher : scores_.a.centre() + scores_.b.centre() < 2 * ideal;
        result_.a_better = higher_is_better ? above : below;
        result_.b_better = higher_is_better ? below : above;
        result_.equivalent = std::max(1 - above - below, 0.0);
    }

    void note_shared_splits() {
        const std::size_t splits = a_.records().size();
        const std::size_t shared = sum_over(splits, [&](std::size_t split) {
            return a_.records().failed(split) || b_.records().failed(split) ? std::size_t{0} : 1;
        });
        if (shared < splits) {
            add_note(result_.note, fmt::format("on the {} of {} splits where neither fit failed", shared, splits));
        }
    }

    const StudyInfo& study_;
    const ModelOutcomes& a_;
    const ModelOutcomes& b_;
    UnitLosses losses_;  ///< Of the difference.
    Method test_;
    Measure measure_;
    metrics::PairedScores scores_;
    Scale scale_;
    double negligible_;
    Comparison result_;
};

bool tests_on_added_folds(const StudyInfo& study) {
    return method_of(study.statistics.compare) == Method::adaptive && study.plan.added_splits() > 0;
}

/// The difference stays the plan's own, and the added folds' interval is stretched to hold it.
Comparison compare_on_added_folds(const StudyInfo& study, const Contestant& a, const Contestant& b) {
    Comparison own = Comparer(study, {a.outcomes, {}}, {b.outcomes, {}}, Method::none).run();
    if (a.outcomes.added() == nullptr || b.outcomes.added() == nullptr) {
        add_note(own.note, lacks_added_folds_note);
        return own;
    }
    const StudyInfo folds = metrics::of_added_folds(study);
    const Comparison added =
        Comparer(folds, {*a.outcomes.added(), a.losses}, {*b.outcomes.added(), b.losses}, Method::adaptive).run();
    own.test = added.test;
    if (std::isnan(own.difference + added.low)) {
        add_note(own.note, "too few splits have a score for a test");
        return own;
    }
    set_ends(own, hull({added.low, added.high}, {own.difference, own.difference}));
    own.p = added.p;
    if (own.difference * added.difference <= 0 && (added.low > 0 || added.high < 0)) {
        own.p = 1;
        add_note(own.note, "the added folds, which train on other shares of the rows, favour the other model");
    }
    return own;
}

}  // namespace

UnitLosses losses_to_compare(const StudyInfo& study, const ModelOutcomes& outcomes) {
    if (tests_on_added_folds(study)) {
        return outcomes.added() != nullptr ? losses_to_compare(metrics::of_added_folds(study), *outcomes.added())
                                           : UnitLosses();
    }
    const bool is_needed = method_of(study.statistics.compare) == Method::adaptive;
    return is_needed ? Influence(study, outcomes).losses(main_measure(study)) : UnitLosses();
}

Comparison compare_on_splits(const StudyInfo& study, const Contestant& a, const Contestant& b) {
    if (tests_on_added_folds(study)) {
        return compare_on_added_folds(study, a, b);
    }
    const Method test = method_of(study.statistics.compare);
    const bool has_only_scores = test == Method::adaptive && a.losses.folds.empty();
    return Comparer(study, a, b, has_only_scores ? method_for_scores(study.plan.summary.kind) : test).run();
}

}  // namespace foldspan::inference
