#include "support/runs.hpp"

#include <foldspan/fit.hpp>
#include <foldspan/trees.hpp>

#include <cmath>

namespace foldspan::test {
namespace {

ModelResult run_of(const Dataset& data, const Model& model, const Options& options = {}) {
    return evaluate(data, {model}, Holdout{.repeats = 1}, options).models.front();
}

TEST_CASE("bins follow the table's size, and an identity names them") {
    const Dataset small = random_values(1999, 2, 1);
    const Dataset large = random_values(2000, 2, 1);
    const std::string exact = "boost(trees=2,rate=0.1,max_depth=3,min_leaf=1,quantile=0,balance=false)";
    const std::string binned = "boost(trees=2,rate=0.1,max_depth=3,min_leaf=1,bins=255,quantile=0,balance=false)";
    const auto identity = [](const Dataset& data, const char* spec) {
        return run_of(data, parse_model(spec)).identity;
    };
    CHECK(identity(small, "boost(trees=2)") == exact);
    CHECK(identity(small, "boost(trees=2,bins=255)") == binned);
    CHECK(identity(large, "boost(trees=2)") == binned);
    CHECK(identity(large, "boost(trees=2,bins=0)") == exact);
    CHECK(run_of(large, boost({.trees = 2})).identity == binned);
    CHECK_CONTAINS(identity(large, "scale | boost(trees=[1,2])"), "bins=255");
    CHECK_CONTAINS(identity(small, "boost(trees=2,l2=[0,1])"), "bins=255");
    CHECK(identity(large, "forest(trees=1)").find("bins") == std::string::npos);

    const auto rmse = [&](const char* spec) { return run_of(large, parse_model(spec)).metric("rmse").estimate; };
    CHECK(rmse("boost(trees=[1,2])") == rmse("boost(trees=[1,2],bins=255)"));
    CHECK(rmse("boost(trees=2)") != rmse("boost(trees=2,bins=0)"));
}

TEST_CASE("stored work of exact trees never stands for binned ones") {
    const Dataset data = random_values(2000, 2, 1);
    const TempFolder folder;
    Options options;
    options.checkpoint = folder.path();
    const auto reused = [&](const char* spec) {
        return evaluate(data, {parse_model(spec)}, Holdout{.repeats = 1}, options).run.splits_reused;
    };
    CHECK(reused("boost(trees=2,bins=0)") == 0);
    CHECK(reused("boost(trees=2)") == 0);
    CHECK(reused("boost(trees=2,bins=255)") == 1);
}

TEST_CASE("binned boosting learns from what is missing, in a run and in a saved model") {
    Random random(2);
    Matrix features = normal_matrix(2000, 2, random);
    const std::vector<int> labels = mapped(features.rows(), [&](std::size_t row) {
        features[row][0] = row % 2 == 0 ? NAN : features[row][0];
        return static_cast<int>(row % 2);
    });
    const Dataset data = classes_of(features, labels);
    const Model model = parse_model("boost(trees=3,max_depth=1)");
    const ModelResult result = run_of(data, model);
    CHECK(result.identity.starts_with("boost("));
    CHECK(result.metric("accuracy").estimate == 1);

    const TempFolder folder;
    const FittedModel fitted = fit(data, model);
    fitted.save(folder.path("model.json"));
    const PredictedRows rows = FittedModel::load(folder.path("model.json")).predict(view_of(data));
    CHECK(rows.scores == fitted.predict(view_of(data)).scores);
    CHECK(std::ranges::equal(rows.prediction, labels));
}

}  // namespace
}  // namespace foldspan::test
