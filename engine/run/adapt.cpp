#include "run/adapt.hpp"

#include "base/text.hpp"
#include "data/inspection.hpp"
#include "models/compose/imputation.hpp"
#include "models/compose/leading_steps.hpp"

namespace foldspan::run {

Model adapt_to_data(const Dataset& data, const Model& model) {
    if (const auto& classes = data.observations().classes; classes.size() == 1) {
        throw Error("every row has the class " + in_quotes(classes.front()) +
                    ", so there is nothing to tell apart. Check the target, and any filter on the rows.");
    }
    static_cast<void>(model.output(data.task()));
    data::check_magnitudes(data);
    Model adapted = data.gaps() == 0 || model.traits().accepts_gaps ? model : models::with_imputation(model, data);
    models::check_leading_steps(adapted, data);
    return adapted;
}

void check_computable(CpuLevel level, std::span<const Metric> metrics) {
    if (!cpu_supports(level)) {
        throw Error("this CPU lacks the level " + std::string(to_string(level)) + ". Choose " +
                    std::string(to_string(default_cpu_level())) + " or a lower one.");
    }
    for (const Metric& metric : metrics) {
        if (!metric.score) {
            throw Error("the metric " + in_quotes(metric.name) + " was given without its function. Set Metric::score.");
        }
    }
}

}  // namespace foldspan::run
