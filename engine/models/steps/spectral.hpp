#pragma once

#include "data/columns.hpp"
#include "models/core/built_in_step.hpp"

namespace foldspan::models {

/// A step that changes each stretch of a spectrum by itself, and passes other columns through.
struct FittedSpectral : FittedStepData {
    std::size_t width = 0;
    data::Stretches stretches;

    /// Finds the stretches of the training rows. For `shortest`, see stretches_of().
    explicit FittedSpectral(const Training& training, std::size_t shortest = 0);
    FittedSpectral(const Operator& saved, const Loading& loading);

    [[nodiscard]] std::size_t columns() const final { return width; }
    void apply(Rows features, MutableRows out) const final;

    [[nodiscard]] std::size_t shortest_stretch() const;
    /// An operator that holds the stretches.
    [[nodiscard]] Operator save_as(std::string name) const;

    /// Changes one stretch of one row, given in the order of the axis.
    virtual void change(std::size_t stretch, std::span<const double> values, std::span<double> out) const = 0;
};

}  // namespace foldspan::models
