#include "models/products/design.hpp"

#include "data/inspection.hpp"
#include "models/steps/spectral.hpp"

namespace foldspan::models {
namespace {

/// Any point near the means keeps the sums small, so of very many rows a sample does.
constexpr std::size_t most_centred_rows = 65'536;

bool is_one_spectrum(const Preparation& preparation) {
    const std::size_t cols = preparation.features.cols;
    return cols >= shortest_corrected &&
           data::stretches_of(preparation.columns.get(), cols, shortest_corrected).front().size() == cols;
}

double training_mean(const RowWeights& weights, const std::vector<double>& values) {
    const double sum = sum_over(weights.rows().size(), [&](std::size_t position) {
        return weights.counts()[position] * values[weights.rows()[position]];
    });
    return sum / weights.copies();
}

}  // namespace

std::optional<Folding> Folding::of(const Preparation& preparation) {
    Folding folding;
    std::span<const Step> steps = preparation.steps;
    if (!steps.empty() && covariates_in(preparation.columns) > 0) {
        return std::nullopt;
    }
    if (!steps.empty() && traits_of(*steps.back()).effect == Effect::standardises_columns) {
        folding.divisor = traits_of(*steps.back()).divisor;
        steps = steps.first(steps.size() - 1);
    }
    if (steps.size() == 1 && !preparation.single_use) {
        const StepTraits step = traits_of(*steps.front());
        folding.fills_gaps = step.effect == Effect::fills_with_means;
        folding.rescales_rows = step.effect == Effect::rescales_rows && !step.row_wise && is_one_spectrum(preparation);
    }
    return steps.empty() || folding.moves_rows() ? std::optional(folding) : std::nullopt;
}

std::optional<Folding> Folding::for_values(Features features) const {
    constexpr std::size_t cells_a_missing_one = 10;
    const std::size_t missing = fills_gaps ? data::count_gaps(features) : 0;
    if (missing * cells_a_missing_one > features.rows * features.cols) {
        return std::nullopt;
    }
    return Folding{missing > 0, rescales_rows, divisor, missing};
}

SharedDesign::SharedDesign(const Algebra& algebra, Features features, const Folding& folding,
                           std::span<const double> weights)
    : raw_(features), folding_(folding), weights_(weights.begin(), weights.end()) {
    if (folding.moves_rows()) {
        copy_ = gather(features, first_indices(features.rows));
        folding.fills_gaps ? fill_gaps() : split_off_mean_row(algebra);
    } else {
        const std::vector<Index> rows = spread_indices(features.rows, most_centred_rows);
        centre_ = column_means(algebra, select_rows(kernels::centred(features, nullptr), rows),
                               static_cast<double>(rows.size()));
    }
    sums_ = column_sums(algebra, all());
    Selection weighted = all().rows_from(0, weights_.size());
    weighted.weights = weights_.data();
    weighted_sums_ = column_sums(algebra, weighted);
}

void SharedDesign::add_weighted(const Algebra& algebra, std::span<const Index> rows, Update sign, Dense& products,
                                std::vector<double>& values) const {
    for (std::size_t first = 0; first < rows.size(); first += 4 * kernels::tile_depth) {
        const std::span<const Index> some = rows.subspan(first, std::min(4 * kernels::tile_depth, rows.size() - first));
        const std::vector<double> roots =
            mapped(gather(weights(), some), [](double weight) { return std::sqrt(weight); });
        algebra.add_column_products(select_rows(all(), some, roots.empty() ? nullptr : roots.data()), products.block(),
                                    sign);
        const std::vector<double> amounts = mapped(
            some, [&](Index row) { return (sign == Update::add ? 1 : -1) * (weights_.empty() ? 1 : weights_[row]); });
        algebra.add_rows(select_rows(all(), some, amounts.data()), values.data());
    }
}

void SharedDesign::fill_gaps() {
    centre_ = column_moments(copy_.view()).means;
    for (Index row = 0; row < raw_.rows; ++row) {
        for (Index col = 0; col < raw_.cols; ++col) {
            if (std::isnan(copy_[row][col])) {
                copy_[row][col] = centre_[col];
                gaps_.push_back({row, col});
            }
        }
        starts_.push_back(gaps_.size());
    }
    if (raw_.cols > raw_.rows) {
        diagonal_gaps_ = gaps_;
        std::ranges::stable_sort(diagonal_gaps_, {}, [](Gap gap) { return gap.row + gap.col; });
    }
}

void SharedDesign::split_off_mean_row(const Algebra& algebra) {
    const std::size_t cols = raw_.cols;
    centre_.resize(cols);
    direction_.resize(cols);
    for (std::size_t row = 0; row < raw_.rows; ++row) {
        const std::span<double> values = copy_[row];
        raw_squares_.push_back(algebra.dot(values.data(), values.data(), cols));
        const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(cols);
        std::ranges::transform(values, values.begin(), [mean](double value) { return value - mean; });
        algebra.add_scaled(direction_.data(), 1, values.data(), cols);
    }
    const double length = std::sqrt(algebra.dot(direction_.data(), direction_.data(), cols));
    std::ranges::transform(direction_, direction_.begin(),
                           [length](double value) { return length > 0 ? value / length : 0; });
    for (std::size_t row = 0; row < raw_.rows; ++row) {
        lengths_.push_back(algebra.dot(direction_.data(), copy_[row].data(), cols));
        algebra.add_scaled(copy_[row].data(), -lengths_[row], direction_.data(), cols);
    }
}

ColumnSums SharedDesign::counted_sums(const Algebra& algebra, const RowWeights& weights) const {
    const std::span<const Index> rows = weights.rows();
    if (weights.copies() > static_cast<double>(rows.size()) || 2 * rows.size() <= raw_.rows) {
        const std::vector<double> counts(weights.counts().begin(), weights.counts().end());
        return column_sums(algebra, select_rows(all(), rows, counts.data()));
    }
    const std::vector<Index> others = other_rows(rows, raw_.rows);
    ColumnSums sums = column_sums(algebra, select_rows(all(), others));
    for (std::size_t col = 0; col < raw_.cols; ++col) {
        sums.values[col] = sums_.values[col] - sums.values[col];
        sums.squares[col] = sums_.squares[col] - sums.squares[col];
    }
    return sums;
}

std::optional<SplitDesign> SharedDesign::rescaled(const RowWeights& weights, std::vector<double> overlaps) const {
    const double mean_length = training_mean(weights, lengths_);
    for (std::size_t row = 0; row < raw_.rows; ++row) {
        overlaps[row] += lengths_[row] * mean_length;
    }
    const double reference_squares = training_mean(weights, overlaps);
    SplitDesign design{std::vector<double>(raw_.rows), std::vector<double>(raw_.rows)};
    for (std::size_t row = 0; row < raw_.rows; ++row) {
        design.gains[row] = reference_squares / overlaps[row];
        design.along[row] = lengths_[row] * design.gains[row] - mean_length;
        // A row that has hardly any of the reference in it would be blown up, or left as it is.
        if (!(reference_squares > 0) || !is_trusted(overlaps[row] / design.gains[row], raw_squares_[row])) {
            return std::nullopt;
        }
    }
    return design;
}

void SharedDesign::fit_columns(const Algebra& algebra, const RowWeights& weights, SplitDesign& design) const {
    const ColumnSums sums = counted_sums(algebra, weights);
    std::vector<double> present(raw_.cols, weights.copies());
    for (std::size_t position = 0; folding_.fills_gaps && position < weights.rows().size(); ++position) {
        for (const Gap& gap : gaps_in(weights.rows()[position])) {
            present[gap.col] -= weights.counts()[position];
        }
    }
    design.factors.assign(raw_.cols, 1);
    design.shifts.resize(raw_.cols);
    for (std::size_t col = 0; col < raw_.cols; ++col) {
        // A missing cell reads as 0, so the sums are those of the values that are present.
        const double mean = present[col] > 0 ? sums.values[col] / present[col] : 0;
        const double squares = sums.squares[col] - mean * sums.values[col];
        const double magnitude = std::max(sums.squares[col], sums_.squares[col]);
        double& factor = design.factors[col];
        if (folding_.scales() && squares >= least_variance_share * magnitude) {
            factor = scale_factor(centre_[col] + mean, squares / weights.copies(), folding_.divisor);
        } else if (folding_.scales()) {
            std::vector<double> values = mapped(weights.rows(), [&](Index row) { return raw_.at(row, col); });
            const ColumnMoments own = column_moments({values.data(), values.size(), 1}, weights.counts());
            factor = scale_factor(own.means[0], own.variances[0] * (present[col] / weights.copies()), folding_.divisor);
        }
        design.shifts[col] = mean;
        design.magnitude += magnitude * factor * factor;
    }
    design.factors.resize(folding_.scales() ? raw_.cols : 0);
    design.shifts.resize(folding_.fills_gaps ? raw_.cols : 0);
}

/// A column's values are g x + a d, so its sums follow from those of x under three weightings of the rows.
bool SharedDesign::scale_rescaled(const Algebra& algebra, const RowWeights& weights, SplitDesign& design) const {
    const std::span<const Index> rows = weights.rows();
    Matrix by(3, rows.size());
    double along = 0;
    double along_squares = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        by[0][i] = weights.counts()[i] * design.gains[rows[i]];
        by[1][i] = by[0][i] * design.gains[rows[i]];
        by[2][i] = by[0][i] * design.along[rows[i]];
        along += weights.counts()[i] * design.along[rows[i]];
        along_squares += weights.counts()[i] * design.along[rows[i]] * design.along[rows[i]];
    }
    const auto sums_by = [&](std::size_t which) {
        return column_sums(algebra, select_rows(all(), rows, by[which].data()));
    };
    const std::vector<double> values = sums_by(0).values;
    const std::vector<double> own_squares = sums_by(1).squares;
    const std::vector<double> mixed = sums_by(2).values;
    // The step itself rounds each value by a share of its raw size.
    const double rounding = trusted_share * trusted_share * training_mean(weights, raw_squares_) * weights.copies();
    for (std::size_t col = 0; col < raw_.cols; ++col) {
        const double part = direction_[col];
        const double sum = values[col] + part * along;
        const double magnitude = own_squares[col] + part * part * along_squares;
        const double squares = magnitude + 2 * part * mixed[col] - sum * sum / weights.copies();
        if (!(squares > least_variance_share * magnitude + rounding)) {
            return false;
        }
        const double factor =
            design.factors.emplace_back(scale_factor(0, squares / weights.copies(), folding_.divisor));
        design.magnitude += std::max(magnitude, sums_.squares[col]) * factor * factor;
    }
    return true;
}

