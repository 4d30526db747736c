#include "inference/methods.hpp"
#include "inference/summary/summary.hpp"
#include "metrics/catalogue.hpp"
#include "report/content/evidence.hpp"
#include "report/content/texts.hpp"
#include "resample/splitter.hpp"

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

std::string adjusted_p_statement(const View& view, const Comparison& pair) {
    if (inference::compares_with_best(view.result())) {
        return fmt::format("{} by comparison with the best of {}", p_statement(decisive_p(pair)),
                           view.result().models.size());
    }
    const std::size_t pairs = view.result().comparisons.size();
    return p_statement(decisive_p(pair)) +
           (pairs > 1 ? fmt::format(" after Holm's correction for {} pairs", pairs) : "");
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
        test = adjusted_p_statement(view, *pair);
    }
    return fmt::format("Its {} {} is {}.",
                       std::isnan(metrics::ideal_of(view.better())) ? "margin over" : "difference from",
                       view.model(rival), spelled(view, margin, test));
}

using Rivals = std::map<Finding, std::vector<std::string>>;

std::string evidence_sentence(const View& view, Finding finding, const std::vector<std::string>& labels) {
    const Result& result = view.result();
    const std::string names = some_of(labels, 4, finding == Finding::no_evidence ? "or" : "and");
    switch (finding) {
        case Finding::a_better:
            return fmt::format("The evidence supports its lead over {}.", names);
        case Finding::b_better:
            return fmt::format("{} it does worse than {}.",
                               result.across ? "Pair by pair," : "On the splits that they share,", names);
        case Finding::differ:
            return fmt::format("It differs from {}.", names);
        case Finding::within_margin:
            return fmt::format("It is probably within {} of {}.", result.statistics.equivalence, names);
        case Finding::no_evidence:
            return fmt::format("There is no evidence of a difference from {}.", names);
        case Finding::borderline:
            return fmt::format("Taken alone, its interval against {} excludes 0, but that is no evidence {}.", names,
                               inference::compares_with_best(result) ? "once all its rivals are allowed for"
                               : result.comparisons.size() > 1
                                   ? fmt::format("once all {} pairs are allowed for", result.comparisons.size())
                                   : "by the test's p");
        default:
            return fmt::format("It was not tested against {}.", names);
    }
}

std::vector<std::string> evidence_sentences(const View& view, const Rivals& rivals) {
    if (rivals.size() == 1 && rivals.contains(Finding::a_better)) {
        return {};  // The headline has said so.
    }
    if (const Result& result = view.result(); cannot_find_differences(view)) {
        return {fmt::format("There is no evidence of a difference: {} are too few to show one, however large.",
                            result.across ? counted(result.across->data_sets.size(), "data set")
                                          : counted(result.plan.splits, "replicate"))};
    }
    return mapped(rivals, [&](const auto& group) { return evidence_sentence(view, group.first, group.second); });
}

std::string headline_of(const std::string& claim, Rivals rivals) {
    if (rivals.size() == 1 && rivals.contains(Finding::a_better)) {
        return claim + ", and the evidence supports its lead.";
    }
    if (rivals.size() == 1 && rivals.contains(Finding::untested)) {
        return claim + ", but its lead was not tested.";
    }
    std::vector<std::string> ties = rivals[Finding::no_evidence];
    append(ties, rivals[Finding::borderline]);
    if (!ties.empty()) {
        return claim + ", but the evidence does not set it apart from " + some_of(ties, 2, "or") + ".";
    }
    return claim + (rivals.contains(Finding::differ) ? "." : ", but it is not shown to be better than every other.");
}

