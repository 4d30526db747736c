#pragma once

#include "cli/flags/flags.hpp"

#include <foldspan/spec.hpp>

namespace foldspan::cli {

/// --model, --plugin and the flags for tuning.
class ModelFlags {
public:
    void declare(Flags& flags);

    /// How many times --model was given.
    [[nodiscard]] std::size_t given() const { return specs_.size(); }
    /// The models in the command's order; with no --model, the built-in families for `task`, and the baseline.
    [[nodiscard]] std::vector<Model> models(Task task) const;

    /// The built-in names, and those of the plug-ins.
    [[nodiscard]] Registry registry() const;

private:
    std::vector<std::string> specs_;
    std::vector<std::string> plugins_;
    TuningOptions tuning_;
};

}  // namespace foldspan::cli
