#include "support/runs.hpp"

#include <foldspan/linear.hpp>
#include <foldspan/spec.hpp>
#include <foldspan/trees.hpp>

#include <atomic>

using namespace foldspan;
using namespace foldspan::test;
namespace fs = std::filesystem;

namespace {

const Dataset& values() {
    static const Dataset data = random_values(30, 40, 1);
    return data;
}

Model counting(std::atomic<std::size_t>& fits, const std::string& identity = "counted") {
    return mean_model(identity, [&fits](const Training&, Context&) { ++fits; });
}

void run_shards(const std::vector<Model>& models, const Plan& plan, const Options& options, std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) {
        evaluate_shard(values(), models, plan, options, {index, count});
    }
}

}  // namespace

TEST_CASE("every plan resumes after a stop, and merges from 7 shards, to the same bytes") {
    const auto halves = [](std::size_t /*repeat*/, std::size_t fold) {
        Split split;
        for (Index row = 0; row < 30; ++row) {
            (row % 3 == fold ? split.test : split.train).push_back(row);
        }
        split.counts.assign(split.train.size(), 1);
        return split;
    };
    const std::vector<std::pair<Plan, std::string>> cases{{KFold{5, 3}, ""},
                                                          {KFold{3, 4}, "nested-cv"},
                                                          {Holdout{0.2, 5}, "conservative-z"},
                                                          {Bootstrap{20}, ""},
                                                          {LeaveOneOut{}, ""},
                                                          {Holdout{0.3, 6}, ""},
                                                          {Forward{4, 1}, ""},
                                                          {CustomSplits{{3, 2}, halves}, ""},
                                                          {TestSet{random_values(12, 40, 2), 6}, ""}};
    for (const auto& [plan, interval] : cases) {
        CAPTURE(plan.index());
        std::stop_source stop;
        std::atomic<int> fits_left = 1'000'000;
        const Model stopper = mean_model("stopper", [&](const Training&, Context&) {
            if (--fits_left == 0) {
                stop.request_stop();
            }
        });
        const std::vector<Model> models{pls({.components = 3}), stopper, forest({.trees = 3})};
        Options options{.statistics = {.interval = interval}, .permutations = 4, .train_scores = true, .threads = 2};
        std::string predictions;
        const std::string whole =
            numbers_of(evaluate(values(), models, plan, logging_predictions(options, predictions)));

        const TempFolder folder;
        std::string resumed_predictions;
        options = logging_predictions(options, resumed_predictions);
        options.checkpoint = folder.path("resumed");
        options.stop = stop.get_token();
        fits_left = 9;
        CHECK_THROWS_AS(evaluate(values(), models, plan, options), Stopped);
        options.stop = {};
        resumed_predictions.clear();
        const Result resumed = evaluate(values(), models, plan, options);
        CHECK(resumed.run.splits_reused > 0);
        CHECK(resumed.run.splits_computed > 0);
        CHECK(numbers_of(resumed) == whole);
        CHECK((resumed_predictions == predictions));

        options.checkpoint = folder.path("shards");
        resumed_predictions.clear();
        run_shards(models, plan, options, 7);
        CHECK(numbers_of(merge({options.checkpoint}, {.on_predictions = options.on_predictions})) == whole);
        CHECK((resumed_predictions == predictions));
    }
}

TEST_CASE("more replicates, or one more model, computes only what is missing") {
    const TempFolder folder;
    const Options options{.checkpoint = folder.path("saved")};
    std::atomic<std::size_t> fits = 0;
    std::vector<Model> models{ridge(), pls({.components = 4}), counting(fits)};
    evaluate(values(), models, Bootstrap{1000}, options);
    fits = 0;
    const Result extended = evaluate(values(), models, Bootstrap{3000}, options);
    // One stored fit is made again, to see that the model is still the same.
    CHECK(fits == 2000 + 1);
    CHECK(extended.run.splits_reused == 3000);
    CHECK(extended.run.splits_computed == 6000);
    CHECK(numbers_of(extended) == numbers_of(evaluate(values(), models, Bootstrap{3000})));

    models.insert(models.begin(), baseline());
    fits = 0;
    const Result fewer = evaluate(values(), models, Bootstrap{50}, options);
    CHECK(fits == 1);
    CHECK(fewer.run.splits_computed == 50);
    CHECK(numbers_of(fewer) == numbers_of(evaluate(values(), models, Bootstrap{50})));
}

TEST_CASE("more repeats redo the permutations, and another level or name redoes nothing") {
    const TempFolder folder;
    Options options{.permutations = 3, .checkpoint = folder.path()};
    evaluate(values(), {ridge()}, KFold{5, 1}, options);
    const Result more = evaluate(values(), {ridge()}, KFold{5, 6}, options);
    CHECK(more.run.splits_reused == 5);
    CHECK(numbers_of(more) == numbers_of(evaluate(values(), {ridge()}, KFold{5, 6}, {.permutations = 3})));
    options.statistics.level = 0.8;
    CHECK(evaluate(values(), {ridge().named("mine")}, KFold{5, 6}, options).run.splits_computed == 0);
}

