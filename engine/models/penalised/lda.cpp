#include "kernels/decompositions.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/linear/ridge_system.hpp"
#include "models/penalised/learner.hpp"

#include <cmath>

namespace foldspan::models::penalised {
namespace {

/// The classes' weights and means, and the sums of products about those means. Only what the covariates leave of the
/// other columns is shrunk.
struct Scatter {
    Scatter(const Algebra& algebra, const Cases& cases)
        : totals(cases.present.size()), means(totals.size(), cases.cols()) {
        const auto label_of = [&](std::size_t i) { return static_cast<std::size_t>(cases.targets[i]); };
        for (std::size_t i = 0; i < cases.size(); ++i) {
            totals[label_of(i)] += cases.weights[i];
        }
        const std::vector<double> roots = mapped(cases.weights, [](double weight) { return std::sqrt(weight); });
        Dense within(cases.cols(), cases.size());
        for (std::size_t col = 0; col < cases.cols(); ++col) {
            for (std::size_t i = 0; i < cases.size(); ++i) {
                means[label_of(i)][col] += cases.weights[i] * cases.columns[col][i] / totals[label_of(i)];
            }
            for (std::size_t i = 0; i < cases.size(); ++i) {
                within[col][i] = (cases.columns[col][i] - means[label_of(i)][col]) * roots[i];
            }
        }
        const std::size_t own = cases.penalised;
        const std::size_t covariates = cases.cols() - own;
        slopes = covariates > 0
                     ? take_out(algebra, within.block().rows_from(own, covariates), within.block().rows_from(0, own))
                     : Dense();
        products = weighted_products(algebra, within.block(), std::vector<double>(cases.size(), 1));
        diagonal = mapped(own, [&](std::size_t col) { return products[col][col]; });
        sides = means;
        for (std::size_t cell = 0; cell < slopes.rows() * totals.size(); ++cell) {
            sides[cell / own][cell % own] -= algebra.dot(slopes[cell % own], means[cell / own] + own, covariates);
        }
        if (covariates > 0) {
            kernels::solve_symmetric(products.block().part(own, own, covariates, covariates), 0,
                                     means.block().part(0, own, totals.size(), covariates),
                                     sides.block().part(0, own, totals.size(), covariates));
        }
    }

    std::vector<double> totals;
    Dense means;
    Dense slopes;  ///< Of each other column on the covariates, within the classes.
    Dense sides;   ///< The means less what the covariates explain, and then the covariates' own directions.
    Dense products;
    std::vector<double> diagonal;
};

std::vector<Solution> solve(const Cases& cases, std::span<const double> shrinkages, Context& context) {
    const Algebra algebra(context.cpu, context.stop);
    const Scatter scatter(algebra, cases);
    const std::size_t classes = cases.present.size();
    const std::size_t own = cases.penalised;
    const Block products = scatter.products.block().part(0, 0, own, own);
    const Block sides = scatter.sides.block().part(0, 0, classes, own);
    const double trace = std::accumulate(scatter.diagonal.begin(), scatter.diagonal.end(), 0.0);
    // The shrunk covariance is (1 - s) (products + penalty I) / total, and full shrinkage is its limit.
    const auto unshrunk = [&](std::size_t place) { return std::max(1 - shrinkages[place], 1e-13); };
    const std::vector<double> penalties = mapped(shrinkages.size(), [&](std::size_t place) {
        return shrinkages[place] * trace / static_cast<double>(cases.features) / unshrunk(place);
    });
    const linear::Solutions found = linear::solve_ridge(algebra, {products, sides, scatter.diagonal, trace}, penalties);

    return mapped(penalties.size(), [&](std::size_t place) {
        const Block directions = found.rows.block().rows_from(place * classes, classes);
        if (!found.trusted[place]) {
            kernels::solve_symmetric(products, penalties[place], sides, directions);
        }
        Dense scores(classes, cases.cols() + 1);
        for (std::size_t label = 0; label < classes; ++label) {
            algebra.add_scaled(scores[label], cases.total / unshrunk(place), directions[label], own);
            algebra.add_scaled(scores[label] + own, cases.total, scatter.sides[label] + own, cases.cols() - own);
            for (std::size_t col = 0; col < scatter.slopes.rows(); ++col) {
                algebra.add_scaled(scores[label] + own, -scores[label][col], scatter.slopes[col], cases.cols() - own);
            }
            scores[label][cases.cols()] = std::log(scatter.totals[label] / cases.total) -
                                          algebra.dot(scores[label], scatter.means[label], cases.cols()) / 2;
        }
        return as_solution(std::move(scores));
    });
}

Model make_lda(const Arguments& given) {
    return make_model(
        {{"lda"}, serving_classes(Output::probabilities), given.flag("balance"), true, solve, {}, Task::classification},
        "shrinkage", given.number("shrinkage"));
}

}  // namespace
}  // namespace foldspan::models::penalised

namespace foldspan::models {

Descriptor describe_lda() {
    return {.name = "lda",
            .meaning = "linear discriminant analysis",
            .citation = "Friedman, 1989",
            .reference =
                "Friedman JH (1989). Regularized discriminant analysis. Journal of the American Statistical "
                "Association 84, 165-175.",
            .parameters = {number_parameter("shrinkage", "[1,0.9,0.6,0.3,0.1,0.01,1e-3,1e-4,1e-5,1e-6]",
                                            "the covariance shrunk by *")
                               .within(0, 1)
                               .going_on("geom(1e-10,1e-7,4)")
                               .simplest(Parameter::Simpler::higher),
                           balance_parameter(), probability_parameter()},
            .make_model = penalised::make_lda};
}

}  // namespace foldspan::models
