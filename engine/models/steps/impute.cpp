// The steps that fill in missing values.

#include "models/core/cell_error.hpp"
#include "models/steps/spectral.hpp"

#include <cmath>

namespace foldspan::models {
namespace {

bool is_missing(double value) { return std::isnan(value); }

std::vector<double> means_of(const Training& training) {
    return column_moments(training.features, training.counts).means;
}

void fill(std::span<const double> values, std::span<const double> fills, std::span<double> out) {
    std::ranges::transform(values, fills, out.begin(),
                           [](double value, double filling) { return is_missing(value) ? filling : value; });
}

struct FittedFills : FittedStepData {
    std::vector<double> fills;

    explicit FittedFills(std::vector<double> values) : fills(std::move(values)) {}
    [[nodiscard]] std::size_t columns() const override { return fills.size(); }
    [[nodiscard]] Operator save() const override { return {"impute", {{"fills", fills}}}; }
    /// It changes no value that is there.
    void explain(FeatureVectors& /*vectors*/) const override {}

    void apply(Rows features, MutableRows out) const override {
        for (std::size_t row = 0; row < features.rows; ++row) {
            fill(features[row], fills, out[row]);
        }
    }
};

std::unique_ptr<FittedStep> load_fills(const Operator& saved, const Loading& loading) {
    return std::make_unique<FittedFills>(saved.array("fills", loading.columns));
}

double half_minimum(const std::vector<double>& values) {
    const double least = values.empty() ? 0 : std::ranges::min(values);
    return std::min(least, least / 2);
}

std::unique_ptr<FittedStep> fit_fills(const Training& training, bool by_median) {
    std::vector<double> fills = means_of(training);
    const std::vector<Index> one_hot = data::one_hot_columns(training.columns.get());
    for (std::size_t col = 0; col < fills.size(); ++col) {
        if (!std::ranges::binary_search(one_hot, col)) {
            std::vector<double> values = present_values(training.features, training.counts, col);
            fills[col] = by_median ? median_of(std::move(values)) : half_minimum(values);
        }
    }
    return std::make_unique<FittedFills>(std::move(fills));
}

/// Its fills serve where no neighbour has the value.
struct FittedNeighbours final : FittedFills {
    std::size_t neighbours;
    Matrix donors;  ///< The training rows, each as often as it was drawn.

    FittedNeighbours(std::vector<double> means, std::size_t count, Matrix rows)
        : FittedFills(std::move(means)), neighbours(count), donors(std::move(rows)) {}

    [[nodiscard]] Operator save() const override {
        std::vector<double> values = as_array(donors);
        const auto cells =
            indices_where<std::size_t>(values.size(), [&](std::size_t cell) { return is_missing(values[cell]); });
        const std::vector<double> missing(cells.begin(), cells.end());
        std::ranges::replace_if(values, is_missing, 0.0);
        return {"impute_knn",
                {{"fills", fills},
                 {"k", {static_cast<double>(neighbours)}},
                 {"rows", values},
                 {"width", {static_cast<double>(donors.cols())}},
                 {"missing", missing}}};
    }

    /// The donors that share a column with `values`, by their mean squared difference over the shared columns.
    [[nodiscard]] std::vector<std::pair<double, std::size_t>> nearest_first(std::span<const double> values) const {
        std::vector<std::pair<double, std::size_t>> ranked;
        for (std::size_t donor = 0; donor < donors.rows(); ++donor) {
            double squares = 0;
            double shared = 0;
            for (std::size_t col = 0; col < values.size(); ++col) {
                const double difference = values[col] - donors[donor][col];
                squares += is_missing(difference) ? 0 : difference * difference;
                shared += is_missing(difference) ? 0 : 1;
            }
            if (shared > 0) {
                ranked.emplace_back(squares / shared, donor);
            }
        }
        std::ranges::sort(ranked);
        return ranked;
    }

    [[nodiscard]] double fill_from(std::span<const std::pair<double, std::size_t>> ranked, std::size_t col) const {
        double sum = 0;
        std::size_t found = 0;
        for (auto donor = ranked.begin(); donor != ranked.end() && found < neighbours;) {
            // Donors that tie for the last places share them.
            double tied_sum = 0;
            std::size_t tied = 0;
            for (const double distance = donor->first; donor != ranked.end() && donor->first == distance; ++donor) {
                const double value = donors[donor->second][col];
                tied_sum += is_missing(value) ? 0 : value;
                tied += is_missing(value) ? 0 : 1;
            }
            const std::size_t places = std::min(tied, neighbours - found);
            sum += places == tied ? tied_sum : tied_sum * static_cast<double>(places) / static_cast<double>(tied);
            found += places;
        }
        return found > 0 ? sum / static_cast<double>(found) : fills[col];
    }

