#include "support/runs.hpp"

#include <foldspan/fit.hpp>
#include <foldspan/linear.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>

namespace foldspan::test {
namespace {

FitOptions by(IntervalMethod method, double level = 0.9) { return {.intervals = {level, method}}; }

TEST_CASE("a fitted model predicts the same bits from any view, for one row or many, and from many threads") {
    const Dataset data = random_classes(40, 7, 3, 1);
    // These values are exact as floats too.
    Matrix rows(600, 7);
    std::vector<float> by_columns(std::size_t{600} * 7);
    Random random(2);
    for (std::size_t cell = 0; cell < by_columns.size(); ++cell) {
        rows[cell % 600][cell / 600] = by_columns[cell] = static_cast<float>(resample::normal(random));
    }
    for (const char* spec : {"snv | plsda(components=3)", "pca(components=3) | forest(trees=3)"}) {
        const FittedModel model = fit(data, parse_model(spec));
        const PredictedRows all = model.predict(view_of(rows.view()));
        const PredictedRows strided = model.predict(view(by_columns.data(), 600, 7, Layout::column_major));
        CHECK(strided.scores == all.scores);
        std::atomic<int> differing = 0;
        std::vector<std::jthread> threads;
        threads.reserve(4);
        for (std::size_t first = 0; first < 4; ++first) {
            threads.emplace_back([&, first] {
                for (std::size_t row = first; row < 600; row += 4) {
                    const PredictedRows one = model.predict(view(rows[row].data(), 1, 7));
                    const bool same = std::ranges::equal(one.scores, std::span(all.scores).subspan(3 * row, 3)) &&
                                      one.sets[0] == all.sets[row] && one.flags[0] == all.flags[row];
                    differing += same ? 0 : 1;
                }
            });
        }
        threads.clear();
        CHECK(differing == 0);
    }
}

TEST_CASE("a fitted model refuses rows with other columns") {
    const FeatureColumns columns{.names = {"a", "900", "902"}, .positions = {undefined, 900, 902}};
    const FittedModel model = fit(random_values(30, 3, 1).with_columns(columns), ridge());
    std::vector<double> row{1, 2, 3};
    const MatrixView one = view(row.data(), 1, 3);
    CHECK(model.predict(one, columns).prediction == model.predict(one).prediction);
    CHECK(model.predict(one, {{"a", "900 nm", "902 nm"}, columns.positions}).prediction.size() == 1);
    CHECK_ERROR(model.predict(view(row.data(), 1, 2)), "they have 2 features, but the training data has 3");
    CHECK_ERROR(model.predict(one, {.names = {"a", "902", "900"}}), "column 1 (counted from 0) is '902', but '900'");
    CHECK_ERROR(model.predict(one, {.positions = {undefined, 900, 904}}), "at 904 on the axis, but at 902");
    row[1] = HUGE_VAL;
    CHECK_ERROR(model.predict(one), "row 0, column 1 is infinite");
}

TEST_CASE("a value that a step cannot take is named by its place among all new rows") {
    const Dataset data = random_values(30, 2, 1).with_columns({.names = {"a", "b"}});
    Matrix rows(400, 2);
    rows[5][0] = rows[5][1] = undefined;
    rows[300][1] = -20;
    CHECK_ERROR(fit(data, parse_model("log(offset=10) | ridge(alpha=1)")).predict(view_of(rows.view())),
                "row 300 (counted from 0), column 'b' is -20");
    rows[300][0] = -20;
    CHECK_ERROR(fit(data, parse_model("select(k=1) | log(offset=10) | ridge(alpha=1)")).predict(view_of(rows.view())),
                "a value in row 300");
}

TEST_CASE("the final fit's tuning hardly depends on the seed") {
    const Dataset data = rows_where(real_data("tecator", "fat").value(), [](Index row) { return row % 3 == 0; });
    std::set<std::string> final_choices;
    std::set<std::string> single_choices;
    const Model model = parse_model("pls(components=1..15)");
    const std::vector<Index> counts(data.features().rows, 1);
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        final_choices.insert(fit(data, model, {.intervals = {.method = IntervalMethod::none}, .seed = seed})
                                 .summary()
                                 .choices.at(0)
                                 .value);
        Context context{Random(seed)};
        static_cast<void>(model.learner().fit({data.observations().labels(), data.features(), counts}, context));
        single_choices.insert(context.notes.choices.at(0).value);
    }
    CHECK(final_choices.size() == 1);
    CHECK(single_choices.size() > 2);
}

TEST_CASE("predict() gives what a fitted model does, and intervals change no prediction") {
    for (const Dataset& data : {random_values(25, 40, 1), random_classes(36, 40, 3, 2)}) {
        const Dataset fresh = random_values(6, 40, 3);
        const Model model = parse_model("scale | ridge(alpha=[1,100])");
        const PredictedRows alone = fit(data, model, by(IntervalMethod::none)).predict(view_of(fresh));
        CHECK(std::isnan(alone.low[0]));
        CHECK(std::ranges::all_of(alone.sets, &std::vector<Index>::empty));
        for (const IntervalMethod method : {IntervalMethod::cv_plus, IntervalMethod::jackknife_plus}) {
            const PredictedRows kept = fit(data, model, by(method, 0.8)).predict(view_of(fresh));
            const PredictedRows direct = predict(data, model, view_of(fresh), by(method, 0.8));
            CHECK(direct.prediction == alone.prediction);
            CHECK(kept.prediction == alone.prediction);
            CHECK(direct.scores == kept.scores);
            CHECK(direct.sets == kept.sets);
            CHECK(direct.flags == kept.flags);
            CHECK(max_difference(direct.low, kept.low) < 1e-9);
        }
    }
}

TEST_CASE("a fit is the same on any number of threads") {
    const Dataset data = random_classes(40, 12, 2, 1);
    const auto saved = [&](std::size_t threads) {
        std::ostringstream text;
        fit(data, parse_model("forest(trees=3,max_depth=[1,2])"), {.threads = threads}).save(text);
        return text.str();
    };
    CHECK(saved(1) == saved(3));
}

TEST_CASE("calls into a model that is not thread-safe never overlap") {
    std::atomic<int> running = 0;
    std::atomic<int> overlaps = 0;
    const auto work = [&] {
        overlaps += ++running > 1 ? 1 : 0;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        --running;
    };
    const Model model = make_model({.identity = "serial", .regression = Output::values, .thread_safe = false},
                                   [&](const Training& /*training*/, Context& /*context*/) -> Predictor {
                                       work();
                                       return [&](Rows /*features*/, MutableRows out) {
                                           work();
                                           std::fill_n(out.data, out.rows, 0.0);
                                       };
                                   });
    const Dataset fresh = random_values(1500, 2, 2);
    CHECK(predict(random_values(30, 2, 1), model, view_of(fresh), {.threads = 4}).prediction.size() == 1500);
    CHECK(overlaps == 0);
}

TEST_CASE("the leader is refitted with its score, and with the intervals that were evaluated") {
    const Dataset data = random_values(60, 4, 1);
    const std::vector models{baseline(),
                             with_prediction_intervals(ridge().named("mine"), {0.8, IntervalMethod::split})};
    const Result result = evaluate(data, models, KFold{5, 2}, {.statistics = {.metric = "mae"}});
    const FitSummary summary = fit_leader(data, models, result).summary();
    CHECK(summary.name == "mine");
    CHECK(summary.method == IntervalMethod::split);
    CHECK(summary.level == 0.8);
    CHECK(summary.data.checksum == result.data.checksum);
    const Validation validation = summary.validation.value_or(Validation{});
    CHECK(validation.metric == "mae");
    CHECK(validation.score.high == result.models[1].metric("mae").high);
    CHECK(validation.corrected.value_or(Estimate{}).low == result.winner.value_or(Winner{}).low);
    CHECK(validation.models == 2);

    CHECK_ERROR(fit_leader(random_values(60, 4, 2), models, result), "comes from other data");
    CHECK_ERROR(fit_leader(data, {baseline()}, result), "the leader is 'mine'");
    CHECK_ERROR(fit_leader(data, models, {}), "no leader");
    const Result alone = evaluate(data, {baseline()}, KFold{5, 2});
    CHECK_CONTAINS(fit_leader(data, {baseline()}, alone).summary().warnings.at(0), "predicts the same for every row");
}

TEST_CASE("after forward splits, no inner fit of the leader trains on rows later than those it holds out") {
    const Dataset data = random_values(40, 2, 1);
    std::atomic<int> scattered = 0;
    const Model model = mean_model("mean", [&](const Training& training, Context& /*context*/) {
        scattered += training.rows.empty() || std::ranges::max(training.rows) + 1 == training.rows.size() ? 0 : 1;
    });
    static_cast<void>(fit_leader(data, {model}, evaluate(data, {model}, Forward{3})));
    CHECK(scattered == 0);
    static_cast<void>(fit_leader(data, {model}, evaluate(data, {model}, KFold{3, 1})));
    CHECK(scattered > 3);
}

TEST_CASE("the leader's inner fits keep the gap in time that validated it") {
    const Dataset data = random_values(60, 2, 1);
    std::set<std::size_t> sizes;
    std::mutex mutex;
    const Model model = mean_model("mean", [&](const Training& training, Context& /*context*/) {
        const std::scoped_lock lock(mutex);
        sizes.insert(training.features.rows);
    });
    const auto sizes_after = [&](const Forward& plan) {
        const Result result = evaluate(data, {model}, plan);
        sizes.clear();
        static_cast<void>(fit_leader(data, {model}, result, {.intervals = {.method = IntervalMethod::split}}));
        return sizes;
    };
    // The rows are one apart in time, so these two gaps leave out the same rows.
    const std::set<std::size_t> by_rows = sizes_after({.blocks = 3, .gap = 3});
    CHECK(sizes_after({.blocks = 3, .time_gap = 3.5}) == by_rows);
    CHECK(sizes_after({.blocks = 3}) != by_rows);
}

TEST_CASE("a group's answer is its mean, with what half of its rows hold, and its worst flag") {
    using enum RowFlag;
    const PredictedRows values{.prediction = {1, 10, 2, 6, undefined, undefined},
                               .low = {0, 9, 1, 5, undefined, undefined},
                               .high = {2, 11, 3, 7, undefined, undefined},
                               .flags = {none, none, unlike_training, none, missing_values, missing_values},
                               .rows = {0, 1, 2, 3, 4, 5},
                               .distances = {0.5, 0.2, 3, 0.1, undefined, undefined}};
    const PredictedRows merged = by_group(values, {"a", "b", "a", "a", "b", "c"});
    CHECK(max_difference(merged.prediction, std::vector{3.0, 10.0, undefined}) == 0);
    CHECK(max_difference(merged.low, std::vector{1.0, 9.0, undefined}) == 0);
    CHECK(max_difference(merged.high, std::vector{3.0, 11.0, undefined}) == 0);
    CHECK(merged.flags == std::vector{unlike_training, missing_values, missing_values});
    CHECK(merged.rows == std::vector<Index>{0, 1, 5});
    CHECK(max_difference(merged.distances, std::vector{3.0, 0.2, undefined}) == 0);
    CHECK_ERROR(by_group(values, {"a"}), "6 predictions but 1 group label");
    CHECK_ERROR(by_group(values, {"a", "b", "", "a", "b", "c"}), "new row 2");

    const PredictedRows classes{.prediction = {0, 1, 1},
                                .low = std::vector(3, undefined),
                                .high = std::vector(3, undefined),
                                .flags = {none, none, none},
                                .rows = {0, 1, 2},
                                .classes = {"x", "y", "z"},
                                .scores = {9, 0, 0, 0, 3, 0, 0, 3, 3},
                                .sets = {{0}, {1}, {1, 2}},
                                .distances = {0, 0, 0}};
    const PredictedRows one = by_group(classes, {"a", "a", "a"});
    CHECK(one.scores == std::vector<double>{3, 2, 1});
    CHECK(one.prediction == std::vector<double>{0});
    CHECK(one.sets.at(0) == std::vector<Index>{0, 1});
}

}  // namespace
}  // namespace foldspan::test
