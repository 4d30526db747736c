#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace foldspan::fuzz {

/// What each fuzz target defines.
void try_input(const std::string& input);

}  // namespace foldspan::fuzz
