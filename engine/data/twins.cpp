#include "base/checksum.hpp"
#include "data/profile.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

namespace foldspan::data {
namespace {

/// For each of `rows`, the first of them with the same values in `count` columns from `first`.
std::vector<Index> first_equal_rows(Features features, std::span<const Index> rows, std::size_t first,
                                    std::size_t count) {
    const std::vector<std::uint64_t> hashes = std::visit(
        [&](const auto* values) {
            return mapped(rows, [&](Index row) {
                return hash_bytes(
                    {reinterpret_cast<const char*>(values + row * features.cols + first), count * sizeof(*values)});
            });
        },
        features.data);
    // Open addressing, since a node for each of a million rows would cost a tenth of reading them.
    constexpr Index vacant = ~Index{0};
    std::vector<Index> slots(std::bit_ceil(2 * rows.size() + 1), vacant);
    return mapped(rows.size(), [&](std::size_t i) {
        std::size_t slot = hashes[i] & (slots.size() - 1);
        while (slots[slot] != vacant && hashes[slots[slot]] != hashes[i]) {
            slot = (slot + 1) & (slots.size() - 1);
        }
        slots[slot] = std::min(slots[slot], static_cast<Index>(i));
        return rows[slots[slot]];
    });
}

double pairs_among(std::size_t count) { return static_cast<double>(count) * (static_cast<double>(count) - 1) / 2; }

/// The chance that two of the values are equal. Where none are, it is that of one pair.
double tie_rate(std::vector<double> values) {
    std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, HUGE_VAL);
    std::ranges::sort(values);
    double ties = 1;
    for (auto first = values.begin(); first != values.end();) {
        const auto end = std::upper_bound(first, values.end(), *first);
        ties += pairs_among(static_cast<std::size_t>(end - std::exchange(first, end)));
    }
    return ties / (pairs_among(values.size()) + 1);
}

/// How many pairs of rows would be equal by chance. Discrete columns count for little, since they go together.
double pairs_by_chance(Features features) {
    const Matrix sample = gather(features, spread_indices(features.rows, 512), spread_indices(features.cols, 256));
    std::vector<Index> distinct = first_equal_rows(sample.view(), first_indices(sample.rows()), 0, sample.cols());
    sort_distinct(distinct);
    std::vector<double> surprises;
    double discrete = 0;
    for (std::size_t col = 0; col < sample.cols(); ++col) {
        const double rate = tie_rate(mapped(distinct, [&](Index row) { return sample[row][col]; }));
        (rate < 0.2 ? surprises.emplace_back() : discrete) -= std::log(rate);
    }
    // Distinct rows hide the ties of a column that stands alone.
    const double measured = surprises.size() > 1 ? std::accumulate(surprises.begin(), surprises.end(), 0.0) : 0;
    return pairs_among(features.rows) * std::exp(-measured - discrete / 10);
}

/// Some of the columns that have more than a few values, in standard deviations. A gap is 0.
std::vector<std::vector<double>> standardised(Features features, std::span<const Index> rows) {
    const Matrix sample = gather(features, rows, spread_indices(features.cols, 48));
    std::vector<std::vector<double>> columns;
    for (std::size_t col = 0; col < sample.cols(); ++col) {
        std::vector<double> values = mapped(sample.rows(), [&](std::size_t row) { return sample[row][col]; });
        std::set<double> some;
        double mean = 0;
        double count = 0;
        for (const double value : values) {
            if (!std::isnan(value)) {
                mean += (value - mean) / ++count;
                some.insert(some.size() < 6 ? value : *some.begin());
            }
        }
        std::ranges::transform(values, values.begin(),
                               [&](double value) { return std::isnan(value) ? 0 : value - mean; });
        const double deviation =
            std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / count);
        if (some.size() == 6 && std::isnormal(deviation)) {
            columns.push_back(mapped(values, [&](double value) { return value / deviation; }));
        }
    }
    return columns;
}

/// All rows, or of many those that are highest in a few columns, from the top down. Twins fall on one side of that
/// cut, as they would not in a random sample.
std::vector<Index> rows_to_search(Features features) {
    constexpr std::size_t most = 4096;
    if (features.rows <= most) {
        return first_indices(features.rows);
    }
    const std::size_t count = std::min<std::size_t>(features.cols, 4);
    std::vector<std::pair<double, Index>> depths = mapped(features.rows, [&](std::size_t row) {
        const double sum =
            sum_over(count, [&](std::size_t k) { return features.at(row, (features.cols - count) / 2 + k); });
        return std::pair(std::isnan(sum) ? HUGE_VAL : -sum, static_cast<Index>(row));
    });
    std::ranges::partial_sort(depths, depths.begin() + most);
    return mapped(most, [&](std::size_t i) { return depths[i].second; });
}

/// How many of the nearest lie within a third of the distance of the next; 0 if there is no such gap.
std::size_t count_twins(std::vector<std::pair<double, Index>>& squares, std::size_t most) {
    const std::size_t nearest = std::min(most + 1, squares.size());
    std::ranges::partial_sort(squares, squares.begin() + static_cast<std::ptrdiff_t>(nearest));
    for (std::size_t count = 1; count < nearest; ++count) {
        if (squares[count].first > 9 * squares[count - 1].first) {
            return count;
        }
    }
    return 0;
}

