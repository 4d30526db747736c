#include "report/content/shown.hpp"

#include "base/text.hpp"
#include "metrics/catalogue.hpp"
#include "report/content/words.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace foldspan::report {
namespace {

void add_once(std::vector<std::string>& names, const std::string& name) {
    if (std::ranges::find(names, name) == names.end()) {
        names.push_back(name);
    }
}

bool is_ever_defined(const Result& result, const std::string& metric) {
    return std::ranges::any_of(result.models, [&](const ModelResult& model) {
        const MetricResult* found = find_result(model, metric);
        return found != nullptr && std::isfinite(found->estimate);
    });
}

std::vector<std::string> usual_metrics(const DataSummary& data) {
    if (data.task == Task::regression) {
        return {"rmse", "mae", "r2", "bias", "pi_coverage", "pi_width"};
    }
    return {"accuracy",     "balanced_accuracy", data.classes.size() == 2 ? "f1" : "f1_macro", "mcc", "auc",
            "set_coverage", "set_size"};
}

}  // namespace

const MetricResult* find_result(const ModelResult& model, std::string_view metric) {
    const auto found = std::ranges::find(model.metrics, metric, &MetricResult::name);
    return found == model.metrics.end() ? nullptr : &*found;
}

std::vector<std::string> metrics_present(const Result& result) {
    std::vector<std::string> names;
    for (const ModelResult& model : result.models) {
        for (const MetricResult& metric : model.metrics) {
            add_once(names, metric.name);
        }
    }
    return names;
}

std::vector<std::string> metrics_shown(const Result& result, const ReportOptions& options) {
    const std::vector<std::string> present = metrics_present(result);
    check_report_options(options, std::nullopt, present);
    std::vector<std::string> shown;
    for (const std::string& name : options.show) {
        const std::string meant = std::ranges::count(present, name) > 0 ? name : metrics::usual_name(name);
        for (const std::string& metric : name == "all" ? present : std::vector{meant}) {
            add_once(shown, metric);
        }
    }
    if (!shown.empty()) {
        return shown;
    }
    if (!result.statistics.metric.empty()) {
        shown.push_back(result.statistics.metric);
    }
    for (const std::string& name : usual_metrics(result.data)) {
        if (is_ever_defined(result, name)) {
            add_once(shown, name);
        }
    }
    if (std::ranges::any_of(
            result.models,
            [](const ModelResult& model) { return model.explanation && std::isfinite(model.explanation->r2y); }) &&
        result.data.task == Task::classification) {
        add_once(shown, "q2");
    }
    for (const std::string& name : present) {
        if (metrics::find_metric(name) == nullptr) {
            add_once(shown, name);
        }
    }
    return shown;
}

std::string metric_phrase(const std::string& metric) {
    if (metric.starts_with(metrics::sensitivity_prefix)) {
        return "sensitivity at specificity " + metric.substr(metrics::sensitivity_prefix.size());
    }
    const metrics::MetricInfo* info = metrics::find_metric(metric);
    return info == nullptr ? metric : std::string(info->phrase);
}

std::string metric_title(const std::string& metric) {
    const bool is_built_in = metrics::find_metric(metric) != nullptr || metric.starts_with(metrics::sensitivity_prefix);
    return is_built_in ? capitalised(metric_phrase(metric)) : metric;
}

std::string metric_unit(std::string_view metric, const std::string& target_unit) {
    const metrics::MetricInfo* info = metrics::find_metric(metric);
    if (info == nullptr || info->unit_power == 0 || target_unit.empty()) {
        return {};
    }
    return info->unit_power == 2 ? target_unit + " squared" : target_unit;
}

}  // namespace foldspan::report

namespace foldspan {

void check_report_options(const ReportOptions& options, std::optional<std::size_t> classes,
                          const std::vector<std::string>& own_metrics) {
    std::vector<std::string> valid;
    for (const metrics::MetricInfo& info : metrics::all_metrics()) {
        if (!classes || metrics::applies(info, *classes, metrics::fullest_output(*classes))) {
            valid.emplace_back(info.name);
        }
    }
    for (const std::string& name : own_metrics) {
        report::add_once(valid, name);
    }
    valid.emplace_back("all");
    for (const std::string& name : options.show) {
        if (std::ranges::count(valid, name) > 0 || std::ranges::count(valid, metrics::usual_name(name)) > 0 ||
            name.starts_with(metrics::sensitivity_prefix)) {
            continue;
        }
        if (metrics::find_metric(name) == nullptr) {
            throw_unknown("metric to show", name, valid);
        }
        const std::string task = *classes == 0 ? "regression" : counted(*classes, "class", "classes");
        throw Error(fmt::format("cannot show {}, which is no metric for {}. Valid: {}.", name, task, listed(valid)));
    }
}

}  // namespace foldspan
