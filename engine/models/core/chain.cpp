#include "models/core/chain.hpp"

#include "base/text.hpp"

namespace foldspan::models {
namespace {

Matrix applied(const FittedStep& step, Rows features) {
    Matrix out(features.rows, step.columns());
    step.apply(features, out.mutable_view());
    return out;
}

std::unique_ptr<FittedStep> fit_step(const Transformer& step, const Training& training, Context& context) {
    // A row-wise step is shown only the width, so that it cannot tell whether it runs once or in every split.
    Context blank{.cpu = context.cpu};
    const Training width_only{{}, Rows{nullptr, 0, training.features.cols}};
    auto fitted = step.row_wise() ? step.fit(width_only, blank) : step.fit(training, context);
    if (!fitted || fitted->columns() == 0) {
        throw Error("step " + in_quotes(step.identity()) + " leaves no columns. Its fit() must keep at least one");
    }
    return fitted;
}

}  // namespace

FittedChain::FittedChain(std::span<const Step> steps, const Training& training, Context& context, Matrix& transformed) {
    Training current = training;
    for (const Step& step : steps) {
        context.throw_if_stopped();
        steps_.push_back(fit_step(*step, current, context));
        transformed = applied(*steps_.back(), current.features);
        current.features = transformed.view();
    }
}

Matrix FittedChain::apply(Rows features) const {
    Matrix transformed;
    for (const auto& step : steps_) {
        transformed = applied(*step, features);
        features = transformed.view();
    }
    return transformed;
}

std::size_t leading_row_wise(std::span<const Step> steps) {
    const auto end = std::ranges::find_if(steps, [](const Step& step) { return !step->row_wise(); });
    return static_cast<std::size_t>(end - steps.begin());
}

Matrix apply_row_wise(std::span<const Step> steps, Rows features, CpuLevel cpu) {
    Context context{.cpu = cpu};
    Matrix transformed;
    const FittedChain chain(steps, Training{{}, features}, context, transformed);
    return transformed;
}

}  // namespace foldspan::models