double deviation_of(const std::vector<double>& values) {
    const auto count = static_cast<double>(values.size());
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    return std::sqrt(sum_over(values, [&](double value) { return (value - mean) * (value - mean); }) / count);
}

}  // namespace

std::vector<Index> find_copies(Features features) {
    // A few values clear most rows, and the rest of those is never read.
    const std::size_t glimpse = std::min<std::size_t>(8, features.cols);
    std::vector<Index> firsts =
        first_equal_rows(features, first_indices(features.rows), (features.cols - glimpse) / 2, glimpse);
    std::vector<Index> sizes(features.rows);
    std::ranges::for_each(firsts, [&](Index first) { ++sizes[first]; });
    const std::vector<Index> alike = indices_where(features.rows, [&](Index row) { return sizes[firsts[row]] > 1; });
    // More equal rows than this are a common kind of row, such as one of zeros.
    constexpr std::size_t most_copies = 20;
    const double needed = alike.empty() ? HUGE_VAL : 1000 * pairs_by_chance(features);
    if (needed > static_cast<double>(most_copies * alike.size())) {
        return {};
    }

    const std::vector<Index> equal = first_equal_rows(features, alike, 0, features.cols);
    std::ranges::fill(sizes, 0);
    std::ranges::for_each(equal, [&](Index first) { ++sizes[first]; });
    double pairs = 0;
    for (std::size_t i = 0; i < alike.size(); ++i) {
        const bool is_copy = sizes[equal[i]] <= most_copies;
        firsts[alike[i]] = is_copy ? equal[i] : alike[i];
        pairs += is_copy ? (sizes[equal[i]] - 1) / 2.0 : 0;
    }
    return pairs > needed ? firsts : std::vector<Index>();
}

bool has_near_twins(Features features, const Labels& labels, std::size_t training_rows) {
    const std::vector<Index> rows = rows_to_search(features);
    const auto columns = standardised(features, rows);
    const std::vector<double> targets = gather(labels.targets, rows);
    const double tolerance = labels.classes > 0 ? 0 : deviation_of(targets) / 4;
    const std::vector<Index> askers = indices_where(rows.size() / (rows.size() < features.rows ? 4 : 1),
                                                    [&](Index i) { return rows[i] >= training_rows; });
    const std::vector<Index> asked = spread_indices(askers.size(), 64);
    if (columns.size() < 3 || asked.size() < 10) {
        return false;
    }
    const auto has_twin = [&](Index place) {
        const Index own = askers[place];
        std::vector<double> sums(rows.size());
        for (const std::vector<double>& column : columns) {
            const auto add = [centre = column[own]](double sum, double x) { return sum + (x - centre) * (x - centre); };
            std::ranges::transform(sums, column, sums.begin(), add);
        }
        std::vector<std::pair<double, Index>> squares;
        for (Index i = 0; i < rows.size(); ++i) {
            if (sums[i] > 0 && labels.units[rows[i]] != labels.units[rows[own]] &&
                (training_rows == 0 || rows[i] < training_rows)) {
                squares.emplace_back(sums[i], i);
            }
        }
        // A tight class, or a few tight clusters, are no replicates.
        const std::size_t kinds = std::max<std::size_t>(10, 2 * labels.classes);
        return count_twins(squares, std::min<std::size_t>(32, (squares.size() + 1) / kinds)) > 0 &&
               std::abs(targets[squares.front().second] - targets[own]) <= tolerance;
    };
    // Rows along a single line, the worst case, show such a gap about 45% of the time.
    const auto count = static_cast<double>(asked.size());
    const double needed = std::min(0.45 + 2.2 / std::sqrt(count), 1.0);
    return static_cast<double>(std::ranges::count_if(asked, has_twin)) >= needed * count;
}

bool are_alike(Features features, std::span<const std::pair<Index, Index>> pairs) {
    std::vector<Index> rows;
    for (const Index pair : spread_indices(pairs.size(), 256)) {
        rows.insert(rows.end(), {pairs[pair].first, pairs[pair].second});
    }
    const auto columns = standardised(features, rows);
    const std::size_t count = rows.size() / 2;
    const double squares = sum_over(columns, [&](const std::vector<double>& column) {
        return sum_over(count, [&](std::size_t pair) { return std::pow(column[2 * pair] - column[2 * pair + 1], 2); });
    });
    // Unrelated rows give 2.
    return columns.size() >= 5 && squares < 0.5 * static_cast<double>(columns.size() * count);
}

std::vector<std::pair<Index, Index>> repeats_in(std::span<const Index> codes, std::size_t kinds) {
    std::vector<Index> firsts(kinds, ~Index{0});
    std::vector<std::pair<Index, Index>> pairs;
    for (Index row = 0; row < codes.size(); ++row) {
        if (codes[row] < kinds && firsts[codes[row]] < row) {
            pairs.emplace_back(row, firsts[codes[row]]);
        } else if (codes[row] < kinds) {
            firsts[codes[row]] = row;
        }
    }
    return pairs;
}

bool share_targets(std::span<const double> targets, std::span<const std::pair<Index, Index>> pairs) {
    const auto differing = static_cast<double>(
        std::ranges::count_if(pairs, [&](const auto& pair) { return targets[pair.first] != targets[pair.second]; }));
    const double by_chance =
        static_cast<double>(pairs.size()) * (1 - tie_rate(gather(targets, spread_indices(targets.size(), 1000))));
    return by_chance >= 5 && differing <= by_chance / 5;
}

}  // namespace foldspan::data
