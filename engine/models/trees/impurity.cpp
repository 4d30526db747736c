#include "models/trees/impurity.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace foldspan::models::trees {

Impurity::Impurity(std::size_t classes)
    : class_counts_(classes),
      class_weights_(classes),
      class_scratch_(classes),
      codes_(classes * kernels::most_channels) {}

bool Impurity::describe(kernels::CutSearch& node) {
    return class_counts_.empty() ? describe_values(node) : describe_classes(node);
}

double* Impurity::make_room(kernels::CutSearch& node, std::size_t width) {
    channels_.resize(std::max(channels_.size(), node.size * width));
    node.channels = channels_.data();
    node.width = width;
    return channels_.data();
}

bool Impurity::describe_values(kernels::CutSearch& node) {
    const std::span samples(node.samples, node.size);
    // Measured from one of the targets and in units of their spread, neither offset nor scale costs digits.
    const double origin = samples[0].target;
    double weight = 0;
    double sum = 0;
    double spread = 0;
    for (const kernels::TreeSample& sample : samples) {
        weight += sample.weight;
        sum += sample.weight * (sample.target - origin);
        spread = std::max(spread, std::abs(sample.target - origin));
    }
    if (spread == 0) {
        return false;
    }
    node.weight = weight;
    const double mean = sum / weight;
    const double scale = 1 / std::max(spread, std::numeric_limits<double>::min());
    double* channels = make_room(node, 2);
    for (const kernels::TreeSample& sample : samples) {
        *channels++ = sample.weight;
        *channels++ = sample.weight * ((sample.target - origin - mean) * scale);
    }
    return true;
}

bool Impurity::describe_classes(kernels::CutSearch& node) {
    std::fill(class_counts_.begin(), class_counts_.end(), 0);
    for (const kernels::TreeSample& sample : std::span(node.samples, node.size)) {
        class_counts_[sample.label] += static_cast<Index>(sample.weight);
    }
    present_.clear();
    node.weight = 0;
    for (Index label = 0; label < class_counts_.size(); ++label) {
        class_weights_[label] = class_counts_[label];
        node.weight += class_weights_[label];
        if (class_counts_[label] > 0) {
            present_.push_back(label);
        }
    }
    if (present_.size() == 1) {
        return false;
    }
    code_classes<2>(node);
    return true;
}

template <std::size_t Width>
void Impurity::code_classes(kernels::CutSearch& node) {
    if constexpr (Width > kernels::most_channels) {
        node.width = 0;
        node.class_weights = class_weights_.data();
        node.class_scratch = class_scratch_.data();
        node.classes = class_weights_.size();
    } else if (present_.size() > Width) {
        code_classes<Width + 2>(node);
    } else {
        std::array<double, Width> centre{1};
        for (std::size_t i = 1; i < present_.size(); ++i) {
            centre[i] = -class_weights_[present_[i - 1]] / node.weight;
        }
        for (std::size_t i = 0; i < present_.size(); ++i) {
            double* code = &codes_[present_[i] * Width];
            std::copy(centre.begin(), centre.end(), code);
            if (i + 1 < present_.size()) {
                code[i + 1] += 1;
            }
        }
        double* channels = make_room(node, Width);
        for (const kernels::TreeSample& sample : std::span(node.samples, node.size)) {
            std::array<double, Width> code{};
            std::copy_n(&codes_[sample.label * Width], Width, code.begin());
            const double weight = sample.weight;
            for (const double channel : code) {
                *channels++ = weight * channel;
            }
        }
    }
}

double impurity_gain(std::span<const kernels::TreeSample> left, std::span<const kernels::TreeSample> right,
                     std::size_t classes) {
    // Both impurities are squared errors, of the targets or of the classes' indicators.
    std::vector<double> differences(std::max<std::size_t>(classes, 1));
    const auto add_means = [&](std::span<const kernels::TreeSample> side, double sign) {
        double weight = 0;
        for (const kernels::TreeSample& sample : side) {
            weight += sample.weight;
        }
        const double share = sign / weight;
        for (const kernels::TreeSample& sample : side) {
            differences[classes > 0 ? sample.label : 0] += share * sample.weight * (classes > 0 ? 1 : sample.target);
        }
        return weight;
    };
    const double left_weight = add_means(left, 1);
    const double right_weight = add_means(right, -1);
    return std::inner_product(differences.begin(), differences.end(), differences.begin(), 0.0) /
           (1 / left_weight + 1 / right_weight);
}

}  // namespace foldspan::models::trees
