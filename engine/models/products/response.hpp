#pragma once

#include "base/lists.hpp"
#include "models/core/training.hpp"
#include "models/products/moments.hpp"

#include <foldspan/dataset.hpp>

namespace foldspan::models {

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
            const double sum =
                sum_over(width(), [&](std::size_t column) { return weights[column] * centred[column * step]; });
            out[output] = means[output] + sum;
        }
    }
};

/// The weights and the centred targets of the training rows of one fit. It borrows its arguments.
///
/// Class columns sum to a constant, so k classes are fitted as k - 1 orthonormal contrasts. Ridge and PLS commute with
/// that rotation, and its Decoder undoes it.
class Response : public RowWeights {
public:
    Response(const Labels& labels, const Split& split, bool balance, Coding coding);

    /// The number of target columns to fit.
    [[nodiscard]] std::size_t width() const { return width_; }

    /// A row's centred targets are its amount times the profile of its group: its class, or for regression group 0.
    [[nodiscard]] std::size_t groups() const { return profiles_.rows(); }
    [[nodiscard]] double amount(std::size_t position) const {
        return classes_ > 0 ? 1 : target(position) - origin_ - mean_;
    }

    [[nodiscard]] Block profiles() const { return profiles_.block(); }
    [[nodiscard]] double centred(std::size_t position, std::size_t column) const {
        return amount(position) * profiles_[group(position)][column];
    }
    /// A row for each target column: the centred targets times the roots of the weights.
    [[nodiscard]] Dense root_weighted() const;
    /// A row for each target column, over `count` rows: the centred targets, and zero in the others.
    [[nodiscard]] Dense centred_over_all(std::size_t count, bool times_weights) const;

    [[nodiscard]] Decoder decoder() const;

private:
    void centre_classes();

    std::size_t classes_;
    Coding coding_;
    std::size_t width_ = 1;

    double origin_ = 0;  ///< One of the targets. Measured from it, their mean loses nothing to a large offset.
    double mean_ = 0;
    Matrix contrasts_;  ///< A row for each class; zeros for one that is absent.
    Dense profiles_;
};

}  // namespace foldspan::models
