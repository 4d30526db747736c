#include "base/lists.hpp"
#include "base/matrix.hpp"
#include "base/parallel.hpp"
#include "inference/methods.hpp"
#include "inference/summary/summary.hpp"
#include "inference/test_set/resample_scorer.hpp"
#include "metrics/catalogue.hpp"
#include "metrics/score_cube.hpp"

#include <cmath>

namespace foldspan::inference {
namespace {

/// Repeats add little to a measure of how far the units vary, so the correction reads only the first ones.
constexpr std::size_t most_repeats = 50;
constexpr std::size_t most_rows_summed = 50'000;
constexpr std::size_t most_rows_ranked = 2000;
/// As in the paper.
constexpr std::size_t most_resamples = 1000;

struct Entrant {
    std::size_t model;
    Measure measure;
    double estimate;
    std::optional<ResampleScorer> scorer;
};

/// The kept splits that a model has, in as many whole repeats as the limits allow.
std::vector<std::size_t> first_repeats(const StudyInfo& study, const ModelOutcomes& outcomes) {
    const std::size_t most_rows = metrics::main_measure(study).pools() ? most_rows_summed : most_rows_ranked;
    const std::span<const metrics::HeldOut> kept = outcomes.kept();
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
std::vector<std::size_t> shared_splits(const StudyInfo& study, std::span<const ModelOutcomes> outcomes,
                                       std::vector<Entrant>& entrants) {
    std::vector<std::size_t> shared = first_repeats(study, outcomes[entrants.front().model]);
    const std::size_t of_leader = shared.size();
    for (auto entrant = entrants.begin() + 1; entrant != entrants.end();) {
        std::vector<std::size_t> rest = shared;
        std::erase_if(rest, [&](std::size_t split) { return outcomes[entrant->model].kept()[split].rows.empty(); });
        if (rest.empty() || 2 * rest.size() < of_leader) {
            entrant = entrants.erase(entrant);
        } else {
            shared = std::move(rest);
            ++entrant;
        }
    }
    return shared;
}

kernels::LaneSums scores_of(const Entrant& entrant, const UnitCounts& counts, Matrix& records) {
    const MutableRows own{records.data(), kernels::resample_lanes, entrant.scorer->width()};
    entrant.scorer->score(counts, own);
    kernels::LaneSums scores{};
    for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
        scores[lane] = entrant.measure.value(entrant.scorer->rows().format, own[lane]);
    }
    return scores;
}

/// For each resample, the out-of-bag score of the entrant that leads in the bag. The first of equals leads.
std::vector<double> scores_of_picked(const StudyInfo& study, const std::vector<Entrant>& entrants, Better better,
                                     std::size_t width) {
    const std::size_t resamples = std::min(study.statistics.resamples, most_resamples);
    const Random random(study.statistics.seed, "winner resample");
    constexpr std::size_t batches_at_once = 4;
    const std::size_t batches = batches_for(resamples);
    std::vector<double> picked(batches * kernels::resample_lanes, undefined);
    for_each_index(divided_up(batches, batches_at_once), [&](std::size_t chunk) {
        UnitCounts counts(entrants.front().scorer->rows().unit_count, study.cpu);
        Matrix records(kernels::resample_lanes, width);
        for (std::size_t batch = chunk * batches_at_once; batch < std::min((chunk + 1) * batches_at_once, batches);
             ++batch) {
            counts.draw(random, batch);
            kernels::LaneSums best{};
            best.fill(-HUGE_VAL);
            std::array<const Entrant*, kernels::resample_lanes> leaders{};
            for (const Entrant& entrant : entrants) {
                const kernels::LaneSums in_bag = scores_of(entrant, counts, records);
                for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
                    if (metrics::goodness(in_bag[lane], better) > best[lane]) {
                        best[lane] = metrics::goodness(in_bag[lane], better);
                        leaders[lane] = &entrant;
                    }
                }
            }
            counts.take_out_of_bag();
            for (const Entrant& entrant : entrants) {
                if (std::ranges::count(leaders, &entrant) == 0) {
                    continue;
                }
                const kernels::LaneSums out_of_bag = scores_of(entrant, counts, records);
                for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
                    double& score = picked[batch * kernels::resample_lanes + lane];
                    score = leaders[lane] == &entrant ? out_of_bag[lane] : score;
                }
            }
        }
    });
    picked.resize(resamples);
    std::erase_if(picked, [](double score) { return !std::isfinite(score); });
    return picked;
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
        if (const std::pair standing(other->failed_splits, -metrics::goodness(theirs.estimate, theirs.better));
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
        return std::fmax(metrics::goodness(ranked_score(result, model, metric), model.metric(metric).better),
                         -HUGE_VAL);
    });
}

