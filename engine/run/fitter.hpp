#pragma once

#include "metrics/scorer.hpp"
#include "models/explain/explainer.hpp"
#include "run/context.hpp"
#include "run/task_kind.hpp"

namespace foldspan::run {

/// One model's shared work, and the way from it to the outcomes of any block.
class Fitter {
public:
    /// Borrows `context`, and does the shared work. If that fails, so does every split. Throws Stopped.
    Fitter(const RunContext& context, std::size_t model, std::size_t splits_at_once, std::stop_token stop);

    /// How many splits it fits in one call to the model.
    [[nodiscard]] std::size_t width() const { return width_; }
    /// Fills in the outcomes. Safe from many threads if the model is. Throws Stopped.
    void fill(Block& block) const;
    /// Fits any one split, only so that it can be timed. Throws Stopped, on that token.
    void try_split(const Split& split, const std::stop_token& stop) const;

private:
    /// A split, and what has become of it.
    struct SplitWork {
        resample::DrawnSplit split;
        Random random;
        std::size_t test_rows = 0;  ///< With train scores, the training rows follow these in `split.test`.
        metrics::SplitOutcome outcome{};
    };

    /// The splits and targets of some fits, and what serves them.
    struct Pass {
        const resample::Splitter& splitter;
        const Prepared* prepared = nullptr;
        bool train_scores = false;
        bool lists_training_rows = true;  ///< See OffersLeaveOut.
        bool spreads = false;             ///< Whether idle threads may take some of the calls to the model.
    };

    [[nodiscard]] Pass plan_pass(const resample::Splitter& splitter, const Prepared* leaving_out,
                                 bool train_scores) const;
    void fill_splits(TaskKind kind, std::span<Entry> entries) const;
    void prepare_explainer(std::size_t model);
    void explain(std::span<SplitWork> fits) const;
    [[nodiscard]] metrics::SplitOutcome permute(std::size_t permutation) const;
    void draw(TaskKind kind, const Pass& pass, std::size_t first, std::size_t count,
              std::vector<SplitWork>& fits) const;
    void fit_and_score(const Pass& pass, const metrics::Scorer& scorer, std::span<SplitWork> fits) const;
    void score(const Pass& pass, const metrics::Scorer& scorer, SplitWork& fit) const;
    void predict(const Pass& pass, std::span<SplitWork> fits) const;

    const RunContext* context_;
    const metrics::ModelDescription* model_;
    std::stop_token stop_;
    std::unique_ptr<Prepared> prepared_;
    std::unique_ptr<Prepared> leaving_out_;  ///< Serves the plan instead, where it can.
    std::string failure_;                    ///< Why there is no shared work.
    std::unique_ptr<models::Explainer> explainer_;
    std::string explainer_failure_;
    bool thread_safe_;
    std::size_t width_ = 1;
    std::size_t batch_ = 1;  ///< How many splits are drawn together: a multiple of the width.
};

}  // namespace foldspan::run
