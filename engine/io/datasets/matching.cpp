#include "base/text.hpp"
#include "io/datasets/reading.hpp"
#include "io/datasets/selection.hpp"
#include "io/formats/names.hpp"

#include <cmath>
#include <map>
#include <unordered_map>

namespace foldspan::io {
namespace {

/// For each of `wanted`, its column among `names`. Exact names go first, and repeated ones are paired in order.
std::vector<std::optional<std::size_t>> pair_names(const std::vector<std::string>& wanted,
                                                   const std::vector<std::string>& names) {
    std::vector<std::optional<std::size_t>> pairs(wanted.size());
    std::vector<bool> taken(names.size());
    for (const bool exact : {true, false}) {
        std::unordered_map<std::string, std::vector<std::size_t>> free_columns;
        for (std::size_t column = names.size(); column-- > 0;) {
            if (!taken[column]) {
                free_columns[exact ? names[column] : name_key(names[column])].push_back(column);
            }
        }
        for (std::size_t k = 0; k < wanted.size(); ++k) {
            auto& columns = free_columns[exact ? wanted[k] : name_key(wanted[k])];
            if (!pairs[k] && !columns.empty()) {
                pairs[k] = columns.back();
                taken[columns.back()] = true;
                columns.pop_back();
            }
        }
    }
    return pairs;
}

/// Pairs the features that no name has matched with the columns at their places on the axis. Places may differ by
/// rounding, but by far less than a channel.
void pair_places(const Schema& schema, const Inputs& inputs, std::vector<std::optional<std::size_t>>& pairs,
                 Remarks& remarks) {
    constexpr double share_of_channel = 0.05;
    std::vector<double> ours = items_where(schema.axis, [](double place) { return !std::isnan(place); });
    const auto is_paired = [&](const FeatureColumn& feature) { return pairs[feature.column].has_value(); };
    if (ours.size() < 2 || std::ranges::all_of(schema.coding, is_paired)) {
        return;
    }
    std::ranges::sort(ours);
    std::adjacent_difference(ours.begin(), ours.end(), ours.begin());
    const double tolerance = share_of_channel * std::ranges::min(std::span(ours).subspan(1));

    std::multimap<double, std::size_t> theirs;
    const std::vector<double> axis = axis_of(inputs.names());
    for (std::size_t column = 0; column < axis.size(); ++column) {
        if (!std::isnan(axis[column])) {
            theirs.emplace(axis[column], column);
        }
    }
    std::vector<std::size_t> paired;
    for (const FeatureColumn& feature : schema.coding) {
        const double place = schema.axis[feature.column];
        if (is_paired(feature) || std::isnan(place)) {
            continue;
        }
        const auto first = theirs.lower_bound(place - tolerance);
        if (first != theirs.end() && std::next(first) == theirs.upper_bound(place + tolerance)) {
            pairs[paired.emplace_back(feature.column)] = first->second;
        }
    }
    if (!paired.empty()) {
        const std::string& our_name = schema.names[paired.front()];
        const std::string& their_name = inputs.names()[pairs[paired.front()].value_or(0)];
        const std::string our_unit = unit_of_axis(our_name);
        const std::string their_unit = unit_of_axis(their_name);
        if (!our_unit.empty() && !their_unit.empty() && our_unit != their_unit) {
            remarks.report(
                Check::columns,
                fmt::format("Its axis is {}, and that of the training data is {}. Convert it.", their_unit, our_unit));
        }
        remarks.notices.push_back(fmt::format("{} matched by place on the axis, as {} for {}.",
                                              counted(paired.size(), "column was", "columns were"),
                                              in_quotes(their_name), in_quotes(our_name)));
    }
}

/// Columns of one name are paired in their order, which is a guess unless both files have equally many.
void check_repeated_names(const Schema& schema, const Inputs& inputs, Remarks& remarks) {
    std::unordered_map<std::string_view, std::array<std::size_t, 2>> counts;
    std::ranges::for_each(schema.names, [&](const std::string& name) { ++counts[name][0]; });
    std::ranges::for_each(inputs.names(), [&](const std::string& name) { ++counts[name][1]; });
    for (const FeatureColumn& feature : schema.coding) {
        if (const auto [ours, theirs] = counts[schema.names[feature.column]]; theirs > 0 && theirs != ours) {
            remarks.report(Check::columns,
                           fmt::format("It has {} named {}, and the training data has {}. Give each a name of its own.",
                                       counted(theirs, "column"), in_quotes(schema.names[feature.column]), ours));
            return;
        }
    }
}

Coding match_by_name(const Schema& schema, const Inputs& inputs, Remarks& remarks) {
    check_repeated_names(schema, inputs, remarks);
    auto pairs = pair_names(schema.names, inputs.names());
    pair_places(schema, inputs, pairs, remarks);
    Coding coding = schema.coding;
    std::vector<std::string> absent;
    for (FeatureColumn& feature : coding) {
        if (pairs[feature.column]) {
            feature.column = *pairs[feature.column];
        } else {
            absent.push_back(schema.names[feature.column]);
        }
    }
    if (!absent.empty()) {
        std::vector<std::string> spare = inputs.names();
        for (const auto& column : pairs) {
            if (column) {
                spare[*column].clear();
            }
        }
        std::erase(spare, "");
        throw_error(
            "{} lacks {} of the training data: {}.{} If it is the right file, name its columns as they are named "
            "there.{}",
            inputs.file(), counted(absent.size(), "feature column"), listed(absent, 8),
            did_you_mean(absent.front(), spare),
            absent.size() == coding.size() && inputs.rows() >= coding.size()
                ? " If its samples are in columns, give FileFormat::transpose."
                : "");
    }
    return coding;
}

Coding match_by_position(const Schema& schema, const Inputs& inputs) {
    const std::size_t columns = inputs.names().size();
    const bool only_features = columns == schema.coding.size();
    const std::vector<std::size_t> targets =
        schema.roles.targets.empty() ? std::vector{schema.roles.target} : schema.roles.targets;
    const bool lacks_target = !schema.separate_labels && columns + targets.size() == schema.names.size();
    refuse_if(columns != schema.names.size() && !only_features && !lacks_target,
              "{} has {}, and the training data has {}. Without column names, both files need the same columns in the "
              "same order.",
              inputs.file(), counted(columns, "column"), schema.names.size());
    Coding coding = schema.coding;
    std::vector<std::size_t> used = mapped(coding, &FeatureColumn::column);
    std::ranges::sort(used);
    for (FeatureColumn& own : coding) {
        refuse_if(!own.levels.empty() && inputs.table().frame() != nullptr && inputs.table().frame()->texts.empty(),
                  "{} holds only numbers, but {} is text in the training data. Save both alike.", inputs.file(),
                  in_quotes(schema.names[own.column]));
        if (only_features) {
            own.column = static_cast<std::size_t>(std::ranges::lower_bound(used, own.column) - used.begin());
        } else if (lacks_target) {
            own.column -= static_cast<std::size_t>(std::ranges::lower_bound(targets, own.column) - targets.begin());
        }
    }
    return coding;
}

}  // namespace

std::vector<double> named_axis(const Schema& schema, const FeatureColumns& features) {
    if (features.positions.empty()) {
        return {};
    }
    const std::vector<double> numbers = axis_of(schema.names);
    std::vector<double> axis(numbers.size(), undefined);
    const std::vector<std::size_t> slots = slots_of(schema.coding);
    for (std::size_t place = 0; place < slots.size(); ++place) {
        const std::size_t column = schema.coding[place].column;
        axis[column] = numbers[column] == features.positions[slots[place]] ? numbers[column] : axis[column];
    }
    return axis;
}

Coding match_coding(const Schema& schema, const Inputs& inputs, Remarks& remarks) {
    if (schema.header && inputs.has_header()) {
        return match_by_name(schema, inputs, remarks);
    }
    if (schema.header || inputs.has_header()) {
        remarks.notices.emplace_back("Columns were matched by position, since one file has no names.");
    }
    return match_by_position(schema, inputs);
}

Roles match_roles(const Schema& schema, const Inputs& inputs, Remarks& remarks) {
    const Table& table = inputs.labels();
    refuse_if(!table.grid().header && table.names().size() != schema.label_names.size(),
              "{} has {}, where the training data has {}, so its target cannot be found.{}", table.file(),
              counted(table.names().size(), "column"), schema.label_names.size(),
              schema.separate_labels ? " Name the file of its labels with read_matching::labels." : "");
    const auto find = [&](std::size_t column) {
        return table.grid().header ? table.find(schema.label_names[column]) : column;
    };
    const auto require = [&](std::size_t column) {
        return table.grid().header ? table.column(schema.label_names[column]) : column;
    };
    Roles roles{.target = require(schema.roles.target),
                .filter_values_occur = false,
                .target_part = schema.roles.target_part,
                .group_part = schema.roles.group_part};
    roles.targets = mapped(schema.roles.targets, require);
    const auto find_any = [&](std::optional<std::size_t> column) { return column ? find(*column) : std::nullopt; };
    roles.group = find_any(schema.roles.group);
    roles.time = find_any(schema.roles.time);
    roles.id = find_any(schema.roles.id);
    if (schema.roles.group && !roles.group) {
        remarks.warnings.push_back(fmt::format("There is no column {}, so each row counts as a group of its own.",
                                               in_quotes(schema.label_names[*schema.roles.group])));
    }
    roles.weights = schema.roles.weights ? std::optional(require(*schema.roles.weights)) : std::nullopt;
    roles.by =
        schema.roles.by ? std::optional(Field{require(schema.roles.by->column), schema.roles.by->part}) : std::nullopt;
    for (const auto& [field, asked] : schema.roles.filters) {
        if (const auto found = find(field.column)) {
            roles.filters.push_back({{*found, field.part}, asked});
        } else {
            remarks.notices.push_back(fmt::format("There is no column {}, so ReadOptions::where does not apply.",
                                                  in_quotes(schema.label_names[field.column])));
        }
    }
    return roles;
}

std::optional<std::size_t> find_id_column(const Schema& schema, const Table& table, const Coding& matched) {
    const auto find = [&](std::size_t label) { return table.find(schema.label_names[label]); };
    const bool is_whole = schema.roles.target_part.first == 0;
    const auto target = table.grid().header && is_whole ? find(schema.roles.target) : std::nullopt;
    const auto group = schema.roles.group ? find(*schema.roles.group) : std::nullopt;
    std::vector<bool> is_spare(table.names().size(), table.grid().header);
    std::ranges::for_each(matched, [&](const FeatureColumn& feature) { is_spare[feature.column] = false; });
    const auto spare = indices_where<std::size_t>(is_spare.size(), [&](auto k) { return is_spare[k] && k != target; });
    const auto has_id_name = [&](std::size_t column) { return column != group && is_id_name(table.names()[column]); };
    const auto names_each_row = [&](std::size_t column) {
        return (column == 0 && table.has_row_names()) ||
               (!table.is_numeric(column) && table.factor(column).levels.size() == table.rows());
    };
    auto found = std::ranges::find_if(spare, has_id_name);
    found = found != spare.end() ? found : std::ranges::find_if(spare, names_each_row);
    return found != spare.end() ? *found : group;
}

}  // namespace foldspan::io
