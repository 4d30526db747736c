#include "data/observations.hpp"
#include "io/datasets/draft.hpp"
#include "io/formats/limits.hpp"
#include "io/formats/names.hpp"

#include <cmath>
#include <utility>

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
        is_measured = is_measured || (number ? *number != std::floor(*number)
                                             : level.starts_with("<L") || contains(marks, name_key(level)));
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

/// What is known of a column of the table.
struct Candidate : FeatureColumn {
    std::string_view name{};
    bool is_used = false;
    bool is_categorical = false;  ///< By the user's word.
    bool is_nominal = false;      ///< Declared a category by the file or frame.
    bool is_textual = false;      ///< Declared text.
    Census census{};              ///< Taken only where it may hold something other than numbers.

    [[nodiscard]] bool is_declared() const { return is_categorical || is_nominal || is_textual; }
};

/// Leaves out the used columns for which `test` holds, under one notice.
void leave_out(std::span<Candidate> candidates, std::string_view reason, Remarks& remarks, const auto& test) {
    std::vector<std::string> names;
    for (Candidate& own : candidates) {
        if (own.is_used && test(own)) {
            own.is_used = false;
            names.emplace_back(own.name);
        }
    }
    if (!names.empty()) {
        remarks.notices.push_back(fmt::format("Left out {}: {}.", reason, listed(names, 8)));
    }
}

/// Ends that are no names may be positions or wavenumbers, so say what they were taken for.
void describe_ranges(Draft& draft, const ColumnSelector& selector, const std::vector<std::string>& texts) {
    const std::vector<std::string>& names = draft.inputs.names();
    for (const std::string& text : rejoined(texts, names)) {
        if (text.find_first_not_of("0123456789.:- ") == std::string::npos && !selector.find(text)) {
            const std::vector<std::size_t> range = selector.columns({text});
            draft.remarks.notices.push_back(
                fmt::format("The range {} is {}, from {} to {}.", text, counted(range.size(), "column"),
                            in_quotes(names[range.front()]), in_quotes(names[range.back()])));
        }
    }
}

/// One for each column. Those are used that the options allow, and that have no other role.
std::vector<Candidate> select_columns(Draft& draft, const ReadOptions& options) {
    const Inputs& inputs = draft.inputs;
    const Roles& roles = draft.roles;
    const ColumnSelector selector(inputs.names(), inputs.file());
    const std::vector<bool> wanted = selector.many(options.features);
    const std::vector<bool> categorical = selector.many(options.categorical);
    const std::vector<bool> covariates = selector.many(options.covariates);
    std::vector<bool> named = covariates;
    for (const std::string& feature : rejoined(options.features, inputs.names())) {
        if (const auto column = selector.find(feature)) {
            named[*column] = true;
        }
    }
    std::vector<Candidate> candidates = mapped(wanted.size(), [&](std::size_t column) {
        const auto own = inputs.in_labels(column);
        const bool has_role = own && (own == roles.time ? !named[column] : roles.is_taken(*own) || own == roles.id);
        refuse_if(covariates[column] && (has_role || inputs.is_joined_by(column)),
                  "{} cannot be a covariate, since it has another part. Leave it out of ReadOptions::covariates.",
                  in_quotes(inputs.names()[column]));
        return Candidate{{column, {}, named[column] || categorical[column], covariates[column]},
                         inputs.names()[column],
                         !has_role && !inputs.is_joined_by(column),
                         categorical[column]};
    });
    const Grid& grid = inputs.table().grid();
    std::ranges::for_each(grid.nominal, [&](std::size_t column) { candidates[column].is_nominal = true; });
    std::ranges::for_each(grid.textual, [&](std::size_t column) { candidates[column].is_textual = true; });
    if (grid.row_names && std::exchange(candidates.front().is_used, false)) {
        draft.remarks.notices.emplace_back("Left out the first column, which holds row names.");
    }
    const std::vector<bool> ignored = selector.many(options.ignore);
    leave_out(candidates, "by ReadOptions::ignore", draft.remarks, [&](auto& own) { return ignored[own.column]; });
    leave_out(candidates, "by ReadOptions::features", draft.remarks,
              [&](auto& own) { return !options.features.empty() && !wanted[own.column] && !own.is_covariate; });
    describe_ranges(draft, selector, options.features);
    describe_ranges(draft, selector, options.ignore);
    return candidates;
}

