#include "models/compose/conformal.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/reference.hpp"

#include <foldspan/evaluate.hpp>
#include <foldspan/linear.hpp>
#include <foldspan/predict.hpp>
#include <foldspan/prepared.hpp>
#include <foldspan/trees.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foldspan {
namespace {

using enum IntervalMethod;
using test::max_difference;
using test::view_of;

/// The bound from misses of 1, 2, ... `count`, each in its own unit.
double bound_of_first(Index count, double level) {
    std::vector<double> sizes(count);
    std::vector<Index> units(count);
    std::iota(sizes.begin(), sizes.end(), 1.0);
    std::iota(units.begin(), units.end(), 0U);
    const models::ConformityScores scores = models::conformity_scores(sizes, units);
    return models::conformal_bound({&scores, 1}, std::vector{0.0}, level);
}

/// The reference's rows from `first` up to `end`.
Dataset reference_rows(const test::Reference& reference, std::ptrdiff_t first, std::ptrdiff_t end) {
    Matrix features(static_cast<std::size_t>(end - first), 4);
    std::copy_n(reference.numbers("features").begin() + 4 * first, 4 * (end - first), features.data());
    const auto targets = reference.numbers("targets").begin();
    return test::values_of(std::move(features), {targets + first, targets + end});
}

/// Heavy-tailed noise that grows with the feature. The rows of a unit are near copies; every fourth unit has more.
Dataset noisy_units(std::size_t units, std::size_t copies, Random& random) {
    std::vector<std::vector<double>> rows;
    std::vector<double> targets;
    std::vector<int> groups;
    for (std::size_t unit = 0; unit < units; ++unit) {
        const double x = resample::normal(random);
        const bool large = random.below(4) == 0;
        const double y =
            2 * x + (large ? 0.1 : 1) * (0.3 + std::abs(x)) * resample::normal(random) / (0.2 + random.uniform());
        for (std::size_t copy = 0; copy < (large ? copies * copies : copies); ++copy) {
            rows.push_back({x + 0.001 * resample::normal(random)});
            targets.push_back(y + 0.01 * resample::normal(random));
            groups.push_back(static_cast<int>(unit));
        }
    }
    return test::values_of(test::matrix_of(rows), targets).grouped_by(groups);
}

/// The mean coverage of new units over many data sets, and its standard error.
std::pair<double, double> coverage(const Model& model, const IntervalOptions& intervals, std::size_t copies,
                                   bool grouped = true) {
    constexpr std::size_t data_sets = 300;
    double sum = 0;
    double squares = 0;
    for (std::size_t seed = 0; seed < data_sets; ++seed) {
        Random random(seed, "coverage");
        const Dataset units = noisy_units(38, copies, random);
        const Dataset fresh = noisy_units(50, 1, random);
        const Dataset data = grouped ? units : Dataset::regression(view_of(units), units.observations().targets);
        const PredictedRows rows = predict(data, model, view_of(fresh), {.intervals = intervals, .seed = seed});
        double share = 0;
        for (std::size_t row = 0; row < 50; ++row) {
            const double target = fresh.observations().targets[row];
            share += rows.low[row] <= target && target <= rows.high[row] ? 1.0 / 50 : 0;
        }
        sum += share / data_sets;
        squares += share * share / data_sets;
    }
    return {sum, std::sqrt((squares - sum * sum) / data_sets)};
}

TEST_CASE("the conformal rank is right at its edges") {
    CHECK(bound_of_first(19, 0.9) == 18);
    CHECK(bound_of_first(9, 0.9) == 9);
    CHECK(bound_of_first(9, 0.7) == 7);
    CHECK(bound_of_first(9, 1 - 0.7) == 3);
    CHECK(bound_of_first(10, 0.7) == 8);
    CHECK(bound_of_first(8, 0.9) == HUGE_VAL);
    CHECK(models::units_needed(0.9) == 9);
    CHECK(models::units_needed(0.95) == 19);
    CHECK(models::units_needed(0.85) == 6);
}

TEST_CASE("the conformal bound equals that from sorting every sum") {
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        Random random(seed, "bound");
        std::vector<models::ConformityScores> fits;
        std::vector<double> offsets;
        std::vector<double> sums;  // Each unit has 6 entries, however many rows, so that all weigh the same.
        for (Index fit = 1 + random.below(12); fit > 0; --fit) {
            offsets.push_back(random.below(5));
            std::vector<double> sizes;
            std::vector<Index> units;
            for (Index unit = random.below(6); unit > 0; --unit) {
                const Index rows = 1 + random.below(3);
                for (Index row = 0; row < rows; ++row) {
                    sizes.push_back(random.below(20));
                    units.push_back(unit);
                    sums.insert(sums.end(), 6 / rows, offsets.back() + sizes.back());
                }
            }
            fits.push_back(models::conformity_scores(sizes, units));
        }
        sums.insert(sums.end(), 6, HUGE_VAL);
        std::ranges::sort(sums);
        const std::size_t percent = 50 + random.below(50);
        const double expected = sums[(percent * sums.size() + 99) / 100 - 1];
        CHECK(models::conformal_bound(fits, offsets, static_cast<double>(percent) / 100) == expected);
    }
}

