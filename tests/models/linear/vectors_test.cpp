#include "models/core/fitted.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/serving.hpp"
#include "support/trial.hpp"

#include <doctest/doctest.h>

namespace foldspan::test {
namespace {

/// Of the second candidate, which is the first that is wanted.
std::vector<FeatureVectors> vectors_of(const Prepared& prepared, const Labels& labels, std::span<const Split> splits) {
    const std::vector<std::size_t> wanted{1, 2};
    std::vector<FeatureVectors> vectors(splits.size());
    std::vector<Matrix> outs(splits.size());
    std::vector<Job> jobs(splits.size());
    for (std::size_t i = 0; i < splits.size(); ++i) {
        outs[i] = Matrix(wanted.size() * splits[i].test.size(), std::max<std::size_t>(labels.classes, 1));
        jobs[i] = {.split = &splits[i], .candidates = wanted, .out = outs[i].mutable_view(), .vectors = &vectors[i]};
    }
    prepared.predict(labels, jobs);
    for (const Job& job : jobs) {
        CHECK(job.failure.empty());
        CHECK(job.context.notes.fallbacks == 0);
    }
    return vectors;
}

void check_vectors(const Setup& setup, const Dataset& data, const Plan& plan) {
    const Labels labels = data.observations().labels();
    const std::vector<Split> splits = splits_of(data, plan);
    const auto found = vectors_of(*fast(setup, data.features(), labels), labels, splits);
    const auto expected = vectors_of(*plain(setup, data.features(), labels), labels, splits);
    for (std::size_t i = 0; i < splits.size(); ++i) {
        REQUIRE(found[i].coefficients.cols() == data.features().cols);
        CHECK(max_difference(models::as_array(found[i].coefficients), models::as_array(expected[i].coefficients)) <
              1e-9);
        CHECK(max_difference(found[i].intercepts, expected[i].intercepts) < 1e-9);
        CHECK(max_difference(found[i].vip, expected[i].vip) < 1e-9);
        CHECK(max_difference(found[i].selectivity_ratio, expected[i].selectivity_ratio) < 1e-8);
    }
}

TEST_CASE("every fast path gives the vectors of the plain fit") {
    for (const auto& [rows, cols] : {std::pair(30U, 90U), std::pair(120U, 8U)}) {
        for (const std::size_t classes : {0U, 2U, 4U}) {
            const Dataset data =
                classes == 0 ? random_values(rows, cols, 1) : random_classes(rows + 1, cols, classes, 2);
            for (const bool scaled : {false, true}) {
                for (const Plan& plan : std::vector<Plan>{KFold{5, 1}, Bootstrap{2}}) {
                    INFO(data.features().rows, " rows, ", classes, " classes, scaled ", scaled, ", plan ",
                         plan.index());
                    check_vectors({pls_models(std::vector{1.0, 3.0, 5.0}, classes, classes == 4), scaled}, data, plan);
                    check_vectors({ridges(std::vector{0.1, 2.0, 30.0}), scaled}, data, plan);
                }
            }
        }
    }
}

}  // namespace
}  // namespace foldspan::test
