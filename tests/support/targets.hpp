#pragma once

#include "base/lists.hpp"
#include "support/datasets.hpp"

#include <cmath>
#include <memory>

namespace foldspan::test {

/// Gaussian features. Target k follows feature k, under more noise the larger k is. With `classes`, it is cut into so
/// many. With `gaps`, every third target lacks some rows.
inline Dataset random_targets(std::size_t rows, std::size_t cols, std::size_t count, std::uint64_t seed,
                              std::size_t classes = 0, bool gaps = false) {
    Random random(seed, "targets");
    const auto features = std::make_shared<Matrix>(normal_matrix(rows, cols, random));
    const Matrix noise = normal_matrix(count, rows, random);
    std::vector<Target> targets(count);
    for (std::size_t k = 0; k < count; ++k) {
        targets[k].name = "t" + std::to_string(k);
        targets[k].classes = mapped(classes, [](std::size_t label) { return std::string(1, "abc"[label]); });
        targets[k].values = mapped(rows, [&](std::size_t row) {
            const double value = 2 * (*features)[row][k % cols] + 0.3 * static_cast<double>(1 + k % 7) * noise[k][row];
            const double share = 0.5 + 0.499 * std::tanh(0.4 * value);
            if (gaps && k % 3 == 1 && (row + k / 6) % 7 == 0) {
                return std::nan("");
            }
            return classes > 0 ? std::floor(share * static_cast<double>(classes)) : value + static_cast<double>(k);
        });
    }
    return Dataset::of_targets(view_of(features->view()), std::move(targets), features);
}

/// One of the targets as a data set that knows nothing of the others.
inline Dataset only_target(const Dataset& data, std::size_t target) {
    const Target& own = data.targets()[target];
    const std::vector<Index> rows =
        indices_where(own.values.size(), [&](Index row) { return !std::isnan(own.values[row]); });
    const auto features = std::make_shared<Matrix>(gather(data.features(), rows));
    const std::vector<double> values = gather<double>(own.values, rows);
    if (own.classes.empty()) {
        return Dataset::regression(view_of(features->view()), values, features);
    }
    const auto label_of = [&](double value) { return own.classes[static_cast<std::size_t>(value)]; };
    return Dataset::classification(view_of(features->view()), mapped(values, label_of), features);
}

}  // namespace foldspan::test