TEST_CASE("predictions that an earlier run did not store are computed again") {
    const TempFolder folder;
    const Options options{.checkpoint = folder.path()};
    const KFold plan{2, 60};
    evaluate(values(), {ridge()}, plan, options);
    std::string expected;
    std::string got;
    CHECK_ERROR(merge({folder.path()}, {.on_predictions = logging_predictions({}, got).on_predictions}),
                "no predictions from shard 0 of 1");
    evaluate(values(), {ridge()}, plan, logging_predictions({}, expected));
    const Result result = evaluate(values(), {ridge()}, plan, logging_predictions(options, got));
    CHECK((result.run.splits_computed > 0 && result.run.splits_reused > 0));
    CHECK((got == expected));
}

TEST_CASE("the checkpoint of another run is refused by name, and left untouched") {
    const TempFolder folder;
    const Options options{.checkpoint = folder.path()};
    evaluate(values(), {ridge()}, KFold{5, 2}, options);
    const std::string journal = folder.path("shard-0-of-1.journal");
    const std::string before = read_file(journal);
    const auto changed = [&](const std::function<void(Options&)>& change) {
        Options other = options;
        change(other);
        return error_of([&] { evaluate(values(), {ridge()}, KFold{5, 2}, other); });
    };
    CHECK_CONTAINS(changed([](Options& other) { other.statistics.seed = 4; }), "seed (0, not 4)");

    CHECK_CONTAINS(changed([](Options& other) { other.train_scores = true; }), "train scores (off, not on)");
    if (default_cpu_level() != CpuLevel::baseline) {
        CHECK_CONTAINS(changed([](Options& other) { other.cpu_level = CpuLevel::baseline; }), "CPU level");
    }
    CHECK_ERROR(evaluate(values(), {ridge()}, KFold{6, 2}, options), "plan (");
    CHECK_ERROR(evaluate(random_values(30, 40, 2), {ridge()}, KFold{5, 2}, options), "data checksum");
    CHECK_ERROR(evaluate_shard(random_values(31, 40, 1), {ridge()}, KFold{5, 2}, options, {1, 2}), "rows (30, not 31)");
    CHECK((read_file(journal) == before));
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
    CHECK_ERROR(evaluate(values(), {mean_model("").named("x")}, KFold{5, 2}, options), "identity");
}

TEST_CASE("under another main metric, only tuned models and permutations are computed again") {
    const std::vector<Model> models{ridge(), parse_model("pls(components=1..3)")};
    for (const std::size_t shards : {1U, 3U}) {
        const TempFolder folder;
        Options options{.permutations = 1, .checkpoint = folder.path()};
        run_shards(models, KFold{5, 2}, options, shards);
        options.statistics.metric = "mae";
        CHECK(forecast(values(), models, KFold{5, 2}, options).models[0].fits == 10);
        std::size_t computed = 0;
        for (std::size_t index = 0; index < shards; ++index) {
            computed += evaluate_shard(values(), models, KFold{5, 2}, options, {index, shards}).splits_computed;
        }
        CHECK(computed == 10 + 2 * 10);
        options.checkpoint.clear();
        CHECK(numbers_of(merge({folder.path()})) == numbers_of(evaluate(values(), models, KFold{5, 2}, options)));
    }
}

TEST_CASE("a caller's further metric is scored from the stored predictions, and the other splits are fitted again") {
    const Metric first{"first", Better::lower, [](const Scored& scored) { return scored.predicted.front(); }};
    for (const bool train_scores : {false, true}) {
        const TempFolder folder;
        std::atomic<std::size_t> fits = 0;
        const std::vector<Model> models{counting(fits)};
        Options options{.permutations = 1, .train_scores = train_scores, .checkpoint = folder.path()};
        evaluate(values(), models, KFold{2, 60}, options);
        options.metrics = {first};
        fits = 0;
        const Result extended = evaluate(values(), models, KFold{2, 60}, options);
        // The predictions of 50 repeats are stored, and none on training rows.
        // What is reused is tested first: by one split, or where no split is reused, by the permutation.
        CHECK(fits == (train_scores ? 120 + 120 : 20 + 1));
        options.checkpoint.clear();
        CHECK(numbers_of(extended) == numbers_of(evaluate(values(), models, KFold{2, 60}, options)));
        CHECK(numbers_of(extended) == numbers_of(merge({folder.path()}, {.metrics = {first}})));
    }
}

TEST_CASE("two live runs cannot write one shard") {
    const TempFolder folder;
    const Options options{.threads = 1, .checkpoint = folder.path()};
    Options watching = options;
    std::string refusal;
    watching.on_progress = [&](const Progress& progress) {
        if (progress.done == 0) {
            refusal = error_of([&] { evaluate_shard(values(), {ridge()}, KFold{}, options, {0, 2}); });
            evaluate_shard(values(), {ridge()}, KFold{}, options, {1, 2});
        }
    };
    evaluate_shard(values(), {ridge()}, KFold{}, watching, {0, 2});
    CHECK(refusal.find("in use by another process") != std::string::npos);
    CHECK(merge({folder.path()}).run.splits_reused == 100);
}

