#include "base/text.hpp"
#include "metrics/outputs.hpp"
#include "models/compose/adjusted.hpp"
#include "models/core/logits.hpp"
#include "models/core/spec_tree.hpp"
#include "models/core/training.hpp"
#include "models/products/moments.hpp"

#include <Eigen/Cholesky>

#include <utility>

namespace foldspan::models {
namespace {

/// Probabilities from class scores: softmax(slope x score + offset), with one slope and an offset for each class.
/// For two classes this is Platt's scaling.
struct Softmax {
    std::vector<double> means;  ///< Taken off the scores first.
    double slope = 0;
    std::vector<double> offsets;

    /// Turns scores into probabilities, in place.
    void apply(MutableRows scores) const {
        for (std::size_t row = 0; row < scores.rows; ++row) {
            for (std::size_t column = 0; column < scores.cols; ++column) {
                scores[row][column] = slope * (scores[row][column] - means[column]) + offsets[column];
            }
            to_probabilities(scores[row]);
        }
    }
};

/// The loss at a point, with its first and second derivatives.
struct Local {
    double loss = 0;
    Eigen::VectorXd gradient;
    Eigen::MatrixXd hessian;  ///< Its lower half.
};

/// The mean log loss. A point holds the slope and then the offsets of all classes but the first, whose offset is 0.
class Objective {
public:
    Objective(Matrix scores, const Scored& inner, bool balance) : scores_(std::move(scores)), truth_(inner.truth) {
        const Split all = whole_split(truth_.size());
        const Labels labels{.targets = truth_, .classes = scores_.cols(), .weights = inner.weights};
        const RowWeights rows(labels, all, balance);
        sizes_ = RowWeights(without_weights(labels), all).class_sizes();
        shares_ = rows.class_shares();
        weights_ = rows.shares();
    }

    /// The best offsets for a slope of 0: the logarithms of the smoothed class shares.
    [[nodiscard]] Eigen::VectorXd without_slope() const {
        Eigen::VectorXd point = Eigen::VectorXd::Zero(std::ssize(sizes_));
        for (std::size_t column = 0; column < sizes_.size(); ++column) {
            const double share =
                sum_over(sizes_.size(), [&](std::size_t label) { return shares_[label] * target(label, column); });
            point.data()[column] = std::log(share);
        }
        point.array() -= double{point[0]};
        return point;
    }

    [[nodiscard]] Local at(const Eigen::VectorXd& point) const {
        Local local{0, Eigen::VectorXd::Zero(point.size()), Eigen::MatrixXd::Zero(point.size(), point.size())};
        std::vector<double> chances(sizes_.size());
        for (std::size_t row = 0; row < scores_.rows(); ++row) {
            add_row(row, point.data(), chances, local);
        }
        return local;
    }

private:
    [[nodiscard]] double target(std::size_t label, std::size_t column) const {
        const double doubt = 1 / (sizes_[label] + 2);
        return column == label ? 1 - doubt : doubt / static_cast<double>(sizes_.size() - 1);
    }

    void add_row(std::size_t row, const double* point, std::vector<double>& chances, Local& local) const {
        const std::size_t classes = sizes_.size();
        const auto label = static_cast<std::size_t>(truth_[row]);
        const double weight = weights_[row];
        const std::span<const double> scores = scores_[row];
        for (std::size_t column = 0; column < classes; ++column) {
            chances[column] = point[0] * scores[column] + (column > 0 ? point[column] : 0);
            local.loss -= weight * target(label, column) * chances[column];
        }
        local.loss += weight * to_probabilities(chances, true);

        const double expected_score =
            sum_over(classes, [&](std::size_t column) { return chances[column] * scores[column]; });
        double* gradient = local.gradient.data();
        double* hessian = local.hessian.data();
        for (std::size_t column = 0; column < classes; ++column) {
            const double excess = weight * (chances[column] - target(label, column));
            const double mass = weight * chances[column];
            const double lead = scores[column] - expected_score;
            gradient[0] += excess * scores[column];
            hessian[0] += mass * lead * lead;
            if (column > 0) {
                gradient[column] += excess;
                hessian[column] += mass * lead;
                hessian[column * classes + column] += mass;
                for (std::size_t other = column; other < classes; ++other) {
                    hessian[column * classes + other] -= mass * chances[other];
                }
            }
        }
    }

