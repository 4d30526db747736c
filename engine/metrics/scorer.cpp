#include "metrics/scorer.hpp"

#include "base/text.hpp"
#include "kernels/sorting.hpp"

#include <cmath>

namespace foldspan::metrics {
namespace {

/// Up to here, comparing every positive with every score is faster than sorting.
constexpr std::size_t most_positives_to_count = 64;

kernels::Areas areas_by_sorting(std::span<double> positives, std::span<double> negatives) {
    kernels::sort(positives);
    kernels::sort(negatives);
    // The negatives that each positive beats, by a merge without a branch that cannot be predicted.
    std::vector<Index> beaten(positives.size(), static_cast<Index>(negatives.size()));
    for (std::size_t at = 0, below = 0; at < positives.size() && below < negatives.size();) {
        const auto is_below = static_cast<std::size_t>(negatives[below] < positives[at]);
        below += is_below;
        beaten[at] = static_cast<Index>(below);
        at += 1 - is_below;
    }
    std::size_t won_halves = 0;
    double precision = 0;
    for (std::size_t end = positives.size(); end > 0;) {
        std::size_t first = end - 1;
        while (first > 0 && positives[first - 1] == positives[first]) {
            --first;
        }
        std::size_t reached = beaten[first];
        while (reached < negatives.size() && negatives[reached] == positives[first]) {
            ++reached;
        }
        const std::size_t true_hits = positives.size() - first;
        const double share =
            static_cast<double>(true_hits) / static_cast<double>(true_hits + negatives.size() - beaten[first]);
        for (; end > first; --end) {
            won_halves += beaten[first] + reached;
            precision += share;
        }
    }
    return {static_cast<double>(won_halves) / static_cast<double>(2 * positives.size() * negatives.size()),
            precision / static_cast<double>(positives.size())};
}

}  // namespace

Scored scored_of(const HeldOut& held_out, std::span<const double> truth, const RecordFormat& format) {
    const Rows outputs{held_out.outputs.data(), truth.size(), output_width(format.output, format.classes)};
    return {truth, held_out.predicted, outputs, format.output, format.classes, format.positive, held_out.rows};
}

kernels::Areas ranking_areas(const Scored& scored, CpuLevel cpu) {
    if (!has_scores(scored.output)) {
        return {undefined, undefined};
    }
    const std::size_t rows = scored.truth.size();
    std::vector<double> sides(2 * rows);
    const std::span<double> positives(sides.data(), rows);
    const std::span<double> negatives(sides.data() + rows, rows);
    kernels::Areas sum;
    double defined = 0;
    for (const std::size_t label : ranked_classes(scored.classes, scored.positive)) {
        // Writing to both sides spares a branch that cannot be predicted.
        std::size_t found = 0;
        for (std::size_t row = 0; row < rows; ++row) {
            positives[found] = negatives[row - found] = scored.outputs[row][label];
            found += static_cast<std::size_t>(static_cast<Index>(scored.truth[row]) == label);
        }
        if (found == 0 || found == rows) {
            continue;
        }
        const kernels::Areas areas = found <= most_positives_to_count
                                         ? kernels::reducers_kernels(cpu).areas_by_counting(
                                               positives.data(), found, negatives.data(), rows - found)
                                         : areas_by_sorting(positives.first(found), negatives.first(rows - found));
        sum.roc += areas.roc;
        sum.precision += areas.precision;
        ++defined;
    }
    return defined > 0 ? kernels::Areas{sum.roc / defined, sum.precision / defined}
                       : kernels::Areas{undefined, undefined};
}

double score_or_undefined(const Metric& metric, const Scored& scored) {
    try {
        return metric.score(scored);
    } catch (const std::exception&) {
        return undefined;
    }
}

std::vector<double> predicted_from(Rows outputs, Output output) {
    const bool picks_class = has_scores(output);
    std::vector<double> predicted(outputs.rows);
    for (std::size_t row = 0; row < outputs.rows; ++row) {
        const std::span<const double> columns = outputs[row].first(has_sets(output) ? outputs.cols / 2 : outputs.cols);
        predicted[row] = picks_class ? winner_of(columns) : columns[0];
    }
    return predicted;
}

std::vector<double> take_decisions(MutableRows outputs, Output output) {
    std::vector<double> predicted = predicted_from({outputs.data, outputs.rows, outputs.cols}, output);
    for (std::size_t row = 0; output == Output::probabilities && row < outputs.rows; ++row) {
        const std::span<double> shares = outputs[row];
        if (std::ranges::count_if(shares, [](double share) { return std::signbit(share); }) + 1 == std::ssize(shares)) {
            std::ranges::transform(shares, shares.begin(), [](double share) { return std::abs(share); });
        }
    }
    return predicted;
}

void upgrade_records(SplitOutcome& outcome, const Labels& labels, const RecordFormat& format, std::size_t width) {
    const RowSum last = format.last_sum();
    const auto place = static_cast<std::ptrdiff_t>(last.field);
    if (outcome.train_record.size() + 1 == width) {
        outcome.train_record.insert(outcome.train_record.begin() + place, undefined);
    }
    if (outcome.record.size() + 1 == width) {
        const std::vector<double> truth = gather(labels.targets, outcome.held_out.rows);
        const Scored scored = scored_of(outcome.held_out, truth, format);
        const double sum = sum_over(truth.size(), [&](std::size_t row) { return last.term(scored, row); });
        outcome.record.insert(outcome.record.begin() + place, truth.empty() ? undefined : sum);
    }
}

Scorer::Scorer(const Labels& labels, Output output, std::span<const Metric> custom, CpuLevel cpu, std::string_view only)
    : targets_(labels.targets),
      format_{labels.classes, labels.positive, output},
      custom_(custom),
      cpu_(cpu),
      only_(only) {
    if (!only.empty()) {
        const MetricInfo* info = find_metric(only);
        ranks_ = info != nullptr && info->needs == Needs::scores;
        sums_all_ = info != nullptr && needs_costly_sums(*info);
    }
}

Scorer::Scorer(const Labels& labels, Output output, const StudyInfo& study)
    : Scorer(labels, output, study.custom_metrics, study.cpu) {
    ranks_ = wants_rankings(study.statistics);
    sums_all_ = labels.classes == 0 || wants_costly_sums(study.statistics);
}

void Scorer::score(SplitOutcome& outcome) const {
    const HeldOut& held_out = outcome.held_out;
    if (!is_usable(scored_of(held_out, held_out.predicted, format_).outputs, format_.output) ||
        !is_usable({held_out.predicted.data(), held_out.predicted.size(), 1}, Output::values)) {
        outcome.failure = "a prediction is not a finite number";
        outcome.record.clear();
        outcome.held_out = {};
        return;
    }
    const std::vector<double> truth = gather(targets_, held_out.rows);
    const Scored scored = scored_of(held_out, truth, format_);

    outcome.record.assign(format_.width() + custom_.size(), undefined);
    outcome.confusion = format_.fill(outcome.record, scored, cpu_, sums_all_);
    if (format_.classes > 0 && ranks_) {
        const kernels::Areas areas = ranking_areas(scored, cpu_);
        outcome.record[field::auc] = areas.roc;
        outcome.record[field::average_precision] = areas.precision;
    }
    for (std::size_t i = 0; i < custom_.size(); ++i) {
        if (!only_.empty() && only_ != custom_[i].name) {
            continue;
        }
        try {
            outcome.record[format_.width() + i] = custom_[i].score(scored);
        } catch (const std::exception& error) {
            outcome.notes.warnings.push_back("the metric " + in_quotes(custom_[i].name) + " failed: " + error.what());
        }
    }
}

bool pools_rankings(const StudyInfo& study, const ModelOutcomes& outcomes) {
    if (!study.plan.partitions || outcomes.format().classes == 0 || outcomes.model().output == Output::values) {
        return false;
    }
    // Judged by the classes in each fold, so that it holds too where the areas were not computed.
    const RecordList& records = outcomes.records();
    double rows = 0;
    std::size_t ranked = 0;
    for (std::size_t split = 0; split < records.size(); ++split) {
        rows += records[split][field::rows];
        ranked += std::isnan(outcomes.format().value(MetricId::mcc, records[split])) ? 0 : 1;
    }
    const std::size_t scored = records.size() - outcomes.failed_splits();
    const bool tiny = study.plan.summary.kind == PlanKind::leave_one_out ||
                      rows < static_cast<double>(fewest_rows_to_rank * scored) ||
                      ranked < 2 * study.plan.summary.repeats;
    return 2 * ranked < scored && tiny;
}

bool has_tiny_folds(const StudyInfo& study) {
    const PlanSummary& plan = study.plan.summary;
    return study.plan.partitions && study.data.rows * plan.repeats < fewest_rows_to_rank * plan.splits;
}

}  // namespace foldspan::metrics
