#include "inference/methods.hpp"
#include "inference/summary/summary.hpp"
#include "report/content/evidence.hpp"
#include "report/content/tables.hpp"

namespace foldspan::report {
namespace {

std::string finding_text(const View& view, const Comparison& pair) {
    using enum Finding;
    static const std::map<Finding, std::string> texts{
        {a_better, "a is better"},    {b_better, "b is better"},  {differ, "they differ"}, {within_margin, "in margin"},
        {no_evidence, "no evidence"}, {borderline, "borderline"}, {untested, "not tested"}};
    return texts.at(finding_of(view, pair));
}

struct Probability {
    std::string title;
    std::string key;
    double Comparison::* member;
};

std::vector<Probability> probabilities_shown(const View& view, const std::vector<const Comparison*>& pairs) {
    std::vector<Probability> shown{{"p", "p", &Comparison::p},
                                   {inference::compares_with_best(view.result()) ? "p (adjusted)" : "p (Holm)",
                                    "p_adjusted", &Comparison::p_adjusted},
                                   {"P(a)", "a_better", &Comparison::a_better},
                                   {"P(margin)", "equivalent", &Comparison::equivalent},
                                   {"P(b)", "b_better", &Comparison::b_better}};
    const bool is_adjusted = view.result().comparisons.size() > 1;
    std::erase_if(shown, [&](const Probability& one) {
        const bool repeats_p = one.key == "p_adjusted" && !is_adjusted && view.medium() != Medium::data;
        const bool has_no_room = one.key == "p" && is_adjusted && view.medium() == Medium::terminal;
        return repeats_p || has_no_room ||
               std::ranges::none_of(pairs, [&](const Comparison* pair) { return std::isfinite(pair->*one.member); });
    });
    return shown;
}

std::vector<std::string> comparison_notes(const View& view, const std::vector<const Comparison*>& pairs) {
    std::map<std::string, std::vector<std::string>> pairs_by_note;
    for (const Comparison* pair : pairs) {
        pairs_by_note[pair->note].push_back(view.model(pair->a) + " - " + view.model(pair->b));
    }
    pairs_by_note.erase("");
    std::vector<std::string> notes = mapped(pairs_by_note, [&](const auto& group) {
        const auto& [note, names] = group;
        return names.size() == pairs.size() ? sentence(note) : fmt::format("{}: {}.", listed(names, 4), note);
    });
    if (std::ranges::any_of(pairs, [](const Comparison* pair) { return std::isfinite(pair->equivalent); })) {
        notes.push_back(
            fmt::format("P(a) and P(b) are the probabilities that a or b is better by more than the margin of {}.",
                        view.result().statistics.equivalence));
    }
    const std::size_t all = view.result().comparisons.size();
    const bool is_by_best = inference::compares_with_best(view.result());
    if (is_by_best) {
        notes.push_back(
            fmt::format("The leading model's pairs are adjusted for comparison with the best (Hsu). The others are {}.",
                        pairs.size() < all ? "not listed" : "adjusted by Holm's method"));
    } else if (pairs.size() < all) {
        notes.push_back(
            fmt::format("Only the leading model's pairs are listed; Holm's correction counts all {}.", all));
    }
    if (std::ranges::any_of(pairs,
                            [&](const Comparison* pair) { return finding_of(view, *pair) == Finding::borderline; })) {
        notes.push_back(
            is_by_best ? "Borderline: the interval excludes 0, but it is for that pair alone."
            : all > 1  ? fmt::format("Borderline: the interval excludes 0, but it is for that pair alone. The finding "
                                      "follows p (Holm), which is adjusted for {} pairs.",
                                     all)
                       : "Borderline: the interval excludes 0, but the finding follows p, which does not pass.");
    }
    return notes;
}

}  // namespace

std::vector<const Comparison*> pairs_shown(const View& view, std::size_t most) {
    const auto& all = view.result().comparisons;
    const std::string leader = leader_of(view);
    std::vector<const Comparison*> pairs = mapped(all, [](const Comparison& pair) { return &pair; });
    std::erase_if(pairs, [&](const auto* pair) { return all.size() > most && pair->a != leader && pair->b != leader; });
    return pairs;
}

Table comparisons_table(const View& view, std::size_t most_pairs) {
    const std::vector<const Comparison*> pairs = pairs_shown(view, most_pairs);
    if (pairs.empty()) {
        return {};
    }
    const Comparison& first = *pairs.front();
    const bool has_test = !first.test.empty() && inference::method_of(first.test) != inference::Method::none;
    const bool has_intervals =
        std::ranges::any_of(pairs, [](const Comparison* pair) { return std::isfinite(pair->low); });
    TableBuilder table(
        view,
        fmt::format("{} in {}{} ({})", view.result().across ? "Mean differences" : "Differences",
                    view.phrase(first.metric), has_intervals ? ", with " + view.level() + " intervals" : "",
                    has_test ? first.test + " test" : "no test"),
        2);
    table.notes = comparison_notes(view, pairs);
    const std::vector<Probability> probabilities = probabilities_shown(view, pairs);
    const Digits digits = view.digits(first.metric);
    for (const Comparison* pair : pairs) {
        table.row().text({"a", "a"}, view.model(pair->a)).text({"b", "b"}, view.model(pair->b));
        table.interval({view.medium() == Medium::page ? "a − b" : "a - b", "difference"},
                       value_cell(value_of(*pair), digits));
        for (const Probability& one : probabilities) {
            table.number({one.title, one.key}, p_cell(pair->*one.member));
        }
        table.text("finding", finding_text(view, *pair));
    }
    return table.take();
}

Table ranks_table(const View& view) {
    if (!view.result().across) {
        return {};
    }
    const Across& across = *view.result().across;
    TableBuilder table(view,
                       fmt::format("Mean ranks over {} (1 is best)", counted(across.data_sets.size(), "data set")));
    const auto number = [](double value) { return decimal_cell(value, 2).rounded().estimate; };
    table.notes = {fmt::format(
        "Friedman's statistic is {} ({}{}). Nemenyi's critical difference at {} is {}; findings follow the pairs' "
        "tests.",
        number(across.friedman_statistic), across.friedman_method.empty() ? "" : across.friedman_method + " ",
        p_statement(across.friedman_p), view.level(), number(across.critical_difference))};
    for (const std::size_t i : rank_order(across)) {
        table.row()
            .text("model", view.model(across.models[i]))
            .number("mean rank", decimal_cell(across.mean_ranks[i], 2));
    }
    return table.take();
}

Table scores_table(const View& view) {
    const std::optional<Across>& across = view.result().across;
    TableBuilder table(view, fmt::format("Each data set's {}", view.phrase(view.main_metric())));
    for (std::size_t i = 0; across && i < across->data_sets.size(); ++i) {
        Digits digits;
        for (const double score : across->scores[i]) {
            digits.include({score});
        }
        table.row().text("data set", across->data_sets[i]);
        for (std::size_t j = 0; j < across->models.size(); ++j) {
            table.number({view.model(across->models[j]), across->models[j]}, across->scores[i][j], digits);
        }
    }
    return table.take();
}

Table study_table(const View& view) {
    if (view.result().problems) {
        return {};
    }
    TableBuilder table(view, fmt::format("Each model on each data set, with {} intervals", view.level()), 2);
    for (const Result& result : view.result().results) {
        const View own(result, {}, view.medium());
        const std::string& metric = own.main_metric();
        for (std::size_t i = 0; i < result.models.size(); ++i) {
            const ModelResult& model = result.models[i];
            const double seconds = i < result.run.model_seconds.size() ? result.run.model_seconds[i] : undefined;
            table.row()
                .text("data set", view.label(result.data.name))
                .text("model", own.model(model.name))
                .text("metric", own.heading(metric));
            table.interval("estimate", value_cell(score_of(model, metric), own.digits(metric)))
                .number("CPU seconds", decimal_cell(seconds, 2));
        }
    }
    return table.take();
}

}  // namespace foldspan::report
