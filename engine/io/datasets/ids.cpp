#include "data/profile.hpp"
#include "io/datasets/draft.hpp"
#include "io/formats/names.hpp"

#include <cmath>

// Columns that name rows or samples, in words or in numbers.

namespace foldspan::io {
namespace {

std::size_t count_filled(const Factor& factor) {
    return factor.codes.size() - static_cast<std::size_t>(std::ranges::count(factor.codes, Factor::gap));
}

std::string described(const SpareColumn& column) {
    return fmt::format("{} has {} values in {} rows", in_quotes(column.name), column.factor.levels.size(),
                       count_filled(column.factor));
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

/// The values of a column's first rows. Empty unless all are whole numbers or missing.
std::vector<double> whole_numbers(Features features, std::size_t slot, std::size_t most) {
    std::vector<double> values;
    for (std::size_t row = 0; row < std::min(most, features.rows); ++row) {
        if (const double value = values.emplace_back(features.at(row, slot));
            value != std::floor(value) && !std::isnan(value)) {
            return {};
        }
    }
    return values;
}

/// Whether the values are a run such as 1 to n in any order, or rise or fall through one with holes.
bool counts_rows(std::vector<double> values, std::size_t file_rows) {
    if (values.size() < 10 || std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
        return false;
    }
    const auto [least, most] = std::ranges::minmax(values);
    if (std::ranges::adjacent_find(values, std::greater_equal()) == values.end() ||
        std::ranges::adjacent_find(values, std::less_equal()) == values.end()) {
        return most - least < 1.5 * static_cast<double>(file_rows);
    }
    if (most - least + 1 != static_cast<double>(values.size())) {
        return false;
    }
    std::ranges::sort(values);
    return std::ranges::adjacent_find(values) == values.end();
}

/// Whether rows with the same number share their target, and either are alike or are numbered on from 0 or 1.
bool numbers_samples(const Draft& draft, const std::vector<double>& values, const Factor& factor) {
    const auto repeats = data::repeats_in(factor.codes, factor.levels.size());
    const bool counts_on =
        (values.front() == 0 || values.front() == 1) &&
        std::ranges::adjacent_find(values, [](double a, double b) { return b != a && b != a + 1; }) == values.end();
    return factor.levels.size() >= 10 && data::share_targets(draft.outcomes.targets, repeats) &&
           (counts_on || data::are_alike(draft.features.values, repeats));
}

/// Whether the column is to be left out. If it may name samples, it becomes spare.
bool is_numbered_id(Draft& draft, std::size_t place, std::size_t slot) {
    const Features features = draft.features.values;
    const std::vector<double> first = whole_numbers(features, slot, 2048);
    const Factor glimpse = factor_of(first);
    if (glimpse.levels.size() <= 2) {
        return false;
    }
    const bool has_id_name = is_id_name(draft.name(place));
    if (glimpse.levels.size() == first.size() && !has_id_name) {
        return counts_rows(whole_numbers(features, slot, features.rows), draft.inputs.rows());
    }
    if (!has_id_name && !numbers_samples(draft, first, glimpse)) {
        return false;
    }
    Factor factor = factor_of(whole_numbers(features, slot, features.rows));
    if (factor.codes.empty()) {
        return false;
    }
    const IdKind kind = kind_of_id(factor, draft.name(place), draft.outcomes);
    if (kind != IdKind::names) {
        draft.spare.push_back(
            {draft.name(place), draft.inputs.in_labels(draft.coding[place].column), std::move(factor), true});
    }
    return kind != IdKind::unclear;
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
    std::vector<Factor> factors = read_factors(table, rows, columns);
    for (std::size_t k = 0; k < columns.size(); ++k) {
        const std::string& name = table.names()[columns[k]];
        const bool has_dates = factors[k].levels.size() > 1 && are_dates_or_times(factors[k].levels);
        if (has_dates || is_id_like(factors[k], name, draft.outcomes)) {
            const auto in_labels = &table == &draft.inputs.labels() ? std::optional(columns[k]) : std::nullopt;
            draft.spare.push_back({name, in_labels, std::move(factors[k]), false, has_dates});
        }
    }
}

void drop_numbered_ids(Draft& draft) {
    // An id stands near an end of a wide table.
    constexpr std::size_t at_each_end = 64;
    const std::vector<std::size_t> slots = slots_of(draft.coding);
    const std::size_t columns = draft.remarks.acts_on(Check::counters) ? slots.size() : 0;
    const std::vector<Index> ids = indices_where(columns, [&](std::size_t place) {
        const FeatureColumn& feature = draft.coding[place];
        return std::min(place, columns - 1 - place) < at_each_end && feature.levels.empty() && !feature.is_asked_for &&
               is_numbered_id(draft, place, slots[place]);
    });
    if (!ids.empty() && ids.size() < columns) {
        draft.remarks.report(Check::counters,
                             fmt::format("Left out for numbering the rows or samples: {}.", draft.names_at(ids)));
        drop_columns(draft, ids);
    }
}

void settle_spare_columns(Draft& draft) {
    Remarks& remarks = draft.remarks;
    const bool seeks_groups = !draft.roles.group && remarks.acts_on(Check::ids);
    std::vector<SpareColumn> columns = std::exchange(draft.spare, {});
    std::vector<const SpareColumn*> ids;
    for (SpareColumn& column : columns) {
        if (column.has_dates) {
            note_dates(column.name, std::move(column.factor), remarks);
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
