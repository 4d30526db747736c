#include "models/core/training.hpp"
#include "models/core/built_in_learner.hpp"

#include <algorithm>
#include <numeric>

namespace foldspan::models {
namespace {

TrainingRows with_copies_written_out(const Training& training) {
    std::vector<Index> rows;
    for (Index row = 0; row < training.counts.size(); ++row) {
        rows.insert(rows.end(), training.counts[row], row);
    }
    return {training, rows, std::vector<Index>(rows.size(), 1)};
}

}  // namespace

PickedLabels::PickedLabels(const Labels& labels, std::span<const Index> rows)
    : settings_{.classes = labels.classes, .positive = labels.positive, .gap = labels.gap, .time_gap = labels.time_gap},
      targets_(gather(labels.targets, rows)),
      units_(labels.units.empty() ? std::vector<Index>(rows.begin(), rows.end()) : gather(labels.units, rows)),
      times_(labels.times.empty() ? std::vector<double>() : gather(labels.times, rows)),
      rows_(data_rows(labels, rows)) {}

void PickedLabels::pad(std::span<const Index> rows) {
    rows_.insert(rows_.end(), rows.begin(), rows.end());
    targets_.resize(rows_.size());
    units_.resize(rows_.size());
    if (!times_.empty()) {
        times_.resize(rows_.size());
    }
}

Labels PickedLabels::view() const {
    Labels labels = settings_;
    labels.targets = targets_;
    labels.units = units_;
    labels.times = times_;
    labels.rows = rows_;
    return labels;
}

std::vector<Index> data_rows(const Labels& labels, std::span<const Index> rows) {
    return labels.rows.empty() ? std::vector<Index>(rows.begin(), rows.end()) : gather(labels.rows, rows);
}

Split whole_split(const Training& training) {
    Split split{.train = std::vector<Index>(training.features.rows),
                .counts = {training.counts.begin(), training.counts.end()}};
    std::iota(split.train.begin(), split.train.end(), Index{0});
    return split;
}

std::unique_ptr<Fitted> fit_model(const Model& model, const Training& training, Context& context) {
    const bool as_given =
        model.traits().uses_counts || std::ranges::all_of(training.counts, [](Index count) { return count == 1; });
    // The engine's own calls need no check of their shapes.
    const auto* built_in = dynamic_cast<const BuiltInLearner*>(&model.learner());
    const auto fit = [&](const Training& rows) {
        return built_in != nullptr ? built_in->train(rows, context) : model.learner().fit(rows, context);
    };
    auto fitted = as_given ? fit(training) : fit(with_copies_written_out(training).view());
    if (!fitted) {
        throw Error("the model's fit() returned nothing. Return a fitted model, or throw to say why there is none");
    }
    return fitted;
}

std::vector<double> class_weights(const Labels& labels, const Split& split, bool balance) {
    if (split.train.empty()) {
        throw Error("there are no training rows");
    }
    std::vector<double> weights(labels.classes);
    double total = 0;
    for (std::size_t i = 0; labels.classes > 0 && i < split.train.size(); ++i) {
        weights[static_cast<std::size_t>(labels.targets[split.train[i]])] += split.counts[i];
        total += split.counts[i];
    }
    const auto present = static_cast<double>(std::ssize(weights) - std::ranges::count(weights, 0.0));
    for (double& weight : weights) {
        if (weight > 0) {
            weight = balance ? total / (present * weight) : 1;
        }
    }
    return weights;
}

}  // namespace foldspan::models
