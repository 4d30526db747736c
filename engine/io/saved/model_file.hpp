#pragma once

#include "study/fitted/state.hpp"

namespace foldspan::io {

struct ModelFile {
    FittedState state;
    bool is_intact = false;  ///< Whether its checksum holds. The state is safe to use either way.
};

/// Checks every size and index. Throws Error for a damaged, foreign or newer file.
ModelFile read_model_file(std::string_view text, std::span<const Loader> loaders);

/// Throws Error if a part of the model cannot be saved.
std::string model_file_text(const FittedState& state);

}  // namespace foldspan::io