TEST_CASE("jackknife+, CV+ and split conformal intervals match their definitions around scikit-learn") {
    const test::Reference reference("conformal");
    const Dataset data = reference_rows(reference, 0, 30);
    const Dataset fresh = reference_rows(reference, 49, 53);
    const auto check = [&](const std::string& name, const PredictOptions& options) {
        const PredictedRows rows = predict(data, ridge({.alpha = 2}), view_of(fresh), options);
        CHECK(max_difference(rows.prediction, reference.numbers("prediction")) < 1e-10);
        CHECK(max_difference(rows.low, reference.numbers(name + ".low")) < 1e-10);
        CHECK(max_difference(rows.high, reference.numbers(name + ".high")) < 1e-10);
    };
    check("jackknife", {.intervals = {0.9, jackknife_plus}});
    check("jackknife", {.intervals = {0.9, cv_plus, 30}});
    check("split", {.intervals = {0.9, split}, .calibration = reference_rows(reference, 30, 49)});
}

TEST_CASE("conformal intervals cover new rows and new groups at their level") {
    const Model trees = boost({.trees = 8, .rate = 0.4, .max_depth = 2});
    for (const std::size_t copies : {1U, 2U}) {
        for (const IntervalMethod method : {cv_plus, jackknife_plus, split, cqr}) {
            CAPTURE(copies);
            CAPTURE(to_string(method));
            const auto [share, error] = coverage(method == cqr ? trees : ridge(), {0.8, method, 5, 0.5}, copies);
            CHECK(share > 0.8 - 2.5 * error);
            CHECK(share < 0.86);
        }
    }
    // The control: the same copies without their groups.
    CHECK(coverage(forest({.trees = 5}), {0.8, cv_plus, 5}, 2, false).first < 0.6);
}

TEST_CASE("when each row in turn is the new one, at least the guaranteed number is covered") {
    // The guarantees rest on this count, which has no sampling noise.
    constexpr Index rows = 20;
    Random random(2, "rotation");
    const Dataset train = noisy_units(60, 1, random);
    const Dataset pool = noisy_units(rows, 1, random);
    const auto covered = [&](const Model& model, IntervalMethod method) {
        int count = 0;
        for (Index held = 0; held < rows; ++held) {
            std::vector<Index> others(rows);
            std::iota(others.begin(), others.end(), 0U);
            std::erase(others, held);
            const Dataset rest =
                test::values_of(gather(pool.features(), others), gather(pool.observations().labels().targets, others));
            const MatrixView fresh = view(pool.features()[held].data(), 1, 1);
            const PredictedRows ends =
                method == jackknife_plus
                    ? predict(rest, model, fresh, {.intervals = {0.8, method}})
                    : predict(train, model, fresh, {.intervals = {0.8, method}, .calibration = rest});
            const double target = pool.observations().targets[held];
            count += ends.low[0] <= target && target <= ends.high[0] ? 1 : 0;
        }
        return count;
    };
    CHECK(covered(ridge(), split) == 16);
    CHECK(covered(boost({.trees = 10}), cqr) == 16);
    CHECK(covered(ridge(), jackknife_plus) >= 12);
}

TEST_CASE("quantile intervals widen with the noise and never cross") {
    Random random(1, "quantiles");
    const Dataset data = noisy_units(1500, 1, random);
    std::vector<double> grid(41);
    for (std::size_t i = 0; i < grid.size(); ++i) {
        grid[i] = (static_cast<double>(i) - 20) / 10;
    }
    for (const IntervalMethod method : {quantile, cqr}) {
        const Model model = boost({.min_leaf = 30});
        const PredictedRows rows = predict(data, model, view(grid.data(), 41, 1), {.intervals = {0.9, method}});
        CHECK(rows.high[5] - rows.low[5] > 2 * (rows.high[20] - rows.low[20]));
        const PredictedRows narrow = predict(data, model, view(grid.data(), 41, 1), {.intervals = {0.01, method}});
        CHECK(std::ranges::equal(narrow.low, narrow.high, std::less_equal()));
    }
}

