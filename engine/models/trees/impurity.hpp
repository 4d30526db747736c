#pragma once

#include <span>
#include "base/matrix.hpp"
#include "kernels/cuts.hpp"

namespace foldspan::models::trees {

/// Puts a node's targets in the form that the search for a cut reads: for Gini impurity or, with 0 classes, variance.
class Impurity {
public:
    explicit Impurity(std::size_t classes);

    /// Fills in the weights and channels of `node` from its samples. False if their targets are all the same.
    bool describe(kernels::CutSearch& node);

private:
    bool describe_values(kernels::CutSearch& node);
    bool describe_classes(kernels::CutSearch& node);
    template <std::size_t Width>
    void code_classes(kernels::CutSearch& node);
    double* make_room(kernels::CutSearch& node, std::size_t width);

    AlignedVector<double> channels_;
    std::vector<Index> class_counts_;
    std::vector<double> class_weights_;
    std::vector<double> class_scratch_;
    std::vector<Index> present_;  ///< The node's classes, rising.
    std::vector<double> codes_;   ///< The channels of each class at weight 1.
};

/// How much a cut lowers the weighted squared error, or with classes the Gini impurity. Unlike the gains that a search
/// compares, these can be added over nodes.
double impurity_gain(std::span<const kernels::TreeSample> left, std::span<const kernels::TreeSample> right,
                     std::size_t classes);

}  // namespace foldspan::models::trees
