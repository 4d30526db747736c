#include "spec/grid_axis.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/trial.hpp"

#include <foldspan/linear.hpp>
#include <foldspan/spec.hpp>

namespace foldspan::test {
namespace {

std::string identity_of(const std::string& spec) { return parse_model(spec).traits().identity; }

std::vector<bool> edges_of(const Parameter& parameter, const std::string& values) {
    const models::Declaration declaration{parameter};
    const spec::Axis axis(declaration, spec::read_values(values));
    std::vector<bool> edges(axis.size());
    for (std::size_t i = 0; i < edges.size(); ++i) {
        edges[i] = axis.on_edge(i);
    }
    return edges;
}

}  // namespace

TEST_CASE("a model's name is the one in front, else the spec as typed") {
    CHECK(parse_model("plsda(components=8)").name() == "plsda(components=8)");
    CHECK(parse_model("snv|ridge( alpha = 1e-4 )").name() == "snv|ridge( alpha = 1e-4 )");
    CHECK(parse_model("smooth=snv | savgol(window=11,order=2,deriv=1) | scale | plsda(components=5)").name() ==
          "smooth");
    CHECK(parse_model(" PLS (k=8) <b> = pls(components=8)").name() == "PLS (k=8) <b>");
    CHECK(parse_model("ridge=forest").name() == "ridge");
}

TEST_CASE("an identity spells out every setting, and is itself a spec for the same model") {
    CHECK(identity_of("a=pls(components=[3,1..2,2])") == "pls(components=1..3)");
    CHECK(identity_of("pls(components=[4])") == "pls(components=4)");
    CHECK(identity_of("savgol(window=5..9)|pls()") == "savgol(window=[9,7,5],order=2,deriv=0) | pls(components=1..20)");
    CHECK(identity_of("ridge(alpha=0.00010,balance=TRUE)") == "ridge(alpha=0.0001,balance=true,probability=false)");
    CHECK_CONTAINS(identity_of("forest(max_depth=[0,8,2])"), "max_depth=[2,8,0]");
    for (const char* spec : {"ridge", "plsda(probability=true)", "log(offset=-0.5) | boost(rate=[.1,.3])", "baseline",
                             "forest(trees=500,features=0.2,min_leaf=3)", "ridge(alpha=[1e-6,1e-4,0.01])"}) {
        CHECK(identity_of(identity_of(spec)) == identity_of(spec));
    }
}

TEST_CASE("an unknown step, parameter or value lists the valid ones") {
    CHECK_ERROR(parse_model("snw | plsda"), "unknown step 'snw'. Did you mean 'snv'?");
    CHECK_ERROR(parse_model("snw | plsda"), "pca, pqn, savgol, scale, select and snv");
    CHECK_ERROR(parse_model("mlp"), "baseline, boost, enet, forest, knn, lda, logistic, pls, plsda, ridge and svm");
    CHECK_ERROR(parse_model("plsda(ncomp=3)"), "components, balance, probability, rule, threshold and draws");
    CHECK_ERROR(parse_model("savgol(width=3) | pls"), "window, order and deriv");
    CHECK_ERROR(parse_model("snv(k=3) | pls"), "snv takes no parameters");
    CHECK_ERROR(parse_model("plsda(balance=yes)"), "Valid: false and true");
    CHECK_ERROR(parse_model("plsda(components=0)"), "components cannot be '0'. Valid: whole numbers from 1 up to");
    CHECK_ERROR(parse_model("plsda(components=2.5)"), "whole numbers");
    CHECK_ERROR(parse_model("ridge(alpha=-1)"), "Valid: numbers from 0");
    CHECK_ERROR(parse_model("ridge(alpha=nan)"), "Valid: numbers from 0");
    CHECK_ERROR(parse_model("forest(features=[0.5,20])"), "numbers from 0 up to 1");
    CHECK_ERROR(parse_model("savgol(window=10) | pls"), "odd whole numbers");
    CHECK_ERROR(parse_model("savgol(window=5,order=5) | pls"), "an order from 0 to 4");
    CHECK_ERROR(parse_model("savgol(deriv=3) | pls"), "a deriv from 0 to 2");
}

TEST_CASE("a malformed spec says what was expected") {
    CHECK_ERROR(parse_model(""), "expected a step or a model at the end");
    CHECK_ERROR(parse_model("snv || pls"), "expected a step or a model before '| pls'");
    CHECK_ERROR(parse_model("snv"), "a model must follow it");
    CHECK_ERROR(parse_model("pls | snv"), "pls is a model, so it must come last");
    CHECK_ERROR(parse_model("pls(components=3"), "expected ',' or ')' at the end");
    CHECK_ERROR(parse_model("pls(3)"), "as in components=8");
    CHECK_ERROR(parse_model("pls(components=2,4)"), "several values go in brackets");
    CHECK_ERROR(parse_model("pls components=3"), "parameters in parentheses");
    CHECK_ERROR(parse_model("pls(components=[])"), "expected a value");
    CHECK_ERROR(parse_model("pls(components=5..1)"), "Write 1..5");
    CHECK_ERROR(parse_model("ridge(alpha=0.1..1)"), "alpha=[0.1,1]");
    CHECK_ERROR(parse_model("pls(components=1,components=2)"), "given twice");
    CHECK_ERROR(parse_model("ridge(alpha=1,relative_alpha=1)"), "only one of");
    CHECK_ERROR(parse_model("pca | pls"), "pca needs a value for components");
    CHECK_ERROR(parse_model("=pls"), "the name before '=' is empty");
    CHECK_ERROR(parse_model("snv | name=pls"), "expected");
    CHECK(error_of([] { parse_model("\x1b[2J"); }).find('\x1b') == std::string::npos);
}

TEST_CASE("a spec's size is bounded") {
    CHECK_ERROR(parse_model("select(k=1..2000000000) | pls"), "more than 1000 values");
    CHECK_ERROR(parse_model("select(k=1..100) | pls"), "more than 1000 combinations");
    CHECK_ERROR(parse_model("forest(trees=1e300)"), "up to 1000000");
    CHECK_ERROR(parse_model(std::string(5000, 'a')), "at most 4096 bytes");
    std::string many;
    for (int i = 0; i < 40; ++i) {
        many += "snv|";
    }
    CHECK_ERROR(parse_model(many + "pls"), "at most 31 steps");
}

TEST_CASE("a choice is on the edge only where the grid could be wider") {
    const Parameter components{"components", Parameter::Kind::count, "", 1};
    CHECK(edges_of(components, "1..3") == std::vector{false, false, true});
    CHECK(edges_of(components, "2..4") == std::vector{true, false, true});
    Parameter share{"share", Parameter::Kind::number, "", 0, 1, Parameter::Simpler::higher};
    CHECK(edges_of(share, "[0.1,0.5,1]") == std::vector{false, false, true});
    const Parameter depth{
        .name = "depth", .kind = Parameter::Kind::count, .simpler = Parameter::Simpler::lower_except_zero};
    CHECK(edges_of(depth, "[0,2,4]") == std::vector{true, false, false});
    CHECK(edges_of({"on", Parameter::Kind::flag}, "[true,false]") == std::vector{false, false});
}

TEST_CASE("a pipeline accepts gaps if it imputes before anything that cannot take them") {
    CHECK(parse_model("impute | snv | pls").traits().accepts_gaps);
    CHECK(parse_model("log | scale | impute | ridge(probability=true)").traits().accepts_gaps);
    CHECK(parse_model("scale | baseline").traits().accepts_gaps);
    CHECK_FALSE(parse_model("snv | impute | pls").traits().accepts_gaps);
    CHECK_FALSE(parse_model("log | pls").traits().accepts_gaps);
}

TEST_CASE("a model for the other task is refused with a remedy") {
    CHECK_ERROR(parse_model("plsda").output(Task::regression), "ReadOptions::task = Task::classification");
    CHECK_ERROR(parse_model("ridge(balance=true)").output(Task::regression), "balance=true is for classes");
    CHECK_ERROR(parse_model("snv | pls").output(Task::classification), "such as plsda");
    CHECK(parse_model("ridge(probability=true)").output(Task::classification) == Output::probabilities);
    CHECK(parse_model("ridge(probability=[true,false])").output(Task::classification) == Output::scores);
}

TEST_CASE("a caller's own models join specs, with tunable parameters") {
    Registry registry;
    const Parameter strength{
        .name = "strength", .kind = Parameter::Kind::word, .default_value = "weak", .words = {"strong", "weak"}};
    const auto make = [](const Arguments& given) {
        return ridge({.alpha = given.word("strength") == "weak" ? 1e-3 : 1e6});
    };
    registry.add_model("mine", {strength}, make);

    const Dataset data = random_values(40, 3, 1);
    const Trial trial =
        try_out(registry.parse("scale | mine(strength=[weak,strong])"), data, splits_of(data, Holdout{.repeats = 1}));
    CHECK(trial.chosen() == std::vector<std::string>{"strength=weak"});
    CHECK(registry.parse("mine").traits().identity.starts_with("mine(strength=weak) #"));
    CHECK_ERROR(registry.parse("mine(strength=mild)"), "strong and weak");
    CHECK_ERROR(registry.parse("nine"), "Did you mean 'mine'?");

    CHECK_ERROR(registry.add_model("mine", {}, make), "is taken");
    CHECK_ERROR(registry.add_model("a|b", {}, make), "cannot name");
    CHECK_ERROR(registry.add_model("twice", {strength, strength}, make), "twice");
    CHECK_ERROR(registry.add_model("odd", {{.name = "x", .default_value = "none"}}, make), "bad default for x");
    registry.add_model("undeclared", {}, make);
    CHECK_ERROR(registry.parse("undeclared"), "'strength' is read, but was not declared");
}

}  // namespace foldspan::test
