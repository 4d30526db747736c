#pragma once

#include <foldspan/dataset.hpp>

namespace foldspan::bench {

/// Spectrum-like data: mixtures of overlapping peaks on a drifting baseline, with noise.
/// The class or, with 0 classes, the value depends on a few of the peaks' heights.
Dataset spectra(std::size_t rows, std::size_t cols, std::size_t classes, std::uint64_t seed = 0);

}  // namespace foldspan::bench
