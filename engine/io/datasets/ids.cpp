#include "base/text.hpp"
#include "data/twins.hpp"
#include "io/datasets/draft.hpp"
#include "io/formats/names.hpp"

namespace foldspan::io {
namespace {

std::size_t count_filled(const Factor& factor) {
    return factor.codes.size() - static_cast<std::size_t>(std::ranges::count(factor.codes, Factor::gap));
}

std::string described(const SpareColumn& column) {
    return fmt::format("{} has {} values in {} rows", in_quotes(column.name), column.factor.levels.size(),
                       count_filled(column.factor));
}

void keep_dates(SpareColumn column, Remarks& remarks) {
    if (is_time_of_day(column.factor.levels.front())) {
        return;
    }
    const auto times = [factor =
                            std::make_shared<const Factor>(std::move(column.factor))](std::span<const Index> rows) {
        return clear_dates(mapped(rows, [&](Index row) {
            return factor->codes[row] == Factor::gap ? "" : factor->levels[factor->codes[row]];
        }));
    };
    remarks.findings.dates.push_back({column.name, times});
}

void group_by(const SpareColumn& id, Draft& draft) {
    if (!draft.remarks.report(Check::ids,
                              described(id) + ", so rows with the same value stay together and count as one sample.")) {
        return;
    }
    draft.outcomes.found_group = id.name;
    Factor& groups = draft.outcomes.groups = id.factor;
    // A second file is then grouped alike.
    draft.roles.group = count_filled(groups) == groups.codes.size() ? id.label_column : std::nullopt;
    for (const Index row :
         indices_where(groups.codes.size(), [&](Index i) { return groups.codes[i] == Factor::gap; })) {
        groups.codes[row] = static_cast<Index>(groups.levels.size());
        groups.levels.push_back(fmt::format("row {}", draft.outcomes.rows[row]));
    }
}

void report_unclear(const SpareColumn& column, bool seeks_groups, Remarks& remarks) {
    const std::string name = in_quotes(column.name);
    if (column.may_be_feature) {
        remarks.report(
            Check::levels,
            fmt::format(
                "{}, and may be a category or a group. Make it a feature with ReadOptions::categorical = {}, "
                "keep its rows together with ReadOptions::group = {}, or leave it out with ReadOptions::ignore = {}.",
                described(column), name, name, name));
    } else if (seeks_groups && is_id_name(column.name)) {
        remarks.report(
            Check::levels,
            fmt::format("{}. If rows with the same value are related, give ReadOptions::group = {}, and else "
                        "ReadOptions::group = none.",
                        described(column), name));
    }
}

}  // namespace

bool is_id_like(const Factor& factor, std::string_view name, const Outcomes& outcomes) {
    const std::size_t levels = factor.levels.size();
    const std::size_t filled = count_filled(factor);
    const auto has_one_target = [&](const auto& pair) {
        return outcomes.targets[pair.first] == outcomes.targets[pair.second];
    };
    return levels > 2 && (levels == filled || levels > 100 || (levels > 10 && filled < 10 * levels) ||
                          (levels > 4 && filled <= 3 * levels) || is_id_name(name) ||
                          (levels > std::max<std::size_t>(4, 2 * outcomes.classes.size()) &&
                           std::ranges::all_of(data::repeats_in(factor.codes, levels), has_one_target)));
}

IdKind kind_of_id(const Factor& factor, std::string_view name, const Outcomes& outcomes) {
    const std::size_t levels = factor.levels.size();
    const auto repeats = data::repeats_in(factor.codes, levels);
    const int signs = static_cast<int>(is_id_name(name)) + static_cast<int>(repeats.size() < 9 * levels) +
                      static_cast<int>(data::share_targets(outcomes.targets, repeats));
    if (!repeats.empty() && levels >= 10 && signs >= 2) {
        return IdKind::samples;
    }
    return repeats.empty() || (repeats.size() < levels && !is_id_name(name)) ? IdKind::names : IdKind::unclear;
}

void add_spare_columns(Draft& draft, const Table& table, std::vector<std::size_t> columns) {
    constexpr std::ptrdiff_t at_each_end = 16;
    if (std::ssize(columns) > 2 * at_each_end) {
        columns.erase(columns.begin() + at_each_end, columns.end() - at_each_end);
    }
    const std::vector<Index>& rows = draft.outcomes.rows;
    const std::vector<Census> census =
        take_census(table, gather<Index>(rows, spread_indices(rows.size(), 16)), columns);
    const auto may_be_id = [&](Index k) { return census[k].words > 0 || is_id_name(table.names()[columns[k]]); };
    columns = gather<std::size_t>(columns, indices_where(columns.size(), may_be_id));
    std::vector<Factor> factors = columns.empty() ? std::vector<Factor>() : read_factors(table, rows, columns);
    for (std::size_t k = 0; k < columns.size(); ++k) {
        const std::string& name = table.names()[columns[k]];
        const bool has_dates = factors[k].levels.size() > 1 && are_dates_or_times(factors[k].levels);
        if (has_dates || is_id_like(factors[k], name, draft.outcomes)) {
            const auto in_labels = &table == &draft.inputs.labels() ? std::optional(columns[k]) : std::nullopt;
            draft.spare.push_back({name, in_labels, std::move(factors[k]), false, has_dates});
        }
    }
}

void settle_spare_columns(Draft& draft) {
    Remarks& remarks = draft.remarks;
    const bool seeks_groups = !draft.roles.group && remarks.acts_on(Check::ids);
    std::vector<SpareColumn> columns = std::exchange(draft.spare, {});
    std::vector<const SpareColumn*> ids;
    for (SpareColumn& column : columns) {
        if (column.has_dates) {
            keep_dates(std::move(column), remarks);
            continue;
        }
        if (seeks_groups) {
            // Ids that cannot be unified for certain stay apart, which is no reason to stop.
            Remarks unheard = remarks;
            unify_spelling(column.factor, column.name, unheard);
        }
        const IdKind kind = kind_of_id(column.factor, column.name, draft.outcomes);
        const auto is_same = [&](const SpareColumn* other) { return other->factor.codes == column.factor.codes; };
        if (kind == IdKind::samples && seeks_groups && std::ranges::none_of(ids, is_same)) {
            ids.push_back(&column);
        } else if (kind == IdKind::unclear && (seeks_groups || !is_id_name(column.name))) {
            report_unclear(column, seeks_groups, remarks);
        }
    }
    if (ids.size() == 1) {
        group_by(*ids.front(), draft);
    } else if (ids.size() > 1) {
        remarks.report(
            Check::levels,
            fmt::format("Several columns look like ids that repeat: {}. Name the one whose rows belong together with "
                        "ReadOptions::group, or if the rows are independent give ReadOptions::group = none.",
                        series(mapped(ids, [](const SpareColumn* id) { return described(*id); }))));
    }
}

}  // namespace foldspan::io
