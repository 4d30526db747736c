#include "base/text.hpp"
#include "request/options.hpp"

namespace foldspan::request {
namespace {

std::string spec_help() {
    std::vector<std::string> models;
    std::vector<std::string> steps;
    for (const RegisteredName& entry : Registry().entries()) {
        (entry.is_model ? models : steps).push_back(entry.name);
    }
    return "Steps joined by |, the model last, as in 'snv | plsda(components=1..15)'; a list or a range is tuned. "
           "Models: " +
           joined(models, ", ") + ". Steps: " + joined(steps, ", ");
}

/// A line of the table that is no option, and gives its heading to those below it.
Option heading(const char* text) { return {.name = {}, .value = {}, .field = {}, .help = {}, .heading = text}; }

}  // namespace

std::vector<Option> all_options(Request& request) {
    constexpr unsigned fits = fit | predict;
    constexpr unsigned on_data = run | splits | fits;
    constexpr unsigned reads = on_data | read;
    constexpr unsigned plans = run | splits;
    constexpr unsigned infers = run | score;
    constexpr unsigned reports = run | study | score | compare | merge | report;
    constexpr unsigned formats = reads | score | compare | read_new;
    constexpr unsigned computes = run | study | fits | score;
    constexpr unsigned argument = positional | input | no_keyword;
    static const std::string specs = spec_help();

    Request& r = request;
    ReadOptions& data = r.reading;
    FileFormat& format = r.reading.format;
    Statistics& statistics = r.options.statistics;
    std::vector<Option> all{
        heading("Input"),
        {"file", "DATA", &r.file, reads,
         "Delimited text, xlsx, ARFF or .npy, gzipped or not; a folder of spectra; - for stdin", argument},
        {"file", "STUDY", &r.file, study,
         "TOML: the flags of 'run' as keys, [models], and a [[data]] for each data set", argument},
        {"file", "RESULT", &r.file, report, "A file that --json wrote; - for standard input", argument},
        {"file", "DIR", &r.files, merge, "The --checkpoint folders of the shards", argument},
        {"file", "SCORES", &r.files, compare,
         "A table with a line for each data set and a column for each model, or several result files", argument},
        {"file", "PREDICTIONS", &r.files, score,
         "Columns truth and prediction; optionally model, plan, repeat, fold, n_train, row, group, score_<class>, "
         "prob_<class>, low and high. Several files are scored together",
         argument},
        heading("New rows (DATA may be a saved model; --id, --group and the file format then describe these)"),
        {"new", "FILE", &r.new_rows, predict, "The rows to predict, with the data's feature columns", input},
        {"predictions", "FILE", &r.predictions, predict, "Write there, and not to standard output", output},
        heading("Data"),
        {"target", "COL", &data.target, reads, "The column to predict, by name or position from 1 (-1: the last)",
         of_file},
        {"targets", "COL,...", &data.targets, reads, "Several columns to predict, each by itself; ranges too: 1..-1",
         of_file},
        {"truth", "COL", &r.predicted.truth, score, "The column of true values, if it has another name"},
        {"prediction", "COL", &r.predicted.prediction, score, "The column of predictions, if it has another name"},
        {"model", "COL", &r.predicted.columns["model"], score, "The column of models, if it has another name"},
        {"repeat", "COL", &r.predicted.columns["repeat"], score, "The column of repeats, if it has another name"},
        {"fold", "COL", &r.predicted.columns["fold"], score, "The column of folds, if it has another name"},
        {"row", "COL", &r.predicted.columns["row"], score, "The column of row numbers, if it has another name"},
        {"columns", "NAME=COL", &r.predicted.columns, score, "Any other column, as in prob_good=p1 or fold=cv"},
        {"group", "COL", &data.group, reads | score,
         "Rows with the same value here, such as replicates, count as one sample and are never separated. Default: "
         "the one id that repeats; 'none' for independent rows",
         of_file},
        {"time", "COL", &data.time, reads, "Numbers or dates that order the rows, for splits that run forward",
         of_file},
        {"weights", "COL", &data.weights, reads | score, "Sampling weights, for fits, tuning, scores and intervals",
         of_file},
        {"covariates", "COL,...", &data.covariates, reads,
         "Adjust for these columns, of DATA or --labels, and add the model of them alone"},
        {"by", "COL", &data.by, run | read | score, "Also score the rows of each value of this column", of_file},
        {"features", "COL,...", &data.features, reads, "Use only these columns; ranges too: M1..M20, 900..1800"},
        {"ignore", "COL,...", &data.ignore, reads | score | compare, "Leave out these columns or ranges"},
        {"categorical", "COL,...", &data.categorical, reads, "Code these one-hot, whatever they look like"},
        {"where", "COL=A,B", &data.where, reads | score,
         "Keep only the rows with one of these values; also COL!=A, COL<N, COL>=N and so on", of_file},
        {"task", "TASK", &data.task, reads | score, "classification or regression; by default, the values tell"},
        {"positive", "CLASS", &data.positive, reads | score, "The positive one of two classes"},
        {"labels", "FILE", &data.labels, reads, "A table of targets and groups, where DATA holds only features",
         input | of_file},
        {"id", "COL", &data.id, reads,
         "The column of sample names, by which --labels is matched to DATA; 'none' matches rows by position", of_file},
        {"test-labels", "FILE", &r.test_labels, on_data, "Like --labels, for a test or calibration file", input,
         "read_matching::labels"},
        {"accept", "NAME,...", &format.accept, formats,
         "Go on past the checks of these names, which their messages give; or all"},
        {"data", "DATA_SET", &r.data_set, report,
         "Show the result of this data set of a study, or of this target or window, alone"},
        {"name", "DATA_SET", &data.name, reads | score | report, "The data's name in results; by default, the file's"},
        {"unit", "TEXT", &data.unit, reads | score | report, "The target's unit of measurement"},
        {"metric", "NAME", &statistics.metric, compare, "What to take from result files, or what a table holds"},
        {"lower-is-better", "", &r.lower_is_better, compare, "A table holds errors or losses"},
        heading("File format (guessed where not given)"),
        {"transpose", "", &format.transpose, formats, "Each column of the file is a sample", of_file},
        {"sheet", "NAME", &format.sheet, formats, "The workbook's sheet, by name or position from 1", of_file},
        {"missing", "VALUE", &format.missing, formats,
         "Read this as a missing value, like an empty cell, NA, NaN, ? and #N/A"},
        {"not-missing", "VALUE", &format.not_missing, formats,
         "Read this, such as NA, as a real label and not as a missing value", of_file},
        {"delimiter", "CHAR", &format.delimiter, formats, "What separates cells: a character, tab or blank", of_file},
        {"decimal", "CHAR", &format.decimal, formats, "The decimal mark: . or ,", of_file},
        {"thousands", "CHAR", &format.thousands, formats, "What groups digits, as in 1,234", of_file},
        {"encoding", "NAME", &format.encoding, formats, "Such as Windows-1252 or GBK (UTF-8)", of_file},
        {"skip", "N", &format.skip, formats, "The number of lines above the table", of_file},
        {"drop-lines", "N,...", &format.drop_lines, formats,
         "Leave out these lines; ranges too: 2..3, or 14.. to the end", of_file},
        {"annotations", "COL,...", &format.annotations, formats, "With --transpose: columns that are no samples",
         of_file},
        {"files", "COL", &format.files, formats, "This column names a file with each row's spectrum", of_file},
        {"name-separator", "TEXT", &format.name_separator, formats,
         "What parts names such as Cab_03, for --target and --group as COL:1, COL:2 (_)", of_file},
        {"header", "yes|no", &format.header, formats, "Whether the first row names the columns", of_file},
        {"row-names", "yes|no", &format.row_names, formats, "Whether the first column names the rows", of_file},
        heading("Models"),
        {"model", "SPEC", &r.models, run | fits, specs, no_keyword},
        {"inner-folds", "K", &r.tuning.folds, run | fits, "The folds that tuning scores each value on"},
        {"rule", "RULE", &r.tuning.rule, run | fits,
         "What tuning picks: best (default), or one-se for the simplest within a standard error of it"},
        {"race", "", &r.tuning.race, run | fits, "Tuning drops candidates that are out of the running"},
        {"metric", "NAME", &statistics.metric, fits,
         "What tuning aims at (accuracy or rmse; log_loss for logistic models)"},
        {"scan", "WIDTH[:STEP]", &r.scan, run, "Evaluate the models on each window of so many columns"},
        {"scan-file", "FILE", &r.scan_file, run, "Evaluate the models on each set of columns of a table set,column",
         input},
        {"plugin", "LIB", &r.plugins, run | fits, "A shared library that adds models or steps", input},
        heading("Plan"),
        {"folds", "K", &r.kfold.folds, plans, "Repeated k-fold cross-validation, the default plan", names_plan},
        {"repeats", "R", &r.kfold.repeats, plans, "Repeats of the folds or of the holdout, or auto", takes_auto},
        {"bootstrap", "B", &r.bootstrap.replicates, plans,
         "B bootstrap samples, or auto, scored out of the bag or on --test", names_plan | takes_auto},
        {"leave-one-out", "", &r.leave_one_out, plans, "Hold out one row at a time, or one group with --group",
         names_plan},
        {"holdout", "SHARE", &r.holdout.test_share, plans, "Hold out this share at random, such as 0.2", names_plan,
         "Holdout::test_share"},
        {"forward", "K", &r.forward.blocks, plans, "Test on K stretches of time, training on what came before",
         names_plan},
        {"gap", "N", &r.forward.gap, plans, "With --forward: the rows or groups to leave out before each stretch"},
        {"time-gap", "T", TimeSpan{&r.forward.time_gap}, plans,
         "With --forward: that gap as a span of --time, or for dates as 12h, 7d and so on"},
        {"window", "N", &r.forward.window, plans, "With --forward: train on only the latest N rows or groups"},
        {"hold-out-by", "COL", &data.hold_out_by, plans | read, "Test on one site or batch at a time",
         names_plan | of_file},
        {"splits", "FILE", &r.splits_file, plans, "Your own splits: repeat,fold,row,role", names_plan | input},
        {"test", "FILE", &r.test, plans, "Train on all of DATA and test on this file", names_plan | input},
        heading("Statistics"),
        {"seed", "N", &statistics.seed, on_data | score, "Decides every random draw (0)"},
        {"level", "L", &statistics.level, infers | compare, "The confidence level"},
        {"interval", "METHOD", &statistics.interval, infers,
         "Such as adaptive or corrected-t; each plan has a default"},
        {"compare", "TEST", &statistics.compare, infers, "Such as adaptive or bayes; each plan has a default"},
        {"control", "MODEL", &statistics.control, infers | compare,
         "Compare each model with this one, and not all pairs"},
        {"metric", "NAME", &statistics.metric, infers, "For tuning, comparisons and permutations (accuracy or rmse)"},
        {"only", "METRIC,...", &statistics.only, infers, "Compute no built-in metric but these and the main one"},
        {"specificity", "S", &statistics.specificity, infers, "Also give the sensitivity at this specificity"},
        {"resamples", "B", &statistics.resamples, infers, "For bootstraps of fixed predictions, and tests of features"},
        {"equivalence", "D", &statistics.equivalence, infers, "For bayes: a difference that counts as none"},
        {"permutations", "N", &r.options.permutations, run,
         "Test each model against chance, on N shuffles of the target, or auto", takes_auto},
        {"train-scores", "", &r.options.train_scores, run, "Also score each fit on its own training rows"},
        {"optimism", "", &r.options.optimism, run, "With --bootstrap: apparent and optimism-corrected scores"},
        {"explain", "", &r.options.explain, run, "Show which features matter, and which samples are odd"},
        {"learning-curve", "", &r.options.learning_curve, run,
         "Also score smaller training sets, to see if more samples would help"},
        heading("Prediction intervals, and sets of classes"),
        {"prediction-interval", "LEVEL", &r.prediction_level, run,
         "Give each prediction an interval or a set at this level, such as 0.9, and score their coverage and size"},
        {"method", "NAME", &r.intervals.method, run | fits,
         "auto (default), cv+, jackknife+, split, quantile, cqr or none"},
        {"level", "L", &r.intervals.level, fits, "The share of new rows to cover"},
        {"folds", "K", &r.intervals.folds, fits, "For cv+ (then the default)"},
        {"calibration", "FILE", &r.calibration, fits, "For split (then the default) and cqr: rows to calibrate on",
         input},
        {"calibration-share", "S", &r.intervals.calibration_share, fits,
         "Without that file: the share of the data to calibrate on"},
        {"guard-level", "L", &r.guard_level, run | fits,
         "The share of ordinary rows that a fitted model's guard passes"},
        heading("Instead of the usual text"),
        {"table", "NAME,...", &r.tables, report,
         "Print tables, such as summary, metrics, comparisons, features or splits; 'all' prints each that the "
         "result has"},
        {"format", "FORMAT", &r.table_format, report, "Of the tables: markdown (the default), latex or csv"},
        {"methods", "", &r.methods, report, "Print a methods and a results paragraph, and their references"},
        heading("Output"),
        {"json", "FILE", &r.json, reports, "Write the whole result as JSON; - for standard output",
         output | no_keyword},
        {"html", "FILE", &r.html, reports, "Write a self-contained report with plots", output | no_keyword},
        {"figures", "DIR", &r.figures, report, "Write each figure of that report as an SVG file", no_keyword},
        {"show", "METRIC,...", &r.report_options.show, reports, "The metrics to print; all also prints every table",
         no_keyword},
        {"axis", "TEXT", &r.report_options.axis, reports, "In figures, the title of a spectrum's axis", no_keyword},
        {"signal", "TEXT", &r.report_options.signal, reports, "In figures, what a spectrum measures", no_keyword},
        {"predictions", "FILE", &r.predictions, run | merge, "Write every held-out prediction as CSV", output,
         "Options::on_predictions"},
        {"save", "FILE", &r.save, run,
         "Save the best-scoring model, refitted on all rows, as JSON, for 'foldspan predict'", output},
        {"save", "FILE", &r.save, fit, "Save the model as JSON, for 'foldspan predict'", output},
        {"coefficients", "FILE", &r.coefficients, run | fit, "Write its coefficients as CSV, if it is linear",
         output | no_keyword},
        heading("Batch jobs"),
        {"checkpoint", "DIR", &r.options.checkpoint, run | study,
         "Save finished work there; the same command then resumes"},
        {"shard", "I/N", &r.shard, run, "Compute only part I, from 0, of N, for 'foldspan merge'"},
        {"shard", "I/N", &r.shard, study, "Compute only part I, from 0, of N; without it, the parts are then joined"},
        {"dry-run", "", &r.dry_run, run | study, "Print the fits, the memory and a time estimate, and stop"},
        heading("Machine"),
        {"threads", "N", &r.options.threads, computes | merge,
         "The number of threads. Default: all the cores that the system, Slurm or a container allows"},
        {"memory", "SIZE", ByteCount{&r.options.memory}, computes,
         "The memory to stay within, such as 16G. Default: the machine's, or any lower limit from Slurm, a "
         "container or ulimit"},
        {"cpu-level", "LEVEL", &r.options.cpu_level, computes,
         "baseline, avx2 or avx512. Pin it for the same bytes on every node of a mixed cluster"},
    };
    for (std::size_t i = 1; i < all.size(); ++i) {
        all[i].heading = all[i].heading.empty() ? all[i - 1].heading : all[i].heading;
    }
    std::erase_if(all, [](const Option& option) { return option.name.empty(); });
    return all;
}

}  // namespace foldspan::request
