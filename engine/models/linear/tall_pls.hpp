#pragma once

#include "models/linear/coefficients.hpp"
#include "models/linear/ridge_system.hpp"
#include "models/products/column_products.hpp"

#include <optional>
#include <span>

namespace foldspan::models::linear {

/// The slopes of PLS with each of these numbers of components, from X'X and Y'X. It adds to any `importance`.
Solutions tall_pls(const Algebra& algebra, const CrossProducts& products, std::span<const double> settings,
                   std::optional<PlsImportance>& importance);

}  // namespace foldspan::models::linear
