#include "io/formats/table.hpp"
#include "support/runs.hpp"

#include <foldspan/fit.hpp>

#include <fmt/core.h>

namespace foldspan::test {
namespace {

const std::string saved = "tests/releases/0.2/";

TEST_CASE("the model files of 0.2 predict what they did then") {
    for (const std::string name : {"values_pls", "values_ridge", "values_baseline", "values_quantile", "values_cqr",
                                   "classes_plsda", "classes_forest", "classes_boost", "classes_logistic",
                                   "classes_svm", "values_knn", "values_baselines", "values_peaks"}) {
        INFO(name);
        const ShellResult now = shell(fmt::format("foldspan predict {0}{1}.json.gz --new {0}new_{2}.csv", saved, name,
                                                  name.substr(0, name.find('_'))));
        REQUIRE_MESSAGE(now.status == 0, now.err);
        const io::Table found = io::Table::parse(now.out, "now");
        const io::Table expected = io::Table::parse(read_file(saved + name + ".csv"), "then");
        REQUIRE(expected.rows() == 3);
        for (std::size_t column = 0; column < expected.names().size(); ++column) {
            if (found.texts(column) != expected.texts(column)) {
                CHECK(max_difference(found.numbers(column), expected.numbers(column)) < 1e-8);
            }
        }
    }
}

TEST_CASE("a model file of 0.2 keeps what was known about its model") {
    const FitSummary summary = FittedModel::load(saved + "values_pls.json.gz").summary();
    CHECK(summary.name == "log | snv | savgol(window=5) | scale | pls");
    CHECK(summary.data.rows == 50);
    CHECK(summary.level == 0.8);
    CHECK(summary.choices.at(0).parameter == "components");
    CHECK(summary.validation.value().plan.splits == 6);
    CHECK(summary.validation.value().corrected.has_value());
}

}  // namespace
}  // namespace foldspan::test
