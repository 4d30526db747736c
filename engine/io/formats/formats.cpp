#include "io/formats/formats.hpp"

#include "base/text.hpp"

namespace foldspan::io {
namespace {

/// SPC has flags, a version byte, and a binary header whose count of points is far below 2^24.
bool is_spc(std::string_view bytes) {
    constexpr std::size_t header_bytes = 224;
    return bytes.size() >= header_bytes && (bytes[1] == 'K' || bytes[1] == 'L' || bytes[1] == 'M') &&
           bytes.substr(0, 32).find('\0') != std::string_view::npos;
}

/// Whether the first line is a label, and then only pairs such as 3:0.5 with rising indices.
bool is_libsvm(std::string_view bytes) {
    CellCursor cursor(take_line(bytes), ' ');
    if (!parse_number(cursor.next().raw, {})) {
        return false;
    }
    double last = -1;
    bool is_no_time = false;
    while (!cursor.done()) {
        const std::string_view pair = cursor.next().raw;
        const std::size_t colon = pair.find(':');
        const auto index = colon != std::string_view::npos ? to_number(pair.substr(0, colon)) : std::nullopt;
        if (!index || *index <= last || !to_number(pair.substr(colon + 1))) {
            return false;
        }
        last = *index;
        is_no_time = is_no_time || pair.size() != colon + 3;
    }
    return is_no_time;
}

void refuse_foreign_formats(std::string_view bytes, const std::string& file, const FileFormat& given) {
    struct Foreign {
        std::vector<std::string_view> magics;
        std::string_view what;
        std::string_view remedy;
    };
    constexpr std::string_view unpack = "Unpack it first, or pipe it in with - as the file.";
    constexpr std::string_view export_it = "Export the table as CSV or .npy.";
    constexpr std::string_view vendor =
        "Export it as CSV from the instrument's software, or load it in Python and use foldspan's Python package.";
    constexpr std::string_view from_r = "Load it in R, and save the table with write.csv().";
    using namespace std::string_view_literals;
    static const std::vector<Foreign> formats{
        {{"\n\n\xfe\xfe"}, "a Bruker OPUS file", vendor},
        {{"Spectral Data File"}, "an OMNIC SPA file", vendor},
        {{"WDF1"}, "a Renishaw WDF file", vendor},
        {{"PEPE2D"}, "a PerkinElmer SP file", vendor},
        {{"##TITLE", "##JCAMP"}, "a JCAMP-DX file", vendor},
        {{"<?xml"}, "an XML file, such as mzML", export_it},
        {{"CDF\x01", "CDF\x02"}, "a netCDF file", export_it},
        {{"RDX2\n", "RDX3\n"}, "an RData file", from_r},
        {{"X\n\0\0\0"sv}, "an RDS file", from_r},
        {{"ARROW1\0"sv}, "a Feather file", export_it},
        {{"$FL2@"}, "an SPSS file", export_it},
        {{"\x80\x04\x95", "\x80\x05\x95"}, "a Python pickle", export_it},
        {{"\xd0\xcf\x11\xe0"}, "an old .xls workbook, or one with a password", "Save it as plain .xlsx or as CSV."},
        {{"\xfd\x37zXZ"}, "compressed with xz", unpack},
        {{"\x28\xb5\x2f\xfd"}, "compressed with zstd", unpack},
        {{"BZh91AY"}, "compressed with bzip2", unpack},
        {{"PAR1\x15"}, "a Parquet file", export_it},
        {{"\x89HDF"}, "an HDF5 file", export_it},
        {{"MATLAB 5.0 MAT"}, "a MATLAB file", export_it},
        {{"<!DOCTYPE", "<!doctype"}, "a web page", "Download the raw file."},
    };
    for (const Foreign& format : formats) {
        if (std::ranges::any_of(format.magics, [&](std::string_view magic) { return bytes.starts_with(magic); })) {
            throw_error("{} is {}. {}", file, format.what, format.remedy);
        }
    }
    // UTF-16 text can begin as SPC does.
    refuse_if(given.encoding.empty() && is_spc(bytes), "{} is a Galactic SPC file. {}", file, vendor);
    refuse_if(is_libsvm(bytes),
              "{} is in LIBSVM's format. Load it with scikit-learn's load_svmlight_file(), and save it as CSV or .npy.",
              file);
}

void check_marks(const FileFormat& format) {
    if (format.delimiter &&
        std::string_view("\"\r\n.+-0123456789eE").find(*format.delimiter) != std::string_view::npos) {
        throw_error("{} cannot be the delimiter.", in_quotes({&*format.delimiter, 1}));
    }
    refuse_if(!format.annotations.empty() && !format.transpose,
              "FileFormat::annotations goes with FileFormat::transpose. Without that, use ReadOptions::ignore.");
    refuse_if(
        format.decimal && ((format.decimal != '.' && format.decimal != ',') || format.decimal == format.thousands),
        "the decimal mark must be a point or a comma, and the thousands mark must differ from it.");
}

}  // namespace

Grid parse_rewritten(Grid grid, FileFormat format, bool has_header) {
    format.delimiter = '\t';
    format.decimal = '.';
    format.thousands.reset();
    format.skip = 0;
    format.header = has_header;
    format.transpose = false;
    return parse_delimited(std::move(grid), format, {});
}

Grid parse_any_format(const Bytes& stored, const std::string& file, const FileFormat& format,
                      const std::vector<std::string>& expected) {
    check_marks(format);
    const Bytes bytes = gunzip(stored, file);
    if (bytes.view().starts_with("PK\x03\x04")) {
        return parse_workbook(bytes, file, format, expected);
    }
    refuse_foreign_formats(bytes.view(), file, format);
    refuse_if(!format.sheet.empty(), "{} is not a workbook, so it has no sheets. Leave out FileFormat::sheet.", file);
    if (is_npy(bytes.view())) {
        return parse_npy(bytes, file, format);
    }
    Grid grid{.bytes = to_utf8(bytes, format.encoding, file), .file = file};
    return is_arff(grid.bytes.view()) ? parse_arff(std::move(grid), format)
                                      : parse_delimited(std::move(grid), format, expected);
}

}  // namespace foldspan::io
