#include "run/execution.hpp"
#include "run/memory.hpp"
#include "support/runs.hpp"

#include <foldspan/linear.hpp>
#include <foldspan/prepared.hpp>
#include <foldspan/trees.hpp>
#include <foldspan/tuning.hpp>

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <atomic>
#include <thread>

using namespace foldspan;
using namespace foldspan::test;
using namespace std::chrono_literals;

namespace {

/// Counts how many calls are under way at once.
struct Crowd {
    std::atomic<int> inside = 0;
    std::atomic<int> most = 0;

    void visit(const std::function<void()>& stay = [] { std::this_thread::sleep_for(300us); }) {
        const int now = ++inside;
        for (int seen = most; seen < now && !most.compare_exchange_weak(seen, now);) {
        }
        stay();
        --inside;
    }
};

bool comes_true(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + 20s;
    while (!condition() && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(200us);
    }
    return condition();
}

struct Script {
    std::string identity = "scripted";
    bool thread_safe = true;
    std::size_t width = 1;
    Footprint footprint{};
    std::function<void()> on_prepare = [] {};
    std::function<void(std::span<Job>)> on_predict = [](std::span<Job>) {};
    std::function<void()> on_release = [] {};
};

/// A model with shared work that predicts 0, and otherwise does as it is told.
class Scripted final : public Learner {
public:
    explicit Scripted(Script script) : script_(std::move(script)) {}

    [[nodiscard]] Traits traits() const override {
        return {.identity = script_.identity, .regression = Output::values, .thread_safe = script_.thread_safe};
    }
    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& /*training*/, Context& /*context*/) const override {
        throw Error("only the shared work may be used");
    }
    [[nodiscard]] Footprint footprint(const Preparation& /*preparation*/) const override { return script_.footprint; }
    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& /*preparation*/) const override {
        script_.on_prepare();
        return std::make_unique<Shared>(script_);
    }

private:
    struct Shared final : Prepared {
        explicit Shared(const Script& given) : script(&given) {}
        ~Shared() override { script->on_release(); }
        [[nodiscard]] std::size_t block_width() const override { return script->width; }
        void predict(const Labels& /*labels*/, std::span<Job> jobs) const override {
            script->on_predict(jobs);
            for (const Job& job : jobs) {
                std::fill_n(job.out.data, job.out.rows, 0.0);
            }
        }
        const Script* script;
    };

    Script script_;
};

Model scripted(Script script) { return Model(std::make_shared<Scripted>(std::move(script))); }

const Dataset& values() {
    static const Dataset data = random_values(40, 3, 1);
    return data;
}

}  // namespace

TEST_CASE("the JSON outside run is the same on 1, 2 and 7 threads") {
    const auto same_on_all = [](const Dataset& data, const std::vector<Model>& models, const Plan& plan) {
        std::vector<std::string> seen;
        for (const std::size_t threads : {1U, 2U, 7U}) {
            std::string log;
            const Options options{.permutations = 3, .train_scores = true, .threads = threads};
            const Result result = evaluate(data, models, plan, logging_predictions(options, log));
            CHECK(result.run.threads == threads);
            CHECK(result.models.back().failed_splits == 0);
            seen.push_back(numbers_of(result) + log);
        }
        CHECK((seen[0] == seen[1] && seen[0] == seen[2]));
    };
    const Dataset wide = random_classes(45, 70, 3, 2);
    const Dataset tall = random_values(150, 9, 3);
    for (const Plan& plan : std::vector<Plan>{KFold{5, 7}, Bootstrap{37}, Holdout{0.3, 9}, Forward{4, 1}}) {
        same_on_all(wide, {plsda({.components = 4}), forest({.trees = 5}), ridge()}, plan);
        same_on_all(tall, {pipeline({scale()}, pls({.components = 3})), boost({.trees = 4}), ridge()}, plan);
    }
    same_on_all(wide, {ridge(), plsda()}, LeaveOneOut{});
    same_on_all(tall, {ridge(), pls()}, TestSet{random_values(30, 9, 4), 11});
}

TEST_CASE("seven threads are seven, however few the cores") {
    Crowd crowd;
    const auto wait_for_all = [&](const Training&, Context&) {
        crowd.visit([&] { comes_true([&] { return crowd.most >= 7; }); });
    };
    evaluate(values(), {mean_model("waits", wait_for_all)}, KFold{7, 2}, {.threads = 7});
    CHECK(crowd.most == 7);
}

