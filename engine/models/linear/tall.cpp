#include "base/lists.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "models/linear/fast_path.hpp"
#include "models/linear/plain.hpp"
#include "models/linear/ridge_system.hpp"
#include "models/linear/tall_pls.hpp"
#include "models/products/column_products.hpp"

#include <array>
#include <cmath>
#include <optional>

namespace foldspan::models::linear {
namespace {

Solutions tall_ridge(const Problem& problem, const Fit& fit, const CrossProducts& products, bool may_refine) {
    const Recipe& recipe = problem.recipe;
    const double trace =
        sum_over(products.features.rows(), [&](std::size_t col) { return products.features[col][col]; });
    const double magnitude = std::accumulate(products.magnitudes.begin(), products.magnitudes.end(), 0.0);
    RidgeSystem system{products.features.block(), products.targets.block(), products.magnitudes, magnitude};
    std::optional<Design> design;
    if (may_refine) {
        system.add_gradients = [&](const Block& slopes, const Block& out) {
            (design ? *design
                    : design.emplace(fit.algebra(), problem.features, fit.response(), problem.folding.divisor))
                .add_gradients(slopes, out);
        };
    }
    Solutions solutions = solve_ridge(fit.algebra(), system, recipe.penalties(fit.settings(), trace));
    if (recipe.relative && !is_trusted(trace, magnitude)) {
        solutions.trusted.assign(solutions.trusted.size(), false);
    }
    return solutions;
}

std::optional<PlsImportance> importance_if_wanted(const Fit& fit, const CrossProducts& products) {
    if (!fit.wants_vectors()) {
        return std::nullopt;
    }
    std::vector<double> squares =
        mapped(products.features.cols(), [&](std::size_t col) { return products.features[col][col]; });
    return PlsImportance(fit.wanted().front().setting, products.targets.rows(), std::move(squares));
}

/// Serves what it can vouch for, from the products of the fit's training rows; they are used up.
///
/// `features` are the shared ones. For `tested`, see Fit::serve(). With `may_refine`, ridge goes back to the fit's
/// rows of the problem's features for the solutions that its guard rejects.
void serve_from_products(const Problem& problem, const CrossProducts& products, Selection features, Fit& fit,
                         const Matrix* tested = nullptr, bool may_refine = false) {
    std::optional<PlsImportance> sums =
        problem.recipe.method == Method::pls ? importance_if_wanted(fit, products) : std::nullopt;
    const Solutions slopes = problem.recipe.method == Method::ridge
                                 ? tall_ridge(problem, fit, products, may_refine)
                                 : tall_pls(fit.algebra(), products, fit.settings(), sums);
    features.factors = problem.folding.scales() ? products.factors.data() : nullptr;
    fit.serve({fit.algebra(), features, products.means.data(), slopes.rows.block(), fit.response().decoder(),
               sums ? sums->take(fit.algebra()) : Importance()},
              slopes.trusted, tested);
}

/// Sums of the rows, by class or times their targets. A last column sums the ones, or the targets themselves.
///
/// They are kept from each end up to every so many rows, so that those of a split need no subtraction, and so no
/// held-out target. Values are measured from the first row's.
class TargetSums {
public:
    TargetSums(const Algebra& algebra, const Selection& rows, const Labels& labels)
        : rows_(rows), labels_(labels), groups_(std::max<std::size_t>(labels.classes, 1)), stretch_(32 * groups_) {
        const std::size_t stretches = divided_up(rows.count, stretch_);
        before_.assign(stretches + 1, Dense(groups_, rows.cols + 1));
        after_ = before_;
        for (std::size_t i = 0; i < stretches; ++i) {
            add(algebra, i, i + 1, {}, after_[i]);
            before_[i + 1] = sum_of(algebra, before_[i], after_[i]);
        }
        for (std::size_t i = stretches; i-- > 0;) {
            after_[i] = sum_of(algebra, after_[i], after_[i + 1]);
        }
    }

    [[nodiscard]] Dense without(const Algebra& algebra, std::span<const Index> left_out) const {
        const std::size_t first = left_out.front() / stretch_;
        const std::size_t end = left_out.back() / stretch_ + 1;
        Dense sums = sum_of(algebra, before_[first], after_[end]);
        add(algebra, first, end, left_out, sums);
        return sums;
    }

private:
    static Dense sum_of(const Algebra& algebra, Dense sums, const Dense& more) {
        algebra.add_scaled(sums[0], 1, more[0], sums.rows() * sums.block().stride);
        return sums;
    }

