#pragma once

#include "kernels/cuts.hpp"
#include "kernels/matrix.hpp"

namespace foldspan::trees {

/// Puts a node's targets in the form that the search for a cut reads: for Gini impurity or, with 0 classes, variance.
class Impurity {
public:
    explicit Impurity(std::size_t classes);

    /// Fills in the weights and channels of `node` from its samples. False if their targets are all the same.
    bool describe(CutSearch& node);

private:
    bool describe_values(CutSearch& node);
    bool describe_classes(CutSearch& node);
    template <std::size_t Width>
    void code_classes(CutSearch& node);
    double* make_room(CutSearch& node, std::size_t width);

    AlignedVector<double> channels_;
    std::vector<Index> class_counts_;
    std::vector<double> class_weights_;
    std::vector<double> class_scratch_;
    std::vector<Index> present_;  ///< The node's classes, rising.
    std::vector<double> codes_;   ///< The channels of each class at weight 1.
};

}  // namespace foldspan::trees
