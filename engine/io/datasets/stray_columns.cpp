#include "base/text.hpp"
#include "data/profile.hpp"
#include "data/twins.hpp"
#include "io/datasets/draft.hpp"
#include "io/formats/names.hpp"

#include <cmath>

// Columns that read as features, but are none.

namespace foldspan::io {
namespace {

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

std::string names_at(const Draft& draft, const std::vector<Index>& places) {
    return listed(mapped(places, [&](std::size_t place) { return in_quotes(draft.name(place)); }), 8);
}

}  // namespace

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
                             fmt::format("Left out for numbering the rows or samples: {}.", names_at(draft, ids)));
        drop_columns(draft, ids);
    }
}

void drop_extras(Draft& draft, FeatureColumns& columns) {
    const std::vector<std::size_t> slots = slots_of(draft.coding);
    const std::vector<Index> extras =
        indices_where(columns.positions.empty() ? 0 : slots.size(), [&](std::size_t place) {
            return std::isnan(columns.positions[slots[place]]) && !draft.coding[place].is_asked_for;
        });
    if (extras.empty() || !data::is_true_spectrum(draft.features.values, columns) ||
        !draft.remarks.report(Check::extras,
                              fmt::format("Left out beside the spectrum: {}. ReadOptions::features can ask for them.",
                                          names_at(draft, extras)))) {
        return;
    }
    drop_columns(draft, extras);
    columns = feature_columns(draft);
}

}  // namespace foldspan::io
