#include "models/steps/make_step.hpp"

namespace foldspan::models {
namespace {

using FitFunction = std::function<Mapping(const Training&, Context&)>;

class FittedMapping final : public FittedStep {
public:
    explicit FittedMapping(Mapping mapping) : mapping_(std::move(mapping)) {}

    [[nodiscard]] std::size_t columns() const override { return mapping_.columns; }
    void apply(Rows features, MutableRows out) const override { mapping_.apply(features, out); }

private:
    Mapping mapping_;
};

class FunctionStep final : public Transformer {
public:
    FunctionStep(StepTraits traits, FitFunction fit) : traits_(std::move(traits)), fit_(std::move(fit)) {}

    [[nodiscard]] std::string identity() const override { return traits_.identity; }
    [[nodiscard]] bool row_wise() const override { return traits_.row_wise; }
    [[nodiscard]] Gaps gaps() const override { return traits_.gaps; }

    [[nodiscard]] std::unique_ptr<FittedStep> fit(const Training& training, Context& context) const override {
        return std::make_unique<FittedMapping>(fit_(training, context));
    }

private:
    StepTraits traits_;
    FitFunction fit_;
};

}  // namespace

Step make_step(StepTraits traits, FitFunction fit) {
    return std::make_shared<FunctionStep>(std::move(traits), std::move(fit));
}

}  // namespace foldspan::models
