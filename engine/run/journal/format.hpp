#pragma once

#include "run/journal/run_spec.hpp"

#include <foldspan/batch.hpp>

// What journals hold, and their bytes, which docs/formats.md specifies.
namespace foldspan::run {

/// A new field needs only a new section. Raise this where an older foldspan must not pass over something.
inline constexpr std::uint32_t journal_format = 2;

/// Raise this whenever a built-in model's predictions change in any bit. Older entries are still used, with a warning.
inline constexpr std::uint32_t numerics_version = 3;

/// Earlier entries come from releases whose checks only warned, and whose grids did not go on.
inline constexpr std::uint32_t first_numerics_with_checks = 3;

inline constexpr std::size_t most_shards = 1'000'000;

/// A run of repeats with equally many folds.
struct EqualRepeats {
    std::size_t repeats = 0;
    std::size_t folds = 0;
};

/// Opens every run's part of a journal. Its spec is stored without two things that are large: the observations have a
/// frame of their own, and `repeats` stands for the repeats' starts.
struct JournalHeader {
    std::uint32_t numerics = numerics_version;
    std::uint64_t started = 0;  ///< Nanoseconds since 1970.
    Shard shard;
    std::uint64_t observations_hash = 0;
    RunSpec spec;
    std::vector<EqualRepeats> repeats;
    Observations later{};  ///< The weights, subgroups and sites, which the frame of the observations has no place for.
    std::vector<JournalHeader> parts{};  ///< For RunSpec::parts, which is left empty.
};

JournalHeader header_of(const RunSpec& spec);
/// Undoes header_of(), given the observations of the run and then of each part. Throws Malformed unless they agree.
RunSpec spec_of(const JournalHeader& header, std::span<const Observations> observations);

/// What an entry is found by.
struct EntryHead {
    std::uint64_t key = 0;  ///< A hash of the settings, the model and the kind of task.
    std::size_t index = 0;
    bool has_predictions = false;
    std::uint32_t numerics = numerics_version;
    bool has_failed = false;  ///< Set by decode_entry_head() alone.
};

/// The outcome of one split, or one permutation, of one model.
struct Entry : EntryHead {
    double seconds = 0;
    metrics::SplitOutcome outcome;
};

std::string encode_header(const JournalHeader& header);
/// Those of the run, and then of each part.
std::string encode_observations(const RunSpec& spec);
std::string encode_entry(const Entry& entry);

/// These read every released format, and throw Malformed. A header of a later release throws Error.
JournalHeader decode_header(std::string_view bytes, bool is_part = false);
std::vector<Observations> decode_observations(std::string_view bytes);
EntryHead decode_entry_head(std::string_view bytes, std::uint32_t format);
Entry decode_entry(std::string_view bytes, std::uint32_t format = journal_format, bool is_part = false);

}  // namespace foldspan::run
