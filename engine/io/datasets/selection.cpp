#include "io/datasets/selection.hpp"

#include "base/text.hpp"
#include "io/formats/cell_syntax.hpp"
#include "io/formats/names.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace foldspan::io {
namespace {

constexpr double off_axis = std::numeric_limits<double>::quiet_NaN();

double first_number_in(std::string_view name) {
    name.remove_prefix(std::min(name.find_first_of("0123456789"), name.size()));
    return to_number(name_key(name.substr(0, name.find_first_not_of("0123456789.,")))).value_or(off_axis);
}

}  // namespace

std::vector<double> axis_of(const std::vector<std::string>& names) {
    constexpr double least_wavelength = 100;
    std::vector<double> axis(names.size());
    const auto most_have = [&](auto test) {
        return 2 * static_cast<std::size_t>(std::ranges::count_if(axis, test)) > axis.size();
    };
    std::ranges::transform(names, axis.begin(),
                           [](const auto& name) { return to_number(name_key(name)).value_or(off_axis); });
    if (std::ranges::count_if(axis, [](double number) { return !std::isnan(number); }) > 1) {
        return axis;
    }
    std::ranges::transform(names, axis.begin(), first_number_in);
    const auto is_small = [](double number) { return number < least_wavelength; };
    // A target such as "C6H6" may stand beside the spectrum; a count from 1 has many more small numbers.
    if (!most_have([](double number) { return number >= least_wavelength; }) ||
        std::ranges::count_if(axis, is_small) > 50) {
        std::ranges::fill(axis, off_axis);
    }
    std::ranges::replace_if(axis, is_small, off_axis);
    return axis;
}

ColumnSelector::ColumnSelector(const std::vector<std::string>& names, std::string file)
    : names_(&names), file_(std::move(file)), axis_(axis_of(names)) {}

bool ColumnSelector::on_axis(double number) const {
    return std::ranges::any_of(axis_, [&](double value) { return value <= number; }) &&
           std::ranges::any_of(axis_, [&](double value) { return value >= number; });
}

std::optional<std::size_t> ColumnSelector::find(std::string_view selector) const {
    if (const auto named = find_name(*names_, selector, file_)) {
        return named;
    }
    const double position = to_number(trimmed(selector)).value_or(0);
    const auto count = static_cast<double>(names_->size());
    if (position == 0 || position != std::floor(position) || std::abs(position) > count ||
        (std::abs(position) > 1 && on_axis(position))) {
        return std::nullopt;
    }
    return static_cast<std::size_t>(position > 0 ? position - 1 : count + position);
}

std::size_t ColumnSelector::one(std::string_view selector) const {
    if (const auto column = find(selector)) {
        return *column;
    }
    if (names_->back() == unnamed_column(names_->size() - 1)) {
        throw Error(
            fmt::format("{} has no column {}. It has no names, so give a position from 1 to {}, or -1 for the last. If "
                        "its first row does hold names, give FileFormat::header = true.",
                        file_, in_quotes(selector), names_->size()));
    }
    throw Error(no_such_column(*names_, selector, file_));
}

bool ColumnSelector::mark_range(std::string_view first, std::string_view last, std::vector<bool>& marks) const {
    const auto from = to_number(trimmed(first));
    const auto to = to_number(trimmed(last));
    if (from && to && *from >= 0 && *to >= 0) {
        const auto in_span = [&](double value) {
            return value >= std::min(*from, *to) && value <= std::max(*from, *to);
        };
        if (std::ranges::any_of(axis_, in_span)) {
            for (std::size_t column = 0; column < marks.size(); ++column) {
                marks[column] = marks[column] || in_span(axis_[column]);
            }
            return true;
        }
    }
    const auto start = find(first);
    const auto stop = find(last);
    if (!start || !stop) {
        return false;
    }
    for (std::size_t column = std::min(*start, *stop); column <= std::max(*start, *stop); ++column) {
        marks[column] = true;
    }
    return true;
}

bool ColumnSelector::mark_any_range(std::string_view selector, std::vector<bool>& marks) const {
    for (const std::string_view separator : {"..", ":", "-"}) {
        const std::size_t at = selector.find(separator, 1);
        if (at != std::string_view::npos &&
            mark_range(selector.substr(0, at), selector.substr(at + separator.size()), marks)) {
            return true;
        }
    }
    return false;
}

std::vector<bool> ColumnSelector::many(const std::vector<std::string>& selectors) const {
    std::vector<bool> marks(names_->size());
    for (const std::string& selector : selectors) {
        if (const auto column = find(selector)) {
            marks[*column] = true;
        } else if (!mark_any_range(selector, marks)) {
            // This throws, naming the end of a range that is at fault.
            const std::size_t dots = selector.find("..");
            const std::string first = selector.substr(0, dots);
            marks[one(find(first) ? selector.substr(dots + 2) : first)] = true;
        }
    }
    return marks;
}

}  // namespace foldspan::io
