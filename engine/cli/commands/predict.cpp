#include "base/output_file.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/flags/fit_flags.hpp"
#include "cli/flags/output_flags.hpp"
#include "cli/remarks.hpp"
#include "cli/signals.hpp"

#include <foldspan/csv.hpp>

#include <algorithm>
#include <set>

namespace foldspan::cli {
namespace {

MatrixView announced(const NewRows& rows) {
    print_remarks("note on the new rows", rows.notices);
    print_remarks("warning", rows.warnings);
    return rows.features();
}

class PredictCommand : public Command {
public:
    [[nodiscard]] CommandHelp help() const override {
        return {"predict", "Predict new rows from a saved model or from data, as CSV on standard output",
                "  foldspan predict oils.json --new today.csv\n"
                "  foldspan predict oils.json --new today.csv --group sample\n"
                "  foldspan predict meat.csv --target fat --model pls --new today.csv --level 0.9\n"};
    }

    void declare(Flags& flags) override {
        flags.heading("New rows (DATA may be a saved model; --id, --group and the file format then describe these)");
        flags.text("--new", "FILE", new_path_, "The rows to predict, with the data's feature columns");

        flags.text("--predictions", "FILE", output_path_, "Write there, and not to standard output");
        fit_.declare(flags);
    }

    void check_given(const std::vector<std::string>& flags) const override {
        if (!has_saved_model()) {
            if (lower_case(new_path_).ends_with(".json")) {
                throw Error("the saved model comes first: foldspan predict MODEL.json --new FILE.");
            }
            fit_.check("predict");
            return;
        }
        std::set<std::string> usable{"DATA", "--new", "--id", "--group", "--predictions", "--plugin", "--threads"};
        Flags of_format;
        FormatFlags format;
        format.declare(of_format);
        std::ranges::transform(of_format.all(), std::inserter(usable, usable.end()), &Flag::name);
        for (const std::string& flag : flags) {
            if (!usable.contains(flag)) {
                throw Error(flag +
                            " is settled when a model is fitted. With a saved model, leave it out. To fit one "
                            "now, give the data with --target and --model.");
            }
        }
        if (!fit_.data().options().id.empty() && !fit_.data().options().group.empty()) {
            throw Error("with --group, each line is named by its group. Leave out --id.");
        }
    }

    ExitStatus run() override {
        if (new_path_.empty()) {
            throw Error("predict needs --new FILE, the rows to predict.");
        }
        std::vector<std::string> inputs = fit_.inputs();
        inputs.push_back(new_path_);
        refuse_to_replace(inputs, "--predictions", output_path_);
        const StopOnSignal signals;
        OutputFile out(output_path_);
        with_threads(fit_.threads(), [&] {
            has_saved_model() ? predict_from_model(out.stream()) : predict_from_data(out.stream(), signals.token());
        });
        out.commit();
        return ExitStatus::done;
    }

private:
    /// A model may have any name, but data needs a target and a spec.
    [[nodiscard]] bool has_saved_model() const {
        const std::string path = lower_case(fit_.data().path());
        const bool is_table = path.ends_with(".csv") || path.ends_with(".tsv") || path.ends_with(".xlsx");
        return path.ends_with(".json") ||
               (!is_table && fit_.models().given() == 0 && fit_.data().options().target.empty());
    }

    void predict_from_model(std::ostream& out) const {
        const FittedModel model = FittedModel::load(fit_.data().path(), fit_.models().registry());
        print_summary(model.summary());
        const ReadOptions options = fit_.data().options();
        const NewRows rows =
            model.read_new(new_path_, {options.group.empty() ? options.id : options.group, options.format});
        const PredictedRows predicted = model.predict(announced(rows));
        print_remarks("warning", predicted.warnings);
        write_predicted_rows(out, rows, options.group.empty() ? predicted : by_group(predicted, rows.ids));
    }

    void predict_from_data(std::ostream& out, std::stop_token stop) const {
        const FitInputs inputs = fit_.read(std::move(stop));
        const NewRows rows = inputs.file.read_new(new_path_);
        const PredictedRows predicted = predict(inputs.file.data(), inputs.model, announced(rows), inputs.options);
        print_choices(predicted.choices);
        print_remarks("warning", predicted.warnings);
        write_predicted_rows(out, rows, predicted);
    }

    FitFlags fit_;
    std::string new_path_;
    std::string output_path_ = "-";
};

}  // namespace

std::unique_ptr<Command> predict_command() { return std::make_unique<PredictCommand>(); }

}  // namespace foldspan::cli
