#include "resample/draws.hpp"
#include "support/runs.hpp"

#include <foldspan/linear.hpp>
#include <foldspan/spec.hpp>

using namespace foldspan;
using namespace foldspan::test;

TEST_CASE("a permutation's score is that of a whole run on the permuted targets, on folds that ignore them") {
    const Dataset data = random_classes(36, 5, 2, 7);
    const KFold plan{4, 3};
    const Model model = plsda({.components = 2});
    const Result result = evaluate(data, {model}, plan, {.statistics = {.seed = 3}, .permutations = 8});
    const PermutationTest& permutation = *result.models[0].permutation;
    REQUIRE(permutation.scores.size() == 8);
    const auto score_on_fixed_folds = [&](const std::vector<double>& targets) {
        const Dataset permuted =
            Dataset::classification(view_of(data), std::vector<int>(targets.begin(), targets.end()));
        const Plan fixed = unstratified(permuted, plan, 3);
        return evaluate(permuted, {model}, fixed, {.statistics = {.seed = 3}}).models[0].metric("accuracy").estimate;
    };
    std::vector<double> targets = data.observations().targets;
    CHECK(permutation.fixed_folds);
    CHECK(permutation.observed == doctest::Approx(score_on_fixed_folds(targets)).epsilon(1e-12));
    for (std::size_t i = 0; i < 8; ++i) {
        targets =
            gather<double>(data.observations().targets,
                           resample::Shuffler(data.observations().labels(), 36).draw(Random(3, "permutation", i)));
        CHECK(permutation.scores[i] == doctest::Approx(score_on_fixed_folds(targets)).epsilon(1e-12));
    }
    CHECK(permutation.p == doctest::Approx(1.0 / 9));
}

TEST_CASE("permutations that share their work score as plain refits do") {
    const std::vector<std::string> for_values{"ridge", "scale | ridge(alpha=2)", "snv | pls",
                                              "scale | pls(components=3)"};
    const std::vector<std::string> for_classes{"ridge", "scale | ridge(alpha=2)", "plsda", "impute | scale | plsda"};
    std::uint64_t seed = 0;
    for (const auto& [rows, columns] : {std::pair<std::size_t, std::size_t>{30, 45}, {60, 6}}) {
        for (const std::size_t classes : {0U, 2U, 3U}) {
            const Dataset data =
                classes == 0 ? random_values(rows, columns, ++seed) : random_classes(rows, columns, classes, ++seed);
            for (const std::string& spec : classes == 0 ? for_values : for_classes) {
                for (const Plan& plan : {Plan(KFold{4, 2}), Plan(Bootstrap{6})}) {
                    CAPTURE(spec);
                    CAPTURE(seed);
                    const auto scores = [&](const Model& model) {
                        return evaluate(data, {model}, plan, {.permutations = 11}).models[0].permutation.value().scores;
                    };
                    CHECK(max_difference(scores(parse_model(spec)), scores(always_refitted(parse_model(spec)))) < 1e-8);
                }
            }
        }
    }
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
