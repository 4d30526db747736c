#include "metrics/catalogue.hpp"

#include "base/text.hpp"
#include "data/observations.hpp"
#include "metrics/scorer.hpp"

#include <foldspan/result.hpp>

#include <array>
#include <iterator>

namespace foldspan::metrics {
namespace {

using enum MetricId;
using enum Better;

constexpr std::string_view no_rows = "no rows were scored";
constexpr std::string_view no_positives = "no scored row is of the positive class";
constexpr std::string_view no_negatives = "every scored row is of the positive class";
constexpr std::string_view one_class = "the scored rows are all of one class";
constexpr std::string_view zero_target = "a target is 0, so its relative error does not exist";

constexpr std::array<MetricInfo, 39> catalogue{{
    {accuracy, "accuracy", "accuracy", higher, Needs::labels, true, no_rows, true},
    {error_rate, "error_rate", "error rate", lower, Needs::labels, true, no_rows, true},
    {balanced_accuracy, "balanced_accuracy", "balanced accuracy", higher, Needs::labels, false, no_rows},
    {precision, "precision", "precision", higher, Needs::two_labels, false, "the class is never predicted", true},
    {recall, "recall", "recall", higher, Needs::two_labels, false, no_positives, true},
    {f1, "f1", "F1", higher, Needs::two_labels, false, "the class is neither present nor predicted"},
    {specificity, "specificity", "specificity", higher, Needs::two_labels, false, no_negatives, true},
    {fpr, "fpr", "false positive rate", lower, Needs::two_labels, false, no_negatives, true},
    {fnr, "fnr", "false negative rate", lower, Needs::two_labels, false, no_positives, true},
    {precision_macro, "precision_macro", "macro precision", higher, Needs::labels, false, no_rows},
    {recall_macro, "recall_macro", "macro recall", higher, Needs::labels, false, no_rows},
    {f1_macro, "f1_macro", "macro F1", higher, Needs::labels, false, no_rows},
    {f1_weighted, "f1_weighted", "weighted F1", higher, Needs::labels, false, no_rows},
    {mcc, "mcc", "MCC", higher, Needs::labels, false, one_class},
    {kappa, "kappa", "kappa", higher, Needs::labels, false, one_class},
    {auc, "auc", "AUC", higher, Needs::scores, false, one_class},
    {average_precision, "average_precision", "average precision", higher, Needs::scores, false, one_class},
    {log_loss, "log_loss", "log loss", lower, Needs::probabilities, true, no_rows},
    {brier, "brier", "Brier score", lower, Needs::probabilities, true, no_rows},
    {rmse, "rmse", "RMSE", lower, Needs::values, false, no_rows, false, 1},
    {mae, "mae", "MAE", lower, Needs::values, true, no_rows, false, 1},
    {mse, "mse", "MSE", lower, Needs::values, true, no_rows, false, 2},
    {r2, "r2", "R²", higher, Needs::values, false, "the scored targets are all equal"},
    {bias, "bias", "bias", nearer_zero, Needs::values, true, no_rows, false, 1},
    {rpd, "rpd", "RPD", higher, Needs::values, false, "the scored targets are all equal, or there is no error"},
    {mape, "mape", "MAPE", lower, Needs::values, true, zero_target},
    {mpe, "mpe", "MPE", nearer_zero, Needs::values, true, zero_target},
    {relative_accuracy, "relative_accuracy", "relative accuracy", higher, Needs::values, true, zero_target},
    {pi_coverage, "pi_coverage", "PI coverage", higher, Needs::quantiles, true, no_rows, true},
    {pi_width, "pi_width", "PI width", lower, Needs::quantiles, true, "some prediction intervals have no bound", false,
     1},
    {set_coverage, "set_coverage", "set coverage", higher, Needs::sets, true, no_rows, true},
    {set_size, "set_size", "set size", lower, Needs::sets, true, no_rows},
    {q2, "q2", "Q²", higher, Needs::residuals, false, "the targets are all equal, or class scores do not sum to 1"},
    {sep, "sep", "SEP", lower, Needs::values, false, "it needs two rows", false, 1},
    {slope, "slope", "slope", nearer_one, Needs::values, false, "the scored targets are all equal"},
    {sensitivity, "sensitivity", "sensitivity", higher, Needs::two_labels, false, no_positives, true},
    {calibration_slope, "calibration_slope", "calibration slope", nearer_one, Needs::risks, false,
     "the risks do not vary, or part the classes completely"},
    {calibration_intercept, "calibration_intercept", "calibration intercept", nearer_zero, Needs::risks, false,
     one_class},
    {observed_expected, "observed_expected", "observed over expected", nearer_one, Needs::risks, false, no_rows},
}};

/// Whether the record's sums for this metric come from more than the predictions.
bool sums_outputs(const MetricInfo& info, const Scored& scored) {
    return (info.needs == Needs::residuals && scored.classes > 0) || info.needs == Needs::probabilities ||
           info.needs == Needs::quantiles || info.needs == Needs::sets;
}

void check_rows(const MetricInfo& info, const Scored& scored) {
    const std::size_t rows = scored.truth.size();
    const bool reads_outputs = needs_all_rows(info) || sums_outputs(info, scored);
    refuse_if(scored.predicted.size() != rows || (!scored.weights.empty() && scored.weights.size() != rows) ||
                  (reads_outputs &&
                   (scored.outputs.rows != rows || scored.outputs.cols != output_width(scored.output, scored.classes))),
              "{} needs one prediction, one full row of outputs and any weight for each truth", info.name);
    const auto is_class = [limit = static_cast<double>(scored.classes)](double label) {
        return label >= 0 && label < limit;
    };
    refuse_if(
        scored.classes > 0 && (!std::ranges::all_of(scored.truth, is_class) ||
                               !std::ranges::all_of(scored.predicted, is_class) || scored.positive >= scored.classes),
        "{} needs class indices below {}", info.name, scored.classes);
}

/// Uses the baseline kernels, so that what tuning picks is the same on every CPU.
double score(const MetricInfo& info, Scored scored) {
    if (!applies(info, scored.classes, scored.output) || !why_unavailable(info, scored.output).empty()) {
        return undefined;
    }
    check_rows(info, scored);
    const std::vector<double> weights = data::relative_weights(scored.weights);
    scored.weights = weights;
    if (needs_all_rows(info)) {
        const std::span<const double> scores(scored.outputs.data, scored.outputs.rows * scored.outputs.cols);
        const bool has_gaps = std::ranges::any_of(scores, [](double value) { return std::isnan(value); });
        return has_gaps ? undefined : score_together(info.id, scored, CpuLevel::baseline);
    }
    const RecordFormat format{scored.classes, scored.positive,
                              sums_outputs(info, scored) ? scored.output : Output::values};
    std::vector<double> record(format.width());
    format.fill(record, scored, CpuLevel::baseline, needs_costly_sums(info));
    return format.value(info.id, record);
}

struct BuiltInScore {
    const MetricInfo* info;

