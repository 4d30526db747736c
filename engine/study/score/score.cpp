#include "base/checksum.hpp"
#include "base/parallel.hpp"
#include "data/inspection.hpp"
#include "data/observations.hpp"
#include "inference/summary/summary.hpp"
#include "metrics/scorer.hpp"
#include "resample/splitter.hpp"
#include "run/adapt.hpp"
#include "run/execution.hpp"
#include "study/score/grouped_predictions.hpp"

#include <cmath>
#include <utility>

namespace foldspan::study {
namespace {

using Repeat = std::span<const ListedSplit>;

/// What the test rows of the splits say about the plan.
struct Pattern {
    std::vector<std::size_t> tested_units;  ///< In each split.
    std::size_t divided = 0;                ///< How many splits test on only some rows of a group.
    std::string why_no_partitions;          ///< Empty if each repeat partitions the units.
    bool trains_on_the_rest = true;         ///< Where n_train is given, it is all the rows that a split does not test.
    bool one_test_set = true;
};

/// Why the repeats do not each test every row once; empty if they do.
std::string why_no_partitions(const GroupedPredictions& grouped) {
    for (const Repeat repeat : by_repeat(grouped.splits)) {
        if (repeat.size() < 2) {
            return fmt::format("repeat {} has one fold", repeat.front().repeat);
        }
        std::vector<Index> tested(grouped.observations.targets.size());
        for (const ListedSplit& split : repeat) {
            std::ranges::for_each(split.rows, [&](Index row) { ++tested[row]; });
        }
        const bool whole = std::ranges::none_of(repeat, &std::vector<Index>::empty, &ListedSplit::rows);
        const auto odd = std::ranges::find_if(tested, [&](Index times) { return times > 1 || (whole && times == 0); });
        if (odd != tested.end()) {
            return fmt::format("repeat {} tests row {} {}", repeat.front().repeat,
                               grouped.observations.row_numbers[static_cast<std::size_t>(odd - tested.begin())],
                               counted(*odd, "time"));
        }
    }
    return {};
}

Pattern pattern_of(const GroupedPredictions& grouped) {
    const Observations& observations = grouped.observations;
    const std::vector<double> rows_in = data::weight_by_unit(observations, false);
    std::vector<const ListedSplit*> last_seen(rows_in.size());
    Pattern pattern;
    for (const ListedSplit& split : grouped.splits) {
        std::size_t& units = pattern.tested_units.emplace_back();
        std::size_t rows = 0;
        for (const Index row : split.rows) {
            if (const Index unit = observations.units[row]; std::exchange(last_seen[unit], &split) != &split) {
                ++units;
                rows += static_cast<std::size_t>(rows_in[unit]);
            }
        }
        pattern.divided += rows != split.rows.size() ? 1 : 0;
        pattern.trains_on_the_rest &=
            !split.train_rows || *split.train_rows + split.rows.size() == observations.targets.size();
        pattern.one_test_set &= split.rows == grouped.splits.front().rows;
    }
    pattern.why_no_partitions = pattern.divided > 0 ? "a group is divided between folds" : why_no_partitions(grouped);
    return pattern;
}

PlanKind likeliest_kind(const GroupedPredictions& grouped, const Pattern& pattern) {
    const std::vector<ListedSplit>& splits = grouped.splits;
    const std::size_t repeats = by_repeat(splits).size();
    const std::size_t units = grouped.observations.unit_count();
    if (pattern.one_test_set) {
        return PlanKind::test;
    }
    if (pattern.why_no_partitions.empty() && pattern.trains_on_the_rest) {
        return repeats == 1 && splits.size() == units ? PlanKind::leave_one_out : PlanKind::kfold;
    }
    if (pattern.why_no_partitions.empty() && repeats == 1) {
        const auto not_growing = std::ranges::adjacent_find(splits, std::greater_equal(), &ListedSplit::train_rows);
        return not_growing == splits.end() ? PlanKind::forward : PlanKind::custom;
    }
    const bool draws = repeats == 1 || repeats == splits.size();
    if (!draws || (grouped.rows_known ? pattern.divided > 0 : !splits.front().train_rows)) {
        return PlanKind::custom;
    }
    if (std::ranges::min(pattern.tested_units) == std::ranges::max(pattern.tested_units)) {
        return PlanKind::holdout;
    }
    const double share = static_cast<double>(sum_over(pattern.tested_units, std::identity())) /
                         static_cast<double>(splits.size() * units);
    // A bootstrap sample leaves out about 1 / e of the units.
    return grouped.rows_known && std::abs(share - std::exp(-1.0)) < 0.08 ? PlanKind::bootstrap : PlanKind::custom;
}

/// A fold on which every model failed has no lines, but its repeat is still a partition.
void add_missing_folds(GroupedPredictions& grouped) {
    std::vector<Index> folds = mapped(grouped.splits, &ListedSplit::fold);
    sort_distinct(folds);
    const std::vector<Repeat> repeats = by_repeat(grouped.splits);
    const std::size_t listed = grouped.splits.size();
    if (folds.size() == listed || repeats.size() * folds.size() > 10 * listed) {
        return;  // The folds are not numbered anew in each repeat.
    }
    std::vector<ListedSplit> missing;
    for (const Repeat repeat : repeats) {
        for (const Index fold : folds) {
            if (!std::ranges::binary_search(repeat, fold, {}, &ListedSplit::fold)) {
                missing.push_back({.repeat = repeat.front().repeat, .fold = fold});
                missing.back().lines.resize(grouped.models.size());
            }
        }
    }
    append(grouped.splits, missing);
    std::ranges::sort(grouped.splits, {}, [](const auto& split) { return std::pair(split.repeat, split.fold); });
}

/// mlr3 counts its folds on through the repeats. Where runs of folds each test every row once, those are the repeats.
void find_repeats(GroupedPredictions& grouped) {
    const std::size_t rows = grouped.observations.targets.size();
    std::vector<std::pair<Index, Index>> places;
    std::vector<Index> times_tested(rows);
    std::size_t tested = 0;
    Index fold = 0;
    for (const ListedSplit& split : grouped.splits) {
        const auto repeat = static_cast<Index>(tested / rows);
        for (const Index row : split.rows) {
            if (times_tested[row]++ != repeat || split.rows.size() == rows) {
                return;
            }
        }
        places.emplace_back(repeat, fold);
        tested += split.rows.size();
        fold = tested % rows == 0 ? 0 : fold + 1;
    }
    for (std::size_t i = 0; tested % rows == 0 && tested > rows && i < places.size(); ++i) {
        std::tie(grouped.splits[i].repeat, grouped.splits[i].fold) = places[i];
    }
}

void require_fit(PlanKind kind, const GroupedPredictions& grouped, const Pattern& pattern) {
    std::string problem;
    if (kind == PlanKind::kfold || kind == PlanKind::leave_one_out) {
        problem = pattern.why_no_partitions;
    } else if (kind == PlanKind::test && !pattern.one_test_set) {
        problem = "the splits test on different rows";
    } else if ((kind == PlanKind::forward || kind == PlanKind::hold_out_by) && by_repeat(grouped.splits).size() > 1) {
        problem = "there are several repeats";
    } else if (kind == PlanKind::holdout && !grouped.rows_known && !grouped.splits.front().train_rows) {
        problem = "without an n_train or a row column the size of the training set is unknown";
    }
    refuse_if(!problem.empty(), "the predictions' plan is {}, but {}. Mend the columns, or leave the plan column out.",
              to_string(kind), problem);
}

resample::PlanShape shape_of(PlanKind kind, std::span<const ListedSplit> splits) {
    const bool one_fold_each = kind == PlanKind::holdout || kind == PlanKind::bootstrap || kind == PlanKind::test;
    const auto folds =
        one_fold_each ? std::vector<std::size_t>(splits.size(), 1) : mapped(by_repeat(splits), &Repeat::size);
    resample::PlanShape shape = resample::shape_of_folds(kind, folds);
    if (kind == PlanKind::test) {
        shape.summary.test_rows = splits.front().rows.size();
        shape.summary.bootstrap = splits.size() > 1 ? splits.size() : 0;
    }
    return shape;
}

/// The plan that made these splits: `declared` if they fit it, else an Error; without one, the likeliest.
/// Afterwards `grouped.splits` are the plan's, each with its training rows, and folds that no model has are empty.
resample::PlanShape infer_plan(GroupedPredictions& grouped, std::optional<PlanKind> declared, data::Remarks& remarks) {
    if (by_repeat(grouped.splits).size() == 1 && declared.value_or(PlanKind::kfold) == PlanKind::kfold) {
        find_repeats(grouped);
    }
    if (declared == PlanKind::kfold && !pattern_of(grouped).why_no_partitions.empty()) {
        add_missing_folds(grouped);
    }
    const Pattern pattern = pattern_of(grouped);
    if (declared) {
        require_fit(*declared, grouped, pattern);
    }
    const PlanKind kind = declared ? *declared : likeliest_kind(grouped, pattern);
    resample::PlanShape plan = shape_of(kind, grouped.splits);
    plan.partitions = kind == PlanKind::kfold || kind == PlanKind::leave_one_out ||
                      (kind == PlanKind::custom && pattern.why_no_partitions.empty() && pattern.trains_on_the_rest);

    if (!declared && grouped.splits.size() > 1) {
        remarks.notices.push_back(
            fmt::format("The splits look like those of the plan '{}'; a plan column overrules that.", to_string(kind)));
    }
    if (!grouped.rows_known) {
        remarks.notices.emplace_back(
            "Without a row column, the rows of different repeats cannot be matched, so the leading model's score is "
            "not corrected for having been picked.");
    }
    if (pattern.divided > 0 && (grouped.rows_known || kind == PlanKind::custom)) {
        remarks.report(data::Check::overlap,
                       counted(pattern.divided, "split tests", "splits test") +
                           " on only some rows of a group. If the others were trained on, scores are too good: "
                           "keep each group whole.");
    }
    const std::size_t rows = grouped.observations.targets.size();
    if (!grouped.splits.front().train_rows && (kind == PlanKind::holdout || kind == PlanKind::custom) &&
        !plan.partitions && grouped.splits.size() > 1) {
        remarks.notices.push_back(
            fmt::format("Without an n_train column, each split is taken to train on the rest of the {} rows.", rows));
    }
    for (ListedSplit& split : grouped.splits) {
        split.train_rows = split.train_rows.value_or(rows - split.rows.size());
    }
    return plan;
}

metrics::ModelOutcomes gather_outcomes(const metrics::StudyInfo& study, const PredictionTable& table,
                                       const GroupedPredictions& grouped, std::size_t model,
                                       const metrics::ModelDescription& description) {
    const metrics::Scorer scorer(study, description.output);
    std::vector<metrics::SplitOutcome> splits(grouped.splits.size());
    for_each_index(splits.size(), [&](std::size_t split) {
        const ListedSplit& given = grouped.splits[split];
        metrics::SplitOutcome& outcome = splits[split];
        if (given.lines[model].empty()) {
            outcome.failure = "no predictions were given";
            return;
        }
        outcome.train_rows = *given.train_rows;
        outcome.held_out.rows = given.rows;
        for (const Index line : given.lines[model]) {
            outcome.held_out.predicted.push_back(table.prediction[line]);
            append_outputs(table, line, description.output, outcome.held_out.outputs);
        }
        scorer.score(outcome);
        if (!metrics::keeps_predictions(study, split)) {
            outcome.held_out = {};
        }
    });
    metrics::ModelOutcomes outcomes(study, description);
    for (metrics::SplitOutcome& outcome : splits) {
        outcomes.add(std::move(outcome));
    }
    return outcomes;
}

Result score_here(const PredictionTable& table, const ScoreOptions& options) {
    GroupedPredictions grouped = group_predictions(table);
    data::Remarks remarks(table.source);
    resample::PlanShape plan = infer_plan(grouped, table.plan, remarks);
    for (const std::string& contradiction : find_contradictions(table)) {
        remarks.report(data::Check::swapped, contradiction);
    }
    const Source source = remarks.applied_to(table.source);
    metrics::StudyInfo study{.data = data::summarise_rows(source, grouped.observations),
                             .observations = std::make_shared<Observations>(std::move(grouped.observations)),
                             .plan = std::move(plan),
                             .statistics = options.statistics,
                             .custom_metrics = options.metrics,
                             .cpu = options.cpu_level,
                             .warnings = source.warnings,
                             .can_refit = false};
    Checksum checksum;
    checksum.add(study.observations->targets);
    checksum.add(study.observations->units);
    if (!study.observations->weights.empty()) {
        checksum.add(study.observations->weights);
    }
    study.data.checksum = checksum.text();

    const std::vector<metrics::ModelDescription> models = mapped(grouped.models.size(), [&](std::size_t model) {
        return metrics::ModelDescription{grouped.models[model], {}, grouped.outputs[model]};
    });
    inference::resolve_statistics(study, models);
    std::vector<metrics::ModelOutcomes> outcomes = mapped(
        models.size(), [&](std::size_t model) { return gather_outcomes(study, table, grouped, model, models[model]); });
    Result result = inference::summarise(study, std::move(outcomes));
    if (!grouped.rows_known) {
        result.winner.reset();
    }
    return result;
}

}  // namespace
}  // namespace foldspan::study

namespace foldspan {

Result score(const PredictionTable& table, const ScoreOptions& options) {
    const Stopwatch stopwatch;
    run::check_computable(options.cpu_level, options.metrics);
    Result result;
    with_threads(options.threads, [&] {
        result = study::score_here(table, options);
        result.run = run::complete_facts({}, options.cpu_level, stopwatch);
    });
    return result;
}

}  // namespace foldspan
