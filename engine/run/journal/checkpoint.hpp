#pragma once

#include "run/journal/journal.hpp"

#include <functional>

namespace foldspan::run {

/// The journals of a run: what earlier runs finished, and a place for what this one finishes.
class Checkpoint {
public:
    /// Holds nothing and stores nothing.
    Checkpoint() = default;

    /// Reads what `folder` holds of one shard, and changes nothing. Throws Error if it belongs to another run.
    static Checkpoint inspect(const std::filesystem::path& folder, const RunSpec& spec, Shard shard,
                              const std::stop_token& stop);
    /// As inspect(), and opens the shard's journal for store(). Throws Error if another process has it open.
    static Checkpoint resume(const std::filesystem::path& folder, const RunSpec& spec, Shard shard,
                             const std::stop_token& stop);

    /// Holds the entries in `frames`, which it borrows, and stores further ones there.
    static Checkpoint in_memory(std::string& frames);

    /// For merging: read each journal with this, then call index().
    JournalContents add(JournalReader journal, const std::stop_token& stop);
    void index();

    /// Makes find() pass over some entries, so that their work is done again.
    void forget(const std::function<bool(const EntryPlace&)>& is_stale) { std::erase_if(places_, is_stale); }

    /// Null if there is none. A fit that has not failed is preferred, then the newest, and then one with predictions.
    [[nodiscard]] const EntryPlace* find(std::uint64_t key, std::size_t index) const;
    /// Not from two threads at once.
    Entry read(const EntryPlace& place) { return journals_[place.journal].entry_at(place.offset); }
    /// Safe from many threads. find() does not see these entries.
    void store(std::span<const Entry> entries);
    /// As store(), but find() sees these entries. Not from two threads at once.
    void adopt(std::span<const Entry> entries);
    void sync();

    /// Those of the runs that have written to the journals read, each once.
    [[nodiscard]] const std::vector<Settings>& settings() const { return settings_; }

    /// About damage, missing locks, and stored work that is not used.
    void warn(std::string warning) { warnings_.push_back(std::move(warning)); }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

private:
    void add_others(const std::filesystem::path& folder, const RunSpec& spec, Shard shard, const std::stop_token& stop);

    std::vector<JournalReader> journals_;
    std::vector<EntryPlace> places_;  ///< Sorted by key and index.
    std::unique_ptr<JournalWriter> writer_;
    std::function<void(const std::string& frames)> keep_;
    std::vector<Settings> settings_;
    std::vector<std::string> warnings_;
};

/// The journals in a folder, sorted by name. Throws Error if the folder cannot be read.
std::vector<std::filesystem::path> journals_in(const std::filesystem::path& folder);

}  // namespace foldspan::run
