// The steps that drop columns without a look at the target.

#include "models/core/built_in_step.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::models {
namespace {

std::vector<Index> columns_within(const FeatureColumns* columns, double from, double to) {
    std::vector<double> axis = columns != nullptr ? columns->positions : std::vector<double>();
    std::vector<Index> kept;
    for (Index col = 0; col < axis.size(); ++col) {
        if (std::isnan(axis[col]) || (axis[col] >= from && axis[col] <= to)) {
            kept.push_back(col);
        }
    }
    const std::size_t beside = std::erase_if(axis, [](double place) { return std::isnan(place); });
    if (axis.empty()) {
        throw Error(
            "crop needs a spectral axis, and these columns have none. Name them by their wavelengths, or choose them "
            "with ReadOptions::features");
    }
    if (kept.size() == beside) {
        throw Error(fmt::format("crop finds no column from {} to {}. Give a part of the axis, which runs from {} to {}",
                                from, to, std::ranges::min(axis), std::ranges::max(axis)));
    }
    return kept;
}

Step make_crop(const Arguments& given) {
    const double from = given.number("from");
    const double to = given.number("to");
    return make_step({.tree = {"crop", {setting("from", from), setting("to", to)}},
                      .row_wise = true,
                      .gaps = Gaps::kept,
                      .effect = Effect::reduces_columns,
                      .reach = Reach::span_of_axis},
                     [from, to](const Training& training, Context& /*context*/) {
                         return keep_columns(
                             training.features.cols,
                             columns_within(training.columns.get(), std::min(from, to), std::max(from, to)));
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
    std::vector<Index> kept;
    for (Index col = 0; col < missing.size(); ++col) {
        if (missing[col] / rows <= share) {
            kept.push_back(col);
        }
    }
    if (kept.empty()) {
        throw Error(fmt::format("drop_missing(share={}) would drop every column. Give a larger share", share));
    }
    return kept;
}

Step make_drop_missing(const Arguments& given) {
    const double share = given.number("share");
    return make_step(
        {.tree = {"drop_missing", {setting("share", share)}}, .gaps = Gaps::kept, .effect = Effect::reduces_columns},
        [share](const Training& training, Context& /*context*/) {
            return keep_columns(training.features.cols, filled_columns(training, share));
        });
}

}  // namespace

std::vector<Descriptor> describe_filters() {
    constexpr auto number = Parameter::Kind::number;
    return {{.name = "crop",
             .meaning = "the choice of a part of the spectrum",
             .parameters = {{"from", number, "", -unbounded, unbounded, Parameter::Simpler::higher},
                            {"to", number, "", -unbounded, unbounded}},
             .make_step = make_crop},
            {.name = "drop_missing",
             .meaning = "the removal of features that are often missing",
             .parameters = {{"share", number, "0.2", 0, 1}},
             .make_step = make_drop_missing}};
}

}  // namespace foldspan::models
