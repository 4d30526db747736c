#pragma once

#include "base/matrix.hpp"

#include <foldspan/step.hpp>

namespace foldspan::models {

/// Steps, fitted one after another.
class FittedChain {
public:
    /// Fits `steps`, which must not be empty, and leaves the transformed training rows in `transformed`.
    FittedChain(std::span<const Step> steps, const Training& training, Context& context, Matrix& transformed);

    [[nodiscard]] Matrix apply(Rows features) const;

private:
    std::vector<std::unique_ptr<FittedStep>> steps_;
};

/// How many steps at the head of `steps` are row-wise.
std::size_t leading_row_wise(std::span<const Step> steps);

/// All of `features` after `steps`, which are row-wise and not empty.
Matrix apply_row_wise(std::span<const Step> steps, Rows features, CpuLevel cpu);

}  // namespace foldspan::models
