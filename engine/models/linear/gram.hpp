#pragma once

#include "models/linear/response.hpp"

// What the paths share that work on vectors with an entry for every row, held-out ones included.

namespace foldspan::models::linear {

/// Fills the zeroed `gram` with XX' of the rows, and returns its trace.
double fill_gram(const Algebra& algebra, const Selection& rows, const Block& gram);

/// The weight of every row in one fit: zero unless it trains.
class TrainingWeights {
public:
    TrainingWeights(const Response& response, std::size_t rows);

    [[nodiscard]] const std::vector<double>& values() const { return weights_; }
    /// Subtracts the training rows' mean from every entry.
    void centre(const Algebra& algebra, double* entries) const;

private:
    std::vector<double> weights_;
    double total_;
};

}  // namespace foldspan::models::linear
