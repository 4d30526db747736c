#include "inference/adaptive/influence.hpp"

#include "metrics/scorer.hpp"

namespace foldspan::inference {
namespace {

namespace field = metrics::field;

/// The record of each row's mean output. A model that gives only labels votes.
std::vector<double> averaged_record(const StudyInfo& study, const RecordFormat& format,
                                    std::span<const HeldOut> folds) {
    const bool votes = format.classes > 0 && format.output == Output::values;
    const Output output = votes ? Output::scores : format.output;
    Matrix sums(study.observations->targets.size(), output_width(output, format.classes));
    std::vector<double> counts(sums.rows());
    for (const auto& [rows, predicted, outputs] : folds) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const std::span<double> sum = sums[rows[i]];
            ++counts[rows[i]];
            for (std::size_t col = 0; col < sum.size(); ++col) {
                sum[col] += votes ? static_cast<double>(predicted[i] == static_cast<double>(col))
                                  : (output == Output::values ? predicted : outputs)[i * sum.size() + col];
            }
        }
    }

    metrics::SplitOutcome outcome;
    HeldOut& mean = outcome.held_out;
    for (Index row = 0; row < counts.size(); ++row) {
        if (counts[row] > 0) {
            mean.rows.push_back(row);
            std::ranges::transform(sums[row], std::back_inserter(mean.outputs),
                                   [&](double sum) { return sum / counts[row]; });
        }
    }
    mean.predicted = metrics::predicted_from({mean.outputs.data(), mean.rows.size(), sums.cols()}, output);
    metrics::Scorer(metrics::scoring_labels(*study.observations), output, {}, study.cpu).score(outcome);
    return outcome.record;
}

/// The size of the terms of a field. Signed ones may cancel in its sum.
double magnitude_of(std::size_t at, std::span<const double> record, const RecordFormat& format) {
    if (format.classes > 0) {
        return record[at];
    }
    if (at == field::error || at == field::relative) {
        return record[at == field::error ? field::absolute : field::absolute_relative];
    }
    const double target =
        std::abs(record[field::target_mean]) + std::sqrt(record[field::target_squares] / record[field::rows]);
    if (at == field::target_mean) {
        return target;
    }
    return at == format.last_sum().field ? target * record[field::absolute] : record[at];
}

}  // namespace

Influence::Influence(const StudyInfo& study, const ModelOutcomes& outcomes)
    : study_(study), format_(outcomes.format()), pooled_(format_.width()) {
    const std::span<const HeldOut> kept = outcomes.kept();
    const std::vector<std::size_t>& starts = study.plan.repeat_starts;
    const std::size_t units = study.observations->unit_count();
    folds_.resize(study.plan.repeat_of(kept.size()) * units);
    for (std::size_t repeat = 0; repeat * units < folds_.size(); ++repeat) {
        const auto folds = kept.subspan(starts[repeat], starts[repeat + 1] - starts[repeat]);
        repeats_.push_back(folds);
        for (Index fold = 0; fold < folds.size(); ++fold) {
            format_.pool(pooled_, outcomes.records()[starts[repeat] + fold]);
            for (const Index row : folds[fold].rows) {
                folds_[repeat * units + study.observations->units[row]] = fold + 1;
            }
        }
    }
    predicted_units_ = static_cast<double>(std::ssize(folds_) - std::ranges::count(folds_, 0U));
    if (repeats_.size() > 1 && predicted_units_ > 0) {
        averaged_ = averaged_record(study, format_, kept.first(starts[repeats_.size()]));
    }
}

std::vector<double> Influence::gradient(const Measure& measure) const {
    // Central differences: a relative step of this size leaves errors near 1e-10.
    constexpr double relative_step = 1e-5;
    std::vector<double> record = pooled_;
    std::vector<double> slopes(record.size());
    for (std::size_t at = 0; at < record.size(); ++at) {
        const double step = relative_step * magnitude_of(at, pooled_, format_);
        if (std::isnormal(step)) {
            record[at] = pooled_[at] + step;
            const double above = measure.value(format_, record);
            record[at] = pooled_[at] - step;
            slopes[at] = (above - measure.value(format_, record)) / (2 * step);
            record[at] = pooled_[at];
        }
    }
    return slopes;
}

