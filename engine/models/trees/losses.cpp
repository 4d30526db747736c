#include "models/trees/losses.hpp"

#include "models/core/logits.hpp"
#include "models/trees/ensemble.hpp"

#include <cmath>

namespace foldspan::models::trees {
namespace {

class SquaredLoss final : public Loss {
public:
    SquaredLoss(std::span<const TreeSample> samples, const Labels& labels) : Loss(samples, labels) {}

    void aim(Index /*output*/, std::span<TreeSample> samples) const override {
        for (TreeSample& sample : samples) {
            sample.target = residual(sample.row);
        }
    }

    [[nodiscard]] double best_step(Index /*output*/, std::span<const TreeSample> leaf) const override {
        return mean_target(leaf);
    }
};

class PinballLoss final : public Loss {
public:
    PinballLoss(std::span<const TreeSample> samples, const Labels& labels, double quantile)
        : Loss(samples, labels), quantile_(quantile) {}

    void aim(Index /*output*/, std::span<TreeSample> samples) const override {
        for (TreeSample& sample : samples) {
            sample.target = residual(sample.row) >= 0 ? quantile_ : quantile_ - 1;
        }
    }

    /// The smallest residual with at least the quantile's share of the copies at or below it.
    [[nodiscard]] double best_step(Index /*output*/, std::span<const TreeSample> leaf) const override {
        std::vector<double> residuals;
        for (const TreeSample& sample : leaf) {
            residuals.insert(residuals.end(), static_cast<std::size_t>(sample.weight), residual(sample.row));
        }
        const double needed = std::ceil(quantile_ * static_cast<double>(residuals.size()) * (1 - 1e-14));
        const auto chosen = residuals.begin() + (static_cast<std::ptrdiff_t>(needed) - 1);
        std::nth_element(residuals.begin(), chosen, residuals.end());
        return *chosen;
    }

private:
    double quantile_;
};

/// Friedman (2001): one Newton step in each leaf. Two classes need only one tree a round.
class LogLoss final : public Loss {
public:
    LogLoss(std::span<const TreeSample> samples, const Labels& labels)
        : Loss(samples, labels), class_weights_(labels.classes), probabilities_(labels.targets.size(), labels.classes) {
        for (const TreeSample& sample : samples) {
            class_weights_[sample.label] += sample.weight;
        }
        present_ = indices_where(labels.classes, [&](Index label) { return class_weights_[label] > 0; });
    }

    [[nodiscard]] std::vector<Index> outputs() const override {
        return present_.size() > 2 ? present_ : std::vector{present_.back()};
    }

    void begin_round() override {
        for (const TreeSample& sample : training()) {
            const auto row = probabilities_[sample.row];
            for (Index label = 0; label < row.size(); ++label) {
                row[label] = score(label, sample.row);
            }
            to_probabilities(row);
        }
    }

    void aim(Index output, std::span<TreeSample> samples) const override {
        for (TreeSample& sample : samples) {
            sample.target = (sample.label == output ? 1 : 0) - probabilities_[sample.row][output];
        }
    }

    [[nodiscard]] double best_step(Index output, std::span<const TreeSample> leaf) const override {
        double slope = 0;
        double curvature = 0;
        for (const TreeSample& sample : leaf) {
            const double probability = probabilities_[sample.row][output];
            slope += sample.weight * sample.target;
            curvature += sample.weight * probability * (1 - probability);
        }
        const auto classes = static_cast<double>(present_.size());
        const double damping = classes > 2 ? (classes - 1) / classes : 1;
        constexpr double flat = 1e-150;
        return curvature > flat ? damping * slope / curvature : 0;
    }

private:
    [[nodiscard]] std::vector<Tree::Term> best_constants() const override {
        return mapped(class_weights_.size(), [&](std::size_t label) {
            const double weight = class_weights_[label];
            return Tree::Term{static_cast<Index>(label), weight > 0 ? std::log(weight) : absent_logit};
        });
    }

    std::vector<double> class_weights_;
    std::vector<Index> present_;
    Matrix probabilities_;
};

}  // namespace

Loss::Loss(std::span<const TreeSample> samples, const Labels& labels)
    : samples_(samples),
      targets_(labels.targets),
      scores_(std::max<std::size_t>(labels.classes, 1), labels.targets.size()) {}

std::vector<Tree::Term> Loss::start() {
    std::vector<Tree::Term> constants = best_constants();
    for (const Tree::Term& constant : constants) {
        move(constant, samples_);
    }
    return constants;
}

void Loss::move(const Tree::Term& step, std::span<const TreeSample> leaf) {
    const auto scores = scores_[step.output];
    for (std::size_t i = 0; i < leaf.size(); ++i) {
        if (i == 0 || leaf[i].row != leaf[i - 1].row) {
            scores[leaf[i].row] += step.value;
        }
    }
}

std::unique_ptr<Loss> make_loss(std::span<const TreeSample> samples, const Labels& labels, double quantile) {
    if (labels.classes > 0) {
        return std::make_unique<LogLoss>(samples, labels);
    }
    if (quantile > 0) {
        return std::make_unique<PinballLoss>(samples, labels, quantile);
    }
    return std::make_unique<SquaredLoss>(samples, labels);
}

}  // namespace foldspan::models::trees
