#include "metrics/record.hpp"

#include "base/lists.hpp"

#include <map>

namespace foldspan::metrics {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : undefined; }

double if_finite(double value) { return std::isfinite(value) ? value : undefined; }

kernels::Moments target_moments(std::span<const double> record) {
    return {record[field::rows], record[field::target_mean], record[field::target_squares]};
}

void set_target_moments(std::span<double> record, const kernels::Moments& moments) {
    record[field::rows] = moments.count;
    record[field::target_mean] = moments.mean;
    record[field::target_squares] = moments.squares;
}

std::vector<ConfusionCell> confusion_of(const Scored& scored) {
    const std::size_t classes = scored.classes;
    // A table of all pairs pays only where rows are many beside it.
    std::vector<Index> table(classes * classes <= 16 * scored.truth.size() ? classes * classes : 0);
    std::map<std::pair<Index, Index>, Index> counts;
    for (std::size_t row = 0; row < scored.truth.size(); ++row) {
        const std::pair cell(static_cast<Index>(scored.truth[row]), static_cast<Index>(scored.predicted[row]));
        ++(table.empty() ? counts[cell] : table[cell.first * classes + cell.second]);
    }
    return !table.empty() ? cells_of(table, classes) : mapped(counts, [](const auto& cell) {
        return ConfusionCell{cell.first.first, cell.first.second, cell.second};
    });
}

double error_of(const Scored& scored, std::size_t row) { return scored.predicted[row] - scored.truth[row]; }
double share_of(const Scored& scored, std::size_t row) { return error_of(scored, row) / scored.truth[row]; }
std::size_t label_of(const Scored& scored, std::size_t row) { return static_cast<std::size_t>(scored.truth[row]); }

double is_wrong(const Scored& s, std::size_t row) { return error_of(s, row) != 0 ? 1 : 0; }
double absolute_error(const Scored& s, std::size_t row) { return std::abs(error_of(s, row)); }
double squared_error(const Scored& s, std::size_t row) { return error_of(s, row) * error_of(s, row); }
double absolute_share(const Scored& s, std::size_t row) { return std::abs(share_of(s, row)); }

constexpr std::array errors{RowSum{field::error, error_of}, RowSum{field::absolute, absolute_error},
                            RowSum{field::squared, squared_error}, RowSum{field::relative, share_of},
                            RowSum{field::absolute_relative, absolute_share}};

double log_loss_of(const Scored& s, std::size_t row) {
    constexpr double epsilon = std::numeric_limits<double>::epsilon();
    return -std::log(std::clamp(s.outputs[row][label_of(s, row)], epsilon, 1 - epsilon));
}

double brier_of(const Scored& s, std::size_t row) {
    const auto squared_miss = [&, label = label_of(s, row)](std::size_t column) {
        const double miss = s.outputs[row][column] - static_cast<double>(column == label);
        return miss * miss;
    };
    return s.classes == 2 ? squared_miss(s.positive) : sum_over(s.classes, squared_miss);
}

double width_of(const Scored& s, std::size_t row) { return s.outputs[row][2] - s.outputs[row][1]; }
double covers(const Scored& s, std::size_t row) {
    return s.outputs[row][1] <= s.truth[row] && s.truth[row] <= s.outputs[row][2] ? 1 : 0;
}

double is_in_set(const Scored& s, std::size_t row) { return s.outputs[row][s.classes + label_of(s, row)]; }
double size_of_set(const Scored& s, std::size_t row) {
    return sum_over(s.outputs[row].subspan(s.classes), std::identity());
}

double error_times_target(const Scored& s, std::size_t row) { return error_of(s, row) * s.truth[row]; }
double squared_misses(const Scored& s, std::size_t row) {
    if (!has_scores(s.output) || !(has_probabilities(s.output) || sums_to_one(s.outputs[row].first(s.classes)))) {
        return undefined;
    }
    return (s.classes == 2 ? 2 : 1) * brier_of(s, row);
}

constexpr std::array losses{RowSum{field::log_loss, log_loss_of, field::squared_log_loss},
                            RowSum{field::brier, brier_of, field::squared_brier}};
