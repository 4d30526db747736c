// The steps that take a polynomial baseline out of each spectrum.

#include "models/products/moments.hpp"
#include "models/steps/spectral.hpp"

namespace foldspan::models {
namespace {

double dot(std::span<const double> a, std::span<const double> b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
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

std::unique_ptr<FittedStep> fitted_detrend(const SpectralColumns& spectrum, std::size_t order) {
    spectrum.need_columns("detrend", order + 2);
    const StretchChange projection = detrending(spectrum, order);
    Operator saved{"detrend", {{"order", {static_cast<double>(order)}}}};
    // A projection is its own transpose.
    return std::make_unique<FittedSpectral>(spectrum, std::move(saved), projection, projection);
}

Step make_detrend(const Chosen& given) {
    const auto fit = [order = given.count("order")](const Training& training, Context& /*context*/) {
        return fitted_detrend(spectrum_of(training), order);
    };
    return make_step({.tree = given.tree, .row_wise = true, .reach = Reach::spectrum}, fit);
}

std::unique_ptr<FittedStep> load_detrend(const Operator& saved, const Loading& loading) {
    const SpectralColumns spectrum = spectrum_of(saved, loading);
    return fitted_detrend(spectrum, saved.index("order", highest_order + 1));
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

std::unique_ptr<FittedStep> fitted_emsc(const SpectralColumns& spectrum, std::size_t order,
                                        const std::vector<double>& mean_row) {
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
    Operator saved{"emsc", {{"order", {static_cast<double>(order)}}, {"mean_row", mean_row}}};
    return std::make_unique<FittedSpectral>(spectrum, std::move(saved), change);
}

Step make_emsc(const Chosen& given) {
    const auto fit = [order = given.count("order")](const Training& training, Context& context) {
        return fitted_emsc(spectrum_of(training, shortest_corrected), order, column_moments(training, context).means);
    };
    return make_step({.tree = given.tree, .reach = Reach::spectrum}, fit);
}

std::unique_ptr<FittedStep> load_emsc(const Operator& saved, const Loading& loading) {
    const SpectralColumns spectrum = spectrum_of(saved, loading);
    const std::size_t order = saved.index("order", highest_order + 1);
    return fitted_emsc(spectrum, order, saved.array("mean_row", loading.columns));
}

}  // namespace

std::vector<Descriptor> describe_trends() {
    const Declaration order = count_parameter("order", "2", "a polynomial of degree *").within(0, highest_order);
    return {{.name = "detrend",
             .meaning = "the subtraction of each spectrum's trend",
             .parameters = {order},
             .make_step = make_detrend,
             .load_step = load_detrend},
            {.name = "emsc",
             .meaning = "extended multiplicative signal correction",
             .citation = "Martens and Stark, 1991",
             .reference = "Martens H, Stark E (1991). Extended multiplicative signal correction and spectral "
                          "interference subtraction: new preprocessing methods for near infrared spectroscopy. Journal "
                          "of Pharmaceutical and Biomedical Analysis 9, 625-635.",
             .parameters = {order},
             .make_step = make_emsc,
             .load_step = load_emsc}};
}

}  // namespace foldspan::models
