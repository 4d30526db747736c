#include "data/profile.hpp"

#include "data/columns.hpp"
#include "data/inspection.hpp"

#include <array>
#include <cmath>

namespace foldspan::data {
namespace {

constexpr std::size_t fewest_channels = 10;

/// Of the places that were sampled.
struct Smoothness {
    std::size_t channels = 0;
    double correlation = 0;   ///< Of neighbours: a third reach this. The rest may be a noisy baseline.
    double error = HUGE_VAL;  ///< The median squared error of interpolating, over that of the column's mean.
};

/// For rows of three neighbouring values.
Smoothness smoothness_at(const Matrix& values) {
    const std::vector<Index> rows = indices_where(
        values.rows(), [&](Index row) { return !std::isnan(values[row][0] + values[row][1] + values[row][2]); });
    const auto mean_of = [&](const auto& term) {
        return sum_over(rows, [&](Index row) { return term(values[row]); }) / static_cast<double>(rows.size());
    };
    const std::array means{mean_of([](auto row) { return row[0]; }), mean_of([](auto row) { return row[1]; })};
    const auto covariance = [&](std::size_t a, std::size_t b) {
        return mean_of([&](auto row) { return (row[a] - means.at(a)) * (row[b] - means.at(b)); });
    };
    const double error = mean_of([](auto row) { return std::pow(row[1] - (row[0] + row[2]) / 2, 2); });
    return {rows.size() >= 8 ? 3U : 0U, covariance(0, 1) / std::sqrt(covariance(0, 0)) / std::sqrt(covariance(1, 1)),
            error / covariance(1, 1)};
}

double quantile_of(std::vector<double> values, double share) {
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
}

Smoothness smoothness_of(Features features, const FeatureColumns& columns) {
    const std::vector<Index> axis = measured_columns(&columns, features.cols);
    const std::vector<Index> rows = spread_indices(features.rows, 64);
    const std::vector<Index> firsts = spread_indices(axis.size() < fewest_channels ? 0 : axis.size() - 2, 64);
    std::vector<Smoothness> places = mapped(
        firsts, [&](Index first) { return smoothness_at(gather(features, rows, std::span(axis).subspan(first, 3))); });
    std::erase_if(places,
                  [](const auto& own) { return own.channels == 0 || !std::isfinite(own.correlation + own.error); });
    if (places.empty()) {
        return {};
    }
    return {axis.size(), quantile_of(mapped(places, &Smoothness::correlation), 2.0 / 3),
            quantile_of(mapped(places, &Smoothness::error), 0.5)};
}

/// Whether the positions are more than small whole numbers in a row.
bool has_real_axis(const FeatureColumns& columns) {
    const std::vector<double> places = items_where(columns.positions, [](double place) { return !std::isnan(place); });
    if (places.size() < 2) {
        return false;
    }
    const double least = std::ranges::min(places);
    return least >= 100 || least != std::floor(least) || std::abs(places[1] - places[0]) != 1;
}

bool is_smooth(const Smoothness& found, const FeatureColumns& columns) {
    return found.error < 0.02 || (found.correlation >= 0.8 && has_real_axis(columns));
}

}  // namespace

bool is_true_spectrum(Features features, const FeatureColumns& columns) {
    const Smoothness found = columns.positions.empty() ? Smoothness() : smoothness_of(features, columns);
    return is_smooth(found, columns) && (found.channels >= 30 || has_real_axis(columns));
}

bool interpolates_well(Features features, const FeatureColumns& columns) {
    const Smoothness found = smoothness_of(features, columns);
    return is_smooth(found, columns) && found.error < 1;
}

bool has_mixed_units(Features features, const FeatureColumns& columns) {
    const Matrix sample = gather(features, spread_indices(features.rows, 512), spread_indices(features.cols, 256));
    const Extremes extremes(sample.view());
    std::vector<double> ranges =
        mapped(sample.cols(), [&](std::size_t col) { return extremes.most[col] - extremes.least[col]; });
    std::erase_if(ranges, [](double range) { return range <= 0; });
    return !ranges.empty() && std::ranges::max(ranges) > 20 * std::ranges::min(ranges) &&
           !is_smooth(smoothness_of(features, columns), columns);
}

bool has_tied_distances(Features features) {
    const Matrix sample = gather(features, spread_indices(features.rows, 128), spread_indices(features.cols, 64));
    const std::vector<Index> asked = spread_indices(sample.rows(), 16);
    return std::ranges::any_of(asked, [&](Index own) {
        std::vector<double> squares = mapped(sample.rows(), [&](std::size_t row) {
            return sum_over(sample.cols(), [&](std::size_t col) {
                return std::fmax(std::pow(sample[row][col] - sample[own][col], 2), 0);
            });
        });
        std::ranges::sort(squares);
        squares.resize(std::min<std::size_t>(squares.size(), 16));
        return std::ranges::adjacent_find(squares, [](double a, double b) { return b - a <= 1e-12 * b; }) !=
               squares.end();
    });
}

}  // namespace foldspan::data