std::vector<std::optional<SplitDesign>> SharedDesign::for_splits(const Algebra& algebra,
                                                                 std::span<const RowWeights* const> fits) const {
    std::vector<std::optional<SplitDesign>> designs(fits.size(), SplitDesign());
    if (!folding_.rescales_rows) {
        for (std::size_t i = 0; (folding_.fills_gaps || folding_.scales()) && i < fits.size(); ++i) {
            fit_columns(algebra, *fits[i], *designs[i]);
        }
        return designs;
    }
    std::vector<std::vector<double>> mean_rows;
    for (const RowWeights* fit : fits) {
        for (double& sum : mean_rows.emplace_back(counted_sums(algebra, *fit).values)) {
            sum /= fit->copies();
        }
    }
    std::vector overlaps(fits.size(), std::vector<double>(raw_.rows));
    constexpr std::size_t stretch = 1024;
    algebra.for_each(divided_up(raw_.rows, stretch), [&](std::size_t part) {
        for (std::size_t row = part * stretch; row < std::min((part + 1) * stretch, raw_.rows); ++row) {
            for (std::size_t i = 0; i < fits.size(); ++i) {
                overlaps[i][row] = algebra.dot(copy_[row].data(), mean_rows[i].data(), raw_.cols);
            }
        }
    });
    for (std::size_t i = 0; i < fits.size(); ++i) {
        std::optional<SplitDesign>& design = designs[i] = rescaled(*fits[i], std::move(overlaps[i]));
        if (design && folding_.scales() && !scale_rescaled(algebra, *fits[i], *design)) {
            design.reset();
        }
        if (design) {
            design->tilt.resize(raw_.cols);
            algebra.add_scaled(design->tilt.data(), 1 / training_mean(*fits[i], lengths_), mean_rows[i].data(),
                               raw_.cols);
        }
    }
    return designs;
}