constexpr std::array intervals{RowSum{field::covered, covers},
                               RowSum{field::interval_width, width_of, field::squared_width}};

double all_hits(std::span<const double> record, std::size_t classes) {
    return sum_over(classes, [&](std::size_t label) { return record[field::hits(label)]; });
}

enum class Weigh { present_or_predicted, present, by_support };

/// A class that takes part and has no value, such as the precision of one that is never predicted, counts as 0:
/// leaving it out would reward a model for ignoring it.
double class_mean(MetricId id, std::span<const double> record, std::size_t classes, Weigh weigh) {
    double sum = 0;
    double weights = 0;
    for (std::size_t label = 0; label < classes; ++label) {
        const double actual = record[field::actual(label)];
        const double predicted = weigh == Weigh::present_or_predicted ? record[field::predicted(label)] : 0;
        if (actual + predicted > 0) {
            const double weight = weigh == Weigh::by_support ? actual : 1;
            sum += record[field::hits(label)] > 0 ? weight * class_value(id, label, record) : 0;
            weights += weight;
        }
    }
    return ratio(sum, weights);
}

double agreement(MetricId id, std::span<const double> record, std::size_t classes) {
    const double rows = record[field::rows];
    double chance = 0;
    double actual_spread = 0;
    double predicted_spread = 0;
    for (std::size_t label = 0; label < classes; ++label) {
        const double actual = record[field::actual(label)];
        const double predicted = record[field::predicted(label)];
        chance += actual * predicted;
        actual_spread += actual * (rows - actual);
        predicted_spread += predicted * (rows - predicted);
    }
    const double beyond_chance = all_hits(record, classes) * rows - chance;
    if (id == MetricId::kappa) {
        return ratio(beyond_chance, rows * rows - chance);
    }
    if (actual_spread <= 0) {
        return undefined;
    }
    return predicted_spread > 0 ? beyond_chance / std::sqrt(actual_spread * predicted_spread) : 0;
}

/// The sum of squares of the classes' 0/1 columns about their means.
double class_squares(std::span<const double> record, std::size_t classes) {
    return sum_over(classes, [&](std::size_t label) {
        return record[field::actual(label)] * (1 - record[field::actual(label)] / record[field::rows]);
    });
}

}  // namespace

bool sums_to_one(std::span<const double> scores) { return std::abs(sum_over(scores, std::identity()) - 1) < 1e-6; }

std::span<const RowSum> error_sums() { return errors; }

RowTerm row_loss(MetricId id) {
    using enum MetricId;
    static const std::map<MetricId, RowTerm> terms{{error_rate, is_wrong}, {log_loss, log_loss_of},
                                                   {brier, brier_of},      {mse, squared_error},
                                                   {mae, absolute_error},  {mape, absolute_share}};
    return terms.contains(id) ? terms.at(id) : nullptr;
}

kernels::Moments merged(const kernels::Moments& a, const kernels::Moments& b) {
    if (a.count == 0 || b.count == 0) {
        return a.count == 0 ? b : a;
    }
    const double count = a.count + b.count;
    const double step = b.mean - a.mean;
    return {count, a.mean + step * (b.count / count), a.squares + b.squares + step * step * a.count * b.count / count};
}

kernels::Moments weighted_moments(std::span<const double> values, std::span<const double> weights, CpuLevel cpu) {
    const double total = std::reduce(weights.begin(), weights.end());
    if (total == 0) {
        return kernels::reducers_kernels(cpu).moments(values.data(), weights.empty() ? values.size() : 0);
    }
    const auto sum_about = [&](double centre, bool squares) {
        return std::transform_reduce(
            values.begin(), values.end(), weights.begin(), 0.0, std::plus(),
            [=](double value, double weight) { return weight * (value - centre) * (squares ? value - centre : 1); });
    };
    // Measured from one of them, equal values have exactly their value as the mean.
    const double mean = values[0] + sum_about(values[0], false) / total;
    return {total, mean, sum_about(mean, true)};
}

std::size_t RecordFormat::width() const {
    return last_sum().field + 1 + (has_risks() ? calibration_metrics.size() : 0);
}

