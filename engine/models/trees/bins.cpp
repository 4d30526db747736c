#include "models/trees/bins.hpp"

#include "base/parallel.hpp"

#include <cmath>
#include <utility>

namespace foldspan::models::trees {
namespace {

/// For values in order, with these counts: their bins from 1, of about equal counts. A common value gets its own.
std::vector<std::uint16_t> deal(std::span<const Index> counts, std::size_t bins) {
    std::size_t rows = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
    std::size_t values = counts.size() - static_cast<std::size_t>(std::ranges::count(counts, 0));
    std::size_t filled = 0;
    std::uint16_t bin = 1;
    return mapped(counts, [&](Index count) {
        const std::size_t open = bins - bin + 1;
        if (count > 0 && filled > 0 && open > 1 && ((2 * filled + count) * open > 2 * rows || values < open)) {
            rows -= std::exchange(filled, 0);
            ++bin;
        }
        filled += count;
        values -= count > 0 ? 1 : 0;
        return bin;
    });
}

/// Fills `edges`, and returns the bin of each rank.
std::vector<std::uint16_t> bin_numbers(const TreeProblem& problem, std::size_t column, const auto* ranks,
                                       std::size_t bins, std::vector<double>& edges) {
    std::vector<Index> counts(problem.ranks->rows + 1);
    std::vector<Index> rows(counts.size());
    for (std::size_t i = 0; const Index row : problem.split->train) {
        counts[ranks[row]] += problem.split->counts[i++];
        rows[ranks[row]] = row;
    }
    counts[0] = 0;
    std::vector<std::uint16_t> by_rank = deal(counts, bins);
    for (std::size_t rank = 1, last = 0; rank < counts.size(); ++rank) {
        if (by_rank[rank] != by_rank[last]) {
            edges.push_back(threshold_between(problem.value(rows[last], column), problem.value(rows[rank], column)));
        }
        last = counts[rank] > 0 ? rank : last;
    }
    by_rank[0] = 0;
    return by_rank;
}

/// Each level's mean deviation from the mean target; for classes, along the direction in which levels differ most.
std::vector<double> level_scores(const RowWeights& rows, std::span<const Index> counts, const auto* levels) {
    const bool has_classes = rows.labels().classes > 0;
    Matrix sums(counts.size(), has_classes ? rows.labels().classes : 1);
    std::vector<double> means(sums.cols());
    for (std::size_t i = 0; i < rows.rows().size(); ++i) {
        const double term = rows.weight(i) * (has_classes ? 1 : rows.target(i));
        sums[levels[rows.rows()[i]]][rows.group(i)] += term;
        means[rows.group(i)] += term / rows.total();
    }
    const auto deviation = [&](std::size_t level, std::size_t k) { return sums[level][k] - counts[level] * means[k]; };
    std::vector<double> direction =
        mapped(sums.cols(), [](std::size_t k) { return std::sqrt(static_cast<double>(k) + 1); });
    std::vector<double> scores;
    constexpr int power_iterations = 20;
    for (int step = 0; step < power_iterations; ++step) {
        scores = mapped(counts.size(), [&](std::size_t level) {
            return sum_over(sums.cols(), [&](std::size_t k) { return deviation(level, k) * direction[k]; }) /
                   (counts[level] + 1.0);
        });
        const double size = most_of(scores, [](double score) { return std::abs(score) + 1e-300; });
        direction = mapped(sums.cols(), [&](std::size_t k) {
            return sum_over(counts.size(),
                            [&](std::size_t level) { return deviation(level, k) * (scores[level] / size); });
        });
    }
    return scores;
}

/// The bin of each level. One that no training row has counts as missing, or if levels are ordered as average.
std::vector<std::uint16_t> bin_levels(const RowWeights& rows, std::size_t width, const auto* levels, Levels kind) {
    std::vector<Index> counts(width + 1);
    for (std::size_t i = 0; const Index row : rows.rows()) {
        counts[levels[row]] += rows.counts()[i++];
    }
    const std::vector<double> keys = kind == Levels::ordered ? level_scores(rows, counts, levels)
                                                             : mapped(counts, [](Index count) { return -1.0 * count; });
    counts[0] = kind == Levels::ordered ? counts[0] : 0;
    std::vector<Index> order = first_indices(counts.size());
    std::ranges::stable_sort(order, {}, [&](Index level) { return std::pair(keys[level], counts[level] == 0); });
    std::vector<std::uint16_t> bins(counts.size());
    for (std::size_t i = 0; const std::uint16_t bin : deal(gather<Index>(counts, order), most_bins)) {
        const Index level = order[i++];
        bins[level] = kind == Levels::ordered || counts[level] > 0 ? bin : 0;
    }
    return bins;
}

}  // namespace

std::uint16_t Binning::bin_of(std::size_t variable, std::span<const double> row) const {
    const std::vector<double>& table = tables[variable];
    if (variables[variable].is_category()) {
        return static_cast<std::uint16_t>(table[variables[variable].level_in(row.data())]);
    }
    // A binary search without branches, whose outcomes cannot be foreseen.
    const double value = row[variables[variable].first];
    std::size_t bin = std::isnan(value) ? 0 : 1;
    for (std::size_t step = std::bit_floor(table.size()); step > 0; step /= 2) {
        const std::size_t edge = std::min(bin + step, table.size() + 1) - 1;
        bin = value > table[std::max<std::size_t>(edge, 1) - 1] ? edge + 1 : bin;
    }
    return static_cast<std::uint16_t>(bin);
}

void Binning::save(Operator& saved) const {
    for (std::size_t i = 0; i < variables.size(); ++i) {
        saved.arrays["widths"].push_back(static_cast<double>(variables[i].width));
        saved.arrays["table_sizes"].push_back(static_cast<double>(tables[i].size()));
        append(saved.arrays["tables"], tables[i]);
    }
}

Binning Binning::load(const Operator& saved, std::size_t columns) {
    const std::vector<Index> widths = saved.indices("widths", columns + 1);
    const std::vector<Index> sizes = saved.indices("table_sizes", columns + kernels::bin_count);
    const auto total = [](const std::vector<Index>& list) { return std::accumulate(list.begin(), list.end(), 0UL); };
    saved.require(total(widths) == columns && sizes.size() == widths.size(), "widths");
    auto next = saved.array("tables", total(sizes)).begin();
    Binning binning;
    for (std::size_t i = 0, first = 0; i < widths.size(); first += widths[i++]) {
        const std::vector<double>& table = binning.tables.emplace_back(next, next + sizes[i]);
        const auto is_bin = [](double bin) { return bin >= 0 && bin <= most_bins; };
        saved.require(widths[i] > 1 ? sizes[i] == widths[i] + 1 && std::ranges::all_of(table, is_bin)
                                    : widths[i] == 1 && sizes[i] < most_bins,
                      "tables");
        binning.variables.push_back({first, widths[i]});
        next += sizes[i];
    }
    return binning;
}

BinnedProblem::BinnedProblem(const TreeProblem& problem, std::size_t bins, Levels levels)
    : binning{problem.ranks->variables, std::vector<std::vector<double>>(problem.ranks->variables.size())},
      labels_(problem.labels, problem.split->train),
      split_{first_indices(problem.split->train.size()), problem.split->counts},
      context_(problem.context) {
    const RowWeights rows(without_weights(problem.labels), *problem.split);
    const std::size_t trained = split_.train.size();
    split_.test =
        mapped(problem.queries.size(), [&](std::size_t query) { return static_cast<Index>(trained + query); });
    bins_.rows = trained + problem.queries.size();
    bins_.variables = binning.variables;
    bins_.narrow.resize(bins_.rows * bins_.variables.size());
    for_each_index(bins_.variables.size(), [&](std::size_t index) {
        context_->throw_if_stopped();
        const Variable& variable = bins_.variables[index];
        std::vector<double>& table = binning.tables[index];
        problem.ranks->with_variable(index, [&](const auto* ranks) {
            const auto by_rank = variable.is_category() ? bin_levels(rows, variable.width, ranks, levels)
                                                        : bin_numbers(problem, variable.first, ranks, bins, table);
            table.insert(table.end(), by_rank.begin(), variable.is_category() ? by_rank.end() : by_rank.begin());
            std::ranges::transform(rows.rows(), &bins_.narrow[index * bins_.rows],
                                   [&](Index row) { return by_rank[ranks[row]]; });
        });
    });
    for_each_chunk(problem.queries.size(), 1024, [&](std::size_t first, std::size_t end) {
        Matrix copy;
        for (std::size_t query = first; query < end; ++query) {
            const std::span<const double> row = problem.features.row(problem.queries[query], copy);
            for (std::size_t index = 0; index < bins_.variables.size(); ++index) {
                bins_.narrow[index * bins_.rows + trained + query] = binning.bin_of(index, row);
            }
        }
    });
}

}  // namespace foldspan::models::trees
