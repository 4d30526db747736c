#pragma once

#include "io/datasets/inputs.hpp"
#include "io/datasets/selection.hpp"

#include <algorithm>

namespace foldspan::io {

/// Some parts of a name such as Cab_03_2, counted from 1.
struct NamePart {
    std::size_t first = 0;  ///< 0 for the whole text.
    std::size_t last = 0;
    std::string separator{};

    bool operator==(const NamePart&) const = default;
    /// As it is typed after the column's name: ":1", ":1..2" or nothing.
    [[nodiscard]] std::string suffix() const;
};

/// A column, or a part of its text.
struct Field {
    std::size_t column = 0;
    NamePart part{};
};

/// The selector without any suffix that names a part.
std::string without_part(const std::string& selector);

/// As ColumnSelector::one(), but the selector may end in a part.
Field find_field(const ColumnSelector& columns, const std::string& selector, const FileFormat& format);

/// A table, and the column of it that holds the field. Throws Error if a name has too few parts.
std::pair<Table, std::size_t> table_of(const Table& table, const Field& field);

/// Who will read a frame's features. Estimators get the caller's own columns, and so need no coding.
enum class Readers {
    built_in,
    both,
    estimators,  ///< Columns are coded for the checks alone, and only where that is cheap.
    nobody,      ///< The frame merely stands for a table that the engine cannot read.
};

struct Filter {
    Field field;
    RowFilter asked;
};

/// The columns of the table of labels that say something other than features.
struct Roles {
    std::size_t target = 0;
    std::optional<std::size_t> group{};
    std::optional<std::size_t> time{};
    std::vector<Filter> filters{};
    bool filter_values_occur = true;  ///< Whether a value that no row has is an error, as a likely slip.
    std::optional<std::size_t> id{};
    NamePart target_part{};
    NamePart group_part{};
    std::vector<Index> totals{};  ///< Rows that were found to sum up the others, rising.
    std::vector<Index> empty{};   ///< Those without any feature, rising.
    Readers readers = Readers::built_in;
    std::vector<std::size_t> targets{};  ///< Rising, where there are several. `target` is then the first.
    std::optional<std::size_t> weights{};
    std::optional<Field> by{};  ///< It may be a feature too.
    std::optional<Field> sites{};

    [[nodiscard]] bool is_target(std::size_t column) const {
        return column == target || std::ranges::binary_search(targets, column);
    }
    /// Whether its part keeps it from being a feature.
    [[nodiscard]] bool is_taken(std::size_t column) const {
        return is_target(column) || column == group || column == weights || (sites && column == sites->column);
    }
};

/// Throws Error for an unknown column, and suggests --transpose where the file looks that way.
Roles find_roles(const Inputs& inputs, const ReadOptions& options);

/// The rows that pass the filters and have a target, with all but their features.
struct Outcomes {
    std::vector<Index> rows{};
    Task task = Task::regression;
    std::vector<double> targets{};       ///< Values, or indices into `classes`.
    std::vector<std::string> classes{};  ///< In order of first appearance.
    Factor groups{};
    std::vector<double> times{};
    std::string found_group{};      ///< The column of `groups`, if it was not asked for.
    std::string selection{};        ///< As in Source.
    std::vector<Target> several{};  ///< Where there are several targets; those above then stand in for them.
    std::vector<double> weights{};
    Subgroups by{};
    Subgroups sites{};
};

inline constexpr std::string_view transpose_hint = "If each column is a sample, give FileFormat::transpose.";

/// Fills in one target or several, and keeps the rows that have any. Without a `task`, guesses one from the `census` of
/// each column, which may be left out where all hold numbers.
void read_targets(const Table& table, std::span<const std::size_t> columns, std::span<const Census> census,
                  std::optional<Task> task, Outcomes& outcomes, Remarks& remarks);

/// Without a `task`, guesses one.
Outcomes read_outcomes(const Table& table, const Roles& roles, std::optional<Task> task, Remarks& remarks);

/// Makes one level of labels that differ only in case or spaces, spelled as most rows spell it. Where that could change
/// their meaning, as with genotypes, it calls for a stop.
void unify_spelling(Factor& factor, const std::string& column_name, Remarks& remarks);

/// Spells each of a second file's labels as the `known` one that it differs from only in case or spaces.
void spell_as_known(std::vector<std::string>& labels, const std::vector<std::string>& known, Remarks& remarks);

/// Whether each text is a date, a time of day, or both.
bool are_dates_or_times(const std::vector<std::string>& texts);

/// Adds a column of dates to the findings. Times of day alone are passed over.
void note_dates(const std::string& name, Factor factor, Remarks& remarks);

/// A column of numbers, or of dates as seconds since 1970. Throws Error for a gap, and where the dates do not settle
/// whether the day or the month comes first.
std::vector<double> read_times(const Table& table, std::span<const Index> rows, std::size_t column);

}  // namespace foldspan::io
