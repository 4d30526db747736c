#include "cli/commands.hpp"

int main(int argc, char** argv) {
    using namespace foldspan::cli;
    const std::vector commands{run_command(), study_command(),   splits_command(), score_command(), compare_command(),
                               fit_command(), predict_command(), merge_command(),  report_command()};
    return run_program("foldspan", commands, argc, argv);
}
