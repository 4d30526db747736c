#include "models/core/chain.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/cell_error.hpp"
#include "models/core/jobs.hpp"
#include "models/core/training.hpp"

namespace foldspan::models {
namespace {

/// A caller's step gets the `held_out` last rows in a call of their own. A built-in one is safe from many threads.
/// An error names its column only while the features still have the chain's `first_columns`.
Matrix applied(const FittedStep& step, Features features, std::size_t first_columns, std::size_t held_out = 0,
               bool in_parallel = false) {
    constexpr std::size_t cells_at_once = 1 << 16;
    const std::size_t block = cells_at_once / features.cols + 1;
    Matrix out(features.rows, step.columns());
    const auto apply_to = [&](std::size_t first, std::size_t end) {
        try {
            Matrix copy;
            step.apply(features.rows_from(first, end - first).widened(copy),
                       {out.data() + first * out.cols(), end - first, out.cols()});
        } catch (const CellError& error) {
            throw(features.cols == first_columns ? error : error.without_column()).after(first);
        }
    };
    if (in_parallel && features.rows > block) {
        for_each_chunk(features.rows, block, apply_to);
        return out;
    }
    apply_to(0, features.rows - held_out);
    if (held_out > 0) {
        apply_to(features.rows - held_out, features.rows);
    }
    return out;
}

std::unique_ptr<FittedStep> fit_step(const Transformer& step, const Training& training, Context& context) {
    // A row-wise step is shown only the columns, so that it cannot tell whether it runs once or in every split.
    Context blank{.cpu = context.cpu};
    const Training columns_only{{}, Rows{nullptr, 0, training.features.cols}, {}, training.columns};
    const Training unweighted{without_weights(training), training.features, training.counts, training.columns};
    auto fitted =
        fit_past_covariates(step, step.row_wise() ? columns_only : unweighted, step.row_wise() ? blank : context);
    refuse_if(!fitted || fitted->columns() == 0, "step {} leaves no columns. Its fit() must keep at least one",
              in_quotes(step.identity()));
    return fitted;
}

/// As fit_chain(). `all` holds the training rows and the held-out ones, and may be compact if the first step is
/// row-wise.
FittedChain fit_on(std::span<const Step> steps, Training current, Features all, Context& context,
                   Transformed& transformed) {
    const Rows trained = current.features;
    FittedChain chain;
    for (const Step& step : steps) {
        context.throw_if_stopped();
        const FittedStep& fitted = *chain.steps.emplace_back(fit_step(*step, current, context));
        transformed = {
            applied(fitted, all, trained.cols, all.rows - trained.rows, step->row_wise() && is_built_in(*step)),
            columns_after(fitted, all.cols, current.columns)};
        all = transformed.features.view();
        current.features = {transformed.features.data(), trained.rows, all.cols};
        current.columns = transformed.columns;
    }
    return chain;
}

std::string place(std::size_t row, std::size_t column, const Source& source) {
    const std::size_t number = row < source.row_numbers.size() ? source.row_numbers[row] : row;
    if (column == CellError::no_column) {
        return fmt::format("a value in row {} (counted from 0)", number);
    }
    if (column < source.features.size()) {
        return fmt::format("row {} (counted from 0), column {}", number, in_quotes(source.features[column]));
    }
    return fmt::format("row {}, feature {} (both counted from 0)", number, column);
}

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

/// A caller's step that keeps the number of columns is taken to keep their meaning.
KnownColumns columns_after(const FittedStep& step, std::size_t count, KnownColumns before) {
    if (const auto* data = dynamic_cast<const FittedStepData*>(&step)) {
        return data->columns_after(std::move(before));
    }
    return step.columns() == count ? std::move(before) : nullptr;
}

FittedChain fit_chain(std::span<const Step> steps, const Training& training, Context& context, Transformed& transformed,
                      std::size_t held_out) {
    const Rows trained = training.features;
    return fit_on(steps, training, {trained.data, trained.rows + held_out, trained.cols}, context, transformed);
}

LeadingSteps::LeadingSteps(std::span<const Step> steps, const Preparation& whole) {
    Context context{.stop = whole.stop, .cpu = whole.cpu};
    chain = fit_on(steps, {{}, whole.features, {}, whole.columns}, features_of(whole), context, rows);
    if (steps.empty()) {
        rows = {rows_of(features_of(whole), first_indices(whole.features.rows)), whole.columns};
    }
}

Preparation LeadingSteps::after(Preparation whole) const {
    whole.features = rows.features.view();
    whole.columns = rows.columns;
    return whole;
}

void FittedChain::explain(FeatureVectors& vectors) const {
    for (std::size_t step = steps.size(); step-- > 0;) {
        models::explain(*steps[step], vectors);
    }
}

Matrix FittedChain::apply(Rows features) const {
    const std::size_t columns = features.cols;
    Matrix transformed;
    for (const auto& step : steps) {
        transformed = applied(*step, features, columns);
        features = transformed.view();
    }
    return transformed;
}

std::size_t leading_row_wise(std::span<const Step> steps) {
    const auto end = std::ranges::find_if(steps, [](const Step& step) { return !step->row_wise(); });
    return static_cast<std::size_t>(end - steps.begin());
}

CellError::CellError(std::size_t row, std::size_t column, const std::string& problem, const Source& source)
    : Error(place(row, column, source) + " " + problem), row_(row), column_(column), problem_(problem) {}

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