/// These tests take overlapping training sets for independent ones.
bool overstates_evidence(const Result& result) {
    return result.plan.splits > 1 && !resample::PlanShape{result.plan, {}}.has_blocks() &&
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
        .headline = headline_of(fmt::format("{} leads on {}", view.in_full(leader.name), view.phrase(metric)), rivals),
        .sentences = {fmt::format("It scores {}.", spelled(view, score))}};
    if (score.estimate == score_of(*ranking[1], metric).estimate) {
        verdict.headline = fmt::format("{} and {} tie on {}.", view.model(leader.name), view.model(ranking[1]->name),
                                       view.phrase(metric));
        verdict.sentences = {fmt::format("{} scores {}.", view.model(leader.name), spelled(view, score))};
    } else if (rivals.contains(Finding::a_better) && overstates_evidence(view.result())) {
        verdict.headline = fmt::format("{} leads on {}, by a test that overstates the evidence.",
                                       view.in_full(leader.name), view.phrase(metric));
    }
    if (std::isfinite(score_of(*ranking[1], metric).estimate)) {
        verdict.sentences.push_back(margin_sentence(view, leader.name, ranking[1]->name));
    }
    append(verdict.sentences, evidence_sentences(view, rivals));
    if (inference::compares_with_best(view.result()) && !rivals.contains(Finding::untested)) {
        verdict.sentences.push_back(fmt::format("So {} of the {} models may be the best.",
                                                ranking.size() - rivals[Finding::a_better].size(), ranking.size()));
    }
    return verdict;
}

void add_simplest(const View& view, Verdict& verdict) {
    if (const ModelResult* simplest = simplest_of_ties(view); simplest == view.ranking().front()) {
        verdict.sentences.push_back(
            fmt::format("Of the models that tie, none is simpler than {}.", view.in_full(simplest->name)));
    } else if (simplest != nullptr) {
        verdict.sentences.push_back(fmt::format("The simplest of the models that tie is {}, which scores {}.",
                                                view.in_full(simplest->name),
                                                spelled(view, score_of(*simplest, view.main_metric()))));
    }
}

std::string chance_sentence(const View& view, const AgainstChance& test) {
    const std::string permutations = counted(test.permutations, "permutation");
    if (test.too_few) {
        return fmt::format("{} {} too few to show that it beats chance ({}).", permutations,
                           test.permutations == 1 ? "is" : "are", p_statement(test.p));
    }
    const bool is_adjusted = test.p > view.ranking().front()->permutation->p;
    return fmt::format("{} ({}, {}{}).",
                       test.is_better ? "It does better than chance" : "There is no evidence that it beats chance",
                       permutations, p_statement(test.p),
                       is_adjusted ? fmt::format(" for the best of {} models", view.result().models.size()) : "");
}

void add_cautions(const View& view, Verdict& verdict) {
    const Result& result = view.result();
    const ModelResult& leader = *view.ranking().front();
    if (const AgainstChance test = leader_against_chance(view); std::isfinite(test.p)) {
        verdict.sentences.push_back(chance_sentence(view, test));
        if (test.is_better && interval_holds_chance(view)) {
            verdict.sentences.emplace_back(
                "That says that the features are related to the target in these samples; the interval, which holds the "
                "score of chance, says how little is known of new ones.");
        }
    }
    for (const ModelResult* rival : std::span(view.ranking()).subspan(1)) {
        const auto merit = [&](const ModelResult& model) {
            return metrics::goodness(score_of(model, view.main_metric()).estimate, view.better());
        };
        if (rival->failed_splits > 0 && merit(*rival) > merit(leader)) {
            verdict.sentences.push_back(
                fmt::format("{} has a better score, but failed on {}, and does worse on the rest.",
                            view.model(rival->name), counted(rival->failed_splits, "split")));
        }
    }
    if (leader.failed_splits > 0) {
        verdict.sentences.push_back(
            fmt::format("It failed on {} of {}.", leader.failed_splits, counted(result.plan.splits, "split")));
    }
    // Release 0.1 corrected the runner-up's score where the leader had a failed fit.
    if (!result.winner || result.winner->model != leader.name) {
        return;
    }
    const Winner& winner = *result.winner;
    verdict.sentences.push_back(
        std::isfinite(winner.estimate)
            ? fmt::format("Corrected for having picked the best of {} models ({}), the {} is {}.", result.models.size(),
                          winner.method, view.phrase(winner.metric), spelled(view, value_of(winner)))
            : fmt::format("Its score is not corrected for having been picked: {}.", winner.note));
}