Estimate corrected_score(const StudyInfo& study, const ModelOutcomes& outcomes, double estimate, const Estimate& own,
                         std::vector<double> picked) {
    const Measure measure = metrics::main_measure(study);
    const Better better = measure.better;
    Estimate winner{.method = "bbc-cv"};
    const Scale scale = Scale::of(measure, EffectiveUnits(study, outcomes));
    for (double& score : picked) {
        score = scale.clipped({score, score}).low;
    }
    const kernels::Moments moments = metrics::moments_of(picked, study.cpu);
    const double mean = moments.mean;
    const Interval interval = percentile_interval(std::move(picked), study.statistics.level);

    // Where one model always leads, only noise could make the corrected score the better one.
    winner.estimate = metrics::goodness(mean, better) < metrics::goodness(estimate, better) ? mean : estimate;
    // Resampling fixed predictions cannot see how much the fits vary; the model's own interval can.
    const double correction = winner.estimate - own.estimate;
    const Interval moved = method_of(own.method) == Method::spread
                               ? Interval{}
                               : scale.clipped({own.low + correction, own.high + correction});
    winner.low = std::fmin(std::min(interval.low, winner.estimate), moved.low);
    winner.high = std::fmax(std::max(interval.high, winner.estimate), moved.high);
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
    Entrant entrant{0, metrics::main_measure(study), estimate, {}};
    entrant.scorer.emplace(TestedRows(*study.observations, outcomes.model().output,
                                      std::span(outcomes.kept()).first(first_repeats(study, outcomes).size())),
                           study.custom_metrics, study.cpu, study.statistics.metric);
    Matrix records(kernels::resample_lanes, entrant.scorer->width());
    UnitCounts counts(entrant.scorer->rows().unit_count, study.cpu);
    const double shift = estimate - scores_of(entrant, counts, records)[0];
    const auto add = [&](std::vector<double>& scores) {
        std::ranges::transform(scores_of(entrant, counts, records), std::back_inserter(scores),
                               [&](double score) { return score + shift; });
    };
    for (std::size_t batch = 0; batch < batches_for(resamples); ++batch) {
        counts.draw(Random(study.statistics.seed, "winner resample"), batch);
        add(line.in_bag);
        counts.take_out_of_bag();
        add(line.out_of_bag);
    }
}

std::optional<Winner> corrected_winner(const StudyInfo& study, std::span<const ModelOutcomes> outcomes,
                                       const Result& result) {
    const std::vector<ModelResult>& models = result.models;
    const std::string& metric = study.statistics.metric;
    std::vector<Entrant> entrants;
    const Measure measure = metrics::main_measure(study);
    const Better better = measure.better;
    std::size_t width = 0;
    for (std::size_t i = 0; i < models.size(); ++i) {
        if (std::isfinite(result_of(models[i], metric).estimate)) {
            entrants.push_back({i, measure, ranked_score(result, models[i], metric), {}});
            width = std::max(width, outcomes[i].format().width() + study.custom_metrics.size());
        }
    }
    if (entrants.size() < 2) {
        return std::nullopt;
    }
    std::ranges::stable_sort(entrants, std::greater(),
                             [&](const Entrant& entrant) { return metrics::goodness(entrant.estimate, better); });
    Winner winner{{.method = "bbc-cv"}, models[entrants.front().model].name, metric};
    const std::vector<std::size_t> splits = shared_splits(study, outcomes, entrants);
    if (entrants.size() < 2) {
        winner.note = "it shares too few splits with any other model";
        return winner;
    }
    for_each_index(entrants.size(), [&](std::size_t i) {
        const ModelOutcomes& model = outcomes[entrants[i].model];
        const std::vector<metrics::HeldOut> held_out =
            mapped(splits, [&](std::size_t split) { return model.kept()[split]; });
        entrants[i].scorer.emplace(TestedRows(*study.observations, model.model().output, held_out),
                                   study.custom_metrics, study.cpu, metric);
    });

    const Entrant& leader = entrants.front();
    Matrix records(kernels::resample_lanes, width);
    const double pooled = scores_of(leader, UnitCounts(leader.scorer->rows().unit_count, study.cpu), records)[0];
    std::vector<double> scores = scores_of_picked(study, entrants, better, width);
    if (scores.empty() || !std::isfinite(pooled)) {
        return std::nullopt;
    }
    // The reported estimate may come from more repeats than these, or be a mean of folds; the optimism carries over.
    std::ranges::for_each(scores, [&](double& score) { score += leader.estimate - pooled; });
    static_cast<Estimate&>(winner) = corrected_score(study, outcomes[leader.model], leader.estimate,
                                                     models[leader.model].metric(metric), std::move(scores));
    return winner;
}

}  // namespace foldspan::inference
