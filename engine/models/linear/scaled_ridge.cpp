#include "kernels/symmetric.hpp"
#include "models/linear/fast_path.hpp"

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
    for (std::size_t i = 0; i < systems.size(); ++i) {
        const Dense own = systems[i].fit->response().centred_over_all(all.count, false);
        std::copy_n(own[0], width * own.block().stride, residuals[i * width]);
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
        const Dense products = scaled_products(
            algebra, all, mapped(count, [&](std::size_t i) { return systems[i / width].factors.data(); }),
            directions.block());
        for (const Index i : open) {
            const Fit& fit = *systems[i / width].fit;
            std::vector<double> image = mapped(all.count, [&](std::size_t row) { return products[row][i]; });
            // The intercept takes the mean.
            centre_on(algebra, fit.response().over_all(all.count), fit.response().total(), image.data());
            const std::vector<double> predicted = image;
            std::ranges::for_each(systems[i / width].others, [&](Index row) { image[row] = 0; });
            const double alpha = fit.wanted()[systems[i / width].position].setting;
            for (const Index row : fit.response().rows()) {
                image[row] += alpha / fit.response().labels().weight(row) * directions[i][row];
            }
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
        if (wanted == fit.wanted().end() || !design.only_leaves_out(fit.response()) || fit.job().vectors != nullptr ||
            2 * fit.response().rows().size() <= rows) {
            continue;
        }
        SplitDesign own = design.for_split(algebra, fit.response()).value();
        std::vector<Index> others = other_rows(fit.response().rows(), rows);
        Dense part = kernels::shifted_inverse(algebra, part_of(inverse, others, others).block(), 0);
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
