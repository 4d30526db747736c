#pragma once

#include "io/datasets/inputs.hpp"
#include "io/datasets/name_parts.hpp"
#include "io/formats/passes.hpp"

namespace foldspan::io {

/// The columns of the table of labels that say something other than features.
struct Roles {
    std::size_t target = 0;
    std::optional<std::size_t> group{};
    std::optional<std::size_t> time{};
    std::vector<std::pair<Field, std::vector<std::string>>> filters{};
    bool filter_values_occur = true;  ///< Whether a value that no row has is an error, as a likely slip.
    std::optional<std::size_t> id{};
    NamePart target_part{};
    NamePart group_part{};
};

/// Throws Error for an unknown column, and suggests --transpose where the file looks that way.
Roles find_roles(const Inputs& inputs, const ReadOptions& options);

/// The rows that pass the filters and have a target, with all but their features.
struct Outcomes {
    std::vector<Index> rows{};
    Task task = Task::regression;
    std::vector<double> targets{};       ///< Values, or indices into `classes`.
    std::vector<std::string> classes{};  ///< In order of first appearance.
    std::vector<std::string> groups{};
    std::vector<double> times{};
    std::string selection{};  ///< As in Source.
};

/// Without a `task`, guesses one.
Outcomes read_outcomes(const Table& table, const Roles& roles, std::optional<Task> task, Remarks& remarks);

/// Warns of labels that differ only in case, spaces or the spelling of a number.
void report_lookalikes(const Factor& factor, const std::string& column_name, Remarks& remarks);

}  // namespace foldspan::io
