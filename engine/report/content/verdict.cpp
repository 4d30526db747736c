#include "report/content/verdict.hpp"

#include "base/text.hpp"
#include "inference/methods.hpp"
#include "metrics/catalogue.hpp"
#include "report/content/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foldspan::report {
namespace {

/// "a, b or 5 others"
std::string some_of(std::vector<std::string> labels, std::size_t most, std::string_view conjunction) {
    if (const std::size_t all = labels.size(); all > most) {
        labels.resize(most);
        labels.back() = fmt::format("{} others", all - most + 1);
    }
    return series(std::move(labels), conjunction);
}

/// 1 - 0.95 is a little above 0.05 in doubles, and p = 0.05 must not pass.
bool is_significant(const View& view, double p) { return p < 1 - view.result().statistics.level - 1e-12; }

double decisive_p(const Comparison& pair) { return std::isfinite(pair.p_adjusted) ? pair.p_adjusted : pair.p; }

/// Positive where a is better. Data sets may differ in scale, so across them wins count and not the mean difference.
double advantage_of_a(const View& view, const Comparison& pair) {
    const auto& across = view.result().across;
    if (!across) {
        return view.better() == Better::nearer_zero ? 0 : metrics::goodness(pair.difference, view.better());
    }
    const auto a = static_cast<std::size_t>(std::ranges::find(across->models, pair.a) - across->models.begin());
    const auto b = static_cast<std::size_t>(std::ranges::find(across->models, pair.b) - across->models.begin());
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

const Comparison* pair_of(const View& view, const std::string& one, const std::string& other) {
    const auto& pairs = view.result().comparisons;
    const auto found = std::ranges::find_if(pairs, [&](const Comparison& pair) {
        return (pair.a == one && pair.b == other) || (pair.a == other && pair.b == one);
    });
    return found == pairs.end() ? nullptr : &*found;
}

/// The finding as if `leader` were a.
Finding finding_against(const View& view, const std::string& leader, const std::string& rival) {
    const Comparison* pair = pair_of(view, leader, rival);
    const Finding finding = pair == nullptr ? Finding::untested : finding_of(view, *pair);
    if (pair == nullptr || pair->a == leader || (finding != Finding::a_better && finding != Finding::b_better)) {
        return finding;
    }
    return finding == Finding::a_better ? Finding::b_better : Finding::a_better;
}

/// "0.91 (95% interval 0.85 to 0.95; remark)"
std::string spelled(const View& view, const Value& value, const std::string& remark = {}) {
    Rounded text = view.digits(view.main_metric()).round(value);
    if (view.medium() == Medium::page) {
        text = {typeset(text.estimate), typeset(text.low), typeset(text.high)};
    }
    const std::string unit = metric_unit(view.main_metric(), view.label(view.result().data.unit));
    std::string aside = text.low.empty() ? "" : fmt::format("{} interval {} to {}", view.level(), text.low, text.high);
    aside += (aside.empty() || remark.empty() ? "" : "; ") + remark;
    return text.estimate + (unit.empty() ? "" : " " + unit) + (aside.empty() ? "" : " (" + aside + ")");
}

std::string margin_sentence(const View& view, const std::string& leader, const std::string& rival) {
    const Comparison* pair = pair_of(view, leader, rival);
    if (pair == nullptr || !std::isfinite(pair->difference)) {
        return fmt::format("{} comes next.", view.model(rival));
    }
    // Turned so that a positive number favours the leader.
    const bool is_turned = (pair->a != leader) != (view.better() == Better::lower);
    const Value margin = is_turned ? Value{-pair->difference, -pair->high, -pair->low} : value_of(*pair);
    std::string test;
    if (std::isfinite(pair->a_better)) {
        test = "probability of being better " + p_value(pair->a == leader ? pair->a_better : pair->b_better);
    } else if (std::isfinite(decisive_p(*pair))) {
        test = (view.result().comparisons.size() > 1 ? "Holm-adjusted " : "") + p_statement(decisive_p(*pair));
    }
    return fmt::format("Its {} {} is {}.", view.better() == Better::nearer_zero ? "difference from" : "margin over",
                       view.model(rival), spelled(view, margin, test));
}

/// A headline is read first, so it needs no key.
std::string in_full(const std::string& name) { return shortened(name, 90); }

using Rivals = std::map<Finding, std::vector<std::string>>;

std::vector<std::string> evidence_sentences(const View& view, const Rivals& rivals) {
    std::vector<std::string> sentences;
    if (rivals.size() == 1 && rivals.contains(Finding::a_better)) {
        return sentences;  // The headline has said so.
    }
    for (const auto& [finding, labels] : rivals) {
        const std::string names = some_of(labels, 4, finding == Finding::no_evidence ? "or" : "and");
        switch (finding) {
            case Finding::a_better:
                sentences.push_back(fmt::format("The evidence supports its lead over {}.", names));
                break;
            case Finding::b_better:
                sentences.push_back(fmt::format("On the splits that they share, it does worse than {}.", names));
                break;
            case Finding::differ:
                sentences.push_back(fmt::format("It differs from {}.", names));
                break;
            case Finding::within_margin:
                sentences.push_back(
                    fmt::format("It is probably within {} of {}.", view.result().statistics.equivalence, names));
                break;
            case Finding::no_evidence:
                sentences.push_back(fmt::format("There is no evidence of a difference from {}.", names));
                break;
            case Finding::untested:
                sentences.push_back(fmt::format("It was not tested against {}.", names));
                break;
        }
    }
    return sentences;
}

std::string headline_of(const std::string& claim, const Rivals& rivals) {
    if (rivals.size() == 1 && rivals.contains(Finding::a_better)) {
        return claim + ", and the evidence supports its lead.";
    }
    if (rivals.size() == 1 && rivals.contains(Finding::untested)) {
        return claim + ", but its lead was not tested.";
    }
    if (rivals.contains(Finding::no_evidence)) {
        return claim + ", but the evidence does not set it apart from " +
               some_of(rivals.at(Finding::no_evidence), 2, "or") + ".";
    }
    return claim + (rivals.contains(Finding::differ) ? "." : ", but it is not shown to be better than every other.");
}

/// These tests take overlapping training sets for independent ones.
bool overstates_evidence(const Result& result) {
    return result.plan.splits > 1 && result.plan.kind != PlanKind::forward &&
           std::ranges::any_of(result.comparisons, [](const Comparison& pair) {
               return inference::method_info(pair.test).ignores_overlap;
           });
}

Verdict contest_verdict(const View& view) {
    const auto& ranking = view.ranking();
    const ModelResult& leader = *ranking.front();
    const std::string& metric = view.main_metric();
    const Value score = score_of(leader, metric);
    Rivals rivals;
    for (const ModelResult* rival : std::span(ranking).subspan(1)) {
        rivals[finding_against(view, leader.name, rival->name)].push_back(view.model(rival->name));
    }
    Verdict verdict{
        .headline = headline_of(fmt::format("{} leads on {}", in_full(leader.name), view.phrase(metric)), rivals),
        .sentences = {fmt::format("It scores {}.", spelled(view, score))}};
    if (score.estimate == score_of(*ranking[1], metric).estimate) {
        verdict.headline = fmt::format("{} and {} tie on {}.", view.model(leader.name), view.model(ranking[1]->name),
                                       view.phrase(metric));
        verdict.sentences = {fmt::format("{} scores {}.", view.model(leader.name), spelled(view, score))};
    } else if (rivals.contains(Finding::a_better) && overstates_evidence(view.result())) {
        verdict.headline = fmt::format("{} leads on {}, by a test that overstates the evidence.", in_full(leader.name),
                                       view.phrase(metric));
    }
    if (std::isfinite(score_of(*ranking[1], metric).estimate)) {
        verdict.sentences.push_back(margin_sentence(view, leader.name, ranking[1]->name));
    }
    std::ranges::move(evidence_sentences(view, rivals), std::back_inserter(verdict.sentences));
    return verdict;
}

void add_cautions(const View& view, Verdict& verdict) {
    const Result& result = view.result();
    const ModelResult& leader = *view.ranking().front();
    if (const auto& test = leader.permutation; test && std::isfinite(test->p)) {
        verdict.sentences.push_back(fmt::format(
            "{} ({}, {}).",
            is_significant(view, test->p) ? "It does better than chance" : "There is no evidence that it beats chance",
            counted(test->scores.size(), "permutation"), p_statement(test->p)));
    }
    if (leader.failed_splits > 0) {
        verdict.sentences.push_back(
            fmt::format("It failed on {} of {}.", leader.failed_splits, counted(result.plan.splits, "split")));
    }
    if (result.winner && std::isfinite(result.winner->estimate)) {
        verdict.sentences.push_back(fmt::format(
            "Corrected for having picked the best of {} models ({}), the {} is {}.", result.models.size(),
            result.winner->method, view.phrase(result.winner->metric), spelled(view, {result.winner->estimate})));
    }
}

Verdict across_verdict(const View& view) {
    const Across& across = *view.result().across;
    const std::vector<std::size_t> order = rank_order(across);
    if (order.size() < 2 || !std::isfinite(across.mean_ranks[order[1]])) {
        return {.headline = "There are too few models to rank."};
    }
    const double best = across.mean_ranks[order[0]];
    const double next = across.mean_ranks[order[1]];
    const std::string leader = view.model(across.models[order[0]]);
    const std::string runner_up = view.model(across.models[order[1]]);
    const bool differ = is_significant(view, across.friedman_p);
    Rivals rivals;
    for (const std::size_t i : std::span(order).subspan(1)) {
        const bool is_behind = differ && across.mean_ranks[i] - best > across.critical_difference;
        rivals[is_behind ? Finding::a_better : Finding::no_evidence].push_back(view.model(across.models[i]));
    }
    Verdict verdict{
        .headline = best == next ? fmt::format("{} and {} tie for the best mean rank.", leader, runner_up)
                                 : headline_of(in_full(across.models[order[0]]) + " ranks first", rivals),
        .sentences = {fmt::format("Friedman's test finds {} ({}).",
                                  differ ? "that the models differ" : "no evidence of a difference among the models",
                                  p_statement(across.friedman_p)),
                      fmt::format("{} has a mean rank of {:.2f}, against {:.2f} for {}; a lead counts here if it "
                                  "exceeds Nemenyi's critical difference of {:.2f}.",
                                  leader, best, next, runner_up, across.critical_difference)}};
    if (differ) {
        std::ranges::move(evidence_sentences(view, rivals), std::back_inserter(verdict.sentences));
    }
    return verdict;
}

}  // namespace

Finding finding_of(const View& view, const Comparison& pair) {
    if (std::isfinite(pair.a_better)) {
        return bayesian_finding(pair, view.result().statistics.level);
    }
    const double p = decisive_p(pair);
    if (!std::isfinite(p) && !std::isfinite(pair.high - pair.low)) {
        return Finding::untested;
    }
    const bool differ = std::isfinite(p) ? is_significant(view, p) : pair.low > 0 || pair.high < 0;
    if (!differ) {
        return Finding::no_evidence;
    }
    const double advantage = advantage_of_a(view, pair);
    if (advantage > 0) {
        return Finding::a_better;
    }
    return advantage < 0 ? Finding::b_better : Finding::differ;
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
    std::vector<std::size_t> order(across.models.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
        return std::isfinite(across.mean_ranks[i]) ? across.mean_ranks[i] : HUGE_VAL;
    });
    return order;
}

Verdict verdict_of(const View& view) {
    if (view.result().across) {
        return across_verdict(view);
    }
    const std::string metric = view.phrase(view.main_metric());
    const Value score = view.ranking().empty() ? Value{} : score_of(*view.ranking().front(), view.main_metric());
    if (!std::isfinite(score.estimate)) {
        return {.headline = fmt::format("No model has a defined {}.", metric)};
    }
    Verdict verdict = view.ranking().size() > 1
                          ? contest_verdict(view)
                          : Verdict{.headline = fmt::format("The {} of {} is {}.", metric, in_full(leader_of(view)),
                                                            spelled(view, score))};
    add_cautions(view, verdict);
    return verdict;
}

}  // namespace foldspan::report
