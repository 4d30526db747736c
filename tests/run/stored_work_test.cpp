#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/files.hpp"
#include "support/runs.hpp"

#include <atomic>

namespace foldspan::test {
namespace {

TEST_CASE("a fit that failed is made again when the run resumes") {
    const TempFolder folder;
    const Dataset data = random_values(30, 2, 1);
    std::atomic<int> failures_left = 2;
    const Model model = mean_model("mean", [&](const Training& /*training*/, Context& /*context*/) {
        if (failures_left-- > 0) {
            throw Error("the worker was killed");
        }
    });
    const auto run = [&] { return evaluate(data, {model}, KFold{5, 1}, {.checkpoint = folder.path()}); };
    CHECK(run().models[0].failed_splits == 2);
    const Result resumed = run();
    CHECK(resumed.run.splits_computed == 2);
    CHECK(numbers_of(resumed) == numbers_of(evaluate(data, {model}, KFold{5, 1})));
    CHECK(numbers_of(merge({folder.path()})) == numbers_of(resumed));
}

TEST_CASE("stored work of a caller's model is reused only while a refit gives its scores") {
    const TempFolder folder;
    const Dataset data = random_values(30, 2, 1);
    double own_table = 0;
    const Model model =
        make_model({.identity = "lookup", .regression = Output::values}, [&](const Training&, Context&) -> Predictor {
            return [guess = own_table](Rows /*features*/, MutableRows out) { std::fill_n(out.data, out.rows, guess); };
        });
    const auto run = [&] { return evaluate(data, {model}, KFold{5, 1}, {.checkpoint = folder.path()}); };
    const std::string first = numbers_of(run());
    own_table = 100;
    CHECK_ERROR(run(), "'lookup' gives other scores");
    own_table = 0;
    const Result again = run();
    CHECK(again.run.splits_computed == 0);
    CHECK(numbers_of(again) == first);
}

}  // namespace

}  // namespace foldspan::test
