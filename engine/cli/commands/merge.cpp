#include "cli/commands/run_outputs.hpp"
#include "cli/flags/machine_flags.hpp"
#include "cli/signals.hpp"

#include <foldspan/batch.hpp>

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
        const Result result =
            merge({folders_.begin(), folders_.end()}, {machine_.threads(), outputs_.open(), signals.token()});
        outputs_.flags().check_show(result);
        return outputs_.write(result);
    }

private:
    std::vector<std::string> folders_;
    RunOutputs outputs_;
    MachineFlags machine_;
};

}  // namespace

std::unique_ptr<Command> merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace foldspan::cli
