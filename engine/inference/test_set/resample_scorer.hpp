#pragma once

#include "inference/test_set/tested_rows.hpp"
#include "inference/test_set/unit_counts.hpp"

namespace foldspan::inference {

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
    struct Column {
        std::size_t field;
        std::vector<double> by_unit;
    };
    struct Cell {
        Index truth;
        Index predicted;
        std::vector<kernels::UnitRows> entries;
    };
    /// One class against the rest, by falling score.
    struct Ranking {
        std::size_t label;
        std::vector<Index> units;
        std::vector<kernels::RankStep> steps;
    };

    template <class RowValue>
    void add_column(std::size_t place, RowValue row_value);
    void add_columns(std::span<const metrics::RowSum> sums);
    void prepare_values();
    void prepare_cells();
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
    std::vector<Column> columns_;
    std::vector<Cell> cells_;
    std::vector<Ranking> rankings_;
};

}  // namespace foldspan::inference
