#include "io/datasets/coding.hpp"

#include "base/text.hpp"
#include "data/columns.hpp"
#include "data/observations.hpp"
#include "io/datasets/spelling.hpp"
#include "io/formats/limits.hpp"
#include "io/formats/names.hpp"

#include <cmath>

namespace foldspan::io {
namespace {

constexpr std::size_t most_levels_to_check = 100;

/// Measurements with a mark such as "<LOD" in most rows.
bool is_mostly_marks(const Factor& factor) {
    constexpr auto marks =
        std::to_array<std::string_view>({"nd", "n.d", "n/d", "lod", "loq", "bdl", "blq", "bql", "bloq"});
    std::ptrdiff_t numbers = 0;
    bool is_measured = false;
    for (const std::string& level : factor.levels) {
        const auto number = to_number(name_key(level));
        numbers += number ? 1 : 0;
        is_measured =
            is_measured || (number ? *number != std::floor(*number)
                                   : level.starts_with("<L") || std::ranges::count(marks, name_key(level)) > 0);
    }
    return (numbers > 10 || (numbers > 0 && is_measured)) && std::ssize(factor.levels) - numbers <= 3;
}

/// Measurements such as "12.5 kg", all with one unit.
bool has_one_unit(const Factor& factor) {
    const auto unit_of = [](std::string_view level) {
        const std::size_t end = level.find_first_not_of("0123456789+-.,");
        return end == std::string_view::npos || end == 0 ? "" : level.substr(end);
    };
    const std::string_view unit = unit_of(factor.levels.front());
    return factor.levels.size() > 10 && !unit.empty() &&
           std::ranges::all_of(factor.levels, [&](const std::string& level) { return unit_of(level) == unit; }) &&
           (unit.starts_with(' ') || std::ranges::any_of(factor.levels, [&](const std::string& level) {
                return level.find_first_of(".,") < level.size() - unit.size();
            }));
}

class CodingChooser {
public:
    CodingChooser(const Inputs& inputs, const Roles& roles, const Outcomes& outcomes, const ReadOptions& options,
                  std::vector<SpareColumn>& spare, Remarks& remarks)
        : inputs_(inputs), roles_(roles), outcomes_(outcomes), options_(options), spare_(spare), remarks_(remarks) {
        for (const std::string& feature : rejoined(options.features, inputs.names())) {
            if (const auto column = selector_.find(feature)) {
                named_[*column] = true;
            }
        }
    }

    Coding choose(std::vector<std::size_t>& uncoded) && {
        select_columns();
        collect_spare();
        examine_columns(inputs_.table());
        Coding coding;
        for (std::size_t column = 0; column < used_.size(); ++column) {
            if (used_[column]) {
                coding.push_back({column, std::move(levels_[column]), is_asked_for(column)});
            }
        }
        if (coding.empty() && (uncoded_.empty() || roles_.readers != Readers::estimators)) {
            throw_error("{} has no column left to use as a feature. {}", inputs_.file(),
                        remarks_.notices.empty() ? "Check FileFormat::delimiter." : remarks_.notices.back());
        }
        uncoded = std::move(uncoded_);
        return coding;
    }

private:
    [[nodiscard]] const std::string& name(std::size_t column) const { return inputs_.names()[column]; }

    /// By the user, and not by the declaration of the file or frame.
    [[nodiscard]] bool is_named_category(std::size_t column) const {
        return categorical_[column] && !declared_[column];
    }
    [[nodiscard]] bool is_asked_for(std::size_t column) const { return named_[column] || is_named_category(column); }

    /// Leaves out the used columns for which `test` holds, under one notice.
    template <class Test>
    void leave_out(std::string_view reason, const Test& test) {
        std::vector<std::string> names;
        for (std::size_t column = 0; column < used_.size(); ++column) {
            if (used_[column] && test(column)) {
                used_[column] = false;
                names.push_back(name(column));
            }
        }
        if (!names.empty()) {
            remarks_.notices.push_back(fmt::format("Left out {}: {}.", reason, listed(names, 8)));
        }
    }

    void select_columns() {
        const std::vector<bool> wanted = used_;
        for (std::size_t column = 0; column < used_.size(); ++column) {
            const bool has_role = roles_.is_target(column) || column == roles_.group || column == roles_.id;
            used_[column] = inputs_.has_separate_labels() || (column == roles_.time ? bool{named_[column]} : !has_role);
        }
        if (const auto& join = inputs_.join()) {
            used_[join->column] = false;
        }
        if (inputs_.table().has_row_names() && used_.front()) {
            used_.front() = false;
            remarks_.notices.emplace_back("Left out the first column, which holds row names.");
        }
        const std::vector<bool> ignored = selector_.many(options_.ignore);
        leave_out("by ReadOptions::ignore", [&](std::size_t column) { return ignored[column]; });
        if (!options_.features.empty()) {
            leave_out("by ReadOptions::features", [&](std::size_t column) { return !wanted[column]; });
        }
        describe_ranges(options_.features);
        describe_ranges(options_.ignore);
    }

