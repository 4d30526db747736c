#pragma once

#include "report/content/view.hpp"

namespace foldspan::report {

enum class Finding { a_better, b_better, differ, within_margin, no_evidence, untested };

/// What a comparison shows at the result's level, after Holm's correction.
Finding finding_of(const View& view, const Comparison& pair);

/// The name of the best model; empty if none has a score.
std::string leader_of(const View& view);

/// The models' indices from the best mean rank to the worst.
std::vector<std::size_t> rank_order(const Across& across);

/// The result in plain words.
struct Verdict {
    std::string headline{};
    std::vector<std::string> sentences{};
};

Verdict verdict_of(const View& view);

}  // namespace foldspan::report
