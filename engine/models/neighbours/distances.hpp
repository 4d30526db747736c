#pragma once

#include "base/matrix.hpp"
#include "kernels/dense.hpp"

namespace foldspan::models::neighbours {

using kernels::Algebra;
using kernels::Dense;

/// Some rows, ready to give their squared distances to others by matrix products.
class Reference {
public:
    /// Throws Error if the rows have gaps.
    Reference(const Algebra& algebra, Rows features, std::span<const Index> rows);

    [[nodiscard]] std::size_t size() const { return lengths_.size(); }
    /// The rows' squared distances from their mean, which bound the rounding.
    [[nodiscard]] const std::vector<double>& lengths() const { return lengths_; }

    /// Gets the place of a query, its distances, and a bound on their rounding.
    using Visit = std::function<void(std::size_t place, std::span<const double> distances, double error)>;
    /// For each of the `rows` of `features`, in order. No distance depends on the other queries.
    void for_each(const Algebra& algebra, Rows features, std::span<const Index> rows, const Visit& visit) const;

private:
    std::vector<double> centre_;
    kernels::Panels packed_;
    std::vector<double> lengths_;
};

/// The same for every row of `features`, against all of them. Returns their squared distances from their mean.
std::vector<double> for_each_among(const Algebra& algebra, Rows features, const Reference::Visit& visit);

}  // namespace foldspan::models::neighbours
