#include "models/explain/samples.hpp"

#include "base/indices.hpp"
#include "base/matrix.hpp"
#include "models/core/jobs.hpp"
#include "models/guard/guard.hpp"
#include "models/steps/moments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace foldspan::models {
namespace {

constexpr std::size_t folds = 5;
constexpr std::size_t even_sample = 1000;
constexpr std::size_t most_beyond_a_limit = 100;

/// The guard's limits are ranks, which the very rows that are sought would raise. These are robust, on the scale of
/// cube roots, where a sum of squares is nearly normal. Undefined if most distances are equal.
double robust_limit(std::vector<double> distances) {
    constexpr double deviations = 3.5 * 1.4826;
    std::ranges::transform(distances, distances.begin(), [](double distance) { return std::cbrt(distance); });
    const double centre = median_of(distances);
    std::ranges::transform(distances, distances.begin(), [&](double root) { return std::abs(root - centre); });
    const double spread = median_of(distances);
    return spread > 0 ? std::pow(centre + deviations * spread, 3) : undefined;
}

/// For all rows. Those that no fold held out get their distances from the fit to the sample.
std::array<std::vector<double>, distance_count> distances_of(const Model& model, const Training& training,
                                                             const Context& context) {
    const HeldOutDistances held_out = held_out_distances(model, training, folds, context);
    Matrix all(training.features.rows, distance_count);
    if (held_out.rows.size() < all.rows()) {
        held_out.whole->predict(training.features, all.mutable_view());
    }
    std::array<std::vector<double>, distance_count> distances;
    for (std::size_t kind = 0; kind < distance_count; ++kind) {
        for (std::size_t row = 0; row < all.rows(); ++row) {
            distances[kind].push_back(all[row][kind]);
        }
        for (std::size_t i = 0; i < held_out.rows.size(); ++i) {
            distances[kind][held_out.rows[i]] = held_out.values[kind][i];
        }
    }
    return distances;
}

std::vector<Index> rows_by(std::span<const double> values) {
    std::vector<Index> rows = first_indices(values.size());
    std::ranges::stable_sort(rows, {}, [&](Index row) { return values[row]; });
    return rows;
}

}  // namespace

Explanation::Samples samples_of(const Model& model, const Training& training, const Context& context,
                                std::vector<std::string>& notes) {
    const std::size_t rows = training.features.rows;
    std::set<Index> shown;
    for (std::size_t i = 0; i < even_sample; ++i) {
        shown.insert(static_cast<Index>(i * rows / even_sample));
    }
    Explanation::Samples samples;
    const std::string failure = failure_of([&] {
        const auto distances = distances_of(model, training, context);
        const std::array limits{robust_limit(distances[0]), robust_limit(distances[1])};
        for (std::size_t kind = 0; kind < distance_count; ++kind) {
            const std::vector<Index> rising = rows_by(distances[kind]);
            std::ranges::copy_if(std::span(rising).last(std::min(rows, most_beyond_a_limit)),
                                 std::inserter(shown, shown.end()),
                                 [&](Index row) { return distances[kind][row] > limits[kind]; });
        }
        const std::vector<Index> picked(shown.begin(), shown.end());
        samples = {.q = gather<double>(distances[0], picked),
                   .t2 = gather<double>(distances[1], picked),
                   .q_limit = limits[0],
                   .t2_limit = limits[1]};
    });
    if (!failure.empty()) {
        notes.push_back(fmt::format("There are no distances Q and T2: {}.", failure));
    }
    samples.rows.assign(shown.begin(), shown.end());
    samples.targets = gather(training.targets, samples.rows);
    return samples;
}

std::vector<Explanation::Spectrum> mean_spectra(const Training& training, std::span<const std::string> classes) {
    const std::vector<Index> rising = rows_by(training.targets);
    const std::size_t parts = classes.empty() ? 3 : classes.size();
    std::vector<Explanation::Spectrum> spectra;
    for (std::size_t part = 0, first = 0; part < parts; ++part) {
        const double highest = classes.empty() ? training.targets[rising[((part + 1) * rising.size() - 1) / parts]]
                                               : static_cast<double>(part);
        const auto after =
            std::ranges::upper_bound(rising, highest, {}, [&](Index row) { return training.targets[row]; });
        const std::span<const Index> rows(rising.begin() + static_cast<std::ptrdiff_t>(first), after);
        first += rows.size();
        if (rows.empty()) {
            continue;
        }
        auto [means, spreads] =
            column_moments(gather(training.features, rows).view(), std::vector<Index>(rows.size(), 1));
        std::ranges::transform(spreads, spreads.begin(), [](double variance) { return std::sqrt(variance); });
        spectra.push_back(
            {classes.empty() ? fmt::format("{:.4g} to {:.4g}", training.targets[rows.front()], highest) : classes[part],
             std::move(means), std::move(spreads)});
    }
    return spectra;
}

}  // namespace foldspan::models
