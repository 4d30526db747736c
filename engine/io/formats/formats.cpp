#include "io/formats/formats.hpp"

#include "base/text.hpp"
#include "io/formats/npy.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

#include <array>

namespace foldspan::io {
namespace {

void refuse_foreign_formats(std::string_view bytes, const std::string& file) {
    struct Foreign {
        std::string_view magic;
        std::string_view what;
        std::string_view remedy;
    };
    constexpr std::string_view unpack = "Unpack it first, or pipe it in with - as the file.";
    constexpr std::string_view export_it = "Export the table as CSV or .npy.";
    constexpr auto formats = std::to_array<Foreign>({
        {"\xd0\xcf\x11\xe0", "an old .xls workbook, or one with a password", "Save it as plain .xlsx or as CSV."},
        {"\xfd\x37zXZ", "compressed with xz", unpack},
        {"\x28\xb5\x2f\xfd", "compressed with zstd", unpack},
        {"BZh91AY", "compressed with bzip2", unpack},
        {"PAR1\x15", "a Parquet file", export_it},
        {"\x89HDF", "an HDF5 file", export_it},
        {"MATLAB 5.0 MAT", "a MATLAB file", export_it},
        {"<!DOCTYPE", "a web page", "Download the raw file."},
        {"<!doctype", "a web page", "Download the raw file."},
    });
    for (const Foreign& format : formats) {
        if (bytes.starts_with(format.magic)) {
            throw Error(fmt::format("{} is {}. {}", file, format.what, format.remedy));
        }
    }
}

void check_marks(const FileFormat& format) {
    if (format.delimiter &&
        std::string_view("\"\r\n.+-0123456789eE").find(*format.delimiter) != std::string_view::npos) {
        throw Error(fmt::format("{} cannot be the delimiter.", in_quotes({&*format.delimiter, 1})));
    }
    if (format.decimal && format.decimal != '.' && format.decimal != ',') {
        throw Error("the decimal mark must be a point or a comma.");
    }
    if (format.thousands && format.thousands == format.decimal) {
        throw Error("the decimal mark and the thousands mark must differ.");
    }
}

}  // namespace

FileFormat rewritten_format(const FileFormat& format) {
    FileFormat rewritten = format;
    rewritten.delimiter = '\t';
    rewritten.decimal = '.';
    rewritten.thousands.reset();
    return rewritten;
}

Grid parse_any_format(const Bytes& stored, const std::string& file, const FileFormat& format,
                      const std::vector<std::string>& expected) {
    check_marks(format);
    const Bytes bytes = gunzip(stored, file);
    if (bytes.view().starts_with("PK\x03\x04")) {
        return parse_workbook(bytes, file, format, expected);
    }
    refuse_foreign_formats(bytes.view(), file);
    if (!format.sheet.empty()) {
        throw Error(fmt::format("{} is not a workbook, so it has no sheets. Leave out FileFormat::sheet.", file));
    }
    if (is_npy(bytes.view())) {
        return NpyArray(bytes, file, format.transpose).to_grid(format);
    }
    Grid grid{.file = file};
    grid.bytes = to_utf8(bytes, format.encoding, file, grid.notices);
    return is_arff(grid.bytes.view()) ? parse_arff(std::move(grid), format)
                                      : parse_delimited(std::move(grid), format, expected);
}

}  // namespace foldspan::io
