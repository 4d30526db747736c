#include "models/trees/ranks.hpp"

#include "base/parallel.hpp"
#include "data/columns.hpp"
#include "kernels/dense.hpp"

#include <boost/sort/spreadsort/integer_sort.hpp>

#include <bit>
#include <cmath>
#include <utility>

namespace foldspan::models::trees {
namespace {

struct Entry {
    std::uint64_t key = 0;
    Index row = 0;
};

bool fits_16_bits(std::size_t ranks) { return ranks <= UINT16_MAX; }

/// An integer that sorts as the value does, and 0 for a missing one.
std::uint64_t sort_key(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);  // -0 becomes 0
    constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
    const std::uint64_t key = (bits & sign) != 0 ? ~bits : bits | sign;
    return std::isnan(value) ? 0 : key;
}

template <class Rank>
AlignedVector<Rank> ranks_of(Features features, std::span<const Variable> variables, const std::stop_token& stop) {
    AlignedVector<Rank> ranks(features.rows * variables.size());
    const auto rank_variable = [&](const auto* values, const Variable& variable, Rank* out) {
        std::vector<Entry> entries(variable.is_category() ? 0 : features.rows);
        for (Index row = 0; row < features.rows; ++row) {
            if (variable.is_category()) {
                out[row] = static_cast<Rank>(variable.level_in(values + row * features.cols));
            } else {
                entries[row] = {sort_key(values[row * features.cols + variable.first]), row};
            }
        }
        boost::sort::spreadsort::integer_sort(
            entries.begin(), entries.end(), [](const Entry& entry, unsigned bits) { return entry.key >> bits; },
            [](const Entry& a, const Entry& b) { return a.key < b.key; });
        std::size_t rank = 0;
        for (std::uint64_t last = 0; const Entry& entry : entries) {
            rank += entry.key != std::exchange(last, entry.key) ? 1 : 0;
            out[entry.row] = static_cast<Rank>(rank);
        }
    };
    kernels::Algebra(CpuLevel::baseline, stop).for_each(variables.size(), [&](std::size_t i) {
        std::visit([&](const auto* values) { rank_variable(values, variables[i], &ranks[i * features.rows]); },
                   features.data);
    });
    return ranks;
}

}  // namespace

std::vector<Variable> variables_of(const FeatureColumns* columns, std::size_t count) {
    std::vector<Variable> variables;
    for (std::size_t col = 0; col < count; ++col) {
        if (!data::continues_category(columns, col)) {
            variables.push_back({col, 0});
        }
        ++variables.back().width;
    }
    return variables;
}

Ranks::Ranks(Features features, const FeatureColumns* columns, const std::stop_token& stop)
    : rows(features.rows), variables(variables_of(columns, features.cols)) {
    if (fits_16_bits(std::max(rows, most_of(variables, &Variable::width)))) {
        narrow = ranks_of<std::uint16_t>(features, variables, stop);
    } else {
        wide = ranks_of<std::uint32_t>(features, variables, stop);
    }
}

AlignedVector<std::uint8_t> Ranks::by_rows(std::span<const Index> order) const {
    AlignedVector<std::uint8_t> bytes(rows * row_bytes());
    for_each_chunk(rows, 256, [&, out = bytes.data(), step = row_bytes()](std::size_t first, std::size_t end) {
        for (std::size_t place = 0; place < order.size(); ++place) {
            const std::uint16_t* bins = &narrow[order[place] * rows];
            for (std::size_t row = first; row < end; ++row) {
                out[row * step + place] = static_cast<std::uint8_t>(bins[row]);
            }
        }
    });
    return bytes;
}

std::size_t Ranks::bytes(Features features) {
    return features.rows * features.cols * (fits_16_bits(features.rows) ? 2 : 4);
}

}  // namespace foldspan::models::trees
