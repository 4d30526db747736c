#include "spec/build_model.hpp"

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "models/compose/adjusted.hpp"
#include "models/compose/tuned.hpp"
#include "models/core/built_in_step.hpp"
#include "spec/grid_axis.hpp"

#include <cmath>
#include <set>
#include <utility>

namespace foldspan::spec {
namespace {

/// What a spec may ask of any model, a caller's too.
struct CommonSettings {
    bool has_threshold = false;
    std::optional<double> threshold{};         ///< Unset if it is tuned.
    std::optional<std::size_t> draws{};        ///< How many of the grid's combinations to try.
    decltype(SpecTree::parameters) spelled{};  ///< Those that are given, for the identity.
};

/// The one value of a setting, which is taken out. Empty if it has several, or is given twice.
std::optional<std::string> take(StageText& model, std::span<const models::Declaration> own, const std::string& name) {
    const auto found = std::ranges::find(model.settings, name, &SettingText::name);
    if (found == model.settings.end() || contains(own, name, &Parameter::name)) {
        return std::nullopt;
    }
    const std::string value =
        found->values.size() == 1 && !found->values.front().last ? found->values.front().first : "";
    return std::erase_if(model.settings, [&](const SettingText& setting) { return setting.name == name; }) == 1 ? value
                                                                                                                : "";
}

/// Takes the common settings out of `model`, but for any that it has as its `own`. Throws Error for a bad value.
CommonSettings take_common_settings(StageText& model, std::span<const models::Declaration> own) {
    CommonSettings settings;
    if (const auto text = take(model, own, "threshold")) {
        settings = {true, to_number(*text)};
        refuse_if(!settings.threshold && *text != "tuned",
                  "threshold takes one number, as in threshold=0.1, or is chosen by threshold=tuned");
        settings.spelled.emplace_back("threshold", settings.threshold ? fmt::format("{}", *settings.threshold) : *text);
    }
    if (const auto text = take(model, own, "draws")) {
        const double draws = to_number(*text).value_or(0);
        refuse_if(draws < 1 || draws > most_candidates || draws != std::floor(draws),
                  "draws takes one whole number from 1 to {}, as in draws=50", most_candidates);
        settings.draws = static_cast<std::size_t>(draws);
        settings.spelled.push_back(models::setting("draws", *settings.draws));
    }
    return settings;
}

using models::Declaration;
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

std::size_t size_of(const Slot& slot) { return std::min(sum_over(slot, &Stage::size), most_drawn_from + 1); }

std::vector<std::string> names_of(Entries entries, bool models) {
    const auto is_of_kind = [&](Index i) { return static_cast<bool>(entries[i]->make_model) == models; };
    return mapped(indices_where(entries.size(), is_of_kind), [&](Index i) { return entries[i]->name; });
}

const RegistryEntry& find_entry(Entries entries, const std::string& name, bool is_last) {
    const auto found = std::ranges::find_if(entries, [&](const auto& entry) { return entry->name == name; });
    if (found == entries.end()) {
        if (const std::string lowered = lower_case(name);
            lowered == "opls" || lowered == "oplsda" || lowered == "opls-da") {
            throw_error(
                "OPLS predicts exactly as PLS with as many components in all, so use {}. With Options::explain, the "
                "result holds the predictive and the orthogonal components",
                lowered == "opls" ? "pls" : "plsda");
        }
        throw_unknown(is_last ? "model" : "step", name, names_of(entries, is_last));
    }
    if (is_last ? !(*found)->make_model : !(*found)->make_step) {
        throw_error("{} is a {}. Valid {}: {}.", name,
                    is_last ? "step, and a model must follow it after '|'" : "model, so it must come last",
                    is_last ? "models" : "steps", listed(names_of(entries, is_last)));
    }
    return **found;
}

void check_setting_names(const StageText& text, const RegistryEntry& entry) {
    std::vector<std::string> valid = mapped(entry.parameters, &Parameter::name);
    for (const SettingText& setting : text.settings) {
        refuse_if(valid.empty(), "{} takes no parameters. Leave out {}", entry.name, in_quotes(setting.name));
        if (!contains(valid, setting.name)) {
            if (entry.make_model) {
                valid.insert(valid.end(), {"threshold", "draws"});
            }
            throw_unknown(entry.name + " parameter", setting.name, valid);
        }
        refuse_if(std::ranges::count(text.settings, setting.name, &SettingText::name) > 1,
                  "{0} is given twice. To try several values, write {0}=[a,b]", setting.name);
    }
}

bool is_given(const StageText& text, const std::string& name) {
    return contains(text.settings, name, &SettingText::name);
}

std::vector<Axis> axes_of(const StageText& text, const RegistryEntry& entry) {
    check_setting_names(text, entry);
    std::vector<Axis> axes;
    for (const Declaration& parameter : entry.parameters) {
        const auto stand_in = std::ranges::find(entry.parameters, parameter.name, &Declaration::replaced);
        const bool is_replaced = stand_in != entry.parameters.end() && is_given(text, stand_in->name);
        if (is_given(text, parameter.name) && is_replaced) {
            throw_error("{} takes only one of {} and {}", entry.name, parameter.name, stand_in->name);
        }
        if (is_given(text, parameter.name)) {
            axes.emplace_back(parameter, std::ranges::find(text.settings, parameter.name, &SettingText::name)->values);
        } else if (is_replaced || !parameter.replaced.empty()) {
            continue;
        } else if (parameter.default_value.empty()) {
            throw_error("{0} needs a value for {1}. Write {0}({1}=VALUE)", entry.name, parameter.name);
        } else {
            const auto& [other, value] = parameter.other_default;
            axes.emplace_back(parameter, read_values(is_given(text, other) ? value : parameter.default_value));
        }
        const auto rules_out = [&](const Axis& other) {
            return other.size() == 1 && parameter.condition.starts_with(other.name() + "=") &&
                   parameter.condition != other.name() + "=" + other.text();
        };
        if (std::ranges::any_of(axes, rules_out)) {
            axes.pop_back();
        }
    }
    return axes;
}

Stage stage_of(const StageText& text, const RegistryEntry& entry, std::string prefix) {
    const std::vector<Axis> axes = axes_of(text, entry);
    SpecTree typed{text.name};
    for (const Axis& axis : axes) {
        if (is_given(text, axis.name())) {
            typed.parameters.emplace_back(axis.name(), axis.text());
        }
    }
    return {&entry, axes, std::move(prefix), models::identity_of(typed)};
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
            slot.push_back(stage_of(text, entry, is_last ? "" : prefix));
        }
    }
    return slots;
}

