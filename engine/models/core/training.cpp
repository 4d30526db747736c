#include "models/core/training.hpp"

#include "base/text.hpp"
#include "models/core/built_in_learner.hpp"

#include <cmath>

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
    : settings_{.classes = labels.classes,
                .positive = labels.positive,
                .gap = labels.gap,
                .time_gap = labels.time_gap,
                .fixed_folds = labels.fixed_folds},
      targets_(gather(labels.targets, rows)),
      times_(gather(labels.times, rows)),
      weights_(gather(labels.weights, rows)),
      rows_(data_rows(labels, rows)) {
    const auto unit_of = [&](Index row) { return labels.units.empty() ? row : labels.units[row]; };
    if (!std::ranges::equal(rows, rows_, {}, unit_of)) {
        units_ = mapped(rows, unit_of);
    }
}

void PickedLabels::pad(std::span<const Index> rows) {
    append(rows_, rows);
    targets_.resize(rows_.size());
    units_.resize(units_.empty() ? 0 : rows_.size());
    times_.resize(times_.empty() ? 0 : rows_.size());
    weights_.resize(weights_.empty() ? 0 : rows_.size());
}

Labels PickedLabels::view() const {
    Labels labels = settings_;
    labels.targets = targets_;
    labels.units = units_.empty() ? rows_ : units_;
    labels.times = times_;
    labels.weights = weights_;
    labels.rows = rows_;
    return labels;
}

Split whole_split(const Training& training) {
    const std::size_t rows = training.features.rows;
    const std::span<const Index> counts = training.counts;
    return counts.empty() ? whole_split(rows) : Split{first_indices(rows), {counts.begin(), counts.end()}};
}

Split without_weightless(const Labels& labels, Split split) {
    if (!labels.weights.empty()) {
        const std::vector<Index> places =
            indices_where(split.train.size(), [&](Index i) { return labels.weights[split.train[i]] > 0; });
        split.train = gather<Index>(split.train, places);
        split.counts = gather<Index>(split.counts, places);
    }
    return split;
}

void check_takes_weights(const Model& model) {
    refuse_if(!model.traits().uses_weights,
              "model {} cannot take weights. Leave out the weights or the model. One that reads Training::weights must "
              "set Traits::uses_weights",
              in_quotes(model.name()));
}

std::unique_ptr<Fitted> fit_model(const Model& model, const Training& training, Context& context) {
    const bool as_given =
        model.traits().uses_counts || std::ranges::all_of(training.counts, [](Index count) { return count == 1; });
    // The engine's own calls need no check of their shapes.
    const BuiltInLearner* built_in = as_built_in(model.learner());
    const auto fit = [&](const Training& rows) {
        return built_in != nullptr ? built_in->train(rows, context) : model.learner().fit(rows, context);
    };
    auto fitted = as_given ? fit(training) : fit(with_copies_written_out(training).view());
    refuse_if(!fitted, "the model's fit() returned nothing. Return a fitted model, or throw to say why there is none");
    return fitted;
}

RowWeights::RowWeights(const Labels& labels, const Split& split, bool balance)
    : labels_(labels),
      rows_(split.train),
      counts_(split.counts),
      sizes_(labels.classes),
      factors_(labels.classes),
      shares_(labels.classes) {
    const std::size_t copies = std::accumulate(counts_.begin(), counts_.end(), std::size_t{0});
    copies_ = static_cast<double>(copies);
    is_once_ = copies == rows_.size();
    const auto own_weight = [&](std::size_t position) { return counts_[position] * labels_.weight(rows_[position]); };
    total_ = labels.weights.empty() ? copies_ : sum_over(rows_.size(), own_weight);
    refuse_if(total_ == 0, "{}", rows_.empty() ? "there are no training rows" : "every training row has a weight of 0");
    for (std::size_t position = 0; !sizes_.empty() && position < rows_.size(); ++position) {
        sizes_[group(position)] += own_weight(position);
    }
    const auto present = static_cast<double>(std::ssize(sizes_) - std::ranges::count(sizes_, 0.0));
    for (std::size_t label = 0; label < sizes_.size(); ++label) {
        if (const double size = sizes_[label]; size > 0) {
            factors_[label] = balance ? total_ / (present * size) : 1;
            shares_[label] = balance ? 1 / present : size / total_;
            is_once_ = is_once_ && factors_[label] == 1;
        }
    }
}

std::vector<double> RowWeights::root_weights() const {
    std::vector<double> values = weights();
    if (!unweighted()) {
        std::ranges::transform(values, values.begin(), [](double value) { return std::sqrt(value); });
    }
    return values;
}

std::vector<double> RowWeights::shares() const {
    return mapped(rows_.size(), [&](std::size_t position) { return weight(position) / total_; });
}

std::vector<double> RowWeights::over_all(std::size_t count) const {
    std::vector<double> values(count);
    for (std::size_t position = 0; position < rows_.size(); ++position) {
        values[rows_[position]] = weight(position);
    }
    return values;
}

}  // namespace foldspan::models
