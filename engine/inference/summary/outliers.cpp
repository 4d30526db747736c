#include "inference/summary/summary.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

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
    std::vector<Finding> findings;
    for (std::size_t i = 0; i < distances.size(); ++i) {
        if (const double ratio = distances[i] / limit; ratio > 1) {
            findings.push_back({samples.rows[i], ratio, fmt::format("{} is {:.3g} times its limit", what, ratio)});
        }
    }
    return findings;
}

std::vector<Finding> large_errors(const Observations& data, const ModelOutcomes& outcomes) {
    std::vector<double> squares(data.targets.size());
    std::vector<double> tests(squares.size());
    double total = 0;
    double all_tests = 0;
    for (const metrics::HeldOut& split : outcomes.kept()) {
        for (std::size_t i = 0; i < split.rows.size(); ++i) {
            const double square = std::pow(split.predicted[i] - data.targets[split.rows[i]], 2);
            squares[split.rows[i]] += square;
            total += square;
            ++tests[split.rows[i]];
            ++all_tests;
        }
    }
    const std::vector<Index> tail = heavy_tail_units(data, outcomes);
    std::vector<Finding> findings;
    for (Index row = 0; row < squares.size(); ++row) {
        const double ratio = std::sqrt(squares[row] / tests[row] / (total / all_tests));
        if (ratio > (std::ranges::count(tail, data.units[row]) > 0 ? 1 : large_error)) {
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
    for (const metrics::HeldOut& split : outcomes.kept()) {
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
            const std::vector<std::size_t>& wrong = labels;
            const std::size_t usual =
                std::ranges::max(wrong, {}, [&](std::size_t label) { return std::ranges::count(wrong, label); });
            findings.push_back(
                {row, static_cast<double>(labels.size()) / static_cast<double>(tests[row]),
                 fmt::format(
                     "{} misclassified{} as {}", in_quotes(data.classes[static_cast<std::size_t>(data.targets[row])]),
                     tests[row] > 1 ? fmt::format(" in {} of {} repeats, most often", labels.size(), tests[row]) : "",
                     in_quotes(data.classes[usual]))});
        }
    }
    return findings;
}

}  // namespace

std::string name_of_row(const StudyInfo& study, Index row) {
    if (!study.ids.empty()) {
        return study.ids[row];
    }
    return study.observations.groups.empty() ? "" : study.observations.groups[study.observations.units[row]];
}

void add_outliers(const StudyInfo& study, const ModelOutcomes& outcomes, Explanation& explanation) {
    const Observations& data = study.observations;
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
            std::string& reason = explanation.outliers[place->second].reason;
            reason += (reason.empty() ? "" : "; ") + finding.reason;
        }
    }
}

}  // namespace foldspan::inference
