#include "metrics/scorer.hpp"
#include "models/compose/adjusted.hpp"
#include "models/compose/selection.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/trial.hpp"

#include <foldspan/linear.hpp>
#include <foldspan/spec.hpp>
#include <foldspan/tuning.hpp>

#include <mutex>
#include <numeric>
#include <set>

namespace foldspan::test {
namespace {

using Texts = std::vector<std::string>;

/// Predicts one number, after showing its training rows to `inspect`.
Model guessing(double guess, const std::function<void(const Training&)>& inspect = {}) {
    const Traits traits{.identity = "guess " + std::to_string(static_cast<int>(guess)), .regression = Output::values};
    return make_model(traits, [=](const Training& training, Context& /*context*/) {
        if (inspect) {
            inspect(training);
        }
        return [guess](Rows /*features*/, MutableRows out) { std::fill_n(out.data, out.rows, guess); };
    });
}

Model failing() {
    return guessing(0, [](const Training& /*training*/) { throw Error("no luck"); });
}

/// The feature and the target of row i are i.
Dataset counting(std::size_t rows) {
    Matrix features(rows, 1);
    std::vector<double> targets(rows);
    std::iota(features.data(), features.data() + rows, 0.0);
    std::iota(targets.begin(), targets.end(), 0.0);
    return values_of(std::move(features), std::move(targets));
}

/// Notes the size of each call that its fast path gets.
class Blocked final : public Learner {
public:
    explicit Blocked(std::vector<std::size_t>& calls) : calls_(&calls) {}

    [[nodiscard]] Traits traits() const override { return {.identity = "blocked", .regression = Output::values}; }
    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& /*training*/, Context& /*context*/) const override {
        return nullptr;
    }
    [[nodiscard]] bool shares_work_with(const Learner& /*other*/) const override { return true; }
    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        return preparation.steps.empty() ? std::make_unique<Path>(calls_) : nullptr;
    }

private:
    struct Path final : Prepared {
        explicit Path(std::vector<std::size_t>* sizes) : calls(sizes) {}
        [[nodiscard]] std::size_t block_width() const override { return 8; }
        void predict(const Labels& /*labels*/, std::span<Job> jobs) const override { calls->push_back(jobs.size()); }
        std::vector<std::size_t>* calls;
    };

    std::vector<std::size_t>* calls_;
};

double accuracy_of(const Trial& trial, const Dataset& data, const std::vector<Split>& splits) {
    const std::size_t classes = data.observations().classes.size();
    const auto predicted =
        metrics::predicted_from({trial.outputs.data(), trial.outputs.size() / classes, classes}, Output::scores);
    std::size_t next = 0;
    double right = 0;
    for (const Split& split : splits) {
        for (const Index row : split.test) {
            right += predicted[next++] == data.observations().targets[row] ? 1 : 0;
        }
    }
    return right / static_cast<double>(next);
}

}  // namespace

TEST_CASE("a tie in tuning goes to the simpler candidate") {
    const auto best = [](const std::vector<models::Standing>& standings, Better better) {
        return models::best_of(standings, better);
    };
    CHECK(best({{1, .3}, {1, .1}, {1, .1}, {1, .2}}, Better::lower) == 1);
    CHECK(best({{1, .1 + .2}, {1, .3}}, Better::lower) == 0);
    CHECK(best({{1, .3}, {1, .3001}}, Better::higher) == 1);
    CHECK(best({{1, -2}, {1, .5}, {1, -.5}}, Better::nearer_zero) == 1);
    CHECK(best({{1, HUGE_VAL}, {1, HUGE_VAL}}, Better::lower) == 0);
    CHECK(best({{1, 1}, {5, 3}}, Better::higher) == 1);
    CHECK_FALSE(best({{0, 0}}, Better::higher));

    const Dataset separate = random_classes(40, 2, 2, 1, 50);
    const auto splits = splits_of(separate, Holdout{.repeats = 1});
    const Trial by_components = try_out(parse_model("plsda"), separate, splits);
    CHECK(by_components.chosen() == Texts{"components=1"});
    CHECK_FALSE(by_components.choices.at(0).on_edge);
    const Trial by_alpha = try_out(parse_model("ridge(alpha=[0.01,1,0.1])"), separate, splits);
    CHECK(by_alpha.chosen() == Texts{"alpha=1"});
    CHECK(by_alpha.choices.at(0).on_edge);
}

