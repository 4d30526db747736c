#include "io/datasets/coding.hpp"

#include "base/text.hpp"
#include "data/observations.hpp"
#include "io/formats/limits.hpp"
#include "io/formats/names.hpp"

#include <cmath>

namespace foldspan::io {
namespace {

/// Whether all rows of a level have the same target.
bool determines_target(const Factor& factor, const Outcomes& outcomes) {
    std::vector<std::optional<double>> target_of(factor.levels.size());
    for (std::size_t i = 0; i < factor.codes.size(); ++i) {
        if (factor.codes[i] != Factor::gap) {
            auto& target = target_of[factor.codes[i]];
            if (target.value_or(outcomes.targets[i]) != outcomes.targets[i]) {
                return false;
            }
            target = outcomes.targets[i];
        }
    }
    return true;
}

/// Categories are few and well filled. Names of samples are many, with a few rows each.
bool is_id_like(const Factor& factor, std::size_t filled, const std::string& name, const Outcomes& outcomes) {
    const std::size_t levels = factor.levels.size();
    if (levels <= 2) {
        return false;
    }
    return levels == filled || levels > 100 || (levels > 10 && filled < 10 * levels) ||
           (levels > 4 && filled <= 3 * levels) || is_id_name(name) ||
           (levels > std::max<std::size_t>(4, 2 * outcomes.classes.size()) && determines_target(factor, outcomes));
}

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
    CodingChooser(const Inputs& inputs, const Outcomes& outcomes, const ReadOptions& options, Remarks& remarks)
        : inputs_(&inputs),
          outcomes_(&outcomes),
          options_(&options),
          remarks_(&remarks),
          selector_(inputs.names(), inputs.file()),
          used_(selector_.many(options.features)),
          categorical_(selector_.many(options.categorical)),
          textual_(used_.size()),
          named_(used_.size()),
          levels_(used_.size()) {
        for (const std::string& feature : options.features) {
            if (const auto column = selector_.find(feature)) {
                named_[*column] = true;
            }
        }
    }

