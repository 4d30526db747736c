#include "models/compose/pipeline.hpp"
#include "models/compose/selection.hpp"
#include "models/core/built_in_learner.hpp"

#include <cmath>
#include <set>

namespace foldspan::models {
namespace {

/// A candidate is out once it trails by so many standard errors: a test at the 20% level.
constexpr double critical_value = 0.84;

/// For each of up to 20 batches of whole units, the places in `test` of the other units' rows.
std::vector<std::vector<Index>> without_each_batch(const Labels& labels, std::span<const Index> test) {
    constexpr std::size_t most_batches = 20;
    std::map<Index, std::size_t> order;
    const std::vector<std::size_t> batches = mapped(test, [&](Index row) {
        return order.emplace(labels.units.empty() ? row : labels.units[row], order.size()).first->second % most_batches;
    });
    return mapped(order.size() > 1 ? std::min(order.size(), most_batches) : 0, [&](std::size_t batch) {
        return indices_where(test.size(), [&](Index place) { return batches[place] != batch; });
    });
}

}  // namespace

std::vector<std::size_t> teams_of(std::span<const Model> candidates) {
    std::map<std::string, std::size_t> firsts;
    return mapped(candidates.size(), [&](std::size_t index) {
        const Model last = models_within(candidates[index]).front();
        const BuiltInLearner* built_in = as_built_in(last.learner());
        std::string fit = built_in != nullptr ? built_in->one_fit() : std::to_string(index);
        for (const Step& step : steps_within(candidates[index])) {
            fit += step->identity();
        }
        return firsts.emplace(fit, index).first->second;
    });
}

std::vector<std::size_t> Race::after(const InnerFold& fold, const Labels& labels, const Merit& merit,
                                     std::span<const std::size_t> teams) {
    const std::span<const Index> test = fold.split.test;
    std::vector<std::size_t> running = fold.candidates;
    const std::vector<double> merits =
        mapped(running.size(), [&](std::size_t i) { return merit(test, fold.rows_of(i)); });
    if (std::ranges::none_of(merits, [](double one) { return std::isfinite(one); })) {
        return running;
    }
    // The jackknife gives a batch's part in any metric. Of a mean loss, that is the sum of its units' losses.
    for (const std::vector<Index>& rest : without_each_batch(labels, test)) {
        const std::vector<Index> rows = gather(test, rest);
        for (std::size_t i = 0; i < running.size(); ++i) {
            const double without = merit(rows, gather(fold.rows_of(i), rest).view());
            records_[running[i]].parts.push_back(static_cast<double>(test.size()) * merits[i] -
                                                 static_cast<double>(rest.size()) *
                                                     (std::isfinite(without) ? without : merits[i]));
        }
    }
    for (std::size_t i = 0; i < running.size(); ++i) {
        records_[running[i]].total += std::isnan(merits[i]) ? -HUGE_VAL : static_cast<double>(test.size()) * merits[i];
    }
    std::vector<std::size_t> leaders = running;
    std::ranges::stable_sort(leaders, std::greater(), [&](std::size_t one) { return records_[one].total; });
    const Record& best = records_[leaders.front()];
    // The best of many on a few units is mostly lucky, so the first quarter stays, then the first eighth, and so on.
    const std::size_t spared = records_.size() / (4 * ++folds_);
    const auto count = static_cast<double>(best.parts.size());
    std::set<std::size_t> staying;
    for (std::size_t place = 0; place < leaders.size(); ++place) {
        const Record& own = records_[leaders[place]];
        const double lag = best.total - own.total;
        const double squares = sum_over(
            own.parts.size(), [&](std::size_t i) { return std::pow(best.parts[i] - own.parts[i] - lag / count, 2); });
        // Rounding must not part candidates that tie.
        const double margin = critical_value * std::sqrt(squares * count / (count - 1)) + 1e-9 * std::abs(best.total);
        if (place == 0 || place < spared || count < 2 || lag <= margin) {
            staying.insert(teams[leaders[place]]);
        }
    }
    std::erase_if(running, [&](std::size_t candidate) { return !staying.contains(teams[candidate]); });
    return running;
}

}  // namespace foldspan::models
