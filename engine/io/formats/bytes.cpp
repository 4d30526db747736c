#include "io/formats/bytes.hpp"

#include "base/text.hpp"
#include "io/formats/limits.hpp"

#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace foldspan::io {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t buffer_bytes = std::size_t{1} << 16;
constexpr std::string_view gzip_magic = "\x1f\x8b";

std::string read_to_end(std::FILE* stream, const std::string& file, std::size_t size = 0) {
    std::string content;
    content.reserve(size);
    std::string buffer(buffer_bytes, '\0');
    while (std::feof(stream) == 0) {
        content.append(buffer, 0, std::fread(buffer.data(), 1, buffer.size(), stream));
        if (std::ferror(stream) != 0) {
            throw_error("cannot read {}: {}", file, std::strerror(errno));
        }
        refuse_if(content.size() > size + read_limits::piped_bytes,
                  "{} is longer than the limit of {} MiB for a pipe. Save it to a file.", file,
                  read_limits::piped_bytes / read_limits::mebibyte);
    }
    return content;
}

void inflate_members(std::string_view packed, const std::string& file, const auto& sink) {
    z_stream stream{};
    if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
    std::string buffer(buffer_bytes, '\0');
    while (true) {
        const auto offered = static_cast<uInt>(std::min(packed.size(), read_limits::mebibyte));
        stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
        stream.avail_in = offered;
        stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
        stream.avail_out = static_cast<uInt>(buffer.size());
        const int status = inflate(&stream, Z_NO_FLUSH);
        refuse_if(status != Z_OK && status != Z_STREAM_END,
                  "{}: the gzip data is damaged or cut short. Copy or compress it again.", file);
        packed.remove_prefix(offered - stream.avail_in);
        sink(std::string_view(buffer).substr(0, buffer.size() - stream.avail_out));
        if (status == Z_STREAM_END) {
            if (packed.find_first_not_of('\0') == std::string_view::npos) {
                return;
            }
            inflateReset(&stream);
        }
    }
}

[[noreturn]] void refuse_text(std::string_view before, const std::string& encoding, const std::string& file) {
    throw_error("{}, line {}: the text is not valid {}. Name its encoding, as in FileFormat::encoding = Windows-1252.",
                file, std::ranges::count(before, '\n') + 1, printable(encoding));
}

Bytes decode(std::string_view text, const std::string& encoding, const std::string& file) {
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    refuse_if(reinterpret_cast<std::intptr_t>(converter) == -1,
              "unknown encoding {}. `iconv -l` lists the valid names.", in_quotes(encoding));
    const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
    std::string decoded;
    std::string buffer(buffer_bytes, '\0');
    char* in = const_cast<char*>(text.data());
    std::size_t in_left = text.size();
    for (bool more = in_left > 0; more;) {
        char* out = buffer.data();
        std::size_t out_left = buffer.size();
        more = iconv(converter, &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) && errno == E2BIG;
        decoded.append(buffer, 0, buffer.size() - out_left);
    }
    if (in_left > 0) {
        refuse_text(decoded, encoding, file);
    }
    return Bytes(std::move(decoded));
}

void require_utf8(const Bytes& bytes, const std::string& file) {
    const std::string_view text = bytes.view();
    for (std::size_t done = 0; done < text.size();) {
        const std::string_view part = text.substr(done, read_limits::mebibyte);
        const std::size_t end = done + part.size();
        refuse_if(part.find('\0') != std::string_view::npos,
                  "{} holds zero bytes, so it is damaged or not text. foldspan reads delimited text, xlsx, ARFF and "
                  ".npy, gzipped or not. For UTF-16 without a byte-order mark, give FileFormat::encoding = UTF-16LE.",
                  file);
        for (done = is_ascii(part) ? end : done; done < end;) {
            const std::size_t length = is_ascii(text.substr(done, 1)) ? 1 : first_character(text.substr(done)).bytes;
            if (length == 0) {
                refuse_text(text.substr(0, done), "UTF-8", file);
            }
            done += length;
        }
        bytes.release(part);
    }
}

std::string marked_encoding(std::string_view text) {
    if (text.starts_with("\xff\xfe\0\0"sv) || text.starts_with("\0\0\xfe\xff"sv)) {
        return "UTF-32";
    }
    return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ? "UTF-16" : "";
}

}  // namespace

