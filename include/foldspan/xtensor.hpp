#pragma once

#include <foldspan/error.hpp>
#include <foldspan/matrix.hpp>

#include <string>

namespace foldspan {

/// Borrows a two-dimensional xtensor container or strided view of a type in MatrixData, which must outlive its use.
/// Throws Error for another number of dimensions.
template <class Tensor>
    requires requires(const Tensor& tensor) { tensor.data() + tensor.data_offset() + tensor.strides()[0]; }
MatrixView view(const Tensor& tensor) {
    if (tensor.dimension() != 2) {
        throw Error("the features have " + std::to_string(tensor.dimension()) +
                    " dimensions. Reshape them to rows x columns.");
    }
    return {tensor.data() + tensor.data_offset(), tensor.shape()[0], tensor.shape()[1], tensor.strides()[0],
            tensor.strides()[1]};
}

}  // namespace foldspan
