#include "models/trees/losses.hpp"

#include "kernels/elementwise.hpp"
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

    /// The smallest residual with at least the quantile's share of the weight at or below it.
    [[nodiscard]] double best_step(Index /*output*/, std::span<const TreeSample> leaf) const override {
        auto residuals = mapped(leaf, [&](const TreeSample& one) { return std::pair(residual(one.row), one.weight); });
        double needed = quantile_ * sum_over(leaf, &TreeSample::weight) * (1 - 1e-14);
        std::span rest(residuals);
        while (rest.size() > 1) {
            const std::span lower = rest.first(rest.size() / 2);
            std::ranges::nth_element(rest, lower.end());
            const double weight = sum_over(lower, [](const auto& one) { return one.second; });
            rest = weight >= needed ? lower : rest.subspan(lower.size());
            needed -= weight >= needed ? 0 : weight;
        }
        return rest.front().first;
    }

private:
    double quantile_;
};

/// Friedman (2001): one Newton step in each leaf. Two classes need only one tree a round.
class LogLoss final : public Loss {
public:
    LogLoss(std::span<const TreeSample> samples, const Labels& labels, CpuLevel cpu)
        : Loss(samples, labels),
          class_weights_(labels.classes),
          probabilities_(labels.classes, labels.targets.size()),
          cpu_(cpu) {
        for (const TreeSample& sample : samples) {
            class_weights_[sample.label] += sample.weight;
        }
        present_ = indices_where(labels.classes, [&](Index label) { return class_weights_[label] > 0; });
    }

    [[nodiscard]] std::vector<Index> outputs() const override {
        return present_.size() > 2 ? present_ : std::vector{present_.back()};
    }

    void begin_round() override {
        constexpr std::size_t chunk = 2048;
        for_each_chunk(probabilities_.cols(), chunk, [&](std::size_t first, std::size_t end) {
            const auto part = [&](std::span<double> all) { return all.subspan(first, end - first); };
            std::vector<double> tops(end - first, absent_logit);
            std::vector<double> sums(end - first);
            for (const Index label : present_) {
                std::ranges::transform(tops, part(scores(label)), tops.begin(),
                                       [](double a, double b) { return a > b ? a : b; });
            }
            for (const Index label : present_) {
                const std::span<double> own = part(probabilities_[label]);
                std::ranges::transform(part(scores(label)), tops, own.begin(), std::minus());
                kernels::elementwise_kernels(cpu_).exp(own.data(), own.size());
                std::ranges::transform(sums, own, sums.begin(), std::plus());
            }
            for (const Index output : outputs()) {
                std::ranges::transform(part(probabilities_[output]), sums, &probabilities_[output][first],
                                       std::divides());
            }
        });
    }

    void aim(Index output, std::span<TreeSample> samples) const override {
        for (TreeSample& sample : samples) {
            sample.target = (sample.label == output ? 1 : 0) - probabilities_[output][sample.row];
        }
    }

    [[nodiscard]] double best_step(Index output, std::span<const TreeSample> leaf) const override {
        double slope = 0;
        double curvature = 0;
        for (const TreeSample& sample : leaf) {
            const double probability = probabilities_[output][sample.row];
            slope += sample.weight * sample.target;
            curvature += sample.weight * probability * (1 - probability);
        }
        constexpr double flat = 1e-150;
        return curvature > flat ? damping_of(present_.size() > 2 ? present_.size() : 1) * slope / curvature : 0;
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
    CpuLevel cpu_;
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

std::unique_ptr<Loss> make_loss(std::span<const TreeSample> samples, const TreeProblem& problem, double quantile) {
    const Labels& labels = problem.labels;
    if (labels.classes > 0) {
        return std::make_unique<LogLoss>(samples, labels, problem.context->cpu);
    }
    if (quantile > 0) {
        return std::make_unique<PinballLoss>(samples, labels, quantile);
    }
    return std::make_unique<SquaredLoss>(samples, labels);
}

}  // namespace foldspan::models::trees
