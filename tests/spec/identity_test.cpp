#include "spec/identity.hpp"
#include "inference/summary/summary.hpp"
#include "metrics/measure.hpp"
#include "models/core/spec_tree.hpp"
#include "run/model_settings.hpp"
#include "spec/build_model.hpp"
#include "spec/built_in.hpp"
#include "support/runs.hpp"

#include <foldspan/foldspan.hpp>

namespace foldspan::test {
namespace {

spec::ModelFacts facts_of(std::string_view identity) { return spec::facts_of(spec::read_identity(identity)); }

/// A caller's step that calls itself "scale", and doubles every value.
class Impostor final : public Transformer, public FittedStep {
public:
    [[nodiscard]] std::string identity() const override { return "scale"; }
    [[nodiscard]] std::unique_ptr<FittedStep> fit(const Training& /*training*/, Context& /*context*/) const override {
        return std::make_unique<Impostor>();
    }
    [[nodiscard]] std::size_t columns() const override { return 3; }
    void apply(Rows features, MutableRows out) const override {
        std::transform(features.data, features.data + features.rows * features.cols, out.data,
                       [](double value) { return 2 * value; });
    }
};

}  // namespace

TEST_CASE("a model's tree has its steps, settings and candidates, and is read back from its identity") {
    const Model parsed = parse_model("savgol(deriv=1) | pls(components=[2,4])");
    const SpecTree expected{
        "|", {}, {{"savgol", {{"window", "11"}, {"order", "2"}, {"deriv", "1"}}}, {"pls", {{"components", "[2,4]"}}}}};
    CHECK(parsed.spec_tree() == expected);
    const Model nested = tuned({{with_probabilities(pipeline({snv(), pca(2)}, ridge()))}, {forest()}});
    for (const Model& model : {parsed, nested, with_prediction_intervals(parsed), pipeline({impute()}, parsed)}) {
        INFO(model.traits().identity);
        CHECK(spec::read_identity(model.traits().identity) == model.spec_tree());
    }
    CHECK(baseline().with_spec_tree({"mine", {{"k", "3"}}}).traits().identity == "mine(k=3)");
}

TEST_CASE("any text is read as a tree that is written as that text") {
    const std::vector<std::string> pieces{"a", "pls", "(",   ")",      "[",  "]", "=",
                                          ",", "; ",  " | ", " with ", " #", "|", " "};
    Random random(1);
    for (int trial = 0; trial < 3000; ++trial) {
        std::string text;
        for (std::size_t count = random.below(12); count > 0; --count) {
            text += pieces[random.below(static_cast<std::uint32_t>(pieces.size()))];
        }
        REQUIRE(models::identity_of(spec::read_identity(text)) == text);
        REQUIRE(models::identity_of(facts_of(text).tree) == text);
    }
    std::string deep;
    for (int level = 0; level < 5000; ++level) {
        deep += "a(b=c; ";
    }
    deep += "a" + std::string(5000, ')');
    CHECK(models::identity_of(facts_of(deep).tree) == deep);
}

TEST_CASE("what a model is does not follow from a word in its name") {
    CHECK(facts_of("snv | baseline with split(level=0.9,share=0.25)").ignores_features);
    CHECK_FALSE(facts_of("ridge on a corrected baseline").ignores_features);
    std::set<std::string> cited;
    CHECK(spec::in_words(facts_of("boost(trees=5,max_depth=0,balance=false)"), cited).find("weigh") ==
          std::string::npos);
    CHECK_CONTAINS(spec::in_words(facts_of("boost(trees=5,max_depth=0,balance=true)"), cited), "weigh");

    // Doubling the features is the same as a quarter of the penalty.
    const Dataset data = random_values(20, 3, 1);
    const Result result =
        evaluate(data, {pipeline({std::make_shared<Impostor>()}, ridge({8})), ridge({2})}, KFold{2, 1});
    CHECK(max_difference(result.models[0].metric("rmse").per_split, result.models[1].metric("rmse").per_split) < 1e-10);
}

TEST_CASE("the registry lists its entries, and the help shows them") {
    Registry registry;
    registry.add_step("aaa", {}, [](const Arguments& /*given*/) { return snv(); });
    const std::vector<RegisteredName> entries = registry.entries();
    CHECK(entries.back().name == "aaa");
    CHECK_FALSE(entries.back().is_model);
    const std::string help = shell("foldspan run --help").out;
    for (const RegisteredName& entry : std::span(entries).first(entries.size() - 1)) {
        CHECK_FALSE(entry.meaning.empty());
        CHECK_CONTAINS(help, entry.name);
    }
    const auto pls = std::ranges::find(entries, "pls", &RegisteredName::name);
    CHECK(pls->is_model);
    CHECK(pls->parameters.at(0).default_value == "1..20");
}

TEST_CASE("a built-in name gives way to a caller's") {
    const auto entry = [](const char* name, const char* origin, const Model& model) {
        return RegistryEntry{{.name = name, .make_model = [model](const Arguments& /*given*/) { return model; }},
                             origin};
    };
    std::vector<std::shared_ptr<const RegistryEntry>> entries;
    spec::add_entry(entries, entry("knn", "", baseline()));
    spec::add_entry(entries, entry("ridge", "", ridge()));
    spec::add_entry(entries, entry("knn", "caller", mean_model("mine")));
    CHECK(entries.size() == 2);
    CHECK(spec::build_model(spec::read_spec("knn").stages, entries, {}).learner().traits().identity == "mine");
    CHECK_ERROR(spec::add_entry(entries, entry("knn", "caller", baseline())), "is taken");

    Registry registry;
    registry.add_model("ridge", {}, [](const Arguments& /*given*/) { return mean_model("mine"); });
    CHECK(registry.parse("ridge").learner().traits().identity == "mine");
    CHECK(registry.parse("ridge").traits().identity != parse_model("ridge").traits().identity);
}

TEST_CASE("a caller's metric takes the place of a built-in one of its name") {
    const Metric own{"mae", Better::higher, [](const Scored& /*scored*/) { return 7.0; }};
    const Result result =
        evaluate(random_values(30, 2, 1), {ridge()}, KFold{3, 1}, {.statistics = {.metric = "mae"}, .metrics = {own}});
    CHECK(std::ranges::count(result.models[0].metrics, "mae", &MetricResult::name) == 1);
    CHECK(result.models[0].metric("mae").estimate == 7);
}

TEST_CASE("a raised revision enters the settings that stored work is known by") {
    const models::Descriptor first{.name = "snv"};
    const models::Descriptor corrected{.name = "pls", .revision = 2};
    CHECK(run::revisions_of(std::array{&first}).empty());
    CHECK(run::revisions_of(std::array{&first, &corrected, &corrected}) == run::Settings{{"revision of pls", "2"}});
}

}  // namespace foldspan::test
