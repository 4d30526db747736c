#pragma once

#include "base/matrix.hpp"

#include <foldspan/prepared.hpp>

#include <array>
#include <map>

namespace foldspan {

using KnownColumns = std::shared_ptr<const FeatureColumns>;

/// What a fit says about each column that it was given.
struct FeatureVectors {
    /// A row for each of the model's outputs; none if the model is not linear.
    Matrix coefficients;
    std::vector<double> intercepts;
    /// False after a step that is not linear: the coefficients then multiply the values that it wrote.
    bool in_input_units = true;

    // These have no units, and a number for each column or none.
    std::vector<double> vip{};
    std::vector<double> selectivity_ratio{};
    std::vector<double> impurity_gain{};
    std::vector<double> kept{};  ///< 1 for a column that was selected, and 0 for one that was dropped.

    bool has_link = false;  ///< The coefficients give log odds, and the model writes probabilities.

    [[nodiscard]] auto unitless() { return std::array{&vip, &selectivity_ratio, &impurity_gain, &kept}; }
};

}  // namespace foldspan

namespace foldspan::models {

/// A fitted step or model as nothing but numbers. The descriptor of the same name loads it.
struct Operator {
    std::string name;
    std::map<std::string, std::vector<double>> arrays{};
    std::vector<Operator> children{};
    std::uint32_t version = 1;

    // Loaders read through these, which throw Error unless the operator holds what is asked for.
    [[nodiscard]] const std::vector<double>& array(const std::string& key) const;
    [[nodiscard]] const std::vector<double>& array(const std::string& key, std::size_t size) const;
    [[nodiscard]] double number(const std::string& key) const { return array(key, 1).front(); }
    [[nodiscard]] std::vector<Index> indices(const std::string& key, std::size_t below) const;
    [[nodiscard]] std::size_t index(const std::string& key, std::size_t below) const;
    /// One or more whole rows.
    [[nodiscard]] Matrix matrix(const std::string& key, std::size_t cols) const;
    void require(bool holds, std::string_view what) const;
};

inline std::vector<double> as_array(std::span<const Index> indices) { return {indices.begin(), indices.end()}; }
inline std::vector<double> as_array(const Matrix& matrix) {
    return {matrix.data(), matrix.data() + matrix.rows() * matrix.cols()};
}

/// The training `rows` of any operators within, where those give their `width`, move to one pool, which holds each
/// once.
Operator with_rows_pooled(Operator saved);
/// Undoes with_rows_pooled() for a part of `pooled`.
void restore_rows(Operator& part, const Operator& pooled);

/// About what it takes in a model file.
std::size_t bytes_in_file(const Operator& saved);

/// A built-in model after training: plain data, which can be saved and explained.
struct FittedData : Fitted {
    [[nodiscard]] virtual Operator save() const = 0;
    virtual void explain(FeatureVectors& /*vectors*/) const {}
    /// Predicts all rows once for each band of columns, with that band taken from each row's donor. `ends` has the end
    /// of each band. False if it has no quicker way than predict().
    virtual bool predict_swapped(Rows /*features*/, std::span<const Index> /*donors*/, std::span<const Index> /*ends*/,
                                 MutableRows /*out*/) const {
        return false;
    }
};

/// A built-in step after fitting: plain data, which can be saved and explained.
struct FittedStepData : FittedStep {
    [[nodiscard]] virtual Operator save() const = 0;
    /// Turns vectors over its output into vectors over its input. The default suits a step that is not linear, and that
    /// leaves each column in its place.
    virtual void explain(FeatureVectors& vectors) const { vectors.in_input_units = false; }
    /// What is known of the columns that it writes. By default, each stays what it was.
    [[nodiscard]] virtual KnownColumns columns_after(KnownColumns before) const { return before; }
};

/// These throw Error if any part is a caller's own.
Operator save(const Fitted& model);
Operator save(const FittedStep& step);

/// A caller's own part clears `vectors`; a built-in step before it may still add `kept`.
void explain(const Fitted& model, FeatureVectors& vectors);
void explain(const FittedStep& step, FeatureVectors& vectors);

// A caller can reach a fit itself, through Learner::fit() or Transformer::fit(), and then give it any matrix.

/// What these return throws Error unless it gets `columns` columns, and room for its output.
std::unique_ptr<Fitted> with_checked_shapes(std::unique_ptr<Fitted> model, std::size_t columns, std::size_t outputs);
std::unique_ptr<FittedStep> with_checked_shapes(std::unique_ptr<FittedStep> step, std::size_t columns);

}  // namespace foldspan::models
