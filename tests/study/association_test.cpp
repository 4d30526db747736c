#include "support/check.hpp"
#include "support/datasets.hpp"

#include <foldspan/foldspan.hpp>

#include <doctest/doctest.h>

#include <cmath>

namespace foldspan::test {
namespace {

Explanation::Association association_in(const Dataset& data) {
    const Result result = evaluate(data, {ridge({1})}, KFold{3, 1}, {.explain = true});
    return result.models[0].explanation.value_or(Explanation()).association;
}

TEST_CASE("a feature is tested by its units, and a constant one is not tested") {
    Random random(3, "test");
    constexpr std::size_t units = 12;
    constexpr std::size_t copies = 4;
    const Matrix means = normal_matrix(units, 3, random);
    Matrix copied(units * copies, 4);
    std::vector<int> groups(copied.rows());
    std::vector<int> labels(copied.rows());
    std::vector<int> unit_labels(units);
    for (std::size_t row = 0; row < copied.rows(); ++row) {
        groups[row] = static_cast<int>(row / copies);
        unit_labels[row / copies] = labels[row] = groups[row] % 2;
        std::ranges::copy(means[row / copies], copied[row].begin());
        copied[row][3] = 0.1;
    }
    const auto single = association_in(classes_of(means, unit_labels));
    const auto grouped = association_in(classes_of(copied, labels).grouped_by(groups));
    CHECK(max_difference(std::span(grouped.statistic).first(3), single.statistic) < 1e-9);
    CHECK(max_difference(std::span(grouped.p_adjusted).first(3), single.p_adjusted) == 0);
    CHECK(std::isnan(grouped.statistic[3]));
    CHECK(std::isnan(grouped.p_adjusted[3]));
    CHECK(std::isnan(grouped.q[3]));
}

TEST_CASE("in a paired design, a feature gets the paired t") {
    // The differences within the six pairs are 1 to 6: their mean is 3.5 and their variance 3.5.
    Matrix features(12, 1);
    std::vector<int> labels(12);
    std::vector<int> pairs(12);
    for (std::size_t row = 0; row < 12; ++row) {
        labels[row] = static_cast<int>(row % 2);
        pairs[row] = static_cast<int>(row / 2);
        features[row][0] = 100.0 * pairs[row] * pairs[row] + labels[row] * (pairs[row] + 1);
    }
    const auto found = association_in(classes_of(features, labels).with_positive_class("1").grouped_by(pairs));
    CHECK(difference(found.statistic.at(0), 3.5 / std::sqrt(3.5 / 6)) < 1e-9);
    // Two of the 64 ways to flip the pairs are as extreme.
    CHECK(difference(found.p_adjusted.at(0), 2.0 / 64) < 0.012);
}

}  // namespace
}  // namespace foldspan::test
