#include "models/products/column_products.hpp"

#include "kernels/decompositions.hpp"

#include <utility>

namespace foldspan::models {
namespace {

// The first fit of a block brings a stretch of rows in from memory, and the others find it in the cache. Sums of
// targets do little with each row, and need the nearer cache; products of features need rows enough to fill a tile.
constexpr std::size_t target_stretch = 192;
constexpr std::size_t feature_stretch = 6 * target_stretch;

/// The sums of one fit, fed a stretch of rows at a time.
class Accumulator {
public:
    Accumulator(const Algebra& algebra, const WeightedRows& fit, const SharedDesign& features, const Dense& total)
        : algebra_(algebra),
          response_(*fit.response),
          features_(features),
          design_(*fit.design),
          all_(features.all()),
          subtracts_(total.rows() > 0 && features.only_leaves_out(response_) &&
                     2 * response_.rows().size() > all_.count),
          sums_{start_of(fit, total), subtracts_ ? features.weighted_sums().values : std::vector<double>(all_.cols),
                Dense(response_.groups(), all_.cols)},
          group_sizes_(response_.groups()),
          group_rows_(response_.groups() * target_stretch),
          group_amounts_(group_rows_.size()),
          targets_added_(fit.with_targets ? 0 : response_.rows().size()) {
        if (subtracts_) {
            others_ = other_rows(response_.rows(), all_.count);
            return;
        }
        weights_ = response_.weights();
        roots_ = response_.root_weights();
        for (std::size_t position = 0; !design_.gains.empty() && position < weights_.size(); ++position) {
            weights_[position] *= design_.gains[response_.rows()[position]];
            roots_[position] *= design_.gains[response_.rows()[position]];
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
            group_amounts_[place] =
                (subtracts_ ? response_.labels().weight(rows[i]) : weights_[first + i]) * response_.amount(first + i);
        }
        for (std::size_t group = 0; group < group_sizes_.size(); ++group) {
            const std::size_t start = group * target_stretch;
            algebra_.add_rows(select_rows(all_, {&group_rows_[start], group_sizes_[group]}, &group_amounts_[start]),
                              sums_.by_group[group]);
        }
    }

    /// Takes in the features of the training rows before `end` that it has not met yet.
    void add_features(std::size_t end) {
        if (sums_.products.rows() == 0) {
            return;
        }
        if (subtracts_) {
            features_.add_weighted(algebra_, take(others_, features_added_, end), Update::subtract, sums_.products,
                                   sums_.values);
        } else {
            const std::size_t first = features_added_;
            const std::span<const Index> training = take(response_.rows(), features_added_, end);
            algebra_.add_column_products(select_rows(all_, training, roots_.data() + first), sums_.products.block());
            algebra_.add_rows(select_rows(all_, training, weights_.data() + first), sums_.values.data());
        }
    }

    [[nodiscard]] CrossProducts finish() {
        if (!design_.shifts.empty()) {
            shift_missing_cells(design_.shifts);
        }
        CrossProducts result = centred(algebra_, std::move(sums_), response_, features_);
        if (!design_.tilt.empty()) {
            tilt(result);
        }
        result.scale(design_.factors);
        return result;
    }

private:
    [[nodiscard]] Dense start_of(const WeightedRows& fit, const Dense& total) const {
        if (!fit.with_features) {
            return {};
        }
        return subtracts_ ? total : Dense(all_.cols, all_.cols);
    }

    /// The rows from `cursor` on that lie before `end`; moves the cursor past them.
    static std::span<const Index> take(std::span<const Index> rows, std::size_t& cursor, std::size_t end) {
        const std::span<const Index> rest = rows.subspan(cursor, std::min(feature_stretch, rows.size() - cursor));
        const std::span<const Index> taken(rest.begin(), std::ranges::lower_bound(rest, end));
        cursor += taken.size();
        return taken;
    }

