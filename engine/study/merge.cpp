#include "base/parallel.hpp"
#include "base/text.hpp"
#include "run/adapt.hpp"
#include "run/execution.hpp"
#include "run/model_settings.hpp"

namespace foldspan::study {
namespace {

namespace fs = std::filesystem;

struct Found {
    Index number = 0;  ///< In the Checkpoint.
    std::string path;
    run::JournalHeader header;
    std::optional<std::size_t> observations;
    /// False for a journal left from another number of shards: its entries count, but not what it asked for.
    bool current = true;
};

std::vector<Found> read_folder(const fs::path& folder, run::Checkpoint& checkpoint, const std::stop_token& stop) {
    std::vector<Found> found;
    for (const fs::path& path : run::journals_in(folder)) {
        const auto number = static_cast<Index>(checkpoint.journal_count());
        run::JournalContents contents = checkpoint.add(run::JournalReader(path), stop);
        if (contents.header) {
            found.push_back({number, printable(path.string()), std::move(*contents.header), contents.observations});
        }
    }
    const auto latest = std::ranges::max_element(found, {}, [](const Found& one) { return one.header.started; });
    for (Found& journal : found) {
        journal.current = journal.header.shard.count == latest->header.shard.count;
    }
    return found;
}

void require_one_run(const Found& first, const Found& other) {
    const auto compared = [&](const Found& one) {
        return other.current ? one.header.spec.settings : run::without_metrics(one.header.spec.settings);
    };
    std::string differing = run::differences(compared(other), compared(first));
    if (differing.empty() && other.current) {
        differing = run::differences(run::extent_of(other.header.spec), run::extent_of(first.header.spec));
        const bool is_alike = other.header.parts.size() == first.header.parts.size();
        differing = differing.empty() && !is_alike ? "whether it stores predictions" : differing;
    }
    if (!differing.empty()) {
        throw_error("cannot merge different runs: '{}' differs from '{}' in: {}. Run every shard with the same command",
                    other.path, first.path, differing);
    }
}

/// "shard 2 of 7" or "shards 0, 3 and 4 of 7"; empty for none.
std::string shards_named(const std::vector<bool>& chosen) {
    std::vector<std::string> names;
    for (std::size_t shard = 0; shard < chosen.size(); ++shard) {
        if (chosen[shard]) {
            names.push_back(std::to_string(shard));
        }
    }
    return names.empty() ? ""
                         : fmt::format("shard{} {} of {}", names.size() > 1 ? "s" : "", listed(names), chosen.size());
}

std::string with_warnings(std::string message, const run::Checkpoint& checkpoint) {
    for (const std::string& warning : checkpoint.warnings()) {
        message += "\n" + warning;
    }
    return message;
}

class Merger {
public:
    /// Reads the journals. Throws Error if there are none, or if they belong to different runs.
    Merger(const std::vector<std::filesystem::path>& folders, const std::stop_token& stop);

    /// Throws Error if splits are missing.
    [[nodiscard]] Result result(const MergeOptions& options);

private:
    void require_complete(bool all_predictions) const;

