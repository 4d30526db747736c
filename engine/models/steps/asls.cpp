// Baseline correction by asymmetric least squares.

#include "models/steps/spectral.hpp"

namespace foldspan::models {
namespace {

/// Past these, the equations have too few digits left.
constexpr double most_smoothness = 1e10;
constexpr double least_asymmetry = 1e-4;

/// Solves (W + smoothness D'D) z = W y, where D takes second differences, by an LDL' factorisation of the five bands.
class Smoother {
public:
    Smoother(std::size_t size, double smoothness)
        : diagonal_(size), first_(size), second_(size), rows_(size + 2 * border) {
        for (std::size_t i = 0; i + 2 < size; ++i) {
            diagonal_[i] += smoothness;
            diagonal_[i + 1] += 4 * smoothness;
            diagonal_[i + 2] += smoothness;
            first_[i] -= 2 * smoothness;
            first_[i + 1] -= 2 * smoothness;
            second_[i] = smoothness;
        }
    }

    void solve(std::span<const double> weights, std::span<const double> values, std::span<double> smooth) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            const Row& far = rows_[i];
            const Row& near = rows_[i + 1];
            Row& row = rows_[i + border];
            row.pivot =
                weights[i] + diagonal_[i] - near.first * near.first * near.pivot - far.second * far.second * far.pivot;
            row.first = (first_[i] - near.first * near.second * near.pivot) / row.pivot;
            row.second = second_[i] / row.pivot;
            row.value = weights[i] * values[i] - near.first * near.value - far.second * far.value;
        }
        for (std::size_t i = values.size(); i-- > 0;) {
            Row& row = rows_[i + border];
            row.value = row.value / row.pivot - row.first * rows_[i + border + 1].value -
                        row.second * rows_[i + border + 2].value;
            smooth[i] = row.value;
        }
    }

private:
    struct Row {
        double pivot = 0;
        double first = 0;  ///< With `second`: the entries of L below the pivot.
        double second = 0;
        double value = 0;
    };
    /// Rows of zeros at each end spare the loops their edge cases.
    static constexpr std::size_t border = 2;

    // The bands of smoothness D'D.
    std::vector<double> diagonal_;
    std::vector<double> first_;
    std::vector<double> second_;
    std::vector<Row> rows_;
};

std::unique_ptr<FittedStep> fitted_asls(const SpectralColumns& spectrum, const Operator& saved) {
    const double smoothness = saved.number("smoothness");
    const double asymmetry = saved.number("asymmetry");
    saved.require(smoothness >= 0 && smoothness <= most_smoothness, "smoothness");
    saved.require(asymmetry >= least_asymmetry && asymmetry <= 1 - least_asymmetry, "asymmetry");
    const auto change = [=](std::size_t /*stretch*/, std::span<const double> values, std::span<double> out) {
        constexpr int most_reweightings = 50;
        Smoother smoother(values.size(), smoothness);
        std::vector<double> weights(values.size(), 1);
        std::vector<double> before;
        for (int round = 0; round <= most_reweightings && weights != before; ++round) {
            smoother.solve(weights, values, out);
            before = weights;
            std::ranges::transform(values, out, weights.begin(), [&](double value, double baseline) {
                return value > baseline ? asymmetry : 1 - asymmetry;
            });
        }
        std::ranges::transform(values, out, out.begin(), std::minus());
    };
    return std::make_unique<FittedSpectral>(spectrum, saved, change);
}

Step make_asls(const Chosen& given) {
    const Operator saved{"asls",
                         {{"smoothness", {given.number("smoothness")}}, {"asymmetry", {given.number("asymmetry")}}}};
    const auto fit = [=](const Training& training, Context& /*context*/) {
        const SpectralColumns spectrum = spectrum_of(training);
        spectrum.need_columns("asls", 3);
        return fitted_asls(spectrum, saved);
    };
    return make_step({.tree = given.tree, .row_wise = true, .reach = Reach::spectrum}, fit);
}

}  // namespace

Descriptor describe_asls() {
    return {.name = "asls",
            .meaning = "baseline correction by asymmetric least squares",
            .citation = "Eilers, 2004",
            .reference = "Eilers PHC (2004). Parametric time warping. Analytical Chemistry 76, 404-411.",
            .parameters = {number_parameter("smoothness", "1e5", "a smoothness of *")
                               .within(1, most_smoothness)
                               .simplest(Parameter::Simpler::higher),
                           number_parameter("asymmetry", "0.01", "an asymmetry of *")
                               .within(least_asymmetry, 1 - least_asymmetry)},
            .make_step = make_asls,
            .load_step = load_spectral<fitted_asls>};
}

}  // namespace foldspan::models
