#pragma once

#include "base/matrix.hpp"

#include <foldspan/model.hpp>
#include <foldspan/plan.hpp>

namespace foldspan::models {

/// A copy of the labels of some rows.
class PickedLabels {
public:
    PickedLabels(const Labels& labels, std::span<const Index> rows);

    /// Appends rows whose labels nobody may read.
    void pad_to(std::size_t rows);
    [[nodiscard]] Labels view() const;

private:
    Labels settings_;
    std::vector<double> targets_;
    std::vector<Index> units_;
    std::vector<double> times_;
};

/// A copy of the training rows of a split, with their counts.
class TrainingRows {
public:
    TrainingRows(Rows features, const Labels& labels, std::span<const Index> rows, std::vector<Index> counts)
        : features_(gather(features, rows)), labels_(labels, rows), counts_(std::move(counts)) {}

    [[nodiscard]] Training view() const { return {labels_.view(), features_.view(), counts_}; }

private:
    Matrix features_;
    PickedLabels labels_;
    std::vector<Index> counts_;
};

/// The split that trains on all rows of `training`, and tests on none.
Split whole_split(const Training& training);

/// Fits `model`, first writing out the copies of each row unless it takes counts. Never null.
std::unique_ptr<Fitted> fit_model(const Model& model, const Training& training, Context& context);

}  // namespace foldspan::models
