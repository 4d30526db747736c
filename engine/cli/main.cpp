#include "cli/command.hpp"

int main(int argc, char** argv) {
    using namespace foldspan::cli;
    std::vector<std::unique_ptr<Command>> commands;
    for (const auto make : {run_command, study_command, splits_command, score_command, compare_command, fit_command,
                            predict_command, merge_command, report_command}) {
        commands.push_back(make());
    }
    return run_program("foldspan", commands, argc, argv);
}
