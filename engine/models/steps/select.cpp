// The steps that keep some of the columns.

#include "base/text.hpp"
#include "data/columns.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/jobs.hpp"
#include "models/core/training.hpp"

#include <cmath>

namespace foldspan::models {
namespace {

/// For each column, the share of its variance that the target explains, up to a factor that all columns have; -1 for a
/// constant column. The F score rises with it, and it also ranks perfect columns soundly.
std::vector<double> explained_shares(const Algebra& algebra, Features features, const Labels& labels,
                                     const Split& split) {
    // One sum of rows for each class, or one of the rows and one of their products with the centred target.
    const bool by_class = labels.classes > 0;
    const std::vector<double> targets = gather(labels.targets, split.train);
    const double mean_target = column_moments({targets.data(), targets.size(), 1}, split.counts).means.front();
    Matrix sums(by_class ? labels.classes : 2, features.cols);
    std::vector<double> squares(features.cols);
    std::vector<double> sizes(sums.rows());
    // Measured from a training row, a variance keeps all but log10(rows) of its digits.
    Matrix origin;
    const Selection all = kernels::centred(features, features.row(split.train.front(), origin).data());
    const std::size_t stretch = std::max<std::size_t>(32'768 / features.cols, 12);
    for (std::size_t first = 0; first < targets.size(); first += stretch) {
        std::vector<std::vector<Index>> rows(sums.rows());
        std::vector<std::vector<double>> weights(sums.rows());
        for (std::size_t i = first; i < std::min(first + stretch, targets.size()); ++i) {
            const std::size_t group = by_class ? static_cast<std::size_t>(targets[i]) : 0;
            rows[group].push_back(split.train[i]);
            sizes[group] += weights[group].emplace_back(split.counts[i]);
            if (!by_class) {
                weights[1].push_back(split.counts[i] * (targets[i] - mean_target));
            }
        }
        for (std::size_t group = 0; group < (by_class ? sums.rows() : 1); ++group) {
            algebra.add_rows(select_rows(all, rows[group], weights[group].data()), sums[group].data(), squares.data());
        }
        if (!by_class) {
            algebra.add_rows(select_rows(all, rows[0], weights[1].data()), sums[1].data());
        }
    }
    const double total = std::reduce(sizes.begin(), sizes.end());
    std::vector<double> shares(features.cols);
    for (std::size_t col = 0; col < features.cols; ++col) {
        const double mean =
            sum_over(by_class ? sums.rows() : 1, [&](std::size_t group) { return sums[group][col] / total; });
        double explained = by_class ? 0 : sums[1][col] * sums[1][col];
        for (std::size_t group = 0; group < labels.classes; ++group) {
            const double deviation = sums[group][col] - sizes[group] * mean;
            explained += deviation * deviation / std::max(sizes[group], 1.0);
        }
        const double variance = squares[col] / total - mean * mean;
        const double share = explained / variance;
        shares[col] = is_constant(all.centre[col] + mean, variance) || std::isnan(share) ? -1 : share;
    }
    return shares;
}

std::vector<Index> best_columns(const std::vector<double>& shares, std::size_t count) {
    std::vector<Index> columns = first_indices(shares.size());
    // Of equal columns the later one stays, as in scikit-learn.
    std::ranges::nth_element(columns, columns.begin() + static_cast<std::ptrdiff_t>(count), std::ranges::greater(),
                             [&](Index col) { return std::pair(shares[col], col); });
    columns.resize(count);
    std::ranges::sort(columns);
    return columns;
}

/// It needs no shared work, since one pass over the training rows costs little more than one over the others.
class BestColumns final : public SharedStep {
public:
    BestColumns(Features features, std::size_t k) : features_(features), k_(k) {}

    [[nodiscard]] Applied fit(const Labels& labels, const Split& split, std::span<const Index> rows,
                              Context& context) const override {
        const std::size_t count = std::min(k_, features_.cols);
        if (count < k_) {
            warn(context.notes, fmt::format("select(k={}) gets only {} features, and keeps them all", k_, count));
        }
        const std::vector<double> shares = explained_shares(Algebra(context.cpu), features_, labels, split);
        Applied fitted{keep_columns(features_.cols, best_columns(shares, count)), Matrix(rows.size(), count)};
        Matrix copy;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            fitted.step->apply(features_.rows_from(rows[i], 1).widened(copy), {fitted.rows[i].data(), 1, count});
        }
        return fitted;
    }

private:
    Features features_;
    std::size_t k_;
};

std::unique_ptr<FittedStep> load_select(const Operator& saved, const Loading& loading) {
    saved.require(!saved.array("kept").empty(), "kept");
    return keep_columns(loading.columns, saved.indices("kept", loading.columns));
}

Declaration k_parameter(Declaration::Field field = {}) { return count_parameter("k", "", "* of them kept").in(field); }

/// Keeps some columns.
struct FittedSubset final : FittedStepData {
    std::size_t width;
    std::vector<Index> kept;

    FittedSubset(std::size_t inputs, std::vector<Index> places) : width(inputs), kept(std::move(places)) {}
    [[nodiscard]] std::size_t columns() const override { return kept.size(); }
    [[nodiscard]] Operator save() const override { return {"select", {{"kept", as_array(kept)}}}; }

