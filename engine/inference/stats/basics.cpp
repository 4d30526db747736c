#include "inference/stats/basics.hpp"

#include "base/text.hpp"
#include "inference/stats/distributions.hpp"

namespace foldspan::inference {

Interval wilson_interval(double share, double trials, double quantile, double extra) {
    if (std::isnan(share + trials + quantile)) {
        return {};
    }
    if (trials <= 0) {
        return {0, 1};
    }
    const double pull = quantile * quantile / trials;
    const double centre = share + pull / 2;
    const double reach =
        std::sqrt(pull * share * (1 - share) + pull * pull / 4 + (1 + pull) * quantile * quantile * extra);
    return {share <= 0 ? 0 : std::max((centre - reach) / (1 + pull), 0.0),
            share >= 1 ? 1 : std::min((centre + reach) / (1 + pull), 1.0)};
}

void check_level(double level) {
    refuse_if(std::isnan(level) || level <= 0 || level >= 1,
              "the level must lie between 0 and 1, such as 0.95, not {}.", level);
}

void adjust_by_holm(std::span<Comparison> comparisons) {
    std::vector<Comparison*> tested = mapped(comparisons, [](Comparison& pair) { return &pair; });
    std::erase_if(tested, [](const Comparison* pair) { return std::isnan(pair->p); });
    std::ranges::sort(tested, {}, &Comparison::p);
    double highest = 0;
    for (std::size_t rank = 0; rank < tested.size(); ++rank) {
        highest = std::max(highest, static_cast<double>(tested.size() - rank) * tested[rank]->p);
        tested[rank]->p_adjusted = std::min(highest, 1.0);
    }
}

double sorted_quantile(std::span<const double> sorted, double p) {
    if (sorted.empty() || std::isnan(p)) {
        return undefined;
    }
    const double place = std::clamp(p, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    const double beyond = place - static_cast<double>(below);
    if (beyond == 0 || sorted[below] == sorted[below + 1]) {
        return sorted[below];
    }
    return sorted[below] + beyond * (sorted[below + 1] - sorted[below]);
}

std::vector<double> sorted_numbers(std::vector<double> values) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    std::ranges::sort(values);
    return values;
}

Interval percentile_interval(std::vector<double> values, double level) {
    values = sorted_numbers(std::move(values));
    return {sorted_quantile(values, 1 - upper_end(level)), sorted_quantile(values, upper_end(level))};
}

double permutation_p(double observed, std::span<const double> permuted, Better better) {
    // An equal score counts against the model, also where rounding has moved it a little.
    const double bar = metrics::goodness(observed, better) - 1e-12 * std::abs(observed);
    const auto defined = std::ranges::count_if(permuted, [](double score) { return !std::isnan(score); });
    const auto as_good =
        std::ranges::count_if(permuted, [&](double score) { return metrics::goodness(score, better) >= bar; });
    return std::isnan(bar) || defined == 0 ? undefined
                                           : static_cast<double>(1 + as_good) / static_cast<double>(1 + defined);
}

const MetricResult& result_of(const ModelResult& model, std::string_view metric) {
    static const MetricResult absent{{.note = "does not apply"}};
    const auto found = std::ranges::find(model.metrics, metric, &MetricResult::name);
    return found == model.metrics.end() ? absent : *found;
}

bool beats(double score, double other, Better better) {
    return metrics::goodness(score, better) > std::fmax(metrics::goodness(other, better), -HUGE_VAL);
}

void add_note(std::string& note, std::string_view phrase) { note.append(note.empty() ? "" : "; ").append(phrase); }

double percentile_p(std::span<const double> differences, double slack) {
    const auto at_most = std::ranges::count_if(differences, [&](double value) { return value <= slack; });
    const auto at_least = std::ranges::count_if(differences, [&](double value) { return value >= -slack; });
    const auto defined = std::ranges::count_if(differences, [](double value) { return !std::isnan(value); });
    const auto rarer_side = static_cast<double>(std::min(at_most, at_least) + 1);
    return defined == 0 ? undefined : std::min(2 * rarer_side / static_cast<double>(defined + 1), 1.0);
}

void check_model_count(std::size_t models) {
    // The pairs grow with the square.
    constexpr std::size_t most = 500;
    refuse_if(models > most,
              "there are {} models; the limit is {}. Compare fewer, or tune one model over their settings.", models,
              most);
}

void check_control(const std::string& control, const std::vector<std::string>& models) {
    check_model_count(models.size());
    if (!control.empty() && !contains(models, control)) {
        throw_unknown("control model", control, models);
    }
}

void keep_control_pairs(std::vector<Comparison>& comparisons, const std::string& control) {
    std::erase_if(comparisons,
                  [&](const Comparison& pair) { return !control.empty() && pair.a != control && pair.b != control; });
}

}  // namespace foldspan::inference
