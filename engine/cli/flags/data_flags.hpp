#pragma once

#include "cli/flags/flags.hpp"

#include <foldspan/read.hpp>

namespace foldspan::cli {

/// The flags that overrule guesses about a file's layout: --delimiter, --decimal, --sheet, --missing and so on.
class FormatFlags {
public:
    void declare(Flags& flags);
    [[nodiscard]] const FileFormat& format() const { return format_; }

private:
    FileFormat format_;
};

/// DATA, the flags that choose its columns and rows, --task, --positive, --name, --unit, and the FormatFlags.
class DataFlags {
public:
    void declare(Flags& flags);

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] ReadOptions options() const;

    /// Reads DATA; call it once, since that may be standard input.
    [[nodiscard]] DataFile read() const;
    /// The --labels of a --test or --calibration matrix, for DataFile::read_matching().
    [[nodiscard]] const std::string& test_labels() const { return test_labels_; }

private:
    std::string path_;
    std::string labels_;
    std::string test_labels_;
    ReadOptions options_;
    FormatFlags format_;
};

/// The values of --where and --task, for commands that declare these themselves. They throw Error.
RowFilter parse_where(const std::string& text);
Task parse_task(const std::string& text);

}  // namespace foldspan::cli
