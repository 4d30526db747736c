#include "models/linear/components.hpp"

#include <utility>

namespace foldspan::models::linear {
namespace {

/// leading_mix() for a few targets, whose matrix is squared until its leading eigenvector is all that is left.
template <std::size_t Size>
double leading_mix_of(const Algebra& algebra, const Block& sources, const Block& images, double* out) {
    using Square = std::array<std::array<double, Size>, Size>;
    Square products{};
    for (std::size_t row = 0; row < Size; ++row) {
        for (std::size_t col = row; col < Size; ++col) {
            products[col][row] = products[row][col] = algebra.dot(sources[row], images[col], sources.cols);
        }
    }
    std::fill_n(out, images.cols, 0.0);
    const auto dot = [](const auto& a, const auto& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    Square power = products;
    double trace = sum_over(Size, [&](std::size_t row) { return products[row][row]; });
    if (!std::isnormal(trace) || trace < 0) {
        return std::isfinite(trace) ? 0 : trace;
    }
    // The square of a matrix of trace 1 has that trace only if its rank is 1. Equal eigenvalues never get there.
    for (int round = 0; round < 64 && (round < 2 || trace < 1 - 1e-9); ++round) {
        Square unit = power;
        for (auto& row : unit) {
            std::ranges::transform(row, row.begin(), [inverse = 1 / trace](double value) { return value * inverse; });
        }
        trace = 0;
        for (std::size_t row = 0; row < Size; ++row) {
            std::ranges::transform(unit, power[row].begin(), [&](const auto& col) { return dot(unit[row], col); });
            trace += power[row][row];
        }
    }
    const auto& vector = *std::ranges::max_element(power, {}, [&](const auto& row) { return dot(row, row); });
    const double squares = dot(vector, vector);
    for (std::size_t row = 0; row < Size; ++row) {
        algebra.add_scaled(out, vector[row] / std::sqrt(squares), images[row], images.cols);
    }
    return sum_over(Size, [&](std::size_t row) { return vector[row] * dot(products[row], vector); }) / squares;
}

}  // namespace

double leading_mix(const Algebra& algebra, const Block& sources, const Block& images, double* out) {
    const std::size_t targets = sources.rows;
    if (targets == 1) {
        std::copy_n(images[0], images.cols, out);
        return algebra.dot(sources[0], images[0], sources.cols);
    }
    if (constexpr std::array few{leading_mix_of<2>, leading_mix_of<3>, leading_mix_of<4>}; targets - 2 < few.size()) {
        return few.at(targets - 2)(algebra, sources, images, out);
    }
    Dense products(targets, targets);
    if (targets > kernels::panel_width) {
        algebra.multiply(sources.by_rows(), algebra.pack_rows(images).factor(), products.block(), Update::assign,
                         kernels::Region::upper);
    }
    for (std::size_t row = 0; targets <= kernels::panel_width && row < targets; ++row) {
        for (std::size_t col = row; col < targets; ++col) {
            products[row][col] = algebra.dot(sources[row], images[col], sources.cols);
        }
    }
    std::fill_n(out, images.cols, 0.0);
    for (std::size_t row = 0; row < targets; ++row) {
        if (!std::isfinite(products[row][row])) {
            return products[row][row];
        }
    }
    const kernels::Eigenpairs leading = kernels::leading_eigenpairs(algebra, products.block(), 1);
    for (std::size_t row = 0; row < targets; ++row) {
        algebra.add_scaled(out, leading.vectors[0][row], images[row], images.cols);
    }
    return leading.values.front();
}

DualPls::DualPls(const Algebra& algebra, Layout layout, std::size_t width, std::vector<double> settings,
                 std::size_t most)
    : algebra_(algebra),
      layout_(std::move(layout)),
      settings_(std::move(settings)),
      residuals_(width, layout_.trained),
      images_(width, layout_.length),
      predictions_(width, layout_.length - layout_.tested_from),
      scores_(most, layout_.length),
      weighted_scores_(is_weighted() ? most : 0, layout_.length),
      loadings_(most, width) {}

void DualPls::start(const Block& targets, Serve serve) {
    serve_ = std::move(serve);
    for (std::size_t column = 0; column < targets.rows; ++column) {
        std::copy_n(targets[column], residuals_.cols(), residuals_[column]);
        std::fill_n(predictions_[column], predictions_.cols(), 0.0);
    }
    exhausted_ = exhausted_share * dot(algebra_, residuals_, residuals_);
    count_ = 0;
    finish_if_done();
}

void DualPls::run(std::span<DualPls> fits, const std::function<Block(const Block&, std::span<const Index>)>& multiply) {
    Dense stacked(sum_over(fits, [](const DualPls& fit) { return fit.residuals_.rows(); }),
                  most_of(fits, [](const DualPls& fit) { return fit.residuals_.cols(); }));
    for (std::vector<Index> owners; !std::ranges::all_of(fits, &DualPls::has_ended_); owners.clear()) {
        for (Index i = 0; i < fits.size(); ++i) {
            const Block vectors = fits[i].has_ended_ ? Block() : fits[i].next_vectors();
            for (std::size_t row = 0; row < vectors.rows; ++row) {
                std::copy_n(vectors[row], stacked.cols(), stacked[owners.size()]);
                owners.push_back(i);
            }
        }
        const Block products = multiply(stacked.block().rows_from(0, owners.size()), owners);
        for (std::size_t first = 0, count = 0; first < owners.size(); first += count) {
            count = fits[owners[first]].next_vectors().rows;
            fits[owners[first]].advance(products.rows_from(first, count));
        }
    }
}

/// Takes the products of next_vectors(), and extracts one component.
void DualPls::advance(const Block& products) {
    for (std::size_t column = 0; column < images_.rows(); ++column) {
        if (count_ == 0) {
            std::copy_n(products[column], images_.cols(), images_[column]);
        } else {
            algebra_.add_scaled(images_[column], -loadings_[count_ - 1][column], products[0], images_.cols());
        }
    }

    double* score = scores_[count_];
    const double covariance = leading_mix(algebra_, residuals_.block(), images_.block(), score);
    const double squares = orthogonalise(score);
    if (!(covariance > 0) || !is_trusted(squares / covariance, layout_.magnitude)) {
        has_ended_ = true;
        return;
    }
    double* weighted = weighted_scores()[count_];
    kernels::scale_by(score, 1 / std::sqrt(squares), layout_.length);
    if (is_weighted()) {
        kernels::scale_by(weighted, 1 / std::sqrt(squares), layout_.length);
    }

    for (std::size_t column = 0; column < residuals_.rows(); ++column) {
        const double loading = algebra_.dot(residuals_[column], score, layout_.trained);
        algebra_.add_scaled(residuals_[column], -loading, weighted, layout_.trained);
        algebra_.add_scaled(predictions_[column], loading, score + layout_.tested_from, predictions_.cols());
        loadings_[count_][column] = loading;
    }
    ++count_;
    finish_if_done();
}

/// Takes the earlier scores out of the next, and returns its weighted sum of squares. Most of it can cancel in the
/// first pass, and a second removes what rounding left.
double DualPls::orthogonalise(double* score) {
    const Block earlier = scores_.block().rows_from(0, count_);
    if (is_weighted()) {
        for (int pass = 0; pass < 2; ++pass) {
            centre_on(algebra_, layout_.weights, layout_.total_weight, score);
            algebra_.take_out(score, earlier, weighted_scores_.block());
        }
        std::transform(score, score + layout_.length, layout_.weights.begin(), weighted_scores_[count_],
                       std::multiplies<>());
        return algebra_.dot(score, weighted_scores_[count_], layout_.trained);
    }
    double squares = algebra_.dot(score, score, layout_.trained);
    for (int pass = 0; pass < 2; ++pass) {
        algebra_.project_out(score, earlier, layout_.trained);
        const double before = std::exchange(squares, algebra_.dot(score, score, layout_.trained));
        if (squares > 1e-2 * before) {
            break;
        }
    }
    return squares;
}

/// Serves the settings with this many components and, if no more can follow, those with more.
void DualPls::finish_if_done() {
    has_ended_ = count_ == scores_.rows() || dot(algebra_, residuals_, residuals_) <= exhausted_;
    const auto count = static_cast<double>(count_);
    for (std::size_t position = 0; position < settings_.size(); ++position) {
        if (settings_[position] == count || (has_ended_ && settings_[position] > count)) {
            serve_(position, predictions_.block());
        }
    }
}

}  // namespace foldspan::models::linear
