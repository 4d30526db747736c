#include "models/trees/histograms.hpp"

#include "base/parallel.hpp"

#include <cmath>
#include <cstring>
#include <utility>

namespace foldspan::models::trees {
namespace {

using kernels::Histogram;
constexpr std::size_t width = kernels::histogram_width;

/// A level's own rows say little until it has about so many, and a cut of levels has as many more ways to fit noise.
constexpr double level_prior = 10;

/// Of cuts that only rounding tells apart, the earlier wins.
LeafSums::Cut better_of(const LeafSums::Cut& earlier, const LeafSums::Cut& later) {
    return later.gain > earlier.gain * (1 + 1e-9) ? later : earlier;
}

template <std::size_t Lanes>
void add_up(const GatheredRows& rows, std::size_t group, Histogram& histogram) {
    const BinSums* sums = rows.sums.data();
    for (const std::uint64_t bins : std::span(rows.bins[group]).first(rows.size)) {
        const BinSums own = *sums++;
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < Lanes; ++lane) {
            histogram.bins[bins >> 8 * lane & UINT8_MAX][lane] += own;
        }
    }
}

}  // namespace

HistogramSearch::HistogramSearch(const TreeProblem& problem, std::size_t min_leaf, double l2)
    : problem_(problem),
      l2_(l2),
      order_(first_indices(problem.ranks->variables.size())),
      sizes_(divided_up(order_.size(), width)),
      sums_(problem.split->train.size()) {
    const Ranks& ranks = *problem.ranks;
    const std::vector<std::size_t> sizes = mapped(order_.size(), [&](std::size_t variable) {
        return std::size_t{1} + std::ranges::max(std::span(&ranks.narrow[variable * ranks.rows], sums_.size()));
    });
    // A histogram costs as much as its longest variable, and more if any is a category.
    std::ranges::stable_sort(order_, std::greater(),
                             [&](Index i) { return std::pair(ranks.variables[i].is_category(), sizes[i]); });
    for (std::size_t place = 0; place < order_.size(); ++place) {
        sizes_[place / width] = std::max(sizes_[place / width], sizes[order_[place]]);
    }
    bins_ = ranks.by_rows(order_);
    scan_.count_bits =
        static_cast<int>(std::bit_width(sum_over(problem.split->counts, [](Index n) { return std::size_t{n}; })));
    scan_.least_count = static_cast<double>(min_leaf);
}

void HistogramSearch::start_tree(double share, std::uint64_t seed, double all_slopes, double all_curvature) {
    NodeRandom random(seed);
    ColumnDraw places(order_.size());
    is_drawn_.assign(sizes_.size(), {});
    for (const Index place : places.draw(share_of(share, order_.size()), random)) {
        is_drawn_[place / width].set(place % width);
    }
    per_slope_ = 0x1p50 / std::max(all_slopes, 1e-280);
    per_curvature_ = std::ldexp(1 / all_curvature, std::min(50, 62 - scan_.count_bits));
    constexpr double least_curvature = 1e-3;
    scan_.least_curvature = least_curvature * per_curvature_;
}

void HistogramSearch::gather(std::span<const Index> rows, GatheredRows& out, bool with_bins) const {
    out.size = rows.size();
    out.sums.resize(std::max(out.sums.size(), rows.size()));
    out.bins.resize(sizes_.size());
    std::ranges::for_each(out.bins, [&](auto& group) { group.resize(out.sums.size()); });
    const std::size_t groups = with_bins ? sizes_.size() : 0;
    const std::uint8_t* bins = bins_.data();
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::size_t later = rows[std::min(i + 24, rows.size() - 1)];
        __builtin_prefetch(&sums_[later]);
        __builtin_prefetch(bins + later * groups * width);
        __builtin_prefetch(bins + (later + 1) * groups * width);
        out.sums[i] = sums_[rows[i]];
        for (std::size_t group = 0, first = rows[i] * groups; group < groups; ++group) {
            std::memcpy(&out.bins[group][i], bins + (first + group) * width, width);
        }
    }
}

/// The bins that a scan takes in turn, after that of missing values. Rare levels count as missing.
std::vector<Index> HistogramSearch::scan_order(const LeafSums& leaf, std::size_t place) const {
    std::vector<Index> order = first_indices(sizes_[place / width]);
    order.erase(order.begin());
    if (is_category(place)) {
        const auto sums = [&](Index bin) { return leaf.histograms[place / width].bins[bin][place % width]; };
        std::erase_if(order, [&](Index bin) { return static_cast<double>(count_in(sums(bin))) < level_prior; });
        auto steps = mapped(order, [&](Index bin) { return std::pair(newton_step(sums(bin), level_prior), bin); });
        std::ranges::sort(steps);
        std::ranges::copy(std::views::values(steps), order.begin());
    }
    return order;
}

