#include "kernels/decompositions.hpp"
#include "kernels/symmetric.hpp"
#include "models/linear/tall.hpp"

#include <cmath>

namespace foldspan::models::linear {
namespace {

constexpr std::size_t most_iterations = 30;

/// Each row of `vectors` times a symmetric matrix.
Dense times(const Algebra& algebra, const Dense& matrix, const Dense& vectors) {
    const std::vector<double> zeros(matrix.cols());
    Dense products(vectors.rows(), vectors.cols());
    algebra.add_dots(kernels::centred(matrix.block(), zeros.data()), vectors.block(), products.block());
    return products;
}

/// The penalty on each column as it is stored, which scaling changes.
std::vector<double> penalties_of(const Problem& problem, const SplitDesign& design) {
    return mapped(problem.features.cols, [&](std::size_t col) {
        return problem.settings.front() / (design.factors.empty() ? 1 : design.factors[col] * design.factors[col]);
    });
}

/// How one fit differs from that of all rows.
struct Changes {
    Fit* fit;
    std::vector<Index> rows;
    std::vector<double> copies;  ///< Those that each of the rows has beyond one, times its weight.
    std::vector<double> penalties;
    double tolerance;
};

std::optional<Changes> changes_of(const Problem& problem, const ColumnProducts& shared, Fit& fit,
                                  const SplitDesign& design) {
    const Response& response = fit.response();
    const auto rows = static_cast<double>(problem.features.rows);
    const auto cols = static_cast<double>(problem.features.cols);
    const std::vector<double>& squares = shared.design().weighted_sums().squares;
    const double mean_weight = response.total() / response.copies();
    const double trace =
        design.factors.empty() ? std::reduce(squares.begin(), squares.end()) : mean_weight * design.magnitude;
    // No eigenvalue of the preconditioned system lies below alpha over the trace, which bounds the error left.
    Changes changes{&fit,
                    other_rows(response.rows(), problem.features.rows),
                    {},
                    penalties_of(problem, design),
                    1e-8 * std::min(problem.settings.front() / trace, 1e-3)};
    changes.copies = mapped(changes.rows, [&](Index row) { return -response.labels().weight(row); });
    for (std::size_t i = 0; !response.is_once() && i < response.rows().size(); ++i) {
        if (response.counts()[i] > 1) {
            changes.rows.push_back(response.rows()[i]);
            changes.copies.push_back((response.counts()[i] - 1) * response.copy_weight(i));
        }
    }
    const double spread = fit.algebra().dot(changes.copies.data(), changes.copies.data(), changes.copies.size());
    const double iterations = std::log(changes.tolerance) / std::log(std::sqrt(cols * spread) / (rows * mean_weight));
    // An iteration costs as much as so many columns of products, and more once the rows leave the cache.
    const double cost =
        (static_cast<double>(changes.rows.size()) * cols < 1e6 ? 8 : 16) * static_cast<double>(response.width());
    const bool pays = iterations > 0 && iterations < most_iterations - 10 && iterations * cost < cols &&
                      2 * response.rows().size() > problem.features.rows;
    return pays && shared.design().has_weights_of(response.labels()) && is_trusted(problem.settings.front(), trace) &&
                   !contains(design.factors, 0.0)
               ? std::optional(std::move(changes))
               : std::nullopt;
}

void solve(const ColumnProducts& shared, const Dense& inverse, const Changes& changes, const Dense& targets) {
    constexpr std::size_t stretch = 12;
    Fit& fit = *changes.fit;
    const Algebra& algebra = fit.algebra();
    const std::size_t cols = inverse.cols();
    const double total = fit.response().total();
    const Selection changed = select_rows(shared.design().all(), changes.rows, changes.copies.data());
    std::vector<double> means = shared.design().weighted_sums().values;
    algebra.add_rows(changed, means.data());
    std::ranges::transform(means, means.begin(), [total](double sum) { return sum / total; });

    Dense dots(targets.rows(), stretch);
    const auto hessian = [&](const Dense& vectors) {
        algebra.throw_if_stopped();
        Dense products = times(algebra, shared.total(), vectors);
        for (std::size_t first = 0; first < changed.count; first += stretch) {
            Selection part = changed.rows_from(first, stretch);
            std::fill_n(dots[0], dots.rows() * dots.block().stride, 0.0);
            algebra.add_dots(part, vectors.block(), dots.block());
            for (std::size_t i = 0; i < vectors.rows(); ++i) {
                std::transform(dots[i], dots[i] + part.count, changed.weights + first, dots[i], std::multiplies<>());
                part.weights = dots[i];
                algebra.add_rows(part, products[i]);
            }
        }
        for (std::size_t i = 0; i < vectors.rows(); ++i) {
            const double along = total * algebra.dot(means.data(), vectors[i], cols);
            for (std::size_t col = 0; col < cols; ++col) {
                products[i][col] += changes.penalties[col] * vectors[i][col] - along * means[col];
            }
        }
        return products;
    };
    Dense gradient(targets.rows(), cols);
    add(algebra, gradient, -1, targets);
    const kernels::Descent found = kernels::descend(
        algebra, hessian, [&](const Dense& vectors) { return times(algebra, inverse, vectors); }, std::move(gradient),
        changes.tolerance * changes.tolerance, most_iterations);
    fit.serve({algebra, shared.design().all(), means.data(), found.step.block(), fit.response().decoder()},
              {found.has_converged});
}

}  // namespace

Dense tall_preconditioner(const Problem& problem, const ColumnProducts& shared) {
    const auto [method, relative, balance, covariates] = problem.recipe;
    if (method != Method::ridge || relative || balance || problem.settings.size() > 1 || problem.features.cols < 64 ||
        problem.folding.moves_rows() || shared.total().rows() == 0 || shared.units() != nullptr) {
        return {};
    }
    const Algebra algebra = problem.algebra();
    const Split all = whole_split(problem.features.rows);
    const std::vector<double> penalties = penalties_of(problem, shared.design().for_split(algebra, {{}, all}).value());
    Dense system = shared.total();
    const std::vector<double>& sums = shared.design().weighted_sums().values;
    const double weight = RowWeights({.weights = problem.weights}, all).total();
    for (std::size_t col = 0; col < penalties.size(); ++col) {
        algebra.add_scaled(system[col], -sums[col] / weight, sums.data(), sums.size());
        system[col][col] += penalties[col];
    }
    const bool is_finite = std::isfinite(std::reduce(penalties.begin(), penalties.end()));
    return is_finite ? kernels::shifted_inverse(algebra, system.block(), 0) : Dense();
}

void serve_by_gradients(const Problem& problem, const ColumnProducts& shared, const Dense& inverse, std::span<Fit> fits,
                        std::span<const std::optional<SplitDesign>> designs) {
    const SplitDesign unscaled;
    std::vector<Changes> served;
    std::vector<WeightedRows> rows;
    for (std::size_t i = 0; inverse.rows() > 0 && i < fits.size(); ++i) {
        if (std::optional<Changes> changes = changes_of(problem, shared, fits[i], designs[i].value())) {
            served.push_back(std::move(*changes));
            rows.push_back({.response = &fits[i].response(), .design = &unscaled, .with_features = false});
        }
    }
    const Algebra& algebra = fits.front().algebra();
    const std::vector<CrossProducts> products = shared.for_fits(algebra, rows);
    algebra.for_each(served.size(), [&](std::size_t i) { solve(shared, inverse, served[i], products[i].targets); });
}

}  // namespace foldspan::models::linear
