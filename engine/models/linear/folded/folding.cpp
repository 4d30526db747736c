#include "models/linear/folded/folding.hpp"

#include "data/columns.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/prepare.hpp"
#include "models/linear/paths.hpp"
#include "models/steps/spectral.hpp"

#include <cmath>

namespace foldspan::models::linear {
namespace {

bool is_one_spectrum(const Preparation& preparation) {
    const std::size_t cols = preparation.features.cols;
    return cols >= shortest_corrected &&
           data::stretches_of(preparation.columns.get(), cols, shortest_corrected).front().size() == cols;
}

}  // namespace

bool fold_steps(const Preparation& preparation, Problem& problem) {
    std::span<const Step> steps = preparation.steps;
    if (!steps.empty() && traits_of(*steps.back()).effect == Effect::standardises_columns) {
        problem.recipe.divisor = traits_of(*steps.back()).divisor;
        steps = steps.first(steps.size() - 1);
    }
    if (steps.size() != 1 || preparation.single_use) {
        return steps.empty();
    }
    const StepTraits step = traits_of(*steps.front());
    problem.folds_step = true;
    if (step.effect == Effect::fills_with_means) {
        // Wide ridge needs a new XX' after scaling anyway.
        return !problem.recipe.scaled() || problem.recipe.method == Method::pls || !problem.is_wide();
    }
    return step.effect == Effect::rescales_rows && !step.row_wise && !problem.recipe.scaled() &&
           is_one_spectrum(preparation);
}

std::unique_ptr<Prepared> prepare_folded(const Preparation& preparation, Problem problem) {
    if (problem.folds_step && traits_of(*preparation.steps.front()).effect == Effect::rescales_rows) {
        problem.msc = std::make_shared<MscRows>(problem.algebra(), problem.features);
        problem.features = problem.msc->rests();
    } else if (problem.folds_step) {
        // Past this, the corrections cost as much as new products.
        constexpr std::size_t cells_a_missing_one = 10;
        const std::span cells(problem.features.data, problem.features.rows * problem.features.cols);
        const auto missing =
            static_cast<std::size_t>(std::ranges::count_if(cells, [](double value) { return std::isnan(value); }));
        if (missing * cells_a_missing_one > cells.size()) {
            return nullptr;
        }
        problem.folds_step = missing > 0;
        if (missing > 0) {
            problem.missing = std::make_shared<MissingCells>(problem.features);
            problem.features = problem.missing->filled();
        }
    }
    if (problem.folds_step) {
        problem.per_split = prepare_per_split(preparation);
    }
    return path_for(problem).prepare(problem);
}

}  // namespace foldspan::models::linear