    double operator()(const Scored& scored) const { return score(*info, scored); }
};

}  // namespace

const MetricInfo* built_in_of(const Metric& metric) {
    const auto* found = metric.score.target<BuiltInScore>();
    return found != nullptr ? found->info : nullptr;
}

double ideal_of(Better better) {
    if (better == higher || better == lower) {
        return undefined;
    }
    return better == nearer_one ? 1 : 0;
}

double goodness(double score, Better better) {
    if (const double ideal = ideal_of(better); !std::isnan(ideal)) {
        return -std::abs(score - ideal);
    }
    return better == higher ? score : -score;
}

std::span<const MetricInfo> all_metrics() { return catalogue; }

const MetricInfo& metric_info(MetricId id) { return catalogue[static_cast<std::size_t>(id)]; }

const MetricInfo* find_metric(std::string_view name) {
    const auto* found = std::ranges::find(catalogue, name, &MetricInfo::name);
    return found == catalogue.end() ? nullptr : found;
}

const char* default_metric(Task task) { return task == Task::classification ? "accuracy" : "rmse"; }

std::string usual_name(std::string_view name) {
    const std::string lowered = lower_case(name);
    if (lowered == "rmsecv" || lowered == "rmsep") {
        return std::string(metric_info(rmse).name);
    }
    return find_metric(lowered) != nullptr ? lowered : std::string(name);
}

bool needs_costly_sums(const MetricInfo& info) {
    return info.needs == Needs::probabilities || info.needs == Needs::risks || info.id == q2 || info.id == slope;
}

bool applies(const MetricInfo& info, std::size_t classes, Output output) {
    switch (info.needs) {
        case Needs::two_labels:
        case Needs::risks:
            return classes == 2;
        case Needs::values:
            return classes == 0;
        case Needs::quantiles:
            return classes == 0 && output == Output::quantiles;
        case Needs::sets:
            return has_sets(output);
        case Needs::residuals:
            return true;
        default:
            return classes > 0;
    }
}

std::vector<MetricInfo> metrics_for(std::size_t classes, Output output) {
    return items_where(catalogue, [&](const MetricInfo& info) { return applies(info, classes, output); });
}

std::string_view why_unavailable(const MetricInfo& info, Output output) {
    if (info.needs == Needs::scores && output == Output::values) {
        return "needs scores, and the model gives only labels";
    }
    if ((info.needs == Needs::probabilities || info.needs == Needs::risks) && !has_probabilities(output)) {
        return output == Output::values ? "needs probabilities, and the model gives only labels"
                                        : "needs probabilities, and the model gives only scores";
    }
    if (info.needs == Needs::quantiles && output != Output::quantiles) {
        return "needs prediction intervals, and the model gives none";
    }
    return info.needs == Needs::sets && !has_sets(output) ? "needs prediction sets, and the model gives none" : "";
}

}  // namespace foldspan::metrics

namespace foldspan {

Metric metric(std::string_view name) {
    const metrics::MetricInfo* info = metrics::find_metric(metrics::usual_name(name));
    if (info == nullptr) {
        const auto name_of = [](const metrics::MetricInfo& known) { return std::string(known.name); };
        throw_unknown("metric", name, mapped(metrics::all_metrics(), name_of));
    }
    return {std::string(info->name), info->better, metrics::BuiltInScore{info}, true};
}

const MetricResult& ModelResult::metric(std::string_view metric_name) const {
    auto found = std::ranges::find(metrics, metric_name, &MetricResult::name);
    if (found == metrics.end()) {
        found = std::ranges::find(metrics, metrics::usual_name(metric_name), &MetricResult::name);
    }
    if (found == metrics.end()) {
        throw_unknown("metric", metric_name, mapped(metrics, &MetricResult::name));
    }
    return *found;
}

}  // namespace foldspan
