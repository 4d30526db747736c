#include "models/penalised/centroids.hpp"

#include <ranges>
#include "models/core/built_in_learner.hpp"
#include "models/linear/plain.hpp"
#include "models/penalised/learner.hpp"

namespace foldspan::models::penalised {
namespace {

/// Of a squared distance to a class's mean, only a linear part differs between the classes. It is a sum over the
/// components, whose scores are uncorrelated.
void add_component(const Algebra& algebra, const Cases& cases, std::span<const double> rotation, bool mahalanobis,
                   Dense& by_class) {
    std::vector<double> scores(cases.size());
    for (std::size_t col = 0; col < cases.cols(); ++col) {
        algebra.add_scaled(scores.data(), rotation[col], cases.columns[col], scores.size());
    }
    std::vector<double> sums(by_class.rows());
    std::vector<double> totals(by_class.rows());
    double variance = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
        sums[static_cast<std::size_t>(cases.targets[i])] += cases.weights[i] * scores[i];
        totals[static_cast<std::size_t>(cases.targets[i])] += cases.weights[i];
        variance += cases.weights[i] * scores[i] * scores[i] / cases.total;
    }
    for (std::size_t label = 0; label < by_class.rows(); ++label) {
        const double mean = sums[label] / totals[label];
        const double slope = mean / (mahalanobis ? variance : 1);
        algebra.add_scaled(by_class[label], slope, rotation.data(), cases.cols());
        by_class[label][cases.cols()] -= slope * mean / 2;
    }
}

}  // namespace

Model plsda_by_centroids(const PlsdaOptions& options, bool mahalanobis) {
    const auto solve = [=](const Cases& cases, std::span<const double> counts, Context& context) {
        const Algebra algebra(context.cpu, context.stop);
        const linear::Response response(cases.labels, cases.split.train, cases.split.counts, options.balance,
                                        linear::Coding::zero_one);
        const Matrix rotations = linear::pls_components(algebra, linear::Design(algebra, cases.rows, response),
                                                        response.root_weighted(), std::ranges::max(counts))
                                     .rotations;
        std::vector<Solution> solutions(counts.size());
        Dense by_class(cases.present.size(), cases.cols() + 1);
        std::size_t added = 0;
        const std::vector<std::size_t> falling = falling_order(counts);
        for (const std::size_t place : std::views::reverse(falling)) {
            for (; added < rotations.rows() && static_cast<double>(added) < counts[place]; ++added) {
                add_component(algebra, cases, rotations[added], mahalanobis, by_class);
            }
            solutions[place] = as_solution(by_class);
        }
        return solutions;
    };
    return make_model({{"plsda", {setting("rule", mahalanobis ? "mahalanobis" : "centroid")}},
                       serving_classes(Output::scores),
                       options.balance,
                       true,
                       solve,
                       plsda(options)},
                      "components", static_cast<double>(options.components));
}

}  // namespace foldspan::models::penalised
