#include "study/merge.hpp"

#include "cli/commands/run_outputs.hpp"
#include "cli/flags/machine_flags.hpp"
#include "cli/signals.hpp"

namespace foldspan::cli {
namespace {

class MergeCommand : public Command {
public:
    [[nodiscard]] CommandHelp help() const override {
        return {"merge", "Join the shards of a run into its result",
                "  foldspan merge saved --json result.json\n"
                "  foldspan merge node1/saved node2/saved --html report.html\n"};
    }

    void declare(Flags& flags) override {
        flags.texts("DIR", "", folders_, "The --checkpoint folders of the shards");
        outputs_.declare(flags);
        machine_.declare_threads(flags);
    }

    ExitStatus run() override {
        const StopOnSignal signals;
        study::Merger merger({folders_.begin(), folders_.end()}, signals.token());
        const run::RunSpec& spec = merger.spec();
        std::vector<Output> outputs;
        outputs.reserve(spec.models.size());
        for (const metrics::ModelDescription& model : spec.models) {
            outputs.push_back(model.output);
        }
        std::vector<std::string> custom_metrics;
        custom_metrics.reserve(spec.study.custom_metrics.size());
        for (const Metric& metric : spec.study.custom_metrics) {
            custom_metrics.push_back(metric.name);
        }
        const auto on_predictions = outputs_.open(outputs, spec.study.data.classes.size(), custom_metrics);
        return outputs_.write(merger.result({machine_.threads(), on_predictions, signals.token()}));
    }

private:
    std::vector<std::string> folders_;
    RunOutputs outputs_;
    MachineFlags machine_;
};

}  // namespace

std::unique_ptr<Command> merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace foldspan::cli
