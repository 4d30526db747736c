#include "metrics/measure.hpp"

#include "data/text.hpp"

#include <cmath>

namespace foldspan {

double Measure::value(const RecordFormat& format, std::span<const double> record) const {
    if (info == nullptr) {
        return record[field::rows] > 0 ? record[format.width() + custom] : undefined;
    }
    return label ? class_value(info->id, *label, record) : format.value(info->id, record);
}

Measure Measure::working() const { return is(MetricId::rmse) ? measure_of(MetricId::mse) : *this; }

double Measure::from_working(double value) const {
    return is(MetricId::rmse) ? std::sqrt(std::max(value, 0.0)) : value;
}

Measure measure_of(MetricId id, std::optional<std::size_t> label) {
    const MetricInfo& info = metric_info(id);
    return {.info = &info, .label = label, .name = info.name, .better = info.better};
}

std::vector<Measure> measures_of(const Subject& subject, Output output) {
    std::vector<Measure> measures;
    for (const MetricInfo& info : metrics_for(subject.observations.classes.size(), output)) {
        measures.push_back(measure_of(info.id));
    }
    for (std::size_t i = 0; i < subject.custom_metrics.size(); ++i) {
        const Metric& custom = subject.custom_metrics[i];
        measures.push_back({.custom = i, .name = custom.name, .better = custom.better});
    }
    return measures;
}

Measure main_measure(const Subject& subject) {
    const bool classes = !subject.observations.classes.empty();
    std::vector<std::string> names;
    for (const Measure& measure : measures_of(subject, classes ? Output::probabilities : Output::quantiles)) {
        if (measure.name == subject.statistics.metric) {
            return measure;
        }
        names.emplace_back(measure.name);
    }
    if (find_metric(subject.statistics.metric) == nullptr) {
        throw_unknown("metric", subject.statistics.metric, names);
    }
    throw Error("the metric " + in_quotes(subject.statistics.metric) + " does not suit " +
                (classes ? counted(subject.observations.classes.size(), "class", "classes") : "regression") +
                ". Valid: " + listed(names) + ".");
}

}  // namespace foldspan
