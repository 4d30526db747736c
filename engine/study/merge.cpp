#include "study/merge.hpp"

#include "data/text.hpp"
#include "inference/summary.hpp"
#include "schedule/threads.hpp"
#include "study/execution.hpp"

#include <fmt/core.h>

namespace foldspan {
namespace {

namespace fs = std::filesystem;

struct Found {
    Index number = 0;  ///< In the Checkpoint.
    std::string path;
    JournalHeader header;
    std::optional<std::size_t> observations;
    /// False for a journal left from another number of shards: its entries count, but not what it asked for.
    bool current = true;
};

std::vector<Found> read_folder(const fs::path& folder, Checkpoint& checkpoint, const std::stop_token& stop) {
    std::vector<Found> found;
    for (const fs::path& path : journals_in(folder)) {
        const auto number = static_cast<Index>(checkpoint.journal_count());
        JournalContents contents = checkpoint.add(JournalReader(path), stop);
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
    std::string differing = differences(other.header.request.settings, first.header.request.settings);
    if (differing.empty() && other.current) {
        differing = differences(extent_of(other.header.request), extent_of(first.header.request));
    }
    if (!differing.empty()) {
        throw Error(
            fmt::format("cannot merge different runs: '{}' differs from '{}' in: {}. Run every shard with the "
                        "same command",
                        other.path, first.path, differing));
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

std::string with_warnings(std::string message, const Checkpoint& checkpoint) {
    for (const std::string& warning : checkpoint.warnings()) {
        message += "\n" + warning;
    }
    return message;
}

}  // namespace

Merger::Merger(const std::vector<fs::path>& folders, const std::stop_token& stop) {
    std::vector<Found> found;
    for (const fs::path& folder : folders) {
        std::ranges::move(read_folder(folder, checkpoint_, stop), std::back_inserter(found));
    }
    checkpoint_.index();
    const auto first = std::ranges::find_if(found, &Found::current);
    const auto with_labels = std::ranges::find_if(found, [](const Found& one) { return one.observations.has_value(); });
    if (with_labels == found.end()) {
        throw Error(
            with_warnings("found no usable journal to merge. Name the folders that the shards had as their "
                          "checkpoint, or run the shards again",
                          checkpoint_));
    }
    present_.resize(first->header.shard.count);
    for (const Found& journal : found) {
        require_one_run(*first, journal);
        if (journal.header.shard.count == present_.size()) {
            present_[journal.header.shard.index] = true;
        }
    }
    request_ = first->header.request;
    request_.subject.plan.repeat_starts = repeat_starts_of(first->header.repeats, request_.subject.plan.summary.splits);
    request_.subject.observations =
        checkpoint_.journal(with_labels->number).observations_at(*with_labels->observations);
    if (first->header.numerics < oldest_record_layout || first->header.numerics > numerics_version) {
        throw Error(
            fmt::format("'{}' has numerics version {}, and this foldspan has {}. Merge with the foldspan that "
                        "wrote it",
                        first->path, first->header.numerics, numerics_version));
    }
    if (!is_consistent(request_)) {
        throw Malformed();
    }
    if (!cpu_supports(request_.subject.cpu)) {
        throw Error(fmt::format("the shards ran at CPU level {}, which this CPU lacks. Merge on a machine that has it",
                                to_string(request_.subject.cpu)));
    }
}

Merger::~Merger() = default;

void Merger::require_complete(bool all_predictions) const {
    const std::size_t shards = present_.size();
    std::vector<bool> absent(shards);
    std::vector<bool> unfinished(shards);
    for (const Series& series : list_series(request_, checkpoint_, {}, all_predictions)) {
        for (const std::size_t index : series.missing) {
            const std::size_t shard = series.shard_of(index, shards);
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
        const char* remedy = all_predictions ? "Run those shards with --predictions, which stores them for the merge"
                                             : "Run those shards, or name the folders that hold them";
        throw Error(with_warnings(fmt::format("cannot merge: {}. {}", listed(causes), remedy), checkpoint_));
    }
}

Result Merger::result(const MergeOptions& options) {
    require_complete(false);
    if (options.on_predictions) {
        require_complete(true);
    }
    Result result;
    with_threads(options.threads, [&] {
        Ledger ledger(request_, checkpoint_, {.on_predictions = options.on_predictions, .stop = options.stop});
        ledger.gather();
        result = summarise(request_.subject, ledger.take_evidence());
        result.run = complete_facts(ledger.facts(), request_.subject.cpu, stopwatch_);
    });
    return result;
}

Result merge(const std::vector<fs::path>& checkpoints, const MergeOptions& options) {
    return Merger(checkpoints, options.stop).result(options);
}

}  // namespace foldspan
