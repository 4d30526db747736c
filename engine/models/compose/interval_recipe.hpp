#pragma once

#include "models/compose/conformal.hpp"
#include "models/core/parameters.hpp"
#include "resample/units.hpp"

#include <foldspan/prepared.hpp>

namespace foldspan::models {

/// The fits that an interval method needs within some training rows. The first gives the prediction.
class IntervalFits {
public:
    IntervalFits(const IntervalOptions& options, const Labels& labels, const Split& outer, const Random& random);
    /// One fit, which calibrates on the test rows of `given`.
    explicit IntervalFits(Split given) : splits_{std::move(given)} {}

    /// Puts a fit that calibrates on nothing before the others.
    void predict_by(Split whole) { splits_.insert(splits_.begin(), std::move(whole)); }

    [[nodiscard]] std::size_t size() const { return splits_.size() + left_out_.size(); }
    /// Its test rows, each listed once, are those to calibrate on; there may be none.
    [[nodiscard]] Split split(std::size_t fit) const;
    /// The first fit keeps the stream of `outer`, so that asking for intervals changes no prediction.
    [[nodiscard]] static Context context(std::size_t fit, const Context& outer);

private:
    std::vector<Split> splits_;
    // For jackknife+, whose splits are too many to store.
    std::optional<resample::Units> units_;
    std::vector<Index> left_out_;
};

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
    /// Makes every fit on the shared work of parts(), for the test rows of `outer`. The first fills any `vectors`.
    Calibration calibrate(const Prepared& prepared, const Labels& labels, const Split& outer, Context& context,
                          FeatureVectors* vectors = nullptr) const;

private:
    IntervalOptions options_;
    std::vector<Model> parts_;
};

/// Whether the model writes intervals or sets.
bool has_intervals(const Model& model);

/// The recipe behind a model of with_prediction_intervals(); null for any other model.
const IntervalRecipe* recipe_of(const Model& model);

/// Makes and keeps every fit of an interval method. The first one, which gives the prediction, fits `first_parts`,
/// which stand for those of the recipe, unless it is given as `first`.
std::unique_ptr<Fitted> fit_intervals(const IntervalRecipe& recipe, std::span<const Model> first_parts,
                                      const IntervalFits& fits, const Training& training, Context& context,
                                      std::shared_ptr<const Fitted> first = nullptr);

}  // namespace foldspan::models
