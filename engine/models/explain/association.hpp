#pragma once

#include <foldspan/explanation.hpp>
#include <foldspan/model.hpp>

namespace foldspan::models {

/// Tests each column by itself against the target, by permuting whole units. There must be no gaps. Empty if the units
/// are too few for a test.
Explanation::Association test_columns(const Training& training, std::size_t permutations, const Context& context);

}  // namespace foldspan::models
