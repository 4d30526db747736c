#include "models/core/built_in_step.hpp"

namespace foldspan::models {
namespace {

using FitFunction = std::function<std::unique_ptr<FittedStep>(const Training&, Context&)>;

struct BuiltInStep final : Transformer {
    StepTraits traits;
    FitFunction function;

    BuiltInStep(StepTraits declared, FitFunction fit) : traits(std::move(declared)), function(std::move(fit)) {}
    [[nodiscard]] std::string identity() const override { return identity_of(traits.tree); }
    [[nodiscard]] bool row_wise() const override { return traits.row_wise; }
    [[nodiscard]] Gaps gaps() const override { return traits.gaps; }

    [[nodiscard]] std::unique_ptr<FittedStep> fit(const Training& training, Context& context) const override {
        return with_checked_shapes(function(training, context), training.features.cols);
    }
};

}  // namespace

Step make_step(StepTraits traits, FitFunction fit) {
    return std::make_shared<BuiltInStep>(std::move(traits), std::move(fit));
}

bool is_built_in(const Transformer& step) { return dynamic_cast<const BuiltInStep*>(&step) != nullptr; }

StepTraits traits_of(const Transformer& step) {
    if (const auto* built_in = dynamic_cast<const BuiltInStep*>(&step)) {
        return built_in->traits;
    }
    return {.tree = {step.identity()}, .row_wise = step.row_wise(), .gaps = step.gaps(), .refuses_values = true};
}

}  // namespace foldspan::models