TEST_CASE("every shard gets an even part of every model") {
    const TempFolder folder;
    for (std::size_t index = 0; index < 7; ++index) {
        std::atomic<std::size_t> cheap = 0;
        std::atomic<std::size_t> dear = 0;
        evaluate_shard(values(), {counting(cheap, "cheap"), counting(dear, "dear")}, KFold{10, 10},
                       {.checkpoint = folder.path()}, {index, 7});
        CHECK((cheap == 14 || cheap == 15));
        CHECK((dear == 14 || dear == 15));
    }
    CHECK_ERROR(evaluate_shard(values(), {ridge()}, KFold{}, {.checkpoint = folder.path()}, {7, 7}), "no shard 7/7");
    CHECK_ERROR(evaluate_shard(values(), {ridge()}, KFold{}, {}, {0, 7}), "needs a checkpoint");
}

TEST_CASE("merge names what is missing, and refuses a mix of runs") {
    const TempFolder folder;
    const auto shard = [&](const std::string& name, Shard part, const KFold& plan = {5, 4}, std::uint64_t seed = 0) {
        evaluate_shard(values(), {ridge()}, plan, {.statistics = {.seed = seed}, .checkpoint = folder.path(name)},
                       part);
        return fs::path(folder.path(name));
    };
    CHECK_ERROR(merge({folder.path()}), "no usable checkpoint");
    CHECK_ERROR(merge({folder.path("nowhere")}), "nowhere");
    const fs::path a = shard("a", {0, 4});
    const fs::path b = shard("b", {2, 4});
    CHECK_ERROR(merge({a, b}), "missing shards 1 and 3 of 4");
    shard("a", {1, 4});
    CHECK_ERROR(merge({a, b, shard("seed", {3, 4}, {5, 4}, 1)}), "seed (1, not 0)");
    CHECK_ERROR(merge({a, b, shard("longer", {3, 4}, {5, 5})}), "splits (25, not 20)");
    shard("b", {3, 4});
    CHECK(numbers_of(merge({b, a, a})) == numbers_of(evaluate(values(), {ridge()}, KFold{5, 4})));

    const fs::path cut = b / "shard-3-of-4.journal";
    fs::resize_file(cut, fs::file_size(cut) - 1);
    CHECK_ERROR(merge({a, b}), "unfinished shard 3 of 4");
}

TEST_CASE("a run may be extended under another number of shards") {
    const TempFolder folder;
    const Options options{.checkpoint = folder.path()};
    std::atomic<std::size_t> fits = 0;
    const std::vector<Model> models{counting(fits)};
    run_shards(models, KFold{5, 4}, options, 3);
    run_shards(models, KFold{5, 6}, options, 2);
    const Result merged = merge({folder.path()});
    const Result whole = evaluate(values(), models, KFold{5, 6}, options);
    // The last three runs each test one stored fit.
    CHECK(fits == 30 + 3);
    CHECK(numbers_of(merged) == numbers_of(whole));
    CHECK(numbers_of(merged) == numbers_of(evaluate(values(), models, KFold{5, 6})));
}

TEST_CASE("a caller's metric, failures and notes survive the journal") {
    const TempFolder folder;
    const Metric rows{"rows", Better::lower,
                      [](const Scored& scored) { return static_cast<double>(scored.truth.size()); }};
    const Model moody = mean_model("moody", [](const Training&, Context& context) {
        const std::uint32_t mood = context.random.below(3);
        if (mood == 0) {
            throw Error("not today");
        }
        context.notes = {{{"mood", std::to_string(mood), mood == 2}}, {"hmm"}, 1};
    });
    const Result whole = evaluate(values(), {moody}, KFold{5, 4}, {.metrics = {rows}, .checkpoint = folder.path()});
    const Result merged = merge({folder.path()});
    CHECK(merged.models[0].failed_splits > 0);
    CHECK(merged.models[0].metric("rows").fold_mean == 6);
    CHECK(merged.run.fallbacks == 20 - merged.models[0].failed_splits);
    CHECK(numbers_of(merged) == numbers_of(whole));
}

TEST_CASE("a forecast counts the fits that are left, and writes nothing") {
    const TempFolder folder;
    const Options options{.permutations = 2, .checkpoint = folder.path("saved")};
    const Forecast fresh = forecast(values(), {ridge()}, KFold{5, 4}, options);
    CHECK(fresh.models.at(0).fits == 60);
    CHECK(fresh.models[0].seconds > 0);
    CHECK(fresh.memory >= fresh.least_memory);
    CHECK_FALSE(fs::exists(options.checkpoint));

    evaluate(values(), {ridge()}, KFold{5, 1}, options);
    const Forecast later = forecast(values(), {ridge()}, KFold{5, 4}, options);
    CHECK(later.models[0].fits == 55);
    CHECK(later.models[0].reused == 5);
    CHECK(forecast(values(), {ridge()}, KFold{5, 4}, {}, {1, 4}).models[0].fits == 5);
}
