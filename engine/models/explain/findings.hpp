#pragma once

#include "models/core/built_in_learner.hpp"

#include <foldspan/explanation.hpp>
#include <foldspan/model.hpp>

namespace foldspan::models {

/// Tests each column against the target beside any covariates, by permuting whole units. There must be no gaps. Empty
/// if the units are too few for a test.
Explanation::Association test_columns(const Training& training, std::size_t permutations, const Context& context);

/// The last steps of two corrections for many tests, which `order` lists from the weakest up. Westfall and Young's
/// step-down raises each `p_adjusted` to those of the stronger tests. `q` holds plain p-values, which become Benjamini
/// and Hochberg's q-values.
void finish_corrections(std::vector<Index> order, std::span<double> p_adjusted, std::span<double> q);

/// The rows to show, by their places in `training`, with their held-out distances where those can be had. Why they
/// cannot is added to `notes`. The tuning of `model` must be decided.
Explanation::Samples samples_of(const Model& model, const Training& training, const Context& context,
                                std::vector<std::string>& notes);

/// For each class, whose names are given, or for each third of the target's values.
std::vector<Explanation::Spectrum> mean_spectra(const Training& training, std::span<const std::string> classes);

/// Adds the components, with scores for the explanation's samples, and R2X. They are those that `finder` gives, with
/// their rotation, or without one principal components. There must be no gaps.
void add_components(const Training& training, const ComponentFinder& finder, Context& context,
                    Explanation& explanation);

}  // namespace foldspan::models
