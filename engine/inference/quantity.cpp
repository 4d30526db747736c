#include "inference/quantity.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan {

Quantity::Quantity(const Subject& subject, const RecordFormat& format, std::string_view name) : format_(format) {
    const auto& custom = subject.custom_metrics;
    if (const auto found = std::ranges::find(custom, name, &Metric::name); found != custom.end()) {
        custom_field_ = format.width() + static_cast<std::size_t>(found - custom.begin());
    } else {
        id_ = find_metric(name)->id;
    }
}

double Quantity::operator()(std::span<const double> record) const {
    if (!id_) {
        return record[field::rows] > 0 ? record[custom_field_] : undefined;
    }
    if (!applies(metric_info(*id_), format_.classes, format_.output) && !label_) {
        return undefined;
    }
    return label_ ? class_value(*id_, *label_, record) : format_.value(*id_, record);
}

Interval Quantity::range() const {
    using enum MetricId;
    switch (id_.value_or(bias)) {
        case bias:
        case mpe:
            return {-HUGE_VAL, HUGE_VAL};
        case r2:
        case relative_accuracy:
            return {-HUGE_VAL, 1};
        case mcc:
        case kappa:
            return {-1, 1};
        case brier:
            return {0, format_.classes == 2 ? 1.0 : 2.0};
        case log_loss:
        case rmse:
        case mae:
        case mse:
        case rpd:
        case mape:
        case pi_width:
            return {0, HUGE_VAL};
        default:
            return {0, 1};
    }
}

double Quantity::bounded(double value) const {
    const Interval limits = range();
    return std::clamp(value, limits.low, limits.high);
}

}  // namespace foldspan
