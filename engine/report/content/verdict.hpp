#pragma once

#include "report/content/view.hpp"

namespace foldspan::report {

/// The result in plain words.
struct Verdict {
    std::string headline{};
    std::vector<std::string> sentences{};
};

Verdict verdict_of(const View& view);

}  // namespace foldspan::report
