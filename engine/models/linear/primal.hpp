#pragma once

#include "models/linear/cross_products.hpp"

namespace foldspan::models::linear {

/// Serves what it can vouch for, from the products of the fit's training rows; they are used up.
///
/// `features` are the shared ones. For `tested`, see Fit::serve(). Given the `data` behind the fit's response, ridge
/// refines the solutions that its guard rejects.
void serve_from_products(const Recipe& recipe, const CrossProducts& products, Selection features, Fit& fit,
                         const Matrix* tested = nullptr, const Rows* data = nullptr);

}  // namespace foldspan::models::linear
