// The steps that take a polynomial baseline out of each spectrum.

#include "models/products/moments.hpp"
#include "models/steps/spectral.hpp"

namespace foldspan::models {
namespace {

double dot(std::span<const double> a, std::span<const double> b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

struct FittedTrend : FittedSpectral {
    std::vector<Matrix> polynomials;  ///< For each stretch.

    using FittedSpectral::FittedSpectral;

    void set_order(std::string_view step, std::size_t order, std::size_t other_terms) {
        need_columns(step, order + other_terms + 2);
        polynomials = mapped(stretches, [&](const auto& stretch) { return gram_polynomials(stretch.size(), order); });
    }

    [[nodiscard]] Operator save_with_order(std::string name) const {
        return save_as(std::move(name), {{"order", {static_cast<double>(polynomials.front().rows() - 1)}}});
    }

    /// Writes what the least-squares polynomial leaves of `values`.
    void residuals(std::size_t stretch, std::span<const double> values, std::span<double> out) const {
        std::ranges::copy(values, out.begin());
        for (std::size_t degree = 0; degree < polynomials[stretch].rows(); ++degree) {
            const std::span<const double> term = polynomials[stretch][degree];
            const double weight = dot(term, out);
            for (std::size_t i = 0; i < out.size(); ++i) {
                out[i] -= weight * term[i];
            }
        }
    }
};

struct FittedDetrend final : FittedTrend {
    using FittedTrend::FittedTrend;

    [[nodiscard]] Operator save() const override { return save_with_order("detrend"); }

    void change(std::size_t stretch, std::span<const double> values, std::span<double> out) const override {
        residuals(stretch, values, out);
    }

    /// A projection is its own transpose.
    void explain(FeatureVectors& vectors) const override {
        if (vectors.in_input_units && vectors.coefficients.rows() > 0) {
            const Matrix after = vectors.coefficients;
            apply(after.view(), vectors.coefficients.mutable_view());
        }
    }
};

Step make_detrend(const Chosen& given) {
    const std::size_t order = given.count("order");
    return make_step({.tree = given.tree, .row_wise = true, .reach = Reach::spectrum},
                     [order](const Training& training, Context& /*context*/) {
                         auto step = std::make_unique<FittedDetrend>(training);
                         step->set_order("detrend", order, 0);
                         return step;
                     });
}

std::unique_ptr<FittedStep> load_detrend(const Operator& saved, const Loading& loading) {
    auto step = std::make_unique<FittedDetrend>(saved, loading);
    step->set_order("detrend", saved.index("order", highest_order + 1), 0);
    return step;
}

struct FittedEmsc final : FittedTrend {
    /// One stretch of the mean training row, as its polynomial and what that leaves.
    struct Reference {
        std::vector<double> trend;
        std::vector<double> shape;
        double shape_squares = 0;
        bool has_shape = false;
    };
    std::vector<double> mean_row;
    std::vector<Reference> references;

    using FittedTrend::FittedTrend;

    /// Whether a part of `values` with this sum of squares is more than their rounding.
    static bool is_felt(double squares, std::span<const double> values) {
        return squares > 1e-26 * dot(values, values);
    }

    void refer_to(std::vector<double> means) {
        mean_row = std::move(means);
        for (std::size_t stretch = 0; stretch < stretches.size(); ++stretch) {
            std::vector<double> values = gather<double>(mean_row, stretches[stretch]);
            Reference& reference = references.emplace_back(Reference{values, values});
            residuals(stretch, values, reference.shape);
            std::ranges::transform(values, reference.shape, reference.trend.begin(), std::minus());
            reference.shape_squares = dot(reference.shape, reference.shape);
            reference.has_shape = is_felt(reference.shape_squares, values);
        }
    }

    [[nodiscard]] Operator save() const override {
        Operator saved = save_with_order("emsc");
        saved.arrays["mean_row"] = mean_row;
        return saved;
    }

    void change(std::size_t stretch, std::span<const double> values, std::span<double> out) const override {
        const Reference& reference = references[stretch];
        residuals(stretch, values, out);
        const double product = dot(reference.shape, out);
        // Without a slope to divide by, only the polynomial is taken out.
        const bool has_slope = reference.has_shape && is_felt(product * product / reference.shape_squares, values);
        const double gain = has_slope ? reference.shape_squares / product : 1;
        for (std::size_t i = 0; i < out.size(); ++i) {
            out[i] = out[i] * gain + reference.trend[i];
        }
    }
};

Step make_emsc(const Chosen& given) {
    const std::size_t order = given.count("order");
    return make_step({.tree = given.tree, .reach = Reach::spectrum},
                     [order](const Training& training, Context& context) {
                         auto step = std::make_unique<FittedEmsc>(training, shortest_corrected);
                         step->set_order("emsc", order, 1);
                         step->refer_to(column_moments(training, context).means);
                         return step;
                     });
}

std::unique_ptr<FittedStep> load_emsc(const Operator& saved, const Loading& loading) {
    auto step = std::make_unique<FittedEmsc>(saved, loading);
    step->set_order("emsc", saved.index("order", highest_order + 1), 1);
    step->refer_to(saved.array("mean_row", loading.columns));
    return step;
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
