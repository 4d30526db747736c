#pragma once

#include "io/datasets/matching.hpp"

namespace foldspan::io {

struct Reading {
    Dataset data;
    Schema schema;
};

/// DataFile's work, on a file's bytes.
Reading read_data(const Bytes& bytes, const std::string& file, const ReadOptions& options);
Dataset read_matching_data(const Reading& first, const Bytes& bytes, const std::string& file,
                           const ReadOptions& options);
/// The format of a file that has to match the first, which was read with these options.
FileFormat companion_format(const Schema& schema, const ReadOptions& options);
/// Without an `id`, it looks for a column that names the rows.
NewRows read_new_rows(const Schema& schema, const Bytes& bytes, const std::string& file, const FileFormat& format,
                      const std::string& id = {});

}  // namespace foldspan::io
