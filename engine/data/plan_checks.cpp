#include "base/checksum.hpp"
#include "base/text.hpp"
#include "data/checks.hpp"
#include "data/inspection.hpp"
#include "data/profile.hpp"

#include <cmath>
#include <unordered_map>

// The checks that are made before a run; most need to know how the rows will be split.

namespace foldspan::data {
namespace {

/// Intervals and kernels take fourth powers, which round to zero not far below this.
constexpr double least_magnitude = 1e-70;

bool is_tiny(Features values, std::size_t col) {
    bool has_size = false;
    for (std::size_t row = 0; row < values.rows; ++row) {
        const double size = std::abs(values.at(row, col));
        if (size >= least_magnitude) {
            return false;
        }
        has_size = has_size || size > 0;
    }
    return has_size;
}

/// Reports the first feature that is too small, beside others that are not.
void check_tiny_features(const Dataset& data, Remarks& remarks) {
    const auto tiny = indices_where(data.matrix().cols, [&](Index col) { return is_tiny(features_of(data), col); });
    if (!tiny.empty()) {
        check_magnitudes(data);
        const std::vector<std::string>& names = data.source().features;
        remarks.report(Check::tiny,
                       fmt::format("The values of feature {} are all below {} in size, so models may take it for a "
                                   "constant. Multiply it, and any like it, by a power of ten.",
                                   names.empty() ? std::to_string(tiny.front() + 1) : in_quotes(names[tiny.front()]),
                                   least_magnitude));
    }
}

/// Joins the units of rows that are copies.
Dataset with_copies_together(const Dataset& data, Remarks& remarks) {
    const Observations& rows = data.observations();
    const std::vector<Index> originals = remarks.findings.accepted[static_cast<std::size_t>(Check::copies)]
                                             ? std::vector<Index>()
                                             : find_copies(features_of(data));
    std::vector<Index> parents = first_indices(originals.empty() ? 0 : rows.unit_count());
    const auto root = [&](Index row) {
        Index unit = rows.units[row];
        while (parents[unit] != unit) {
            unit = parents[unit] = parents[parents[unit]];
        }
        return unit;
    };
    std::vector<Index> copies;
    for (Index row = 0; row < originals.size(); ++row) {
        const Index own = root(row);
        if (const Index other = root(originals[row]); own != other) {
            parents[std::max(own, other)] = std::min(own, other);
            copies.push_back(row);
        }
    }
    if (copies.empty()) {
        return data;
    }
    const std::string finding = fmt::format(
        "{} the features of an earlier row, as row {} repeats row {} (counted from 0). {}",
        counted(copies.size(), "row repeats", "rows repeat"), rows.row_numbers[copies.front()],
        rows.row_numbers[originals[copies.front()]],
        remarks.findings.is_checked ? "Copies stay together in every split."
                                    : "If they are copies of one sample, scores are too good: put them in one group.");
    if (!remarks.report(Check::copies, finding)) {
        return data;
    }
    return data.grouped_by(mapped(originals.size(), [&](std::size_t row) {
        const Index unit = root(static_cast<Index>(row));
        return rows.groups.empty() ? fmt::format("row {}", rows.row_numbers[unit]) : rows.groups[unit];
    }));
}

Dataset in_order_of_dates(const Dataset& data, Remarks& remarks) {
    const std::vector<DateColumn>& dates = remarks.findings.dates;
    if (dates.empty() || !data.observations().times.empty() || !remarks.acts_on(Check::dates)) {
        return data;
    }
    const std::vector<double> times =
        dates.size() == 1 ? dates.front().times(first_indices(data.matrix().rows)) : std::vector<double>();
    if (times.empty()) {
        remarks.report(Check::times,
                       fmt::format("Forward splits would follow the order of the rows, and not the dates in {}. "
                                   "Name the column that orders them with ReadOptions::time.",
                                   listed(mapped(dates, &DateColumn::name))));
        return data;
    }
    if (std::ranges::adjacent_find(times, std::greater_equal()) == times.end()) {
        return data;
    }
    remarks.report(Check::dates, fmt::format("Forward splits follow the dates in {}.", in_quotes(dates.front().name)));
    return data.ordered_by(times);
}

/// How alike the targets of neighbours in `order` are: 0 by chance, and 1 if equal. Also the number of neighbours.
std::pair<double, double> likeness_of_neighbours(const Labels& labels, std::span<const Index> order) {
    const auto distance = [&](Index a, Index b) {
        const double difference = labels.targets[a] - labels.targets[b];
        return labels.classes > 0 ? static_cast<double>(difference != 0) : difference * difference;
    };
    double near = 0;
    double far = 0;
    double count = 0;
    constexpr std::size_t partners = 32;
    for (std::size_t i = 1; i < order.size(); ++i) {
        if (labels.units[order[i]] != labels.units[order[i - 1]]) {
            near += distance(order[i], order[i - 1]);
            far += sum_over(partners, [&](std::size_t k) {
                return distance(order[i], order[(i + k * order.size() / partners) % order.size()]);
            });
            ++count;
        }
    }
    return {1 - near * partners / far, count};
}

/// Reports ids such as s00_1 and s00_2, whose stems tell the target. Returns whether it found any.
bool check_stems(const Dataset& data, Remarks& remarks) {
    const std::vector<std::string>& ids = data.source().ids;
    const Labels labels = data.observations().labels();
    const std::size_t mark = ids.empty() ? std::string::npos : ids.front().find_last_of("_-. ");
    // Where groups repeat, the samples are known, and a stem is some wider unit such as their supplier.
    if (mark == std::string::npos || 2 * data.observations().unit_count() <= ids.size()) {
        return false;
    }
    const char separator = ids.front()[mark];
    std::unordered_map<std::string_view, Index> stems;
    const std::vector<Index> codes =
        mapped(std::span(ids).first(std::min<std::size_t>(ids.size(), 50'000)), [&](std::string_view id) {
            return stems.try_emplace(id.substr(0, id.rfind(separator)), stems.size()).first->second;
        });
    auto pairs = repeats_in(codes, stems.size());
    std::erase_if(pairs, [&](const auto& pair) { return labels.units[pair.first] == labels.units[pair.second]; });
    if (stems.size() < std::max<std::size_t>(8, 3 * labels.classes) || codes.size() > 10 * stems.size() ||
        2 * pairs.size() < stems.size() || !share_targets(labels.targets, pairs)) {
        return false;
    }
    const auto parts = std::ranges::count(ids.front(), separator);
    return remarks.report(
        Check::twins,
        fmt::format("Ids such as {} and {} differ only in their last part, and have one target. If they are "
                    "replicates, scores would be too good. Keep them together with ReadOptions::group = {}{}, or if "
                    "the rows are independent give ReadOptions::group = none.",
                    in_quotes(ids[pairs.front().second]), in_quotes(ids[pairs.front().first]),
                    in_quotes(remarks.findings.id_column + (parts > 1 ? fmt::format(":1..{}", parts) : ":1")),
                    separator == '_' ? "" : fmt::format(" and FileFormat::name_separator = '{}'", separator)));
}

}  // namespace

void check_magnitudes(const Dataset& data) {
    const std::vector<double>& targets = data.observations().targets;
    const Features features = features_of(data);
    const bool is_target = is_tiny({targets.data(), targets.size(), 1}, 0);
    refuse_if(is_target || is_tiny({features.data, features.rows * features.cols, 1}, 0),
              "{} below {} in size, too small to compute with. Multiply them by a power of ten.",
              is_target ? "the targets are all" : "the features are all", least_magnitude);
}

std::string find_drift(const Dataset& data, const Findings& findings) {
    if (findings.dates.empty() || !data.observations().times.empty()) {
        return {};
    }
    const std::vector<Index> rows = spread_indices(data.matrix().rows, 2000);
    for (const DateColumn& column : findings.dates) {
        const std::vector<double> times = column.times(rows);
        std::vector<Index> order = first_indices(rows.size());
        if (!times.empty()) {
            // A file may be sorted by its target within each day.
            std::ranges::sort(order, {}, [&](Index i) { return std::pair(times[i], hash_bytes(std::to_string(i))); });
        }
        const auto [likeness, count] = likeness_of_neighbours(data.observations().labels(), gather<Index>(rows, order));
        if (likeness > 0.3 && likeness * std::sqrt(count) > 4.5) {
            return fmt::format(
                "The target drifts along the dates in {}, so shuffled folds would train on the future and score too "
                "well. Name a plan: Request::forward tests on later rows, and Request::folds shuffles them.",
                in_quotes(column.name));
        }
    }
    return {};
}

Dataset mended_for(const Dataset& data, bool runs_forward) {
    Remarks remarks(data.source());
    check_tiny_features(data, remarks);
    const Dataset ordered = runs_forward ? in_order_of_dates(data, remarks) : data;
    const Dataset grouped = data.matrix().cols > 0 ? with_copies_together(ordered, remarks) : ordered;
    return grouped.with_source(remarks.applied_to(data.source()));
}

Dataset checked_for(const Dataset& data, const Plan& plan) {
    const bool runs_forward = std::holds_alternative<Forward>(plan);
    Dataset mended = mended_for(data, runs_forward);
    if (const auto* test = std::get_if<TestSet>(&plan)) {
        return join_test_set(mended, test->data);
    }
    Remarks remarks(mended.source());
    // Neighbours in time are alike, and splits that run forward keep them apart.
    if (runs_forward || !remarks.findings.is_checked || !data.observations().times.empty()) {
        return mended;
    }
    const auto* folds = std::get_if<KFold>(&plan);
    if (const std::string drift =
            folds != nullptr && folds->folds == KFold().folds ? find_drift(mended, remarks.findings) : "";
        !drift.empty()) {
        remarks.report(Check::drift, drift);
    }
    if (remarks.acts_on(Check::twins) && !check_stems(mended, remarks) &&
        has_near_twins(features_of(mended), mended.observations().labels())) {
        remarks.report(Check::twins,
                       "Nearly every row has a near twin with the same target. If those are replicates, scores would "
                       "be too good. Name the column of their samples with ReadOptions::group, or if the rows are "
                       "independent give ReadOptions::group = none.");
    }
    return mended.with_source(remarks.applied_to(mended.source()));
}

}  // namespace foldspan::data
