#include "base/lists.hpp"
#include "resample/draws.hpp"
#include "resample/random.hpp"
#include "resample/units.hpp"

#include <algorithm>
#include <map>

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
    if (task == Task::regression) {
        const double mean = sum_over(targets, std::identity()) / count;
        return sum_over(targets, [&](double target) { return (target - mean) * (target - mean); });
    }
    std::map<double, double> class_rows;
    for (const double target : targets) {
        ++class_rows[target];
    }
    return sum_over(class_rows, [&](const auto& entry) { return entry.second * (1 - entry.second / count); });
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

Shuffler::Shuffler(const Labels& labels, std::size_t rows)
    : targets_(labels.targets),
      units_(labels, rows, false),
      within_units_(units_.size() < rows && PermutationScheme(labels, rows).within_units),
      by_unit_(units_.size() < rows ? targets_by_unit(units_, targets_) : std::vector<std::vector<double>>()) {}

void Shuffler::draw(Random random, std::span<double> out) const {
    std::ranges::copy(targets_, out.begin());
    if (by_unit_.empty()) {
        shuffle(out.first(units_.size()), random);
        return;
    }
    std::vector<Index> donors = first_indices(units_.size());
    std::vector<std::vector<double>> mixed = within_units_ ? by_unit_ : std::vector<std::vector<double>>();
    for (std::vector<double>& targets : mixed) {
        shuffle(std::span(targets), random);
        std::ranges::reverse(targets);  // A seed keeps the permutations that it gave in release 0.1.
    }
    if (!within_units_) {
        shuffle(std::span(donors), random);
    }
    std::vector<std::size_t> dealt(units_.size());
    for (std::size_t row = 0; row < units_.rows().size(); ++row) {
        // A unit that is larger than its donor goes through the donor's targets again.
        const Index unit = units_.unit_of()[row];
        const std::vector<double>& targets = (within_units_ ? mixed : by_unit_)[donors[unit]];
        out[row] = targets[dealt[unit]++ % targets.size()];
    }
}

}  // namespace foldspan::resample
