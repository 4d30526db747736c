#include "inference/test_set/resample_scorer.hpp"

#include "base/parallel.hpp"
#include "metrics/scorer.hpp"
#include "resample/units.hpp"

#include <tbb/enumerable_thread_specific.h>

namespace foldspan::inference {
namespace {

/// Lemire's unbiased draw, on both halves of each random word.
void draw_plane(Random random, std::uint8_t* counts, Index units) {
    const Index rejected = (0U - units) % units;
    const auto take = [&](std::uint64_t bits) {
        const std::uint64_t product = bits * units;
        if (static_cast<Index>(product) < rejected) [[unlikely]] {
            ++counts[random.below(units)];
        } else {
            ++counts[product >> 32U];
        }
    };
    for (Index pair = units / 2; pair > 0; --pair) {
        const std::uint64_t word = random.next();
        take(word >> 32U);
        take(word & 0xffffffffU);
    }
    if (units % 2 == 1) {
        ++counts[random.below(units)];
    }
}

constexpr kernels::LaneCounts once() {
    kernels::LaneCounts counts{};
    counts.fill(1);
    return counts;
}

}  // namespace

UnitCounts::UnitCounts(std::size_t units, CpuLevel cpu) : cpu_(cpu), counts_(units, once()) {}

void UnitCounts::draw(const Random& random, std::size_t batch) {
    // Drawing into one lane's own array keeps the scattered writes within a small cache.
    const std::size_t units = counts_.size();
    planes_.resize(units * kernels::resample_lanes);
    for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
        std::uint8_t* plane = planes_.data() + lane * units;
        std::fill_n(plane, units, std::uint8_t{0});
        draw_plane(random.fork(batch * kernels::resample_lanes + lane), plane, static_cast<Index>(units));
    }
    kernels::resamples_kernels(cpu_).interleave(planes_.data(), units, counts_.data());
}

void UnitCounts::leave_out(std::span<const Index> parts, std::size_t batch) {
    for (std::size_t unit = 0; unit < counts_.size(); ++unit) {
        counts_[unit] = once();
        if (parts[unit] / kernels::resample_lanes == batch) {
            counts_[unit][parts[unit] % kernels::resample_lanes] = 0;
        }
    }
}

void UnitCounts::take_out_of_bag() {
    for (kernels::LaneCounts& lanes : counts_) {
        std::ranges::transform(lanes, lanes.begin(), [](std::uint8_t count) { return count == 0; });
    }
}

void for_each_batch(std::size_t resamples, std::size_t units, CpuLevel cpu,
                    const std::function<void(std::size_t, UnitCounts&)>& work) {
    tbb::enumerable_thread_specific<UnitCounts> counts(units, cpu);
    for_each_index(batches_for(resamples), [&](std::size_t batch) { work(batch, counts.local()); });
}

ResampleScorer::ResampleScorer(TestedRows rows, std::span<const Metric> custom, CpuLevel cpu, std::string_view only)
    : rows_(std::move(rows)), custom_(custom), kernels_(&kernels::resamples_kernels(cpu)) {
    const RecordFormat& format = rows_.format;
    const metrics::MetricInfo* main = metrics::find_metric(only);
    const bool ranks = metrics::has_scores(format.output) &&
                       (only.empty() || (main != nullptr && main->needs == metrics::Needs::scores));
    wanted_custom_ = indices_where<std::size_t>(
        custom.size(), [&](std::size_t i) { return custom[i].score && (only.empty() || only == custom[i].name); });
    if (format.classes == 0) {
        prepare_values();
        return;
    }
    prepare_cells();
    add_columns(format.output_sums(only.empty() || (main != nullptr && metrics::needs_costly_sums(*main))));
    if (format.has_risks() && (only.empty() || (main != nullptr && main->needs == metrics::Needs::risks))) {
        prepare_calibration(cpu);
    }
    for (const std::size_t label : metrics::ranked_classes(ranks ? format.classes : 0, format.positive)) {
        prepare_ranking(label);
    }
}

