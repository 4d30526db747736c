#pragma once

#include <foldspan/dataset.hpp>

#include <functional>

namespace foldspan::data {

/// The distinct labels, sorted as numbers if all are numbers, else by bytes.
std::vector<std::string> sorted_classes(const std::vector<std::string>& labels);

/// Ungrouped rows with these values.
Observations observe_values(std::vector<double> targets);

/// Ungrouped rows with these labels, each of which is among `classes`, and the default positive class.
Observations observe_classes(const std::vector<std::string>& labels, std::vector<std::string> classes);

/// As observe_classes(), for indices into `names`. The classes are those that occur.
Observations observe_codes(std::vector<double> codes, const std::vector<std::string>& names);

/// Each row's group is the one of `names` that its code gives, or without codes the one in its own place.
void set_groups(Observations& observations, const std::vector<std::string>& names, std::span<const Index> codes = {});

/// Throws Error unless there are two classes and `label` is one of them.
void set_positive_class(Observations& observations, const std::string& label);

/// Throws Error for one that is missing or negative, and names its row by `place`.
void check_weights(std::span<const double> weights, const std::function<std::string(std::size_t row)>& place);

/// Throws Error as check_weights() does.
void set_weights(Observations& observations, std::vector<double> weights);

/// See Observations::relative_weights.
std::vector<double> relative_weights(std::span<const double> weights);

/// An empty value is a subgroup too. Throws Error if they are too many.
Subgroups subgroups_of(std::string column, std::vector<std::string> values);

/// Each row's value; all are empty if there are no subgroups.
std::vector<std::string> values_of(const Subgroups& subgroups, std::size_t rows);

/// The observations of these rising rows alone.
Observations subset(const Observations& all, std::span<const Index> rows);

/// The relative weight of each unit's rows, or without `weighs` their number.
std::vector<double> weight_by_unit(const Observations& observations, bool weighs = true);

}  // namespace foldspan::data
