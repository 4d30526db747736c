#include "base/lists.hpp"
#include "inference/adaptive/unit_losses.hpp"
#include "inference/stats/distributions.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::inference {
namespace {

constexpr std::size_t batches = batches_for(1000);

/// More units are added up in this many bunches. Their mean keeps its skew, and the cost stops growing.
constexpr std::size_t most_bunches = 512;

/// Each unit's mean loss less the mean of all; NaN for a unit that has none.
std::vector<double> centred_means(const UnitLosses& losses, CpuLevel cpu) {
    std::vector<double> means = unit_means(losses).means;
    const double mean = kernels::reducers_kernels(cpu).moments(means.data(), means.size()).mean;
    std::ranges::transform(means, means.begin(), [&](double own) { return own - mean; });
    return means;
}

}  // namespace

LossResamples::LossResamples(std::size_t units, std::uint64_t seed, CpuLevel cpu)
    : bunches_(std::min(units, most_bunches)), cpu_(cpu) {
    // Thousands of targets ask for the same draws, one after another.
    thread_local std::tuple<std::size_t, std::uint64_t, CpuLevel> last_asked;
    thread_local decltype(counts_) last_drawn;
    if (const std::tuple asked(bunches_, seed, cpu); !last_drawn || asked != last_asked) {
        const auto all = std::make_shared<std::vector<kernels::LaneCounts>>();
        UnitCounts counts(bunches_, cpu);
        const Random random(seed, "loss resample");
        for (std::size_t batch = 0; batch < batches; ++batch) {
            counts.draw(random, batch);
            append(*all, counts.view());
        }
        last_drawn = all;
        last_asked = asked;
    }
    counts_ = last_drawn;
}

std::vector<double> LossResamples::bunched(std::span<const double> values) const {
    std::vector<double> bunches(bunches_);
    for (std::size_t first = 0; first < values.size(); first += bunches_) {
        const auto some = values.subspan(first, std::min(bunches_, values.size() - first));
        std::ranges::transform(some, bunches, bunches.begin(), std::plus());
    }
    return bunches;
}

std::vector<double> LossResamples::sums(std::span<const double> values) const {
    std::vector<double> all;
    all.reserve(batches * kernels::resample_lanes);
    for (std::size_t batch = 0; batch < batches; ++batch) {
        const kernels::LaneSums lanes =
            kernels::resamples_kernels(cpu_).weighted_sum(&(*counts_)[batch * bunches_], values.data(), bunches_);
        append(all, lanes);
    }
    return all;
}

std::vector<double> LossResamples::deviations(const UnitLosses& losses) const {
    return sums(bunched(mapped(centred_means(losses, cpu_), [](double mean) { return std::isnan(mean) ? 0 : mean; })));
}

WorseEnd LossResamples::worse_end(const UnitLosses& losses, Better better, double level) const {
    std::vector<double> means = centred_means(losses, cpu_);
    std::erase_if(means, [](double mean) { return std::isnan(mean); });
    const double sign = better == Better::lower ? 1 : -1;
    const double reach = most_of(means, [&](double mean) { return sign * mean; });
    if (!std::isnormal(reach)) {
        return {};
    }
    const std::vector<double> values = mapped(bunched(means), [&](double value) { return sign * value / reach; });
    const std::vector<double> totals = sums(values);
    const std::vector<double> squares = sums(mapped(values, [](double value) { return value * value; }));
    const auto count = static_cast<double>(bunches_);
    std::vector<double> shortfalls = mapped(totals.size(), [&](std::size_t i) {
        // A resample of equal losses has no variance but rounding.
        const double spread = std::max(squares[i] - totals[i] * totals[i] / count, 1e-12 * squares[i]);
        return spread > 0 ? -totals[i] / std::sqrt(spread * count / (count - 1)) : 0;
    });
    const auto end =
        shortfalls.begin() + static_cast<std::ptrdiff_t>(upper_end(level) * static_cast<double>(totals.size() - 1));
    std::ranges::nth_element(shortfalls, end);
    return {*end, reach};
}

}  // namespace foldspan::inference
