#include "models/linear/paths.hpp"

#include "models/linear/plain.hpp"

namespace foldspan::models::linear {
namespace {

/// One plain fit for all candidates. For a single job, wide PLS has nothing faster.
class PlainPath final : public FastPath {
public:
    explicit PlainPath(const Problem& problem) : FastPath(problem, 1) {}

private:
    void serve(std::span<Fit> fits) const override {
        for (Fit& fit : fits) {
            serve_plainly({}, fit);
        }
    }
};

constexpr Path plain_path{
    .prepare = [](const Problem& problem) -> std::unique_ptr<Prepared> { return std::make_unique<PlainPath>(problem); },
    .doubles = [](const Problem&) { return Footprint{}; }};

std::size_t plain_doubles(const Problem& problem) {
    const std::size_t rows = problem.features.rows;
    const std::size_t cols = Dense::stride_for(problem.features.cols);
    const std::size_t vectors = (problem.width + 3) * rows + 2 * (problem.settings.size() + 1) * problem.width * cols;
    if (problem.recipe.method == Method::pls) {
        return vectors + (rows + 2 * most_components(problem.settings, rows, cols)) * cols;
    }
    const std::size_t size = std::min(rows, cols);
    return vectors + 3 * size * size + (std::min(rows, qr_tile_rows(cols)) + size) * cols;
}

}  // namespace

const Path& path_for(const Problem& problem) {
    if (!problem.is_wide()) {
        return tall_path;
    }
    if (problem.recipe.method == Method::pls) {
        return problem.single_use ? plain_path : kernel_pls_path;
    }
    if (problem.folds_step) {
        return corrected_gram_path;
    }
    return problem.recipe.scaled() || problem.single_use ? own_gram_path : shared_gram_path;
}

Footprint footprint_of(const Problem& problem) {
    const Footprint doubles = path_for(problem).doubles(problem);
    // A folded step keeps a copy of the features, and a list of those that are missing.
    const std::size_t copy = problem.folds_step ? problem.features.rows * (problem.features.cols * 9 / 8 + 2) : 0;
    return {.shared = (doubles.shared + copy) * sizeof(double),
            .per_call = std::max(doubles.per_call, plain_doubles(problem)) * sizeof(double)};
}

}  // namespace foldspan::models::linear
