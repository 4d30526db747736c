#include "base/checksum.hpp"
#include "base/text.hpp"
#include "resample/splitter.hpp"

namespace foldspan::resample {
namespace {

[[noreturn]] void refuse(std::size_t repeat, std::size_t fold, const std::string& problem) {
    throw_error("the split at repeat {}, fold {} {}", repeat, fold, problem);
}

bool divides_a_unit(const Split& split, const Observations& observations) {
    std::vector<bool> tested(observations.unit_count());
    for (const Index row : split.test) {
        tested[observations.units[row]] = true;
    }
    return std::ranges::any_of(split.train, [&](Index row) { return tested[observations.units[row]]; });
}

bool all_one(const std::vector<Index>& counts) { return std::ranges::count(counts, 1U) == std::ssize(counts); }

/// The units between a split's training rows and its later test rows; empty unless all test rows are later.
std::optional<std::size_t> gap_of(const Split& split, std::span<const double> times, std::span<const Index> units) {
    const auto time = [&](Index row) { return times[row]; };
    const double end = time(std::ranges::max(split.train, {}, time));
    const double start = time(std::ranges::min(split.test, {}, time));
    if (end >= start) {
        return std::nullopt;
    }
    const auto lies_between = [&](Index row) { return end < times[row] && times[row] < start; };
    std::vector<Index> between = gather(units, indices_where(times.size(), lies_between));
    sort_distinct(between);
    return between.size();
}

}  // namespace

std::vector<double> times_of(const Observations& observations) {
    return observations.times.empty() ? first_indices<double>(observations.targets.size()) : observations.times;
}

Split in_order(Split given) {
    given.counts.resize(given.train.size(), 1);
    std::vector<Index> drawn = indices_where(given.train.size(), [&](Index i) { return given.counts[i] > 0; });
    std::ranges::sort(drawn, {}, [&](Index i) { return given.train[i]; });
    Split split{.test = std::move(given.test)};
    std::ranges::sort(split.test);
    for (const Index i : drawn) {
        if (split.train.empty() || split.train.back() != given.train[i]) {
            split.train.push_back(given.train[i]);
            split.counts.push_back(0);
        }
        split.counts.back() += given.counts[i];
    }
    return split;
}

std::string problem_with(const Split& split, const Observations& observations) {
    if (split.train.empty() || split.test.empty()) {
        return fmt::format("has no {} rows. Give it some.", split.train.empty() ? "training" : "test");
    }
    const std::size_t rows = observations.targets.size();
    if (const Index last = std::max(split.train.back(), split.test.back()); last >= rows) {
        return fmt::format("names row {}, but rows count from 0 to {}.", last, rows - 1);
    }
    if (const auto twice = std::ranges::adjacent_find(split.test); twice != split.test.end()) {
        return fmt::format("tests row {} twice. List it once.", observations.row_numbers[*twice]);
    }
    for (const Index row : split.test) {
        if (std::ranges::binary_search(split.train, row)) {
            return fmt::format("both trains and tests on row {}. Give it one role.", observations.row_numbers[row]);
        }
    }
    return {};
}

Split custom_split(const CustomSplits& plan, std::size_t repeat, std::size_t fold) {
    Split given = plan.make(repeat, fold);
    if (!given.counts.empty() && given.counts.size() != given.train.size()) {
        refuse(repeat, fold, "has counts and training rows of different lengths. Give one count a row, or none.");
    }
    return in_order(std::move(given));
}

PlanInfo inspect_custom_splits(const CustomSplits& plan, const Observations& observations) {
    refuse_if(!plan.make || plan.folds.empty() || std::count(plan.folds.begin(), plan.folds.end(), 0) > 0,
              "custom splits need a function that makes them, and at least one fold in each repeat.");
    const std::size_t rows = observations.targets.size();
    PlanInfo info{shape_of_folds(PlanKind::custom, plan.folds)};
    info.shape.partitions = true;
    Checksum checksum;
    checksum.add(plan.folds);
    std::size_t leaky = 0;
    const std::vector<double> times = times_of(observations);
    // Where every split trains before it tests: the fewest units that lie between the two sides.
    std::optional<std::size_t> forward_gap;
    // One split of a file's first rows against its last says nothing about time.
    if (!observations.times.empty() || plan.folds.size() > 1 || plan.folds.front() > 1) {
        forward_gap = rows;
    }
    for (std::size_t repeat = 0; repeat < plan.folds.size(); ++repeat) {
        std::vector<Index> times_tested(rows);
        for (std::size_t fold = 0; fold < plan.folds[repeat]; ++fold) {
            const Split split = custom_split(plan, repeat, fold);
            if (const std::string problem = problem_with(split, observations); !problem.empty()) {
                refuse(repeat, fold, problem);
            }
            checksum.add(split.train);
            checksum.add(split.counts);
            checksum.add(split.test);
            leaky += divides_a_unit(split, observations) ? 1 : 0;
            if (forward_gap) {
                // An empty optional is the least of all.
                forward_gap = std::min(forward_gap, gap_of(split, times, observations.units));
            }
            info.shape.partitions &= split.train.size() + split.test.size() == rows && all_one(split.counts);
            for (const Index row : split.test) {
                ++times_tested[row];
            }
        }
        info.shape.partitions &= all_one(times_tested);
    }
    if (leaky > 0) {
        info.shape.partitions = false;
        info.overlap = counted(leaky, "imported split puts", "imported splits put") +
                       " rows of one group, or copies of a row, on both sides, so scores would be too good. Keep each "
                       "group whole.";
    }
    info.identity = fmt::format("custom({})", checksum.text());
    info.notices.push_back(fmt::format("The splits were given; by their checksum, {}.", info.identity));
    if (forward_gap) {
        info.shape.summary.runs_forward = true;
        info.shape.summary.gap = *forward_gap;
        info.notices.emplace_back("Each split trains before it tests, so inner folds run forward too.");
    } else if (!observations.times.empty()) {
        info.warnings.emplace_back(
            "The rows have times, but some of the given splits train on rows that are no earlier than their test "
            "rows. Time is therefore ignored, in tuning too.");
    }
    return info;
}

}  // namespace foldspan::resample
