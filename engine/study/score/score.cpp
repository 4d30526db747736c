#include "base/checksum.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "data/checks.hpp"
#include "data/inspection.hpp"
#include "data/observations.hpp"
#include "inference/summary/summary.hpp"
#include "metrics/scorer.hpp"
#include "resample/splitter.hpp"
#include "run/adapt.hpp"
#include "run/execution.hpp"
#include "study/score/grouped_predictions.hpp"

#include <cmath>
#include <set>
#include <utility>

namespace foldspan::study {
namespace {

using Repeat = std::span<const ListedSplit>;

/// What the test rows of the splits say about the plan.
class Pattern {
public:
    explicit Pattern(const GroupedPredictions& grouped)
        : splits_(grouped.splits),
          repeats_(by_repeat(splits_)),
          observations_(grouped.observations),
          rows_known_(grouped.rows_known) {
        const std::vector<double> rows_in = data::rows_by_unit(observations_);
        std::vector<const ListedSplit*> last_seen(rows_in.size());
        for (const ListedSplit& split : splits_) {
            std::size_t units = 0;
            std::size_t rows = 0;
            for (const Index row : split.rows) {
                const Index unit = observations_.units[row];
                if (std::exchange(last_seen[unit], &split) != &split) {
                    ++units;
                    rows += static_cast<std::size_t>(rows_in[unit]);
                }
            }
            tested_units_.push_back(units);
            divided_ += rows != split.rows.size() ? 1 : 0;
        }
    }

    /// How many splits test on only some rows of a group.
    [[nodiscard]] std::size_t divided() const { return divided_; }

    /// Why the repeats do not each partition the units and train on the complement; empty if they do.
    [[nodiscard]] std::string why_no_partitions() const {
        if (divided_ > 0) {
            return "a group is divided between folds";
        }
        for (const Repeat repeat : repeats_) {
            if (repeat.size() < 2) {
                return fmt::format("repeat {} has one fold", repeat.front().repeat);
            }
            std::vector<Index> tested(observations_.targets.size());
            for (const ListedSplit& split : repeat) {
                for (const Index row : split.rows) {
                    ++tested[row];
                }
            }
            const bool whole = std::ranges::none_of(repeat, [](const auto& split) { return split.rows.empty(); });
            const auto odd =
                std::ranges::find_if(tested, [&](Index times) { return times > 1 || (whole && times == 0); });
            if (odd != tested.end()) {
                return fmt::format("repeat {} tests row {} {}", repeat.front().repeat,
                                   observations_.row_numbers[static_cast<std::size_t>(odd - tested.begin())],
                                   counted(*odd, "time"));
            }
        }
        return {};
    }

    /// Whether n_train, where it is given, is all the rows that a split does not test.
    [[nodiscard]] bool trains_on_the_rest() const {
        return std::ranges::all_of(splits_, [&](const ListedSplit& split) {
            return !split.train_rows || *split.train_rows + split.rows.size() == observations_.targets.size();
        });
    }

    [[nodiscard]] bool one_test_set() const {
        return std::ranges::all_of(splits_, [&](const ListedSplit& split) { return split.rows == splits_[0].rows; });
    }

