#include "models/linear/folded/tall_msc.hpp"

#include "base/indices.hpp"
#include "models/linear/primal.hpp"

#include <numeric>

namespace foldspan::models::linear {
namespace {

/// Corrected rows all have the same product with the reference. So a row's gain times its rest, v, fixes its part
/// along the direction d too: but for a constant, the row is v - (v . tilt) d.
struct Tilt {
    const Algebra& algebra;
    const std::vector<double>& direction;
    std::vector<double> tilt;

    void apply(double* vector) const {
        algebra.add_scaled(vector, -algebra.dot(vector, tilt.data(), tilt.size()), direction.data(), tilt.size());
    }

    void apply(CrossProducts& products) const {
        const std::size_t cols = tilt.size();
        const Block square = products.features.block();
        kernels::mirror_upper(square);
        std::vector<double> image(cols);
        for (std::size_t col = 0; col < cols; ++col) {
            image[col] = algebra.dot(square[col], tilt.data(), cols);
        }
        const double spread = std::reduce(products.magnitudes.begin(), products.magnitudes.end()) *
                              algebra.dot(tilt.data(), tilt.data(), cols);
        for (std::size_t col = 0; col < cols; ++col) {
            algebra.add_scaled(square[col], -direction[col], image.data(), cols);
            apply(square[col]);
            products.magnitudes[col] += direction[col] * direction[col] * spread;
        }
        for (std::size_t column = 0; column < products.targets.rows(); ++column) {
            apply(products.targets[column]);
        }
        apply(products.means.data());
    }
};

}  // namespace

void serve_tall_after_msc(const Problem& problem, const SharedProducts& shared, std::span<Fit> fits) {
    const Algebra& algebra = fits.front().algebra();
    const Rows rests = problem.features;
    std::vector<std::vector<double>> mean_rests;
    for (const Fit& fit : fits) {
        for (double& sum : mean_rests.emplace_back(shared.features().counted_sums(algebra, fit.response()).values)) {
            sum /= fit.response().total();
        }
    }
    std::vector overlaps(fits.size(), std::vector<double>(rests.rows));
    constexpr std::size_t stretch = 1024;
    algebra.for_each(divided_up(rests.rows, stretch), [&](std::size_t part) {
        for (std::size_t row = part * stretch; row < std::min((part + 1) * stretch, rests.rows); ++row) {
            for (std::size_t i = 0; i < fits.size(); ++i) {
                overlaps[i][row] = algebra.dot(rests[row].data(), mean_rests[i].data(), rests.cols);
            }
        }
    });
    std::vector<std::size_t> places;
    std::vector<MscRows::Gains> gains;
    std::vector<WeightedRows> rows;
    gains.reserve(fits.size());
    for (std::size_t i = 0; i < fits.size(); ++i) {
        if (auto found = problem.msc->gains_for(fits[i].response(), std::move(overlaps[i]))) {
            places.push_back(i);
            rows.push_back({&fits[i].response(), gains.emplace_back(std::move(*found)).gains});
        }
    }

    std::vector<CrossProducts> products = shared.for_fits(algebra, rows);
    algebra.for_each(places.size(), [&](std::size_t i) {
        Fit& fit = fits[places[i]];
        Tilt tilt{algebra, problem.msc->direction(), std::vector<double>(rests.cols)};
        algebra.add_scaled(tilt.tilt.data(), 1 / gains[i].mean_length, mean_rests[places[i]].data(), rests.cols);
        tilt.apply(products[i]);
        const std::vector<Index>& test = fit.job().split->test;
        Matrix tested(test.size(), rests.cols);
        for (std::size_t row = 0; row < test.size(); ++row) {
            algebra.add_scaled(tested[row].data(), gains[i].gains[test[row]], rests[test[row]].data(), rests.cols);
            tilt.apply(tested[row].data());
        }
        serve_from_products(problem.recipe, products[i], shared.features().all(), fit, &tested);
    });
}

}  // namespace foldspan::models::linear
