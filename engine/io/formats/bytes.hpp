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

    /// "-" is standard input. For the others, see FileFormat::map and FileFormat::largest_copy.
    static Bytes load(const std::filesystem::path& path, bool may_map = false, std::size_t largest_copy = SIZE_MAX);

    [[nodiscard]] std::string_view view() const { return view_; }
    /// Keeps the bytes alive. Null if they are mapped, and so change with the file, unless they are to stay in place.
    [[nodiscard]] std::shared_ptr<const void> owner() const { return mapped_ && in_place_.empty() ? nullptr : owner_; }
    /// The path of a mapped file that is too large to copy; else empty.
    [[nodiscard]] const std::filesystem::path& in_place() const { return in_place_; }
    [[nodiscard]] Bytes without_prefix(std::size_t count) const;

    /// Lets the system take back the memory under `part` of a mapped file. It stays readable.
    void release(std::string_view part) const;

private:
    std::string_view view_;
    std::shared_ptr<const void> owner_;
    bool mapped_ = false;
    std::filesystem::path in_place_;
};

/// How messages name a path.
std::string file_label(const std::filesystem::path& path);

/// Remembers a file's size and time of change.
class FileWatch {
public:
    explicit FileWatch(const std::filesystem::path& path) : path_(path), stamp_(stamp()) {}
    /// Flushes the file first, since a write through a map marks it as changed only where it finds a clean page.
    static FileWatch of_mapped(const std::filesystem::path& path);

    /// Throws Error if a regular file has been written to since.
    void require_unchanged() const;

private:
    [[nodiscard]] std::array<std::int64_t, 5> stamp() const;

    std::filesystem::path path_;
    std::array<std::int64_t, 5> stamp_;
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

/// Throws Error if a file's features would take more bytes than `limit`, unless that is 0.
void require_room(std::size_t bytes, std::size_t limit, const std::string& file);

/// The content of gzip data; other bytes come back as they are.
Bytes gunzip(const Bytes& bytes, const std::string& file);

/// Throws Error if a file of `stored` bytes may not grow to `expanded`.
void check_expansion(std::size_t expanded, std::size_t stored, const std::string& file);

/// UTF-8 without a byte-order mark, from the `encoding` or else the one that such a mark declares, or else from UTF-8.
/// Throws Error, which names the line, if the bytes are not such text.
Bytes to_utf8(const Bytes& bytes, const std::string& encoding, const std::string& file);

}  // namespace foldspan::io
