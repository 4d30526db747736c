#pragma once

#include <foldspan/evaluate.hpp>

namespace foldspan::run {

/// The arguments of evaluate(), in one piece.
struct Inputs {
    Dataset data;
    std::vector<Model> models;
    Plan plan;
    Options options;
};

}  // namespace foldspan::run
