#include "models/linear/folded/split_grams.hpp"
#include "models/linear/paths.hpp"

#include <cmath>
#include <numeric>

namespace foldspan::models::linear {
namespace {

class CorrectedGram final : public FastPath {
public:
    explicit CorrectedGram(const Problem& problem)
        : FastPath(problem, block_width_for(std::pow(problem.features.rows, 3), 10)), grams_(problem) {}

private:
    void serve(std::span<Fit> fits) const override {
        const Dense gram(problem().features.rows, problem().features.rows);
        for (Fit& fit : fits) {
            if (const std::optional<GramCorrection> correction = grams_.correction(fit.algebra(), fit.response())) {
                correction->fill(fit.algebra(), grams_.shared(), gram.block());
                serve_ridge_from(gram.block(),
                                 std::reduce(correction->magnitudes.begin(), correction->magnitudes.end()), problem(),
                                 fit);
            }
        }
    }

    SplitGrams grams_;
};

}  // namespace

const Path corrected_gram_path{.prepare = [](const Problem& problem) -> std::unique_ptr<Prepared> {
                                   return std::make_unique<CorrectedGram>(problem);
                               },
                               .doubles =
                                   [](const Problem& problem) {
                                       const std::size_t rows = Dense::stride_for(problem.features.rows);
                                       const std::size_t vectors = 5 * (problem.settings.size() + 2) * problem.width;
                                       return Footprint{
                                           .shared = (rows + kernels::tile_depth + problem.features.cols) * rows,
                                           .per_call = (5 * rows + vectors) * rows};
                                   }};

}  // namespace foldspan::models::linear
