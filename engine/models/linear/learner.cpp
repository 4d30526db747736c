#include "models/core/built_in_learner.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/training.hpp"
#include "models/linear/folded/folding.hpp"
#include "models/linear/paths.hpp"
#include "models/linear/plain.hpp"
#include "models/penalised/centroids.hpp"

#include <foldspan/linear.hpp>

#include <fmt/core.h>

#include <cmath>

namespace foldspan::models {
namespace linear {
namespace {

struct FittedLinear final : FittedData {
    std::string name;
    Coefficients coefficients;
    CpuLevel cpu;

    FittedLinear(std::string model, Coefficients fitted, CpuLevel level)
        : name(std::move(model)), coefficients(std::move(fitted)), cpu(level) {}
    void predict(Rows features, MutableRows out) const override {
        coefficients.predict(Algebra(cpu), features, nullptr, {&out, 1});
    }
    [[nodiscard]] Operator save() const override { return coefficients.save(name); }
    void explain(FeatureVectors& vectors) const override { coefficients.explain(vectors); }
};

std::unique_ptr<Fitted> load(const Operator& saved, const Loading& loading) {
    return std::make_unique<FittedLinear>(saved.name, Coefficients(saved, loading), loading.cpu);
}

class LinearLearner final : public BuiltInLearner {
public:
    /// `tree` has the first parameter, and the flags that are on are added here.
    LinearLearner(SpecTree tree, Traits traits, Recipe recipe, double setting)
        : tree_(std::move(tree)), traits_(std::move(traits)), recipe_(recipe), setting_(setting) {
        traits_.uses_counts = true;
        for (const auto& [name, is_on] :
             {std::pair("relative", recipe.relative), std::pair("balance", recipe.balance)}) {
            if (is_on) {
                tree_.parameters.emplace_back(name, "true");
            }
        }
    }

    [[nodiscard]] SpecTree spec_tree() const override { return tree_; }
    [[nodiscard]] Traits other_traits() const override { return traits_; }

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const override {
        const Split all = whole_split(training);
        const Response response = recipe_.response(training, all.train, all.counts);
        const Algebra algebra(context.cpu, context.stop);
        return std::make_unique<FittedLinear>(
            tree_.name, fit_plain(algebra, recipe_, {&setting_, 1}, training.features, response), context.cpu);
    }

    [[nodiscard]] ComponentFinder component_finder() const override {
        if (recipe_.method != Method::pls) {
            return {};
        }
        return [recipe = recipe_, setting = setting_](const Training& training, Context& context) {
            const Split all = whole_split(training);
            const Response response = recipe.response(training, all.train, all.counts);
            const Algebra algebra(context.cpu, context.stop);
            const Design design(algebra, training.features, response);
            return pls_components(algebra, design, response.root_weighted(), setting);
        };
    }

    [[nodiscard]] bool shares_work_with(const Learner& other) const override {
        const auto* kin = dynamic_cast<const LinearLearner*>(&other);
        return kin != nullptr && kin->recipe_ == recipe_;
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        const std::optional<Problem> problem = problem_of(preparation);
        return problem ? prepare_folded(preparation, *problem) : nullptr;
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        const std::optional<Problem> problem = problem_of(preparation);

        return problem ? footprint_of(*problem) : Learner::footprint(preparation);
    }

private:
    /// Nothing if there are steps that cannot be folded in.
    [[nodiscard]] std::optional<Problem> problem_of(const Preparation& preparation) const {
        Problem problem{.features = preparation.features,
                        .width = std::max<std::size_t>(preparation.classes, 2) - 1,
                        .recipe = recipe_,
                        .single_use = preparation.single_use,
                        .cpu = preparation.cpu,
                        .stop = preparation.stop};
        if (!fold_steps(preparation, problem)) {
            return std::nullopt;
        }
        for (const Model& candidate : preparation.candidates) {
            problem.settings.push_back(dynamic_cast<const LinearLearner&>(candidate.learner()).setting_);
        }
        if (problem.settings.empty()) {
            problem.settings = {setting_};
        }
        return problem;
    }

