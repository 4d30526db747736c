#include "inference/summary/summary.hpp"

#include "base/text.hpp"
#include "spec/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace foldspan::inference {
namespace {

/// With normal errors, an eighth of the units carries half of the squared error, and seldom as few as a twelfth.
constexpr std::size_t units_per_culprit = 12;
/// Among fewer, one unit often carries half by chance.
constexpr std::size_t least_units = 25;
/// A mean that rests on more units than this is steady enough, however few they are among all.
constexpr std::size_t most_culprits = 10;

struct Tail {
    std::vector<Index> units;  ///< The fewest that carry half of the squared error; empty unless they are few.
    double mean_loss = 0;
};

Tail tail_of(const Observations& data, const ModelOutcomes& outcomes) {
    std::vector<double> losses(data.unit_count());
    std::vector<bool> tested(losses.size());
    double rows = 0;
    for (const metrics::HeldOut& split : outcomes.kept()) {
        for (std::size_t i = 0; i < split.rows.size(); ++i) {
            const double error = split.predicted[i] - data.targets[split.rows[i]];
            losses[data.units[split.rows[i]]] += error * error;
            tested[data.units[split.rows[i]]] = true;
            ++rows;
        }
    }
    const double total = std::accumulate(losses.begin(), losses.end(), 0.0);
    const auto units = static_cast<std::size_t>(std::ranges::count(tested, true));
    const std::size_t most = units < least_units ? 0 : std::min(units / units_per_culprit, most_culprits);
    Tail tail{{}, total / rows};
    for (double carried = 0; tail.units.size() < most && total > 0;) {
        const auto worst = std::ranges::max_element(losses);
        tail.units.push_back(static_cast<Index>(worst - losses.begin()));
        carried += std::exchange(*worst, 0);
        if (2 * carried >= total) {
            return tail;
        }
    }
    return {};
}

std::string names_of(const Observations& data, std::span<const Index> units) {
    std::vector<std::string> names;
    for (const Index unit : units) {
        names.push_back(data.groups.empty() ? std::to_string(data.row_numbers[unit]) : in_quotes(data.groups[unit]));
    }
    return fmt::format("{}{} {}{}", data.groups.empty() ? "row" : "group", units.size() > 1 ? "s" : "", listed(names),
                       data.groups.empty() ? " (counted from 0)" : "");
}

}  // namespace

std::vector<Index> heavy_tail_units(const Observations& data, const ModelOutcomes& outcomes) {
    return tail_of(data, outcomes).units;
}

std::vector<std::string> heavy_tail_cautions(const StudyInfo& study, std::span<const ModelOutcomes> outcomes) {
    std::vector<std::string> affected;
    Tail best;
    for (const ModelOutcomes& model : outcomes) {
        if (model.format().classes > 0 || spec::facts_of(model.model().identity).ignores_features) {
            continue;
        }
        if (Tail tail = tail_of(study.observations, model); !tail.units.empty()) {
            const bool leads = affected.empty() || tail.mean_loss < best.mean_loss;
            affected.insert(leads ? affected.begin() : affected.end(), in_quotes(model.model().name));
            best = leads ? std::move(tail) : best;
        }
    }
    if (affected.empty()) {
        return {};
    }
    const std::vector<std::string> others(affected.begin() + 1, affected.end());
    return {fmt::format(
        "Over half of the squared error of {} comes from {}.{} With such heavy tails, intervals for RMSE, MSE and R2 "
        "cover less often than they say. Check those samples; MAE is steadier.",
        affected.front(), names_of(study.observations, best.units),
        others.empty() ? "" : " The error is as uneven for " + listed(others, 4) + ".")};
}

}  // namespace foldspan::inference
