#include "models/core/built_in_step.hpp"

namespace foldspan::models {
namespace {

using FitFunction = std::function<std::unique_ptr<FittedStep>(const Training&, Context&)>;

class BuiltInStep final : public Transformer {
public:
    BuiltInStep(StepTraits traits, FitFunction fit) : traits_(std::move(traits)), fit_(std::move(fit)) {}

    [[nodiscard]] const StepTraits& traits() const { return traits_; }
    [[nodiscard]] std::string identity() const override { return identity_of(traits_.tree); }
    [[nodiscard]] bool row_wise() const override { return traits_.row_wise; }
    [[nodiscard]] Gaps gaps() const override { return traits_.gaps; }

    [[nodiscard]] std::unique_ptr<FittedStep> fit(const Training& training, Context& context) const override {
        return with_checked_shapes(fit_(training, context), training.features.cols);
    }

private:
    StepTraits traits_;
    FitFunction fit_;
};

}  // namespace

Step make_step(StepTraits traits, FitFunction fit) {
    return std::make_shared<BuiltInStep>(std::move(traits), std::move(fit));
}

bool is_built_in(const Transformer& step) { return dynamic_cast<const BuiltInStep*>(&step) != nullptr; }

StepTraits traits_of(const Transformer& step) {
    const auto* built_in = dynamic_cast<const BuiltInStep*>(&step);
    return built_in != nullptr ? built_in->traits()
                               : StepTraits{.tree = {step.identity()},
                                            .row_wise = step.row_wise(),
                                            .gaps = step.gaps(),
                                            .refuses_values = true};
}

}  // namespace foldspan::models