    SpecTree tree_;
    Traits traits_;
    Recipe recipe_;
    double setting_;
};

Model pls_model(const std::string& name, Traits traits, std::size_t components, bool balance) {
    if (components == 0) {
        throw Error(fmt::format("{}: components must be 1 or more, not 0", name));
    }
    return Model(std::make_shared<LinearLearner>(SpecTree{name, {setting("components", components)}}, std::move(traits),
                                                 Recipe{.method = Method::pls, .balance = balance},
                                                 static_cast<double>(components)));
}

Model make_ridge(const Arguments& given) {
    const bool relative = given.has("relative_alpha");
    return ridge({given.number(relative ? "relative_alpha" : "alpha"), relative, given.flag("balance")});
}

Model make_plsda(const Arguments& given) {
    const PlsdaOptions options{given.count("components"), given.flag("balance")};
    const std::string& rule = given.word("rule");
    return rule == "max" ? plsda(options) : penalised::plsda_by_centroids(options, rule == "mahalanobis");
}

Parameter components() { return count_parameter("components", "1..20", 10'000); }

}  // namespace
}  // namespace linear

Descriptor describe_ridge() {
    constexpr auto number = Parameter::Kind::number;
    constexpr auto higher = Parameter::Simpler::higher;
    // Ten times the trace shrinks every direction by over 90%, so nothing is to be found beyond it.
    const Parameter relative_alpha{
        "relative_alpha", number, "[10,1,0.1,0.01,1e-3,1e-4,1e-5,1e-6,1e-7,1e-8,1e-9,1e-10,1e-11]", 0, 10, higher};
    return {.name = "ridge",
            .meaning = "ridge regression",
            .citation = "Hoerl and Kennard, 1970",
            .reference =
                "Hoerl AE, Kennard RW (1970). Ridge regression: biased estimation for nonorthogonal problems. "
                "Technometrics 12, 55-67.",
            .parameters = {{"alpha", number, "", 0, unbounded, higher},
                           relative_alpha,
                           flag_parameter("balance"),
                           flag_parameter("probability")},
            .make_model = linear::make_ridge,
            .load_model = linear::load,
            .alternatives = {{"relative_alpha", "alpha"}},
            .offers_softmax = true};
}

Descriptor describe_pls() {
    return {.name = "pls",
            .meaning = "partial least squares regression",
            .citation = "Wold et al., 2001",
            .reference =
                "Wold S, Sjöström M, Eriksson L (2001). PLS-regression: a basic tool of chemometrics. Chemometrics and "
                "Intelligent Laboratory Systems 58, 109-130.",
            .parameters = {linear::components()},
            .make_model = [](const Arguments& given) { return pls({given.count("components")}); },
            .load_model = linear::load};
}

Descriptor describe_plsda() {
    return {
        .name = "plsda",
        .meaning = "partial least squares discriminant analysis",
        .citation = "Barker and Rayens, 2003",
        .reference =
            "Barker M, Rayens W (2003). Partial least squares for discrimination. Journal of Chemometrics 17, 166-173.",
        .parameters = {linear::components(), flag_parameter("balance"), flag_parameter("probability"),
                       word_parameter("rule", {"max", "centroid", "mahalanobis"})},
        .make_model = linear::make_plsda,
        .load_model = linear::load,
        .named_only_if_set = {"rule"},
        .offers_softmax = true};
}

}  // namespace foldspan::models

namespace foldspan {

Model ridge(const RidgeOptions& options) {
    namespace linear = models::linear;
    if (!std::isfinite(options.alpha) || options.alpha < 0) {
        throw Error(fmt::format("ridge: alpha must be a finite number, 0 or more, not {}", options.alpha));
    }
    return Model(std::make_shared<linear::LinearLearner>(
        SpecTree{"ridge", {models::setting("alpha", options.alpha)}},
        models::serving_both(Output::scores, options.balance),
        linear::Recipe{.method = linear::Method::ridge, .relative = options.relative, .balance = options.balance},
        options.alpha));
}

Model pls(const PlsOptions& options) {
    return models::linear::pls_model("pls", {.regression = Output::values}, options.components, false);
}

Model plsda(const PlsdaOptions& options) {
    return models::linear::pls_model("plsda", {.classification = Output::scores}, options.components, options.balance);
}

}  // namespace foldspan
