#pragma once

#include "data/inspection.hpp"
#include "io/datasets/coding.hpp"

namespace foldspan::io {

/// The names, one-hot levels and spectral axis of the features that `coding` makes of a file's columns. A one-hot
/// feature is named "column=level".
FeatureColumns feature_columns(const Coding& coding, const std::vector<std::string>& column_names, Remarks& remarks);

struct CodedFeatures {
    Features values{};
    std::shared_ptr<const void> owner{};
    double* own_copy = nullptr;                ///< The same values, if they were copied and nobody else has them yet.
    std::optional<data::Extremes> extremes{};  ///< Where they had to be found anyway.
};

/// The features of some rows. A gap is NaN, in each of its column's features, unless it has a level. A level that the
/// coding lacks is 0 in each, with a warning. A frame's numbers keep their type unless they need a change, and are used
/// where they lie if all are wanted.
CodedFeatures read_features(const Table& table, std::span<const Index> rows, const Coding& coding, Remarks& remarks);

/// Takes some columns, by their places in `coding`, out of it and out of the features that were read with it.
void drop_columns(const std::vector<std::size_t>& dropped, const Table& table, std::span<const Index> rows,
                  Coding& coding, CodedFeatures& features);

}  // namespace foldspan::io
