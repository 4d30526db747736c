#pragma once

#include "io/formats/bytes.hpp"

#include <foldspan/read.hpp>

namespace foldspan::io {

/// The content of a file. A folder of spectra, or a list of such files, is gathered into one table, and `format` is
/// changed to describe that. A file of `labels` within the folder is no spectrum.
Bytes load_table(const std::filesystem::path& path, FileFormat& format, const std::filesystem::path& labels = {});

}  // namespace foldspan::io
