#include "fuzz/reading.hpp"
#include "fuzz/target.hpp"

#include <zip.h>

#include <algorithm>
#include <array>

namespace {

/// Packs the lines of `text` as the members of a workbook. A mutated archive would hardly ever pass its checksums.
std::string packed(std::string_view text) {
    constexpr std::array members{"xl/one.xml",      "xl/sharedStrings.xml",       "xl/styles.xml",
                                 "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "_rels/.rels"};
    zip_source_t* buffer = zip_source_buffer_create(nullptr, 0, 0, nullptr);
    zip_source_keep(buffer);
    zip_t* archive = zip_open_from_source(buffer, ZIP_TRUNCATE, nullptr);
    for (const char* member : members) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        const zip_int64_t index =
            zip_file_add(archive, member, zip_source_buffer(archive, line.data(), line.size(), 0), 0);
        zip_set_file_compression(archive, static_cast<zip_uint64_t>(index), ZIP_CM_STORE, 0);
    }
    zip_close(archive);
    zip_stat_t status{};
    zip_source_stat(buffer, &status);
    std::string bytes(status.size, '\0');
    zip_source_open(buffer);
    zip_source_read(buffer, bytes.data(), bytes.size());
    zip_source_close(buffer);
    zip_source_free(buffer);
    return bytes;
}

}  // namespace

/// The last byte chooses the flags.
void foldspan::fuzz::try_input(const std::string& input) {
    if (!input.empty()) {
        read_every_way(packed(input.substr(0, input.size() - 1)), static_cast<unsigned char>(input.back() ^ '\n'));
    }
}