TEST_CASE("idle threads take a split's inner folds, and a permutation's splits") {
    Crowd crowd;
    const auto wait_for_three = [&] { crowd.visit([&] { comes_true([&] { return crowd.most >= 3; }); }); };
    const Model inner = mean_model("inner", [&](const Training&, Context&) { wait_for_three(); });
    evaluate(values(), {tuned({{inner}, {mean_model("other")}})}, Holdout{0.2, 1}, {.threads = 4});
    CHECK(crowd.most >= 3);

    crowd.most = 0;
    const std::vector<double>& targets = values().observations().targets;
    const Model permuted = mean_model("permuted", [&](const Training& training, Context&) {
        if (!std::ranges::equal(training.targets, training.rows, {}, {}, [&](Index row) { return targets[row]; })) {
            wait_for_three();
        }
    });
    evaluate(values(), {permuted}, KFold{5, 2}, {.permutations = 1, .threads = 4});
    CHECK(crowd.most >= 3);
}

TEST_CASE("a run is whole inside a caller's cancelled task") {
    const auto run = [] { return numbers_of(evaluate(values(), {forest({.trees = 8}), ridge()}, KFold{4, 2})); };
    std::string inside;
    tbb::task_group callers;
    callers.run_and_wait([&] {
        callers.cancel();
        inside = run();
    });
    CHECK(inside == run());
}

TEST_CASE("a model's seconds are CPU time, so sleep adds none") {
    const Model sleeps = mean_model("sleeps", [](const Training&, Context&) { std::this_thread::sleep_for(100ms); });
    const RunFacts facts = evaluate(values(), {sleeps}, KFold{4, 1}, {.threads = 4}).run;
    CHECK(facts.model_seconds.at(0) > 0);
    CHECK(facts.model_seconds.at(0) < 0.2);
}

TEST_CASE("a block is claimed ahead only while no other worker could lack one") {
    const run::RunContext context = run::plan_run(values(), {mean_model("m")}, KFold{10, 1}, {});
    run::Checkpoint none;
    run::WorkTracker tracker(context.spec, none, {.workers = 4});
    std::size_t ahead = 0;
    while (tracker.claim(0, {}, true)) {
        ++ahead;
    }
    CHECK(ahead == 3);
    CHECK(tracker.claim(0, {}, false).has_value());
}

TEST_CASE("a model that needs much memory takes no threads from the others") {
    constexpr std::size_t gibibyte = std::size_t{1} << 30U;
    const Footprint small{.shared = gibibyte, .per_call = gibibyte};
    const run::MemoryPlan plan{
        .limit = 21 * gibibyte, .threads = 8, .models = {small, small, {.per_call = 6 * gibibyte}, small}};
    const std::vector<run::Phase> phases = plan.phases();
    REQUIRE(phases.size() == 3);
    CHECK((phases[0].end == 2 && phases[0].threads == 8 && phases[0].models_at_once == 2));
    CHECK((phases[1].threads == 3 && phases[1].shared_threads == 8));
    CHECK(phases[2].threads == 8);
}

TEST_CASE("without a thread count it runs in the caller's arena") {
    Crowd crowd;
    const Model model = mean_model("m", [&](const Training&, Context&) { crowd.visit(); });
    const Result result = tbb::task_arena(1).execute([&] { return evaluate(values(), {model}, KFold{5, 2}); });
    CHECK(result.run.threads == 1);
    CHECK(crowd.most == 1);
}

TEST_CASE("studies may run side by side in a caller's parallel loop") {
    const std::string alone = numbers_of(evaluate(values(), {forest({.trees = 8})}, KFold{4, 2}));
    std::vector<std::string> together(6);
    tbb::parallel_for(std::size_t{0}, together.size(), [&](std::size_t i) {
        together[i] = numbers_of(evaluate(values(), {forest({.trees = 8})}, KFold{4, 2}));
    });
    CHECK(std::ranges::count(together, alone) == 6);
}

TEST_CASE("shared work is done once a model, permutations included") {
    std::atomic<int> prepared = 0;
    std::atomic<std::size_t> fits = 0;
    const Model model = scripted({.width = 4,
                                  .on_prepare = [&] { ++prepared; },
                                  .on_predict = [&](std::span<Job> jobs) { fits += jobs.size(); }});
    const Result result = evaluate(values(), {model}, KFold{5, 4}, {.permutations = 6, .threads = 3});
    CHECK(prepared == 1);
    CHECK(fits == 20 * 7);
    CHECK(result.run.splits_computed == 20 * 7);
}

TEST_CASE("no two calls overlap among all the models that are not thread-safe") {
    Crowd crowd;
    const auto visit = [&] { crowd.visit(); };
    Script script{
        .thread_safe = false, .on_prepare = visit, .on_predict = [&](std::span<Job>) { visit(); }, .on_release = visit};
    const Model first = scripted(script);
    const Model plain = mean_model("plain", [&](const Training&, Context&) { visit(); }, false);
    const Result result = evaluate(values(), {first, ridge(), plain, first.named("again")}, KFold{5, 4},
                                   {.permutations = 2, .train_scores = true, .threads = 5});
    CHECK(crowd.most == 1);
    CHECK(result.models[3].failed_splits == 0);
}

