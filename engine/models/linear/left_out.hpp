#pragma once

#include "models/linear/cross_products.hpp"

namespace foldspan::models::linear {

/// See OffersLeaveOut. It borrows all its arguments, and hands to `ordinary` the jobs that it cannot vouch for.
std::unique_ptr<Prepared> prepare_left_out(const Problem& problem, const SharedProducts& shared, const Labels& labels,
                                           const Prepared& ordinary);

}  // namespace foldspan::models::linear
