#pragma once

#include "metrics/model_outcomes.hpp"
#include "models/core/chain.hpp"
#include "models/explain/reliance.hpp"

namespace foldspan::models {

/// One model with its tuning decided on all rows, ready to be described and refitted. Any wrapper that adds
/// probabilities or intervals is left out.
///
/// Its steps fall into three runs. The lead is row-wise, and runs once. The head ends before the first step that drops
/// or mixes columns or is a caller's, so its output still has the data's columns: bands are shuffled and columns tested
/// there. The tail is the rest, with the model.
class Explainer {
public:
    /// Borrows `study`, the features and the labels, which are those of the study's rows. Throws Error if the model
    /// cannot be fitted to all of them.
    Explainer(const Model& model, const Training& all, const metrics::StudyInfo& study, const Context& context);
    Explainer(const Explainer&) = delete;
    Explainer& operator=(const Explainer&) = delete;

    /// The memory that one needs besides its model's own.
    static Footprint footprint(Features features);

    /// All that the fit on all rows gives; see SplitOutcome::explanation.
    [[nodiscard]] Explanation describe() const;

    struct Refit {
        const Split* split = nullptr;
        Random random{};
        metrics::SplitOutcome* outcome = nullptr;  ///< Gets a refit or a failure.
    };
    /// Safe from many threads if the model is. Throws only Stopped.
    void refit(std::span<const Refit> refits) const;

private:
    void divide(const Model& decided);
    void fit_whole();
    /// `vectors` are over the lead's output.
    [[nodiscard]] Explanation weights_of(FeatureVectors vectors) const;
    void keep_weights(FeatureVectors vectors, metrics::Refit& refit) const;
    void refit_plainly(const Refit& refit) const;
    [[nodiscard]] Context context_for(Random random) const;
    /// All rows after the head and these steps, with any gaps filled.
    [[nodiscard]] Transformed after_head(std::span<const Step> more = {}) const;
    void add_scores(const Transformed& headed, Explanation& explanation) const;

    const metrics::StudyInfo* study_;
    Context context_;
    std::vector<Index> counts_;
    Training rows_;  ///< After the lead.
    LeadingSteps lead_;
    bool is_changed_before_crop_ = false;
    std::vector<Step> head_;
    std::vector<Step> tail_;
    Model last_;
    Model rest_;  ///< All that follows the lead.
    Output output_ = Output::values;
    Explanation whole_;
    bool is_spectrum_ = false;
    Reliance reliance_;
    std::unique_ptr<Prepared> shared_;  ///< Only where coefficients tell all that a refit is needed for.
};

}  // namespace foldspan::models
