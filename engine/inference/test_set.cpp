#include "inference/test_set.hpp"

#include "inference/binomial.hpp"
#include "inference/bootstrap_intervals.hpp"
#include "inference/delong.hpp"
#include "inference/distributions.hpp"
#include "inference/ranks.hpp"
#include "inference/test_set_bootstrap.hpp"
#include "inference/trials.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

namespace foldspan {
namespace {

bool has_refits(const Subject& subject) { return subject.plan.summary.splits > 1; }

/// Whether rows may be taken as independent trials. A test set's groups may all be single rows.
bool rows_are_units(const Subject& subject) {
    const auto& units = subject.observations.units;
    const std::size_t test_rows = subject.plan.summary.test_rows;
    std::vector<bool> seen(subject.observations.unit_count());
    for (std::size_t row = test_rows > 0 ? units.size() - test_rows : 0; row < units.size(); ++row) {
        if (seen[units[row]]) {
            return false;
        }
        seen[units[row]] = true;
    }
    return true;
}

bool has_proportions(const Subject& subject, std::span<const ModelDescription> models) {
    return !subject.observations.classes.empty() ||
           std::ranges::count(models, Output::quantiles, &ModelDescription::output) > 0;
}

bool has_two_class_scores(const Subject& subject, std::span<const ModelDescription> models) {
    return subject.observations.classes.size() == 2 &&
           std::ranges::any_of(models, [](const ModelDescription& model) { return model.output != Output::values; });
}

void add_note(Estimate& estimate, const std::string& note) {
    estimate.note += (estimate.note.empty() ? "" : "; ") + note;
}

void set_interval(Estimate& estimate, const Quantity& quantity, Interval interval, std::string method) {
    estimate.low = quantity.bounded(interval.low);
    estimate.high = quantity.bounded(interval.high);
    estimate.method = std::move(method);
}

/// Gives each estimate of one model its interval. Safe from many threads.
class IntervalMaker {
public:
    IntervalMaker(const Subject& subject, const Evidence& evidence, std::vector<std::size_t> splits)
        : chosen_(subject.statistics.interval),
          level_(subject.statistics.level),
          binomial_(!has_refits(subject) && rows_are_units(subject)),
          resampled_(chosen_ == "percentile" || chosen_ == "basic" || chosen_ == "bca"),
          bootstrap_(subject, evidence, std::move(splits)),
          trials_(bootstrap_.rows()) {
        if (!resampled_ || chosen_ == "bca") {
            bootstrap_.run_jackknife();
        }
    }

    void fill(Estimate& estimate, const Quantity& quantity) const {
        const double value = estimate.estimate;
        if (binomial_ && !resampled_ && Trials::is_proportion(quantity)) {
            if (chosen_ == "wald") {
                set_interval(estimate, quantity, wald_interval(value, trials_.of(quantity), level_), chosen_);
            } else if (chosen_ == "clopper-pearson") {
                set_interval(estimate, quantity, clopper_pearson_interval(value, trials_.of(quantity), level_),
                             chosen_);
            } else {
                set_interval(estimate, quantity, trials_.wilson(quantity, value, level_), "wilson");
            }
        } else if (bootstrap_.rows().unit_count < 2) {
            estimate.method = "none";
            add_note(estimate, "an interval needs two or more independent test units");
        } else {
            if (chosen_ == "delong" && quantity.id() == MetricId::auc) {
                fill_by_delong(estimate, quantity);
            } else {
                fill_by_resampling(estimate, quantity);
            }
            widen_if_flat(estimate, quantity);
        }
    }

private:
    void fill_by_delong(Estimate& estimate, const Quantity& quantity) const {
        const double variance = delong_variance(placements(bootstrap_.rows().scored()));
        const double reach = normal_quantile(upper_end(level_)) * std::sqrt(variance);
        set_interval(estimate, quantity, {estimate.estimate - reach, estimate.estimate + reach}, chosen_);
        if (std::isnan(variance)) {
            add_note(estimate, "the DeLong interval needs two rows of each class");
        }
    }

    void fill_by_resampling(Estimate& estimate, const Quantity& quantity) const {
        const std::vector<double> replicates = bootstrap_.replicates(quantity);
        const auto skipped = std::ranges::count_if(replicates, [](double value) { return std::isnan(value); });
        if (skipped == std::ssize(replicates)) {
            estimate.method = "none";
            add_note(estimate, "it could not be scored on resamples");
            return;
        }
        if (skipped > 0) {
            add_note(estimate, fmt::format("undefined on {} of {} resamples", skipped, replicates.size()));
        }
        if (chosen_ == "basic") {
            set_interval(estimate, quantity, basic_interval(estimate.estimate, replicates, level_), chosen_);
            return;
        }
        if (chosen_ != "percentile") {
            const double skew = acceleration(bootstrap_.jackknife(quantity));
            set_interval(estimate, quantity, bca_interval(estimate.estimate, replicates, skew, level_), "bca");
            if (!std::isnan(estimate.low)) {
                return;
            }
            add_note(estimate, "every resample lies on one side, so the percentile interval replaces BCa");
        }
        set_interval(estimate, quantity, percentile_interval(replicates, level_), "percentile");
    }

