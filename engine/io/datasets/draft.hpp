#pragma once

#include "base/text.hpp"
#include "data/inspection.hpp"
#include "io/datasets/outcomes.hpp"

// A table on its way to a data set, and the steps that take it there.

namespace foldspan::io {

/// A column that becomes features: one if it holds numbers, else one for each level.
struct FeatureColumn {
    std::size_t column = 0;
    std::vector<std::string> levels{};  ///< Sorted, and then any for empty cells. Empty for numbers.
    bool is_asked_for = false;          ///< The user has named it, so no check leaves it out.
    bool is_covariate = false;

    [[nodiscard]] std::size_t width() const { return levels.empty() ? 1 : levels.size(); }
};

/// The feature columns, in the order of their features. Covariates come last.
using Coding = std::vector<FeatureColumn>;

/// The first feature of each place in `coding`.
std::vector<std::size_t> slots_of(const Coding& coding);

/// The places of the columns that hold numbers.
std::vector<Index> numeric_places(const Coding& coding);

struct CodedFeatures {
    Features values{};
    std::shared_ptr<const void> owner{};
    double* own_copy = nullptr;                ///< The same values, if they were copied and nobody else has them yet.
    std::optional<data::Extremes> extremes{};  ///< Where they had to be found anyway.
};

/// The features of some rows. A gap is NaN, in each of its column's features, unless it has a level. A level that the
/// coding lacks is 0 in each, with a warning. A frame's numbers keep their type unless they need a change, and are used
/// where they lie if all are wanted.
CodedFeatures read_features(const Inputs& inputs, std::span<const Index> rows, const Coding& coding, Remarks& remarks);

/// A column that is no feature, and may name samples or hold dates.
struct SpareColumn {
    std::string name;
    std::optional<std::size_t> label_column;  ///< Its place, if it is in the table of labels.
    Factor factor;
    bool may_be_feature = false;  ///< Only its look has kept it out.
    bool has_dates = false;
};

/// A table that has been read, and has not passed its checks yet.
struct Draft {
    const Inputs& inputs;
    Roles roles;
    Remarks remarks;
    Outcomes outcomes{};
    Coding coding{};
    CodedFeatures features{};
    std::vector<SpareColumn> spare{};
    std::vector<std::size_t> uncoded{};  ///< The columns of text and dates that only estimators can use.

    [[nodiscard]] const std::string& name(std::size_t place) const { return inputs.names()[coding[place].column]; }
    [[nodiscard]] std::string names_at(const std::vector<Index>& places) const {
        return listed(mapped(places, [&](Index place) { return in_quotes(name(place)); }), 8);
    }
    [[nodiscard]] std::string target() const {
        return inputs.labels().names()[roles.target] + roles.target_part.suffix();
    }

    /// Visits the one target, or each of several.
    void for_each_target(const std::function<void(const Target&)>& visit) const {
        if (outcomes.several.empty()) {
            visit({target(), outcomes.targets, outcomes.classes});
        }
        std::ranges::for_each(outcomes.several, visit);
    }
};

/// Settles which columns are features and how they are coded, and tells what is left out. Ids and dates that are no
/// features become spare.
void choose_coding(Draft& draft, const ReadOptions& options);

/// The names, one-hot levels and spectral axis of the features. A one-hot feature is named "column=level".
FeatureColumns feature_columns(Draft& draft);

/// Takes some columns, by their rising places in the coding, out of it and out of the features.
void drop_columns(Draft& draft, const std::vector<Index>& places);

/// Categories are few and well filled. Names of samples are many, with a few rows each.
bool is_id_like(const Factor& factor, std::string_view name, const Outcomes& outcomes);

enum class IdKind {
    names,    ///< Nearly every row has its own.
    samples,  ///< Rows with the same value are measurements of one sample.
    unclear,  ///< It may be a category or a group.
};

/// For a column that is like an id.
IdKind kind_of_id(const Factor& factor, std::string_view name, const Outcomes& outcomes);

/// Adds those of these columns that hold dates or are like ids. Of very many, it looks at the first and the last.
void add_spare_columns(Draft& draft, const Table& table, std::vector<std::size_t> columns);

/// Groups the rows by the one id that repeats, unless they have groups. Calls for a stop where several do, or where a
/// column may be a category as well as a group. Notes the columns of dates, and leaves none spare.
void settle_spare_columns(Draft& draft);

/// The rows of the table that hold sums or means of the others, and are to be left out. Calls for a stop where only a
/// row's name says so, and for a frame, whose rows keep the caller's numbers.
std::vector<Index> find_totals(Draft& draft);

/// Leaves out the columns of numbers that only name rows or samples. Those that repeat become spare.
void drop_numbered_ids(Draft& draft);

/// Beside a true spectrum, leaves out the other columns, from `columns` too.
void drop_extras(Draft& draft, FeatureColumns& columns);

/// Calls for a stop where a number seems to stand for a missing value, and tells where values are missing.
void check_gaps(Draft& draft);

/// Adds the rows without any feature, and is true if the file must be read again without them. A frame's are a stop.
bool add_empty_rows(Draft& draft, std::vector<Index>& found);

/// Calls for a stop where a column is a copy or a recoding of the target.
void check_restating(Draft& draft);

}  // namespace foldspan::io
