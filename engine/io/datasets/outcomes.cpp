#include "io/datasets/outcomes.hpp"

#include "base/text.hpp"
#include "data/observations.hpp"
#include "io/formats/names.hpp"

#include <cctype>
#include <cmath>
#include <set>

namespace foldspan::io {
namespace {

NamePart part_in(std::string_view selector) {
    const std::size_t colon = selector.rfind(':');
    const std::string_view range = colon == std::string_view::npos ? "" : selector.substr(colon + 1);
    const std::size_t dots = range.find("..");
    const std::size_t first = to_count(range.substr(0, dots)).value_or(0);
    const std::size_t last = dots == std::string_view::npos ? first : to_count(range.substr(dots + 2)).value_or(0);
    return first > 0 && last >= first ? NamePart{first, last} : NamePart();
}

std::optional<std::string_view> part_of(std::string_view name, const NamePart& part) {
    std::size_t begin = 0;
    std::size_t start = 0;
    for (std::size_t number = 1; number < part.last; ++number) {
        const std::size_t found = name.find(part.separator, start);
        if (found == std::string_view::npos) {
            return std::nullopt;
        }
        start = found + part.separator.size();
        begin = number < part.first ? start : begin;
    }
    return name.substr(0, name.find(part.separator, start)).substr(begin);
}

Field find_target(const Inputs& inputs, const ColumnSelector& selector, const ReadOptions& options) {
    const Table& table = inputs.labels();
    const std::size_t columns = table.names().size();
    if (options.target.empty()) {
        if (inputs.has_separate_labels() && columns == (table.has_row_names() ? 2U : 1U)) {
            return {columns - 1};
        }
        throw_error("name the column to predict with ReadOptions::target. {} has {}.", table.file(),
                    listed(table.names(), 12));
    }
    const auto found = selector.find(options.target);
    const std::string key = name_key(options.target);
    for (std::size_t row = 0; !found && !options.format.transpose && row < table.rows(); ++row) {
        if (name_key(table.text(row, 0)) == key) {
            throw_error(
                "{}: {} names this row, not a column. {} If the lines above it are titles, give FileFormat::skip.",
                table.place(row), in_quotes(options.target), transpose_hint);
        }
    }
    const bool names_repeat = found.value_or(0) == 0 && !options.format.transpose && !options.format.header &&
                              columns > 4 &&
                              3 * std::set(table.names().begin() + 1, table.names().end()).size() <= 2 * (columns - 1);
    refuse_if(found == 0U && names_repeat,
              "{}: the names beside {} repeat as labels do. {} If not, give FileFormat::header = true.", table.file(),
              in_quotes(table.names().front()), transpose_hint);
    if (!found && names_repeat && !selector.find(without_part(options.target))) {
        throw_error("{} {}", no_such_column(table.names(), options.target, table.file()), transpose_hint);
    }
    return find_field(selector, options.target, options.format);
}

/// For each of a column's levels, whether it is one of the values.
std::vector<bool> levels_among(const Table& table, const Factor& factor, const std::string& name,
                               const std::vector<std::string>& values, bool must_occur, Remarks& remarks) {
    Factor unified = factor;
    unify_spelling(unified, name, remarks);
    const bool is_unified = unified.levels.size() < factor.levels.size();
    std::vector<bool> wanted(factor.levels.size());
    for (const std::string& value : rejoined(values, factor.levels)) {
        const bool exact = !is_unified && contains(factor.levels, value);
        const std::string key = name_key(unquoted(value));
        bool found = false;
        for (std::size_t level = 0; level < wanted.size(); ++level) {
            if (exact ? factor.levels[level] == value : name_key(unquoted(factor.levels[level])) == key) {
                wanted[level] = found = true;
            }
        }
        if (!found && must_occur) {
            throw_error("{}: no row has {} in column {}.{} Its values are {}.", table.file(), in_quotes(value),
                        in_quotes(name), did_you_mean(value, factor.levels), listed(factor.levels, 12));
        }
    }
    return wanted;
}

/// Returns the condition in words. A row with a gap meets none.
std::string filter_rows(const Table& table, std::size_t column, const RowFilter& filter, bool must_occur,
                        std::vector<Index>& rows, Remarks& remarks) {
    using enum RowFilter::Relation;
    constexpr std::array words{"", "not ", "below ", "at most ", "above ", "at least "};
    const std::string& name = table.names()[column];
    const std::size_t before = rows.size();
    if (filter.relation == is || filter.relation == is_not) {
        const Factor factor = table.factor(column);
        const std::vector<bool> named = levels_among(table, factor, name, filter.values, must_occur, remarks);
        std::erase_if(rows, [&](Index row) {
            return factor.codes[row] == Factor::gap || named[factor.codes[row]] != (filter.relation == is);
        });
    } else {
        const double limit = to_number(trimmed(joined(filter.values, ","))).value_or(std::nan(""));
        refuse_if(std::isnan(limit),
                  "ReadOptions::where compares {} with {}. Give one number, with a point as its decimal mark.",
                  in_quotes(name), in_quotes(joined(filter.values, ",")));
        const std::vector<double> values = table.numbers(column, Table::Infinities::allow);
        const double side = filter.relation >= above ? 1 : -1;
        const bool takes_limit = filter.relation == at_most || filter.relation == at_least;
        std::erase_if(rows, [&](Index row) {
            return !(side * values[row] > side * limit) && (!takes_limit || values[row] != limit);
        });
    }
    const std::string word = words.at(static_cast<std::size_t>(filter.relation));
    remarks.notices.push_back(fmt::format("Kept the {} of {} where {} is {}{}{}.", rows.size(), counted(before, "row"),
                                          in_quotes(name), word, filter.relation <= is_not ? "one of " : "",
                                          listed(filter.values)));
    return "whose " + name + " was " + word + joined(filter.values, " or ");
}

/// Only subgroups may have gaps.
Subgroups read_subgroups(const Table& table, std::span<const Index> rows, const Field& field, bool are_sites,
                         Remarks& remarks) {
    const auto [own, column] = table_of(table, field);
    Factor factor = are_sites ? read_filled(own, rows, column, "the site is missing. Give every row one.")
                              : read_factor(own, rows, column);
    unify_spelling(factor, own.names()[column], remarks);
    return data::subgroups_of(own.names()[column], factor.labels());
}

void drop_rows_without_target(const Table& table, std::size_t column, std::vector<Index>& rows, Remarks& remarks) {
    const Factor factor = read_factor(table, rows, column);
    const Index first = rows[position_of(factor.codes, Factor::gap)];
    rows = gather<Index>(rows, indices_where(rows.size(), [&](Index i) { return factor.codes[i] != Factor::gap; }));
    const std::size_t dropped = factor.codes.size() - rows.size();
    const std::string mark = table.text(first, column);
    // Among codes such as EU and AS, NA is as likely to be North America.
    const auto is_code = [](const std::string& label) {
        return label.size() >= 2 && label.size() <= 3 &&
               std::ranges::all_of(label, [](unsigned char letter) { return std::isupper(letter) != 0; });
    };
    if (mark == "NA" && dropped > 1 && std::ranges::all_of(factor.levels, is_code) &&
        contains(factor.levels, 2U, &std::string::size) && !table.grid().syntax.was_given(mark)) {
        remarks.report(
            Check::na,
            fmt::format(
                "{}: beside classes such as {}, NA may be a class or a missing one. Give FileFormat::not_missing = NA "
                "to keep those rows, or FileFormat::missing = NA to leave them out.",
                table.place(first, column), in_quotes(factor.levels.front())));
    }
    remarks.notices.push_back(fmt::format(
        "Left out {} with no {}, starting at {}{}.", counted(dropped, "row"), in_quotes(table.names()[column]),
        table.place(first).substr(table.file().size() + 2), mark.empty() ? "" : ", which holds " + in_quotes(mark)));
}

}  // namespace

std::string NamePart::suffix() const {
    return first == 0 ? "" : first == last ? fmt::format(":{}", first) : fmt::format(":{}..{}", first, last);
}

std::string without_part(const std::string& selector) {
    return part_in(selector).first > 0 ? selector.substr(0, selector.rfind(':')) : selector;
}

Field find_field(const ColumnSelector& columns, const std::string& selector, const FileFormat& format) {
    NamePart part = part_in(selector);
    if (part.first == 0 || columns.find(selector)) {
        return {columns.one(selector)};
    }
    refuse_if(format.name_separator.empty(),
              "FileFormat::name_separator is empty. Give what stands between the parts of a name, such as _.");
    part.separator = format.name_separator;
    return {columns.one(without_part(selector)), std::move(part)};
}

std::pair<Table, std::size_t> table_of(const Table& table, const Field& field) {
    if (field.part.first == 0) {
        return {table, field.column};
    }
    const Grid& whole = table.grid();
    const std::vector<std::string> names = table.texts(field.column);
    std::vector<std::string> cells(names.size());
    std::vector<Index> lines(names.size());
    for (std::size_t row = 0; row < names.size(); ++row) {
        const auto part = part_of(names[row], field.part);
        if (!part && !names[row].empty()) {
            throw_error("{}: {} has no part {} between the marks {}. Correct it, or give FileFormat::name_separator.",
                        table.place(row, field.column), in_quotes(names[row]), field.part.last,
                        in_quotes(field.part.separator));
        }
        append_cell(cells[row], part.value_or(""), '\t');
        lines[row] =
            table.frame() != nullptr ? static_cast<Index>(row + table.frame()->counts_from) : whole.records[row].line;
    }
    Grid grid{.bytes = whole.bytes,
              .file = whole.file,
              .delimiter = '\t',
              .syntax = whole.syntax,
              .line_word = whole.line_word};
    grid.names = {whole.names[field.column] + field.part.suffix()};
    if (!whole.transposed_lines.empty()) {
        grid.transposed_lines = {whole.transposed_lines[field.column]};
    }
    return {Table(with_rows(std::move(grid), {cells.begin(), cells.end()}, lines)), 0};
}

Roles find_roles(const Inputs& inputs, const ReadOptions& options) {
    const Table& table = inputs.labels();
    const ColumnSelector selector(table.names(), table.file());
    refuse_if(!options.target.empty() && !options.targets.empty(),
              "ReadOptions::target and ReadOptions::targets both name what to predict. Give one of them.");
    std::vector<std::size_t> targets = selector.columns(options.targets);
    const Field target = targets.empty() ? find_target(inputs, selector, options) : Field{targets.front()};
    Roles roles{.target = target.column, .target_part = target.part};
    roles.targets = targets.size() > 1 ? std::move(targets) : std::vector<std::size_t>();
    if (!options.group.empty() && (options.group != no_id || selector.find(options.group))) {
        const Field group = find_field(selector, options.group, options.format);
        roles.group = group.column;
        roles.group_part = group.part;
    }
    if (!options.time.empty()) {
        roles.time = selector.one(options.time);
    }
    if (const auto& join = inputs.join()) {
        roles.id = join->label_column;
    } else if (!options.id.empty() && options.id != no_id) {
        roles.id = selector.one(options.id);
    } else if (target.part.first > 0) {
        roles.id = roles.target;
    }
    const bool is_group = roles.group && roles.is_target(*roles.group) && roles.group_part == roles.target_part;
    refuse_if(is_group || (roles.time && roles.is_target(*roles.time)),
              "{} cannot be both the target and the {}. Name another column.",
              in_quotes(table.names()[(is_group ? roles.group : roles.time).value_or(0)]), is_group ? "group" : "time");
    for (const RowFilter& filter : options.where) {
        roles.filters.push_back({find_field(selector, filter.column, options.format), filter});
    }
    const auto field_of = [&](const std::string& name) {
        return name.empty() ? std::nullopt : std::optional(find_field(selector, name, options.format));
    };
    roles.by = field_of(options.by);
    roles.sites = field_of(options.hold_out_by);
    if (const auto& sites = roles.sites; sites && roles.is_target(sites->column) && sites->part == roles.target_part) {
        throw_error(
            "{} cannot be both the target and the site, since no split would train on the value that it tests on. "
            "Name another column with ReadOptions::hold_out_by.",
            in_quotes(table.names()[sites->column]));
    }
    roles.weights = options.weights.empty() ? std::nullopt : std::optional(selector.one(options.weights));
    refuse_if(roles.weights && roles.is_target(*roles.weights),
              "the target cannot be the weights too. Name another column.");
    return roles;
}

Outcomes read_outcomes(const Table& table, const Roles& roles, std::optional<Task> task, Remarks& remarks) {
    Outcomes outcomes{indices_where(table.rows(), [&](Index row) {
        return !std::ranges::binary_search(roles.totals, row) && !std::ranges::binary_search(roles.empty, row);
    })};
    std::vector<std::string> conditions(roles.empty.empty() ? 0 : 1, "that had any feature");
    for (const auto& [field, asked] : roles.filters) {
        const auto [filtered, column] = table_of(table, field);
        conditions.push_back(filter_rows(filtered, column, asked, roles.filter_values_occur, outcomes.rows, remarks));
        refuse_if(outcomes.rows.empty(), "{}: no row passes ReadOptions::where. Loosen it.", table.file());
    }
    const auto [targets, target] = table_of(table, {roles.target, roles.target_part});
    const std::vector<std::size_t> columns = roles.targets.empty() ? std::vector{target} : roles.targets;
    // A census finds the gaps of a lone target, and which of several hold words.
    const bool are_numbers = table.frame() != nullptr && table.frame()->texts.empty();
    const bool needs_census = roles.targets.empty() || !(task || are_numbers);
    const std::vector<Census> census =
        needs_census ? take_census(targets, outcomes.rows, columns) : std::vector<Census>();
    const std::size_t gaps = roles.targets.empty() ? census.front().gaps : 0;
    refuse_if(gaps == outcomes.rows.size(), "{}: no row {}has a value for {}. Fill it in, or name another column.",
              table.file(), roles.filters.empty() ? "" : "that passes ReadOptions::where ",
              in_quotes(table.names()[roles.target]));
    if (gaps > 0) {
        drop_rows_without_target(targets, target, outcomes.rows, remarks);
        conditions.emplace_back("whose target was known");
    }
    outcomes.selection = joined(conditions, " and ");
    read_targets(targets, columns, census, task, outcomes, remarks);
    if (roles.group) {
        const auto [groups, group] = table_of(table, {*roles.group, roles.group_part});
        outcomes.groups = read_filled(
            groups, outcomes.rows, group,
            "the group is missing. Give every row a group; a row that stands alone needs a name of its own.");
        unify_spelling(outcomes.groups, groups.names()[group], remarks);
    }
    if (roles.time) {
        outcomes.times = read_times(table, outcomes.rows, *roles.time);
        remarks.notices.push_back(fmt::format("The rows' times are in {}.", in_quotes(table.names()[*roles.time])));
    }
    if (roles.weights) {
        outcomes.weights = read_numbers(table, outcomes.rows, *roles.weights);
        data::check_weights(outcomes.weights,
                            [&](std::size_t i) { return table.place(outcomes.rows[i], *roles.weights); });
    }
    outcomes.by = roles.by ? read_subgroups(table, outcomes.rows, *roles.by, false, remarks) : Subgroups();
    outcomes.sites = roles.sites ? read_subgroups(table, outcomes.rows, *roles.sites, true, remarks) : Subgroups();
    return outcomes;
}

}  // namespace foldspan::io
