#include "models/linear/after_step.hpp"

#include "data/columns.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "models/linear/paths.hpp"
#include "models/linear/split_grams.hpp"
#include "models/steps/spectral.hpp"

namespace foldspan::models::linear {
namespace {

class AfterStep final : public FastPath {
public:
    AfterStep(const Problem& problem, std::unique_ptr<SplitGrams> grams, const Preparation& preparation)
        : FastPath(problem, block_width_for(std::pow(problem.features.rows, 3), 10)),
          grams_(std::move(grams)),
          per_split_(prepare_per_split(preparation)) {}

private:
    void serve(std::span<Fit> fits) const override {
        const std::size_t rows = problem().features.rows;
        const Dense gram(rows, rows);
        for (Fit& fit : fits) {
            std::vector<double> counts(rows);
            for (std::size_t position = 0; position < fit.response().rows().size(); ++position) {
                counts[fit.response().rows()[position]] = fit.response().counts()[position];
            }
            // Vectors over the columns need the step itself.
            const auto magnitude =
                fit.job().vectors == nullptr ? grams_->fill(fit.algebra(), counts, gram.block()) : std::nullopt;
            if (magnitude) {
                (problem().recipe.method == Method::pls ? serve_pls_from : serve_ridge_from)(gram.block(), *magnitude,
                                                                                             problem(), fit);
            }
        }
    }

    void serve_plainly(const Labels& labels, Fit& fit) const override {
        std::vector<std::size_t> candidates;
        for (const Fit::Wanted& wanted : fit.wanted()) {
            candidates.push_back(wanted.candidate);
        }
        Job rest = child_of(fit.job());
        Matrix out(candidates.size() * rest.split->test.size(), rest.out.cols);
        rest.candidates = candidates;
        rest.out = out.mutable_view();
        per_split_->predict(labels, {&rest, 1});
        absorb(fit.job(), rest);
        for (std::size_t position = 0; position < candidates.size(); ++position) {
            const Rows rows = candidate_rows(rest, position);
            std::copy_n(rows.data, rows.rows * rows.cols, fit.wanted()[position].out.data);
        }
    }

    std::unique_ptr<SplitGrams> grams_;
    std::unique_ptr<Prepared> per_split_;
};

}  // namespace

bool suits_path_after_step(const Preparation& preparation) {
    const std::size_t cols = preparation.features.cols;
    if (preparation.steps.size() != 1 || preparation.single_use || cols <= preparation.features.rows) {
        return false;
    }
    const StepTraits step = traits_of(*preparation.steps.front());
    return step.effect == Effect::fills_with_means ||
           (step.effect == Effect::rescales_rows && !step.row_wise && cols >= shortest_corrected &&
            data::stretches_of(preparation.columns.get(), cols, shortest_corrected).front().size() == cols);
}

std::unique_ptr<Prepared> prepare_after_step(const Problem& problem, const Preparation& preparation) {
    const bool imputes = traits_of(*preparation.steps.front()).effect == Effect::fills_with_means;
    auto grams = (imputes ? grams_after_imputation : grams_after_msc)(problem.algebra(), problem.features);
    return grams ? std::make_unique<AfterStep>(problem, std::move(grams), preparation) : nullptr;
}

Footprint footprint_after_step(const Problem& problem) {
    const std::size_t rows = Dense::stride_for(problem.features.rows);
    const std::size_t vectors = 5 * (problem.settings.size() + 2) * problem.width;
    // A copy of the features while it is prepared, and the columns with missing values after that.
    return {.shared = 2 * bytes_of(problem.features) + (rows + kernels::tile_depth) * rows * sizeof(double),
            .per_call = (5 * rows + vectors) * rows * sizeof(double)};
}

}  // namespace foldspan::models::linear