/// What the features add to the covariates, and whether the leader's subgroups differ.
void add_adjustments(const View& view, Verdict& verdict) {
    const Models& ranking = view.ranking();
    const auto alone = std::ranges::find(ranking, "covariates", &ModelResult::name);
    if (view.result().data.columns.covariates > 0 && alone != ranking.end()) {
        const bool adds = finding_against(view, ranking.front()->name, (*alone)->name) == Finding::a_better;
        verdict.sentences.push_back(fmt::format("The covariates alone score {}; {} that the features add to them.",
                                                spelled(view, score_of(**alone, view.main_metric())),
                                                adds ? "the evidence shows" : "it is not shown"));
    }
    for (const SubgroupResult& subgroup : ranking.front()->by) {
        if (std::isfinite(subgroup.p)) {
            add_once(verdict.sentences,
                     fmt::format("{} the {} of {} differs by {} ({}).",
                                 view.passes(subgroup.p) ? "There is evidence that" : "There is no evidence that",
                                 view.phrase(view.main_metric()), view.model(ranking.front()->name),
                                 view.label(subgroup.column), p_statement(subgroup.p)));
        }
    }
}

/// What makes any lead beside the point comes before it.
void put_doubts_first(const View& view, Verdict& verdict) {
    std::vector<std::string> doubts;
    const ModelResult& leader = *view.ranking().front();
    const bool loses = loses_to_baseline(view);
    if (loses) {
        doubts.push_back(view.facts(leader).ignores_features
                             ? fmt::format("No model beats the baseline on {}.", view.phrase(view.main_metric()))
                             : fmt::format("No model beats the baseline of the tested rows' mean: the best {} is {}.",
                                           view.phrase("r2"),
                                           view.digits("r2").round(score_of(leader, "r2").estimate)));
    }
    if (const double share = view.result().plan.unlike_share; share > 0) {
        doubts.push_back(fmt::format("{:.0f}% of the test rows are unlike the training rows.", 100 * share));
    }
    if (!doubts.empty()) {
        doubts.push_back(loses && view.ranking().size() > 1 ? fmt::format("{} ranks first.", view.in_full(leader.name))
                                                            : verdict.headline);
        verdict.headline = doubts.front();
        verdict.sentences.insert(verdict.sentences.begin(), doubts.begin() + 1, doubts.end());
    }
}

Verdict across_verdict(const View& view) {
    const Across& across = *view.result().across;
    const std::vector<std::size_t> order = rank_order(across);
    if (order.size() < 2 || !std::isfinite(across.mean_ranks[order[1]])) {
        return {.headline = "There are too few models or data sets to rank."};
    }
    const double best = across.mean_ranks[order[0]];
    const double next = across.mean_ranks[order[1]];
    const std::string& first = across.models[order[0]];
    const std::string leader = view.model(first);
    const std::string runner_up = view.model(across.models[order[1]]);
    Rivals rivals;
    for (const std::size_t i : std::span(order).subspan(1)) {
        rivals[finding_against(view, first, across.models[i])].push_back(view.model(across.models[i]));
    }
    Verdict verdict{.headline = best == next ? fmt::format("{} and {} tie for the best mean rank.", leader, runner_up)
                                             : headline_of(view.in_full(first) + " ranks first", rivals),
                    .sentences = {fmt::format("{} has a mean rank of {:.2f}, against {:.2f} for {}.", leader, best,
                                              next, runner_up)}};
    if (const Comparison* pair = pair_of(view, first, across.models[order[1]])) {
        verdict.sentences.push_back(
            fmt::format("Wilcoxon's test of the two gives {}.", adjusted_p_statement(view, *pair)));
    }
    append(verdict.sentences, evidence_sentences(view, rivals));
    return verdict;
}

}  // namespace

std::string spelled(const View& view, const Value& value, const std::string& remark) {
    Rounded text = view.digits(view.main_metric()).round(value);
    if (view.medium() == Medium::page) {
        text = {typeset(text.estimate), typeset(text.low), typeset(text.high)};
    }
    const std::string unit = metric_unit(view.main_metric(), view.label(view.result().data.unit));
    std::string aside = text.low.empty() ? "" : fmt::format("{} interval {} to {}", view.level(), text.low, text.high);
    aside += (aside.empty() || remark.empty() ? "" : "; ") + remark;
    return text.estimate + (unit.empty() ? "" : " " + unit) + (aside.empty() ? "" : " (" + aside + ")");
}

Verdict verdict_of(const View& view) {
    if (view.result().problems) {
        return problems_verdict(view);
    }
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
                          : Verdict{.headline = fmt::format("The {} of {} is {}.", metric,
                                                            view.in_full(leader_of(view)), spelled(view, score))};
    add_cautions(view, verdict);
    add_simplest(view, verdict);
    add_adjustments(view, verdict);
    put_doubts_first(view, verdict);
    return verdict;
}

}  // namespace foldspan::report
