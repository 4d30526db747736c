#include "inference/stats/basics.hpp"
#include "metrics/catalogue.hpp"
#include "report/content/tables.hpp"

namespace foldspan::report {
namespace {

double merit_of(const View& view, const Problems::Model& model, const std::string& metric, std::size_t problem) {
    const Better better = metric == view.main_metric() ? view.better() : Better::higher;
    return std::fmax(metrics::goodness(score_of(model, metric, problem).estimate, better), -HUGE_VAL);
}

/// The first of the models that score best on a problem.
const Problems::Model& leader_on(const View& view, std::size_t problem) {
    return *std::ranges::max_element(problem_models(view.result()), {}, [&](const Problems::Model& model) {
        return merit_of(view, model, view.main_metric(), problem);
    });
}

std::string chance_sentence(const View& view, const Problems& problems, const Problems::Model& model) {
    const std::string permutations = counted(problems.permutations, "permutation");
    if (!view.passes(1 / static_cast<double>(problems.permutations + 1))) {
        return fmt::format("With {}, no {} can be shown to beat chance.", permutations, noun_of(problems));
    }
    const auto passing = [&](const std::vector<double>& values) {
        return std::ranges::count_if(values, [&](double p) { return view.passes(p); });
    };
    return fmt::format(
        "{} beats chance on {} of the {} {} once all of them are allowed for, and on {} at a false discovery rate of "
        "{} ({}).",
        view.model(model.name), passing(model.p_adjusted), problems.names.size(), problems.kind, passing(model.q),
        percent(view.risk()), permutations);
}

Verdict scan_verdict(const View& view, const Problems& problems) {
    const std::optional<Winner>& winner = view.result().winner;
    const std::size_t best = position_of(problems.names, problems.best.name);
    const auto model = std::ranges::find(problems.models, winner ? winner->model : "", &Problems::Model::name);
    if (!winner || model == problems.models.end() || best == problems.names.size()) {
        return {"No window has a score on every split."};
    }
    const std::size_t models = problems.models.size();
    if (spec::facts_of(spec::read_identity(model->identity)).ignores_features) {
        return {fmt::format("No window beats the baseline on {}.", view.phrase(view.main_metric()))};
    }
    return {fmt::format("The best of {} is {}, with {}.", counted(problems.names.size(), "window"),
                        shortened(problems.best.name, 90), view.in_full(model->name)),
            {fmt::format("Its {} is {}.", view.phrase(view.main_metric()),
                         spelled(view, score_of(*model, view.main_metric(), best))),
             fmt::format("Corrected for having picked the best window{} ({}), it is {}.",
                         models > 1 ? " and model" : "", winner->method, spelled(view, value_of(*winner)))}};
}

Verdict targets_verdict(const View& view, const Problems& problems) {
    const std::size_t count = problems.names.size();
    std::vector<std::size_t> leads(problems.models.size());
    for (std::size_t problem = 0; problem < count; ++problem) {
        ++leads[static_cast<std::size_t>(&leader_on(view, problem) - problems.models.data())];
    }
    const auto most = static_cast<std::size_t>(std::ranges::max_element(leads) - leads.begin());
    const Problems::Model& model = problems.models[most];
    // Errors in different units do not compare.
    const std::string metric =
        view.result().data.task == Task::regression && contains(metrics_present(view.result()), "r2")
            ? "r2"
            : view.main_metric();
    const std::vector<double> scores = inference::sorted_numbers(
        mapped(count, [&](std::size_t problem) { return score_of(model, metric, problem).estimate; }));
    const auto at = [&](double share) { return view.digits(metric).round(inference::sorted_quantile(scores, share)); };
    const std::string range = fmt::format("Over the {} targets, the {} of {} runs from {} to {}, with a median of {}.",
                                          count, view.phrase(metric), view.in_full(model.name), at(0), at(1), at(0.5));
    Verdict verdict{leads.size() == 1
                        ? range
                        : fmt::format("{} has the best {} on {} of the {} targets.", view.in_full(model.name),
                                      view.phrase(view.main_metric()), leads[most], count)};
    verdict.sentences.insert(verdict.sentences.end(), leads.size() > 1 ? 1 : 0, range);
    for (const Result& own : view.result().results) {
        verdict.sentences.push_back(
            fmt::format("For {}: {}", view.label(own.data.target), verdict_of(View(own, {}, view.medium())).headline));
    }
    return verdict;
}

/// All in their order, or if those are too many the best by this metric.
std::vector<std::size_t> problems_to_list(const View& view, const std::string& metric, std::size_t most) {
    const std::size_t count = view.result().problems.value().names.size();
    if (count <= most) {
        return first_indices<std::size_t>(count);
    }
    const auto merits =
        mapped(count, [&](std::size_t own) { return merit_of(view, leader_on(view, own), metric, own); });
    return top_indices(count, most, [&](std::size_t problem) { return merits[problem]; });
}

void add_tests(TableBuilder& table, const Problems::Model& model, std::size_t problem) {
    if (!model.p.empty()) {
        table.number({"p", "p"}, p_cell(model.p[problem]));
        table.number({"adjusted p", "p_adjusted"}, p_cell(model.p_adjusted[problem]));
        table.number({"q", "q"}, p_cell(model.q[problem]));
    }
}

}  // namespace

Verdict problems_verdict(const View& view) {
    const Problems& problems = view.result().problems.value();
    if (problems.models.empty() || problems.names.empty()) {
        return {"There are no scores."};
    }
    Verdict verdict = problems.kind == "targets" ? targets_verdict(view, problems) : scan_verdict(view, problems);
    for (const Problems::Model& model : problems.models) {
        if (!model.p.empty() && !spec::facts_of(spec::read_identity(model.identity)).ignores_features) {
            verdict.sentences.push_back(chance_sentence(view, problems, model));
        }
    }
    verdict.sentences.erase(std::unique(verdict.sentences.begin(), verdict.sentences.end()), verdict.sentences.end());
    return verdict;
}

Table problems_table(const View& view, std::size_t most) {
    const Result& result = view.result();
    if (!result.problems || result.problems->models.empty()) {
        return {};
    }
    const Problems& problems = *result.problems;
    const bool is_data = view.medium() == Medium::data;
    const std::vector<std::string> metrics = is_data && !view.is_chosen() ? metrics_present(result) : view.shown();
    const std::vector<Digits> digits = mapped(metrics, [&](const std::string& metric) { return view.digits(metric); });
    const std::string by = problems.kind == "targets" && contains(metrics, "r2") ? "r2" : view.main_metric();
    const std::vector<std::size_t> order = problems_to_list(view, by, most);
    const auto any_has = [&](const auto& test) { return std::ranges::any_of(problems.models, test); };
    const bool has_choices = any_has([](const Problems::Model& model) { return !model.choices.empty(); });
    const bool has_failures =
        any_has([](const Problems::Model& model) { return most_of(model.failed_splits, std::identity()) > 0; });
    const std::string noun = noun_of(problems);
    TableBuilder table(view, fmt::format("Scores of each {}, with {} intervals", noun, view.level()), 2);
    for (const std::size_t problem : order) {
        for (const Problems::Model& model : problems.models) {
            table.row().text({view.medium() == Medium::terminal ? noun : capitalised(noun), "name"},
                             view.label(problems.names[problem]));
            table.text("model", view.model(model.name));
            for (std::size_t i = 0; i < metrics.size(); ++i) {
                table.interval({view.heading(metrics[i]), metrics[i]},
                               value_cell(score_of(model, metrics[i], problem), digits[i]));
            }
            add_tests(table, model, problem);
            if (has_choices && view.medium() != Medium::terminal) {
                table.text("choices", model.choices.empty() ? "" : model.choices[problem]);
            }
            if (has_failures || is_data) {
                table.count("failed splits", model.failed_splits[problem]);
            }
        }
    }
    if (order.size() < problems.names.size()) {
        table.notes.push_back(fmt::format(
            "These are the best {} of {} by {}, so their scores flatter them. The table 'problems' has them all.", most,
            problems.names.size(), view.phrase(by)));
    }
    return table.take();
}

}  // namespace foldspan::report
