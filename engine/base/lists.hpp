#pragma once

#include <foldspan/matrix.hpp>

#include <algorithm>
#include <functional>
#include <numeric>
#include <ranges>
#include <vector>

namespace foldspan::inline base {

/// The quotient, rounded up.
constexpr std::size_t divided_up(std::size_t amount, std::size_t parts) { return (amount + parts - 1) / parts; }

/// 0, 1 and so on.
template <class Number = Index>
std::vector<Number> first_indices(std::size_t count) {
    std::vector<Number> indices(count);
    std::iota(indices.begin(), indices.end(), Number{0});
    return indices;
}

// In what follows, `items` is a range, or a count that stands for 0, 1 and so on.

template <class Items>
auto item_range(Items& items) {
    if constexpr (std::is_integral_v<Items>) {
        return std::views::iota(std::size_t{0}, std::size_t{items});
    } else {
        return std::ranges::subrange(items);
    }
}

template <class Items, class Function>
using Mapped =
    std::remove_cvref_t<std::invoke_result_t<Function, decltype(*item_range(std::declval<Items&>()).begin())>>;

/// What `function` makes of each item.
template <class Items, class Function>
std::vector<Mapped<Items, Function>> mapped(Items&& items, Function function) {
    std::vector<Mapped<Items, Function>> results;
    results.reserve(item_range(items).size());
    std::ranges::transform(item_range(items), std::back_inserter(results), function);
    return results;
}

/// The terms are added in order, so the sum has the bits of a plain loop's.
template <class Items, class Term>
Mapped<Items, Term> sum_over(Items&& items, Term term) {
    Mapped<Items, Term> sum = 0;
    for (auto&& item : item_range(items)) {
        sum += std::invoke(term, item);
    }
    return sum;
}

/// The largest size, and 0 for no items.
template <class Items, class Size>
Mapped<Items, Size> most_of(Items&& items, Size size) {
    Mapped<Items, Size> most = 0;
    for (auto&& item : item_range(items)) {
        most = std::max(most, std::invoke(size, item));
    }
    return most;
}

/// Those of 0 to `count` - 1 that are wanted.
template <class Number = Index>
std::vector<Number> indices_where(std::size_t count, const auto& is_wanted) {
    std::vector<Number> indices;
    for (Number index = 0; index < count; ++index) {
        if (is_wanted(index)) {
            indices.push_back(index);
        }
    }
    return indices;
}

/// Copies of the items that are wanted, in their order.
template <class Items>
std::vector<std::ranges::range_value_t<Items>> items_where(const Items& items, const auto& is_wanted) {
    std::vector<std::ranges::range_value_t<Items>> wanted;
    std::ranges::copy_if(items, std::back_inserter(wanted), is_wanted);
    return wanted;
}

/// At most `most` of 0 to `count` - 1, evenly spread and rising.
inline std::vector<Index> spread_indices(std::size_t count, std::size_t most) {
    const std::size_t size = std::min(count, most);
    return mapped(size, [&](std::size_t i) { return static_cast<Index>(i * count / size); });
}

/// Whether some item, or that part of it, equals `value`.
template <class Part = std::identity>
bool contains(const auto& items, const auto& value, Part part = {}) {
    return std::ranges::find(items, value, part) != std::ranges::end(items);
}

/// The place of the first item that equals `value`, or the number of items if none does.
std::size_t position_of(const auto& items, const auto& value) {
    return static_cast<std::size_t>(std::ranges::find(items, value) - std::ranges::begin(items));
}

/// Moves the items of a vector that is given up, and copies any others.
template <class T, class More>
void append(std::vector<T>& items, More&& more) {
    if constexpr (std::is_same_v<More, std::vector<T>>) {
        std::ranges::move(more, std::back_inserter(items));
    } else {
        items.insert(items.end(), std::ranges::begin(more), std::ranges::end(more));
    }
}

template <class T>
void add_once(std::vector<T>& items, const std::type_identity_t<T>& item) {
    if (!contains(items, item)) {
        items.push_back(item);
    }
}

/// Sorts the items, and keeps one of each.
template <class T>
void sort_distinct(std::vector<T>& items) {
    if (!std::ranges::is_sorted(items)) {
        std::ranges::sort(items);
    }
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

/// 0 if there are no values.
inline double median_of(std::vector<double> values) {
    if (values.empty()) {
        return 0;
    }
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.size() % 2 == 1 ? *middle : std::midpoint(*std::max_element(values.begin(), middle), *middle);
}

}  // namespace foldspan::inline base
