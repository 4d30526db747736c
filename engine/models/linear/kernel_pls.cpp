#include "models/linear/components.hpp"
#include "models/linear/fast_path.hpp"
#include "models/products/moments.hpp"
#include "models/products/row_products.hpp"

#include <cmath>

// PLS needs the features only in products of K = XX' with vectors over the rows. The fits of a block advance in step,
// so that theirs make one matrix product. Held-out rows have no weight, and pick up their scores on the way.

namespace foldspan::models::linear {
namespace {

/// A PLS model as vectors over the rows, which is all that the kernel path has of it.
struct DualPls {
    const Fit* fit = nullptr;
    const double* factors = nullptr;  ///< Of the columns, if they are scaled.
    /// Over all rows: the mix of them that is each component's weight, and then each one's weighted scores of unit
    /// length.
    /// With one target, the weights are its residuals, and the last residual stands in for all the scores.
    std::vector<std::vector<double>> weights{};
    std::vector<std::vector<double>> scores{};
    std::vector<std::vector<double>> target_loadings{};

    [[nodiscard]] std::size_t mixes() const { return weights.size() + scores.size(); }
};

/// `mixed` holds the model's mixes of the features as they are, and is used up.
Coefficients coefficients_of(const DualPls& model, const SharedDesign& centred, const Block& mixed) {
    Selection features = centred.all();
    const Algebra& algebra = model.fit->algebra();
    const Response& response = model.fit->response();
    const std::size_t cols = features.cols;
    const std::vector<double> weights = response.weights();
    auto [means, squares] = response.unweighted()
                                ? centred.counted_sums(algebra, response)
                                : column_sums(algebra, kernels::select_rows(features, response.rows(), weights.data()));
    for (std::size_t col = 0; col < cols; ++col) {
        const double factor = model.factors != nullptr ? model.factors[col] : 1;
        means[col] *= factor / response.total();
        squares[col] = squares[col] * factor * factor - response.total() * means[col] * means[col];
    }
    for (std::size_t row = 0; model.factors != nullptr && row < mixed.rows; ++row) {
        std::transform(mixed[row], mixed[row] + cols, model.factors, mixed[row], std::multiplies<>());
    }

    const std::size_t count = model.target_loadings.size();
    const auto setting = static_cast<double>(count);
    Dense slopes(response.width(), cols);
    PlsImportance importance(setting, response.width(), std::move(squares));
    Dense loadings(count, cols);
    for (std::size_t index = 0; index < count; ++index) {
        double* rotation = mixed[index];
        double* loading = loadings[index];
        if (response.width() == 1) {
            // A component takes its scores, times its loading on the target, out of the residual.
            algebra.add_scaled(loading, 1 / model.target_loadings[index][0], mixed[index], cols);
            algebra.add_scaled(loading, -1 / model.target_loadings[index][0], mixed[index + 1], cols);
        } else {
            std::copy_n(mixed[count + index], cols, loading);
        }
        importance.add(algebra, rotation, loading, model.target_loadings[index].data(), 1);
        // The weight turns into the rotation, whose product with its own loading is 1 and with earlier ones 0.
        take_out(algebra, rotation, mixed, loadings.block(), index);
        const double factor = 1 / algebra.dot(loading, rotation, cols);
        std::transform(rotation, rotation + cols, rotation, [&](double value) { return factor * value; });
        add_component(algebra, index, rotation, model.target_loadings[index].data(), {&setting, 1}, slopes);
    }
    features.factors = model.factors;
    return {algebra, features, means.data(), slopes.block(), response.decoder(), importance.take(algebra)};
}

/// Takes each model back to the columns, all in one pass over the features, and explains its fit.
void explain_together(std::span<const DualPls> models, const SharedDesign& features) {
    const Selection all = features.all();
    const std::size_t count = sum_over(models, &DualPls::mixes);
    Dense mixes(count, all.count);
    std::size_t next = 0;
    for (const DualPls& model : models) {
        for (const auto* vectors : {&model.weights, &model.scores}) {
            for (const std::vector<double>& mix : *vectors) {
                std::ranges::copy(mix, mixes[next++]);
            }
        }
    }
    const Dense mixed(count, all.cols);
    if (count > 0) {
        models.front().fit->algebra().mix_rows(mixes.block(), all, mixed.block());
    }
    next = 0;
    for (const DualPls& model : models) {
        model.fit->explain(coefficients_of(model, features, mixed.block().rows_from(next, model.mixes())));
        next += model.mixes();
    }
}

/// The state of one fit. It asks for products with K until it has served its candidates, or the guard stops it.
class PlsState {
public:
    PlsState(Fit& fit, Features features, RowProducts::Own own)
        : fit_(fit),
          own_(std::move(own)),
          algebra_(fit.algebra()),
          rows_(features.rows),
          most_(most_components(fit.settings(), fit.response().rows().size(), features.cols)),
          weights_(fit.response().over_all(rows_)),
          residuals_(fit.response().weighted_over_all(rows_)),
          images_(residuals_.rows(), rows_),
          predictions_(residuals_.rows(), rows_),
          scores_(most_, rows_),
          weighted_scores_(most_, rows_),
          loadings_(residuals_.rows()),
          exhausted_(exhausted_share * sum_of_squares(algebra_, residuals_.block())) {
        finish_if_done();
    }

