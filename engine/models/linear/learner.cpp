#include "models/linear/paths.hpp"
#include "models/linear/plain.hpp"

#include <foldspan/linear.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace foldspan::models {
namespace linear {
namespace {

class FittedLinear final : public Fitted {
public:
    FittedLinear(Coefficients coefficients, CpuLevel cpu) : coefficients_(std::move(coefficients)), cpu_(cpu) {}

    void predict(Rows features, MutableRows out) const override {
        coefficients_.predict(Algebra(cpu_), features, nullptr, {&out, 1});
    }

private:
    Coefficients coefficients_;
    CpuLevel cpu_;
};

class LinearLearner final : public Learner {
public:
    LinearLearner(Traits traits, Recipe recipe, double setting)
        : traits_(std::move(traits)), recipe_(recipe), setting_(setting) {
        traits_.uses_counts = true;
    }

    [[nodiscard]] Traits traits() const override { return traits_; }

    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const override {
        std::vector<Index> rows(training.features.rows);
        std::iota(rows.begin(), rows.end(), 0);
        const Response response = recipe_.response(training, rows, training.counts);
        const Algebra algebra(context.cpu, context.stop);
        return std::make_unique<FittedLinear>(fit_plain(algebra, recipe_, {&setting_, 1}, training.features, response),
                                              context.cpu);
    }

    [[nodiscard]] bool shares_work_with(const Learner& other) const override {
        const auto* kin = dynamic_cast<const LinearLearner*>(&other);
        return kin != nullptr && kin->recipe_ == recipe_;
    }

    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const override {
        const std::optional<Problem> problem = problem_of(preparation);
        return problem ? path_for(*problem).prepare(*problem) : nullptr;
    }

    [[nodiscard]] Footprint footprint(const Preparation& preparation) const override {
        const std::optional<Problem> problem = problem_of(preparation);
        return problem ? footprint_of(*problem) : Learner::footprint(preparation);
    }

private:
    /// Nothing if there are steps that cannot be folded in.
    [[nodiscard]] std::optional<Problem> problem_of(const Preparation& preparation) const {
        const std::span<const Step> steps = preparation.steps;
        if (steps.size() > 1 || (steps.size() == 1 && steps.front()->identity() != "scale")) {
            return std::nullopt;
        }
        Problem problem{.features = preparation.features,
                        .width = std::max<std::size_t>(preparation.classes, 2) - 1,
                        .recipe = recipe_,
                        .single_use = preparation.single_use,
                        .cpu = preparation.cpu,
                        .stop = preparation.stop};
        problem.recipe.scaled = !steps.empty();
        for (const Model& candidate : preparation.candidates) {
            problem.settings.push_back(dynamic_cast<const LinearLearner&>(candidate.learner()).setting_);
        }
        if (problem.settings.empty()) {
            problem.settings = {setting_};
        }
        return problem;
    }

    Traits traits_;
    Recipe recipe_;
    double setting_;
};

Model linear_model(Traits traits, Recipe recipe, double setting) {
    return Model(std::make_shared<LinearLearner>(std::move(traits), recipe, setting));
}

std::string flag(std::string_view name, bool on) { return on ? fmt::format(",{}=true", name) : ""; }

double checked_components(std::string_view model, std::size_t components) {
    if (components == 0) {
        throw Error(fmt::format("{}: components must be 1 or more, not 0", model));
    }
    return static_cast<double>(components);
}

}  // namespace
}  // namespace linear
}  // namespace foldspan::models

namespace foldspan {

Model ridge(const RidgeOptions& options) {
    if (!std::isfinite(options.alpha) || options.alpha < 0) {
        throw Error(fmt::format("ridge: alpha must be a finite number, 0 or more, not {}", options.alpha));
    }
    return models::linear::linear_model(
        {.identity =
             fmt::format("ridge(alpha={}{}{})", options.alpha, models::linear::flag("relative", options.relative),
                         models::linear::flag("balance", options.balance)),
         .classification = Output::scores,
         .regression = options.balance ? std::nullopt : std::optional(Output::values)},
        {.method = models::linear::Method::ridge, .relative = options.relative, .balance = options.balance},
        options.alpha);
}

Model pls(const PlsOptions& options) {
    return models::linear::linear_model(
        {.identity = fmt::format("pls(components={})", options.components), .regression = Output::values},
        {.method = models::linear::Method::pls}, models::linear::checked_components("pls", options.components));
}

Model plsda(const PlsdaOptions& options) {
    return models::linear::linear_model({.identity = fmt::format("plsda(components={}{})", options.components,
                                                                 models::linear::flag("balance", options.balance)),
                                         .classification = Output::scores},
                                        {.method = models::linear::Method::pls, .balance = options.balance},
                                        models::linear::checked_components("plsda", options.components));
}

}  // namespace foldspan
