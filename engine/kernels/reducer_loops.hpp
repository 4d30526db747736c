#pragma once

#include "kernels/reducers.hpp"

#include <xsimd/xsimd.hpp>

#include <algorithm>
#include <array>
#include <cmath>

// The loops behind ReducerKernels. `Lanes` is an xsimd batch, or a plain double for the scalar build that tests and
// benchmarks compare against.

namespace foldspan::kernels::reducer_loops {

template <class Lanes>
inline constexpr std::size_t width = sizeof(Lanes) / sizeof(double);  // NOLINT(bugprone-sizeof-expression)

inline double where(bool condition, double value) { return condition ? value : 0; }

template <class Arch>
xsimd::batch<double, Arch> where(xsimd::batch_bool<double, Arch> condition, xsimd::batch<double, Arch> value) {
    return xsimd::select(condition, value, xsimd::batch<double, Arch>(0.0));
}

template <class Lanes>
Lanes load(const double* values) {
    if constexpr (width<Lanes> == 1) {
        return *values;
    } else {
        return Lanes::load_unaligned(values);
    }
}

template <class Lanes>
std::array<double, width<Lanes>> unpack(Lanes lanes) {
    std::array<double, width<Lanes>> values{};
    if constexpr (width<Lanes> == 1) {
        values[0] = lanes;
    } else {
        lanes.store_unaligned(values.data());
    }
    return values;
}

/// Fewer values than fill the lanes, followed by `padding`.
template <class Lanes>
Lanes load_rest(const double* values, std::size_t count, double padding) {
    std::array<double, width<Lanes>> padded{};
    for (std::size_t lane = 0; lane < padded.size(); ++lane) {
        padded[lane] = lane < count ? values[lane] : padding;
    }
    return load<Lanes>(padded.data());
}

template <class Lanes>
double total(Lanes lanes) {
    double sum = 0;
    for (const double value : unpack(lanes)) {
        sum += value;
    }
    return sum;
}

/// Visits the values a batch at a time. Loads are unaligned, so no sum depends on where the values lie.
template <class Lanes, class Visit>
void for_each_batch(const double* values, std::size_t count, Visit visit) {
    std::size_t at = 0;
    for (; at + width<Lanes> <= count; at += width<Lanes>) {
        visit(load<Lanes>(values + at));
    }
    if (at < count) {
        visit(load_rest<Lanes>(values + at, count - at, std::nan("")));
    }
}

template <class Lanes>
Moments moments(const double* values, std::size_t count) {
    const double* first = std::find_if(values, values + count, [](double value) { return !std::isnan(value); });
    if (first == values + count) {
        return {};
    }
    const Lanes shift(*first);
    Lanes defined(0.0);
    Lanes sum(0.0);
    for_each_batch<Lanes>(values, count, [&](Lanes batch) {
        const auto is_number = batch >= Lanes(-HUGE_VAL);
        defined += where(is_number, Lanes(1.0));
        sum += where(is_number, batch - shift);
    });
    const double mean = *first + total(sum) / total(defined);
    Lanes squares(0.0);
    for_each_batch<Lanes>(values, count, [&](Lanes batch) {
        const Lanes distance = where(batch >= Lanes(-HUGE_VAL), batch - Lanes(mean));
        squares += distance * distance;
    });
    return {total(defined), mean, total(squares)};
}

template <class Lanes>
ErrorSums error_sums(const double* truth, const double* predicted, std::size_t count) {
    using std::abs;
    Lanes errors(0.0);
    Lanes absolute(0.0);
    Lanes squared(0.0);
    Lanes relative(0.0);
    Lanes absolute_relative(0.0);
    Lanes squared_relative(0.0);
    Lanes fourth_power(0.0);
    const auto add = [&](Lanes actual, Lanes guess) {
        const Lanes error = guess - actual;
        const Lanes share = error / actual;
        errors += error;
        absolute += abs(error);
        squared += error * error;
        relative += share;
        absolute_relative += abs(share);
        squared_relative += share * share;
        fourth_power += (error * error) * (error * error);
    };
    std::size_t at = 0;
    for (; at + width<Lanes> <= count; at += width<Lanes>) {
        add(load<Lanes>(truth + at), load<Lanes>(predicted + at));
    }
    if (at < count) {
        add(load_rest<Lanes>(truth + at, count - at, 1), load_rest<Lanes>(predicted + at, count - at, 1));
    }
    return {total(errors),           total(absolute),    total(squared), total(relative), total(absolute_relative),
            total(squared_relative), total(fourth_power)};
}

template <class Lanes>
Areas areas_by_counting(const double* positives, std::size_t positive_count, const double* negatives,
                        std::size_t negative_count) {
    const Lanes one(1.0);
    Lanes lost_halves(0.0);  // A negative above a positive counts twice, and a tie once.
    Lanes precision(0.0);
    // Each lane takes one positive as its threshold. Nothing compares true with the padding, so it adds nothing.
    for_each_batch<Lanes>(positives, positive_count, [&](Lanes threshold) {
        Lanes true_hits(0.0);
        Lanes false_hits(0.0);
        Lanes above(0.0);
        for (std::size_t i = 0; i < positive_count; ++i) {
            true_hits += where(Lanes(positives[i]) >= threshold, one);
        }
        for (std::size_t i = 0; i < negative_count; ++i) {
            false_hits += where(Lanes(negatives[i]) >= threshold, one);
            above += where(Lanes(negatives[i]) > threshold, one);
        }
        lost_halves += false_hits + above;
        precision += where(true_hits >= one, true_hits / (true_hits + false_hits));
    });
    const auto halves = static_cast<double>(2 * positive_count * negative_count);
    return {(halves - total(lost_halves)) / halves, total(precision) / static_cast<double>(positive_count)};
}

template <class Lanes>
inline constexpr ReducerKernels table{moments<Lanes>, error_sums<Lanes>, areas_by_counting<Lanes>};

}  // namespace foldspan::kernels::reducer_loops