/// The columns that are no features by the user's choice, and all of a table of labels.
void collect_spare(Draft& draft, std::span<const Candidate> candidates) {
    const Inputs& inputs = draft.inputs;
    const bool is_apart = inputs.has_separate_labels();
    const auto is_free = [&](std::size_t column) {
        const auto is_it = [&](const Candidate& own) { return inputs.in_labels(own.column) == column; };
        return !draft.roles.is_taken(column) && column != draft.roles.time &&
               std::ranges::none_of(candidates.subspan(inputs.table().names().size()), is_it);
    };
    const auto is_unused = [&](std::size_t column) {
        return !candidates[column].is_used && (is_apart ? !inputs.is_joined_by(column) : is_free(column));
    };
    if (is_apart) {
        add_spare_columns(draft, inputs.labels(), indices_where<std::size_t>(inputs.labels().names().size(), is_free));
    }
    add_spare_columns(draft, inputs.table(), indices_where<std::size_t>(inputs.table().names().size(), is_unused));
}

/// Takes the census of the used columns that may be something other than numbers, judged by rows from all over the
/// file. A word in any other column is refused when the numbers are read.
void count_cells(const Table& table, std::span<const Index> rows, std::span<Candidate> candidates) {
    const std::size_t stride = rows.size() / 64 + 1;
    const auto glimpse = mapped(divided_up(rows.size(), stride), [&](std::size_t i) { return rows[i * stride]; });
    const auto columns = indices_where<std::size_t>(candidates.size(), [&](std::size_t column) {
        // A frame knows which of its columns are numbers.
        return candidates[column].is_used && (table.frame() == nullptr || candidates[column].is_declared());
    });
    const std::vector<Census> seen = take_census(table, glimpse, columns);
    const auto is_doubtful = [&](Index k) {
        return seen[k].words > 0 || seen[k].numbers == 0 || candidates[columns[k]].is_declared();
    };
    const auto doubtful = gather<std::size_t>(columns, indices_where(columns.size(), is_doubtful));
    const std::vector<Census> census = take_census(table, rows, doubtful);
    for (std::size_t k = 0; k < doubtful.size(); ++k) {
        candidates[doubtful[k]].census = census[k];
    }
}

void set_aside(Draft& draft, SpareColumn spare, std::size_t column) {
    const bool is_passed_on = draft.roles.readers != Readers::built_in && (spare.has_dates || !is_id_name(spare.name));
    draft.uncoded.insert(draft.uncoded.end(), is_passed_on ? 1 : 0, column);
    if (!is_passed_on || draft.roles.readers == Readers::both) {
        const Factor& factor = spare.factor;
        const std::string as_id =
            fmt::format("looks like an id: {} values in {}", factor.levels.size(), counted(factor.codes.size(), "row"));
        draft.remarks.notices.push_back(fmt::format(
            "Left out {}, which {}, such as {}. ReadOptions::categorical would make it a feature.",
            in_quotes(spare.name), spare.has_dates ? "holds dates or times" : as_id, in_quotes(factor.levels.front())));
    }
    draft.spare.push_back(std::move(spare));
}

bool is_id(const Draft& draft, const Candidate& own, const Factor& factor, const ReadOptions& options) {
    if (own.is_asked_for || !is_id_like(factor, own.name, draft.outcomes)) {
        return false;
    }
    const IdKind kind = kind_of_id(factor, own.name, draft.outcomes);
    // What is no group is a category.
    return own.is_nominal ? kind == IdKind::samples && draft.remarks.acts_on(Check::ids)
                          : kind != IdKind::unclear || options.group != no_id;
}

