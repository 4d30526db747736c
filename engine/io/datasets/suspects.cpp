#include "base/text.hpp"
#include "io/datasets/features.hpp"
#include "io/formats/names.hpp"
#include "io/formats/passes.hpp"

#include <array>
#include <cmath>
#include <map>
#include <set>

namespace foldspan::io {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::size_t shown = 8;

/// A feature's value in one row, beside the target.
struct Point {
    double value = 0;
    double target = 0;
};

/// A few rows from all over the file, which are enough to clear nearly every column. A rare class needs rows of its
/// own.
std::vector<Index> glimpsed_rows(const Outcomes& outcomes) {
    constexpr std::size_t spread_rows = 32;
    constexpr std::size_t rows_a_class = 16;
    std::vector<std::size_t> seen(outcomes.classes.size());
    std::vector<Index> rows;
    for (Index row = 0; row < outcomes.targets.size(); ++row) {
        const bool is_early = !seen.empty() && ++seen[static_cast<std::size_t>(outcomes.targets[row])] <= rows_a_class;
        if (is_early || row % (outcomes.targets.size() / spread_rows + 1) == 0) {
            rows.push_back(row);
        }
    }
    return rows;
}

/// One column of the file. A text column's value is the index of its level.
class ColumnView {
public:
    ColumnView(Features features, std::size_t slot, const FeatureColumn& feature, std::span<const double> targets,
               std::span<const Index> glimpsed = {})
        : features_(features), slot_(slot), levels_(feature.levels.size()), targets_(targets), glimpsed_(glimpsed) {}

    [[nodiscard]] std::vector<Point> points() const { return points_in(first_indices(features_.rows)); }
    [[nodiscard]] std::vector<Point> glimpse() const { return points_in(glimpsed_); }

private:
    /// Those of the rows that have a value.
    [[nodiscard]] std::vector<Point> points_in(std::span<const Index> rows) const {
        std::vector<Point> points;
        for (const Index row : rows) {
            std::size_t level = 0;
            while (level < levels_ && features_.at(row, slot_ + level) != 1) {
                ++level;
            }
            if (const double first = features_.at(row, slot_); !std::isnan(first)) {
                points.push_back({levels_ > 0 ? static_cast<double>(level) : first, targets_[row]});
            }
        }
        return points;
    }

