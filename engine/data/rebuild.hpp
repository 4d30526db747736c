#pragma once

#include <foldspan/dataset.hpp>

namespace foldspan::data {

/// A data set with exactly these observations, of whose source nothing is known yet.
Dataset dataset_of(const MatrixView& features, const Observations& observations, std::shared_ptr<const void> owner,
                   std::vector<Target> targets = {});

/// The data as a model that takes row numbers sees it: with one feature, which is each row's place.
Dataset numbered(const Dataset& data);

}  // namespace foldspan::data