/// Gives a column of text its levels. Returns whether it stays a feature.
bool examine_text(Draft& draft, Candidate& own, Factor factor, const ReadOptions& options) {
    const std::string name(own.name);
    // These stay numeric, and so are refused with the place of their first word.
    if (!own.is_declared() && (is_mostly_marks(factor) || has_one_unit(factor)) && !is_id_name(name)) {
        return true;
    }
    const bool has_dates = !own.is_asked_for && !own.is_nominal && are_dates_or_times(factor.levels);
    if (has_dates || is_id(draft, own, factor, options)) {
        set_aside(draft, {name, draft.inputs.in_labels(own.column), std::move(factor), true, has_dates}, own.column);
        return false;
    }
    if (draft.roles.readers == Readers::estimators && !own.is_categorical &&
        factor.levels.size() > most_levels_to_check) {
        draft.uncoded.push_back(own.column);
        return false;
    }
    refuse_if(factor.levels.size() > read_limits::levels,
              "{}: {} has {} distinct values; the limit for a text feature is {}. Leave it out.", draft.inputs.file(),
              in_quotes(name), factor.levels.size(), read_limits::levels);
    unify_spelling(factor, name, draft.remarks);
    own.levels = data::sorted_classes(factor.levels);
    if (contains(factor.codes, Factor::gap) && !contains(factor.levels, data::blank_level) &&
        draft.remarks.report(Check::blanks, "An empty cell in a category counts as a value of its own.")) {
        own.levels.emplace_back(data::blank_level);
    }
    return true;
}

}  // namespace

void choose_coding(Draft& draft, const ReadOptions& options) {
    if (draft.roles.readers == Readers::nobody) {
        return;
    }
    const Table& table = draft.inputs.table();
    const std::vector<Index>& rows = draft.outcomes.rows;
    std::vector<Candidate> candidates = select_columns(draft, options);
    collect_spare(draft, candidates);
    count_cells(table, rows, std::span(candidates).first(table.names().size()));
    leave_out(candidates, "for being empty", draft.remarks, [&](auto& own) { return own.census.gaps == rows.size(); });
    const auto texts = indices_where<std::size_t>(table.names().size(), [&](std::size_t column) {
        const Candidate& own = candidates[column];
        return own.is_used && (own.is_declared() || own.census.words > own.census.numbers ||
                               (own.census.words > 0 && is_id_name(own.name)));
    });
    std::vector<Factor> factors = read_factors(table, rows, texts);
    for (std::size_t k = 0; k < texts.size(); ++k) {
        candidates[texts[k]].is_used = examine_text(draft, candidates[texts[k]], std::move(factors[k]), options);
    }
    for (Candidate& own : std::span(candidates).subspan(table.names().size())) {
        const Table& labels = draft.inputs.labels();
        const std::size_t column = draft.inputs.in_labels(own.column).value();
        if (const Census census = labels.census(column);
            own.is_used && (own.is_categorical || census.words > census.numbers)) {
            own.is_used = examine_text(draft, own, read_factor(labels, rows, column), options);
        }
    }
    leave_out(candidates, "for holding one value only", draft.remarks,
              [&](auto& own) { return table.frame() == nullptr && own.levels.size() == 1; });
    std::ranges::copy_if(candidates, std::back_inserter(draft.coding), &Candidate::is_used);
    std::ranges::stable_sort(draft.coding, {}, &FeatureColumn::is_covariate);
    refuse_if(draft.coding.empty() && (draft.uncoded.empty() || draft.roles.readers != Readers::estimators),
              "{} has no column left to use as a feature. {}", table.file(),
              draft.remarks.notices.empty() ? "Check FileFormat::delimiter." : draft.remarks.notices.back());
}

}  // namespace foldspan::io
