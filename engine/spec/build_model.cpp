#include "spec/build_model.hpp"

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "models/compose/threshold.hpp"
#include "models/compose/tuned.hpp"
#include "models/core/built_in_step.hpp"
#include "spec/common_settings.hpp"
#include "spec/grid_axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace foldspan::spec {
namespace {

using Entries = std::span<const std::shared_ptr<const RegistryEntry>>;

constexpr std::size_t most_drawn_from = 1'000'000'000;

/// A step or a model, with the values of all its parameters.
struct Stage {
    const RegistryEntry* entry = nullptr;  ///< Null for no step.
    std::vector<Axis> axes{};
    std::string prefix{};  ///< Tells its parameters from those of other stages, where choices are reported.
    std::string label{models::no_step};  ///< Tells it from the other options of a choice.

    /// Stops growing once it is past any limit.
    [[nodiscard]] std::size_t size() const {
        std::size_t product = 1;
        for (const Axis& axis : axes) {
            product = std::min(product * axis.size(), most_drawn_from + 1);
        }
        return product;
    }
};

/// The options for one place in a spec. Without a choice, there is one.
using Slot = std::vector<Stage>;

std::size_t size_of(const Slot& slot) {
    std::size_t size = 0;
    for (const Stage& stage : slot) {
        size += stage.size();
    }
    return std::min(size, most_drawn_from + 1);
}

std::vector<std::string> names_of(Entries entries, bool models) {
    std::vector<std::string> names;
    for (const auto& entry : entries) {
        if (static_cast<bool>(entry->make_model) == models) {
            names.push_back(entry->name);
        }
    }
    return names;
}

const RegistryEntry& find_entry(Entries entries, const std::string& name, bool is_last) {
    const auto found = std::ranges::find_if(entries, [&](const auto& entry) { return entry->name == name; });
    if (found == entries.end()) {
        if (const std::string lowered = lower_case(name);
            lowered == "opls" || lowered == "oplsda" || lowered == "opls-da") {
            throw Error(
                fmt::format("OPLS predicts exactly as PLS with as many components in all, so use {}. With "
                            "Options::explain, the result holds the predictive and the orthogonal components",
                            lowered == "opls" ? "pls" : "plsda"));
        }
        throw_unknown(is_last ? "model" : "step", name, names_of(entries, is_last));
    }
    if (is_last && !(*found)->make_model) {
        throw Error(fmt::format("{} is a step, and a model must follow it after '|'. Valid models: {}.", name,
                                listed(names_of(entries, true))));
    }
    if (!is_last && !(*found)->make_step) {
        throw Error(fmt::format("{} is a model, so it must come last. Valid steps: {}.", name,
                                listed(names_of(entries, false))));
    }
    return **found;
}

void check_setting_names(const StageText& text, const RegistryEntry& entry) {
    std::vector<std::string> valid;
    valid.reserve(entry.parameters.size());
    for (const Parameter& parameter : entry.parameters) {
        valid.push_back(parameter.name);
    }
    for (const SettingText& setting : text.settings) {
        if (valid.empty()) {
            throw Error(fmt::format("{} takes no parameters. Leave out {}", entry.name, in_quotes(setting.name)));
        }
        if (std::ranges::find(valid, setting.name) == valid.end()) {
            if (entry.make_model) {
                valid.insert(valid.end(), {"threshold", "draws"});
            }
            throw_unknown(entry.name + " parameter", setting.name, valid);
        }
        if (std::ranges::count(text.settings, setting.name, &SettingText::name) > 1) {
            throw Error(fmt::format("{0} is given twice. To try several values, write {0}=[a,b]", setting.name));
        }
    }
}

/// The entry's alternative parameters that are not in use.
std::vector<std::string> unused_alternatives(const StageText& text, const RegistryEntry& entry) {
    std::vector<std::string> unused;
    for (const std::vector<std::string>& choices : entry.alternatives) {
        std::vector<std::string> others = choices;
        const std::size_t given = std::erase_if(others, [&](const std::string& name) {
            return std::ranges::count(text.settings, name, &SettingText::name) > 0;
        });
        if (given > 1) {
            throw Error(fmt::format("{} takes only one of {}", entry.name, listed(choices)));
        }
        unused.insert(unused.end(), others.begin() + (given == 0 ? 1 : 0), others.end());
    }
    return unused;
}

std::vector<Axis> axes_of(const StageText& text, const RegistryEntry& entry) {
    check_setting_names(text, entry);
    const std::vector<std::string> unused = unused_alternatives(text, entry);
    std::vector<Axis> axes;
    for (const Parameter& parameter : entry.parameters) {
        const auto setting = std::ranges::find(text.settings, parameter.name, &SettingText::name);
        if (setting != text.settings.end()) {
            axes.emplace_back(parameter, setting->values);
        } else if (std::ranges::find(unused, parameter.name) != unused.end()) {
            continue;
        } else if (parameter.default_value.empty()) {
            throw Error(fmt::format("{0} needs a value for {1}. Write {0}({1}=VALUE)", entry.name, parameter.name));
        } else {
            axes.emplace_back(parameter, read_values(parameter.default_value));
        }
    }
    for (const auto& [setting, meaningless] : entry.unused_with) {
        const auto is_set = [&wanted = setting](const Axis& axis) { return axis.name() + "=" + axis.text() == wanted; };
        if (std::ranges::any_of(axes, is_set)) {
            std::erase_if(
                axes, [&names = meaningless](const Axis& axis) { return std::ranges::count(names, axis.name()) > 0; });
        }
    }
    return axes;
}

/// The name, with the settings that were typed.
std::string label_of(const StageText& text, const std::vector<Axis>& axes) {
    SpecTree tree{text.name};
    for (const Axis& axis : axes) {
        if (std::ranges::count(text.settings, axis.name(), &SettingText::name) > 0) {
            tree.parameters.emplace_back(axis.name(), axis.text());
        }
    }
    return models::identity_of(tree);
}

std::vector<Slot> resolve(const std::vector<StageText>& texts, Entries entries) {
    std::vector<Slot> slots;
    std::map<std::string, int> uses;
    for (const StageText& whole : texts) {
        Slot& slot = slots.emplace_back();
        const bool is_last = slots.size() == texts.size();
        for (const StageText& text : whole.options.empty() ? std::span(&whole, 1) : whole.options) {
            if (!whole.options.empty() && text.name == models::no_step && text.settings.empty()) {
                // Earlier options win ties, and no step is the simplest.
                slot.emplace(slot.begin());
                continue;
            }
            const RegistryEntry& entry = find_entry(entries, text.name, is_last);
            const int use = ++uses[entry.name];
            const std::string prefix = entry.name + (use > 1 ? fmt::format("#{}.", use) : ".");
            Stage& stage = slot.emplace_back(Stage{&entry, axes_of(text, entry), is_last ? "" : prefix});
            stage.label = label_of(text, stage.axes);
        }
    }
    return slots;
}

std::size_t grid_size(const std::vector<Slot>& slots, bool is_drawn_from) {
    const std::size_t most = is_drawn_from ? most_drawn_from : most_candidates;
    std::size_t size = 1;
    for (const Slot& slot : slots) {
        size *= size_of(slot);
        if (size > most) {
            throw Error(fmt::format(
                "its lists and ranges make more than {} combinations to try. Shorten them, or try only some by "
                "giving the model draws=50. Mind that most models tune themselves unless given one value",
                most));
        }
    }
    return size;
}

/// The places of the combinations to try, rising. A draw is the same in every run, so the identity need not name it.
std::set<std::size_t> grid_points(std::size_t size, std::optional<std::size_t> draws) {
    std::set<std::size_t> points;
    Random random(0, "grid");
    for (std::size_t last = size - std::min(draws.value_or(size), size); last < size; ++last) {
        if (!points.insert(random.below(static_cast<std::uint32_t>(last + 1))).second) {
            points.insert(last);
        }
    }
    return points;
}

void add_steps(const Stage& stage, std::map<std::string, std::string> values, std::vector<Step>& steps) {
    const auto nested = std::ranges::find(stage.axes, stage.entry->nested_in, &Axis::name);
    if (nested == stage.axes.end() || nested->size() == 1) {
        steps.push_back(stage.entry->make_step(Arguments(std::move(values))));
        return;
    }
    const std::size_t wanted = Arguments(values).count(nested->name());
    values[nested->name()] = nested->text(nested->size() - 1);
    steps.push_back(stage.entry->make_step(Arguments(std::move(values))));
    steps.push_back(models::first_columns(wanted));
}

Model finish_pipeline(std::vector<Step> steps, const RegistryEntry& entry, const Arguments& given) {
    Model model = pipeline(std::move(steps), entry.make_model(given));
    if (entry.offers_softmax && given.flag("probability")) {
        return with_probabilities(model, {.balance = given.flag("balance")});
    }
    return model;
}

/// The values at point `index` of a stage's grid. Those that vary are added to `choices`.
std::map<std::string, std::string> values_at(const Stage& stage, std::size_t index, std::vector<Choice>& choices) {
    std::map<std::string, std::string> values;
    std::size_t size = stage.size();
    for (const Axis& axis : stage.axes) {
        size /= axis.size();
        const std::size_t position = index / size % axis.size();
        values[axis.name()] = axis.text(position);
        if (axis.size() > 1) {
            choices.push_back({stage.prefix + axis.name(), axis.text(position), axis.on_edge(position)});
        }
    }
    return values;
}

/// Point `index` of a grid of `size` points. The last parameter runs fastest, so earlier ones decide ties first.
Candidate candidate_at(const std::vector<Slot>& slots, std::size_t index, std::size_t size) {
    std::vector<Step> steps;
    std::vector<Choice> choices;
    std::map<std::string, std::string> values;
    for (std::size_t place = 0; place < slots.size(); ++place) {
        size /= size_of(slots[place]);
        std::size_t point = index / size % size_of(slots[place]);
        auto stage = slots[place].begin();
        for (; point >= stage->size(); ++stage) {
            point -= stage->size();
        }
        if (slots[place].size() > 1) {
            choices.push_back({fmt::format("step{}", place + 1), stage->label});
        }
        values = values_at(*stage, point, choices);
        if (stage->entry != nullptr && stage->entry->make_step) {
            add_steps(*stage, values, steps);
        }
    }
    return {finish_pipeline(std::move(steps), *slots.back().front().entry, Arguments(std::move(values))),
            std::move(choices)};
}

/// The stage with every default spelled out.
SpecTree tree_of(const Stage& stage) {
    if (stage.entry == nullptr) {
        return {stage.label};
    }
    SpecTree tree{stage.entry->name};
    for (const Axis& axis : stage.axes) {
        const auto& parameter = *std::ranges::find(stage.entry->parameters, axis.name(), &Parameter::name);
        if (axis.text() != parameter.default_value ||
            std::ranges::count(stage.entry->named_only_if_set, axis.name()) == 0) {
            tree.parameters.emplace_back(axis.name(), axis.text());
        }
    }
    return tree;
}

std::vector<SpecTree> trees_of(const std::vector<Slot>& slots) {
    std::vector<SpecTree> trees;
    for (const Slot& slot : slots) {
        SpecTree choice{std::string(models::choice_node), {models::setting("of", slot.size())}};
        std::ranges::transform(slot, std::back_inserter(choice.children), tree_of);
        if (slot.size() > 1 || slot.front().entry != nullptr) {
            trees.push_back(slot.size() > 1 ? choice : choice.children.front());
        }
    }
    return trees;
}

/// Other people's code can change under one name, so its origin and what it calls itself enter the identity.
std::string fingerprint(const std::vector<Slot>& slots, const Model& model) {
    std::string origins;
    for (const Slot& slot : slots) {
        for (const Stage& stage : slot) {
            origins += stage.entry != nullptr ? stage.entry->origin : "";
        }
    }
    if (origins.empty()) {
        return {};
    }
    Checksum checksum;
    checksum.add(origins);
    checksum.add(model.traits().identity);
    return checksum.text();
}

}  // namespace

