#pragma once

#include "base/parallel.hpp"
#include "metrics/scorer.hpp"
#include "models/core/prepare.hpp"
#include "models/explain/explainer.hpp"
#include "resample/draws.hpp"
#include "run/context.hpp"
#include "run/task_kind.hpp"

#include <atomic>
#include <optional>
#include <vector>

namespace foldspan::run {

/// What all the fitters of one model may use.
struct Allowance {
    std::size_t splits_at_once = 1;  ///< As in MemoryPlan.
    std::size_t targets_at_once = 1;
    std::size_t spare_memory = SIZE_MAX;  ///< With `on_inner_fits`: as in Preparation.
    std::function<void(std::size_t)> on_inner_fits{};
    /// Counts the fits as they end, for whoever cannot wait for a block.
    std::shared_ptr<std::atomic<std::size_t>> fits_done = std::make_shared<std::atomic<std::size_t>>();
};

/// One model's shared work on one problem, and the way from it to outcomes. All methods are safe from many threads if
/// the model is, and throw Stopped.
class Fitter {
public:
    /// Borrows `context`, and does the shared work, unless `kin` of the same family has it. If that fails, so does
    /// every split.
    Fitter(const RunContext& context, std::size_t model, Allowance allowance, std::stop_token stop,
           const Fitter* kin = nullptr);

    [[nodiscard]] const RunContext& context() const { return *context_; }
    [[nodiscard]] Widths widths() const;
    /// Whether the targets of its family have the same splits of this kind, and share the work of each.
    [[nodiscard]] bool shares_splits(TaskKind kind) const;

    /// Fills in the outcomes of some splits.
    void fill(TaskKind kind, std::span<Entry> entries) const;

    /// An entry, and the fitter of its problem.
    struct Task {
        const Fitter* fitter = nullptr;
        Entry* entry = nullptr;
    };

    /// Fills in one split of several problems that share it.
    static void fill_together(TaskKind kind, std::span<const Task> tasks);
    /// Permutations of problems of one family. If it `spreads`, which needs a thread-safe model, idle threads may take
    /// some of their splits.
    static void permute(std::span<const Task> tasks, bool spreads);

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
        bool lists_training_rows = true;  ///< See OffersUnlisted.
    };

    /// One shuffle of one problem's targets, on its way through the plan.
    struct Shuffle;

    [[nodiscard]] std::unique_ptr<Prepared> unlisted_for(const resample::Splitter& splitter) const;
    [[nodiscard]] Pass plan_pass(const resample::Splitter& splitter, const Prepared* unlisted, bool train_scores) const;
    void fill_splits(TaskKind kind, std::span<Entry> entries) const;
    /// Fills entries of the plan, through `counter_` where they need no predictions.
    void count_decisions(std::span<Entry> entries) const;
    void explain(std::span<SplitWork> fits) const;
    [[nodiscard]] std::size_t targets_at_once(const Labels& labels, std::size_t in_run) const;
    [[nodiscard]] std::vector<Job> predict_targets(const models::Targets& targets, const Split& split,
                                                   const Random& random, std::span<const MutableRows> outs) const;
    void permute_alone(Shuffle& shuffle, bool spreads) const;
    void permute_together(std::span<Shuffle> shuffles, bool spreads) const;
    void draw(TaskKind kind, const Pass& pass, std::size_t first, std::size_t count,
              std::vector<SplitWork>& fits) const;
    void fit_and_score(const Pass& pass, std::span<SplitWork> fits) const;
    static void start(const Pass& pass, SplitWork& fit);
    void score(SplitWork& fit) const;
    static void finish(SplitWork& fit, Entry& entry);
    void predict(const Pass& pass, std::span<SplitWork> fits) const;

    const RunContext* context_;
    const metrics::ModelDescription* model_;
    Allowance allowance_;
    std::stop_token stop_;
    std::shared_ptr<const Prepared> prepared_;
    std::optional<resample::Splitter> fixed_;  ///< With permutations: the plan on folds that ignore the targets.
    std::optional<resample::Shuffler> shuffler_;
    std::size_t shuffles_at_once_ = 0;                  ///< 0 where permutations share no work.
    std::unique_ptr<Prepared> unlisted_;                ///< Serves the plan instead, where it can.
    const models::CountsDecisions* counter_ = nullptr;  ///< Is `unlisted_`, where counts are all that is scored.
    std::string failure_;                               ///< Why there is no shared work.
    std::unique_ptr<models::Explainer> explainer_;
    std::string explainer_failure_;
    std::size_t width_ = 1;
    std::size_t batch_ = 1;  ///< How many splits are drawn together: a multiple of the width.
};

/// Calls `work` with the items in order, at most `size` at a time.
template <class Item>
void for_each_part(std::span<Item> items, std::size_t size, const auto& work) {
    for (std::size_t first = 0; first < items.size(); first += size) {
        work(items.subspan(first, std::min(size, items.size() - first)));
    }
}

/// Calls `use` with what `make` gives for each index, in their order. If it `spreads`, idle threads may make some.
template <class Made>
void make_in_order(std::size_t count, bool spreads, const std::function<Made(std::size_t)>& make,
                   const std::function<void(Made)>& use) {
    if (!spreads) {
        for (std::size_t i = 0; i < count; ++i) {
            use(make(i));
        }
        return;
    }
    std::vector<Made> ring(2 * current_threads());
    // A loop of one isolates the call from the other indices.
    const auto make_one = [&](std::size_t i) {
        for_each_index(1, [&](std::size_t) { ring[i % ring.size()] = make(i); });
    };
    for_each_in_order(count, ring.size(), make_one, [&](std::size_t i) { use(std::move(ring[i % ring.size()])); });
}

/// Stands for the number of a run's permutations in models::Targets, so that more of them change none of the first.
inline constexpr std::size_t usual_permutations = 1000;

/// One model's shared work on a whole run, of one problem or of several, and the way from it to any block's outcomes.
class BlockFitter {
public:
    /// Borrows `context`. Throws Stopped.
    BlockFitter(const RunContext& context, std::size_t model, const Allowance& allowance, std::stop_token stop);

    [[nodiscard]] Widths widths() const { return first().widths(); }
    /// That of the run's one problem, or of a typical one.
    [[nodiscard]] const Fitter& first() const { return fitters_.front(); }
    /// Fills in the outcomes. Safe from many threads if the model is. Throws Stopped.
    void fill(Block& block) const;

private:
    using Family = std::span<const Fitter* const>;

    /// For each of the family, the `wanted` tasks that it has.
    [[nodiscard]] std::vector<std::vector<Entry>> fill_family(Family family, TaskKind kind,
                                                              std::span<const Entry> wanted, bool spreads) const;
    void fill_parts(Block& block, bool spreads) const;
    void fill_lines(std::span<Entry* const> entries, bool spreads) const;

    const RunContext* context_;
    std::size_t model_;
    Allowance allowance_;
    std::stop_token stop_;
    std::vector<Fitter> fitters_;  ///< For the run itself, or else for each of RunContext::parts.
};

}  // namespace foldspan::run
