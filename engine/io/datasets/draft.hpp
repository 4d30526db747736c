#pragma once

#include "io/datasets/features.hpp"

#include <utility>

// The checks of what reads cleanly, but would spoil an evaluation.

namespace foldspan::io {

/// A table that has been read, and has not passed its checks yet.
struct Draft {
    const Inputs& inputs;
    Roles roles;
    Remarks remarks;
    Outcomes outcomes{};
    Coding coding{};
    CodedFeatures features{};

    [[nodiscard]] const std::string& name(std::size_t place) const { return inputs.names()[coding[place].column]; }
    [[nodiscard]] std::string target() const {
        return inputs.labels().names()[roles.target] + roles.target_part.suffix();
    }

    /// Visits the one target, or each of several.
    void for_each_target(const std::function<void(const Target&)>& visit) const {
        if (outcomes.several.empty()) {
            visit({target(), outcomes.targets, outcomes.classes});
        }
        std::ranges::for_each(outcomes.several, visit);
    }

    /// The first feature of each place in `coding`.
    [[nodiscard]] std::vector<std::size_t> slots() const {
        return mapped(coding, [slot = std::size_t{0}](const FeatureColumn& feature) mutable {
            return std::exchange(slot, slot + feature.width());
        });
    }

    void drop(const std::vector<std::size_t>& places) {
        drop_columns(places, inputs.table(), outcomes.rows, coding, features);
    }
};

/// The rows of the table that hold sums or means of the others, and are to be left out. Calls for a stop where only a
/// row's name says so, and for a frame, whose rows keep the caller's numbers.
std::vector<Index> find_totals(Draft& draft);

/// Leaves out the columns of numbers that only name rows or samples. Those that repeat are added to `spare`.
void drop_numbered_ids(Draft& draft, std::vector<SpareColumn>& spare);

/// Beside a true spectrum, leaves out the other columns, from `columns` too.
void drop_extras(Draft& draft, FeatureColumns& columns);

/// Calls for a stop where a number seems to stand for a missing value, and tells where values are missing.
void check_gaps(Draft& draft);

/// Calls for a stop where a column is a copy or a recoding of the target.
void check_restating(Draft& draft);

}  // namespace foldspan::io
