#pragma once

#include "base/matrix.hpp"

#include <foldspan/result.hpp>

namespace foldspan::data {

inline Features features_of(const Dataset& data) { return Features(data.matrix()); }

/// Throws Error unless the view has a row, and data for any columns.
void require_shape(const MatrixView& features);

/// The view's own memory if that is dense and row-major. Otherwise a copy in the same type, which `owner` then holds.
Features dense_features(const MatrixView& features, std::shared_ptr<const void>& owner);

/// The number of NaNs. Throws Error for an infinity.
std::size_t count_gaps(Features features);

/// For each column. Gaps are passed over.
struct Extremes {
    explicit Extremes(Features values);
    [[nodiscard]] double largest_size() const {
        return most_of(most.size(), [&](std::size_t col) { return std::max(-least[col], most[col]); });
    }

    std::vector<double> least;
    std::vector<double> most;
    std::vector<Index> gaps;
};

/// The memory that the features take: none if they are a file's own pages.
std::size_t held_bytes(const Dataset& data);

/// Throws Error if the features come from a mapped file, and that has changed since it was read. Work on them calls
/// this before any of its numbers are used or stored.
void require_unchanged(const Dataset& data);

/// All of a summary that needs no features. The last `test_rows` rows are not counted.
DataSummary summarise_rows(const Source& source, const Observations& observations, std::size_t test_rows = 0);

/// As summarise_rows(), with the features' shape, and a checksum of all features, targets, units, times and weights.
DataSummary summarise_data(const Dataset& data, std::size_t test_rows = 0);

/// Throws Error if the target, or every feature, is so small that its powers would round to zero.
void check_magnitudes(const Dataset& data);

/// The rows of `data`, then those of `test`, with the classes of both. Throws Error if their columns or tasks differ,
/// or if they share samples. Messages call `test` by its `role`.
Dataset join_test_set(const Dataset& data, const Dataset& test, std::string_view role = "the test set");

}  // namespace foldspan::data