Bytes::Bytes(std::string content) {
    auto kept = std::make_shared<const std::string>(std::move(content));
    view_ = *kept;
    owner_ = std::move(kept);
}

Bytes Bytes::load(const std::filesystem::path& path, bool may_map, std::size_t largest_copy) {
    const std::string file = file_label(path);
    if (path == "-") {
        return Bytes(read_to_end(stdin, file));
    }
    const auto close = [](std::FILE* open) { std::fclose(open); };
    const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(path.c_str(), "rbe"), close);
    struct stat status{};
    if (!stream || fstat(fileno(stream.get()), &status) != 0) {
        throw_error("cannot open {}: {}", file, std::strerror(errno));
    }
    const std::size_t size = S_ISREG(status.st_mode) ? static_cast<std::size_t>(status.st_size) : 0;

    constexpr std::size_t largest_copied = 8 * read_limits::mebibyte;
    void* memory = may_map && size > largest_copied
                       ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(stream.get()), 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) {
        return Bytes(read_to_end(stream.get(), file, size));
    }
    Bytes bytes;
    bytes.owner_ = std::shared_ptr<void>(memory, [size](void* mapping) { munmap(mapping, size); });
    bytes.view_ = {static_cast<const char*>(memory), size};
    bytes.mapped_ = true;
    bytes.in_place_ = size > largest_copy ? path : "";
    return bytes;
}

Bytes Bytes::without_prefix(std::size_t count) const {
    Bytes rest = *this;
    rest.view_.remove_prefix(count);
    return rest;
}

void Bytes::release(std::string_view part) const {
    if (mapped_) {
        const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
        const std::size_t into_page = reinterpret_cast<std::uintptr_t>(part.data()) % page;
        madvise(const_cast<char*>(part.data()) - into_page, part.size() + into_page, MADV_DONTNEED);
    }
}

std::array<std::int64_t, 5> FileWatch::stamp() const {
    struct stat status{};
    if (path_ == "-" || stat(path_.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
        return {};
    }
    return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
            status.st_ctim.tv_nsec};
}

FileWatch FileWatch::of_mapped(const std::filesystem::path& path) {
    if (std::FILE* file = std::fopen(path.c_str(), "rbe")) {
        fdatasync(fileno(file));
        std::fclose(file);
    }
    return FileWatch(std::filesystem::absolute(path));
}

void FileWatch::require_unchanged() const {
    refuse_if(stamp() != stamp_, "{} changed while it was being read. Wait until it is saved, and try again.",
              file_label(path_));
}

std::string file_label(const std::filesystem::path& path) {
    return path == "-" ? "standard input" : printable(path.string());
}

void require_room(std::size_t bytes, std::size_t limit, const std::string& file) {
    refuse_if(limit > 0 && bytes > limit,
              "the features of {} need {} of memory, and the limit is {}. Allow more, or save them as a row-major .npy "
              "file of floats, which the command line reads in place.",
              file, readable_bytes(bytes), readable_bytes(limit));
}

void check_expansion(std::size_t expanded, std::size_t stored, const std::string& file) {
    const std::size_t limit = read_limits::expanded_bytes(stored);
    refuse_if(
        expanded > limit,
        "{} expands beyond the limit of {} MiB for a file of its size. If that is real data, save it as plain CSV.",
        file, limit / read_limits::mebibyte);
}

Bytes gunzip(const Bytes& bytes, const std::string& file) {
    const std::string_view packed = bytes.view();
    if (!packed.starts_with(gzip_magic)) {
        return bytes;
    }
    // Measuring first costs time, but refuses a bomb without taking any memory for it.
    std::size_t size = 0;
    inflate_members(packed, file, [&](std::string_view part) {
        size += part.size();
        check_expansion(size, packed.size(), file);
    });
    std::string content;
    content.reserve(size);
    inflate_members(packed, file, [&](std::string_view part) { content += part; });
    return Bytes(std::move(content));
}

Bytes to_utf8(const Bytes& bytes, const std::string& encoding, const std::string& file) {
    constexpr std::string_view mark = "\xef\xbb\xbf";
    const std::string known = encoding.empty() ? marked_encoding(bytes.view()) : encoding;
    Bytes text = known.empty() ? bytes : decode(bytes.view(), known, file);
    while (text.view().starts_with(mark)) {
        text = text.without_prefix(mark.size());
    }
    require_utf8(text, file);
    return text;
}

}  // namespace foldspan::io
