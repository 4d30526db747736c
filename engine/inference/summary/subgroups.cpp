#include "base/parallel.hpp"
#include "data/inspection.hpp"
#include "data/observations.hpp"
#include "inference/methods.hpp"
#include "inference/stats/distributions.hpp"
#include "inference/summary/summary.hpp"
#include "inference/test_set/bootstrap.hpp"
#include "metrics/scorer.hpp"

namespace foldspan::inference {
namespace {

/// For each of `count` splits, its kept predictions of these rising `rows`, which it then counts from 0.
std::vector<metrics::SplitOutcome> restricted(std::span<const HeldOut> kept, std::size_t count,
                                              std::span<const Index> rows) {
    std::vector<metrics::SplitOutcome> parts(count);
    for (std::size_t split = 0; split < kept.size(); ++split) {
        const HeldOut& all = kept[split];
        HeldOut& own = parts[split].held_out;
        for (std::size_t i = 0; i < all.rows.size(); ++i) {
            if (const auto found = std::ranges::lower_bound(rows, all.rows[i]);
                found != rows.end() && *found == all.rows[i]) {
                const std::size_t width = all.outputs.size() / all.rows.size();
                own.rows.push_back(static_cast<Index>(found - rows.begin()));
                own.predicted.push_back(all.predicted[i]);
                std::copy_n(&all.outputs[i * width], width, std::back_inserter(own.outputs));
            }
        }
    }
    return parts;
}

/// The study as if it had only these rows, and so many `splits`.
StudyInfo study_of(const StudyInfo& study, const ModelDescription& model, const std::vector<Index>& rows,
                   std::size_t splits) {
    const PlanSummary& plan = study.plan.summary;
    const auto observations = std::make_shared<Observations>(data::subset(*study.observations, rows));
    StudyInfo own{data::summarise_rows({}, *observations, 0),
                  observations,
                  splits == plan.splits ? study.plan : resample::even_shape(plan.kind, 1, splits),
                  study.statistics,
                  metrics::on_places(study.custom_metrics, rows),
                  study.cpu};
    own.data.features = study.data.features;
    own.plan.summary.test_rows = 0;
    own.statistics.compare = own.statistics.control = "";
    // These need fits of their own, or the whole plan.
    if (const Method method = method_of(study.statistics.interval);
        method == Method::nested_cv || method == Method::conservative_z || splits < plan.splits) {
        own.statistics.interval.clear();
    }
    resolve_statistics(own, {&model, 1});
    own.plan.summary.added_folds = plan.added_folds;
    own.plan.summary.added_repeats = plan.added_repeats;
    return own;
}

std::vector<MetricResult> scores_within(const StudyInfo& study, const ModelOutcomes& outcomes,
                                        const std::vector<Index>& rows) {
    std::vector<metrics::SplitOutcome> parts = restricted(outcomes.kept(), study.plan.summary.splits, rows);
    // The rows of one site or one block are a test set.
    const auto is_empty = [](const metrics::SplitOutcome& part) { return part.held_out.rows.empty(); };
    if (study.plan.has_blocks() && !std::ranges::all_of(parts, is_empty)) {
        std::erase_if(parts, is_empty);
    }
    const std::size_t splits = parts.size();
    if (const ModelOutcomes* added = outcomes.added()) {
        auto more = restricted(added->kept(), added->records().size(), rows);
        std::ranges::move(std::span(more).last(study.plan.added_splits()), std::back_inserter(parts));
    }
    const StudyInfo own = study_of(study, outcomes.model(), rows, splits);
    ModelOutcomes within(own, outcomes.model());
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (!is_empty(parts[i])) {
            metrics::Scorer(own, outcomes.model().output).score(parts[i]);
        }
        i < splits ? within.add(std::move(parts[i])) : within.add_added(std::move(parts[i]));
    }
    return mapped(summarise_model(own, within).metrics,
                  [](const MetricResult& metric) { return MetricResult{metric, metric.name, metric.better}; });
}

/// Cochran's Q, with each standard error from the width of its interval. Under 30 rows, that gives false positives.
double heterogeneity_p(std::span<const SubgroupResult> subgroups, const Statistics& statistics) {
    std::vector<double> scores;
    std::vector<double> precisions;
    for (const SubgroupResult& subgroup : subgroups) {
        const MetricResult& score = *std::ranges::find(subgroup.metrics, statistics.metric, &MetricResult::name);
        if (subgroup.rows >= 30 && score.high > score.low && method_of(score.method) != Method::spread) {
            scores.push_back(score.estimate);
            precisions.push_back(
                std::pow(2 * normal_quantile(upper_end(statistics.level)) / (score.high - score.low), 2));
        }
    }
    const double q = metrics::weighted_moments(scores, precisions).squares;
    return scores.size() < 2 ? undefined : chi_square_tail(q, static_cast<double>(scores.size() - 1));
}

}  // namespace

std::vector<SubgroupResult> summarise_subgroups(const StudyInfo& study, const ModelOutcomes& outcomes) {
    std::vector<SubgroupResult> all;
    for (const Subgroups* column : {&study.observations->sites, &study.observations->by}) {
        const bool is_wanted = column == &study.observations->by || study.plan.summary.kind == PlanKind::hold_out_by;
        std::vector<std::vector<Index>> rows(is_wanted ? column->names.size() : 0);
        for (const Index row : rows.empty() ? std::vector<Index>() : supporting_rows(study, outcomes)) {
            rows[column->of_rows[row]].push_back(row);
        }
        std::erase_if(rows, std::mem_fn(&std::vector<Index>::empty));
        std::vector<SubgroupResult> results(rows.size());
        for_each_index(rows.size(), [&](std::size_t i) {
            results[i] = {column->column, column->names[column->of_rows[rows[i].front()]], rows[i].size(),
                          scores_within(study, outcomes, rows[i])};
        });
        const double p = heterogeneity_p(results, study.statistics);
        for (SubgroupResult& result : results) {
            all.emplace_back(std::move(result)).p = p;
        }
    }
    return all;
}

}  // namespace foldspan::inference
