#include "io/datasets/selection.hpp"

#include "base/text.hpp"
#include "io/formats/cell_syntax.hpp"
#include "io/formats/names.hpp"

#include <foldspan/metric.hpp>

#include <array>
#include <cmath>
#include <set>

namespace foldspan::io {
namespace {

/// The first number in a name, and what stands around it.
struct NumberedName {
    double number = undefined;
    std::string stem;
};

NumberedName take_apart(std::string_view name) {
    constexpr std::string_view digits = "0123456789";
    std::size_t start = std::min(name.find_first_of(digits), name.size());
    std::size_t end = std::min(name.find_first_not_of("0123456789.,", start), name.size());
    if (const std::string exponent = lower_case(name.substr(end, 2)); exponent == "e+" || exponent == "e-") {
        end = std::min(name.find_first_not_of(digits, end + 2), name.size());
    }
    start -= start == 1 && name.front() == '-' ? 1U : 0U;
    return {to_number(name_key(name.substr(start, end - start))).value_or(undefined),
            name_key(name.substr(0, start)) + name_key(name.substr(end))};
}

using Unit = std::pair<std::string_view, std::string_view>;  // Its spelling, and the title of its axis.

constexpr std::string_view micrometres = "Wavelength (\u00b5m)";
constexpr std::string_view wavenumber = "Wavenumber (cm\u207b\u00b9)";

/// A longer spelling comes before its endings.
constexpr auto units = std::to_array<Unit>({
    {"nm", "Wavelength (nm)"},
    {"um", micrometres},
    {"\u03bcm", micrometres},
    {"cm-1", wavenumber},
    {"cm1", wavenumber},
    {"cm\u22121", wavenumber},
    {"1/cm", wavenumber},
    {"/cm", wavenumber},
    {"ppm", "Chemical shift (ppm)"},
    {"m/z", "m/z"},
    {"mz", "m/z"},
    {"khz", "Frequency (kHz)"},
    {"mhz", "Frequency (MHz)"},
    {"ghz", "Frequency (GHz)"},
    {"thz", "Frequency (THz)"},
    {"hz", "Frequency (Hz)"},
    {"kev", "Energy (keV)"},
    {"ev", "Energy (eV)"},
    {"da", "Mass (Da)"},
});

std::string without_brackets(std::string stem) {
    std::erase_if(stem, [](char letter) { return std::string_view("()[]_^").find(letter) != std::string_view::npos; });
    return stem;
}

}  // namespace

std::string stem_of(const std::string& name) { return to_number(name_key(name)) ? "" : take_apart(name).stem; }

std::string unit_of_axis(const std::string& name) {
    const std::string stem = without_brackets(stem_of(name));
    const auto* found = std::ranges::find_if(units, [&](const Unit& unit) { return stem.ends_with(unit.first); });
    return found != units.end() ? std::string(found->second) : "";
}

std::vector<double> axis_of(const std::vector<std::string>& names) {
    constexpr double least_wavelength = 100;
    std::vector<double> axis =
        mapped(names, [](const auto& name) { return to_number(name_key(name)).value_or(undefined); });
    if (std::ranges::count_if(axis, [](double number) { return !std::isnan(number); }) > 1) {
        return axis;
    }
    std::vector<NumberedName> parts = mapped(names, take_apart);
    std::ranges::transform(parts, axis.begin(), &NumberedName::number);
    const auto small = std::ranges::count_if(axis, [](double number) { return number < least_wavelength; });
    const auto large = std::ranges::count_if(axis, [](double number) { return number >= least_wavelength; });
    // A target such as "C6H6" may stand beside the spectrum; a count from 1 has many more small numbers.
    const bool are_large = 2 * large > std::ssize(axis) && small <= 50;
    std::set<std::string> stems;
    for (const NumberedName& part : parts) {
        if ((are_large && part.number >= least_wavelength) ||
            (!std::isnan(part.number) && contains(units, without_brackets(part.stem), &Unit::first))) {
            stems.insert(part.stem);
        }
    }
    for (std::size_t column = 0; column < axis.size(); ++column) {
        axis[column] = stems.contains(parts[column].stem) ? axis[column] : undefined;
    }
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
    refuse_if(names_->back() == unnamed_column(names_->size() - 1),
              "{} has no column {}. It has no names, so give a position from 1 to {}, or -1 for the last. If its first "
              "row does hold names, give FileFormat::header = true.",
              file_, in_quotes(selector), names_->size());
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
            const auto is_position = [&](double end) {
                return end >= 1 && end <= static_cast<double>(marks.size()) && end == std::floor(end);
            };
            if (is_position(*from) && is_position(*to) && !(on_axis(*from) && on_axis(*to))) {
                throw_error(
                    "{}: {}..{} could be positions, or a span that reaches past the end of the axis. Give the names of "
                    "the first and the last column, such as {}.",
                    file_, *from, *to,
                    in_quotes((*names_)[static_cast<std::size_t>(*from) - 1] + ".." +
                              (*names_)[static_cast<std::size_t>(*to) - 1]));
            }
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
    const auto [low, high] = std::minmax(*start, *stop);
    std::fill_n(marks.begin() + static_cast<std::ptrdiff_t>(low), high - low + 1, true);
    return true;
}

std::vector<bool> ColumnSelector::many(const std::vector<std::string>& selectors) const {
    std::vector<bool> marks(names_->size());
    for (const std::string& selector : rejoined(selectors, *names_)) {
        const auto marks_range = [&](std::string_view separator) {
            const std::size_t at = selector.find(separator, 1);
            return at != std::string::npos &&
                   mark_range(selector.substr(0, at), selector.substr(at + separator.size()), marks);
        };
        if (const auto column = find(selector)) {
            marks[*column] = true;
        } else if (!marks_range("..") && !marks_range(":") && !marks_range("-")) {
            // This throws, naming the end of a range that is at fault.
            const std::size_t dots = selector.find("..");
            const std::string first = selector.substr(0, dots);
            marks[one(find(first) ? selector.substr(dots + 2) : first)] = true;
        }
    }
    return marks;
}

std::vector<std::size_t> ColumnSelector::columns(const std::vector<std::string>& selectors) const {
    const std::vector<bool> marks = many(selectors);
    return indices_where<std::size_t>(marks.size(), [&](std::size_t column) { return marks[column]; });
}

}  // namespace foldspan::io
