#pragma once

#include "base/text.hpp"

#include <foldspan/result.hpp>

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace foldspan::report {

/// What stands for a number that is undefined or has no bound.
inline constexpr std::string_view no_number = "n/a";

/// An estimate, with or without an interval.
struct Value {
    double estimate = undefined;
    double low = undefined;
    double high = undefined;
};

inline Value value_of(const Estimate& e) { return {e.estimate, e.low, e.high}; }
inline Value value_of(const Explanation::Band& b) { return {b.estimate, b.low, b.high}; }
inline Value value_of(const Comparison& c) { return {c.difference, c.low, c.high}; }

/// A value as text; `low` and `high` are empty where there is no interval.
struct Rounded {
    std::string estimate{};
    std::string low{};
    std::string high{};

    /// "[0.85, 0.95]", or nothing.
    [[nodiscard]] std::string range() const { return low.empty() ? "" : "[" + low + ", " + high + "]"; }
    /// "0.90 [0.85, 0.95]", or the estimate alone.
    [[nodiscard]] std::string text() const { return low.empty() ? estimate : estimate + " " + range(); }
};

/// Rounds the values of one column alike: to three digits, and more where an interval is too narrow for two digits of
/// its width to show. Very large and very small values get an exponent.
class Digits {
public:
    Digits() = default;
    /// For a value that is rounded by itself.
    explicit Digits(const Value& value) { include(value); }
    /// For scores that are 1 at most: three decimals, however small the score.
    static Digits for_shares();

    void include(const Value& value);
    [[nodiscard]] Rounded round(const Value& value) const;
    [[nodiscard]] std::string round(double number) const { return round(Value{number}).estimate; }

private:
    double largest_ = 0;
    int decimals_ = 0;
    bool of_shares_ = false;
};

/// "1.25e-7", with that many decimals.
std::string with_exponent(double number, int decimals);
/// "0.125", with that many decimals and never "-0".
std::string with_decimals(double number, int decimals);

/// A number's text with a true minus sign.
std::string typeset(std::string_view number);

/// "0.032", "0.0012" or "<0.0001".
std::string p_value(double p);
/// "p = 0.032" or "p < 0.0001".
std::string p_statement(double p);
/// "95%" or "97.5%".
std::string percent(double share);
/// A whole percentage that is 0% or 100% only for none or all.
std::string percent_of(std::size_t part, std::size_t whole);

/// The columns that a character takes in a terminal: 0, 1 or 2.
std::size_t columns_of(char32_t code);
/// The columns that printable text takes.
std::size_t columns_of(std::string_view text);

/// The text made printable, and ending in "..." where it would take more than `columns`.
std::string shortened(std::string_view text, std::size_t columns);

/// What `cut` leaves of each name. Names that it would make alike show where they differ, or else get a number.
std::map<std::string, std::string> cut_apart(const std::vector<std::string>& names,
                                             const std::function<std::string(const std::string&)>& cut);

/// Lines of at most `columns`, broken at spaces, or inside a word that is longer than a line.
std::vector<std::string> wrapped(std::string_view text, std::size_t columns);

/// With a capital first letter. Not for a text that begins with a user's name for something.
std::string capitalised(std::string_view text);

/// Capitalised, and with a full stop.
std::string sentence(std::string_view text);

}  // namespace foldspan::report
