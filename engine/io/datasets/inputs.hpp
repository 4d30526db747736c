#pragma once

#include "data/checks.hpp"
#include "io/formats/table.hpp"

namespace foldspan::io {

using data::Check;
using data::Remarks;

/// As ReadOptions::id, rows are paired by their position. As ReadOptions::group, they are independent.
inline constexpr std::string_view no_id = "none";

struct Join {
    std::size_t column = 0;  ///< Of the ids in the data.
    std::size_t label_column = 0;
};

/// The tables of one data set: one alone, or one of features with one of labels.
class Inputs {
public:
    /// Of `options`, it reads the labels, the format, the id and the covariates. `expected` is as for Table::read().
    Inputs(const Bytes& bytes, const std::string& file, const ReadOptions& options,
           const std::vector<std::string>& expected);

    /// Rows are paired by position.
    Inputs(Table features, const FileFormat& format, std::optional<Table> of_labels = {});

    [[nodiscard]] const Table& table() const { return table_; }
    [[nodiscard]] const std::string& file() const { return table_.file(); }
    /// Those of table(), followed by those of the covariates that only labels() has.
    [[nodiscard]] const std::vector<std::string>& names() const { return borrowed_.empty() ? table_.names() : names_; }
    [[nodiscard]] bool is_borrowed(std::size_t column) const { return column >= table_.names().size(); }
    [[nodiscard]] std::size_t rows() const { return table_.rows(); }
    [[nodiscard]] bool has_header() const { return table_.grid().header; }

    /// What there is to say so far.
    [[nodiscard]] const Remarks& remarks() const { return remarks_; }

    /// The table that holds targets, groups and times.
    [[nodiscard]] const Table& labels() const { return labels_ ? *labels_ : table_; }
    [[nodiscard]] bool has_separate_labels() const { return labels_.has_value(); }

    [[nodiscard]] const std::optional<Join>& join() const { return join_; }
    [[nodiscard]] bool is_joined_by(std::size_t column) const { return join_ && join_->column == column; }
    /// The place in labels() of one of names(), if it is there.
    [[nodiscard]] std::optional<std::size_t> in_labels(std::size_t column) const {
        return is_borrowed(column) ? borrowed_[column - table_.names().size()]
               : labels_           ? std::nullopt
                                   : std::optional(column);
    }

private:
    Table table_;
    std::optional<Table> labels_;
    std::optional<Join> join_;
    Remarks remarks_;
    std::vector<std::size_t> borrowed_;
    std::vector<std::string> names_;
};

}  // namespace foldspan::io
