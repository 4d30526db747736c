#include "kernels/reducers.hpp"
#include "kernels/per_level/lanes.hpp"

namespace foldspan::kernels {
namespace {

Lanes where(Lanes::batch_bool_type condition, Lanes value) { return xsimd::select(condition, value, Lanes(0.0)); }

/// Fewer values than fill the lanes, followed by `padding`.
Lanes load_rest(const double* values, std::size_t count, double padding) {
    std::array<double, Lanes::size> padded{};
    for (std::size_t lane = 0; lane < padded.size(); ++lane) {
        padded[lane] = lane < count ? values[lane] : padding;
    }
    return load(padded.data());
}

/// Visits the values a batch at a time. Loads are unaligned, so no sum depends on where the values lie.
void for_each_batch(const double* values, std::size_t count, const auto& visit) {
    std::size_t at = 0;
    for (; at + Lanes::size <= count; at += Lanes::size) {
        visit(load(values + at));
    }
    if (at < count) {
        visit(load_rest(values + at, count - at, std::nan("")));
    }
}

Moments moments(const double* values, std::size_t count) {
    const double* first = std::find_if(values, values + count, [](double value) { return !std::isnan(value); });
    if (first == values + count) {
        return {};
    }
    const Lanes shift(*first);
    Lanes defined(0.0);
    Lanes sum(0.0);
    for_each_batch(values, count, [&](Lanes batch) {
        const auto is_number = batch >= Lanes(-HUGE_VAL);
        defined += where(is_number, Lanes(1.0));
        sum += where(is_number, batch - shift);
    });
    const double mean = *first + sum_of(sum) / sum_of(defined);
    Lanes squares(0.0);
    for_each_batch(values, count, [&](Lanes batch) {
        const Lanes distance = where(batch >= Lanes(-HUGE_VAL), batch - Lanes(mean));
        squares += distance * distance;
    });
    return {sum_of(defined), mean, sum_of(squares)};
}

ErrorSums error_sums(const double* truth, const double* predicted, const double* weights, std::size_t count) {
    std::array<Lanes, 7> sums;  // In the order of ErrorSums.
    sums.fill(Lanes(0.0));
    for (std::size_t at = 0; at < count; at += Lanes::size) {
        const auto next = [&](const double* values) {
            return at + Lanes::size <= count ? load(values + at) : load_rest(values + at, count - at, 1);
        };
        const Lanes actual = next(truth);
        const Lanes error = next(predicted) - actual;
        const Lanes share = error / actual;
        const Lanes weight = weights != nullptr ? next(weights) : Lanes(1.0);
        const std::array terms{
            error, abs(error), error * error, share, abs(share), share * share, (error * error) * (error * error)};
        for (std::size_t i = 0; i < sums.size(); ++i) {
            sums[i] += weight * terms[i];
        }
    }
    return std::apply([](auto... lanes) { return ErrorSums{sum_of(lanes)...}; }, sums);
}

Areas areas_by_counting(const double* positives, std::size_t positive_count, const double* negatives,
                        std::size_t negative_count) {
    const Lanes one(1.0);
    Lanes lost_halves(0.0);  // A negative above a positive counts twice, and a tie once.
    Lanes precision(0.0);
    // Each lane takes one positive as its threshold. Nothing compares true with the padding, so it adds nothing.
    for_each_batch(positives, positive_count, [&](Lanes threshold) {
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
    return {(halves - sum_of(lost_halves)) / halves, sum_of(precision) / static_cast<double>(positive_count)};
}

}  // namespace

FOLDSPAN_KERNEL_TABLE(ReducerKernels, reducers){moments, error_sums, areas_by_counting};

}  // namespace foldspan::kernels
