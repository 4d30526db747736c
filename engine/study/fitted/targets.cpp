#include "data/targets.hpp"
#include "base/text.hpp"
#include "data/checks.hpp"
#include "study/fitted/state.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::study {

FittedState joined_states(std::vector<FittedState> targets) {
    FittedState all = targets.front();
    all.targets = mapped(targets, [](FittedState& own) { return std::make_shared<const FittedState>(std::move(own)); });
    return all;
}

FittedState fit_each_target(const Dataset& data, const FitOptions& options,
                            const std::function<FittedState(std::size_t, const Dataset&, const FitOptions&)>& fit) {
    refuse_if(options.calibration &&
                  !std::ranges::equal(data.targets(), options.calibration->targets(), {}, &Target::name, &Target::name),
              "the calibration rows have other targets than the data. Give both the same, in the same order.");
    const Dataset checked = data.with_source(data::settled(data.source()));
    return joined_states(mapped(data.targets().size(), [&](std::size_t target) {
        FitOptions own = options;
        own.calibration =
            options.calibration ? std::optional(data::target_of(*options.calibration, target)) : std::nullopt;
        return placing_errors("for the target " + in_quotes(data.targets()[target].name),
                              [&] { return fit(target, data::target_of(checked, target), own); });
    }));
}

PredictedRows joined_predictions(std::vector<PredictedRows> targets) {
    constexpr std::size_t most_warnings = 10;
    PredictedRows all = targets.front();
    all.warnings.clear();
    for (const PredictedRows& own : targets) {
        for (std::size_t row = 0; row < all.flags.size(); ++row) {
            all.flags[row] = std::ranges::max(all.flags[row], own.flags[row], {}, gravity_of);
            all.distances[row] = std::fmax(all.distances[row], own.distances[row]);
        }
        for (const std::string& warning : own.warnings) {
            const auto has_it = [&](const PredictedRows& other) { return contains(other.warnings, warning); };
            if (all.warnings.size() < most_warnings && !contains(all.warnings, warning)) {
                all.warnings.push_back(std::ranges::all_of(targets, has_it)
                                           ? warning
                                           : fmt::format("For {}: {}", in_quotes(own.target), warning));
            }
        }
    }
    all.targets = std::move(targets);
    return all;
}

}  // namespace foldspan::study

namespace foldspan {

std::vector<FittedModel> FittedModel::targets() const {
    return mapped(state_->targets, [](const auto& own) { return FittedModel(own); });
}

}  // namespace foldspan
