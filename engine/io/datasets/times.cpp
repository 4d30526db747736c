#include "base/text.hpp"
#include "io/datasets/outcomes.hpp"

#include <date/date.h>

#include <chrono>
#include <sstream>

namespace foldspan::io {
namespace {

/// Reads dates and times of day. A column is written one way, so the pattern that last fitted is tried first.
class DateReader {
public:
    /// `day_first` matters only where the year comes last.
    explicit DateReader(bool day_first) {
        for (const char mark : {'-', '/', '.'}) {
            days_.push_back(fmt::format("%Y{0}%m{0}%d", mark));
            days_.push_back(fmt::format("%{1}{0}%{2}{0}%Y", mark, day_first ? 'd' : 'm', day_first ? 'm' : 'd'));
        }
        for (const std::string clock : {":%M:%S", ":%M", ".%M.%S", ".%M"}) {
            for (const char* zone : {"", " z", " utc", " %Ez", " %z"}) {
                clocks_.push_back("%H" + clock + zone);
            }
            clocks_.push_back("%I" + clock + " %p");
        }
    }

    /// In seconds since 1970.
    std::optional<double> moment(const std::string& text) {
        const std::size_t end = std::min(text.find_first_of("T "), text.size());
        std::string day_text = text.substr(0, end);
        // A month stands for its first day.
        if (const std::size_t mark = text.find_first_of("-/."); mark == 4 && text.size() <= 7) {
            day_text += {text[mark], '1'};
        }
        date::year_month_day day{};
        const bool has_day = fits(days_, day_text, [&](const char* pattern) {
            return date::from_stream(in_, pattern, day) && day.year() >= date::year(1000);
        });
        const auto seconds = end < text.size() && has_day ? time_of_day(text.substr(end + 1)) : 0.0;
        if (!has_day || !seconds) {
            return std::nullopt;
        }
        return 86400 * static_cast<double>(date::sys_days(day).time_since_epoch().count()) + *seconds;
    }

    std::optional<double> time_of_day(const std::string& given) {
        std::string text = lower_case(trimmed(given));
        std::ranges::replace(text, ',', '.');
        const bool ends_day = text.starts_with("24:00");
        std::chrono::nanoseconds time{};
        std::chrono::minutes offset{};
        const auto read = [&](const char* pattern) {
            offset = {};
            return !date::from_stream(in_, pattern, time, static_cast<std::string*>(nullptr), &offset).fail();
        };
        if (!fits(clocks_, ends_day ? text.replace(0, 2, "00") : text, read)) {
            return std::nullopt;
        }
        return std::chrono::duration<double>(time - offset + date::days(ends_day ? 1 : 0)).count();
    }

private:
    /// Whether `read` takes the whole text by one of the patterns, which then moves to the front.
    bool fits(std::vector<std::string>& patterns, const std::string& text, const auto& read) {
        const auto found = std::ranges::find_if(patterns, [&](const std::string& pattern) {
            in_.clear();
            in_.str(text);
            return read(pattern.c_str()) && (in_.eof() || in_.peek() == EOF);
        });
        if (found != patterns.end()) {
            std::rotate(patterns.begin(), found, found + 1);
        }
        return found != patterns.end();
    }

    std::vector<std::string> days_;
    std::vector<std::string> clocks_;
    std::istringstream in_;
};

/// As many as can be read, from the first on.
std::vector<double> parse_dates(const std::vector<std::string>& texts, bool day_first) {
    DateReader reader(day_first);
    std::vector<double> times;
    for (const std::string& text : texts) {
        const auto time = reader.moment(text);
        if (!time) {
            break;
        }
        times.push_back(*time);
    }
    return times;
}

/// The dates with the day or the month first, whichever reads further. If that does not settle it, also the first date
/// in which they differ.
std::pair<std::vector<double>, std::optional<std::size_t>> read_dates(const std::vector<std::string>& texts) {
    const std::vector<double> day_first = parse_dates(texts, true);
    const std::vector<double> month_first = parse_dates(texts, false);
    if (day_first.size() == month_first.size() && day_first != month_first) {
        return {day_first, std::ranges::mismatch(day_first, month_first).in1 - day_first.begin()};
    }
    return {day_first.size() >= month_first.size() ? day_first : month_first, std::nullopt};
}

}  // namespace

bool are_dates_or_times(const std::vector<std::string>& texts) {
    DateReader day_first(true);
    DateReader month_first(false);
    return std::ranges::all_of(texts, [&](const std::string& text) {
        return day_first.moment(text) || month_first.moment(text) || day_first.time_of_day(text);
    });
}

void note_dates(const std::string& name, Factor factor, Remarks& remarks) {
    if (DateReader(true).time_of_day(factor.levels.front())) {
        return;
    }
    const auto dates = std::make_shared<const Factor>(std::move(factor));
    const auto times_of = [dates](std::span<const Index> rows) {
        const std::vector<std::string> texts = mapped(
            rows, [&](Index row) { return dates->codes[row] == Factor::gap ? "" : dates->levels[dates->codes[row]]; });
        const auto [times, unclear] = read_dates(texts);
        return !unclear && times.size() == texts.size() ? times : std::vector<double>();
    };
    remarks.findings.dates.push_back({name, times_of});
}

std::vector<double> read_times(const Table& table, std::span<const Index> rows, std::size_t column) {
    const std::vector<std::string> texts =
        read_filled(table, rows, column, "the time is missing. Give every row a time, or remove the row.").labels();
    if (const Census census = take_census(table, rows, {&column, 1}).front(); census.numbers > census.words) {
        return read_numbers(table, rows, column);
    }
    auto [times, unclear] = read_dates(texts);
    if (times.size() < texts.size()) {
        throw_error("{}: {} is not a number or a date. Write times as 2024-03-01 or 2024-03-01 14:30.",
                    table.place(rows[times.size()], column), in_quotes(texts[times.size()]));
    }
    if (unclear) {
        throw_error("{}: in {} either the day or the month may come first. Write dates as 2024-03-01.",
                    table.place(rows[*unclear], column), in_quotes(texts[*unclear]));
    }
    return std::move(times);
}

}  // namespace foldspan::io
