// PLS needs the features only in products of K = XX' with vectors over the rows. The fits of a block advance in step,
// so that theirs make one matrix product. Held-out rows have no weight, and pick up their scores on the way.

#include "models/linear/components.hpp"
#include "models/linear/dual_pls.hpp"
#include "models/linear/folded/split_grams.hpp"
#include "models/linear/gram.hpp"
#include "models/linear/moments.hpp"
#include "models/linear/paths.hpp"

#include <cmath>
#include <numeric>
#include <optional>

namespace foldspan::models::linear {
namespace {

/// The state of one fit. It asks for products with K until it has served its candidates, or the guard stops it.
class PlsState {
public:
    PlsState(Fit& fit, Rows features)
        : fit_(fit),
          algebra_(fit.algebra()),
          rows_(features.rows),
          most_(most_components(fit.settings(), fit.response().rows().size(), features.cols)),
          weights_(fit.response(), rows_),
          residuals_(fit.response().width(), rows_),
          images_(residuals_.rows(), rows_),
          predictions_(residuals_.rows(), rows_),
          scores_(most_, rows_),
          weighted_scores_(most_, rows_),
          loadings_(residuals_.rows()) {
        const Response& response = fit.response();
        for (std::size_t position = 0; position < response.rows().size(); ++position) {
            for (std::size_t column = 0; column < residuals_.rows(); ++column) {
                residuals_[column][response.rows()[position]] =
                    response.weight(position) * response.centred(position, column);
            }
        }
        exhausted_ = exhausted_share * sum_of_squares(algebra_, residuals_.block());
        finish_if_done();
    }

    [[nodiscard]] const TrainingWeights& weights() const { return weights_; }

    /// The first candidate, if it is to be explained and has been served.
    [[nodiscard]] std::optional<DualPls> take_dual() {
        dual_.fit = &fit_;
        return fit_.wants_vectors() && fit_.wanted().front().served ? std::optional(std::move(dual_)) : std::nullopt;
    }

    /// The vectors to multiply by K next; none once the fit has ended.
    [[nodiscard]] Block request() const {
        if (ended_) {
            return {};
        }
        return count_ == 0 ? residuals_.block() : weighted_scores_.block().rows_from(count_ - 1, 1);
    }

