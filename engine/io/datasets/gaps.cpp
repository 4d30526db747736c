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

void report_empty_rows(Draft& draft) {
    constexpr std::size_t fewest_features = 4;
    const Table& table = draft.inputs.table();
    const Features features = draft.features.values;
    Matrix copy;
    for (std::size_t row = 0; row < features.rows && features.cols >= fewest_features && table.frame() == nullptr;
         ++row) {
        if (std::ranges::all_of(features.row(row, copy), [](double value) { return std::isnan(value); })) {
            draft.remarks.warnings.push_back(
                fmt::format("{}: every feature is missing. If this is no sample, give it to FileFormat::{}.",
                            table.place(draft.outcomes.rows[row]), table.grid().option_to_drop()));
            return;
        }
    }
}

/// The rows whose category is empty.
double count_blanks(const Draft& draft, std::size_t place, std::size_t slot) {
    const std::vector<std::string>& levels = draft.coding[place].levels;
    const Features features = draft.features.values;
    return sum_over(!levels.empty() && levels.back() == data::blank_level ? features.rows : 0,
                    [&](std::size_t row) { return features.at(row, slot + levels.size() - 1); });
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
        if (const double own = extremes.gaps[slots[place]] + count_blanks(draft, place, slots[place]); own > 0) {
            gaps += static_cast<std::size_t>(own);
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
        report_empty_rows(draft);
    }
}

}  // namespace foldspan::io
