#include "run/memory.hpp"

#include "base/parallel.hpp"
#include "data/inspection.hpp"
#include "inference/plans/extra_splits.hpp"
#include "metrics/measure.hpp"
#include "models/compose/pipeline.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/jobs.hpp"
#include "models/core/prepare.hpp"
#include "models/explain/explainer.hpp"
#include "run/task_kind.hpp"

#include <set>

namespace foldspan::run {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr std::size_t program_bytes = 12 * mebibyte;
/// The used part of a stack, and then the tiles that products pack.
constexpr std::size_t thread_bytes = mebibyte / 8;
constexpr std::size_t shared_work_thread_bytes = 4 * mebibyte;
constexpr std::size_t usual_block_bytes = 32 * mebibyte;
constexpr std::size_t usual_targets_bytes = 512 * mebibyte;
/// The targets, units and row numbers, in the data set and in the RunSpec, and the statistics' sums over rows.
constexpr std::size_t bytes_per_row = 64;
/// Each metric's score, and the split's place in the lists of missing and stored work.
constexpr std::size_t bytes_per_split = 200;
constexpr std::size_t bytes_per_permutation = 48;
constexpr std::size_t bytes_per_line = 400;
/// A comparison with its texts, and the copy that is written out.
constexpr std::size_t bytes_per_pair = 800;

std::size_t prediction_bytes(const metrics::StudyInfo& study, Output output) {
    return sizeof(Index) + sizeof(double) * (1 + output_width(output, study.observations->classes.size()));
}

/// The share of the rows that one repeat predicts, at most.
double tested_share(const metrics::StudyInfo& study) {
    const PlanSummary& plan = study.plan.summary;
    constexpr double out_of_bag = 0.4;
    if (plan.kind == PlanKind::bootstrap) {
        return out_of_bag;
    }
    return plan.kind == PlanKind::holdout ? plan.test_share : 1.0;
}

std::size_t result_bytes(const RunContext& context, Output output) {
    const metrics::StudyInfo& study = context.spec.study;
    const Observations& observations = *study.observations;
    const std::size_t width =
        metrics::RecordFormat{observations.classes.size(), 0, output}.width() + study.custom_metrics.size();
    const std::size_t records = study.plan.summary.splits * (context.optimism       ? 3
                                                             : context.train_scores ? 2
                                                                                    : 1) +
                                study.plan.added_splits();
    std::size_t kept_repeats = 0;
    while (kept_repeats + 1 < study.plan.repeat_starts.size() &&
           metrics::keeps_predictions(study, study.plan.repeat_starts[kept_repeats])) {
        ++kept_repeats;
    }
    auto kept_rows =
        static_cast<std::size_t>(tested_share(study) * static_cast<double>(kept_repeats * observations.targets.size()));
    kept_rows += (study.plan.joined_repeats() + study.plan.summary.added_repeats) * observations.targets.size();
    return records * (width * sizeof(double) + bytes_per_split) +
           inference::extra_split_count(study) * width * sizeof(double) + kept_rows * prediction_bytes(study, output) +
           context.spec.permutations * bytes_per_permutation;
}

/// The rises of at most a band a feature, and a few dozen numbers for each feature and class.
std::size_t explanation_bytes(const metrics::StudyInfo& study) {
    constexpr std::size_t per_feature = 60;
    const metrics::RefitPlan refits(study);
    const std::size_t features = study.data.features;
    return sizeof(double) * (std::min(features, models::most_bands) * (refits.repeats() + 1) * refits.units +
                             features * (per_feature + 10 * study.observations->classes.size()));
}

/// A drawn split with its predictions, and with train scores a second one.
std::size_t split_bytes(const RunContext& context) {
    const metrics::StudyInfo& study = context.spec.study;
    const std::size_t rows = study.observations->targets.size();
    const std::size_t predicted = most_of(context.spec.models, [&](const metrics::ModelDescription& model) {
        return prediction_bytes(study, model.output) + sizeof(Index);
    });
    const std::size_t drawn = 2 * sizeof(Index);
    const bool tests_folds =
        study.plan.partitions && study.plan.added_splits() + inference::extra_split_count(study) == 0;
    return rows * (drawn + (context.train_scores ? drawn + predicted : 0)) +
           rows * predicted / (tests_folds ? std::max<std::size_t>(study.plan.summary.folds, 2) : 2);
}

/// Of one problem, or of all of a run.
struct Needs {
    std::size_t data = 0;
    std::size_t results = 0;
    std::size_t one_split = 0;
    std::vector<Footprint> models{};
};

Needs needs_of_problem(const RunContext& context) {
    const Features features(context.data.matrix());
    // Explaining takes all the features as doubles.
    const std::size_t copies =
        context.shared_steps.copies() + (context.spec.explain && features.doubles() == nullptr ? 1 : 0);
    Needs needs{.data = copies * models::bytes_of(features) + features.rows * bytes_per_row,
                .one_split = split_bytes(context)};
    for (std::size_t model = 0; model < context.models.size(); ++model) {
        Footprint& own = needs.models.emplace_back(models::footprint_of(context.preparation(model)));
        if (count_of(context.spec, model, TaskKind::explanation) > 0) {
            // Its refits share work of their own.
            const Footprint explainer = models::Explainer::footprint(features);
            own = {2 * own.shared + explainer.shared, own.per_call + explainer.per_call};
            needs.results += explanation_bytes(context.spec.study);
        }
        const std::size_t sizes = 1 + count_of(context.spec, model, TaskKind::learning_curve) / context.splitter.size();
        needs.results += sizes * result_bytes(context, context.spec.models[model].output);
    }
    needs.results += needs.models.size() * (needs.models.size() - 1) / 2 * bytes_per_pair;
    return needs;
}

/// All but the features themselves.
Needs needs_of(const RunContext& context) {
    if (!context.problems) {
        return needs_of_problem(context);
    }
    const std::size_t count = context.spec.problems.names.size();
    const bool keeps_lines = context.spec.parts.empty();
    Needs all{.data = context.data.matrix().rows * (bytes_per_row + context.data.targets().size() * sizeof(double)),
              .results = count * context.models.size() * (bytes_per_line + context.spec.permutations * sizeof(double)),
              .models = std::vector<Footprint>(context.models.size())};
    std::set<Index> families;
    for (const RunContext& part : context.parts) {
        const Needs own = needs_of_problem(part);
        const Features features(part.data.matrix());
        const std::size_t data =
            own.data +
            (features.data != context.data.matrix().data || part.family_size < count ? features.stored_bytes() : 0);
        const bool is_first = families.insert(part.family).second;
        all.data += data;
        all.results += keeps_lines ? 0 : own.results;
        all.one_split += own.one_split;
        for (std::size_t model = 0; model < own.models.size(); ++model) {
            // A line of another family brings its own features and shared work.
            const std::size_t line = own.results + (part.family_size < count ? data + own.models[model].shared : 0);
            all.models[model].shared += is_first ? own.models[model].shared : 0;
            all.models[model].per_call =
                std::max(all.models[model].per_call, own.models[model].per_call + (keeps_lines ? line : 0));
        }
    }
    return all;
}

/// What one more of the targets that share a split adds to a call; 0 for a model that takes only a few at once.
std::size_t target_bytes(const RunContext& context, std::size_t model, bool keeps_outcomes) {
    const std::vector<Model> candidates = models::models_within(context.models[model]);
    const models::BuiltInLearner* learner = models::as_built_in(candidates.front().learner());
    if (learner == nullptr || !learner->shares_splits()) {
        return 0;
    }
    const Output output = context.spec.models[model].output;
    const std::size_t outputs = output_width(output, context.data.observations().classes.size());
    // The targets as they are, centred and multiplied, and each candidate's predictions of an inner fold.
    return context.data.matrix().rows * sizeof(double) * (1 + outputs * (2 + candidates.size() / 4)) +
           (keeps_outcomes ? result_bytes(context, output) + context.data.matrix().rows * bytes_per_row : 0);
}

}  // namespace

