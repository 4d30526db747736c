#include "inference/model_summary.hpp"

#include "inference/point632.hpp"
#include "inference/split_intervals.hpp"
#include "inference/summary.hpp"
#include "inference/test_set.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace foldspan {
namespace {

std::string_view why_undefined(const Measure& measure, const Evidence& evidence) {
    if (evidence.failed_splits() == evidence.records().size()) {
        return "every fit failed";
    }
    if (measure.label && measure.is(MetricId::recall)) {
        return "no scored row is of this class";
    }
    return measure.info != nullptr ? measure.info->why_undefined : "the metric gave no number";
}

class ModelSummariser {
public:
    ModelSummariser(const Subject& subject, const Evidence& evidence) : subject_(subject), evidence_(evidence) {
        if (!has_one_test_set(subject)) {
            intervals_.emplace(subject, evidence);
        }
    }

    [[nodiscard]] std::vector<MetricResult> metrics() const {
        std::vector<MetricResult> results;
        std::vector<Measure> available;
        for (const Measure& measure : measures_of(subject_, evidence_.model().output)) {
            MetricResult& result = results.emplace_back();
            result.name = measure.name;
            result.better = measure.better;
            if (measure.info != nullptr) {
                result.note = why_unavailable(*measure.info, evidence_.model().output);
            }
            if (result.note.empty()) {
                available.push_back(measure);
            }
        }
        for_each_reduced(available, [&](const Measure& measure, ReducedScores& scores) {
            fill_metric(measure, scores, *std::ranges::find(results, measure.name, &MetricResult::name));
        });
        return results;
    }

    [[nodiscard]] std::vector<ClassResult> classes() const {
        const Observations& data = subject_.observations;
        std::vector<ClassResult> results;
        std::vector<Measure> measures;
        for (std::size_t label = 0; label < data.classes.size(); ++label) {
            results.push_back({.name = data.classes[label]});
            for (const MetricId id : {MetricId::precision, MetricId::recall, MetricId::f1}) {
                measures.push_back(measure_of(id, label));
            }
        }
        if (results.empty()) {
            return results;
        }
        for (const Index row : supporting_rows()) {
            ++results[static_cast<std::size_t>(data.targets[row])].support;
        }
        for_each_reduced(measures, [&](const Measure& measure, const ReducedScores& scores) {
            ClassResult& result = results[*measure.label];
            Estimate& recall_or_f1 = measure.is(MetricId::recall) ? result.recall : result.f1;
            fill_estimate(measure, scores, measure.is(MetricId::precision) ? result.precision : recall_or_f1);
        });
        return results;
    }

private:
    template <class Visit>
    void for_each_reduced(std::span<const Measure> measures, const Visit& visit) const {
        const std::size_t per_pass = measures_per_pass(subject_.plan);
        for (std::size_t first = 0; first < measures.size(); first += per_pass) {
            const auto some = measures.subspan(first, std::min(per_pass, measures.size() - first));
            std::vector<ReducedScores> reduced = reduce_scores(subject_, evidence_, some);
            for (std::size_t i = 0; i < some.size(); ++i) {
                visit(some[i], reduced[i]);
            }
        }
    }

    /// The rows that the plan tests on. For random draws that is any row, drawn or not.
    [[nodiscard]] std::vector<Index> supporting_rows() const {
        const PlanKind kind = subject_.plan.summary.kind;
        const bool drawn = kind == PlanKind::bootstrap || kind == PlanKind::holdout;
        const bool all_known = evidence_.kept().size() == subject_.plan.summary.splits;
        const bool any_row = !has_one_test_set(subject_) && (subject_.plan.partitions || drawn || !all_known);
        std::vector<char> tested(subject_.observations.targets.size(), any_row ? 1 : 0);
        for (std::size_t split = 0; !any_row && split < evidence_.kept().size(); ++split) {
            for (const Index row : evidence_.kept()[split].rows) {
                tested[row] = 1;
            }
        }
        std::vector<Index> rows;
        for (Index row = 0; row < tested.size(); ++row) {
            if (tested[row] != 0) {
                rows.push_back(row);
            }
        }
        return rows;
    }