    /// The columns that are no features by the user's choice, and all of a table of labels.
    void collect_spare() {
        const bool is_apart = inputs_.has_separate_labels();
        const auto is_free = [&](std::size_t column) {
            return !roles_.is_target(column) && column != roles_.group && column != roles_.time;
        };
        const auto add = [&](const Table& table, bool holds_labels, const auto& is_spare) {
            std::ranges::move(read_spare_columns(table, indices_where<std::size_t>(table.names().size(), is_spare),
                                                 holds_labels, outcomes_),
                              std::back_inserter(spare_));
        };
        if (is_apart) {
            add(inputs_.labels(), true, is_free);
        }
        add(inputs_.table(), !is_apart, [&](std::size_t column) {
            return !used_[column] && (is_apart ? !inputs_.join() || column != inputs_.join()->column : is_free(column));
        });
    }

    /// Ends that are no names may be positions or wavenumbers, so say what they were taken for.
    void describe_ranges(const std::vector<std::string>& selectors) {
        for (const std::string& selector : rejoined(selectors, inputs_.names())) {
            if (selector.find_first_not_of("0123456789.:- ") != std::string::npos || selector_.find(selector)) {
                continue;
            }
            const std::vector<bool> marks = selector_.many({selector});
            const auto first = static_cast<std::size_t>(std::ranges::find(marks, true) - marks.begin());
            const auto end = static_cast<std::size_t>(marks.rend() - std::find(marks.rbegin(), marks.rend(), true));
            remarks_.notices.push_back(
                fmt::format("The range {} is {}, from {} to {}.", selector,
                            counted(static_cast<std::size_t>(std::ranges::count(marks, true)), "column"),
                            in_quotes(name(first)), in_quotes(name(end - 1))));
        }
    }

    /// The used columns that may be something other than numbers, judged by rows from all over the file. A word in any
    /// other column is refused when the numbers are read.
    [[nodiscard]] std::vector<std::size_t> doubtful_columns(const Table& table) const {
        constexpr std::size_t glimpsed_rows = 64;
        const std::vector<Index>& rows = outcomes_.rows;
        std::vector<Index> glimpse;
        for (std::size_t i = 0; i < rows.size(); i += rows.size() / glimpsed_rows + 1) {
            glimpse.push_back(rows[i]);
        }
        const auto columns = indices_where<std::size_t>(used_.size(), [&](std::size_t column) {
            // A frame knows which of its columns are numbers.
            return used_[column] && (table.frame() == nullptr || categorical_[column] || textual_[column]);
        });
        const std::vector<Census> census = take_census(table, glimpse, columns);
        std::vector<std::size_t> doubtful;
        for (std::size_t k = 0; k < columns.size(); ++k) {
            if (census[k].words > 0 || census[k].numbers == 0 || categorical_[columns[k]] || textual_[columns[k]]) {
                doubtful.push_back(columns[k]);
            }
        }
        return doubtful;
    }

    void examine_columns(const Table& table) {
        for (const std::size_t column : table.grid().nominal) {
            declared_[column] = !categorical_[column];
            categorical_[column] = true;
        }
        for (const std::size_t column : table.grid().textual) {
            textual_[column] = true;
        }
        const std::vector<Index>& rows = outcomes_.rows;
        const std::vector<std::size_t> doubtful = doubtful_columns(table);
        const std::vector<Census> census = take_census(table, rows, doubtful);
        std::vector<std::size_t> texts;
        std::vector<bool> empty(used_.size());
        for (std::size_t k = 0; k < doubtful.size(); ++k) {
            const std::size_t column = doubtful[k];
            empty[column] = census[k].gaps == rows.size();
            const bool has_ids = census[k].words > 0 && is_id_name(name(column));
            if (!empty[column] &&
                (categorical_[column] || textual_[column] || census[k].words > census[k].numbers || has_ids)) {
                texts.push_back(column);
            }
        }
        leave_out("for being empty", [&](std::size_t column) { return empty[column]; });
        std::vector<Factor> factors = read_factors(table, rows, texts);
        for (std::size_t k = 0; k < texts.size(); ++k) {
            examine_text(texts[k], std::move(factors[k]));
        }
        if (table.frame() == nullptr) {
            leave_out("for holding one value only", [&](std::size_t column) { return levels_[column].size() == 1; });
        }
    }

