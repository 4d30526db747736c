#include "data/profile.hpp"
#include "data/targets.hpp"
#include "io/datasets/draft.hpp"
#include "io/formats/limits.hpp"
#include "io/formats/names.hpp"

#include <cmath>
#include <cstring>
#include <unordered_map>

namespace foldspan::io {
namespace {

/// A few numbered columns, such as s1 to s6 in a medical table, are no spectrum.
constexpr std::ptrdiff_t fewest_on_axis = 10;

/// Those of the columns that have a place.
std::vector<Index> on_axis(const std::vector<Index>& columns, const std::vector<double>& axis) {
    return items_where(columns, [&](Index column) { return !std::isnan(axis[column]); });
}

/// Spectral steps pass over whatever is off the axis, so numbers in names count as an axis only beyond doubt: they are
/// distinct, they cover most numeric features, and they are all of one stem, which no other feature has.
bool is_spectrum(const std::vector<Index>& numeric, const std::vector<std::string>& stems,
                 const std::vector<double>& axis) {
    const std::vector<Index> channels = on_axis(numeric, axis);
    std::vector<double> positions = gather<double>(axis, channels);
    sort_distinct(positions);
    const auto agrees = [&](Index column) { return (stems[column] != stems[channels[0]]) == std::isnan(axis[column]); };
    return positions.size() == channels.size() && 2 * channels.size() > numeric.size() &&
           std::ranges::all_of(numeric, agrees);
}

/// Takes a few names such as OD600 off an axis whose other names are all of one stem. Returns the first of them.
std::optional<Index> remove_strays(const std::vector<Index>& numeric, const std::vector<std::string>& stems,
                                   std::vector<double>& axis) {
    std::map<std::string_view, std::vector<Index>> by_stem;
    std::ranges::for_each(on_axis(numeric, axis), [&](Index column) { by_stem[stems[column]].push_back(column); });
    if (std::erase_if(by_stem, [](const auto& stem) { return std::ssize(stem.second) >= fewest_on_axis; }) != 1 ||
        by_stem.empty()) {
        return std::nullopt;
    }
    for (const auto& [stem, columns] : by_stem) {
        std::ranges::for_each(columns, [&](Index column) { axis[column] = undefined; });
    }
    return by_stem.begin()->second.front();
}

/// Whether names such as 996 and 1,000 stand together. The comma would read as a decimal mark, and turn their order.
bool mixes_thousands(const std::vector<std::string>& names, const std::vector<double>& axis) {
    const auto is_grouped = [&](std::size_t k) { return axis[k] < 100 && names[k].find(',') != std::string::npos; };
    return std::ranges::any_of(axis, [](double place) { return place >= 100; }) &&
           std::ranges::any_of(first_indices(names.size()), is_grouped);
}

/// The whole number that ends each name and holds all its digits, as in wl1 or x_001.
std::vector<double> counters_of(const std::vector<std::string>& names) {
    std::vector<double> counters = mapped(names, [](const std::string& name) {
        constexpr std::string_view digits = "0123456789";
        const std::string number = name.substr(std::min(name.find_first_of(digits), name.size()));
        const bool is_whole = number.find_first_not_of(digits) == std::string::npos;
        return is_whole ? to_number(number).value_or(undefined) : undefined;
    });
    if (std::ranges::count_if(counters, [](double counter) { return !std::isnan(counter); }) < fewest_on_axis) {
        std::ranges::fill(counters, undefined);
    }
    return counters;
}

/// The stretch at each position. A new one begins wherever a column of the spectrum was left out.
std::map<double, Index> stretch_numbers(const std::vector<Index>& channels, const std::vector<std::string>& stems,
                                        const std::vector<double>& axis) {
    std::map<double, Index> stretches;
    std::ranges::for_each(channels, [&](Index column) { stretches[axis[column]] = 0; });
    for (const Index column : on_axis(first_indices(axis.size()), axis)) {
        const auto next = stretches.lower_bound(axis[column]);
        if (stems[column] == stems[channels[0]] && next != stretches.begin() && next != stretches.end() &&
            next->first != axis[column]) {
            next->second = 1;
        }
    }
    Index number = 0;
    for (auto& [position, stretch] : stretches) {
        stretch = number += stretch;
    }
    return stretches;
}

struct Axis {
    std::vector<double> places;  ///< Of each column; empty if the names give no axis.
    std::map<double, Index> stretches;
};

Axis find_axis(Coding coding, const std::vector<std::string>& names, Remarks& remarks) {
    std::erase_if(coding, std::mem_fn(&FeatureColumn::is_covariate));
    // "column 100" is no wavelength.
    if (names.back() == unnamed_column(names.size() - 1)) {
        return {};
    }
    const auto numeric = mapped(numeric_places(coding), [&](Index k) { return static_cast<Index>(coding[k].column); });
    const std::vector<std::string> stems = mapped(names, stem_of);
    for (const auto numbers_of : {axis_of, counters_of}) {
        std::vector<double> axis = numbers_of(names);
        const auto stray = remove_strays(numeric, stems, axis);
        if (!is_spectrum(numeric, stems, axis)) {
            continue;
        }
        if (!mixes_thousands(names, axis) &&
            (!stray || remarks.report(Check::axis,
                                      in_quotes(names[*stray]) +
                                          " has a number in its name, but is not on the axis of the other columns."))) {
            return {axis, stretch_numbers(on_axis(numeric, axis), stems, axis)};
        }
        if (!stray) {
            break;
        }
    }
    return {};
}

void code_one_hot(Factor factor, const FeatureColumn& feature, std::size_t slot, const std::string& name,
                  MutableRows out, Remarks& remarks) {
    // The data's own file has had its say on spelling.
    Remarks unheard = remarks;
    spell_as_known(factor.levels, feature.levels,
                   remarks.findings.mended[static_cast<std::size_t>(Check::spelling)] ? unheard : remarks);
    if (feature.levels.back() == data::blank_level) {
        std::ranges::replace(factor.codes, Factor::gap, static_cast<Index>(factor.levels.size()));
        factor.levels.emplace_back(data::blank_level);
    }
    std::unordered_map<std::string_view, std::size_t> slot_of;
    for (const std::string& level : feature.levels) {
        slot_of.emplace(level, slot + slot_of.size());
    }
    for (std::size_t row = 0; row < out.rows; ++row) {
        if (factor.codes[row] == Factor::gap) {
            std::ranges::fill(out[row].subspan(slot, feature.width()), undefined);
        } else if (const auto found = slot_of.find(factor.levels[factor.codes[row]]); found != slot_of.end()) {
            out[row][found->second] = 1;
        }
    }
    const auto unseen = items_where(factor.levels, [&](const std::string& level) { return !slot_of.contains(level); });
    if (!unseen.empty()) {
        remarks.warnings.push_back(fmt::format(
            "{} has values that the training data lacks, so those rows get 0 in all of its one-hot features: {}.{}",
            in_quotes(name), listed(unseen, 8), did_you_mean(unseen.front(), feature.levels)));
    }
}

/// Nothing if the features need coding, or hold a mark for a gap or an infinity.
std::optional<CodedFeatures> in_own_type(const Table& table, std::span<const Index> rows, const Coding& coding) {
    std::vector<Index> places;
    for (const FeatureColumn& feature : coding) {
        const auto place = table.frame() != nullptr && feature.levels.empty() && feature.column < table.names().size()
                               ? table.number_column(feature.column)
                               : std::nullopt;
        if (!place || table.grid().syntax.has_gap_numbers()) {
            return std::nullopt;
        }
        places.push_back(static_cast<Index>(*place));
    }
    const MatrixView& all = table.frame()->numbers;
    CodedFeatures features{.owner = table.frame()->owner};
    const bool is_whole = rows.size() == all.rows && places.size() == all.cols && std::ranges::is_sorted(places);
    features.values = is_whole ? data::dense_features(all, features.owner)
                               : Features(data::picked_cells(all, rows, places, features.owner));
    const bool has_infinity = std::isinf(features.extremes.emplace(features.values).largest_size());
    return has_infinity ? std::nullopt : std::optional(features);
}

}  // namespace

std::vector<std::size_t> slots_of(const Coding& coding) {
    std::size_t slot = 0;
    return mapped(coding, [&](const FeatureColumn& feature) { return std::exchange(slot, slot + feature.width()); });
}

std::vector<Index> numeric_places(const Coding& coding) {
    return indices_where(coding.size(), [&](Index place) { return coding[place].levels.empty(); });
}

FeatureColumns feature_columns(Draft& draft) {
    const auto [axis, stretches] = find_axis(draft.coding, draft.inputs.table().names(), draft.remarks);
    FeatureColumns columns;
    for (const FeatureColumn& feature : draft.coding) {
        const std::string& name = draft.inputs.names()[feature.column];
        columns.covariates += feature.is_covariate ? feature.width() : 0;
        const double position =
            !axis.empty() && feature.levels.empty() && !feature.is_covariate ? axis[feature.column] : undefined;
        for (const std::string& level : feature.levels.empty() ? std::vector<std::string>(1) : feature.levels) {
            columns.names.push_back(level.empty() ? name : std::string(name).append("=").append(level));
            columns.positions.push_back(position);
            columns.stretches.push_back(std::isnan(position) ? 0 : stretches.at(position));
            columns.levels.push_back(level);
        }
    }
    if (axis.empty()) {
        columns.positions = {};
    }
    if (std::ranges::max(columns.stretches) == 0) {
        columns.stretches = {};
    }
    if (std::ranges::all_of(columns.levels, &std::string::empty)) {
        columns.levels = {};
    }
    return columns;
}

CodedFeatures read_features(const Inputs& inputs, std::span<const Index> rows, const Coding& coding, Remarks& remarks) {
    const Table& table = inputs.table();
    if (auto features = in_own_type(table, rows, coding)) {
        return *features;
    }
    const std::size_t width = sum_over(coding, &FeatureColumn::width);
    // A frame is the caller's own, and no small file that could blow up.
    const bool is_too_large =
        table.frame() == nullptr &&
        rows.size() * width * sizeof(double) > read_limits::expanded_bytes(table.grid().bytes.view().size());
    refuse_if(width > coding.size() && (width > read_limits::columns || is_too_large),
              "{}: coded one-hot, its text columns would give {} x {} features, beyond the limit for a file of its "
              "size. Leave out those with many values.",
              table.file(), rows.size(), width);
    const auto matrix = std::make_shared<Matrix>(rows.size(), width);
    const std::vector<std::size_t> slots = slots_of(coding);
    for (const bool is_borrowed : {false, true}) {
        std::vector<Placement> numbers;
        std::vector<Placement> texts;  // With their places in the coding.
        for (const Index place : indices_where(
                 coding.size(), [&](Index k) { return inputs.is_borrowed(coding[k].column) == is_borrowed; })) {
            const std::size_t column =
                is_borrowed ? inputs.in_labels(coding[place].column).value() : coding[place].column;
            coding[place].levels.empty() ? numbers.push_back({column, slots[place]}) : texts.push_back({column, place});
        }
        if (numbers.empty() && texts.empty()) {
            continue;
        }
        const Table& from = is_borrowed ? inputs.labels() : table;
        read_numbers(
            from, rows, std::move(numbers), matrix->mutable_view(), Table::Infinities::refuse,
            " If the column holds no measurements, give it to ReadOptions::ignore or ReadOptions::categorical.");
        auto factors = read_factors(from, rows, mapped(texts, &Placement::column));
        for (std::size_t k = 0; k < texts.size(); ++k) {
            const auto [column, place] = texts[k];
            code_one_hot(std::move(factors[k]), coding[place], slots[place], from.names()[column],
                         matrix->mutable_view(), remarks);
        }
    }
    return {matrix->view(), matrix, matrix->data()};
}

void drop_columns(Draft& draft, const std::vector<Index>& places) {
    CodedFeatures& features = draft.features;
    std::vector<std::pair<std::size_t, std::size_t>> runs(1);  // The first feature and the width of each that stays.
    std::size_t slot = 0;
    Coding all = std::exchange(draft.coding, {});
    for (Index place = 0; place < all.size(); ++place) {
        slot += all[place].width();
        if (std::ranges::binary_search(places, place)) {
            runs.emplace_back(slot, 0);
        } else {
            runs.back().second += draft.coding.emplace_back(std::move(all[place])).width();
        }
    }
    if (features.own_copy == nullptr) {
        Remarks unheard(Source{});
        features = read_features(draft.inputs, draft.outcomes.rows, draft.coding, unheard);
        return;
    }
    double* next = features.own_copy;
    for (std::size_t row = 0; row < features.values.rows; ++row) {
        for (const auto& [first, width] : runs) {
            std::memmove(next, features.own_copy + row * slot + first, width * sizeof(double));
            next += width;
        }
    }
    features.values.cols = sum_over(draft.coding, &FeatureColumn::width);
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
                                          draft.names_at(extras)))) {
        return;
    }
    drop_columns(draft, extras);
    columns = feature_columns(draft);
}

}  // namespace foldspan::io