    [[nodiscard]] PlanKind likeliest_kind() const {
        if (one_test_set()) {
            return PlanKind::test;
        }
        if (why_no_partitions().empty() && trains_on_the_rest()) {
            const bool single_units = repeats_.size() == 1 && splits_.size() == observations_.unit_count();
            return single_units ? PlanKind::leave_one_out : PlanKind::kfold;
        }
        if (repeats_.size() == 1 && why_no_partitions().empty()) {
            const auto not_growing =
                std::ranges::adjacent_find(splits_, std::greater_equal(), &ListedSplit::train_rows);
            return not_growing == splits_.end() ? PlanKind::forward : PlanKind::custom;
        }
        const bool draws = repeats_.size() == 1 || repeats_.size() == splits_.size();
        if (!draws || (divided_ > 0 && rows_known_) || (!rows_known_ && !splits_.front().train_rows)) {
            return PlanKind::custom;
        }
        if (std::ranges::min(tested_units_) == std::ranges::max(tested_units_)) {
            return PlanKind::holdout;
        }
        const double units = sum_over(tested_units_, [](std::size_t tested) { return static_cast<double>(tested); });
        const double tested_share = units / static_cast<double>(splits_.size() * observations_.unit_count());
        // A bootstrap sample leaves out about 1 / e of the units.
        return rows_known_ && std::abs(tested_share - std::exp(-1.0)) < 0.08 ? PlanKind::bootstrap : PlanKind::custom;
    }

private:
    std::span<const ListedSplit> splits_;
    std::vector<Repeat> repeats_;
    const Observations& observations_;
    bool rows_known_;
    std::vector<std::size_t> tested_units_;
    std::size_t divided_ = 0;
};

/// A fold on which every model failed has no lines, but its repeat is still a partition.
void add_missing_folds(GroupedPredictions& grouped) {
    std::set<Index> folds;
    for (const ListedSplit& split : grouped.splits) {
        folds.insert(split.fold);
    }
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
    grouped.splits.insert(grouped.splits.end(), missing.begin(), missing.end());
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
        problem = pattern.why_no_partitions();
    } else if (kind == PlanKind::test && !pattern.one_test_set()) {
        problem = "the splits test on different rows";
    } else if (kind == PlanKind::forward && by_repeat(grouped.splits).size() > 1) {
        problem = "there are several repeats";
    } else if (kind == PlanKind::holdout && !grouped.rows_known && !grouped.splits.front().train_rows) {
        problem = "without an n_train or a row column the size of the training set is unknown";
    }
    if (!problem.empty()) {
        throw_error("the predictions' plan is {}, but {}. Mend the columns, or leave the plan column out.",
                    to_string(kind), problem);
    }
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
    if (declared == PlanKind::kfold && !Pattern(grouped).why_no_partitions().empty()) {
        add_missing_folds(grouped);
    }
    const Pattern pattern(grouped);
    if (declared) {
        require_fit(*declared, grouped, pattern);
    }
    const PlanKind kind = declared ? *declared : pattern.likeliest_kind();
    resample::PlanShape plan = shape_of(kind, grouped.splits);
    plan.partitions = kind == PlanKind::kfold || kind == PlanKind::leave_one_out ||
                      (kind == PlanKind::custom && pattern.why_no_partitions().empty() && pattern.trains_on_the_rest());

    if (!declared && grouped.splits.size() > 1) {
        remarks.notices.push_back(
            fmt::format("The splits look like those of the plan '{}'; a plan column overrules that.", to_string(kind)));
    }
    if (!grouped.rows_known) {
        remarks.notices.emplace_back(
            "Without a row column, the rows of different repeats cannot be matched, so the leading model's score is "
            "not corrected for having been picked.");
    }
    if (pattern.divided() > 0 && (grouped.rows_known || kind == PlanKind::custom)) {
        remarks.report(data::Check::overlap,
                       counted(pattern.divided(), "split tests", "splits test") +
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

DataSummary summarise_predicted(const Source& source, const Observations& observations) {
    DataSummary summary = data::summarise_rows(source, observations);
    Checksum checksum;
    checksum.add(observations.targets);
    checksum.add(observations.units);
    summary.checksum = checksum.text();
    return summary;
}

metrics::ModelOutcomes gather_outcomes(const metrics::StudyInfo& study, const PredictionTable& table,
                                       const GroupedPredictions& grouped, std::size_t model,
                                       const metrics::ModelDescription& description) {
    const Labels labels = study.observations->labels();
    const metrics::Scorer scorer(labels, description.output, study);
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
    metrics::StudyInfo study{.data = summarise_predicted(source, grouped.observations),
                             .observations = std::make_shared<Observations>(std::move(grouped.observations)),
                             .plan = std::move(plan),
                             .statistics = options.statistics,
                             .custom_metrics = options.metrics,
                             .cpu = options.cpu_level,
                             .warnings = source.warnings,
                             .can_refit = false};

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
