#include "run/journal/journal.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

namespace foldspan::run {
namespace {

// A frame is the marker, a check of the next 17 bytes, the kind, the payload's length and its hash, then the payload.
constexpr std::string_view marker = "\xF5SJ";
constexpr std::size_t checked_from = marker.size() + sizeof(std::uint32_t);
constexpr std::size_t prefix_size = checked_from + 17;

constexpr std::size_t window_size = 65536;
constexpr std::chrono::seconds sync_interval{10};

std::uint32_t short_hash(std::string_view bytes) { return static_cast<std::uint32_t>(hash_bytes(bytes)); }

std::uint32_t entry_format(FrameKind kind) { return kind == FrameKind::format_1_entry ? 1 : journal_format; }

}  // namespace

void add_frame(std::string& bytes, FrameKind kind, std::string_view payload) {
    const std::string checked = encoded(kind, payload.size(), hash_bytes(payload));
    bytes.append(marker).append(encoded(short_hash(checked))).append(checked).append(payload);
}

struct JournalReader::Frame {
    enum class State { sound, damaged, torn };

    State state = State::damaged;
    std::size_t size = 1;  ///< Where the prefix is damaged, the next frame may begin at any byte.
    FrameKind kind = FrameKind::header;
    std::uint64_t hash = 0;
    std::string_view payload{};
};

JournalReader::JournalReader(std::filesystem::path path) : path_(std::move(path)) {
    struct stat status{};
    if (::stat(path_.c_str(), &status) != 0) {
        throw_file_error("read", path_);
    }
    size_ = static_cast<std::size_t>(status.st_size);
}

JournalReader JournalReader::of_bytes(std::string bytes) {
    JournalReader reader;
    reader.size_ = bytes.size();
    reader.window_ = std::move(bytes);
    return reader;
}

std::string_view JournalReader::bytes_at(std::size_t offset, std::size_t count) {
    count = std::min(count, size_ - offset);
    if (offset < window_start_ || offset + count > window_start_ + window_.size()) {
        window_start_ = offset;
        window_.resize(std::min(std::max(count, window_size), size_ - offset));
        std::ifstream file(path_, std::ios::binary);
        file.seekg(static_cast<std::streamoff>(offset)).read(window_.data(), std::ssize(window_));
        if (!file && !file.eof()) {
            throw_file_error("read", path_);
        }
        window_.resize(static_cast<std::size_t>(file.gcount()));
    }
    return std::string_view(window_).substr(offset - window_start_, count);
}

JournalReader::Frame JournalReader::frame_at(std::size_t offset) {
    const std::string_view prefix = bytes_at(offset, prefix_size);
    if (!marker.starts_with(prefix.substr(0, marker.size()))) {
        return {};
    }
    if (prefix.size() < prefix_size) {
        return {.state = Frame::State::torn};
    }
    Frame frame;
    std::uint32_t check = 0;
    std::size_t length = 0;
    Decoder decode(prefix.substr(marker.size()));
    decode(check, frame.kind, length, frame.hash);
    if (check != short_hash(prefix.substr(checked_from))) {
        return {};
    }
    if (length > size_ - offset - prefix_size) {
        return {.state = Frame::State::torn};
    }
    frame.size = prefix_size + length;
    frame.payload = bytes_at(offset + prefix_size, length);
    frame.state = hash_bytes(frame.payload) == frame.hash ? Frame::State::sound : Frame::State::damaged;
    return frame;
}

JournalContents JournalReader::scan(bool header_only, const std::stop_token& stop) {
    JournalContents contents;
    std::map<std::uint64_t, std::size_t> observations;
    const auto take = [&](const Frame& frame) {
        if (frame.kind == FrameKind::header) {
            contents.settings.push_back(contents.header.emplace(decode_header(frame.payload)).spec.settings);
        } else if (frame.kind == FrameKind::observations) {
            observations[frame.hash] = contents.end;
        } else if (frame.kind == FrameKind::entry || frame.kind == FrameKind::format_1_entry) {
            contents.entries.push_back({decode_entry_head(frame.payload, entry_format(frame.kind)), contents.end});
        }
    };
    while (contents.end < size_ && !(header_only && contents.header)) {
        if (stop.stop_requested()) {
            throw Stopped();
        }
        const Frame frame = frame_at(contents.end);
        if (frame.state == Frame::State::torn) {
            break;
        }
        try {
            if (frame.state == Frame::State::sound) {
                take(frame);
            } else {
                contents.damaged_bytes += frame.size;
            }
        } catch (const Malformed&) {
            contents.damaged_bytes += frame.size;
        } catch (const Error& error) {
            throw_error("cannot use '{}': {}", printable(path_.string()), error.what());
        }
        contents.end += frame.size;
    }
    if (contents.header && observations.contains(contents.header->observations_hash)) {
        contents.observations = observations[contents.header->observations_hash];
    }
    return contents;
}

JournalReader::Frame JournalReader::sound_frame_at(std::size_t offset) {
    const Frame frame = frame_at(offset);
    if (frame.state != Frame::State::sound) {
        throw SystemError(
            fmt::format("'{}' changed while it was being read; run the same command again", printable(path_.string())));
    }
    return frame;
}

Entry JournalReader::entry_at(std::size_t offset) {
    const Frame frame = sound_frame_at(offset);
    return decode_entry(frame.payload, entry_format(frame.kind));
}

std::vector<Observations> JournalReader::observations_at(std::size_t offset) {
    return decode_observations(sound_frame_at(offset).payload);
}

JournalWriter::JournalWriter(std::filesystem::path path)
    : path_(std::move(path)), file_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
    if (!file_) {
        throw_file_error("write", path_);
    }
    // This kind of lock holds over NFS and between threads, and ends with its process, however that ends.
    struct flock lock{};
    lock.l_type = F_WRLCK;
    lock.l_whence = SEEK_SET;
    locked_ = ::fcntl(file_.descriptor(), F_OFD_SETLK, &lock) == 0;
    if (!locked_ && (errno == EAGAIN || errno == EACCES)) {
        throw data::Refusal(fmt::format(
            "'{}' is in use by another process. Wait for that to end, or use another checkpoint folder or shard",
            printable(path_.string())));
    }
}

void JournalWriter::truncate(std::size_t size) {
    if (::ftruncate(file_.descriptor(), static_cast<off_t>(size)) != 0) {
        throw_file_error("write", path_);
    }
}

void JournalWriter::append(std::string_view frames) {
    std::unique_lock lock(mutex_);
    // Nothing may follow half a frame.
    if (write_error_ == 0 && !file_.write(frames)) {
        write_error_ = errno;
    }
    if (write_error_ != 0) {
        errno = write_error_;
        throw_file_error("write", path_);
    }
    const auto now = std::chrono::steady_clock::now();
    if (now - synced_ > sync_interval) {
        synced_ = now;
        lock.unlock();
        sync();
    }
}

void JournalWriter::sync() {
    if (::fdatasync(file_.descriptor()) != 0 && errno != EINVAL) {
        throw_file_error("write", path_);
    }
}

}  // namespace foldspan::run
