#pragma once

#include "models/core/descriptor.hpp"
#include "models/trees/tree.hpp"

namespace foldspan::models::trees {

/// How the sums of one row's leaves become its prediction. Saved models hold these numbers.
enum class Link { sum = 0, mean = 1, softmax = 2 };

void apply_link(Link link, std::span<double> sums, std::size_t rounds);

struct FittedEnsemble final : FittedData {
    std::string name;
    std::vector<Tree> trees;
    Link link = Link::sum;
    std::size_t rounds = 0;
    std::vector<double> gains;  ///< For each column, over all trees. They are not saved.

    void predict(Rows features, MutableRows out) const override;
    [[nodiscard]] Operator save() const override;
    void explain(FeatureVectors& vectors) const override;
};

std::unique_ptr<Fitted> load_ensemble(const Operator& saved, const Loading& loading);

}  // namespace foldspan::models::trees
