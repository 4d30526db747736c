#include "base/file.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "io/datasets/reading.hpp"
#include "io/datasets/selection.hpp"
#include "study/fitted/state.hpp"

#include <foldspan/read.hpp>

#include <cmath>

namespace foldspan::io {
namespace {

namespace fs = std::filesystem;

struct Listing {
    std::vector<fs::path> files{};
    std::vector<std::string> lines{};  ///< Of the table, up to the values: the header, and then one for each file.
};

void add_cell(std::string& line, std::string_view text) {
    append_cell(line, guarded(text), '\t');
    line += '\t';
}

Listing list_folder(const fs::path& folder, const fs::path& labels) {
    Listing listing{.lines = {"file\t"}};
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        std::error_code absent;
        if (entry.path().filename().string().starts_with('.') || fs::equivalent(entry.path(), labels, absent)) {
            continue;
        }
        refuse_if(!entry.is_regular_file(absent),
                  "{} is no file, and folders within a folder are not read. List the files in a table, and give its "
                  "column to FileFormat::files.",
                  file_label(entry.path()));
        listing.files.push_back(entry.path());
    }
    refuse_if(listing.files.empty(), "{} is a folder, and {}. Give a file, or a folder with one spectrum in each file.",
              file_label(folder), error ? "cannot be opened: " + error.message() : "holds no files");
    std::ranges::sort(listing.files);
    for (const fs::path& file : listing.files) {
        add_cell(listing.lines.emplace_back(), data_name(file));
    }
    return listing;
}

Listing read_list(const fs::path& path, const FileFormat& format) {
    FileFormat own{.encoding = format.encoding, .missing = format.missing, .not_missing = format.not_missing};
    Table list = Table::read(path, own, {format.files});
    const std::size_t named = ColumnSelector(list.names(), list.file()).one(format.files);
    if (std::error_code absent; fs::is_regular_file(path.parent_path() / list.names()[named], absent)) {
        own.header = false;
        list = Table::read(path, own);
    }
    read_filled(list, first_indices(list.rows()), named, "the file's name is missing. Fill it in, or remove the row.");
    Listing listing{.lines = std::vector<std::string>(list.rows() + 1)};
    listing.files = mapped(list.texts(named), [&](const std::string& name) { return path.parent_path() / name; });
    for (std::size_t column = 0; column < list.names().size(); ++column) {
        add_cell(listing.lines[0], column == named && !list.grid().header ? "file" : list.names()[column]);
        const std::vector<std::string> texts = column == named ? list.texts(column) : list.labels(column);
        for (std::size_t row = 0; row < texts.size(); ++row) {
            add_cell(listing.lines[row + 1], column == named ? data_name(texts[row]) : texts[row]);
        }
    }
    return listing;
}

struct Spectrum {
    std::vector<double> axis;
    std::vector<double> values;
};

Spectrum read_spectrum(const fs::path& file, const FileFormat& format) {
    const Table table = Table::read(file, format);
    refuse_if(table.names().size() != 2,
              "{} has {}, but a spectrum has two: the axis and the values. If it is no spectrum, move it elsewhere. If "
              "it holds one in two rows, give FileFormat::transpose.",
              table.file(), counted(table.names().size(), "column"));
    Spectrum spectrum{table.numbers(0), table.numbers(1)};
    const auto is_gap = [](double value) { return std::isnan(value); };
    if (const std::size_t row = position_of(spectrum.axis | std::views::transform(is_gap), true); row < table.rows()) {
        throw Error(table.place(row, 0) + ": the place on the axis is missing. Fill it in, or remove the row.");
    }
    refuse_if(std::ranges::all_of(spectrum.values, is_gap),
              "{} has an axis but no values. Export it again, or move it elsewhere.", table.file());
    return spectrum;
}

/// Turns the spectrum to run as `axis` does. False if their places differ by more than rounding.
bool align(Spectrum& spectrum, const std::vector<double>& axis) {
    constexpr double share_of_channel = 0.05;
    if ((spectrum.axis.front() < spectrum.axis.back()) != (axis.front() < axis.back())) {
        std::ranges::reverse(spectrum.axis);
        std::ranges::reverse(spectrum.values);
    }
    const double tolerance = share_of_channel * std::abs(axis.back() - axis.front()) / static_cast<double>(axis.size());
    return std::ranges::equal(spectrum.axis, axis, [&](double a, double b) { return std::abs(a - b) <= tolerance; });
}

void end_line(std::string& line, std::span<const double> numbers) {
    std::ranges::for_each(numbers, [&](double number) { line += fmt::format("{}\t", number); });
    line.back() = '\n';
}

/// The content of a file. A folder of spectra, or a list of such files, is gathered into one table, and `format` is
/// changed to describe that. A file of `labels` within the folder is no spectrum.
Bytes load_table(const fs::path& path, FileFormat& format, const fs::path& labels) {
    std::error_code absent;
    const bool is_folder = fs::is_directory(path, absent);
    if (!is_folder && format.files.empty()) {
        return Bytes::load(path, format.map, format.largest_copy);
    }
    Listing listing = is_folder ? list_folder(path, labels) : read_list(path, format);
    const std::vector<double> axis = read_spectrum(listing.files.front(), format).axis;
    end_line(listing.lines[0], axis);
    for_each_index(listing.files.size(), [&](std::size_t row) {
        Spectrum spectrum = read_spectrum(listing.files[row], format);
        if (!align(spectrum, axis)) {
            throw_error(
                "{} has {} from {} to {}, which are not the {} from {} to {} of {}. Resample the spectra to one axis.",
                file_label(listing.files[row]), counted(spectrum.axis.size(), "point"), spectrum.axis.front(),
                spectrum.axis.back(), axis.size(), axis.front(), axis.back(), file_label(listing.files.front()));
        }
        end_line(listing.lines[row + 1], spectrum.values);
    });
    format = {.delimiter = '\t',
              .decimal = '.',
              .skip = 0,
              .header = true,
              .missing = format.missing,
              .not_missing = format.not_missing,
              .name_separator = format.name_separator,
              .accept = format.accept};
    return Bytes(joined(listing.lines, ""));
}

/// Calls `read` with a table's bytes, its name and the options that describe it. Throws Error if a file changes.
auto reading_table(const fs::path& path, ReadOptions options, const auto& read) {
    const FileWatch labels(options.labels);
    auto content = reading_file(path, [&] {
        const Bytes bytes = load_table(path, options.format, options.labels);
        return read(bytes, file_label(path), options);
    });
    labels.require_unchanged();
    return content;
}

}  // namespace