template <class RowValue>
void ResampleScorer::add_column(std::size_t place, RowValue row_value) {
    const Scored scored = rows_.scored();
    std::vector<double> by_unit(rows_.unit_count);
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        by_unit[rows_.units[row]] += scored.weight(row) * row_value(row);
    }
    columns_.push_back({place, std::move(by_unit)});
}

void ResampleScorer::prepare_values() {
    const Scored scored = rows_.scored();
    // About the mean, a resample without some outlier would lose its variance to cancellation.
    std::vector<double> truth = rows_.truth;
    const auto median = truth.begin() + std::ssize(truth) / 2;
    std::ranges::nth_element(truth, median);
    target_shift_ = *median;
    const auto target = [&](std::size_t row) { return scored.truth[row] - target_shift_; };

    add_column(metrics::field::rows, [](std::size_t /*row*/) { return 1.0; });
    add_column(metrics::field::target_mean, target);
    add_column(metrics::field::target_squares, [&](std::size_t row) { return target(row) * target(row); });
    add_columns(metrics::error_sums());
    add_columns(rows_.format.output_sums());
}

void ResampleScorer::prepare_cells() {
    for (const Index row : resample::sorted_by_key(first_indices(rows_.size()), rows_.units, rows_.unit_count)) {
        auto& entries = cells_[{static_cast<Index>(rows_.truth[row]), static_cast<Index>(rows_.predicted[row])}];
        if (entries.empty() || entries.back().unit != rows_.units[row]) {
            entries.push_back({rows_.units[row], 0});
        }
        entries.back().weight += rows_.scored().weight(row);
    }
}

/// A fit on each resample would take too long, so each metric is taken as the mean of its rows' linear parts.
void ResampleScorer::prepare_calibration(CpuLevel cpu) {
    const Scored scored = rows_.scored();
    const double total = metrics::weighted_moments(scored.truth, scored.weights).count;
    for (const MetricId id : metrics::calibration_metrics) {
        const metrics::RowInfluence found = metrics::influence_together(id, scored, cpu);
        add_column(rows_.format.calibration_field(id), [&](std::size_t row) {
            return found.value +
                   (found.rows.empty() || scored.weight(row) == 0 ? 0 : total * found.rows[row] / scored.weight(row));
        });
    }
}

void ResampleScorer::add_columns(std::span<const metrics::RowSum> sums) {
    const Scored scored = rows_.scored();
    for (const metrics::RowSum& sum : sums) {
        add_column(sum.field, [&](std::size_t row) { return sum.term(scored, row); });
    }
}

void ResampleScorer::prepare_ranking(std::size_t label) {
    Scored counted = rows_.scored();
    counted.weights = {};
    const auto [ties, places] = metrics::ties_of(counted, label);
    Ranking ranking{label, {}, {}};
    for (const Index row : resample::sorted_by_key(first_indices(places.size()), places, 2 * ties.size())) {
        ranking.rows.push_back({rows_.units[row], rows_.scored().weight(row)});
    }
    for (std::size_t level = 1; level < ties.size(); level += 2) {
        kernels::RankStep& step = ranking.steps.emplace_back();
        step.above = static_cast<Index>(ties[level - 1].rows[0]);
        step.tied = static_cast<Index>(ties[level].rows[0]);
        step.positives = static_cast<Index>(ties[level].rows[1]);
    }
    rankings_.push_back(std::move(ranking));
}

