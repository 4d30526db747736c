#pragma once

#include "base/matrix.hpp"
#include "models/compose/conformal.hpp"
#include "models/compose/interval_fits.hpp"

#include <foldspan/prepared.hpp>

namespace foldspan::models {

/// An interval method for one model: what to fit, and how the fits' predictions become intervals.
///
/// The predictions of a fit are a matrix with one row for each of parts(), and one column for each row of data.
class IntervalRecipe {
public:
    /// Throws Error if the options are wrong, or do not suit the model.
    IntervalRecipe(const Model& model, const IntervalOptions& options);

    [[nodiscard]] const IntervalOptions& options() const { return options_; }
    /// The model, then for the quantile methods its forms for the low and the high end.
    [[nodiscard]] std::span<const Model> parts() const { return parts_; }
    [[nodiscard]] bool thread_safe() const { return parts_.front().traits().thread_safe; }
    /// At most how many fits the method needs among this many units.
    [[nodiscard]] std::size_t most_fits(std::size_t units) const;
    /// For shared work on parts(), and one job that tests on `test_rows`.
    [[nodiscard]] Footprint footprint(const Preparation& preparation, std::size_t test_rows) const;

    /// From one fit's predictions, whose first columns are those of `rows`.
    [[nodiscard]] static ConformityScores conformity(const Labels& labels, std::span<const Index> rows,
                                                     Rows predictions);
    /// Warns if the intervals will have no ends.
    void check_units(std::span<const ConformityScores> scores, Notes& notes) const;
    /// Fills `out` from each fit's predictions, whose last columns are those of its rows.
    void write(std::span<const ConformityScores> scores, std::span<const Matrix> predictions, MutableRows out) const;

    /// All of it for one job, on the shared work of parts(). A fit that fails throws Error.
    void serve(const Prepared& prepared, const Labels& labels, const IntervalFits& fits, Job& job) const;

private:
    IntervalOptions options_;
    std::vector<Model> parts_;
};

/// Adds the notes of one of the fits to `all`. Only the first fit's choices count.
void add_notes_of_fit(std::size_t fit, Notes notes, Notes& all);

}  // namespace foldspan::models
