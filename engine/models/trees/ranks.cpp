#include "models/trees/ranks.hpp"

#include "base/parallel.hpp"
#include "models/core/jobs.hpp"

#include <foldspan/error.hpp>

#include <array>
#include <bit>

namespace foldspan::models::trees {
namespace {

struct Entry {
    std::uint64_t key = 0;
    Index row = 0;
};

bool fits_16_bits(Features features) { return features.rows <= std::size_t{1} << 16U; }

/// An integer that sorts as the value does.
std::uint64_t sort_key(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);  // -0 becomes 0
    constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
    return (bits & sign) != 0 ? ~bits : bits | sign;
}

/// A radix sort that deals the range of the keys into 256 buckets. Short runs are left to a comparison sort.
void sort_entries(std::span<Entry> entries, std::span<Entry> spare, const std::stop_token& stop) {
    constexpr std::size_t short_run = 24;
    if (entries.size() <= short_run) {
        std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.key < b.key; });
        return;
    }
    if (stop.stop_requested()) {
        throw Stopped();
    }
    std::uint64_t lowest = entries[0].key;
    std::uint64_t highest = lowest;
    for (const Entry& entry : entries) {
        lowest = std::min(lowest, entry.key);
        highest = std::max(highest, entry.key);
    }
    if (lowest == highest) {
        return;
    }
    const int shift = std::max(56 - std::countl_zero(highest - lowest), 0);
    std::array<Index, 257> ends{};
    for (const Entry& entry : entries) {
        ++ends[((entry.key - lowest) >> shift) + 1];
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    for (const Entry& entry : entries) {
        spare[ends[(entry.key - lowest) >> shift]++] = entry;
    }
    std::copy_n(spare.begin(), entries.size(), entries.begin());
    for (std::size_t bucket = 0, start = 0; start < entries.size(); start = ends[bucket++]) {
        if (ends[bucket] - start > 1) {
            sort_entries(entries.subspan(start, ends[bucket] - start), spare, stop);
        }
    }
}

template <class Rank>
std::vector<Rank> rank_columns(Features features, const std::stop_token& stop) {
    constexpr std::size_t cache_line = 8;
    std::vector<Rank> ranks(features.rows * features.cols);
    for_each_index(divided_up(features.cols, cache_line), [&](std::size_t group) {
        std::vector<Entry> entries(features.rows);
        std::vector<Entry> spare(features.rows);
        for (std::size_t col = group * cache_line; col < std::min(features.cols, (group + 1) * cache_line); ++col) {
            const auto read = [&](const auto* values) {
                for (Index row = 0; row < features.rows; ++row) {
                    entries[row] = {sort_key(values[row * features.cols + col]), row};
                }
            };
            std::visit(read, features.data);
            sort_entries(entries, spare, stop);
            std::size_t rank = 0;
            for (std::size_t i = 1; i < entries.size(); ++i) {
                rank += entries[i].key != entries[i - 1].key ? 1 : 0;
                ranks[col * features.rows + entries[i].row] = static_cast<Rank>(rank);
            }
        }
    });
    return ranks;
}

}  // namespace

Ranks::Ranks(Features features, const std::stop_token& stop) {
    require_no_gaps(features);
    if (fits_16_bits(features)) {
        narrow_ = rank_columns<std::uint16_t>(features, stop);
    } else {
        wide_ = rank_columns<std::uint32_t>(features, stop);
    }
}

std::size_t Ranks::bytes(Features features) {
    return features.rows * features.cols * (fits_16_bits(features) ? sizeof(std::uint16_t) : sizeof(std::uint32_t));
}

void require_no_gaps(Features features) {
    if (has_gaps(features)) {
        throw Error("trees cannot use missing features; put the step impute before the model");
    }
}

}  // namespace foldspan::models::trees