    Stopwatch stopwatch_;
    run::Checkpoint checkpoint_;
    run::RunSpec spec_;
    std::uint32_t oldest_ = run::numerics_version;  ///< Among the journals.
    std::vector<bool> present_;                     ///< For each shard, whether it has a journal.
};

Merger::Merger(const std::vector<fs::path>& folders, const std::stop_token& stop) {
    std::vector<Found> found;
    for (const fs::path& folder : folders) {
        std::ranges::move(read_folder(folder, checkpoint_, stop), std::back_inserter(found));
    }
    checkpoint_.index();
    // A later release knows more about the data.
    const auto first = std::ranges::max_element(
        found, {}, [](const Found& one) { return std::pair(one.current, one.header.numerics); });
    const auto with_labels = std::ranges::find_if(found, [&](const Found& one) {
        return one.observations.has_value() && one.header.parts.size() == first->header.parts.size();
    });
    if (with_labels == found.end()) {
        throw Error(
            with_warnings("found no usable checkpoint to merge. Name the folders that the shards had as their "
                          "checkpoint, or run the shards again",
                          checkpoint_));
    }
    present_.resize(first->header.shard.count);
    for (const Found& journal : found) {
        require_one_run(*first, journal);
        oldest_ = journal.current ? std::min(oldest_, journal.header.numerics) : oldest_;
        if (journal.header.shard.count == present_.size()) {
            present_[journal.header.shard.index] = true;
        }
    }
    spec_ = run::spec_of(first->header,
                         checkpoint_.journal(with_labels->number).observations_at(*with_labels->observations));
    if (!cpu_supports(spec_.study.cpu)) {
        throw_error("the shards ran at CPU level {}, which this CPU lacks. Merge on a machine that has it",
                    to_string(spec_.study.cpu));
    }
}

void Merger::require_complete(bool all_predictions) const {
    const std::size_t shards = present_.size();
    std::vector<bool> absent(shards);
    std::vector<bool> unfinished(shards);
    for (const run::TaskRange& range : run::list_tasks(spec_, checkpoint_, {}, all_predictions)) {
        for (const std::size_t index : range.missing) {
            const std::size_t shard = range.shard_of(index, shards);
            (present_[shard] ? unfinished : absent)[shard] = true;
        }
    }
    std::vector<std::string> causes;
    if (const std::string names = shards_named(absent); !names.empty()) {
        causes.push_back("missing " + names);
    }
    if (const std::string names = shards_named(unfinished); !names.empty()) {
        causes.push_back(all_predictions ? "no predictions from " + names : "unfinished " + names);
    }
    if (!causes.empty()) {
        const char* remedy = all_predictions
                                 ? "Run those shards with Options::on_predictions, which stores them for the merge"
                                 : "Run those shards, or name the folders that hold them";
        throw Error(with_warnings(fmt::format("cannot merge: {}. {}", listed(causes), remedy), checkpoint_));
    }
}

Result Merger::result(const MergeOptions& options) {
    require_complete(false);
    if (options.on_predictions) {
        require_complete(true);
    }
    run::check_computable(spec_.study.cpu, options.metrics);
    std::vector<Metric>& own = spec_.study.custom_metrics;
    for (const Metric& given : options.metrics) {
        const auto stored = std::ranges::find(own, given.name, &Metric::name);
        if (stored == own.end()) {
            throw_error("the shards did not score the metric {}. Give only those of their run.", in_quotes(given.name));
        }
        stored->score = given.score;
    }
    for (run::RunSpec& part : spec_.parts) {
        part.study.custom_metrics = run::on_places(own, part.places);
    }
    Result result;
    with_threads(options.threads, [&] {
        run::WorkTracker tracker(spec_, checkpoint_, {.on_predictions = options.on_predictions, .stop = options.stop});
        tracker.gather();
        result = tracker.take_result();
        result.run = run::complete_facts(tracker.facts(), spec_.study.cpu, stopwatch_);
    });
    for (std::size_t model = 0; model < result.models.size(); ++model) {
        if (auto& test = result.models[model].permutation; test && !run::ignored_settings(spec_, model).empty()) {
            test->scheme.clear();  // The stored permutations may follow an earlier one.
        }
    }
    if (oldest_ < run::first_numerics_with_checks) {
        const auto doubtful =
            indices_where(spec_.models.size(), [&](Index model) { return run::may_be_wrong(spec_, model, oldest_); });
        const std::string names =
            listed(mapped(doubtful, [&](Index model) { return in_quotes(spec_.models[model].name); }));
        result.run.warnings.push_back(
            fmt::format("An earlier release computed this, without today's checks of the data{}. A merge cannot tell, "
                        "since it has no features. To mend it, run the original 'foldspan run' command again: with "
                        "this Options::checkpoint it keeps what still holds, or says why it cannot.",
                        names.empty() ? "" : ", and with faults that may make the scores of " + names + " wrong"));
    }
    return result;
}

}  // namespace
}  // namespace foldspan::study

namespace foldspan {

Result merge(const std::vector<std::filesystem::path>& checkpoints, const MergeOptions& options) {
    return study::Merger(checkpoints, options.stop).result(options);
}

}  // namespace foldspan
