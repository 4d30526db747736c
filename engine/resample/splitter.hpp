#pragma once

#include "data/checks.hpp"

#include <foldspan/result.hpp>

#include <algorithm>
#include <memory>

namespace foldspan::resample {

/// What statistics need to know about a plan, without its rows.
struct PlanShape {
    PlanSummary summary;
    std::vector<std::size_t> repeat_starts;  ///< The first split of each repeat, then the number of splits.
    bool partitions = false;                 ///< Each repeat partitions the units and trains on the complement.

    /// Whether each split stands alone, as in the holdout and the bootstrap, and tests on other rows than the last.
    [[nodiscard]] bool has_single_draws() const {
        return summary.splits == summary.repeats && summary.splits > 1 && summary.kind != PlanKind::test;
    }
    /// Whether each split tests on a stretch of time or a site, whose rows no other split tests.
    [[nodiscard]] bool has_blocks() const {
        return summary.kind == PlanKind::forward || summary.kind == PlanKind::hold_out_by;
    }
    [[nodiscard]] std::size_t added_splits() const { return summary.added_folds * summary.added_repeats; }

    /// The plan's own repeats that count beside the added ones, since they have as many folds.
    [[nodiscard]] std::size_t joined_repeats() const {
        return partitions && summary.folds == summary.added_folds ? summary.repeats : 0;
    }

    [[nodiscard]] std::size_t repeat_of(std::size_t split) const {
        const auto after = std::upper_bound(repeat_starts.begin(), repeat_starts.end(), split);
        return static_cast<std::size_t>(after - repeat_starts.begin()) - 1;
    }
    [[nodiscard]] std::size_t fold_of(std::size_t split) const { return split - repeat_starts[repeat_of(split)]; }
};

/// Throws Error for no splits, and for too many.
PlanShape even_shape(PlanKind kind, std::size_t repeats, std::size_t folds);
/// From the folds in each repeat.
PlanShape shape_of_folds(PlanKind kind, std::span<const std::size_t> folds);

class Units;

/// What is known of a plan on given data before any split is drawn.
struct PlanInfo {
    PlanShape shape;
    std::string identity{};
    std::vector<std::string> warnings{};
    std::vector<std::string> notices{};
    std::string overlap{};  ///< Says so if a caller's splits divide a unit.
};

/// Checks the plan against the data, and throws Error if it cannot work.
PlanInfo inspect_plan(const Plan& plan, const Observations& observations, const Labels& labels, const Units& units);

struct DrawnSplit : Split {
    Index redraws = 0;        ///< Bootstrap draws thrown away because they left nothing out.
    Index unlisted_rows = 0;  ///< The training rows that `train` does not list, counting copies.
};

/// The splits of a plan, each a pure function of (seed, plan, index) and made when asked for.
class Splitter {
public:
    /// Borrows `observations`; for a TestSet they are those of join_test_set(). Throws Error if the plan cannot work.
    /// `places` become Labels::rows.
    Splitter(const Observations& observations, const Plan& plan, std::uint64_t seed, std::vector<Index> places = {});

    /// The same plan, whose folds and inner folds do not read the targets.
    [[nodiscard]] Splitter with_fixed_folds() const;
    /// The same splits over the targets and weights of other labels, which it borrows.
    [[nodiscard]] Splitter with_targets(const Labels& labels) const;

    [[nodiscard]] std::size_t size() const { return shape().summary.splits; }
    [[nodiscard]] const PlanShape& shape() const { return shared_->info.shape; }
    /// What models get: with times and a gap for forward splits, else without.
    [[nodiscard]] const Labels& labels() const { return labels_; }

    /// Adds what there is to say about the plan.
    void report(data::Remarks& remarks) const;
    /// Equal for plans whose splits agree index by index, whatever their numbers of repeats.
    [[nodiscard]] const std::string& identity() const { return shared_->info.identity; }

    /// Consecutive splits; those of one repeat share its shuffle. Safe from many threads.
    ///
    /// If leaves_one_out() or draws_large_units(), they may be `unlisted`, and need no pass over the training rows;
    /// see models::OffersUnlisted.
    [[nodiscard]] std::vector<DrawnSplit> splits(std::size_t first, std::size_t count, bool unlisted = false) const;
    [[nodiscard]] bool leaves_one_out() const { return std::holds_alternative<LeaveOneOut>(shared_->plan); }
    /// K-fold or the bootstrap, of large units.
    [[nodiscard]] bool draws_large_units() const;
    /// Fills in the test rows that an unlisted split of large units lacks.
    void list_test_rows(Split& split) const;

private:
    struct Shared {
        Plan plan;
        std::uint64_t seed = 0;
        std::vector<Index> places;
        std::vector<Index> sites;
        std::vector<double> times{};
        PlanInfo info{};
        std::vector<Index> rows_by_unit{};  ///< Only for leaving one out.
    };

    std::shared_ptr<const Shared> shared_;
    Labels labels_;
    std::shared_ptr<const Units> units_;
};

/// The units that a holdout tests on.
std::size_t held_out_units(const Holdout& plan, std::size_t units);

/// The split with both sides sorted, and a training row that is listed several times counted instead. `given` has a
/// count for each training row, or none.
Split in_order(Split given);

/// What keeps a split in order from being used, as the end of a sentence about it; empty if nothing does.
std::string problem_with(const Split& split, const Observations& observations);

/// A caller's split, in order.
Split custom_split(const CustomSplits& plan, std::size_t repeat, std::size_t fold);

/// The observations' times, or without any the rows' numbers.
std::vector<double> times_of(const Observations& observations);

/// Reads every split once. One that cannot be used throws Error.
PlanInfo inspect_custom_splits(const CustomSplits& plan, const Observations& observations);

}  // namespace foldspan::resample
