#pragma once

#include "cli/command.hpp"
#include "cli/flags/output_flags.hpp"

#include <foldspan/evaluate.hpp>

namespace foldspan::cli {

/// What `run` and `merge` write: the OutputFlags' files and --predictions.
class RunOutputs {
public:
    void declare(Flags& flags);

    [[nodiscard]] bool wants_predictions() const { return !predictions_path_.empty(); }
    [[nodiscard]] bool writes_files() const { return wants_predictions() || flags_.writes_files(); }

    [[nodiscard]] OutputFlags& flags() { return flags_; }

    /// Call before the long work. Returns what takes the predictions, if they are wanted.
    std::function<void(const SplitPredictions&)> open();
    /// Writes everything. The run has failed if a model failed on every split.
    ExitStatus write(const Result& result, bool with_text = true);

private:
    OutputFlags flags_;
    std::string predictions_path_;
};

}  // namespace foldspan::cli
