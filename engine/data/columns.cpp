#include "data/columns.hpp"

#include "base/matrix.hpp"
#include "base/text.hpp"

#include <cmath>

namespace foldspan::data {

Stretches stretches_of(const FeatureColumns* columns, std::size_t count, std::size_t shortest) {
    std::vector<Index> axis = first_indices(count - (columns != nullptr ? columns->covariates : 0));
    if (columns == nullptr || std::ranges::all_of(columns->positions, [](double place) { return std::isnan(place); })) {
        return {axis};
    }
    const auto position = [&](Index column) { return columns->positions[column]; };
    std::erase_if(axis, [&](Index column) { return std::isnan(position(column)); });
    if (!std::ranges::is_sorted(axis, std::greater(), position)) {
        std::ranges::stable_sort(axis, {}, position);
    }
    Stretches stretches(1);
    for (std::size_t i = 0; i < axis.size(); ++i) {
        if (i > 0 && !columns->stretches.empty() && columns->stretches[axis[i]] != columns->stretches[axis[i - 1]]) {
            stretches.emplace_back();
        }
        stretches.back().push_back(axis[i]);
    }
    const bool any_short =
        std::ranges::any_of(stretches, [&](const auto& stretch) { return stretch.size() < shortest; });
    return any_short ? Stretches{axis} : stretches;
}

bool is_whole(const Stretches& stretches, std::size_t count) {
    return stretches.size() == 1 && stretches.front().size() == count && std::ranges::is_sorted(stretches.front());
}

std::vector<Index> one_hot_columns(const FeatureColumns* columns) {
    return indices_where(columns != nullptr ? columns->levels.size() : 0,
                         [&](Index column) { return !columns->levels[column].empty(); });
}

bool continues_category(const FeatureColumns* columns, std::size_t col) {
    // The name of a one-hot column ends in its level.
    const auto category = [&](std::size_t index) {
        const std::string_view name = columns->names[index];
        return name.substr(0, name.rfind(columns->levels[index]));
    };
    return col > 0 && is_one_hot(columns, col - 1) && is_one_hot(columns, col) && !columns->names.empty() &&
           category(col - 1) == category(col);
}

std::vector<Index> measured_columns(const FeatureColumns* columns, std::size_t count) {
    std::vector<Index> measured = stretches_of(columns, count, count).front();
    std::erase_if(measured, [&](Index column) { return is_one_hot(columns, column); });
    return measured;
}

void interpolate(std::span<double> values) {
    const auto is_missing = [](double value) { return std::isnan(value); };
    for (auto first = std::ranges::find_if(values, is_missing); first != values.end();) {
        const auto end = std::find_if_not(first, values.end(), is_missing);
        const double after = end != values.end() ? *end : *(first == values.begin() ? first : first - 1);
        const double before = first != values.begin() ? *(first - 1) : after;
        for (auto place = first; place != end; ++place) {
            *place = before +
                     (after - before) * static_cast<double>(place - first + 1) / static_cast<double>(end - first + 1);
        }
        first = std::find_if(end, values.end(), is_missing);
    }
}

std::string unnamed_column(std::size_t column) { return fmt::format("column {}", column + 1); }

FileLayout plain_layout(const FeatureColumns& columns, std::size_t count) {
    const bool all_on_axis = !columns.positions.empty() &&
                             std::ranges::none_of(columns.positions, [](double place) { return std::isnan(place); });
    FileLayout layout{columns.names, first_indices(count), !columns.names.empty() || all_on_axis};
    for (std::size_t column = layout.columns.size(); column < count; ++column) {
        layout.columns.push_back(all_on_axis ? fmt::format("{}", columns.positions[column]) : unnamed_column(column));
    }
    return layout;
}

FeatureColumns subset(const FeatureColumns& columns, std::size_t count, std::span<const Index> kept) {
    const auto pick = [&](const auto& list) { return gather(std::span(list), kept); };
    const auto covariates = static_cast<std::size_t>(
        std::ranges::count_if(kept, [&](Index column) { return column + columns.covariates >= count; }));
    // By themselves they are plain features.
    return {pick(columns.names), pick(columns.positions), pick(columns.stretches), pick(columns.levels),
            covariates < kept.size() ? covariates : 0};
}

}  // namespace foldspan::data
