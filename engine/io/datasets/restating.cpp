#include "data/targets.hpp"
#include "io/datasets/draft.hpp"

#include <cmath>
#include <map>
#include <optional>

// Columns that give the target away.

namespace foldspan::io {
namespace {

/// Rows from all over the table, and some of each class, in the order of their targets.
std::vector<Index> sample_by_target(const Target& target) {
    constexpr std::size_t rows_a_class = 16;
    const std::vector<Index> known = data::known_rows(target);
    std::vector<Index> rows = gather<Index>(known, spread_indices(known.size(), 2000));
    std::vector<std::size_t> seen(target.classes.size());
    for (const Index row : std::span(known).first(seen.empty() ? 0 : known.size())) {
        if (++seen[static_cast<std::size_t>(target.values[row])] <= rows_a_class) {
            rows.push_back(row);
        }
    }
    sort_distinct(rows);
    std::ranges::stable_sort(rows, {}, [&](Index row) { return target.values[row]; });
    return rows;
}

/// One column of the table, in the sampled rows. Nearly every column is cleared by the first few of them.
struct ColumnView {
    Features features;
    std::size_t slot;
    std::size_t levels;
    std::span<const Index> rows;
    std::span<const double> targets;

    /// The number of its values, if each class has just one and chance does not explain that; else 0.
    [[nodiscard]] std::size_t codes_of_classes(std::size_t columns) const {
        std::map<double, double> rows_of_value;
        std::optional<std::size_t> last;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (const double own = value(i); !std::isnan(own)) {
                if (last && targets[*last] == targets[i] && value(*last) != own) {
                    return 0;
                }
                last = i;
                ++rows_of_value[own];
            }
        }
        // The logarithm of the number of ways to deal the values to the rows.
        double filled = 0;
        double surprise = 0;
        for (const auto& [own, count] : rows_of_value) {
            filled += count;
            surprise -= count * std::log(count);
        }
        return surprise + filled * std::log(filled) > std::log(1e4 * static_cast<double>(columns))
                   ? rows_of_value.size()
                   : 0;
    }

    /// The column rises or falls with the target, or cuts it into bins. A strong effect of a category sorts the target
    /// too, but leaves it thin between the categories.
    [[nodiscard]] bool recodes_values() const {
        constexpr std::size_t reach = 3;
        const std::vector<Run> runs = find_runs(levels == 0);
        if (runs.size() < 2 || sum_over(runs, &Run::rows) - most_of(runs, &Run::rows) < 10) {
            return false;
        }
        const auto spread_at = [&](std::size_t i) {
            return targets[std::min(i + reach, rows.size()) - 1] - targets[std::max(i, reach) - reach];
        };
        const double at_cuts =
            median_of(mapped(std::span(runs).subspan(1), [&](const Run& run) { return spread_at(run.first); }));
        const bool is_one_to_one =
            std::ranges::all_of(runs, [&](const Run& run) { return targets[run.first] == targets[run.last]; });
        return is_one_to_one || at_cuts <= 2 * median_of(mapped(rows.size(), spread_at));
    }

    /// No value, or range of values, is found in two classes. `starts` has each class's first row, and then the end.
    [[nodiscard]] bool separates(std::span<const std::size_t> starts) const {
        std::vector<std::pair<double, double>> ranges(starts.size() - 1, {HUGE_VAL, -HUGE_VAL});
        const auto overlap = [](const auto& a, const auto& b) { return a.first <= b.second && b.first <= a.second; };
        for (std::size_t step = 0, left = rows.size(); left > 0; ++step) {
            for (std::size_t label = 0; label < ranges.size(); ++label) {
                if (starts[label] + step < starts[label + 1]) {
                    const double own = value(starts[label] + step);
                    ranges[label] = {std::fmin(ranges[label].first, own), std::fmax(ranges[label].second, own)};
                    --left;
                }
            }
            if (overlap(ranges[0], ranges[1])) {
                return false;
            }
        }
        std::ranges::sort(ranges);
        return levels == 0 && std::ranges::adjacent_find(ranges, overlap) == ranges.end();
    }

private:
    /// Neighbouring rows with one value.
    struct Run {
        double value = 0;
        std::size_t first = 0;
        std::size_t last = 0;
        std::size_t rows = 0;
    };

