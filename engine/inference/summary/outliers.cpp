#include "base/text.hpp"
#include "inference/summary/summary.hpp"
#include "inference/test_set/tested_rows.hpp"

#include <cmath>
#include <map>
#include <utility>

namespace foldspan::inference {
namespace {

constexpr std::size_t most_of_a_kind = 100;
/// In units of the RMSE.
constexpr double large_error = 3;

struct Finding {
    Index row = 0;
    double severity = 0;
    std::string reason;
};

std::vector<Finding> beyond(const Explanation::Samples& samples, std::span<const double> distances, double limit,
                            std::string_view what) {
    return mapped(indices_where(distances.size(), [&](Index i) { return distances[i] / limit > 1; }), [&](Index i) {
        const double ratio = distances[i] / limit;
        return Finding{samples.rows[i], ratio, fmt::format("{} is {:.3g} times its limit", what, ratio)};
    });
}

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

Tail tail_of(const Observations& data, const RowLosses& squares) {
    std::vector<double> losses(data.unit_count());
    std::vector<bool> tested(losses.size());
    for (std::size_t row = 0; row < squares.sums.size(); ++row) {
        losses[data.units[row]] += squares.sums[row];
        tested[data.units[row]] = tested[data.units[row]] || squares.tests[row] > 0;
    }
    const double total = std::accumulate(losses.begin(), losses.end(), 0.0);
    const auto units = static_cast<std::size_t>(std::ranges::count(tested, true));
    const std::size_t most = units < least_units ? 0 : std::min(units / units_per_culprit, most_culprits);
    Tail tail{{}, total / sum_over(squares.tests, std::identity())};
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

std::vector<Finding> large_errors(const Observations& data, const ModelOutcomes& outcomes) {
    const RowLosses losses = row_losses(data, outcomes, MetricId::mse);
    const auto& [squares, tests] = losses;
    const double total = sum_over(squares, std::identity());
    const double mean_square = total / sum_over(tests, std::identity());
    const std::vector<Index> tail = tail_of(data, losses).units;
    std::vector<Finding> findings;
    for (Index row = 0; row < squares.size(); ++row) {
        const double ratio = std::sqrt(squares[row] / tests[row] / mean_square);
        if (ratio > (contains(tail, data.units[row]) ? 1 : large_error)) {
            findings.push_back({row, ratio,
                                fmt::format("its error is {:.1f} times the RMSE, and {:.2g}% of the squared error",
                                            ratio, std::min(100 * squares[row] / total, 99.0))});
        }
    }
    return findings;
}

std::vector<Finding> misclassified(const Observations& data, const ModelOutcomes& outcomes) {
    std::vector<std::size_t> tests(data.targets.size());
    std::map<Index, std::vector<std::size_t>> mistakes;
    for (const HeldOut& split : outcomes.kept()) {
        for (std::size_t i = 0; i < split.rows.size(); ++i) {
            ++tests[split.rows[i]];
            if (split.predicted[i] != data.targets[split.rows[i]]) {
                mistakes[split.rows[i]].push_back(static_cast<std::size_t>(split.predicted[i]));
            }
        }
    }
    std::vector<Finding> findings;
    for (const auto& [row, labels] : mistakes) {
        if (2 * labels.size() > tests[row]) {
            const std::size_t usual =
                std::ranges::max(labels, {}, [&](std::size_t label) { return std::ranges::count(labels, label); });
            const std::string& truth = data.classes[static_cast<std::size_t>(data.targets[row])];
            const std::string often =
                tests[row] > 1 ? fmt::format(" in {} of {} repeats, most often", labels.size(), tests[row]) : "";
            findings.push_back(
                {row, static_cast<double>(labels.size()) / static_cast<double>(tests[row]),
                 fmt::format("{} misclassified{} as {}", in_quotes(truth), often, in_quotes(data.classes[usual]))});
        }
    }
    return findings;
}

std::string names_of(const Observations& data, std::span<const Index> units) {
    const std::vector<std::string> names = mapped(units, [&](Index unit) {
        return data.groups.empty() ? std::to_string(data.row_numbers[unit]) : in_quotes(data.groups[unit]);
    });
    return fmt::format("{}{} {}{}", data.groups.empty() ? "row" : "group", units.size() > 1 ? "s" : "", listed(names),
                       data.groups.empty() ? " (counted from 0)" : "");
}

}  // namespace

std::string name_of_row(const StudyInfo& study, Index row) {
    if (!study.ids.empty()) {
        return study.ids[row];
    }
    return study.observations->groups.empty() ? "" : study.observations->groups[study.observations->units[row]];
}

void add_outliers(const StudyInfo& study, const ModelOutcomes& outcomes, Explanation& explanation) {
    const Observations& data = *study.observations;
    const Explanation::Samples& samples = explanation.samples;
    std::map<Index, std::size_t> places;
    for (std::vector<Finding> findings :
         {beyond(samples, samples.q, samples.q_limit, "Q"), beyond(samples, samples.t2, samples.t2_limit, "T2"),
          data.classes.empty() ? large_errors(data, outcomes) : misclassified(data, outcomes)}) {
        std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
        if (findings.size() > most_of_a_kind) {
            explanation.notes.push_back(fmt::format("Of {} with one kind of finding, the outliers list the worst {}.",
                                                    counted(findings.size(), "row"), most_of_a_kind));
            findings.resize(most_of_a_kind);
        }
        for (const Finding& finding : findings) {
            const auto [place, is_new] = places.emplace(finding.row, explanation.outliers.size());
            if (is_new) {
                explanation.outliers.push_back({data.row_numbers[finding.row], name_of_row(study, finding.row),
                                                finding.row < study.data.rows ? "" : "in the test set"});
            }
            add_note(explanation.outliers[place->second].reason, finding.reason);
        }
    }
}

std::vector<std::string> heavy_tail_cautions(const StudyInfo& study, std::span<const ModelOutcomes> outcomes) {
    std::vector<std::string> affected;
    Tail best;
    for (const ModelOutcomes& model : outcomes) {
        if (model.format().classes > 0 || model.model().ignores_features) {
            continue;
        }
        const RowLosses squares = row_losses(*study.observations, model, MetricId::mse);
        if (Tail tail = tail_of(*study.observations, squares); !tail.units.empty()) {
            const bool leads = affected.empty() || tail.mean_loss < best.mean_loss;
            affected.insert(leads ? affected.begin() : affected.end(), in_quotes(model.model().name));
            best = leads ? std::move(tail) : best;
        }
    }
    if (affected.empty()) {
        return {};
    }
    const std::vector<std::string> others(affected.begin() + 1, affected.end());
    return {fmt::format("Over half of the squared error of {} comes from {}.{} Check those samples; MAE is steadier.",
                        affected.front(), names_of(*study.observations, best.units),
                        others.empty() ? "" : " The error is as uneven for " + listed(others, 4) + ".")};
}

}  // namespace foldspan::inference
