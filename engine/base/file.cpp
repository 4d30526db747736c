#include "base/file.hpp"

#include "base/text.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>
#include <unistd.h>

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
