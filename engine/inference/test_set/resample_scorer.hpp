#pragma once

#include "inference/test_set/tested_rows.hpp"
#include "kernels/resamples.hpp"

#include <foldspan/random.hpp>

#include <map>

namespace foldspan::inference {

/// How many batches of lanes hold this many resamples.
constexpr std::size_t batches_for(std::size_t resamples) { return divided_up(resamples, kernels::resample_lanes); }

/// How often each unit counts in one batch of resamples. It starts with every unit once in every lane.
class UnitCounts {
public:
    UnitCounts(std::size_t units, CpuLevel cpu);

    /// Draws as many units as there are in each lane. Resample i uses `random.fork(i)`, whatever its batch.
    void draw(const Random& random, std::size_t batch);
    /// Resample i leaves out the units whose part is i, and counts the others once.
    void leave_out(std::span<const Index> parts, std::size_t batch);
    /// Turns to the units that were not drawn, once each.
    void take_out_of_bag();

    [[nodiscard]] std::span<const kernels::LaneCounts> view() const { return counts_; }

private:
    CpuLevel cpu_;
    std::vector<kernels::LaneCounts> counts_;
    std::vector<std::uint8_t> planes_;
};

/// In parallel. `work` gets a batch, and counts to overwrite.
void for_each_batch(std::size_t resamples, std::size_t units, CpuLevel cpu,
                    const std::function<void(std::size_t, UnitCounts&)>& work);

/// Makes the records of resamples of fixed predictions. It sorts and sums by unit once; a batch of resamples then
/// costs a few linear passes. Safe from many threads.
class ResampleScorer {
public:
    /// Borrows `custom`; those with a function are scored on rows written out. With `only`, work that this one metric
    /// does not need is skipped.
    ResampleScorer(TestedRows rows, std::span<const Metric> custom, CpuLevel cpu, std::string_view only = {});

    /// Overwrites one record, as Scorer makes them, for each lane.
    void score(const UnitCounts& counts, MutableRows records) const;

    [[nodiscard]] std::size_t width() const { return rows_.format.width() + custom_.size(); }
    [[nodiscard]] const TestedRows& rows() const { return rows_; }

private:
    /// A field of the record that is a sum over rows.
    struct SummedField {
        std::size_t field;
        std::vector<double> by_unit;
    };
    /// One class against the rest, by falling score.
    struct Ranking {
        std::size_t label;
        std::vector<kernels::UnitRows> rows;
        std::vector<kernels::RankStep> steps;
    };

    template <class RowValue>
    void add_column(std::size_t place, RowValue row_value);
    void add_columns(std::span<const metrics::RowSum> sums);
    void prepare_values();
    void prepare_cells();
    void prepare_calibration(CpuLevel cpu);
    void prepare_ranking(std::size_t label);

    void score_cells(const kernels::LaneCounts* counts, MutableRows records) const;
    void score_rankings(const kernels::LaneCounts* counts, MutableRows records) const;
    void centre_targets(std::span<double> record) const;
    void score_custom(const kernels::LaneCounts* counts, std::size_t lane, std::span<double> record) const;

    TestedRows rows_;
    std::span<const Metric> custom_;
    std::vector<std::size_t> wanted_custom_;
    const kernels::ResampleKernels* kernels_;
    double target_shift_ = 0;
    std::vector<SummedField> columns_;
    std::map<std::pair<Index, Index>, std::vector<kernels::UnitRows>> cells_;  ///< By truth and prediction.
    std::vector<Ranking> rankings_;
};

}  // namespace foldspan::inference
