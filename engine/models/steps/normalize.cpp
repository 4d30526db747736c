// The steps that divide each row by a measure of its size.

#include "base/text.hpp"
#include "models/steps/spectral.hpp"

#include <array>
#include <cmath>

namespace foldspan::models {
namespace {

enum class Norm { sum, l2, max };
constexpr auto norm_names = std::to_array<std::string_view>({"sum", "l2", "max"});

/// Of the values that are present. A row of zeros gets 1, and so stays as it is.
double norm_of(std::span<const double> values, Norm norm) {
    double size = 0;
    for (const double value : values) {
        const double magnitude = std::isnan(value) ? 0 : std::abs(value);
        size = norm == Norm::max ? std::max(size, magnitude)
                                 : size + (norm == Norm::l2 ? magnitude * magnitude : magnitude);
    }
    size = norm == Norm::l2 ? std::sqrt(size) : size;
    return size > 0 ? size : 1;
}

void divide(std::span<const double> values, double divisor, std::span<double> out) {
    std::ranges::transform(values, out.begin(), [divisor](double value) { return value / divisor; });
}

SpectralColumns measurements_of(const Training& training, std::string_view step) {
    std::vector<Index> measured = data::measured_columns(training.columns.get(), training.features.cols);
    refuse_if(measured.size() < 2, "{} needs at least 2 numeric features, but gets {}. Leave it out", step,
              measured.size());
    return {training.features.cols, data::Stretches{std::move(measured)}};
}

std::unique_ptr<FittedStep> fitted_normalize(const SpectralColumns& spectrum, const Operator& saved) {
    const auto norm = static_cast<Norm>(saved.index("norm", norm_names.size()));
    const auto change = [norm](std::size_t /*stretch*/, std::span<const double> values, std::span<double> out) {
        divide(values, norm_of(values, norm), out);
    };
    return std::make_unique<FittedSpectral>(spectrum, saved, change);
}

Step make_normalize(const Chosen& given) {
    const auto norm = static_cast<double>(std::ranges::find(norm_names, given.word("norm")) - norm_names.begin());
    return make_step({.tree = given.tree, .row_wise = true, .gaps = Gaps::kept, .reach = Reach::measurements},
                     [norm](const Training& training, Context& /*context*/) {
                         return fitted_normalize(measurements_of(training, "normalize"),
                                                 {"normalize", {{"norm", {norm}}}});
                     });
}

/// The reference runs over the one stretch.
std::unique_ptr<FittedStep> fitted_pqn(const SpectralColumns& spectrum, const Operator& saved) {
    saved.require(spectrum.stretches.size() == 1, "stretches");
    const std::vector<double>& reference = saved.array("reference", spectrum.shortest_stretch());
    const auto change = [reference](std::size_t /*stretch*/, std::span<const double> values, std::span<double> out) {
        std::vector<double> quotients;
        quotients.reserve(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            // A peak that is absent or lost in the noise says nothing about the dilution.
            if (values[i] > 0 && reference[i] > 0) {
                quotients.push_back(values[i] / reference[i]);
            }
        }
        const double dilution = median_of(std::move(quotients));
        divide(values, dilution > 0 ? dilution : 1, out);
    };
    return std::make_unique<FittedSpectral>(spectrum, saved, change);
}

std::unique_ptr<FittedStep> fit_pqn(const Training& training, Context& /*context*/) {
    const SpectralColumns spectrum = measurements_of(training, "pqn");
    const std::vector<Index>& measured = spectrum.stretches.front();
    Matrix shares(training.features.rows, measured.size());
    std::vector<double> totals(shares.rows());
    for (std::size_t row = 0; row < shares.rows(); ++row) {
        const std::vector<double> values = gather(training.features[row], measured);
        totals[row] = norm_of(values, Norm::sum);
        divide(values, totals[row], shares[row]);
    }
    // This keeps the values in their unit of measurement.
    const double usual_total = median_of(present_values({totals.data(), totals.size(), 1}, training.counts, 0));
    const auto usual_value = [&](std::size_t col) {
        return usual_total * median_of(present_values(shares.view(), training.counts, col));
    };
    return fitted_pqn(spectrum, {"pqn", {{"reference", mapped(measured.size(), usual_value)}}});
}

Step make_pqn(const Arguments& /*given*/) {
    return make_step({.tree = {"pqn"}, .gaps = Gaps::kept, .reach = Reach::measurements}, fit_pqn);
}

}  // namespace

std::vector<Descriptor> describe_normalisations() {
    return {{.name = "normalize",
             .meaning = "the division of each row by its norm",
             .parameters = {word_parameter("norm", {norm_names.begin(), norm_names.end()}, "the * norm")
                                .worded("sum", "the sum as the norm")},
             .make_step = make_normalize,
             .load_step = load_spectral<fitted_normalize>},
            {.name = "pqn",
             .meaning = "probabilistic quotient normalisation",
             .citation = "Dieterle et al., 2006",
             .reference =
                 "Dieterle F, Ross A, Schlotterbeck G, Senn H (2006). Probabilistic quotient normalization as robust "
                 "method to account for dilution of complex biological mixtures. Analytical Chemistry 78, 4281-4290.",
             .make_step = make_pqn,
             .load_step = load_spectral<fitted_pqn>}};
}

}  // namespace foldspan::models
