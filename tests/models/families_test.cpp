#include "base/text.hpp"
#include "metrics/scorer.hpp"
#include "models/peers.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"

#include <foldspan/foldspan.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <numeric>

namespace foldspan::test {
namespace {

TEST_CASE("the model families predict as scikit-learn's") {
    const Reference reference("families");
    const std::vector<std::string> classes{"two", "three"};
    for (const Peer& peer : std::vector<Peer>{{"logistic", "logistic(c=10)", classes, 1e-7},
                                              {"logistic.strong", "logistic(c=1e-4)", classes, 1e-7},
                                              {"logistic.balanced", "logistic(c=0.5,balance=true)", classes, 1e-7},
                                              {"lda", "lda(shrinkage=0.001)", classes, 1e-7},
                                              {"lda.balanced", "lda(shrinkage=0.1,balance=true)", classes, 1e-7},
                                              {"knn", "knn(k=5)", classes, 1e-10},
                                              {"knn", "knn(k=4)", {"values"}, 1e-10},
                                              {"svm", "svm(c=30,gamma=0.05)", classes, 1e-4},
                                              {"svm", "svm(c=100,gamma=0.05,epsilon=0.5)", {"values"}, 1e-4},
                                              {"svm.linear", "svm(c=2,kernel=linear,balance=true)", classes, 1e-4},
                                              {"svm.linear", "svm(c=3,kernel=linear)", {"values"}, 1e-4},
                                              {"enet", "enet(alpha=0.02,l1=0.5)", {"values"}, 1e-7},
                                              {"lasso", "enet(alpha=0.01,l1=1)", {"values"}, 1e-7},
                                              {"threshold", "logistic(c=10,threshold=0.2)", {"two"}, 0},
                                              {"centroid", "plsda(components=4,rule=centroid)", {"three"}, 0},
                                              {"mahalanobis", "plsda(components=4,rule=mahalanobis)", {"three"}, 0}}) {
        check_against(reference, peer);
    }
}

TEST_CASE("the elastic net for classes predicts as glmnet") {
    const Reference reference("glmnet");
    check_against(reference, {"enet", "enet(alpha=0.02,l1=0.5)", {"two", "three"}, 1e-5});
    check_against(reference, {"lasso", "enet(alpha=0.02,l1=1)", {"two", "three"}, 1e-5});
}

Explanation explanation_of(const Dataset& data, const std::string& spec) {
    return evaluate(data, {parse_model(spec)}, KFold{3, 1}, {.statistics = {.resamples = 100}, .explain = true})
        .models[0]
        .explanation.value_or(Explanation());
}

TEST_CASE("the families are explained") {
    const Reference reference("families");
    for (const std::string target : {"two", "three"}) {
        const Explanation found =
            explanation_of(rows_where(meat("wide", target), [](Index row) { return row % 5 > 0; }), "logistic(c=10)");
        CHECK(share_of_spread(found.coefficients.back().estimate,
                              reference.numbers("wide.logistic." + target + ".coefficients")) < 1e-6);
        CHECK(found.reliance_loss == "brier");
    }

    const Dataset values = random_values(80, 6, 1, 0.1);
    const Explanation sparse = explanation_of(values, "enet(alpha=0.2,l1=1)");
    CHECK(sparse.kept == Numbers{1, 0, 0, 0, 0, 1});
    const Explanation::Coefficients margin =
        explanation_of(values, "svm(c=10,kernel=linear,epsilon=0.01)").coefficients.at(0);
    CHECK(max_difference(margin.estimate, Numbers{1, 0, 0, 0, 0, -0.5}) < 0.06);
    CHECK(std::abs(margin.intercept) < 0.06);
    for (const std::string spec : {"knn(k=3)", "svm(c=10,gamma=0.1)"}) {
        CHECK(explanation_of(values, spec).reliance.at(0).low > 0.1);
    }
    CHECK(explanation_of(random_classes(40, 6, 3, 1), "plsda(components=2,rule=centroid)").vip.estimate.size() == 6);
}

/// For each row and score: the slope of the loss, which is the prediction less the target.
Matrix residuals_of(const Dataset& data, std::span<const Explanation::Coefficients> scores) {
    const Labels labels = data.observations().labels();
    Matrix residuals(labels.targets.size(), scores.size());
    for (std::size_t row = 0; row < residuals.rows(); ++row) {
        const std::span<double> out = residuals[row];
        std::ranges::transform(scores, out.begin(), [&](const Explanation::Coefficients& score) {
            return std::inner_product(score.estimate.begin(), score.estimate.end(), data.features()[row].begin(),
                                      score.intercept);
        });
        if (labels.classes == 0) {
            out[0] -= labels.targets[row];
        } else if (labels.classes == 2) {
            out[0] = 1 / (1 + std::exp(-out[0])) - labels.targets[row];
        } else {
            std::ranges::transform(out, out.begin(), [](double score) { return std::exp(score); });
            const double total = std::reduce(out.begin(), out.end());
            std::ranges::transform(out, out.begin(), [&](double odds) { return odds / total; });
            out[static_cast<std::size_t>(labels.targets[row])] -= 1;
        }
    }
    return residuals;
}

/// Checks the conditions for a minimum, and returns how many coefficients are not 0 for each score.
double kept_at_minimum(const Dataset& data, double alpha, double share) {
    const Explanation found = explanation_of(data, fmt::format("enet(alpha={},l1={})", alpha, share));
    const std::size_t classes = data.observations().classes.size();
    const auto scores = std::span(found.coefficients).last(classes > 2 ? classes : 1);
    const Matrix residuals = residuals_of(data, scores);
    const double l1 = alpha * share;
    double kept = 0;
    for (std::size_t score = 0; score < scores.size(); ++score) {
        const Numbers& values = scores[score].estimate;
        for (std::size_t col = 0; col < values.size(); ++col) {
            double slope = (alpha - l1) * values[col];
            for (std::size_t row = 0; row < residuals.rows(); ++row) {
                slope += data.features()[row][col] * residuals[row][score] / static_cast<double>(residuals.rows());
            }
            CHECK((values[col] == 0 ? std::abs(slope) - l1 : std::abs(slope + std::copysign(l1, values[col]))) < 1e-8);
            kept += values[col] != 0 ? 1 : 0;
        }
    }
    return kept / static_cast<double>(scores.size());
}

TEST_CASE("a wide elastic net that keeps more columns than rows ends at its minimum") {
    CHECK(kept_at_minimum(random_values(24, 90, 5), 0.02, 0.1) > 24);
    CHECK(kept_at_minimum(random_classes(24, 90, 2, 5), 0.02, 0.1) > 24);
    CHECK(kept_at_minimum(random_classes(24, 90, 3, 5), 0.02, 0.1) > 24);
}

TEST_CASE("an elastic net of many classes, which is solved class by class, ends at its minimum") {
    for (const double share : {0.5, 1.0}) {
        CHECK(12 * kept_at_minimum(random_classes(240, 24, 12, 6), 0.002, share) > 150);
    }
}

TEST_CASE("each family keeps the promises of a model") {
    for (const std::string spec :
         {"logistic(c=1)", "logistic(relative_alpha=[0.01,1e-4],balance=true)", "enet(alpha=0.05)",
          "enet(alpha_share=[0.3,0.03],l1=1)", "lda(shrinkage=0.1)", "svm(c=1,gamma=0.1)",
          "svm(relative_c=[1,3],kernel=linear)", "knn(k=5)", "knn(k=[1,4],balance=true)",
          "plsda(components=1..3,rule=mahalanobis)", "forest(trees=3,probability=true)"}) {
        CHECK_MESSAGE(joined(check_model(parse_model(spec)), " ").empty(), spec, ": ",
                      joined(check_model(parse_model(spec)), " "));
    }
}

TEST_CASE("a bare fit of a model or step refuses other columns, and too little room for its output") {
    const Dataset data = random_classes(30, 12, 3, 1);
    const std::vector<Index> once(30, 1);
    const Training training{data.observations().labels(), data.features(), once};
    Context context;
    Matrix out(2, 12);
    for (const std::string spec :
         {"baseline", "ridge", "plsda", "forest(trees=2)", "knn(k=1)", "lda", "scale | svm(c=1)"}) {
        const auto fitted = parse_model(spec).learner().fit(training, context);
        CHECK_ERROR(fitted->predict({data.features().data, 2, 11}, {out.data(), 2, 3}),
                    "trained on 12 columns, but is given 11");
        CHECK_ERROR(fitted->predict({data.features().data, 2, 12}, {out.data(), 1, 3}), "must be 2 x 3");
    }
    CHECK_ERROR(scale()->fit(training, context)->apply({data.features().data, 2, 11}, out.mutable_view()),
                "trained on 12");
}

TEST_CASE("on random shapes and plans, the families' fast paths equal their plain fits") {
    const std::vector<std::string> specs{"enet(alpha_share=0.05)",
                                         "enet(alpha_share=0.01,l1=1)",
                                         "svm(relative_c=3,relative_gamma=1)",
                                         "scale | svm(relative_c=1,kernel=linear)",
                                         "knn(k=6)",
                                         "scale | knn(k=1)",
                                         "logistic(relative_alpha=1e-4)",
                                         "lda(shrinkage=0.05,balance=true)",
                                         "plsda(components=2,rule=centroid)"};
    constexpr std::size_t for_values = 6;
    for (std::uint32_t seed = 0; seed < 12; ++seed) {
        Random random(seed, "shape");
        const std::size_t classes = std::array{0U, 2U, 4U}.at(seed % 3);
        const std::size_t rows = 16 + random.below(90);
        const std::size_t cols = 4 + random.below(seed % 2 == 0 ? 10 : 150);
        const Dataset data = classes == 0 ? random_values(rows, cols, seed) : random_classes(rows, cols, classes, seed);
        const std::vector<Split> splits = splits_of(
            data, std::vector<Plan>{KFold{3, 1}, Bootstrap{2}, Holdout{0.8, 2}, Forward{2}}.at(seed % 4), seed);
        for (const std::string& spec : std::span(specs).first(classes == 0 ? for_values : specs.size())) {
            INFO(spec, ", seed ", seed);
            const Trial fast = try_out(parse_model(spec), data, splits);
            CHECK(joined(fast.failures, "").empty());
            CHECK(joined(fast.warnings, "").empty());
            CHECK(share_of_spread(fast.outputs, try_out(parse_model(spec), data, splits, {.plain = true}).outputs) <
                  1e-6);
        }
    }
}

TEST_CASE("equally near neighbours share the last votes, on either path") {
    // Whole numbers far from 0 tie often, and their centred products round.
    Random random(1, "ties");
    Matrix features(150, 3);
    std::generate_n(features.data(), 450, [&] { return 1e5 + random.below(4); });
    Numbers targets(150);
    std::iota(targets.begin(), targets.end(), 0.0);
    const Dataset data = values_of(features, targets);
    const Split split = fold_of(data, 0);
    Numbers expected;
    for (const Index row : split.test) {
        std::map<double, Numbers> by_distance;
        for (const Index other : split.train) {
            const double square =
                std::transform_reduce(features[row].begin(), features[row].end(), features[other].begin(), 0.0,
                                      std::plus<>(), [](double a, double b) { return (a - b) * (a - b); });
            by_distance[square].push_back(targets[other]);
        }
        double sum = 0;
        double votes_left = 4;
        for (const auto& [square, tied] : by_distance) {
            const double votes = std::min(votes_left, static_cast<double>(tied.size()));
            sum += votes * std::accumulate(tied.begin(), tied.end(), 0.0) / static_cast<double>(tied.size());
            votes_left -= votes;
        }
        expected.push_back(sum / 4);
    }
    for (const bool plain : {false, true}) {
        CHECK(max_difference(try_out(parse_model("knn(k=4)"), data, {&split, 1}, {.plain = plain}).outputs, expected) <
              1e-12);
    }
}

TEST_CASE("a class that the training rows lack is never predicted") {
    const Dataset data = random_classes(30, 4, 3, 1);
    for (const Index present : {1U, 2U}) {
        Split split;
        for (Index row = 0; row < 30; ++row) {
            (row % 3 < present ? split.train : split.test).push_back(row);
        }
        split.counts.assign(split.train.size(), 1);
        for (const std::string spec : {"logistic(c=1)", "enet(alpha=0.01)", "lda(shrinkage=0.1)", "svm(c=1,gamma=1)",
                                       "knn(k=50)", "plsda(components=2,rule=centroid)"}) {
            const Trial trial = try_out(parse_model(spec), data, {&split, 1});
            CHECK_MESSAGE(joined(trial.failures, "").empty(), spec);
            CHECK_MESSAGE(std::ranges::max(metrics::predicted_from({trial.outputs.data(), split.test.size(), 3},
                                                                   Output::scores)) < present,
                          spec);
        }
    }
}

TEST_CASE("an SVM on too many rows for a whole kernel finds the same machine") {
    // Rows far on the right side of the margin are no support vectors, so adding them changes nothing.
    const Dataset few = random_classes(40, 2, 2, 1, 3);
    Matrix features(5200, 2);
    std::vector<int> labels(features.rows());
    for (std::size_t row = 0; row < features.rows(); ++row) {
        labels[row] = static_cast<int>(row % 2);
        std::ranges::copy(few.features()[row % 40], features[row].begin());
        features[row][row % 2] += row < 40 ? 0 : 20;
    }
    const Dataset many = classes_of(features, labels);
    Split all{std::vector<Index>(features.rows()), std::vector<Index>(features.rows(), 1), {0, 1, 2, 3, 4, 5}};
    std::iota(all.train.begin(), all.train.end(), Index{0});
    const Split first{{all.train.begin(), all.train.begin() + 40}, std::vector<Index>(40, 1), all.test};
    const Model model = parse_model("svm(c=1,kernel=linear)");
    CHECK(max_difference(try_out(model, many, {&all, 1}).outputs, try_out(model, few, {&first, 1}).outputs) < 1e-4);
}

TEST_CASE("a fit that cannot converge has failed") {
    // The column that tells the classes apart is lost in the rounding of the other.
    Matrix features = matrix_of({{-1e-9, 1e9}, {1e-9, 1e9}, {-2e-9, -1e9}, {2e-9, -1e9}, {-1e-9, 3e8}, {1e-9, 2e8}});
    const Dataset data = classes_of(features, {0, 1, 0, 1, 0, 1});
    const Split split{{0, 1, 2, 3, 4, 5}, std::vector<Index>(6, 1), {0}};
    CHECK_CONTAINS(joined(try_out(parse_model("svm(c=1e30,kernel=linear)"), data, {&split, 1}).failures, ""),
                   "svm did not converge");
}

/// One row in twenty is positive.
Dataset rare_class(std::size_t rows) {
    Random random(1, "rare");
    Matrix features = normal_matrix(rows, 4, random);
    std::vector<int> labels(rows);
    for (std::size_t row = 0; row < rows; row += 20) {
        labels[row] = 1;
        features[row][0] += 1.5;
    }
    return classes_of(features, labels).with_positive_class("1");
}

TEST_CASE("a tuned threshold finds a rare class") {
    // The classes lie 1.5 deviations apart, so the best balanced accuracy is Phi(0.75) = 0.773.
    const std::vector models{parse_model("logistic(c=1)"), parse_model("logistic(c=1,threshold=tuned)"),
                             parse_model("ridge(alpha=[1,100],threshold=tuned)")};
    const Result result =
        evaluate(rare_class(3000), models, KFold{4, 1}, {.statistics = {.metric = "balanced_accuracy"}});
    CHECK(result.models[0].metric("recall").estimate < 0.25);
    for (const ModelResult& model : std::span(result.models).subspan(1)) {
        CHECK(difference(model.metric("balanced_accuracy").estimate, 0.773) < 0.04);
        CHECK(std::ranges::count(model.tuning, "threshold", &TunedParameter::name) == 1);
    }
    CHECK(difference(result.models[1].metric("auc").estimate, result.models[0].metric("auc").estimate) < 1e-12);

    const Result ranked = evaluate(rare_class(200), {models[1]}, KFold{2, 1}, {.statistics = {.metric = "auc"}});
    CHECK_CONTAINS(joined(ranked.warnings, " "), "auc does not depend on it");
    CHECK_ERROR(evaluate(random_classes(30, 3, 3, 1), {models[1]}), "a threshold needs two classes");
    CHECK_ERROR(evaluate(random_values(30, 3, 1), {parse_model("knn(threshold=0.1)")}), "threshold");
    CHECK_ERROR(parse_model("forest(threshold=[0.1,0.2])"), "threshold=tuned");
}

TEST_CASE("the reliability curve shows honest probabilities, and recalibrated trees have them") {
    const std::vector models{parse_model("logistic(c=1)"), parse_model("forest(trees=10,balance=true,min_leaf=20)"),
                             parse_model("forest(trees=1)"), parse_model("forest(trees=1,probability=true)"),
                             parse_model("ridge(alpha=1)")};
    const Result result = evaluate(rare_class(3000), models, KFold{3, 1});
    const auto curve_of = [&](std::size_t model) { return result.models[model].plots.reliability.value_or(Curve()); };
    REQUIRE(curve_of(0).x.size() == 10);
    const Numbers shares = curve_of(0).y;
    CHECK(difference(std::accumulate(shares.begin(), shares.end(), 0.0) / 10, 0.05) < 1e-12);
    CHECK(curve_of(0).area < 0.015);
    CHECK(curve_of(1).area > 0.1);
    CHECK(curve_of(3).area < curve_of(2).area / 3);
    CHECK(!result.models[4].plots.reliability);
    CHECK_CONTAINS(html_report(result), "Reliability of the probabilities of the class 1");
}

TEST_CASE("a sliding window gives the splits of scikit-learn") {
    Numbers ends;
    for (const Split& split : splits_of(random_values(30, 2, 1), Forward{.blocks = 3, .gap = 2, .window = 7})) {
        for (const Index row : {split.train.front(), split.train.back(), split.test.front(), split.test.back()}) {
            ends.push_back(row);
        }
    }
    CHECK(ends == Reference("families").numbers("window"));
}

TEST_CASE("a grid may be geometric, and drawn from") {
    CHECK(parse_model("ridge(alpha=geom(1e-3,1e3,7))").traits().identity ==
          parse_model("ridge(alpha=[0.001,0.01,0.1,1,10,100,1000])").traits().identity);
    CHECK(parse_model("knn(k=geom(1,20,4))").traits().identity == parse_model("knn(k=[1,3,7,20])").traits().identity);
    CHECK_ERROR(parse_model("ridge(alpha=geom(0,1,5))"), "two numbers above 0");
    CHECK_ERROR(parse_model("ridge(alpha=geom(1,5))"), "as in geom(1e-3,1e3,7)");
    CHECK(parse_model("svm(kernel=linear,c=1)").traits().identity ==
          "svm(kernel=linear,c=1,balance=false,probability=false)");

    const std::string grid = "svm(c=geom(0.1,100,500),gamma=geom(0.01,1,500)";
    CHECK_ERROR(parse_model(grid + ")"), "draws=50");
    const ModelResult drawn =
        evaluate(random_classes(30, 3, 2, 1), {parse_model(grid + ",draws=7)")}, KFold{2, 1}).models[0];
    CHECK(drawn.tuning.at(0).curve.values.size() == 7);
    CHECK(drawn.identity.ends_with("draws=7)"));
}

}  // namespace
}  // namespace foldspan::test
