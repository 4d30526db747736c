#include "data/columns.hpp"
#include "io/datasets/draft.hpp"

#include <cmath>
#include <map>

// Missing values, and numbers that stand for them.

namespace foldspan::io {
namespace {

using data::Extremes;

constexpr std::size_t most_columns_named = 8;

/// Whether an extreme of a column is a customary code for a gap, far beyond all its other values.
bool is_gap_code(double extreme, Features values, std::size_t col) {
    constexpr auto telling = std::to_array<double>(
        {-99, -99.9, -200, -999, -999.9, -999.25, -9999, -99999, -32768, 9999, 99999, 999999, 9999.9, 9999.99});
    // These may well be measured, so they need to recur, and to lie further out.
    constexpr auto weak = std::to_array<double>({-9, 99, 999, 999.9, 32767, 65535});
    const bool is_weak = contains(weak, extreme);
    if (!is_weak && !contains(telling, extreme)) {
        return false;
    }
    std::size_t count = 0;
    for (std::size_t row = 0; row < values.rows; ++row) {
        const double value = values.at(row, col);
        if (value != extreme && (is_weak ? std::abs(value / extreme) > 0.125 : value / extreme > 0.5)) {
            return false;
        }
        count += value == extreme ? 1 : 0;
    }
    // Among thousands of skewed columns, one has such a value by chance.
    return count < values.rows && count > (is_weak || (extreme > 0 && values.cols > 1000) ? 1U : 0U);
}

/// Whether a column of the coding, which starts at this `slot`, is empty in a row.
bool is_empty_cell(const FeatureColumn& column, std::size_t slot, Features features, std::size_t row) {
    const double last = features.at(row, slot + column.width() - 1);
    return std::isnan(last) || (last > 0 && !column.levels.empty() && column.levels.back() == data::blank_level);
}

}  // namespace

void check_gaps(Draft& draft) {
    std::map<double, std::vector<std::string>> codes;
    const auto check = [&](const std::string& name, Features values, const Extremes& extremes, std::size_t col) {
        for (const double extreme : {extremes.least[col], extremes.most[col]}) {
            if (is_gap_code(extreme, values, col)) {
                codes[extreme].push_back(in_quotes(name));
            }
        }
    };
    const Features features = draft.features.values;
    draft.for_each_target([&](const Target& own) {
        // A class may be a code too.
        const std::vector<double> of_classes =
            mapped(own.classes, [](const std::string& label) { return to_number(label).value_or(std::nan("")); });
        const std::vector<double> targets = mapped(own.values, [&](double target) {
            return of_classes.empty() || std::isnan(target) ? target : of_classes[static_cast<std::size_t>(target)];
        });
        const Features target{targets.data(), targets.size(), 1};
        check(own.name, target, Extremes(target), 0);
    });
    const Extremes extremes = draft.features.extremes ? *draft.features.extremes : Extremes(features);
    const std::vector<std::size_t> slots = slots_of(draft.coding);
    std::vector<std::string> with_gaps;
    std::size_t gaps = 0;
    for (std::size_t place = 0; place < slots.size(); ++place) {
        check(draft.name(place), features, extremes, slots[place]);
        const FeatureColumn& column = draft.coding[place];
        const auto in_row = [&](std::size_t row) { return Index{is_empty_cell(column, slots[place], features, row)}; };
        if (const Index own = column.levels.empty() ? extremes.gaps[slots[place]] : sum_over(features.rows, in_row);
            own > 0) {
            gaps += own;
            with_gaps.push_back(draft.name(place));
        }
    }
    for (const auto& [code, names] : codes) {
        draft.remarks.report(
            Check::codes,
            fmt::format("{} {} {}, far from all other values. If that stands for a missing value, "
                        "give FileFormat::missing = {}.",
                        listed(names, most_columns_named), names.size() > 1 ? "hold" : "holds", code, code));
    }
    if (gaps > 0) {
        draft.remarks.notices.push_back(fmt::format("{} missing, in {}.", counted(gaps, "cell is", "cells are"),
                                                    listed(with_gaps, most_columns_named)));
    }
}

bool add_empty_rows(Draft& draft, std::vector<Index>& found) {
    // Among fewer columns, gaps meet in one row by chance.
    constexpr std::size_t fewest_columns = 4;
    const std::vector<std::size_t> slots = slots_of(draft.coding);
    const auto places = indices_where(slots.size(), [&](Index place) { return !draft.coding[place].is_covariate; });
    const std::vector<Index> empty = indices_where(draft.outcomes.rows.size(), [&](Index row) {
        return places.size() >= fewest_columns && draft.uncoded.empty() &&
               std::ranges::all_of(places, [&](Index place) {
                   return is_empty_cell(draft.coding[place], slots[place], draft.features.values, row);
               });
    });
    if (empty.empty() || empty.size() == draft.outcomes.rows.size() || !draft.remarks.acts_on(Check::empty)) {
        return false;
    }
    append(found, gather<Index>(draft.outcomes.rows, empty));
    std::ranges::sort(found);
    const Table& table = draft.inputs.table();
    if (table.frame() != nullptr) {
        const std::string rows = counted(found.size(), "row") + ", starting at " + table.place(found.front());
        draft.remarks.report(Check::empty, "Every feature is missing in " + rows + ". Remove such rows.", false);
    }
    return table.frame() == nullptr;
}

}  // namespace foldspan::io