TEST_CASE("a wrapper on shared work chooses and predicts as its plain fit, whatever jobs share its call") {
    std::vector<int> pairs(48);
    for (std::size_t row = 0; row < pairs.size(); ++row) {
        pairs[row] = static_cast<int>(row / 6 * 3 + row % 3);
    }
    for (const std::size_t cols : {std::size_t{9}, std::size_t{70}}) {
        const Dataset data = random_classes(pairs.size(), cols, 3, cols).grouped_by(pairs);
        std::vector<Split> splits = splits_of(data, KFold{.folds = 3, .repeats = 1});
        std::ranges::move(splits_of(data, Bootstrap{3}), std::back_inserter(splits));
        for (const char* spec :
             {"plsda(components=1..6)", "ridge", "snv | scale | ridge(alpha=[1,100],balance=[false,true])",
              "select(k=[3,8]) | plsda(components=1..3,probability=true)", "pca(components=2..4) | ridge(alpha=1)",
              "savgol(window=[3,5],order=1) | msc | forest(trees=[3,6],min_leaf=[1,4])"}) {
            CAPTURE(std::string(spec));
            const Model model = parse_model(spec);
            const Trial fast = try_out(model, data, splits);
            const Trial plain = try_out(model, data, splits, {.plain = true});
            CHECK(fast.failures.empty());
            CHECK(fast.chosen() == plain.chosen());
            CHECK(max_difference(fast.outputs, plain.outputs) < 1e-6);
            const Trial last = try_out(model, data, {&splits.back(), 1}, {.first_stream = splits.size() - 1});
            CHECK(max_difference(last.outputs, std::span(fast.outputs).last(last.outputs.size())) == 0);
        }
    }
}

TEST_CASE("held-out targets and other held-out rows never reach a tuned pipeline") {
    const Dataset data = random_classes(40, 60, 2, 3);
    const std::vector<Split> splits = splits_of(data, Holdout{.test_share = 0.3, .repeats = 1});
    std::vector<Index> all(40);
    std::iota(all.begin(), all.end(), Index{0});
    Matrix features = gather(data.features(), all);
    Observations altered = data.observations();
    for (const Index row : splits[0].test) {
        altered.targets[row] = 1 - altered.targets[row];
        if (row != splits[0].test.front()) {
            std::ranges::fill(features[row], 7.0);
        }
    }
    for (const char* spec :
         {"scale | plsda(probability=true)", "msc | select(k=[5,20]) | pca(components=2..3) | ridge"}) {
        const Trial before = try_out(parse_model(spec), data, splits);
        const Trial after = try_out(parse_model(spec), features.view(), altered.labels(), splits);
        CHECK(before.chosen() == after.chosen());
        CHECK(max_difference(std::span(before.outputs).first(2), std::span(after.outputs).first(2)) < 1e-7);
    }
}

TEST_CASE("selecting features does not find a signal in pure noise") {
    const Model model = parse_model("select(k=20) | plsda");
    double honest = 0;
    double leaky = 0;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        const Dataset noise = random_classes(60, 5000, 2, seed, 0);
        const std::vector<Split> splits = splits_of(noise, KFold{.folds = 10, .repeats = 1}, seed);
        honest += accuracy_of(try_out(model, noise, splits), noise, splits) / 20;

        const Labels labels = noise.observations().labels();
        const std::vector<Index> counts(60, 1);
        Context context;
        Matrix picked(60, 20);
        select_best(20)
            ->fit({labels, noise.features(), counts}, context)
            ->apply(noise.features(), picked.mutable_view());
        leaky += accuracy_of(try_out(parse_model("plsda"), picked.view(), labels, splits), noise, splits) / 20;
    }
    MESSAGE("accuracy on noise: ", honest, "; with the selection outside the folds: ", leaky);
    CHECK(difference(honest, 0.5) <= 0.05);
    CHECK(leaky > 0.85);
}