    /// A dozen right answers do not prove that the next one will be right.
    void widen_if_flat(Estimate& estimate, const Quantity& quantity) const {
        if (std::isnan(estimate.low) || estimate.high - estimate.low > rounding_slack(estimate.estimate)) {
            return;
        }
        const Interval wilson = trials_.wilson(quantity, estimate.estimate, level_);
        if (std::isnan(wilson.low)) {
            add_note(estimate, "the score does not vary between resamples");
        } else {
            add_note(estimate, "nothing varies, so the Wilson interval replaces " + estimate.method);
            set_interval(estimate, quantity, wilson, "wilson");
        }
    }

    std::string chosen_;
    double level_;
    bool binomial_;
    bool resampled_;
    TestSetBootstrap bootstrap_;
    Trials trials_;
};

struct Slot {
    Estimate* estimate;
    Quantity quantity;
};

/// The estimates that exist, and so can have an interval.
std::vector<Slot> slots_of(const Subject& subject, const RecordFormat& format, ModelResult& result) {
    std::vector<Slot> slots;
    for (MetricResult& metric : result.metrics) {
        slots.push_back({&metric, Quantity(subject, format, metric.name)});
    }
    for (std::size_t label = 0; label < result.per_class.size(); ++label) {
        ClassResult& entry = result.per_class[label];
        slots.push_back({&entry.precision, Quantity(format, MetricId::precision, label)});
        slots.push_back({&entry.recall, Quantity(format, MetricId::recall, label)});
        slots.push_back({&entry.f1, Quantity(format, MetricId::f1, label)});
    }
    for (const Slot& slot : slots) {
        slot.estimate->method = "none";
    }
    std::erase_if(slots, [](const Slot& slot) { return !std::isfinite(slot.estimate->estimate); });
    return slots;
}

void fill_by_refits(const Slot& slot, const RecordList& records, double level) {
    std::vector<double> scores(records.size());
    for (std::size_t split = 0; split < scores.size(); ++split) {
        scores[split] = slot.quantity(records[split]);
    }
    set_interval(*slot.estimate, slot.quantity, percentile_interval(std::move(scores), level), "training-only");
    add_note(*slot.estimate, "training variability only");
}

}  // namespace

bool has_one_test_set(const Subject& subject) {
    return subject.plan.summary.kind == PlanKind::test || subject.plan.summary.splits == 1;
}

std::vector<std::string> test_set_intervals(const Subject& subject, std::span<const ModelDescription> models) {
    if (has_refits(subject)) {
        return {"percentile", "training-only"};
    }
    std::vector<std::string> names{"bca", "percentile", "basic"};
    if (rows_are_units(subject) && has_proportions(subject, models)) {
        names.insert(names.begin(), {"wilson", "wald", "clopper-pearson"});
        if (has_two_class_scores(subject, models)) {
            names.emplace_back("delong");
        }
    }
    return names;
}

std::vector<std::string> test_set_tests(const Subject& subject, std::span<const ModelDescription> models) {
    std::vector<std::string> names{"paired-bootstrap"};
    if (has_refits(subject) || !rows_are_units(subject)) {
        return names;
    }
    const std::string& metric = subject.statistics.metric;
    if (metric == "accuracy" || metric == "error_rate") {
        names.insert(names.end(), {"mcnemar", "mcnemar-chi2"});
    }
    // Accuracy is the default metric, and `--compare delong` says well enough which one is meant.
    if ((metric == "auc" || metric == "accuracy") && has_two_class_scores(subject, models)) {
        names.emplace_back("delong");
    }
    return names;
}

std::vector<std::string> all_test_set_intervals() {
    return {"wilson", "wald", "clopper-pearson", "delong", "bca", "percentile", "basic", "training-only"};
}

std::vector<std::string> all_test_set_tests() { return {"paired-bootstrap", "mcnemar", "mcnemar-chi2", "delong"}; }

void add_test_set_intervals(const Subject& subject, const Evidence& evidence, ModelResult& result) {
    const std::vector<Slot> slots = slots_of(subject, evidence.format(), result);
    if (subject.statistics.interval == "training-only") {
        for (const Slot& slot : slots) {
            fill_by_refits(slot, evidence.records(), subject.statistics.level);
        }
        return;
    }
    std::vector<std::size_t> splits = usable_splits({&evidence});
    if (splits.empty()) {
        for (const Slot& slot : slots) {
            add_note(*slot.estimate, "the refits whose predictions are kept all failed");
        }
        return;
    }
    const IntervalMaker maker(subject, evidence, std::move(splits));
    tbb::parallel_for(std::size_t{0}, slots.size(),
                      [&](std::size_t i) { maker.fill(*slots[i].estimate, slots[i].quantity); });
}

}  // namespace foldspan
