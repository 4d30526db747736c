#pragma once

#include <foldspan/dataset.hpp>
#include <foldspan/plan.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>

namespace foldspan {

/// How a file is laid out. Whatever is left unset is found from its content.
struct FileFormat {
    std::optional<char> delimiter{};         ///< A space stands for any run of blanks.
    std::optional<char> decimal{};           ///< A point or a comma.
    std::optional<char> thousands{};         ///< What groups digits, as in 1,234.5.
    std::string encoding{};                  ///< A name that iconv knows; else a byte-order mark, or UTF-8.
    std::optional<std::size_t> skip{};       ///< The number of lines above the table.
    std::optional<bool> header{};            ///< Whether the first row names the columns.
    std::optional<bool> row_names{};         ///< Whether the first column names the rows.
    bool transpose = false;                  ///< The file holds one sample in each column.
    std::string sheet{};                     ///< A workbook's sheet, by name or by position from 1.
    std::vector<std::string> missing{};      ///< More marks for a missing value; NA, NaN, ? and the like always count.
    std::vector<std::string> not_missing{};  ///< Those of the usual marks that are real labels here.
    std::vector<std::string> drop_lines{};   ///< Lines to leave out, from 1: "2", "2..3", or "14.." to the end.
    std::vector<std::string> annotations{};  ///< With `transpose`: the file's columns that are not samples.
    std::string files{};  ///< The column that names a file with each row's spectrum. The rest describes those files.
    std::string name_separator = "_";  ///< What stands between the parts of a name.
    /// Maps a large file, which saves its size in memory while it is read. Only for programs that handle SIGBUS, which
    /// they get if the file is cut short meanwhile.
    bool map = false;
    std::vector<std::string> accept{};  ///< The checks to go on past, by the names that their messages give; or "all".
    /// With `map`, a .npy matrix of more bytes than this stays mapped. Work on it throws Error once its file changes.
    std::size_t largest_copy = SIZE_MAX;
};

/// Keeps the rows whose `column` holds one of `values`, or none of them, or lies on one side of the only value.
struct RowFilter {
    enum class Relation { is, is_not, below, at_most, above, at_least };

    std::string column{};
    std::vector<std::string> values{};
    Relation relation = Relation::is;
};

/// Columns are given by name, whatever its case and spaces, or by position from 1; -1 is the last. The lists also
/// take ranges, `first..last`, whose ends may be any two numbers where the header holds wavenumbers. A target, group
/// or filter may be a part of a column's text: `sample:1` is "Cab" of "Cab_03_2", and `sample:1..2` is "Cab_03".
struct ReadOptions {
    std::string target{};
    std::string group{};  ///< By default, the one id that repeats. With "none", the rows are independent.
    std::string time{};   ///< Numbers or ISO 8601 dates.
    std::vector<std::string> features{};  ///< By default, every column that has no other part.
    std::vector<std::string> ignore{};
    std::vector<std::string> categorical{};  ///< Columns to code one-hot, whatever they look like.
    std::vector<RowFilter> where{};          ///< A row must pass them all.
    std::optional<Task> task{};              ///< By default, text and a few whole numbers are classes.
    std::string positive{};
    std::string name{};  ///< By default, the file's stem.
    std::string unit{};
    std::filesystem::path labels{};  ///< A second table, which holds the targets, groups and times.
    FileFormat format{};
    /// The column that names the rows; by default, one that seems to. `labels` are joined by it, or with "none" row for
    /// row.
    std::string id{};
    std::vector<std::string> targets{};  ///< Several columns to predict, in place of `target`.
    std::size_t memory = 0;              ///< Bytes; features that would take more are refused unread. 0 means no bound.
    std::string weights{};               ///< The column for Dataset::weighted_by().
    std::vector<std::string> covariates{};  ///< Columns of either table; see FeatureColumns::covariates.
    std::string by{};                       ///< The column for Dataset::scored_by().
    std::string hold_out_by{};              ///< The column for Dataset::with_sites().
};

/// Rows to predict, whose targets are not known.
struct NewRows {
    std::vector<double> values{};  ///< Row-major, with the columns of the data they were matched to.
    std::size_t cols = 0;
    std::vector<Index> row_numbers{};  ///< Each row's place among the data rows of its file, from 0.
    std::string id_column{};           ///< Empty if the file has no column that names its rows.
    std::vector<std::string> ids{};
    std::vector<std::string> notices{};
    std::vector<std::string> warnings{};

    [[nodiscard]] Rows features() const { return {values.data(), row_numbers.size(), cols}; }
};

/// A data set read from delimited text, xlsx, ARFF or .npy, gzipped or not. The path "-" is standard input, and
/// a folder is read as one spectrum a file.
///
/// What was guessed or left out is told in the data's Source. Whatever cannot be read for certain throws Error, which
/// names the place. Reading runs in the caller's TBB arena.
class FOLDSPAN_API DataFile {
public:
    DataFile(const std::filesystem::path& path, const ReadOptions& options);

    [[nodiscard]] const Dataset& data() const;

    /// A test or calibration set. Its columns are matched to the data's by name and coded the same way. A .npy matrix
    /// needs its own `labels`.
    [[nodiscard]] Dataset read_matching(const std::filesystem::path& path,
                                        const std::filesystem::path& labels = {}) const;

    /// As read_matching(), but the target may be absent, and every row is kept.
    [[nodiscard]] NewRows read_new(const std::filesystem::path& path) const;

private:
    struct State;
    std::shared_ptr<const State> state_;
};

/// The data of a DataFile, where no other file has to match it.
FOLDSPAN_API Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options);

/// A caller's own data, after the checks that a file gets. These may leave out columns and make groups, and where the
/// meaning is unclear they throw Error, here or in evaluate(). `accept` is as in FileFormat.
FOLDSPAN_API Dataset checked(const Dataset& data, const std::vector<std::string>& accept = {});

/// Splits from a table with the columns repeat, fold, row and role. `row` counts the data rows of the file that
/// `data` came from, including any that were left out.
FOLDSPAN_API CustomSplits read_splits(const std::filesystem::path& path, const Dataset& data);

/// The sets of a table with the columns set and column, in order of first appearance. A column is given as in
/// ReadOptions, so a line may hold a range.
FOLDSPAN_API std::vector<ColumnSet> read_column_sets(const std::filesystem::path& path, const Dataset& data);

}  // namespace foldspan
