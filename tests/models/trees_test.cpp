#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/folds.hpp"
#include "support/reference.hpp"

#include <foldspan/prepared.hpp>
#include <foldspan/trees.hpp>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <cmath>
#include <numeric>

namespace foldspan {
namespace {

using test::fold_of;
using Numbers = std::vector<double>;
using Path = std::unique_ptr<Prepared> (*)(const Preparation&);

std::size_t width_of(const Dataset& data) { return std::max<std::size_t>(data.observations().classes.size(), 1); }

Numbers predict_split(const Dataset& data, const std::vector<Model>& models, const Split& split, Path path = prepare,
                      const Context& context = {}) {
    const Labels labels = data.observations().labels();
    const auto prepared = path({.features = data.features(), .classes = labels.classes, .candidates = models});
    const std::size_t rows = split.test.size() * models.size();
    Numbers out(rows * width_of(data), NAN);
    Job job{.split = &split, .context = context, .out = {out.data(), rows, width_of(data)}};
    prepared->predict(labels, {&job, 1});
    CHECK(job.failure == "");
    return out;
}

Numbers fitted_values(const Dataset& data, const Model& model) {
    Split split;
    split.train.resize(data.features().rows);
    std::iota(split.train.begin(), split.train.end(), Index{0});
    split.counts.assign(split.train.size(), 1);
    split.test = split.train;
    return predict_split(data, {model}, split);
}

/// The mean of a loss of (target, predicted value or class) over five folds.
double mean_loss(const Dataset& data, const Model& model, const std::function<double(double, double)>& loss) {
    double total = 0;
    for (Index fold = 0; fold < 5; ++fold) {
        const Split split = fold_of(data, fold);
        const Numbers out = predict_split(data, {model}, split, prepare, {.random = Random(0, "fit", fold)});
        for (std::size_t i = 0; i < split.test.size(); ++i) {
            const auto row = Rows{out.data(), split.test.size(), width_of(data)}[i];
            const auto winner = static_cast<double>(std::max_element(row.begin(), row.end()) - row.begin());
            total += loss(data.observations().targets[split.test[i]], row.size() > 1 ? winner : row[0]);
        }
    }
    return total / static_cast<double>(data.features().rows);
}

void check_score(const std::string& family, const Model& model, const std::string& name, const std::string& target) {
    CAPTURE(name);
    const auto data = test::real_data(name, target);
    if (!data) {
        return;
    }
    const double expected = test::Reference("trees").number(family + "/" + name);
    if (data->task() == Task::classification) {
        const double accuracy = mean_loss(*data, model, [](double a, double b) { return a == b ? 1 : 0; });
        CHECK(std::abs(accuracy - expected) < 0.015);
    } else {
        const double rmse = std::sqrt(mean_loss(*data, model, [](double a, double b) { return (a - b) * (a - b); }));
        CHECK(std::abs(rmse / expected - 1) < 0.03);
    }
}

Matrix copy_of(Rows features) {
    Matrix copy(features.rows, features.cols);
    std::copy_n(features.data, features.rows * features.cols, copy.data());
    return copy;
}

Dataset with_targets(Matrix features, const Numbers& targets, Task task) {
    if (task == Task::regression) {
        return test::values_of(std::move(features), targets);
    }
    return test::classes_of(std::move(features), {targets.begin(), targets.end()});
}

/// Every other column is rounded, so that values tie and held-out ones fall in the very middle of a cut.
Dataset tied_data(std::size_t classes, std::uint64_t seed) {
    const Dataset data = classes > 0 ? test::random_classes(90, 12, classes, seed) : test::random_values(90, 12, seed);
    Matrix features = copy_of(data.features());
    for (std::size_t cell = 0; cell < features.rows() * features.cols(); cell += 2) {
        features.data()[cell] = std::round(3 * features.data()[cell]);
    }
    return with_targets(std::move(features), data.observations().targets, data.task());
}

std::vector<Model> models_for(Task task) {
    const bool classes = task == Task::classification;
    return {forest({.trees = 12}),
            forest({.trees = 8, .features = 0.5, .min_leaf = 3, .balance = classes}),
            forest({.trees = 5, .max_depth = 2}),
            boost({.trees = 8}),
            boost({.trees = 6, .min_leaf = 4, .quantile = classes ? 0 : 0.8, .balance = classes}),
            forest({.trees = 8, .min_leaf = 2, .bins = 16}),
            boost({.trees = 8, .bins = 16}),
            boost({.trees = 6,
                   .max_depth = 0,
                   .min_leaf = 4,
                   .quantile = classes ? 0 : 0.8,
                   .balance = classes,
                   .leaves = 5,
                   .l2 = 1,
                   .features = 0.5})};
}

/// Calls `check` with each kind of model on values, two classes and five, and a fold whose rows have 1 to 3 copies.
void for_each_case(const std::function<void(const Dataset&, const Model&, const Split&)>& check) {
    for (const std::size_t classes : {0U, 2U, 5U}) {
        const Dataset data = tied_data(classes, classes);
        Split split = fold_of(data, 1);
        Random random(classes);
        std::generate(split.counts.begin(), split.counts.end(), [&] { return 1 + random.below(3); });
        for (const Model& model : models_for(data.task())) {
            CAPTURE(classes);
            CAPTURE(model.name());
            check(data, model, split);
        }
    }
}

TEST_CASE("trees: the forest scores as scikit-learn's does") {
    check_score("forest", forest(), "breast_cancer", "diagnosis");
    check_score("forest", forest(), "digits", "digit");
    check_score("forest", forest(), "spam", "type");
    check_score("forest", forest(), "diabetes", "progression");
}

TEST_CASE("trees: boosting scores as scikit-learn's does") {
    check_score("boost", boost(), "breast_cancer", "diagnosis");
    check_score("boost", boost(), "diabetes", "progression");
    if (const auto data = test::real_data("diabetes", "progression")) {
        for (const std::string level : {"0.1", "0.9"}) {
            const double quantile = std::stod(level);
            const double pinball =
                mean_loss(*data, Model(boost().learner().for_quantile(quantile)),
                          [&](double a, double b) { return (a - b) * (quantile - (a < b ? 1 : 0)); });
            CHECK(std::abs(pinball / test::Reference("trees").number("pinball/" + level) - 1) < 0.04);
        }
    }
}

TEST_CASE("trees: boosting gives scikit-learn's fitted values where no cuts tie") {
    const Dataset tecator = *test::real_data("tecator", "fat");
    const Numbers& fat = tecator.observations().targets;
    Matrix features(fat.size(), 3);
    Numbers two;
    Numbers three;
    for (std::size_t row = 0; row < fat.size(); ++row) {
        const auto spectrum = tecator.features()[row];
        features[row][0] = spectrum[0];
        features[row][1] = spectrum[40] - spectrum[0];
        features[row][2] = spectrum[99] - spectrum[0];
        two.push_back(fat[row] >= 20 ? 1 : 0);
        three.push_back((fat[row] >= 10 ? 1 : 0) + (fat[row] >= 25 ? 1 : 0));
    }
    const test::Reference reference("trees");
    const auto error = [&](const Numbers& targets, Task task, const std::string& key) {
        const Numbers ours =
            fitted_values(with_targets(features, targets, task), boost({.trees = 20, .max_depth = 2, .min_leaf = 12}));
        return test::max_difference(ours, reference.numbers("fitted/" + key));
    };
    CHECK(error(fat, Task::regression, "squared") < 1e-9);
    CHECK(error(two, Task::classification, "classes2") < 1e-9);
    CHECK(error(three, Task::classification, "classes3") < 1e-9);
}

TEST_CASE("trees: the pinball loss leads to each side's quantile") {
    Matrix features(20, 1);
    Numbers targets(20);
    for (std::size_t row = 0; row < 20; ++row) {
        features[row][0] = row < 10 ? 0 : 1;
        targets[row] = static_cast<double>(row + 1);
    }
    const Numbers out =
        fitted_values(test::values_of(features, targets), boost({.trees = 1, .rate = 1, .quantile = 0.7}));
    CHECK(out.front() == 7);
    CHECK(out.back() == 17);
}

TEST_CASE("trees: the fast path gives the plain fit's bits") {
    for_each_case([](const Dataset& data, const Model& model, Split split) {
        CHECK(predict_split(data, {model}, split) == predict_split(data, {model}, split, prepare_plain));
        split.test = {3, 3, 0, 1};
        CHECK(predict_split(data, {model}, split) == predict_split(data, {model}, split, prepare_plain));
    });
}

TEST_CASE("trees: candidates served together get what they get alone") {
    const Dataset data = tied_data(3, 1);
    const std::vector models{forest({.trees = 9}), boost({.trees = 2}), forest({.trees = 4}),
                             forest({.trees = 4, .min_leaf = 5}), boost({.trees = 7})};
    const Split split = fold_of(data, 0);
    CHECK(predict_split(data, models, split) == predict_split(data, models, split, prepare_plain));
}

TEST_CASE("trees: held-out targets and the other held-out rows change nothing") {
    for_each_case([](const Dataset& data, const Model& model, const Split& split) {
        Matrix features = copy_of(data.features());
        Numbers targets = data.observations().targets;
        Random random(5);
        for (const Index row : split.test) {
            targets[row] = targets[0];
            if (row != split.test[0]) {
                std::generate(features[row].begin(), features[row].end(), [&] { return resample::normal(random); });
            }
        }
        targets[split.test[0]] = data.observations().targets[1];  // Keeps all five classes in the data.
        Numbers before = predict_split(data, {model}, split);
        Numbers after = predict_split(with_targets(features, targets, data.task()), {model}, split);
        before.resize(width_of(data));
        after.resize(width_of(data));
        CHECK(before == after);
    });
}

TEST_CASE("trees: counts equal copies") {
    for_each_case([](const Dataset& data, const Model& model, const Split& split) {
        std::vector<Index> rows;
        for (std::size_t i = 0; i < split.train.size(); ++i) {
            rows.insert(rows.end(), split.counts[i], split.train[i]);
        }
        Split copies{std::vector<Index>(rows.size()), std::vector<Index>(rows.size(), 1), split.test};
        std::iota(copies.train.begin(), copies.train.end(), Index{0});
        std::iota(copies.test.begin(), copies.test.end(), static_cast<Index>(rows.size()));
        rows.insert(rows.end(), split.test.begin(), split.test.end());
        const Dataset expanded =
            with_targets(gather(data.features(), rows), gather<double>(data.observations().targets, rows), data.task());
        CHECK(test::max_difference(predict_split(data, {model}, split), predict_split(expanded, {model}, copies)) <
              1e-9);
    });
}

TEST_CASE("trees: the number of threads changes no bit") {
    const tbb::global_control allowance(tbb::global_control::max_allowed_parallelism, 7);
    tbb::task_arena one(1);
    tbb::task_arena seven(7);
    for_each_case([&](const Dataset& data, const Model& model, const Split& split) {
        const auto run = [&] { return predict_split(data, {model}, split); };
        CHECK(one.execute(run) == seven.execute(run));
    });
}

TEST_CASE("trees: units never matter") {
    const Matrix tiny = test::matrix_of({{1e-9}, {2e-9}, {3e-9}, {4e-9}});
    const Numbers shares = fitted_values(test::classes_of(tiny, {0, 0, 1, 1}), forest());
    CHECK(std::min({shares[0], shares[2], shares[5], shares[7]}) > 0.5);
    const Numbers targets{1e-9, 1e-9, 3e-9, 3e-9};
    CHECK(test::max_difference(fitted_values(test::values_of(tiny, targets), boost({.rate = 1})), targets) < 1e-22);

    for_each_case([](const Dataset& data, const Model& model, const Split& split) {
        for (const double unit : {1e-9, 1e-200, 7e200}) {
            const double target_unit = data.task() == Task::regression ? unit : 1;
            Matrix features = copy_of(data.features());
            std::for_each_n(features.data(), features.rows() * features.cols(), [&](double& x) { x *= unit; });
            Numbers scaled = data.observations().targets;
            std::for_each(scaled.begin(), scaled.end(), [&](double& y) { y *= target_unit; });
            Numbers out = predict_split(with_targets(features, scaled, data.task()), {model}, split);
            std::for_each(out.begin(), out.end(), [&](double& y) { y /= target_unit; });
            CHECK(test::max_difference(out, predict_split(data, {model}, split)) < 1e-9);
        }
    });
}

TEST_CASE("trees: neighbouring doubles are told apart") {
    const Matrix features = test::matrix_of({{1 + 0x1p-52}, {1 + 0x1p-51}, {-1.7e308}, {1.7e308}});
    const Numbers targets{1, 2, 3, 4};
    CHECK(fitted_values(test::values_of(features, targets), boost({.trees = 1, .rate = 1})) == targets);
}

TEST_CASE("trees: a class without training rows keeps its column, at probability 0") {
    const Dataset data = test::classes_of(test::matrix_of({{0}, {1}, {5}, {9}, {10}}), {0, 0, 1, 2, 2});
    for (const Model& model : models_for(Task::classification)) {
        const Numbers out = predict_split(data, {model}, {{0, 1, 3, 4}, {1, 1, 1, 1}, {2}});
        CHECK(out[1] == 0);
        CHECK(out[0] + out[2] == doctest::Approx(1));
        CHECK(predict_split(data, {model}, {{3, 4}, {1, 1}, {0}}) == Numbers{0, 0, 1});
    }
}

TEST_CASE("trees: one useful column among constant ones is found") {
    Matrix features(40, 100);
    std::vector<int> labels(40);
    for (std::size_t row = 0; row < 40; ++row) {
        labels[row] = static_cast<int>(row % 2);
        features[row][77] = labels[row];
    }
    const Dataset data = test::classes_of(features, labels);
    CHECK(predict_split(data, {forest({.trees = 20})}, fold_of(data, 0)).front() == 1);
}

TEST_CASE("trees: balance gives a rare class an equal say") {
    std::vector<int> labels(200);
    std::fill_n(labels.begin(), 10, 1);
    const Dataset data = test::classes_of(Matrix(200, 1), labels);
    CHECK(std::abs(fitted_values(data, forest())[1] - 0.05) < 0.01);
    CHECK(std::abs(fitted_values(data, forest({.balance = true}))[1] - 0.5) < 0.02);
    CHECK(fitted_values(data, boost())[1] == doctest::Approx(0.05));
    CHECK(fitted_values(data, boost({.balance = true}))[1] == doctest::Approx(0.5));
}

TEST_CASE("trees: a stop request ends a fit") {
    const Dataset data = tied_data(2, 1);
    const std::stop_source source;
    source.request_stop();
    for (const Model& model : {forest({.trees = 1'000'000}), boost({.trees = 1'000'000})}) {
        for (const Path path : {prepare, prepare_plain}) {
            CHECK_THROWS_AS(predict_split(data, {model}, fold_of(data, 0), path, {.stop = source.get_token()}),
                            Stopped);
        }
    }
}

TEST_CASE("trees: bad settings and missing features are refused, and identities hold every setting") {
    CHECK_ERROR(forest({.trees = 0}), "trees cannot be '0'");
    CHECK_ERROR(forest({.features = 5}), "features cannot be '5'");
    CHECK_ERROR(forest({.min_leaf = 0}), "min_leaf cannot be '0'");
    CHECK_ERROR(boost({.rate = 0}), "rate cannot be '0'");
    CHECK_ERROR(boost({.quantile = 1}), "quantile cannot be '1'");
    CHECK_ERROR(boost({.quantile = 0.5, .balance = true}), "only one of them");
    const Matrix features = test::matrix_of({{1}, {NAN}});
    const Numbers targets{1, 2};
    Context context;
    CHECK_ERROR(forest().learner().fit({{.targets = targets}, features.view()}, context), "impute");
    CHECK(forest({.features = 0.2}).name() == "forest(trees=100,features=0.2,min_leaf=1,max_depth=0,balance=false)");
    CHECK(boost().name() == "boost(trees=100,rate=0.1,max_depth=3,min_leaf=1,quantile=0,balance=false)");
}

}  // namespace
}  // namespace foldspan
