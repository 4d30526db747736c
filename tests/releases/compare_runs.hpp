#pragma once

#include "io/formats/table.hpp"
#include "support/runs.hpp"

#include <nlohmann/json.hpp>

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

/// A stored model must give its three new rows the stored predictions.
inline void check_predictions(const std::string& model, const std::string& rows, const std::string& stored) {
    const io::Table found = io::Table::parse(output_of("foldspan predict " + model + " --new " + rows), "now");
    const io::Table expected = io::Table::parse(read_file(stored), "then");
    REQUIRE(expected.rows() == 3);
    for (std::size_t column = 0; column < expected.names().size(); ++column) {
        if (found.texts(column) != expected.texts(column)) {
            CHECK(max_difference(found.numbers(column), expected.numbers(column)) < 1e-8);
        }
    }
}

/// The JSON `found` must have every value of `expected` whose place has the text `places`.
inline void check_holds(const std::string& found, const std::string& expected, const std::string& places = "") {
    const nlohmann::json now = nlohmann::json::parse(found).flatten();
    const nlohmann::json then = nlohmann::json::parse(expected).flatten();
    std::size_t compared = 0;
    for (const auto& [place, value] : then.items()) {
        if (place.find(places) != std::string::npos) {
            CHECK_MESSAGE(now.value(place, nlohmann::json("absent")) == value, place);
            ++compared;
        }
    }
    CHECK(compared > 0);
}

inline constexpr double rounding = 1e-9;

}  // namespace foldspan::test
