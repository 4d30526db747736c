#include "base/parallel.hpp"
#include "base/text.hpp"
#include "metrics/scorer.hpp"
#include "run/adapt.hpp"
#include "run/execution.hpp"
#include "run/model_settings.hpp"

#include <set>

namespace foldspan::study {
namespace {

namespace fs = std::filesystem;

struct Found {
    fs::path path;
    run::JournalHeader header;
    std::optional<std::size_t> observations;
    /// False for a journal left from another number of shards: its entries count, but not what it asked for.
    bool current = true;
};

std::vector<Found> read_folder(const fs::path& folder, run::Checkpoint& checkpoint, const std::stop_token& stop) {
    std::vector<Found> found;
    for (const fs::path& path : run::journals_in(folder)) {
        run::JournalContents contents = checkpoint.add(run::JournalReader(path), stop);
        if (contents.header) {
            // Until the frame of the observations is read, these tell runs apart.
            contents.header->spec.study.observations = std::make_shared<Observations>(contents.header->later);
            found.push_back({path, std::move(*contents.header), contents.observations});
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
    refuse_if(!differing.empty(),
              "cannot merge different runs: '{}' differs from '{}' in: {}. Run every shard with the same command",
              printable(other.path.string()), printable(first.path.string()), differing);
}

/// "shard 2 of 7" or "shards 0, 3 and 4 of 7".
std::string shards_named(const std::set<std::size_t>& shards, std::size_t count) {
    const std::vector<std::string> names = mapped(shards, [](std::size_t shard) { return std::to_string(shard); });
    return fmt::format("shard{} {} of {}", names.size() > 1 ? "s" : "", listed(names), count);
}

/// Throws Error, whose message ends with the checkpoint's warnings.
[[noreturn]] void refuse(const std::string& message, const run::Checkpoint& checkpoint) {
    throw Error(message + (checkpoint.warnings().empty() ? "" : "\n") + joined(checkpoint.warnings(), "\n"));
}

/// What the journals of a run's shards hold together.
struct Shards {
    run::Checkpoint checkpoint;
    run::RunSpec spec;
    std::uint32_t oldest = run::numerics_version;  ///< Among the journals.
    std::vector<bool> present;                     ///< For each shard, whether it has a journal.
};

/// Throws Error if there are no journals, or if they belong to different runs.
Shards read_shards(const std::vector<fs::path>& folders, const std::stop_token& stop) {
    Shards shards;
    std::vector<Found> found;
    for (const fs::path& folder : folders) {
        append(found, read_folder(folder, shards.checkpoint, stop));
    }
    shards.checkpoint.index();
    // A later release knows more about the data.
    const auto first = std::ranges::max_element(
        found, {}, [](const Found& one) { return std::pair(one.current, one.header.numerics); });
    const auto with_labels = std::ranges::find_if(found, [&](const Found& one) {
        return one.observations.has_value() && one.header.parts.size() == first->header.parts.size();
    });
    if (with_labels == found.end()) {
        refuse(
            "found no usable checkpoint to merge. Name the folders that the shards had as their checkpoint, or run the "
            "shards again",
            shards.checkpoint);
    }
    shards.present.resize(first->header.shard.count);
    for (const Found& journal : found) {
        require_one_run(*first, journal);
        shards.oldest = journal.current ? std::min(shards.oldest, journal.header.numerics) : shards.oldest;
        if (journal.header.shard.count == shards.present.size()) {
            shards.present[journal.header.shard.index] = true;
        }
    }
    shards.spec =
        run::spec_of(first->header, run::JournalReader(with_labels->path).observations_at(*with_labels->observations));
    refuse_if(!cpu_supports(shards.spec.study.cpu),
              "the shards ran at CPU level {}, which this CPU lacks. Merge on a machine that has it",
              to_string(shards.spec.study.cpu));
    return shards;
}

void require_complete(const Shards& shards, bool all_predictions) {
    const std::size_t count = shards.present.size();
    std::set<std::size_t> absent;
    std::set<std::size_t> unfinished;
    for (const run::TaskRange& range : run::list_tasks(shards.spec, shards.checkpoint, {}, all_predictions)) {
        for (const std::size_t index : range.missing) {
            const std::size_t shard = range.shard_of(index, count);
            (shards.present[shard] ? unfinished : absent).insert(shard);
        }
    }
    std::vector<std::string> causes;
    if (!absent.empty()) {
        causes.push_back("missing " + shards_named(absent, count));
    }
    if (!unfinished.empty()) {
        causes.push_back((all_predictions ? "no predictions from " : "unfinished ") + shards_named(unfinished, count));
    }
    if (!causes.empty()) {
        const char* remedy = all_predictions
                                 ? "Run those shards with Options::on_predictions, which stores them for the merge"
                                 : "Run those shards, or name the folders that hold them";
        refuse(fmt::format("cannot merge: {}. {}", listed(causes), remedy), shards.checkpoint);
    }
}

}  // namespace
}  // namespace foldspan::study

namespace foldspan {

Result merge(const std::vector<std::filesystem::path>& checkpoints, const MergeOptions& options) {
    const Stopwatch stopwatch;
    study::Shards shards = study::read_shards(checkpoints, options.stop);
    run::RunSpec& spec = shards.spec;
    study::require_complete(shards, false);
    if (options.on_predictions) {
        study::require_complete(shards, true);
    }
    run::check_computable(spec.study.cpu, options.metrics);
    std::vector<Metric>& own = spec.study.custom_metrics;
    for (const Metric& given : options.metrics) {
        const auto stored = std::ranges::find(own, given.name, &Metric::name);
        refuse_if(stored == own.end(), "the shards did not score the metric {}. Give only those of their run.",
                  in_quotes(given.name));
        stored->score = given.score;
    }
    for (run::RunSpec& part : spec.parts) {
        part.study.custom_metrics = metrics::on_places(own, part.places);
    }
    Result result;
    with_threads(options.threads, [&] {
        run::WorkTracker tracker(spec, shards.checkpoint,
                                 {.on_predictions = options.on_predictions, .stop = options.stop});
        tracker.gather();
        result = tracker.take_result();
        result.run = run::complete_facts(tracker.facts(), spec.study.cpu, stopwatch);
    });
    for (std::size_t model = 0; model < result.models.size(); ++model) {
        if (auto& test = result.models[model].permutation; test && !run::ignored_settings(spec, model).empty()) {
            test->scheme.clear();  // The stored permutations may follow an earlier one.
        }
    }
    if (shards.oldest < run::first_numerics_with_checks) {
        const auto doubtful = indices_where(spec.models.size(),
                                            [&](Index model) { return run::may_be_wrong(spec, model, shards.oldest); });
        const std::string names =
            listed(mapped(doubtful, [&](Index model) { return in_quotes(spec.models[model].name); }));
        result.run.warnings.push_back(
            fmt::format("An earlier release computed this, without today's checks of the data{}. A merge cannot tell, "
                        "since it has no features. To mend it, run the original 'foldspan run' command again: with "
                        "this Options::checkpoint it keeps what still holds, or says why it cannot.",
                        names.empty() ? "" : ", and with faults that may make the scores of " + names + " wrong"));
    }
    return result;
}

}  // namespace foldspan
