#include "base/text.hpp"
#include "inference/methods.hpp"
#include "inference/plans/extra_splits.hpp"
#include "inference/summary/summary.hpp"
#include "inference/test_set/bootstrap.hpp"
#include "metrics/outputs.hpp"

#include <cmath>

namespace foldspan::inference {
namespace {

using Names = std::vector<std::string>;
using enum Method;

bool has_enough_sites(const StudyInfo& study) { return study.plan.summary.splits >= fewest_sites; }

/// The default comes first.
Names plan_intervals(const StudyInfo& study) {
    const PlanSummary& plan = study.plan.summary;
    if (study.plan.partitions) {
        const bool nests = study.can_refit && plan.kind != PlanKind::leave_one_out && plan.folds >= 3;
        return nests ? names_of({adaptive, corrected_t, nested_cv, spread, none})
                     : names_of({adaptive, corrected_t, spread, none});
    }
    switch (plan.kind) {
        case PlanKind::holdout:
            return study.can_refit ? names_of({adaptive, corrected_t, conservative_z, spread, none})
                                   : names_of({adaptive, corrected_t, spread, none});
        case PlanKind::bootstrap:
            return names_of({adaptive, percentile, spread, none});
        case PlanKind::forward:
            return names_of({block_t, spread, none});
        case PlanKind::hold_out_by:
            return has_enough_sites(study) ? Names{std::string(site_t), name_of(spread), name_of(none)}
                                           : names_of({none, spread});
        default:
            return names_of({none, corrected_t, percentile, spread});
    }
}

Names plan_tests(const StudyInfo& study) {
    if (study.plan.partitions || study.plan.summary.kind == PlanKind::holdout) {
        return names_of({adaptive, corrected_t, bayes, paired_t, wilcoxon, none});
    }
    switch (study.plan.summary.kind) {
        case PlanKind::bootstrap:
            return names_of({adaptive, percentile, paired_t, wilcoxon, none});
        case PlanKind::forward:
            return names_of({block_t, paired_t, wilcoxon, none});
        case PlanKind::hold_out_by:
            return has_enough_sites(study) ? Names{std::string(site_t), name_of(wilcoxon), name_of(none)}
                                           : names_of({none});
        default:
            return names_of({none, corrected_t, bayes, percentile, paired_t, wilcoxon});
    }
}

std::string_view what_it_needs(const StudyInfo& study, Method method) {
    if (method != nested_cv && method != conservative_z) {
        return {};
    }
    if (!study.can_refit) {
        return " It refits the models, which predictions alone do not allow.";
    }
    return method == nested_cv
               ? " It needs k-fold cross-validation with 3 folds or more."
               : " It needs repeated holdout, such as Holdout::test_share = 0.1 and Holdout::repeats = 15.";
}

/// Fills in the default, or checks the name that was given.
void choose(const StudyInfo& study, std::string& name, std::string_view what, std::string_view MethodInfo::* role,
            const Names& suitable) {
    if (name.empty()) {
        name = suitable.front();
    }
    if (contains(suitable, name)) {
        return;
    }
    if (method_of(name) != none && (method_info(name).*role).empty()) {
        throw_unknown(what, name, suitable);
    }
    const std::string plan =
        has_one_test_set(study) ? "this one test set" : fmt::format("the {} plan", to_string(study.plan.summary.kind));
    throw_error("the {} {} does not suit {}.{} These do: {}.", what, in_quotes(name), plan,
                what_it_needs(study, method_of(name)), listed(suitable));
}

void check_numbers(const Statistics& statistics) {
    check_level(statistics.level);
    refuse_if(!std::isfinite(statistics.equivalence) || statistics.equivalence < 0,
              "the region of equivalence must be 0 or more, not {}.", statistics.equivalence);
    refuse_if(statistics.resamples < 2 || statistics.resamples > 1'000'000,
              "a bootstrap takes from 2 to 1000000 resamples, not {}.", statistics.resamples);
}

void check_specificity(double specificity, std::size_t classes) {
    refuse_if(!std::isnan(specificity) && (specificity <= 0 || specificity >= 1 || classes != 2),
              "Statistics::specificity is {}, but {}.", specificity,
              classes != 2 ? "it is for two classes. Leave it out" : "must lie between 0 and 1, such as 0.9");
}

void check_metrics(const StudyInfo& study, std::span<const ModelDescription> models) {
    Names taken;
    for (const Metric& custom : study.custom_metrics) {
        refuse_if(custom.name.empty() || contains(taken, custom.name),
                  "a metric cannot be named {}: each needs a name of its own.", in_quotes(custom.name));
        refuse_if(custom.score && !custom.uses_weights && !study.observations->relative_weights.empty(),
                  "the metric {} takes no weights. Leave out the weights or the metric, or let it take them and set "
                  "Metric::uses_weights.",
                  in_quotes(custom.name));
        taken.push_back(custom.name);
    }
    const Measure main = main_measure(study);
    for (const ModelDescription& model : models) {
        const std::string_view why = main.info != nullptr ? metrics::why_unavailable(*main.info, model.output) : "";
        refuse_if(!why.empty(), "{} cannot be judged by {}, which {}. Choose another metric, or another model.",
                  in_quotes(model.name), main.name, why);
    }
}

void resolve_only(StudyInfo& study) {
    const std::size_t classes = study.observations->classes.size();
    for (std::string& name : study.statistics.only) {
        if (contains(study.custom_metrics, name, &Metric::name)) {
            continue;
        }
        name = metric(name).name;
        refuse_if(!metrics::applies(*metrics::find_metric(name), classes, metrics::fullest_output(classes)),
                  "{} does not apply to this target. Leave it out of Statistics::only.", in_quotes(name));
    }
}

}  // namespace

void resolve_statistics(StudyInfo& study, std::span<const ModelDescription> models) {
    Statistics& statistics = study.statistics;
    check_numbers(statistics);
    if (statistics.metric.empty()) {
        const std::size_t classes = study.observations->classes.size();
        const bool ranks = classes == 2 && method_of(statistics.compare) == delong && has_one_test_set(study);
        statistics.metric = ranks ? "auc" : metrics::default_metric(study.observations->labels().task());
    } else if (!contains(study.custom_metrics, statistics.metric, &Metric::name)) {
        statistics.metric = metrics::usual_name(statistics.metric);
    }
    resolve_only(study);
    check_control(statistics.control, mapped(models, &ModelDescription::name));
    check_specificity(statistics.specificity, study.observations->classes.size());
    check_metrics(study, models);
    if (statistics.interval.empty()) {
        choose_added_folds(study);
    }
    const bool one_set = has_one_test_set(study);
    choose(study, statistics.interval, "interval", &MethodInfo::as_interval,
           one_set ? test_set_intervals(study, models) : plan_intervals(study));
    choose(study, statistics.compare, "test", &MethodInfo::as_test,
           one_set ? test_set_tests(study, models) : plan_tests(study));
}

}  // namespace foldspan::inference
