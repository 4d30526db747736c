#include "base/file.hpp"

#include "base/text.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace foldspan::inline base {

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
    std::vector<std::string> names;
    names.reserve(paths.size());
    for (const std::filesystem::path& path : paths) {
        const bool is_unique =
            std::ranges::count(paths, path.stem(), [](const auto& other) { return other.stem(); }) == 1;
        names.push_back((is_unique ? path.stem() : path).string());
    }
    return names;
}

void throw_file_error(std::string_view action, const std::filesystem::path& path) {
    const int code = errno;
    const std::string message =
        fmt::format("cannot {} '{}': {}", action, printable(path.string()), std::generic_category().message(code));
    switch (code) {
        case ENOENT:
        case ENOTDIR:
            throw Error(message + ". Check that its folder exists");
        case EACCES:
        case EPERM:
        case EROFS:
        case EISDIR:
        case EEXIST:
        case ELOOP:
        case ENAMETOOLONG:
            throw Error(message + ". Choose another path");
        case ENOSPC:
        case EDQUOT:
        case EFBIG:
            throw SystemError(message + ". Make room, then run the same command again");
        default:
            throw SystemError(message);
    }
}

}  // namespace foldspan::inline base
