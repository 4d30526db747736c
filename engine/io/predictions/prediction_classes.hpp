#pragma once

#include "io/datasets/outcomes.hpp"

#include <foldspan/score.hpp>

namespace foldspan::io {

/// A column named score_<class> or prob_<class>.
struct ClassColumn {
    std::size_t column = 0;
    std::string label;
    bool probability = false;
};

/// What a column of this name says about a class; empty unless it is score_<class> or prob_<class>.
std::optional<ClassColumn> class_column(const std::string& name, std::size_t column);

/// Fills the classes, truth, prediction, scores and probabilities of `result`. The classes are all that the truth,
/// the predictions or the names of `columns` mention. Of two classes, one column is enough.
void read_classes(const Table& table, const Outcomes& truth, std::size_t prediction,
                  std::span<const ClassColumn> columns, PredictionTable& result, Remarks& remarks);

}  // namespace foldspan::io
