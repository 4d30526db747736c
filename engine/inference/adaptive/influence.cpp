#include "inference/adaptive/influence.hpp"

#include "kernels/sorting.hpp"
#include "metrics/scorer.hpp"

namespace foldspan::inference {
namespace {

struct RankingInfluence {
    double area = undefined;
    std::vector<double> rows;  ///< The area's derivative by each row's weight.
};

/// The rows that share a positive row's score, or those between two such scores. Each array has the negative rows
/// first, then the positive ones.
struct Tie {
    std::array<double, 2> rows{};
    std::array<double, 2> so_far{};  ///< With this score or a higher one.
    std::array<double, 2> influence{};
};

/// A row's influence is its placement among the other class, less the area, over its own class's size.
double fill_roc(std::span<Tie> ties) {
    const auto [negatives, positives] = ties.back().so_far;
    double area = 0;
    for (Tie& tie : ties) {
        tie.influence = {(tie.so_far[1] - tie.rows[1] / 2) / positives,
                         1 - (tie.so_far[0] - tie.rows[0] / 2) / negatives};
        area += tie.rows[1] * tie.influence[1];
    }
    area /= positives;
    for (Tie& tie : ties) {
        tie.influence = {(tie.influence[0] - area) / negatives, (tie.influence[1] - area) / positives};
    }
    return area;
}

/// A row moves the precision at each positive row that scores no higher; a positive one also adds its own.
double fill_precision(std::span<Tie> ties) {
    const double positives = ties.back().so_far[1];
    const auto passed = [](const Tie& tie) { return std::max(tie.so_far[0] + tie.so_far[1], 1.0); };
    double area = sum_over(ties, [&](const Tie& tie) { return tie.rows[1] * tie.so_far[1] / passed(tie); });
    area /= positives;
    double lowered = 0;
    double raised = 0;
    for (std::size_t i = ties.size(); i-- > 0;) {
        Tie& tie = ties[i];
        const double precision = tie.so_far[1] / passed(tie);
        lowered += tie.rows[1] * precision / passed(tie);
        raised += tie.rows[1] * (1 - precision) / passed(tie);
        tie.influence = {-lowered / positives, (raised + precision - area) / positives};
    }
    return area;
}

/// For each score, how many of `rising`, which is not empty, are no greater. The searches halve their ranges in step,
/// without a branch, so that none waits for another.
std::vector<Index> counts_up_to(std::span<const double> rising, std::span<const double> scores) {
    std::vector<Index> counts(scores.size());
    const auto advance = [&](Index step) {
        for (std::size_t i = 0; i < scores.size(); ++i) {
            counts[i] += static_cast<Index>(rising[counts[i] + step - 1] <= scores[i]) * step;
        }
    };
    for (auto size = static_cast<Index>(rising.size()); size > 1; size -= size / 2) {
        advance(size / 2);
    }
    advance(1);
    return counts;
}

/// Adds the influences for one class against the rest. Returns its area, or NaN if either side has no rows.
double add_class(const Scored& scored, std::size_t label, metrics::MetricId id, std::span<double> influences) {
    const auto side = [&](Index row) { return scored.truth[row] == static_cast<double>(label) ? 1U : 0U; };
    std::vector<double> scores(scored.truth.size());
    std::vector<double> levels;
    for (Index row = 0; row < scores.size(); ++row) {
        scores[row] = scored.outputs[row][label];
        if (side(row) == 1) {
            levels.push_back(scores[row]);
        }
    }
    if (levels.empty() || levels.size() == scores.size()) {
        return undefined;
    }
    kernels::sort(levels);
    sort_distinct(levels);

    // From the highest score down: above the top level, at it, between it and the next, and so on.
    std::vector<Tie> ties(2 * levels.size() + 1);
    std::vector<Index> tie_of = counts_up_to(levels, scores);
    for (Index row = 0; row < scores.size(); ++row) {
        const Index reached = tie_of[row];
        const bool is_level = levels[std::max<Index>(reached, 1) - 1] == scores[row];
        tie_of[row] = 2 * (static_cast<Index>(levels.size()) - reached) + (is_level ? 1 : 0);
        ++ties[tie_of[row]].rows[side(row)];
    }
    std::array<double, 2> so_far{};
    for (Tie& tie : ties) {
        so_far = tie.so_far = {so_far[0] + tie.rows[0], so_far[1] + tie.rows[1]};
    }
    const double area = id == metrics::MetricId::auc ? fill_roc(ties) : fill_precision(ties);
    for (Index row = 0; row < tie_of.size(); ++row) {
        influences[row] += ties[tie_of[row]].influence[side(row)];
    }
    return area;
}

/// For the AUC or the average precision, as metrics::ranking_areas() defines them.
RankingInfluence ranking_influence(const Scored& scored, metrics::MetricId id) {
    RankingInfluence found{0, std::vector<double>(scored.truth.size())};
    double defined = 0;
    for (std::size_t label = 0; label < scored.classes; ++label) {
        if (scored.classes == 2 && label != scored.positive) {
            continue;
        }
        if (const double area = add_class(scored, label, id, found.rows); !std::isnan(area)) {
            found.area += area;
            ++defined;
        }
    }
    found.area /= defined;
    for (double& influence : found.rows) {
        influence /= defined;
    }
    return found;
}

namespace field = metrics::field;

/// The record of each row's mean output. A model that gives only labels votes.
std::vector<double> averaged_record(const StudyInfo& study, const metrics::RecordFormat& format,
                                    std::span<const metrics::HeldOut> folds) {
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
    metrics::HeldOut& mean = outcome.held_out;
    for (Index row = 0; row < counts.size(); ++row) {
        if (counts[row] > 0) {
            mean.rows.push_back(row);
            std::ranges::transform(sums[row], std::back_inserter(mean.outputs),
                                   [&](double sum) { return sum / counts[row]; });
        }
    }
    mean.predicted = metrics::predicted_from({mean.outputs.data(), mean.rows.size(), sums.cols()}, output);
    metrics::Scorer(study.observations->labels(), output, {}, study.cpu).score(outcome);
    return outcome.record;
}

/// The size of the terms of a field. Signed ones may cancel in its sum.
double magnitude_of(std::size_t at, std::span<const double> record, const metrics::RecordFormat& format) {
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
    const std::span<const metrics::HeldOut> kept = outcomes.kept();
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
    return rows;
}

UnitLosses Influence::losses(const Measure& measure) const {
    if (measure.info == nullptr || (!measure.pools() && format_.output == Output::values)) {
        return {};
    }
    UnitLosses losses(repeats_.size(), study_.observations->unit_count());
    const std::vector<double> slopes = measure.pools() ? gradient(measure.working()) : std::vector<double>();
    for (std::size_t repeat = 0; repeat < repeats_.size(); ++repeat) {
        const std::span<double> values = losses.values[repeat];
        const auto folds = std::span(folds_).subspan(repeat * values.size(), values.size());
        const auto add = [&](std::span<const Index> rows, std::span<const double> influences, double units) {
            for (std::size_t i = 0; i < rows.size(); ++i) {
                values[study_.observations->units[rows[i]]] += units * influences[i];
            }
        };
        const TestedRows tested(*study_.observations, format_.output,
                                repeats_[repeat].first(measure.pools() ? 0 : repeats_[repeat].size()));
        const RankingInfluence ranked =
            measure.pools() ? RankingInfluence{0, {}} : ranking_influence(tested.scored(), measure.info->id);
        for (std::size_t unit = 0; unit < values.size(); ++unit) {
            values[unit] = folds[unit] > 0 ? ranked.area : undefined;
            losses.folds[repeat * values.size() + unit] = std::max<Index>(folds[unit], 1) - 1;
        }
        add(tested.data_rows, ranked.rows, static_cast<double>(tested.unit_count));
        // Fold by fold, so that the predictions of many rows are never copied.
        for (const metrics::HeldOut& fold : repeats_[repeat].first(measure.pools() ? repeats_[repeat].size() : 0)) {
            const std::vector<double> truth = gather<double>(study_.observations->targets, fold.rows);
            add(fold.rows, row_influences(metrics::scored_of(fold, truth, format_), slopes), predicted_units_);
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
