#include "run/model_settings.hpp"

#include "data/columns.hpp"
#include "data/inspection.hpp"
#include "data/profile.hpp"
#include "metrics/measure.hpp"
#include "models/compose/pipeline.hpp"
#include "models/compose/tuned.hpp"
#include "models/core/built_in_step.hpp"
#include "resample/draws.hpp"
#include "run/adapt.hpp"
#include "spec/identity.hpp"

namespace foldspan::run {
namespace {

constexpr std::string_view spectral_axis = "spectral axis";
constexpr std::string_view one_hot_coding = "one-hot columns";

// The settings that concern only permutations.
constexpr std::string_view mixed_groups = "groups with several targets";
constexpr std::string_view pooled_rmse = "pooling of squared errors";

Setting setting_of(std::string_view name, const auto& columns) {
    return {std::string(name), hash_text(encoded(columns))};
}

bool seeks_neighbours(const SpecTree& tree) {
    const auto imputes_so = [](const auto& setting) {
        return setting.first == "method" && setting.second.find("knn") != std::string::npos;
    };
    return tree.name == "knn" || std::ranges::any_of(tree.parameters, imputes_so) ||
           std::ranges::any_of(tree.children, seeks_neighbours);
}

}  // namespace

Settings revisions_of(std::span<const models::Descriptor* const> parts) {
    Settings settings;
    for (const models::Descriptor* part : parts) {
        if (part->revision > 0) {
            add_once(settings, {"revision of " + part->name, std::to_string(part->revision)});
        }
    }
    return settings;
}

Settings model_settings_of(std::span<const Model> models, std::size_t place, const Dataset& data,
                           const resample::Splitter& splitter) {
    const Model& model = models[place];
    const std::vector<Step> steps = models::steps_within(model);
    const auto has_step = [&](models::Reach reach) {
        return std::ranges::any_of(steps, [&](const Step& step) { return models::traits_of(*step).reach == reach; });
    };
    Settings settings = revisions_of(spec::facts_of(model.spec_tree()).parts);
    const data::Stretches stretches = data::stretches_of(data.columns().get(), data.matrix().cols);
    if (!data::is_whole(stretches, data.matrix().cols - data.columns()->covariates) &&
        has_step(models::Reach::spectrum)) {
        settings.push_back(setting_of(spectral_axis, stretches));
    }
    const std::vector<Index> one_hot = data::one_hot_columns(data.columns().get());
    if (!one_hot.empty() && has_step(models::Reach::all_but_one_hot)) {
        settings.push_back(setting_of(one_hot_coding, one_hot));
    }
    if (has_step(models::Reach::measurements)) {
        settings.push_back(
            setting_of("normalised columns", data::measured_columns(data.columns().get(), data.matrix().cols)));
    }
    if (has_step(models::Reach::span_of_axis) && data.columns()) {
        settings.push_back(setting_of("positions on the axis", data.columns()->positions));
    }
    const Labels& labels = splitter.labels();
    if (models::has_inner_folds(model) && splitter.shape().summary.kind == PlanKind::custom && !labels.times.empty()) {
        settings.push_back(setting_of("order of time", labels.gap));
    }
    if (models::has_inner_folds(model) && data.gaps() > 0 && !model.traits().accepts_gaps) {
        settings.push_back(setting_of("missing values in inner folds", data.gaps()));
    }
    if (seeks_neighbours(model.spec_tree()) && data::has_tied_distances(data::features_of(data))) {
        settings.push_back({"ties among neighbours", "shared"});
    }
    if (const models::GridKind* grid = models::grid_kind_of(model); grid != nullptr && grid->spells_built_in) {
        settings.push_back(typed_grid);
    }
    // Nothing says that two of a caller's models with one identity are the same.
    const auto namesakes = std::ranges::count_if(
        models.first(place), [&](const Model& other) { return other.spec_tree() == model.spec_tree(); });
    if (namesakes > 0 && !models::is_all_built_in(model)) {
        settings.push_back({"earlier models of this identity", std::to_string(namesakes)});
    }
    return settings;
}

Settings model_settings_of(const RunSpec& spec, std::size_t model) {
    const metrics::StudyInfo& study = spec.study;
    Settings settings;
    if (tips_baseline(study, spec.models[model])) {
        settings.push_back(setting_of("balance of the classes", study.data.class_rows));
    }
    if (spec.permutations == 0) {
        return settings;
    }
    if (const resample::PermutationScheme scheme(study.observations->labels(), study.data.rows);
        !scheme.within_units && !scheme.mixed_units.empty()) {
        settings.push_back(setting_of(mixed_groups, scheme.mixed_units));
    }
    if (study.plan.has_single_draws() && metrics::main_measure(study).is(metrics::MetricId::rmse)) {
        settings.push_back(setting_of(pooled_rmse, study.plan.summary.splits));
    }
    return settings;
}

Settings settings_for(TaskKind kind, Settings settings) {
    std::erase_if(settings, [&](const Setting& setting) {
        return kind != TaskKind::permutations && kind != TaskKind::problems &&
               (setting.name == mixed_groups || setting.name == pooled_rmse);
    });
    return settings;
}

Settings ignored_settings(const RunSpec& spec, std::size_t model) {
    Settings settings = model_settings_of(spec, model);
    std::erase_if(settings, [&](const Setting& setting) { return contains(spec.model_settings[model], setting); });
    return settings;
}

bool may_be_wrong(const RunSpec& spec, std::size_t model, std::uint32_t numerics) {
    const spec::ModelFacts facts = spec::facts_of(spec::read_identity(spec.models[model].identity));
    const auto has_part = [&](std::string_view name) { return contains(facts.names, name); };
    const bool is_of_0_1 =
        numerics == 1 && (std::ranges::any_of(std::array{"snv", "msc", "savgol", "log", "impute"}, has_part) ||
                          spec.study.plan.summary.kind == PlanKind::custom);
    return !facts.ignores_features &&
           (is_of_0_1 || (numerics <= 2 && (seeks_neighbours(facts.tree) || has_part("impute"))));
}

std::vector<std::string> settings_notices(std::span<const Settings> model_settings, const Dataset& data) {
    const auto any_has = [&](std::string_view name) {
        return std::ranges::any_of(model_settings,
                                   [&](const Settings& own) { return contains(own, name, &Setting::name); });
    };
    std::vector<std::string> notices;
    if (any_has(spectral_axis)) {
        const data::Stretches stretches = data::stretches_of(data.columns().get(), data.matrix().cols);
        const std::size_t others = data.matrix().cols - sum_over(stretches, &std::vector<Index>::size);
        const std::vector<double>& positions = data.columns()->positions;
        notices.push_back(
            fmt::format("Spectral steps follow the axis from {} to {}{}{}.", positions[stretches.front().front()],
                        positions[stretches.back().back()],
                        stretches.size() > 1 ? fmt::format(", which is cut into {} stretches", stretches.size()) : "",
                        others > 0 ? ", and pass " + counted(others, "other column") + " through" : ""));
    }
    if (any_has(one_hot_coding)) {
        notices.emplace_back("One-hot columns pass through log unchanged.");
    }
    return notices;
}

}  // namespace foldspan::run