    void fill_estimate(const Measure& measure, const ReducedScores& scores, Estimate& result) const {
        result.estimate = scores.estimate(measure);
        if (!std::isfinite(result.estimate)) {
            result.estimate = undefined;
            result.note = why_undefined(measure, evidence_);
            return;
        }
        note_skipped(measure, scores, result);
        if (intervals_) {
            intervals_->add(measure, scores, result);
        }
    }

    void note_skipped(const Measure& measure, const ReducedScores& scores, Estimate& result) const {
        const PlanSummary& plan = subject_.plan.summary;
        const auto defined = static_cast<std::size_t>(scores.pooled ? scores.repeats.count : scores.splits.count);
        if (scores.pooled && !measure.pools()) {
            add_note(result.note, "pooled over folds too small to rank");
        }
        if (scores.pooled && defined < plan.repeats) {
            add_note(result.note, fmt::format("from {} of {} repeats", defined, plan.repeats));
        } else if (!scores.pooled && defined < plan.splits) {
            const std::string_view word = plan.splits > plan.repeats ? "folds" : "splits";
            add_note(result.note, fmt::format("from {} of {} {}", defined, plan.splits, word));
        } else if (evidence_.failed_splits() > 0) {
            add_note(result.note,
                     fmt::format("from {} of {} folds", plan.splits - evidence_.failed_splits(), plan.splits));
        }
    }

    void fill_metric(const Measure& measure, ReducedScores& scores, MetricResult& result) const {
        fill_estimate(measure, scores, result);
        result.fold_mean = mean_of(scores.splits);
        result.fold_sd = std::sqrt(variance_of(scores.splits));
        result.per_split = std::move(scores.per_split);
        if (const RecordList& train = evidence_.train_records(); train.size() > 0) {
            result.train_per_split.resize(train.size());
            for (std::size_t split = 0; split < train.size(); ++split) {
                result.train_per_split[split] = measure.value(evidence_.format(), train[split]);
            }
            result.train_mean =
                mean_of(reducers_kernels(subject_.cpu).moments(result.train_per_split.data(), train.size()));
        }
        const Point632 blended = point632(subject_, evidence_, measure);
        result.point632 = blended.plain;
        result.point632_plus = blended.plus;
    }

    const Subject& subject_;
    const Evidence& evidence_;
    std::optional<SplitIntervals> intervals_;
};

PermutationTest permutation_test(const Subject& subject, const Evidence& evidence) {
    const Measure measure = main_measure(subject);
    PermutationTest test{std::string(measure.name), point_estimate(subject, evidence), undefined, evidence.permuted()};
    // An equal score counts against the model, also where rounding has moved it a little.
    const double bar = goodness(test.observed, measure.better) - 1e-12 * std::abs(test.observed);
    const auto defined = std::ranges::count_if(test.scores, [](double score) { return !std::isnan(score); });
    const auto as_good =
        std::ranges::count_if(test.scores, [&](double score) { return goodness(score, measure.better) >= bar; });
    if (!std::isnan(bar) && defined > 0) {
        test.p = static_cast<double>(1 + as_good) / static_cast<double>(1 + defined);
    }
    return test;
}

}  // namespace

double point_estimate(const Subject& subject, const Evidence& evidence) {
    const Measure measure = main_measure(subject);
    return reduce_scores(subject, evidence, {&measure, 1}).front().estimate(measure);
}

ModelResult summarise_model(const Subject& subject, const Evidence& evidence) {
    const ModelDescription& model = evidence.model();
    const ModelSummariser summariser(subject, evidence);
    ModelResult result{.name = model.name,
                       .identity = model.identity,
                       .metrics = summariser.metrics(),
                       .per_class = summariser.classes(),
                       .confusion = evidence.confusion(),
                       .failed_splits = evidence.failed_splits(),
                       .failures = evidence.failures(),
                       .tuning = evidence.tuning()};
    if (has_one_test_set(subject)) {
        add_test_set_intervals(subject, evidence, result);
    }
    if (!evidence.permuted().empty()) {
        result.permutation = permutation_test(subject, evidence);
    }
    if (model.output == Output::quantiles && model.quantile_level > 0) {
        result.prediction_level = model.quantile_level;
    }
    return result;
}

}  // namespace foldspan
