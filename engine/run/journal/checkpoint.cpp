#include "run/journal/checkpoint.hpp"

#include <cerrno>
#include <tuple>

namespace foldspan::run {
namespace {

namespace fs = std::filesystem;

fs::path journal_path(const fs::path& folder, Shard shard) {
    return folder / fmt::format("shard-{}-of-{}.journal", shard.index, shard.count);
}

void require_same_run(const JournalContents& contents, const fs::path& folder, const RunSpec& spec) {
    if (!contents.header) {
        return;
    }
    const RunSpec& stored = contents.header->spec;
    const std::string differing = differences(without_metrics(stored.settings), without_metrics(spec.settings));
    const bool has_other_model = std::ranges::any_of(spec.models, [&](const metrics::ModelDescription& model) {
        const auto same = std::ranges::find(stored.models, model.name, &metrics::ModelDescription::name);
        return same != stored.models.end() && same->identity != model.identity;
    });
    if (contents.header->numerics < first_numerics_with_checks && spec.mended.any() &&
        (has_other_model || !differing.empty())) {
        const auto mended = indices_where(data::check_count, [&](Index check) { return spec.mended[check]; });
        throw data::Refusal(fmt::format(
            "the checkpoint '{}' was left as it is. The release that began it did nothing about {}, so its scores may "
            "be wrong. Use another folder, or resume it as it began with FileFormat::accept = all",
            printable(folder.string()),
            series(mapped(mended, [](Index check) { return std::string(data::all_checks()[check].finding); }), "or")));
    }
    if (!differing.empty()) {
        throw data::Refusal(fmt::format(
            "the checkpoint '{}' belongs to another run, and was left as it is. It differs in: {}. Use another folder, "
            "or the settings that it was made with",
            printable(folder.string()), differing));
    }
}

std::string frames_of(std::span<const Entry> entries) {
    std::string frames;
    for (const Entry& entry : entries) {
        add_frame(frames, FrameKind::entry, encode_entry(entry));
    }
    return frames;
}

std::string opening_frames(const RunSpec& spec, Shard shard, const JournalContents& earlier) {
    const std::string observations = encode_observations(spec);
    const auto now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch());
    JournalHeader header = header_of(spec);
    header.started = static_cast<std::uint64_t>(now.count());
    header.shard = shard;
    header.observations_hash = hash_bytes(observations);
    const std::string payload = encode_header(header);
    std::string frames;
    // Twice, so that damage to one cannot make an earlier header pass for the last.
    add_frame(frames, FrameKind::header, payload);
    add_frame(frames, FrameKind::header, payload);
    if (!earlier.observations) {
        add_frame(frames, FrameKind::observations, observations);
    }
    return frames;
}

}  // namespace

std::vector<fs::path> journals_in(const fs::path& folder) {
    std::vector<fs::path> paths;
    std::error_code error;
    for (const fs::directory_entry& file : fs::directory_iterator(folder, error)) {
        if (file.path().extension() == ".journal" && file.is_regular_file()) {
            paths.push_back(file.path());
        }
    }
    if (error) {
        errno = error.value();
        throw_file_error("read the checkpoint folder", folder);
    }
    std::ranges::sort(paths);
    return paths;
}

Checkpoint Checkpoint::inspect(const fs::path& folder, const RunSpec& spec, Shard shard, const std::stop_token& stop) {
    Checkpoint checkpoint;
    std::error_code ignored;
    if (fs::exists(folder, ignored)) {
        checkpoint.add_others(folder, spec, shard, stop);
    }
    if (const fs::path own = journal_path(folder, shard); fs::exists(own, ignored)) {
        require_same_run(checkpoint.add(JournalReader(own), stop), folder, spec);
    }
    checkpoint.index();
    return checkpoint;
}

