#pragma once

#include "support/runs.hpp"

namespace foldspan::test {

inline std::string output_of(const std::string& command) {
    const ShellResult result = shell(command);
    REQUIRE_MESSAGE(result.status == 0, command, "\n", result.err);
    return result.out;
}

/// Compares every score of every split, and of every permutation.
inline void check_scores(const Result& found, const Result& expected, double tolerance) {
    REQUIRE(found.models.size() == expected.models.size());
    for (std::size_t i = 0; i < expected.models.size(); ++i) {
        const ModelResult& model = found.models[i];
        CHECK(model.identity == expected.models[i].identity);
        for (const MetricResult& metric : expected.models[i].metrics) {
            INFO(model.name, " ", metric.name);
            CHECK(max_difference(model.metric(metric.name).per_split, metric.per_split) <= tolerance);
            // Release 0.1 kept neither the training rows' predictions nor the sum that their slope needs.
            CHECK((metric.name == "slope" ||
                   max_difference(model.metric(metric.name).train_per_split, metric.train_per_split) <= tolerance));
        }
        if (expected.models[i].permutation) {
            CHECK(max_difference(model.permutation.value().scores, expected.models[i].permutation->scores) <=
                  tolerance);
        }
    }
}

inline constexpr double rounding = 1e-9;

}  // namespace foldspan::test
