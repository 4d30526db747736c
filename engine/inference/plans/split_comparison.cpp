#include "inference/plans/split_comparison.hpp"

#include "inference/methods.hpp"
#include "inference/metric_scale.hpp"
#include "inference/plans/variances.hpp"
#include "inference/stats/distributions.hpp"
#include "inference/stats/signed_rank.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace foldspan::inference {
namespace {

/// Differences below this share of the scores are rounding.
constexpr double rounding = 1e-12;
/// From about here the adaptive test keeps little of corrected t's power.
constexpr double costly_inflation = 1.5;

class Comparer {
public:
    Comparer(const StudyInfo& study, const ModelOutcomes& a, const ModelOutcomes& b)
        : study_(study),
          a_(a),
          b_(b),
          test_(method_of(study.statistics.compare)),
          measure_(metrics::main_measure(study)),
          scores_(metrics::reduce_pair(study, a, b, measure_)),
          scale_(Scale::of(measure_, EffectiveUnits(study, a))),
          negligible_(rounding * (std::abs(scores_.a.estimate(measure_)) + std::abs(scores_.b.estimate(measure_)))),
          result_{.a = a.model().name,
                  .b = b.model().name,
                  .metric = std::string(measure_.name),
                  .test = study.statistics.compare} {}

    Comparison run() {
        note_shared_splits();
        const bool by_repeat = test_ == Method::adaptive || test_ == Method::block_t || test_ == Method::none;
        result_.difference =
            by_repeat ? scores_.difference.centre() / working_slope() : metrics::mean_of(differences());
        if (std::isnan(result_.difference)) {
            add_note(result_.note, "no split gives both models a score");
            return result_;
        }
        if (std::abs(result_.difference) <= negligible_) {
            result_.difference = 0;
        }
        double inflation = 1;
        if (test_ == Method::wilcoxon) {
            result_.p = signed_rank_p(scores_.a.per_split, scores_.b.per_split);
        } else if (test_ == Method::percentile && std::sqrt(metrics::variance_of(differences())) > negligible_) {
            by_percentiles();
        } else if (test_ != Method::none) {
            const Uncertainty found = uncertainty();
            by_student(found);
            inflation = found.inflation;
        }
        if (result_.difference == 0 && same_predictions()) {
            add_note(result_.note, "identical predictions");
        } else if (inflation >= costly_inflation && result_.p >= 1 - study_.statistics.level) {
            add_note(result_.note,
                     "unstable fits or few repeats make this test cautious; it may miss a real difference");
        }
        return result_;
    }

private:
    [[nodiscard]] const kernels::Moments& differences() const { return scores_.difference.splits; }

    /// A difference of MSEs is the difference of the RMSEs times their sum.
    [[nodiscard]] double working_slope() const {
        const double sum = scores_.a.estimate(measure_) + scores_.b.estimate(measure_);
        return measure_.is(MetricId::rmse) && scores_.difference.pooled && sum > 0 ? sum : 1;
    }

    [[nodiscard]] Uncertainty uncertainty() const {
        if (test_ == Method::corrected_t || test_ == Method::bayes) {
            return corrected_uncertainty(study_, a_, differences());
        }
        if (test_ != Method::adaptive && test_ != Method::block_t) {
            return independent_uncertainty(differences());
        }
        const metrics::ReducedScores& scores = scores_.difference;
        Uncertainty found = test_ == Method::adaptive ? adaptive_uncertainty(study_, measure_, scores, true)
                                                      : Uncertainty{scores.jackknife_variance, scores.folds - 1};
        found.variance /= working_slope() * working_slope();
        return found;
    }

    void by_student(const Uncertainty& uncertainty) {
        if (std::isnan(uncertainty.variance)) {
            add_note(result_.note, "too few splits have a score for a test");
            return;
        }
        const double quantile = uncertainty.quantile(study_.statistics.level);
        double error = std::sqrt(uncertainty.variance);
        if (error <= negligible_) {
            // Models that never disagreed on these units may yet on others: Wilson's bound for none in so many.
            error = scale_.is_share() ? quantile / (scale_.trials() + quantile * quantile) : 0;
        }
        const double difference = result_.difference;
        result_.low = difference - quantile * error;
        result_.high = difference + quantile * error;
        const auto chance_below = [&](double bound) {
            return student_cdf(bound == difference ? 0 : (bound - difference) / error, uncertainty.freedom);
        };
        if (test_ != Method::bayes) {
            result_.p = 2 * student_cdf(difference == 0 ? 0 : -std::abs(difference) / error, uncertainty.freedom);
            return;
        }
        const double below = chance_below(-study_.statistics.equivalence);
        const double above = 1 - chance_below(study_.statistics.equivalence);
        result_.a_better = higher_is_better() ? above : below;
        result_.b_better = higher_is_better() ? below : above;
        result_.equivalent = std::max(1 - above - below, 0.0);
    }

    void by_percentiles() {
        const std::vector<double>& each = scores_.difference.per_split;
        const Interval interval = percentile_interval(each, study_.statistics.level);

        result_.low = interval.low;
        result_.high = interval.high;
        result_.p = percentile_p(each, negligible_);
        if (result_.p > 1 - study_.statistics.level) {
            add_note(result_.note, "this test misses most real differences; k-fold's has far more power");
        }
    }

    [[nodiscard]] bool higher_is_better() const {
        if (measure_.better == Better::nearer_zero) {
            return scores_.a.centre() + scores_.b.centre() < 0;
        }
        return measure_.better == Better::higher;
    }

    [[nodiscard]] bool same_predictions() const {
        const auto agree = [](const metrics::HeldOut& a, const metrics::HeldOut& b) {
            return a.rows.empty() || b.rows.empty() || a.predicted == b.predicted;
        };
        const bool scores_agree = differences().count == 0 || (differences().mean == 0 && differences().squares == 0);
        return scores_agree && std::ranges::equal(a_.kept(), b_.kept(), agree);
    }

    void note_shared_splits() {
        const std::size_t splits = a_.records().size();
        std::size_t shared = 0;
        for (std::size_t split = 0; split < splits; ++split) {
            shared += a_.records().failed(split) || b_.records().failed(split) ? 0 : 1;
        }
        if (shared < splits) {
            add_note(result_.note, fmt::format("on the {} of {} splits where neither fit failed", shared, splits));
        }
    }

    const StudyInfo& study_;
    const ModelOutcomes& a_;
    const ModelOutcomes& b_;
    Method test_;
    Measure measure_;
    metrics::PairedScores scores_;
    Scale scale_;
    double negligible_;
    Comparison result_;
};

}  // namespace

Comparison compare_on_splits(const StudyInfo& study, const ModelOutcomes& a, const ModelOutcomes& b) {
    return Comparer(study, a, b).run();
}

}  // namespace foldspan::inference
