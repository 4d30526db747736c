#include "cli/flags/model_flags.hpp"

#include "base/text.hpp"

namespace foldspan::cli {
namespace {

TuningRule parse_rule(const std::string& text) {
    if (text != "best" && text != "one-se") {
        throw_unknown("--rule", text, {"best", "one-se"});
    }
    return text == "best" ? TuningRule::best : TuningRule::one_se;
}

}  // namespace

void ModelFlags::declare(Flags& flags) {
    std::string models;
    std::string steps;
    for (const RegisteredName& entry : Registry().entries()) {
        std::string& names = entry.is_model ? models : steps;
        names.append(names.empty() ? "" : ", ").append(entry.name);
    }
    flags.heading("Models");
    flags.texts("--model", "SPEC", specs_,
                "Steps joined by |, the model last, as in 'snv | plsda(components=1..15)'; a list or a range is tuned. "
                "Models: " +
                    models + ". Steps: " + steps);
    flags.count("--inner-folds", "K", tuning_.folds, "The folds that tuning scores each value on (5)");
    flags.custom(
        "--rule", "RULE", [this](const std::string& text) { tuning_.rule = parse_rule(text); },
        "What tuning picks: best (default), or one-se for the simplest within a standard error of it");
    flags.texts("--plugin", "LIB", plugins_, "A shared library that adds models or steps");
}

Registry ModelFlags::registry() const {
    Registry names;
    names.set_tuning(tuning_);
    for (const std::string& plugin : plugins_) {
        names.load_plugin(plugin);
    }
    return names;
}

std::vector<Model> ModelFlags::models(Task task) const {
    const Registry names = registry();
    const std::vector<std::string> families{task == Task::classification ? "plsda" : "pls", "ridge", "forest",
                                            "baseline"};
    std::vector<Model> parsed;
    for (const std::string& spec : specs_.empty() ? families : specs_) {
        parsed.push_back(names.parse(spec));
    }
    return parsed;
}

}  // namespace foldspan::cli
