#pragma once

#include "io/datasets/coding.hpp"

namespace foldspan::io {

/// What reading a data set settled about its columns, for other files to follow.
struct Schema {
    std::vector<std::string> names{};
    bool header = false;
    Coding coding{};
    Roles roles{};
    std::vector<std::string> label_names{};  ///< The columns that `roles` refers to.
    bool separate_labels = false;
};

/// The schema's coding, with the columns of another file: by name, or by position where names are lacking. Throws
/// Error if a column is absent.
Coding match_coding(const Schema& schema, const Inputs& inputs, Remarks& remarks);

/// The schema's roles in another file. Only the target must be there.
Roles match_roles(const Schema& schema, const Inputs& inputs, Remarks& remarks);

/// The column that names the rows of a file to predict.
std::optional<std::size_t> find_id_column(const Schema& schema, const Table& table, const Coding& matched);

}  // namespace foldspan::io
