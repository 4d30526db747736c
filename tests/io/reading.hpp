#pragma once

#include "io/datasets/reading.hpp"
#include "support/check.hpp"

#include <limits>

namespace foldspan::test {

inline constexpr double gap = std::numeric_limits<double>::quiet_NaN();

using Texts = std::vector<std::string>;

/// Reads a file's content under the name t.csv.
inline Dataset read_text(std::string content, const ReadOptions& options = {.target = "y"}) {
    return io::read_data(io::Bytes(std::move(content)), "t.csv", options).data;
}

inline bool holds(Rows features, const std::vector<double>& expected) {
    return max_difference({features.data, features.rows * features.cols}, expected) == 0;
}

/// Each row's class.
inline Texts labels_of(const Dataset& data) {
    Texts labels;
    for (const double target : data.observations().targets) {
        labels.push_back(data.observations().classes.at(static_cast<std::size_t>(target)));
    }
    return labels;
}

inline std::string joined(const Texts& lines) {
    std::string text;
    for (const std::string& line : lines) {
        text.append(line) += '\n';
    }
    return text;
}

inline std::string notices_of(const Dataset& data) { return joined(data.source().notices); }
inline std::string warnings_of(const Dataset& data) { return joined(data.source().warnings); }

}  // namespace foldspan::test