    Features features_;
    std::size_t slot_;
    std::size_t levels_;
    std::span<const double> targets_;
    std::span<const Index> glimpsed_;
};

bool are_whole(const std::vector<Point>& points) {
    return std::ranges::all_of(points, [](const Point& point) { return point.value == std::floor(point.value); });
}

std::size_t count_values(const std::vector<Point>& points) {
    std::set<double> values;
    for (const Point& point : points) {
        values.insert(point.value);
    }
    return values.size();
}

/// Whole numbers that rise or fall with the rows, or that are all of a run such as 1 to n, in any order.
bool counts_rows(const ColumnView& column) {
    const auto is_sorted = [](const std::vector<Point>& points) {
        return std::ranges::is_sorted(points, std::less(), &Point::value) ||
               std::ranges::is_sorted(points, std::greater(), &Point::value);
    };
    const std::vector<Point> glimpse = column.glimpse();
    if (!are_whole(glimpse) || (count_values(glimpse) < glimpse.size() && !is_sorted(glimpse))) {
        return false;
    }
    const std::vector<Point> points = column.points();
    if (points.size() < 6 || !are_whole(points)) {
        return false;
    }
    const auto [least, most] = std::ranges::minmax(points, {}, &Point::value);
    const auto count = static_cast<double>(points.size());
    const double span = most.value - least.value + 1;
    if (span == count && count_values(points) == points.size()) {
        return true;
    }
    // Counting on through left-out rows leaves holes, and counting samples repeats each number a few times.
    return is_sorted(points) && count_values(points) >= std::max<std::size_t>(10, points.size() / 10);
}

/// How well one quantity sorts the rows by another.
struct Separation {
    bool disjoint = false;  ///< Each value of the key has its own range of the other.
    bool ordered = false;   ///< Those ranges rise or fall with the key.
    bool exact = false;     ///< Each range is one number.
    std::size_t rest = 0;   ///< The number of rows outside the key's commonest value.
};

Separation separation(const std::vector<Point>& points, double Point::* key, double Point::* other) {
    struct Range {
        double low = infinity;
        double high = -infinity;
        std::size_t rows = 0;
    };
    std::map<double, Range> by_key;
    Separation found;
    std::size_t commonest = 0;
    for (const Point& point : points) {
        Range& range = by_key[point.*key];
        range = {std::min(range.low, point.*other), std::max(range.high, point.*other), range.rows + 1};
        commonest = std::max(commonest, range.rows);
    }
    std::vector<Range> ranges = mapped(by_key, [&](const auto& entry) { return entry.second; });
    found.rest = points.size() - commonest;
    found.exact = std::ranges::all_of(ranges, [](const Range& range) { return range.low == range.high; });
    const bool monotonic = std::ranges::is_sorted(ranges, std::less(), &Range::low) ||
                           std::ranges::is_sorted(ranges, std::greater(), &Range::low);
    std::ranges::sort(ranges, {}, &Range::low);
    found.disjoint = std::ranges::adjacent_find(
                         ranges, [](const Range& a, const Range& b) { return a.high >= b.low; }) == ranges.end();
    found.ordered = found.disjoint && monotonic;
    return found;
}

enum class Likeness { none, separates_classes, restates };

Likeness likeness(const std::vector<Point>& points, Task task, bool is_text, std::size_t least_rest) {
    const Separation by_target = separation(points, &Point::target, &Point::value);
    const Separation by_value = separation(points, &Point::value, &Point::target);
    if (std::min(by_target.rest, by_value.rest) < least_rest) {
        return Likeness::none;
    }
    if (task == Task::regression) {
        return (is_text ? by_value.disjoint : by_value.ordered || by_target.ordered) ? Likeness::restates
                                                                                     : Likeness::none;
    }
    if (by_target.exact || (is_text && by_value.exact)) {
        return Likeness::restates;
    }
    return !is_text && by_target.disjoint ? Likeness::separates_classes : Likeness::none;
}

Likeness likeness(const ColumnView& column, Task task, bool is_text) {
    // Among fewer rows than these, chance alone sorts a column.
    constexpr std::size_t rows_for_classes = 3;
    constexpr std::size_t rows_for_order = 8;
    if (likeness(column.glimpse(), task, is_text, 0) == Likeness::none) {
        return Likeness::none;
    }
    const std::vector<Point> points = column.points();
    const Likeness found =
        likeness(points, task, is_text, task == Task::regression ? rows_for_order : rows_for_classes);
    const bool by_chance =
        found == Likeness::separates_classes && separation(points, &Point::target, &Point::value).rest < rows_for_order;
    return by_chance ? Likeness::none : found;
}

struct ColumnStats {
    std::vector<double> least{};
    std::vector<std::size_t> gaps{};
};

ColumnStats tally(Features values) {
    Matrix copy;
    ColumnStats found{std::vector(values.cols, infinity), std::vector<std::size_t>(values.cols)};
    for (std::size_t row = 0; row < values.rows; ++row) {
        const auto cells = values.row(row, copy);
        for (std::size_t slot = 0; slot < cells.size(); ++slot) {
            found.least[slot] = cells[slot] < found.least[slot] ? cells[slot] : found.least[slot];
            found.gaps[slot] += std::isnan(cells[slot]) ? 1U : 0U;
        }
    }
    return found;
}

/// Whether a column's least value is a customary code for a gap, far below all its others.
bool is_gap_code(double least, const ColumnView& column) {
    constexpr auto codes = std::to_array<double>({-99, -99.9, -200, -999, -999.9, -999.25, -9999, -99999, -32768});
    return std::ranges::find(codes, least) != codes.end() &&
           std::ranges::all_of(column.points(),
                               [&](const Point& point) { return point.value == least || point.value > least / 2; });
}

void report_totals(const Table& table, const Outcomes& outcomes, Remarks& remarks) {
    const Index row = outcomes.rows.back();
    std::vector<std::size_t> columns = first_indices<std::size_t>(table.names().size());
    const std::vector<Census> census = take_census(table, {&row, 1}, columns);
    for (const std::size_t column : columns) {
        const std::string text = census[column].words > 0 ? table.text(row, column) : "";
        if (!is_summary_name(text)) {
            continue;
        }
        // A grade such as "average" recurs.
        if (std::ranges::count(table.labels(column), text) == 1) {
            remarks.warnings.push_back(
                fmt::format("{}: the last row is called {}, and was read as a sample. If it "
                            "sums up the others, remove it.",
                            table.place(row), in_quotes(text)));
        }
        return;
    }
}

void report_empty_rows(const Table& table, const Outcomes& outcomes, Features features, Remarks& remarks) {
    constexpr std::size_t fewest_features = 4;
    Matrix copy;
    for (std::size_t row = 0; row < features.rows && features.cols >= fewest_features; ++row) {
        if (std::ranges::all_of(features.row(row, copy), [](double value) { return std::isnan(value); })) {
            remarks.warnings.push_back(fmt::format(
                "{}: every feature is missing. If this is no sample, give it to FileFormat::{}.",
                table.place(outcomes.rows[row]), table.grid().transposed_lines.empty() ? "drop_lines" : "annotations"));
            return;
        }
    }
}

/// The names of the columns that each check singles out.
struct Suspects {
    std::vector<std::string> counters{};
    std::vector<std::string> ids{};
    std::vector<std::string> restating{};
    std::vector<std::string> separating{};
    std::map<double, std::vector<std::string>> gap_codes{};

