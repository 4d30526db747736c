#include "support/reference.hpp"
#include "support/runs.hpp"

#include <foldspan/fit.hpp>
#include <foldspan/linear.hpp>
#include <foldspan/prepared.hpp>

#include <algorithm>

namespace foldspan::test {
namespace {

bool holds(const std::vector<Index>& set, double label) {
    return std::ranges::count(set, static_cast<Index>(label)) > 0;
}

TEST_CASE("prediction sets match their definition around scikit-learn") {
    const Dataset fat = real_data("tecator", "fat").value();
    std::vector<int> thirds;
    for (const double value : fat.observations().targets) {
        thirds.push_back((value >= 10 ? 1 : 0) + (value >= 25 ? 1 : 0));
    }
    const Dataset all = Dataset::classification(view_of(fat), thirds);
    const Dataset known = rows_where(all, [](Index row) { return row % 5 != 0; });
    const Dataset fresh = rows_where(all, [](Index row) { return row % 5 == 0; });
    for (const IntervalMethod method : {IntervalMethod::jackknife_plus, IntervalMethod::cv_plus}) {
        const PredictedRows rows =
            predict(known, plsda({.components = 6}), view_of(fresh), {.intervals = {0.9, method, 172}});
        std::vector<double> members;
        for (const std::vector<Index>& set : rows.sets) {
            for (const double label : {0, 1, 2}) {
                members.push_back(holds(set, label) ? 1 : 0);
            }
        }
        CHECK(members == Reference("refits").numbers("sets"));
    }
}

TEST_CASE("when each row in turn is the new one, every class is covered, the hard one too") {
    // The guarantee rests on this count, which has no sampling noise. The model has hardly seen class 2.
    const Dataset train = rows_where(random_classes(90, 3, 3, 1, 1), [](Index row) { return row % 3 != 2 || row < 9; });
    const Dataset pool = random_classes(60, 3, 3, 2, 1);
    std::vector<int> covered(3);
    int right_in_hard = 0;
    for (Index held = 0; held < 60; ++held) {
        const PredictedRows rows = predict(train, ridge(), view(pool.features()[held].data(), 1, 3),
                                           {.intervals = {0.8, IntervalMethod::split},
                                            .calibration = rows_where(pool, [&](Index row) { return row != held; })});
        covered[held % 3] += holds(rows.sets[0], held % 3) ? 1 : 0;
        right_in_hard += held % 3 == 2 && rows.prediction[0] == 2 ? 1 : 0;
        CHECK(holds(rows.sets[0], rows.prediction[0]));
    }
    CHECK(std::ranges::min(covered) == 16);
    CHECK(right_in_hard < 5);
}

TEST_CASE("a class with too few units for the level is in every set, with a warning") {
    const Dataset data = rows_where(random_classes(90, 3, 3, 1, 6), [](Index row) { return row % 3 != 2 || row < 15; });
    const PredictedRows rows = predict(data, plsda({.components = 2}), view_of(data), {.intervals = {0.9}});
    CHECK(std::ranges::all_of(rows.sets, [](const auto& set) { return holds(set, 2); }));
    CHECK_FALSE(holds(rows.sets[0], 1));
    CHECK_CONTAINS(rows.warnings.at(0), "9 are needed");
}

TEST_CASE("sets on shared work equal those of plain refits") {
    const Dataset data = random_classes(48, 60, 3, 2);
    for (const IntervalMethod method :
         {IntervalMethod::cv_plus, IntervalMethod::jackknife_plus, IntervalMethod::split}) {
        const Model model = with_prediction_intervals(plsda({.components = 3}), {0.6, method, 4});
        for_each_split(data, Bootstrap{2}, 0, [&](std::size_t /*repeat*/, std::size_t /*fold*/, const Split& split) {
            const auto predictions = [&](auto make) {
                std::vector<double> out(6 * split.test.size());
                Job job{.split = &split, .context = {Random(3)}, .out = {out.data(), split.test.size(), 6}};
                make(Preparation{.features = data.features(), .classes = 3, .candidates = {&model, 1}})
                    ->predict(data.observations().labels(), {&job, 1});
                CHECK(job.failure == "");
                return out;
            };
            CHECK(max_difference(predictions(prepare), predictions(prepare_plain)) < 1e-8);
        });
    }
}

TEST_CASE("a run scores the coverage and size of sets, keeps all other scores, and resumes") {
    const Dataset data = random_classes(90, 5, 3, 3, 1.5);
    for (const char* spec : {"plsda(components=2)", "forest(trees=5)"}) {
        const Model model = with_prediction_intervals(parse_model(spec), {0.9});
        double covered = 0;
        double size = 0;
        const TempFolder folder;
        Options options{.checkpoint = folder.path()};
        options.on_predictions = [&](const SplitPredictions& split) {
            for (std::size_t row = 0; row < split.rows.size(); ++row) {
                const auto members = split.scored.outputs[row].last(3);
                covered += members[static_cast<std::size_t>(split.scored.truth[row])] / 180;
                size += (members[0] + members[1] + members[2]) / 180;
            }
        };
        const Result result = evaluate(data, {model}, KFold{5, 2}, options);
        const ModelResult& wrapped = result.models[0];
        CHECK(difference(wrapped.metric("set_coverage").estimate, covered) < 1e-12);
        CHECK(difference(wrapped.metric("set_size").estimate, size) < 1e-12);
        CHECK(wrapped.metric("set_coverage").low < covered);
        CHECK(wrapped.metric("set_size").high > size);
        const ModelResult plain = evaluate(data, {parse_model(spec)}, KFold{5, 2}).models[0];
        CHECK(wrapped.confusion == plain.confusion);
        CHECK(difference(wrapped.metric("auc").high, plain.metric("auc").high) < 1e-10);
        const Result resumed = evaluate(data, {model}, KFold{5, 2}, options);
        CHECK(resumed.run.splits_computed == 0);
        CHECK(numbers_of(resumed) == numbers_of(result));
    }
}

}  // namespace
}  // namespace foldspan::test
