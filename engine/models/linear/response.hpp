#pragma once

#include "models/linear/algebra.hpp"

#include <foldspan/dataset.hpp>

namespace foldspan::models::linear {

/// What marks the other classes in a class's column; its own rows hold 1.
enum class Coding { zero_one, plus_minus };

/// Turns predictions of a Response's centred columns into a model's outputs.
struct Decoder {
    std::vector<double> means;
    Matrix loadings;  ///< A row for each output.

    [[nodiscard]] std::size_t width() const { return loadings.cols(); }
    /// Reads column j at centred[j * step].
    void decode(const double* centred, std::size_t step, std::span<double> out) const {
        for (std::size_t output = 0; output < out.size(); ++output) {
            const double* weights = loadings[output].data();
            double sum = 0;
            for (std::size_t column = 0; column < width(); ++column) {
                sum += weights[column] * centred[column * step];
            }
            out[output] = means[output] + sum;
        }
    }
};

/// The weights and the centred targets of the training rows of one fit. It borrows its arguments.
///
/// Class columns sum to a constant, so k classes are fitted as k - 1 orthonormal contrasts. Ridge and PLS commute with
/// that rotation, and its Decoder undoes it.
class Response {
public:
    Response(const Labels& labels, std::span<const Index> rows, std::span<const Index> counts, bool balance,
             Coding coding);

    [[nodiscard]] std::span<const Index> rows() const { return rows_; }
    [[nodiscard]] std::span<const Index> counts() const { return counts_; }
    /// The number of target columns to fit.
    [[nodiscard]] std::size_t width() const { return width_; }
    /// The sum of the weights, and of the counts.
    [[nodiscard]] double total() const { return total_; }
    /// Whether every weight is 1.
    [[nodiscard]] bool unweighted() const { return unweighted_; }

    [[nodiscard]] double weight(std::size_t position) const {
        return classes_ > 0 ? counts_[position] * class_weights_[group(position)] : counts_[position];
    }
    [[nodiscard]] std::vector<double> weights() const;
    [[nodiscard]] std::vector<double> root_weights() const;

    /// A row's centred targets are its amount times the profile of its group: its class, or for regression group 0.
    [[nodiscard]] std::size_t groups() const { return profiles_.rows(); }
    [[nodiscard]] std::size_t group(std::size_t position) const {
        return classes_ > 0 ? static_cast<std::size_t>(targets_[rows_[position]]) : 0;
    }
    [[nodiscard]] double amount(std::size_t position) const {
        return classes_ > 0 ? 1 : targets_[rows_[position]] - origin_ - mean_;
    }
    [[nodiscard]] const double* profile(std::size_t group) const { return profiles_[group]; }

    [[nodiscard]] Block profiles() const { return profiles_.block(); }
    [[nodiscard]] double centred(std::size_t position, std::size_t column) const {
        return amount(position) * profile(group(position))[column];
    }
    /// A row for each target column: the centred targets times the roots of the weights.
    [[nodiscard]] Dense root_weighted() const;

    [[nodiscard]] Decoder decoder() const;

private:
    void centre_values();
    void centre_classes(bool balance);

    std::span<const double> targets_;
    std::size_t classes_;
    std::span<const Index> rows_;
    std::span<const Index> counts_;
    Coding coding_;
    std::size_t width_ = 1;
    double total_ = 0;
    bool unweighted_ = true;
    double origin_ = 0;  ///< One of the targets. Measured from it, their mean loses nothing to a large offset.
    double mean_ = 0;
    std::vector<double> class_weights_;
    std::vector<double> shares_;  ///< Of each class in the total weight.
    Matrix contrasts_;            ///< A row for each class; zeros for one that is absent.
    Dense profiles_;
};

}  // namespace foldspan::models::linear
