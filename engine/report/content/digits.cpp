#include "report/content/digits.hpp"

#include <cmath>

namespace foldspan::report {
namespace {

constexpr double smallest_plain = 1e-4;
constexpr double largest_plain = 1e7;
constexpr double noise_share = 1e-10;  ///< Of the largest number beside it; below that, even an interval is noise.
constexpr int usual_digits = 3;
constexpr int most_digits = 6;

double size_of(const Value& value) {
    double size = 0;
    for (const double number : {value.estimate, value.low, value.high}) {
        size = std::isfinite(number) ? std::max(size, std::abs(number)) : size;
    }
    return size;
}

/// A power of ten counts with the numbers below it, so that a perfect 1.000 looks like 0.999.
int decimals_for(double size, int digits) {
    const double bounded = std::clamp(size, 1e-300, 1e300);
    return digits - static_cast<int>(std::ceil(std::log10(bounded * (1 - 1e-9))));
}

bool has_interval(const Value& value) { return std::isfinite(value.low) || std::isfinite(value.high); }

/// The decimals that show two digits of the interval's width, or of the value itself if it has none.
int decimals_needed(const Value& value, double size) {
    const double width = value.high - value.low;
    return std::min(decimals_for(width > 0 ? width : size, 2), decimals_for(size, most_digits));
}

}  // namespace

Digits Digits::for_shares() {
    Digits digits;
    digits.largest_ = 1;
    digits.decimals_ = usual_digits;
    digits.of_shares_ = true;
    return digits;
}

void Digits::include(const Value& value) {
    const double size = size_of(value);
    if (size >= largest_plain) {
        return;
    }
    largest_ = std::max(largest_, size);
    if (size >= smallest_plain && has_interval(value)) {
        decimals_ = std::max(decimals_, decimals_needed(value, size));
    }
    if (const double estimate = std::abs(value.estimate); estimate >= smallest_plain && !of_shares_) {
        // Near zero, three digits of an estimate would be far finer than its interval.
        const double noise = estimate < 1 && value.high > value.low ? value.high - value.low : 0;
        decimals_ = std::max(decimals_, decimals_for(std::max(estimate, noise), usual_digits));
    }
}

Rounded Digits::round(const Value& value) const {
    const double size = size_of(value);
    const double scale = std::max(size < largest_plain ? largest_ : 0, size);
    // A lone tiny number beside ordinary ones is rounding noise, and is better shown as 0.000.
    const bool is_tiny =
        size > noise_share * scale && size < smallest_plain && (has_interval(value) || scale < 100 * smallest_plain);
    const bool needs_exponent = is_tiny || size >= largest_plain;

    int decimals = std::max(decimals_, scale < smallest_plain ? usual_digits : decimals_for(scale, usual_digits));
    if (needs_exponent) {
        decimals = std::max(usual_digits - 1, decimals_needed(value, size) - decimals_for(size, 1));
    } else if (size >= smallest_plain) {
        decimals = std::clamp(decimals, decimals_for(size, 1), decimals_for(size, most_digits));
    }
    const auto text = [&](double number) {
        if (!std::isfinite(number)) {
            return std::string(no_number);
        }
        return needs_exponent ? with_exponent(number, decimals) : with_decimals(number, decimals);
    };
    if (!has_interval(value)) {
        return {text(value.estimate)};
    }
    return {text(value.estimate), text(value.low), text(value.high)};
}

std::string with_exponent(double number, int decimals) {
    if (number == 0) {
        return "0";
    }
    const std::string text = fmt::format("{:.{}e}", number, std::max(decimals, 0));
    const std::size_t mark = text.find('e') + 1;
    return text.substr(0, mark) + std::to_string(std::stoi(text.substr(mark)));
}

std::string with_decimals(double number, int decimals) {
    const std::string text = fmt::format("{:.{}f}", number, std::max(decimals, 0));
    const bool is_minus_zero = text.starts_with('-') && text.find_first_not_of("-0.") == std::string::npos;
    return is_minus_zero ? text.substr(1) : text;
}

std::string typeset(std::string_view number) {
    std::string text;
    for (const char letter : number) {
        text += letter == '-' ? std::string_view("−") : std::string_view(&letter, 1);
    }
    return text;
}

std::string p_value(double p) {
    if (!std::isfinite(p)) {
        return std::string(no_number);
    }
    return p < 1e-4 ? "<0.0001" : with_decimals(p, p < 0.01 ? 4 : 3);
}

std::string p_statement(double p) { return p < 1e-4 ? "p < 0.0001" : "p = " + p_value(p); }

std::string percent(double share) {
    return std::isfinite(share) ? fmt::format("{:.6g}%", 100 * share) : std::string(no_number);
}

std::string percent_of(std::size_t part, std::size_t whole) {
    if (whole == 0) {
        return std::string(no_number);
    }
    const double rounded = std::round(100 * static_cast<double>(part) / static_cast<double>(whole));
    if (rounded == 0 && part > 0) {
        return "<1%";
    }
    return rounded == 100 && part < whole ? ">99%" : with_decimals(rounded, 0) + "%";
}

}  // namespace foldspan::report
