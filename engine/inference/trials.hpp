#pragma once

#include "inference/quantity.hpp"
#include "inference/tested_rows.hpp"

namespace foldspan {

/// How many independent units stand behind each share-like metric of a test set.
class Trials {
public:
    explicit Trials(const TestedRows& rows);

    /// Whether the quantity is a number of rows over a number of rows, so that binomial intervals serve it.
    static bool is_proportion(const Quantity& quantity);

    /// The units in a proportion's denominator; for other scores of classes, a cautious stand-in. 0 for losses.
    [[nodiscard]] double of(const Quantity& quantity) const;

    /// Wilson's interval, with F1, MCC and kappa first turned into shares. Undefined for losses.
    [[nodiscard]] Interval wilson(const Quantity& quantity, double estimate, double level) const;

private:
    double units_;
    // For each class, the units with a row of it, with a row predicted as it, and with either.
    std::vector<double> actual_;
    std::vector<double> predicted_;
    std::vector<double> either_;
};

}  // namespace foldspan