TEST_CASE("inner fits keep groups and bootstrap copies whole, and train on the past") {
    std::vector<std::multiset<double>> seen;
    std::mutex mutex;
    const auto note = [&](const Training& training) {
        const std::scoped_lock lock(mutex);
        seen.emplace_back(training.targets.begin(), training.targets.end());
    };
    const Model model = tuned({{guessing(0, note)}}, {.folds = 2});
    const Dataset data = counting(8);
    for (const bool plain : {false, true}) {
        seen.clear();
        try_out(model, data.grouped_by({0, 1, 2, 3, 4, 2, 6, 7}), std::vector<Split>{{{1, 2, 3, 5}, {2, 1, 2, 1}, {0}}},
                {.plain = plain});
        REQUIRE(seen.size() == 3);
        CHECK(seen[0].size() + seen[1].size() == 6);
        CHECK(seen[0].count(1) % 2 == 0);
        CHECK(seen[0].count(3) % 2 == 0);
        CHECK(seen[0].count(2) == seen[0].count(5));
        CHECK(seen[2] == std::multiset<double>{1, 1, 2, 3, 3, 5});

        seen.clear();
        Labels labels = data.observations().labels();
        const std::vector<double> backwards{7, 6, 5, 4, 3, 2, 1, 0};
        labels.times = backwards;
        try_out(model, data.features(), labels, std::vector<Split>{{{2, 3, 4, 5, 6, 7}, {1, 1, 1, 1, 1, 1}, {0}}},
                {.plain = plain});
        REQUIRE(seen.size() == 3);
        // The inner folds run at once.
        CHECK(std::set{seen[0], seen[1]} == std::set<std::multiset<double>>{{6, 7}, {4, 5, 6, 7}});
    }
}

TEST_CASE("inner folds of several jobs fill the blocks of a fast path, also after row-wise steps") {
    std::vector<std::size_t> calls;
    const Model blocked = pipeline({snv()}, Model(std::make_shared<Blocked>(calls)));
    const Dataset data = random_values(20, 3, 1);
    try_out(tuned({{blocked}, {blocked}}), data, splits_of(data, KFold{.folds = 4, .repeats = 1}));
    CHECK(calls == std::vector<std::size_t>{8, 8, 4, 4});
}

TEST_CASE("tuning passes over candidates that fail, and fails only if all do") {
    const Dataset data = counting(20);
    const auto splits = splits_of(data, Holdout{.repeats = 1});
    const Trial trial = try_out(tuned({{failing()}, {guessing(100)}, {guessing(10)}}), data, splits);
    CHECK(trial.chosen() == Texts{"model=guess 10"});
    CHECK(trial.warnings == Texts{"tuning passed over inner fits that failed: no luck"});
    CHECK(try_out(tuned({{failing()}, {failing()}}), data, splits).failures == Texts{"no luck"});

    const Trial uneven = try_out(tuned({{guessing(3)}}), data, std::vector<Split>{{{4}, {3}, {0}}, splits[0]});
    REQUIRE(uneven.failures.size() == 1);
    CHECK_CONTAINS(uneven.failures[0], "at least 2 training rows");
    CHECK(uneven.outputs.back() == 3);

    CHECK_ERROR(tuned({}), "at least one candidate");
    CHECK_ERROR(tuned({{pls()}}, {.folds = 1}), "at least 2 folds");
    CHECK_ERROR(tuned({{pls()}, {plsda()}}), "cannot be tuned together");
    CHECK_ERROR(with_probabilities(pls()), "does not predict classes");
}

TEST_CASE("tuning follows the metric, and says so where that is undefined") {
    const Dataset data = counting(20);
    const Metric highest{"highest", Better::higher, [](const Scored& scored) { return scored.predicted[0]; }};
    const Model model = tuned({{guessing(10)}, {guessing(100)}});
    CHECK(try_out(model, data, splits_of(data, Holdout{.repeats = 1}), {.metric = &highest}).chosen() ==
          Texts{"model=guess 100"});

    const Dataset classes = random_classes(30, 4, 2, 1);
    const Metric log_loss = metric("log_loss");
    const auto splits = splits_of(classes, Holdout{.repeats = 1});
    CHECK(try_out(parse_model("plsda"), classes, splits, {.metric = &log_loss}).warnings ==
          Texts{"tuning went by accuracy, because log_loss is undefined in every inner fold"});
    CHECK(try_out(parse_model("plsda(probability=true)"), classes, splits, {.metric = &log_loss}).warnings.empty());
}

