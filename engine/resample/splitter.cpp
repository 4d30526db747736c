#include "resample/splitter.hpp"

#include "base/text.hpp"
#include "data/targets.hpp"
#include "resample/draws.hpp"

#include <numeric>

namespace foldspan::resample {
namespace {

std::shared_ptr<const Units> units_for(const Plan& plan, const Labels& labels) {
    const auto* kfold = std::get_if<KFold>(&plan);
    const auto* holdout = std::get_if<Holdout>(&plan);
    const auto* test = std::get_if<TestSet>(&plan);
    const bool stratify = (kfold != nullptr && kfold->stratify) || (holdout != nullptr && holdout->stratify);
    const std::size_t test_rows = test != nullptr ? test->data.matrix().rows : 0;
    return std::make_shared<Units>(labels, labels.targets.size() - test_rows, stratify);
}

/// Draws consecutive splits, keeping the current repeat's folds between calls.
struct Drawer {
    const PlanShape& shape;
    const Labels& labels;
    const Units& units;
    std::uint64_t seed;
    bool unlisted;
    std::span<const Index> sites;
    std::vector<Index> fold_of{};

    DrawnSplit draw(const KFold& plan, std::size_t index) {
        const auto fold = static_cast<Index>(index % plan.folds);
        if (fold == 0 || fold_of.empty()) {
            fold_of = deal_folds(units, plan.folds, Random(seed, "folds", index / plan.folds));
        }
        return unlisted ? by_copies(mapped(fold_of, [fold](Index own) { return Index{own != fold}; }))
                        : DrawnSplit{units.split(fold_of, fold)};
    }

    DrawnSplit draw(const LeaveOneOut& /*plan*/, std::size_t index) {
        std::vector<Index> marks(units.size());
        marks[index] = 1;
        return {units.split(marks, 1)};
    }

    DrawnSplit draw(const Holdout& plan, std::size_t index) {
        return {draw_holdout(units, held_out_units(plan, units.size()), Random(seed, "holdout", index))};
    }

    DrawnSplit draw(const Forward& plan, std::size_t index) {
        return {forward_split(units, labels, plan.blocks, index, plan.window)};
    }

    DrawnSplit draw(const Bootstrap& /*plan*/, std::size_t index) {
        Random random(seed, "bootstrap", index);
        for (Index redraws = 0;; ++redraws) {
            if (std::vector<Index> copies = draw_copies(units, random); contains(copies, 0U)) {
                return unlisted ? by_copies(std::move(copies), redraws)
                                : DrawnSplit{units.split(copies, 0, true), redraws};
            }
        }
    }

    DrawnSplit draw(const TestSet& plan, std::size_t index) {
        Random random(seed, "bootstrap", index);
        const auto copies = plan.bootstrap > 0 ? draw_copies(units, random) : std::vector<Index>(units.size(), 1);
        Split split = units.split(copies, 0, true);
        split.test.resize(plan.data.matrix().rows);
        std::iota(split.test.begin(), split.test.end(), static_cast<Index>(units.rows().size()));
        return {std::move(split)};
    }

    DrawnSplit draw(const CustomSplits& plan, std::size_t index) {
        return {custom_split(plan, shape.repeat_of(index), shape.fold_of(index))};
    }

    DrawnSplit draw(const HoldOutBy& /*plan*/, std::size_t index) {
        return {Units({}, sites.size(), false).split(sites, static_cast<Index>(index))};
    }

    [[nodiscard]] DrawnSplit by_copies(std::vector<Index> copies, Index redraws = 0) const {
        const Index rows = sum_over(
            copies.size(), [&](std::size_t unit) { return copies[unit] * units.rows_in(static_cast<Index>(unit)); });
        return {{.counts = std::move(copies)}, redraws, rows};
    }
};

}  // namespace

Splitter::Splitter(const Observations& observations, const Plan& plan, std::uint64_t seed, std::vector<Index> places)
    : labels_(observations.labels()), units_(units_for(plan, labels_)) {
    const auto shared = std::make_shared<Shared>(Shared{plan, seed, std::move(places), observations.sites.of_rows});
    const auto follow_time = [&](std::size_t gap) {
        shared->times = times_of(observations);
        labels_.times = shared->times;
        labels_.gap = gap;
    };
    if (const auto* forward = std::get_if<Forward>(&plan)) {
        follow_time(forward->gap);
        labels_.time_gap = forward->time_gap;
    }
    shared->info = inspect_plan(plan, observations, labels_, *units_);
    if (const PlanSummary& summary = shared->info.shape.summary; summary.runs_forward) {
        follow_time(summary.gap);
    }
    if (std::holds_alternative<LeaveOneOut>(plan)) {
        shared->rows_by_unit = sorted_by_key(units_->rows(), units_->unit_of(), units_->size());
    }
    labels_.rows = shared->places;
    shared_ = shared;
}

Splitter Splitter::with_fixed_folds() const {
    Splitter changed = *this;
    changed.labels_.fixed_folds = true;
    changed.units_ = units_for(shared_->plan, changed.labels_);
    return changed;
}

Splitter Splitter::with_targets(const Labels& labels) const {
    Splitter changed = *this;
    changed.labels_.targets = labels.targets;
    changed.labels_.positive = labels.positive;
    changed.labels_.weights = labels.weights;
    return changed;
}

void Splitter::report(data::Remarks& remarks) const {
    const PlanInfo& info = shared_->info;
    append(remarks.notices, info.notices);
    if (!info.overlap.empty()) {
        remarks.report(data::Check::overlap, info.overlap);
    }
    append(remarks.warnings, info.warnings);
}

bool Splitter::draws_large_units() const {
    return units_->are_large() &&
           (std::holds_alternative<KFold>(shared_->plan) || std::holds_alternative<Bootstrap>(shared_->plan));
}

void Splitter::list_test_rows(Split& split) const {
    split.test = split.test.empty() ? units_->rows_without(split.counts) : std::move(split.test);
}

std::vector<DrawnSplit> Splitter::splits(std::size_t first, std::size_t count, bool unlisted) const {
    Drawer drawer{shape(), labels_, *units_, shared_->seed, unlisted, shared_->sites};
    return mapped(count, [&](std::size_t i) -> DrawnSplit {
        if (!unlisted || !leaves_one_out()) {
            return std::visit([&](const auto& plan) { return drawer.draw(plan, first + i); }, shared_->plan);
        }
        const auto rows = std::ranges::equal_range(shared_->rows_by_unit, static_cast<Index>(first + i), {},
                                                   [&](Index row) { return units_->unit_of()[row]; });
        return {{.test = {rows.begin(), rows.end()}}, 0, static_cast<Index>(units_->rows().size() - rows.size())};
    });
}

}  // namespace foldspan::resample

namespace foldspan {

void for_each_split(const Dataset& data, const Plan& plan, std::uint64_t seed,
                    const std::function<void(std::size_t, std::size_t, const Split&)>& visit) {
    const auto is_plain = [](const Target& target) {
        return target.classes.empty() && data::known_rows(target).size() == target.values.size();
    };
    refuse_if(!std::ranges::all_of(data.targets(), is_plain),
              "targets of classes, and those with missing values, have splits of their own. Name one target.");
    const Dataset all = data::checked_for(data, plan);
    const resample::Splitter splitter(all.observations(), plan, seed);
    for (std::size_t index = 0; index < splitter.size(); ++index) {
        visit(splitter.shape().repeat_of(index), splitter.shape().fold_of(index), splitter.splits(index, 1).front());
    }
}

}  // namespace foldspan
