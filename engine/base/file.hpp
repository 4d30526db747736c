#pragma once

#include <filesystem>
#include <string_view>
#include <utility>

namespace foldspan::inline base {

/// Owns a file descriptor; a negative one means none.
class File {
public:
    explicit File(int descriptor = -1) : descriptor_(descriptor) {}
    File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    File& operator=(File&& other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~File();

    [[nodiscard]] int descriptor() const { return descriptor_; }
    explicit operator bool() const { return descriptor_ >= 0; }

    /// Writes all the bytes, or returns false with errno set.
    [[nodiscard]] bool write(std::string_view bytes) const;

private:
    int descriptor_;
};

/// Reports errno as "cannot <action> 'path': <cause>": an Error if another path would help, else a SystemError.
[[noreturn]] void throw_file_error(std::string_view action, const std::filesystem::path& path);

}  // namespace foldspan::inline base
