#include "support/weights.hpp"
#include "models/peers.hpp"

namespace foldspan::test {
namespace {

TEST_CASE("weighted fits predict as scikit-learn's") {
    const Reference reference("weights");
    const std::vector<std::string> classes{"two", "three"};
    for (const Peer& peer : std::vector<Peer>{{"ridge", "ridge(alpha=0.1)", {"values", "three"}, 1e-8},
                                              {"scaled", "scale | ridge(alpha=0.1)", {"values"}, 1e-8},
                                              {"pls", "pls(components=4)", {"values"}, 1e-8},
                                              {"plsda", "plsda(components=4)", {"three"}, 1e-8},
                                              {"logistic", "logistic(c=10)", classes, 1e-7},
                                              {"logistic.balanced", "logistic(c=0.5,balance=true)", classes, 1e-7},
                                              {"lda", "lda(shrinkage=0.001)", classes, 1e-7},
                                              {"enet", "enet(alpha=0.02,l1=0.5)", {"values"}, 1e-7},
                                              {"knn", "knn(k=4)", {"values"}, 1e-10},
                                              {"svm", "svm(c=30,gamma=0.05)", classes, 1e-4},
                                              {"svm", "svm(c=100,gamma=0.05,epsilon=0.5)", {"values"}, 1e-4},
                                              {"baseline", "baseline", {"values"}, 1e-10}}) {
        check_against(reference, peer, weighted);
    }
}

TEST_CASE("weighted boosting gives scikit-learn's fitted values") {
    const Reference reference("weights");
    Matrix features(400, 3);
    Numbers signal;
    for (std::size_t row = 0; row < features.rows(); ++row) {
        const std::span<double> x = features[row];
        std::ranges::copy(std::array{row * 7 % 23, row * 5 % 17, row % 13}, x.begin());
        signal.push_back(std::sin(x[0] / 4) + x[1] * x[2] / 100 + std::cos(static_cast<double>(row)));
    }
    const Split all{first_indices(400), std::vector<Index>(400, 1), first_indices(400)};
    const Model boost = parse_model("boost(trees=10,leaves=6,min_leaf=1,l2=2)");
    const auto fitted = [&](const Dataset& data) {
        return try_out(boost, data.weighted_by(uneven_weights(400, 0.25)), {&all, 1}).outputs;
    };
    CHECK(max_difference(fitted(values_of(features, signal)), reference.numbers("boost.values")) < 1e-6);
    const std::vector<int> labels = mapped(signal, [](double value) { return value > 0.5 ? 1 : 0; });
    CHECK(max_difference(fitted(classes_of(features, labels)), reference.numbers("boost.two")) < 1e-6);
}

TEST_CASE("a forest on features that say nothing predicts the weighted mean") {
    const Numbers targets = mapped(200U, [](std::size_t row) { return static_cast<double>(row % 2); });
    const Dataset data =
        values_of(Matrix(200, 1), targets).weighted_by(mapped(targets, [](double y) { return 1 + 3 * y; }));
    const Split split = fold_of(data, 0);
    CHECK(difference(try_out(parse_model("forest(trees=200)"), data, {&split, 1}).outputs[0], 0.8) < 0.01);
}

TEST_CASE("linear models do not penalise covariates") {
    const Reference reference("weights");
    for (const Peer& peer : std::vector<Peer>{{"adjusted.ridge", "ridge(alpha=5)", {"values"}, 1e-7},
                                              {"adjusted.pls", "pls(components=2)", {"values"}, 1e-7},
                                              {"adjusted.lasso", "enet(alpha=0.02,l1=1)", {"values"}, 1e-6},
                                              {"adjusted.logistic", "logistic(c=0.1)", {"two"}, 1e-5}}) {
        check_against(reference, peer, adjusted);
    }
}

TEST_CASE("covariates pass by spectral steps and select") {
    const Dataset data = adjusted(random_values(60, 14, 1, 0.01));
    const Split split = fold_of(data, 0);
    // The target falls with the last column, by half of it.
    for (const std::string steps :
         {"snv", "select(k=1)", "savgol(window=5) | pca(components=2)", "scale | select(k=2)"}) {
        const Model model = parse_model(steps + " | ridge(alpha=1e9)");
        const Numbers expected =
            try_out(parse_model("covariates | ridge(alpha=0)"), data, {&split, 1}, {.columns = data.columns()}).outputs;
        CHECK_MESSAGE(
            max_difference(try_out(model, data, {&split, 1}, {.columns = data.columns()}).outputs, expected) < 1e-6,
            steps);
    }
}

void check_fast_path(const std::string& spec, const Dataset& data) {
    std::vector<Split> splits = splits_of(data, KFold{4, 1});
    append(splits, splits_of(data, Bootstrap{3}));
    const Trial fast = try_out(parse_model(spec), data, splits, {.columns = data.columns()});
    const Trial plain = try_out(parse_model(spec), data, splits, {.plain = true, .columns = data.columns()});
    INFO(spec, " on ", data.matrix().cols, " columns, with covariates ",
         data.columns() && data.columns()->covariates > 0);
    CHECK(joined(fast.failures, "") == "");
    CHECK(fast.chosen() == plain.chosen());
    CHECK(share_of_spread(fast.outputs, plain.outputs) < (spec.starts_with("svm") ? 1e-3 : 1e-6));
}

TEST_CASE("with weights or covariates, every fast path equals the plain refit") {
    for (const std::size_t cols : {12U, 90U}) {
        for (const auto change : {weighted, adjusted, +[](const Dataset& data) { return weighted(adjusted(data)); }}) {
            for (const char* spec :
                 {"ridge", "ridge(alpha=2)", "scale | ridge(alpha=2)", "snv | pls(components=1..4)",
                  "scale | pls(components=3)", "msc | ridge(alpha=1)", "pca(components=3) | ridge(alpha=1)",
                  "select(k=4) | ridge(alpha=1)", "enet(alpha=0.1,l1=0.5)", "knn(k=[1,5])", "svm(c=1,gamma=0.05)",
                  "forest(trees=5)", "boost(trees=5)"}) {
                check_fast_path(spec, change(random_values(50, cols, cols)));
            }
            for (const char* spec : {"ridge(alpha=2,balance=true)", "plsda(components=2,probability=true)",
                                     "logistic(c=[0.1,1])", "lda(shrinkage=0.3)", "svm(c=1,gamma=0.05)"}) {
                check_fast_path(spec, change(random_classes(60, cols, 3, cols)));
            }
        }
    }
}

TEST_CASE("the built-in models keep their promises about weights") {
    for (const char* spec : {"ridge(alpha=1)", "pls(components=2)", "logistic(c=1)", "knn(k=3)", "boost(trees=3)"}) {
        CHECK(parse_model(spec).traits().uses_weights);
        CHECK_MESSAGE(joined(check_model(parse_model(spec)), "\n") == "", spec);
    }
    const Model deaf =
        make_model({.identity = "deaf", .regression = Output::values, .uses_weights = true},
                   [](const Training& /*training*/, Context& /*context*/) -> Predictor {
                       return [](Rows /*features*/, MutableRows out) { std::fill_n(out.data, out.rows, 1.0); };
                   });
    CHECK_CONTAINS(joined(check_model(deaf), ""), "weights change no prediction");
}

}  // namespace
}  // namespace foldspan::test
