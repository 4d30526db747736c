#include "models/penalised/learner.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"
#include "models/linear/fast_path.hpp"
#include "models/linear/plain.hpp"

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

/// The identity names a flag only if it is on.
SpecTree with_flags(SpecTree tree, const Recipe& recipe) {
    for (const auto& [name, is_on] : {std::pair("relative", recipe.relative), std::pair("balance", recipe.balance)}) {
        if (is_on) {
            tree.parameters.emplace_back(name, "true");
        }
    }
    return tree;
}

class LinearLearner final : public BuiltInLearner {
public:
    /// `tree` has the one parameter that the candidates of a family differ in.
    LinearLearner(const SpecTree& tree, Traits traits, Recipe recipe, double setting)
        : BuiltInLearner(with_flags(tree, recipe), std::move(traits),
                         identity_of(with_flags({"linear " + tree.name}, recipe))),
          recipe_(recipe),
          setting_(setting) {}

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const override {
        const Split all = whole_split(training);
        const Response response = recipe_.response(training, all);
        const Algebra algebra(context.cpu, context.stop);
        return std::make_unique<FittedLinear>(
            spec_tree().name,
            fit_plain(algebra, recipe_for(training.columns), {&setting_, 1}, training.features, response), context.cpu);
    }

    [[nodiscard]] bool shares_splits() const override { return true; }
    [[nodiscard]] bool folds_steps(const Preparation& preparation) const override {
        const std::optional<Folding> folding = Folding::of(preparation);
        return folding && !folding->moves_rows();
    }

    [[nodiscard]] ComponentFinder component_finder() const override {
        if (recipe_.method != Method::pls) {
            return {};
        }
        return [recipe = recipe_, setting = setting_](const Training& training, Context& context) {
            const Split all = whole_split(training);
            const Response response = recipe.response(training, all);
            const Algebra algebra(context.cpu, context.stop);
            const Design design(algebra, training.features, response);
            if (covariates_in(training.columns) == 0) {
                return pls_components(design, setting);
            }
            const Residuals rest(design, training.features, training.columns->covariates);
            const auto [rotations, loadings] = pls_components({algebra, rest.values.view(), response}, setting);
            Components whole{Matrix(rotations.rows(), design.cols()), Matrix(rotations.rows(), design.cols())};
            for (std::size_t index = 0; index < rotations.rows(); ++index) {
                rest.extend(rotations[index].data(), whole.rotations[index].data());
                std::ranges::copy(loadings[index], whole.loadings[index].begin());
            }
            return whole;
        };
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        std::optional<Problem> problem = problem_of(preparation);
        const std::optional<Folding> folding = problem ? problem->folding.for_values(problem->features) : std::nullopt;
        if (!folding) {
            return nullptr;
        }
        problem->folding = *folding;
        problem->per_split = folding->moves_rows() ? prepare_per_split(preparation) : nullptr;
        return path_for(*problem).prepare(*problem);
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        const std::optional<Problem> problem = problem_of(preparation);
        return problem ? footprint_of(*problem) : Learner::footprint(preparation);
    }

private:
    [[nodiscard]] Recipe recipe_for(const KnownColumns& columns) const {
        return {recipe_.method, recipe_.relative, recipe_.balance, covariates_in(columns)};
    }

    /// Nothing if there are steps that cannot be folded in.
    [[nodiscard]] std::optional<Problem> problem_of(const Preparation& preparation) const {
        const std::optional<Folding> folding = Folding::of(preparation);
        Problem problem{.features = features_of(preparation),
                        .width = std::max<std::size_t>(preparation.classes, 2) - 1,
                        .recipe = recipe_for(preparation.columns),
                        .single_use = preparation.single_use,
                        .cpu = preparation.cpu,
                        .stop = preparation.stop,
                        .folding = folding.value_or(Folding()),
                        .units = preparation.units,
                        .spare_memory = preparation.spare_memory,
                        .weights = preparation.weights};
        // Wide ridge needs a new XX' after scaling, so folding a step before that would spare nothing.
        if (!folding ||
            (folding->moves_rows() && folding->scales() && recipe_.method == Method::ridge && problem.is_wide())) {
            return std::nullopt;
        }
        problem.settings = mapped(kin_of(this, preparation), &LinearLearner::setting_);
        return problem;
    }

    Recipe recipe_;
    double setting_;
};

Declaration components_parameter(Declaration::Field field = {}) {
    return count_parameter("components", "1..20", "* components")
        .going_on("21..40")
        .within(1, 10'000)
        .worded("1", "1 component")
        .in(field);
}

Declaration alpha_parameter(Declaration::Field field = {}) {
    return number_parameter("alpha", "", "a penalty of *")
        .within(0)
        .simplest(Parameter::Simpler::higher)
        .instead_of("relative_alpha")
        .in(field);
}

Model pls_model(const std::string& name, Traits traits, std::size_t components, bool balance) {
    traits.uses_counts = true;
    return Model(std::make_shared<LinearLearner>(checked_tree(name, {components_parameter(&components)}),
                                                 std::move(traits), Recipe{.method = Method::pls, .balance = balance},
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

}  // namespace
}  // namespace linear

Descriptor describe_ridge() {
    // Ten times the trace shrinks every direction by over 90%, so nothing is to be found beyond it.
    const Declaration relative_alpha =
        number_parameter("relative_alpha", "[10,1,0.1,0.01,1e-3,1e-4,1e-5,1e-6,1e-7,1e-8,1e-9,1e-10,1e-11]",
                         "a penalty of * times the features' sum of squares")
            .within(0, 10)
            .going_on("[1e-12,1e-13]")
            .simplest(Parameter::Simpler::higher);
    return {.name = "ridge",
            .meaning = "ridge regression",
            .citation = "Hoerl and Kennard, 1970",
            .reference =
                "Hoerl AE, Kennard RW (1970). Ridge regression: biased estimation for nonorthogonal problems. "
                "Technometrics 12, 55-67.",
            .parameters = {linear::alpha_parameter(), relative_alpha, balance_parameter(), probability_parameter()},
            .make_model = linear::make_ridge,
            .load_model = linear::load};
}

Descriptor describe_pls() {
    return {.name = "pls",
            .meaning = "partial least squares regression",
            .citation = "Wold et al., 2001",
            .reference =
                "Wold S, Sjöström M, Eriksson L (2001). PLS-regression: a basic tool of chemometrics. Chemometrics and "
                "Intelligent Laboratory Systems 58, 109-130.",
            .parameters = {linear::components_parameter()},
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
        .parameters =
            {linear::components_parameter(), balance_parameter(), probability_parameter(),
             word_parameter("rule", {"max", "centroid", "mahalanobis"}, "classes assigned by the * rule").optional()},
        .make_model = linear::make_plsda,
        .load_model = linear::load};
}

}  // namespace foldspan::models

namespace foldspan {

Model ridge(const RidgeOptions& options) {
    namespace linear = models::linear;
    double alpha = options.alpha;
    return Model(std::make_shared<linear::LinearLearner>(
        models::checked_tree("ridge", {linear::alpha_parameter(&alpha)}),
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