std::vector<fs::path> files_behind(const fs::path& path, const FileFormat& format) {
    std::error_code absent;
    if (fs::is_directory(path, absent)) {
        return mapped(std::vector(fs::directory_iterator(path, absent), {}), &fs::directory_entry::path);
    }
    try {
        return !format.files.empty() && fs::is_regular_file(path, absent) ? read_list(path, format).files
                                                                          : std::vector<fs::path>();
    } catch (const Error&) {
        return {};  // Reading it will say why.
    }
}

}  // namespace foldspan::io

namespace foldspan {

struct DataFile::State {
    ReadOptions options;
    io::Reading reading;
};

DataFile::DataFile(const std::filesystem::path& path, const ReadOptions& options) {
    ReadOptions named = options;
    named.name = options.name.empty() ? data_name(path) : options.name;
    io::Reading reading = io::reading_table(path, named, [](const auto&... table) { return io::read_data(table...); });
    named.format.largest_copy = SIZE_MAX;  // Nothing watches a second file.
    state_ = std::make_shared<const State>(State{std::move(named), std::move(reading)});
}

const Dataset& DataFile::data() const { return state_->reading.data; }

Dataset DataFile::read_matching(const std::filesystem::path& path, const std::filesystem::path& labels) const {
    ReadOptions options = state_->options;
    options.name = data_name(path);
    options.labels = labels;
    const auto read = [&](const auto&... table) { return io::read_matching_data(state_->reading, table...); };
    return io::reading_table(path, options, read);
}

NewRows DataFile::read_new(const std::filesystem::path& path) const {
    ReadOptions options = state_->options;
    options.labels.clear();
    const auto read = [&](const auto&... table) { return io::read_new_rows(state_->reading, table...); };
    return io::reading_table(path, options, read);
}

Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options) {
    return DataFile(path, options).data();
}

NewRows FittedModel::read_new(const std::filesystem::path& file, const NewRowOptions& options) const {
    io::Schema schema = io::schema_of(state_->summary.data, state_->layout ? &*state_->layout : nullptr);
    for (const auto& own : state_->targets) {
        schema.roles.targets.push_back(position_of(schema.names, own->summary.data.target));
    }
    FileFormat format = options.format;
    if (const auto& layout = state_->layout) {
        append(format.missing, layout->missing);
        append(format.not_missing, layout->not_missing);
    }
    return io::reading_file(file, [&] {
        const io::Bytes bytes = io::load_table(file, format, {});
        if (!format.header && (state_->layout || schema.header)) {
            format.header = schema.header;
        }
        const io::Inputs inputs = io::open_companion(schema, bytes, io::file_label(file), {.format = format});
        return io::read_new_rows(schema, inputs, format, options.id);
    });
}

}  // namespace foldspan
