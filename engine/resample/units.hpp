#pragma once

#include "base/lists.hpp"

#include <foldspan/plan.hpp>

namespace foldspan::resample {

/// A stable counting sort of `items` by their keys, which lie below `key_count`.
std::vector<Index> sorted_by_key(std::span<const Index> items, std::span<const Index> keys, std::size_t key_count);

/// Some rows of a data set, sorted into units that are numbered from 0 in order of first appearance.
class Units {
public:
    /// The first `rows` rows, each once.
    Units(const Labels& labels, std::size_t rows, bool stratify) : Units(labels, first_indices(rows), {}, stratify) {}
    /// The training rows of `outer`, with their counts.
    Units(const Labels& labels, const Split& outer, bool stratify)
        : Units(labels, outer.train, outer.counts, stratify) {}

    [[nodiscard]] std::size_t size() const { return size_; }
    /// A unit's rows, counting copies.
    [[nodiscard]] Index rows_in(Index unit) const { return sizes_[equal_sizes() ? 0 : unit]; }
    [[nodiscard]] bool equal_sizes() const { return sizes_.size() <= 1; }
    /// Units of one stratum have the same rarest and the same commonest class.
    [[nodiscard]] Index stratum(Index unit) const { return strata_.empty() ? 0 : strata_[unit]; }
    /// For each class, the units that contain it. Empty unless stratified.
    [[nodiscard]] const std::vector<std::size_t>& class_units() const { return class_units_; }

    [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }
    /// The unit of each of rows().
    [[nodiscard]] const std::vector<Index>& unit_of() const { return unit_of_; }

    /// The units in random order, each stratum's side by side.
    [[nodiscard]] std::vector<Index> shuffled(Random& random) const;

    /// Tests on the units whose mark is `tested`, and trains on the others but those marked `unused`. If the marks
    /// `are_copies`, as in the bootstrap, they become the counts of the training rows.
    [[nodiscard]] Split split(std::span<const Index> marks, Index tested, bool are_copies = false) const;
    /// Whether there are at least 32 rows a unit.
    [[nodiscard]] bool are_large() const { return !run_ends_.empty(); }
    /// For large units: the rows of those that have no copies.
    [[nodiscard]] std::vector<Index> rows_without(std::span<const Index> copies) const;

    static constexpr Index unused = ~Index{0};

private:
    Units(const Labels& labels, std::vector<Index> rows, std::vector<Index> counts, bool stratify);
    void find_strata(const Labels& labels);

    std::vector<Index> rows_;
    std::vector<Index> counts_;  ///< Empty if each row comes once.
    std::vector<Index> unit_of_;
    std::vector<Index> run_ends_;  ///< Of each run of rows of one unit, where units are large.
    std::size_t size_ = 0;
    std::vector<Index> sizes_;  ///< One stands for all that are equal.
    std::vector<Index> strata_;
    std::size_t stratum_count_ = 1;
    std::vector<std::size_t> class_units_;
};

}  // namespace foldspan::resample
