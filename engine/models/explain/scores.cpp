#include "models/explain/scores.hpp"

#include "kernels/orthogonal.hpp"
#include "models/steps/principal_components.hpp"

#include <numeric>

namespace foldspan::models {
namespace {

using Vectors = std::vector<std::vector<double>>;

constexpr std::size_t principal_components = 5;

class Projector {
public:
    Projector(const Training& training, const Context& context, std::span<const Index> samples)
        : training_(training),
          algebra_(context.cpu, context.stop),
          moments_(column_moments(training.features, training.counts)),
          samples_(samples) {}

    [[nodiscard]] const ColumnMoments& moments() const { return moments_; }

    /// One component for each direction: the rows' projections on it, less what the earlier ones hold of those.
    [[nodiscard]] std::vector<Explanation::Component> along(const Vectors& directions) const {
        const Rows features = training_.features;
        const double total = static_cast<double>(features.rows) *
                             std::accumulate(moments_.variances.begin(), moments_.variances.end(), 0.0);
        Vectors basis;
        std::vector<double> lengths;
        for (const std::vector<double>& projections : project(directions)) {
            if (kernels::extend_basis(algebra_, basis, projections)) {
                lengths.push_back(algebra_.dot(basis.back().data(), projections.data(), features.rows));
            }
        }
        std::vector<Explanation::Component> components(basis.size(), {.loadings = std::vector<double>(features.cols)});
        for_each_centred([&](std::size_t row, const std::vector<double>& centred) {
            for (std::size_t k = 0; k < basis.size(); ++k) {
                algebra_.add_scaled(components[k].loadings.data(), basis[k][row] / lengths[k], centred.data(),
                                    centred.size());
            }
        });
        for (std::size_t k = 0; k < basis.size(); ++k) {
            const std::vector<double>& loadings = components[k].loadings;
            components[k].r2x =
                lengths[k] * lengths[k] * algebra_.dot(loadings.data(), loadings.data(), loadings.size()) / total;
            for (const Index row : samples_) {
                components[k].scores.push_back(lengths[k] * basis[k][row]);
            }
        }
        return components;
    }

    /// With one target, only the first weight of PLS is correlated with it, and the later ones are those of OPLS's
    /// orthogonal components.
    [[nodiscard]] std::vector<Explanation::Component> rotated(Vectors weights) const {
        std::ranges::rotate(weights, weights.begin() + 1);
        std::vector<Explanation::Component> components = along(weights);
        if (components.size() < weights.size()) {
            return {};
        }
        std::ranges::rotate(components, components.end() - 1);
        for (std::size_t k = 0; k < components.size(); ++k) {
            components[k].name = k == 0 ? "predictive" : "orthogonal " + std::to_string(k);
        }
        return components;
    }

    /// Turns a direction so that projections on it rise with the target, or with the positive class.
    void orient(std::vector<double>& direction) const {
        const std::vector<double> projections = project({direction}).front();
        double covariance = 0;
        for (std::size_t row = 0; row < projections.size(); ++row) {
            const double target = training_.targets[row];
            const double is_positive = target == static_cast<double>(training_.positive) ? 1 : 0;
            covariance += projections[row] * (training_.classes > 0 ? is_positive : target - training_.targets[0]);
        }
        if (covariance < 0) {
            std::ranges::transform(direction, direction.begin(), std::negate<>());
        }
    }

private:
    void for_each_centred(const auto& visit) const {
        std::vector<double> centred(training_.features.cols);
        for (std::size_t row = 0; row < training_.features.rows; ++row) {
            algebra_.throw_if_stopped();
            std::ranges::transform(training_.features[row], moments_.means, centred.begin(), std::minus<>());
            visit(row, centred);
        }
    }

    [[nodiscard]] Vectors project(const Vectors& directions) const {
        Vectors projections(directions.size(), std::vector<double>(training_.features.rows));
        for_each_centred([&](std::size_t row, const std::vector<double>& centred) {
            for (std::size_t k = 0; k < directions.size(); ++k) {
                projections[k][row] = algebra_.dot(directions[k].data(), centred.data(), centred.size());
            }
        });
        return projections;
    }

    const Training& training_;
    kernels::Algebra algebra_;
    ColumnMoments moments_;
    std::span<const Index> samples_;
};

}  // namespace

void add_components(const Training& training, const ComponentFinder& finder, Context& context,
                    Explanation& explanation) {
    const Projector projector(training, context, explanation.samples.rows);
    const Matrix found = finder ? finder(training, context).rotations
                                : principal_loadings(principal_components, training, projector.moments(), context);
    // The first rotations of PLS span what its first weights do, and those are orthonormal.
    Vectors weights;
    for (std::size_t k = 0; k < found.rows(); ++k) {
        kernels::extend_basis(kernels::Algebra(context.cpu), weights, {found[k].begin(), found[k].end()});
    }
    if (weights.empty()) {
        return;
    }
    if (finder) {
        projector.orient(weights.front());
    }
    explanation.components = projector.along(weights);
    explanation.r2x = 0;
    for (std::size_t k = 0; k < explanation.components.size(); ++k) {
        explanation.components[k].name = (finder ? "PLS " : "PC ") + std::to_string(k + 1);
        explanation.r2x += explanation.components[k].r2x;
    }
    if (finder && training.classes <= 2 && weights.size() > 1) {
        explanation.rotated = projector.rotated(weights);
    }
}

}  // namespace foldspan::models
