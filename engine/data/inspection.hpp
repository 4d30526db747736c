#pragma once

#include <foldspan/dataset.hpp>
#include <foldspan/result.hpp>

namespace foldspan::data {

/// The shape, classes and notices of the data, with a checksum of features, targets, units and times.
FOLDSPAN_API DataSummary summarise_data(const Dataset& data);

/// The reader's warnings, and one about identical rows in different units.
std::vector<std::string> data_warnings(const Dataset& data);

/// The rows of `data`, then those of `test`, with the classes of both. Throws Error if their columns or tasks differ.
/// Warnings call `test` by its `role`.
Dataset join_test_set(const Dataset& data, const Dataset& test, std::string_view role = "the test set");

}  // namespace foldspan::data
