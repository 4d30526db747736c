#include "run/work_tracker.hpp"

namespace foldspan::run {
namespace {

constexpr std::size_t most_waiting_bytes = std::size_t{8} << 20U;
constexpr std::size_t most_block_bytes = std::size_t{1} << 20U;

/// Handing out, storing and gathering a block is serial, and takes some microseconds. This keeps that to a few percent.
constexpr double block_seconds_a_worker = 0.00025;

std::size_t bytes_of(const metrics::SplitOutcome& outcome) {
    const metrics::HeldOut& held_out = outcome.held_out;
    std::size_t numbers = outcome.record.size() + outcome.train_record.size() + outcome.whole_record.size() +
                          held_out.predicted.size() + held_out.outputs.size() + outcome.refit.weights.size() +
                          outcome.refit.rises.size();
    for (const metrics::ProblemLine& line : outcome.line) {
        numbers +=
            line.permuted.size() + 2 * line.in_bag.size() + line.metrics.size() * sizeof(MetricResult) / sizeof(double);
    }
    return sizeof(Entry) + numbers * sizeof(double) + held_out.rows.size() * sizeof(Index) +
           outcome.confusion.size() * sizeof(metrics::ConfusionCell) +
           sum_over(outcome.parts, [](const metrics::SplitOutcome& part) { return bytes_of(part); });
}

std::size_t bytes_of(const Block& block) {
    return sum_over(block.entries, [](const Entry& entry) { return bytes_of(entry.outcome); });
}

}  // namespace

WorkTracker::WorkTracker(const RunSpec& spec, Checkpoint& checkpoint, TrackerOptions options)
    : spec_(&spec), checkpoint_(&checkpoint), options_(std::move(options)), models_(spec.models.size()) {
    const bool all_predictions = static_cast<bool>(options_.on_predictions);
    std::vector<TaskRange> ranges = list_tasks(spec, checkpoint, options_.shard.value_or(Shard{}), all_predictions);
    facts_.warnings = checkpoint.warnings();
    append(facts_.warnings, release_warnings(spec, ranges));
    for (TaskRange& range : ranges) {
        const std::size_t computed = range.missing.size() * range.fits_each;
        const std::size_t reused = range.reused * range.fits_each;
        done_ += reused;
        total_ += reused + computed;
        if (info_of(range.kind).counts_as_splits) {
            facts_.splits_computed += computed;
            facts_.splits_reused += reused;
        }
        RangeProgress& progress = models_[range.model].ranges.at(static_cast<std::size_t>(range.kind));
        progress.range = std::move(range);
    }
    facts_.model_seconds.resize(spec.models.size());
    if (!options_.shard) {
        gathering_.emplace(spec);
    }
    report();
}

bool WorkTracker::has_work(std::size_t model) {
    const std::lock_guard lock(ranges_mutex_);
    return sum_over(models_[model].ranges, &RangeProgress::unclaimed) > 0;
}

std::size_t WorkTracker::block_size(const RangeProgress& progress, std::size_t width) const {
    const std::size_t workers = options_.workers;
    const std::size_t left = progress.unclaimed();

    if (progress.seconds_each > 0) {
        const double seconds =
            std::max(options_.block_seconds, block_seconds_a_worker * static_cast<double>(workers - 1));
        const auto in_time = static_cast<std::size_t>(seconds / progress.seconds_each);
        const std::size_t size = std::min({in_time, most_block_bytes / progress.bytes_each, left / (2 * workers)});
        if (size >= 2 * width) {
            return size / width * width;
        }
    }
    // Narrow the calls evenly where that gives every worker the same number of them.
    const std::size_t all = progress.range.missing.size();
    const std::size_t calls = divided_up(divided_up(all, width), workers) * workers;
    return std::min(left, divided_up(all, calls));
}

std::optional<Block> WorkTracker::claim(std::size_t model, const Widths& widths, bool ahead) {
    const std::lock_guard lock(ranges_mutex_);
    ModelProgress& own = models_[model];
    auto* const progress = std::ranges::find_if(own.ranges, &RangeProgress::unclaimed);
    if (progress == own.ranges.end() ||
        (own.waiting_bytes > most_waiting_bytes && own.waiting_blocks >= options_.workers)) {
        return std::nullopt;
    }
    const TaskRange& range = progress->range;
    const auto keeps = [&](std::size_t index) {
        return needs_predictions(*spec_, model, range.kind, index, static_cast<bool>(options_.on_predictions));
    };
    const std::size_t size = block_size(*progress, widths.of(range.kind, keeps(range.missing[progress->claimed])));
    if (ahead && progress->unclaimed() < 2 * options_.workers * size) {
        return std::nullopt;
    }
    Block block{model, range.kind, std::vector<Entry>(size)};
    for (Entry& entry : block.entries) {
        entry.key = range.key;
        entry.index = range.missing[progress->claimed++];
        entry.has_predictions = keeps(entry.index);
    }
    return block;
}

void WorkTracker::deliver(Block block) {
    checkpoint_->store(block.entries);
    const std::size_t bytes = bytes_of(block);
    const std::lock_guard lock(ranges_mutex_);
    RangeProgress& progress = models_[block.model].ranges.at(static_cast<std::size_t>(block.kind));
    progress.seconds_each = block.seconds / static_cast<double>(block.entries.size());
    progress.delivered += block.entries.size();
    progress.seconds += block.seconds;
    progress.bytes_each = bytes / block.entries.size();
    ++models_[block.model].waiting_blocks;
    models_[block.model].waiting_bytes += bytes;
    const std::size_t fits = block.entries.size() * progress.range.fits_each;
    const std::size_t first = block.entries.front().index;
    progress.waiting.emplace(first, std::move(block));
    done_ += fits;
}

/// The block that begins with the next missing index; for a shard, which needs no order, any block.
std::optional<Block> WorkTracker::take_waiting(RangeProgress& progress) {
    const std::lock_guard lock(ranges_mutex_);
    const auto next = progress.waiting.begin();
    if (next == progress.waiting.end() || (!options_.shard && next->first != progress.gathered)) {
        return std::nullopt;
    }
    Block block = std::move(progress.waiting.extract(next).mapped());
    --models_[block.model].waiting_blocks;
    models_[block.model].waiting_bytes -= bytes_of(block);
    return block;
}

std::vector<std::size_t> WorkTracker::gather() {
    const std::lock_guard lock(gather_mutex_);
    std::vector<std::size_t> complete;
    bool is_plans_turn = true;
    for (ModelProgress& own : models_) {
        const RangeProgress& plan = own.ranges.front();
        for (RangeProgress& progress : own.ranges) {
            // Predictions are reported model by model. Added folds follow the plan's own, which they may join.
            const TaskKind kind = progress.range.kind;
            const bool waits =
                kind == TaskKind::plan ? !is_plans_turn : kind == TaskKind::added_folds && !plan.is_whole();
            if (!waits || !gathering_) {
                gather(progress);
            }
        }
        is_plans_turn = is_plans_turn && (plan.is_whole() || !options_.on_predictions);
        if (gathering_ && !own.is_gathered && std::ranges::all_of(own.ranges, &RangeProgress::is_whole)) {
            own.is_gathered = true;
            complete.push_back(plan.range.model);
        }
    }
    if (report_error_) {
        std::rethrow_exception(report_error_);
    }
    if (done_ != reported_) {
        report();
    }
    return complete;
}

void WorkTracker::count_inner_fits(std::size_t fits) noexcept {
    inner_fits_ += fits;
    try {
        if (const std::unique_lock lock(gather_mutex_, std::try_to_lock); lock && since_report_.seconds() > 0.2) {
            report();
        }
    } catch (...) {
        const std::lock_guard lock(gather_mutex_);
        report_error_ = std::current_exception();
    }
}

void WorkTracker::report() {
    reported_ = done_;
    since_report_ = {};
    if (!options_.on_progress) {
        return;
    }
    Progress all{.done = reported_, .total = total_, .inner_fits = inner_fits_};
    auto by_model = models_ | std::views::transform(&ModelProgress::ranges);
    for (const std::lock_guard lock(ranges_mutex_); const RangeProgress& own : std::views::join(by_model)) {
        const std::size_t left = own.range.missing.size() - own.delivered;
        all.lower_bound = all.lower_bound || (left > 0 && own.delivered == 0);
        all.seconds_left += own.seconds * static_cast<double>(left) /
                            static_cast<double>(std::max<std::size_t>(own.delivered, 1) * options_.workers);
    }
    options_.on_progress(all);
}

/// Takes in the blocks whose turn it is, and the stored entries between theirs. A shard only counts its own.
void WorkTracker::gather(RangeProgress& progress) {
    const TaskRange& range = progress.range;
    const auto take = [&](Entry& entry) {
        facts_.model_seconds[range.model] += entry.seconds;
        facts_.fallbacks += entry.outcome.notes.fallbacks;
        if (gathering_) {
            if (options_.stop.stop_requested()) {
                throw Stopped();
            }
            gathering_->add(range.model, range.kind, entry.index, std::move(entry.outcome), options_.on_predictions);
            ++progress.gathered;
        }
    };
    const auto take_stored = [&] {
        const std::size_t end =
            progress.received < range.missing.size() ? range.missing[progress.received] : range.size;
        while (gathering_ && progress.gathered < end) {
            Entry entry = checkpoint_->read(*checkpoint_->find(range.key, progress.gathered));
            if (!is_consistent(entry.outcome, *spec_, range.model)) {
                throw Malformed();
            }
            take(entry);
        }
    };
    take_stored();
    while (std::optional<Block> block =
               progress.received < range.missing.size() ? take_waiting(progress) : std::nullopt) {
        for (Entry& entry : block->entries) {
            take(entry);
            ++progress.received;
            take_stored();
        }
    }
}

}  // namespace foldspan::run
