#include "cli/flags/data_flags.hpp"

#include "base/text.hpp"

#include <foldspan/error.hpp>

#include <algorithm>
#include <array>

namespace foldspan::cli {
namespace {

char parse_mark(const std::string& flag, const std::string& text) {
    constexpr auto names = std::to_array<std::pair<std::string_view, char>>({{"comma", ','},
                                                                             {"semicolon", ';'},
                                                                             {"tab", '\t'},
                                                                             {"\\t", '\t'},
                                                                             {"blank", ' '},
                                                                             {"space", ' '},
                                                                             {"point", '.'},
                                                                             {"pipe", '|'}});
    for (const auto& [name, mark] : names) {
        if (lower_case(text) == name) {
            return mark;
        }
    }
    if (text.size() != 1) {
        throw Error(flag + " takes one character, or comma, semicolon, tab, blank, point or pipe, not " +
                    in_quotes(text) + ".");
    }
    return text.front();
}

void declare_mark(Flags& flags, const std::string& name, std::optional<char>& target, const std::string& help) {
    flags.custom(name, "CHAR", [name, &target](const std::string& text) { target = parse_mark(name, text); }, help);
}

void declare_answer(Flags& flags, const std::string& name, std::optional<bool>& target, const std::string& help) {
    const auto take = [name, &target](const std::string& text) {
        if (text != "yes" && text != "no") {
            throw Error(name + " takes yes or no, not " + in_quotes(text) + ".");
        }
        target = text == "yes";
    };
    flags.custom(name, "yes|no", take, help);
}

}  // namespace

RowFilter parse_where(const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == text.size() ||
        std::string_view("!<>").find(text[equals - 1]) != std::string_view::npos) {
        throw Error("--where takes a column and the values to keep, such as origin=Greece,Italy, not " +
                    in_quotes(text) + ".");
    }
    RowFilter filter{text.substr(0, equals)};
    for (std::size_t start = equals + 1; start < text.size();) {
        const std::size_t end = std::min(text.find(',', start), text.size());
        filter.values.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return filter;
}

Task parse_task(const std::string& text) {
    if (text != "classification" && text != "regression") {
        throw_unknown("task", text, {"classification", "regression"});
    }
    return text == "classification" ? Task::classification : Task::regression;
}

void FormatFlags::declare(Flags& flags) {
    flags.heading("File format (guessed where not given)");
    flags.toggle("--transpose", format_.transpose, "Each column of the file is a sample");
    flags.text("--sheet", "NAME", format_.sheet, "The workbook's sheet, by name or position from 1");
    flags.texts("--missing", "VALUE", format_.missing,
                "Read this as a missing value, like an empty cell, NA, NaN, ? and #N/A");
    flags.texts("--not-missing", "VALUE", format_.not_missing,
                "Read this, such as NA, as a real label and not as a missing value");
    declare_mark(flags, "--delimiter", format_.delimiter, "What separates cells: a character, tab or blank");
    declare_mark(flags, "--decimal", format_.decimal, "The decimal mark: . or ,");
    declare_mark(flags, "--thousands", format_.thousands, "What groups digits, as in 1,234");
    flags.text("--encoding", "NAME", format_.encoding, "Such as UTF-8, UTF-16LE or Windows-1250");
    flags.count("--skip", "N", format_.skip, "The number of lines above the table");
    flags.list("--drop-lines", "N,...", format_.drop_lines,
               "Leave out these lines; ranges too: 2..3, or 14.. to the end");
    flags.list("--annotations", "COL,...", format_.annotations, "With --transpose: columns that are no samples");
    flags.text("--files", "COL", format_.files, "This column names a file with each row's spectrum");
    flags.text("--name-separator", "TEXT", format_.name_separator,
               "The separator within names such as Cab_03, whose parts --target and --group take as COL:1, COL:2 (_)");
    declare_answer(flags, "--header", format_.header, "Whether the first row names the columns");
    declare_answer(flags, "--row-names", format_.row_names, "Whether the first column names the rows");
}

void DataFlags::declare(Flags& flags) {
    flags.heading("Data");
    flags.text("DATA", "FILE", path_,
               "Delimited text, xlsx, ARFF or .npy, gzipped or not; a folder of spectra; - for stdin");
    flags.text("--target", "COL", options_.target, "The column to predict, by name or position from 1 (-1: the last)");
    flags.text(
        "--group", "COL", options_.group,
        "Rows with the same value here, such as replicates of a sample, are never split between training and testing");
    flags.text("--time", "COL", options_.time, "Numbers or dates that order the rows, for splits that run forward");
    flags.list("--features", "COL,...", options_.features, "Use only these columns; ranges too: M1..M20, 900..1800");
    flags.list("--ignore", "COL,...", options_.ignore, "Leave out these columns or ranges");
    flags.list("--categorical", "COL,...", options_.categorical, "Code these one-hot, whatever they look like");
    flags.custom(
        "--where", "COL=A,B", [this](const std::string& text) { options_.where.push_back(parse_where(text)); },
        "Keep only the rows with one of these values");
    flags.custom(
        "--task", "TASK", [this](const std::string& text) { options_.task = parse_task(text); },
        "classification or regression; by default, text and a few whole numbers are classes");
    flags.text("--positive", "CLASS", options_.positive, "The positive one of two classes");
    flags.text("--labels", "FILE", labels_, "A table of targets and groups, where DATA holds only features");
    flags.text("--id", "COL", options_.id,
               "The column of sample names, by which --labels is matched to DATA; 'none' matches rows by position");
    flags.text("--test-labels", "FILE", test_labels_, "Like --labels, for a test or calibration file");
    flags.text("--name", "DATA_SET", options_.name, "The data's name in results; by default, the file's");
    flags.text("--unit", "TEXT", options_.unit, "The target's unit of measurement");
    format_.declare(flags);
}

ReadOptions DataFlags::options() const {
    ReadOptions options = options_;
    options.labels = labels_;
    options.format = format_.format();
    return options;
}

DataFile DataFlags::read() const { return {path_, options()}; }

}  // namespace foldspan::cli
