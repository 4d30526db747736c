#include "spec/identity.hpp"

#include "inference/summary/summary.hpp"
#include "metrics/measure.hpp"
#include "models/core/spec_tree.hpp"
#include "spec/build_model.hpp"
#include "spec/built_in.hpp"
#include "support/runs.hpp"

#include <foldspan/foldspan.hpp>

namespace foldspan::test {
namespace {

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
        REQUIRE(models::identity_of(spec::facts_of(text).tree) == text);
    }
    std::string deep;
    for (int level = 0; level < 5000; ++level) {
        deep += "a(b=c; ";
    }
    deep += "a" + std::string(5000, ')');
    CHECK(models::identity_of(spec::facts_of(deep).tree) == deep);
}

TEST_CASE("what a model is does not follow from a word in its name") {
    CHECK(spec::facts_of("snv | baseline with split(level=0.9,share=0.25)").ignores_features);
    CHECK_FALSE(spec::facts_of("ridge on a corrected baseline").ignores_features);
    CHECK(models::identity_of(spec::facts_of("boost(trees=5,max_depth=0,balance=false)").tree) ==
          "boost(trees=5,max_depth=0)");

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

TEST_CASE("a built-in name that came after 0.1 gives way to a caller's") {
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
    CHECK_ERROR(spec::add_entry(entries, entry("ridge", "caller", baseline())), "is taken");
}

TEST_CASE("a caller's metric takes the place of a built-in one of its name") {
    // Only a later built-in name gets past the check of names, so this stands in for one.
    metrics::StudyInfo study{.data = {},
                             .observations = {},
                             .plan = {},
                             .statistics = {.metric = "mae"},
                             .custom_metrics = {{"mae", Better::higher}},
                             .warnings = {}};
    CHECK(metrics::main_measure(study).info == nullptr);
    CHECK(std::ranges::count(metrics::measures_of(study, Output::values), "mae", &metrics::Measure::name) == 1);
    CHECK_ERROR(inference::resolve_statistics(study, {}), "cannot be named 'mae'");
}

}  // namespace foldspan::test
