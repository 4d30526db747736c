#include "run/journal/run_spec.hpp"

#include "inference/plans/extra_splits.hpp"

namespace foldspan::run {
namespace {

/// The settings of format 1, in its order and with their defaults. The first is a constant: entries say for themselves
/// which numerics made them.
const Settings& format_1_defaults() {
    static const Settings defaults{{"numerics version", "1"},
                                   {"CPU level", ""},
                                   {"target", ""},
                                   {"group", ""},
                                   {"rows", ""},
                                   {"features", ""},
                                   {"task", ""},
                                   {"positive class", ""},
                                   {"data checksum", ""},
                                   {"labels checksum", ""},
                                   {"plan", ""},
                                   {"seed", ""},
                                   {"metric", ""},
                                   {"train scores", "off"},
                                   {"custom metrics", ""}};
    return defaults;
}

/// `first`, then the settings of `second` that it lacks.
Settings united(Settings first, const Settings& second) {
    for (const Setting& setting : second) {
        if (!contains(first, setting.name, &Setting::name)) {
            first.push_back(setting);
        }
    }
    return first;
}

bool are_class_indices(const std::vector<double>& values, std::size_t classes) {
    return classes == 0 || std::ranges::all_of(values, [&](double value) {
               return value >= 0 && value < static_cast<double>(classes) && value == std::floor(value);
           });
}

bool are_below(const std::vector<Index>& indices, std::size_t bound) {
    return std::ranges::all_of(indices, [&](Index index) { return index < bound; });
}

bool explaining_fits(const metrics::SplitOutcome& outcome, std::size_t rows) {
    const auto samples_fit = [&](const Explanation& explanation) {
        const Explanation::Samples& samples = explanation.samples;
        return are_below(samples.rows, rows) && std::max(samples.q.size(), samples.t2.size()) <= samples.rows.size();
    };
    const metrics::Refit& refit = outcome.refit;
    return std::ranges::all_of(outcome.explanation, samples_fit) && refit.donors.size() == refit.rows.size() &&
           are_below(refit.rows, rows) && are_below(refit.donors, rows);
}

}  // namespace

std::string value_of(const Settings& settings, const std::string& name) {
    for (const Settings* list : {&settings, &format_1_defaults()}) {
        if (const auto found = std::ranges::find(*list, name, &Setting::name); found != list->end()) {
            return found->value;
        }
    }
    return {};
}

Settings without_metrics(Settings settings) {
    std::erase_if(settings, [](const Setting& setting) {
        return setting.name == main_metric_setting || setting.name == custom_metrics_setting;
    });
    return settings;
}

Settings without_defaults(Settings settings) {
    std::erase_if(settings, [](const Setting& setting) { return setting.value == value_of({}, setting.name); });
    return settings;
}

std::string differences(const Settings& these, const Settings& those) {
    const auto shown = [](const std::string& value) { return value.empty() ? "none" : printable(value); };
    std::vector<std::string> found;
    for (const Setting& setting : united(these, those)) {
        const std::string ours = value_of(these, setting.name);
        const std::string theirs = value_of(those, setting.name);
        if (ours != theirs) {
            found.push_back(fmt::format("{} ({}, not {})", printable(setting.name), shown(ours), shown(theirs)));
        }
    }
    return joined(found, "; ");
}

std::string key_bytes(const Settings& settings) {
    Settings all = united(format_1_defaults(), settings);
    for (Setting& setting : all) {
        setting.value = value_of(settings, setting.name);
    }
    return encoded(all);
}

Settings extent_of(const RunSpec& spec) {
    const std::string identities = joined(mapped(spec.models, [](const auto& model) { return encoded(model); }), "");
    const Statistics& statistics = spec.study.statistics;
    const Subgroups& by = spec.study.observations->by;
    return {{"models", joined(mapped(spec.models, &metrics::ModelDescription::name), " and ")},
            {"model settings", hash_text(identities + encoded(spec.model_settings))},
            {"splits", fmt::format("{}", spec.study.plan.summary.splits)},
            {"permutations", fmt::format("{}", spec.permutations)},
            {"level", fmt::format("{}", statistics.level)},
            {"interval", statistics.interval},
            {"added folds", spec.study.plan.added_splits() > 0 ? std::to_string(spec.study.plan.added_splits()) : ""},
            {"comparison", statistics.compare},
            {"resamples", fmt::format("{}", statistics.resamples)},
            {"equivalence", fmt::format("{}", statistics.equivalence)},
            {"specificity", std::isnan(statistics.specificity) ? "" : fmt::format("{}", statistics.specificity)},
            {"control", statistics.control},
            {"explanation", spec.explain ? "on" : "off"},
            {"learning curve", spec.learning_curve ? "on" : "off"},
            {"only", joined(statistics.only, ",")},
            {"subgroups", by.names.empty() ? "" : hash_text(encoded(by))}};
}

bool is_consistent(const RunSpec& spec) {
    const metrics::StudyInfo& study = spec.study;
    const Observations& seen = *study.observations;
    const std::size_t rows = seen.targets.size();
    const auto fits = [&](const Subgroups& own) {
        return own.of_rows.size() == (own.names.empty() ? 0 : rows) && are_below(own.of_rows, own.names.size());
    };
    const bool observations_fit =
        fits(seen.by) && fits(seen.sites) && (seen.weights.empty() || seen.weights.size() == rows) &&
        seen.units.size() == rows && seen.row_numbers.size() == rows &&
        (seen.times.empty() || seen.times.size() == rows) && (study.ids.empty() || study.ids.size() == rows) &&
        are_below(seen.units, seen.unit_count()) && are_class_indices(seen.targets, seen.classes.size()) &&
        seen.positive < std::max<std::size_t>(seen.classes.size(), 1);
    const bool data_fit = study.data.rows > 0 && study.data.rows <= rows && study.data.classes == seen.classes &&
                          study.data.task == seen.labels().task() &&
                          study.data.class_rows.size() == seen.classes.size();
    const PlanSummary& plan = study.plan.summary;
    const bool plan_fits = plan.kind <= PlanKind::hold_out_by && plan.splits > 0 && plan.added_folds <= rows &&
                           plan.added_repeats <= inference::needed_repeats &&
                           (plan.added_repeats == 0 || plan.added_folds > 1);
    const bool models_fit = std::ranges::all_of(spec.models, [&](const metrics::ModelDescription& model) {
        return model.output <= Output::probabilities_and_sets &&
               (model.output >= Output::scores) == !seen.classes.empty();
    });
    study.data.columns.check(study.data.features);
    const std::size_t problems = spec.problems.names.size();
    const auto is_part = [&](const RunSpec& part) {
        return part.problems.names.empty() && part.models.size() == spec.models.size() && is_consistent(part) &&
               (part.places.empty() || part.places.size() == part.study.observations->targets.size());
    };
    const bool problems_fit =
        std::ranges::all_of(std::array{spec.scan.size(), spec.parts.size(), spec.problems.positions.size()},
                            [&](std::size_t size) { return size == 0 || size == problems; }) &&
        spec.scan.empty() == (spec.problems.kind != "windows") && std::ranges::all_of(spec.parts, is_part);
    return problems_fit && observations_fit && data_fit && spec.model_settings.size() == spec.models.size() &&
           plan_fits && models_fit && !spec.models.empty() && study.cpu <= CpuLevel::avx512;
}

bool is_consistent(const metrics::SplitOutcome& outcome, const RunSpec& spec, std::size_t model) {
    if (!spec.problems.names.empty()) {
        return outcome.parts.size() == spec.parts.size() && outcome.line.size() == (spec.parts.empty() ? 1U : 0U) &&
               std::ranges::equal(outcome.parts, spec.parts, [&](const auto& own, const RunSpec& part) {
                   return is_consistent(own, part, model);
               });
    }
    const metrics::StudyInfo& study = spec.study;
    const Output output = spec.models[model].output;
    const std::size_t classes = study.observations->classes.size();
    const metrics::HeldOut& held_out = outcome.held_out;
    const bool cells_fit = std::ranges::all_of(outcome.confusion, [&](const metrics::ConfusionCell& cell) {
        return cell.truth < classes && cell.predicted < classes;
    });
    return cells_fit && explaining_fits(outcome, study.data.rows) &&
           held_out.predicted.size() == held_out.rows.size() &&
           held_out.outputs.size() == held_out.rows.size() * output_width(output, classes) &&
           are_below(held_out.rows, study.observations->targets.size()) &&
           are_class_indices(held_out.predicted, classes);
}

}  // namespace foldspan::run