std::size_t MemoryPlan::least() const {
    return fixed + most_of(models, [](const Footprint& model) { return model.shared + model.per_call; });
}

Phase MemoryPlan::phase_of(std::size_t first, std::size_t end) const {
    const auto own = std::span(models).subspan(first, end - first);
    const std::size_t shared = std::max<std::size_t>(std::ranges::max(own, {}, &Footprint::shared).shared, 1);
    const std::size_t call = std::ranges::max(own, {}, &Footprint::per_call).per_call;
    const std::size_t idle = (threads - 1) * thread_bytes;
    const std::size_t room = limit == 0 ? SIZE_MAX : std::max(limit - std::min(limit, fixed + idle), shared + call);
    Phase phase{.first = first, .end = end, .threads = std::min(threads, (room - shared) / call)};
    phase.shared_threads = std::clamp((room - shared) / shared_work_thread_bytes, phase.threads, threads);
    phase.models_at_once = std::min({own.size(), phase.threads, (room - phase.threads * call) / shared});
    phase.bytes = idle + phase.models_at_once * shared + phase.threads * call;
    return phase;
}

std::vector<Phase> MemoryPlan::phases() const {
    std::vector<Phase> all;
    for (std::size_t model = 0; model < models.size(); ++model) {
        const Phase alone = phase_of(model, model + 1);
        const Phase joined = all.empty() ? alone : phase_of(all.back().first, model + 1);
        if (!all.empty() && joined.threads == all.back().threads && joined.threads == alone.threads) {
            all.back() = joined;
        } else {
            all.push_back(alone);
        }
    }
    return all;
}

