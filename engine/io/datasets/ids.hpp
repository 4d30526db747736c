#pragma once

#include "io/datasets/outcomes.hpp"

namespace foldspan::io {

/// A column that is no feature, and may name samples or hold dates.
struct SpareColumn {
    std::string name;
    std::optional<std::size_t> label_column;  ///< Its place, if it is in the table of labels.
    Factor factor;
    bool may_be_feature = false;  ///< Only its look has kept it out.
    bool has_dates = false;
};

/// Categories are few and well filled. Names of samples are many, with a few rows each.
bool is_id_like(const Factor& factor, const std::string& name, const Outcomes& outcomes);

enum class IdKind {
    names,    ///< Nearly every row has its own.
    samples,  ///< Rows with the same value are measurements of one sample.
    unclear,  ///< It may be a category or a group.
};

/// For a column that is like an id.
IdKind kind_of_id(const Factor& factor, const std::string& name, const Outcomes& outcomes);

/// Those of a table's columns that hold text or are named as ids. Of very many, it looks at the first and the last.
std::vector<SpareColumn> read_spare_columns(const Table& table, std::vector<std::size_t> columns, bool holds_labels,
                                            const Outcomes& outcomes);

/// Groups the rows by the one id that repeats, unless they have groups. Calls for a stop where several do, or where a
/// column may be a category as well as a group. Notes the columns of dates.
void settle_spare_columns(std::vector<SpareColumn> columns, Roles& roles, Outcomes& outcomes, Remarks& remarks);

}  // namespace foldspan::io
