#include "models/linear/scaled_ridge.hpp"

#include "kernels/symmetric.hpp"

#include <map>
#include <utility>

namespace foldspan::models::linear {
namespace {

constexpr double tolerance = 1e-11;
constexpr int most_rounds = 25;

/// What one split's target columns share.
struct System {
    Fit* fit;
    std::size_t position;  ///< Of the candidate in the fit's wanted().
    std::vector<double> factors;
    std::vector<Index> others;
    Dense others_inverse;  ///< Of the inverse's part for the rows left out.
};

/// Each row of `vectors` times X D D X' with the factors D of its system. A tile of X is widened once for all.
Dense times_products(const Algebra& algebra, const Selection& all, std::span<const System> systems,
                     const Block& vectors) {
    constexpr std::size_t tile_cols = 48;
    const std::size_t width = vectors.rows / systems.size();
    const kernels::Panels packed = algebra.pack_rows(vectors);
    const Dense tile(all.count, tile_cols);
    Dense slopes(tile_cols, vectors.rows);
    Dense products(all.count, vectors.rows);
    for (std::size_t first = 0; first < all.cols; first += tile_cols) {
        const Selection part = all.columns_from(first, tile_cols);
        const Block values = tile.block().part(0, 0, all.count, part.cols);
        algebra.copy(part, values);
        algebra.multiply(values.by_columns(), packed.factor(), slopes.block().rows_from(0, part.cols));
        for (std::size_t vector = 0; vector < vectors.rows; ++vector) {
            const double* factors = &systems[vector / width].factors[first];
            for (std::size_t col = 0; col < part.cols; ++col) {
                slopes[col][vector] *= factors[col] * factors[col];
            }
        }
        algebra.multiply(values.by_rows(), slopes.block().rows_from(0, part.cols).by_columns(), products.block(),
                         kernels::Update::add);
    }
    return products;
}

/// Turns the inverse's product with a vector into that of the inverse of the training rows alone.
void leave_out(const Algebra& algebra, const Dense& inverse, const System& system, double* product) {
    const std::vector<double> sides = mapped(system.others, [&](Index row) { return product[row]; });
    for (std::size_t i = 0; i < sides.size(); ++i) {
        algebra.add_scaled(product, -algebra.dot(system.others_inverse[i], sides.data(), sides.size()),
                           inverse[system.others[i]], inverse.cols());
    }
    std::ranges::for_each(system.others, [&](Index row) { product[row] = 0; });
}

void solve(const Selection& all, const Dense& inverse, std::span<const System> systems) {
    const Algebra& algebra = systems.front().fit->algebra();
    const std::size_t width = systems.front().fit->response().width();
    const std::size_t count = systems.size() * width;
    Dense residuals(count, all.count);
    Dense steps(count, all.count);
    Dense directions(count, all.count);
    Dense predictions(count, all.count);
    for (std::size_t i = 0; i < count; ++i) {
        const Response& response = systems[i / width].fit->response();
        for (std::size_t position = 0; position < response.rows().size(); ++position) {
            residuals[i][response.rows()[position]] = response.centred(position, i % width);
        }
    }
    std::vector<double> errors(count);
    std::vector<double> goals(count);
    std::vector<Index> open = first_indices(count);
    for (int round = 0; round < most_rounds; ++round) {
        algebra.multiply(residuals.block().by_rows(), inverse.block().by_columns(), steps.block());
        std::erase_if(open, [&](Index i) {
            leave_out(algebra, inverse, systems[i / width], steps[i]);
            const double before = std::exchange(errors[i], algebra.dot(residuals[i], steps[i], all.count));
            goals[i] = round == 0 ? tolerance * tolerance * errors[i] : goals[i];
            algebra.add_scaled(steps[i], round == 0 ? 0 : errors[i] / before, directions[i], all.count);
            std::copy_n(steps[i], all.count, directions[i]);
            return std::abs(errors[i]) <= goals[i];
        });
        if (open.empty()) {
            break;
        }
        const Dense products = times_products(algebra, all, systems, directions.block());
        for (const Index i : open) {
            const Fit& fit = *systems[i / width].fit;
            std::vector<double> image = mapped(all.count, [&](std::size_t row) { return products[row][i]; });
            // The intercept takes the mean.
            centre_on(algebra, fit.response().over_all(all.count), fit.response().total(), image.data());
            const std::vector<double> predicted = image;
            std::ranges::for_each(systems[i / width].others, [&](Index row) { image[row] = 0; });
            algebra.add_scaled(image.data(), fit.wanted()[systems[i / width].position].setting, directions[i],
                               all.count);
            const double length = errors[i] / algebra.dot(directions[i], image.data(), all.count);
            algebra.add_scaled(predictions[i], length, predicted.data(), all.count);
            algebra.add_scaled(residuals[i], -length, image.data(), all.count);
        }
    }
    for (std::size_t i = 0; i < systems.size(); ++i) {
        if (std::ranges::none_of(open, [&](Index vector) { return vector / width == i; })) {
            systems[i].fit->serve(systems[i].position, predictions.block().rows_from(i * width, width));
        }
    }
}

}  // namespace

void serve_by_gradients(const SharedDesign& design, const Dense& inverse, std::size_t candidate, std::span<Fit> fits) {
    const Algebra& algebra = fits.front().algebra();
    const std::size_t rows = inverse.rows();
    const double least_pivot = 1 / most_of(first_indices(rows), [&](Index row) { return inverse[row][row]; });
    std::map<std::size_t, std::vector<System>> by_width;
    for (Fit& fit : fits) {
        const auto wanted = std::ranges::find(fit.wanted(), candidate, &Fit::Wanted::candidate);
        if (wanted == fit.wanted().end() || !fit.response().unweighted() || fit.job().vectors != nullptr ||
            2 * fit.response().rows().size() <= rows) {
            continue;
        }
        SplitDesign own = design.for_splits(algebra, weights_of({&fit, 1})).front().value();
        std::vector<Index> others = other_rows(fit.response().rows(), rows);
        Dense part(others.size(), others.size());
        for (std::size_t i = 0; i < others.size(); ++i) {
            std::ranges::transform(others, part[i], [&](Index row) { return inverse[others[i]][row]; });
        }
        part = kernels::shifted_inverse(algebra, part.block(), 0);
        if (part.rows() == others.size() && is_trusted(least_pivot, own.magnitude)) {
            by_width[fit.response().width()].push_back({&fit, static_cast<std::size_t>(wanted - fit.wanted().begin()),
                                                        std::move(own.factors), std::move(others), std::move(part)});
        }
    }
    for (const auto& [width, systems] : by_width) {
        solve(design.all(), inverse, systems);
    }
}

}  // namespace foldspan::models::linear
