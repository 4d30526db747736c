#include "models/core/leave_out.hpp"
#include "models/linear/folded/tall_msc.hpp"
#include "models/linear/left_out.hpp"
#include "models/linear/paths.hpp"
#include "models/linear/primal.hpp"

#include <cmath>

namespace foldspan::models::linear {
namespace {

std::size_t block_width_of(const Problem& problem) {
    // A wide block reads the features less often. But its splits and their predictions take a few numbers a row each,
    // and must stay small, either outright or beside the features.
    constexpr std::size_t most_rows = 2'000'000;
    const Rows features = problem.features;
    return block_width_for(static_cast<double>(features.rows) * std::pow(features.cols, 2) / 2,
                           std::clamp<std::size_t>(std::max(most_rows / features.rows, features.cols / 10), 1, 10));
}

class Tall final : public FastPath, public OffersLeaveOut {
public:
    explicit Tall(const Problem& problem) : FastPath(problem, block_width_of(problem)), shared_(problem) {}

    [[nodiscard]] std::unique_ptr<Prepared> leaving_out(const Labels& labels) const override {
        const bool suits = !problem().folds_step && !problem().recipe.balance && !problem().single_use;
        return suits ? prepare_left_out(problem(), shared_, labels, *this) : nullptr;
    }

private:
    void serve(std::span<Fit> fits) const override {
        if (problem().msc) {
            serve_tall_after_msc(problem(), shared_, fits);
            return;
        }
        std::vector<WeightedRows> rows(fits.size());
        std::ranges::transform(fits, rows.begin(), [](const Fit& fit) { return WeightedRows{&fit.response()}; });
        const std::vector<CrossProducts> products = shared_.for_fits(fits.front().algebra(), rows);
        const Selection features = shared_.features().all();
        for (std::size_t i = 0; i < fits.size(); ++i) {
            if (problem().missing) {
                const Matrix tested = problem().missing->imputed(fits[i].job().split->test, products[i].shifts);
                serve_from_products(problem().recipe, products[i], features, fits[i], &tested);
            } else {
                serve_from_products(problem().recipe, products[i], features, fits[i], nullptr, &problem().features);
            }
        }
    }

    SharedProducts shared_;
};

}  // namespace

const Path tall_path{
    .prepare = [](const Problem& problem) -> std::unique_ptr<Prepared> { return std::make_unique<Tall>(problem); },
    .doubles =
        [](const Problem& problem) {
            const std::size_t cols = Dense::stride_for(problem.features.cols);
            const std::size_t square = (cols + kernels::tile_depth) * cols;
            const std::size_t each = square + 2 * problem.features.rows + 2 * problem.width * cols;
            return Footprint{.shared = SharedProducts::parts(problem.features) * square,
                             .per_call = block_width_of(problem) * each + 3 * square +
                                         2 * problem.settings.size() * problem.width * cols};
        }};

}  // namespace foldspan::models::linear
