#pragma once

#include "base/text.hpp"
#include "metrics/scorer.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/folds.hpp"
#include "support/reference.hpp"
#include "support/trial.hpp"

#include <foldspan/foldspan.hpp>

#include <cmath>

namespace foldspan::test {

using Numbers = std::vector<double>;

/// The data of tests/reference/families.py.
inline Dataset meat(const std::string& shape, const std::string& target) {
    const Dataset all = real_data("tecator", "fat").value();
    const Rows raw = all.features();
    const bool is_wide = shape == "wide";
    Matrix features(is_wide ? 60 : raw.rows, is_wide ? 100 : 10);
    for (std::size_t col = 0; col < features.cols(); ++col) {
        const std::size_t source = is_wide ? col : 10 * col;
        double mean = 0;
        double variance = 0;
        for (std::size_t row = 0; row < raw.rows; ++row) {
            mean += raw[row][source] / static_cast<double>(raw.rows);
        }
        for (std::size_t row = 0; row < raw.rows; ++row) {
            variance += std::pow(raw[row][source] - mean, 2) / static_cast<double>(raw.rows);
        }
        for (std::size_t row = 0; row < features.rows(); ++row) {
            features[row][col] = (raw[row][source] - mean) / std::sqrt(variance);
        }
    }
    Numbers fat = all.observations().targets;
    fat.resize(features.rows());
    std::vector<int> labels(fat.size());
    std::ranges::transform(fat, labels.begin(), [&](double value) {
        return target == "two" ? static_cast<int>(value > 15)
                               : static_cast<int>(value >= 10) + static_cast<int>(value >= 25);
    });
    if (target == "values") {
        return values_of(features, fat);
    }
    return target == "two" ? classes_of(features, labels).with_positive_class("1") : classes_of(features, labels);
}

inline double share_of_spread(const Numbers& found, const Numbers& expected) {
    const auto [low, high] = std::ranges::minmax(expected);
    return max_difference(found, expected) / (high > low ? high - low : 1);
}

struct Peer {
    std::string key;
    std::string spec;
    std::vector<std::string> targets;
    double tolerance = 0;
};

/// The classes, where the peer gives one number a row of several outputs, or for a margin the second of two.
inline Numbers as_the_peer_gives(Numbers outputs, const Peer& peer, std::size_t rows, std::size_t numbers) {
    const Rows table{outputs.data(), rows, outputs.size() / rows};
    if (numbers == outputs.size()) {
        return outputs;
    }
    if (!peer.key.starts_with("svm")) {
        return metrics::predicted_from(table, Output::scores);
    }
    Numbers margins(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        margins[row] = table[row][1];
    }
    return margins;
}

inline void check_against(const Reference& reference, const Peer& peer,
                          const std::function<Dataset(const Dataset&)>& change = std::identity()) {
    for (const std::string shape : {"tall", "wide"}) {
        for (const std::string& target : peer.targets) {
            const Dataset data = change(meat(shape, target));
            const Split split = fold_of(data, 0);
            const Numbers& expected = reference.numbers(joined({shape, peer.key, target}, "."));
            for (const bool plain : {false, true}) {
                INFO(peer.spec, " on ", shape, " ", target, ", plain ", plain);
                const Trial trial =
                    try_out(parse_model(peer.spec), data, {&split, 1}, {.plain = plain, .columns = data.columns()});
                CHECK(joined(trial.failures, "").empty());
                CHECK(joined(trial.warnings, "").empty());
                CHECK(share_of_spread(as_the_peer_gives(trial.outputs, peer, split.test.size(), expected.size()),
                                      expected) <= peer.tolerance);
            }
        }
    }
}

}  // namespace foldspan::test
