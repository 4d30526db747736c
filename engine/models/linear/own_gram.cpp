#include "models/linear/dual.hpp"
#include "models/linear/moments.hpp"
#include "models/linear/paths.hpp"

namespace foldspan::models::linear {
namespace {

class OwnGram final : public FastPath {
public:
    explicit OwnGram(const Problem& problem) : FastPath(problem, 1), features_(problem.centred()) {}

private:
    void serve(std::span<Fit> fits) const override {
        for (Fit& fit : fits) {
            serve(fit);
        }
    }

    void serve(Fit& fit) const {
        const Algebra& algebra = fit.algebra();
        const Response& response = fit.response();
        Selection training = kernels::select_rows(features_.all(), response.rows());
        Scaling scaling;
        if (problem().recipe.scaled()) {
            scaling = features_.scaling(algebra, response, problem().recipe.divisor);
            training.factors = scaling.factors.data();
        }
        TrainingGram gram{Dense(training.count, training.count), scaling.magnitude};
        algebra.add_row_products(training, gram.upper.block());
        const Solutions solutions = solve_dual(algebra, problem().recipe, fit.settings(), response, std::move(gram));
        fit.serve(mixed_coefficients(algebra, response, training, solutions.rows.block()), solutions.trusted);
    }

    CentredFeatures features_;
};

}  // namespace

const Path own_gram_path{
    .prepare = [](const Problem& problem) -> std::unique_ptr<Prepared> { return std::make_unique<OwnGram>(problem); },
    .doubles =
        [](const Problem& problem) {
            const std::size_t rows = Dense::stride_for(problem.features.rows);
            const std::size_t cols = problem.features.cols;
            const std::size_t slopes = problem.settings.size() * problem.width + kernels::panel_width;
            return Footprint{.shared = 3 * cols,
                             .per_call = (3 * rows + kernels::tile_depth) * rows + 2 * slopes * (rows + cols)};
        }};

}  // namespace foldspan::models::linear
