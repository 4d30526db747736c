#include "resample/units.hpp"

#include "resample/random.hpp"

namespace foldspan::resample {

std::vector<Index> sorted_by_key(std::span<const Index> items, std::span<const Index> keys, std::size_t key_count) {
    std::vector<Index> next(key_count + 1);
    for (const Index item : items) {
        ++next[keys[item] + 1];
    }
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::vector<Index> sorted(items.size());
    for (const Index item : items) {
        sorted[next[keys[item]]++] = item;
    }
    return sorted;
}

Units::Units(const Labels& labels, std::vector<Index> rows, std::vector<Index> counts, bool stratify)
    : rows_(std::move(rows)), counts_(std::move(counts)) {
    const auto given_unit = [&](Index row) { return labels.units.empty() ? row : labels.units[row]; };
    const Index largest = most_of(rows_, given_unit);
    std::vector<Index> numbers(std::size_t{largest} + 1, unused);
    unit_of_.resize(rows_.size());
    sizes_.reserve(rows_.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
        Index& unit = numbers[given_unit(rows_[i])];
        if (unit == unused) {
            unit = static_cast<Index>(sizes_.size());
            sizes_.push_back(0);
        }
        unit_of_[i] = unit;
        sizes_[unit] += counts_.empty() ? 1 : counts_[i];
    }
    size_ = sizes_.size();
    sizes_.shrink_to_fit();
    for (Index end = 1; 32 * size_ <= rows_.size() && end <= rows_.size(); ++end) {
        if (end == rows_.size() || unit_of_[end] != unit_of_[end - 1]) {
            run_ends_.push_back(end);
        }
    }
    if (size_ > 0 && std::ranges::adjacent_find(sizes_, std::not_equal_to()) == sizes_.end()) {
        sizes_ = std::vector{sizes_.front()};
    }
    if (stratify && labels.classes > 0 && !labels.fixed_folds) {
        find_strata(labels);
    }
}

void Units::find_strata(const Labels& labels) {
    const std::vector<Index> class_of =
        mapped(rows_.size(), [&](std::size_t i) { return static_cast<Index>(labels.targets[rows_[i]]); });
    // In class order, a unit's rows of one class can be counted with one counter a unit.
    const auto by_class = sorted_by_key(first_indices(rows_.size()), class_of, labels.classes);
    std::vector<Index> current(size(), unused);
    std::vector<Index> run(size());
    std::vector<Index> longest_run(size());
    std::vector<Index> commonest(size());
    class_units_.assign(labels.classes, 0);
    for (const Index i : by_class) {
        const Index unit = unit_of_[i];
        if (current[unit] != class_of[i]) {
            current[unit] = class_of[i];
            run[unit] = 0;
            ++class_units_[class_of[i]];
        }
        if (++run[unit] > longest_run[unit]) {
            longest_run[unit] = run[unit];
            commonest[unit] = class_of[i];
        }
    }
    std::vector<Index> rarest = commonest;
    for (const Index i : by_class) {
        Index& found = rarest[unit_of_[i]];
        found = class_units_[class_of[i]] < class_units_[found] ? class_of[i] : found;
    }

    const auto order =
        sorted_by_key(sorted_by_key(first_indices(size()), commonest, labels.classes), rarest, labels.classes);
    strata_.resize(size());
    for (std::size_t i = 1; i < order.size(); ++i) {
        const bool same = rarest[order[i]] == rarest[order[i - 1]] && commonest[order[i]] == commonest[order[i - 1]];
        stratum_count_ += same ? 0 : 1;
        strata_[order[i]] = static_cast<Index>(stratum_count_ - 1);
    }
}

std::vector<Index> Units::shuffled(Random& random) const {
    std::vector<Index> order = first_indices(size());
    shuffle(std::span(order), random);
    return strata_.empty() ? order : sorted_by_key(order, strata_, stratum_count_);
}

Split Units::split(std::span<const Index> marks, Index tested, bool are_copies) const {
    const std::size_t size = rows_.size();
    const std::size_t test_rows = sum_over(
        size_, [&](std::size_t unit) { return marks[unit] == tested ? rows_in(static_cast<Index>(unit)) : 0; });
    // Each row is written to both sides and kept by one at most, since a branch cannot be foreseen. Hence the spare
    // slots.
    const std::size_t room = size - (counts_.empty() ? test_rows : 0) + 1;
    Split split{std::vector<Index>(room), std::vector<Index>(room), std::vector<Index>(test_rows + 1)};
    std::size_t trained = 0;
    std::size_t held_out = 0;
    for (std::size_t i = 0; i < size; ++i) {
        const Index row = rows_[i];
        const Index count = counts_.empty() ? 1 : counts_[i];
        const Index mark = marks[unit_of_[i]];
        const Index copies = count * static_cast<Index>(mark == tested);
        split.train[trained] = row;
        split.counts[trained] = are_copies ? mark : count;
        split.test[held_out] = row;
        for (Index copy = 1; copy < copies; ++copy) {
            split.test[held_out + copy] = row;
        }
        trained += static_cast<std::size_t>(mark != tested) & static_cast<std::size_t>(mark != unused);
        held_out += copies;
    }
    split.train.resize(trained);
    split.counts.resize(trained);
    split.test.pop_back();
    return split;
}

std::vector<Index> Units::rows_without(std::span<const Index> copies) const {
    std::vector<Index> found;
    found.reserve(
        sum_over(size_, [&](std::size_t unit) { return copies[unit] == 0 ? rows_in(static_cast<Index>(unit)) : 0; }));
    Index first = 0;
    for (const Index end : run_ends_) {
        if (copies[unit_of_[first]] == 0) {
            found.insert(found.end(), rows_.begin() + first, rows_.begin() + end);
        }
        first = end;
    }
    return found;
}

}  // namespace foldspan::resample
