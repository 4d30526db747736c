#pragma once

#include "models/compose/interval_fits.hpp"
#include "models/compose/interval_scores.hpp"

#include <foldspan/prepared.hpp>

namespace foldspan::models {

/// What the fits of an interval method leave behind.
struct Calibration {
    IntervalScores scores;
    std::vector<Matrix> predictions;
};

/// An interval method for one model: what to fit, and how the fits' predictions become intervals.
class IntervalRecipe {
public:
    /// Throws Error if the options are wrong, or do not suit the model.
    IntervalRecipe(const Model& model, const IntervalOptions& options);

    [[nodiscard]] const IntervalOptions& options() const { return options_; }
    /// The model, then for the quantile methods its forms for the low and the high end.
    [[nodiscard]] std::span<const Model> parts() const { return parts_; }

    /// Throws Error if the method does not serve this task.
    void check_task(Task task) const;
    /// At most how many fits the method needs among this many units.
    [[nodiscard]] std::size_t most_fits(std::size_t units) const;
    /// For shared work on parts(), and one job that tests on `test_rows`.
    [[nodiscard]] Footprint footprint(const Preparation& preparation, std::size_t test_rows) const;

    /// Fits parts() for consecutive jobs, of which the first is fit number `first`.
    using FitBlock = std::function<void(std::size_t first, std::span<Job> jobs)>;
    /// Makes every fit, `width` at a time, and has each predict `new_rows` too. A fit that fails throws Error.
    Calibration calibrate(const IntervalFits& fits, const Labels& labels, std::span<const Index> new_rows,
                          Context& context, std::size_t width, const FitBlock& fit_block) const;

    /// All of it for one job, on the shared work of parts(). A fit that fails throws Error.
    void serve(const Prepared& prepared, const Labels& labels, const IntervalFits& fits, Job& job) const;

private:
    IntervalOptions options_;
    std::vector<Model> parts_;
};

/// Whether the model writes intervals or sets.
bool has_intervals(const Model& model);

/// The recipe behind a model of with_prediction_intervals(); null for any other model.
const IntervalRecipe* recipe_of(const Model& model);

}  // namespace foldspan::models
