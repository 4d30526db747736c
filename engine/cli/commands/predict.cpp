#include "base/output_file.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/flags/data_flags.hpp"
#include "cli/flags/machine_flags.hpp"
#include "cli/flags/model_flags.hpp"
#include "cli/flags/output_flags.hpp"
#include "cli/flags/statistics_flags.hpp"
#include "cli/signals.hpp"

#include <foldspan/csv.hpp>
#include <foldspan/predict.hpp>

#include <algorithm>
#include <iostream>

namespace foldspan::cli {
namespace {

void print_remarks(std::string_view kind, const std::vector<std::string>& remarks) {
    for (const std::string& remark : remarks) {
        std::cerr << kind << ": " << printable(with_flags(remark)) << '\n';
    }
}

class PredictCommand : public Command {
public:
    [[nodiscard]] CommandHelp help() const override {
        return {"predict", "Predict new rows with intervals, as CSV on standard output",
                "  foldspan predict meat.csv --target fat --model pls --new today.csv --level 0.9\n"
                "  foldspan predict meat.csv --target fat --model boost --new today.csv --method cqr\n"};
    }

    void declare(Flags& flags) override {
        data_.declare(flags);
        models_.declare(flags);
        flags.heading("Prediction intervals");
        flags.text("--new", "FILE", new_path_, "The rows to predict, with the data's feature columns");
        flags.text("--method", "NAME", method_, "cv+ (default), jackknife+, split, quantile or cqr");
        flags.number("--level", "L", options_.intervals.level, "The share of new rows to cover (0.95)");
        flags.count("--folds", "K", folds_, "For cv+ (10)");
        flags.text("--calibration", "FILE", calibration_path_,
                   "For split (then the default) and cqr: rows to calibrate on");
        flags.number("--calibration-share", "S", share_,
                     "Without that file: the share of the data to calibrate on (0.25)");
        flags.text("--predictions", "FILE", output_path_, "Write there, and not to standard output");
        statistics_.declare_seed(flags);
        flags.text("--metric", "NAME", options_.metric, "What tuning aims at (rmse)");
        machine_.declare(flags);
    }

    ExitStatus run() override {
        settle_options();
        const StopOnSignal signals;
        options_.stop = signals.token();
        OutputFile out(output_path_);
        with_threads(machine_.threads(), [&] { predict_into(out.stream()); });
        out.commit();
        return ExitStatus::done;
    }

private:
    void settle_options() {
        if (models_.given() != 1) {
            throw Error("predict needs exactly one --model, such as --model pls.");
        }
        if (new_path_.empty()) {
            throw Error("predict needs --new FILE, the rows to predict.");
        }
        refuse_to_replace(
            {data_.path(), new_path_, calibration_path_, data_.options().labels.string(), data_.test_labels()},
            "--predictions", output_path_);
        IntervalOptions& intervals = options_.intervals;
        if (!method_.empty()) {
            intervals.method = interval_method(method_);
        } else if (!calibration_path_.empty() || share_) {
            intervals.method = IntervalMethod::split;
        }
        if (folds_ && intervals.method != IntervalMethod::cv_plus) {
            throw Error("--folds is for --method cv+ alone. Leave it out.");
        }
        const bool sets_aside = intervals.method == IntervalMethod::split || intervals.method == IntervalMethod::cqr;
        if (share_ && (!sets_aside || !calibration_path_.empty())) {
            throw Error("--calibration-share is for the methods split and cqr, without --calibration. Leave it out.");
        }
        intervals.folds = folds_.value_or(intervals.folds);
        intervals.calibration_share = share_.value_or(intervals.calibration_share);
        options_.seed = statistics_.statistics().seed;
        options_.memory = machine_.memory();
        options_.cpu_level = machine_.cpu_level();
    }

    void predict_into(std::ostream& out) {
        const DataFile file = data_.read();
        print_remarks("note", file.data().source().notices);
        if (!calibration_path_.empty()) {
            options_.calibration = file.read_matching(calibration_path_, data_.test_labels());
            print_remarks("note on the calibration rows", options_.calibration->source().notices);
        }
        const NewRows rows = file.read_new(new_path_);
        print_remarks("note on the new rows", rows.notices);
        print_remarks("warning", rows.warnings);
        const PredictedRows predicted = predict(file.data(), models_.models(Task::regression).front(),
                                                view(rows.values.data(), rows.row_numbers.size(), rows.cols), options_);
        for (const Choice& choice : predicted.choices) {
            std::cerr << printable("note: tuning chose " + choice.parameter + "=" + choice.value)
                      << (choice.on_edge ? ", at the edge of its grid\n" : "\n");
        }
        print_remarks("warning", predicted.warnings);
        write_predicted_rows(out, rows, predicted);
    }

    DataFlags data_;
    ModelFlags models_;
    StatisticsFlags statistics_;
    MachineFlags machine_;
    PredictOptions options_;
    std::string new_path_;
    std::string method_;
    std::string calibration_path_;
    std::string output_path_ = "-";
    std::optional<std::size_t> folds_;
    std::optional<double> share_;
};

}  // namespace

std::unique_ptr<Command> predict_command() { return std::make_unique<PredictCommand>(); }

}  // namespace foldspan::cli