    /// Hands over the first candidate, if it is to be explained and has been served.
    void move_dual_to(std::vector<DualPls>& models) {
        if (fit_.wants_vectors() && fit_.wanted().front().served) {
            dual_.fit = &fit_;
            dual_.factors = own_.design.factors.empty() ? nullptr : own_.design.factors.data();
            models.push_back(std::move(dual_));
        }
    }

    [[nodiscard]] bool has_ended() const { return ended_; }

    /// The vectors to multiply by K next; none once the fit has ended.
    [[nodiscard]] RowProducts::Request request() const {
        const Block vectors = count_ == 0 ? residuals_.block() : weighted_scores_.block().rows_from(count_ - 1, 1);
        return {&own_, ended_ ? Block() : vectors};
    }

    /// Takes the products that were asked for, and extracts one component.
    void advance(const Block& products) {
        for (std::size_t column = 0; column < images_.rows(); ++column) {
            if (count_ == 0) {
                std::copy_n(products[column], rows_, images_[column]);
            } else {
                algebra_.add_scaled(images_[column], -loadings_[column], products[0], rows_);
            }
        }
        if (!find_score()) {
            ended_ = true;
            return;
        }
        for (std::size_t column = 0; column < residuals_.rows(); ++column) {
            loadings_[column] = algebra_.dot(residuals_[column], scores_[count_], rows_);
        }
        if (fit_.wants_vectors() && !fit_.wanted().front().served) {
            keep_component();
        }
        for (std::size_t column = 0; column < residuals_.rows(); ++column) {
            algebra_.add_scaled(residuals_[column], -loadings_[column], weighted_scores_[count_], rows_);
            algebra_.add_scaled(predictions_[column], loadings_[column], scores_[count_], rows_);
        }
        ++count_;
        finish_if_done();
    }

private:
    /// The weight of a component mixes the targets as its loadings on them do.
    void keep_component() {
        const bool is_single = residuals_.rows() == 1;
        std::vector<double>& weight = dual_.weights.emplace_back(rows_);
        for (std::size_t column = 0; column < residuals_.rows(); ++column) {
            algebra_.add_scaled(weight.data(), is_single ? 1 : loadings_[column], residuals_[column], rows_);
        }
        if (is_single) {
            dual_.scores = {weight};
            algebra_.add_scaled(dual_.scores[0].data(), -loadings_[0], weighted_scores_[count_], rows_);
        } else {
            dual_.scores.emplace_back(weighted_scores_[count_], weighted_scores_[count_] + rows_);
        }
        dual_.target_loadings.push_back(loadings_);
    }

    /// The next score, of unit weighted length.
    bool find_score() {
        double* score = scores_[count_];
        double* weighted = weighted_scores_[count_];
        const double covariance = leading_mix(algebra_, residuals_.block(), images_.block(), score);
        // Most of the score can cancel in the first pass, and the second removes what rounding left.
        for (int pass = 0; pass < 2; ++pass) {
            centre_on(algebra_, weights_, fit_.response().total(), score);
            take_out(algebra_, score, scores_.block(), weighted_scores_.block(), count_);
        }
        std::transform(score, score + rows_, weights_.begin(), weighted, std::multiplies<>());
        const double squares = algebra_.dot(score, weighted, rows_);
        if (!(covariance > 0) || !is_trusted(squares / covariance, own_.design.magnitude)) {
            return false;
        }
        const double factor = 1 / std::sqrt(squares);
        for (std::size_t row = 0; row < rows_; ++row) {
            score[row] *= factor;
            weighted[row] *= factor;
        }
        return true;
    }

