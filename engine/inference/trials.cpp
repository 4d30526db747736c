#include "inference/trials.hpp"

#include "inference/distributions.hpp"

#include <algorithm>

namespace foldspan {
namespace {

/// For each class, the units in which it is one of the given labels.
std::vector<double> units_by_class(const TestedRows& rows, std::initializer_list<std::span<const double>> labels) {
    const std::size_t classes = rows.format.classes;
    std::vector<double> counts(classes);
    std::vector<bool> seen(rows.unit_count * classes);
    for (const std::span<const double> column : labels) {
        for (std::size_t row = 0; classes > 0 && row < rows.size(); ++row) {
            const auto label = static_cast<std::size_t>(column[row]);
            const std::size_t place = rows.units[row] * classes + label;
            counts[label] += seen[place] ? 0 : 1;
            seen[place] = true;
        }
    }
    return counts;
}

}  // namespace

Trials::Trials(const TestedRows& rows)
    : units_(static_cast<double>(rows.unit_count)),
      actual_(units_by_class(rows, {rows.truth})),
      predicted_(units_by_class(rows, {rows.predicted})),
      either_(units_by_class(rows, {rows.truth, rows.predicted})) {}

bool Trials::is_proportion(const Quantity& quantity) {
    using enum MetricId;
    constexpr std::array proportions{accuracy, error_rate, precision, recall, specificity, fpr, fnr, pi_coverage};
    return std::ranges::count(proportions, quantity.id().value_or(bias)) > 0;
}

double Trials::of(const Quantity& quantity) const {
    using enum MetricId;
    switch (quantity.id().value_or(bias)) {
        case accuracy:
        case error_rate:
        case pi_coverage:
            return units_;
        case precision:
            return predicted_[quantity.label()];
        case recall:
        case fnr:
            return actual_[quantity.label()];
        case specificity:
        case fpr:
            return actual_[1 - quantity.label()];
        case f1:
            return either_[quantity.label()];
        default:
            break;
    }
    if (!quantity.id() || actual_.empty() || metric_info(*quantity.id()).needs == Needs::probabilities) {
        return 0;
    }
    double trials = units_;
    for (const double class_units : actual_) {
        trials = class_units > 0 ? std::min(trials, 2 * class_units) : trials;
    }
    return trials;
}

Interval Trials::wilson(const Quantity& quantity, double estimate, double level) const {
    const double trials = of(quantity);
    if (trials == 0) {
        return {};
    }
    const double z = normal_quantile(upper_end(level));
    if (quantity.id() == MetricId::f1) {
        const Interval share = wilson_interval(estimate / (2 - estimate), trials, z);
        return {2 * share.low / (1 + share.low), 2 * share.high / (1 + share.high)};
    }
    const Interval range = quantity.range();
    const double span = range.high - range.low;
    const Interval share = wilson_interval((estimate - range.low) / span, trials, z);
    return {range.low + span * share.low, range.low + span * share.high};
}

}  // namespace foldspan