    void add(const Algebra& algebra, std::size_t first, std::size_t end, std::span<const Index> skipped,
             Dense& sums) const {
        const bool by_class = labels_.classes > 0;
        std::vector<std::vector<Index>> members(groups_);
        for (auto row = static_cast<Index>(first * stretch_); row < std::min(end * stretch_, rows_.count); ++row) {
            if (!std::ranges::binary_search(skipped, row)) {
                members[by_class ? static_cast<std::size_t>(labels_.targets[row]) : 0].push_back(row);
            }
        }
        for (std::size_t group = 0; group < groups_; ++group) {
            std::vector<double> amounts(members[group].size());
            std::ranges::transform(members[group], amounts.begin(),
                                   [&](Index row) { return by_class ? 1 : labels_.targets[row] - labels_.targets[0]; });
            algebra.add_rows(kernels::select_rows(rows_, members[group], amounts.data()), sums[group]);
            sums[group][rows_.cols] += std::reduce(amounts.begin(), amounts.end());
        }
    }

    Selection rows_;
    Labels labels_;
    std::size_t groups_;
    std::size_t stretch_;
    std::vector<Dense> before_;
    std::vector<Dense> after_;
};

class LeftOut final : public Prepared {
public:
    LeftOut(const Problem& problem, const ColumnProducts& shared, const Labels& labels, const Prepared& ordinary)
        : problem_(problem),
          shared_(shared),
          ordinary_(ordinary),
          targets_(problem.algebra(), shared.design().all(), labels) {}

    void predict(const Labels& labels, std::span<Job> jobs) const override {
        const std::size_t rows = problem_.features.rows;
        for (Job& job : jobs) {
            const Split& split = *job.split;
            const std::vector<Index> left_out = split.train.empty() ? split.test : other_rows(split.train, rows);
            if (left_out.front() > 0 && 2 * left_out.size() < rows && serve(labels, left_out, job)) {
                continue;
            }
            const Split whole{other_rows(left_out, rows), std::vector<Index>(rows - left_out.size(), 1), split.test};
            Job rest = child_of(job);
            rest.split = &whole;
            ordinary_.predict(labels, {&rest, 1});
            absorb(job, rest);
        }
    }

private:
    bool serve(const Labels& labels, std::span<const Index> left_out, const Job& job) const {
        const Algebra algebra(problem_.cpu, job.context.stop);
        const std::size_t cols = problem_.features.cols;
        const auto rows = static_cast<Index>(problem_.features.rows - left_out.size());
        RowSums sums = shared_.without(algebra, left_out);
        const Dense by_target = targets_.without(algebra, left_out);
        sums.by_group = Dense(by_target.rows(), cols);

        // One row for each class, or one at the mean, drawn as often as there are rows, makes the same Response.
        Split stand_ins{.test = job.split->test};
        std::vector<double> targets;
        for (Index group = 0; group < by_target.rows(); ++group) {
            const double total = by_target[group][cols];
            std::copy_n(by_target[group], cols, sums.by_group[group]);
            targets.push_back(labels.classes > 0 ? group : labels.targets[0] + total / rows);
            if (labels.classes == 0) {
                algebra.add_scaled(sums.by_group[0], -total / rows, sums.values.data(), cols);
            }
            if (labels.classes == 0 || total > 0) {
                stand_ins.train.push_back(group);
                stand_ins.counts.push_back(labels.classes > 0 ? static_cast<Index>(total) : rows);
            }
        }
        Job own = new_job(stand_ins, job.context, job.out);
        Fit fit(problem_, {.targets = targets, .classes = labels.classes}, own);
        CrossProducts products = centred(algebra, std::move(sums), fit.response(), shared_.design());
        products.rows = rows;
        if (!problem_.folding.scales() || scale(products)) {
            serve_from_products(problem_, products, shared_.design().all(), fit);
        }
        return !fit.drop_served();
    }

    /// False if a variance has too few digits left.
    bool scale(CrossProducts& products) const {
        std::vector<double> factors(products.means.size());
        for (std::size_t col = 0; col < factors.size(); ++col) {
            const double squares = products.features[col][col];
            if (squares < least_variance_share * products.magnitudes[col]) {
                return false;
            }
            factors[col] = scale_factor(shared_.design().all().centre[col] + products.means[col],
                                        squares / static_cast<double>(products.rows), problem_.folding.divisor);
        }
        products.scale(std::move(factors));
        return true;
    }

