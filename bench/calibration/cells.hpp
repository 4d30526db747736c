#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace foldspan::calibration {

/// How a simulated unit is made. All but the first are those of Schulz-Kümpel et al. (arXiv 2409.18836).
enum class Process {
    shifted,   ///< The target shifts a few Gaussian features.
    linear,    ///< Five Gaussian features with a coefficient of 1, then unit noise or, for classes, a logistic link.
    friedman,  ///< Friedman's first function of five uniform features, with unit noise.
};

/// The noise of a simulated target, where it is not Student's. All have variance 1.
enum class Noise {
    normal,
    uniform,
    lognormal,
    gross,   ///< One value in twenty is five times as large.
    prices,  ///< The whole target is exponentiated, as that of house prices is.
};

/// One situation: where the data sets come from, the model, and which methods are tried on them.
struct Cell {
    std::string name{};
    std::string model{};  ///< A spec, or "lasso".
    std::size_t units = 100;
    std::size_t features = 20;
    std::size_t classes = 0;  ///< 0 for regression.
    double signal = 2;        ///< In noise standard deviations: between class means, or per unit of the target.
    double rare_share = 0;    ///< Of the last class; 0 means equal classes.
    std::size_t tails = 0;    ///< The degrees of freedom of Student's t for the target's noise; 0 means normal.
    Noise noise = Noise::normal;
    std::size_t replicates = 1;  ///< Rows in each unit.
    bool uneven = false;         ///< Units have from 1 to `replicates` rows.
    double replicate_noise = 0.3;
    Process process = Process::shifted;
    bool spectra = false;  ///< Features are overlapping peaks, and so nearly collinear.
    std::string file{};    ///< A real data set to draw from instead.
    std::string target{};
    std::string group{};

    /// With rivals, tests are tried too. This is the share of their features' noise that the rivals have in common.
    double rivals = 0;
    bool dear_methods = false;  ///< Also those that need many more fits.
    bool kfold_only = false;
    bool against_baseline = false;  ///< Comparisons with `baseline`, and nothing else.
    bool conformal = false;         ///< Prediction intervals or sets, and nothing else.
    std::size_t sets = 1000;
    bool shows_limit = false;  ///< No interval can hold here, so the summaries leave it out.
    bool confirms = false;     ///< No part of a rule was chosen with this cell in view.

    [[nodiscard]] bool outside() const { return process != Process::shifted; }

    /// Features near or above the units, heavy tails, a rare class, or few units.
    [[nodiscard]] bool hard() const {
        return 2 * features >= units || tails > 0 || noise > Noise::uniform || rare_share > 0 || units <= 40;
    }
};

std::vector<Cell> all_cells();

}  // namespace foldspan::calibration
