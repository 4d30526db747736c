#include "base/matrix.hpp"
#include "base/parallel.hpp"
#include "inference/methods.hpp"
#include "inference/summary/summary.hpp"
#include "inference/test_set/resample_scorer.hpp"
#include "metrics/catalogue.hpp"

#include <cmath>
#include <set>

namespace foldspan::inference {
namespace {

/// Repeats add little to a measure of how far the units vary, so the correction reads only the first ones.
constexpr std::size_t most_repeats = 50;
constexpr std::size_t most_rows_summed = 50'000;
constexpr std::size_t most_rows_ranked = 2000;
/// As in the paper.
constexpr std::size_t most_resamples = 1000;

struct Entrant {
    const ModelOutcomes* outcomes;
    double estimate;
};

/// For each resample, the scores of the entrant that leads in its bag.
struct Picks {
    std::vector<double> in_bag;
    std::vector<double> out_of_bag;
};

/// The kept splits that a model has, in as many whole repeats as the limits allow.
std::vector<std::size_t> first_repeats(const StudyInfo& study, const ModelOutcomes& outcomes) {
    const std::size_t most_rows = main_measure(study).pools() ? most_rows_summed : most_rows_ranked;
    const std::span<const HeldOut> kept = outcomes.kept();
    std::vector<std::size_t> splits;
    std::size_t rows = 0;
    for (std::size_t split = 0; split < kept.size(); ++split) {
        if (study.plan.fold_of(split) == 0 && (rows >= most_rows || study.plan.repeat_of(split) == most_repeats)) {
            break;
        }
        if (!kept[split].rows.empty()) {
            rows += kept[split].rows.size();
            splits.push_back(split);
        }
    }
    return splits;
}

/// The splits that all entrants have. An entrant that would cost over half of the leader's is dropped.
std::vector<std::size_t> shared_splits(const StudyInfo& study, std::vector<Entrant>& entrants) {
    std::vector<std::size_t> shared = first_repeats(study, *entrants.front().outcomes);
    const std::size_t of_leader = shared.size();
    for (auto entrant = entrants.begin() + 1; entrant != entrants.end();) {
        std::vector<std::size_t> rest = shared;
        std::erase_if(rest, [&](std::size_t split) { return entrant->outcomes->kept()[split].rows.empty(); });
        if (rest.empty() || 2 * rest.size() < of_leader) {
            entrant = entrants.erase(entrant);
        } else {
            shared = std::move(rest);
            ++entrant;
        }
    }
    return shared;
}

kernels::LaneSums scores_of(const ResampleScorer& scorer, const Measure& measure, const UnitCounts& counts) {
    Matrix records(kernels::resample_lanes, scorer.width());
    scorer.score(counts, records.mutable_view());
    kernels::LaneSums scores{};
    for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
        scores[lane] = measure.value(scorer.rows().format, records[lane]);
    }
    return scores;
}

/// Fills whole batches. The first of equals leads, and so does the first where none has a score in the bag.
Picks picks_among(const StudyInfo& study, std::span<const Entrant> entrants, std::span<const std::size_t> splits,
                  std::size_t resamples) {
    const Measure measure = main_measure(study);
    std::vector<std::optional<ResampleScorer>> scorers(entrants.size());
    for_each_index(entrants.size(), [&](std::size_t i) {
        const ModelOutcomes& model = *entrants[i].outcomes;
        const auto held_out = mapped(splits, [&](std::size_t split) { return model.kept()[split]; });
        scorers[i].emplace(TestedRows(*study.observations, model.model().output, held_out), study.custom_metrics,
                           study.cpu, measure.name);
    });
    const std::size_t units = scorers.front()->rows().unit_count;
    // The reported estimate may come from more repeats than these, or be a mean of folds; the optimism carries over.
    const double shift =
        entrants.front().estimate - scores_of(*scorers.front(), measure, UnitCounts(units, study.cpu))[0];

    const Random random(study.statistics.seed, "winner resample");
    const std::size_t count = batches_for(resamples) * kernels::resample_lanes;
    Picks picks{std::vector(count, undefined), std::vector(count, undefined)};
    for_each_batch(resamples, units, study.cpu, [&](std::size_t batch, UnitCounts& counts) {
        const std::size_t first = batch * kernels::resample_lanes;
        kernels::LaneSums best{};
        best.fill(undefined);
        std::array<std::size_t, kernels::resample_lanes> leaders{};
        counts.draw(random, batch);
        for (std::size_t i = 0; i < scorers.size(); ++i) {
            const kernels::LaneSums in_bag = scores_of(*scorers[i], measure, counts);
            for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
                if (beats(in_bag[lane], best[lane], measure.better)) {
                    best[lane] = in_bag[lane];
                    leaders[lane] = i;
                }
            }
        }
        counts.take_out_of_bag();
        for (const std::size_t leader : std::set(leaders.begin(), leaders.end())) {
            const kernels::LaneSums out_of_bag = scores_of(*scorers[leader], measure, counts);
            for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
                if (leaders[lane] == leader) {
                    picks.in_bag[first + lane] = best[lane] + shift;
                    picks.out_of_bag[first + lane] = out_of_bag[lane] + shift;
                }
            }
        }
    });
    return picks;
}

}  // namespace

