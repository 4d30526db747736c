#pragma once

#include "io/datasets/coding.hpp"

namespace foldspan::io {

struct Features {
    Rows values{};
    std::shared_ptr<const void> owner{};
};

/// The features of some rows. A gap is NaN, in each of its column's features; a level that the coding lacks is 0 in
/// each, with a warning. A .npy matrix of doubles that needs no change is used where it lies.
Features read_features(const Inputs& inputs, std::span<const Index> rows, const Coding& coding,
                       const FileFormat& format, Remarks& remarks);

}  // namespace foldspan::io
