#include "base/matrix.hpp"
#include "resample/draws.hpp"
#include "resample/random.hpp"

#include <algorithm>
#include <map>

namespace foldspan::resample {
namespace {

std::vector<std::vector<Index>> rows_by_unit(const Units& units) {
    std::vector<std::vector<Index>> by_unit(units.size());
    std::ranges::for_each(units.rows(), [&](Index row) { by_unit[units.unit_of()[row]].push_back(row); });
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
    double within = 0;
    for (const std::vector<Index>& members : rows_by_unit(Units(labels, rows, false))) {
        if (const std::vector<double> targets = gather(labels.targets, members);
            std::ranges::min(targets) != std::ranges::max(targets)) {
            mixed_units.push_back(labels.units[members.front()]);
            within += variation(targets, labels.task());
        }
    }
    within_units = within > 0 && 2 * within >= variation(labels.targets.first(rows), labels.task());
}

Shuffler::Shuffler(const Labels& labels, std::size_t rows)
    : all_rows_(labels.targets.size()),
      units_(labels, rows, false),
      within_units_(units_.size() < rows && PermutationScheme(labels, rows).within_units),
      by_unit_(units_.size() < rows ? rows_by_unit(units_) : std::vector<std::vector<Index>>()) {}

std::vector<Index> Shuffler::draw(Random random) const {
    std::vector<Index> sources = first_indices(all_rows_);
    if (!within_units_) {
        shuffle(std::span(sources).first(units_.size()), random);
    }
    const std::vector<Index> donors(sources.begin(), sources.begin() + std::ssize(by_unit_));
    for (std::size_t unit = 0; unit < by_unit_.size(); ++unit) {
        std::vector<Index> given = by_unit_[donors[unit]];
        if (within_units_) {
            shuffle(std::span(given), random);
            std::ranges::reverse(given);  // Stored results rely on what each seed gives.
        }
        // A unit that is larger than its donor goes through the donor's rows again.
        for (std::size_t i = 0; i < by_unit_[unit].size(); ++i) {
            sources[by_unit_[unit][i]] = given[i % given.size()];
        }
    }
    return sources;
}

}  // namespace foldspan::resample
