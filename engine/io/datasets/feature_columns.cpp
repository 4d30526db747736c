#include "io/datasets/feature_columns.hpp"

#include "base/text.hpp"
#include "io/datasets/selection.hpp"
#include "io/formats/names.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

namespace foldspan::io {
namespace {

constexpr double off_axis = std::numeric_limits<double>::quiet_NaN();

/// Spectral steps pass over whatever is off the axis, so numbers in names count as an axis only beyond doubt: they are
/// distinct, they cover most numeric features, and they are all of one stem, which no other feature has.
bool is_spectrum(const Coding& coding, const std::vector<std::string>& names, const std::vector<double>& axis) {
    std::set<double> positions;
    std::set<std::string> stems;
    std::vector<std::size_t> others;
    for (const FeatureColumn& feature : coding) {
        if (!feature.levels.empty()) {
            continue;
        }
        if (std::isnan(axis[feature.column])) {
            others.push_back(feature.column);
        } else if (positions.insert(axis[feature.column]).second) {
            stems.insert(stem_of(names[feature.column]));
        } else {
            return false;
        }
    }
    return positions.size() > others.size() && stems.size() == 1 &&
           std::ranges::none_of(others, [&](std::size_t column) { return stems.contains(stem_of(names[column])); });
}

/// Whether names such as 996 and 1,000 stand together. The comma would read as a decimal mark, and turn their order.
bool mixes_thousands(const std::vector<std::string>& names, const std::vector<double>& axis) {
    bool has_grouped = false;
    bool has_hundreds = false;
    for (std::size_t column = 0; column < names.size(); ++column) {
        has_grouped = has_grouped || (axis[column] < 100 && names[column].find(',') != std::string::npos);
        has_hundreds = has_hundreds || axis[column] >= 100;
    }
    return has_grouped && has_hundreds;
}

/// The whole number that ends each name and holds all its digits, as in wl1 or x_001.
std::vector<double> counters_of(const std::vector<std::string>& names) {
    std::vector<double> counters;
    counters.reserve(names.size());
    for (const std::string& name : names) {
        constexpr std::string_view digits = "0123456789";
        const std::string number = name.substr(std::min(name.find_first_of(digits), name.size()));
        const bool is_whole = number.find_first_not_of(digits) == std::string::npos;
        counters.push_back(is_whole ? to_number(number).value_or(off_axis) : off_axis);
    }
    // A few numbered columns, such as s1 to s6 in a medical table, are no spectrum.
    constexpr std::ptrdiff_t fewest = 10;
    if (std::ranges::count_if(counters, [](double counter) { return !std::isnan(counter); }) < fewest) {
        std::ranges::fill(counters, off_axis);
    }
    return counters;
}

/// The stretch at each position. A new one begins wherever a column of the spectrum was left out.
std::map<double, Index> stretch_numbers(const Coding& coding, const std::vector<std::string>& names,
                                        const std::vector<double>& axis) {
    std::map<double, Index> stretches;
    std::string stem;
    for (const FeatureColumn& feature : coding) {
        if (feature.levels.empty() && !std::isnan(axis[feature.column])) {
            stem = stretches.empty() ? stem_of(names[feature.column]) : stem;
            stretches[axis[feature.column]] = 0;
        }
    }
    for (std::size_t column = 0; column < axis.size(); ++column) {
        if (!std::isnan(axis[column]) && !stretches.contains(axis[column]) && stem_of(names[column]) == stem) {
            if (const auto next = stretches.upper_bound(axis[column]);
                next != stretches.end() && next != stretches.begin()) {
                next->second = 1;
            }
        }
    }
    Index number = 0;
    for (auto& [position, stretch] : stretches) {
        stretch = number += stretch;
    }
    return stretches;
}

}  // namespace

FeatureColumns feature_columns(const Coding& coding, const std::vector<std::string>& column_names) {
    // "column 100" is no wavelength.
    const bool has_names = column_names.back() != unnamed_column(column_names.size() - 1);
    std::vector<double> axis = axis_of(column_names);
    if (!is_spectrum(coding, column_names, axis)) {
        axis = counters_of(column_names);
    }
    const bool has_axis = has_names && !mixes_thousands(column_names, axis) && is_spectrum(coding, column_names, axis);
    const auto stretches = has_axis ? stretch_numbers(coding, column_names, axis) : std::map<double, Index>();
    FeatureColumns columns;
    for (const FeatureColumn& feature : coding) {
        const std::string& name = column_names[feature.column];
        const double position = has_axis && feature.levels.empty() ? axis[feature.column] : off_axis;
        for (const std::string& level : feature.levels.empty() ? std::vector<std::string>(1) : feature.levels) {
            columns.names.push_back(level.empty() ? name : std::string(name).append("=").append(level));
            columns.positions.push_back(position);
            columns.stretches.push_back(std::isnan(position) ? 0 : stretches.at(position));
            columns.levels.push_back(level);
        }
    }
    if (!has_axis) {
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

}  // namespace foldspan::io
