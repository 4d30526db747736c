#pragma once

#include "study/fitted/state.hpp"

namespace foldspan::io {

struct ModelFile {
    FittedState state;
    bool is_intact = false;  ///< Whether its checksum holds. The state is safe to use either way.
};

/// Checks every size and index. Throws Error for a damaged, foreign or newer file.
ModelFile read_model_file(std::string_view text, std::span<const Loader> loaders);

}  // namespace foldspan::io
