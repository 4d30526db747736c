#include "base/matrix.hpp"
#include "models/steps/make_step.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace foldspan::models {
namespace {

/// Up to here the recurrence below keeps ten digits in any window.
constexpr std::size_t highest_order = 12;

/// Row k holds a derivative of the polynomial of degree k at each point of the window, for the polynomials that are
/// orthonormal over those points (Gram's). `lower` holds the derivative before it, and is empty for derivative 0.
Matrix gram_polynomials(const SavgolOptions& options, std::size_t deriv, const Matrix& lower) {
    const auto window = static_cast<double>(options.window);
    const auto link = [window](std::size_t degree) {
        const auto k = static_cast<double>(degree);
        return k / 2 * std::sqrt((window * window - k * k) / (4 * k * k - 1));
    };
    Matrix values(options.order + 1, options.window);
    std::ranges::fill(values[0], deriv == 0 ? 1 / std::sqrt(window) : 0);
    for (std::size_t k = 0; k < options.order; ++k) {
        for (std::size_t point = 0; point < options.window; ++point) {
            double next = (static_cast<double>(point) - (window - 1) / 2) * values[k][point];
            next += deriv > 0 ? static_cast<double>(deriv) * lower[k][point] : 0;
            next -= k > 0 ? link(k) * values[k - 1][point] : 0;
            values[k + 1][point] = next / link(k + 1);
        }
    }
    return values;
}

class Filter {
public:
    explicit Filter(const SavgolOptions& options)
        : half_(options.window / 2),
          basis_(gram_polynomials(options, 0, {})),
          derivatives_(basis_),
          taps_(options.window) {
        for (std::size_t deriv = 1; deriv <= options.deriv; ++deriv) {
            derivatives_ = gram_polynomials(options, deriv, derivatives_);
        }
        for (std::size_t k = 0; k < basis_.rows(); ++k) {
            for (std::size_t point = 0; point < taps_.size(); ++point) {
                taps_[point] += derivatives_[k][half_] * basis_[k][point];
            }
        }
    }

    void operator()(Rows features, MutableRows out) const {
        const std::size_t last_window = features.cols - taps_.size();
        for (std::size_t row = 0; row < features.rows; ++row) {
            const double* in = features[row].data();
            double* filtered = out[row].data();
            std::fill_n(filtered, out.cols, 0.0);
            for (std::size_t tap = 0; tap < taps_.size(); ++tap) {
                const double weight = taps_[tap];
                for (std::size_t start = 0; start <= last_window; ++start) {
                    filtered[start + half_] += weight * in[start + tap];
                }
            }
            add_end(in, filtered, 0);
            add_end(in + last_window, filtered + last_window, half_ + 1);
        }
    }

private:
    /// Evaluates the polynomial that fits one window at half of that window's points, from `first` on.
    void add_end(const double* in, double* filtered, std::size_t first) const {
        for (std::size_t k = 0; k < basis_.rows(); ++k) {
            const double coefficient = std::inner_product(basis_[k].begin(), basis_[k].end(), in, 0.0);
            for (std::size_t point = first; point < first + half_; ++point) {
                filtered[point] += coefficient * derivatives_[k][point];
            }
        }
    }

    std::size_t half_;
    Matrix basis_;
    Matrix derivatives_;
    std::vector<double> taps_;
};

void check(const SavgolOptions& options) {
    if (options.window % 2 == 0) {
        throw Error(fmt::format("savgol needs an odd window, not {}. Try {}", options.window, options.window + 1));
    }
    if (const std::size_t most = std::min(options.window - 1, highest_order); options.order > most) {
        throw Error(fmt::format("savgol with window={} takes an order from 0 to {}, not {}", options.window, most,
                                options.order));
    }
    if (options.deriv > options.order) {
        throw Error(fmt::format("savgol with order={0} takes a deriv from 0 to {0}; deriv={1} would be 0 everywhere",
                                options.order, options.deriv));
    }
}

}  // namespace
}  // namespace foldspan::models

namespace foldspan {

Step savgol(const SavgolOptions& options) {
    models::check(options);
    const auto fit = [options](const Training& training, Context& /*context*/) {
        const std::size_t columns = training.features.cols;
        if (columns < options.window) {
            throw Error(
                fmt::format("savgol's window of {} is wider than the {} features that it gets. Use a smaller one",
                            options.window, columns));
        }
        return models::Mapping{columns, models::Filter(options)};
    };
    return models::make_step(
        {.identity = fmt::format("savgol(window={},order={},deriv={})", options.window, options.order, options.deriv),
         .row_wise = true},
        fit);
}

}  // namespace foldspan
