#include "metrics/scorer.hpp"

#include "base/matrix.hpp"
#include "base/text.hpp"
#include "metrics/ranking.hpp"

#include <foldspan/result.hpp>

#include <algorithm>
#include <cmath>

namespace foldspan::metrics {
namespace {

bool all_usable(const HeldOut& held_out, Output output) {
    const auto finite = [](double value) { return std::isfinite(value); };
    const auto number = [](double value) { return !std::isnan(value); };
    // An interval may have no bound.
    return std::ranges::all_of(held_out.predicted, finite) &&
           (output == Output::quantiles ? std::ranges::all_of(held_out.outputs, number)
                                        : std::ranges::all_of(held_out.outputs, finite));
}

Scored scored_of(const HeldOut& held_out, std::span<const double> truth, const RecordFormat& format) {
    const Rows outputs{held_out.outputs.data(), truth.size(), output_width(format.output, format.classes)};
    return {truth, held_out.predicted, outputs, format.output, format.classes, format.positive, held_out.rows};
}

/// A cell for each class that was ever right, from the record, then one for each kind of mistake.
std::vector<ConfusionCell> confusion_cells(const Scored& scored, std::span<const double> record) {
    std::vector<std::pair<Index, Index>> mistakes;
    mistakes.reserve(scored.truth.size());
    for (std::size_t row = 0; row < scored.truth.size(); ++row) {
        if (scored.truth[row] != scored.predicted[row]) {
            mistakes.emplace_back(static_cast<Index>(scored.truth[row]), static_cast<Index>(scored.predicted[row]));
        }
    }
    std::ranges::sort(mistakes);
    std::vector<ConfusionCell> cells;
    cells.reserve(std::min(scored.classes + mistakes.size(), scored.classes * scored.classes));
    for (Index label = 0; label < scored.classes; ++label) {
        if (record[field::hits(label)] > 0) {
            cells.push_back({label, label, static_cast<Index>(record[field::hits(label)])});
        }
    }
    for (const auto& [truth, predicted] : mistakes) {
        if (cells.empty() || cells.back().truth != truth || cells.back().predicted != predicted) {
            cells.push_back({truth, predicted, 0});
        }
        ++cells.back().count;
    }
    return cells;
}

}  // namespace

std::vector<double> predicted_from(Rows outputs, Output output) {
    const bool picks_class = has_scores(output);
    std::vector<double> predicted(outputs.rows);
    for (std::size_t row = 0; row < outputs.rows; ++row) {
        const std::span<const double> columns = outputs[row].first(has_sets(output) ? outputs.cols / 2 : outputs.cols);
        double best = columns[0];
        Index winner = 0;
        for (Index column = 1; picks_class && column < columns.size(); ++column) {
            winner += static_cast<Index>(columns[column] > best) * (column - winner);
            best = std::max(best, columns[column]);
        }
        predicted[row] = picks_class ? winner : best;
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
        double sum = truth.empty() ? undefined : 0;
        for (std::size_t row = 0; row < truth.size(); ++row) {
            sum += last.term(scored, row);
        }
        outcome.record.insert(outcome.record.begin() + place, sum);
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

void Scorer::score(SplitOutcome& outcome) const {
    const HeldOut& held_out = outcome.held_out;
    const auto fail = [&](std::string why) {
        outcome.failure = std::move(why);
        outcome.record.clear();
        outcome.held_out = {};
    };
    if (!all_usable(held_out, format_.output)) {
        fail("a prediction is not a finite number");
        return;
    }
    const std::vector<double> truth = gather(targets_, held_out.rows);
    const Scored scored = scored_of(held_out, truth, format_);

    outcome.record.assign(format_.width() + custom_.size(), undefined);
    format_.fill(outcome.record, scored, cpu_, sums_all_);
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
            fail("the metric " + in_quotes(custom_[i].name) + " failed: " + error.what());
            return;
        }
    }
    if (format_.classes > 0 && only_.empty()) {
        outcome.confusion = confusion_cells(scored, outcome.record);
    }
}

}  // namespace foldspan::metrics
