#include "base/text.hpp"
#include "data/inspection.hpp"
#include "data/targets.hpp"
#include "inference/stats/basics.hpp"
#include "inference/summary/problems.hpp"
#include "metrics/catalogue.hpp"
#include "run/adapt.hpp"
#include "spec/identity.hpp"
#include "study/fitted/state.hpp"

#include <cmath>

namespace foldspan::study {
namespace {

void require_same_data(const Dataset& data, const Result& result) {
    const DataSummary ours = data::summarise_data(data);
    // With a test set, the checksum covers that too.
    const bool same = result.plan.kind == PlanKind::test
                          ? ours.rows == result.data.rows && ours.features == result.data.features
                          : ours.checksum == result.data.checksum;
    refuse_if(
        !same,
        "the result comes from other data, so its score says nothing about this fit. Give the data that was evaluated");
}

Validation validation_of(const Result& result, const ModelResult& leader) {
    Validation validation{.metric = result.statistics.metric,
                          .score = static_cast<const Estimate&>(leader.metric(result.statistics.metric)),
                          .level = result.statistics.level,
                          .models = result.models.size(),
                          .plan = result.plan};
    if (result.winner && result.winner->model == leader.name) {
        validation.corrected = static_cast<const Estimate&>(*result.winner);
    }
    return validation;
}

/// For a result of one problem, and its data.
FittedState fit_its_leader(const Dataset& data, const std::vector<Model>& models, const Result& result,
                           const FitOptions& options, std::span<const Metric> own_metrics, std::size_t targets = 1) {
    const ModelResult& leader = leader_of(result);
    const auto model = std::ranges::find(models, leader.name, &Model::name);
    refuse_if(model == models.end(),
              "the leader is {}, and no model given has that name. Give the models that were evaluated",
              in_quotes(leader.name));
    FitOptions aimed = options;
    const metrics::MetricInfo* main = metrics::find_metric(result.statistics.metric);
    const bool has_own_aim = !spec::facts_of(spec::read_identity(leader.identity)).aim.empty();
    if (aimed.metric.empty() && !has_own_aim && main != nullptr && main->needs != metrics::Needs::quantiles &&
        main->needs != metrics::Needs::sets) {
        aimed.metric = main->name;
    }
    const auto own = std::ranges::find(own_metrics, result.statistics.metric, &Metric::name);
    const bool aims_at_own = options.metric.empty() && own != own_metrics.end();
    aimed.metric = aims_at_own ? own->name : aimed.metric;
    // Forward splits follow the rows where there are no times, and so must the inner folds.
    const bool is_forward = result.plan.kind == PlanKind::forward || result.plan.runs_forward;
    const Dataset ordered = is_forward && data.observations().times.empty()
                                ? data.ordered_by(first_indices<double>(data.matrix().rows))
                                : data;
    FittedState state = fit_state(ordered, *model, aimed, result.plan, aims_at_own ? &*own : nullptr, targets);
    FitSummary& summary = state.summary;
    summary.validation = validation_of(result, leader);
    if (is_forward && !result.data.checksum.empty()) {
        summary.data.checksum = result.data.checksum;
    }
    if (aimed.metric.empty() && main == nullptr && !summary.choices.empty()) {
        summary.warnings.push_back(fmt::format("The final fit was tuned for {}, since {} is not a built-in metric.",
                                               tuning_metric(data, "").name, in_quotes(result.statistics.metric)));
    }
    if (spec::facts_of(model->spec_tree()).ignores_features) {
        summary.warnings.emplace_back(
            "The best-scoring model is the baseline, which predicts the same for every row. No other model did "
            "better.");
    }
    return state;
}

/// Its model finds the window's columns in a file of them all.
Dataset window_of(const Dataset& data, std::span<const Index> columns) {
    const Dataset window = data::columns_of(data, columns);
    FileLayout layout =
        data.source().layout ? *data.source().layout : data::plain_layout(*data.columns(), data.matrix().cols);
    layout.features = gather<Index>(layout.features, columns);
    Source source = window.source();
    source.layout = std::make_shared<FileLayout>(std::move(layout));
    return window.with_source(std::move(source));
}

}  // namespace

const ModelResult& leader_of(const Result& result) {
    const std::string& metric = result.statistics.metric;
    const ModelResult* leader = result.models.empty() ? nullptr : &inference::leading_model(result);
    refuse_if(leader == nullptr || !std::isfinite(inference::ranked_score(result, *leader, metric)),
              "no model has a score for {}, so there is no leader to fit. See the result's warnings",
              in_quotes(metric));
    return *leader;
}

FittedState leader_state(const Dataset& given, const std::vector<Model>& evaluated, const Result& result,
                         const FitOptions& options, std::span<const Metric> own_metrics) {
    const Dataset data = data::mended_for(given, result.plan.kind == PlanKind::forward);
    const std::vector<Model> models = run::with_covariates_alone(data, evaluated);
    // A result without any model is told so by leader_of().
    if (result.problems || !result.models.empty()) {
        require_same_data(data, result);
    }
    if (!result.problems) {
        return fit_its_leader(data, models, result, options, own_metrics);
    }
    const Problems& problems = *result.problems;
    if (!data.targets().empty() && data.targets().size() == problems.names.size()) {
        return fit_each_target(data, options, [&](std::size_t target, const Dataset& rows, const FitOptions& own) {
            return fit_its_leader(rows, models, inference::scores_of_problem(result, target), own, own_metrics,
                                  problems.names.size());
        });
    }
    const auto best = std::ranges::find(problems.names, problems.best.name);
    refuse_if(!result.winner || best == problems.names.end() || problems.best.columns.empty() ||
                  std::ranges::max(problems.best.columns) >= data.matrix().cols,
              "no window has a score on every split, so there is no leader to fit. See the result's warnings");
    Result own = inference::scores_of_problem(result, static_cast<std::size_t>(best - problems.names.begin()));
    std::erase_if(own.models, [&](const ModelResult& model) { return model.name != result.winner->model; });
    own.winner = result.winner;
    FitOptions narrowed = options;
    narrowed.calibration = options.calibration
                               ? std::optional(data::columns_of(*options.calibration, problems.best.columns))
                               : std::nullopt;
    FittedState state = fit_its_leader(window_of(data, problems.best.columns), models, own, narrowed, own_metrics);
    state.summary.validation.value().models = problems.names.size() * problems.models.size();
    return state;
}

}  // namespace foldspan::study

namespace foldspan {

FittedModel fit_leader(const Dataset& data, const std::vector<Model>& models, const Result& result,
                       const FitOptions& options) {
    return FittedModel(std::make_shared<FittedState>(study::leader_state(data, models, result, options, {})));
}

}  // namespace foldspan
