#include "base/text.hpp"
#include "data/inspection.hpp"
#include "inference/stats/basics.hpp"
#include "inference/summary/summary.hpp"
#include "metrics/scorer.hpp"
#include "models/compose/pipeline.hpp"
#include "models/guard/guard.hpp"
#include "run/adapt.hpp"
#include "run/context.hpp"
#include "run/model_settings.hpp"
#include "spec/identity.hpp"

#include <set>

namespace foldspan::run {
namespace {

#if defined(__x86_64__)
constexpr std::string_view architecture = "x86-64";
#elif defined(__aarch64__)
constexpr std::string_view architecture = "aarch64";
#else
constexpr std::string_view architecture = "other";
#endif

constexpr std::size_t most_permutations = 100'000'000;

void check_request(const std::vector<Model>& models, const Plan& plan, const Options& options) {
    refuse_if(options.optimism && !std::holds_alternative<Bootstrap>(plan),
              "Options::optimism needs Request::bootstrap, without a test set.");
    refuse_if(models.empty(), "there is no model to evaluate: give at least one");
    inference::check_model_count(models.size());
    std::set<std::string> names;
    for (const Model& model : models) {
        refuse_if(!names.insert(model.name()).second,
                  "two models are named {}. Drop one, or give it a name of its own, as in 'other=SPEC'",
                  in_quotes(model.name()));
        refuse_if(model.traits().takes_row_numbers && (options.explain || !options.scan.empty()),
                  "model {0} takes row numbers, so it has no {1} to {2}. Leave out Options::{2}, or that model",
                  in_quotes(model.name()), options.explain ? "features" : "columns",
                  options.explain ? "explain" : "scan");
        refuse_if(!options.checkpoint.empty() && model.traits().identity.empty(),
                  "a checkpoint knows a model by its identity, and {} has none: set Traits::identity",
                  in_quotes(model.name()));
    }
    refuse_if(options.permutations > most_permutations, "{} permutations are too many: ask for at most {}",
              options.permutations, most_permutations);
    check_computable(options.cpu_level, options.metrics);
}

Settings settings_of(const RunContext& context) {
    const RunSpec& spec = context.spec;
    const metrics::StudyInfo& study = spec.study;
    const DataSummary& data = study.data;
    return without_defaults(
        {{"CPU level", fmt::format("{} on {}", to_string(study.cpu), architecture)},
         {"target", data.target},
         {"group", data.group},
         {"rows", fmt::format("{}", data.rows)},
         {"features", fmt::format("{}", data.features)},
         {"task", data.task == Task::classification ? "classification" : "regression"},
         {"positive class", data.positive},
         {"data checksum", data.checksum},
         {"labels checksum", hash_text(encode_observations(spec))},
         {"weights", data.weights},
         {"covariates", data.columns.covariates > 0 ? std::to_string(data.columns.covariates) : ""},
         {"plan", context.splitter.identity()},
         {"seed", fmt::format("{}", study.statistics.seed)},
         {main_metric_setting, study.statistics.metric},
         {"only", data.classes.empty() || metrics::wants_rankings(study.statistics) ? "" : "no rankings"},
         {"only's sums", data.classes.empty() || metrics::wants_costly_sums(study.statistics) ? "" : "no losses"},
         {"train scores", context.train_scores ? "on" : "off"},
         {"optimism", context.optimism ? "on" : ""},
         {custom_metrics_setting, joined(mapped(study.custom_metrics, &Metric::name), ",")}});
}

/// See PlanSummary::unlike_share.
double unlike_share(const Dataset& all, const metrics::StudyInfo& study) {
    if (study.plan.summary.kind != PlanKind::test || all.matrix().cols == 0) {
        return 0;
    }
    const double unlike = models::share_unlike(data::features_of(all), all.observations().labels(), study.data.rows,
                                               {.random = Random(study.statistics.seed, "guard"), .cpu = study.cpu});
    return unlike > 0.5 ? unlike : 0;
}

}  // namespace

void settle_study(RunContext& context, const std::vector<Model>& given, const Statistics& statistics) {
    metrics::StudyInfo& study = context.spec.study;
    study.plan = context.splitter.shape();
    study.statistics = statistics;
    study.fixed_folds = context.spec.permutations > 0 && !study.data.classes.empty();
    inference::resolve_statistics(study, context.spec.models);
    study.without_added_folds.clear();
    for (std::size_t model = 0; model < given.size(); ++model) {
        const metrics::ModelDescription& described = context.spec.models[model];
        if (study.plan.added_splits() > context.splitter.size() && !models::is_all_built_in(given[model])) {
            study.without_added_folds.push_back(described.name);
        }
        if (tips_baseline(study, described)) {
            context.models[model] = steady_baseline(given[model], *study.observations);
        }
    }
}

RunContext plan_problem(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options,
                        std::vector<Index> places) {
    check_request(models, plan, options);
    const auto* test = std::get_if<TestSet>(&plan);
    const Dataset all = data::checked_for(data, plan);

    data::Remarks remarks(all.source());
    RunSpec spec;
    spec.permutations = options.permutations;
    spec.explain = options.explain;
    spec.learning_curve = options.learning_curve;
    const std::vector<Model> suited =
        mapped(models, [&](const Model& given) { return suited_to(data, given, options.statistics.metric, remarks); });
    std::vector<Model> adapted;
    for (const Model& given : suited) {
        const Model& model = adapted.emplace_back(adapt_to_data(all, given, remarks));
        spec.models.push_back({model.name(), model.traits().identity, model.output(all.task()),
                               model.traits().quantile_level,
                               foldspan::spec::facts_of(model.spec_tree()).ignores_features});
    }

    spec.places = std::move(places);
    RunContext context{all,
                       {all.observations(), plan, options.statistics.seed, spec.places},
                       std::move(adapted),
                       std::move(spec),
                       {},
                       options.train_scores || options.optimism,
                       options.optimism};
    context.row_numbers.assign(context.spec.places.begin(), context.spec.places.end());
    const resample::Splitter& splitter = context.splitter;
    metrics::StudyInfo& study = context.spec.study;
    study = {.data = data::summarise_data(all, all.matrix().rows - data.matrix().rows),
             .observations = {std::make_shared<Dataset>(all), &all.observations()},
             .custom_metrics = options.metrics,
             .cpu = options.cpu_level,
             .ids = options.explain ? all.source().ids : std::vector<std::string>()};
    study.data.groups = test != nullptr ? data.observations().groups.size() : study.data.groups;
    if (all.gaps() > 0 && !remarks.findings.mended[static_cast<std::size_t>(data::Check::gaps)]) {
        remarks.notices.emplace_back(
            "Missing features are imputed inside each fold, from its training rows, unless a model takes them as they "
            "are.");
    }
    if (test != nullptr && !test->data.source().name.empty()) {
        remarks.notices.push_back(fmt::format("The test set is {}.", in_quotes(test->data.source().name)));
    }
    splitter.report(remarks);
    remarks.stop_if_unclear();
    settle_study(context, models, options.statistics);
    study.plan.summary.unlike_share = unlike_share(all, study);
    for (std::size_t model = 0; model < models.size(); ++model) {
        Settings& own = context.spec.model_settings.emplace_back(model_settings_of(suited, model, all, splitter));
        append(own, model_settings_of(context.spec, model));
    }
    append(remarks.notices, settings_notices(context.spec.model_settings, all));
    study.data.notices = remarks.notices;
    study.warnings = remarks.warnings;
    context.spec.mended = remarks.findings.mended;
    context.spec.settings = settings_of(context);
    context.shared_steps = SharedSteps(context.models);
    const auto custom = std::ranges::find(study.custom_metrics, study.statistics.metric, &Metric::name);
    context.main_metric = custom != study.custom_metrics.end() ? *custom : metric(study.statistics.metric);
    study.custom_metrics = metrics::on_places(options.metrics, context.spec.places);
    return context;
}

}  // namespace foldspan::run
