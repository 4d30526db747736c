// The searches for a tree's cut, with one column in each SIMD lane. The exact one gathers keys of (rank, sample), sorts
// the lanes, then scans them with running sums in double precision.
#include "kernels/cuts.hpp"
#include "kernels/per_level/lane_sort.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#if defined(__AVX2__)
#include <immintrin.h>
#endif

namespace foldspan::kernels {
namespace {

#if defined(__AVX2__)
constexpr std::size_t vector_bytes = 32;
#else
constexpr std::size_t vector_bytes = 16;
#endif
constexpr std::size_t scan_lanes = vector_bytes / sizeof(double);

using Doubles [[gnu::vector_size(vector_bytes)]] = double;
using Mask [[gnu::vector_size(vector_bytes)]] = std::int64_t;
using Bits [[gnu::vector_size(vector_bytes)]] = std::uint64_t;
using Pair [[gnu::vector_size(16)]] = double;

/// The upper half of a key is a rank, and the lower half a sample's place in its node.
template <class Key>
struct Keys {
    using Vector [[gnu::vector_size(vector_bytes)]] = Key;
    using Scanned [[gnu::vector_size(scan_lanes * sizeof(Key))]] = Key;
    static constexpr std::size_t lanes = vector_bytes / sizeof(Key);
    static constexpr unsigned half_bits = 4 * sizeof(Key);
    static constexpr Key place_mask = (Key{1} << half_bits) - 1;
};

/// The best cut in each lane. A gain is negative if there is none.
struct LaneCuts {
    std::array<double, Keys<std::uint32_t>::lanes> gains;
    std::array<std::uint64_t, Keys<std::uint32_t>::lanes> lefts;
};

template <class Vector>
Vector load(const void* source) {
    Vector vector;
    std::memcpy(&vector, source, sizeof vector);
    return vector;
}

/// Spare lanes repeat the last column.
template <class Key, class Rank, std::size_t... Lane>
void gather_keys(const CutSearch& node, const Rank* ranks, const Index* columns, std::size_t count,
                 std::index_sequence<Lane...> /*lanes*/) {
    using Vector = typename Keys<Key>::Vector;
    constexpr bool by_rows = sizeof(Rank) == 1;
    const std::array<const Rank*, sizeof...(Lane)> starts{
        (ranks + columns[std::min(Lane, count - 1)] * (by_rows ? 1 : node.rows))...};
    const std::size_t step = by_rows ? node.row_bytes : 1;
    const TreeSample* samples = node.samples;
    const std::size_t size = node.size;
    auto* keys = static_cast<Vector*>(node.keys);
    Vector place{};
    for (std::size_t i = 0; i < size; ++i, place += 1) {
        const std::size_t row = samples[i].row * step;
        keys[i] = Vector{starts[Lane][row]...} << Keys<Key>::half_bits | place;
    }
}

/// Adds the two halves of each lane's pair to two running sums.
template <class Vector>
[[gnu::always_inline]] inline void add_pairs(const auto& pair, Vector& first, Vector& second) {
#if defined(__AVX2__)
    const Vector even = __builtin_shufflevector(pair(0), pair(2), 0, 1, 2, 3);
    const Vector odd = __builtin_shufflevector(pair(1), pair(3), 0, 1, 2, 3);
    first += __builtin_shufflevector(even, odd, 0, 4, 2, 6);
    second += __builtin_shufflevector(even, odd, 1, 5, 3, 7);
#else
    first += __builtin_shufflevector(pair(0), pair(1), 0, 2);
    second += __builtin_shufflevector(pair(0), pair(1), 1, 3);
#endif
}

/// The squared length of the summed deviations. Over all classes they add up to 0, which gives the one left out.
template <class Number, std::size_t Width>
[[gnu::always_inline]] inline Number squared_deviation(const std::array<Number, Width>& sums) {
    Number squares = sums[1] * sums[1];
    Number total = sums[1];
#pragma GCC unroll 16
    for (std::size_t channel = 2; channel < Width; ++channel) {
        squares += sums[channel] * sums[channel];
        total += sums[channel];
    }
    return Width == 2 ? squares : squares + total * total;
}

/// The ranks of the keys that are scanned together, each in 64 bits.
template <class Key>
[[gnu::always_inline]] inline Mask ranks_at(const Key* keys) {
    const auto ranks = load<typename Keys<Key>::Scanned>(keys) >> Keys<Key>::half_bits;
    if constexpr (sizeof(Key) == sizeof(double)) {
        return std::bit_cast<Mask>(ranks);
    } else {
#if defined(__AVX2__)
        // g++ 12 makes three instructions of the portable form.
        return std::bit_cast<Mask>(_mm256_cvtepu32_epi64(std::bit_cast<__m128i>(ranks)));
#else
        return __builtin_convertvector(ranks, Mask);
#endif
    }
}

/// How many sorted keys at least tie with the first in every scanned lane. Sparse columns start with a long run.
template <class Key>
std::size_t leading_ties(const Key* keys, std::size_t size) {
    const auto all_tie = [&](std::size_t i) {
        Key differences = 0;
        for (std::size_t lane = 0; lane < scan_lanes; ++lane) {
            differences |= keys[lane] ^ keys[i * Keys<Key>::lanes + lane];
        }
        return differences <= Keys<Key>::place_mask;
    };
    constexpr std::size_t worthwhile = 8;
    if (size <= worthwhile || !all_tie(worthwhile)) {
        return 1;
    }
    std::size_t last = 0;
    for (std::size_t step = std::bit_floor(size); step > 1; step /= 2) {
        const std::size_t next = std::min(last + step, size - 1);
        last = all_tie(next) ? next : last;
    }
    return last + 1;
}

/// Both Gini impurity and variance fall by |summed deviations on one side|^2 / (left weight x right weight), times a
/// factor that is the same throughout the node. The scan runs from the top down, and so can skip the leading ties.
template <class Key, std::size_t Width>
void scan_channels(const CutSearch& node, std::size_t first, LaneCuts& cuts) {
    const Key* keys = static_cast<const Key*>(node.keys) + first;
    constexpr std::size_t lanes = Keys<Key>::lanes;
    const double* channels = node.channels;
    std::array<Doubles, Width> sums{};
    const auto add = [&](const Key* sorted) {
        std::array<const double*, scan_lanes> samples{};
#pragma GCC unroll 4
        for (std::size_t lane = 0; lane < scan_lanes; ++lane) {
            samples[lane] = channels + (sorted[lane] & Keys<Key>::place_mask) * Width;
        }
#pragma GCC unroll 8
        for (std::size_t channel = 0; channel < Width; channel += 2) {
            add_pairs([&](std::size_t lane) { return load<Pair>(samples[lane] + channel); }, sums[channel],
                      sums[channel + 1]);
        }
    };

    const std::size_t most_left = node.size - node.min_leaf;
    const std::size_t least_left = std::max(node.min_leaf, leading_ties(keys, node.size));
    for (std::size_t i = node.size - 1; i > most_left; --i) {
        add(keys + i * lanes);
    }
    Doubles bar = Doubles{} - 1;
    Mask best_left{};
    Mask left = Mask{} + static_cast<std::int64_t>(most_left);
    Mask above = ranks_at(keys + most_left * lanes);
    for (const Key* sorted = keys + most_left * lanes; sorted >= keys + least_left * lanes; sorted -= lanes) {
        add(sorted);
        const Mask below = ranks_at(sorted - lanes);
        // Setting every bit between tied values makes the gain NaN, which beats nothing.
        const auto squares = std::bit_cast<Doubles>(std::bit_cast<Mask>(squared_deviation(sums)) | (below == above));
        const Doubles gain = squares / (sums[0] * (node.weight - sums[0]));
        const auto better = gain > bar;
        bar = better ? gain * (1 + cut_tie) : bar;
        best_left = better ? left : best_left;
        above = below;
        left -= 1;
    }
    std::memcpy(cuts.gains.data() + first, &bar, sizeof bar);
    std::memcpy(cuts.lefts.data() + first, &best_left, sizeof best_left);
}

/// Gini impurity of one column, at a cost that does not grow with the number of classes.
template <class Key>
void scan_classes(const CutSearch& node, std::size_t lane, LaneCuts& cuts) {
    const Key* keys = static_cast<const Key*>(node.keys) + lane;
    double right_squares = 0;
    for (std::size_t label = 0; label < node.classes; ++label) {
        node.class_scratch[label] = 0;
        right_squares += node.class_weights[label] * node.class_weights[label];
    }
    double left_squares = 0;
    double left_weight = 0;
    double bar = -1;
    std::size_t best_left = 0;
    for (std::size_t left = 1; left + node.min_leaf <= node.size; ++left) {
        const Key key = keys[(left - 1) * Keys<Key>::lanes];
        const TreeSample& sample = node.samples[key & Keys<Key>::place_mask];
        double& moved = node.class_scratch[sample.label];
        left_squares += sample.weight * (2 * moved + sample.weight);
        right_squares -= sample.weight * (2 * (node.class_weights[sample.label] - moved) - sample.weight);
        moved += sample.weight;
        left_weight += sample.weight;
        const double gain = left_squares / left_weight + right_squares / (node.weight - left_weight);
        if (gain > bar && left >= node.min_leaf && (key ^ keys[left * Keys<Key>::lanes]) > Keys<Key>::place_mask) {
            bar = gain * (1 + cut_tie);
            best_left = left;
        }
    }
    cuts.gains[lane] = bar;
    cuts.lefts[lane] = best_left;
}

template <class Key, std::size_t Width = 2>
void scan(const CutSearch& node, std::size_t count, LaneCuts& cuts) {
    if constexpr (Width > most_channels) {
        for (std::size_t lane = 0; lane < count; ++lane) {
            scan_classes<Key>(node, lane, cuts);
        }
    } else if (node.width == Width) {
        for (std::size_t lane = 0; lane < count; lane += scan_lanes) {
            scan_channels<Key, Width>(node, lane, cuts);
        }
    } else {
        scan<Key, Width + 2>(node, count, cuts);
    }
}

template <class Key, class Rank>
Cut search_with(const CutSearch& node, const Rank* ranks, const Index* columns, std::size_t count) {
    constexpr std::size_t lanes = Keys<Key>::lanes;
    Cut best;
    LaneCuts cuts{};
    for (std::size_t first = 0; first < count && !node.stop->stop_requested(); first += lanes) {
        const std::size_t used = std::min(lanes, count - first);
        gather_keys<Key>(node, ranks, columns + first, used, std::make_index_sequence<lanes>());
        lane_sort::sort(static_cast<typename Keys<Key>::Vector*>(node.keys), node.size, *node.stop);
        scan<Key>(node, used, cuts);
        // Without branches, since the winner cannot be foreseen.
        double top = best.gain;
        for (std::size_t lane = 0; lane < used; ++lane) {
            top = std::max(top, cuts.gains[lane]);
        }
        if (beats(top, best)) {
            unsigned winners = 0;
            for (std::size_t lane = 0; lane < used; ++lane) {
                winners |= static_cast<unsigned>(cuts.gains[lane] * (1 + cut_tie) >= top) << lane;
            }
            const auto lane = static_cast<std::size_t>(std::countr_zero(winners));
            const Key* above = static_cast<const Key*>(node.keys) + cuts.lefts[lane] * lanes + lane;
            best = {top, columns[first + lane], static_cast<Index>(cuts.lefts[lane]),
                    static_cast<Index>(*(above - lanes) & Keys<Key>::place_mask),
                    static_cast<Index>(*above & Keys<Key>::place_mask)};
        }
    }
    return best;
}

/// The same search for a large node of binned columns, which adds up each bin's samples in place of sorting them.
template <std::size_t Width = 2>
Cut search_bins(const CutSearch& node, const Index* columns, std::size_t count) {
    if constexpr (Width < most_channels) {
        if (node.width > Width) {
            return search_bins<Width + 2>(node, columns, count);
        }
    }
    struct Bin {
        std::array<double, Width> sums;
        Index samples;
        Index last;
    };
    std::vector<std::array<Bin, bin_count>> histograms(count);
    for (Index i = 0; i < node.size; ++i) {
        const std::uint8_t* later =
            node.bins + node.samples[std::min<std::size_t>(i + 16, node.size - 1)].row * node.row_bytes;
        __builtin_prefetch(later + columns[0]);
        __builtin_prefetch(later + columns[count - 1]);
        const std::uint8_t* row = node.bins + node.samples[i].row * node.row_bytes;
        const auto channels = load<std::array<double, Width>>(node.channels + i * Width);
        for (std::size_t lane = 0; lane < count; ++lane) {
            Bin& bin = histograms[lane][row[columns[lane]]];
            std::ranges::transform(bin.sums, channels, bin.sums.begin(), std::plus());
            bin.last = i;
            ++bin.samples;
        }
    }
    Cut best;
    for (std::size_t lane = 0; lane < count; ++lane) {
        Bin left{};
        for (const Bin& bin : histograms[lane]) {
            if (bin.samples == 0) {
                continue;
            }
            const double gain = squared_deviation(left.sums) / (left.sums[0] * (node.weight - left.sums[0]));
            if (beats(gain, best) && left.samples >= node.min_leaf && node.size - left.samples >= node.min_leaf) {
                best = {gain, columns[lane], left.samples, left.last, bin.last};
            }
            std::ranges::transform(left.sums, bin.sums, left.sums.begin(), std::plus());
            left = {left.sums, left.samples + bin.samples, bin.last};
        }
    }
    return best;
}

/// Exact below 2^51, and unlike a conversion one instruction at every level.
Doubles to_doubles(Mask whole) {
    constexpr double shift = 0x1.8p52;
    return std::bit_cast<Doubles>(whole + std::bit_cast<std::int64_t>(shift)) - shift;
}

void scan_bins(const Histogram& histogram, std::size_t lanes, std::size_t first, std::size_t end, BinScan& scan) {
    const std::int64_t count_mask = (std::int64_t{1} << scan.count_bits) - 1;
    const auto all_slopes = static_cast<double>(scan.total[0]);
    const auto all_curvature = static_cast<double>(scan.total[1] >> scan.count_bits);
    const double most_count = static_cast<double>(scan.total[1] & count_mask) - scan.least_count;
    for (std::size_t lane = 0; lane < lanes; lane += scan_lanes) {
        const auto l2 = load<Doubles>(&scan.l2[lane]);
        Mask slope_sums{};
        Mask packed{};
        Doubles best{};
        Doubles best_bin{};
        Doubles place = Doubles{} + static_cast<double>(first);
        for (std::size_t bin = first; bin < end; ++bin, place += 1) {
            add_pairs([&](std::size_t i) { return histogram.bins[bin][lane + i]; }, slope_sums, packed);
            const Doubles count = to_doubles(packed & count_mask);
            const Mask leaves_enough = count <= most_count;
            // Sparse columns and small nodes end long before their last bin.
            if (bin % 16 == 0 && std::bit_cast<std::array<std::int64_t, scan_lanes>>(leaves_enough) ==
                                     std::array<std::int64_t, scan_lanes>()) {
                break;
            }
            const Doubles slopes = to_doubles(slope_sums);
            const Doubles rest = all_slopes - slopes;
            const Doubles left = to_doubles(std::bit_cast<Mask>(std::bit_cast<Bits>(packed) >> scan.count_bits));
            const Doubles right = all_curvature - left;
            const Doubles gain =
                (slopes * slopes * (right + l2) + rest * rest * (left + l2)) / ((left + l2) * (right + l2));
            const Mask is_allowed = leaves_enough & (count >= scan.least_count) & (left >= scan.least_curvature) &
                                    (right >= scan.least_curvature);
            const auto allowed_gain = std::bit_cast<Doubles>(std::bit_cast<Mask>(gain) & is_allowed);
            best_bin = allowed_gain > best ? place : best_bin;
            best = allowed_gain > best ? allowed_gain : best;
        }
        // A gain that rounding could explain is none.
        best -= all_slopes * all_slopes / (all_curvature + l2) * (1 + cut_tie);
        std::memcpy(&scan.gains[lane], &best, sizeof best);
        std::memcpy(&scan.cuts[lane], &best_bin, sizeof best_bin);
    }
}

bool needs_long_keys(const CutSearch& node) {
    return node.wide_ranks != nullptr || node.size > Keys<std::uint32_t>::place_mask;
}

std::size_t group_size(const CutSearch& node) {
    return needs_long_keys(node) ? Keys<std::uint64_t>::lanes : Keys<std::uint32_t>::lanes;
}

Cut search(const CutSearch& node, const Index* columns, std::size_t count) {
    if (node.bins != nullptr && node.width > 0 && node.size >= 2 * bin_count) {
        Cut best;
        for (std::size_t first = 0; first < count; first += histogram_width) {
            const Cut cut = search_bins(node, columns + first, std::min(histogram_width, count - first));
            best = beats(cut.gain, best) ? cut : best;
        }
        return best;
    }
    const auto by_sorting = [&](const auto* ranks) {
        return needs_long_keys(node) ? search_with<std::uint64_t>(node, ranks, columns, count)
                                     : search_with<std::uint32_t>(node, ranks, columns, count);
    };
    if (node.wide_ranks != nullptr) {
        return search_with<std::uint64_t>(node, node.wide_ranks, columns, count);
    }
    return node.bins != nullptr ? by_sorting(node.bins) : by_sorting(node.narrow_ranks);
}

void sort_columns(double* values, std::size_t rows) {
    using Row = double __attribute__((vector_size(sorting_lanes * sizeof(double))));
    lane_sort::sort_padded(reinterpret_cast<Row*>(values), rows, {});
}

}  // namespace

FOLDSPAN_KERNEL_TABLE(CutKernels, cut){
    .search = search, .group_size = group_size, .scan_bins = scan_bins, .sort_columns = sort_columns};

}  // namespace foldspan::kernels
