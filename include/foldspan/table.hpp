#pragma once

#include <foldspan/dataset.hpp>

namespace foldspan {

/// A column of a caller's table.
struct TableColumn {
    std::string name{};
    std::vector<std::string> levels{};  ///< For a category: its values, each of which has a one-hot feature.
};

/// `data`, whose features are these columns in order, as if it had been read from a file with this header. The spectral
/// axis is found from the names, and a saved model finds the columns in a new file.
FOLDSPAN_API Dataset with_header(const Dataset& data, const std::vector<TableColumn>& header);

}  // namespace foldspan
