#pragma once

#include <foldspan/matrix.hpp>

#include <numeric>
#include <vector>

namespace foldspan::models::trees {

/// SplitMix64. Each node of a tree has a stream of its own, so that leaving out one branch changes no other.
class NodeRandom {
public:
    explicit NodeRandom(std::uint64_t seed) : state_(seed) {}

    std::uint64_t next() {
        state_ += 0x9e3779b97f4a7c15U;
        std::uint64_t bits = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9U;
        bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
        return bits ^ (bits >> 31U);
    }

    /// A whole number in [0, bound), with a bias below bound / 2^64.
    std::size_t below(std::size_t bound) { return static_cast<std::size_t>(__uint128_t{next()} * bound >> 64U); }

private:
    std::uint64_t state_;
};

/// Draws columns without replacement, at a cost that does not depend on how many there are.
class ColumnDraw {
public:
    explicit ColumnDraw(std::size_t columns) : order_(columns) { std::iota(order_.begin(), order_.end(), Index{0}); }

    /// Puts every column back in its first place.
    void reset() {
        for (Index i = 0; i < drawn_; ++i) {
            // A place beyond the drawn ones was disturbed only if its own column was drawn.
            const Index column = order_[i];
            order_[column < drawn_ ? i : column] = column;
            order_[i] = i;
        }
        drawn_ = 0;
    }

    /// Up to `count` further columns; none once all are drawn.
    std::span<const Index> draw(std::size_t count, NodeRandom& random) {
        const std::size_t first = drawn_;
        drawn_ = std::min(first + count, order_.size());
        for (std::size_t i = first; i < drawn_; ++i) {
            std::swap(order_[i], order_[i + random.below(order_.size() - i)]);
        }
        return {order_.data() + first, drawn_ - first};
    }

private:
    std::vector<Index> order_;
    std::size_t drawn_ = 0;
};

}  // namespace foldspan::models::trees
