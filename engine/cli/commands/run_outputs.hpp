#pragma once

#include "cli/command.hpp"
#include "cli/flags/output_flags.hpp"
#include "io/predictions/csv_writer.hpp"

namespace foldspan::cli {

/// What `run` and `merge` write: the OutputFlags' files and --predictions.
class RunOutputs {
public:
    void declare(Flags& flags);

    [[nodiscard]] bool wants_predictions() const { return !predictions_path_.empty(); }
    [[nodiscard]] bool writes_files() const { return wants_predictions() || flags_.writes_files(); }

    /// Names a file that the command reads, so that no output may replace it.
    void protect(const std::string& input) { flags_.protect(input); }

    /// Call before the long work, with each model's output. Returns what takes the predictions, if they are wanted.
    std::function<void(const SplitPredictions&)> open(const std::vector<Output>& outputs, std::size_t classes,
                                                      const std::vector<std::string>& custom_metrics = {});
    /// Writes everything. The run has failed if a model failed on every split.
    ExitStatus write(const Result& result);

private:
    OutputFlags flags_;
    std::string predictions_path_;
    std::optional<io::PredictionsWriter> writer_;
};

}  // namespace foldspan::cli