TEST_CASE("intervals on shared work equal those of plain refits, with copies, groups and times") {
    const Dataset data = test::random_values(40, 60, 2);
    Observations observations = data.observations();
    Split given;
    for (Index row = 0; row < 40; ++row) {
        observations.units[row] = row / 2;
        observations.times.push_back(row);
        (row < 34 ? given.train : given.test).push_back(row);
        given.counts.resize(given.train.size(), 1 + row / 2 % 3);
    }
    for (const IntervalMethod method : {cv_plus, jackknife_plus, split, quantile, cqr}) {
        for (const bool forward : {false, true}) {
            CAPTURE(to_string(method));
            const Model inner = method >= quantile ? boost({.trees = 5}) : pls({.components = 3});
            const Model model = with_prediction_intervals(inner, {0.7, method, 4});
            Labels labels = observations.labels();
            labels.times = forward ? observations.times : labels.times;
            const auto predictions = [&](auto make) {
                std::vector<double> out(18);
                Job job{.split = &given, .context = {Random(3)}, .out = {out.data(), 6, 3}};
                make(Preparation{.features = data.features(), .candidates = {&model, 1}})->predict(labels, {&job, 1});
                CHECK(job.failure == "");
                return out;
            };
            CHECK(max_difference(predictions(prepare), predictions(prepare_plain)) < 1e-8);
        }
    }
}

TEST_CASE("a run with intervals scores their coverage, and keeps the model's own predictions") {
    const Dataset data = test::random_values(200, 5, 3);
    for (const Model& model : {ridge(), forest({.trees = 5})}) {
        const ModelResult plain = evaluate(data, {model}, KFold{5, 2}).models[0];
        const ModelResult wrapped = evaluate(data, {with_prediction_intervals(model, {0.9})}, KFold{5, 2}).models[0];
        CHECK(wrapped.name == plain.name);
        CHECK(wrapped.prediction_level == 0.9);
        CHECK(max_difference(wrapped.metric("rmse").per_split, plain.metric("rmse").per_split) < 1e-10);
        CHECK(wrapped.metric("pi_coverage").estimate > 0.86);
        CHECK(wrapped.metric("pi_width").estimate < 4 * plain.metric("rmse").estimate);
    }
}

TEST_CASE("too few calibration rows give unbounded intervals, and the number that is needed") {
    const Dataset data = test::random_values(30, 2, 1);
    const PredictedRows rows =
        predict(data, ridge(), view_of(data), {.intervals = {0.9, split}, .calibration = test::random_values(5, 2, 2)});
    CHECK(rows.low[0] == -HUGE_VAL);
    CHECK(rows.high[0] == HUGE_VAL);
    CHECK_CONTAINS(rows.warnings.at(0), "9 are needed");
}

TEST_CASE("a group that both trains and calibrates is reported") {
    const Dataset data = test::random_values(4, 1, 1).grouped_by(std::vector<std::string>{"a", "b", "c", "d"});
    const Dataset other = test::random_values(2, 1, 2).grouped_by(std::vector<std::string>{"d", "e"});
    const PredictedRows rows = predict(data, ridge(), view_of(data), {.intervals = {0.5, split}, .calibration = other});
    CHECK_CONTAINS(rows.warnings.at(0), "calibration rows share 1 group (d)");
}

TEST_CASE("predictions do not depend on the threads, and gaps in new rows are imputed") {
    const Dataset data = test::random_values(50, 2, 1);
    const std::vector<double> fresh{0.5, undefined, -1, 2};
    const auto low = [&](std::size_t threads) {
        return predict(data, forest({.trees = 5}), view(fresh.data(), 2, 2), {.threads = threads}).low;
    };
    CHECK(std::isfinite(low(1)[0]));
    CHECK(low(1) == low(3));
}

TEST_CASE("a request for intervals that cannot work is refused with its remedy") {
    const Dataset data = test::random_values(30, 2, 1);
    const MatrixView rows = view_of(data);
    CHECK_ERROR(predict(data, ridge(), rows, {.intervals = {90}}), "such as 0.9");
    CHECK_ERROR(predict(data, ridge(), rows, {.intervals = {0.9, cqr}}), "such as boost");
    CHECK_ERROR(predict(data, ridge(), rows, {.intervals = {0.9, cv_plus, 1}}), "at least 2 folds");
    CHECK_ERROR(predict(data, ridge(), rows, {.intervals = {0.9, cv_plus}, .calibration = data}), "split and cqr");
    CHECK_ERROR(predict(data, ridge(), rows, {.metric = "auc"}), "such as mae");
    CHECK_ERROR(predict(data, ridge(), rows, {.memory = 10}), "allow more memory");
    CHECK_ERROR(predict(data, ridge(), view(data.features().data, 20, 3)), "the new rows: they have 3 features");
    const Dataset classes = test::random_classes(30, 2, 2, 1);
    CHECK_ERROR(predict(classes, boost(), rows, {.intervals = {0.9, cqr}}), "the target holds classes");
    CHECK_ERROR(predict(classes, ridge(), rows, {.metric = "rmse"}), "such as balanced_accuracy");
    CHECK_ERROR(predict(data, plsda(), rows), "predicts classes");
    CHECK_ERROR(interval_method("jacknife+"), "Did you mean 'jackknife+'");
    const Model broken = make_model({.identity = "broken", .regression = Output::values},
                                    [](const Training&, Context&) -> Predictor { throw Error("no licence"); });
    CHECK_ERROR(predict(data, broken, rows), "no licence");
}

}  // namespace
}  // namespace foldspan
