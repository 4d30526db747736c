#include "kernels/decompositions.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/linear/ridge_system.hpp"
#include "models/penalised/learner.hpp"

#include <cmath>

namespace foldspan::models::penalised {
namespace {

/// The classes' weights and means, and the sums of products about those means.
struct Scatter {
    Scatter(const Algebra& algebra, const Cases& cases)
        : totals(cases.present.size()), means(totals.size(), cases.cols()) {
        const auto label_of = [&](std::size_t i) { return static_cast<std::size_t>(cases.targets[i]); };
        for (std::size_t i = 0; i < cases.size(); ++i) {
            totals[label_of(i)] += cases.weights[i];
        }
        Dense within(cases.cols(), cases.size());
        for (std::size_t col = 0; col < cases.cols(); ++col) {
            for (std::size_t i = 0; i < cases.size(); ++i) {
                means[label_of(i)][col] += cases.weights[i] * cases.columns[col][i] / totals[label_of(i)];
            }
            for (std::size_t i = 0; i < cases.size(); ++i) {
                within[col][i] = cases.columns[col][i] - means[label_of(i)][col];
            }
        }
        products = weighted_products(algebra, within.block(), cases.weights);
        diagonal = mapped(cases.cols(), [&](std::size_t col) { return products[col][col]; });
    }

    std::vector<double> totals;
    Dense means;
    Dense products;
    std::vector<double> diagonal;
};

std::vector<Solution> solve(const Cases& cases, std::span<const double> shrinkages, Context& context) {
    const Algebra algebra(context.cpu, context.stop);
    const Scatter scatter(algebra, cases);
    const std::size_t classes = cases.present.size();
    const double trace = std::accumulate(scatter.diagonal.begin(), scatter.diagonal.end(), 0.0);
    // The shrunk covariance is (1 - s) (products + penalty I) / total, and full shrinkage is its limit.
    const auto unshrunk = [&](std::size_t place) { return std::max(1 - shrinkages[place], 1e-13); };
    const std::vector<double> penalties = mapped(shrinkages.size(), [&](std::size_t place) {
        return shrinkages[place] * trace / static_cast<double>(cases.features) / unshrunk(place);
    });
    const linear::Solutions found = linear::solve_ridge(
        algebra, {scatter.products.block(), scatter.means.block(), scatter.diagonal, trace}, penalties);

    std::vector<Solution> solutions;
    for (std::size_t place = 0; place < penalties.size(); ++place) {
        const Block directions = found.rows.block().rows_from(place * classes, classes);
        if (!found.trusted[place]) {
            kernels::solve_symmetric(scatter.products.block(), penalties[place], scatter.means.block(), directions);
        }
        Dense scores(classes, cases.cols() + 1);
        for (std::size_t label = 0; label < classes; ++label) {
            algebra.add_scaled(scores[label], cases.total / unshrunk(place), directions[label], cases.cols());
            scores[label][cases.cols()] = std::log(scatter.totals[label] / cases.total) -
                                          algebra.dot(scores[label], scatter.means[label], cases.cols()) / 2;
        }
        solutions.push_back(as_solution(std::move(scores)));
    }
    return solutions;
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