std::vector<double> Influence::row_influences(const Scored& scored, std::span<const double> slopes) const {
    std::vector<double> rows(scored.truth.size(), slopes[field::rows]);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (format_.classes > 0) {
            const auto actual = static_cast<Index>(scored.truth[row]);
            const auto predicted = static_cast<Index>(scored.predicted[row]);
            rows[row] += slopes[field::actual(actual)] + slopes[field::predicted(predicted)] +
                         (actual == predicted ? slopes[field::hits(actual)] : 0);
        } else {
            const double deviation = scored.truth[row] - pooled_[field::target_mean];
            rows[row] += slopes[field::target_squares] * deviation * deviation +
                         slopes[field::target_mean] * deviation / pooled_[field::rows];
        }
    }
    const auto errors = format_.classes == 0 ? metrics::error_sums() : std::span<const metrics::RowSum>();
    const std::vector<metrics::RowSum> of_outputs = format_.output_sums();
    for (const auto sums : {errors, std::span(of_outputs)}) {
        for (const metrics::RowSum& sum : sums) {
            for (std::size_t row = 0; slopes[sum.field] != 0 && row < rows.size(); ++row) {
                rows[row] += slopes[sum.field] * sum.term(scored, row);
            }
        }
    }
    std::ranges::transform(scored.weights, rows, rows.begin(), std::multiplies());
    return rows;
}

UnitLosses Influence::losses(const Measure& measure) const {
    if (measure.info == nullptr || !metrics::why_unavailable(*measure.info, format_.output).empty()) {
        return {};
    }
    UnitLosses losses(repeats_.size(), study_.observations->unit_count());
    const std::vector<double> slopes = measure.pools() ? gradient(measure.working()) : std::vector<double>();
    for (std::size_t repeat = 0; repeat < repeats_.size(); ++repeat) {
        const std::span<double> values = losses.values[repeat];
        const auto folds = std::span(folds_).subspan(repeat * values.size(), values.size());
        const auto add = [&](std::span<const Index> rows, std::span<const double> influences, double units) {
            for (std::size_t i = 0; i < influences.size(); ++i) {
                values[study_.observations->units[rows[i]]] += units * influences[i];
            }
        };
        const TestedRows tested(*study_.observations, format_.output,
                                repeats_[repeat].first(measure.pools() ? 0 : repeats_[repeat].size()));
        const metrics::RowInfluence whole =
            measure.pools() ? metrics::RowInfluence{0}
                            : metrics::influence_together(measure.info->id, tested.scored(), study_.cpu);
        for (std::size_t unit = 0; unit < values.size(); ++unit) {
            values[unit] = folds[unit] > 0 ? whole.value : undefined;
            losses.folds[repeat * values.size() + unit] = std::max<Index>(folds[unit], 1) - 1;
        }
        add(tested.data_rows, whole.rows, static_cast<double>(tested.unit_count));
        // Fold by fold, so that the predictions of many rows are never copied.
        for (const HeldOut& fold : repeats_[repeat].first(measure.pools() ? repeats_[repeat].size() : 0)) {
            const metrics::ScoredRows scored(metrics::scoring_labels(*study_.observations), fold, format_.output);
            add(fold.rows, row_influences(scored, slopes), predicted_units_);
        }
    }
    return losses;
}

double Influence::averaged_score(const Measure& measure) const {
    return measure.info == nullptr || averaged_.empty() ? undefined : measure.working().value(format_, averaged_);
}

std::vector<Index> Influence::units_with_loss() const {
    const std::size_t units = study_.observations->unit_count();
    return indices_where(units, [&](std::size_t cell) {
        while (cell < folds_.size() && folds_[cell] == 0) {
            cell += units;
        }
        return cell < folds_.size();
    });
}

}  // namespace foldspan::inference
