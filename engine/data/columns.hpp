#pragma once

#include <foldspan/dataset.hpp>

namespace foldspan {

/// What the reader found in a data set's file, besides its FeatureColumns.
struct FileLayout {
    std::vector<std::string> columns;  ///< All of them, as they are named there.
    std::vector<Index> features;       ///< The column that each feature comes from.
    bool header = false;
    std::vector<std::string> missing{};  ///< With `not_missing`: as in FileFormat.
    std::vector<std::string> not_missing{};
};

}  // namespace foldspan

namespace foldspan::data {

/// The level that a category's empty cells have.
inline constexpr std::string_view blank_level = "(missing)";

/// The columns of each unbroken stretch of a spectrum, in the order of the axis.
using Stretches = std::vector<std::vector<Index>>;

/// Without an axis, all columns but the covariates are one stretch. An axis that runs downwards keeps its direction. If
/// any stretch is shorter than `shortest`, the whole axis is one.
Stretches stretches_of(const FeatureColumns* columns, std::size_t count, std::size_t shortest = 0);

/// Whether there is one stretch, of all `count` columns in their order.
bool is_whole(const Stretches& stretches, std::size_t count);

inline bool is_one_hot(const FeatureColumns* columns, std::size_t col) {
    return columns != nullptr && !columns->levels.empty() && !columns->levels[col].empty();
}

/// The one-hot columns, rising.
std::vector<Index> one_hot_columns(const FeatureColumns* columns);

/// Whether `col` marks a further level of the category of the column before it.
bool continues_category(const FeatureColumns* columns, std::size_t col);

/// The columns of the whole axis, or without one all but the one-hot columns.
std::vector<Index> measured_columns(const FeatureColumns* columns, std::size_t count);

/// Fills each run of missing values along the line between its neighbours, or at an end with the nearest value.
void interpolate(std::span<double> values);

/// What is known of the `kept` ones of `count` columns.
FeatureColumns subset(const FeatureColumns& columns, std::size_t count, std::span<const Index> kept);

/// The name of a column that has none; `column` counts from 0.
std::string unnamed_column(std::size_t column);

/// For `count` features that came from no file: one column for each.
FileLayout plain_layout(const FeatureColumns& columns, std::size_t count);

}  // namespace foldspan::data
