#include "base/parallel.hpp"
#include "inference/plans/estimates.hpp"
#include "inference/summary/summary.hpp"
#include "inference/test_set/intervals.hpp"
#include "metrics/catalogue.hpp"
#include "resample/draws.hpp"

#include <fmt/core.h>

namespace foldspan::inference {
namespace {

std::string_view why_undefined(const Measure& measure, const ModelOutcomes& outcomes) {
    if (outcomes.failed_splits() == outcomes.records().size()) {
        return "every fit failed";
    }
    if (measure.label && measure.is(MetricId::recall)) {
        return "no scored row is of this class";
    }
    return measure.info != nullptr ? measure.info->why_undefined : "the metric gave no number";
}

bool has_zero_probability(const ModelOutcomes& outcomes) {
    const metrics::RecordFormat& format = outcomes.format();
    const std::size_t width = output_width(format.output, format.classes);
    for (const metrics::HeldOut& split : outcomes.kept()) {
        for (std::size_t first = 0; first < split.outputs.size(); first += width) {
            if (std::ranges::count(std::span(split.outputs).subspan(first, format.classes), 0.0) > 0) {
                return true;
            }
        }
    }
    return false;
}

class ModelSummariser {
public:
    ModelSummariser(const StudyInfo& study, const ModelOutcomes& outcomes) : study_(study), outcomes_(outcomes) {
        if (!has_one_test_set(study)) {
            intervals_.emplace(study, outcomes);
        }
    }

    [[nodiscard]] std::vector<MetricResult> metrics() const {
        std::vector<MetricResult> results;
        std::vector<Measure> available;
        for (const Measure& measure : metrics::measures_of(study_, outcomes_.model().output)) {
            MetricResult& result = results.emplace_back();
            result.name = measure.name;
            result.better = measure.better;
            if (measure.info != nullptr) {
                result.note = metrics::why_unavailable(*measure.info, outcomes_.model().output);
            }
            if (result.note.empty()) {
                available.push_back(measure);
            }
        }
        for_each_reduced(available, [&](const Measure& measure, metrics::ReducedScores& scores) {
            fill_metric(measure, scores, *std::ranges::find(results, measure.name, &MetricResult::name));
        });
        return results;
    }

    [[nodiscard]] std::vector<ClassResult> classes() const {
        const Observations& data = *study_.observations;
        std::vector<ClassResult> results;
        std::vector<Measure> measures;
        for (std::size_t label = 0; label < data.classes.size(); ++label) {
            results.push_back({.name = data.classes[label]});
            for (const MetricId id : {MetricId::precision, MetricId::recall, MetricId::f1}) {
                measures.push_back(metrics::measure_of(id, label));
            }
        }
        if (results.empty()) {
            return results;
        }
        for (const Index row : supporting_rows()) {
            ++results[static_cast<std::size_t>(data.targets[row])].support;
        }
        for_each_reduced(measures, [&](const Measure& measure, const metrics::ReducedScores& scores) {
            ClassResult& result = results[*measure.label];
            Estimate& recall_or_f1 = measure.is(MetricId::recall) ? result.recall : result.f1;
            fill_estimate(measure, scores, measure.is(MetricId::precision) ? result.precision : recall_or_f1);
        });
        return results;
    }

private:
    template <class Visit>
    void for_each_reduced(std::span<const Measure> measures, const Visit& visit) const {
        const std::size_t per_pass = metrics::measures_per_pass(study_.plan);
        for (std::size_t first = 0; first < measures.size(); first += per_pass) {
            const auto some = measures.subspan(first, std::min(per_pass, measures.size() - first));
            std::vector<metrics::ReducedScores> reduced = metrics::reduce_scores(study_, outcomes_, some);
            // With few rows, handing a measure to another thread costs more than its interval. With very many, each
            // thread's losses would raise the run's peak of memory.
            const std::size_t parts = outcomes_.test_rows() < 10'000 || study_.data.rows > 400'000 ? 1 : some.size();
            for_each_index(parts, [&](std::size_t part) {
                for (std::size_t i = part; i < some.size(); i += parts) {
                    visit(some[i], reduced[i]);
                }
            });
        }
    }

    /// The rows that the plan tests on. For random draws that is any row, drawn or not.
    [[nodiscard]] std::vector<Index> supporting_rows() const {
        const PlanKind kind = study_.plan.summary.kind;
        const bool drawn = kind == PlanKind::bootstrap || kind == PlanKind::holdout;
        const bool all_known = outcomes_.kept().size() == study_.plan.summary.splits;
        const bool any_row = !has_one_test_set(study_) && (study_.plan.partitions || drawn || !all_known);
        std::vector<char> tested(study_.observations->targets.size(), any_row ? 1 : 0);
        for (std::size_t split = 0; !any_row && split < outcomes_.kept().size(); ++split) {
            for (const Index row : outcomes_.kept()[split].rows) {
                tested[row] = 1;
            }
        }
        return indices_where(tested.size(), [&](Index row) { return tested[row] != 0; });
    }

