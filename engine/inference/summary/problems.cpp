#include "inference/summary/problems.hpp"

#include "base/text.hpp"
#include "inference/methods.hpp"
#include "inference/stats/basics.hpp"
#include "kernels/arrays.hpp"
#include "models/explain/findings.hpp"

#include <cctype>

namespace foldspan::inference {
namespace {

/// Turns one problem's scores into standard deviations above their mean, which compare between problems of any scale.
/// The true target counts like any other, so the test stays exact.
void standardise(std::vector<double>& scores, Better better) {
    std::ranges::transform(scores, scores.begin(), [&](double score) { return goodness(score, better); });
    const Moments moments = metrics::moments_of(scores);
    const double deviation = std::sqrt(metrics::variance_of(moments));
    auto values = kernels::adapt(std::span(scores));
    xt::noalias(values) = (values - moments.mean) * (deviation > rounding_slack(moments.mean) ? 1 / deviation : 0);
}

}  // namespace

metrics::ProblemLine line_of(const StudyInfo& study, const ModelOutcomes& outcomes, const ModelResult& result,
                             bool is_window) {
    metrics::ProblemLine line{.failed_splits = result.failed_splits};
    for (const MetricResult& metric : result.metrics) {
        line.metrics.push_back({metric, metric.name, metric.better});
    }
    const auto usual_choice = [](const TunedParameter& own) { return own.name + "=" + own.chosen.front().text; };
    line.choices = joined(mapped(result.tuning, usual_choice), ", ");
    if (const auto& test = result.permutation) {
        line.permuted = test->scores;
        line.permuted.insert(line.permuted.begin(), test->observed);
    }
    if (is_window) {
        add_resamples(study, outcomes, result.metric(study.statistics.metric).estimate, line);
    }
    return line;
}

Result scores_of_problem(const Result& result, std::size_t problem) {
    if (!result.results.empty()) {
        return result.results[problem];
    }
    Result own{.plan = result.plan, .statistics = result.statistics};
    for (const Problems::Model& model : result.problems.value().models) {
        const auto score_of = [&](const Problems::Scores& all) {
            return MetricResult{
                {all.estimate[problem], all.low[problem], all.high[problem], all.method}, all.name, all.better};
        };
        own.models.push_back({.name = model.name,
                              .identity = model.identity,
                              .metrics = mapped(model.metrics, score_of),
                              .failed_splits = model.failed_splits[problem]});
    }
    return own;
}

ProblemTable::ProblemTable(const StudyInfo& study, const Problems& problems, std::span<const ModelDescription> models,
                           std::span<const ColumnSet> scan)
    : study_(&study),
      models_(models),
      scan_(scan),
      better_(main_measure(study).better),
      problems_(problems),
      sums_(models.size()) {
    problems_.models =
        mapped(models, [](const ModelDescription& own) { return Problems::Model{own.name, own.identity}; });
}

void ProblemTable::add(std::size_t model, metrics::ProblemLine line) {
    Problems::Model& own = problems_.models[model];
    const std::size_t problem = own.failed_splits.size();
    own.failed_splits.push_back(line.failed_splits);
    own.choices.push_back(std::move(line.choices));
    sums_[model].permuted.push_back(std::move(line.permuted));
    for (const MetricResult& metric : line.metrics) {
        auto scores = std::ranges::find(own.metrics, metric.name, &Problems::Scores::name);
        if (scores == own.metrics.end()) {
            const std::vector<double> none(problems_.names.size(), undefined);
            scores = own.metrics.insert(scores, {metric.name, metric.better, "", none, none, none});
        }
        scores->method = scores->method.empty() ? metric.method : scores->method;
        scores->estimate[problem] = metric.estimate;
        scores->low[problem] = metric.low;
        scores->high[problem] = metric.high;
        if (metric.name == study_->statistics.metric) {
            challenge(sums_[model].lead, {problem, metric, std::move(line.in_bag), std::move(line.out_of_bag)});
        }
    }
    std::ranges::for_each(line.warnings, [&](const std::string& text) { add_warning(model, problem, text); });
}

void ProblemTable::add_warning(std::size_t model, std::size_t problem, const std::string& text) {
    constexpr std::size_t most = 10;
    std::string cause = text;
    std::erase_if(cause, [](unsigned char letter) { return std::isalpha(letter) == 0; });
    cause.resize(std::min<std::size_t>(cause.size(), models_[model].name.size() + 30));
    std::map<std::string, Warning>& warnings = sums_[model].warnings;
    Warning& warning =
        warnings.try_emplace(warnings.size() < most || warnings.contains(cause) ? cause : "", text).first->second;
    if (warning.problems.empty() || warning.problems.back() != problems_.names[problem]) {
        warning.problems.push_back(problems_.names[problem]);
    }
}

bool ProblemTable::challenge(Lead& lead, const Lead& other) const {
    if (lead.in_bag.empty() || other.in_bag.size() != lead.in_bag.size() ||
        other.out_of_bag.size() != lead.in_bag.size()) {
        const bool is_first =
            lead.in_bag.empty() && !other.in_bag.empty() && other.out_of_bag.size() == other.in_bag.size();
        lead = is_first ? other : lead;
        return is_first;
    }
    for (std::size_t i = 0; i < lead.in_bag.size(); ++i) {
        if (beats(other.in_bag[i], lead.in_bag[i], better_)) {
            lead.in_bag[i] = other.in_bag[i];
            lead.out_of_bag[i] = other.out_of_bag[i];
        }
    }
    if (!beats(other.score.estimate, lead.score.estimate, better_)) {
        return false;
    }
    lead.problem = other.problem;
    lead.score = other.score;
    return true;
}

std::optional<Winner> ProblemTable::winner() {
    Lead lead;
    std::size_t leader = 0;
    for (std::size_t model = 0; model < sums_.size(); ++model) {
        leader = challenge(lead, sums_[model].lead) ? model : leader;
    }
    std::optional<Winner> found = corrected_score(*study_, ModelOutcomes(*study_, models_[leader]), lead.score.estimate,
                                                  lead.score, std::move(lead.out_of_bag));
    if (found) {
        problems_.best = scan_[lead.problem];
    }
    return found;
}

Result ProblemTable::finish(std::vector<Result> results) && {
    Result result{.data = study_->data,
                  .plan = study_->plan.summary,
                  .statistics = study_->statistics,
                  .winner = winner(),
                  .warnings = study_->warnings,
                  .methods_revision = methods_revision};
    append(result.warnings, method_cautions(*study_, models_.size()));
    for (std::size_t problem = 0; problem < results.size(); ++problem) {
        for (const std::string& text : results[problem].warnings) {
            if (!contains(result.warnings, text)) {
                add_warning(0, problem, text);
            }
        }
    }
    for (std::size_t model = 0; model < sums_.size(); ++model) {
        Problems::Model& own = problems_.models[model];
        if (problems_.permutations > 0) {
            add_permutation_tests(std::move(sums_[model].permuted), better_, own);
        }
        own.choices.resize(std::ranges::all_of(own.choices, &std::string::empty) ? 0 : own.choices.size());
        for (const auto& [cause, warning] : sums_[model].warnings) {
            const std::vector<std::string> others(warning.problems.begin() + 1, warning.problems.end());
            result.warnings.push_back(fmt::format(
                "For {}: {}{}", in_quotes(warning.problems.front()), warning.first,
                others.empty() ? "" : fmt::format(" There are such warnings for {} too.", listed(others, 5))));
        }
    }
    if (scan_.empty()) {
        // These are a stand-in's.
        result.data.classes.clear();
        result.data.class_rows.clear();
        result.data.positive.clear();
    }
    result.results = results.size() <= most_whole_results ? std::move(results) : std::vector<Result>();
    result.problems = std::move(problems_);
    return result;
}

void add_permutation_tests(std::vector<std::vector<double>> scores, Better better, Problems::Model& model) {
    model.p = mapped(scores, [&](const std::vector<double>& own) {
        return own.empty() ? undefined : permutation_p(own.front(), std::span(own).subspan(1), better);
    });
    model.q = model.p_adjusted = model.p;
    const std::size_t draws = most_of(scores, &std::vector<double>::size);
    std::vector<Index> order = indices_where(
        scores.size(), [&](Index own) { return !std::isnan(model.p[own]) && scores[own].size() == draws; });

    // Westfall and Young: each problem is set against the largest of those that are no stronger than it.
    std::ranges::for_each(order, [&](Index problem) { standardise(scores[problem], better); });
    std::ranges::stable_sort(order, {}, [&](Index problem) { return scores[problem].front(); });
    std::vector<double> largest(draws, -HUGE_VAL);
    for (const Index problem : order) {
        auto maxima = kernels::adapt(std::span(largest));
        const auto own = kernels::adapt(std::span(scores[problem]));
        xt::noalias(maxima) = xt::where(own > maxima, own, maxima);
        const auto as_good = std::ranges::count_if(largest, [&](double z) { return z >= scores[problem][0] - 1e-9; });
        model.p_adjusted[problem] =
            std::max(static_cast<double>(as_good) / static_cast<double>(draws), model.p[problem]);
    }
    models::finish_corrections(std::move(order), model.p_adjusted, model.q);
}

}  // namespace foldspan::inference
