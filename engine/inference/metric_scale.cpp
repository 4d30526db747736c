#include "inference/metric_scale.hpp"

#include "metrics/scorer.hpp"

namespace foldspan::inference {
namespace {

/// The trials that give one share the variance of a mean of shares with these trials each.
double trials_of_mean(std::span<const double> trials) {
    const auto classes = static_cast<double>(std::ranges::count_if(trials, [](double count) { return count > 0; }));
    const double inverses = sum_over(trials, [](double count) { return count > 0 ? 1 / count : 0; });
    return classes > 0 ? classes * classes / inverses : 0;
}

/// For metrics that set classes against each other. With C classes, an error costs them C / (2 (C - 1)) of what it
/// costs accuracy, once both run from 0 to 1.
double contrast_trials(const EffectiveUnits& units) {
    const auto classes = static_cast<double>(units.actual.size());
    const double trials = classes == 2 ? 2 * std::min(units.actual[0], units.actual[1]) : trials_of_mean(units.actual);
    return std::min(trials, units.all) * 2 * (classes - 1) / classes;
}

Interval log_symmetric(double loss, double variance, double quantile) {
    const double factor = loss > 0 ? std::exp(quantile * std::sqrt(variance) / loss) : 1;
    return {loss / factor, loss * factor};
}

Interval bounds_seen(const ModelOutcomes& outcomes, std::size_t custom) {
    constexpr std::size_t fewest_scores = 3;
    const Measure measure{.custom = custom};
    const std::vector<double> scores = sorted_numbers(measure.values(outcomes.format(), outcomes.records()));
    if (scores.size() < fewest_scores) {
        return {-HUGE_VAL, HUGE_VAL};
    }
    const auto bound_above = [](double score) { return score <= 1 ? static_cast<double>(score > 0) : HUGE_VAL; };
    return {0 - bound_above(-scores.front()), bound_above(scores.back())};
}

}  // namespace

EffectiveUnits::EffectiveUnits(const StudyInfo& study, const ModelOutcomes& outcomes)
    : positive(study.observations->positive),
      custom_bounds(
          mapped(study.custom_metrics.size(), [&](std::size_t custom) { return bounds_seen(outcomes, custom); })) {
    const Observations& data = *study.observations;
    const std::size_t classes = data.classes.size();
    const auto rows = static_cast<double>(data.targets.size());
    // Forward splits and short holdouts never test some of the rows.
    const double repeats = std::max(static_cast<double>(outcomes.test_rows()) / rows, 1.0);
    const double tested = std::min(static_cast<double>(outcomes.test_rows()) / rows, 1.0);
    const Labels labels = metrics::scoring_labels(data);
    all = tested * (labels.weights.empty() ? static_cast<double>(data.unit_count()) : units_by_class(labels, {})[0]);
    if (classes == 0) {
        return;
    }
    std::vector<double> class_rows(classes);
    for (const double target : data.targets) {
        ++class_rows[static_cast<std::size_t>(target)];
    }
    actual = data.groups.empty() && labels.weights.empty() ? class_rows : units_by_class(labels, {data.targets});
    predicted.resize(classes);
    hits.resize(classes);
    for (std::size_t label = 0; label < classes; ++label) {
        const double units_per_count = actual[label] / std::max(class_rows[label], 1.0) / repeats;
        for (const auto& counts : outcomes.confusion()) {
            predicted[label] += units_per_count * static_cast<double>(counts[label]);
        }
        hits[label] = units_per_count * static_cast<double>(outcomes.confusion()[label][label]);
        actual[label] *= tested;
    }
}

std::vector<double> units_by_class(const Labels& rows, std::initializer_list<std::span<const double>> labels) {
    const std::size_t classes = labels.size() > 0 ? rows.classes : 1;
    // For each unit and class: its rows, and their weight.
    std::vector<std::pair<double, double>> cells((most_of(rows.units, std::identity()) + 1) * classes);
    for (std::size_t column = 0; classes > 0 && column < std::max<std::size_t>(labels.size(), 1); ++column) {
        for (std::size_t row = 0; row < rows.units.size(); ++row) {
            const auto label = static_cast<std::size_t>(labels.size() > 0 ? labels.begin()[column][row] : 0);
            auto& [count, weight] = cells[rows.units[row] * classes + label];
            ++count;
            weight += rows.weight(row);
        }
    }
    return mapped(classes, [&](std::size_t label) {
        double sum = 0;
        double squares = 0;
        for (std::size_t cell = label; cell < cells.size(); cell += classes) {
            const double weight = cells[cell].second / std::max(cells[cell].first, 1.0);
            sum += weight;
            squares += weight * weight;
        }
        return squares > 0 ? sum / squares * sum : 0;
    });
}

double combined_freedom(double of_units, double of_folds) { return std::max(1 / (1 / of_units + 1 / of_folds), 1.0); }

double unit_freedom(std::span<const double> unit_rows) {
    const double squares = sum_over(unit_rows, [](double rows) { return rows * rows; });
    const double fourth_powers = sum_over(unit_rows, [](double rows) { return rows * rows * rows * rows; });
    // Satterthwaite's approximation, for units that each vary in proportion to their rows.
    return std::max(squares * squares / fourth_powers - 1, 1.0);
}

Scale Scale::of(const Measure& measure, const EffectiveUnits& units) {
    using enum MetricId;
    if (measure.info == nullptr) {
        Scale scale(Form::free);
        if (measure.custom < units.custom_bounds.size()) {
            scale.least_ = units.custom_bounds[measure.custom].low;
            scale.most_ = units.custom_bounds[measure.custom].high;
        }
        return scale;
    }
    const std::size_t label = measure.label.value_or(units.positive);
    const bool two_classes = units.actual.size() == 2;
    switch (measure.info->id) {
        case accuracy:
        case error_rate:
        case f1_weighted:
        case pi_coverage:
        case set_coverage:
            return {Form::share, units.all};
        case precision:
            return {Form::share, std::min(units.predicted[label], units.all)};
        case recall:
        case sensitivity:
        case fnr:
            return {Form::share, units.actual[label]};
        case specificity:
        case fpr:
            return {Form::share, std::min(sum_over(units.actual, std::identity()) - units.actual[label], units.all)};
        case f1:
            return {Form::f1, std::min(units.actual[label] + units.predicted[label] - units.hits[label], units.all)};
        case balanced_accuracy:
        case recall_macro:
        case precision_macro:
        case f1_macro:
            return {Form::share, std::min(trials_of_mean(units.actual), units.all)};
        case mcc:
        case kappa:
            return {Form::correlation, contrast_trials(units)};
        case auc:
            return {Form::share, contrast_trials(units)};
        case average_precision:
            return {Form::share, two_classes ? units.actual[label] : contrast_trials(units)};
        case r2:
        case q2:
        case relative_accuracy:
            return Form::one_less_loss;
        case bias:
        case mpe:
        case slope:
        case calibration_slope:
        case calibration_intercept:
            return Form::free;
        case brier:
            return {Form::loss, -1, two_classes ? 1.0 : 2.0};
        case set_size:
            return {Form::loss, -1, static_cast<double>(units.actual.size())};
        default:
            return Form::loss;
    }
}

Scale Scale::with_unit_worth(double worth) const {
    Scale changed = *this;
    changed.unit_worth_ = worth;
    return changed;
}

Interval Scale::around_share(double share, double variance, double quantile, double covariance) const {
    share = std::clamp(share, 0.0, 1.0);
    const double spread = share * (1 - share);
    const double independent = variance - covariance;
    const double most = trials_ * unit_worth_;
    const double trials = independent > 0 && spread > 0 ? std::min(spread / independent, most) : most;
    const Interval found = wilson_interval(share, trials, quantile, std::fmax(variance - spread / trials, 0));
    // However alike these groups are, a few of those that were not seen may be wholly wrong, or wholly right.
    const double seen = wilson_interval(1, trials_, quantile).low;
    return unit_worth_ > 1 ? Interval{std::min(found.low, share * seen), std::max(found.high, 1 - (1 - share) * seen)}
                           : found;
}

Interval Scale::around(double centre, double variance, double quantile, double covariance) const {
    if (form_ == Form::share) {
        return around_share(centre, variance, quantile, covariance);
    }
    if (form_ == Form::f1) {
        // F / (2 - F) is the share of hits among hits and both kinds of miss.
        const double factor = 4 / std::pow(2 - centre, 4);
        const Interval shares = around_share(centre / (2 - centre), factor * variance, quantile, factor * covariance);
        return {2 * shares.low / (1 + shares.low), 2 * shares.high / (1 + shares.high)};
    }
    if (form_ == Form::correlation) {
        const Interval shares = around_share((1 + centre) / 2, variance / 4, quantile, covariance / 4);
        return {2 * shares.low - 1, 2 * shares.high - 1};
    }
    if (std::isnan(variance)) {
        return {};
    }
    if (form_ == Form::loss) {
        return clipped(log_symmetric(centre, variance, quantile));
    }
    if (form_ == Form::one_less_loss) {
        const Interval losses = log_symmetric(1 - centre, variance, quantile);
        return {1 - losses.high, 1 - losses.low};
    }
    return clipped({centre - quantile * std::sqrt(variance), centre + quantile * std::sqrt(variance)});
}

Interval Scale::clipped(Interval interval) const {
    double lowest = form_ == Form::correlation ? -1 : 0;
    if (form_ == Form::free || form_ == Form::one_less_loss) {
        lowest = least_;
    }
    const double highest = form_ == Form::free || form_ == Form::loss ? most_ : 1;
    return {std::clamp(interval.low, lowest, highest), std::clamp(interval.high, lowest, highest)};
}

double Scale::improved(double score, double factor, Better better) const {
    if (form_ == Form::free) {
        return undefined;
    }
    if (better == Better::lower) {
        return score * factor;
    }
    return form_ == Form::loss ? score / std::sqrt(factor) : 1 - (1 - score) * factor;
}

}  // namespace foldspan::inference
