// The steps that drop columns without a look at the target.

#include "base/text.hpp"
#include "models/core/built_in_step.hpp"

#include <cmath>

namespace foldspan::models {
namespace {

std::vector<Index> columns_within(const FeatureColumns* columns, double from, double to) {
    std::vector<double> axis = columns != nullptr ? columns->positions : std::vector<double>();
    std::vector<Index> kept = indices_where(
        axis.size(), [&](Index col) { return std::isnan(axis[col]) || (axis[col] >= from && axis[col] <= to); });
    const std::size_t beside = std::erase_if(axis, [](double place) { return std::isnan(place); });
    if (axis.empty()) {
        throw Error(
            "crop needs a spectral axis, and these columns have none. Name them by their wavelengths, or choose them "
            "with ReadOptions::features");
    }
    if (kept.size() == beside) {
        throw_error("crop finds no column from {} to {}. Give a part of the axis, which runs from {} to {}", from, to,
                    std::ranges::min(axis), std::ranges::max(axis));
    }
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
    if (kept.empty()) {
        throw_error("drop_missing(share={}) would drop every column. Give a larger share", share);
    }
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
    return {{.name = "crop",
             .meaning = "the choice of a part of the spectrum",
             .parameters = {number_parameter("from", "", "* as its start").simplest(Parameter::Simpler::higher),
                            number_parameter("to", "", "* as its end")},
             .make_step = make_crop},
            {.name = "drop_missing",
             .meaning = "the removal of features that are often missing",
             .parameters = {number_parameter("share", "0.2", "a share of at most * missing").within(0, 1)},
             .make_step = make_drop_missing}};
}

}  // namespace foldspan::models