RowSum RecordFormat::last_sum() const {
    if (classes > 0) {
        return {has_sets(output) ? field::squared_set_size(classes) + 1 : field::hits(classes), squared_misses};
    }
    return {output == Output::quantiles ? field::squared_width + 1 : field::covered, error_times_target};
}

std::vector<RowSum> RecordFormat::output_sums(bool costly) const {
    std::vector<RowSum> sums;
    if (output == Output::quantiles) {
        sums.assign(intervals.begin(), intervals.end());
    } else if (costly && has_probabilities(output)) {
        sums.assign(losses.begin(), losses.end());
    }
    if (has_sets(output)) {
        sums.push_back({field::in_set(classes), is_in_set});
        sums.push_back({field::set_size(classes), size_of_set, field::squared_set_size(classes)});
    }
    if (costly) {
        sums.push_back(last_sum());
    }
    return sums;
}

std::vector<ConfusionCell> cells_of(std::span<const Index> table, std::size_t classes) {
    return mapped(indices_where(table.size(), [&](Index cell) { return table[cell] > 0; }), [&](Index cell) {
        return ConfusionCell{static_cast<Index>(cell / classes), static_cast<Index>(cell % classes), table[cell]};
    });
}

void add_cell(std::span<double> record, std::size_t actual, std::size_t predicted, double weight) {
    record[field::rows] += weight;
    record[field::actual(actual)] += weight;
    record[field::predicted(predicted)] += weight;
    record[field::hits(actual)] += actual == predicted ? weight : 0;
}

std::vector<ConfusionCell> RecordFormat::fill(std::span<double> record, const Scored& scored, CpuLevel cpu,
                                              bool costly) const {
    const std::size_t rows = scored.truth.size();
    std::fill_n(record.begin(), width(), 0.0);
    std::ranges::fill(record.first(width()).subspan(last_sum().field + (costly ? 1 : 0)), undefined);
    std::vector<ConfusionCell> cells = classes > 0 ? confusion_of(scored) : std::vector<ConfusionCell>();
    if (classes == 0) {
        set_target_moments(record, weighted_moments(scored.truth, scored.weights, cpu));
        const kernels::ErrorSums sums =
            kernels::reducers_kernels(cpu).error_sums(scored.truth.data(), scored.predicted.data(),
                                                      scored.weights.empty() ? nullptr : scored.weights.data(), rows);
        std::ranges::copy(std::bit_cast<std::array<double, field::covered - field::error>>(sums),
                          &record[field::error]);
    } else {
        for (const auto [actual, predicted, count] :
             std::span(cells).first(scored.weights.empty() ? cells.size() : 0)) {
            add_cell(record, actual, predicted, count);
        }
        for (std::size_t row = 0; row < scored.weights.size(); ++row) {
            add_cell(record, label_of(scored, row), static_cast<std::size_t>(scored.predicted[row]),
                     scored.weights[row]);
        }
        record[field::auc] = record[field::average_precision] = undefined;
        if (!costly || !has_probabilities(output)) {
            record[field::log_loss] = record[field::brier] = undefined;
        }
    }
    for (const RowSum& sum : output_sums(costly)) {
        for (std::size_t row = 0; row < rows; ++row) {
            const double term = sum.term(scored, row);
            record[sum.field] += scored.weight(row) * term;
            if (sum.squares) {
                record[*sum.squares] += scored.weight(row) * term * term;
            }
        }
    }
    return cells;
}

void RecordFormat::pool(std::span<double> record, std::span<const double> other) const {
    const std::size_t end = last_sum().field + 1;
    std::ranges::fill(record.first(width()).subspan(end), undefined);
    for (std::size_t at = classes > 0 ? field::rows : field::error; at < end; ++at) {
        record[at] += other[at];
    }
    if (classes > 0) {
        record[field::auc] = record[field::average_precision] = undefined;
    } else {
        set_target_moments(record, merged(target_moments(record), target_moments(other)));
    }
}

double class_value(MetricId id, std::size_t label, std::span<const double> record) {
    const double hits = record[field::hits(label)];
    const double actual = record[field::actual(label)];
    const double predicted = record[field::predicted(label)];
    if (id == MetricId::specificity) {
        return 1 - ratio(predicted - hits, record[field::rows] - actual);
    }
    if (id == MetricId::f1) {
        return ratio(2 * hits, actual + predicted);
    }
    return ratio(hits, id == MetricId::precision ? predicted : actual);
}

