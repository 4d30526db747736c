#include "cli/flags/model_flags.hpp"

namespace foldspan::cli {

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
    flags.texts("--plugin", "LIB", plugins_, "A shared library that adds models or steps");
}

Registry ModelFlags::registry() const {
    Registry names;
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
