#include "support/runs.hpp"

#include <foldspan/report.hpp>
#include <foldspan/spec.hpp>

#include <atomic>

namespace foldspan::test {
namespace {

using Numbers = std::vector<double>;

/// Predicts the first feature plus `offset`, and counts its fits.
Candidate shifted(double offset, std::atomic<int>& fits) {
    const Traits traits{.identity = "shifted " + std::to_string(1e13 * offset), .regression = Output::values};
    return {make_model(traits, [offset, &fits](const Training& /*training*/, Context& /*context*/) -> Predictor {
        ++fits;
        return [offset](Rows features, MutableRows out) {
            for (std::size_t row = 0; row < out.rows; ++row) {
                out[row][0] = features[row][0] + offset;
            }
        };
    })};
}

/// Targets that are the one feature plus 1 and less 1 in turn, each `copies` times, which form a group.
Dataset alternating(std::size_t groups, std::size_t copies) {
    Matrix features(groups * copies, 1);
    std::iota(features.data(), features.data() + features.rows(), 0.5);
    const auto group_of = mapped(features.rows(), [&](std::size_t row) { return static_cast<int>(row / copies); });
    const auto target = [&](std::size_t row) { return features[row][0] + (group_of[row] % 2 == 0 ? 1 : -1); };
    return values_of(features, mapped(features.rows(), target)).grouped_by(group_of);
}

Model raced(const std::string& spec) {
    Registry registry;
    registry.set_tuning({.race = true});
    return registry.parse(spec);
}

const TuningCurve& curve_of(const Result& result, const std::string& parameter) {
    const std::vector<TunedParameter>& tuning = result.models.front().tuning;
    const auto found = std::ranges::find(tuning, parameter, &TunedParameter::name);
    REQUIRE(found != tuning.end());
    return found->curve;
}

const Holdout once{.repeats = 1};

TEST_CASE("a race drops what is clearly worse after one fold, and keeps what ties") {
    std::array<std::atomic<int>, 3> fits{};
    const Model model = tuned({shifted(0, fits[0]), shifted(1e-13, fits[1]), shifted(9, fits[2])}, {.race = true});
    const Result result = evaluate(alternating(200, 1), {model}, once);
    CHECK(fits[0] == 6);
    CHECK(fits[1] == 5);
    CHECK(fits[2] == 1);
    CHECK(curve_of(result, "model").folds == Numbers{5, 5, 1});
}

TEST_CASE("a race ends when one candidate is left") {
    std::array<std::atomic<int>, 2> fits{};
    evaluate(alternating(200, 1), {tuned({shifted(9, fits[0]), shifted(0, fits[1])}, {.race = true})}, once);
    CHECK(fits[0] == 1);
    CHECK(fits[1] == 2);
}

TEST_CASE("a race of many spares the leading quarter, then the leading eighth") {
    std::atomic<int> fits;
    const Model model =
        tuned(mapped(16U, [&](std::size_t i) { return shifted(9.0 * static_cast<double>(i), fits); }), {.race = true});
    const Result result = evaluate(alternating(200, 1), {model}, once);
    CHECK(curve_of(result, "model").folds == Numbers{3, 3, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1});
}

TEST_CASE("a race counts groups, so more rows in each do not shorten it") {
    const auto folds_with = [](std::size_t copies) {
        std::atomic<int> fits;
        const Model model =
            tuned(mapped(9U, [&](std::size_t i) { return shifted(0.25 * static_cast<double>(i) - 1, fits); }),
                  {.race = true});
        return curve_of(evaluate(alternating(60, copies), {model}, once), "model").folds;
    };
    CHECK(std::ranges::count(folds_with(1), 1) < 7);
    CHECK(max_difference(folds_with(40), folds_with(1)) == 0);
}

TEST_CASE("candidates that come from one fit are not raced against each other") {
    const Dataset data = random_values(150, 4, 1);
    for (const std::string spec : {"ridge(alpha=[1,1e6])", "scale | knn(k=[3,100])", "boost(trees=[1,30])"}) {
        CAPTURE(spec);
        const Result result = evaluate(data, {raced(spec)}, once);
        CHECK(result.models.front().tuning.front().curve.folds.empty());
        CHECK(result.models.front().tuning.front().curve.mean ==
              evaluate(data, {parse_model(spec)}, once).models.front().tuning.front().curve.mean);
    }
    const Result result = evaluate(data, {raced("boost(trees=[1,30],rate=[0.001,0.2,0.21])")}, once);
    const TuningCurve& all = curve_of(result, "candidate");
    CHECK(all.labels.at(3) == "trees=30, rate=0.001");
    CHECK(all.folds.at(3) == 1);
    CHECK(std::equal(all.folds.begin(), all.folds.begin() + 3, all.folds.begin() + 3));
}

TEST_CASE("a race gives the same result on any threads and from a checkpoint, under any metric") {
    const Dataset data = random_classes(90, 4, 2, 1);
    const Model model = raced("svm(c=geom(0.01,100,4),gamma=[0.1,30])");
    CHECK(model.traits().identity != parse_model(model.name()).traits().identity);
    for (const char* metric : {"accuracy", "auc", "f1"}) {
        const TempFolder folder;
        Options options;
        options.statistics.metric = metric;
        options.statistics.interval = "adaptive";
        options.threads = 1;
        const Result alone = evaluate(data, {model}, KFold{3, 1}, options);
        CHECK(std::ranges::min(curve_of(alone, "candidate").folds) < 2);
        options.threads = 4;
        options.checkpoint = folder.path();
        CHECK(numbers_of(evaluate(data, {model}, KFold{3, 1}, options)) == numbers_of(alone));
        CHECK(numbers_of(merge({folder.path()})) == numbers_of(alone));
        CHECK(numbers_of(from_json(to_json(alone))) == numbers_of(alone));
    }
}

}  // namespace
}  // namespace foldspan::test