Model build_model(const std::vector<StageText>& stages, Entries entries, const TuningOptions& tuning) {
    std::vector<StageText> texts = stages;
    const auto last = std::ranges::find(entries, texts.back().name, &RegistryEntry::name);
    const CommonSettings common =
        last != entries.end() ? take_common_settings(texts.back(), (*last)->parameters) : CommonSettings();
    const std::vector<Slot> resolved = resolve(texts, entries);
    const std::size_t size = grid_size(resolved, common.draws.has_value());
    std::vector<Candidate> candidates;
    for (const std::size_t index : grid_points(size, common.draws)) {
        Model& candidate = candidates.emplace_back(candidate_at(resolved, index, size)).model;
        if (common.has_threshold) {
            candidate = models::with_threshold(candidate, common.threshold, tuning.folds);
        }
    }
    const Model model = size == 1 ? candidates.front().model : tuned(std::move(candidates), tuning);
    std::vector<SpecTree> trees = trees_of(resolved);
    std::ranges::copy(common.parameters(), std::back_inserter(trees.back().parameters));
    if (const std::string checksum = fingerprint(resolved, model); !checksum.empty()) {
        trees.back() = models::join(models::checksum_joint, {trees.back(), {checksum}});
    }
    SpecTree tree = models::join(models::pipeline_joint, std::move(trees));
    if ((size > 1 || (common.has_threshold && !common.threshold)) &&
        models::settings_of(tuning) != models::settings_of({})) {
        tree = models::join(models::intervals_joint,
                            {std::move(tree), {std::string(models::tuning_node), models::settings_of(tuning)}});
    }
    return model.with_spec_tree(std::move(tree));
}

}  // namespace foldspan::spec
