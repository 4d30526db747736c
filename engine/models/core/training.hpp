#pragma once

#include "base/matrix.hpp"

#include <foldspan/model.hpp>
#include <foldspan/plan.hpp>

namespace foldspan::models {

/// A copy of the labels of some rows.
class PickedLabels {
public:
    PickedLabels(const Labels& labels, std::span<const Index> rows);

    /// Appends these rows of the Dataset, with labels that nobody may read.
    void pad(std::span<const Index> rows);
    [[nodiscard]] Labels view() const;

private:
    Labels settings_;
    std::vector<double> targets_;
    std::vector<Index> units_;
    std::vector<double> times_;
    std::vector<Index> rows_;
};

/// A copy of the training rows of a split, with their counts.
class TrainingRows {
public:
    /// The counts of `all` are not read.
    TrainingRows(const Training& all, std::span<const Index> rows, std::vector<Index> counts)
        : features_(gather(all.features, rows)),
          labels_(all, rows),
          counts_(std::move(counts)),
          columns_(all.columns) {}

    [[nodiscard]] Training view() const { return {labels_.view(), features_.view(), counts_, columns_}; }

private:
    Matrix features_;
    PickedLabels labels_;
    std::vector<Index> counts_;
    std::shared_ptr<const FeatureColumns> columns_;
};

/// Where `rows` of `labels` lie in the Dataset.
std::vector<Index> data_rows(const Labels& labels, std::span<const Index> rows);

/// The split that trains on all rows of `training`, and tests on none.
Split whole_split(const Training& training);

/// What each row of a class weighs in a split's training rows: 1, or with `balance` what makes the classes equal and
/// keeps the total. A class that is absent gets 0. Empty for regression.
std::vector<double> class_weights(const Labels& labels, const Split& split, bool balance);

/// Fits `model`, first writing out the copies of each row unless it takes counts. Never null.
std::unique_ptr<Fitted> fit_model(const Model& model, const Training& training, Context& context);

}  // namespace foldspan::models
