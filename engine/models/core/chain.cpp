#include "models/core/chain.hpp"

#include <numeric>
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/cell_error.hpp"

namespace foldspan::models {
namespace {

Matrix applied(const FittedStep& step, Rows features) {
    Matrix out(features.rows, step.columns());
    step.apply(features, out.mutable_view());
    return out;
}

/// For built-in steps, whose apply() is safe from many threads.
Matrix applied_in_parallel(const FittedStep& step, Rows features) {
    constexpr std::size_t cells_at_once = 1 << 16;
    const std::size_t block = cells_at_once / features.cols + 1;
    if (features.rows <= block) {
        return applied(step, features);
    }
    Matrix out(features.rows, step.columns());
    for_each_index((features.rows + block - 1) / block, [&](std::size_t index) {
        const std::size_t first = index * block;
        std::vector<Index> rows(std::min(block, features.rows - first));
        std::iota(rows.begin(), rows.end(), static_cast<Index>(first));
        on_rows(rows, [&] {
            step.apply({features[first].data(), rows.size(), features.cols},
                       {out[first].data(), rows.size(), out.cols()});
        });
    });
    return out;
}

std::unique_ptr<FittedStep> fit_step(const Transformer& step, const Training& training, Context& context) {
    // A row-wise step is shown only the columns, so that it cannot tell whether it runs once or in every split.
    Context blank{.cpu = context.cpu};
    const Training columns_only{{}, Rows{nullptr, 0, training.features.cols}, {}, training.columns};
    auto fitted = step.row_wise() ? step.fit(columns_only, blank) : step.fit(training, context);
    if (!fitted || fitted->columns() == 0) {
        throw Error("step " + in_quotes(step.identity()) + " leaves no columns. Its fit() must keep at least one");
    }
    return fitted;
}

/// A caller's step that keeps the number of columns is taken to keep their meaning.
std::shared_ptr<const FeatureColumns> columns_after(const FittedStep& step, const Training& before) {
    if (const auto* data = dynamic_cast<const FittedStepData*>(&step)) {
        return data->columns_after(before.columns);
    }
    return step.columns() == before.features.cols ? before.columns : nullptr;
}

}  // namespace

FittedChain fit_chain(std::span<const Step> steps, const Training& training, Context& context,
                      Transformed& transformed) {
    FittedChain chain;
    Training current = training;
    for (const Step& step : steps) {
        context.throw_if_stopped();
        const FittedStep& fitted = *chain.steps.emplace_back(fit_step(*step, current, context));
        const auto apply = step->row_wise() && is_built_in(*step) ? applied_in_parallel : applied;
        try {
            transformed = {apply(fitted, current.features), columns_after(fitted, current)};
        } catch (const CellError& error) {
            throw current.features.cols == training.features.cols ? error : error.without_column();
        }
        current.features = transformed.features.view();
        current.columns = transformed.columns;
    }
    return chain;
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
        try {
            transformed = applied(*step, features);
        } catch (const CellError& error) {
            throw features.cols == columns ? error : error.without_column();
        }
        features = transformed.view();
    }
    return transformed;
}

std::size_t leading_row_wise(std::span<const Step> steps) {
    const auto end = std::ranges::find_if(steps, [](const Step& step) { return !step->row_wise(); });
    return static_cast<std::size_t>(end - steps.begin());
}

}  // namespace foldspan::models
