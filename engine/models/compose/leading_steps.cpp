#include "base/text.hpp"
#include "data/inspection.hpp"
#include "models/compose/pipeline.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/cell_error.hpp"
#include "models/core/chain.hpp"

#include <set>

namespace foldspan::models {
namespace {

void check_steps(std::span<const Step> steps, const Dataset& data) {
    const auto apply = [&](std::span<const Step> some, Rows rows) {
        return LeadingSteps(some, {.features = rows, .columns = data.columns()});
    };
    apply({steps.begin(), std::ranges::find_if(steps, [](const Step& step) { return !is_built_in(*step); })},
          {nullptr, 0, data.matrix().cols});
    // That has checked the columns. The rows need to go only as far as a step that may refuse one.
    while (!steps.empty() && !traits_of(*steps.back()).refuses_values) {
        steps = steps.first(steps.size() - 1);
    }
    if (steps.empty()) {
        return;
    }
    data::features_of(data).for_each_block([&](std::size_t first, Rows block) {
        try {
            apply(steps, block);
        } catch (const CellError& error) {
            throw error.after(first).in(data.source());
        }
    });
}

void check_heads(const Model& model, const Dataset& data, std::set<std::vector<std::string>>& checked) {
    if (const std::span<const Step> steps = parts_of(model).steps; !steps.empty()) {
        const auto head = steps.first(leading_row_wise(steps));
        std::vector<std::string> identities = mapped(head, [](const Step& step) { return step->identity(); });
        if (!head.empty() && checked.insert(std::move(identities)).second) {
            check_steps(head, data);
        }
    } else if (const BuiltInLearner* wrapper = as_built_in(model.learner())) {
        wrapper->check_classes(data.observations().classes.size());
        for (const Model& inner : wrapper->parts().models) {
            check_heads(inner, data, checked);
        }
    }
}

}  // namespace

void check_leading_steps(const Model& model, const Dataset& data) {
    std::set<std::vector<std::string>> checked;
    placing_errors("model " + in_quotes(model.name()), [&] { check_heads(model, data, checked); });
}

}  // namespace foldspan::models