TEST_CASE("what bare ridge chose can be typed back, and does not depend on the features' unit") {
    const Dataset data = *real_data("tecator", "fat");
    const auto splits = splits_of(data, Holdout{.repeats = 1});
    const Trial bare = try_out(parse_model("ridge"), data, splits);
    CHECK(max_difference(bare.outputs,
                         try_out(parse_model("ridge(" + bare.chosen().at(0) + ")"), data, splits).outputs) < 1e-5);

    Matrix tiny(data.features().rows, data.features().cols);
    std::transform(data.features().data, data.features().data + tiny.rows() * tiny.cols(), tiny.data(),
                   [](double value) { return value * 1e-9; });
    CHECK(try_out(parse_model("ridge"), tiny.view(), data.observations().labels(), splits).chosen() == bare.chosen());
}

TEST_CASE("a stop request is not taken for a failed fit") {
    std::stop_source source;
    const Model model = tuned({{guessing(0, [&](const Training& /*training*/) { source.request_stop(); })}});
    const Dataset data = counting(10);
    const Split split = splits_of(data, Holdout{.repeats = 1})[0];
    Matrix out(split.test.size(), 1);
    Job job{.split = &split, .context = {.stop = source.get_token()}, .out = out.mutable_view()};
    const auto prepared = prepare({.features = data.features(), .candidates = {&model, 1}});
    CHECK_THROWS_AS(prepared->predict(data.observations().labels(), {&job, 1}), Stopped);
}

TEST_CASE("quantile forms and footprints pass through wrappers") {
    CHECK(parse_model("scale | pls").learner().for_quantile(0.9) == nullptr);
    const Model upper(parse_model("scale | boost(trees=[10,20],max_depth=1)").learner().for_quantile(0.9));
    const Dataset data = random_values(400, 2, 1, 5);
    const auto splits = splits_of(data, Holdout{.test_share = 0.5, .repeats = 1});
    const Trial trial = try_out(upper, data, splits);
    double below = 0;
    for (std::size_t i = 0; i < trial.outputs.size(); ++i) {
        below += data.observations().targets[splits[0].test[i]] <= trial.outputs[i] ? 1.0 / 200 : 0;
    }
    CHECK(difference(below, 0.9) < 0.07);

    const Rows shape{nullptr, 10'000, 100};
    const auto footprint = [&](const std::string& spec) {
        const Model model = parse_model(spec);
        return models::footprint_of({.features = shape, .candidates = {&model, 1}});
    };
    const Footprint bare = footprint("pls(components=5)");
    CHECK(footprint("snv | pls(components=5)").shared == bare.shared + models::bytes_of(shape));
    CHECK(footprint("savgol(window=5..9) | pls(components=5)").shared == 3 * (bare.shared + models::bytes_of(shape)));
    CHECK(footprint("msc | pls(components=5)").per_call >= 2 * models::bytes_of(shape));
    CHECK(footprint("pls(components=1..5)").per_call > bare.per_call);
}

TEST_CASE("the softmax stays finite on separable scores, and ignores scores that mislead or do not vary") {
    const std::vector<double> truth{0, 0, 0, 1};
    const auto chance_of_first = [&](Matrix scores) {
        models::fit_softmax({.truth = truth, .outputs = scores.view(), .classes = 2}, false)
            .apply(scores.mutable_view());
        CHECK(difference(scores[0][0] + scores[0][1], 1) < 1e-15);
        return std::vector{scores[0][0], scores[3][0]};
    };
    // Platt's targets: 4/5 for each of the three rows of the first class, and 1/3 for the other row.
    const double share = (3 * 0.8 + 1.0 / 3) / 4;
    CHECK(max_difference(chance_of_first(matrix_of({{1, 0}, {1, 0}, {1, 0}, {0, 1}})), std::vector{0.8, 1.0 / 3}) <
          1e-9);
    CHECK(max_difference(chance_of_first(matrix_of({{1e-9, 0}, {1e-9, 0}, {1e-9, 0}, {0, 1e-9}})),
                         std::vector{0.8, 1.0 / 3}) < 1e-9);
    CHECK(max_difference(chance_of_first(matrix_of({{0, 1}, {0, 1}, {0, 1}, {1, 0}})), std::vector{share, share}) <
          1e-12);
    CHECK(max_difference(chance_of_first(matrix_of({{.1, .2}, {.1, .2}, {.1, .2}, {.1, .2}})),
                         std::vector{share, share}) < 1e-12);
}

}  // namespace foldspan::test