    void check(const std::string& name, const ColumnView& column, bool is_text, const Outcomes& outcomes) {
        if (!is_text && counts_rows(column)) {
            counters.push_back(name);
        } else if (!is_text && is_id_name(name) && are_whole(column.points())) {
            ids.push_back(name);
        }
        if (outcomes.classes.size() == 1) {
            return;
        }
        if (const Likeness found = likeness(column, outcomes.task, is_text); found != Likeness::none) {
            (found == Likeness::restates ? restating : separating).push_back(name);
        }
    }

    void report(const std::string& target, std::vector<std::string>& warnings) const {
        const auto warn = [&](const std::vector<std::string>& names, const std::string& one, const std::string& several,
                              const std::string& advice) {
            if (!names.empty()) {
                warnings.push_back(fmt::format(
                    "{} {}",
                    names.size() == 1 ? in_quotes(names.front()) + " " + one : listed(names, shown) + " " + several,
                    advice));
            }
        };
        const std::string id_advice =
            "Such a feature can give the target away. Use ReadOptions::ignore, or ReadOptions::group where rows share "
            "a number.";
        const std::string leak_advice =
            "Unless that is known before the target is, the scores will be too optimistic. Leave such a column out "
            "with ReadOptions::ignore.";
        warn(counters, "only counts rows.", "only count rows.", id_advice);
        warn(ids, "looks like an id.", "look like ids.", id_advice);
        warn(restating, "restates the target " + target + ".", "restate the target " + target + ".", leak_advice);
        // Where many columns do so, the classes are simply far apart.
        if (separating.size() <= 2) {
            const std::string how = " the target " + target + ": each class has its own range of values.";
            warn(separating, "restates" + how, "restate" + how, leak_advice);
        }
        for (const auto& [code, names] : gap_codes) {
            warn(names, fmt::format("holds {}, far below its other values.", code),
                 fmt::format("hold {}, far below their other values.", code),
                 fmt::format("If that stands for a missing value, give FileFormat::missing = {}.", code));
        }
    }
};

}  // namespace

void report_suspects(const Inputs& inputs, const Roles& roles, const Outcomes& outcomes, const Coding& coding,
                     Features features, Remarks& remarks) {
    const std::string target = inputs.labels().names()[roles.target] + roles.target_part.suffix();
    const ColumnStats tallies = tally(features);
    Suspects suspects;
    if (const double least = std::ranges::min(outcomes.targets);
        is_gap_code(least, ColumnView({outcomes.targets.data(), features.rows, 1}, 0, {}, outcomes.targets))) {
        suspects.gap_codes[least].push_back(target);
    }
    const std::vector<Index> glimpsed = glimpsed_rows(outcomes);
    std::vector<std::string> with_gaps;
    std::size_t gaps = 0;
    std::size_t slot = 0;
    for (const FeatureColumn& feature : coding) {
        const std::string& name = inputs.names()[feature.column];
        const ColumnView column(features, slot, feature, outcomes.targets, glimpsed);
        suspects.check(name, column, !feature.levels.empty(), outcomes);
        if (is_gap_code(tallies.least[slot], column)) {
            suspects.gap_codes[tallies.least[slot]].push_back(name);
        }
        if (tallies.gaps[slot] > 0) {
            gaps += tallies.gaps[slot];
            with_gaps.push_back(name);
        }
        slot += feature.width();
    }
    if (gaps > 0) {
        remarks.notices.push_back(
            fmt::format("{} missing, in {}.", counted(gaps, "cell is", "cells are"), listed(with_gaps, shown)));
    }
    suspects.report(in_quotes(target), remarks.warnings);
    report_totals(inputs.labels(), outcomes, remarks);
    if (const std::size_t last = coding.back().column;
        !inputs.table().grid().transposed_lines.empty() && is_summary_name(inputs.names()[last])) {
        remarks.warnings.push_back(
            fmt::format("The last feature is called {}. If it sums up the others, give it to ReadOptions::ignore.",
                        in_quotes(inputs.names()[last])));
    }
    if (gaps > 0 && inputs.table().frame() == nullptr) {
        report_empty_rows(inputs.table(), outcomes, features, remarks);
    }
}

}  // namespace foldspan::io
