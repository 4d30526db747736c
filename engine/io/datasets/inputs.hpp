#pragma once

#include "io/datasets/join.hpp"
#include "io/formats/npy.hpp"
#include "io/formats/table.hpp"

namespace foldspan::io {

/// What a reader tells the user.
struct Remarks {
    std::vector<std::string> notices{};
    std::vector<std::string> warnings{};
};

/// The files of one data set: a table alone, or a table or .npy matrix of features with a table of labels.
class Inputs {
public:
    /// Of `options`, it reads the labels, the format and the id. `expected` is as for Table::read().
    Inputs(const Bytes& bytes, const std::string& file, const ReadOptions& options,
           const std::vector<std::string>& expected);

    /// Of these two, one holds the features and the other is null.
    [[nodiscard]] const Table* table() const { return table_ ? &*table_ : nullptr; }
    [[nodiscard]] const NpyArray* array() const { return array_ ? &*array_ : nullptr; }

    [[nodiscard]] const std::string& file() const { return table_ ? table_->file() : array_->file(); }
    [[nodiscard]] const std::vector<std::string>& names() const { return table_ ? table_->names() : positions_; }
    [[nodiscard]] std::size_t rows() const { return table_ ? table_->rows() : array_->rows(); }
    [[nodiscard]] bool has_header() const { return table_ && table_->grid().header; }
    [[nodiscard]] std::vector<std::string> notices() const;

    /// The table that holds targets, groups and times.
    [[nodiscard]] const Table& labels() const { return labels_ ? *labels_ : *table_; }
    [[nodiscard]] bool has_separate_labels() const { return labels_.has_value(); }

    [[nodiscard]] const std::optional<Join>& join() const { return join_; }

private:
    [[noreturn]] void refuse_row_counts(const FileFormat& format) const;

    std::optional<Table> table_;
    std::optional<NpyArray> array_;
    std::vector<std::string> positions_;
    std::optional<Table> labels_;
    std::optional<Join> join_;
};

}  // namespace foldspan::io
