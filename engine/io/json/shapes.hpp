#pragma once

#include <foldspan/result.hpp>

namespace foldspan::io::json {

/// Throws Error, naming the JSON key, where lists that belong together differ in length. Reports rely on this.
void check_shapes(const Result& result);

}  // namespace foldspan::io::json