void ResampleScorer::score(const UnitCounts& counts, MutableRows records) const {
    const kernels::LaneCounts* lanes = counts.view().data();
    for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
        const std::span<double> record = records[lane];
        std::ranges::fill(record, 0.0);
        std::ranges::fill(record.subspan(rows_.format.width()), undefined);
        if (rows_.format.classes > 0) {
            record[metrics::field::log_loss] = record[metrics::field::brier] = undefined;
        }
    }
    for (const SummedField& column : columns_) {
        const kernels::LaneSums sums = kernels_->weighted_sum(lanes, column.by_unit.data(), column.by_unit.size());
        for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
            records[lane][column.field] = sums[lane];
        }
    }
    if (rows_.format.classes > 0) {
        score_cells(lanes, records);
        score_rankings(lanes, records);
    }
    for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
        if (rows_.format.classes == 0) {
            centre_targets(records[lane]);
        }
        for (const MetricId id : std::span(metrics::calibration_metrics).first(rows_.format.has_risks() ? 3 : 0)) {
            records[lane][rows_.format.calibration_field(id)] /= records[lane][metrics::field::rows];
        }
        if (!wanted_custom_.empty()) {
            score_custom(lanes, lane, records[lane]);
        }
    }
}

void ResampleScorer::score_cells(const kernels::LaneCounts* counts, MutableRows records) const {
    for (const auto& [labels, entries] : cells_) {
        const auto [truth, predicted] = labels;
        const kernels::LaneSums drawn = kernels_->drawn_rows(counts, entries.data(), entries.size());
        for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
            metrics::add_cell(records[lane], truth, predicted, drawn[lane]);
        }
    }
}

void ResampleScorer::score_rankings(const kernels::LaneCounts* counts, MutableRows records) const {
    kernels::LaneSums defined{};
    for (const Ranking& ranking : rankings_) {
        const kernels::RankSums sums =
            kernels_->rank_sums(counts, ranking.rows.data(), ranking.steps.data(), ranking.steps.size());
        for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
            const std::span<double> record = records[lane];
            const double positives = record[metrics::field::actual(ranking.label)];
            const double halves = 2 * positives * (record[metrics::field::rows] - positives);
            if (halves > 0) {
                record[metrics::field::auc] += (halves - sums.lost_halves[lane]) / halves;
                record[metrics::field::average_precision] += sums.precision[lane] / positives;
                ++defined[lane];
            }
        }
    }
    for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
        for (const std::size_t area : {metrics::field::auc, metrics::field::average_precision}) {
            records[lane][area] = defined[lane] > 0 ? records[lane][area] / defined[lane] : undefined;
        }
    }
}

void ResampleScorer::centre_targets(std::span<double> record) const {
    if (record[metrics::field::rows] == 0) {
        return;
    }
    const double offset = record[metrics::field::target_mean] / record[metrics::field::rows];
    const double squares = record[metrics::field::target_squares] - offset * record[metrics::field::target_mean];
    // What is left of equal targets is rounding, not variance.
    record[metrics::field::target_squares] = squares > 1e-13 * record[metrics::field::target_squares] ? squares : 0;
    record[metrics::field::target_mean] = target_shift_ + offset;
}

void ResampleScorer::score_custom(const kernels::LaneCounts* counts, std::size_t lane, std::span<double> record) const {
    std::vector<Index> drawn;
    for (Index row = 0; row < rows_.size(); ++row) {
        drawn.insert(drawn.end(), counts[rows_.units[row]][lane], row);
    }
    if (drawn.empty()) {
        return;
    }
    const Scored all = rows_.scored();
    const std::vector<double> truth = gather(all.truth, drawn);
    const std::vector<double> predicted = gather(all.predicted, drawn);
    const std::vector<Index> rows = gather(all.rows, drawn);
    const std::vector<double> weights = gather(all.weights, drawn);
    const Matrix outputs = gather(all.outputs, drawn);
    const Scored resample{truth, predicted, outputs.view(), all.output, all.classes, all.positive, rows, weights};
    for (const std::size_t i : wanted_custom_) {
        // It took the real rows, so if it throws, this resample is one that it cannot score; those are counted.
        record[rows_.format.width() + i] = metrics::score_or_undefined(custom_[i], resample);
    }
}

}  // namespace foldspan::inference
