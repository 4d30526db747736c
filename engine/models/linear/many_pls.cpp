#include "models/linear/components.hpp"
#include "models/linear/many_targets.hpp"
#include "models/linear/tall.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace foldspan::models::linear {
namespace {

/// Multiplies vectors over the training rows by a split's XX'. A product goes on over the test rows.
///
/// For many vectors, the training rows are first rotated so that their XX' is tridiagonal. PLS does not notice.
class Products {
public:
    Products(const Algebra& algebra, const SplitSystem& system, bool rotates) : algebra_(algebra), system_(system) {
        if (rotates) {
            tested_ = algebra.pack_rows(rotated_.emplace(algebra, system).tested.block());
        }
    }

    [[nodiscard]] std::size_t size() const { return system_.size(); }
    /// Where the test rows begin in a product, and where they end.
    [[nodiscard]] std::size_t tested_from() const { return kernels::whole_panels(size()); }
    [[nodiscard]] std::size_t length() const { return tested_from() + system_.tested.cols(); }
    [[nodiscard]] double magnitude() const { return system_.magnitude; }

    void rotate(const Block& vectors) const {
        if (rotated_) {
            rotated_->rotation.rotate(vectors);
        }
    }

    void multiply(const Block& vectors, const Block& out) const {
        const kernels::Factor left = vectors.by_rows();
        algebra_.multiply(left, rotated_ ? tested_.factor() : system_.tested.block().by_columns(),
                          out.part(0, tested_from(), vectors.rows, system_.tested.cols()));
        if (!rotated_) {
            algebra_.multiply(left, system_.products.features.block().by_columns(),
                              out.part(0, 0, vectors.rows, size()));
        }
        for (std::size_t row = 0; rotated_ && row < vectors.rows; ++row) {
            rotated_->tridiagonal.multiply(vectors[row], out[row]);
        }
    }

private:
    const Algebra& algebra_;
    const SplitSystem& system_;
    std::optional<RotatedSystem> rotated_;
    kernels::Panels tested_;
};

/// The fit of one target after another, a component at a time.
class Member {
public:
    Member(TargetBlock& block, const Products& products, std::size_t most)
        : block_(block),
          products_(products),
          most_(most),
          images_(block.width(), kernels::whole_panels(products.length())),
          scores_(most + 1, images_.cols()),
          predictions_(block.width(), products.length() - products.tested_from()),
          loadings_(block.width()) {}

    /// It goes on to change the `residuals`.
    void start(std::size_t member, const Block& residuals, const Block& images) {
        member_ = member;
        residuals_ = residuals;
        // The spare entries are 0, and whole panels leave the loops no remainder.
        residuals_.cols = products_.tested_from();
        count_ = 0;
        exhausted_ = exhausted_share * sum_of_squares(block_.algebra(), residuals);
        std::copy_n(images[0], images.rows * images.stride, images_[0]);
        std::fill_n(predictions_[0], predictions_.rows() * predictions_.block().stride, 0.0);
        finish_if_done();
    }

    /// Extracts a component, and gives its score. Null if the fit has ended.
    const double* advance() {
        const Algebra& algebra = block_.algebra();
        has_ended_ = has_ended_ || !find_score();
        if (has_ended_) {
            return nullptr;
        }
        const double* score = scores_[count_++];
        for (std::size_t column = 0; column < residuals_.rows; ++column) {
            const double loading = loadings_[column] = algebra.dot(residuals_[column], score, residuals_.cols);
            algebra.add_scaled(residuals_[column], -loading, score, residuals_.cols);
            algebra.add_scaled(predictions_[column], loading, score + products_.tested_from(), predictions_.cols());
        }
        finish_if_done();
        return has_ended_ ? nullptr : score;
    }

    /// Takes the product of the last score.
    void deflate(const double* product) {
        for (std::size_t column = 0; column < images_.rows(); ++column) {
            block_.algebra().add_scaled(images_[column], -loadings_[column], product, images_.cols());
        }
    }

private:
    bool find_score() {
        const Algebra& algebra = block_.algebra();
        double* score = scores_[most_];
        const double covariance = leading_mix(algebra, residuals_, images_.block(), score);
        double squares = algebra.dot(score, score, residuals_.cols);
        // Where nearly all of the score cancels, a second pass removes what rounding left.
        for (int pass = 0; pass < 2; ++pass) {
            algebra.project_out(score, scores_.block().rows_from(0, count_), residuals_.cols);
            if (const double before = std::exchange(squares, algebra.dot(score, score, residuals_.cols));
                squares > 1e-2 * before) {
                break;
            }
        }
        if (!(covariance > 0) || !is_trusted(squares / covariance, products_.magnitude())) {
            return false;
        }
        std::fill_n(scores_[count_], scores_.cols(), 0.0);
        algebra.add_scaled(scores_[count_], 1 / std::sqrt(squares), score, scores_.cols());
        return true;
    }

