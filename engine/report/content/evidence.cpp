#include "report/content/evidence.hpp"

#include "inference/methods.hpp"
#include "metrics/catalogue.hpp"
#include "metrics/score_cube.hpp"

namespace foldspan::report {
namespace {

/// Positive where a is better. Data sets may differ in scale, so across them wins count and not the mean difference.
double advantage_of_a(const View& view, const Comparison& pair) {
    const auto& across = view.result().across;
    if (!across) {
        return std::isnan(metrics::ideal_of(view.better())) ? metrics::goodness(pair.difference, view.better()) : 0;
    }
    const std::size_t a = position_of(across->models, pair.a);
    const std::size_t b = position_of(across->models, pair.b);
    double wins = 0;
    for (const auto& scores : across->scores) {
        if (a < scores.size() && b < scores.size() && scores[a] != scores[b]) {
            wins +=
                metrics::goodness(scores[a], across->better) > metrics::goodness(scores[b], across->better) ? 1 : -1;
        }
    }
    return wins;
}

Finding bayesian_finding(const Comparison& pair, double level) {
    if (pair.a_better >= level) {
        return Finding::a_better;
    }
    if (pair.b_better >= level) {
        return Finding::b_better;
    }
    return pair.equivalent >= level ? Finding::within_margin : Finding::no_evidence;
}

}  // namespace

double decisive_p(const Comparison& pair) { return std::isfinite(pair.p_adjusted) ? pair.p_adjusted : pair.p; }

Finding finding_of(const View& view, const Comparison& pair) {
    if (std::isfinite(pair.a_better)) {
        return bayesian_finding(pair, view.result().statistics.level);
    }
    const double p = decisive_p(pair);
    if (!std::isfinite(p) && !std::isfinite(pair.high - pair.low)) {
        return Finding::untested;
    }
    const bool excludes_zero = pair.low > 0 || pair.high < 0;
    if (std::isfinite(p) ? !view.passes(p) : !excludes_zero) {
        return excludes_zero ? Finding::borderline : Finding::no_evidence;
    }
    const double advantage = advantage_of_a(view, pair);
    if (advantage > 0) {
        return Finding::a_better;
    }
    return advantage < 0 ? Finding::b_better : Finding::differ;
}

const Comparison* pair_of(const View& view, const std::string& one, const std::string& other) {
    const auto& pairs = view.result().comparisons;
    const auto found = std::ranges::find_if(pairs, [&](const Comparison& pair) {
        return (pair.a == one && pair.b == other) || (pair.a == other && pair.b == one);
    });
    return found == pairs.end() ? nullptr : &*found;
}

Finding finding_against(const View& view, const std::string& leader, const std::string& rival) {
    const Comparison* pair = pair_of(view, leader, rival);
    const Finding finding = pair == nullptr ? Finding::untested : finding_of(view, *pair);
    if (pair == nullptr || pair->a == leader || (finding != Finding::a_better && finding != Finding::b_better)) {
        return finding;
    }
    return finding == Finding::a_better ? Finding::b_better : Finding::a_better;
}

bool cannot_find_differences(const View& view) {
    const Result& result = view.result();
    const auto pairs = static_cast<double>(result.comparisons.size());
    if (result.across) {
        return !view.passes(pairs * std::pow(0.5, static_cast<double>(result.across->data_sets.size()) - 1));
    }
    return inference::method_of(result.statistics.compare) == inference::Method::percentile &&
           !view.passes(pairs * 2 / static_cast<double>(result.plan.splits + 1));
}

AgainstChance leader_against_chance(const View& view) {
    const std::optional<PermutationTest>& own = view.ranking().front()->permutation;
    if (!own || !std::isfinite(own->p)) {
        return {};
    }
    std::vector<double> best = own->scores;
    for (const ModelResult& model : view.result().models) {
        for (std::size_t i = 0; model.permutation && i < std::min(best.size(), model.permutation->scores.size()); ++i) {
            const double score = model.permutation->scores[i];
            best[i] =
                metrics::goodness(score, view.better()) > metrics::goodness(best[i], view.better()) ? score : best[i];
        }
    }
    const double p = std::fmax(own->p, inference::permutation_p(own->observed, best, view.better()));
    return {p, best.size(), view.passes(p), !view.passes(1 / static_cast<double>(best.size() + 1))};
}

const ModelResult* simplest_of_ties(const View& view) {
    const ModelResult* leader = view.ranking().front();
    const ModelResult* simplest = leader;
    std::optional<spec::Complexity> least = spec::complexity_of(view.facts(*leader));
    bool all_known = least.has_value();
    bool has_tie = false;
    for (const ModelResult* rival : std::span(view.ranking()).subspan(1)) {
        if (const Finding finding = finding_against(view, leader->name, rival->name);
            sets_apart(finding) || finding == Finding::untested) {
            continue;
        }
        has_tie = true;
        const std::optional<spec::Complexity> own = spec::complexity_of(view.facts(*rival));
        all_known = all_known && own;
        if (own && (!least || own->is_below(*least))) {
            simplest = rival;
            least = own;
        }
    }
    // Nothing is simpler than a constant, not even a caller's model.
    return has_tie && (all_known || (least && least->flexibility == 0)) ? simplest : nullptr;
}

bool loses_to_baseline(const View& view) {
    const ModelResult& leader = *view.ranking().front();
    const Value r2 = score_of(leader, "r2");
    return (view.ranking().size() > 1 && view.facts(leader).ignores_features) ||
           (!view.facts(leader).ignores_features &&
            (r2.high < 0 || (r2.estimate < 0 && view.result().plan.unlike_share > 0)));
}

std::string leader_of(const View& view) {
    if (const auto& across = view.result().across; across && !across->models.empty()) {
        return across->models[rank_order(*across).front()];
    }
    const auto& ranking = view.ranking();
    const bool has_leader = !ranking.empty() && std::isfinite(score_of(*ranking.front(), view.main_metric()).estimate);
    return has_leader ? ranking.front()->name : "";
}

std::vector<std::size_t> rank_order(const Across& across) {
    return top_indices(across.models.size(), across.models.size(), [&](std::size_t i) {
        return std::isfinite(across.mean_ranks[i]) ? -across.mean_ranks[i] : -HUGE_VAL;
    });
}

bool interval_holds_chance(const View& view) {
    const ModelResult& leader = *view.ranking().front();
    const double chance = leader.permutation ? metrics::mean_of(leader.permutation->scores) : undefined;
    const Value score = score_of(leader, view.main_metric());
    return score.low <= chance && chance <= score.high;
}

}  // namespace foldspan::report
