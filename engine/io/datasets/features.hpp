#pragma once

#include "base/matrix.hpp"
#include "io/datasets/coding.hpp"

namespace foldspan::io {

/// The names, one-hot levels and spectral axis of the features that `coding` makes of a file's columns. A one-hot
/// feature is named "column=level".
FeatureColumns feature_columns(const Coding& coding, const std::vector<std::string>& column_names);

struct CodedFeatures {
    Features values{};
    std::shared_ptr<const void> owner{};
};

/// The features of some rows. A gap is NaN, in each of its column's features; a level that the coding lacks is 0 in
/// each, with a warning. A frame's numbers keep their type unless they need a change, and are used where they lie if
/// all are wanted.
CodedFeatures read_features(const Table& table, std::span<const Index> rows, const Coding& coding, Remarks& remarks);

/// Warns of what reads cleanly but spoils an evaluation: columns that count rows or restate the target, numbers that
/// stand for gaps, and a last row of totals. Also tells which columns have gaps.
void report_suspects(const Inputs& inputs, const Roles& roles, const Outcomes& outcomes, const Coding& coding,
                     Features features, Remarks& remarks);

}  // namespace foldspan::io
