#pragma once

#include "base/clocks.hpp"
#include "run/task_range.hpp"

#include <array>
#include <atomic>
#include <map>

namespace foldspan::run {

struct TrackerOptions {
    /// With a shard, results are only stored. Without, they are also gathered into ModelOutcomes.
    std::optional<Shard> shard{};
    std::size_t workers = 1;  ///< Threads, on all ranks.
    /// Blocks grow until they last this long, which hides the cost of handing them out. Many workers lengthen it.
    double block_seconds = 0.002;
    std::function<void(const Progress&)> on_progress{};
    std::function<void(const SplitPredictions&)> on_predictions{};
    std::stop_token stop{};
};

/// Hands out the missing work in blocks, stores what comes back, and gathers it, together with
/// what the checkpoint held, in the order of the splits. Every method is safe from many threads.
class WorkTracker final : public WorkSource {
public:
    /// Borrows `spec` and `checkpoint`.
    WorkTracker(const RunSpec& spec, Checkpoint& checkpoint, TrackerOptions options);

    [[nodiscard]] bool has_work(std::size_t model) override;
    [[nodiscard]] std::optional<Block> claim(std::size_t model, const Widths& widths, bool ahead) override;
    void deliver(Block block) override;
    void count_inner_fits(std::size_t fits) noexcept override;
    std::vector<std::size_t> gather() override;
    void summarise(std::size_t model) override { gathering_.value().summarise(model); }

    /// Whether every block has come back.
    [[nodiscard]] bool is_complete() const { return done_ == total_; }
    /// These two are for after the last gather().
    [[nodiscard]] Result take_result() { return gathering_.value().take_result(); }
    [[nodiscard]] const RunFacts& facts() const { return facts_; }

private:
    struct RangeProgress {
        TaskRange range;
        std::size_t claimed = 0;   ///< Of the missing.
        std::size_t received = 0;  ///< Of the missing, those gathered.
        std::size_t gathered = 0;  ///< Of all indices.
        std::size_t delivered = 0;
        double seconds = 0;       ///< Of the delivered.
        double seconds_each = 0;  ///< In the last block; 0 before the first.
        std::size_t bytes_each = 0;
        std::map<std::size_t, Block> waiting{};  ///< By first index.

        [[nodiscard]] std::size_t unclaimed() const { return range.missing.size() - claimed; }
        [[nodiscard]] bool is_whole() const { return gathered == range.size; }
    };
    struct ModelProgress {
        std::array<RangeProgress, task_kinds> ranges;
        std::size_t waiting_blocks = 0;  ///< Those that have come back before their turn.
        std::size_t waiting_bytes = 0;
        bool is_gathered = false;
    };

    [[nodiscard]] std::size_t block_size(const RangeProgress& progress, std::size_t width) const;
    [[nodiscard]] std::optional<Block> take_waiting(RangeProgress& progress);
    void gather(RangeProgress& progress);
    void report();

    const RunSpec* spec_;
    Checkpoint* checkpoint_;
    TrackerOptions options_;
    std::size_t total_ = 0;
    std::atomic<std::size_t> done_ = 0;
    std::atomic<std::size_t> inner_fits_ = 0;

    std::mutex ranges_mutex_;
    std::vector<ModelProgress> models_;

    std::mutex gather_mutex_;  ///< Guards the rest, and `received`, `gathered` and `is_gathered` above.
    std::size_t reported_ = 0;
    Stopwatch since_report_;
    std::exception_ptr report_error_;     ///< From within a fit, which it must not fail.
    std::optional<Gathering> gathering_;  ///< Unless it is a shard. Models are summarised without the lock.
    RunFacts facts_;
};

}  // namespace foldspan::run