std::size_t MemoryPlan::peak() const {
    const std::size_t most = fixed + std::ranges::max(phases(), {}, &Phase::bytes).bytes;
    return limit == 0 ? most : std::min(limit, most);
}

MemoryPlan plan_memory(const RunContext& context, std::size_t limit, bool keeps_results) {
    const Features features(context.data.matrix());
    const auto [beside, results, one_split, footprints] = needs_of(context);
    const std::size_t splits = context.spec.study.plan.summary.splits;
    MemoryPlan plan{.limit = limit,
                    .fixed = program_bytes + data::held_bytes(context.data) + beside + (keeps_results ? results : 0),
                    .threads = current_threads(),
                    .models = footprints};
    const RunContext& typical = context.problems ? context.parts.front() : context;
    const std::size_t targets = typical.family_size * (1 + context.spec.permutations);
    const bool keeps_outcomes = (context.problems && context.spec.parts.empty() && typical.family_size > 1) ||
                                !metrics::main_measure(context.spec.study).pools();
    // Targets that share a split have a matrix, its factor and the test rows' solutions.
    const MatrixView& own = typical.data.matrix();
    const std::size_t side = std::min(own.rows, own.cols);
    const std::size_t matrices = sizeof(double) * side * (2 * side + own.rows / 2);
    std::vector<std::size_t> one_target(plan.models.size());
    for (std::size_t model = 0; model < plan.models.size(); ++model) {
        one_target[model] = targets > 1 ? target_bytes(typical, model, keeps_outcomes) : 0;
        plan.models[model].per_call += one_split + (one_target[model] > 0 ? matrices : 0);
    }
    refuse_if(limit > 0 && plan.least() > limit,
              "this run needs at least {} of memory, and the limit is {}. Ask for more memory, or use fewer rows, "
              "features or splits",
              readable_bytes(plan.least()), readable_bytes(limit));
    const std::size_t room = (limit > 0 ? limit - plan.least() : SIZE_MAX) / plan.threads;
    // Splits that are fitted together share one pass over the features, which is worth a part of their size.
    const std::size_t block_bytes =
        std::min(std::max(usual_block_bytes, features.stored_bytes() / (4 * plan.threads)), room / 4);
    constexpr std::size_t most_splits = 256;
    plan.splits_at_once =
        std::min({1 + block_bytes / one_split,
                  typical.splitter.draws_large_units() && features.rows > 100'000 ? 1 : most_splits, splits});

    const std::size_t targets_bytes = std::min(usual_targets_bytes, room / 2);
    plan.targets_at_once = std::min(
        {1 + targets_bytes / (1 + most_of(one_target, std::identity())), models::most_targets_at_once, targets});
    for (std::size_t model = 0; model < plan.models.size(); ++model) {
        plan.models[model].per_call +=
            (plan.splits_at_once - 1) * one_split + (plan.targets_at_once - 1) * one_target[model];
    }
    return plan;
}

}  // namespace foldspan::run
