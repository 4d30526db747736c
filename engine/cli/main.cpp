#include "cli/command.hpp"

namespace foldspan::cli {
[[gnu::weak]] std::unique_ptr<Command> run_command();
[[gnu::weak]] std::unique_ptr<Command> score_command();
[[gnu::weak]] std::unique_ptr<Command> compare_command();
[[gnu::weak]] std::unique_ptr<Command> predict_command();
[[gnu::weak]] std::unique_ptr<Command> merge_command();
[[gnu::weak]] std::unique_ptr<Command> report_command();
}  // namespace foldspan::cli

int main(int argc, char** argv) {
    using namespace foldspan::cli;
    std::vector<std::unique_ptr<Command>> commands;
    for (const auto make : {run_command, splits_command, score_command, compare_command, predict_command, merge_command,
                            report_command}) {
        if (make != nullptr) {
            commands.push_back(make());
        }
    }
    return run_program("foldspan", commands, argc, argv);
}
