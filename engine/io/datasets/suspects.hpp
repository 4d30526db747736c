#pragma once

#include "io/datasets/coding.hpp"

namespace foldspan::io {

/// Warns of what reads cleanly but spoils an evaluation: columns that count rows or restate the target, numbers that
/// stand for gaps, and a last row of totals. Also tells which columns have gaps.
void report_suspects(const Inputs& inputs, const Roles& roles, const Outcomes& outcomes, const Coding& coding,
                     Rows features, Remarks& remarks);

}  // namespace foldspan::io
