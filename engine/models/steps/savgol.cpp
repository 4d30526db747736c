#include "base/text.hpp"
#include "models/steps/spectral.hpp"

namespace foldspan::models {
namespace {

class Filter {
public:
    explicit Filter(const SavgolOptions& options)
        : half_(options.window / 2),
          basis_(gram_polynomials(options.window, options.order)),
          derivatives_(basis_),
          taps_(options.window) {
        for (std::size_t deriv = 1; deriv <= options.deriv; ++deriv) {
            derivatives_ = gram_polynomials(options.window, options.order, deriv, derivatives_);
        }
        for (std::size_t k = 0; k < basis_.rows(); ++k) {
            for (std::size_t point = 0; point < taps_.size(); ++point) {
                taps_[point] += derivatives_[k][half_] * basis_[k][point];
            }
        }
    }

    void apply(std::span<const double> values, std::span<double> out) const {
        const std::size_t last_window = values.size() - taps_.size();
        const double* in = values.data();
        double* filtered = out.data();
        std::ranges::fill(out, 0.0);
        for (std::size_t tap = 0; tap < taps_.size(); ++tap) {
            const double weight = taps_[tap];
            for (std::size_t start = 0; start <= last_window; ++start) {
                filtered[start + half_] += weight * in[start + tap];
            }
        }
        add_ends(in, filtered, last_window, false);
    }

    /// The weights on the values that amount to these weights on the filtered values.
    void transpose(std::span<const double> weights, std::span<double> before) const {
        const std::size_t last_window = weights.size() - taps_.size();
        std::ranges::fill(before, 0.0);
        for (std::size_t start = 0; start <= last_window; ++start) {
            for (std::size_t tap = 0; tap < taps_.size(); ++tap) {
                before[start + tap] += taps_[tap] * weights[start + half_];
            }
        }
        add_ends(weights.data(), before.data(), last_window, true);
    }

private:
    /// Evaluates the polynomials that fit the first and the last window at the outer half of their points.
    void add_ends(const double* in, double* out, std::size_t last_window, bool is_transposed) const {
        for (const auto& [start, first] : {std::pair<std::size_t, std::size_t>(0, 0), {last_window, half_ + 1}}) {
            for (std::size_t k = 0; k < basis_.rows(); ++k) {
                const std::pair window(basis_[k], start);
                const std::pair outer_half(derivatives_[k].subspan(first, half_), start + first);
                const auto& [from, read_at] = is_transposed ? outer_half : window;
                const auto& [to, write_at] = is_transposed ? window : outer_half;
                const double coefficient = std::inner_product(from.begin(), from.end(), in + read_at, 0.0);
                for (std::size_t point = 0; point < to.size(); ++point) {
                    out[write_at + point] += coefficient * to[point];
                }
            }
        }
    }

    std::size_t half_;
    Matrix basis_;
    Matrix derivatives_;
    std::vector<double> taps_;
};

Declarations declare(SavgolOptions& options) {
    Declaration window =
        parameter("window", &options.window, "a window of * points").simplest(Parameter::Simpler::higher);
    window.kind = Parameter::Kind::odd_count;
    return {window, parameter("order", &options.order, "a polynomial of degree *").within(0, highest_order),
            parameter("deriv", &options.deriv, "a derivative of order *")
                .within(0, highest_order)
                .worded("0", "no derivative")};
}

/// Each value must be in its range, and suit the others.
SpecTree check(const SavgolOptions& options) {
    SpecTree tree = checked_tree("savgol", declare, options);
    const std::size_t most = std::min(options.window - 1, highest_order);
    refuse_if(options.order > most, "savgol with window={} takes an order from 0 to {}, not {}", options.window, most,
              options.order);
    refuse_if(options.deriv > options.order,
              "savgol with order={0} takes a deriv from 0 to {0}; deriv={1} would be 0 everywhere", options.order,
              options.deriv);
    return tree;
}

std::unique_ptr<FittedStep> fitted_savgol(const SpectralColumns& spectrum, const SavgolOptions& options) {
    check(options);
    refuse_if(spectrum.shortest_stretch() < options.window,
              "savgol's window of {} is wider than the {} features {}. Use a smaller one", options.window,
              spectrum.shortest_stretch(),
              spectrum.stretches.size() == 1 ? "that it gets" : "in the shortest stretch of the spectrum");
    const auto filter = std::make_shared<const Filter>(options);
    Operator saved{"savgol",
                   {{"window", {static_cast<double>(options.window)}},
                    {"order", {static_cast<double>(options.order)}},
                    {"deriv", {static_cast<double>(options.deriv)}}}};
    return std::make_unique<FittedSpectral>(
        spectrum, std::move(saved),
        [filter](std::size_t /*stretch*/, auto values, auto out) { filter->apply(values, out); },
        [filter](std::size_t /*stretch*/, auto weights, auto out) { filter->transpose(weights, out); });
}

std::unique_ptr<FittedStep> load_savgol(const Operator& saved, const Loading& loading) {
    const SpectralColumns spectrum = spectrum_of(saved, loading);
    return fitted_savgol(spectrum, {saved.index("window", loading.columns + 1), saved.index("order", highest_order + 1),
                                    saved.index("deriv", highest_order + 1)});
}

}  // namespace

Descriptor describe_savgol() {
    return {.name = "savgol",
            .meaning = "the Savitzky-Golay filter",
            .citation = "Savitzky and Golay, 1964",
            .reference =
                "Savitzky A, Golay MJE (1964). Smoothing and differentiation of data by simplified least squares "
                "procedures. Analytical Chemistry 36, 1627-1639.",
            .parameters = declared(declare),
            .make_step = [](const Arguments& given) { return savgol(options_from(declare, given)); },
            .load_step = load_savgol};
}

}  // namespace foldspan::models

namespace foldspan {

Step savgol(const SavgolOptions& options) {
    return models::make_step({.tree = models::check(options), .row_wise = true, .reach = models::Reach::spectrum},
                             [options](const Training& training, Context& /*context*/) {
                                 return models::fitted_savgol(models::spectrum_of(training), options);
                             });
}

}  // namespace foldspan
