#include "models/explain/bands.hpp"

#include "base/indices.hpp"
#include "models/steps/moments.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::models {
namespace {

constexpr std::size_t spectral_bands = 20;

constexpr std::size_t shortest_spectrum = 2 * spectral_bands;
constexpr double close_correlation = 0.7;

bool is_one_hot(const FeatureColumns* columns, std::size_t col) {
    return columns != nullptr && !columns->levels.empty() && !columns->levels[col].empty();
}

bool is_on_axis(const FeatureColumns* columns, std::size_t col) {
    return !is_one_hot(columns, col) &&
           (columns == nullptr || columns->positions.empty() || !std::isnan(columns->positions[col]));
}

/// Whether a column is the next of its stretch of the axis.
bool continues_axis(const FeatureColumns* columns, std::size_t col) {
    return is_on_axis(columns, col - 1) && is_on_axis(columns, col) &&
           (columns == nullptr || columns->stretches.empty() || columns->stretches[col - 1] == columns->stretches[col]);
}

/// The name of a one-hot column ends in its level.
bool continues_category(const FeatureColumns* columns, std::size_t col) {
    const auto category = [&](std::size_t index) {
        const std::string_view name = columns->names[index];
        return name.substr(0, name.rfind(columns->levels[index]));
    };
    return is_one_hot(columns, col - 1) && is_one_hot(columns, col) && !columns->names.empty() &&
           category(col - 1) == category(col);
}

/// Bands of up to `width` columns, which end where `may_join` says that the next does not belong to them.
std::vector<Band> cut(std::size_t count, std::size_t width, const FeatureColumns* columns, const auto& may_join) {
    std::vector<Band> bands{{0, 1}};
    for (std::size_t col = 1; col < count; ++col) {
        if (continues_category(columns, col) || (col - bands.back().first < width && may_join(col))) {
            ++bands.back().end;
        } else {
            bands.push_back({col, col + 1});
        }
    }
    return bands;
}

}  // namespace

bool looks_like_spectrum(Rows features, const FeatureColumns* columns) {
    const ColumnMoments moments = column_moments(features, std::vector<Index>(features.rows, 1));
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

std::vector<Band> bands_of(std::size_t count, const FeatureColumns* columns, bool is_spectrum) {
    const auto width_for = [&](std::size_t bands) { return divided_up(count, bands); };
    if (is_spectrum) {
        std::vector<Band> bands = cut(count, width_for(spectral_bands), columns,
                                      [&](std::size_t col) { return continues_axis(columns, col); });
        if (bands.size() <= most_bands) {
            return bands;
        }
    }
    return cut(count, width_for(most_bands), columns, [](std::size_t /*col*/) { return true; });
}

}  // namespace foldspan::models
