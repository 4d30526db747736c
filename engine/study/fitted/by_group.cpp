#include "base/matrix.hpp"
#include "base/text.hpp"
#include "metrics/outputs.hpp"
#include "study/fitted/state.hpp"

#include <cmath>
#include <numeric>
#include <unordered_map>

namespace foldspan::study {
namespace {

std::vector<std::vector<Index>> members_of(const std::vector<std::string>& groups) {
    std::vector<std::vector<Index>> members;
    std::unordered_map<std::string_view, std::size_t> numbers;
    for (Index row = 0; row < groups.size(); ++row) {
        refuse_if(groups[row].empty(), "new row {} (counted from 0) has no group. Give every row one", row);
        const std::size_t number = numbers.emplace(groups[row], members.size()).first->second;
        members.resize(numbers.size());
        members[number].push_back(row);
    }
    return members;
}

void require_entries(const PredictedRows& predicted, std::size_t count) {
    const std::size_t classes = predicted.classes.size();
    refuse_if(predicted.prediction.size() != count, "there are {} but {}. Give a group for each",
              counted(predicted.prediction.size(), "prediction"), counted(count, "group label"));
    refuse_if(predicted.low.size() != count || predicted.high.size() != count || predicted.flags.size() != count ||
                  predicted.rows.size() != count || predicted.distances.size() != count ||
                  predicted.scores.size() != count * classes || predicted.sets.size() != (classes > 0 ? count : 0),
              "the lists of these predictions differ in length. Give them as predict() returned them");
}

double mean_of(std::span<const double> values, std::span<const Index> rows, std::size_t stride = 1) {
    const double sum = sum_over(rows, [&](Index row) { return values[row * stride]; });
    return rows.empty() ? undefined : sum / static_cast<double>(rows.size());
}

/// The end that at least half of the rows reach; `outwards` sorts the widest first.
double middle_end(std::span<const double> ends, std::span<const Index> rows, const auto& outwards) {
    std::vector<double> picked = gather(ends, rows);
    if (picked.empty() || std::isnan(picked.front())) {
        return undefined;
    }
    std::ranges::sort(picked, outwards);
    return picked[(picked.size() - 1) / 2];
}

void add_classes(const PredictedRows& predicted, std::span<const Index> rows, PredictedRows& merged) {
    const std::size_t classes = predicted.classes.size();
    for (std::size_t label = 0; label < classes; ++label) {
        merged.scores.push_back(mean_of(std::span(predicted.scores).subspan(label), rows, classes));
    }
    const Index best = metrics::winner_of(std::span(merged.scores).last(classes));
    merged.prediction.push_back(rows.empty() ? undefined : best);
    const bool has_sets = !rows.empty() && !predicted.sets[rows.front()].empty();
    merged.sets.push_back(indices_where(has_sets ? classes : 0, [&](Index label) {
        const auto holds = [&](Index row) { return std::ranges::binary_search(predicted.sets[row], label); };
        return label == best || 2 * std::ranges::count_if(rows, holds) >= std::ssize(rows);
    }));
}

}  // namespace
}  // namespace foldspan::study

namespace foldspan {

PredictedRows by_group(const PredictedRows& predicted, const std::vector<std::string>& groups) {
    study::require_entries(predicted, groups.size());
    PredictedRows merged{.choices = predicted.choices,
                         .warnings = predicted.warnings,
                         .classes = predicted.classes,
                         .has_probabilities = predicted.has_probabilities,
                         .target = predicted.target};
    merged.targets = mapped(predicted.targets, [&](const PredictedRows& own) { return by_group(own, groups); });
    for (std::vector<Index>& rows : study::members_of(groups)) {
        merged.rows.push_back(predicted.rows[rows.front()]);
        merged.flags.push_back(std::ranges::max(gather<RowFlag>(predicted.flags, rows), {}, study::gravity_of));
        std::erase_if(rows, [&](Index row) { return std::isnan(predicted.prediction[row]); });
        merged.distances.push_back(std::accumulate(rows.begin(), rows.end(), undefined, [&](double most, Index row) {
            return std::fmax(most, predicted.distances[row]);
        }));
        merged.low.push_back(study::middle_end(predicted.low, rows, std::less()));
        merged.high.push_back(study::middle_end(predicted.high, rows, std::greater()));
        if (predicted.classes.empty()) {
            merged.prediction.push_back(study::mean_of(predicted.prediction, rows));
        } else {
            study::add_classes(predicted, rows, merged);
        }
    }
    return merged;
}

}  // namespace foldspan