    /// Serves the candidates with this many components and, if no more can follow, those with more.
    void finish_if_done() {
        ended_ = count_ == most_ || sum_of_squares(algebra_, residuals_.block()) <= exhausted_;
        const auto count = static_cast<double>(count_);
        for (std::size_t position = 0; position < fit_.wanted().size(); ++position) {
            const double setting = fit_.wanted()[position].setting;
            if (setting == count || (ended_ && setting > count)) {
                fit_.serve(position, predictions_.block());
            }
        }
    }

    Fit& fit_;
    RowProducts::Own own_;
    const Algebra& algebra_;
    std::size_t rows_;
    std::size_t most_;
    std::vector<double> weights_;  ///< Zero for the rows that are held out.
    Dense residuals_;              ///< Of the targets, times the weights.
    Dense images_;                 ///< K times the residuals.
    Dense predictions_;
    Dense scores_;
    Dense weighted_scores_;
    std::vector<double> loadings_;
    DualPls dual_;
    double exhausted_;
    std::size_t count_ = 0;
    bool ended_ = false;
};

std::size_t components_of(const Problem& problem) {
    return most_components(problem.settings, problem.features.rows, problem.features.cols);
}

std::size_t block_width_of(const Problem& problem) {
    const Features features = problem.features;
    const bool uses_features = RowProducts::uses_features(problem.folding, RowProducts::Use::applied, features.cols);
    const std::size_t product_work = features.rows * (uses_features ? 2 * features.cols : features.rows);
    return block_width_for(static_cast<double>(product_work * (components_of(problem) + problem.width)), 12);
}

class KernelPls final : public FastPath {
public:
    explicit KernelPls(const Problem& problem)
        : FastPath(problem, block_width_of(problem)),
          products_(problem.algebra(), problem.features, problem.folding, RowProducts::Use::applied) {}

private:
    void serve(std::span<Fit> fits) const override {
        const Algebra& algebra = fits.front().algebra();
        auto owns = products_.for_splits(algebra, weights_of(fits));
        std::vector<PlsState> members;
        members.reserve(fits.size());
        std::size_t most = 0;
        for (std::size_t i = 0; i < fits.size(); ++i) {
            if (owns[i]) {
                members.emplace_back(fits[i], problem().features, std::move(*owns[i]));
                most += fits[i].response().width();
            }
        }
        const RowProducts::Workspace room = products_.workspace(most);
        std::vector<RowProducts::Request> requests(members.size());
        while (!std::ranges::all_of(members, &PlsState::has_ended)) {
            std::ranges::transform(members, requests.begin(), &PlsState::request);
            const Block products = products_.multiply(algebra, requests, room);
            for (std::size_t i = 0, first = 0; i < members.size(); first += requests[i++].vectors.rows) {
                if (const std::size_t count = requests[i].vectors.rows; count > 0) {
                    members[i].advance(products.rows_from(first, count));
                }
            }
        }
        std::vector<DualPls> models;
        std::ranges::for_each(members, [&](PlsState& member) { member.move_dual_to(models); });
        explain_together(models, products_.design());
    }

    /// Fewer targets make products that are too narrow, and do not repay an XX' of their own.
    [[nodiscard]] bool gains_from(std::size_t targets) const override {
        return products_.shared().rows > 0 ? targets >= 6
                                           : 4 * targets * components_of(problem()) >= problem().features.rows;
    }

    void serve_targets(const Split& split, const Response& response, std::size_t in_run,
                       std::span<TargetBlock> blocks) const override {
        if (const auto system = dual_system(blocks.front().algebra(), Method::pls, response, products_, split.test)) {
            serve_dual_pls(*system, problem().features.cols, in_run, blocks);
        }
    }

    RowProducts products_;
};

}  // namespace

const Path kernel_pls_path{
    .prepare = [](const Problem& problem) -> std::unique_ptr<Prepared> { return std::make_unique<KernelPls>(problem); },
    .doubles =
        [](const Problem& problem) {
            const std::size_t rows = Dense::stride_for(problem.features.rows);
            const std::size_t cols = Dense::stride_for(problem.features.cols);
            const std::size_t vectors = (5 * problem.width + 2 * components_of(problem) + 1) * rows;
            const Folding& folding = problem.folding;
            const std::size_t packed = RowProducts::packs(problem.features, folding) ? cols : 0;
            return Footprint{
                .shared = 2 * rows * (folding.scales() || folding.moves_rows() ? packed : rows + kernels::tile_depth) +
                          3 * cols,
                .per_call = block_width_of(problem) *
                            (vectors + (problem.folding.moves_rows() ? rows * rows : 0) + (problem.width + 1) * cols)};
        }};

}  // namespace foldspan::models::linear
