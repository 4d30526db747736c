#pragma once

#include <foldspan/matrix.hpp>

#include <vector>

namespace foldspan::models {

/// How far one fit missed on rows that it had not seen. Each unit weighs 1, shared among its rows.
class ConformityScores {
public:
    ConformityScores() = default;
    ConformityScores(std::span<const double> sizes, std::span<const Index> units);

    /// Rising.
    [[nodiscard]] const std::vector<double>& sizes() const { return sizes_; }
    /// The weight of the first `count` sizes.
    [[nodiscard]] double weight_of_first(std::size_t count) const { return weights_[count]; }
    [[nodiscard]] std::size_t units() const { return units_; }

private:
    std::vector<double> sizes_;
    std::vector<double> weights_{0};
    std::size_t units_ = 0;
};

/// The fewest units that give an interval of this level an end.
std::size_t units_needed(double level);

/// Among all `offsets[fit] + size`, the least value with a weight of level x (units + 1) at or below it; infinite if
/// there is none. No unit belongs to two fits. It reads a few sizes of each fit, not all.
double conformal_bound(std::span<const ConformityScores> fits, std::span<const double> offsets, double level);

}  // namespace foldspan::models
