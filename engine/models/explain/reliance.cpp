#include "models/explain/reliance.hpp"

#include "data/columns.hpp"
#include "metrics/scorer.hpp"
#include "models/products/moments.hpp"
#include "resample/random.hpp"

namespace foldspan::models {
namespace {

constexpr std::size_t spectral_bands = 20;

constexpr std::size_t shortest_spectrum = 2 * spectral_bands;
constexpr double close_correlation = 0.7;

bool is_on_axis(const FeatureColumns* columns, std::size_t col) {
    return !data::is_one_hot(columns, col) &&
           (columns == nullptr || columns->positions.empty() || !std::isnan(columns->positions[col]));
}

/// Whether a column is the next of its stretch of the axis.
bool continues_axis(const FeatureColumns* columns, std::size_t col) {
    return is_on_axis(columns, col - 1) && is_on_axis(columns, col) &&
           (columns == nullptr || columns->stretches.empty() || columns->stretches[col - 1] == columns->stretches[col]);
}

/// The edges of bands that keep within the stretches of a spectrum, unless that makes too many.
std::vector<Index> edges_of(std::size_t count, const FeatureColumns* columns, bool is_spectrum) {
    const std::size_t width = divided_up(count, is_spectrum ? spectral_bands : most_bands);
    std::vector<Index> edges{0};
    for (Index col = 1; col < count; ++col) {
        const bool is_due = col - edges.back() >= width || (is_spectrum && !continues_axis(columns, col));
        if (is_due && !data::continues_category(columns, col)) {
            edges.push_back(col);
        }
    }
    edges.push_back(static_cast<Index>(count));
    return is_spectrum && edges.size() - 1 > most_bands ? edges_of(count, columns, false) : edges;
}

/// For each row, the place of a row of the next unit in a random cycle. Empty if there is only one unit.
std::vector<Index> draw_donors(const Labels& labels, std::span<const Index> rows, Random random) {
    std::map<Index, std::vector<Index>> places;
    for (std::size_t place = 0; place < rows.size(); ++place) {
        places[labels.units[rows[place]]].push_back(static_cast<Index>(place));
    }
    std::vector<std::vector<Index>> units;
    units.reserve(places.size());
    for (auto& [unit, own] : places) {
        // Rows of a unit often stand in the order of their targets, and must not be paired by it.
        resample::shuffle(std::span(units.emplace_back(std::move(own))), random);
    }
    resample::shuffle(std::span(units), random);
    std::vector<Index> donors(units.size() > 1 ? rows.size() : 0);
    for (std::size_t unit = 0; !donors.empty() && unit < units.size(); ++unit) {
        const std::vector<Index>& next = units[(unit + 1) % units.size()];
        for (std::size_t i = 0; i < units[unit].size(); ++i) {
            donors[units[unit][i]] = next[i % next.size()];
        }
    }
    return donors;
}

}  // namespace

bool looks_like_spectrum(Rows features, const FeatureColumns* columns) {
    const ColumnMoments moments = column_moments(features);
    std::vector<double> products(features.cols);
    for (std::size_t row = 0; row < features.rows; ++row) {
        const std::span<const double> values = features[row];
        for (std::size_t col = 1; col < features.cols; ++col) {
            products[col] += (values[col - 1] - moments.means[col - 1]) * (values[col] - moments.means[col]);
        }
    }
    std::size_t neighbours = 0;
    std::size_t close = 0;
    for (std::size_t col = 1; col < features.cols; ++col) {
        const double most =
            static_cast<double>(features.rows) * std::sqrt(moments.variances[col - 1] * moments.variances[col]);
        if (continues_axis(columns, col) && most > 0) {
            ++neighbours;
            close += products[col] > close_correlation * most ? 1 : 0;
        }
    }
    return neighbours + 1 >= shortest_spectrum && 2 * close > neighbours;
}

Reliance::Reliance(const Training& all, bool is_spectrum, Output output, Rows fitted)
    : labels_(all),
      output_(output),
      estimates_indicators_(all.classes > 0),
      edges_(edges_of(all.features.cols, all.columns.get(), is_spectrum)) {
    for (std::size_t row = 0; estimates_indicators_ && row < fitted.rows; ++row) {
        estimates_indicators_ = metrics::sums_to_one(fitted[row].first(all.classes));
    }
}

std::string Reliance::loss_name() const {
    if (labels_.classes == 0) {
        return "mse";
    }
    return estimates_indicators_ ? "brier" : "error_rate";
}

std::vector<double> Reliance::losses(std::span<const Index> rows, Rows outputs) const {
    std::vector<double> found = metrics::predicted_from(outputs, output_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const double truth = labels_.targets[rows[i]];
        if (!std::ranges::all_of(outputs[i].first(std::max<std::size_t>(labels_.classes, 1)),
                                 [](double value) { return !std::isnan(value); })) {
            throw Error("a prediction is not a number");
        }
        if (labels_.classes == 0) {
            found[i] = (found[i] - truth) * (found[i] - truth);
        } else if (estimates_indicators_) {
            found[i] = 0;
            for (std::size_t label = 0; label < labels_.classes; ++label) {
                const double error = outputs[i][label] - (static_cast<double>(label) == truth ? 1 : 0);
                found[i] += error * error / (labels_.classes == 2 ? 2 : 1);
            }
        } else {
            found[i] = found[i] == truth ? 0 : 1;
        }
    }
    return found;
}

void Reliance::measure(const Tested& tested, const Shuffled& shuffled, const Context& context,
                       metrics::Refit& refit) const {
    const std::vector<Index> donors = draw_donors(labels_, tested.rows, context.random.fork(0));
    if (donors.empty()) {
        return;
    }
    refit.rows.assign(tested.rows.begin(), tested.rows.end());
    refit.donors = gather(tested.rows, donors);
    const std::size_t bands = edges_.size() - 1;
    refit.rises.resize(donors.size() * bands);
    const std::vector<double> before = losses(tested.rows, tested.outputs);
    Matrix outputs(donors.size(), tested.outputs.cols);
    for (std::size_t band = 0; band < bands; ++band) {
        context.throw_if_stopped();
        shuffled(band, donors, outputs);
        const std::vector<double> after = losses(tested.rows, outputs.view());
        for (std::size_t i = 0; i < donors.size(); ++i) {
            refit.rises[i * bands + band] = after[i] - before[i];
        }
    }
}

void Reliance::measure(const Tested& tested, const Fitted& model, const Context& context, metrics::Refit& refit) const {
    const Rows own = tested.features;
    const auto* data = dynamic_cast<const FittedData*>(&model);
    const auto ends = std::span(edges_).subspan(1);
    Matrix all(ends.size() * own.rows, tested.outputs.cols);
    bool has_all = false;
    Matrix mixed = gather(own, first_indices(own.rows));
    const auto shuffled = [&](std::size_t band, std::span<const Index> donors, Matrix& outputs) {
        has_all =
            has_all || (band == 0 && data != nullptr && data->predict_swapped(own, donors, ends, all.mutable_view()));
        if (has_all) {
            std::copy_n(all[band * own.rows].data(), own.rows * all.cols(), outputs.data());
            return;
        }
        const auto take_from = [&, first = edges_[band]](std::span<const Index> rows) {
            for (std::size_t row = 0; row < own.rows; ++row) {
                std::copy_n(&own[rows[row]][first], ends[band] - first, &mixed[row][first]);
            }
        };
        take_from(donors);
        model.predict(mixed.view(), outputs.mutable_view());
        take_from(first_indices(own.rows));
    };
    measure(tested, shuffled, context, refit);
}

void Reliance::measure(const Tested& tested, const Matrix& coefficients, const Context& context,
                       metrics::Refit& refit) const {
    const Algebra algebra(context.cpu);
    std::vector<double> parts(tested.rows.size());
    const auto shuffled = [&](std::size_t band, std::span<const Index> donors, Matrix& outputs) {
        const Index first = edges_[band];
        for (std::size_t output = 0; output < outputs.cols(); ++output) {
            for (std::size_t row = 0; row < parts.size(); ++row) {
                parts[row] =
                    algebra.dot(&coefficients[output][first], &tested.features[row][first], edges_[band + 1] - first);
            }
            for (std::size_t row = 0; row < parts.size(); ++row) {
                outputs[row][output] = tested.outputs[row][output] + (parts[donors[row]] - parts[row]);
            }
        }
    };
    measure(tested, shuffled, context, refit);
}

}  // namespace foldspan::models