    void finish_if_done() {
        has_ended_ = count_ == most_ || sum_of_squares(block_.algebra(), residuals_) <= exhausted_;
        const auto count = static_cast<double>(count_);
        for (std::size_t position = 0; position < block_.settings().size(); ++position) {
            if (const double setting = block_.settings()[position];
                setting == count || (has_ended_ && setting > count)) {
                block_.serve(member_, position, predictions_.block());
            }
        }
    }

    TargetBlock& block_;
    const Products& products_;
    std::size_t most_;
    Dense images_;  ///< The products of the residuals.
    Dense scores_;  ///< The last row is room for the next.
    Dense predictions_;
    std::vector<double> loadings_;
    Block residuals_{};
    std::size_t member_ = 0;
    std::size_t count_ = 0;
    double exhausted_ = 0;
    bool has_ended_ = false;
};

void serve_block(const SplitSystem& system, const Products& products, std::size_t most, TargetBlock& block) {
    const std::size_t width = block.width();
    const std::size_t together = std::min<std::size_t>(12, block.members().size());
    Dense room;
    const Block sides = system.sides(block.algebra(), block.targets(), room);
    std::vector<Member> members(together, Member(block, products, most));
    const Dense scores(together, products.size());
    const Dense images(together * width, products.length());
    for (std::size_t first = 0; first < block.members().size(); first += together) {
        const std::span some = std::span(members).first(std::min(together, block.members().size() - first));
        const Block residuals = sides.rows_from(first * width, some.size() * width);
        products.rotate(residuals);
        products.multiply(residuals, images.block());
        for (std::size_t i = 0; i < some.size(); ++i) {
            some[i].start(first + i, residuals.rows_from(i * width, width), images.block().rows_from(i * width, width));
        }
        for (std::vector<Member*> waiting;; waiting.clear()) {
            for (Member& member : some) {
                if (const double* score = member.advance()) {
                    std::copy_n(score, products.size(), scores.block()[waiting.size()]);
                    waiting.push_back(&member);
                }
            }
            if (waiting.empty()) {
                break;
            }
            products.multiply(scores.block().rows_from(0, waiting.size()), images.block());
            for (std::size_t i = 0; i < waiting.size(); ++i) {
                waiting[i]->deflate(images[i]);
            }
        }
    }
}

}  // namespace

void serve_primal_pls(SplitSystem& system, TargetBlock& block) {
    const std::size_t width = block.width();
    Dense room;
    const Block sides = system.sides(block.algebra(), block.targets(), room);
    system.products.targets = Dense(width, system.size());
    const Dense predictions(block.settings().size() * width, system.tested.cols());
    std::optional<PlsImportance> none;
    for (std::size_t member = 0; member < block.members().size(); ++member) {
        std::copy_n(sides[member * width], width * sides.stride, system.products.targets[0]);
        const Solutions slopes = tall_pls(block.algebra(), system.products, block.settings(), none);
        block.algebra().multiply(slopes.rows.block().by_rows(), system.tested.block().by_columns(),
                                 predictions.block());
        for (std::size_t position = 0; position < slopes.trusted.size(); ++position) {
            if (slopes.trusted[position]) {
                block.serve(member, position, predictions.block().rows_from(position * width, width));
            }
        }
    }
}

void serve_dual_pls(const SplitSystem& system, std::size_t features, std::size_t in_run,
                    std::span<TargetBlock> blocks) {
    // A rotation costs about as much as three products for each row. Each target then needs one of its own.
    constexpr std::size_t products_of_rotation = 3;
    std::array<std::optional<Products>, 2> products;
    for (TargetBlock& block : blocks) {
        const std::size_t most = most_components(block.settings(), system.size(), features);
        const bool rotates = most > products_of_rotation * block.width() &&
                             in_run * most > products_of_rotation * (system.size() + system.tested.cols());
        std::optional<Products>& own = products.at(rotates ? 1 : 0);
        serve_block(system, own ? *own : own.emplace(block.algebra(), system, rotates), most, block);
    }
}

}  // namespace foldspan::models::linear
