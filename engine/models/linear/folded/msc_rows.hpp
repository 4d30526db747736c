#pragma once

#include "models/linear/response.hpp"

#include <optional>

namespace foldspan::models::linear {

/// `msc` divides each row, less its own mean, by its slope against the mean training row. Those rows are held as a
/// length along their overall mean and a rest at right angles to it, so that what they have in common costs no digits.
class MscRows {
public:
    MscRows(const Algebra& algebra, Rows features);

    [[nodiscard]] Rows rests() const { return rests_.view(); }
    /// Of the overall mean, and of length 1.
    [[nodiscard]] const std::vector<double>& direction() const { return direction_; }

    /// In one split, a row becomes its gain times its rest, plus `along` times the direction, plus a constant.
    struct Gains {
        std::vector<double> gains;
        std::vector<double> along;
        double mean_length = 0;  ///< Of the training rows.
    };
    /// `products` are those of each row's rest with the mean training rest. Nothing if the step must be fitted plainly.
    [[nodiscard]] std::optional<Gains> gains_for(const Response& response, std::vector<double> products) const;

private:
    Matrix rests_;
    std::vector<double> direction_;
    std::vector<double> lengths_;
    std::vector<double> raw_squares_;
};

}  // namespace foldspan::models::linear
