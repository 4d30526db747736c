#include "support/check.hpp"
#include "support/datasets.hpp"

#include <foldspan/foldspan.hpp>

#include <doctest/doctest.h>

#include <cmath>

namespace foldspan::test {
namespace {

TEST_CASE("the learning curve follows the known error of least squares") {
    // With p Gaussian features, n rows and noise of variance 1, the squared error is (1 + 1/n) (n - 2) / (n - p - 2).
    constexpr double features = 30;
    const auto error_at = [](double rows) { return (1 + 1 / rows) * (rows - 2) / (rows - features - 2); };
    const Options options{.statistics = {.metric = "mse"}, .learning_curve = true};
    const Result result =
        evaluate(random_values(400, 30, 4, 1), {parse_model("ridge(alpha=1e-6)")}, KFold{5, 40}, options);
    const LearningCurve curve = result.models[0].learning_curve.value_or(LearningCurve());
    CHECK(curve.rows == std::vector<double>{64, 112, 160, 208, 256, 320});
    const double noise = curve.estimate.at(5) / error_at(320);
    for (std::size_t size = 0; size < curve.rows.size(); ++size) {
        CHECK(difference(curve.estimate[size] / noise / error_at(curve.rows[size]), 1) < 0.08);
    }
    CHECK(difference(curve.gain.estimate, curve.estimate[2] - curve.estimate[5]) < 1e-12);
    CHECK(difference(curve.doubled / noise, error_at(640)) < 0.04);
    CHECK_CONTAINS(text_report(result), "If the curve goes on");
    CHECK_CONTAINS(html_report(result), "at twice the rows would be about");
    const Result steep = evaluate(random_values(150, 50, 4, 1), {parse_model("ridge(alpha=1e-6)")}, KFold{},
                                  {.statistics = {.metric = "mae"}, .learning_curve = true});
    CHECK_CONTAINS(text_report(steep), "More samples would probably help");

    const Result flat = evaluate(random_values(400, 2, 4, 1), {parse_model("ridge(alpha=1e-6)")}, KFold{5, 6}, options);
    CHECK(std::isnan(flat.models[0].learning_curve.value_or(LearningCurve{.doubled = 0}).doubled));
    CHECK_CONTAINS(text_report(flat), "It is not shown that more samples would help");
}

}  // namespace
}  // namespace foldspan::test
