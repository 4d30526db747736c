// The steps that take offset and gain out of each spectrum.

#include "models/steps/make_step.hpp"
#include "models/steps/moments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace foldspan::models {
namespace {

struct RowMoments {
    double mean = 0;
    double variance = 0;
};

/// Writes `values` less their mean to `centred`. Measuring from the first value leaves a flat row exactly 0.
RowMoments centre(std::span<const double> values, std::span<double> centred) {
    const auto size = static_cast<double>(values.size());
    std::ranges::transform(values, centred.begin(), [first = values.front()](double value) { return value - first; });
    const double shift = std::reduce(centred.begin(), centred.end()) / size;
    for (double& value : centred) {
        value -= shift;
    }
    return {values.front() + shift, std::transform_reduce(centred.begin(), centred.end(), centred.begin(), 0.0) / size};
}

void need_columns(std::string_view step, std::size_t columns, std::size_t least) {
    if (columns < least) {
        throw Error(fmt::format("{} works along a spectrum and needs at least {} features, but gets {}. Leave it out",
                                step, least, columns));
    }
}

void apply_snv(Rows features, MutableRows out) {
    for (std::size_t row = 0; row < features.rows; ++row) {
        const RowMoments moments = centre(features[row], out[row]);
        const double factor = scale_factor(moments.mean, moments.variance);
        for (double& value : out[row]) {
            value *= factor;
        }
    }
}

Mapping fit_snv(const Training& training, Context& /*context*/) {
    need_columns("snv", training.features.cols, 2);
    return {training.features.cols, apply_snv};
}

/// The mean training row, against which each row is regressed.
class ScatterReference {
public:
    explicit ScatterReference(std::span<const double> mean_row)
        : centred_(mean_row.size()), moments_(centre(mean_row, centred_)) {}

    void operator()(Rows features, MutableRows out) const {
        const auto size = static_cast<double>(features.cols);
        for (std::size_t row = 0; row < features.rows; ++row) {
            const RowMoments own = centre(features[row], out[row]);
            const double covariance =
                std::transform_reduce(centred_.begin(), centred_.end(), out[row].begin(), 0.0) / size;
            // Without a slope to divide by, only the offset is taken out.
            const bool has_slope = !is_constant(moments_.mean, moments_.variance) &&
                                   !is_constant(own.mean, covariance * covariance / moments_.variance);
            const double gain = has_slope ? moments_.variance / covariance : 1;
            for (double& value : out[row]) {
                value = value * gain + moments_.mean;
            }
        }
    }

private:
    std::vector<double> centred_;
    RowMoments moments_;
};

Mapping fit_msc(const Training& training, Context& /*context*/) {
    need_columns("msc", training.features.cols, 3);
    return {training.features.cols, ScatterReference(column_moments(training.features, training.counts).means)};
}

}  // namespace
}  // namespace foldspan::models

namespace foldspan {

Step snv() { return models::make_step({.identity = "snv", .row_wise = true}, models::fit_snv); }

Step msc() { return models::make_step({.identity = "msc"}, models::fit_msc); }

}  // namespace foldspan
