#include "models/penalised/loss.hpp"

#include "kernels/elementwise.hpp"

namespace foldspan::models::penalised {

/// Beyond so many scores, one matrix product beats a pass for each.
constexpr std::size_t most_by_vectors = 4;

Loss::Loss(const Algebra& algebra, const Block& columns, std::span<const double> targets,
           std::span<const double> weights, std::size_t classes)
    : algebra_(algebra),
      columns_(columns),
      targets_(targets),
      weights_(weights),
      classes_(classes),
      scores_(classes > 2 ? classes : 1, targets.size()),
      probabilities_(scores_),
      slopes_(scores_) {
    evaluate();
}

void Loss::evaluate() {
    const std::size_t cases = targets_.size();
    if (classes_ == 0) {
        value_ = sum_over(cases, [&](std::size_t i) {
            slopes_[0][i] = weights_[i] * (scores_[0][i] - targets_[i]);
            return slopes_[0][i] * (scores_[0][i] - targets_[i]) / 2;
        });
        return;
    }
    // Of two classes, the first has the fixed score 0.
    const std::size_t first = classes_ == 2 ? 1 : 0;
    std::vector<double> tops(cases, first == 1 ? 0 : -HUGE_VAL);
    for (std::size_t score = 0; score < scores(); ++score) {
        std::ranges::transform(tops, std::span(scores_[score], cases), tops.begin(),
                               [](double a, double b) { return std::max(a, b); });
    }
    const kernels::ElementwiseKernels& each = kernels::elementwise_kernels(algebra_.level());
    std::vector<double> sums = mapped(tops, [&](double top) { return first == 1 ? -top : 0; });
    each.exp(sums.data(), first * cases);
    for (std::size_t score = 0; score < scores(); ++score) {
        std::transform(scores_[score], scores_[score] + cases, tops.begin(), probabilities_[score], std::minus());
        each.exp(probabilities_[score], cases);
        algebra_.add_scaled(sums.data(), 1, probabilities_[score], cases);
    }
    for (std::size_t score = 0; score < scores(); ++score) {
        for (std::size_t i = 0; i < cases; ++i) {
            const auto is_own = static_cast<double>(targets_[i] == static_cast<double>(first + score));
            probabilities_[score][i] /= sums[i];
            slopes_[score][i] = weights_[i] * (probabilities_[score][i] - is_own);
            tops[i] -= is_own * scores_[score][i];
        }
    }
    each.log(sums.data(), cases);
    value_ = algebra_.dot(weights_.data(), tops.data(), cases) + algebra_.dot(weights_.data(), sums.data(), cases);
}

std::vector<double> Loss::curvature(std::size_t score) const {
    std::vector<double> values(weights_.begin(), weights_.end());
    for (std::size_t i = 0; classes_ > 0 && i < values.size(); ++i) {
        values[i] *= probabilities_[score][i] * (1 - probabilities_[score][i]);
    }
    return values;
}

Dense Loss::curvature_roots() const {
    Dense roots(scores() * scores(), weights_.size());
    if (scores() == 1) {
        std::ranges::transform(curvature(0), roots[0], [](double value) { return std::sqrt(value); });
        return roots;
    }
    for (std::size_t a = 0; a < scores(); ++a) {
        for (std::size_t b = 0; b < scores(); ++b) {
            for (std::size_t i = 0; i < weights_.size(); ++i) {
                roots[a * scores() + b][i] =
                    std::sqrt(weights_[i] * probabilities_[b][i]) * ((a == b ? 1 : 0) - probabilities_[a][i]);
            }
        }
    }
    return roots;
}

Dense Loss::by_cases(const Dense& coefficients) const {
    Dense values(scores(), columns_.cols);
    if (scores() > most_by_vectors) {
        algebra_.multiply(coefficients.block().by_rows(), columns_.by_columns(), values.block());
        return values;
    }
    for (std::size_t col = 0; col < columns_.rows; ++col) {
        for (std::size_t score = 0; score < scores(); ++score) {
            if (coefficients[score][col] != 0) {
                algebra_.add_scaled(values[score], coefficients[score][col], columns_[col], columns_.cols);
            }
        }
    }
    return values;
}

Dense Loss::by_columns(const Dense& values) const {
    algebra_.throw_if_stopped();
    Dense products(scores(), columns_.rows);
    const Dense turned(scores() > most_by_vectors ? columns_.rows : 0, scores());
    if (turned.rows() > 0) {
        algebra_.multiply(columns_.by_rows(), algebra_.pack_rows(values.block()).factor(), turned.block());
    }
    for (std::size_t col = 0; col < columns_.rows; ++col) {
        for (std::size_t score = 0; score < scores(); ++score) {
            products[score][col] =
                turned.rows() > 0 ? turned[col][score] : algebra_.dot(values[score], columns_[col], columns_.cols);
        }
    }
    return products;
}

Dense Loss::hessian_times(const Dense& direction) const {
    Dense changes = by_cases(direction);
    std::vector<double> means(targets_.size());
    const std::size_t cases = classes_ > 0 ? means.size() : 0;
    for (std::size_t score = 0; score < scores(); ++score) {
        double* own = changes[score];
        const double* shares = probabilities_[score];
        for (std::size_t i = 0; i < cases; ++i) {
            own[i] *= shares[i];
            means[i] += own[i];
        }
    }
    for (std::size_t score = 0; score < scores(); ++score) {
        double* own = changes[score];
        const double* shares = probabilities_[score];
        for (std::size_t i = 0; i < means.size(); ++i) {
            own[i] = weights_[i] * (own[i] - shares[i] * means[i]);
        }
    }
    return by_columns(changes);
}

double Loss::step(const Dense& direction, double promise, const std::function<double(double length)>& penalty) {
    constexpr int most_halvings = 50;
    constexpr double enough = 1e-4;
    constexpr double rounding = 1e-12;
    const Dense changes = by_cases(direction);
    const Dense start = scores_;
    const double before = value_ + penalty(0);
    double length = 1;
    for (int halvings = 0;; ++halvings, length /= 2) {
        scores_ = start;
        for (std::size_t score = 0; score < scores(); ++score) {
            algebra_.add_scaled(scores_[score], length, changes[score], columns_.cols);
        }
        evaluate();
        if (value_ + penalty(length) <=
                before - enough * length * promise + rounding * (before + (classes_ > 0 ? 1 : 0)) ||
            halvings == most_halvings) {
            return length;
        }
    }
}

}  // namespace foldspan::models::penalised