double RecordFormat::value(MetricId id, std::span<const double> record) const {
    using enum MetricId;
    const double rows = record[field::rows];
    const auto miss_rate = [&](std::size_t label) {
        return ratio(record[field::actual(label)] - record[field::hits(label)], record[field::actual(label)]);
    };
    if (rows == 0) {
        return undefined;
    }
    switch (id) {
        case accuracy:
            return all_hits(record, classes) / rows;
        case error_rate:
            return (rows - all_hits(record, classes)) / rows;
        case balanced_accuracy:
            return class_mean(recall, record, classes, Weigh::present);
        case precision:
        case recall:
        case sensitivity:
        case f1:
            return class_value(id, positive, record);
        case specificity:
            return class_value(recall, 1 - positive, record);
        case fpr:
            return miss_rate(1 - positive);
        case fnr:
            return miss_rate(positive);
        case precision_macro:
            return class_mean(precision, record, classes, Weigh::present_or_predicted);
        case recall_macro:
            return class_mean(recall, record, classes, Weigh::present_or_predicted);
        case f1_macro:
            return class_mean(f1, record, classes, Weigh::present_or_predicted);
        case f1_weighted:
            return class_mean(f1, record, classes, Weigh::by_support);
        case mcc:
        case kappa:
            return agreement(id, record, classes);
        case auc:
            return record[field::auc];
        case average_precision:
            return record[field::average_precision];
        case calibration_slope:
        case calibration_intercept:
        case observed_expected:
            return has_risks() ? record[calibration_field(id)] : undefined;
        case log_loss:
            return record[field::log_loss] / rows;
        case brier:
            return record[field::brier] / rows;
        case rmse:
            return std::sqrt(record[field::squared] / rows);
        case mae:
            return record[field::absolute] / rows;
        case mse:
            return record[field::squared] / rows;
        case bias:
            return record[field::error] / rows;
        case rpd:
            return record[field::target_squares] > 0
                       ? std::sqrt(ratio(record[field::target_squares] / (rows - 1), record[field::squared] / rows))
                       : undefined;
        case mape:
            return if_finite(record[field::absolute_relative] / rows);
        case mpe:
            return if_finite((0 - record[field::relative]) / rows);
        case relative_accuracy:
            return if_finite(1 - record[field::absolute_relative] / rows);
        case pi_coverage:
            return record[field::covered] / rows;
        case pi_width:
            return record[field::interval_width] / rows;
        case set_coverage:
            return record[field::in_set(classes)] / rows;
        case set_size:
            return record[field::set_size(classes)] / rows;
        case r2:
        case q2:
            return 1 - (classes > 0 ? ratio(record[last_sum().field], class_squares(record, classes))
                                    : ratio(record[field::squared], record[field::target_squares]));
        case sep:
            return std::sqrt(ratio(
                std::max(record[field::squared] - record[field::error] * record[field::error] / rows, 0.0), rows - 1));
        case slope:
            return 1 + ratio(record[last_sum().field] - record[field::error] * record[field::target_mean],
                             record[field::target_squares]);
    }
    return undefined;
}

double RecordFormat::row_variance(MetricId id, std::span<const double> record) const {
    using enum MetricId;
    const double rows = record[field::rows];
    const double mean = value(id == relative_accuracy ? mape : id, record);
    const auto variance = [&](double squares) { return ratio(std::max(squares - rows * mean * mean, 0.0), rows - 1); };
    switch (id) {
        case log_loss:
            return variance(record[field::squared_log_loss]);
        case brier:
            return variance(record[field::squared_brier]);
        case mae:
        case bias:
            return variance(record[field::squared]);
        case mse:
            return variance(record[field::fourth_power]);
        case mape:
        case mpe:
        case relative_accuracy:
            return variance(record[field::squared_relative]);
        case pi_width:
            return variance(record[field::squared_width]);
        case set_size:
            return variance(record[field::squared_set_size(classes)]);
        default:
            return variance(rows * mean);  // Rows score 0 or 1.
    }
}

}  // namespace foldspan::metrics
