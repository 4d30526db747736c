#include "cli/commands/run_outputs.hpp"

#include "base/text.hpp"

#include <foldspan/csv.hpp>

#include <fmt/core.h>

#include <iostream>

namespace foldspan::cli {

void RunOutputs::declare(Flags& flags) {
    flags_.declare(flags);
    flags.text("--predictions", "FILE", predictions_path_, "Write every held-out prediction as CSV");
}

std::function<void(const SplitPredictions&)> RunOutputs::open() {
    flags_.open();
    return wants_predictions() ? predictions_writer(flags_.open_also("--predictions", predictions_path_)) : nullptr;
}

ExitStatus RunOutputs::write(const Result& result, bool with_text) {
    flags_.write(result, with_text);
    ExitStatus status = ExitStatus::done;
    for (const ModelResult& model : result.models) {
        if (model.failed_splits == result.plan.splits) {
            std::cerr << fmt::format("foldspan: {} failed on every split: {}\n", in_quotes(model.name),
                                     printable(model.failures.at(0).text));
            status = ExitStatus::failed;
        }
    }
    return status;
}

}  // namespace foldspan::cli
