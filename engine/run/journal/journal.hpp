#pragma once

#include "base/file.hpp"
#include "run/journal/format.hpp"

#include <chrono>
#include <mutex>
#include <optional>

namespace foldspan::run {

enum class FrameKind : std::uint8_t { header = 1, observations = 2, format_1_entry = 3, entry = 4 };

/// Appends one checksummed frame to `bytes`.
void add_frame(std::string& bytes, FrameKind kind, std::string_view payload);

/// Where an entry lies in its journal.
struct EntryPlace : EntryHead {
    std::size_t offset = 0;
    Index journal = 0;  ///< For the caller to fill in.
};

struct JournalContents {
    std::optional<JournalHeader> header;      ///< The last one.
    std::vector<Settings> settings;           ///< Of each header.
    std::optional<std::size_t> observations;  ///< The offset of those that the header names.
    std::vector<EntryPlace> entries;
    std::size_t damaged_bytes = 0;
    std::size_t end = 0;  ///< Where a torn last frame begins, else the journal's size.
};

/// Reads a journal through a small window, and keeps no file open.
class JournalReader {
public:
    explicit JournalReader(std::filesystem::path path);
    /// Reads from memory instead.
    static JournalReader of_bytes(std::string bytes);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// Finds every sound frame, or with `header_only` the first header. Throws Error only for an unknown format.
    JournalContents scan(bool header_only = false, const std::stop_token& stop = {});

    /// These take offsets that scan() gave, and throw Error if the frame is no longer sound.
    Entry entry_at(std::size_t offset);
    std::vector<Observations> observations_at(std::size_t offset);

private:
    struct Frame;

    JournalReader() = default;
    Frame frame_at(std::size_t offset);
    Frame sound_frame_at(std::size_t offset);
    std::string_view bytes_at(std::size_t offset, std::size_t count);

    std::filesystem::path path_;
    std::size_t size_ = 0;
    std::string window_;
    std::size_t window_start_ = 0;
};

/// The one live writer of a journal.
class JournalWriter {
public:
    /// Creates the file if need be, and locks it. Throws Error if another writer holds it.
    explicit JournalWriter(std::filesystem::path path);

    /// False on a file system without locks.
    [[nodiscard]] bool is_locked() const { return locked_; }
    void truncate(std::size_t size);
    /// Once this returns, the frames survive a kill. Safe from many threads.
    void append(std::string_view frames);
    /// Once this returns, they survive a power cut too. append() calls it every few seconds.
    void sync();

private:
    std::filesystem::path path_;
    File file_;
    bool locked_ = false;
    std::mutex mutex_;
    int write_error_ = 0;
    std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

}  // namespace foldspan::run
