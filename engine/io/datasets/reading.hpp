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
NewRows read_new_rows(const Reading& first, const Bytes& bytes, const std::string& file, const ReadOptions& options);

}  // namespace foldspan::io
