// The steps that take offset and gain out of each spectrum.

#include "models/products/moments.hpp"
#include "models/steps/spectral.hpp"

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

void standardise(std::size_t /*stretch*/, std::span<const double> values, std::span<double> out) {
    const RowMoments moments = centre(values, out);
    const double factor = scale_factor(moments.mean, moments.variance);
    for (double& value : out) {
        value *= factor;
    }
}

std::unique_ptr<FittedStep> fit_snv(const Training& training, Context& /*context*/) {
    const SpectralColumns spectrum = spectrum_of(training, shortest_corrected);
    spectrum.need_columns("snv", 2);
    return std::make_unique<FittedSpectral>(spectrum, Operator{"snv"}, standardise);
}

std::unique_ptr<FittedStep> load_snv(const Operator& saved, const Loading& loading) {
    return std::make_unique<FittedSpectral>(spectrum_of(saved, loading), Operator{"snv"}, standardise);
}

/// Each row is regressed against the mean training row, stretch by stretch.
std::unique_ptr<FittedStep> fitted_msc(const SpectralColumns& spectrum, const std::vector<double>& mean_row) {
    const auto references = mapped(spectrum.stretches, [&](const std::vector<Index>& stretch) {
        std::vector<double> centred(stretch.size());
        const RowMoments moments = centre(gather<double>(mean_row, stretch), centred);
        return std::pair(std::move(centred), moments);
    });
    const auto change = [references](std::size_t stretch, std::span<const double> values, std::span<double> out) {
        const auto& [centred, moments] = references[stretch];
        const RowMoments own = centre(values, out);
        const double covariance =
            std::transform_reduce(centred.begin(), centred.end(), out.begin(), 0.0) / static_cast<double>(out.size());
        // Without a slope to divide by, only the offset is taken out.
        const bool has_slope = !is_constant(moments.mean, moments.variance) &&
                               !is_constant(own.mean, covariance * covariance / moments.variance);
        const double gain = has_slope ? moments.variance / covariance : 1;
        for (double& value : out) {
            value = value * gain + moments.mean;
        }
    };
    return std::make_unique<FittedSpectral>(spectrum, Operator{"msc", {{"mean_row", mean_row}}}, change);
}

std::unique_ptr<FittedStep> fit_msc(const Training& training, Context& context) {
    const SpectralColumns spectrum = spectrum_of(training, shortest_corrected);
    spectrum.need_columns("msc", 3);
    return fitted_msc(spectrum, column_moments(training, context).means);
}

std::unique_ptr<FittedStep> load_msc(const Operator& saved, const Loading& loading) {
    const SpectralColumns spectrum = spectrum_of(saved, loading);
    return fitted_msc(spectrum, saved.array("mean_row", loading.columns));
}

}  // namespace

Descriptor describe_snv() {
    return {.name = "snv",
            .meaning = "the standard normal variate",
            .citation = "Barnes et al., 1989",
            .reference =
                "Barnes RJ, Dhanoa MS, Lister SJ (1989). Standard normal variate transformation and de-trending of "
                "near-infrared diffuse reflectance spectra. Applied Spectroscopy 43, 772-777.",
            .make_step = [](const Arguments& /*given*/) { return snv(); },
            .load_step = load_snv};
}

Descriptor describe_msc() {
    return {.name = "msc",
            .meaning = "multiplicative scatter correction",
            .citation = "Geladi et al., 1985",
            .reference =
                "Geladi P, MacDougall D, Martens H (1985). Linearization and scatter-correction for near-infrared "
                "reflectance spectra of meat. Applied Spectroscopy 39, 491-500.",
            .make_step = [](const Arguments& /*given*/) { return msc(); },
            .load_step = load_msc};
}

}  // namespace foldspan::models

namespace foldspan {

Step snv() {
    return models::make_step(
        {.tree = {"snv"}, .row_wise = true, .effect = models::Effect::rescales_rows, .reach = models::Reach::spectrum},
        models::fit_snv);
}

Step msc() {
    return models::make_step(
        {.tree = {"msc"}, .effect = models::Effect::rescales_rows, .reach = models::Reach::spectrum}, models::fit_msc);
}

}  // namespace foldspan
