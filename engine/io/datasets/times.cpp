#include "io/datasets/times.hpp"

#include "base/text.hpp"
#include "io/formats/passes.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

namespace foldspan::io {
namespace {

/// Takes the pieces of a date off the front of a text.
class Pieces {
public:
    explicit Pieces(std::string_view text) : rest_(text) {}

    [[nodiscard]] std::string_view rest() const { return trimmed(rest_); }

    bool accept(std::string_view marks) {
        const bool found = !rest_.empty() && marks.find(rest_.front()) != std::string_view::npos;
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    std::string_view digits(std::size_t most) {
        const std::string_view taken = rest_.substr(0, std::min(rest_.find_first_not_of("0123456789"), most));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    /// -1 if no digit comes next.
    int number(std::size_t most) { return static_cast<int>(to_number(digits(most)).value_or(-1)); }

private:
    std::string_view rest_;
};

/// In seconds: "+01:00", "-0500", "Z" or nothing.
std::optional<int> zone_offset(std::string_view text) {
    if (text.empty() || text == "z" || text == "utc") {
        return 0;
    }
    Pieces pieces(text);
    const int hours = pieces.accept("+-") ? pieces.number(2) : -1;
    pieces.accept(":");
    const int minutes = std::max(pieces.number(2), 0);
    if (hours < 0 || !pieces.rest().empty()) {
        return std::nullopt;
    }
    return (text.front() == '-' ? -60 : 60) * (60 * hours + minutes);
}

std::optional<double> seconds_of_day(std::string_view text) {
    Pieces pieces(text);
    int hours = pieces.number(2);
    const int minutes = pieces.accept(":.") ? pieces.number(2) : -1;
    const int seconds = pieces.accept(":.") ? pieces.number(2) : 0;
    const double fraction = pieces.accept(".,") ? to_number("0." + std::string(pieces.digits(20))).value_or(0) : 0;
    const std::string tail = lower_case(pieces.rest());
    const bool twelve_hours = tail == "am" || tail == "pm";
    const auto offset = twelve_hours ? 0 : zone_offset(tail);
    if (hours < 0 || hours > 24 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60 || !offset) {
        return std::nullopt;
    }
    if (twelve_hours) {
        hours = hours % 12 + (tail == "pm" ? 12 : 0);
    }
    return 3600 * hours + 60 * minutes + seconds - *offset + fraction;
}

/// `day_first` matters only where the year comes last.
std::optional<double> parse_date(std::string_view text, bool day_first) {
    Pieces pieces(text);
    std::array<int, 3> parts{pieces.number(4), -1, -1};
    const bool year_first = parts[0] >= 1000;
    parts[1] = pieces.accept("-/.") ? pieces.number(2) : -1;
    if (year_first && pieces.rest().empty()) {
        parts[2] = 1;
    } else if (pieces.accept("-/.")) {
        parts[2] = pieces.number(year_first ? 2 : 4);
    }
    if (!year_first) {
        parts = {parts[2], parts[day_first ? 1 : 0], parts[day_first ? 0 : 1]};
    }
    pieces.accept("T");
    const auto seconds = pieces.rest().empty() ? 0.0 : seconds_of_day(pieces.rest());
    const auto date = std::chrono::year(parts[0]) / parts[1] / parts[2];
    if (parts[0] < 1000 || parts[1] > 12 || parts[2] > 31 || !date.ok() || !seconds) {
        return std::nullopt;
    }
    return 86400 * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) + *seconds;
}

/// As many as can be read, from the first on.
std::vector<double> parse_dates(const std::vector<std::string>& texts, bool day_first) {
    std::vector<double> times;
    for (const std::string& text : texts) {
        const auto time = parse_date(text, day_first);
        if (!time) {
            break;
        }
        times.push_back(*time);
    }
    return times;
}

}  // namespace

bool is_date_or_time(std::string_view text) {
    return parse_date(text, true) || parse_date(text, false) || seconds_of_day(text);
}

std::vector<double> read_times(const Table& table, std::span<const Index> rows, std::size_t column) {
    const std::vector<std::string> texts = read_factor(table, rows, column).labels();
    const auto place = [&](std::ptrdiff_t i) { return table.place(rows[static_cast<std::size_t>(i)], column); };
    if (const auto gap = std::ranges::find(texts, ""); gap != texts.end()) {
        throw Error(place(gap - texts.begin()) + ": the time is missing. Give every row a time, or remove the row.");
    }
    if (const Census census = take_census(table, rows, {&column, 1}).front(); census.numbers > census.words) {
        std::vector<double> times(rows.size());
        read_numbers(table, rows, {{column, 0}}, {times.data(), rows.size(), 1});
        return times;
    }
    const std::vector<double> day_first = parse_dates(texts, true);
    const std::vector<double> month_first = parse_dates(texts, false);
    const std::vector<double>& times = day_first.size() >= month_first.size() ? day_first : month_first;
    if (times.size() < texts.size()) {
        throw Error(fmt::format("{}: {} is not a number or a date. Write times as 2024-03-01 or 2024-03-01 14:30.",
                                place(std::ssize(times)), in_quotes(texts[times.size()])));
    }
    if (day_first.size() == month_first.size() && day_first != month_first) {
        const auto differing = std::ranges::mismatch(day_first, month_first).in1 - day_first.begin();
        throw Error(fmt::format("{}: in {} either the day or the month may come first. Write dates as 2024-03-01.",
                                place(differing), in_quotes(texts[static_cast<std::size_t>(differing)])));
    }
    return times;
}

}  // namespace foldspan::io
