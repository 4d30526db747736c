#pragma once

#include "base/matrix.hpp"
#include "data/columns.hpp"
#include "models/core/built_in_step.hpp"

namespace foldspan::models {

/// Fewer columns cannot tell offset and gain from the signal, so a spectrum that is cut so finely stays in one piece.
inline constexpr std::size_t shortest_corrected = 10;

/// The `width` columns that a step gets, and the stretches among them that it changes.
struct SpectralColumns {
    std::size_t width = 0;
    data::Stretches stretches;

    [[nodiscard]] std::size_t shortest_stretch() const;
    /// Throws Error, in the name of `step`, if a stretch is shorter.
    void need_columns(std::string_view step, std::size_t least) const;
};

/// For `shortest`, see stretches_of().
SpectralColumns spectrum_of(const Training& training, std::size_t shortest = 0);
SpectralColumns spectrum_of(const Operator& saved, const Loading& loading);

/// Changes one stretch of one row, given in the order of the axis.
using StretchChange = std::function<void(std::size_t stretch, std::span<const double> values, std::span<double> out)>;

/// A step that changes each stretch of a spectrum by itself, and passes other columns through.
class FittedSpectral : public FittedStepData {
public:
    /// Saving adds the stretches to `saved`. A linear step gives the transpose of its change, which explains it.
    FittedSpectral(SpectralColumns spectrum, Operator saved, StretchChange change, StretchChange transpose = {})
        : spectrum_(std::move(spectrum)),
          saved_(std::move(saved)),
          change_(std::move(change)),
          transpose_(std::move(transpose)) {}

    [[nodiscard]] std::size_t columns() const final { return spectrum_.width; }
    [[nodiscard]] Operator save() const final;
    void apply(Rows features, MutableRows out) const override { change_rows(change_, features, out); }
    void explain(FeatureVectors& vectors) const override;

private:
    void change_rows(const StretchChange& change, Rows features, MutableRows out) const;

    SpectralColumns spectrum_;
    Operator saved_;
    StretchChange change_;
    StretchChange transpose_;
};

/// The loader of a step that `Make` builds from its operator's arrays, as it does after a fit.
template <std::unique_ptr<FittedStep> (*Make)(const SpectralColumns&, const Operator&)>
std::unique_ptr<FittedStep> load_spectral(const Operator& saved, const Loading& loading) {
    return Make(spectrum_of(saved, loading), saved);
}

/// Up to here the recurrence keeps ten digits for any number of points.
inline constexpr std::size_t highest_order = 12;

/// Row k holds a derivative of the polynomial of degree k at evenly spaced points, for the polynomials that are
/// orthonormal over those points (Gram's). `lower` holds the derivative before it, and is empty for derivative 0.
/// `order` must be below `points`.
Matrix gram_polynomials(std::size_t points, std::size_t order, std::size_t deriv = 0, const Matrix& lower = {});

}  // namespace foldspan::models
