#include "models/linear/components.hpp"

#include "kernels/decompositions.hpp"

#include <array>
#include <numeric>

namespace foldspan::models::linear {

namespace {

/// leading_mix() for a few targets, whose matrix is squared until its leading eigenvector is all that is left.
template <std::size_t Size>
double leading_mix_of(const Algebra& algebra, const Block& sources, const Block& images, double* out) {
    using Square = std::array<std::array<double, Size>, Size>;
    Square products{};
    for (std::size_t row = 0; row < Size; ++row) {
        for (std::size_t col = row; col < Size; ++col) {
            products[col][row] = products[row][col] = algebra.dot(sources[row], images[col], sources.cols);
        }
    }
    std::fill_n(out, images.cols, 0.0);
    const auto dot = [](const auto& a, const auto& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    Square power = products;
    double trace = sum_over(Size, [&](std::size_t row) { return products[row][row]; });
    if (!std::isnormal(trace) || trace < 0) {
        return std::isfinite(trace) ? 0 : trace;
    }
    // The square of a matrix of trace 1 has that trace only if its rank is 1. Equal eigenvalues never get there.
    for (int round = 0; round < 64 && (round < 2 || trace < 1 - 1e-9); ++round) {
        Square unit = power;
        for (auto& row : unit) {
            std::ranges::transform(row, row.begin(), [inverse = 1 / trace](double value) { return value * inverse; });
        }
        trace = 0;
        for (std::size_t row = 0; row < Size; ++row) {
            std::ranges::transform(unit, power[row].begin(), [&](const auto& col) { return dot(unit[row], col); });
            trace += power[row][row];
        }
    }
    const auto& vector = *std::ranges::max_element(power, {}, [&](const auto& row) { return dot(row, row); });
    const double squares = dot(vector, vector);
    for (std::size_t row = 0; row < Size; ++row) {
        algebra.add_scaled(out, vector[row] / std::sqrt(squares), images[row], images.cols);
    }
    return sum_over(Size, [&](std::size_t row) { return vector[row] * dot(products[row], vector); }) / squares;
}

}  // namespace

double leading_mix(const Algebra& algebra, const Block& sources, const Block& images, double* out) {
    const std::size_t targets = sources.rows;
    if (targets == 1) {
        std::copy_n(images[0], images.cols, out);
        return algebra.dot(sources[0], images[0], sources.cols);
    }
    if (constexpr std::array few{leading_mix_of<2>, leading_mix_of<3>, leading_mix_of<4>}; targets - 2 < few.size()) {
        return few.at(targets - 2)(algebra, sources, images, out);
    }
    Dense products(targets, targets);
    if (targets > kernels::panel_width) {
        algebra.multiply(sources.by_rows(), algebra.pack_rows(images).factor(), products.block(),
                         kernels::Update::assign, kernels::Region::upper);
    }
    for (std::size_t row = 0; targets <= kernels::panel_width && row < targets; ++row) {
        for (std::size_t col = row; col < targets; ++col) {
            products[row][col] = algebra.dot(sources[row], images[col], sources.cols);
        }
    }
    std::fill_n(out, images.cols, 0.0);
    for (std::size_t row = 0; row < targets; ++row) {
        if (!std::isfinite(products[row][row])) {
            return products[row][row];
        }
    }
    const kernels::Eigenpairs leading = kernels::leading_eigenpairs(algebra, products.block(), 1);
    for (std::size_t row = 0; row < targets; ++row) {
        algebra.add_scaled(out, leading.vectors[0][row], images[row], images.cols);
    }
    return leading.values.front();
}

}  // namespace foldspan::models::linear
