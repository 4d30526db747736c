#include "models/linear/cross_products.hpp"

namespace foldspan::models::linear {
namespace {

// The first fit of a block brings a stretch of rows in from memory, and the others find it in the cache. Sums of
// targets do little with each row, and need the nearer cache; products of features need rows enough to fill a tile.
constexpr std::size_t target_stretch = 192;
constexpr std::size_t feature_stretch = 6 * target_stretch;

/// The sums of one fit, fed a stretch of rows at a time.
class Accumulator {
public:
    Accumulator(const Fit& fit, const CentredFeatures& features, const Dense& total)
        : algebra_(fit.algebra()),
          response_(fit.response()),
          features_(features),
          all_(features.all()),
          subtracts_(total.rows() > 0 && response_.unweighted() && 2 * response_.rows().size() > all_.count),
          products_(subtracts_ ? total : Dense(all_.cols, all_.cols)),
          sums_(all_.cols),
          group_sums_(response_.groups(), all_.cols),
          group_sizes_(response_.groups()),
          group_rows_(response_.groups() * target_stretch),
          group_amounts_(group_rows_.size()) {
        if (subtracts_) {
            others_ = other_rows(response_.rows(), all_.count);
        } else {
            weights_ = response_.weights();
            roots_ = response_.root_weights();
        }
    }

    /// Takes in the targets of the training rows before `end` that it has not met yet. No other target may be read, so
    /// these sums are never made by subtraction. Summing by class makes their cost that of one column.
    void add_targets(std::size_t end) {
        const std::size_t first = targets_added_;
        const std::span<const Index> rows = take(response_.rows(), targets_added_, end);
        std::ranges::fill(group_sizes_, 0);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const std::size_t group = response_.group(first + i);
            const std::size_t place = group * target_stretch + group_sizes_[group]++;
            group_rows_[place] = rows[i];
            group_amounts_[place] = response_.weight(first + i) * response_.amount(first + i);
        }
        for (std::size_t group = 0; group < group_sizes_.size(); ++group) {
            const std::size_t start = group * target_stretch;
            algebra_.add_rows(
                kernels::select_rows(all_, {&group_rows_[start], group_sizes_[group]}, &group_amounts_[start]),
                group_sums_[group]);
        }
    }

    /// Likewise for the features.
    void add_features(std::size_t end) {
        if (subtracts_) {
            const Selection others = kernels::select_rows(all_, take(others_, features_added_, end));
            algebra_.add_column_products(others, products_.block(), kernels::Update::subtract);
            algebra_.add_rows(others, sums_.data());
        } else {
            const std::size_t first = features_added_;
            const std::span<const Index> training = take(response_.rows(), features_added_, end);
            algebra_.add_column_products(kernels::select_rows(all_, training, roots_.data() + first),
                                         products_.block());
            algebra_.add_rows(kernels::select_rows(all_, training, weights_.data() + first), sums_.data());
        }
    }

    [[nodiscard]] CrossProducts finish(Divisor divisor) {
        const std::size_t cols = all_.cols;
        CrossProducts result{.features = std::move(products_),
                             .targets = Dense(response_.width(), cols),
                             .means = std::vector<double>(cols),
                             .factors = {},
                             .magnitudes = features_.sums().squares};
        for (std::size_t col = 0; col < cols; ++col) {
            result.means[col] =
                (subtracts_ ? features_.sums().values[col] - sums_[col] : sums_[col]) / response_.total();
            result.magnitudes[col] = std::max(result.magnitudes[col], result.features[col][col]);
        }
        for (std::size_t col = 0; col < cols; ++col) {
            algebra_.add_scaled(result.features[col] + col, -response_.total() * result.means[col],
                                result.means.data() + col, cols - col);
        }
        // The targets are centred, so their products need no centring of the features.
        for (std::size_t group = 0; group < response_.groups(); ++group) {
            for (std::size_t column = 0; column < response_.width(); ++column) {
                algebra_.add_scaled(result.targets[column], response_.profile(group)[column], group_sums_[group], cols);
            }
        }
        if (divisor != Divisor::none) {
            scale(result, features_.scaling(algebra_, response_, divisor).factors);
        }
        return result;
    }

private:
    /// The rows from `cursor` on that lie before `end`; moves the cursor past them.
    static std::span<const Index> take(std::span<const Index> rows, std::size_t& cursor, std::size_t end) {
        const std::span<const Index> rest = rows.subspan(cursor, std::min(feature_stretch, rows.size() - cursor));
        const std::span<const Index> taken(rest.begin(), std::ranges::lower_bound(rest, end));
        cursor += taken.size();
        return taken;
    }

    static void scale(CrossProducts& products, std::vector<double> factors) {
        for (std::size_t row = 0; row < factors.size(); ++row) {
            const double factor = factors[row];
            for (std::size_t col = row; col < factors.size(); ++col) {
                products.features[row][col] *= factor * factors[col];
            }
            for (std::size_t column = 0; column < products.targets.rows(); ++column) {
                products.targets[column][row] *= factor;
            }
            products.means[row] *= factor;
            products.magnitudes[row] *= factor * factor;
        }
        products.factors = std::move(factors);
    }

    const Algebra& algebra_;
    const Response& response_;
    const CentredFeatures& features_;
    Selection all_;
    bool subtracts_;  ///< Whether the rows left out are fewer, and their part is taken from the total.
    Dense products_;
    std::vector<double> sums_;
    Dense group_sums_;
    std::vector<std::size_t> group_sizes_;
    std::vector<Index> group_rows_;
    std::vector<double> group_amounts_;
    std::vector<Index> others_;
    std::vector<double> weights_;
    std::vector<double> roots_;
    std::size_t targets_added_ = 0;
    std::size_t features_added_ = 0;
};

}  // namespace

SharedProducts::SharedProducts(const Problem& problem)
    : features_(problem.algebra(), problem.features), divisor_(problem.recipe.divisor) {
    if (problem.single_use) {
        return;
    }
    const Algebra algebra = problem.algebra();
    const Selection all = features_.all();
    std::vector<Dense> sums(parts(problem.features));
    const std::size_t rows = (all.count + sums.size() - 1) / sums.size();
    algebra.for_each(sums.size(), [&](std::size_t part) {
        sums[part] = Dense(all.cols, all.cols);
        algebra.add_column_products(all.rows_from(part * rows, rows), sums[part].block());
    });
    total_ = std::move(sums.front());
    for (std::size_t part = 1; part < sums.size(); ++part) {
        algebra.add_scaled(total_[0], 1, sums[part][0], all.cols * Dense::stride_for(all.cols));
    }
}

std::vector<CrossProducts> SharedProducts::for_fits(std::span<const Fit> fits) const {
    std::vector<Accumulator> accumulators;
    accumulators.reserve(fits.size());
    for (const Fit& fit : fits) {
        accumulators.emplace_back(fit, features_, total_);
    }
    for (std::size_t first = 0; first < features_.all().count; first += feature_stretch) {
        for (std::size_t done = target_stretch; done <= feature_stretch; done += target_stretch) {
            for (Accumulator& accumulator : accumulators) {
                accumulator.add_targets(first + done);
            }
        }
        for (Accumulator& accumulator : accumulators) {
            accumulator.add_features(first + feature_stretch);
        }
    }
    std::vector<CrossProducts> products;
    products.reserve(fits.size());
    for (Accumulator& accumulator : accumulators) {
        products.push_back(accumulator.finish(divisor_));
    }
    return products;
}

}  // namespace foldspan::models::linear
