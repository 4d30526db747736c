#include "fuzz/target.hpp"
#include "run/journal/journal.hpp"

#include <foldspan/error.hpp>

namespace foldspan {
namespace {

/// The journal with its frames' lengths and checksums made right, or no mutation would reach the decoders.
std::string resealed(std::string_view journal) {
    std::string empty_frame;
    run::add_frame(empty_frame, run::FrameKind::entry, {});
    const std::string marker = empty_frame.substr(0, 3);
    constexpr std::size_t kind_at = 7;

    std::string sound;
    while (journal.size() >= empty_frame.size()) {
        const std::string_view frame = journal.substr(0, journal.find(marker, empty_frame.size()));
        run::add_frame(sound, static_cast<run::FrameKind>(frame[kind_at]), frame.substr(empty_frame.size()));
        journal.remove_prefix(frame.size());
    }
    return sound;
}

void read_journal(std::string bytes) {
    try {
        run::JournalReader reader = run::JournalReader::of_bytes(std::move(bytes));
        const run::JournalContents contents = reader.scan();
        std::optional<run::RunSpec> spec;
        if (contents.observations) {
            spec = run::spec_of(*contents.header, reader.observations_at(*contents.observations));
        }
        const bool usable = spec && !spec->models.empty();
        for (const run::EntryPlace& place : contents.entries) {
            const run::Entry entry = reader.entry_at(place.offset);
            if (usable) {
                static_cast<void>(run::is_consistent(entry.outcome, *spec, 0));
            }
        }
    } catch (const Error&) {
        return;
    }
}

}  // namespace

void fuzz::try_input(const std::string& input) {
    read_journal(input);
    read_journal(resealed(input));
}

}  // namespace foldspan
