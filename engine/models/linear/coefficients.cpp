#include "models/linear/coefficients.hpp"

namespace foldspan::models::linear {
namespace {

/// What is left of a sum of squares below this share of it is rounding.
constexpr double rounding_share = 1e-10;
/// For more slopes than this, packing the rows pays.
constexpr std::size_t most_for_dots = 4;

}  // namespace

PlsImportance::PlsImportance(double count, std::size_t targets, std::vector<double> squares)
    : wanted_(count),
      squares_(std::move(squares)),
      shares_(squares_.size()),
      products_(targets, squares_.size() + targets) {}

void PlsImportance::add(const Algebra& algebra, const double* weight, const double* loading,
                        const double* target_loadings, double squares) {
    if (wanted_-- < 1) {
        return;
    }
    const std::size_t cols = squares_.size();
    const std::size_t targets = products_.rows();
    const double explained =
        squares * algebra.dot(target_loadings, target_loadings, targets) / algebra.dot(weight, weight, cols);
    for (std::size_t col = 0; col < cols; ++col) {
        shares_[col] += explained * weight[col] * weight[col];
    }
    for (std::size_t target = 0; target < targets; ++target) {
        algebra.add_scaled(products_[target], squares * target_loadings[target], loading, cols);
        algebra.add_scaled(products_[target] + cols, squares * target_loadings[target], target_loadings, targets);
    }
}

Importance PlsImportance::take(const Algebra& algebra) {
    const std::size_t cols = squares_.size();
    const double total = std::accumulate(shares_.begin(), shares_.end(), 0.0);
    // Elimination gives the sum of squares that the fitted targets explain of each column.
    std::vector<double> explained(cols);
    for (std::size_t target = 0; target < products_.rows(); ++target) {
        const double* row = products_[target];
        const double pivot = row[cols + target];
        if (pivot <= rounding_share * total) {
            continue;
        }
        for (std::size_t col = 0; col < cols; ++col) {
            explained[col] += row[col] * row[col] / pivot;
        }
        for (std::size_t later = target + 1; later < products_.rows(); ++later) {
            algebra.add_scaled(products_[later], -row[cols + later] / pivot, row, products_.cols());
        }
    }
    for (std::size_t col = 0; col < cols; ++col) {
        const double rest = squares_[col] - explained[col];
        explained[col] = rest > rounding_share * squares_[col] ? explained[col] / rest : undefined;
        shares_[col] = std::sqrt(static_cast<double>(cols) * shares_[col] / total);
    }
    return {std::move(shares_), std::move(explained)};
}

Coefficients::Coefficients(const Algebra& algebra, const Selection& features, const double* means, const Block& slopes,
                           Decoder decoder, Importance importance)
    : centre_(features.centre, features.centre + features.cols),
      slopes_(slopes.rows, slopes.cols),
      intercepts_(slopes.rows),
      decoder_(std::move(decoder)),
      importance_(std::move(importance)) {
    for (std::size_t row = 0; row < slopes.rows; ++row) {
        intercepts_[row] = -algebra.dot(means, slopes[row], slopes.cols);
        for (std::size_t col = 0; col < slopes.cols; ++col) {
            slopes_[row][col] = slopes[row][col] * (features.factors != nullptr ? features.factors[col] : 1);
        }
    }
    pack(algebra);
}

Coefficients::Coefficients(const Operator& saved, const Loading& loading)
    : centre_(saved.array("centre", loading.columns)),
      intercepts_(saved.array("intercepts")),
      decoder_{saved.array("output_means", loading.outputs), saved.matrix("output_loadings", intercepts_.size())} {
    saved.require(decoder_.loadings.rows() == loading.outputs, "output_loadings");
    const std::vector<double>& values = saved.array("slopes", intercepts_.size() * centre_.size());
    slopes_ = Dense(intercepts_.size(), centre_.size());
    for (std::size_t row = 0; row < slopes_.rows(); ++row) {
        std::copy_n(&values[row * centre_.size()], centre_.size(), slopes_[row]);
    }
    pack(Algebra(loading.cpu));
}

void Coefficients::pack(const Algebra& algebra) {
    packed_ = slopes_.rows() > most_for_dots ? algebra.pack_rows(slopes_.block()) : Panels();
}

Operator Coefficients::save(std::string name) const {
    std::vector<double> slopes;
    for (std::size_t row = 0; row < slopes_.rows(); ++row) {
        slopes.insert(slopes.end(), slopes_[row], slopes_[row] + slopes_.cols());
    }
    return {std::move(name),
            {{"centre", centre_},
             {"slopes", slopes},
             {"intercepts", intercepts_},
             {"output_means", decoder_.means},
             {"output_loadings", as_array(decoder_.loadings)}}};
}

void Coefficients::explain(FeatureVectors& vectors) const {
    vectors = {Matrix(decoder_.means.size(), centre_.size()), decoder_.means, true, importance_.vip,
               importance_.selectivity_ratio};
    for (std::size_t output = 0; output < decoder_.means.size(); ++output) {
        for (std::size_t target = 0; target < decoder_.width(); ++target) {
            const double loading = decoder_.loadings[output][target];
            vectors.intercepts[output] += loading * intercepts_[target];
            for (std::size_t col = 0; col < centre_.size(); ++col) {
                vectors.coefficients[output][col] += loading * slopes_[target][col];
                vectors.intercepts[output] -= loading * slopes_[target][col] * centre_[col];
            }
        }
    }
}

Dense Coefficients::margins(const Algebra& algebra) const {
    const std::size_t cols = centre_.size();
    Dense margins(decoder_.means.size() - 1, cols + 1);
    for (std::size_t row = 0; row < margins.rows(); ++row) {
        margins[row][cols] = decoder_.means[row + 1] - decoder_.means[0];
        for (std::size_t target = 0; target < decoder_.width(); ++target) {
            const double loading = decoder_.loadings[row + 1][target] - decoder_.loadings[0][target];
            algebra.add_scaled(margins[row], loading, slopes_[target], cols);
            margins[row][cols] += loading * intercepts_[target];
        }
    }
    return margins;
}

void Coefficients::predict_by_dots(const Algebra& algebra, const Selection& source,
                                   std::span<const MutableRows> outs) const {
    constexpr std::size_t stretch = 240;
    const std::size_t width = decoder_.width();
    Dense products(slopes_.rows() + 1, std::min(stretch, source.count));
    double* sums = products[slopes_.rows()];
    for (std::size_t first = 0; first < source.count; first += stretch) {
        algebra.throw_if_stopped();
        const Selection part = source.rows_from(first, stretch);
        for (std::size_t slope = 0; slope < slopes_.rows(); ++slope) {
            std::fill_n(products[slope], part.count, intercepts_[slope]);
        }
        algebra.add_dots(part, slopes_.block(), products.block());
        for (std::size_t model = 0; model < outs.size(); ++model) {
            const MutableRows out = outs[model];
            for (std::size_t output = 0; out.data != nullptr && output < out.cols; ++output) {
                std::fill_n(sums, part.count, decoder_.means[output]);
                for (std::size_t column = 0; column < width; ++column) {
                    // The same operations for every row, whichever others are predicted with it.
                    algebra.add_scaled(sums, decoder_.loadings[output][column], products[model * width + column],
                                       kernels::whole_panels(part.count));
                }
                for (std::size_t row = 0; row < part.count; ++row) {
                    out[first + row][output] = sums[row];
                }
            }
        }
    }
}

void Coefficients::predict(const Algebra& algebra, Features features, const Index* rows,
                           std::span<const MutableRows> outs) const {
    const std::size_t tile_rows = std::clamp<std::size_t>(outs.front().rows, 1, features.cols > 1000 ? 12 : 48);
    const std::size_t width = decoder_.width();
    Selection source = kernels::centred(features, centre_.data());
    source.rows = rows;
    source.count = outs.front().rows;
    if (slopes_.rows() <= most_for_dots) {
        predict_by_dots(algebra, source, outs);
        return;
    }
    Dense products(tile_rows, intercepts_.size());
    algebra.for_each_tile(source, tile_rows, [&](std::size_t first, const Block& tile) {
        for (std::size_t row = 0; row < tile.rows; ++row) {
            std::ranges::copy(intercepts_, products[row]);
        }
        algebra.multiply(tile.by_rows(), packed_.factor(), products.block().rows_from(0, tile.rows), Update::add);
        for (std::size_t model = 0; model < outs.size(); ++model) {
            for (std::size_t row = 0; outs[model].data != nullptr && row < tile.rows; ++row) {
                decoder_.decode(products[row] + model * width, 1, outs[model][first + row]);
            }
        }
    });
}

}  // namespace foldspan::models::linear
