#include "models/products/unit_sums.hpp"

#include "base/checksum.hpp"
#include "kernels/decompositions.hpp"

namespace foldspan::models {

void add_by_target(const Algebra& algebra, const Selection& all, const Labels& labels, std::span<const Index> rows,
                   double origin, Dense& sums) {
    // Each class's pass then finds the rows in the cache.
    const std::size_t stretch = 64 * sums.rows();
    std::vector<std::vector<Index>> members(sums.rows());
    std::vector<std::vector<double>> amounts(sums.rows());
    for (std::size_t first = 0; first < rows.size(); first += stretch) {
        for (const Index row : rows.subspan(first, std::min(stretch, rows.size() - first))) {
            const std::size_t group = labels.classes > 0 ? static_cast<std::size_t>(labels.targets[row]) : 0;
            members[group].push_back(row);
            amounts[group].push_back(labels.weight(row) * (labels.classes > 0 ? 1 : labels.targets[row] - origin));
        }
        for (std::size_t group = 0; group < members.size(); ++group) {
            algebra.add_rows(select_rows(all, members[group], amounts[group].data()), sums[group]);
            sums[group][all.cols] += std::reduce(amounts[group].begin(), amounts[group].end());
            members[group].clear();
            amounts[group].clear();
        }
    }
}

std::optional<std::vector<double>> RowSums::factors(const SharedDesign& design, Divisor divisor) const {
    std::vector<double> found(values.size(), 1);
    for (std::size_t col = 0; divisor != Divisor::none && col < found.size(); ++col) {
        const double mean = unweighted.values[col] / static_cast<double>(copies);
        const double squares = unweighted.squares[col] - mean * unweighted.values[col];
        if (squares < least_variance_share * std::max(unweighted.squares[col], design.sums().squares[col])) {
            return std::nullopt;
        }
        found[col] = scale_factor(design.all().centre[col] + mean, squares / static_cast<double>(copies), divisor);
    }
    return found;
}

std::size_t UnitSums::count_in(Features features, std::span<const Index> units) {
    const std::size_t count = units.empty() ? 0 : std::ranges::max(units) + std::size_t{1};
    return units.size() == features.rows && 32 * count * features.cols <= features.rows ? count : 0;
}

UnitSums::UnitSums(const Algebra& algebra, const SharedDesign& design, std::span<const Index> units, std::size_t count)
    : design_(design), all_(design.all()), unit_of_(units), units_(count) {
    for (Index row = 0; row < units.size(); ++row) {
        units_[units[row]].rows.push_back(row);
    }
    algebra.for_each(count, [&](std::size_t unit) {
        auto& [rows, sums] = units_[unit];
        rows.shrink_to_fit();
        sums = {Dense(all_.cols, all_.cols), std::vector<double>(all_.cols), {}};
        design.add_weighted(algebra, rows, Update::add, sums.products, sums.values);
        sums.weight = sum_over(rows, [&](Index row) { return Labels{.weights = design.weights()}.weight(row); });
        sums.unweighted =
            design.weights().empty()
                ? ColumnSums{sums.values,
                             mapped(all_.cols, [&](std::size_t col) { return units_[unit].sums.products[col][col]; })}
                : column_sums(algebra, select_rows(all_, rows));
    });
}

std::vector<Index> UnitSums::copies_in(const RowWeights& weights) const {
    const std::span<const Index> rows = weights.rows();
    std::vector<Index> copies(units_.size());
    std::size_t whole_rows = 0;
    for (std::size_t unit = 0; unit < units_.size(); ++unit) {
        const std::vector<Index>& own = units_[unit].rows;
        const auto found = own.empty() ? rows.end() : std::ranges::lower_bound(rows, own.front());
        if (found != rows.end() && *found == own.front()) {
            copies[unit] = weights.counts()[static_cast<std::size_t>(found - rows.begin())];
            whole_rows += own.size();
        }
    }
    const bool is_whole =
        whole_rows == rows.size() &&
        std::ranges::all_of(weights.class_factors(), [](double factor) { return factor == 0 || factor == 1; }) &&
        std::ranges::equal(rows, weights.counts(), {}, [&](Index row) { return copies[unit_of_[row]]; });
    return is_whole ? copies : std::vector<Index>();
}

std::shared_ptr<const UnitSums::Targets> UnitSums::targets_of(const Algebra& algebra, const Labels& labels) const {
    Checksum checksum;
    checksum.add(labels.targets);
    if (const std::lock_guard lock(mutex_); kept_.second && kept_.first == checksum.value()) {
        return kept_.second;
    }
    // Threads may work on different targets, so none waits for another here.
    const auto made =
        std::make_shared<Targets>(units_.size(), Dense(std::max<std::size_t>(labels.classes, 1), all_.cols + 1));
    algebra.for_each(units_.size(), [&](std::size_t unit) {
        const std::vector<Index>& rows = units_[unit].rows;
        add_by_target(algebra, all_, labels, rows, rows.empty() ? 0 : labels.targets[rows.front()], (*made)[unit]);
    });
    const std::lock_guard lock(mutex_);
    kept_ = {checksum.value(), made};
    return made;
}

RowSums UnitSums::of(const Algebra& algebra, std::span<const Index> copies, const Labels& labels,
                     const Targets* targets) const {
    const std::size_t cols = all_.cols;
    RowSums sums{Dense(cols, cols), std::vector<double>(cols),
                 Dense(std::max<std::size_t>(labels.classes, 1), cols + 1)};
    sums.unweighted = {sums.values, sums.values};
    const std::vector<Index> drawn = indices_where(copies.size(), [&](Index unit) { return copies[unit] > 0; });
    for (const Index unit : drawn) {
        const auto& [rows, own] = units_[unit];
        algebra.add_scaled(sums.products[0], copies[unit], own.products[0], cols * Dense::stride_for(cols));
        algebra.add_scaled(sums.values.data(), copies[unit], own.values.data(), cols);
        algebra.add_scaled(sums.unweighted.values.data(), copies[unit], own.unweighted.values.data(), cols);
        algebra.add_scaled(sums.unweighted.squares.data(), copies[unit], own.unweighted.squares.data(), cols);
        sums.weight += copies[unit] * own.weight;
        sums.copies += copies[unit] * rows.size();
        if (targets != nullptr) {
            add(algebra, sums.by_group, copies[unit], (*targets)[unit]);
        }
        if (targets != nullptr && labels.classes == 0) {
            sums.origin = labels.targets[units_[drawn.front()].rows.front()];
            const double shift = copies[unit] * (labels.targets[rows.front()] - sums.origin);
            algebra.add_scaled(sums.by_group[0], shift, own.values.data(), cols);
            sums.by_group[0][cols] += shift * own.weight;
        }
    }
    return sums;
}

}  // namespace foldspan::models
