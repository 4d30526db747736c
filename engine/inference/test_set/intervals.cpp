#include "base/parallel.hpp"
#include "inference/methods.hpp"
#include "inference/stats/distributions.hpp"
#include "inference/test_set/bootstrap.hpp"

#include <fmt/core.h>

#include <cmath>

namespace foldspan::inference {
namespace {

bool has_refits(const StudyInfo& study) { return study.plan.summary.splits > 1; }

/// Whether rows may be taken as independent trials. A test set's groups may all be single rows.
bool rows_are_units(const StudyInfo& study) {
    const std::span<const Index> units = study.observations->units;
    const std::size_t rows = study.plan.summary.test_rows > 0 ? study.plan.summary.test_rows : units.size();
    std::vector<Index> tested(units.last(rows).begin(), units.end());
    sort_distinct(tested);
    return tested.size() == rows && study.observations->relative_weights.empty();
}

bool has_two_class_scores(const StudyInfo& study, std::span<const ModelDescription> models) {
    return study.observations->classes.size() == 2 &&
           std::ranges::any_of(models, [](const ModelDescription& model) { return model.output != Output::values; });
}

/// Whether the measure is a number of rows over a number of rows, so that binomial intervals serve it.
bool is_proportion(const Measure& measure) { return measure.info != nullptr && measure.info->proportion; }

Interval clopper_pearson_interval(double share, double trials, double level) {
    const double hits = std::round(share * trials);
    return {hits == 0 ? 0 : beta_quantile(1 - upper_end(level), hits, trials - hits + 1),
            hits == trials ? 1 : beta_quantile(upper_end(level), hits + 1, trials - hits)};
}

void set_interval(Estimate& estimate, Interval interval, Method method) {
    set_ends(estimate, interval);
    estimate.method = name_of(method);
}

/// Gives each estimate of one model its interval. Safe from many threads.
class IntervalMaker {
public:
    IntervalMaker(const StudyInfo& study, const ModelOutcomes& outcomes, std::vector<std::size_t> splits)
        : chosen_(method_of(study.statistics.interval)),
          level_(study.statistics.level),
          binomial_(!has_refits(study) && rows_are_units(study)),
          resampled_(chosen_ == Method::percentile || chosen_ == Method::basic || chosen_ == Method::bca),
          bootstrap_(study, outcomes, std::move(splits)) {
        if (!resampled_ || chosen_ == Method::bca) {
            bootstrap_.run_jackknife();
        }
    }

    void fill(Estimate& estimate, const Measure& measure) const {
        const double value = estimate.estimate;
        const Scale scale = bootstrap_.scale(measure);
        if (binomial_ && !resampled_ && is_proportion(measure)) {
            if (chosen_ == Method::wald) {
                const double error = std::sqrt(value * (1 - value) / scale.trials());
                set_interval(estimate, normal_interval(value, error, level_, {0, 1}), chosen_);
            } else if (chosen_ == Method::clopper_pearson) {
                set_interval(estimate, clopper_pearson_interval(value, scale.trials(), level_), chosen_);
            } else {
                set_interval(estimate, wilson(scale, value), Method::wilson);
            }
        } else if (bootstrap_.rows().unit_count < 2) {
            estimate.method = name_of(Method::none);
            add_note(estimate.note, "an interval needs two or more independent test samples or groups");
        } else {
            if (chosen_ == Method::delong && measure.is(MetricId::auc)) {
                fill_by_delong(estimate);
            } else {
                fill_by_resampling(estimate, value, measure);
            }
            set_ends(estimate, scale.clipped({estimate.low, estimate.high}));
            widen_if_flat(estimate, scale);
        }
    }

private:
    [[nodiscard]] Interval wilson(const Scale& scale, double value) const {
        return scale.around(value, 0, normal_quantile(upper_end(level_)));
    }

    void fill_by_delong(Estimate& estimate) const {
        const double variance = delong_variance(bootstrap_.rows().scored());
        set_interval(estimate, normal_interval(estimate.estimate, std::sqrt(variance), level_), chosen_);
        if (std::isnan(variance)) {
            add_note(estimate.note, "the DeLong interval needs two rows of each class");
        }
    }

