// The steps that take offset, gain or a polynomial baseline out of each spectrum.

#include "models/products/moments.hpp"
#include "models/steps/spectral.hpp"

namespace foldspan::models {
namespace {

double dot(std::span<const double> a, std::span<const double> b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

struct RowMoments {
    double mean = 0;
    double variance = 0;
};

/// Writes `values` less their mean to `centred`. Measuring from the first value leaves a flat row exactly 0.
RowMoments centre(std::span<const double> values, std::span<double> centred) {
    const auto size = static_cast<double>(values.size());
    std::ranges::transform(values, centred.begin(), [first = values.front()](double value) { return value - first; });
    const double shift = std::reduce(centred.begin(), centred.end()) / size;
    std::ranges::transform(centred, centred.begin(), [shift](double value) { return value - shift; });
    return {values.front() + shift, dot(centred, centred) / size};
}

void standardise(std::size_t /*stretch*/, std::span<const double> values, std::span<double> out) {
    const RowMoments moments = centre(values, out);
    kernels::scale_by(out.data(), scale_factor(moments.mean, moments.variance), out.size());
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
std::unique_ptr<FittedStep> fitted_msc(const SpectralColumns& spectrum, const Operator& saved) {
    const std::vector<double>& mean_row = saved.array("mean_row", spectrum.width);
    const auto references = mapped(spectrum.stretches, [&](const std::vector<Index>& stretch) {
        std::vector<double> centred(stretch.size());
        const RowMoments moments = centre(gather<double>(mean_row, stretch), centred);
        return std::pair(std::move(centred), moments);
    });
    const auto change = [references](std::size_t stretch, std::span<const double> values, std::span<double> out) {
        const auto& [centred, moments] = references[stretch];
        const RowMoments own = centre(values, out);
        const double covariance = dot(centred, out) / static_cast<double>(out.size());
        // Without a slope to divide by, only the offset is taken out.
        const bool has_slope = !is_constant(moments.mean, moments.variance) &&
                               !is_constant(own.mean, covariance * covariance / moments.variance);
        const double gain = has_slope ? moments.variance / covariance : 1;
        for (double& value : out) {
            value = value * gain + moments.mean;
        }
    };
    return std::make_unique<FittedSpectral>(spectrum, saved, change);
}

std::unique_ptr<FittedStep> fit_msc(const Training& training, Context& context) {
    const SpectralColumns spectrum = spectrum_of(training, shortest_corrected);
    spectrum.need_columns("msc", 3);
    return fitted_msc(spectrum, {"msc", {{"mean_row", column_moments(training, context).means}}});
}

/// The change that leaves the residuals of each stretch's least-squares polynomial.
StretchChange detrending(const SpectralColumns& spectrum, std::size_t order) {
    const auto polynomials_of = [order](const auto& stretch) { return gram_polynomials(stretch.size(), order); };
    const auto polynomials = std::make_shared<std::vector<Matrix>>(mapped(spectrum.stretches, polynomials_of));
    return [polynomials, order](std::size_t stretch, std::span<const double> values, std::span<double> out) {
        std::ranges::copy(values, out.begin());
        for (std::size_t degree = 0; degree <= order; ++degree) {
            const std::span<const double> term = (*polynomials)[stretch][degree];
            const double weight = dot(term, out);
            for (std::size_t i = 0; i < out.size(); ++i) {
                out[i] -= weight * term[i];
            }
        }
    };
}

std::unique_ptr<FittedStep> fitted_detrend(const SpectralColumns& spectrum, const Operator& saved) {
    const std::size_t order = saved.index("order", highest_order + 1);
    spectrum.need_columns("detrend", order + 2);
    const StretchChange projection = detrending(spectrum, order);
    // A projection is its own transpose.
    return std::make_unique<FittedSpectral>(spectrum, saved, projection, projection);
}

Step make_detrend(const Chosen& given) {
    const auto fit = [order = given.number("order")](const Training& training, Context& /*context*/) {
        return fitted_detrend(spectrum_of(training), {"detrend", {{"order", {order}}}});
    };
    return make_step({.tree = given.tree, .row_wise = true, .reach = Reach::spectrum}, fit);
}

/// One stretch of the mean training row, as its polynomial and what that leaves.
struct MeanStretch {
    std::vector<double> trend;
    std::vector<double> shape;
    double shape_squares = 0;
    bool has_shape = false;
};

/// Whether a part of `values` with this sum of squares is more than their rounding.
bool is_felt(double squares, std::span<const double> values) { return squares > 1e-26 * dot(values, values); }

std::unique_ptr<FittedStep> fitted_emsc(const SpectralColumns& spectrum, const Operator& saved) {
    const std::size_t order = saved.index("order", highest_order + 1);
    const std::vector<double>& mean_row = saved.array("mean_row", spectrum.width);
    spectrum.need_columns("emsc", order + 3);
    const StretchChange residuals = detrending(spectrum, order);
    const auto references = mapped(spectrum.stretches.size(), [&](std::size_t stretch) {
        const std::vector<double> values = gather<double>(mean_row, spectrum.stretches[stretch]);
        MeanStretch reference{values, values};
        residuals(stretch, values, reference.shape);
        std::ranges::transform(values, reference.shape, reference.trend.begin(), std::minus());
        reference.shape_squares = dot(reference.shape, reference.shape);
        reference.has_shape = is_felt(reference.shape_squares, values);
        return reference;
    });
    const auto change = [=](std::size_t stretch, std::span<const double> values, std::span<double> out) {
        const MeanStretch& reference = references[stretch];
        residuals(stretch, values, out);
        const double product = dot(reference.shape, out);
        // Without a slope to divide by, only the polynomial is taken out.
        const bool has_slope = reference.has_shape && is_felt(product * product / reference.shape_squares, values);
        const double gain = has_slope ? reference.shape_squares / product : 1;
        for (std::size_t i = 0; i < out.size(); ++i) {
            out[i] = out[i] * gain + reference.trend[i];
        }
    };
    return std::make_unique<FittedSpectral>(spectrum, saved, change);
}

Step make_emsc(const Chosen& given) {
    const auto fit = [order = given.number("order")](const Training& training, Context& context) {
        return fitted_emsc(spectrum_of(training, shortest_corrected),
                           {"emsc", {{"order", {order}}, {"mean_row", column_moments(training, context).means}}});
    };
    return make_step({.tree = given.tree, .reach = Reach::spectrum}, fit);
}

}  // namespace

std::vector<Descriptor> describe_scatter_corrections() {
    const Declaration order = count_parameter("order", "2", "a polynomial of degree *").within(0, highest_order);
    return {{.name = "snv",
             .meaning = "the standard normal variate",
             .citation = "Barnes et al., 1989",
             .reference =
                 "Barnes RJ, Dhanoa MS, Lister SJ (1989). Standard normal variate transformation and de-trending of "
                 "near-infrared diffuse reflectance spectra. Applied Spectroscopy 43, 772-777.",
             .make_step = [](const Arguments& /*given*/) { return snv(); },
             .load_step = load_snv},
            {.name = "msc",
             .meaning = "multiplicative scatter correction",
             .citation = "Geladi et al., 1985",
             .reference =
                 "Geladi P, MacDougall D, Martens H (1985). Linearization and scatter-correction for near-infrared "
                 "reflectance spectra of meat. Applied Spectroscopy 39, 491-500.",
             .make_step = [](const Arguments& /*given*/) { return msc(); },
             .load_step = load_spectral<fitted_msc>},
            {.name = "detrend",
             .meaning = "the subtraction of each spectrum's trend",
             .parameters = {order},
             .make_step = make_detrend,
             .load_step = load_spectral<fitted_detrend>},
            {.name = "emsc",
             .meaning = "extended multiplicative signal correction",
             .citation = "Martens and Stark, 1991",
             .reference = "Martens H, Stark E (1991). Extended multiplicative signal correction and spectral "
                          "interference subtraction: new preprocessing methods for near infrared spectroscopy. Journal "
                          "of Pharmaceutical and Biomedical Analysis 9, 625-635.",
             .parameters = {order},
             .make_step = make_emsc,
             .load_step = load_spectral<fitted_emsc>}};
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
