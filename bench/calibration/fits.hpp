#pragma once

#include "calibration/population.hpp"
#include "metrics/model_outcomes.hpp"

#include <foldspan/prepared.hpp>

#include <map>

namespace foldspan::calibration {

/// A plan on one sample, with its splits drawn once for all models.
class Layout {
public:
    /// `interval` decides which extra splits there are.
    Layout(const Observations& observations, std::size_t features, const Plan& plan, std::uint64_t seed,
           std::string_view interval = {});
    Layout(const Layout&) = delete;
    Layout& operator=(const Layout&) = delete;

    metrics::StudyInfo study;
    resample::Splitter splitter;
    std::vector<Split> splits;  ///< The plan's, then the extra ones.
    std::vector<Split> added;
};

/// One model on one sample. It does what evaluate() does, but hands back the evidence, so that one set of fits can
/// serve every method.
class Fits {
public:
    /// Borrows all.
    Fits(const Model& model, const Population& population, View view, const Sample& sample, std::uint64_t seed);

    /// Borrows `layout`.
    [[nodiscard]] metrics::ModelOutcomes run(const Layout& layout) const;
    /// The record of the model fitted to the whole sample, on the rest of the population.
    [[nodiscard]] std::vector<double> true_record() const;
    /// Where has_exact_truth(): the true MSE or accuracy of the fit on the split's rows, or on the whole sample.
    [[nodiscard]] double exact_score(const Split& split) const;
    [[nodiscard]] double exact_score() const;

    [[nodiscard]] metrics::RecordFormat format() const;

private:
    [[nodiscard]] std::vector<metrics::SplitOutcome> fit(const Layout& layout, std::span<const Split> splits,
                                                         std::string_view stream) const;

    const Model& model_;
    std::span<const Matrix> moments_;
    const Matrix& population_;
    const Observations& all_;
    const Sample& sample_;
    std::uint64_t seed_;
    Matrix features_;
    mutable std::unique_ptr<Prepared> prepared_;
    /// By their number of folds. All plans of a sample share them.
    mutable std::map<std::size_t, std::vector<metrics::SplitOutcome>> added_;
};

}  // namespace foldspan::calibration
