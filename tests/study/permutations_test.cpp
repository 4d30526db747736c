#include "resample/draws.hpp"
#include "support/runs.hpp"

#include <foldspan/linear.hpp>

using namespace foldspan;
using namespace foldspan::test;

TEST_CASE("a permutation's score is that of a whole run on the permuted targets") {
    const Dataset data = random_classes(36, 5, 2, 7);
    const KFold plan{4, 3};
    const Result result = evaluate(data, {plsda()}, plan, {.statistics = {.seed = 3}, .permutations = 8});
    const PermutationTest& permutation = *result.models[0].permutation;
    REQUIRE(permutation.scores.size() == 8);
    for (std::size_t i = 0; i < 8; ++i) {
        const std::vector<double> targets =
            resample::permuted_targets(data.observations().labels(), 36, Random(3, "permutation", i));
        const Dataset permuted = Dataset::classification(view(data.features().data, 36, 5),
                                                         std::vector<int>(targets.begin(), targets.end()));
        const Result rerun = evaluate(permuted, {plsda()}, plan, {.statistics = {.seed = 3}});
        CHECK(permutation.scores[i] == doctest::Approx(rerun.models[0].metric("accuracy").estimate).epsilon(1e-12));
    }
    CHECK(permutation.p == doctest::Approx(1.0 / 9));
}

TEST_CASE("labels are permuted between groups that have one label each") {
    // Of the 20 ways to label three of six groups, two separate them perfectly.
    Matrix features(12, 1);
    std::vector<int> labels;
    std::vector<int> groups;
    for (int row = 0; row < 12; ++row) {
        const int group = row / 2;
        features[static_cast<std::size_t>(row)][0] = group < 3 ? group : group + 7;
        labels.push_back(group < 3 ? 0 : 1);
        groups.push_back(group);
    }
    const Dataset data = classes_of(std::move(features), labels).grouped_by(groups);
    const Result result = evaluate(data, {ridge()}, LeaveOneOut{}, {.permutations = 1999});
    CHECK(difference(result.models[0].permutation->p, 0.1) < 0.025);
}

TEST_CASE("on noise, permutation p-values are spread evenly") {
    int below_a_fifth = 0;
    int below_a_half = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        Random random(seed, "noise");
        Matrix features = normal_matrix(20, 3, random);
        const Matrix noise = normal_matrix(1, 20, random);
        const Dataset data = values_of(std::move(features), {noise[0].begin(), noise[0].end()});
        const Options options{.statistics = {.seed = seed}, .permutations = 19, .threads = 1};
        const double p = evaluate(data, {ridge()}, KFold{4, 1}, options).models[0].permutation->p;
        below_a_fifth += p < 0.201 ? 1 : 0;
        below_a_half += p < 0.501 ? 1 : 0;
    }
    // Three binomial standard deviations.
    CHECK(std::abs(below_a_fifth - 40) <= 17);
    CHECK(std::abs(below_a_half - 100) <= 21);
}