    /// Takes the products that were asked for, and extracts one component. `magnitude` is the trace of K.
    void advance(const Block& products, double magnitude) {
        for (std::size_t column = 0; column < images_.rows(); ++column) {
            if (count_ == 0) {
                std::copy_n(products[column], rows_, images_[column]);
            } else {
                algebra_.add_scaled(images_[column], -loadings_[column], products[0], rows_);
            }
        }
        if (!find_score(magnitude)) {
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
    bool find_score(double magnitude) {
        double* score = scores_[count_];
        double* weighted = weighted_scores_[count_];
        const double covariance = leading_mix(algebra_, residuals_.block(), images_.block(), score);
        // Most of the score can cancel in the first pass, and the second removes what rounding left.
        for (int pass = 0; pass < 2; ++pass) {
            weights_.centre(algebra_, score);
            for (std::size_t earlier = 0; earlier < count_; ++earlier) {
                algebra_.add_scaled(score, -algebra_.dot(weighted_scores_[earlier], score, rows_), scores_[earlier],
                                    rows_);
            }
        }
        std::transform(score, score + rows_, weights_.values().begin(), weighted, std::multiplies<>());
        const double squares = algebra_.dot(score, weighted, rows_);
        if (!(covariance > 0) || !is_trusted(squares / covariance, magnitude)) {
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
    const Algebra& algebra_;
    std::size_t rows_;
    std::size_t most_;
    TrainingWeights weights_;
    Dense residuals_;  ///< Of the targets, times the weights.
    Dense images_;     ///< K times the residuals.
    Dense predictions_;
    Dense scores_;
    Dense weighted_scores_;
    std::vector<double> loadings_;
    DualPls dual_;
    double exhausted_ = 0;
    std::size_t count_ = 0;
    bool ended_ = false;
};

/// Whether K is applied as X times X'. Scaling changes all of K, and so do many missing cells.
bool uses_features(const Problem& problem) {
    return problem.recipe.scaled() || (problem.missing && problem.missing->cells().size() > problem.features.cols / 2);
}

/// Multiply-adds in one product with K.
std::size_t product_work(const Problem& problem) {
    return problem.features.rows * (uses_features(problem) ? 2 * problem.features.cols : problem.features.rows);
}

std::size_t components_of(const Problem& problem) {
    return most_components(problem.settings, problem.features.rows, problem.features.cols);
}

std::size_t block_width_of(const Problem& problem) {
    return block_width_for(static_cast<double>(product_work(problem) * (components_of(problem) + problem.width)), 12);
}

class KernelPls final : public FastPath {
public:
    explicit KernelPls(const Problem& problem) : FastPath(problem, block_width_of(problem)) {
        const Algebra algebra = problem.algebra();
        if (uses_features(problem)) {
            const Selection all = features_.emplace(problem.centred()).all();
            by_columns_ = algebra.pack_columns(all);
            by_rows_ = algebra.pack_rows(all);
            if (problem.missing) {
                // Along diagonals, so that no addition waits for the one before it.
                shifted_.assign(problem.missing->cells().begin(), problem.missing->cells().end());
                std::ranges::stable_sort(shifted_, {}, [](MissingCells::Cell cell) { return cell.row + cell.col; });
            }
            return;
        }
        if (problem.folds_step) {
            by_rows_ = algebra.pack_rows(grams_.emplace(problem).shared());
            return;
        }
        const Dense gram(problem.features.rows, problem.features.rows);
        fill_gram(algebra, problem.centred().all(), gram.block());
        by_rows_ = algebra.pack_rows(gram.block());
        for (std::size_t row = 0; row < gram.rows(); ++row) {
            diagonal_.push_back(gram[row][row]);
        }
    }

private:
    struct Member {
        PlsState components;
        Scaling scaling{};
        GramCorrection correction{};
        std::size_t first = 0;  ///< Its rows among the block's vectors.
        std::size_t count = 0;
    };

    /// Nothing if the folded step must be fitted plainly.
    [[nodiscard]] std::optional<Member> member_for(Fit& fit) const {
        std::optional<GramCorrection> correction =
            grams_ ? grams_->correction(fit.algebra(), fit.response()) : GramCorrection();
        if (!correction) {
            return std::nullopt;
        }
        Member member{PlsState(fit, problem().features), {}, std::move(*correction)};
        if (features_) {
            member.scaling = features_->scaling(fit.algebra(), fit.response(), problem().recipe.divisor);
        } else {
            const std::vector<double>& diagonal = grams_ ? member.correction.magnitudes : diagonal_;
            const double* weights = member.components.weights().values().data();
            member.scaling.magnitude = std::max(std::reduce(diagonal.begin(), diagonal.end()),
                                                fit.algebra().dot(weights, diagonal.data(), diagonal.size()));
        }
        return member;
    }

    void serve(std::span<Fit> fits) const override {
        const Rows features = problem().features;
        std::vector<Member> members;
        members.reserve(fits.size());
        std::size_t most = 0;
        for (Fit& fit : fits) {
            if (std::optional<Member> member = member_for(fit)) {
                members.push_back(std::move(*member));
                most += fit.response().width();
            }
        }
        const Dense vectors(most, features.rows);
        const Dense products(most, features.rows);
        const Dense slopes(features_ ? most : 0, features.cols);
        while (const std::size_t count = collect(members, vectors.block())) {
            const Algebra& algebra = fits.front().algebra();
            Block left = vectors.block().rows_from(0, count);
            if (features_) {
                algebra.multiply(left.by_rows(), by_columns_.factor(), slopes.block().rows_from(0, count));
                left = slopes.block().rows_from(0, count);
                for (const Member& member : members) {
                    finish_slopes(member, left.rows_from(member.first, member.count));
                }
            }
            algebra.multiply(left.by_rows(), by_rows_.factor(), products.block().rows_from(0, count));
            for (Member& member : members) {
                if (member.count > 0) {
                    const Block own = products.block().rows_from(member.first, member.count);
                    finish_products(algebra, member, left.rows_from(member.first, member.count), own);
                    member.components.advance(own, member.scaling.magnitude);
                }
            }
        }
        explain(members);
    }

    void explain(std::span<Member> members) const {
        std::vector<DualPls> models;
        for (Member& member : members) {
            if (std::optional<DualPls> dual = member.components.take_dual()) {
                dual->factors = features_ ? member.scaling.factors.data() : nullptr;
                models.push_back(std::move(*dual));
            }
        }
        if (!models.empty()) {
            explain_together(
                models, features_ ? *features_ : CentredFeatures(models.front().fit->algebra(), problem().features));
        }
    }

    /// Stacks what the members ask for, and returns the number of vectors.
    static std::size_t collect(std::span<Member> members, const Block& vectors) {
        std::size_t count = 0;
        for (Member& member : members) {
            const Block request = member.components.request();
            member.first = count;
            member.count = request.rows;
            for (std::size_t row = 0; row < request.rows; ++row) {
                std::copy_n(request[row], request.cols, vectors[count]);
                member.correction.apply_gains(vectors[count++]);
            }
        }
        return count;
    }

    /// K is (X + S) D D (X + S)', where the shifts S of the missing cells and the factors D differ between fits.
    void finish_slopes(const Member& member, const Block& slopes) const {
        const Scaling& scaling = member.scaling;
        for (std::size_t vector = 0; vector < slopes.rows; ++vector) {
            double* slope = slopes[vector];
            const double* asked = member.components.request()[vector];
            for (const auto [row, col] : shifted_) {
                slope[col] += scaling.shifts[col] * asked[row];
            }
            std::transform(slope, slope + slopes.cols, scaling.factors.begin(), slope,
                           [](double value, double factor) { return value * factor * factor; });
        }
    }

    void finish_products(const Algebra& algebra, const Member& member, const Block& slopes,
                         const Block& products) const {
        for (std::size_t vector = 0; vector < products.rows; ++vector) {
            double* product = products[vector];
            const double* slope = slopes[vector];
            for (const auto [row, col] : shifted_) {
                product[row] += member.scaling.shifts[col] * slope[col];
            }
            member.correction.finish(algebra, member.components.request()[vector], product);
        }
    }

    std::optional<CentredFeatures> features_;  ///< Only if K is applied through them.
    kernels::Panels by_columns_;               ///< Likewise.
    std::vector<MissingCells::Cell> shifted_;  ///< Likewise.
    kernels::Panels by_rows_;                  ///< Of those features, or else of K.
    std::optional<SplitGrams> grams_;          ///< Where a folded step corrects K.
    std::vector<double> diagonal_;             ///< Of K, where none does.
};

}  // namespace

const Path kernel_pls_path{
    .prepare = [](const Problem& problem) -> std::unique_ptr<Prepared> { return std::make_unique<KernelPls>(problem); },
    .doubles =
        [](const Problem& problem) {
            const std::size_t rows = Dense::stride_for(problem.features.rows);
            const std::size_t cols = Dense::stride_for(problem.features.cols);
            const std::size_t vectors = (5 * problem.width + 2 * components_of(problem) + 1) * rows;
            return Footprint{
                .shared =
                    2 * rows * (problem.recipe.scaled() || problem.folds_step ? cols : rows + kernels::tile_depth) +
                    3 * cols,
                .per_call = block_width_of(problem) *
                            (vectors + (problem.folds_step ? rows * rows : 0) + (problem.width + 1) * cols)};
        }};

}  // namespace foldspan::models::linear
