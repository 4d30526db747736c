#pragma once

#include <foldspan/explanation.hpp>
#include <foldspan/model.hpp>

namespace foldspan::models {

/// The rows to show, by their places in `training`, with their held-out distances where those can be had. Why they
/// cannot is added to `notes`. The tuning of `model` must be decided.
Explanation::Samples samples_of(const Model& model, const Training& training, const Context& context,
                                std::vector<std::string>& notes);

/// For each class, whose names are given, or for each third of the target's values.
std::vector<Explanation::Spectrum> mean_spectra(const Training& training, std::span<const std::string> classes);

}  // namespace foldspan::models
