#include "metrics/measure.hpp"

#include "base/text.hpp"

namespace foldspan::metrics {
namespace {

bool wants_any(const Statistics& statistics, bool (*is_one)(const MetricInfo&)) {
    const auto names_one = [&](const std::string& name) {
        const MetricInfo* info = find_metric(name);
        return info != nullptr && is_one(*info);
    };
    return statistics.only.empty() || names_one(statistics.metric) || std::ranges::any_of(statistics.only, names_one);
}

}  // namespace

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

std::vector<Measure> measures_of(const StudyInfo& study, Output output) {
    const Statistics& statistics = study.statistics;
    std::vector<Measure> measures;
    for (const MetricInfo& info : metrics_for(study.observations->classes.size(), output)) {
        const bool is_wanted =
            statistics.only.empty() || info.name == statistics.metric || contains(statistics.only, info.name);
        if (is_wanted && !contains(study.custom_metrics, info.name, &Metric::name)) {
            measures.push_back(measure_of(info.id));
        }
    }
    for (std::size_t i = 0; i < study.custom_metrics.size(); ++i) {
        const Metric& custom = study.custom_metrics[i];
        measures.push_back({.custom = i, .name = custom.name, .better = custom.better});
    }
    return measures;
}

bool wants_rankings(const Statistics& statistics) { return wants_any(statistics, needs_all_rows); }

bool wants_costly_sums(const Statistics& statistics) { return wants_any(statistics, needs_costly_sums); }

Measure main_measure(const StudyInfo& study) {
    const std::size_t classes = study.observations->classes.size();
    std::vector<std::string> names;
    for (const Measure& measure : measures_of(study, fullest_output(classes))) {
        if (measure.name == study.statistics.metric) {
            return measure;
        }
        names.emplace_back(measure.name);
    }
    if (find_metric(study.statistics.metric) == nullptr) {
        throw_unknown("metric", study.statistics.metric, names);
    }
    throw_error("the metric {} does not suit {}. Valid: {}.", in_quotes(study.statistics.metric),
                classes > 0 ? counted(classes, "class", "classes") : "regression", listed(names));
}

}  // namespace foldspan::metrics