    /// That of a text column is the index of its level.
    [[nodiscard]] double value(std::size_t i) const {
        std::size_t level = 0;
        while (level < levels && features.at(rows[i], slot + level) != 1) {
            ++level;
        }
        const double first = features.at(rows[i], slot);
        return levels > 0 && !std::isnan(first) ? static_cast<double>(level) : first;
    }

    /// Empty unless equal targets have equal values, and no value comes back once it has been left.
    [[nodiscard]] std::vector<Run> find_runs(bool must_be_monotonic) const {
        std::vector<Run> runs;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const double own = value(i);
            if (std::isnan(own)) {
                continue;
            }
            if (runs.empty() || own != runs.back().value) {
                const bool turns = must_be_monotonic
                                       ? runs.size() > 1 && (own > runs.back().value) != (runs[1].value > runs[0].value)
                                       : contains(runs, own, &Run::value);
                if (turns || (!runs.empty() && targets[i] == targets[runs.back().last])) {
                    return {};
                }
                runs.push_back({own, i});
            }
            runs.back().last = i;
            ++runs.back().rows;
        }
        return runs;
    }
};

void check_target(Draft& draft, const Target& target) {
    const std::size_t classes = target.classes.size();
    const std::vector<Index> rows = sample_by_target(target);
    const std::vector<double> targets = gather<double>(target.values, rows);
    const std::vector<std::size_t> starts = mapped(classes + 1, [&](std::size_t label) {
        return static_cast<std::size_t>(std::ranges::lower_bound(targets, static_cast<double>(label)) -
                                        targets.begin());
    });
    const std::size_t largest = most_of(classes, [&](std::size_t label) { return starts[label + 1] - starts[label]; });
    // Among fewer rows outside the largest class, chance alone sorts a column.
    const bool can_tell = classes > 1 && rows.size() >= 8 + largest;
    const std::vector<std::size_t> slots = slots_of(draft.coding);
    std::vector<std::string> restating;
    std::vector<std::string> merging;  // These give several classes one code.
    std::vector<std::string> separating;
    for (std::size_t place = 0; place < slots.size(); ++place) {
        const ColumnView column{draft.features.values, slots[place], draft.coding[place].levels.size(), rows, targets};
        const std::size_t codes = classes > 0 ? column.codes_of_classes(slots.size()) : 0;
        if (classes > 0 ? codes > 0 : column.recodes_values()) {
            (codes < classes ? merging : restating).push_back(in_quotes(draft.name(place)));
        } else if (can_tell && column.separates(starts)) {
            separating.push_back(in_quotes(draft.name(place)));
        }
    }
    // Where all or many columns do so, the data is simply that clean.
    if (merging.size() <= 2) {
        append(restating, merging);
    }
    if (!restating.empty() && restating.size() <= 4 && restating.size() < slots.size()) {
        draft.remarks.report(
            Check::restates,
            fmt::format("{} {} the target {}. Unless that is known before the target is, scores would be too good: "
                        "leave it out with ReadOptions::ignore.",
                        series(restating), restating.size() > 1 ? "restate" : "restates", in_quotes(target.name)));
    }
    if (!separating.empty() && separating.size() <= 2) {
        draft.remarks.warnings.push_back(
            fmt::format("Each class has its own range of values in {}. If that is not known before the target is, "
                        "leave it out with ReadOptions::ignore.",
                        series(separating)));
    }
}

}  // namespace

void check_restating(Draft& draft) {
    // Each target takes a look at every column.
    constexpr std::size_t most_targets = 200;
    std::size_t seen = 0;
    draft.for_each_target([&](const Target& target) { ++seen <= most_targets ? check_target(draft, target) : void(); });
    if (seen > most_targets) {
        draft.remarks.notices.push_back(
            fmt::format("Only the first {} targets were checked for columns that restate them.", most_targets));
    }
}

}  // namespace foldspan::io
