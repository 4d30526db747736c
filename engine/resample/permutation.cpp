#include "resample/permutation.hpp"

#include "resample/shuffle.hpp"
#include "resample/units.hpp"

namespace foldspan::resample {
namespace {

/// Each unit's target, or nothing if some unit has several.
std::vector<double> unit_targets(const Units& units, std::span<const double> targets) {
    std::vector<double> found;
    for (std::size_t row = 0; row < units.rows().size(); ++row) {
        const Index unit = units.unit_of()[row];
        if (unit == found.size()) {
            found.push_back(targets[row]);
        } else if (found[unit] != targets[row]) {
            return {};
        }
    }
    return found;
}

}  // namespace

std::vector<double> permuted_targets(const Labels& labels, std::size_t rows, Random random) {
    const Units units(labels, rows, false);
    const auto& unit_of = units.unit_of();
    std::vector<double> permuted(labels.targets.begin(), labels.targets.end());
    if (auto between = unit_targets(units, labels.targets); !between.empty()) {
        shuffle(std::span(between), random);
        for (std::size_t row = 0; row < rows; ++row) {
            permuted[row] = between[unit_of[row]];
        }
        return permuted;
    }
    std::vector<std::vector<double>> within(units.size());
    for (std::size_t row = 0; row < rows; ++row) {
        within[unit_of[row]].push_back(labels.targets[row]);
    }
    for (auto& targets : within) {
        shuffle(std::span(targets), random);
    }
    for (std::size_t row = 0; row < rows; ++row) {
        permuted[row] = within[unit_of[row]].back();
        within[unit_of[row]].pop_back();
    }
    return permuted;
}

}  // namespace foldspan::resample
