#include "run/corrections.hpp"

#include "base/text.hpp"
#include "data/columns.hpp"
#include "models/compose/pipeline.hpp"
#include "models/core/built_in_step.hpp"

#include <algorithm>

namespace foldspan::run {
namespace {

constexpr std::string_view spectral_axis = "spectral axis";
constexpr std::string_view one_hot_coding = "one-hot columns";

Setting setting_of(std::string_view name, const auto& columns) {
    return {std::string(name), fmt::format("{:016x}", hash_bytes(encoded(columns)))};
}

}  // namespace

Settings corrected_settings(const Model& model, const Dataset& data) {
    const std::vector<Step> steps = models::steps_within(model);
    const auto has_step = [&](models::Reach reach) {
        return std::ranges::any_of(steps, [&](const Step& step) { return models::traits_of(*step).reach == reach; });
    };
    Settings settings;
    const data::Stretches stretches = data::stretches_of(data.columns().get(), data.features().cols);
    if (!data::is_whole(stretches, data.features().cols) && has_step(models::Reach::spectrum)) {
        settings.push_back(setting_of(spectral_axis, stretches));
    }
    const std::vector<Index> one_hot = data::one_hot_columns(data.columns().get());
    if (!one_hot.empty() && has_step(models::Reach::all_but_one_hot)) {
        settings.push_back(setting_of(one_hot_coding, one_hot));
    }
    return settings;
}

std::vector<std::string> column_notices(std::span<const Settings> model_settings, const Dataset& data) {
    const auto any_has = [&](std::string_view name) {
        return std::ranges::any_of(
            model_settings, [&](const Settings& own) { return std::ranges::count(own, name, &Setting::name) > 0; });
    };
    std::vector<std::string> notices;
    if (any_has(spectral_axis)) {
        const data::Stretches stretches = data::stretches_of(data.columns().get(), data.features().cols);
        std::size_t others = data.features().cols;
        for (const std::vector<Index>& stretch : stretches) {
            others -= stretch.size();
        }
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
