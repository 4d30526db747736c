#include "models/linear/coefficients.hpp"

namespace foldspan::models::linear {

Coefficients::Coefficients(const Algebra& algebra, const Selection& features, const double* means, const Block& slopes,
                           Decoder decoder)
    : centre_(features.centre, features.centre + features.cols),
      slopes_(algebra.pack_rows(slopes, features.factors)),
      intercepts_(slopes.rows),
      decoder_(std::move(decoder)) {
    for (std::size_t row = 0; row < slopes.rows; ++row) {
        intercepts_[row] = -algebra.dot(means, slopes[row], slopes.cols);
    }
}

void Coefficients::predict(const Algebra& algebra, Rows features, const Index* rows,
                           std::span<const MutableRows> outs) const {
    const std::size_t tile_rows = features.cols > 1000 ? 12 : 48;
    const std::size_t width = decoder_.width();
    Selection source = kernels::centred(features, centre_.data());
    source.rows = rows;
    source.count = outs.front().rows;
    const Dense tile(tile_rows, features.cols);
    Dense products(tile_rows, intercepts_.size());
    for (std::size_t first = 0; first < source.count; first += tile_rows) {
        const Selection part = source.rows_from(first, tile_rows);
        const Block block = tile.block().rows_from(0, part.count);
        algebra.copy(part, block);
        for (std::size_t row = 0; row < part.count; ++row) {
            std::ranges::copy(intercepts_, products[row]);
        }
        algebra.multiply(block.by_rows(), slopes_.factor(), products.block().rows_from(0, part.count),
                         kernels::Update::add);
        for (std::size_t model = 0; model < outs.size(); ++model) {
            for (std::size_t row = 0; outs[model].data != nullptr && row < part.count; ++row) {
                decoder_.decode(products[row] + model * width, 1, outs[model][first + row]);
            }
        }
    }
}

}  // namespace foldspan::models::linear
