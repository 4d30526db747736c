#include "calibration/lasso.hpp"

#include <Eigen/Core>

namespace foldspan::calibration {
namespace {

using Features = Eigen::Map<const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

Features map(Rows rows) {
    return {rows.data, static_cast<Eigen::Index>(rows.rows), static_cast<Eigen::Index>(rows.cols)};
}

/// Coordinate descent on centred data.
Eigen::VectorXd descend(const Eigen::MatrixXd& x, Eigen::VectorXd residuals, double share) {
    const double penalty = share * (x.transpose() * residuals).cwiseAbs().maxCoeff();
    const Eigen::VectorXd squares = x.colwise().squaredNorm();
    Eigen::VectorXd weights = Eigen::VectorXd::Zero(x.cols());
    for (double moved = 1; moved > 1e-3;) {
        moved = 0;
        for (Eigen::Index col = 0; col < x.cols(); ++col) {
            const double pull = x.col(col).dot(residuals) + squares[col] * weights[col];
            const double step =
                std::copysign(std::max(std::abs(pull) - penalty, 0.0), pull) / squares[col] - weights[col];
            if (step != 0) {
                weights[col] += step;
                residuals -= step * x.col(col);
                moved = std::max(moved, std::abs(step));
            }
        }
    }
    return weights;
}

}  // namespace

Model lasso(double share) {
    const auto fit = [share](const Training& training, Context& /*context*/) -> Predictor {
        const Features x = map(training.features);
        const Eigen::Map<const Eigen::VectorXd> y(training.targets.data(), x.rows());
        const Eigen::RowVectorXd means = x.colwise().mean();
        const Eigen::VectorXd weights = descend(x.rowwise() - means, y.array() - y.mean(), share);
        const double intercept = y.mean() - means.dot(weights);
        return [weights, intercept](Rows features, MutableRows out) {
            const Eigen::VectorXd values = (map(features) * weights).array() + intercept;
            for (std::size_t row = 0; row < out.rows; ++row) {
                out[row].front() = 1 - values[static_cast<Eigen::Index>(row)];
                out[row].back() = values[static_cast<Eigen::Index>(row)];
            }
        };
    };
    return make_model({.identity = "lasso", .classification = Output::scores, .regression = Output::values}, fit);
}

}  // namespace foldspan::calibration