double ranked_score(const Result& result, const ModelResult& model, std::string_view metric) {
    double score = result_of(model, metric).estimate;
    if (model.failed_splits == 0 || !std::isfinite(score)) {
        return score;
    }
    // The best of those that failed least serves as the yardstick.
    std::pair<std::size_t, double> best{model.failed_splits, -HUGE_VAL};
    for (const Comparison& pair : result.comparisons) {
        if (pair.metric != metric || !std::isfinite(pair.difference) ||
            (pair.a != model.name && pair.b != model.name)) {
            continue;
        }
        const auto other = std::ranges::find(result.models, pair.a == model.name ? pair.b : pair.a, &ModelResult::name);
        if (other == result.models.end()) {
            continue;
        }
        const MetricResult& theirs = result_of(*other, metric);
        if (const std::pair standing(other->failed_splits, -goodness(theirs.estimate, theirs.better));
            standing < best) {
            best = standing;
            score = theirs.estimate + (pair.a == model.name ? pair.difference : -pair.difference);
        }
    }
    return score;
}

const ModelResult& leading_model(const Result& result) {
    const std::string& metric = result.statistics.metric;
    return *std::ranges::max_element(result.models, {}, [&](const ModelResult& model) {
        const double merit = goodness(ranked_score(result, model, metric), result_of(model, metric).better);
        return std::isfinite(merit) ? merit : -HUGE_VAL;
    });
}

std::optional<Winner> corrected_score(const StudyInfo& study, const ModelOutcomes& outcomes, double estimate,
                                      const Estimate& own, std::vector<double> picked) {
    std::erase_if(picked, [](double score) { return !std::isfinite(score); });
    if (picked.empty()) {
        return std::nullopt;
    }
    const Measure measure = main_measure(study);
    const Better better = measure.better;
    Winner winner{{.method = "bbc-cv"}, outcomes.model().name, study.statistics.metric};
    const Scale scale = Scale::of(measure, EffectiveUnits(study, outcomes));
    picked = mapped(picked, [&](double score) { return scale.clipped({score, score}).low; });
    const Moments moments = metrics::moments_of(picked, study.cpu);
    const double mean = moments.mean;
    const Interval interval = percentile_interval(std::move(picked), study.statistics.level);

    // Where one model always leads, only noise could make the corrected score the better one.
    winner.estimate = goodness(mean, better) < goodness(estimate, better) ? mean : estimate;
    // Resampling fixed predictions cannot see how much the fits vary; the model's own interval can.
    const double correction = winner.estimate - own.estimate;
    const Interval moved = method_of(own.method) == Method::spread
                               ? Interval{}
                               : scale.clipped({own.low + correction, own.high + correction});
    set_ends(winner, hull(hull(interval, moved), {winner.estimate, winner.estimate}));
    // A correction for optimism gives no cause for more hope.
    if (better == Better::higher && own.high > own.estimate) {
        winner.high = std::max(std::min(winner.high, own.high), winner.estimate);
    } else if (better == Better::lower && own.low < own.estimate) {
        winner.low = std::min(std::max(winner.low, own.low), winner.estimate);
    }
    winner.monte_carlo_error = std::hypot(own.monte_carlo_error, std::sqrt(metrics::variance_of_mean(moments)));
    if (study.plan.added_splits() > 0 && std::isnan(own.low)) {
        winner.low = winner.high = undefined;
    }
    return winner;
}

void add_resamples(const StudyInfo& study, const ModelOutcomes& outcomes, double estimate, metrics::ProblemLine& line) {
    // Each of thousands of windows stores these.
    constexpr std::size_t resamples = 400;
    if (outcomes.failed_splits() > 0 || !std::isfinite(estimate)) {
        return;
    }
    Picks picks =
        picks_among(study, std::array{Entrant{&outcomes, estimate}}, first_repeats(study, outcomes), resamples);
    line.in_bag = std::move(picks.in_bag);
    line.out_of_bag = std::move(picks.out_of_bag);
}

std::optional<Winner> corrected_winner(const StudyInfo& study, std::span<const ModelOutcomes> outcomes,
                                       const Result& result) {
    const std::string& metric = study.statistics.metric;
    std::vector<Entrant> entrants;
    for (std::size_t i = 0; i < result.models.size(); ++i) {
        if (std::isfinite(result_of(result.models[i], metric).estimate)) {
            entrants.push_back({&outcomes[i], ranked_score(result, result.models[i], metric)});
        }
    }
    if (entrants.size() < 2) {
        return std::nullopt;
    }
    const Better better = main_measure(study).better;
    std::ranges::stable_sort(entrants, std::greater(),
                             [&](const Entrant& entrant) { return goodness(entrant.estimate, better); });
    const Entrant leader = entrants.front();
    const ModelResult& own = result.models[static_cast<std::size_t>(leader.outcomes - outcomes.data())];
    const std::vector<std::size_t> splits = shared_splits(study, entrants);
    if (entrants.size() < 2) {
        return Winner{{.method = "bbc-cv", .note = "it shares too few splits with any other model"}, own.name, metric};
    }

    const std::size_t resamples = std::min(study.statistics.resamples, most_resamples);
    const Picks picks = picks_among(study, entrants, splits, resamples);
    const std::vector<Index> decided = indices_where(resamples, [&](Index i) { return !std::isnan(picks.in_bag[i]); });
    return corrected_score(study, *leader.outcomes, leader.estimate, own.metric(metric),
                           gather<double>(picks.out_of_bag, decided));
}

}  // namespace foldspan::inference
