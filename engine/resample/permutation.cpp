#include "resample/draws.hpp"
#include "resample/random.hpp"
#include "resample/units.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace foldspan::resample {
namespace {

std::vector<std::vector<double>> targets_by_unit(const Units& units, std::span<const double> targets) {
    std::vector<std::vector<double>> by_unit(units.size());
    for (std::size_t row = 0; row < units.rows().size(); ++row) {
        by_unit[units.unit_of()[row]].push_back(targets[row]);
    }
    return by_unit;
}

/// The sum of squares about the mean. For classes, it is that of their indicator columns.
double variation(std::span<const double> targets, Task task) {
    const auto count = static_cast<double>(targets.size());
    double squares = 0;
    if (task == Task::regression) {
        const double mean = std::accumulate(targets.begin(), targets.end(), 0.0) / count;
        for (const double target : targets) {
            squares += (target - mean) * (target - mean);
        }
        return squares;
    }
    std::map<double, double> class_rows;
    for (const double target : targets) {
        ++class_rows[target];
    }
    for (const auto& [label, rows] : class_rows) {
        squares += rows * (1 - rows / count);
    }
    return squares;
}

}  // namespace

PermutationScheme::PermutationScheme(const Labels& labels, std::size_t rows) {
    const Units units(labels, rows, false);
    const auto by_unit = targets_by_unit(units, labels.targets);
    double within = 0;
    // Units are numbered as they first appear.
    for (std::size_t row = 0, next = 0; row < rows; ++row) {
        if (units.unit_of()[row] == next) {
            const std::vector<double>& targets = by_unit[next++];
            if (std::ranges::min(targets) != std::ranges::max(targets)) {
                mixed_units.push_back(labels.units[row]);
                within += variation(targets, labels.task());
            }
        }
    }
    within_units = within > 0 && 2 * within >= variation(labels.targets.first(rows), labels.task());
}

std::vector<double> permuted_targets(const Labels& labels, std::size_t rows, Random random) {
    const Units units(labels, rows, false);
    auto by_unit = targets_by_unit(units, labels.targets);
    if (PermutationScheme(labels, rows).within_units) {
        for (auto& targets : by_unit) {
            shuffle(std::span(targets), random);
            std::ranges::reverse(targets);  // A seed keeps the permutations that it gave in release 0.1.
        }
    } else {
        shuffle(std::span(by_unit), random);
    }
    std::vector<double> permuted(labels.targets.begin(), labels.targets.end());
    std::vector<std::size_t> dealt(units.size());
    for (std::size_t row = 0; row < rows; ++row) {
        // A unit that is larger than its donor goes through the donor's targets again.
        const Index unit = units.unit_of()[row];
        permuted[row] = by_unit[unit][dealt[unit]++ % by_unit[unit].size()];
    }
    return permuted;
}

}  // namespace foldspan::resample
