#pragma once

#include "base/matrix.hpp"
#include "data/columns.hpp"
#include "models/core/built_in_step.hpp"

namespace foldspan::models {

/// Fewer columns cannot tell offset and gain from the signal, so a spectrum that is cut so finely stays in one piece.
inline constexpr std::size_t shortest_corrected = 10;

/// A step that changes each stretch of a spectrum by itself, and passes other columns through.
struct FittedSpectral : FittedStepData {
    std::size_t width = 0;
    data::Stretches stretches;

    /// Finds the stretches of the training rows. For `shortest`, see stretches_of().
    explicit FittedSpectral(const Training& training, std::size_t shortest = 0);
    FittedSpectral(std::size_t columns, data::Stretches found) : width(columns), stretches(std::move(found)) {}
    FittedSpectral(const Operator& saved, const Loading& loading);

    [[nodiscard]] std::size_t columns() const final { return width; }
    void apply(Rows features, MutableRows out) const override;

    [[nodiscard]] std::size_t shortest_stretch() const;
    /// Throws Error, in the name of `step`, if a stretch is shorter.
    void need_columns(std::string_view step, std::size_t least) const;
    /// An operator that holds the stretches.
    [[nodiscard]] Operator save_as(std::string name, decltype(Operator::arrays) arrays = {}) const;

    /// Changes one stretch of one row, given in the order of the axis.
    virtual void change(std::size_t stretch, std::span<const double> values, std::span<double> out) const = 0;
};

/// Up to here the recurrence keeps ten digits for any number of points.
inline constexpr std::size_t highest_order = 12;

/// Row k holds a derivative of the polynomial of degree k at evenly spaced points, for the polynomials that are
/// orthonormal over those points (Gram's). `lower` holds the derivative before it, and is empty for derivative 0.
/// `order` must be below `points`.
Matrix gram_polynomials(std::size_t points, std::size_t order, std::size_t deriv = 0, const Matrix& lower = {});

}  // namespace foldspan::models
