#pragma once

#include "cli/flags/output_flags.hpp"

#include <foldspan/fit.hpp>

namespace foldspan::cli {

/// --save and --coefficients.
class SaveFlags {
public:
    /// `which` names the model in the help.
    void declare(Flags& flags, const std::string& which);

    [[nodiscard]] bool given() const { return !model_path_.empty() || !coefficients_path_.empty(); }

    /// Throws Error if a model is to be saved, and one of these cannot be.
    void check(const std::vector<Model>& models) const;
    /// Call before the long work, so that a bad path is found early. Beside `others`, standard output is not free.
    void open(const std::vector<std::string>& inputs, const OutputFlags* others = nullptr);
    /// The model is saved first, so it is there even if it has no coefficients.
    void write(const FittedModel& model);

private:
    std::string model_path_;
    std::string coefficients_path_;
    std::optional<OutputFile> model_file_;
    std::optional<OutputFile> coefficients_file_;
};

}  // namespace foldspan::cli
