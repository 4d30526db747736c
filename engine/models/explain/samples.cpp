#include "kernels/decompositions.hpp"
#include "models/core/jobs.hpp"
#include "models/explain/findings.hpp"
#include "models/guard/guard.hpp"
#include "models/steps/pca.hpp"

#include <fmt/core.h>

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
        distances[kind] = mapped(all.rows(), [&](std::size_t row) { return all[row][kind]; });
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

using Vectors = std::vector<std::vector<double>>;

constexpr std::size_t principal_components = 5;

std::vector<double> project(const Algebra& algebra, const Selection& rows, std::vector<double> direction) {
    std::vector<double> projections(rows.count);
    algebra.add_dots(rows, {direction.data(), 1, direction.size()}, {projections.data(), 1, projections.size()});
    return projections;
}

/// One component for each direction: the projections of the centred `rows` on it, less what the earlier ones hold of
/// those. `total` is the rows' sum of squares.
std::vector<Explanation::Component> components_along(const Vectors& directions, const Algebra& algebra,
                                                     const Selection& rows, double total,
                                                     std::span<const Index> samples) {
    Vectors basis;
    std::vector<Explanation::Component> components;
    for (const std::vector<double>& direction : directions) {
        const std::vector<double> projections = project(algebra, rows, direction);
        if (!kernels::extend_basis(algebra, basis, projections)) {
            continue;
        }
        const std::vector<double>& unit = basis.back();
        const double length = algebra.dot(unit.data(), projections.data(), unit.size());
        Selection weighted = rows;
        weighted.weights = unit.data();
        const std::vector<double> sums = column_sums(algebra, weighted).values;
        Explanation::Component& component = components.emplace_back();
        component.r2x = algebra.dot(sums.data(), sums.data(), sums.size()) / total;
        component.loadings = mapped(sums, [&](double sum) { return sum / length; });
        component.scores = mapped(samples, [&](Index row) { return length * unit[row]; });
    }
    return components;
}

/// Whether centred projections fall with the target, or with the positive class.
bool fall_with_target(std::span<const double> projections, const Labels& labels) {
    const auto product = [&](std::size_t row) {
        const double is_positive = labels.targets[row] == static_cast<double>(labels.positive) ? 1 : 0;
        return projections[row] * (labels.classes > 0 ? is_positive : labels.targets[row] - labels.targets[0]);
    };
    return sum_over(projections.size(), product) < 0;
}

}  // namespace

Explanation::Samples samples_of(const Model& model, const Training& training, const Context& context,
                                std::vector<std::string>& notes) {
    const std::size_t rows = training.features.rows;
    std::vector<Index> shown = spread_indices(rows, even_sample);
    Explanation::Samples samples;
    const std::string failure = failure_of([&] {
        const auto distances = distances_of(model, training, context);
        const std::array limits{robust_limit(distances[0]), robust_limit(distances[1])};
        for (std::size_t kind = 0; kind < distance_count; ++kind) {
            const std::vector<Index> rising = rows_by(distances[kind]);
            std::ranges::copy_if(std::span(rising).last(std::min(rows, most_beyond_a_limit)), std::back_inserter(shown),
                                 [&](Index row) { return distances[kind][row] > limits[kind]; });
        }
        sort_distinct(shown);
        samples = {.q = gather<double>(distances[0], shown),
                   .t2 = gather<double>(distances[1], shown),
                   .q_limit = limits[0],
                   .t2_limit = limits[1]};
    });
    if (!failure.empty()) {
        notes.push_back(fmt::format("There are no distances Q and T2: {}.", failure));
    }
    samples.rows = std::move(shown);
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
        auto [means, spreads] = column_moments(gather(training.features, rows).view());
        std::ranges::transform(spreads, spreads.begin(), [](double variance) { return std::sqrt(variance); });
        spectra.push_back(
            {classes.empty() ? fmt::format("{:.4g} to {:.4g}", training.targets[rows.front()], highest) : classes[part],
             std::move(means), std::move(spreads)});
    }
    return spectra;
}

void add_components(const Training& training, const ComponentFinder& finder, Context& context,
                    Explanation& explanation) {
    const Algebra algebra(context.cpu, context.stop);
    const ColumnMoments moments = column_moments(training.features, training.counts);
    const Matrix found = finder ? finder(training, context).rotations
                                : principal_loadings(principal_components, training, moments, context);
    // The first rotations of PLS span what its first weights do, and those are orthonormal.
    Vectors weights;
    for (std::size_t k = 0; k < found.rows(); ++k) {
        kernels::extend_basis(algebra, weights, {found[k].begin(), found[k].end()});
    }
    if (weights.empty()) {
        return;
    }
    const Selection rows = kernels::centred(training.features, moments.means.data());
    const double total = static_cast<double>(rows.count) * sum_over(moments.variances, std::identity());
    if (finder && fall_with_target(project(algebra, rows, weights.front()), training)) {
        std::ranges::transform(weights.front(), weights.front().begin(), std::negate<>());
    }
    explanation.components = components_along(weights, algebra, rows, total, explanation.samples.rows);
    explanation.r2x = 0;
    for (std::size_t k = 0; k < explanation.components.size(); ++k) {
        explanation.components[k].name = (finder ? "PLS " : "PC ") + std::to_string(k + 1);
        explanation.r2x += explanation.components[k].r2x;
    }
    if (!finder || training.classes > 2 || weights.size() == 1) {
        return;
    }
    // With one target, only the first weight of PLS is correlated with it, and the later ones are those of OPLS's
    // orthogonal components.
    std::ranges::rotate(weights, weights.begin() + 1);
    const auto rotated = components_along(weights, algebra, rows, total, explanation.samples.rows);
    for (std::size_t k = 0; rotated.size() == weights.size() && k < rotated.size(); ++k) {
        explanation.rotated.emplace_back(k == 0 ? rotated.back() : rotated[k - 1]).name =
            k == 0 ? "predictive" : "orthogonal " + std::to_string(k);
    }
}

}  // namespace foldspan::models