    Matrix scores_;
    std::span<const double> truth_;
    std::vector<double> sizes_;
    std::vector<double> shares_;
    std::vector<double> weights_;  ///< They sum to 1.
};

/// Newton's method with step halving. The loss is convex, so one that rises with the slope at 0 is least there.
Eigen::VectorXd minimise(const Objective& objective) {
    constexpr int most_steps = 200;
    constexpr double converged = 1e-12;
    Eigen::VectorXd point = objective.without_slope();
    Local here = objective.at(point);
    if (here.gradient[0] >= 0) {
        return point;
    }
    Eigen::VectorXd step = here.hessian.ldlt().solve(here.gradient);
    for (int attempt = 0; attempt < most_steps && step.dot(here.gradient) > converged; ++attempt) {
        Local there = objective.at(point - step);
        if (there.loss < here.loss) {
            point -= step;
            here = std::move(there);
            step = here.hessian.ldlt().solve(here.gradient);
        } else {
            step /= 2;
        }
    }
    return point - step;
}

/// As for logistic regression: of two classes, each gets its log odds against the other.
void to_log_odds(const Softmax& softmax, FeatureVectors& vectors) {
    Matrix& slopes = vectors.coefficients;
    if (std::exchange(vectors.has_link, true)) {
        slopes = {};
    }
    for (std::size_t label = 0; label < slopes.rows(); ++label) {
        std::ranges::transform(slopes[label], slopes[label].begin(),
                               [&](double slope) { return softmax.slope * slope; });
        vectors.intercepts[label] =
            softmax.slope * (vectors.intercepts[label] - softmax.means[label]) + softmax.offsets[label];
    }
    if (slopes.rows() == 2) {
        std::ranges::transform(slopes[1], slopes[0], slopes[1].begin(), std::minus());
        std::ranges::transform(slopes[1], slopes[0].begin(), std::negate());
        vectors.intercepts = {vectors.intercepts[0] - vectors.intercepts[1],
                              vectors.intercepts[1] - vectors.intercepts[0]};
    }
}

Adjustment adjustment_of(const Softmax& softmax) {
    return {[softmax](MutableRows scores) { softmax.apply(scores); },
            {"softmax", {{"means", softmax.means}, {"slope", {softmax.slope}}, {"offsets", softmax.offsets}}},
            [softmax](FeatureVectors& vectors) { to_log_odds(softmax, vectors); }};
}

std::unique_ptr<Fitted> load_softmax(const Operator& saved, const Loading& loading) {
    return load_adjusted(saved, loading,
                         adjustment_of({saved.array("means", loading.outputs), saved.number("slope"),
                                        saved.array("offsets", loading.outputs)}));
}

}  // namespace

Adjustment fit_softmax(const Scored& inner, bool balance) {
    const Rows scores = inner.outputs;
    ColumnMoments moments = column_moments(scores);
    const double variance = sum_over(scores.cols, [&](std::size_t column) {
        return is_constant(moments.means[column], moments.variances[column]) ? 0 : moments.variances[column];
    });
    Softmax softmax{std::move(moments.means), 0, std::vector<double>(scores.cols)};
    if (scores.cols < 2) {
        return adjustment_of(softmax);
    }
    const double factor = variance > 0 ? 1 / std::sqrt(variance) : 0;
    Matrix standard(scores.rows, scores.cols);
    for (std::size_t row = 0; row < scores.rows; ++row) {
        for (std::size_t column = 0; column < scores.cols; ++column) {
            standard[row][column] = (scores[row][column] - softmax.means[column]) * factor;
        }
    }
    const Eigen::VectorXd point = minimise(Objective(std::move(standard), inner, balance));
    softmax.slope = point[0] * factor;
    std::copy(point.begin() + 1, point.end(), softmax.offsets.begin() + 1);
    return adjustment_of(softmax);
}

Descriptor describe_softmax() { return {.name = "softmax", .load_model = load_softmax}; }

}  // namespace foldspan::models

namespace foldspan {

Model with_probabilities(const Model& model, const ProbabilityOptions& options) {
    models::checked_inner_folds(options.folds);
    refuse_if(metrics::has_sets(model.traits().classification.value_or(Output::scores)),
              "model {} has prediction sets. Add the probabilities before the sets", in_quotes(model.name()));
    const auto fit = [balance = options.balance](const Scored& inner, Context& /*context*/) {
        return models::fit_softmax(inner, balance);
    };
    const SpecTree node{"softmax",
                        {models::setting("folds", options.folds), models::setting("balance", options.balance)}};
    return models::adjusted(model, {node, Output::probabilities, "probability=true", options.folds,
                                    models::InnerStream::probabilities, fit});
}

}  // namespace foldspan
