#pragma once

#include "models/products/moments.hpp"

namespace foldspan::models::neighbours {

/// A bound on the rounding of a distance between rows whose squared lengths have this sum.
inline double rounding_of(double squares, std::size_t cols) {
    return 4 * std::numeric_limits<double>::epsilon() * static_cast<double>(cols + 8) * squares;
}

/// Some rows, ready to give their squared distances to others by matrix products.
class Reference {
public:
    /// Throws Error if the rows have gaps.
    Reference(const Algebra& algebra, Features features, std::span<const Index> rows);

    [[nodiscard]] std::size_t size() const { return lengths_.size(); }
    [[nodiscard]] const double* centre() const { return centre_.data(); }
    /// The rows' squared distances from their mean, which bound the rounding.
    [[nodiscard]] const std::vector<double>& lengths() const { return lengths_; }

    /// Gets the place of a query, its distances, and a bound on their rounding.
    using Visit = std::function<void(std::size_t place, std::span<const double> distances, double error)>;
    /// For each of the `rows` of `features`, in order. No distance depends on the other queries.
    void for_each(const Algebra& algebra, Features features, std::span<const Index> rows, const Visit& visit) const;

private:
    std::vector<double> centre_;
    Panels packed_;
    std::vector<double> lengths_;
};

/// Visits each row of `features` with its distances to all of them. Returns their squared distances from their mean.
std::vector<double> for_each_among(const Algebra& algebra, Features features, const Reference::Visit& visit);

/// Takes the distances from XX' of rows with `cols` columns, and returns its diagonal.
std::vector<double> for_each_among(const Block& gram, std::size_t cols, const Reference::Visit& visit);

/// Whether the whole XX' is taken. It costs half as much, and is then no larger than twice the features.
inline bool suits_gram(Features features) { return features.rows <= 2 * features.cols; }

}  // namespace foldspan::models::neighbours
