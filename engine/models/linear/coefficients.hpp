#pragma once

#include "models/core/parameters.hpp"
#include "models/products/response.hpp"

namespace foldspan::models::linear {

/// A number for each column, or none.
struct Importance {
    std::vector<double> vip;
    std::vector<double> selectivity_ratio;
};

/// Sums the importance of a PLS model's columns, component by component.
class PlsImportance {
public:
    /// `squares` holds each column's sum of squares about its mean. Components after the first `count` are ignored.
    PlsImportance(double count, std::size_t targets, std::vector<double> squares);

    /// A component whose scores have this sum of squares, and these regressions of the columns and the targets on them.
    void add(const Algebra& algebra, const double* weight, const double* loading, const double* target_loadings,
             double squares);
    [[nodiscard]] Importance take(const Algebra& algebra);

private:
    double wanted_;
    std::vector<double> squares_;
    std::vector<double> shares_;  ///< Of each column in the targets' explained sum of squares.
    Dense products_;              ///< Of each fitted target with the columns, and then with the fitted targets.
};

/// One or more fitted linear models over the same features. Each predicts (x - centre - means) . slopes.
class Coefficients {
public:
    /// `features` gives the centre and any factors of the columns, and `means` are those of the features so read.
    /// `slopes` holds a row for each target column of the first model, then those of the next.
    Coefficients(const Algebra& algebra, const Selection& features, const double* means, const Block& slopes,
                 Decoder decoder, Importance importance = {});

    /// One model, from what save() gave.
    Coefficients(const Operator& saved, const Loading& loading);

    [[nodiscard]] const Dense& slopes() const { return slopes_; }
    [[nodiscard]] const Importance& importance() const { return importance_; }

    /// There must be one model.
    [[nodiscard]] Operator save(std::string name) const;
    /// The first model, which the importance must be of.
    void explain(FeatureVectors& vectors) const;

    /// Of the first model, a row for each output but the first: the slopes of its lead over that, and then the shift.
    [[nodiscard]] Dense margins(const Algebra& algebra) const;

    /// Predicts `rows` of `features`, or all if null, into one of `outs` for each model. Skips those with no data.
    void predict(const Algebra& algebra, Features features, const Index* rows, std::span<const MutableRows> outs) const;

private:
    void pack(const Algebra& algebra);
    void predict_by_dots(const Algebra& algebra, const Selection& source, std::span<const MutableRows> outs) const;

    std::vector<double> centre_;
    Dense slopes_;
    Panels packed_;  ///< The same, where they are many.
    std::vector<double> intercepts_;
    Decoder decoder_;
    Importance importance_;
};

}  // namespace foldspan::models::linear
