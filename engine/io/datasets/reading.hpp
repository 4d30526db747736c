#pragma once

#include "data/columns.hpp"
#include "io/datasets/draft.hpp"

#include <foldspan/result.hpp>

namespace foldspan::io {

/// What reading a data set settled about its columns, for other files to follow.
struct Schema {
    std::vector<std::string> names{};
    bool header = false;
    Coding coding{};
    Roles roles{};
    std::vector<std::string> label_names{};  ///< The columns that `roles` refers to.
    bool separate_labels = false;
    std::vector<double> axis{};  ///< For each of `names`, its place on a spectral axis or NaN; empty without an axis.
    std::string dropped{};       ///< As in Grid.
};

/// The schema's axis, given what is known of its features. Names that merely count, as in V1 and V2, give none.
std::vector<double> named_axis(const Schema& schema, const FeatureColumns& features);

/// The schema's coding, with the columns of another file: by name, else by place on the axis, or by position where
/// names are lacking. Throws Error if a column is absent.
Coding match_coding(const Schema& schema, const Inputs& inputs, Remarks& remarks);

/// The schema's roles in another file. Only the target, and any weights and subgroups, must be there.
Roles match_roles(const Schema& schema, const Inputs& inputs, Remarks& remarks);

/// The column that names the rows of a file to predict.
std::optional<std::size_t> find_id_column(const Schema& schema, const Table& table, const Coding& matched);

struct Reading {
    Dataset data;
    Schema schema;
    std::vector<std::size_t> uncoded{};  ///< Columns that are no features, but that estimators get.
};

Reading read_data(const Inputs& inputs, const Roles& roles, const ReadOptions& options);
/// A test or calibration set, with the columns and the task of `first`, which has this schema.
Dataset read_matching_data(const Dataset& first, const Schema& schema, const Inputs& inputs, const Roles& roles,
                           const ReadOptions& options, Remarks remarks);
/// Without an `id`, it looks for a column that names the rows.
NewRows read_new_rows(const Schema& schema, const Inputs& inputs, const FileFormat& format, const std::string& id);

// Data, matching data and new rows from a file's bytes.
Reading read_data(const Bytes& bytes, const std::string& file, const ReadOptions& options);
Dataset read_matching_data(const Reading& first, const Bytes& bytes, const std::string& file,
                           const ReadOptions& options);
NewRows read_new_rows(const Reading& first, const Bytes& bytes, const std::string& file, const ReadOptions& options);

/// Opens a file that has to match the first.
Inputs open_companion(const Schema& schema, const Bytes& bytes, const std::string& file, const ReadOptions& options);

/// The files in a folder, or those that a table lists under FileFormat::files.
std::vector<std::filesystem::path> files_behind(const std::filesystem::path& path, const FileFormat& format);

/// The schema of data whose file is gone. Without a layout, each feature was a column.
Schema schema_of(const DataSummary& data, const FileLayout* known);

}  // namespace foldspan::io
