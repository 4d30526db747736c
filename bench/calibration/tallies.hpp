#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>

namespace foldspan::calibration {

/// Sums over data sets, or for prediction sets over new rows. What a hit and a size are depends on the key.
struct Sums {
    double sets = 0;
    double hits = 0;  ///< The interval covered, or the test rejected. For prediction intervals, the share covered.
    double size = 0;  ///< The interval's width. For prediction intervals, the square of the share covered.

    [[nodiscard]] double rate() const { return hits / sets; }
    [[nodiscard]] double mean_size() const { return size / sets; }
};

/// By plan, method and metric.
using Key = std::array<std::string, 3>;
using Tallies = std::map<Key, Sums>;

void add(Tallies& tallies, const Key& key, const Sums& sums);

/// The file appears whole or not at all, so that a stopped study resumes with the cell it was in.
void save(const Tallies& tallies, const std::filesystem::path& path);
Tallies load(const std::filesystem::path& path);

}  // namespace foldspan::calibration
