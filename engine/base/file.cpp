#include "base/file.hpp"

#include "base/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <random>
#include <system_error>

namespace foldspan::inline base {
namespace {

namespace fs = std::filesystem;

constexpr mode_t default_mode = 0666;

bool is_open_as(const struct stat& file, int descriptor) {
    struct stat opened{};
    return ::fstat(descriptor, &opened) == 0 && opened.st_dev == file.st_dev && opened.st_ino == file.st_ino;
}

bool is_null_device(const struct stat& file) {
    struct stat null{};
    return S_ISCHR(file.st_mode) && ::stat("/dev/null", &null) == 0 && null.st_rdev == file.st_rdev;
}

/// Where a chain of links ends, whether or not a file is there yet.
fs::path behind_links(fs::path path) {
    std::error_code ignored;
    while (fs::is_symlink(path, ignored)) {
        path = path.parent_path() / fs::read_symlink(path);
    }
    return path;
}

fs::path draft_name(const fs::path& folder) {
    std::random_device entropy;
    return folder / fmt::format(".foldspan-{:08x}{:08x}.part", entropy(), entropy());
}

std::string descriptor_path(const File& file) { return fmt::format("/proc/self/fd/{}", file.descriptor()); }

/// The lines that `bytes` completes, made printable. `line` holds the unfinished one.
std::string whole_lines_shown(std::string_view bytes, std::string& line) {
    std::string shown;
    for (const char byte : bytes) {
        if (byte == '\n') {
            shown += printable(std::exchange(line, {})) + '\n';
        } else {
            line += byte;
        }
    }
    return shown;
}

}  // namespace

File::~File() {
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

bool File::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

std::string data_name(const std::filesystem::path& path) {
    if (!path.has_filename() && path.has_relative_path()) {
        return path.parent_path().filename().string();
    }
    return path == "-" ? "stdin" : (path.extension() == ".gz" ? path.stem() : path).stem().string();
}

std::vector<std::string> distinct_names(const std::vector<std::filesystem::path>& paths) {
    return mapped(paths, [&](const fs::path& path) {
        const bool is_unique = std::ranges::count(paths, path.stem(), [](const auto& one) { return one.stem(); }) == 1;
        return (is_unique ? path.stem() : path).string();
    });
}

void throw_file_error(std::string_view action, const std::filesystem::path& path) {
    const int code = errno;
    const std::string message =
        fmt::format("cannot {} '{}': {}", action, printable(path.string()), std::generic_category().message(code));
    const auto is_among = [&](std::initializer_list<int> codes) { return contains(codes, code); };
    if (is_among({ENOENT, ENOTDIR})) {
        throw Error(message + ". Check that its folder exists");
    }
    if (is_among({EACCES, EPERM, EROFS, EISDIR, EEXIST, ELOOP, ENAMETOOLONG})) {
        throw Error(message + ". Choose another path");
    }
    const bool is_full = is_among({ENOSPC, EDQUOT, EFBIG});
    throw SystemError(is_full ? message + ". Make room, then run the same command again" : message);
}

void refuse_to_replace_data(const std::filesystem::path& path) {
    constexpr auto endings = std::to_array<std::string_view>(
        {".csv", ".tsv", ".tab", ".txt", ".dat", ".xlsx", ".xls", ".arff", ".npy", ".gz", ".toml", ".journal"});
    char first = 0;
    if (std::error_code absent; fs::is_regular_file(path, absent) &&
                                contains(endings, lower_case(behind_links(path).extension().string())) &&
                                std::ifstream(path) >> first && first != '{' && first != '<') {
        throw_error("{} holds data, and would be replaced. Give another file, or remove this one first.",
                    in_quotes(path.string()));
    }
}

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
    setp(buffer_.data(), buffer_.data() + buffer_.size());
    stream_.exceptions(std::ios::badbit);
    struct stat existing{};
    const bool exists = path != "-" && ::stat(path.c_str(), &existing) == 0;
    require(path == "-" || exists || (errno == ENOENT && !path.empty()));
    standard_output_ = path == "-" || (exists && is_open_as(existing, STDOUT_FILENO) && !is_null_device(existing));
    if (standard_output_ || (exists && is_open_as(existing, STDERR_FILENO))) {
        // Opening it anew would lose the position in a log that is being appended to.
        file_ = File(::fcntl(standard_output_ ? STDOUT_FILENO : STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
    } else if (exists && !S_ISREG(existing.st_mode)) {
        file_ = File(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    } else {
        require(!exists || ::access(path.c_str(), W_OK) == 0);
        open_draft(fs::absolute(behind_links(path)));
        require(!exists || ::fchmod(file_.descriptor(), existing.st_mode & 0777U) == 0 || errno == EPERM);
    }
    require(static_cast<bool>(file_));
}

OutputFile::~OutputFile() {
    if (!draft_.empty()) {
        ::unlink(draft_.c_str());
    }
}

void OutputFile::commit() {
    sync();
    require(file_.write(printable(std::exchange(line_, {}))));
    if (destination_.empty()) {
        return;
    }
    require(::fsync(file_.descriptor()) == 0 || errno == EINVAL);
    if (draft_.empty()) {
        const fs::path draft = draft_name(destination_.parent_path());
        require(::linkat(AT_FDCWD, descriptor_path(file_).c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) == 0);
        draft_ = draft;
    }
    require(::rename(draft_.c_str(), destination_.c_str()) == 0);
    draft_.clear();
    destination_.clear();
}

void OutputFile::require(bool success) const {
    if (!success) {
        throw_file_error("write", name_);
    }
}

/// A draft without a name leaves nothing behind after a kill, but network file systems do not offer that.
void OutputFile::open_draft(const fs::path& destination) {
    const fs::path folder = destination.parent_path();
    file_ = File(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, default_mode));
    if (!file_ || ::access(descriptor_path(file_).c_str(), F_OK) != 0) {
        const fs::path draft = draft_name(folder);
        file_ = File(::open(draft.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, default_mode));
        require(static_cast<bool>(file_));
        draft_ = draft;
    }
    destination_ = destination;
    // One trial byte finds a disk that is full already.
    if (::pwrite(file_.descriptor(), "", 1, 0) != 1 || ::ftruncate(file_.descriptor(), 0) != 0) {
        const int cause = errno;
        ::unlink(draft_.c_str());
        errno = cause;
        require(false);
    }
}

int OutputFile::sync() {
    if (standard_output_) {
        std::fflush(stdout);
    }
    const std::string_view bytes(pbase(), pptr());
    require(::isatty(file_.descriptor()) != 0 ? file_.write(whole_lines_shown(bytes, line_)) : file_.write(bytes));
    setp(buffer_.data(), buffer_.data() + buffer_.size());
    return 0;
}

OutputFile::int_type OutputFile::overflow(int_type next) {
    sync();
    if (!traits_type::eq_int_type(next, traits_type::eof())) {
        sputc(traits_type::to_char_type(next));
    }
    return traits_type::not_eof(next);
}

}  // namespace foldspan::inline base
