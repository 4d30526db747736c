#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

/// What the data in a file or folder is called: "heart" for data/heart.csv.gz, and "stdin" for "-".
std::string data_name(const std::filesystem::path& path);

/// A name for each of several files: its stem, or its whole path where stems repeat.
std::vector<std::string> distinct_names(const std::vector<std::filesystem::path>& paths);

/// Reports errno as "cannot <action> 'path': <cause>": an Error if another path would help, else a SystemError.
[[noreturn]] void throw_file_error(std::string_view action, const std::filesystem::path& path);

/// Throws Error if the path of a report or a saved model holds a table, a study or a journal.
void refuse_to_replace_data(const std::filesystem::path& path);

/// A file that appears whole or not at all. Open it before the long work, so that a bad path is found early.
///
/// "-" is standard output. Devices and FIFOs are written in place, and a symbolic link is written through. Any other
/// file keeps its old content until commit(). A terminal gets control characters spelled out.
class OutputFile : private std::streambuf {
public:
    /// Throws Error if `path` cannot be written, or SystemError if the machine is the cause.
    explicit OutputFile(const std::string& path);
    ~OutputFile() override;
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    /// A write that fails throws SystemError.
    [[nodiscard]] std::ostream& stream() { return stream_; }
    /// Also true for other names of the same stream, such as /dev/stdout.
    [[nodiscard]] bool is_standard_output() const { return standard_output_; }
    /// Flushes the file and puts it in its place. Throws SystemError.
    void commit();

private:
    void require(bool success) const;
    void open_draft(const std::filesystem::path& destination);
    int sync() override;
    int_type overflow(int_type next) override;

    std::string name_;
    File file_;
    std::filesystem::path destination_;  ///< Empty where the file is written in place.
    std::filesystem::path draft_;        ///< Empty while the draft has no name.
    bool standard_output_ = false;
    std::string line_;  ///< The unfinished line for a terminal, which waits since it may end within a character.
    std::vector<char> buffer_ = std::vector<char>(65536);
    std::ostream stream_{this};
};

}  // namespace foldspan::inline base
