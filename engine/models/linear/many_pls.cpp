#include "models/linear/components.hpp"
#include "models/linear/many_targets.hpp"
#include "models/linear/tall.hpp"

#include <algorithm>
#include <array>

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

    /// The spare entries of a product are 0, and whole panels leave the loops no remainder.
    [[nodiscard]] DualPls::Layout layout() const {
        const std::size_t trained = kernels::whole_panels(system_.size());
        return {trained + kernels::whole_panels(system_.tested.cols()), trained, trained, system_.magnitude};
    }

    void rotate(const Block& vectors) const {
        if (rotated_) {
            rotated_->rotation.rotate(vectors);
        }
    }

    /// The `vectors` are padded to whole panels.
    void multiply(const Block& vectors, const Block& out) const {
        const kernels::Factor left = vectors.by_rows().depth_from(0, system_.size());
        algebra_.multiply(left, rotated_ ? tested_.factor() : system_.tested.block().by_columns(),
                          out.part(0, vectors.cols, vectors.rows, system_.tested.cols()));
        if (!rotated_) {
            algebra_.multiply(left, system_.products.features.block().by_columns(),
                              out.part(0, 0, vectors.rows, system_.size()));
        }
        for (std::size_t row = 0; rotated_ && row < vectors.rows; ++row) {
            rotated_->tridiagonal.multiply(vectors[row], out[row]);
        }
    }

private:
    const Algebra& algebra_;
    const SplitSystem& system_;
    std::optional<RotatedSystem> rotated_;
    Panels tested_;
};

void serve_block(const SplitSystem& system, const Products& products, std::size_t most, TargetBlock& block) {
    const std::size_t width = block.width();
    const std::size_t together = std::min<std::size_t>(12, block.members().size());
    Dense room;
    const Block sides = system.sides(block.algebra(), block.targets(), room);
    std::vector<DualPls> fits(together, DualPls(block.algebra(), products.layout(), width, block.settings(), most));
    const Dense images(together * width, products.layout().length);
    const auto multiply = [&](const Block& vectors, std::span<const Index> /*owners*/) {
        products.multiply(vectors, images.block());
        return images.block();
    };
    for (std::size_t first = 0; first < block.members().size(); first += together) {
        const std::size_t count = std::min(together, block.members().size() - first);
        products.rotate(sides.rows_from(first * width, count * width));
        for (std::size_t member = first; member < first + count; ++member) {
            fits[member - first].start(sides.rows_from(member * width, width),
                                       [&block, member](std::size_t position, const Block& predictions) {
                                           block.serve(member, position, predictions);
                                       });
        }
        DualPls::run(std::span(fits).first(count), multiply);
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
