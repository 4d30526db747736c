#include "models/products/unit_sums.hpp"

#include "base/checksum.hpp"

namespace foldspan::models {
namespace {

template <class Value>
std::uint64_t checksum_of(std::span<const Value> values) {
    return hash_bytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

}  // namespace

std::shared_ptr<const std::vector<UnitSums::Unit>> UnitSums::units_of(const Algebra& algebra, const Selection& all,
                                                                      std::span<const Index> units) const {
    const std::uint64_t checksum = checksum_of(units);
    const std::lock_guard lock(mutex_);
    if (!units_.second || units_.first != checksum) {
        const std::size_t count = std::ranges::max(units) + std::size_t{1};
        const auto made =
            std::make_shared<std::vector<Unit>>(count * least_rows_a_column * all.cols <= all.count ? count : 0);
        for (Index row = 0; !made->empty() && row < units.size(); ++row) {
            (*made)[units[row]].rows.push_back(row);
        }
        algebra.for_each(made->size(), [&](std::size_t unit) {
            auto& [rows, sums] = (*made)[unit];
            sums = {Dense(all.cols, all.cols), column_sums(algebra, kernels::select_rows(all, rows)).values, {}};
            algebra.add_column_products(kernels::select_rows(all, rows), sums.products.block());
        });
        units_ = {checksum, made};
    }
    return units_.second;
}

std::shared_ptr<const std::vector<Dense>> UnitSums::targets_of(const Algebra& algebra, const Selection& all,
                                                               std::span<const Unit> units,
                                                               const Labels& labels) const {
    const std::uint64_t checksum = checksum_of(labels.targets) ^ checksum_of(labels.units);
    if (const std::lock_guard lock(mutex_); targets_.second && targets_.first == checksum) {
        return targets_.second;
    }
    // Threads may work on different targets, so none waits for another here.
    const auto made = std::make_shared<std::vector<Dense>>(mapped(units, [&](const Unit& unit) {
        Dense sums(std::max<std::size_t>(labels.classes, 1), all.cols);
        std::vector<std::vector<Index>> members(sums.rows());
        std::vector<double> amounts;
        for (const Index row : unit.rows) {
            members[labels.classes > 0 ? static_cast<std::size_t>(labels.targets[row]) : 0].push_back(row);
            amounts.push_back(labels.classes > 0 ? 1 : labels.targets[row] - labels.targets[unit.rows.front()]);
        }
        for (std::size_t group = 0; group < members.size(); ++group) {
            algebra.add_rows(kernels::select_rows(all, members[group], amounts.data()), sums[group]);
        }
        return sums;
    }));
    const std::lock_guard lock(mutex_);
    targets_ = {checksum, made};
    return made;
}

std::optional<RowSums> UnitSums::of(const Algebra& algebra, const Selection& all, const Response& response,
                                    bool with_targets) const {
    const Labels& labels = response.labels();
    const auto is_plain = [](double factor) { return factor == 0 || factor == 1; };
    if (labels.units.size() != all.count || all.count < 2 * least_rows_a_column * all.cols ||
        labels.classes > all.cols || !std::ranges::all_of(response.class_factors(), is_plain)) {
        return std::nullopt;
    }
    const auto units = units_of(algebra, all, labels.units);
    const std::span<const Index> rows = response.rows();
    std::vector<Index> copies(units->size());
    std::vector<std::size_t> firsts(units->size());
    std::size_t whole_rows = 0;
    for (std::size_t unit = 0; unit < units->size(); ++unit) {
        const std::vector<Index>& own = (*units)[unit].rows;
        const auto found = own.empty() ? rows.end() : std::ranges::lower_bound(rows, own.front());
        firsts[unit] = static_cast<std::size_t>(found - rows.begin());
        copies[unit] = found != rows.end() && *found == own.front() ? response.counts()[firsts[unit]] : 0;
        whole_rows += copies[unit] > 0 ? own.size() : 0;
    }
    if (whole_rows != rows.size() ||
        !std::ranges::equal(rows, response.counts(), {}, [&](Index row) { return copies[labels.units[row]]; })) {
        return std::nullopt;
    }
    const auto targets = with_targets ? targets_of(algebra, all, *units, labels) : nullptr;
    RowSums sums{Dense(all.cols, all.cols), std::vector<double>(all.cols), Dense(response.groups(), all.cols)};
    const std::size_t stride = Dense::stride_for(all.cols);
    for (const Index unit : indices_where(copies.size(), [&](Index own) { return copies[own] > 0; })) {
        const RowSums& own = (*units)[unit].sums;
        algebra.add_scaled(sums.products[0], copies[unit], own.products[0], all.cols * stride);
        algebra.add_scaled(sums.values.data(), copies[unit], own.values.data(), all.cols);
        if (targets) {
            algebra.add_scaled(sums.by_group[0], copies[unit], (*targets)[unit][0], response.groups() * stride);
            const double offset = labels.classes > 0 ? 0 : response.amount(firsts[unit]);
            algebra.add_scaled(sums.by_group[0], copies[unit] * offset, own.values.data(), all.cols);
        }
    }
    return sums;
}

}  // namespace foldspan::models
