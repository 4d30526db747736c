#include "fuzz/target.hpp"
#include "store/journal.hpp"

#include <foldspan/error.hpp>

namespace foldspan {
namespace {

/// The journal with its frames' lengths and checksums made right, or no mutation would reach the decoders.
std::string resealed(std::string_view journal) {
    std::string empty_frame;
    add_frame(empty_frame, FrameKind::entry, {});
    const std::string marker = empty_frame.substr(0, 3);
    constexpr std::size_t kind_at = 7;

    std::string sound;
    while (journal.size() >= empty_frame.size()) {
        const std::string_view frame = journal.substr(0, journal.find(marker, empty_frame.size()));
        add_frame(sound, static_cast<FrameKind>(frame[kind_at]), frame.substr(empty_frame.size()));
        journal.remove_prefix(frame.size());
    }
    return sound;
}

void read_journal(std::string bytes) {
    try {
        JournalReader reader = JournalReader::of_bytes(std::move(bytes));
        const JournalContents contents = reader.scan();
        std::optional<Request> request;
        if (contents.observations) {
            request = contents.header->request;
            request->subject.observations = reader.observations_at(*contents.observations);
        }
        const bool usable = request && is_consistent(*request) && !request->models.empty();
        for (const EntryPlace& place : contents.entries) {
            const Entry entry = reader.entry_at(place.offset);
            if (usable) {
                static_cast<void>(is_consistent(entry, request->subject, request->models.front().output));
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