    void fill_by_resampling(Estimate& estimate, double value, const Measure& measure) const {
        const std::vector<double> replicates = bootstrap_.replicates(measure);
        const auto skipped = std::ranges::count_if(replicates, [](double own) { return std::isnan(own); });
        if (skipped == std::ssize(replicates)) {
            estimate.method = name_of(Method::none);
            add_note(estimate.note, "it could not be scored on resamples");
            return;
        }
        if (skipped > 0) {
            add_note(estimate.note, fmt::format("undefined on {} of {} resamples", skipped, replicates.size()));
        }
        if (chosen_ == Method::basic) {
            set_interval(estimate, basic_interval(value, replicates, level_), chosen_);
            return;
        }
        if (chosen_ != Method::percentile) {
            const std::vector<double> parts = bootstrap_.jackknife(measure);
            // A few heavy rows may carry most of the variance, which is then uncertain itself.
            const double level = bootstrap_.rows().scored().weights.empty() ? level_ : student_level(parts, level_);
            set_interval(estimate, bca_interval(value, replicates, acceleration(parts), level), Method::bca);
            if (!std::isnan(estimate.low)) {
                return;
            }
            add_note(estimate.note, "every resample lies on one side, so the percentile interval replaces BCa");
        }
        set_interval(estimate, percentile_interval(replicates, level_), Method::percentile);
    }

    /// A dozen right answers do not prove that the next one will be right.
    void widen_if_flat(Estimate& estimate, const Scale& scale) const {
        if (std::isnan(estimate.low) || estimate.high - estimate.low > rounding_slack(estimate.estimate)) {
            return;
        }
        if (!scale.is_share()) {
            add_note(estimate.note, "the score does not vary between resamples");
        } else {
            add_note(estimate.note, "nothing varies, so the Wilson interval replaces " + estimate.method);
            set_interval(estimate, wilson(scale, estimate.estimate), Method::wilson);
        }
    }

    Method chosen_;
    double level_;
    bool binomial_;
    bool resampled_;
    TestSetBootstrap bootstrap_;
};

}  // namespace

bool has_one_test_set(const StudyInfo& study) {
    return study.plan.summary.kind == PlanKind::test || study.plan.summary.splits == 1;
}

std::vector<std::string> test_set_intervals(const StudyInfo& study, std::span<const ModelDescription> models) {
    if (has_refits(study)) {
        return names_of({Method::percentile, Method::training_only});
    }
    using enum Method;
    const bool has_proportions =
        !study.observations->classes.empty() || contains(models, Output::quantiles, &ModelDescription::output);
    if (!rows_are_units(study) || !has_proportions) {
        return names_of({bca, percentile, basic});
    }
    const std::vector<std::string> all = names_of({wilson, wald, clopper_pearson, bca, percentile, basic, delong});
    return {all.begin(), all.end() - (has_two_class_scores(study, models) ? 0 : 1)};
}

std::vector<std::string> test_set_tests(const StudyInfo& study, std::span<const ModelDescription> models) {
    using enum Method;
    const Measure measure = main_measure(study);
    const bool has_trials = !has_refits(study) && rows_are_units(study);
    if (has_trials && (measure.is(MetricId::accuracy) || measure.is(MetricId::error_rate))) {
        return names_of({paired_bootstrap, mcnemar, mcnemar_chi2});
    }
    return has_trials && measure.is(MetricId::auc) && has_two_class_scores(study, models)
               ? names_of({paired_bootstrap, delong})
               : names_of({paired_bootstrap});
}

void add_test_set_intervals(const StudyInfo& study, const ModelOutcomes& outcomes, std::vector<Slot> slots) {
    std::ranges::for_each(slots, [](const Slot& slot) { slot.estimate->method = name_of(Method::none); });
    // Only an estimate that exists can have an interval.
    std::erase_if(slots, [](const Slot& slot) { return !std::isfinite(slot.estimate->estimate); });
    if (method_of(study.statistics.interval) == Method::training_only) {
        for (const Slot& slot : slots) {
            const std::vector<double> scores = slot.measure.values(outcomes.format(), outcomes.records());
            set_interval(*slot.estimate, percentile_interval(scores, study.statistics.level), Method::training_only);
            add_note(slot.estimate->note, "training variability only");
        }
        return;
    }
    std::vector<std::size_t> splits = usable_splits({&outcomes});
    if (splits.empty()) {
        for (const Slot& slot : slots) {
            add_note(slot.estimate->note, "the refits whose predictions are kept all failed");
        }
        return;
    }
    const IntervalMaker maker(study, outcomes, std::move(splits));
    for_each_index(slots.size(), [&](std::size_t i) { maker.fill(*slots[i].estimate, slots[i].measure); });
}

}  // namespace foldspan::inference
