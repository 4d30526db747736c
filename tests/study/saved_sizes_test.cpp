#include "support/runs.hpp"

#include <foldspan/fit.hpp>
#include <foldspan/spec.hpp>

using namespace foldspan;
using namespace foldspan::test;

namespace {

/// Also checks that the file predicts the bits of the model.
std::size_t saved_bytes(const Dataset& data, const std::string& spec, IntervalMethod method) {
    const TempFolder folder;
    const FittedModel model = fit(data, parse_model(spec), {.intervals = {.method = method}});
    model.save(folder.path("model"));
    const MatrixView some = view(data.features().data, 20, data.features().cols);
    const PredictedRows expected = model.predict(some);
    const PredictedRows loaded = FittedModel::load(folder.path("model")).predict(some);
    CHECK(loaded.prediction == expected.prediction);
    CHECK(loaded.scores == expected.scores);
    CHECK(max_difference(loaded.low, expected.low) == 0);
    CHECK(loaded.sets == expected.sets);
    return std::filesystem::file_size(folder.path("model"));
}

}  // namespace

TEST_CASE("a default model file is under 5 MB, or at most three times one without intervals") {
    for (const auto& [data, spec] : {std::pair(random_values(200'000, 2, 1), "ridge(alpha=1)"),
                                     std::pair(random_values(1500, 3, 2), "forest(trees=40,min_leaf=1)")}) {
        CAPTURE(spec);
        const std::size_t bound = std::max<std::size_t>(5'000'000, 3 * saved_bytes(data, spec, IntervalMethod::none));
        CHECK(saved_bytes(data, spec, IntervalOptions().method) <= bound);
        CHECK(saved_bytes(data, spec, IntervalMethod::cv_plus) > bound);
    }
}

TEST_CASE("a small model has the intervals of CV+ by default, and a large one still covers") {
    const Model model = parse_model("ridge(alpha=1)");
    const Dataset fresh = random_values(4000, 2, 3);
    const Dataset few = random_values(60, 2, 1);
    CHECK(fit(few, model).predict(fresh.matrix()).low ==
          fit(few, model, {.intervals = {.method = IntervalMethod::cv_plus}}).predict(fresh.matrix()).low);

    const Dataset many = random_values(150'000, 2, 2);
    const FittedModel large = fit(many, model, {.intervals = {.level = 0.9}});
    CHECK(large.summary().method == IntervalMethod::split);
    const PredictedRows rows = large.predict(fresh.matrix());
    CHECK(rows.prediction ==
          fit(many, model, {.intervals = {.method = IntervalMethod::none}}).predict(fresh.matrix()).prediction);
    double covered = 0;
    for (std::size_t row = 0; const double target : fresh.observations().targets) {
        covered += rows.low[row] <= target && target <= rows.high[row] ? 1 : 0;
        ++row;
    }
    CHECK(covered / 4000 == doctest::Approx(0.9).epsilon(0.01));
}

TEST_CASE("the fits of CV+ share one copy of the training rows") {
    const Dataset data = random_classes(200, 200, 5, 1);
    for (const char* spec : {"knn(k=3)", "svm(c=1,gamma=0.01)", "impute(method=knn) | ridge(alpha=1)"}) {
        CAPTURE(spec);
        CHECK(saved_bytes(data, spec, IntervalMethod::cv_plus) < 2 * saved_bytes(data, spec, IntervalMethod::none));
    }
}

TEST_CASE("a final fit that would pass the limit on memory is refused") {
    CHECK_ERROR(fit(random_values(20'000, 50, 1), parse_model("ridge(alpha=1)"), {.memory = std::size_t{10} << 20U}),
                "the final fit needs about");
}