    /// Imputation turns a row x into x + d, which adds d (x + d/2)' and its transpose to X'X.
    void shift_missing_cells(std::span<const double> shifts) {
        Dense changes(all_.cols, all_.cols);
        std::vector<double> halfway(all_.cols);
        for (std::size_t position = 0; position < response_.rows().size(); ++position) {
            const std::span<const SharedDesign::Gap> cells = features_.gaps_in(response_.rows()[position]);
            if (cells.empty()) {
                continue;
            }
            std::ranges::transform(features_.moved()[cells.front().row], std::span(all_.centre, all_.cols),
                                   halfway.begin(), std::minus<>());
            for (const SharedDesign::Gap& cell : cells) {
                halfway[cell.col] = shifts[cell.col] / 2;
            }
            for (const SharedDesign::Gap& cell : cells) {
                const double change = response_.weight(position) * shifts[cell.col];
                algebra_.add_scaled(changes[cell.col], change, halfway.data(), all_.cols);
                sums_.values[cell.col] += change;
                sums_.by_group[response_.group(position)][cell.col] += change * response_.amount(position);
            }
        }
        for (std::size_t row = 0; row < all_.cols; ++row) {
            for (std::size_t col = row; col < all_.cols; ++col) {
                sums_.products[row][col] += changes[row][col] + changes[col][row];
            }
        }
    }

    /// Rescaled rows all have the same product with the reference. So a row's gain times its rest, v, fixes its part
    /// along the direction d too: but for a constant, the row is v - (v . tilt) d.
    void tilt(CrossProducts& products) const {
        const std::size_t cols = all_.cols;
        const std::vector<double>& direction = features_.direction();
        const auto overlap = [&](const double* vector) { return algebra_.dot(vector, design_.tilt.data(), cols); };
        const auto apply = [&](double* vector) {
            algebra_.add_scaled(vector, -overlap(vector), direction.data(), cols);
        };
        const Block square = products.features.block();
        kernels::mirror_upper(square);
        std::vector<double> image = mapped(cols, [&](std::size_t col) { return overlap(square[col]); });
        const double spread = products.magnitude() * overlap(design_.tilt.data());
        for (std::size_t col = 0; col < cols; ++col) {
            algebra_.add_scaled(square[col], -direction[col], image.data(), cols);
            apply(square[col]);
            products.magnitudes[col] += direction[col] * direction[col] * spread;
        }
        for (std::size_t column = 0; column < products.targets.rows(); ++column) {
            apply(products.targets[column]);
        }
        apply(products.means.data());
    }

