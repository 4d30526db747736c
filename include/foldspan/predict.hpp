#pragma once

#include <foldspan/model.hpp>

namespace foldspan {

/// How a regression model's predictions get intervals. With groups, the guarantees hold for a row of a new group.
enum class IntervalMethod {
    cv_plus,         ///< Covers at least about 2 level - 1, and in practice the level.
    jackknife_plus,  ///< CV+ with one fit for each unit. Covers at least 2 level - 1.
    split,           ///< Split conformal. Covers at least the level.
    quantile,        ///< The model's own quantiles; no guarantee.
    cqr,             ///< Conformalised quantile regression. Covers at least the level.
};

struct IntervalOptions {
    double level = 0.9;
    IntervalMethod method = IntervalMethod::cv_plus;
    std::size_t folds = 10;           ///< For CV+.
    double calibration_share = 0.25;  ///< For split and cqr: the share of units kept out of the fit.
};

/// As on the command line: "cv+", "jackknife+", "split", "quantile" and "cqr".
FOLDSPAN_API std::string_view to_string(IntervalMethod method);
/// An unknown name throws Error, which lists the valid ones.
FOLDSPAN_API IntervalMethod interval_method(std::string_view name);

/// The regression model, under the same name, with Output::quantiles: evaluate() then scores `pi_coverage` and
/// `pi_width` too. An end is infinite where the units are too few for the level. Throws Error if the model does not
/// regress, or has no quantile form where the method needs one.
FOLDSPAN_API Model with_prediction_intervals(const Model& model, const IntervalOptions& options = {});

}  // namespace foldspan