    const Problem& problem_;
    const ColumnProducts& shared_;
    const Prepared& ordinary_;
    TargetSums targets_;
};

/// See OffersLeaveOut. It borrows all its arguments, and hands to `ordinary` the jobs that it cannot vouch for.
std::unique_ptr<Prepared> prepare_left_out(const Problem& problem, const ColumnProducts& shared, const Labels& labels,
                                           const Prepared& ordinary) {
    return std::make_unique<LeftOut>(problem, shared, labels, ordinary);
}

std::size_t block_width_of(const Problem& problem) {
    // A wide block reads the features less often. But its splits and their predictions take a few numbers a row each,
    // and must stay small, either outright or beside the features.
    constexpr std::size_t most_rows = 2'000'000;
    const Features features = problem.features;
    return block_width_for(static_cast<double>(features.rows) * std::pow(features.cols, 2) / 2,
                           std::clamp<std::size_t>(std::max(most_rows / features.rows, features.cols / 10), 1, 10));
}

class Tall final : public FastPath, public OffersLeaveOut {
public:
    explicit Tall(const Problem& problem)
        : FastPath(problem, block_width_of(problem)),
          shared_(problem.algebra(), problem.features, problem.folding, problem.single_use) {}

    [[nodiscard]] std::unique_ptr<Prepared> leaving_out(const Labels& labels) const override {
        const bool suits = !problem().folding.moves_rows() && !problem().recipe.balance && !problem().single_use;
        return suits ? prepare_left_out(problem(), shared_, labels, *this) : nullptr;
    }

private:
    void serve(std::span<Fit> fits) const override {
        const Algebra& algebra = fits.front().algebra();
        const SharedDesign& design = shared_.design();
        const std::vector<std::optional<SplitDesign>> designs = design.for_splits(algebra, weights_of(fits));
        std::vector<Fit*> served;
        std::vector<WeightedRows> rows;
        for (std::size_t i = 0; i < fits.size(); ++i) {
            if (designs[i]) {
                rows.push_back({&served.emplace_back(&fits[i])->response(), &*designs[i]});
            }
        }
        const std::vector<CrossProducts> products = shared_.for_fits(algebra, rows);
        algebra.for_each(served.size(), [&](std::size_t i) {
            if (design.folding().moves_rows()) {
                const Matrix tested = design.rows_after(algebra, *rows[i].design, served[i]->job().split->test);
                serve_from_products(problem(), products[i], design.all(), *served[i], &tested);
            } else {
                serve_from_products(problem(), products[i], design.all(), *served[i], nullptr, true);
            }
        });
    }

    [[nodiscard]] bool gains_from(std::size_t /*targets*/) const override { return true; }

    void serve_targets(const Split& split, const Response& response, std::size_t in_run,
                       std::span<TargetBlock> blocks) const override {
        const Algebra& algebra = blocks.front().algebra();
        const SharedDesign& design = shared_.design();
        const auto own = std::move(design.for_splits(algebra, std::array<const RowWeights*, 1>{&response}).front());
        if (!own) {
            return;
        }
        std::vector<Index> places = split.train;
        places.insert(places.end(), split.test.begin(), split.test.end());
        Selection rows = kernels::select_rows(design.all(), places);
        rows.factors = own->factors.empty() ? nullptr : own->factors.data();
        const Matrix moved = design.folding().moves_rows() ? design.rows_after(algebra, *own, places) : Matrix();
        if (moved.rows() > 0) {
            rows.data = moved.data();
            rows.rows = nullptr;
        }
        const std::vector<double> weights = response.weights();
        SplitSystem system;
        if (split.train.size() <= rows.cols) {
            TrainingGram gram{Dense(rows.count, rows.count), own->magnitude};
            algebra.add_row_products(rows, gram.upper.block());
            system = dual_system(algebra, problem().recipe.method, response, gram);
        } else {
            system = primal_system(
                algebra,
                std::move(shared_.for_fits(algebra, std::array{WeightedRows{&response, &*own, false}}).front()), rows,
                weights);
        }
        if (problem().recipe.method == Method::ridge) {
            std::ranges::for_each(blocks,
                                  [&](TargetBlock& block) { serve_ridge(system, problem().recipe, in_run, block); });
        } else if (system.training) {
            std::ranges::for_each(blocks, [&](TargetBlock& block) { serve_primal_pls(system, block); });
        } else {
            serve_dual_pls(system, rows.cols, in_run, blocks);
        }
    }

    ColumnProducts shared_;
};

}  // namespace

const Path tall_path{
    .prepare = [](const Problem& problem) -> std::unique_ptr<Prepared> { return std::make_unique<Tall>(problem); },
    .doubles =
        [](const Problem& problem) {
            const std::size_t cols = Dense::stride_for(problem.features.cols);
            const std::size_t square = (cols + kernels::tile_depth) * cols;
            const std::size_t each = square + 2 * problem.features.rows + 2 * problem.width * cols;
            return Footprint{.shared = ColumnProducts::parts(problem.features) * square +
                                       problem.features.rows * (1 + cols / UnitSums::least_rows_a_column),
                             .per_call = block_width_of(problem) * each + 3 * square +
                                         2 * problem.settings.size() * problem.width * cols};
        }};

}  // namespace foldspan::models::linear
