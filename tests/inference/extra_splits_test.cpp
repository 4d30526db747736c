#include "inference/plans/extra_splits.hpp"

#include "inference/made_up_run.hpp"
#include "support/datasets.hpp"
#include "support/reference.hpp"

#include <foldspan/evaluate.hpp>
#include <foldspan/linear.hpp>

#include <map>
#include <numeric>
#include <set>

namespace foldspan::test {
namespace {

/// The splits of one resampling in tests/reference/inferr.R, in mlr3's order.
struct Iterations {
    Iterations(const Reference& reference, const std::string& name) {
        const std::vector<Index> rows = reference.indices(name + ".rows");
        std::size_t at = 0;
        for (const Index size : reference.indices(name + ".sizes")) {
            tests.emplace_back();
            predicted.emplace_back();
            for (const std::size_t end = at + size; at < end; ++at) {
                tests.back().push_back(rows[at]);
                predicted.back()[rows[at]] = reference.numbers(name + ".predicted")[at];
            }
        }
    }

    /// Replays the iterations in `order`: the plan's own splits, then the extra ones.
    [[nodiscard]] ModelResult replay(MadeUpRun run, const std::vector<std::size_t>& order, const char* interval) const {
        for (std::size_t i = 0; i < order.size(); ++i) {
            (i < run.tests.size() ? run.tests[i] : run.extra_tests.emplace_back()) = tests[order[i]];
        }
        const auto predict = [&](std::size_t split, Index row) { return predicted[order[split]].at(row); };
        return run.summarise({predict}, {.level = 0.9, .interval = interval}).models[0];
    }

    std::vector<std::vector<Index>> tests;
    std::vector<std::map<Index, double>> predicted;
};

MadeUpRun blank_run(const Reference& reference, bool classes, PlanKind kind, std::size_t repeats, std::size_t folds) {
    MadeUpRun run(reference.numbers(classes ? "labels" : "values"), classes, kind, repeats,
                  std::vector<std::vector<Index>>(repeats * folds));
    run.output = classes ? Output::probabilities : Output::values;
    return run;
}

TEST_CASE("nested-cv matches mlr3inferr from the data up") {
    const Reference reference("inferr");
    const Iterations nested(reference, "nested");
    Matrix features(40, 1);
    std::ranges::copy(reference.numbers("x"), features.data());
    const auto make = [&](std::size_t repeat, std::size_t fold) {
        Split split{.test = nested.tests[repeat * 16 + fold]};
        for (Index row = 0; row < 40; ++row) {
            if (std::ranges::count(split.test, row) == 0) {
                split.train.push_back(row);
                split.counts.push_back(1);
            }
        }
        return split;
    };
    const Result result =
        evaluate(values_of(features, reference.numbers("values")), {ridge({.alpha = 1e-10})},
                 CustomSplits{{4, 4, 4}, make}, {.statistics = {.level = 0.9, .interval = "nested-cv"}});
    for (const std::string name : {"mse", "mae", "mape"}) {
        CHECK(max_difference(ends(result.models[0].metric(name)), reference.numbers("nested." + name)) < 1e-8);
    }
    CHECK(result.models[0].metric("rmse").method == "nested-cv");
    CHECK(result.models[0].metric("r2").method == "adaptive");
}

TEST_CASE("nested-cv matches mlr3inferr for classes") {
    const Reference reference("inferr");
    std::vector<std::size_t> order(48);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(order, [](std::size_t iteration) { return iteration % 16 < 4; });
    const ModelResult found = Iterations(reference, "nested_classes")
                                  .replay(blank_run(reference, true, PlanKind::kfold, 3, 4), order, "nested-cv");
    for (const std::string name : {"error_rate", "log_loss"}) {
        CHECK(max_difference(ends(found.metric(name)), reference.numbers("nested_classes." + name)) < 1e-10);
    }
}

TEST_CASE("conservative-z and the holdout's corrected t match mlr3inferr") {
    const Reference reference("inferr");
    std::vector<std::size_t> order{0, 1, 2};
    for (std::size_t extra = 0; extra < 60; ++extra) {
        order.push_back(3 + extra % 20 * 3 + extra / 20);
    }
    const ModelResult halves =
        Iterations(reference, "halves")
            .replay(blank_run(reference, false, PlanKind::holdout, 3, 1), order, "conservative-z");
    CHECK(max_difference(ends(halves.metric("mae")), reference.numbers("halves.mae")) < 1e-10);

    order.resize(12);
    std::iota(order.begin(), order.end(), 0);
    const ModelResult holdout =
        Iterations(reference, "holdout")
            .replay(blank_run(reference, false, PlanKind::holdout, 12, 1), order, "corrected-t");
    CHECK(max_difference(ends(holdout.metric("mae")), reference.numbers("holdout.mae")) < 1e-10);
}

TEST_CASE("conservative-z keeps groups whole, its halves apart, and the size of the test set") {
    std::vector<int> groups(62);
    for (std::size_t row = 0; row < groups.size(); ++row) {
        groups[row] = static_cast<int>(row % 31);
    }
    metrics::StudyInfo study;
    study.observations = std::make_shared<Observations>(random_classes(62, 2, 2, 1).grouped_by(groups).observations());
    study.statistics.interval = "conservative-z";
    const resample::Splitter splitter(*study.observations, Holdout{0.1, 3}, 0);
    study.plan = splitter.shape();
    REQUIRE(inference::extra_split_count(study) == 60);
    const std::vector<Split> splits = inference::extra_splits(study, splitter, 0, 60);
    CHECK(inference::extra_splits(study, splitter, 41, 1)[0].test == splits[41].test);
    for (std::size_t index = 0; index < splits.size(); index += 2) {
        std::set<int> used;
        for (const Split& half : {splits[index], splits[index + 1]}) {
            CHECK(half.test.size() == 8);
            CHECK(half.train.size() == 22);
            for (const std::vector<Index>& rows : {half.train, half.test}) {
                std::ranges::transform(rows, std::inserter(used, used.end()), [&](Index row) { return groups[row]; });
            }
        }
        CHECK(used.size() == 30);
    }
    study.plan.summary.test_share = 0.5;
    CHECK_ERROR(inference::extra_split_count(study), "smaller share");
}

}  // namespace
}  // namespace foldspan::test
