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
    std::vector<Index> units_;  ///< Empty where each row is its own unit.
    std::vector<double> times_;
    std::vector<double> weights_;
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
inline std::vector<Index> data_rows(const Labels& labels, std::span<const Index> rows) {
    return labels.rows.empty() ? std::vector<Index>(rows.begin(), rows.end()) : gather(labels.rows, rows);
}

/// The split that trains on all rows of `training`, and tests on none.
Split whole_split(const Training& training);

/// The split that trains once on each of so many rows, and tests on none.
inline Split whole_split(std::size_t rows) { return {first_indices(rows), std::vector<Index>(rows, 1)}; }

/// `split` without the training rows that weigh nothing.
Split without_weightless(const Labels& labels, Split split);

inline std::size_t covariates_in(const std::shared_ptr<const FeatureColumns>& columns) {
    return columns ? columns->covariates : 0;
}

/// The labels as steps get them.
inline Labels without_weights(Labels labels) {
    labels.weights = {};
    return labels;
}

/// What each training row weighs in one fit: its copies, times its own weight, times its class's factor. Every model
/// takes its weights from here. It borrows its arguments.
class RowWeights {
public:
    /// With `balance`, the factors make the classes equal and keep the total. Throws Error if no row has weight.
    RowWeights(const Labels& labels, const Split& split, bool balance = false);

    [[nodiscard]] const Labels& labels() const { return labels_; }
    [[nodiscard]] std::span<const Index> rows() const { return rows_; }
    /// The copies of each row, which is all that steps go by.
    [[nodiscard]] std::span<const Index> counts() const { return counts_; }
    [[nodiscard]] double copies() const { return copies_; }
    /// The sum of the weights.
    [[nodiscard]] double total() const { return total_; }
    /// Whether each row comes once, and weighs just what the labels say.
    [[nodiscard]] bool is_once() const { return is_once_; }
    /// Whether every weight is 1.
    [[nodiscard]] bool unweighted() const { return is_once_ && labels_.weights.empty(); }
    /// 0 for a class that is absent. Empty for regression.
    [[nodiscard]] const std::vector<double>& class_factors() const { return factors_; }
    /// Each class's weight, before its factor.
    [[nodiscard]] const std::vector<double>& class_sizes() const { return sizes_; }
    /// Of each class in the total weight.
    [[nodiscard]] const std::vector<double>& class_shares() const { return shares_; }

    /// The class of the row at this position in rows(); 0 for regression.
    [[nodiscard]] std::size_t group(std::size_t position) const {
        return factors_.empty() ? 0 : static_cast<std::size_t>(target(position));
    }
    [[nodiscard]] double target(std::size_t position) const { return labels_.targets[rows_[position]]; }
    [[nodiscard]] double weight(std::size_t position) const { return counts_[position] * copy_weight(position); }
    [[nodiscard]] double copy_weight(std::size_t position) const {
        return labels_.weight(rows_[position]) * (factors_.empty() ? 1 : factors_[group(position)]);
    }
    [[nodiscard]] std::vector<double> weights() const {
        return mapped(rows_.size(), [&](std::size_t position) { return weight(position); });
    }
    [[nodiscard]] std::vector<double> root_weights() const;
    /// Of each row in the total.
    [[nodiscard]] std::vector<double> shares() const;
    /// A weight for each of `count` rows: zero unless it trains.
    [[nodiscard]] std::vector<double> over_all(std::size_t count) const;

private:
    Labels labels_;
    std::span<const Index> rows_;
    std::span<const Index> counts_;
    std::vector<double> sizes_;
    std::vector<double> factors_;
    std::vector<double> shares_;
    double total_ = 0;
    double copies_ = 0;
    bool is_once_ = true;
};

/// Throws Error if it would ignore them.
void check_takes_weights(const Model& model);

/// Fits `model`, first writing out the copies of each row unless it takes counts. Never null.
std::unique_ptr<Fitted> fit_model(const Model& model, const Training& training, Context& context);

}  // namespace foldspan::models