    const Algebra& algebra_;
    const Response& response_;
    const SharedDesign& features_;
    const SplitDesign& design_;
    Selection all_;
    bool subtracts_;  ///< Whether the rows left out are fewer, and their part is taken from the total.
    RowSums sums_;
    std::vector<std::size_t> group_sizes_;
    std::vector<Index> group_rows_;
    std::vector<double> group_amounts_;
    std::vector<Index> others_;
    std::vector<double> weights_;
    std::vector<double> roots_;
    std::size_t targets_added_;
    std::size_t features_added_ = 0;
};

/// The number of parts in which threads sum the rows. Together they take an eighth of the features' size at most.
std::size_t parts_of(Features features) {
    return std::clamp<std::size_t>(features.rows / (8 * features.cols + 4096), 1, 16);
}

}  // namespace

void CrossProducts::scale(std::vector<double> by) {
    factors = std::move(by);
    for (std::size_t row = 0; row < factors.size(); ++row) {
        const double factor = factors[row];
        for (std::size_t col = row; col < factors.size(); ++col) {
            features[row][col] *= factor * factors[col];
        }
        for (std::size_t column = 0; column < targets.rows(); ++column) {
            targets[column][row] *= factor;
        }
        means[row] *= factor;
        magnitudes[row] *= factor * factor;
    }
}

CrossProducts centred(const Algebra& algebra, RowSums sums, const Response& response, const SharedDesign& features) {
    Dense& by_group = sums.by_group;
    const std::size_t cols = sums.values.size();
    for (std::size_t group = 0; by_group.cols() > cols && group < by_group.rows(); ++group) {
        const double total = std::exchange(by_group[group][cols], 0);
        algebra.add_scaled(by_group[group], response.labels().classes > 0 ? 0 : -total / response.total(),
                           sums.values.data(), cols);
    }
    CrossProducts result{.features = std::move(sums.products),
                         .targets = Dense(response.width(), cols),
                         .means = std::move(sums.values),
                         .magnitudes = features.weighted_sums().squares,
                         .rows = response.rows().size()};
    for (std::size_t col = 0; col < result.features.cols(); ++col) {
        result.means[col] /= response.total();
        result.magnitudes[col] = std::max(result.magnitudes[col], result.features[col][col]);
    }
    for (std::size_t col = 0; col < result.features.cols(); ++col) {
        algebra.add_scaled(result.features[col] + col, -response.total() * result.means[col], result.means.data() + col,
                           cols - col);
    }
    // The targets are centred, so their products need no centring of the features.
    algebra.multiply(response.profiles().by_columns(), by_group.block().by_columns(), result.targets.block());
    return result;
}

ColumnProducts::ColumnProducts(const Algebra& algebra, Features features, const Folding& folding, bool single_use,
                               std::span<const Index> units, std::span<const double> weights)
    : design_(algebra, features, folding, weights),
      weight_(weights.empty() ? static_cast<double>(features.rows) : std::reduce(weights.begin(), weights.end())) {
    // Gains change every row, so each split then sums its own.
    if (single_use || folding.rescales_rows) {
        return;
    }
    const Selection all = design_.all();
    if (const std::size_t count = UnitSums::count_in(features, units); count > 0 && !folding.moves_rows()) {
        units_ = std::make_unique<UnitSums>(algebra, design_, units, count);
        total_ =
            units_
                ->of(algebra, mapped(count, [&](std::size_t unit) { return Index{!units_->rows_of(unit).empty()}; }),
                     {}, nullptr)
                .products;
    } else {
        const std::vector<double> roots = mapped(weights, [](double weight) { return std::sqrt(weight); });
        Selection weighted = all;
        weighted.weights = roots.empty() ? nullptr : roots.data();
        std::vector<Dense> sums(parts_of(features));
        const std::size_t rows = divided_up(all.count, sums.size());
        algebra.for_each(sums.size(), [&](std::size_t part) {
            sums[part] = Dense(all.cols, all.cols);
            algebra.add_column_products(weighted.rows_from(part * rows, rows), sums[part].block());
        });
        total_ = std::move(sums.front());
        std::for_each(sums.begin() + 1, sums.end(), [&](const Dense& part) { add(algebra, total_, 1, part); });
    }
    kernels::mirror_upper(total_.block());
}

std::size_t ColumnProducts::doubles(Features features, std::span<const Index> units) {
    const std::size_t cols = Dense::stride_for(features.cols);
    const std::size_t count = UnitSums::count_in(features, units);
    return count > 0 ? features.rows / 2 + (count + 1) * cols * cols
                     : parts_of(features) * (cols + kernels::tile_depth) * cols;
}

RowSums ColumnProducts::without(const Algebra& algebra, std::span<const Index> rows) const {
    const Selection all = design_.all();
    RowSums sums{.products = total_,
                 .values = design_.weighted_sums().values,
                 .by_group = {},
                 .weight = weight_,
                 .unweighted = design_.sums(),
                 .copies = all.count - rows.size()};
    design_.add_weighted(algebra, rows, Update::subtract, sums.products, sums.values);
    sums.weight -= sum_over(rows, [&](Index row) { return Labels{.weights = design_.weights()}.weight(row); });
    const std::vector<double> minus(rows.size(), -1);
    algebra.add_rows(select_rows(all, rows, minus.data()), sums.unweighted.values.data(),
                     sums.unweighted.squares.data());
    return sums;
}

std::vector<CrossProducts> ColumnProducts::for_fits(const Algebra& algebra, std::span<const WeightedRows> fits) const {
    std::vector<CrossProducts> products(fits.size());
    std::vector<Accumulator> accumulators;
    std::vector<CrossProducts*> unfinished;
    for (std::size_t i = 0; i < fits.size(); ++i) {
        const auto& [response, own, with_targets, with_features] = fits[i];
        const Labels& labels = response->labels();
        const auto copies = units_ && units_->serves(labels) ? units_->copies_in(*response) : std::vector<Index>();
        if (!copies.empty()) {
            const auto targets = with_targets ? units_->targets_of(algebra, labels) : nullptr;
            products[i] = centred(algebra, units_->of(algebra, copies, labels, targets.get()), *response, design_);
            products[i].scale(own->factors);
        } else {
            accumulators.emplace_back(algebra, fits[i], design_, total_);
            unfinished.push_back(&products[i]);
        }
    }
    for (std::size_t first = 0; !accumulators.empty() && first < design_.all().count; first += feature_stretch) {
        for (std::size_t done = target_stretch; done <= feature_stretch; done += target_stretch) {
            for (Accumulator& accumulator : accumulators) {
                accumulator.add_targets(first + done);
            }
        }
        algebra.for_each(accumulators.size(),
                         [&](std::size_t fit) { accumulators[fit].add_features(first + feature_stretch); });
    }
    for (std::size_t i = 0; i < accumulators.size(); ++i) {
        *unfinished[i] = accumulators[i].finish();
    }
    return products;
}

}  // namespace foldspan::models
