#pragma once

#include "resample/units.hpp"

#include <foldspan/predict.hpp>

namespace foldspan::models {

/// The fits that an interval method needs within some training rows. The first gives the prediction.
class IntervalFits {
public:
    IntervalFits(const IntervalOptions& options, const Labels& labels, const Split& outer, const Random& random);
    /// One fit, which calibrates on the test rows of `given`.
    explicit IntervalFits(Split given) : splits_{std::move(given)} {}

    [[nodiscard]] std::size_t size() const { return splits_.size() + left_out_.size(); }
    /// Its test rows, each listed once, are those to calibrate on; there may be none.
    [[nodiscard]] Split split(std::size_t fit) const;
    /// The first fit keeps the stream of `outer`, so that asking for intervals changes no prediction.
    [[nodiscard]] static Context context(std::size_t fit, const Context& outer);

private:
    std::vector<Split> splits_;
    // For jackknife+, whose splits are too many to store.
    std::optional<resample::Units> units_;
    std::vector<Index> left_out_;
};

}  // namespace foldspan::models