TEST_CASE("a model's stream depends on the seed and the split alone") {
    std::vector<std::uint64_t> draws;
    const Model model =
        mean_model("m", [&](const Training&, Context& context) { draws.push_back(context.random.next()); });
    evaluate(values(), {forest({.trees = 2}), model}, KFold{3, 2}, {.statistics = {.seed = 9}, .threads = 1});
    REQUIRE(draws.size() == 6);
    for (std::size_t split = 0; split < 6; ++split) {
        CHECK(draws[split] == Random(9, "model", split).next());
    }
}

TEST_CASE("a fit that throws fails its own split, even where it fails the whole call") {
    const auto throw_for_row_0 = [](std::span<Job> jobs) {
        for (const Job& job : jobs) {
            if (job.split->test.front() == 0) {
                throw std::runtime_error("row 0 is cursed");
            }
        }
    };
    const Model broken = scripted({.identity = "broken", .on_prepare = [] { throw std::logic_error("no licence"); }});
    const Model silent = make_model({.identity = "silent", .regression = Output::values},
                                    [](const Training&, Context&) -> Predictor { return [](Rows, MutableRows) {}; });
    const Result result =
        evaluate(values(), {scripted({.width = 8, .on_predict = throw_for_row_0}), broken, silent, ridge()},
                 LeaveOneOut{}, {.threads = 2});
    CHECK(result.models[0].failed_splits == 1);
    CHECK(result.models[0].failures.at(0).text == "row 0 is cursed");
    CHECK(result.models[1].failed_splits == 40);
    CHECK(result.models[1].failures.at(0).text == "no licence");
    CHECK(result.models[2].failed_splits == 40);
    CHECK(result.models[3].failed_splits == 0);
}

TEST_CASE("progress rises to the total, and predictions come in order") {
    std::vector<Progress> steps;
    std::vector<std::pair<std::string, std::size_t>> order;
    const Model uneven = mean_model(
        "a", [](const Training&, Context& context) { std::this_thread::sleep_for(context.random.below(600) * 1us); });
    const Options options{
        .threads = 4,
        .on_progress = [&](const Progress& progress) { steps.push_back(progress); },
        .on_predictions =
            [&](const SplitPredictions& split) { order.emplace_back(split.model, split.repeat * 5 + split.fold); }};
    evaluate(values(), {uneven, mean_model("b")}, KFold{5, 8}, options);
    CHECK(std::ranges::is_sorted(steps, {}, &Progress::done));
    CHECK(steps.front().done == 0);
    CHECK((steps.back().done == 80 && steps.back().total == 80));
    CHECK(order.size() == 80);
    CHECK(std::ranges::is_sorted(order));
}

TEST_CASE("a stop request, or a callback's exception, reaches the fits under way") {
    std::stop_source stop;
    std::atomic<int> fits = 0;
    std::atomic<bool> heard = true;
    const Model waits = mean_model("waits", [&](const Training&, Context& context) {
        if (++fits > 3) {
            stop.request_stop();
            heard = comes_true([&] { return context.stop.stop_requested(); });
        }
    });
    CHECK_THROWS_AS(evaluate(values(), {waits}, Bootstrap{5000}, {.threads = 2, .stop = stop.get_token()}), Stopped);
    CHECK(heard);
    CHECK(fits <= 5);

    const Options throwing{.threads = 2,
                           .on_predictions = [](const SplitPredictions&) { throw std::range_error("full"); }};
    CHECK_THROWS_AS(evaluate(values(), {ridge()}, Bootstrap{5000}, throwing), std::range_error);
}

TEST_CASE("the memory limit bounds the fits in flight, and changes no number") {
    constexpr std::size_t gibibyte = std::size_t{1} << 30U;
    Crowd fitting;
    std::atomic<int> shared = 0;
    std::atomic<int> most_shared = 0;
    const Model model = scripted({.footprint = {.shared = 10 * gibibyte, .per_call = gibibyte},
                                  .on_prepare = [&] { most_shared = std::max(most_shared.load(), ++shared); },
                                  .on_predict = [&](std::span<Job>) { fitting.visit(); },
                                  .on_release = [&] { --shared; }});
    const std::vector<Model> models{model, model.named("b"), ridge()};
    const Result bounded = evaluate(values(), models, KFold{5, 6}, {.threads = 6, .memory = 25 * gibibyte / 2});
    CHECK(fitting.most <= 2);
    CHECK(most_shared == 1);
    CHECK(numbers_of(bounded) == numbers_of(evaluate(values(), models, KFold{5, 6}, {.threads = 6})));
    CHECK_ERROR(evaluate(values(), models, KFold{}, {.memory = 11 * gibibyte}),
                "needs at least 12 GiB of memory, and the limit is 11 GiB");
}