LeafSums::Cut HistogramSearch::best_cut(const LeafSums& leaf, std::size_t group) const {
    const std::size_t size = static_cast<double>(count_in(leaf.total)) < 2 * scan_.least_count ? 0 : sizes_[group];
    const std::size_t lanes = size > 0 ? std::bit_width(is_drawn_[group].to_ulong()) : 0;
    const Histogram* histogram = &leaf.histograms[group];
    kernels::BinScan scan = scan_;
    scan.total = leaf.total;
    Histogram sorted;  // NOLINT(cppcoreguidelines-pro-type-member-init): most groups never use it.
    bool has_missing = false;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        scan.l2[lane] = (l2_ + (is_category(group * width + lane) ? level_prior : 0)) * per_curvature_;
        if (is_category(group * width + lane)) {
            if (std::exchange(histogram, &sorted) != &sorted) {
                std::copy_n(leaf.histograms[group].bins.begin(), size, sorted.bins.begin());
            }
            const std::vector<Index> order = scan_order(leaf, group * width + lane);
            sorted.bins[0][lane] = leaf.total;
            for (std::size_t bin = 1; bin < size; ++bin) {
                sorted.bins[bin][lane] =
                    bin <= order.size() ? leaf.histograms[group].bins[order[bin - 1]][lane] : BinSums{};
                sorted.bins[0][lane] -= sorted.bins[bin][lane];
            }
        }
        has_missing = has_missing || histogram->bins[0][lane][1] != 0;
    }
    LeafSums::Cut best;
    for (std::size_t first = 0; first <= (has_missing ? 1U : 0U); ++first) {
        kernels::cut_kernels(problem_.context->cpu).scan_bins(*histogram, lanes, first, size, scan);
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const double gain = is_drawn_[group][lane] ? scan.gains[lane] : 0;
            best = better_of(best, {gain, group * width + lane, static_cast<std::size_t>(scan.cuts[lane]), first == 1});
        }
    }
    return best;
}

void HistogramSearch::examine(std::span<const GatheredRows> rows, LeafSums& leaf, LeafSums* sibling) {
    if (idle_.empty()) {
        idle_.emplace_back(sizes_.size());
    }
    leaf.histograms = std::move(idle_.back());
    idle_.pop_back();
    std::vector<LeafSums::Cut> cuts(sizes_.size());
    std::vector<LeafSums::Cut> other_cuts(sizes_.size());
    for_each_index(sizes_.size(), [&](std::size_t group) {
        problem_.context->throw_if_stopped();
        if (is_drawn_[group].none()) {
            return;
        }
        Histogram& own = leaf.histograms[group];
        std::memset(own.bins.data(), 0, sizes_[group] * sizeof own.bins[0]);
        // The last group may be half empty.
        const auto add = (is_drawn_[group] >> width / 2).any() ? add_up<width> : add_up<width / 2>;
        std::ranges::for_each(rows, [&](const GatheredRows& part) { add(part, group, own); });
        cuts[group] = best_cut(leaf, group);
        for (std::size_t bin = 0; sibling != nullptr && bin < sizes_[group]; ++bin) {
            auto& rest = sibling->histograms[group].bins[bin];
            std::ranges::transform(rest, own.bins[bin], rest.begin(), std::minus());
        }
        other_cuts[group] = sibling != nullptr ? best_cut(*sibling, group) : cuts[group];
    });
    leaf.cut = std::accumulate(cuts.begin(), cuts.end(), LeafSums::Cut(), better_of);
    if (sibling != nullptr) {
        sibling->cut = std::accumulate(other_cuts.begin(), other_cuts.end(), LeafSums::Cut(), better_of);
    }
}

void HistogramSearch::release(LeafSums& leaf) {
    if (!leaf.histograms.empty()) {
        idle_.push_back(std::exchange(leaf.histograms, {}));
    }
}

std::pair<std::bitset<kernels::bin_count>, BinSums> HistogramSearch::right_of(const LeafSums& leaf) const {
    const std::vector<Index> order = scan_order(leaf, leaf.cut.place);
    std::array<std::bitset<kernels::bin_count>, 2> sides;
    std::array<BinSums, 2> sums{};
    for (std::size_t i = 0; i < order.size(); ++i) {
        const std::size_t side = i < leaf.cut.last ? 0 : 1;
        sides[side].set(order[i]);
        sums[side] += leaf.histograms[leaf.cut.place / width].bins[order[i]][leaf.cut.place % width];
    }
    const bool has_missing = count_in(sums[0] + sums[1]) < count_in(leaf.total);
    const bool missing_right = has_missing ? leaf.cut.missing_right : count_in(sums[1]) > count_in(sums[0]);
    return missing_right ? std::pair(~sides[0], leaf.total - sums[0]) : std::pair(sides[1], sums[1]);
}

}  // namespace foldspan::models::trees