Checkpoint Checkpoint::resume(const fs::path& folder, const RunSpec& spec, Shard shard, const std::stop_token& stop) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) {
        errno = error.value() == ENOTDIR ? EEXIST : error.value();
        throw_file_error("make the checkpoint folder", folder);
    }
    Checkpoint checkpoint;
    checkpoint.add_others(folder, spec, shard, stop);

    const fs::path own = journal_path(folder, shard);
    checkpoint.writer_ = std::make_unique<JournalWriter>(own);
    if (!checkpoint.writer_->is_locked()) {
        checkpoint.warnings_.push_back(
            fmt::format("the file system of '{}' has no locks, so nothing stops a second process from writing to it",
                        printable(own.string())));
    }
    const JournalContents contents = checkpoint.add(JournalReader(own), stop);
    require_same_run(contents, folder, spec);
    checkpoint.index();
    checkpoint.writer_->truncate(contents.end);
    checkpoint.writer_->append(opening_frames(spec, shard, contents));
    return checkpoint;
}

Checkpoint Checkpoint::in_memory(std::string& frames) {
    Checkpoint checkpoint;
    checkpoint.add(JournalReader::of_bytes(frames), {});
    checkpoint.index();
    checkpoint.keep_ = [&frames, mutex = std::make_shared<std::mutex>()](const std::string& more) {
        const std::scoped_lock lock(*mutex);
        frames += more;
    };
    return checkpoint;
}

void Checkpoint::add_others(const fs::path& folder, const RunSpec& spec, Shard shard, const std::stop_token& stop) {
    // A sibling holds nothing of this shard, unless other metrics dealt the work otherwise. One speaks for all, since
    // each was checked when it began, and a thousand shards would else open a million files.
    const std::string sibling_ending = fmt::format("-of-{}.journal", shard.count);
    bool skips_siblings = false;
    for (const fs::path& path : journals_in(folder)) {
        const bool is_named_as_sibling = path.filename().string().ends_with(sibling_ending);
        if (path.filename() == journal_path(folder, shard).filename() || (is_named_as_sibling && skips_siblings)) {
            continue;
        }
        const JournalContents opening = JournalReader(path).scan(true, stop);
        require_same_run(opening, folder, spec);
        if (opening.header && opening.header->shard.count == shard.count &&
            opening.header->shard.index != shard.index &&
            differences(opening.header->spec.settings, spec.settings).empty()) {
            skips_siblings = true;
        } else {
            add(JournalReader(path), stop);
        }
    }
}

JournalContents Checkpoint::add(JournalReader journal, const std::stop_token& stop) {
    JournalContents contents = journal.scan(false, stop);
    if (contents.damaged_bytes > 0) {
        warnings_.push_back(fmt::format("'{}' is damaged: {} were skipped, and nothing stored in them was used",
                                        printable(journal.path().string()), counted(contents.damaged_bytes, "byte")));
    }
    for (const EntryPlace& place : std::exchange(contents.entries, {})) {
        places_.emplace_back(place).journal = static_cast<Index>(journals_.size());
    }
    for (const Settings& settings : contents.settings) {
        add_once(settings_, settings);
    }
    journals_.push_back(std::move(journal));
    return contents;
}

void Checkpoint::index() {
    std::ranges::sort(places_, {}, [](const EntryPlace& place) {
        return std::tuple(place.key, place.index, place.has_failed, ~place.numerics, !place.has_predictions);
    });
}

const EntryPlace* Checkpoint::find(std::uint64_t key, std::size_t index) const {
    const auto order = [](const EntryPlace& place) { return std::pair(place.key, place.index); };
    const auto found = std::ranges::lower_bound(places_, std::pair(key, index), {}, order);
    return found != places_.end() && order(*found) == std::pair(key, index) ? &*found : nullptr;
}

void Checkpoint::store(std::span<const Entry> entries) {
    if (writer_) {
        writer_->append(frames_of(entries));
    } else if (keep_) {
        keep_(frames_of(entries));
    }
}

void Checkpoint::adopt(std::span<const Entry> entries) {
    if (entries.empty()) {
        return;
    }
    store(entries);
    add(JournalReader::of_bytes(frames_of(entries)), {});
    index();
}

void Checkpoint::sync() {
    if (writer_) {
        writer_->sync();
    }
}

}  // namespace foldspan::run