TEST_CASE("results do not pile up behind a slow split") {
    // Each split's predictions take 0.2 MB, so the 8 MiB that may wait are some 40 splits.
    const Dataset data = random_values(20000, 1, 5);
    const run::RunContext context = run::plan_run(data, {mean_model("m")}, Holdout{0.5, 400}, {});
    run::Checkpoint none;
    run::WorkTracker tracker(context.spec, none, {.workers = 2, .on_predictions = [](const SplitPredictions&) {}});
    const auto filled = [](run::Block block) {
        for (run::Entry& entry : block.entries) {
            entry.outcome.held_out = {std::vector<Index>(10000), std::vector<double>(10000),
                                      std::vector<double>(10000)};
        }
        return block;
    };
    run::Block slow = *tracker.claim(0, {}, false);
    std::size_t ahead = 0;
    while (const std::optional<run::Block> block = tracker.claim(0, {}, false)) {
        ahead += block->entries.size();
        tracker.deliver(filled(*block));
        tracker.gather();
    }
    CHECK(ahead < 50);
    CHECK(tracker.has_work(0));
    tracker.deliver(filled(std::move(slow)));
    tracker.gather();
    CHECK(tracker.claim(0, {}, false).has_value());
}

TEST_CASE("train scores count the copies of a bootstrapped row") {
    // The mean's squared error on its own rows is their variance.
    std::vector<double> expected;
    for_each_split(values(), Bootstrap{5}, 0, [&](std::size_t, std::size_t, const Split& split) {
        double sum = 0;
        double squares = 0;
        for (std::size_t i = 0; i < split.train.size(); ++i) {
            const double target = values().observations().targets[split.train[i]];
            sum += split.counts[i] * target;
            squares += split.counts[i] * target * target;
        }
        expected.push_back(squares / 40 - sum * sum / 1600);
    });
    const Result result = evaluate(values(), {mean_model("m")}, Bootstrap{5}, {.train_scores = true});
    CHECK(max_difference(result.models[0].metric("mse").train_per_split, expected) < 1e-12);
}

TEST_CASE("bad requests are refused before any fit") {
    CHECK_ERROR(evaluate(values(), {}), "no model");
    CHECK_ERROR(evaluate(values(), {ridge().named("x"), pls().named("x")}), "two models are named 'x'");
    CHECK_ERROR(evaluate(values(), {ridge()}, KFold{}, {.threads = 1'000'000}), "too many");
}

TEST_CASE("train scores cost no second fit, and a model that fails on its training rows keeps its held-out score") {
    const Dataset data = random_values(12, 2, 1);
    std::atomic<int> fits = 0;
    const Result result = evaluate(data, {mean_model("mean", [&](const Training&, Context&) { ++fits; })}, KFold{3, 1},
                                   {.train_scores = true});
    CHECK(fits == 3);
    // The mean explains none of the variance of the rows that it came from.
    CHECK(max_difference(result.models[0].metric("r2").train_per_split, std::vector<double>(3)) < 1e-12);

    const Model few_rows =
        make_model({.identity = "few", .regression = Output::values}, [](const Training&, Context&) -> Predictor {
            return [](Rows features, MutableRows out) {
                std::fill_n(out.data, out.rows, features.rows <= 4 ? 0 : throw Error("too many"));
            };
        });
    const Result partly = evaluate(data, {few_rows}, KFold{3, 1}, {.train_scores = true});
    CHECK(partly.models[0].failed_splits == 0);
    CHECK_CONTAINS(partly.warnings.back(), "on 3 of 3 splits: no train score: too many");
}

TEST_CASE("the time that is left goes by each model's own pace") {
    const run::RunContext context =
        run::plan_run(random_values(20, 2, 1), {mean_model("slow"), mean_model("quick")}, KFold{5, 4}, {});
    run::Checkpoint none;
    Progress last;
    run::WorkTracker tracker(context.spec, none,
                             {.shard = Shard{}, .workers = 2, .on_progress = [&](const Progress& now) { last = now; }});
    const auto finish_one = [&](std::size_t model, double seconds) {
        run::Block block = tracker.claim(model, {}, false).value();
        block.seconds = seconds;
        tracker.deliver(std::move(block));
        tracker.gather();
    };
    finish_one(0, 100);
    CHECK(last.lower_bound);
    CHECK(last.seconds_left == 19 * 100.0 / 2);
    finish_one(1, 1);
    CHECK_FALSE(last.lower_bound);
    CHECK(last.seconds_left == 19 * 101.0 / 2);
}
