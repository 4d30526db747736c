#include "run/adapt.hpp"

#include "base/text.hpp"
#include "data/inspection.hpp"
#include "data/observations.hpp"
#include "data/profile.hpp"
#include "metrics/scorer.hpp"
#include "models/compose/interval_recipe.hpp"
#include "models/compose/pipeline.hpp"
#include "models/compose/tuned.hpp"
#include "models/core/spec_tree.hpp"
#include "models/core/training.hpp"
#include "models/trees/ensemble.hpp"
#include "spec/identity.hpp"

#include <foldspan/spec.hpp>

namespace foldspan::run {
namespace {

std::vector<double> class_weights(const Observations& rows) {
    const Split all{first_indices(rows.targets.size()), std::vector<Index>(rows.targets.size(), 1)};
    return models::RowWeights(metrics::scoring_labels(rows), all).class_sizes();
}

}  // namespace

std::vector<Model> with_covariates_alone(const Dataset& data, std::vector<Model> models) {
    if (data.columns()->covariates > 0 && !models.empty() && !contains(models, "covariates", &Model::name)) {
        // The penalty only keeps the fit finite where the covariates separate the classes.
        models.push_back(
            parse_model(fmt::format("covariates=covariates | {}scale | {}", data.gaps() > 0 ? "impute | " : "",
                                    data.task() == Task::regression ? "ridge(alpha=0)" : "logistic(c=1e4)")));
    }
    return models;
}

Model suited_to(const Dataset& data, const Model& given, const std::string& metric, data::Remarks& remarks) {
    Model model = models::trees::with_bins_settled(given, data);
    const models::GridKind* grid = models::grid_kind_of(model);
    if (grid == nullptr) {
        return model;
    }
    Model suited = grid->goes_on() && !remarks.acts_on(data::Check::grids) ? models::with_first_grid(model) : model;
    SpecTree tree = model.spec_tree();
    if (metric.empty() && data.task() == Task::classification &&
        metrics::has_probabilities(model.output(data.task())) &&
        std::ranges::any_of(spec::facts_of(tree).parts, &models::Descriptor::is_logistic) &&
        remarks.report(data::Check::aim, "Logistic models are tuned for log loss, since no metric was named.")) {
        suited = models::with_aim(suited, foldspan::metric("log_loss"));
        tree = spec::aimed_at(tree, "log_loss");
    }
    if (grid->is_bare && models::steps_within(model).empty() &&
        data::has_mixed_units(data::features_of(data), *data.columns()) &&
        remarks.report(data::Check::units,
                       "The columns differ widely in size, so models without steps or settings also tune whether to "
                       "scale them.")) {
        suited = models::with_optional_step(suited, scale());
        const SpecTree choice{
            std::string(models::choice_node), {models::setting("of", 2)}, {{std::string(models::no_step)}, {"scale"}}};
        tree = models::join(models::pipeline_joint, {choice, tree});
    }
    return suited.with_spec_tree(std::move(tree)).named(model.name());
}

Model adapt_to_data(const Dataset& data, const Model& model, data::Remarks& remarks) {
    refuse_if(
        data.observations().classes.size() == 1,
        "every row has the class {}, so there is nothing to tell apart. Check the target, and any filter on the rows.",
        in_quotes(joined(data.observations().classes, "")));
    static_cast<void>(model.output(data.task()));
    data::check_magnitudes(data);
    if (!data.observations().weights.empty()) {
        models::check_takes_weights(model);
    }
    if (model.traits().takes_row_numbers) {
        return model;
    }
    refuse_if(data.matrix().cols == 0 && !spec::facts_of(model.spec_tree()).ignores_features,
              "the data has no feature columns, and model {} needs some. Give the data its features, or set "
              "Traits::takes_row_numbers in a model that keeps its own.",
              in_quotes(model.name()));
    Model adapted = model;
    if (data.gaps() > 0 && !model.traits().accepts_gaps) {
        adapted = models::with_imputation(model, data, false);
        if (!spec::facts_of(model.spec_tree()).ignores_features &&
            data::interpolates_well(data::features_of(data), *data.columns())) {
            const Model smooth = models::with_imputation(model, data, true);
            if (smooth.spec_tree() != adapted.spec_tree() &&
                remarks.report(data::Check::gaps, "Missing values are interpolated along the spectrum.")) {
                adapted = smooth;
            }
        }
    }
    models::check_leading_steps(adapted, data);
    return adapted;
}

Training first_rows(Training all, std::size_t count) {
    const auto cut = [count](auto&... lists) { ((lists = lists.first(std::min(count, lists.size()))), ...); };
    cut(all.targets, all.units, all.times, all.counts, all.rows, all.weights);
    all.features.rows = count;
    return all;
}

void check_computable(CpuLevel level, std::span<const Metric> metrics) {
    refuse_if(!cpu_supports(level), "this CPU lacks the level {}. Choose {} or a lower one.", to_string(level),
              to_string(default_cpu_level()));
    for (const Metric& metric : metrics) {
        refuse_if(!metric.score, "the metric {} was given without its function. Set Metric::score.",
                  in_quotes(metric.name));
    }
}

bool tips_baseline(const metrics::StudyInfo& study, const metrics::ModelDescription& model) {
    const PlanSummary& plan = study.plan.summary;
    const bool tests_other_rows = plan.kind == PlanKind::test || study.plan.has_blocks();
    if (study.data.class_rows.size() < 2 || tests_other_rows || !model.ignores_features) {
        return false;
    }
    const std::vector<double> unit_rows = data::weight_by_unit(*study.observations);
    // A bootstrap sample moves the gap between two classes by up to this standard deviation; other plans by less.
    const double deviation = std::sqrt(std::inner_product(unit_rows.begin(), unit_rows.end(), unit_rows.begin(), 0.0));
    std::vector<double> sizes = class_weights(*study.observations);
    std::ranges::sort(sizes, std::greater());
    const bool tiny_folds = study.plan.partitions && unit_rows.size() < metrics::fewest_rows_to_rank * plan.folds;
    return tiny_folds || sizes[0] - sizes[1] <= 3 * deviation;
}

Model steady_baseline(const Model& baseline, const Observations& rows) {
    std::vector<double> shares =
        mapped(class_weights(rows), [&](double own) { return own / static_cast<double>(rows.targets.size()); });
    const Model steady = models::fixed_baseline(std::move(shares));
    const models::IntervalRecipe* sets = models::recipe_of(baseline);
    return (sets != nullptr ? with_prediction_intervals(steady, sets->options()) : steady).named(baseline.name());
}

}  // namespace foldspan::run
