#pragma once

#include <foldspan/dataset.hpp>

namespace foldspan::data {

/// The distinct labels, sorted as numbers if all are numbers, else by bytes.
std::vector<std::string> sorted_classes(const std::vector<std::string>& labels);

/// Ungrouped rows with these values.
Observations observe_values(std::vector<double> targets);

/// Ungrouped rows with these labels, each of which is among `classes`, and the default positive class.
Observations observe_classes(const std::vector<std::string>& labels, std::vector<std::string> classes);

/// The same for indices into `names`. The classes are those that occur.
Observations observe_codes(std::vector<double> codes, const std::vector<std::string>& names);

/// Each row's group is the one of `names` that its code gives, or without codes the one in its own place.
void set_groups(Observations& observations, const std::vector<std::string>& names, std::span<const Index> codes = {});

/// Throws Error unless there are two classes and `label` is one of them.
void set_positive_class(Observations& observations, const std::string& label);

/// How many rows each unit has.
std::vector<double> rows_by_unit(const Observations& observations);

}  // namespace foldspan::data