    Coding choose(const Roles& roles) {
        select_columns(roles);
        examine_columns(inputs_->table());
        Coding coding;
        for (std::size_t column = 0; column < used_.size(); ++column) {
            if (used_[column]) {
                coding.push_back({column, std::move(levels_[column])});
            }
        }
        if (coding.empty()) {
            throw_error("{} has no column left to use as a feature. {}", inputs_->file(),
                        remarks_->notices.empty() ? "Check FileFormat::delimiter." : remarks_->notices.back());
        }
        describe(coding);
        return coding;
    }

private:
    [[nodiscard]] const std::string& name(std::size_t column) const { return inputs_->names()[column]; }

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
            remarks_->notices.push_back(fmt::format("Left out {}: {}.", reason, listed(names, 8)));
        }
    }

    void select_columns(const Roles& roles) {
        const std::vector<bool> wanted = used_;
        used_.assign(used_.size(), true);
        for (const auto column : {std::optional(roles.target), roles.group, roles.time, roles.id}) {
            if (column && !inputs_->has_separate_labels() && (column != roles.time || !named_[*column])) {
                used_[*column] = false;
            }
        }
        if (const auto& join = inputs_->join()) {
            used_[join->column] = false;
            warn_if_groups(join->column, read_factor(inputs_->table(), outcomes_->rows, join->column));
        }
        if (inputs_->table().has_row_names() && used_.front()) {
            used_.front() = false;
            remarks_->notices.emplace_back("Left out the first column, which holds row names.");
        }
        const std::vector<bool> ignored = selector_.many(options_->ignore);
        for (std::size_t column = 0; column < used_.size(); ++column) {
            const bool is_left_out = ignored[column] || (!options_->features.empty() && !wanted[column]);
            if (used_[column] && is_left_out && is_id_name(name(column))) {
                warn_if_groups(column, read_factor(inputs_->table(), outcomes_->rows, column));
            }
        }
        leave_out("by ReadOptions::ignore", [&](std::size_t column) { return ignored[column]; });
        if (!options_->features.empty()) {
            leave_out("by ReadOptions::features", [&](std::size_t column) { return !wanted[column]; });
        }
        describe_ranges(options_->features);
        describe_ranges(options_->ignore);
    }

    /// Ends that are no names may be positions or wavenumbers, so say what they were taken for.
    void describe_ranges(const std::vector<std::string>& selectors) {
        for (const std::string& selector : selectors) {
            if (selector.find_first_not_of("0123456789.:- ") != std::string::npos || selector_.find(selector)) {
                continue;
            }
            const std::vector<bool> marks = selector_.many({selector});
            const auto first = static_cast<std::size_t>(std::ranges::find(marks, true) - marks.begin());
            const auto end = static_cast<std::size_t>(marks.rend() - std::find(marks.rbegin(), marks.rend(), true));
            remarks_->notices.push_back(
                fmt::format("The range {} is {}, from {} to {}.", selector,
                            counted(static_cast<std::size_t>(std::ranges::count(marks, true)), "column"),
                            in_quotes(name(first)), in_quotes(name(end - 1))));
        }
    }

    /// The used columns that may be something other than numbers, judged by rows from all over the file. A word in any
    /// other column is refused when the numbers are read.
    [[nodiscard]] std::vector<std::size_t> doubtful_columns(const Table& table) const {
        constexpr std::size_t glimpsed_rows = 64;
        const std::vector<Index>& rows = outcomes_->rows;
        std::vector<Index> glimpse;
        for (std::size_t i = 0; i < rows.size(); i += rows.size() / glimpsed_rows + 1) {
            glimpse.push_back(rows[i]);
        }
        std::vector<std::size_t> columns;
        for (std::size_t column = 0; column < used_.size(); ++column) {
            // A frame knows which of its columns are numbers.
            if (used_[column] && (table.frame() == nullptr || categorical_[column] || textual_[column])) {
                columns.push_back(column);
            }
        }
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
            categorical_[column] = true;
        }
        for (const std::size_t column : table.grid().textual) {
            textual_[column] = true;
        }
        const std::vector<Index>& rows = outcomes_->rows;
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
        const std::vector<Factor> factors = read_factors(table, rows, texts);
        for (std::size_t k = 0; k < texts.size(); ++k) {
            examine_text(texts[k], factors[k]);
        }
        if (table.frame() == nullptr) {
            leave_out("for holding one value only", [&](std::size_t column) { return levels_[column].size() == 1; });
        }
    }

    void examine_text(std::size_t column, const Factor& factor) {
        // These stay numeric, and so are refused with the place of their first word.
        if (!categorical_[column] && !textual_[column] && (is_mostly_marks(factor) || has_one_unit(factor)) &&
            !is_id_name(name(column))) {
            return;
        }
        const bool is_chosen = categorical_[column] || named_[column];
        const bool has_dates = !is_chosen && are_dates_or_times(factor.levels);
        const std::string reason = is_chosen ? "" : reason_against(column, factor, has_dates);
        // Whoever made a frame has picked its columns, so one that could be a category stays.
        if (!reason.empty() && inputs_->table().frame() != nullptr && !has_dates &&
            2 * factor.levels.size() <= factor.codes.size()) {
            remarks_->warnings.push_back(
                fmt::format("{} {}. As a feature, it can give the target away. Leave it out, and give it to "
                            "ReadOptions::group if rows with the same value are related.",
                            in_quotes(name(column)), reason));
        } else if (!reason.empty()) {
            used_[column] = false;
            remarks_->notices.push_back(
                fmt::format("Left out {}, which {}. ReadOptions::categorical would make it a feature.",
                            in_quotes(name(column)), reason));
            if (!has_dates) {
                warn_if_groups(column, factor);
            }
            return;
        }
        if (factor.levels.size() > read_limits::levels) {
            throw_error("{}: {} has {} distinct values; the limit for a text feature is {}. Leave it out.",
                        inputs_->file(), in_quotes(name(column)), factor.levels.size(), read_limits::levels);
        }
        report_lookalikes(factor, name(column), *remarks_);
        levels_[column] = data::sorted_classes(factor.levels);
    }

    [[nodiscard]] std::string reason_against(std::size_t column, const Factor& factor, bool has_dates) const {
        const std::string example = in_quotes(factor.levels.front());
        if (has_dates) {
            return fmt::format("holds dates or times, such as {}", example);
        }
        const auto filled =
            factor.codes.size() - static_cast<std::size_t>(std::ranges::count(factor.codes, Factor::gap));
        if (!is_id_like(factor, filled, name(column), *outcomes_)) {
            return {};
        }
        return fmt::format("looks like an id: {} values in {}, such as {}", factor.levels.size(),
                           counted(filled, "row"), example);
    }

    /// For an id that is not a feature.
    void warn_if_groups(std::size_t column, const Factor& factor) {
        const auto filled = std::ranges::count_if(factor.codes, [](Index code) { return code != Factor::gap; });
        if (options_->group.empty() && factor.levels.size() > 2 && std::ssize(factor.levels) < filled) {
            remarks_->warnings.push_back(
                fmt::format("{} has {} values in {} rows. If rows with the same value are replicates or otherwise "
                            "related, the scores will be too optimistic. To keep them together, give "
                            "ReadOptions::group = {}.",
                            in_quotes(name(column)), factor.levels.size(), filled, in_quotes(name(column))));
        }
    }

    void describe(const Coding& coding) {
        std::vector<std::string> coded;
        std::size_t width = 0;
        for (const FeatureColumn& feature : coding) {
            width += feature.width();
            if (!feature.levels.empty()) {
                coded.push_back(fmt::format("{} ({} values)", name(feature.column), feature.levels.size()));
            }
        }
        if (!coded.empty()) {
            remarks_->notices.push_back(
                fmt::format("Coded one-hot, as one 0/1 feature for each value: {}. So {} {} features.",
                            listed(coded, 8), counted(coding.size(), "column gives", "columns give"), width));
        }
    }

    const Inputs* inputs_;
    const Outcomes* outcomes_;
    const ReadOptions* options_;
    Remarks* remarks_;
    ColumnSelector selector_;
    // One entry a column.
    std::vector<bool> used_;
    std::vector<bool> categorical_;
    std::vector<bool> textual_;  ///< By the file's own declaration.
    std::vector<bool> named_;    ///< Singly, among the features.
    std::vector<std::vector<std::string>> levels_;
};

}  // namespace

bool is_id_name(std::string_view name) {
    std::string key = name_key(name);
    std::erase_if(key, [](char byte) { return byte == '_' || byte == '-' || byte == '.' || byte == '#'; });
    constexpr auto things = std::to_array<std::string_view>(
        {"", "sample", "subject", "patient", "specimen", "participant", "animal", "record", "row", "file"});
    constexpr auto endings = std::to_array<std::string_view>({"id", "name", "number", "no", "nr", "code"});
    for (const std::string_view thing : things) {
        const std::string_view ending = std::string_view(key).substr(std::min(thing.size(), key.size()));
        const bool named = thing.empty() ? ending == "id" || ending == "name"
                                         : ending.empty() || std::ranges::find(endings, ending) != endings.end();
        if (key.starts_with(thing) && named) {
            return true;
        }
    }
    const std::string lower = lower_case(name);
    return lower.ends_with("_id") || lower.ends_with(" id") || lower.ends_with(".id") || name.ends_with("Id");
}

Coding choose_coding(const Inputs& inputs, const Roles& roles, const Outcomes& outcomes, const ReadOptions& options,
                     Remarks& remarks) {
    return CodingChooser(inputs, outcomes, options, remarks).choose(roles);
}

}  // namespace foldspan::io
