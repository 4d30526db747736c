#include "cli/commands.hpp"

int main(int argc, char** argv) {
    using namespace foldspan::cli;
    namespace request = foldspan::request;
    const std::vector<Command> commands{
        run_command(),
        study_command(),
        {request::splits, "splits", "Write the splits that 'run' would use, as CSV on standard output",
         "  foldspan splits spectra.csv --target origin --group sample --folds 5 --repeats 20 > splits.csv\n",
         write_plan},
        {request::score, "score", "Score and compare the predictions of any tool",
         "  foldspan score predictions.csv --json result.json\n"
         "  foldspan score test_set.csv --positive malignant --interval delong --compare delong\n",
         score_files},
        {request::compare, "compare", "Compare models across several data sets",
         "  foldspan compare scores.csv --lower-is-better\n"
         "  foldspan compare wine.json oil.json meat.json --metric mcc\n",
         compare_files},
        {request::fit, "fit", "Fit one model to all rows, and save it",
         "  foldspan fit oils.csv --target origin --group sample --model 'snv | plsda' --save oils.json\n"
         "  foldspan fit meat.csv --target fat --model pls --save fat.json --coefficients fat.csv\n",
         fit_and_save},
        {request::predict, "predict", "Predict new rows from a saved model or from data, as CSV on standard output",
         "  foldspan predict oils.json --new today.csv\n"
         "  foldspan predict oils.json --new today.csv --group sample\n"
         "  foldspan predict meat.csv --target fat --model pls --new today.csv --level 0.9\n",
         predict_rows},
        {request::merge, "merge", "Join the shards of a run into its result",
         "  foldspan merge saved --json result.json\n"
         "  foldspan merge node1/saved node2/saved --html report.html\n",
         merge_shards},
        {request::report, "report", "Show a saved result again, as text, a page or tables, without refitting",
         "  foldspan report result.json --html report.html\n"
         "  foldspan report result.json --format latex --show accuracy,mcc\n"
         "  foldspan report result.json --table splits --format csv > splits.csv\n"
         "  foldspan report result.json --methods\n",
         report_again}};
    return run_program("foldspan", commands, argc, argv);
}