Matrix SharedDesign::rows_after(const Algebra& algebra, const SplitDesign& design, std::span<const Index> rows) const {
    Matrix values = gather(moved(), rows);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::span<double> row = values[i];
        if (folding_.fills_gaps) {
            for (const Gap& gap : gaps_in(rows[i])) {
                row[gap.col] += design.shifts[gap.col];
            }
        } else {
            kernels::scale_by(row.data(), design.gains[rows[i]], row.size());
            algebra.add_scaled(row.data(), -algebra.dot(row.data(), design.tilt.data(), row.size()), direction_.data(),
                               row.size());
        }
    }
    return values;
}

Selection SharedDesign::select(const Algebra& algebra, const SplitDesign& design, std::span<const Index> rows,
                               Matrix& room) const {
    Selection selected = select_rows(all(), rows);
    if (folding_.moves_rows()) {
        room = rows_after(algebra, design, rows);
        selected = kernels::centred(room.view(), centre_.data());
    }
    selected.factors = design.factors.empty() ? nullptr : design.factors.data();
    return selected;
}

void SharedDesign::finish_mix(const Algebra& algebra, const SplitDesign& design, const double* mix,
                              double* mixed) const {
    for (const auto [row, col] : diagonal_gaps_) {
        mixed[col] += design.shifts[col] * mix[row];
    }
    algebra.add_scaled(mixed, algebra.dot(design.along.data(), mix, design.along.size()), direction_.data(),
                       direction_.size());
}

void SharedDesign::finish_product(const Algebra& algebra, const SplitDesign& design, const double* slope,
                                  double* product) const {
    for (const auto [row, col] : diagonal_gaps_) {
        product[row] += design.shifts[col] * slope[col];
    }
    design.apply_gains(product);
    algebra.add_scaled(product, algebra.dot(direction_.data(), slope, direction_.size()), design.along.data(),
                       design.along.size());
}

}  // namespace foldspan::models
