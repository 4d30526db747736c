#pragma once

#include "models/core/descriptor.hpp"
#include "models/linear/importance.hpp"
#include "models/linear/response.hpp"

namespace foldspan::models::linear {

/// One or more fitted linear models over the same features. Each predicts (x - centre - means) . slopes.
class Coefficients {
public:
    /// `features` gives the centre and any factors of the columns, and `means` are those of the features so read.
    /// `slopes` holds a row for each target column of the first model, then those of the next.
    Coefficients(const Algebra& algebra, const Selection& features, const double* means, const Block& slopes,
                 Decoder decoder, Importance importance = {});

    /// One model, from what save() gave.
    Coefficients(const Operator& saved, const Loading& loading);

    /// There must be one model.
    [[nodiscard]] Operator save(std::string name) const;
    /// The first model, which the importance must be of.
    void explain(FeatureVectors& vectors) const;

    /// Predicts `rows` of `features`, or all if null, into one of `outs` for each model. Skips those with no data.
    void predict(const Algebra& algebra, Rows features, const Index* rows, std::span<const MutableRows> outs) const;

private:
    [[nodiscard]] Matrix unpacked_slopes() const;

    std::vector<double> centre_;
    kernels::Panels slopes_;
    std::vector<double> intercepts_;
    Decoder decoder_;
    Importance importance_;
};

}  // namespace foldspan::models::linear
