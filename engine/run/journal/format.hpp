#pragma once

#include "base/archive.hpp"
#include "metrics/model_outcomes.hpp"

#include <foldspan/batch.hpp>

// What journals hold. docs/clusters.md specifies the bytes: a change to any `fields` here needs a new journal_format.
namespace foldspan::run {

inline constexpr std::uint32_t journal_format = 1;

/// Raise this whenever a split, a built-in model's predictions or a record (metrics/record.hpp) changes in any bit.
inline constexpr std::uint32_t numerics_version = 1;
/// The oldest numerics version whose records have today's layout: they cannot be resumed, but can still be merged.
inline constexpr std::uint32_t oldest_record_layout = 1;

inline constexpr std::size_t most_shards = 1'000'000;

struct Setting {
    std::string name;
    std::string value;

    bool operator==(const Setting&) const = default;
};

/// "seed (1, not 0), ..." for the settings that differ; empty if none does.
std::string differences(const std::vector<Setting>& these, const std::vector<Setting>& those);

/// What a run computes: with the outcomes, enough to make its Result.
struct RunSpec {
    /// All that an outcome depends on, but for its model. Runs may share outcomes only if these are equal.
    std::vector<Setting> settings;
    metrics::StudyInfo study;
    std::vector<metrics::ModelDescription> models;
    std::size_t permutations = 0;
};

/// What may change between two runs that share outcomes: the models, the number of splits, the statistics.
std::vector<Setting> extent_of(const RunSpec& spec);

/// A stretch of repeats with equally many folds.
struct EqualRepeats {
    std::size_t repeats = 0;
    std::size_t folds = 0;
};

/// Between PlanShape::repeat_starts and its short form. The second throws Malformed unless they come to `splits`.
std::vector<EqualRepeats> stretches_of(const std::vector<std::size_t>& repeat_starts);
std::vector<std::size_t> repeat_starts_of(const std::vector<EqualRepeats>& stretches, std::size_t splits);

/// Opens every run's part of a journal. Its request is stored without the two things that are large: the observations
/// have a frame of their own, and `repeats` stands for the repeats' starts.
struct JournalHeader {
    std::uint32_t numerics = numerics_version;
    std::uint64_t started = 0;  ///< Nanoseconds since 1970.
    Shard shard;
    std::uint64_t observations_hash = 0;
    RunSpec spec;
    std::vector<EqualRepeats> repeats;
};

/// The outcome of one split, or one permutation, of one model.
struct Entry {
    std::uint64_t key = 0;  ///< A hash of the settings, the model and the kind of split.
    std::size_t index = 0;
    bool has_predictions = false;
    double seconds = 0;
    metrics::SplitOutcome outcome;
};

std::string encode_header(const JournalHeader& header);
std::string encode_observations(const Observations& observations);

/// These throw Malformed, also where the parts do not fit each other. A header of another format throws Error.
JournalHeader decode_header(std::string_view bytes);
Observations decode_observations(std::string_view bytes);

/// Whether the stored parts of a request agree with each other, and an outcome with its request.
bool is_consistent(const RunSpec& spec);
bool is_consistent(const Entry& entry, const metrics::StudyInfo& study, Output output);

}  // namespace foldspan::run

namespace foldspan {

void fields(auto& archive, run::Setting& setting) { archive(setting.name, setting.value); }
void fields(auto& archive, metrics::ConfusionCell& cell) { archive(cell.truth, cell.predicted, cell.count); }
void fields(auto& archive, Choice& choice) { archive(choice.parameter, choice.value, choice.on_edge); }

void fields(auto& archive, run::Entry& entry) {
    metrics::SplitOutcome& outcome = entry.outcome;
    archive(entry.key, entry.index, entry.has_predictions, entry.seconds);
    archive(outcome.failure, outcome.train_rows, outcome.redraws);
    archive(outcome.record, outcome.train_record, outcome.confusion);
    archive(outcome.notes.choices, outcome.notes.warnings, outcome.notes.fallbacks);
    archive(outcome.held_out.rows, outcome.held_out.predicted, outcome.held_out.outputs);
}

}  // namespace foldspan
