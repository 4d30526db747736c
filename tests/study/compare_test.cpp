#include "inference/stats/distributions.hpp"
#include "support/check.hpp"
#include "support/files.hpp"
#include "support/reference.hpp"

#include <foldspan/compare.hpp>

#include <cmath>

namespace foldspan {
namespace {

using test::max_difference;

ScoreTable three_models() {
    return {.data_sets = {"d1", "d2", "d3", "d4", "d5"},
            .models = {"A", "B", "C"},
            .scores = {{.85, .83, .80}, {.90, .89, .85}, {.88, .86, .84}, {.92, .91, .88}, {.87, .85, .82}}};
}

double signed_rank_of(const std::vector<double>& differences) {
    return inference::signed_rank_p(differences, std::vector<double>(differences.size()));
}

Result result_on(const std::string& name, const std::vector<std::pair<std::string, double>>& errors) {
    Result result{.data = {.name = name, .checksum = name}, .statistics = {.metric = "rmse"}};
    for (const auto& [model, error] : errors) {
        result.models.push_back({.name = model, .metrics = {{{error}, "rmse", Better::lower}}});
    }
    return result;
}

TEST_CASE("on few data sets, Friedman's p is SciPy's permutation test's") {
    const test::Reference reference("across");
    const auto across = [&](std::size_t data_sets, std::size_t models) {
        ScoreTable table{.models = {"a", "b", "c", "d"}};
        table.models.resize(models);
        for (std::size_t row = 0; row < data_sets; ++row) {
            const auto scores = std::span(reference.numbers("scores")).subspan(4 * row, models);
            table.data_sets.push_back(std::to_string(row));
            table.scores.emplace_back(scores.begin(), scores.end());
        }
        return compare(table).across.value();
    };
    CHECK(test::difference(across(5, 3).friedman_p, reference.number("friedman.exact")) < 1e-12);
    CHECK(across(6, 4).friedman_method == "permutation");
    const double p = reference.number("friedman.sampled");
    CHECK(test::difference(across(6, 4).friedman_p, p) < 4 * std::sqrt(p / 9999) + 1e-4);
}

TEST_CASE("three models in one order on five data sets") {
    const Result result = compare(three_models());
    const Across& across = result.across.value();
    CHECK(across.mean_ranks == std::vector{1.0, 2.0, 3.0});
    CHECK(across.friedman_statistic == doctest::Approx(10));
    // The other four data sets must each take the first one's order, of six.
    CHECK(across.friedman_p == doctest::Approx(1.0 / (6 * 6 * 6 * 6)));
    CHECK(across.friedman_method == "exact");
    CHECK(std::abs(across.critical_difference - 1.482) < 1e-3);
    CHECK(result.comparisons.at(1).difference == doctest::Approx(0.046));
    CHECK_CONTAINS(result.warnings.at(0), "cannot fall below 0.188");

    ScoreTable errors = three_models();
    errors.better = Better::lower;
    CHECK(compare(errors).across.value().mean_ranks == std::vector{3.0, 2.0, 1.0});
}

TEST_CASE("Friedman, Nemenyi, Wilcoxon and Holm match SciPy and statsmodels on scores with ties") {
    const test::Reference reference("across");
    ScoreTable table{.models = {"a", "b", "c", "d"}};
    for (std::size_t i = 0; i < reference.numbers("scores").size(); ++i) {
        if (i % 4 == 0) {
            table.data_sets.push_back(std::to_string(i));
            table.scores.emplace_back();
        }
        table.scores.back().push_back(reference.numbers("scores")[i] / 100);
    }
    const Result result = compare(table, 0.9);
    const Across& across = result.across.value();
    CHECK(max_difference(across.mean_ranks, reference.numbers("mean_ranks")) < 1e-14);
    CHECK(max_difference(std::vector{across.friedman_statistic, across.friedman_p}, reference.numbers("friedman")) <
          1e-12);
    CHECK(std::abs(across.critical_difference - reference.number("range_0.9") * std::sqrt(20.0 / 144)) < 1e-9);
    for (std::size_t i = 0; i < 6; ++i) {
        CHECK(test::difference(result.comparisons.at(i).p, reference.numbers("wilcoxon")[i]) < 1e-14);
        CHECK(test::difference(result.comparisons.at(i).p_adjusted, reference.numbers("holm")[i]) < 1e-14);
    }
    const std::vector ranges{inference::normal_range_quantile(0.95, 2), inference::normal_range_quantile(0.95, 4),
                             inference::normal_range_quantile(0.95, 10), inference::normal_range_quantile(0.95, 100)};
    CHECK(max_difference(ranges, reference.numbers("range_0.95")) < 1e-9);
    CHECK(test::difference(signed_rank_of(reference.numbers("untied")), reference.number("untied.p")) < 1e-14);
    CHECK(test::difference(signed_rank_of(reference.numbers("many")), reference.number("many.p")) < 1e-14);
}

TEST_CASE("the signed-rank test is exact with ties, and takes rounding for no difference") {
    CHECK(signed_rank_of({1, 1, 2, 2, -3, 4}) == 0.34375);
    CHECK(signed_rank_of({1, 2, 3, 4, 0.1 + 0.2 - 0.3}) == 0.125);
    CHECK(inference::signed_rank_p(std::vector<double>{1, 2, 3, 4, 0.1 + 0.2}, std::vector<double>{0, 0, 0, 0, 0.3}) ==
          0.125);
    CHECK(signed_rank_of({1e-20, 2e-20, 3e-20, 4e-20}) == 0.125);
    CHECK(signed_rank_of({1, 2, undefined, 3, 4}) == 0.125);
    CHECK(signed_rank_of({0, 0}) == 1);
}

TEST_CASE("models with identical scores everywhere get p = 1") {
    const Result result = compare({{"d1", "d2"}, {"A", "B"}, {{0.3, 0.1 + 0.2}, {0.7, 0.7}}});
    CHECK(result.across.value().friedman_statistic == 0);
    CHECK(result.across->friedman_p == 1);
    CHECK(result.comparisons.at(0).p == 1);
}

TEST_CASE("a comparison across data sets refuses what it cannot test, and warns of folds") {
    CHECK_ERROR(compare({{"d1"}, {"A", "B"}, {{1, 2}}}), "at least 2 data sets");
    CHECK_ERROR(compare({{"d1", "d2"}, {"A"}, {{1}, {2}}}), "at least 2 models");
    CHECK_ERROR(compare({{"d1", "d1"}, {"A", "B"}, {{1, 2}, {1, 2}}}), "'d1' is listed twice");
    CHECK_ERROR(compare({{"d1", "d2"}, {"A", "B"}, {{1, 2}, {1}}}), "one entry for each model");
    CHECK_ERROR(compare({{"d1", "d2"}, {"A", "B"}, {{1, 2}, {1, undefined}}}), "'B' has no finite score on 'd2'");
    CHECK_ERROR(compare(three_models(), 95), "between 0 and 1");
    CHECK_CONTAINS(compare({{"Fold1", "Fold2"}, {"A", "B"}, {{1, 2}, {1, 3}}}).warnings.at(0), "look like folds");
}

TEST_CASE("results become a score table, with those on the same data in one row") {
    const ScoreTable table = scores_of({result_on("oil", {{"pls", 1}, {"extra", 5}}), result_on("oil", {{"ridge", 2}}),
                                        result_on("meat", {{"ridge", 4}, {"pls", 3}})});
    CHECK(table.data_sets == std::vector<std::string>{"oil", "meat"});
    CHECK(table.models == std::vector<std::string>{"pls", "ridge"});
    CHECK(table.scores == std::vector<std::vector<double>>{{1, 2}, {3, 4}});
    CHECK(table.better == Better::lower);
    CHECK_CONTAINS(table.warnings.at(0), "'extra' is left out: it has no rmse on meat");

    const Result oil = result_on("oil", {{"pls", 1}, {"ridge", 2}});
    Result other = result_on("meat", {{"pls", 1}, {"forest", 2}});
    CHECK_ERROR(scores_of({oil, oil}), "two results on 'oil'");
    CHECK_ERROR(scores_of({oil, other}), "same names");
    CHECK_ERROR(scores_of({oil, other}, "mcc"), "on 'oil'");
    CHECK_ERROR(scores_of({oil, compare(three_models())}), "result 2 of 2 has no models");
    other.statistics.metric = "mae";
    CHECK_ERROR(scores_of({oil, other}), "scores_of::metric");
}

TEST_CASE("a score table is read with its names, and a gap is refused with its place") {
    const test::TempFolder folder;
    const ScoreTable table = read_scores(folder.write("a.csv", "set,5,10,old\n1,0.5,0.75,\n2,0.25,1,\n"), {}, {"old"});
    CHECK(table.data_sets == std::vector<std::string>{"1", "2"});
    CHECK(table.models == std::vector<std::string>{"5", "10"});
    CHECK(table.scores == std::vector<std::vector<double>>{{0.5, 0.75}, {0.25, 1}});
    CHECK_ERROR(read_scores(folder.path("a.csv")), "line 2, column 4 ('old'): the score is missing");
    CHECK_ERROR(read_scores(folder.write("b.csv", "A,B,C\n0.5,0.6,0.7\n0.4,0.6,0.8\n")), "first column holds scores");
}

}  // namespace
}  // namespace foldspan
