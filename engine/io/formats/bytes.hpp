#pragma once

#include <foldspan/error.hpp>

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace foldspan::io {

/// A file's content, mapped or in memory. Cheap to copy.
class Bytes {
public:
    Bytes() = default;
    explicit Bytes(std::string content);

    /// "-" is standard input. For `may_map`, see FileFormat::map.
    static Bytes load(const std::filesystem::path& path, bool may_map = false);

    [[nodiscard]] std::string_view view() const { return view_; }
    /// Keeps the bytes alive. Null if they are mapped, since they then change with the file.
    [[nodiscard]] std::shared_ptr<const void> owner() const { return mapped_ ? nullptr : owner_; }
    [[nodiscard]] Bytes without_prefix(std::size_t count) const;

    /// Lets the system take back the memory under `part` of a mapped file. It stays readable.
    void release(std::string_view part) const;

private:
    std::string_view view_;
    std::shared_ptr<const void> owner_;
    bool mapped_ = false;
};

/// How messages name a path.
std::string file_label(const std::filesystem::path& path);

/// Remembers a file's size and time of change.
class FileWatch {
public:
    explicit FileWatch(const std::filesystem::path& path) : path_(path), stamp_(stamp()) {}
    /// Throws Error if a regular file has been written to since.
    void require_unchanged() const;

private:
    [[nodiscard]] std::array<std::int64_t, 3> stamp() const;

    std::filesystem::path path_;
    std::array<std::int64_t, 3> stamp_;
};

/// Returns what `read` does. Throws an Error that names the file if that changes meanwhile, or if memory runs out.
template <class Read>
auto reading_file(const std::filesystem::path& path, const Read& read) {
    const FileWatch watch(path);
    try {
        auto content = read();
        watch.require_unchanged();
        return content;
    } catch (const std::bad_alloc&) {
        throw Error(file_label(path) + " needs more memory than is available. Allow more, or use a part of the file.");
    } catch (const std::exception&) {
        watch.require_unchanged();
        throw;
    }
}

/// The content of gzip data; other bytes come back as they are.
Bytes gunzip(const Bytes& bytes, const std::string& file);

/// Throws Error if a file of `stored` bytes may not grow to `expanded`.
void check_expansion(std::size_t expanded, std::size_t stored, const std::string& file);

/// UTF-8 without a byte-order mark, from the `encoding` or else the one that such a mark declares, or else from UTF-8.
/// Throws Error, which names the line, if the bytes are not such text.
Bytes to_utf8(const Bytes& bytes, const std::string& encoding, const std::string& file);

}  // namespace foldspan::io