    void fill_estimate(const Measure& measure, const metrics::ReducedScores& scores, Estimate& result) const {
        result.estimate = scores.estimate(measure);
        if (!std::isfinite(result.estimate)) {
            result.estimate = undefined;
            result.note = why_undefined(measure, outcomes_);
            return;
        }
        note_skipped(measure, scores, result);
        // An error in a mean square is twice its root's error times that root.
        const bool is_root = scores.pooled && measure.is(MetricId::rmse) && result.estimate > 0;
        result.monte_carlo_error = scores.monte_carlo_error() / (is_root ? 2 * result.estimate : 1);
        if (intervals_) {
            intervals_->add(measure, scores, result);
        }
    }

    void note_skipped(const Measure& measure, const metrics::ReducedScores& scores, Estimate& result) const {
        const PlanSummary& plan = study_.plan.summary;
        const auto defined = static_cast<std::size_t>(scores.pooled ? scores.repeats.count : scores.splits.count);
        if (scores.pooled && !measure.pools()) {
            add_note(result.note, "pooled over folds too small to rank");
        }
        if (scores.pooled && defined < plan.repeats) {
            add_note(result.note, fmt::format("from {} of {} repeats", defined, plan.repeats));
        } else if (!scores.pooled && defined < plan.splits) {
            const std::string_view word = plan.splits > plan.repeats ? "folds" : "splits";
            add_note(result.note, fmt::format("from {} of {} {}", defined, plan.splits, word));
        } else if (outcomes_.failed_splits() > 0) {
            add_note(result.note,
                     fmt::format("from {} of {} folds", plan.splits - outcomes_.failed_splits(), plan.splits));
        }
    }

    void fill_metric(const Measure& measure, metrics::ReducedScores& scores, MetricResult& result) const {
        fill_estimate(measure, scores, result);

        if (measure.is(MetricId::log_loss) && has_zero_probability(outcomes_)) {
            add_note(result.note, "probabilities of 0 allow rare huge losses, which the interval may miss");
        }
        result.fold_mean = metrics::mean_of(scores.splits);
        result.fold_sd = std::sqrt(metrics::variance_of(scores.splits));
        result.per_split = std::move(scores.per_split);
        if (const metrics::RecordList& train = outcomes_.train_records(); train.size() > 0) {
            result.train_per_split = mapped(
                train.size(), [&](std::size_t split) { return measure.value(outcomes_.format(), train[split]); });
            result.train_mean = metrics::mean_of(metrics::moments_of(result.train_per_split, study_.cpu));
        }
        const Point632 blended = point632(study_, outcomes_, measure);
        result.point632 = blended.plain;
        result.point632_plus = blended.plus;
    }

    const StudyInfo& study_;
    const ModelOutcomes& outcomes_;
    std::optional<SplitIntervals> intervals_;
};

PermutationTest permutation_test(const StudyInfo& study, const ModelOutcomes& outcomes) {
    const Measure measure = metrics::main_measure(study);
    PermutationTest test{std::string(measure.name), point_estimate(study, outcomes), undefined, outcomes.permuted()};
    if (study.fixed_folds) {
        test.fixed_folds = true;
        test.observed = test.scores.front();
        test.scores.erase(test.scores.begin());
    }
    const bool within = resample::PermutationScheme(study.observations->labels(), study.data.rows).within_units;
    test.scheme = study.observations->groups.empty() ? "between rows" : within ? "within groups" : "between groups";
    test.p = permutation_p(test.observed, test.scores, measure.better);
    return test;
}

}  // namespace

double point_estimate(const StudyInfo& study, const ModelOutcomes& outcomes) {
    const Measure measure = metrics::main_measure(study);
    return metrics::reduce_scores(study, outcomes, {&measure, 1}).front().estimate(measure);
}

ModelResult summarise_model(const StudyInfo& study, const ModelOutcomes& outcomes) {
    const ModelDescription& model = outcomes.model();
    const ModelSummariser summariser(study, outcomes);
    ModelResult result{.name = model.name,
                       .identity = model.identity,
                       .metrics = summariser.metrics(),
                       .per_class = study.statistics.only.empty() ? summariser.classes() : std::vector<ClassResult>(),
                       .confusion = outcomes.confusion(),
                       .failed_splits = outcomes.failed_splits(),
                       .failures = outcomes.failures(),
                       .tuning = outcomes.tuning()};
    if (has_one_test_set(study)) {
        add_test_set_intervals(study, outcomes, result);
    }
    if (!std::isnan(study.statistics.specificity)) {
        result.metrics.push_back(sensitivity_at_specificity(study, outcomes));
    }
    if (!outcomes.permuted().empty()) {
        result.permutation = permutation_test(study, outcomes);
    }
    if ((model.output == Output::quantiles || metrics::has_sets(model.output)) && model.quantile_level > 0) {
        result.prediction_level = model.quantile_level;
    }
    return result;
}

}  // namespace foldspan::inference
