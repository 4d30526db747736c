#include "base/text.hpp"
#include "metrics/ranking.hpp"
#include "metrics/record.hpp"

#include <foldspan/error.hpp>
#include <foldspan/result.hpp>

#include <algorithm>
#include <cmath>

namespace foldspan::metrics {
namespace {

/// Whether the record's sums for this metric come from more than the predictions.
bool sums_outputs(const MetricInfo& info, const Scored& scored) {
    return (info.needs == Needs::residuals && scored.classes > 0) || info.needs == Needs::probabilities ||
           info.needs == Needs::quantiles || info.needs == Needs::sets;
}

void check_rows(const MetricInfo& info, const Scored& scored) {
    const std::size_t rows = scored.truth.size();
    const bool reads_outputs = info.needs == Needs::scores || sums_outputs(info, scored);
    if (scored.predicted.size() != rows ||
        (reads_outputs &&
         (scored.outputs.rows != rows || scored.outputs.cols != output_width(scored.output, scored.classes)))) {
        throw Error(std::string(info.name) + " needs one prediction and one full row of outputs for each truth");
    }
    const auto is_class = [limit = static_cast<double>(scored.classes)](double label) {
        return label >= 0 && label < limit;
    };
    if (scored.classes > 0 && (!std::ranges::all_of(scored.truth, is_class) ||
                               !std::ranges::all_of(scored.predicted, is_class) || scored.positive >= scored.classes)) {
        throw Error(std::string(info.name) + " needs class indices below " + std::to_string(scored.classes));
    }
}

/// Uses the baseline kernels, so that what tuning picks is the same on every CPU.
double score(const MetricInfo& info, const Scored& scored) {
    if (!applies(info, scored.classes, scored.output) || !why_unavailable(info, scored.output).empty()) {
        return undefined;
    }
    check_rows(info, scored);
    if (info.needs == Needs::scores) {
        const std::span<const double> scores(scored.outputs.data, scored.outputs.rows * scored.outputs.cols);
        if (std::ranges::any_of(scores, [](double value) { return std::isnan(value); })) {
            return undefined;
        }
        const kernels::Areas areas = ranking_areas(scored, CpuLevel::baseline);
        return info.id == MetricId::auc ? areas.roc : areas.precision;
    }
    const RecordFormat format{scored.classes, scored.positive,
                              sums_outputs(info, scored) ? scored.output : Output::values};
    std::vector<double> record(format.width());
    format.fill(record, scored, CpuLevel::baseline, needs_costly_sums(info));
    return format.value(info.id, record);
}

}  // namespace
}  // namespace foldspan::metrics

namespace foldspan {

Metric metric(std::string_view name) {
    const metrics::MetricInfo* info = metrics::find_metric(metrics::usual_name(name));
    if (info == nullptr) {
        std::vector<std::string> names;
        for (const metrics::MetricInfo& known : metrics::all_metrics()) {
            names.emplace_back(known.name);
        }
        throw_unknown("metric", name, names);
    }
    return {std::string(info->name), info->better,
            [info](const Scored& scored) { return metrics::score(*info, scored); }};
}

const MetricResult& ModelResult::metric(std::string_view metric_name) const {
    std::vector<std::string> names;
    for (const MetricResult& result : metrics) {
        if (result.name == metric_name) {
            return result;
        }
        names.push_back(result.name);
    }
    const auto usual = std::ranges::find(metrics, metrics::usual_name(metric_name), &MetricResult::name);
    if (usual == metrics.end()) {
        throw_unknown("metric", metric_name, names);
    }
    return *usual;
}

}  // namespace foldspan