std::size_t grid_size(const std::vector<Slot>& slots, bool is_drawn_from) {
    const std::size_t most = is_drawn_from ? most_drawn_from : most_candidates;
    std::size_t size = 1;
    for (const Slot& slot : slots) {
        size *= size_of(slot);
        refuse_if(size > most,
                  "its lists and ranges make more than {} combinations to try. Shorten them, or try only some by "
                  "giving the model draws=50. Mind that most models tune themselves unless given one value",
                  most);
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

using Values = std::map<std::string, std::string>;

/// The name with these values, in the order of their declarations, and without the optional ones at their defaults.
SpecTree tree_of(const RegistryEntry& entry, const Values& values) {
    SpecTree tree{entry.name};
    for (const Declaration& parameter : entry.parameters) {
        const auto value = values.find(parameter.name);
        if (value != values.end() && !(parameter.is_optional && value->second == parameter.default_value)) {
            tree.parameters.emplace_back(*value);
        }
    }
    return tree;
}

void add_steps(const Stage& stage, Values values, std::vector<Step>& steps) {
    const auto nested = std::ranges::find(stage.axes, stage.entry->nested_in, &Axis::name);
    const bool nests = nested != stage.axes.end() && nested->size() > 1;
    const std::string wanted = nests ? std::exchange(values[nested->name()], nested->text(nested->size() - 1)) : "";
    steps.push_back(stage.entry->make_step({Arguments(values), tree_of(*stage.entry, values)}));
    if (nests) {
        steps.push_back(models::first_columns(to_count(wanted).value()));
    }
}

Model finish_pipeline(std::vector<Step> steps, const RegistryEntry& entry, Values values) {
    const Arguments given(values);
    // A caller's model reads a parameter of that name itself.
    const bool has_softmax = entry.origin.empty() && values.erase("probability") > 0 && given.flag("probability");
    Model model = pipeline(std::move(steps), entry.make_model({given, tree_of(entry, values)}));
    return has_softmax ? with_probabilities(model, {.balance = given.flag("balance")}) : model;
}

/// The values at point `index` of a stage's grid. Those that vary are added to `choices`, and the ends of the first
/// grid that they lie beyond to `ends`.
Values values_at(const Stage& stage, std::size_t index, std::vector<Choice>& choices, std::vector<Choice>& ends) {
    Values values;
    std::size_t size = stage.size();
    for (const Axis& axis : stage.axes) {
        size /= axis.size();
        const std::size_t position = index / size % axis.size();
        values[axis.name()] = axis.text(position);
        if (axis.size() > 1) {
            choices.push_back({stage.prefix + axis.name(), axis.text(position), axis.on_edge(position)});
        }
        if (const auto end = axis.end_before(position)) {
            ends.push_back({stage.prefix + axis.name(), axis.text(*end)});
        }
    }
    return values;
}

/// Point `index` of a grid of `size` points. The last parameter runs fastest, so earlier ones decide ties first.
Candidate candidate_at(const std::vector<Slot>& slots, std::size_t index, std::size_t size, std::vector<Choice>& ends) {
    std::vector<Step> steps;
    std::vector<Choice> choices;
    Values values;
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
        values = values_at(*stage, point, choices, ends);
        if (stage->entry != nullptr && stage->entry->make_step) {
            add_steps(*stage, values, steps);
        }
    }
    return {finish_pipeline(std::move(steps), *slots.back().front().entry, std::move(values)), std::move(choices)};
}

/// Lets the built-in grids of the model go on, and says what kind of grid the spec has.
models::GridKind widen(std::vector<Slot>& slots, const StageText& text, bool may_go_on) {
    Stage& model = slots.back().front();
    models::GridKind kind{.is_bare = slots.size() == 1 && model.entry->origin.empty()};
    for (Axis& axis : model.axes) {
        const Declaration& parameter = *std::ranges::find(model.entry->parameters, axis.name(), &Parameter::name);
        const bool is_typed = is_given(text, axis.name());
        kind.is_bare = kind.is_bare && (!is_typed || parameter.kind == Parameter::Kind::flag ||
                                        parameter.kind == Parameter::Kind::word);
        if (parameter.further.empty() || !may_go_on) {
            continue;
        }
        if (!is_typed) {
            axis.go_on();
        } else if (axis.text() == Axis(parameter, read_values(parameter.default_value)).text()) {
            kind.spells_built_in = true;
        }
    }
    return kind;
}

/// The stage with every default spelled out.
SpecTree spelled_out(const Stage& stage) {
    Values values;
    for (const Axis& axis : stage.axes) {
        values[axis.name()] = axis.text();
    }
    return stage.entry != nullptr ? tree_of(*stage.entry, values) : SpecTree{stage.label};
}

std::vector<SpecTree> trees_of(const std::vector<Slot>& slots) {
    std::vector<SpecTree> trees;
    for (const Slot& slot : slots) {
        SpecTree choice{std::string(models::choice_node), {models::setting("of", slot.size())}};
        std::ranges::transform(slot, std::back_inserter(choice.children), spelled_out);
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
    std::vector<Slot> wide = resolved;
    models::GridKind kind = widen(wide, texts.back(), !common.draws);
    const std::size_t wide_size = grid_size(wide, true);
    std::vector<Candidate> candidates;
    for (const std::size_t index : grid_points(wide_size, common.draws)) {
        Model& candidate =
            candidates.emplace_back(candidate_at(wide, index, wide_size, kind.ends.emplace_back())).model;
        if (common.has_threshold) {
            candidate = models::with_threshold(candidate, common.threshold, tuning.folds);
        }
    }
    const Model model =
        size == 1 ? candidates.front().model : models::tuned(std::move(candidates), tuning, std::move(kind));
    std::vector<SpecTree> trees = trees_of(resolved);
    append(trees.back().parameters, common.spelled);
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
