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

struct FittedSnv final : FittedSpectral {
    using FittedSpectral::FittedSpectral;

    [[nodiscard]] Operator save() const override { return save_as("snv"); }

    void change(std::size_t /*stretch*/, std::span<const double> values, std::span<double> out) const override {
        const RowMoments moments = centre(values, out);
        const double factor = scale_factor(moments.mean, moments.variance);
        for (double& value : out) {
            value *= factor;
        }
    }
};

std::unique_ptr<FittedStep> fit_snv(const Training& training, Context& /*context*/) {
    auto step = std::make_unique<FittedSnv>(training, shortest_corrected);
    step->need_columns("snv", 2);
    return step;
}

std::unique_ptr<FittedStep> load_snv(const Operator& saved, const Loading& loading) {
    return std::make_unique<FittedSnv>(saved, loading);
}

struct FittedMsc final : FittedSpectral {
    /// One stretch of the mean training row, against which each row is regressed.
    struct Reference {
        std::vector<double> centred;
        RowMoments moments;
    };
    std::vector<double> mean_row;
    std::vector<Reference> references;

    using FittedSpectral::FittedSpectral;

    void refer_to(std::vector<double> means) {
        mean_row = std::move(means);
        for (const std::vector<Index>& stretch : stretches) {
            Reference& reference = references.emplace_back(Reference{std::vector<double>(stretch.size()), {}});
            reference.moments = centre(gather<double>(mean_row, stretch), reference.centred);
        }
    }

    [[nodiscard]] Operator save() const override { return save_as("msc", {{"mean_row", mean_row}}); }

    void change(std::size_t stretch, std::span<const double> values, std::span<double> out) const override {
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
    }
};

std::unique_ptr<FittedStep> fit_msc(const Training& training, Context& context) {
    auto step = std::make_unique<FittedMsc>(training, shortest_corrected);
    step->need_columns("msc", 3);
    step->refer_to(column_moments(training, context).means);
    return step;
}

std::unique_ptr<FittedStep> load_msc(const Operator& saved, const Loading& loading) {
    auto step = std::make_unique<FittedMsc>(saved, loading);
    step->refer_to(saved.array("mean_row", loading.columns));
    return step;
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