    void apply(Rows features, MutableRows out) const override {
        for (std::size_t row = 0; row < features.rows; ++row) {
            const std::span<const double> values = features[row];
            const auto ranked = std::ranges::any_of(values, is_missing) ? nearest_first(values)
                                                                        : std::vector<std::pair<double, std::size_t>>();
            for (std::size_t col = 0; col < values.size(); ++col) {
                out[row][col] = is_missing(values[col]) ? fill_from(ranked, col) : values[col];
            }
        }
    }
};

std::unique_ptr<FittedStep> fit_neighbours(const Training& training, std::size_t neighbours) {
    std::vector<Index> drawn;
    for (Index row = 0; row < training.features.rows; ++row) {
        drawn.insert(drawn.end(), training.counts[row], row);
    }
    return std::make_unique<FittedNeighbours>(means_of(training), std::min(neighbours, drawn.size()),
                                              gather(training.features, drawn));
}

std::unique_ptr<FittedStep> load_neighbours(const Operator& saved, const Loading& loading) {
    Matrix donors = saved.matrix("rows", loading.columns);
    for (const Index cell : saved.indices("missing", donors.rows() * donors.cols())) {
        donors.data()[cell] = std::numeric_limits<double>::quiet_NaN();
    }
    const std::size_t neighbours = saved.index("k", donors.rows() + 1);
    return std::make_unique<FittedNeighbours>(saved.array("fills", loading.columns), neighbours, std::move(donors));
}

struct FittedInterpolation final : FittedSpectral {
    std::vector<double> fills;  ///< For the values that have no neighbour; without fills, those are refused.

    FittedInterpolation(const SpectralColumns& spectrum, const std::vector<double>& values)
        : FittedSpectral(spectrum, {"interpolate", {{"fills", values}}}, change), fills(values) {}

    static void change(std::size_t /*stretch*/, std::span<const double> values, std::span<double> out) {
        std::ranges::copy(values, out.begin());
        data::interpolate(out);
    }

    void explain(FeatureVectors& /*vectors*/) const override {}

    void apply(Rows features, MutableRows out) const override {
        FittedSpectral::apply(features, out);
        for (std::size_t row = 0; row < out.rows; ++row) {
            if (!fills.empty()) {
                fill(out[row], fills, out[row]);
            } else if (const auto left = std::ranges::find_if(out[row], is_missing); left != out[row].end()) {
                throw CellError(row, static_cast<std::size_t>(left - out[row].begin()),
                                "is missing, and has no neighbour on the spectrum to interpolate from. Fill it in, or "
                                "use impute(method=interpolate-mean)");
            }
        }
    }
};

std::unique_ptr<FittedStep> load_interpolation(const Operator& saved, const Loading& loading) {
    const SpectralColumns spectrum = spectrum_of(saved, loading);
    const std::size_t size = saved.array("fills").empty() ? 0 : loading.columns;
    return std::make_unique<FittedInterpolation>(spectrum, saved.array("fills", size));
}

Step make_impute(const Chosen& given) {
    const std::string& method = given.word("method");
    if (method == "mean") {
        return impute();
    }
    if (method.starts_with("interpolate")) {
        return interpolation(method.ends_with("mean"));
    }
    const auto fit = [method, given](const Training& training, Context& /*context*/) {
        return method == "knn" ? fit_neighbours(training, given.count("k")) : fit_fills(training, method == "median");
    };
    return make_step({.tree = given.tree, .gaps = Gaps::filled}, fit);
}

}  // namespace

Step interpolation(bool or_mean) {
    return make_step({.tree = {"impute", {setting("method", or_mean ? "interpolate-mean" : "interpolate")}},
                      .row_wise = !or_mean,
                      .gaps = Gaps::filled,
                      .reach = Reach::spectrum,
                      .refuses_values = !or_mean},
                     [or_mean](const Training& training, Context& /*context*/) {
                         const std::vector<double> fills = or_mean ? means_of(training) : std::vector<double>();
                         return std::make_unique<FittedInterpolation>(spectrum_of(training), fills);
                     });
}

std::vector<Descriptor> describe_imputations() {
    const Declaration method =
        word_parameter("method", {"mean", "median", "half-min", "knn", "interpolate", "interpolate-mean"},
                       "method set to *")
            .optional()
            .worded("mean", " by their feature's mean")
            .worded("median", " by their feature's median")
            .worded("half-min", " by half their feature's minimum")
            .worded("knn", " by the mean of the nearest rows")
            .worded("interpolate", " by interpolation along the spectrum")
            .worded("interpolate-mean", " by interpolation along the spectrum, or else by their feature's mean")
            .worded("suited", " in the place and by the method that suited each choice of steps");
    return {
        {.name = "impute",
         .meaning = "the replacement of missing values",
         .parameters = {method,
                        count_parameter("k", "5", "* neighbours").worded("1", "1 neighbour").only_with("method=knn")},
         .make_step = make_impute,
         .load_step = load_fills},
        {.name = "impute_knn", .load_step = load_neighbours},
        {.name = "interpolate", .load_step = load_interpolation}};
}

}  // namespace foldspan::models

namespace foldspan {

Step impute() {
    return models::make_step({.tree = {"impute"}, .gaps = Gaps::filled, .effect = models::Effect::fills_with_means},
                             [](const Training& training, Context& /*context*/) {
                                 return std::make_unique<models::FittedFills>(models::means_of(training));
                             });
}

}  // namespace foldspan
