#include "models/compose/leading_steps.hpp"

#include "base/text.hpp"
#include "models/compose/pipeline.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/cell_error.hpp"
#include "models/core/chain.hpp"
#include "models/core/prepare.hpp"
#include "models/core/training.hpp"
#include "models/core/wrapper.hpp"

#include <set>

namespace foldspan::models {
namespace {

void check_steps(std::span<const Step> steps, const Dataset& data) {
    constexpr std::size_t rows_at_once = 256;
    const Rows features = data.features();
    Context context;
    Transformed transformed;
    const auto built_in = steps.first(static_cast<std::size_t>(
        std::ranges::find_if(steps, [](const Step& step) { return !is_built_in(*step); }) - steps.begin()));
    fit_chain(built_in, {{}, {nullptr, 0, features.cols}, {}, data.columns()}, context, transformed);
    // That has checked the columns. The rows need to go only as far as a step that may refuse one.
    while (!steps.empty() && !traits_of(*steps.back()).refuses_values) {
        steps = steps.first(steps.size() - 1);
    }
    for (std::size_t first = 0; !steps.empty() && first < features.rows; first += rows_at_once) {
        std::vector<Index> rows;
        for (std::size_t row = first; row < std::min(first + rows_at_once, features.rows); ++row) {
            rows.push_back(static_cast<Index>(row));
        }
        try {
            fit_chain(steps, {{}, {features[first].data(), rows.size(), features.cols}, {}, data.columns()}, context,
                      transformed);
        } catch (const CellError& error) {
            throw error.among(rows).in(data.source());
        }
    }
}

void check_heads(const Model& model, const Dataset& data, std::set<std::vector<std::string>>& checked) {
    if (const std::span<const Step> steps = own_steps(model); !steps.empty()) {
        const auto head = steps.first(leading_row_wise(steps));
        std::vector<std::string> identities(head.size());
        std::ranges::transform(head, identities.begin(), [](const Step& step) { return step->identity(); });
        if (!head.empty() && checked.insert(std::move(identities)).second) {
            check_steps(head, data);
        }
    } else if (const auto* wrapper = dynamic_cast<const Wrapper*>(&model.learner())) {
        wrapper->check_classes(data.observations().classes.size());
        for (const Model& inner : wrapper->wrapped()) {
            check_heads(inner, data, checked);
        }
    }
}

}  // namespace

void check_leading_steps(const Model& model, const Dataset& data) {
    std::set<std::vector<std::string>> checked;
    try {
        check_heads(model, data, checked);
    } catch (const Error& error) {
        throw Error("model " + in_quotes(model.name()) + ": " + error.what());
    }
}

}  // namespace foldspan::models