    void apply(Rows features, MutableRows out) const override {
        for (std::size_t row = 0; row < features.rows; ++row) {
            std::ranges::transform(kept, out[row].begin(), [&](Index col) { return features[row][col]; });
        }
    }

    void explain(FeatureVectors& vectors) const override {
        Matrix coefficients(vectors.coefficients.rows(), width);
        for (std::size_t output = 0; output < coefficients.rows(); ++output) {
            for (std::size_t i = 0; i < kept.size(); ++i) {
                coefficients[output][kept[i]] += vectors.coefficients[output][i];
            }
        }
        vectors.coefficients = std::move(coefficients);
        vectors.kept.resize(kept.size(), 1);
        for (std::vector<double>* values : vectors.unitless()) {
            std::vector<double> spread(values->empty() ? 0 : width);
            for (std::size_t i = 0; i < values->size(); ++i) {
                spread[kept[i]] = (*values)[i];
            }
            *values = std::move(spread);
        }
    }

    [[nodiscard]] KnownColumns columns_after(KnownColumns before) const override {
        return before ? std::make_shared<FeatureColumns>(data::subset(*before, width, kept)) : nullptr;
    }
};

std::vector<Index> columns_within(const FeatureColumns* columns, double from, double to) {
    std::vector<double> axis = columns != nullptr ? columns->positions : std::vector<double>();
    std::vector<Index> kept = indices_where(
        axis.size(), [&](Index col) { return std::isnan(axis[col]) || (axis[col] >= from && axis[col] <= to); });
    const std::size_t beside = std::erase_if(axis, [](double place) { return std::isnan(place); });
    refuse_if(axis.empty(),
              "crop needs a spectral axis, and these columns have none. Name them by their wavelengths, or choose them "
              "with ReadOptions::features");
    refuse_if(kept.size() == beside,
              "crop finds no column from {} to {}. Give a part of the axis, which runs from {} to {}", from, to,
              std::ranges::min(axis), std::ranges::max(axis));
    return kept;
}

Step make_crop(const Chosen& given) {
    const double from = std::min(given.number("from"), given.number("to"));
    const double to = std::max(given.number("from"), given.number("to"));
    return make_step({.tree = given.tree,
                      .row_wise = true,
                      .gaps = Gaps::kept,
                      .effect = Effect::reduces_columns,
                      .reach = Reach::span_of_axis},
                     [from, to](const Training& training, Context& /*context*/) {
                         return keep_columns(training.features.cols, columns_within(training.columns.get(), from, to));
                     });
}

std::vector<Index> filled_columns(const Training& training, double share) {
    double rows = 0;
    std::vector<double> missing(training.features.cols);
    for (std::size_t row = 0; row < training.features.rows; ++row) {
        rows += training.counts[row];
        for (std::size_t col = 0; col < missing.size(); ++col) {
            missing[col] += std::isnan(training.features[row][col]) ? training.counts[row] : 0;
        }
    }
    std::vector<Index> kept = indices_where(missing.size(), [&](Index col) { return missing[col] / rows <= share; });
    refuse_if(kept.empty(), "drop_missing(share={}) would drop every column. Give a larger share", share);
    return kept;
}

Step make_drop_missing(const Chosen& given) {
    const double share = given.number("share");
    return make_step({.tree = given.tree, .gaps = Gaps::kept, .effect = Effect::reduces_columns},
                     [share](const Training& training, Context& /*context*/) {
                         return keep_columns(training.features.cols, filled_columns(training, share));
                     });
}

}  // namespace

std::vector<Descriptor> describe_filters() {
    return {{.name = "select",
             .meaning = "the choice of the features with the highest F score",
             .parameters = {k_parameter()},
             .make_step = [](const Arguments& given) { return select_best(given.count("k")); },
             .load_step = load_select},
            {.name = "crop",
             .meaning = "the choice of a part of the spectrum",
             .parameters = {number_parameter("from", "", "* as its start").simplest(Parameter::Simpler::higher),
                            number_parameter("to", "", "* as its end")},
             .make_step = make_crop},
            {.name = "drop_missing",
             .meaning = "the removal of features that are often missing",
             .parameters = {number_parameter("share", "0.2", "a share of at most * missing").within(0, 1)},
             .make_step = make_drop_missing}};
}

std::unique_ptr<FittedStep> keep_columns(std::size_t width, std::vector<Index> kept) {
    return std::make_unique<FittedSubset>(width, std::move(kept));
}

Step first_columns(std::size_t count) {
    return make_step({.tree = {"first", {setting("columns", count)}}, .row_wise = true, .gaps = Gaps::kept},
                     [count](const Training& training, Context& /*context*/) {
                         const std::size_t cols = training.features.cols;
                         return std::make_unique<FittedSubset>(cols, first_indices(std::min(count, cols)));
                     });
}

}  // namespace foldspan::models

namespace foldspan {

Step select_best(std::size_t k) {
    const auto share = [k](const Preparation& all) {
        return all.steps.empty() ? std::make_unique<models::BestColumns>(models::features_of(all), k) : nullptr;
    };
    const auto fit = [k](const Training& training, Context& context) {
        return models::BestColumns(training.features, k).fit(training, models::whole_split(training), {}, context).step;
    };
    const SpecTree tree = models::checked_tree("select", {models::k_parameter(&k)});
    return models::make_step(
        {.tree = tree, .effect = models::Effect::reduces_columns, .reads_targets = true, .share = share}, fit);
}

}  // namespace foldspan