    void examine_text(std::size_t column, Factor factor) {
        // These stay numeric, and so are refused with the place of their first word.
        if (!categorical_[column] && !textual_[column] && (is_mostly_marks(factor) || has_one_unit(factor)) &&
            !is_id_name(name(column))) {
            return;
        }
        const bool is_chosen = categorical_[column] || named_[column];
        const bool has_dates = !is_chosen && are_dates_or_times(factor.levels);
        if (has_dates || is_id(column, factor)) {
            set_aside(column, std::move(factor), has_dates);
            return;
        }
        if (roles_.readers == Readers::estimators && !is_named_category(column) &&
            factor.levels.size() > most_levels_to_check) {
            used_[column] = false;
            uncoded_.push_back(column);
            return;
        }
        if (factor.levels.size() > read_limits::levels) {
            throw_error("{}: {} has {} distinct values; the limit for a text feature is {}. Leave it out.",
                        inputs_.file(), in_quotes(name(column)), factor.levels.size(), read_limits::levels);
        }
        unify_spelling(factor, name(column), remarks_);
        levels_[column] = data::sorted_classes(factor.levels);
        if (std::ranges::count(factor.codes, Factor::gap) > 0 &&
            std::ranges::count(factor.levels, data::blank_level) == 0 &&
            remarks_.report(Check::blanks, "An empty cell in a category counts as a value of its own.")) {
            levels_[column].emplace_back(data::blank_level);
        }
    }

    void set_aside(std::size_t column, Factor factor, bool has_dates) {
        used_[column] = false;
        const bool is_passed_on = roles_.readers != Readers::built_in && (has_dates || !is_id_name(name(column)));
        uncoded_.insert(uncoded_.end(), is_passed_on ? 1 : 0, column);
        if (!is_passed_on || roles_.readers == Readers::both) {
            remarks_.notices.push_back(
                fmt::format("Left out {}, which {}, such as {}. ReadOptions::categorical would make it a feature.",
                            in_quotes(name(column)),
                            has_dates ? "holds dates or times"
                                      : fmt::format("looks like an id: {} values in {}", factor.levels.size(),
                                                    counted(factor.codes.size(), "row")),
                            in_quotes(factor.levels.front())));
        }
        spare_.push_back({name(column), inputs_.has_separate_labels() ? std::nullopt : std::optional(column),
                          std::move(factor), true, has_dates});
    }

    [[nodiscard]] bool is_id(std::size_t column, const Factor& factor) const {
        if (is_asked_for(column) || !is_id_like(factor, name(column), outcomes_)) {
            return false;
        }
        const IdKind kind = kind_of_id(factor, name(column), outcomes_);
        if (declared_[column]) {
            return kind == IdKind::samples && remarks_.acts_on(Check::ids);
        }
        // What is no group is a category.
        return kind != IdKind::unclear || options_.group != no_id;
    }

    const Inputs& inputs_;
    const Roles& roles_;
    const Outcomes& outcomes_;
    const ReadOptions& options_;
    std::vector<SpareColumn>& spare_;
    Remarks& remarks_;
    ColumnSelector selector_{inputs_.names(), inputs_.file()};
    std::vector<std::size_t> uncoded_;
    // One entry a column.
    std::vector<bool> used_ = selector_.many(options_.features);
    std::vector<bool> categorical_ = selector_.many(options_.categorical);
    std::vector<bool> declared_ = std::vector<bool>(used_.size());  ///< Declared a category by the file or frame.
    std::vector<bool> textual_ = std::vector<bool>(used_.size());   ///< Declared text.
    std::vector<bool> named_ = std::vector<bool>(used_.size());     ///< Singly, among the features.
    std::vector<std::vector<std::string>> levels_{used_.size()};
};

}  // namespace

Coding choose_coding(const Inputs& inputs, const Roles& roles, const Outcomes& outcomes, const ReadOptions& options,
                     std::vector<SpareColumn>& spare, std::vector<std::size_t>& uncoded, Remarks& remarks) {
    if (roles.readers == Readers::nobody) {
        return {};
    }
    return CodingChooser(inputs, roles, outcomes, options, spare, remarks).choose(uncoded);
}

void describe_coding(const Coding& coding, const std::vector<std::string>& names, Remarks& remarks) {
    std::vector<std::string> coded;
    for (const FeatureColumn& feature : coding) {
        if (!feature.levels.empty()) {
            coded.push_back(fmt::format("{} ({} values)", names[feature.column], feature.levels.size()));
        }
    }
    if (!coded.empty()) {
        remarks.notices.push_back(fmt::format(
            "Coded one-hot, as one 0/1 feature for each value: {}. So {} {} features.", listed(coded, 8),
            counted(coding.size(), "column gives", "columns give"), sum_over(coding, &FeatureColumn::width)));
    }
}

}  // namespace foldspan::io
